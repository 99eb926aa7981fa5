//! Has probes show whether tests evaluate a place, where lines cannot tell and a decision waits for the answer.

use std::collections::BTreeSet;

use recoat_model::{ProbeId, Status, SuiteOutcome, TestId};

use crate::catalog::SiteId;
use crate::evidence::{Evaluation, touches};
use crate::gate::Gate;
use crate::optional::{Grounds, Hold};
use crate::trial::{Halt, Trial};

impl<E> Gate<'_, E> {
    /// Probes the open sites that have a fix which lacks only a test's word.
    pub(crate) fn probe_untested(&mut self) -> Result<(), Halt<E>> {
        self.trials.refresh(&self.record.state, false);
        let (catalog, grounds) = (self.catalog(), self.grounds());
        let waits = |site: &SiteId| {
            let mut allowed = catalog.sites[*site].alternatives.iter().filter(|id| self.is_allowed(**id));
            allowed.any(|id| {
                let candidate = catalog.candidate(*id);
                matches!(grounds.hold(&self.record, catalog, candidate), Some(Hold::Untested))
            })
        };
        let sites = catalog.open.iter().copied().filter(waits).collect();
        self.probe(&grounds, sites)
    }

    /// Finds the sites that a rule only supposes to be broken, and that passing tests evaluate as they are.
    pub(crate) fn find_working(&mut self) -> Result<(), Halt<E>> {
        let doubted = Grounds::supposedly_broken(self.catalog());
        if doubted.is_empty() {
            return Ok(());
        }
        self.probe(&self.grounds(), doubted.clone())?;
        let executed = self.grounds().executed;
        let works = |site: &SiteId| executed.evaluated_site(&self.catalog().sites[*site]).is_some();
        self.record.working = doubted.into_iter().filter(works).collect();
        Ok(())
    }

    /// Runs only the passing tests that came near a site, so a site that none came near costs no run.
    fn probe(&mut self, grounds: &Grounds, mut sites: Vec<SiteId>) -> Result<(), Halt<E>> {
        let (catalog, best) = (self.trials.catalog(), &self.record.outcome);
        let (mut tests, mut is_shared) = (BTreeSet::<&TestId>::new(), false);
        sites.retain(|id| {
            let site = &catalog.sites[*id];
            if site.is_guess
                || self.record.probed.contains_key(id)
                || grounds.executed.evaluated(&site.place).is_some()
            {
                return false;
            }
            let near = best.tests.iter().filter(|(_, test)| {
                test.status == Status::Passed && touches(&test.lines, &test.observed, &site.place)
            });
            let near: Vec<&TestId> = near.map(|(test, _)| test).collect();
            let on_import = touches(&best.shared_lines, &best.shared_observed, &site.place);
            is_shared |= on_import;
            tests.extend(&near);
            on_import || !near.is_empty()
        });
        if sites.is_empty() || best.with_status(Status::Passed).next().is_none() {
            return Ok(());
        }
        let tests: Vec<TestId> = tests.into_iter().cloned().collect();
        let tests = self.record.renaming.selection(&tests);
        let state = self.complete(&self.record.state.clone());
        let trial = if is_shared { Trial::Whole } else { Trial::Only(&tests) };
        let mut outcome = self.trials.probe(&state, &sites, trial)?;
        self.record.renaming.restore(&self.record.outcome, &mut outcome);
        self.note_probed(&sites, &outcome);
        Ok(())
    }

    fn note_probed(&mut self, sites: &[SiteId], outcome: &SuiteOutcome) {
        let shared = outcome.shared_observed.evaluated();
        let has_passes = outcome.with_status(Status::Passed).next().is_some();
        for site in sites {
            let is_shared = has_passes && shared.contains(&(*site as ProbeId));
            self.record.probed.insert(*site, Evaluation { tests: Vec::new(), is_shared });
        }
        for test in outcome.with_status(Status::Passed) {
            for site in outcome.tests[test].observed.evaluated() {
                if let Some(evaluation) = self.record.probed.get_mut(&(site as SiteId)) {
                    evaluation.tests.push(test.clone());
                }
            }
        }
    }
}
