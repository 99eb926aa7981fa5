//! Tries changes that stand or fall together, such as all the fixes of one guessed row, against the failing tests.

use std::rc::Rc;

use recoat_model::{Status, SuiteOutcome, TestId, TestOutcome};

use crate::catalog::{ChangeId, ChangeSet};
use crate::failure::{Progress, progress};
use crate::gate::Gate;
use crate::search::spread;
use crate::trial::Halt;

/// How many failing tests judge a bundle, and how many modules that do not import.
const TESTS: usize = 24;
const MODULES: usize = 3;

/// A state that was once the best.
#[derive(Clone)]
pub struct Checkpoint {
    pub state: ChangeSet,
    pub outcome: Rc<SuiteOutcome>,
}

/// What a bundle did for a sample of the failing tests.
pub struct Gain {
    /// How many pass with it.
    pub passed: usize,
    /// Whether none is left failing, so that no rival could do better.
    pub is_complete: bool,
    pub best: Progress,
    state: ChangeSet,
    /// Present if it took the whole suite to tell.
    whole: Option<Rc<SuiteOutcome>>,
}

impl Checkpoint {
    /// What became of a test that failed here, in a later run that asked for it.
    pub fn progress(&self, id: &TestId, later: &SuiteOutcome) -> Progress {
        let Some(old) = self.outcome.tests.get(id) else {
            return if later.passed(id) { Progress::Passes } else { Progress::Same };
        };
        match later.tests.get(id) {
            Some(new) => progress(old, new),
            None if old.is_broken_module() && later.tests.keys().any(|new| new.starts_with(old.extent())) => {
                Progress::Ahead
            }
            None => Progress::Worse,
        }
    }
}

impl<E> Gate<'_, E> {
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { state: self.record.state.clone(), outcome: Rc::clone(&self.record.outcome) }
    }

    /// Gives up all that was kept since.
    pub fn go_back(&mut self, Checkpoint { state, outcome }: Checkpoint) {
        self.promote(state, outcome);
    }

    /// Whether the search's budget allows another bundle. The report is told if it does not.
    pub fn may_weigh(&mut self) -> bool {
        let has_budget = self.has_budget(1.0);
        self.record.spent.ran_out |= !has_budget;
        has_budget
    }

    /// Runs a bundle on `suspects`, or with none on the failing tests that reach it. `None` if the guard passes none
    /// of it, or no test could speak for it.
    pub fn weigh(&mut self, ids: &[ChangeId], suspects: &[TestId]) -> Result<Option<Gain>, Halt<E>> {
        let before = self.checkpoint();
        let state = self.admit(&before.state, ids);
        let mut failing = match suspects {
            [] => self.reached_by(&before.outcome, ids, Status::Failed),
            _ => suspects.to_vec(),
        };
        failing.retain(|id| self.record.held_back_by(id, &before.outcome.tests[id]) > 0);
        // Nothing tells which code a test that does not run depends on, and one that is gone cannot be selected.
        let silenced: Vec<TestId> = if suspects.is_empty() {
            self.record.silenced().into_iter().cloned().collect()
        } else {
            Vec::new()
        };
        if state == before.state || (failing.is_empty() && silenced.is_empty()) {
            return Ok(None);
        }
        let (modules, tests): (Vec<TestId>, Vec<TestId>) =
            failing.into_iter().partition(|id| before.outcome.tests[id].is_broken_module());
        let serves_others = |test: &TestOutcome| test.path.as_deref() != Some(test.extent());
        let needs_whole = !self.trials.can_select()
            || !silenced.is_empty()
            || modules.iter().any(|id| serves_others(&before.outcome.tests[id]));
        let judges = [spread(&modules, MODULES), spread(&tests, TESTS), silenced].concat();

        let started = self.trials.elapsed();
        let trial =
            if needs_whole { self.run_whole(&state)? } else { self.run_guess(&state, &judges)?.into() };
        self.record.spent.time += self.trials.elapsed() - started;
        Ok(Some(Gain {
            passed: trial.with_status(Status::Passed).count(),
            is_complete: trial.complete
                && judges
                    .iter()
                    .all(|id| trial.tests.get(id).is_none_or(|test| test.status != Status::Skipped))
                && trial.tests.iter().all(|(id, test)| self.record.held_back_by(id, test) == 0),
            best: judges.iter().map(|id| before.progress(id, &trial)).max().unwrap_or(Progress::Same),
            state,
            whole: needs_whole.then_some(trial),
        }))
    }

    /// Puts a bundle that was weighed on the best state to the whole suite, and keeps all of it that loses no test.
    pub fn adopt(&mut self, gain: Gain) -> Result<(), Halt<E>> {
        let outcome = match gain.whole {
            Some(outcome) => outcome,
            None => self.run_whole(&gain.state)?,
        };
        self.confirm(gain.state, outcome)
    }
}
