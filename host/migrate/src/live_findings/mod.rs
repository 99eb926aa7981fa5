//! Keeps the findings in step with a state, re-checking only what changed.

mod aside;
pub(crate) mod observed;
pub(crate) mod offer;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use recoat_analysis::{Analyzer, Files, Overlay, Purpose, Unread};
use recoat_gate::{ChangeId, ChangeSet, SiteId};
use recoat_model::{Finding, Fix, Skipped, Span};
use recoat_plugin::{Snapshot, Source};
use recoat_syntax::{Dialect, Evidence, Language};
use recoat_weave::Weave;

use crate::guard::Guard;
use crate::live_findings::observed::SharedObservations;
use crate::live_findings::offer::{Register, Terms};

/// Beyond this many edits, a fix's further places tell the search nothing new.
const MOST_PLACES: usize = 40;

/// A finding, with what had to be read from its file's tree.
pub struct Found {
    pub finding: Finding,
    /// `None` if it is a `once` rule's own output.
    pub site: Option<SiteId>,
    from_finish: bool,
    evidence: Evidence,
    /// For each fix.
    reach: Vec<Reach>,
}

#[derive(Default)]
struct Reach {
    places: Vec<(String, Evidence)>,
    touches_expected_value: bool,
}

/// What the findings at hand are about.
struct Seen {
    state: ChangeSet,
    /// The changes in each file there.
    touched: BTreeMap<String, Vec<ChangeId>>,
    purpose: Purpose,
}

pub struct LiveFindings<'a> {
    pub analyzer: Analyzer<'a>,
    pub weave: Weave,
    pub observations: SharedObservations,
    /// By the file whose check found them. Those of `finish` are under the empty path.
    found: BTreeMap<String, Vec<Found>>,
    /// For each Python file as it was read, the one dialect that accepts it, if only one does.
    pub dialects: Vec<Option<Dialect>>,
    pub skipped: Vec<Skipped>,
    /// The files to check.
    scope: Vec<String>,
    seen: Option<Seen>,
    register: Register,
    guard: Guard,
}

impl<'a> LiveFindings<'a> {
    pub fn new(mut analyzer: Analyzer<'a>, files: Arc<Files>, scope: Vec<String>) -> Self {
        let is_port = files.is_port() || analyzer.workspace.options.reference_python.is_some();
        let observations = SharedObservations::default();
        let shared = observations.clone();
        analyzer.answerer = Some(Arc::new(move |question| shared.lock().answer(question)));
        Self {
            analyzer,
            observations,
            weave: Weave::new(files),
            found: BTreeMap::new(),
            dialects: Vec::new(),
            skipped: Vec::new(),
            scope,
            seen: None,
            register: Register::new(Terms { is_port, ..Terms::default() }),
            guard: Guard::default(),
        }
    }

    /// Forgets every change, and goes back to the untouched project. Only the files that changed are checked again.
    pub fn rewind(&mut self) {
        let untouched = ChangeSet::new();
        if self.seen.is_some() {
            self.refresh(&untouched, Purpose::Fix);
        }
        self.weave = Weave::new(Arc::clone(&self.weave.files));
        self.guard = Guard::default();
        self.register = Register::new(std::mem::take(&mut self.register.terms));
        self.offer(&untouched);
    }

    /// The findings of the untouched project in some files, which stay out of the catalog and the report.
    pub fn peek(&mut self, paths: &[String], purpose: Purpose) -> Vec<Finding> {
        self.analyzer.peek(&Arc::new(Overlay::new(&self.weave.files)), paths, purpose)
    }

    pub fn scope(&self) -> &[String] {
        &self.scope
    }

    /// The findings in the state that was last refreshed, with the sites that they are.
    pub fn found(&self) -> impl Iterator<Item = (&Finding, SiteId)> {
        self.found.values().flatten().filter_map(|found| Some((&found.finding, found.site?)))
    }

    /// Keeps these required groups from being made, since the paths that were named leave out a part of each.
    pub fn hold_back(&mut self, groups: BTreeSet<String>) {
        self.register.terms.held_back = groups;
    }

    /// Limits the optional fixes that are found from now on to those about these packages.
    pub fn limit_to(&mut self, upgraded: Option<Vec<String>>) {
        self.register.terms.upgraded = upgraded;
    }

    pub fn guard(&mut self, state: &ChangeSet, paths: &[&str]) -> BTreeMap<String, String> {
        self.guard.check(&mut self.weave, &mut self.analyzer, state, paths)
    }

    /// Makes the catalog's open sites those of `state`, by what is known of the tests so far.
    pub fn refresh(&mut self, state: &ChangeSet, purpose: Purpose) {
        if self.check(state, purpose) {
            self.offer(state);
        }
    }

