//! Tests a plugin's rules on their fixtures and on the examples in their docs.
//!
//! Beyond matching its snapshot, every fix must pass the guard, the fixes must settle, and the
//! triggers must miss no finding.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use recoat_model::{FileResult, Finding, Grade};
use recoat_plugin::{Origin, Plugin, Rule, Runtime};
use recoat_project::Project;
use recoat_store::PortedFiles;
use similar::{ChangeTag, TextDiff};

use crate::analysis::{Analyzer, Purpose};
use crate::bench::ProjectBench;
use crate::catalog::State;
use crate::draft::Draft;
use crate::files::{Files, Overlay};
use crate::gate::{Gate, Policy};
use crate::{Error, Grant, Home, Observer, Rules, Settings, Workspace};

/// Begins each file of an example that has several.
const FILE_MARK: &str = "# file: ";

pub struct Tester<'a> {
    folder: &'a Path,
    /// Write the snapshots instead of comparing with them.
    update: bool,
    observer: Observer<'a>,
    name: String,
    workspace: Workspace,
}

/// A case's name, and what is wrong with it.
pub type Verdict = (String, Vec<String>);

#[derive(Default)]
struct Trial {
    findings: usize,
    listing: String,
    /// Each changed path's new text.
    results: BTreeMap<String, Option<String>>,
    faults: Vec<String>,
}

