//! The real code and the real tests, behind the gate's view of them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use recoat_analysis::Purpose;
use recoat_environment::{Dependencies, Environment};
use recoat_gate::{Catalog, ChangeSet, Halt, SiteId, Trial, TrialRunner};
use recoat_model::{
    Coverage, Event, Failure, FileResult, MissingDependencies, Observed, ProbeId, Stage, SuiteOutcome,
    TestId, TestOutcome, Warning,
};
use recoat_probe::{Probe, expression_around};
use recoat_runner::WHOLE_SUITE;
use recoat_weave::Rendered;

use crate::error::{Error, halt};
use crate::live_findings::LiveFindings;
use crate::probing::{Probed, TypeProber, run_probed};
use crate::suite::Suite;

pub struct ProjectTrials<'a> {
    pub live: LiveFindings<'a>,
    pub suite: Option<Suite<'a>>,
    pub dependencies: Option<Dependencies<'a>>,
    /// Present once the baseline has been taken.
    pub prober: Option<TypeProber>,
    pub started: Instant,
}

impl<'a> ProjectTrials<'a> {
    /// For the gate's decisions that need no test.
    pub fn without_tests(live: LiveFindings<'a>) -> Self {
        Self { live, suite: None, dependencies: None, prober: None, started: Instant::now() }
    }

    /// Makes the catalog's open sites those of `state`, once probes have answered what the rules ask there.
    pub fn look_at(&mut self, state: &ChangeSet, purpose: Purpose) {
        if !self.live.check(state, purpose) {
            return;
        }
        // Whatever halts the probes halts the next run of the tests too, which can report it.
        while matches!(self.probe_types(), Ok(true)) {
            self.live.check(state, purpose);
        }
        self.live.offer(state);
    }

    /// Says whether any question of the rules has got an answer.
    pub fn probe_types(&mut self) -> Result<bool, Halt<Error>> {
        if self.prober.is_none() {
            return Ok(false);
        }
        let waiting = self.live.observations.lock().types.take_waiting();
        let probed = |(path, probes): (String, Vec<Probe>)| {
            let original = self.live.weave.files.read_any(&path).ok()?;
            Some(Probed { document: original.source(None).document, original, probes })
        };
        let files: Vec<Probed> = waiting.into_iter().filter_map(probed).collect();
        if files.is_empty() || self.enter(&[])?.is_some() {
            return Ok(false);
        }
        let (Some(prober), Some(suite)) = (&mut self.prober, &mut self.suite) else { return Ok(false) };
        Ok(prober
            .run(suite, files)?
            .is_some_and(|outcome| self.live.observations.lock().learn_types(&outcome)))
    }

    /// The files that hold these open sites, each with a probe for every site that can take one.
    fn files_with_probes(&mut self, state: &ChangeSet, sites: &[SiteId]) -> Vec<Probed> {
        self.look_at(state, Purpose::Fix);
        let rendered = self.live.weave.render(state, |_| true);
        let mut files = BTreeMap::<&str, Probed>::new();
        for (finding, site) in self.live.found().filter(|(_, site)| sites.binary_search(site).is_ok()) {
            let (original, edited) = (self.live.weave.original(&finding.path), rendered.get(&finding.path));
            let file = files.entry(&finding.path).or_insert_with(|| Probed {
                document: original.source(edited.map(|file| &*file.text)).document,
                original: Arc::clone(original),
                probes: Vec::new(),
            });
            let span = edited.map_or(Some(finding.span), |file| file.follow(finding.span));
            let expression = span.and_then(|span| expression_around(&file.document, span));
            file.probes.extend(expression.map(|span| Probe { id: site as ProbeId, span }));
        }
        files.into_values().filter(|file| !file.probes.is_empty()).collect()
    }

    fn run_tests(
        &mut self,
        state: &ChangeSet,
        trial: Trial,
        coverage: bool,
    ) -> Result<SuiteOutcome, Halt<Error>> {
        let results = self.results(state)?;
        if let Some(missing) = self.enter(&results)? {
            return Ok(nothing_ran(missing.reason));
        }
        let suite = self.suite.as_mut().ok_or(Halt::Stopped)?;
        let mut outcome = match suite.run_on(results, trial, coverage) {
            // The runner took the project as it was, so a change has spoiled something that it loads.
            Err(Halt::Failed(Error::Runner(recoat_runner::Error::Usage { runner, output }))) => {
                nothing_ran(format!("{runner} refused to run: {}", output.trim()))
            }
            Ok(outcome) if matches!(trial, Trial::Whole) && !outcome.has_verdicts() => {
                nothing_ran("no test passed or failed".into())
            }
            outcome => outcome?,
        };
        let origins = Origins(self.live.weave.render(state, |_| true));
        origins.restore(&mut outcome.shared_lines);
        origins.restore(&mut outcome.shared_cut_short);
        origins.restore_observed(&mut outcome.shared_observed);
        for test in outcome.tests.values_mut() {
            origins.restore_observed(&mut test.observed);
            origins.restore(&mut test.lines);
            origins.restore(&mut test.cut_short);
            test.failure.iter_mut().for_each(|failure| origins.restore_frames(failure));
        }
        Ok(outcome)
    }

