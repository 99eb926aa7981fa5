//! Decides which changes stay. It knows code only as a catalog and tests only as outcomes, so it
//! does no I/O of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use recoat_model::{Event, Grade, Status, SuiteOutcome, TestId};

use crate::advisor::Advisor;
use crate::catalog::{Candidate, Catalog, ChangeId, ChangeSet, Role, SiteId};
use crate::limits::Limits;
use crate::optional::{Grounds, Hold};
use crate::record::{Record, Rejection};
use crate::trial::{Halt, Trial, TrialRunner};

/// How often rules are run again on their own results.
pub const ROUNDS: usize = 10;

pub struct Gate<'a, E> {
    pub trials: &'a mut dyn TrialRunner<Error = E>,
    pub record: Record,
    pub advisor: Option<Advisor<'a>>,
    pub(crate) limits: Limits,
}

impl<'a, E> Gate<'a, E> {
    pub fn new(trials: &'a mut dyn TrialRunner<Error = E>, limits: Limits) -> Self {
        Self { trials, record: Record::default(), advisor: None, limits }
    }

    pub(crate) fn catalog(&self) -> &Catalog {
        self.trials.catalog()
    }

    /// Keeps what needs no test.
    pub fn decide_untested(&mut self) -> Result<(), Halt<E>> {
        // An optional fix may copy text, which a rule marked `once` would then pass over.
        for grounds in [None, Some(&self.grounds())] {
            let state = self.advance(grounds)?;
            self.promote(state, Rc::default());
        }
        Ok(())
    }

    /// Goes from the baseline's outcome to the best state that it can verify. If it is halted,
    /// `state` is still the best so far.
    pub fn decide(&mut self, baseline: Rc<SuiteOutcome>) -> Result<(), Halt<E>> {
        self.record.outcome = baseline;
        if self.record.state.is_empty() {
            self.find_working()?;
            self.confirm_derived()?;
        }
        for round in 0..ROUNDS {
            self.trials.tell(Event::Step("Applying required fixes".into()));
            let state = self.advance(None)?;
            if round > 0 && state == self.record.state {
                break;
            }
            let outcome = if state == self.record.state {
                Rc::clone(&self.record.outcome)
            } else {
                self.run_whole(&state)?
            };
            self.search(state, outcome)?;
        }
        self.prune()?;
        self.apply_optional()?;
        for _ in 0..ROUNDS {
            let state = self.record.state.clone();
            if !self.end_warnings()? {
                break;
            } else if self.record.state != state {
                self.apply_optional()?;
            }
        }
        Ok(())
    }

    fn apply_optional(&mut self) -> Result<(), Halt<E>> {
        for _ in 0..ROUNDS {
            self.trials.tell(Event::Step("Applying optional fixes".into()));
            self.probe_untested()?;
            let state = self.advance(Some(&self.grounds()))?;
            if state == self.record.state {
                break;
            }
            let outcome = self.run_plain(&state)?;
            self.confirm(state, outcome)?;
        }
        Ok(())
    }

    pub(crate) fn grounds(&self) -> Grounds {
        Grounds::new(&self.record, self.limits, self.trials.can_select())
    }

    pub(crate) fn run(&mut self, state: &ChangeSet, trial: Trial) -> Result<SuiteOutcome, Halt<E>> {
        self.run_by(state, trial, |trials, state, trial| trials.run(state, trial))
    }

    /// For when only the verdicts matter.
    pub(crate) fn run_untraced(&mut self, state: &ChangeSet, trial: Trial) -> Result<SuiteOutcome, Halt<E>> {
        self.run_by(state, trial, |trials, state, trial| trials.run_untraced(state, trial))
    }