impl<'a> Tester<'a> {
    /// `folder` holds `fixtures`, and the component is in its `dist` or in the `dist` beside it.
    pub fn new(
        folder: &'a Path,
        update: bool,
        built_in: &[&'static [u8]],
        observer: Observer<'a>,
    ) -> Result<Self, Error> {
        let real = folder.canonicalize().map_err(Error::io("find", folder))?;
        let beside =
            real.with_file_name("dist").join(real.file_name().unwrap_or_default()).with_extension("wasm");
        let component = if beside.is_file() && !real.join("dist").is_dir() { beside } else { real.clone() };
        let mut settings = Settings { plugins: vec![component], ..Settings::default() };
        let is_own = |plugin: &&Plugin| plugin.origin != Origin::BuiltIn;
        let loaded = Rules::load(built_in, &settings)?;
        if let Some(failure) = loaded.failed.first() {
            return Err(Error::Setting(failure.to_string()));
        }
        let name = loaded.plugins().find(is_own).map(|it| it.name().to_owned()).unwrap_or_default();
        settings.grants.insert(name.clone(), Grant::Requested);
        let (home, rules) = (Home::find()?, Rules::load(built_in, &settings)?);
        let runtime: Arc<Runtime> = Workspace::start_runtime(&home)?;
        let workspace = Workspace {
            project: Project::open(&real, &[])?,
            settings,
            rules,
            home,
            runtime,
            paths: Vec::new(),
        };
        Ok(Self { folder, update, observer, name, workspace })
    }

    /// Tests the named rules, or all of them.
    pub fn run(&mut self, only: &[String]) -> Result<Vec<Verdict>, Error> {
        let own = self.workspace.rules.all().filter(|(_, plugin, _)| plugin.name() == self.name);
        let rules: Vec<Rule> = own.map(|(.., rule)| rule.clone()).collect();
        let folders = entries(&self.folder.join("fixtures")).into_iter().filter(|path| path.is_dir());
        let mut named = folders.map(|path| file_name(&path)).chain(only.iter().cloned());
        if let Some(stray) = named.find(|name| rules.iter().all(|rule| rule.id != *name)) {
            let hint = recoat_plugin::nearest(&stray, rules.iter().map(|rule| rule.id.as_str()));
            return Err(Error::Setting(format!("`{}` has no rule `{stray}`{hint}", self.name)));
        }
        let mut verdicts = Vec::new();
        for rule in rules.iter().filter(|rule| only.is_empty() || only.contains(&rule.id)) {
            let select = vec![format!("{}/{}", self.name, rule.id)];
            self.workspace.rules.select(&Settings { select, ..Settings::default() })?;
            verdicts.push((format!("{} (docs)", rule.id), self.example(rule)?));
            let mut cases = entries(&self.folder.join("fixtures").join(&rule.id));
            cases.retain(|path| path.extension().is_none_or(|extension| extension != "snap"));
            for case in cases {
                verdicts.push((format!("{}/{}", rule.id, file_name(&case)), self.fixture(rule, &case)?));
            }
        }
        Ok(verdicts)
    }

    /// The first code block must have a finding, and the second is what the fixes make of it.
    fn example(&self, rule: &Rule) -> Result<Vec<String>, Error> {
        let blocks: Vec<(&str, &str)> =
            rule.docs.split("```").skip(1).step_by(2).filter_map(|it| it.split_once('\n')).collect();
        let Some(&(tag, code)) = blocks.first() else { return Ok(vec!["its docs have no example".into()]) };
        let folder = tempfile::tempdir().map_err(Error::io("make a folder in", &std::env::temp_dir()))?;
        let files: Vec<(&str, &str)> = match code.strip_prefix(FILE_MARK) {
            Some(rest) => rest.split(FILE_MARK).filter_map(|file| file.split_once('\n')).collect(),
            None => vec![("example.py", code)],
        };
        let result = |&(path, text): &(&str, &str)| FileResult {
            path: path.into(),
            before: None,
            after: Some(text.into()),
            moved_from: None,
        };
        Project::open(folder.path(), &[])?.apply(&files.iter().map(result).collect::<Vec<_>>())?;
        let mut trial =
            self.try_out(rule, folder.path(), None, if tag == "python2" { "from=python2" } else { "" })?;
        let show = |(path, text): (&String, &Option<String>)| {
            let mark =
                if code.starts_with(FILE_MARK) { format!("{FILE_MARK}{path}\n") } else { String::new() };
            mark + text.as_deref().unwrap_or_default()
        };
        let after = (!trial.results.is_empty()).then(|| trial.results.iter().map(show).collect::<String>());
        match (blocks.get(1), after) {
            _ if trial.findings == 0 => trial.faults.push("its example has no finding".into()),
            (Some((_, shown)), Some(after)) if *shown != after => {
                trial
                    .faults
                    .push(format!("its fixes do not give its second code block:\n{}", diff(shown, &after)));
            }
            (None, Some(after)) => {
                trial.faults.push(format!("its docs need a second code block, with the result:\n{after}"))
            }
            _ => {}
        }
        Ok(trial.faults)
    }

    fn fixture(&self, rule: &Rule, case: &Path) -> Result<Vec<String>, Error> {
        // A single file is a project of its own, so that its neighbours add no facts.
        let alone = tempfile::tempdir().map_err(Error::io("make a folder in", &std::env::temp_dir()))?;
        let root = if case.is_dir() { case } else { alone.path() };
        if !case.is_dir() {
            fs::copy(case, root.join(file_name(case))).map_err(Error::io("copy", case))?;
        }
        let project = Project::open(root, &[])?;
        let paths = project.walk(&[], &[])?.files;
        let header = paths.iter().find_map(|path| {
            let text = String::from_utf8_lossy(&project.read(path).ok()?).into_owned();
            text.lines().take(3).find_map(|line| Some(line.split_once("fixture:")?.1.to_owned()))
        });
        let mut trial = self.try_out(rule, root, Some(paths), &header.unwrap_or_default())?;
        for (path, text) in &trial.results {
            trial.listing += &text
                .as_ref()
                .map_or(format!("\n=== {path} is removed\n"), |text| format!("\n=== {path} becomes\n{text}"));
        }
        let path = case.with_extension("snap");
        match fs::read_to_string(&path) {
            Ok(stored) if stored == trial.listing => {}
            _ if self.update => fs::write(&path, &trial.listing).map_err(Error::io("write", &path))?,
            Ok(stored) => {
                trial.faults.push(format!("it differs from its snapshot:\n{}", diff(&stored, &trial.listing)))
            }
            Err(_) => trial.faults.push("it has no snapshot; --update writes one".into()),
        }
        Ok(trial.faults)
    }

    fn draft(&self, root: &Path, paths: Option<Vec<String>>, header: &str) -> Result<Draft<'_>, Error> {
        let mut settings = Settings::default();
        for word in header.split_whitespace() {
            match word.split_once('=') {
                Some(("from", from)) => settings.from = Some(from.into()),
                Some(("target", target)) => settings.target = Some(target.into()),
                _ => {
                    return Err(Error::Setting(format!("a fixture takes from=… and target=…, not `{word}`")));
                }
            }
        }
        settings.validate()?;
        let files = Files::new(
            Project::open(root, &[])?,
            Vec::new(),
            settings.from.map(|_| PortedFiles::default()),
            true,
        );
        let (target, paths) = (
            settings.target.unwrap_or_else(|| self.workspace.target(None)),
            paths.unwrap_or_else(|| files.paths().to_vec()),
        );
        Ok(Draft::new(Analyzer::new(&self.workspace, target, self.observer), Arc::new(files), paths))
    }

