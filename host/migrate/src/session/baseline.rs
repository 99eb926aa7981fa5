//! Runs the tests on the untouched project, which also settles the target and which files are tests.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use recoat_analysis::{Analyzer, Purpose, files_of};
use recoat_environment::{Dependencies, Environment};
use recoat_gate::{ChangeSet, Halt, Respelling, Trial, suite_event};
use recoat_mend::Mender;
use recoat_model::{Event, Observer, Status, SuiteOutcome, TestId};
use recoat_report::Counts;
use recoat_runner::Language;

use crate::decision::{Decision, limits_of};
use crate::error::{Error, halt};
use crate::probing::TypeProber;
use crate::session::proposal::{Proposal, Verdict};
use crate::session::work::{Work, start_findings};
use crate::suite::Suite;
use crate::suite::parts::edited_language;
use crate::upgrades::{forecast, groups_outside, is_upgrading};

struct Baseline {
    outcome: SuiteOutcome,
    /// The tests that pass on the reference interpreter, if there is one.
    wanted: Option<BTreeSet<TestId>>,
    respelling: Respelling,
}

impl Work<'_> {
    pub fn take_baseline(&mut self) -> Result<Decision, Error> {
        let _phase = tracing::info_span!("baseline").entered();
        let (workspace, mut decision) = (self.workspace, Decision::untried());
        let staged: Vec<Proposal> = self.staged.drain(..).map(|staged| staged.proposal).collect();
        self.trials.live.rewind();
        self.hold_back_groups();

        let mut dependencies = Dependencies::new(workspace, self.observer, self.trials.started);
        if !workspace.options.no_tests {
            let prepared = self.prepare(&mut dependencies).map_err(halt);
            let environment = decision.unless_stopped(prepared)?.unwrap_or_default();
            let files = Arc::clone(&self.trials.live.weave.files);
            let mut suite =
                Suite::new(workspace, self.observer, self.trials.started, &environment, files.paths())?;
            let ran = self.run_untouched(&mut suite, files.paths(), &staged);
            let mut on_reference = None;
            if let Some(Baseline { outcome, wanted, respelling }) = decision.unless_stopped(ran)? {
                decision.before = Rc::new(outcome);
                on_reference = wanted.clone().map(Vec::from_iter);
                (decision.gate.wanted, decision.gate.respelling) = (wanted, respelling);
                decision.gate.set_outcome(Rc::clone(&decision.before));
            }
            dependencies.test_with(suite.python().unwrap_or_default());
            self.learn_from(&suite, &decision.before)?;
            let live = &self.trials.live;
            live.observations.lock().learn_warnings(&decision.before, &live.weave.files);
            self.trials.prober = Some(TypeProber::new(Rc::clone(&decision.before), on_reference));
            self.trials.suite = Some(suite);
        }
        self.trials.dependencies = Some(dependencies);

        self.findings_before = None;
        self.show(ChangeSet::new());
        for proposal in staged {
            if let Verdict::Refused { reason } = self.stage(proposal) {
                decision.spoiled = Some(reason);
            }
        }
        Ok(decision)
    }

    fn hold_back_groups(&mut self) {
        let groups = groups_outside(&mut self.trials.live, &self.walk.files);
        if !groups.is_empty() {
            self.trials.live.hold_back(groups);
            // Whatever has been offered so far knew nothing of them.
            self.trials.live.rewind();
        }
    }

    /// Settles what may be installed before any time goes into tests, and gives the baseline's environment.
    fn prepare(&mut self, dependencies: &mut Dependencies) -> Result<Environment, Error> {
        let workspace = self.workspace;
        if !workspace.prefers_javascript() {
            return Ok(Environment::default());
        }
        let environment = dependencies.for_baseline()?;
        if is_upgrading(workspace) && !workspace.options.install {
            self.observer.tell(Event::Step("Finding what the upgrade needs".into()));
            dependencies.foresee(&forecast(&mut self.trials, limits_of(&workspace.options))?);
        }
        Ok(environment)
    }

    /// What has been analysed so far stays, unless the tests show another target or further test files.
    fn learn_from(&mut self, suite: &Suite, baseline: &SuiteOutcome) -> Result<(), Error> {
        let (workspace, live) = (self.workspace, &self.trials.live);
        let collected: BTreeSet<String> =
            baseline.tests.values().filter_map(|test| test.path.clone()).collect();
        let target = suite
            .python_version()
            .map_or(live.analyzer.target.clone(), |version| workspace.target(Some(version)));
        if target == live.analyzer.target && collected.iter().all(|path| live.weave.files.is_test(path)) {
            return Ok(());
        }
        let files = files_of(workspace, &self.stored_ports, true)?;
        files.collected.get_or_init(|| collected);
        self.trials.live =
            start_findings(Analyzer::new(workspace, target, self.observer), files, &self.walk)?;
        self.trials.live.limit_to(self.upgraded.clone());
        self.hold_back_groups();
        Ok(())
    }

    /// Whether a staged proposal touches the language, or a rule offers a fix in it.
    fn may_edit(&mut self, language: Language, staged: &[Proposal]) -> bool {
        let is_written_in_it = |path: &str| edited_language(path, &[]) == Some(language);
        let paths: Vec<String> =
            self.walk.files.iter().filter(|path| is_written_in_it(path)).cloned().collect();
        staged.iter().flat_map(Proposal::paths).any(is_written_in_it)
            || self.trials.live.peek(&paths, Purpose::Fix).iter().any(|finding| !finding.fixes.is_empty())
    }

    fn run_untouched(
        &mut self,
        suite: &mut Suite,
        files: &[String],
        staged: &[Proposal],
    ) -> Result<Baseline, Halt<Error>> {
        let observer = self.observer;
        let reference = self.workspace.options.reference_python.as_deref();
        let (mut wanted, respelling) = reference
            .map(|python| run_reference(suite, python, files, observer, &mut self.mender))
            .transpose()?
            .unzip();
        observer.tell(Event::Step("Running the tests as they are".into()));
        let mut outcome = suite.run(Trial::Whole, true)?;
        let passed_first = passing(&outcome);
        match suite.other_language(files) {
            Some(language) if self.may_edit(language, staged) => {
                suite.add_language(language, &mut outcome)?
            }
            Some(language) => suite.leave_untested(language, "name their runner with --runner"),
            None => {}
        }
        suite.add_packages(files, &mut outcome)?;
        // The reference ran only what the first runner does.
        if let Some(wanted) = &mut wanted {
            wanted.extend(&passing(&outcome) - &passed_first);
        }
        let counts = Counts::of(&outcome, |_| false);
        if !outcome.has_verdicts() {
            let what = if counts.skipped == 0 { "found no tests" } else { "skipped every test" };
            let complaint = last_complaint(&outcome.output);
            return Err(Halt::Failed(Error::NoTests { runner: suite.about().runner, what, complaint }));
        }
        observer.tell(Event::Note(format!("Baseline: {counts}")));
        observer.tell(suite_event(&outcome));
        Ok(Baseline { outcome, wanted, respelling: respelling.unwrap_or_default() })
    }
}

