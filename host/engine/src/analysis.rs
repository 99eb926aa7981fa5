//! Runs the plugins over files: surveys when a rule needs facts, then checks, then `finish`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use recoat_model::{Event, Finding, Span};
use recoat_plugin::{Call, Facts, Fault, Plugin, Reply, Rule, Snapshot, Source};
use recoat_syntax::Language;

use crate::files::{Overlay, Unread};
use crate::report::PluginError;
use crate::rules::{Loaded, Selection};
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
    /// The upgrades that have this selection.
    Upgrades(Selection),
}

pub struct Checked {
    pub source: Arc<Source>,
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
    /// Whether triggers may rule out files and functions. Findings must be the same either way.
    pub shortcuts: bool,
    /// False keeps from plugins that they were selected by name.
    pub asked_for: bool,
    /// For each plugin, once a rule has needed it.
    surveys: Vec<Option<Survey>>,
    errors: Mutex<BTreeSet<PluginError>>,
}

impl<'a> Analyzer<'a> {
    pub fn new(workspace: &'a Workspace, target: String, observer: Observer<'a>) -> Self {
        let surveys = workspace.rules.plugins.iter().map(|_| None).collect();
        let errors = Mutex::new(workspace.rules.failed.iter().cloned().collect());
        Self { workspace, observer, target, shortcuts: true, asked_for: true, surveys, errors }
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
                this.plugins().any(|(_, it)| covering(it, purpose, path, language).next().is_some())
            };
            match overlay.source(path, &reads) {
                Ok(source) => this.check_file(overlay, source, purpose).map(|checked| Ok(digest(checked))),
                Err(Unread::OtherLanguage)
                    if this.is_named(purpose, path) && !overlay.replaced.contains_key(path) =>
                {
                    Ok(Err(Unread::Skipped("it cannot be read as UTF-8 text".into())))
                }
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

    /// Whether a rule asks for this text file in its `files`, so that it must not be passed over in silence.
    fn is_named(&self, purpose: Purpose, path: &str) -> bool {
        let mut rules = self.plugins().flat_map(|(_, it)| covering(it, purpose, path, Language::Text));
        Language::of(path) == Language::Text && rules.any(|(_, rule)| !rule.files.is_empty())
    }

    /// Fails with the index of a plugin whose survey must run first.
    fn check_file(
        &self,
        overlay: &Arc<Overlay>,
        mut source: Source,
        purpose: Purpose,
    ) -> Result<Checked, usize> {
        let (document, mut calls, mut marks) = (&source.document, Vec::new(), Vec::new());
        for (index, loaded) in self.plugins() {
            let mut rules = covering(loaded, purpose, &source.path, document.language()).peekable();
            if rules.peek().is_none() {
                continue;
            }
            let counts = |(owner, span): &(usize, Span)| {
                let rule = &loaded.plugin.manifest.rules[*owner];
                !rule.local || document.may_touch(&rule.kinds, *span)
            };
            let found: Vec<(usize, Span)> = loaded.triggers(document.text()).filter(counts).collect();
            let dialect = || document.dialect().name(document.language());
            let runs = |(index, rule): &(usize, &Rule)| {
                let is_triggered = rule.triggers.is_empty() || found.iter().any(|(owner, _)| owner == index);
                (is_triggered || !self.shortcuts)
                    && (rule.dialects.is_empty() || rule.dialects.iter().any(|it| it == dialect()))
            };
            let (indexes, rules): (Vec<usize>, Vec<&Rule>) = rules.filter(runs).unzip();
            if self.surveys[index].is_none() && rules.iter().any(|rule| rule.survey) {
                return Err(index);
            }
            marks.extend(found.iter().filter(|(owner, _)| indexes.contains(owner)).map(|(_, span)| *span));
            calls.extend((!rules.is_empty()).then_some((index, rules)));
        }
        // A fix needs the whole tree, to place its imports.
        let all_local =
            calls.iter().flat_map(|(_, rules)| rules).all(|rule| rule.local && !rule.triggers.is_empty());
        if self.shortcuts && purpose == Purpose::Report && all_local && !calls.is_empty() {
            marks.sort_unstable_by_key(|mark| mark.end);
            source.document.abridge(&marks);
        }

        let mut checked = Checked { source: Arc::new(source), findings: Vec::new(), is_whole: true };
        for (index, rules) in calls {
            let path = checked.source.path.clone();
            let check = |plugin: &Plugin, call: &Call| match plugin.check(call, &checked.source) {
                Reply { result: Err(Fault::Abridged), .. } => {
                    let Source { path, module, document, .. } = &*checked.source;
                    let (path, module, document) = (path.clone(), module.clone(), document.unabridged());
                    checked.source = Arc::new(Source { path, module, document, ..*checked.source });
                    plugin.check(call, &checked.source)
                }
                reply => reply,
            };
            match self.call(index, overlay, &rules, purpose, &path, check) {
                Some(findings) => checked.findings.extend(findings),
                None => checked.is_whole = false,
            }
        }
        Ok(checked)
    }

    pub fn finish(&mut self, overlay: &Arc<Overlay>, purpose: Purpose) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (index, loaded) in self.plugins() {
            // A project in another language is spared the loading of an upgrade.
            let has_sources = || overlay.paths().iter().any(|path| loaded.plugin.reads(Language::of(path)));
            let finishes = |rule: &&Rule| rule.finish && (!rule.upgrade || loaded.asked_for || has_sources());
            let rules: Vec<&Rule> = wanted(loaded, purpose).map(|(_, rule)| rule).filter(finishes).collect();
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
        let rules = loaded.plugin.manifest.rules.iter().zip(&loaded.selected);
        let rules: Vec<&Rule> =
            rules.filter(|(_, it)| **it != Selection::Off).map(|(rule, _)| rule).collect();
        // Taken out meanwhile, since a survey sees no facts.
        let mut survey = self.surveys[index].take().unwrap_or_default();
        let said = parallel::map(paths, |path| {
            let source = overlay.source(path, &|language: Language| loaded.plugin.reads(language)).ok()?;
            self.call(index, overlay, &rules, Purpose::Report, path, |plugin, call| {
                plugin.survey(call, &Arc::new(source))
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
        let Loaded { plugin, asked_for, .. } = &self.workspace.rules.plugins[index];
        let call = Call {
            runtime: &self.workspace.runtime,
            rules,
            target: &self.target,
            snapshot: &(Arc::clone(overlay) as Arc<dyn Snapshot>),
            facts: &self.surveys[index].as_ref().map(|survey| Arc::clone(&survey.facts)).unwrap_or_default(),
            with_changes: matches!(purpose, Purpose::Fix | Purpose::Guess),
            asked_for: self.asked_for && *asked_for,
        };
        let Reply { result, log } = body(plugin, &call);
        for text in log {
            self.observer.tell(Event::Log { plugin: plugin.name().into(), path: path.into(), text });
        }
        let record = |fault: Fault| {
            let path = (!fault.is_fatal() && !path.is_empty()).then(|| path.to_owned());
            let error = PluginError { plugin: plugin.name().into(), path, reason: fault.to_string() };
            self.errors.lock().unwrap_or_else(PoisonError::into_inner).insert(error);
        };
        result.map_err(record).ok()
    }
}

fn covering<'a>(
    loaded: &'a Loaded,
    purpose: Purpose,
    path: &str,
    language: Language,
) -> impl Iterator<Item = (usize, &'a Rule)> {
    wanted(loaded, purpose).filter(move |(_, rule)| loaded.plugin.covers(rule, path, language))
}

fn wanted(loaded: &Loaded, purpose: Purpose) -> impl Iterator<Item = (usize, &Rule)> {
    let rules = loaded.plugin.manifest.rules.iter().enumerate();
    rules.filter(move |(index, rule)| match (purpose, loaded.selected[*index]) {
        (Purpose::Guard, _) => rule.is_guard(),
        (Purpose::Upgrades(wanted), selection) => rule.upgrade && selection == wanted,
        (_, Selection::Off) | (Purpose::Fix | Purpose::Guess, Selection::Offered) => false,
        (Purpose::Guess, _) => true,
        (Purpose::Report | Purpose::Fix, _) => !rule.on_failure,
    })
}
