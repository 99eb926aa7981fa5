//! Runs the plugins over files: surveys when a rule needs facts, then checks, then `finish`.

pub(crate) mod cache;
mod calls;
pub(crate) mod embedded;
pub(crate) mod file;
pub(crate) mod index;
pub(crate) mod indexed_files;
mod installed;
mod libraries;
pub(crate) mod observed;
mod search;
pub(crate) mod survey;
pub(crate) mod triggers;
pub(crate) mod unreadable;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use recoat_config::{Loaded, Selection, Workspace};
use recoat_model::{Event, Finding, HOST_RULES, Observer, PluginError, UNREADABLE, UNUSED};
use recoat_plugin::{Call, Facts, Fault, Plugin, Reply, Rule, Snapshot, Source, parallel};
use recoat_report::{Located, Suppressed};
use recoat_syntax::{Dialect, Language};

use crate::analyzer::cache::{Cache, Read, ReadLog};
use crate::analyzer::index::ProjectIndex;
use crate::analyzer::observed::Answerer;
use crate::analyzer::survey::Survey;
use crate::analyzer::triggers::Triggers;
use crate::files::{Overlay, Unread};
use crate::reserved::ReservedFacts;
use crate::suppression::silence;

/// For no more files than this, a fast search for triggers takes longer to build than it saves.
const FEW_FILES: usize = 16;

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
    /// In an audit, the one dialect that accepts the file, if only one does and any rule cares.
    pub plain_dialect: Option<Dialect>,
}

/// The index of a plugin whose survey must run first.
struct Unsurveyed(usize);

pub struct Analyzer<'a> {
    pub workspace: &'a Workspace,
    pub observer: Observer<'a>,
    pub target: String,
    /// Whether triggers may rule out files and functions, and the quick parser be used. Findings must be the same either way.
    pub shortcuts: bool,
    /// When false, plugins are not told that the user selected them by name.
    pub asked_for: bool,
    /// Whether a file that is parsed only in part gets a finding. A rule's own fixtures go without.
    pub reports_syntax_errors: bool,
    /// Says what the tests saw, in a run that has tests.
    pub answerer: Option<Arc<Answerer>>,
    is_audit: bool,
    cache: Option<Arc<Cache>>,
    index: Arc<ProjectIndex>,
    installed: OnceLock<Option<installed::Installed>>,
    /// What comments and settings suppress in the files as they were, by path, place and rule.
    suppressed: Mutex<BTreeMap<(String, u32, u32, String), Suppressed>>,
    triggers: Triggers,
    idle: OnceLock<libraries::Idle>,
    /// For each plugin, once a rule has needed it.
    surveys: Vec<Option<Survey>>,
    askers: Mutex<survey::Askers>,
    reserved: Vec<Arc<ReservedFacts>>,
    errors: Mutex<BTreeSet<PluginError>>,
}

impl<'a> Analyzer<'a> {
    pub fn new(workspace: &'a Workspace, target: String, observer: Observer<'a>) -> Self {
        let surveys = workspace.rules.plugins.iter().map(|_| None).collect();
        let errors = Mutex::new(workspace.rules.failed.iter().cloned().collect());
        let shortcuts = !workspace.options.no_shortcuts;
        Self {
            workspace,
            observer,
            target,
            shortcuts,
            asked_for: true,
            reports_syntax_errors: true,
            answerer: None,
            is_audit: false,
            cache: None,
            index: ProjectIndex::new(workspace, None),
            installed: OnceLock::new(),
            suppressed: Mutex::default(),
            triggers: Triggers::default(),
            idle: OnceLock::new(),
            surveys,
            askers: Mutex::default(),
            reserved: ReservedFacts::for_plugins(workspace),
            errors,
        }
    }

    pub fn for_audit(workspace: &'a Workspace, observer: Observer<'a>) -> Self {
        let plain = Self::new(workspace, workspace.target(None), observer);
        let is_cached = plain.shortcuts && !workspace.options.no_cache;
        let cache = is_cached.then(|| Cache::open(workspace, &plain.target)).flatten().map(Arc::new);
        Self { is_audit: true, index: ProjectIndex::new(workspace, cache.clone()), cache, ..plain }
    }

    /// Given `all` the project's files, sorted, it also forgets the others.
    pub fn save_cache(&mut self, all: Option<&[String]>) {
        if let Some(cache) = self.cache.take() {
            cache.save(|path| {
                all.is_some_and(|all| all.binary_search_by(|known| known.as_str().cmp(path)).is_err())
            });
        }
    }

