//! Falls back from a failed upgrade to those of its fixes that work on the old version too.

use std::collections::BTreeMap;
use std::rc::Rc;

use recoat_model::{Status, SuiteOutcome, TestId};

use crate::blame::Retest;
use crate::catalog::{ChangeId, ChangeSet, Role};
use crate::evidence::Executed;
use crate::gate::Gate;
use crate::record::Record;
use crate::trial::Halt;

impl<E> Gate<'_, E> {
    /// Starts again with no change, now that the tests run on the old version, where `baseline` is their outcome.
    /// Of the fixes that were kept, it keeps again those that passing tests run and that lose no test.
    pub fn retreat(&mut self, baseline: Rc<SuiteOutcome>) -> Result<(), Halt<E>> {
        let attempt = std::mem::take(&mut self.record);
        let executed =
            Executed::new(&baseline, &attempt.flaky, self.trials.can_select()).with_probes(&attempt.probed);
        let catalog = self.catalog();
        // The fixes of one kind nearly always stand or fall together, so they are tried together.
        let mut kinds = BTreeMap::<(String, String), Vec<ChangeId>>::new();
        for id in catalog.in_force(&attempt.state) {
            let candidate = catalog.candidate(id);
            let is_run = attempt.needed.contains(id) || executed.witness(catalog, candidate).is_some();
            if candidate.role == Role::Free && is_run {
                let rule = catalog.sites[candidate.sites[0]].rule.clone();
                kinds.entry((rule, candidate.title.clone())).or_default().push(id);
            }
        }
        let mut kinds: Vec<Vec<ChangeId>> = kinds.into_values().collect();
        // A change may build on one with a lower id.
        kinds.sort();
        let mut state = catalog.with(&ChangeSet::new(), &kinds.concat());
        self.record = Record {
            wanted: Some(baseline.with_status(Status::Passed).cloned().collect()),
            outcome: baseline,
            flaky: attempt.flaky,
            probed: attempt.probed,
            rules: Some(Vec::new()),
            ..Record::default()
        };
        if state.is_empty() {
            return Ok(());
        }
        let mut outcome = self.run_whole(&state)?;
        let lost = self.lost(&outcome);
        if !lost.is_empty() {
            state = self.add_harmless(ChangeSet::new(), &kinds, &lost)?;
            if state.is_empty() {
                return Ok(());
            }
            outcome = self.run_whole(&state)?;
        }
        self.confirm(state, outcome)
    }

    /// `state` with the harmless ones among `kinds`, which together lose some of `tests`.
    fn add_harmless(
        &mut self,
        mut state: ChangeSet,
        kinds: &[Vec<ChangeId>],
        tests: &[TestId],
    ) -> Result<ChangeSet, Halt<E>> {
        if kinds.len() < 2 {
            return Ok(state);
        }
        for half in kinds.chunks(kinds.len().div_ceil(2)) {
            let next = self.catalog().with(&state, &half.concat());
            let lost = if next == state { Vec::new() } else { self.failing(&next, tests, Retest::Alone)? };
            state = if lost.is_empty() { next } else { self.add_harmless(state, half, tests)? };
        }
        Ok(state)
    }
}
