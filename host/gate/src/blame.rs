//! Makes a state the best one, after taking out the changes that cost it a test.

use std::collections::BTreeSet;
use std::rc::Rc;

use recoat_model::{Event, SuiteOutcome, TestId};

use crate::catalog::{ChangeId, ChangeSet};
use crate::evidence::ran;
use crate::gate::Gate;
use crate::record::Attempt;
use crate::trial::{Halt, Trial};

/// To convict a change, a test must fail in each run with it (`true`) and pass in each without. The second turn is
/// in the other order, or a test that fails every other time would convict whatever was suspected.
const CONVICTION: [[bool; 2]; 2] = [[true, false], [false, true]];

/// How lost tests are run again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Retest {
    Alone,
    /// For a test that needs the others.
    WithTheSuite,
    /// Alone, up to this many times, of which any failure counts.
    Repeated(usize),
}

impl<E> Gate<'_, E> {
    /// `outcome` is the whole suite's on `state`.
    pub(super) fn confirm(
        &mut self,
        mut state: ChangeSet,
        mut outcome: Rc<SuiteOutcome>,
    ) -> Result<(), Halt<E>> {
        loop {
            let lost = self.lost(&outcome);
            if lost.is_empty() {
                self.promote(state, outcome);
                return Ok(());
            }
            self.trials.tell(Event::Step(format!("Finding what broke {}", name_tests(&lost))));
            let (abandoned, whole) = (self.record.abandoned.clone(), self.complete(&state));
            let cleared = self.clear(&state, lost)?;
            let groups: Vec<String> = self.record.abandoned.difference(&abandoned).cloned().collect();
            if !groups.is_empty() {
                self.record.attempts.push(Attempt { groups, state: whole, outcome: Rc::clone(&outcome) });
            }
            let cleared = self.without_what_flaky_tests_run(&cleared);
            if cleared == self.record.state {
                return Ok(());
            } else if cleared != state {
                // Where nothing is left to mend, no search will need lines of its own.
                outcome =
                    if self.record.is_green() { self.run_plain(&cleared) } else { self.run_whole(&cleared) }?;
                state = cleared;
            }
        }
    }

    /// Takes the guilty changes out of `state`, or sets the tests aside as flaky. It always does one or the other.
    fn clear(&mut self, state: &ChangeSet, lost: Vec<TestId>) -> Result<ChangeSet, Halt<E>> {
        let base = self.record.state.clone();
        // A test that does not repeat its result when run alone is flaky, or needs the other tests.
        let still = self.failing(state, &lost, Retest::Alone)?;
        let unreliable = self.failing(&base, &still, Retest::Alone)?;
        let alone: Vec<TestId> = still.into_iter().filter(|id| !unreliable.contains(id)).collect();
        if !alone.is_empty() {
            return self.bisect(state, alone, Retest::Alone);
        }
        self.trials.tell(Event::Step(format!(
            "Checking whether {} flaky",
            if lost.len() == 1 { "a test is" } else { "tests are" }
        )));
        let again = self.failing(state, &lost, Retest::WithTheSuite)?;
        let unreliable = self.failing(&base, &again, Retest::WithTheSuite)?;
        let (steady, doubtful): (Vec<TestId>, _) =
            lost.into_iter().filter(|id| !unreliable.contains(id)).partition(|id| again.contains(id));
        self.set_aside(unreliable);
        let state = self.bisect(state, steady, Retest::WithTheSuite)?;
        self.examine(&state, doubtful)
    }

    /// Those of `tests` that `state` loses.
    pub(super) fn failing(
        &mut self,
        state: &ChangeSet,
        tests: &[TestId],
        retest: Retest,
    ) -> Result<Vec<TestId>, Halt<E>> {
        let mut passing = tests.to_vec();
        for _ in 0..if let Retest::Repeated(times) = retest { times } else { 1 } {
            if passing.is_empty() {
                break;
            }
            let trial = if retest == Retest::WithTheSuite { Trial::Whole } else { Trial::Only(&passing) };
            let outcome = self.run_untraced(state, trial)?;
            passing.retain(|id| !self.record.outcome.loses(id, &outcome));
        }
        let passing: BTreeSet<&TestId> = passing.iter().collect();
        Ok(tests.iter().filter(|id| !passing.contains(id)).cloned().collect())
    }

    /// `lost` fail on `state` and pass on the best state.
    pub(super) fn bisect(
        &mut self,
        state: &ChangeSet,
        mut lost: Vec<TestId>,
        retest: Retest,
    ) -> Result<ChangeSet, Halt<E>> {
        let mut doubtful = Vec::new();
        let mut good = self.record.state.clone();
        let mut pending: Vec<ChangeId> =
            self.catalog().in_force(state).filter(|id| !good.contains(*id)).collect();
        let mut state = state.clone();
        while !lost.is_empty() {
            let suspects = self.order_by_suspicion(&mut pending, &lost);
            // The first `low` pending changes lose nothing, and the first `high` lose `broke`.
            let (mut low, mut high, mut broke) = (0, pending.len(), lost.clone());
            let mut middle =
                Some(high - suspects).filter(|_| suspects > 0 && suspects * 2 < high).unwrap_or(high / 2);
            while high - low > 1 {
                let failing = self.failing(&self.prefix(&good, &pending, middle), &broke, retest)?;
                if failing.is_empty() {
                    low = middle
                } else {
                    (high, broke) = (middle, failing)
                }
                middle = low.midpoint(high);
            }
            let (without, with) = (self.prefix(&good, &pending, low), self.prefix(&good, &pending, high));
            let mut steady = broke.clone();
            for turn in CONVICTION {
                for has_change in turn {
                    let failing = self.failing(if has_change { &with } else { &without }, &steady, retest)?;
                    steady.retain(|id| failing.contains(id) == has_change);
                }
                // Chance does not fail several tests together.
                if steady.len() != 1 {
                    break;
                }
            }
            if steady.is_empty() || pending.is_empty() {
                lost.retain(|id| !broke.contains(id));
                doubtful.extend(broke);
                continue;
            }
            let guilty = self.with_its_group(&state, pending[low]);
            self.convict(&guilty, &format!("it broke {}", name_tests(&steady)), &steady);
            good = self.catalog().without(&without, &guilty);
            let rest = self.catalog().without(&state, &guilty);
            pending.retain(|id| rest.contains(*id) && !good.contains(*id));
            state = self.extend(&good, &pending);
            lost = if pending.is_empty() { Vec::new() } else { self.failing(&state, &lost, retest)? };
        }
        if let Retest::Repeated(_) = retest {
            self.set_aside(doubtful);
            return Ok(state);
        }
        self.examine(&state, doubtful)
    }

    /// `base` with the first `count` of `pending`. Half an upgrade fails for no one's fault, so an
    /// upgrade comes in whole, with its last change.
    fn prefix(&self, base: &ChangeSet, pending: &[ChangeId], count: usize) -> ChangeSet {
        let upgrade = |id: &ChangeId| self.catalog().candidate(*id).upgrade();
        let (first, rest) = pending.split_at(count);
        let unfinished: BTreeSet<&String> = rest.iter().filter_map(upgrade).collect();
        let is_due = |id: &ChangeId| upgrade(id).is_none_or(|group| !unfinished.contains(group));
        self.extend(base, &first.iter().copied().filter(is_due).collect::<Vec<_>>())
    }

    /// `base` with more changes, each in the place of its sites' earlier choice.
    fn extend(&self, base: &ChangeSet, ids: &[ChangeId]) -> ChangeSet {
        let catalog = self.catalog();
        let sites = ids.iter().flat_map(|id| &catalog.candidate(*id).sites);
        let rivals: Vec<ChangeId> = sites.filter_map(|site| catalog.chosen(base, *site)).collect();
        catalog.with(&catalog.without(base, &rivals), ids)
    }

    /// Moves the changes that the tests ran to the end, with those that build on them, and counts them.
    fn order_by_suspicion(&self, pending: &mut [ChangeId], lost: &[TestId]) -> usize {
        let tests: Vec<_> = lost.iter().filter_map(|id| self.record.outcome.tests.get(id)).collect();
        let mut suspects = ChangeSet::new();
        pending.sort_unstable();
        for &id in &*pending {
            let mut places = self.catalog().candidate(id).places.iter();
            let was_run =
                places.any(|place| tests.iter().any(|test| ran(&test.lines, &place.path, &place.proof)));
            if was_run || self.catalog().entries[id].requires.iter().any(|other| suspects.contains(*other)) {
                suspects.insert(id);
            }
        }
        pending.sort_by_key(|id| suspects.contains(*id));
        suspects.len()
    }

    /// A group's later fixes are changes of their own, which fall with it unless already verified.
    fn with_its_group(&self, state: &ChangeSet, id: ChangeId) -> Vec<ChangeId> {
        let group = |id: ChangeId| self.catalog().candidate(id).group.as_ref();
        let falls = |other: &ChangeId| {
            *other == id
                || (group(id).is_some() && group(*other) == group(id) && !self.record.state.contains(*other))
        };
        self.catalog().in_force(state).filter(falls).collect()
    }
}

pub(super) fn name_tests(tests: &[TestId]) -> String {
    match tests {
        [only] => only.clone(),
        _ => format!("{} tests", tests.len()),
    }
}