    pub fn errors(&self) -> Vec<PluginError> {
        self.errors.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    pub fn suppressed(&self) -> Vec<Suppressed> {
        self.suppressed.lock().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    fn suppress(
        &self,
        overlay: &Overlay,
        source: &Source,
        findings: &mut Vec<Finding>,
        reports_unused: bool,
    ) {
        let Workspace { options, rules, .. } = self.workspace;
        let is_ignored = |id: &str| options.ignore.iter().any(|word| word == id);
        findings.retain(|finding| {
            let id = finding.rule.as_str();
            !(HOST_RULES.contains(&id) && is_ignored(id) && rules.may_suppress_in(id, &finding.path))
        });
        let silenced = silence(self.workspace, source, findings, reports_unused && !is_ignored(UNUSED));
        for (finding, by) in silenced.into_iter().filter(|_| !overlay.edited.contains_key(&source.path)) {
            let finding = if finding.rule == UNREADABLE {
                unreadable::locate(&finding)
            } else {
                Located::new(&finding, source.document.text(), source.document.lines())
            };
            let key = (finding.path.clone(), finding.line, finding.column, finding.rule.clone());
            self.suppressed
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(key, Suppressed { finding, by });
        }
    }

    fn plugins(&self) -> impl Iterator<Item = (usize, &'a Loaded)> + use<'a> {
        self.workspace.rules.plugins.iter().enumerate()
    }

    fn idle(&self, overlay: &Overlay) -> &libraries::Idle {
        self.idle.get_or_init(|| libraries::find_idle(&self.workspace.rules, &overlay.files))
    }

    /// Checks files on all cores. `digest` sees each while its tree is still at hand.
    pub fn check<T: Send>(
        &mut self,
        overlay: &Arc<Overlay>,
        paths: &[String],
        purpose: Purpose,
        digest: impl Fn(Checked) -> T + Sync,
    ) -> Vec<Result<T, Unread>> {
        let _phase = tracing::info_span!("check").entered();
        overlay.files.aim_at(&self.target);
        self.triggers.are_for_many |= paths.len() > FEW_FILES;
        let mut results: Vec<Option<Result<T, Unread>>> = paths.iter().map(|_| None).collect();
        loop {
            // Once a file needs a survey, the rest wait for it too, or their work would be done twice.
            let needed = AtomicUsize::new(usize::MAX);
            let waiting: Vec<usize> = (0..paths.len()).filter(|index| results[*index].is_none()).collect();
            let attempts = parallel::map(&waiting, |index| {
                let attempt = (needed.load(Ordering::Relaxed) == usize::MAX)
                    .then(|| self.attempt(overlay, &paths[*index], purpose))?;
                attempt
                    .map(|read| read.map(&digest))
                    .map_err(|Unsurveyed(plugin)| needed.store(plugin, Ordering::Relaxed))
                    .ok()
            });
            waiting.into_iter().zip(attempts).for_each(|(index, result)| results[index] = result);
            match needed.into_inner() {
                usize::MAX => return results.into_iter().flatten().collect(),
                plugin => _ = self.survey(plugin, overlay, overlay.paths()),
            }
        }
    }

    /// The findings in some files, for a look aside from the run itself. What fails or is suppressed there stays
    /// out of the report.
    pub fn peek(&mut self, overlay: &Arc<Overlay>, paths: &[String], purpose: Purpose) -> Vec<Finding> {
        let (errors, suppressed) = (self.errors(), std::mem::take(&mut self.suppressed));
        let checked = self.check(overlay, paths, purpose, |checked| checked.findings);
        if self.errors() != errors {
            // If a survey failed, the run must meet that failure for itself.
            self.forget_surveys();
        }
        (self.errors, self.suppressed) = (Mutex::new(errors.into_iter().collect()), suppressed);
        checked.into_iter().flatten().flatten().collect()
    }

    /// In an audit no file changes, so a survey can wait until a rule asks for a fact.
    fn surveys_lazily(&self) -> bool {
        self.is_audit && self.shortcuts
    }

    fn forget_surveys(&mut self) {
        self.surveys.fill_with(|| None);
    }

    fn attempt(
        &self,
        overlay: &Arc<Overlay>,
        path: &str,
        purpose: Purpose,
    ) -> Result<Result<Checked, Unread>, Unsurveyed> {
        let reads = |language| self.rules_for(overlay, purpose, path, language).next().is_some();
        Ok(match overlay.source(path, &reads) {
            Ok(source) => self.check_file(overlay, source, purpose)?,
            Err(Unread::OtherLanguage)
                if self.is_named(overlay, purpose, path) && !overlay.replaced.contains_key(path) =>
            {
                Err(Unread::Skipped("it cannot be read as UTF-8 text".into()))
            }
            Err(unread) => Err(unread),
        })
    }

    /// Whether a rule asks for this text file in its `files`, so that it must not be passed over in silence.
    fn is_named(&self, overlay: &Overlay, purpose: Purpose, path: &str) -> bool {
        let mut rules = self.rules_for(overlay, purpose, path, Language::Text);
        Language::of(path) == Language::Text && rules.any(|rule| !rule.files.is_empty())
    }

    /// The rules for which a file is worth reading. No text file imports a library, so none wakes an idle plugin.
    fn rules_for(
        &self,
        overlay: &Overlay,
        purpose: Purpose,
        path: &str,
        language: Language,
    ) -> impl Iterator<Item = &'a Rule> {
        let idle = &self.idle(overlay).plugins;
        let plugins = self.plugins().filter(move |(index, _)| language != Language::Text || !idle[*index]);
        plugins.flat_map(move |(_, loaded)| covering(loaded, purpose, path, language)).map(|(_, rule)| rule)
    }

    pub fn finish(&mut self, overlay: &Arc<Overlay>, purpose: Purpose) -> Vec<Finding> {
        let _phase = tracing::info_span!("finish").entered();
        let mut findings = Vec::new();
        for (index, loaded) in self.plugins() {
            // A project in another language is spared the loading of an upgrade.
            let has_sources = || overlay.paths().iter().any(|path| loaded.plugin.reads(Language::of(path)));
            let finishes = |rule: &&Rule| rule.finish && (!rule.upgrade || loaded.asked_for || has_sources());
            let rules: Vec<&Rule> = wanted(loaded, purpose).map(|(_, rule)| rule).filter(finishes).collect();
            if rules.is_empty() || self.idle(overlay).plugins[index] {
                continue;
            }
            let finish = |analyzer: &Self| {
                analyzer.call(index, &ReadLog::new(overlay), &rules, purpose, "", Plugin::finish)
            };
            let must_wait = !self.surveys_lazily()
                && self.surveys[index].is_none()
                && rules.iter().any(|rule| rule.survey);
            let called = if must_wait { Err(Unsurveyed(index)) } else { finish(self) }.or_else(|_| {
                self.survey(index, overlay, overlay.paths());
                finish(self)
            });
            findings.extend(called.ok().flatten().into_iter().flatten());
        }
        let mut kept = Vec::new();
        for finding in findings {
            let (source, mut own) = (overlay.open(&finding.path), vec![finding]);
            if let Ok(source) = source {
                self.suppress(overlay, &source, &mut own, false);
            }
            kept.extend(own);
        }
        kept
    }

    /// Makes one call, passes on its log and records its fault. The result is `None` after a fault.
    fn call<T>(
        &self,
        index: usize,
        reads: &Arc<ReadLog>,
        rules: &[&Rule],
        purpose: Purpose,
        path: &str,
        body: impl FnOnce(&Plugin, &Call) -> Reply<T>,
    ) -> Result<Option<T>, Unsurveyed> {
        let Loaded { plugin, asked_for, .. } = &self.workspace.rules.plugins[index];
        let reserved = Arc::clone(&self.reserved[index]);
        if let Some(error) = reserved.refusal(self.workspace, &reads.overlay.files, plugin, rules) {
            reads.spoil();
            self.errors.lock().unwrap_or_else(PoisonError::into_inner).insert(error);
            return Ok(None);
        }
        let (known, seen_by) =
            (self.surveys[index].as_ref().map(|survey| Arc::clone(&survey.facts)), Arc::clone(reads));
        let may_ask = rules.iter().any(|rule| rule.survey);
        let (project_index, asker) = (Arc::clone(&self.index), path.to_owned());
        let facts: Arc<Facts> = Arc::new(move |key| {
            if let Some(answer) = project_index.facts(index, &seen_by, &asker, key) {
                return Some(answer);
            }
            let key = &*crate::reserved::packages::asked_by(key, &asker);
            if let Some(answer) = reserved.answer(&seen_by.overlay.files, key) {
                seen_by.note(Read::Fact(index, key.into()));
                return Some(answer);
            } else if known.is_none() && !may_ask {
                return Some(Vec::new());
            }
            seen_by.note(Read::Fact(index, key.into()));
            Some(known.as_ref()?.get(key).map(|fact| fact.values.clone()).unwrap_or_default())
        });
        let facts = self.with_observed(facts, plugin, &reads.overlay, purpose, path);
        let call = Call {
            runtime: &self.workspace.runtime,
            rules,
            visits: &[],
            target: &self.target,
            oldest_python: reads.overlay.files.oldest_python(path),
            snapshot: &(Arc::clone(reads) as Arc<dyn Snapshot>),
            facts: &facts,
            with_changes: matches!(purpose, Purpose::Fix | Purpose::Guess),
            asked_for: self.asked_for && *asked_for,
        };
        let Reply { result, log } = body(plugin, &call);
        if let Err(Fault::Unsurveyed) = result {
            return Err(Unsurveyed(index));
        } else if result.is_err() || !log.is_empty() {
            reads.spoil();
        }
        for text in log {
            self.observer.tell(Event::Log { plugin: plugin.name().into(), path: path.into(), text });
        }
        let record = |fault: Fault| {
            let path = (!fault.is_fatal() && !path.is_empty()).then(|| path.to_owned());
            let error = PluginError { plugin: plugin.name().into(), path, reason: fault.to_string() };
            self.errors.lock().unwrap_or_else(PoisonError::into_inner).insert(error);
        };
        Ok(result.map_err(record).ok())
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
