//! Drops the guesses that turn out not to be needed, and those that only put off a failure.

use std::rc::Rc;

use recoat_model::{Event, Status, TestId};

use crate::catalog::{ChangeId, ChangeSet};
use crate::failure::{Progress, progress};
use crate::gate::Gate;
use crate::search::spread;
use crate::trial::Halt;

const SAMPLE: usize = 40;
/// How often the whole suite may send dropped guesses back.
const ATTEMPTS: usize = 3;

impl<E> Gate<'_, E> {
    pub(super) fn prune(&mut self) -> Result<(), Halt<E>> {
        let mut found_together = std::collections::BTreeMap::<Vec<TestId>, Vec<ChangeId>>::new();
        for (id, tests) in self.record.helped.iter().filter(|(id, _)| self.record.state.contains(**id)) {
            found_together.entry(tests.clone()).or_default().push(*id);
        }
        if found_together.is_empty() {
            return Ok(());
        }
        self.trials.tell(Event::Step("Dropping the guesses that no test needs".into()));
        let mut batches: Vec<Vec<ChangeId>> = found_together.into_values().collect();
        batches.sort_by_key(|batch| std::cmp::Reverse(batch.len()));
        let (mut dropped, started, spent) = (Vec::new(), self.trials.elapsed(), self.record.spent.time);
        while let Some(batch) = batches.first().cloned().filter(|_| self.has_budget(1.0)) {
            batches.remove(0);
            self.foresee_pruning(&dropped, &batches);
            let state = self.undone(&[dropped.as_slice(), &batch].concat());
            if self.is_no_worse(&state, &batch)? {
                dropped.extend(batch);
            } else if let [only] = batch[..] {
                self.record.needed.insert(only);
            } else {
                batches.splice(
                    0..0,
                    batch
                        .chunks(if batch.len() > 4 { batch.len().div_ceil(2) } else { 1 })
                        .map(<[_]>::to_vec),
                );
            }
            self.record.spent.time = spent + (self.trials.elapsed() - started);
        }
        for _ in 0..ATTEMPTS {
            if dropped.is_empty() {
                break;
            }
            let state = self.undone(&dropped);
            let outcome = self.run_whole(&state)?;
            let lost = self.lost(&outcome);
            if lost.is_empty() {
                self.promote(state, outcome);
                break;
            }
            let best = Rc::clone(&self.record.outcome);
            dropped.retain(|id| {
                !self.reached_by(&best, &[*id], Status::Passed).iter().any(|test| lost.contains(test))
            });
        }
        Ok(())
    }

    /// The best state without some guesses. A site that needs a fix gets its first one back.
    fn undone(&mut self, guesses: &[ChangeId]) -> ChangeSet {
        let catalog = self.catalog();
        let state = catalog.without(&self.record.state, guesses);
        let gone = catalog.in_force(&self.record.state).filter(|id| !state.contains(*id));
        let sites = gone.flat_map(|id| &catalog.candidate(id).sites);
        let needs_fixes = sites
            .flat_map(|site| &catalog.sites[*site].alternatives)
            .any(|id| catalog.candidate(*id).required);
        if needs_fixes { self.apply_to_fixpoint(state, None) } else { state }
    }

    /// The tests that the guesses helped, and then a sample of the others that run them.
    fn judges_of(&self, guesses: &[ChangeId]) -> Vec<Vec<TestId>> {
        let best = &self.record.outcome;
        let helped = guesses.iter().flat_map(|id| &self.record.helped[id]);
        // A module that a guess let import has become its tests.
        let named = helped
            .filter_map(|id| best.tests.range(id.clone()..).next().filter(|entry| entry.0.starts_with(id)));
        let mut first: Vec<TestId> = named.map(|(id, _)| id.clone()).collect();
        first.dedup();
        first.retain(|id| !self.record.flaky.contains_key(id));
        let mut rest = spread(&self.reached_by(best, guesses, Status::Passed), SAMPLE);
        rest.retain(|id| !first.contains(id) && (first.is_empty() || self.trials.can_select()));
        [first, rest].into_iter().filter(|tests| !tests.is_empty()).collect()
    }

    /// Most guesses are needed, so the batches that follow are likely to be tried with no more dropped.
    fn foresee_pruning(&mut self, dropped: &[ChangeId], batches: &[Vec<ChangeId>]) {
        let guess = |batch: &Vec<ChangeId>| {
            let state = self.catalog().without(&self.record.state, &[dropped, batch].concat());
            Some((state, self.judges_of(batch).into_iter().next()?))
        };
        let guesses = batches.iter().take(self.trials.width() - 1).filter_map(guess).collect();
        self.foresee(&self.record.state.clone(), guesses);
    }

    fn is_no_worse(&mut self, state: &ChangeSet, guesses: &[ChangeId]) -> Result<bool, Halt<E>> {
        let best = Rc::clone(&self.record.outcome);
        for tests in self.judges_of(guesses) {
            let trial = self.run_guess(state, &tests)?;
            let suffers = |id: &TestId| {
                trial.tests.get(id).is_none_or(|test| progress(test, &best.tests[id]) >= Progress::Ahead)
            };
            if tests.iter().any(suffers) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
