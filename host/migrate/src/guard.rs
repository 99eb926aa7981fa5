//! What no change may do, whatever the tests would say.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use recoat_analysis::{Analyzer, DIRECTIVE, Overlay, Purpose};
use recoat_environment::{manifest_error, runner_config};
use recoat_gate::{ChangeId, ChangeSet};
use recoat_model::FileOperation;
use recoat_plugin::{Source, parallel};
use recoat_weave::Weave;

/// What the guard compares, of a file before and after.
#[derive(Default)]
struct Profile {
    syntax_errors: Vec<String>,
    comments: BTreeMap<String, usize>,
    tests: (usize, usize),
    runner_config: Vec<String>,
    /// The findings of each guard rule. `None` if such a rule failed.
    dangers: Option<BTreeMap<String, usize>>,
}

#[derive(Default)]
pub struct Guard {
    before: HashMap<String, Profile>,
    verdicts: HashMap<(String, Vec<ChangeId>), Option<String>>,
}

impl Guard {
    /// For each of `paths` that the state spoils, the reason.
    pub fn check(
        &mut self,
        weave: &mut Weave,
        analyzer: &mut Analyzer,
        state: &ChangeSet,
        paths: &[&str],
    ) -> BTreeMap<String, String> {
        let mut touched = weave.touched(state);
        let keys: Vec<_> = paths.iter().filter_map(|path| touched.remove_entry(*path)).collect();
        let due: Vec<_> = keys.iter().filter(|key| !self.verdicts.contains_key(key)).cloned().collect();
        if !due.is_empty() {
            let reasons = self.judge(weave, analyzer, state, due.iter().map(|key| key.0.clone()).collect());
            self.verdicts.extend(due.into_iter().zip(reasons));
        }
        keys.into_iter().filter_map(|key| self.verdicts[&key].clone().map(|reason| (key.0, reason))).collect()
    }

    fn judge(
        &mut self,
        weave: &mut Weave,
        analyzer: &mut Analyzer,
        state: &ChangeSet,
        mut paths: Vec<String>,
    ) -> Vec<Option<String>> {
        // A moved file is compared with its old self.
        let sources: HashMap<String, String> = weave
            .operations(state)
            .filter_map(|operation| match operation {
                FileOperation::Move { from, to } => Some((to.clone(), from.clone())),
                _ => None,
            })
            .collect();
        let now: Vec<String> = paths
            .iter()
            .map(|path| sources.iter().find(|moved| moved.1 == path).map_or(path, |moved| moved.0).clone())
            .collect();
        paths = now.iter().map(|path| sources.get(path).unwrap_or(path).clone()).collect();

        let new: Vec<String> =
            paths.iter().filter(|path| !self.before.contains_key(*path)).cloned().collect();
        let untouched = Arc::new(Overlay::new(&weave.files));
        self.before.extend(new.iter().cloned().zip(profiles(analyzer, &untouched, &new)));

        let wanted: std::collections::HashSet<&str> = paths.iter().map(String::as_str).collect();
        let rendered = weave.render(state, |path| wanted.contains(path));
        let texts = rendered.iter().map(|(path, file)| (path.clone(), Arc::clone(&file.text))).collect();
        let mut overlay = weave.overlay_of(state, texts);
        overlay.on_target = true;
        let overlay = Arc::new(overlay);
        let verdict = |((old, new), after): ((&String, &String), Profile)| {
            let before = &self.before[old];
            match overlay.replaced.get(new) {
                Some(Some(_)) if weave.files.project.exists(new) => Some(format!("{new} already exists")),
                Some(None) => (!before.runner_config.is_empty()).then(|| CHANGES_RUNNER.into()),
                _ => rendered
                    .get(old)
                    .and_then(|file| file.bytes.as_ref().err().map(ToString::to_string))
                    .or_else(|| compare(before, &after)),
            }
        };
        paths.iter().zip(&now).zip(profiles(analyzer, &overlay, &now)).map(verdict).collect()
    }
}

const CHANGES_RUNNER: &str = "it changes the test runner's configuration";

fn profiles(analyzer: &mut Analyzer, overlay: &Arc<Overlay>, paths: &[String]) -> Vec<Profile> {
    let checked = analyzer.check(overlay, paths, Purpose::Guard, |checked| {
        let dangers =
            checked.is_whole.then(|| tally(checked.findings.into_iter().map(|finding| finding.rule)));
        Profile { dangers, ..Profile::of(&checked.source) }
    });
    // What no guard rule reads still has the rest of a profile. A missing file has an empty one.
    let rest: Vec<&String> =
        paths.iter().zip(&checked).filter(|(_, outcome)| outcome.is_err()).map(|(path, _)| path).collect();
    let mut rest = parallel::map(&rest, |path| {
        let profile = overlay.source(path, &|_| true).map(|source| Profile::of(&source)).unwrap_or_default();
        Profile { dangers: Some(BTreeMap::new()), ..profile }
    })
    .into_iter();
    checked.into_iter().filter_map(|profile| profile.ok().or_else(|| rest.next())).collect()
}

impl Profile {
    fn of(source: &Source) -> Self {
        let document = &source.document;
        let invalid = manifest_error(&source.path, document.text());
        let errors = document.syntax_errors().into_iter().map(|error| error.message);
        Self {
            syntax_errors: errors.chain(invalid.map(|error| error.to_string())).collect(),
            comments: tally(document.comments().map(str::to_owned)),
            tests: if source.is_test { document.count_tests() } else { (0, 0) },
            runner_config: runner_config(&source.path, document.text()),
            dangers: None,
        }
    }
}

fn compare(before: &Profile, after: &Profile) -> Option<String> {
    let first_excess = |more: &BTreeMap<String, usize>, fewer: &BTreeMap<String, usize>| {
        more.iter()
            .find(|(key, count)| **count > fewer.get(*key).copied().unwrap_or(0))
            .map(|(key, _)| key.clone())
    };
    if after.syntax_errors.len() > before.syntax_errors.len() {
        let new = after.syntax_errors.iter().find(|error| !before.syntax_errors.contains(error));
        return Some(format!("it leaves a syntax error: {}", new.unwrap_or(&after.syntax_errors[0])));
    }
    if let Some(comment) = first_excess(&before.comments, &after.comments) {
        return Some(format!("it loses the comment `{comment}`"));
    }
    let directives = |profile: &Profile| {
        profile
            .comments
            .iter()
            .filter(|(text, _)| DIRECTIVE.is_match(text))
            .map(|(_, count)| count)
            .sum::<usize>()
    };
    if directives(after) > directives(before) {
        return Some("it adds a comment that suppresses findings".into());
    }
    if after.tests.0 < before.tests.0 || after.tests.1 < before.tests.1 {
        return Some("it removes a test or an assertion".into());
    }
    if after.runner_config != before.runner_config {
        return Some(CHANGES_RUNNER.into());
    }
    match (&before.dangers, &after.dangers) {
        (Some(before), Some(after)) => {
            first_excess(after, before).map(|rule| format!("it adds a finding of {rule}"))
        }
        _ => Some("a guard rule failed on this file, so the result cannot be checked".into()),
    }
}

fn tally(items: impl Iterator<Item = String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
