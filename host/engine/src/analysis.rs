//! Runs the plugins over files: surveys when a rule needs facts, then checks, then `finish`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use recoat_model::{Event, Finding};
use recoat_plugin::{Call, Facts, Plugin, Reply, Rule, Snapshot, Source};
use recoat_syntax::Language;

use crate::files::{Overlay, Unread};
use crate::report::PluginError;
use crate::rules::Loaded;
use crate::{Observer, Workspace, parallel};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Report,
    /// Findings with their changes.
    Fix,
    /// The same, with the rules that only offer guesses for failing tests.
    Guess,
    /// The rules tagged `guard`, selected or not.
    Guard,
}

pub struct Checked<'a> {
    pub source: &'a Source,
    pub findings: Vec<Finding>,
    /// False if a plugin failed on this file.
    pub is_whole: bool,
}

/// What one plugin's survey said.
#[derive(Default)]
struct Survey {
    by_path: BTreeMap<String, Vec<(String, String)>>,
    facts: Arc<Facts>,
}

pub struct Analyzer<'a> {
    pub workspace: &'a Workspace,
    pub observer: Observer<'a>,
    pub target: String,
    /// Runs rules whatever their triggers, to show that the triggers miss nothing.
    pub ignore_triggers: bool,
    /// For each plugin, once a rule has needed it.
    surveys: Vec<Option<Survey>>,
    errors: Mutex<BTreeSet<PluginError>>,
}

impl<'a> Analyzer<'a> {
    pub fn new(workspace: &'a Workspace, target: String, observer: Observer<'a>) -> Self {
        let surveys = workspace.rules.plugins.iter().map(|_| None).collect();
        Self { workspace, observer, target, ignore_triggers: false, surveys, errors: Mutex::default() }
    }

    pub fn errors(&self) -> Vec<PluginError> {
        self.errors.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    fn plugins(&self) -> impl Iterator<Item = (usize, &'a Loaded)> + use<'a> {
        self.workspace.rules.plugins.iter().enumerate()
    }

    /// Checks files on all cores. `digest` sees each while its tree is still at hand.
    pub fn check<T: Send>(
        &mut self,
        overlay: &Arc<Overlay>,
        paths: &[String],
        purpose: Purpose,
        digest: impl Fn(Checked) -> T + Sync,
    ) -> Vec<Result<T, Unread>> {
        // A file whose rules need facts waits, so that no survey runs unless there is such a file.
        let attempt = |this: &Self, path: &String| {
            let reads = |language| {
                this.plugins()
                    .any(|(_, it)| it.plugin.reads(language) && wanted(it, purpose).next().is_some())
            };
            match overlay.source(path, &reads) {
                Ok(source) => this.check_file(overlay, &source, purpose).map(|checked| Ok(digest(checked))),
                Err(unread) => Ok(Err(unread)),
            }
        };
        let mut results = parallel::map(paths, |path| attempt(self, path));
        while let Some(&plugin) = results.iter().find_map(|result| result.as_ref().err()) {
            self.surveys[plugin] = Some(Survey::default());
            self.survey(plugin, overlay, overlay.paths());
            let waiting: Vec<usize> = (0..paths.len()).filter(|index| results[*index].is_err()).collect();
            let again = parallel::map(&waiting, |index| attempt(self, &paths[*index]));
            waiting.into_iter().zip(again).for_each(|(index, result)| results[index] = result);
        }
        results.into_iter().flatten().collect()
    }

    /// Fails with the index of a plugin whose survey must run first.
    fn check_file<'s>(
        &self,
        overlay: &Arc<Overlay>,
        source: &'s Arc<Source>,
        purpose: Purpose,
    ) -> Result<Checked<'s>, usize> {
        let (document, mut calls) = (&source.document, Vec::new());
        for (index, loaded) in self.plugins().filter(|(_, it)| it.plugin.reads(document.language())) {
            if wanted(loaded, purpose).next().is_none() {
                continue;
            }
            let triggered = loaded.triggered(document.text());
            let fits = |rule: &Rule| {
                rule.dialects.is_empty()
                    || rule.dialects.iter().any(|it| it == document.dialect().name(document.language()))
            };
            let runs =
                |(index, rule): &(usize, &Rule)| (triggered[*index] || self.ignore_triggers) && fits(rule);
            let rules: Vec<&Rule> = wanted(loaded, purpose).filter(runs).map(|(_, rule)| rule).collect();
            if self.surveys[index].is_none() && rules.iter().any(|rule| rule.survey) {
                return Err(index);
            }
            calls.extend((!rules.is_empty()).then_some((index, rules)));
        }
        let mut checked = Checked { source, findings: Vec::new(), is_whole: true };
        for (index, rules) in calls {
            match self.call(index, overlay, &rules, purpose, &source.path, |plugin, call| {
                plugin.check(call, source)
            }) {
                Some(findings) => checked.findings.extend(findings),
                None => checked.is_whole = false,
            }
        }
        Ok(checked)
    }