    fn run_by(
        &mut self,
        state: &ChangeSet,
        trial: Trial,
        run: impl FnOnce(&mut dyn TrialRunner<Error = E>, &ChangeSet, Trial) -> Result<SuiteOutcome, Halt<E>>,
    ) -> Result<SuiteOutcome, Halt<E>> {
        let state = self.complete(state);
        let mut outcome = match trial {
            Trial::Whole => {
                let started = self.trials.elapsed();
                let outcome = run(self.trials, &state, trial)?;
                self.record.whole_time = self.trials.elapsed() - started;
                self.find_unstable_ids(&outcome)?;
                outcome
            }
            Trial::Only(tests) => {
                run(self.trials, &state, Trial::Only(&self.record.renaming.selection(tests)))?
            }
            Trial::Guess(tests) => {
                run(self.trials, &state, Trial::Guess(&self.record.renaming.selection(tests)))?
            }
        };
        self.record.renaming.restore(&self.record.outcome, &mut outcome);
        Ok(outcome)
    }

    pub(crate) fn run_whole(&mut self, state: &ChangeSet) -> Result<Rc<SuiteOutcome>, Halt<E>> {
        self.run(state, Trial::Whole).map(Rc::new)
    }

    /// Runs the whole suite as a user would, on a state that should behave like the best one and so takes its lines.
    pub(crate) fn run_plain(&mut self, state: &ChangeSet) -> Result<Rc<SuiteOutcome>, Halt<E>> {
        let mut outcome = self.run_untraced(state, Trial::Whole)?;
        if !outcome.has_coverage {
            outcome.take_lines_of(&self.record.outcome);
        }
        Ok(Rc::new(outcome))
    }

    /// Takes states that each differ a little from `present`, and so probably need the same derived fixes.
    pub(crate) fn foresee(&mut self, present: &ChangeSet, mut guesses: Vec<(ChangeSet, Vec<TestId>)>) {
        let derived = Vec::from_iter(
            self.record.completed.get(present).into_iter().flat_map(|whole| whole.difference(present)),
        );
        for (state, tests) in &mut guesses {
            *state = self.catalog().with(state, &derived);
            *tests = self.record.renaming.selection(tests);
        }
        self.trials.foresee(&guesses);
    }

    /// Adds required fixes, and with `grounds` the optional ones that those allow, until
    /// the rules offer no more.
    pub(crate) fn apply_to_fixpoint(&mut self, mut state: ChangeSet, grounds: Option<&Grounds>) -> ChangeSet {
        for _ in 0..ROUNDS {
            self.trials.refresh(&state, false);
            let mut batch: Vec<ChangeId> =
                self.catalog().open.iter().filter_map(|site| self.choose(*site, grounds)).collect();
            // Of two that overlap, a required one goes first, and then the inner one.
            batch.sort_by_key(|id| {
                (!self.catalog().candidate(*id).required, self.catalog().candidate(*id).width, *id)
            });
            batch.dedup();
            let rejections = self.record.rejected.len();
            let next = self.admit(&state, &batch);
            if next == state && rejections == self.record.rejected.len() {
                break;
            }
            state = next;
        }
        state
    }

    pub(crate) fn is_allowed(&self, id: ChangeId) -> bool {
        let candidate = self.catalog().candidate(id);
        candidate.role != Role::Derived
            && self.record.runs(&self.catalog().sites[candidate.sites[0]].rule)
            && self.is_open(id)
    }

    pub(crate) fn is_open(&self, id: ChangeId) -> bool {
        let candidate = self.catalog().candidate(id);
        candidate.barred.is_none()
            && candidate.required_group().is_none_or(|group| !self.record.abandoned.contains(group))
            && (self.record.rejected.is_empty() || !self.record.rejected.contains_key(&candidate.key()))
    }

    /// The site's best alternative that may be kept without a failing test to speak for it.
    pub(crate) fn choose(&self, site: SiteId, grounds: Option<&Grounds>) -> Option<ChangeId> {
        let catalog = self.catalog();
        if self.record.working.contains(&site) {
            return None;
        }
        let site = Some(&catalog.sites[site]).filter(|site| !site.is_guess)?;
        let is_required = site.alternatives.iter().any(|id| catalog.candidate(*id).required);
        let suffices = |candidate: &Candidate| match is_required {
            true => candidate.required || candidate.grade == Grade::Safe,
            false => grounds.is_some_and(|grounds| grounds.hold(&self.record, catalog, candidate).is_none()),
        };
        // If nobody asked for the fix that a rule prefers, its second best is no better a reason to touch the code.
        let best = catalog.candidate(*site.alternatives.first()?);
        let hold =
            grounds.filter(|_| !is_required).and_then(|grounds| grounds.hold(&self.record, catalog, best));
        if let Some(Hold::NotNamed(_) | Hold::RiskyStyle(_)) = hold {
            return None;
        }
        site.alternatives.iter().copied().find(|id| self.is_allowed(*id) && suffices(catalog.candidate(*id)))
    }