    /// Brings the findings up to date, and says whether any may have changed. They must then be offered.
    pub fn check(&mut self, state: &ChangeSet, purpose: Purpose) -> bool {
        let mut outdated = std::mem::take(&mut self.observations.lock().outdated);
        let lacks_guesses = |seen: Purpose| purpose == Purpose::Guess && seen != Purpose::Guess;
        let is_current = |seen: &Seen| seen.state == *state && !lacks_guesses(seen.purpose);
        if outdated.is_empty() && self.seen.as_ref().is_some_and(is_current) {
            return false;
        }
        let (overlay, touched) = (Arc::new(self.weave.overlay(state)), self.weave.touched(state));
        let views = overlay.edited.keys().map(|path| (path.clone(), self.weave.view(path, state))).collect();
        self.observations.lock().views = views;
        let _phase = tracing::info_span!("findings").entered();
        let is_first = self.seen.is_none();
        let due = match self.seen.replace(Seen { state: state.clone(), touched: touched.clone(), purpose }) {
            None => self.scope.clone(),
            Some(Seen { touched: before, purpose: seen, .. }) => {
                let differs = |path: &&String| before.get(*path) != touched.get(*path);
                let changed: BTreeSet<String> =
                    before.keys().chain(touched.keys()).filter(differs).cloned().collect();
                let all = lacks_guesses(seen);
                outdated.extend(self.analyzer.resurvey(&overlay, &Vec::from_iter(changed.clone())));
                outdated.extend(self.analyzer.outdated_by_index(&overlay));
                let is_due =
                    |path: &&String| all || outdated.contains(*path) || self.depends_on(path, &changed);
                self.scope.iter().filter(is_due).cloned().collect()
            }
        };
        let checked = self.analyzer.check(&overlay, &due, purpose, |checked| {
            let document = &checked.source.document;
            let dialect =
                (is_first && document.language() == Language::Python).then(|| document.plain_dialect());
            (prepare(checked.findings, Some(&checked.source), &overlay), dialect)
        });
        for (path, result) in due.into_iter().zip(checked) {
            match result {
                Ok((found, dialect)) => {
                    self.dialects.extend(dialect);
                    self.found.insert(path, found);
                }
                Err(Unread::Skipped(reason)) if is_first => self.skipped.push(Skipped { path, reason }),
                Err(_) => _ = self.found.remove(&path),
            }
        }
        if is_first {
            self.scope.retain(|path| self.found.contains_key(path));
        }
        self.found.insert(String::new(), prepare(self.analyzer.finish(&overlay, purpose), None, &overlay));
        true
    }

    pub fn offer(&mut self, state: &ChangeSet) {
        let found = self.found.values_mut().flatten().collect();
        self.register.offer(&mut self.weave, self.analyzer.workspace, state, found);
    }

    fn depends_on(&self, path: &str, changed: &BTreeSet<String>) -> bool {
        let mut findings = self.found.get(path).into_iter().flatten().map(|found| &found.finding);
        let edits = |fix: &Fix| fix.change.files.iter().any(|file| changed.contains(&file.path));
        changed.contains(path)
            || findings.any(|finding| changed.contains(&finding.path) || finding.fixes.iter().any(edits))
    }
}

fn prepare(findings: Vec<Finding>, own: Option<&Source>, overlay: &Overlay) -> Vec<Found> {
    let paths = findings.iter().flat_map(|finding| {
        let edited = finding.fixes.iter().flat_map(|fix| &fix.change.files).map(|file| &file.path);
        edited.chain([&finding.path])
    });
    let others: BTreeSet<&String> = paths.filter(|path| own.is_none_or(|own| own.path != **path)).collect();
    let others: Vec<Arc<Source>> = others.into_iter().filter_map(|path| overlay.open(path).ok()).collect();
    let source = |path: &str| {
        own.into_iter().chain(others.iter().map(|source| &**source)).find(|source| source.path == path)
    };

    let reach = |fix: &Fix| {
        let mut reach = Reach::default();
        for (file, source) in fix.change.files.iter().filter_map(|file| Some((file, source(&file.path)?))) {
            let spans = || file.edits.iter().map(|edit| edit.span);
            reach.touches_expected_value |=
                source.is_test && spans().any(|span| source.document.touches_expected_value(span));
            // An insertion at the end of a statement belongs to that statement.
            let inside =
                |span: Span| if span.is_empty() { Span::empty(span.start.saturating_sub(1)) } else { span };
            let places = spans().skip(1).map(inside).chain(spans().take(1)).take(MOST_PLACES);
            reach.places.extend(places.map(|span| (file.path.clone(), source.document.evidence(span))));
        }
        reach.places.dedup();
        reach
    };
    let found = |finding: Finding| {
        let evidence = source(&finding.path)?.document.evidence(finding.span);
        let reach = finding.fixes.iter().map(reach).collect();
        Some(Found { site: None, from_finish: own.is_none(), evidence, reach, finding })
    };
    findings.into_iter().filter_map(found).collect()
}