    pub fn finish(&mut self, overlay: &Arc<Overlay>, purpose: Purpose) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (index, loaded) in self.plugins() {
            let rules: Vec<&Rule> =
                wanted(loaded, purpose).map(|(_, rule)| rule).filter(|rule| rule.finish).collect();
            if self.surveys[index].is_none() && rules.iter().any(|rule| rule.survey) {
                self.surveys[index] = Some(Survey::default());
                self.survey(index, overlay, overlay.paths());
            }
            if !rules.is_empty() {
                findings.extend(
                    self.call(index, overlay, &rules, purpose, "", Plugin::finish).into_iter().flatten(),
                );
            }
        }
        findings
    }

    /// Brings the facts about some files up to date, and says whether any changed.
    pub fn resurvey(&mut self, overlay: &Arc<Overlay>, paths: &[String]) -> bool {
        let begun: Vec<usize> =
            (0..self.surveys.len()).filter(|index| self.surveys[*index].is_some()).collect();
        begun.into_iter().filter(|index| self.survey(*index, overlay, paths)).count() > 0
    }

    fn survey(&mut self, index: usize, overlay: &Arc<Overlay>, paths: &[String]) -> bool {
        let loaded = &self.workspace.rules.plugins[index];
        let rules: Vec<&Rule> = wanted(loaded, Purpose::Guess).map(|(_, rule)| rule).collect();
        // Taken out meanwhile, since a survey sees no facts.
        let mut survey = self.surveys[index].take().unwrap_or_default();
        let said = parallel::map(paths, |path| {
            let source = overlay.source(path, &|language: Language| loaded.plugin.reads(language)).ok()?;
            self.call(index, overlay, &rules, Purpose::Report, path, |plugin, call| {
                plugin.survey(call, &source)
            })
        });
        let mut changed = false;
        for (path, facts) in paths.iter().zip(said) {
            let facts = facts.unwrap_or_default();
            changed |= survey.by_path.insert(path.clone(), facts.clone()).unwrap_or_default() != facts;
        }
        if changed {
            let mut facts = Facts::new();
            for (path, (key, value)) in
                survey.by_path.iter().flat_map(|(path, all)| all.iter().map(move |it| (path, it)))
            {
                facts.entry(key.clone()).or_default().push((path.clone(), value.clone()));
            }
            survey.facts = Arc::new(facts);
        }
        self.surveys[index] = Some(survey);
        changed
    }

    /// Makes one call, passes on its log and records its fault.
    fn call<T>(
        &self,
        index: usize,
        overlay: &Arc<Overlay>,
        rules: &[&Rule],
        purpose: Purpose,
        path: &str,
        body: impl FnOnce(&Plugin, &Call) -> Reply<T>,
    ) -> Option<T> {
        let plugin = &self.workspace.rules.plugins[index].plugin;
        let call = Call {
            runtime: &self.workspace.runtime,
            rules,
            target: &self.target,
            snapshot: &(Arc::clone(overlay) as Arc<dyn Snapshot>),
            facts: &self.surveys[index].as_ref().map(|survey| Arc::clone(&survey.facts)).unwrap_or_default(),
            with_changes: matches!(purpose, Purpose::Fix | Purpose::Guess),
        };
        let Reply { result, log } = body(plugin, &call);
        for text in log {
            self.observer.tell(Event::Log { plugin: plugin.name().into(), path: path.into(), text });
        }
        let record = |fault: recoat_plugin::Fault| {
            let path = (!fault.is_fatal() && !path.is_empty()).then(|| path.to_owned());
            let error = PluginError { plugin: plugin.name().into(), path, reason: fault.to_string() };
            self.errors.lock().unwrap_or_else(PoisonError::into_inner).insert(error);
        };
        result.map_err(record).ok()
    }
}

fn wanted(loaded: &Loaded, purpose: Purpose) -> impl Iterator<Item = (usize, &Rule)> {
    loaded.plugin.manifest.rules.iter().enumerate().filter(move |(index, rule)| match purpose {
        Purpose::Guard => rule.is_guard(),
        Purpose::Guess => loaded.selected[*index],
        Purpose::Report | Purpose::Fix => loaded.selected[*index] && !rule.on_failure,
    })
}