/// The end of a runner's output, if that speaks of an error, as when one of its plugins does not load.
fn last_complaint(output: &str) -> String {
    const MOST_LINES: usize = 8;
    let lines: Vec<&str> =
        if output.contains("Error") { output.trim_end().lines().collect() } else { Vec::new() };
    lines[lines.len().saturating_sub(MOST_LINES)..].join("\n")
}

fn passing(outcome: &SuiteOutcome) -> BTreeSet<TestId> {
    outcome.with_status(Status::Passed).cloned().collect()
}

fn run_reference(
    suite: &mut Suite,
    python: &Path,
    files: &[String],
    observer: Observer,
    mender: &mut Mender,
) -> Result<(BTreeSet<TestId>, Respelling), Halt<Error>> {
    observer.tell(Event::Step("Running the tests on the reference interpreter".into()));
    let reference = suite.run_reference(python, files)?;
    *mender = Mender::new(&reference);
    let wanted =
        passing_on_reference(&reference, python.display().to_string(), observer).map_err(Halt::Failed)?;
    Ok((wanted, Respelling::new(&reference)))
}

/// `place` says where the tests ran.
pub fn passing_on_reference(
    reference: &SuiteOutcome,
    place: String,
    observer: Observer,
) -> Result<BTreeSet<TestId>, Error> {
    let passing = passing(reference);
    if passing.is_empty() {
        let first = reference.tests.values().find_map(|test| test.failure.as_ref());
        let cause = first.map_or("none was found".into(), |failure| {
            format!("the first says {}: {}", failure.kind, failure.message)
        });
        return Err(Error::ReferenceFails { place, cause });
    }
    let failing = match reference.with_status(Status::Failed).count() {
        0 => String::new(),
        failed => format!(". {failed} failed, and can vouch for nothing"),
    };
    observer.tell(Event::Note(format!("Reference: {} passed{failing}", passing.len())));
    Ok(passing)
}