    fn try_out(
        &self,
        rule: &Rule,
        root: &Path,
        paths: Option<Vec<String>>,
        header: &str,
    ) -> Result<Trial, Error> {
        let mut draft = self.draft(root, paths, header)?;
        let overlay = Arc::new(Overlay::new(&draft.weave.files));
        let [quick, thorough] = [true, false].map(|shortcuts| {
            let mut analyzer = Analyzer::new(&self.workspace, draft.analyzer.target.clone(), self.observer);
            analyzer.shortcuts = shortcuts;
            let purpose = if rule.on_failure { Purpose::Guess } else { Purpose::Report };
            let checked =
                analyzer.check(&overlay, overlay.files.paths(), purpose, |checked| checked.findings);
            checked.into_iter().flatten().flatten().collect::<Vec<_>>()
        });
        draft.refresh(&State::new(), Purpose::Guess);
        let mut trial = list(&mut draft)?;
        if let Some(missed) = thorough.iter().find(|finding| !quick.contains(finding)) {
            let Finding { path, span, message, .. } = missed;
            trial.faults.push(format!(
                "its triggers, or `local`, lose or change the finding at byte {} of {path}: {message}",
                span.start
            ));
        }
        trial.faults.extend(draft.skipped.iter().map(|it| format!("{} was skipped: {}", it.path, it.reason)));

        let mut bench = ProjectBench { draft, suite: None, started: Instant::now() };
        let policy = Policy {
            untested: Grade::Speculative,
            search_time: Duration::ZERO,
            search_runs: 0,
            max_time: None,
        };
        let mut gate = Gate::new(&mut bench, policy);
        gate.decide_untested();
        let Gate { mut state, rejected, .. } = gate;
        let Draft { weave: crate::weave::Weave { catalog, .. }, .. } = &bench.draft;
        trial.faults.extend(
            rejected.values().map(|it| format!("with the other fixes, the guard refuses one: {}", it.reason)),
        );
        let firsts = |catalog: &crate::catalog::Catalog| -> Vec<usize> {
            let firsts =
                catalog.open.iter().filter_map(|site| catalog.sites[*site].alternatives.first().copied());
            firsts.filter(|id| catalog.candidate(*id).barred.is_none()).collect()
        };
        if rule.on_failure {
            // Guesses never settle, so each site just gets its first.
            state = catalog.with(&state, &firsts(catalog));
        } else if rejected.is_empty() {
            bench.draft.refresh(&state, Purpose::Fix);
            if !firsts(&bench.draft.weave.catalog).is_empty() {
                trial
                    .faults
                    .push("its fixes do not settle: it keeps offering more for its own results".into());
            }
        }
        trial.results =
            texts(&mut bench.draft, &state)?.into_iter().map(|(path, (_, after))| (path, after)).collect();
        trial.faults.extend(bench.draft.analyzer.errors().iter().map(ToString::to_string));
        Ok(trial)
    }
}

/// Lists each finding, with the lines that each of its fixes alone would write.
fn list(draft: &mut Draft) -> Result<Trial, Error> {
    let mut found: Vec<(Finding, usize)> =
        draft.found().map(|(finding, site)| (finding.clone(), site)).collect();
    found.sort_by_key(|(finding, _)| (finding.path.clone(), finding.span));
    let mut trial = Trial { findings: found.len(), ..Trial::default() };
    for (finding, site) in found {
        let text = &draft.weave.original(&finding.path).text;
        let at = draft.weave.original_lines(&finding.path).position(text, finding.span.start);
        let place = format!("{}:{}:{}", finding.path, at.line, at.column);
        let marked = text[finding.span.range()].lines().next().unwrap_or_default();
        _ = writeln!(trial.listing, "{place} {}: {}\n  at: {marked}", finding.severity, finding.message);
        trial.listing.extend(finding.advice.iter().map(|advice| format!("  advice: {advice}\n")));
        for id in draft.weave.catalog.sites[site].alternatives.clone() {
            let (candidate, state) =
                (draft.weave.catalog.candidate(id).clone(), draft.weave.catalog.with(&State::new(), &[id]));
            let notes = [
                candidate.required.then_some("required"),
                candidate.group.as_ref().map(|_| "grouped"),
                candidate.barred,
            ];
            let notes: String = notes.into_iter().flatten().map(|note| format!(", {note}")).collect();
            _ = writeln!(trial.listing, "  {}{notes}: {}", candidate.grade, candidate.title);
            let spoiled =
                draft.guard(&state, &candidate.paths.iter().map(String::as_str).collect::<Vec<_>>());
            trial.faults.extend(
                spoiled
                    .values()
                    .map(|reason| format!("the guard refuses \"{}\" at {place}: {reason}", candidate.title)),
            );
            // A group is shown once.
            for (before, after) in texts(draft, &state)?.into_values().filter(|_| candidate.sites[0] == site)
            {
                let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
                let diff = TextDiff::from_lines(&before, &after);
                let new = diff.iter_all_changes().filter(|change| change.tag() == ChangeTag::Insert);
                trial.listing.extend(
                    new.map(|change| format!("    | {}", change.value()).trim_end().to_owned() + "\n"),
                );
            }
        }
    }
    if trial.findings == 0 {
        trial.listing += "no findings\n";
    }
    Ok(trial)
}

type Texts = BTreeMap<String, (Option<String>, Option<String>)>;

fn texts(draft: &mut Draft, state: &State) -> Result<Texts, Error> {
    let text =
        |bytes: Option<Vec<u8>>| bytes.map(|bytes| String::from_utf8_lossy(&bytes).replace("\r\n", "\n"));
    Ok(draft
        .weave
        .results(state)?
        .into_iter()
        .map(|it| (it.path, (text(it.before), text(it.after))))
        .collect())
}

fn diff(expected: &str, actual: &str) -> String {
    TextDiff::from_lines(expected, actual).unified_diff().header("expected", "actual").to_string()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| !file_name(path).starts_with('.') && file_name(path) != "__pycache__");
    paths.sort();
    paths
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