    /// Adds those of a batch that fit and that the guard passes, and rejects those that it does not.
    pub(crate) fn admit(&mut self, base: &ChangeSet, batch: &[ChangeId]) -> ChangeSet {
        let mut state = base.clone();
        let added: Vec<ChangeId> =
            batch.iter().copied().filter(|id| self.catalog().add(&mut state, *id)).collect();
        let spoiled = self.guard(&state, &added);
        if spoiled.is_empty() {
            return state;
        }
        let mut suspects = BTreeMap::<Option<&String>, Vec<ChangeId>>::new();
        for id in added {
            let path = self.catalog().candidate(id).paths.iter().find_map(|path| spoiled.get_key_value(path));
            suspects.entry(path.map(|(path, _)| path)).or_default().push(id);
        }
        let mut state = base.clone();
        suspects.into_values().for_each(|ids| self.sift(&mut state, &ids));
        state
    }

    pub(crate) fn sift(&mut self, state: &mut ChangeSet, ids: &[ChangeId]) {
        let next = self.catalog().with(state, ids);
        match (self.guard(&next, ids).pop_first(), ids) {
            (None, _) => *state = next,
            (Some((_, reason)), [only]) => self.reject(*only, reason, Vec::new()),
            (Some(_), _) => ids.chunks(ids.len().div_ceil(2)).for_each(|half| self.sift(state, half)),
        }
    }

    pub(crate) fn guard(&mut self, state: &ChangeSet, ids: &[ChangeId]) -> BTreeMap<String, String> {
        let paths: BTreeSet<String> =
            ids.iter().flat_map(|id| self.catalog().candidate(*id).paths.clone()).collect();
        self.trials.guard(state, &paths.iter().map(String::as_str).collect::<Vec<_>>())
    }

    pub(crate) fn reject(&mut self, change: ChangeId, reason: String, broke: Vec<TestId>) {
        let candidate = self.catalog().candidate(change);
        let site = &self.catalog().sites[candidate.sites[0]];
        if !site.is_guess {
            self.trials.tell(Event::Rejected {
                rule: site.rule.clone(),
                path: site.place.path.clone(),
                line: site.line,
                title: candidate.title.clone(),
                reason: reason.clone(),
                broke: broke.clone(),
            });
        }
        self.record.rejected.insert(candidate.key(), Rejection { change, reason, broke });
    }

    /// Makes a verified state the best one, and tells what that changes.
    pub(crate) fn promote(&mut self, state: ChangeSet, outcome: Rc<SuiteOutcome>) {
        let (catalog, old) = (self.catalog(), &self.record.state);
        for id in old.symmetric_difference(&state) {
            let Some(candidate) = &catalog.entries[id].candidate else { continue };
            let site = &catalog.sites[candidate.sites[0]];
            let (rule, path, line, title) =
                (site.rule.clone(), site.place.path.clone(), site.line, candidate.title.clone());
            self.trials.tell(match state.contains(id) {
                true => Event::Kept { rule, path, line, title },
                false => Event::Withdrawn { rule, path, line, title },
            });
        }
        if state != *old && !outcome.tests.is_empty() {
            self.trials.tell(suite_event(&outcome));
        }
        self.record.state = state;
        self.record.set_outcome(outcome);
    }

    pub(crate) fn lost(&self, outcome: &SuiteOutcome) -> Vec<TestId> {
        self.record.lost(&self.record.outcome, outcome)
    }
}

pub fn suite_event(outcome: &SuiteOutcome) -> Event {
    let [passed, failed] = [Status::Passed, Status::Failed].map(|status| outcome.with_status(status).count());
    Event::Suite { passed, failed }
}
