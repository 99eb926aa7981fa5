//! What an upgrade asks of a session: runs of the tests on the old dependencies, and the attempts that failed.
//!
//! Each `old` is a workspace with the same code as the session's, whose tests get the old dependencies.

use std::collections::BTreeSet;
use std::rc::Rc;

use recoat_config::Workspace;
use recoat_environment::{Environment, NpmProject};
use recoat_gate::{Halt, Trial};
use recoat_model::{Event, FileResult, Status, SuiteOutcome, TestId};
use recoat_report::{Ecosystem, Outcome, Upgrade, UpgradeStep};

use crate::assemble::assemble;
use crate::decision::Decision;
use crate::error::{Error, halt};
use crate::session::Session;
use crate::session::baseline::passing_on_reference;
use crate::session::work::Work;
use crate::suite::Suite;

impl<'a> Session<'a> {
    /// Takes the tests that pass on `old` as those that ought to pass, where no reference interpreter can name them.
    pub fn expect_as_on(&mut self, old: &'a Workspace) -> Result<(), Error> {
        self.work.observer.tell(Event::Step("Running the tests on the old versions".into()));
        let (suite, outcome) = match self.work.run_on(old, &[], false) {
            Ok(ran) => ran,
            Err(Halt::Failed(error)) => return Err(error),
            Err(Halt::Stopped) => return self.judging().map(drop),
        };
        let wanted = passing_on_reference(&outcome, "the old versions".into(), self.work.observer)?;
        let (work, decision) = self.judging()?;
        work.count_runs(&suite);
        decision.gate.wanted = Some(wanted);
        Ok(())
    }

    /// The tests that ought to pass, and that fail on `old` with the best state. `None` if the run was stopped.
    pub fn lost_on(&mut self, old: &'a Workspace) -> Result<Option<Vec<TestId>>, Error> {
        let (work, decision) = self.judging()?;
        work.observer.tell(Event::Step("Running the patched code on the old versions".into()));
        let results = work.trials.live.weave.results(&decision.gate.result())?;
        let ran = match work.run_on(old, &results, false) {
            // The patched code has spoiled something that the runner itself loads.
            Err(Halt::Failed(Error::Runner(recoat_runner::Error::Usage { .. }))) => {
                return Ok(Some(Vec::from_iter(decision.gate.wanted.iter().flatten().cloned())));
            }
            ran => ran,
        };
        let Some((suite, outcome)) = decision.unless_stopped(ran)? else { return Ok(None) };
        work.count_runs(&suite);
        let lost = outcome.tests.iter().filter(|(id, test)| decision.gate.held_back_by(id, test) > 0);
        Ok(Some(lost.map(|(id, _)| id.clone()).collect()))
    }

    /// Gives up the new dependencies, and keeps only the fixes for which the tests vouch on `old`. False if the run
    /// was stopped before that was known, and the best state is then still the one for the new dependencies.
    pub fn retreat_to(&mut self, old: &'a Workspace) -> Result<bool, Error> {
        let (work, decision) = self.judging()?;
        work.observer.tell(Event::Step("Finding the fixes that work on both versions".into()));
        let ran = work.run_on(old, &[], true);
        let Some((suite, outcome)) = decision.unless_stopped(ran)? else { return Ok(false) };
        if let Some(new) = work.trials.suite.replace(suite) {
            work.count_runs(&new);
        }
        (work.trials.dependencies, work.trials.prober) = (None, None);
        decision.before = Rc::new(outcome);
        let baseline = Rc::clone(&decision.before);
        Ok(work.with_gate(decision, |gate| gate.retreat(baseline))?.is_some())
    }

    /// The tests that ought to pass, and do not in the best state.
    pub fn unrestored(&mut self) -> Result<Vec<TestId>, Error> {
        let gate = &self.judging()?.1.gate;
        Ok(gate.wanted.iter().flatten().filter(|id| !gate.outcome.passed(id)).cloned().collect())
    }

    /// How often the tests have been started, and how often on the whole suite.
    pub fn runs(&self) -> (u32, u32) {
        self.work.trials.suite.as_ref().map_or((0, 0), |suite| (suite.runs, suite.full_runs))
    }
}

impl<'a> Work<'a> {
    fn run_on(
        &self,
        old: &'a Workspace,
        results: &[FileResult],
        coverage: bool,
    ) -> Result<(Suite<'a>, SuiteOutcome), Halt<Error>> {
        let files = self.trials.live.weave.files.paths();
        let suite = Suite::new(old, self.observer, self.trials.started, &Environment::default(), files);
        let mut suite = suite.map_err(halt)?;
        suite.show(results)?;
        let mut outcome = suite.run(Trial::Whole, coverage)?;
        suite.add_packages(files, &mut outcome)?;
        Ok((suite, outcome))
    }

    /// Adds another suite's runs to those that the report counts.
    fn count_runs(&mut self, other: &Suite) {
        if let Some(suite) = &mut self.trials.suite {
            suite.runs += other.runs;
            suite.full_runs += other.full_runs;
        }
    }

    /// The upgrades of plugins that lost tests, each with its patch on top of `delivered` and with what failed.
    pub(super) fn failed_upgrades(
        &mut self,
        decision: &Decision,
        delivered: &[FileResult],
    ) -> Result<Option<Upgrade>, Error> {
        let mut steps = Vec::new();
        for attempt in &decision.gate.attempts {
            let mut results = self.trials.live.weave.results(&attempt.state)?;
            if let Some(dependencies) = &mut self.trials.dependencies {
                results.extend(dependencies.lockfiles(&results)?);
                // What they say is about a patch that is not delivered.
                dependencies.take_notes();
            }
            let wanted: BTreeSet<TestId> = decision.before.with_status(Status::Passed).cloned().collect();
            let mut tried = Decision { before: Rc::clone(&decision.before), ..Decision::untried() };
            (tried.gate.state, tried.gate.wanted) = (attempt.state.clone(), Some(wanted));
            (tried.gate.outcome, tried.gate.flaky) =
                (Rc::clone(&attempt.outcome), decision.gate.flaky.clone());
            let report = assemble(self.workspace, &mut self.trials, &tried, Vec::new(), &results, Vec::new());
            let is_npm = results.iter().any(|file| NpmProject::is_dependency_file(&file.path));
            let ecosystem = if is_npm { Ecosystem::Npm } else { Ecosystem::Python };
            let mut step = UpgradeStep {
                tests: report.tests.reference,
                still_failing: report.causes,
                ..UpgradeStep::new(attempt.groups.join(", "), ecosystem, Outcome::Failing)
            };
            step.keep_attempt(&self.workspace.project.patch(&FileResult::between(delivered, &results)));
            steps.push(step);
        }
        Ok((!steps.is_empty()).then_some(Upgrade { steps }))
    }
}