    /// Gives the suite the dependencies that these results need, or says why it cannot have them.
    fn enter(&mut self, results: &[FileResult]) -> Result<Option<MissingDependencies>, Halt<Error>> {
        let environment = self.environment(results)?;
        let suite = self.suite.as_mut().ok_or(Halt::Stopped)?;
        Ok(environment.map(|environment| suite.use_environment(&environment)).err())
    }

    fn results(&mut self, state: &ChangeSet) -> Result<Vec<FileResult>, Halt<Error>> {
        self.live.weave.results(state).map_err(halt)
    }

    fn environment(
        &mut self,
        results: &[FileResult],
    ) -> Result<Result<Environment, MissingDependencies>, Halt<Error>> {
        if let Some(missing) = self.suite.as_ref().and_then(|suite| suite.untested_edits(results)) {
            return Ok(Err(missing));
        }
        match &mut self.dependencies {
            Some(dependencies) => dependencies.provide(results).map_err(halt),
            None => Ok(Ok(Environment::default())),
        }
    }
}

impl TrialRunner for ProjectTrials<'_> {
    type Error = Error;

    fn catalog(&self) -> &Catalog {
        &self.live.weave.catalog
    }

    fn refresh(&mut self, state: &ChangeSet, guesses: bool) {
        self.look_at(state, if guesses { Purpose::Guess } else { Purpose::Fix });
    }

    fn guard(&mut self, state: &ChangeSet, paths: &[&str]) -> BTreeMap<String, String> {
        self.live.guard(state, paths)
    }

    fn provide(&mut self, state: &ChangeSet) -> Result<Option<MissingDependencies>, Halt<Error>> {
        let results = self.results(state)?;
        Ok(self.environment(&results)?.err())
    }

    fn run(&mut self, state: &ChangeSet, trial: Trial) -> Result<SuiteOutcome, Halt<Error>> {
        self.run_tests(state, trial, true)
    }

    fn run_untraced(&mut self, state: &ChangeSet, trial: Trial) -> Result<SuiteOutcome, Halt<Error>> {
        self.run_tests(state, trial, false)
    }

    fn width(&self) -> usize {
        self.suite.as_ref().map_or(1, Suite::width)
    }

    fn foresee(&mut self, guesses: &[(ChangeSet, Vec<TestId>)]) {
        let Some(suite) = &mut self.suite else { return };
        let files = |(state, tests): &(ChangeSet, Vec<TestId>)| {
            Some((self.live.weave.results(state).ok()?, tests.clone()))
        };
        suite.foresee(guesses.iter().filter_map(files).collect());
    }

    fn probe(
        &mut self,
        state: &ChangeSet,
        sites: &[SiteId],
        trial: Trial,
    ) -> Result<SuiteOutcome, Halt<Error>> {
        let (files, results) = (self.files_with_probes(state, sites), self.results(state)?);
        if files.is_empty() || self.enter(&results)?.is_some() {
            return Ok(SuiteOutcome::default());
        }
        match run_probed(self.suite.as_mut().ok_or(Halt::Stopped)?, &results, &files, trial, false) {
            // A probe has spoiled something that the runner itself loads, so nothing vouches for these sites.
            Err(Halt::Failed(Error::Runner(recoat_runner::Error::Usage { .. }))) => {
                Ok(SuiteOutcome::default())
            }
            outcome => outcome,
        }
    }

    fn can_select(&self) -> bool {
        self.suite.as_ref().is_some_and(Suite::can_select)
    }

    fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    fn tell(&self, event: Event) {
        self.live.analyzer.observer.tell(event);
    }
}

/// A suite that could not run has failed as a whole. With no entry at all, it would read as one with no failure.
fn nothing_ran(message: String) -> SuiteOutcome {
    let failure = Failure {
        stage: Stage::Import,
        kind: "NotRun".into(),
        message,
        frames: Vec::new(),
        causes: Vec::new(),
        surroundings: Default::default(),
    };
    let tests = [(WHOLE_SUITE.into(), TestOutcome::bare(Some(failure)))].into();
    SuiteOutcome { tests, complete: true, ..SuiteOutcome::default() }
}

/// Turns lines of the edited files into lines of the originals.
struct Origins(BTreeMap<String, Arc<Rendered>>);

impl Origins {
    fn line(rendered: &Rendered, line: u32) -> u32 {
        rendered
            .origins
            .get(line.wrapping_sub(1) as usize)
            .or(rendered.origins.last())
            .copied()
            .unwrap_or(line)
    }

    fn restore(&self, coverage: &mut Coverage) {
        for (path, lines) in coverage {
            if let Some(rendered) = self.0.get(path) {
                *lines = lines
                    .difference(&rendered.import_lines)
                    .map(|line| Self::line(rendered, *line))
                    .collect();
            }
        }
    }

    fn restore_observed(&self, observed: &mut Observed) {
        self.restore(&mut observed.partial_lines);
        let restored = |warning: Warning| match self.0.get(&warning.path) {
            Some(rendered) => Warning { line: Self::line(rendered, warning.line), ..warning },
            None => warning,
        };
        observed.warnings = std::mem::take(&mut observed.warnings).into_iter().map(restored).collect();
    }

    fn restore_frames(&self, failure: &mut Failure) {
        for frame in &mut failure.frames {
            frame.line =
                self.0.get(&frame.path).map_or(frame.line, |rendered| Self::line(rendered, frame.line));
        }
        failure.causes.iter_mut().for_each(|cause| self.restore_frames(cause));
    }
}
