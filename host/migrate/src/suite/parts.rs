//! Adds the runners that one does not make up for: another language's, and those of a workspace's packages.

use std::collections::btree_map::Entry;
use std::path::Path;

use recoat_gate::{Halt, Trial};
use recoat_model::{Event, Status, SuiteOutcome};
use recoat_project::is_python_member;
use recoat_runner::{Kind, Language, Runner};
use recoat_syntax::Language as Syntax;

use super::Part;
use crate::error::{Error, halt};
use crate::suite::Suite;
use crate::suite::settings::runner_settings;

/// Whose tests can speak for an edit to a file.
pub fn edited_language(path: &str, bytes: &[u8]) -> Option<Language> {
    match Syntax::of_content(path, bytes) {
        Syntax::Python => Some(Language::Python),
        Syntax::Text => None,
        _ => Some(Language::JavaScript),
    }
}

/// The language of a file that is named or placed like a test.
pub fn test_language(path: &str) -> Option<Language> {
    edited_language(path, &[]).filter(|_| Syntax::of(path).is_test_path(path))
}

fn name(language: Language) -> &'static str {
    match language {
        Language::Python => "Python",
        Language::JavaScript => "JavaScript",
    }
}

impl Suite<'_> {
    /// The language that has tests among `files`, though no runner runs them. The user's own command is taken to
    /// run all that there are.
    pub fn other_language(&self, files: &[String]) -> Option<Language> {
        let other = match self.parts[0].runner.language()? {
            Language::Python => Language::JavaScript,
            Language::JavaScript => Language::Python,
        };
        files.iter().any(|path| test_language(path) == Some(other)).then_some(other)
    }

    /// Refuses every edit to a language from now on.
    pub fn leave_untested(&mut self, language: Language, why: &str) {
        self.untested = Some((language, format!("the {} tests did not run: {why}", name(language))));
    }

    /// Runs that language's tests too, and adds them to the baseline.
    pub fn add_language(
        &mut self,
        language: Language,
        baseline: &mut SuiteOutcome,
    ) -> Result<(), Halt<Error>> {
        let workspace = self.workspace;
        let first = runner_settings(workspace, &self.scratch, workspace.options.python.clone());
        let first = first.map_err(halt)?;
        if let Kind::Wasi { .. } = first.kind {
            self.leave_untested(language, "with --runner wasi, nothing of the project runs natively");
            return Ok(());
        }
        self.observer.tell(Event::Step(format!("Running the {} tests too", name(language))));
        let settings =
            recoat_runner::Settings { kind: Kind::Auto, language: Some(language), args: Vec::new(), ..first };
        match self.try_runner(settings, None, language) {
            Ok(Some(outcome)) if outcome.has_verdicts() => {
                self.merge(baseline, self.parts.len() - 1, outcome)
            }
            // What looked like tests were none, so there is nothing to lose.
            Ok(Some(_)) => _ = self.parts.pop(),
            Ok(None) => {}
            Err(Halt::Failed(Error::Runner(error))) => {
                self.leave_untested(language, error.to_string().lines().next().unwrap_or_default());
            }
            Err(halt) => return Err(halt),
        }
        Ok(())
    }

    /// Gives a runner of its own to each package of a Python workspace whose tests do better that way. At the
    /// root they may be left out, lack their settings, or clash with a neighbour's module of the same name.
    pub fn add_packages(&mut self, files: &[String], baseline: &mut SuiteOutcome) -> Result<(), Halt<Error>> {
        let workspace = self.workspace;
        let runs_python = |part: &Part| part.runner.language() == Some(Language::Python);
        let is_chosen = runs_python(&self.parts[0]) && !workspace.options.test_args.is_empty();
        if is_chosen || !self.parts.iter().any(runs_python) {
            return Ok(());
        }
        let folders = files.iter().filter_map(|path| path.strip_suffix("/pyproject.toml"));
        for package in
            folders.filter(|folder| is_python_member(folder, |name| workspace.project.read(name).ok()))
        {
            let is_test = |path: &str| Path::new(path).starts_with(package) && path.ends_with(".py");
            let count = |outcome: &SuiteOutcome, status| {
                let tests = outcome.tests.values().filter(|test| test.path.as_deref().is_some_and(is_test));
                tests.filter(|test| test.status == status).count()
            };
            let (passed, failed) = (count(baseline, Status::Passed), count(baseline, Status::Failed));
            let has_tests = files.iter().any(|path| is_test(path) && test_language(path).is_some());
            if !has_tests || (passed > 0 && failed + count(baseline, Status::Skipped) == 0) {
                continue;
            }
            self.observer.tell(Event::Step(format!("Running the tests of {package} by themselves")));
            let mut settings =
                runner_settings(workspace, &self.scratch, workspace.options.python.clone()).map_err(halt)?;
            if !runs_python(&self.parts[0]) {
                settings.kind = Kind::Auto;
            }
            (settings.language, settings.args) = (Some(Language::Python), vec![package.into()]);
            match self.try_runner(settings, Some(package.into()), Language::Python)? {
                Some(own)
                    if count(&own, Status::Passed) > passed
                        || (passed + failed == 0 && own.has_verdicts()) =>
                {
                    baseline.tests.retain(|_, test| !test.path.as_deref().is_some_and(is_test));
                    self.merge(baseline, self.parts.len() - 1, own);
                }
                Some(_) => _ = self.parts.pop(),
                None => {}
            }
        }
        Ok(())
    }

    /// Adds a runner, and runs it on the untouched project. `None` if it finds no tests in that language to run.
    fn try_runner(
        &mut self,
        settings: recoat_runner::Settings,
        package: Option<String>,
        language: Language,
    ) -> Result<Option<SuiteOutcome>, Halt<Error>> {
        self.show(&[])?;
        let runner = Runner::new(settings).map_err(halt)?;
        if runner.language() != Some(language) {
            return Ok(None);
        }
        self.parts.push(Part::new(runner, self.workspace, package));
        self.run_part(self.parts.len() - 1, Trial::Whole, true)
            .map(Some)
            .inspect_err(|_| _ = self.parts.pop())
    }

    /// Adds one runner's outcome to the whole, less the tests that another runner has taken over.
    pub(super) fn merge(&self, all: &mut SuiteOutcome, index: usize, outcome: SuiteOutcome) {
        let is_taken = |path: &String| {
            let mut packages = self.parts.iter().filter_map(|part| part.package.as_ref());
            self.parts[index].package.is_none()
                && path.ends_with(".py")
                && packages.any(|package| Path::new(path).starts_with(package))
        };
        for (id, test) in
            outcome.tests.into_iter().filter(|(_, test)| !test.path.as_ref().is_some_and(is_taken))
        {
            match all.tests.entry(id) {
                Entry::Vacant(entry) => _ = entry.insert(test),
                Entry::Occupied(mut entry) if test.status == Status::Failed => _ = entry.insert(test),
                Entry::Occupied(_) => {}
            }
        }
        for (into, from) in [
            (&mut all.shared_lines, outcome.shared_lines),
            (&mut all.shared_cut_short, outcome.shared_cut_short),
        ] {
            from.into_iter().for_each(|(path, mut lines)| into.entry(path).or_default().append(&mut lines));
        }
        all.shared_observed.merge(outcome.shared_observed);
        all.has_coverage |= outcome.has_coverage;
        all.complete &= outcome.complete;
        all.starts += outcome.starts;
        all.output += &outcome.output;
    }
}
