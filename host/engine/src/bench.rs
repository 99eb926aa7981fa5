//! The real code and the real tests, behind the gate's view of them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use recoat_model::{Coverage, Event, Failure, Status, SuiteOutcome, TestId};
use recoat_project::Scratch;
use recoat_runner::{Allow, Kind, Request, Runner};

use crate::analysis::Purpose;
use crate::catalog::{Catalog, State};
use crate::draft::Draft;
use crate::gate::{Bench, Halt, Trial};
use crate::weave::Rendered;
use crate::{Error, Observer, Settings, Workspace};

const TEST_TIMEOUT: Duration = Duration::from_secs(300);
const COMMAND_TIMEOUT: Duration = Duration::from_secs(3600);

/// A project's tests in its scratch copy.
pub struct Suite<'a> {
    pub runner: Runner,
    pub scratch: Scratch,
    pub runs: u32,
    pub full_runs: u32,
    workspace: &'a Workspace,
    observer: Observer<'a>,
    started: Instant,
    /// The longest that a test or a runner's start has taken without hanging.
    slowest: Duration,
    /// Whether that covers all the tests, because some run could import them all.
    knows_pace: bool,
    /// The longest that each test has taken to pass in a run of the whole suite.
    paces: BTreeMap<TestId, Duration>,
}

impl<'a> Suite<'a> {
    pub fn new(workspace: &'a Workspace, observer: Observer<'a>, started: Instant) -> Result<Self, Error> {
        let settings = &workspace.settings;
        let allow = settings.test_allow.iter().map(|text| text.parse()).collect::<Result<Vec<Allow>, _>>()?;
        let inside = |allow: &Allow| match allow {
            Allow::Read(path) => workspace.project.relative(&workspace.project.root().join(path)).ok(),
            _ => None,
        };
        let scratch = workspace.project.scratch(&allow.iter().filter_map(inside).collect::<Vec<_>>())?;
        let runner = Runner::new(runner_settings(workspace, &scratch, settings.python.clone())?)?;
        let (runs, full_runs, slowest, knows_pace, paces) = Default::default();
        Ok(Self {
            runner,
            scratch,
            runs,
            full_runs,
            workspace,
            observer,
            started,
            slowest,
            knows_pace,
            paces,
        })
    }

    /// Runs the untouched project on another interpreter.
    pub fn run_reference(&mut self, python: &std::path::Path) -> Result<SuiteOutcome, Halt> {
        let reference = runner_settings(self.workspace, &self.scratch, Some(python.into()))
            .and_then(|settings| Ok(Runner::new(settings)?))
            .map_err(Halt::Failed)?;
        let own = std::mem::replace(&mut self.runner, reference);
        let outcome = self.run(Trial::Whole, false);
        self.runner = own;
        self.scratch.show(&[]).map_err(|error| Halt::Failed(error.into()))?;
        outcome
    }

    /// A hang costs a whole time limit, so once the suite's pace is known the limit follows it.
    fn time_limit(&self, trial: Trial) -> Duration {
        let chosen = self.workspace.settings.test_timeout.map(|limit| limit.0);
        let limit = chosen.unwrap_or(if self.runner.can_select() { TEST_TIMEOUT } else { COMMAND_TIMEOUT });
        match trial {
            Trial::Guess(_) if self.knows_pace => limit.min(Duration::from_secs(1) + self.slowest * 4),
            _ if self.knows_pace && chosen.is_none() => limit.min(Duration::from_secs(5) + self.slowest * 10),
            Trial::Guess(_) => limit.min(Duration::from_secs(20) + self.slowest * 4),
            _ => limit,
        }
    }

    /// A port can leave hundreds of tests hanging, so each that has ever passed gets its own limit.
    fn own_limits(&self, trial: Trial) -> Vec<(TestId, Duration)> {
        match trial {
            Trial::Whole if self.workspace.settings.test_timeout.is_none() => self
                .paces
                .iter()
                .map(|(id, pace)| (id.clone(), Duration::from_secs(2) + *pace * 20))
                .collect(),
            // Run alone, a test may pay for a fixture that another one paid for in the whole suite.
            Trial::Guess(tests) => {
                let limit =
                    Duration::from_millis(700) + self.paces.values().max().copied().unwrap_or_default() * 5;
                tests.iter().filter(|id| self.paces.contains_key(*id)).map(|id| (id.clone(), limit)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn must_stop(&self) -> bool {
        let limit = self.workspace.settings.max_time;
        self.observer.is_interrupted() || limit.is_some_and(|limit| self.started.elapsed() > limit.0)
    }

    pub fn run(&mut self, trial: Trial, coverage: bool) -> Result<SuiteOutcome, Halt> {
        let only = match trial {
            Trial::Only(tests) | Trial::Guess(tests) if self.runner.can_select() => Some(tests),
            _ => None,
        };
        let (observer, hung, begun) = (self.observer, Cell::new(false), Instant::now());
        let deadline = self.workspace.settings.max_time.map(|limit| self.started + limit.0);
        let stop =
            || hung.get() || observer.is_interrupted() || deadline.is_some_and(|it| Instant::now() > it);
        if stop() {
            return Err(Halt::Stopped);
        }
        let (test_timeout, shorter_timeouts) = (self.time_limit(trial), &self.own_limits(trial));
        let request = Request { only, coverage, test_timeout, shorter_timeouts, stop: &stop };
        let is_hang =
            |failure: &Option<Failure>| failure.as_ref().is_some_and(|it| it.kind == Failure::TIMEOUT);
        let (mut passed, mut failed) = (0, 0);
        let outcome = self.runner.run(&request, &mut |id, test| {
            passed += usize::from(test.status == Status::Passed);
            failed += usize::from(test.status == Status::Failed);
            observer.tell(Event::Tests { passed, failed });
            match trial {
                Trial::Guess(_) if is_hang(&test.failure) => hung.set(true),
                Trial::Whole if is_hang(&test.failure) => {
                    observer.tell(Event::Note(format!("{id} hung, and was stopped")))
                }
                _ => {}
            }
        });
        self.runs += outcome.as_ref().map_or(1, |outcome| outcome.starts);
        self.full_runs += u32::from(only.is_none());
        let outcome = outcome.map_err(|error| Halt::Failed(error.into()))?;
        if !outcome.complete && self.must_stop() {
            return Err(Halt::Stopped);
        }
        if matches!(trial, Trial::Whole) && outcome.complete {
            let seconds = |hangs: bool| {
                outcome.tests.values().filter(move |it| hangs || !is_hang(&it.failure)).map(|it| it.seconds)
            };
            let start_up = (begun.elapsed().as_secs_f64() - seconds(true).sum::<f64>())
                / f64::from(outcome.starts.max(1));
            self.slowest = self.slowest.max(
                Duration::try_from_secs_f64(seconds(false).fold(start_up, f64::max)).unwrap_or_default(),
            );
            for (id, test) in outcome.tests.iter().filter(|(_, test)| test.status == Status::Passed) {
                let pace = self.paces.entry(id.clone()).or_default();
                *pace = Duration::try_from_secs_f64(test.seconds.min(1e6)).unwrap_or_default().max(*pace);
            }
            let is_green = outcome.with_status(Status::Failed).next().is_none();
            self.knows_pace |= is_green
                || (self.runner.can_select() && outcome.tests.values().all(|it| !it.is_broken_module()));
        }
        Ok(outcome)
    }
}

fn runner_settings(
    workspace: &Workspace,
    scratch: &Scratch,
    python: Option<std::path::PathBuf>,
) -> Result<recoat_runner::Settings, Error> {
    let Settings { runner, test_cmd, test_args, test_env, test_allow, junit, lcov, .. } = &workspace.settings;
    let kind = match (test_cmd, runner.as_deref()) {
        (Some(_), Some(_)) => {
            return Err(Error::Setting("give either `runner` or `test-cmd`, not both".into()));
        }
        (Some(line), None) => Kind::command(line)?,
        (None, None | Some("auto")) => Kind::Auto,
        (None, Some("pytest")) => Kind::Pytest,
        (None, Some("unittest")) => Kind::Unittest,
        (None, Some(other)) => {
            return Err(Error::Setting(format!(
                "there is no runner `{other}`; use pytest, unittest or --test-cmd"
            )));
        }
    };
    Ok(recoat_runner::Settings {
        kind,
        python,
        original: workspace.project.root().into(),
        copy: scratch.path().into(),
        args: test_args.clone(),
        env: test_env.clone().into_iter().collect(),
        allow: test_allow.iter().map(|text| text.parse()).collect::<Result<_, _>>()?,
        junit: junit.clone(),
        lcov: lcov.clone(),
    })
}

pub struct ProjectBench<'a> {
    pub draft: Draft<'a>,
    pub suite: Option<Suite<'a>>,
    pub started: Instant,
}

impl Bench for ProjectBench<'_> {
    fn catalog(&self) -> &Catalog {
        &self.draft.weave.catalog
    }

    fn refresh(&mut self, state: &State, guesses: bool) {
        self.draft.refresh(state, if guesses { Purpose::Guess } else { Purpose::Fix });
    }

    fn guard(&mut self, state: &State, paths: &[&str]) -> BTreeMap<String, String> {
        self.draft.guard(state, paths)
    }

    fn run(&mut self, state: &State, trial: Trial) -> Result<SuiteOutcome, Halt> {
        let suite = self.suite.as_mut().ok_or(Halt::Stopped)?;
        let results = self.draft.weave.results(state);
        results
            .and_then(|results| suite.scratch.show(&results))
            .map_err(|error| Halt::Failed(error.into()))?;
        let mut outcome = match suite.run(trial, true) {
            // The runner took the project as it was, so a change has spoiled something that it loads.
            Err(Halt::Failed(Error::Runner(recoat_runner::Error::Usage { output, .. }))) => {
                SuiteOutcome { complete: true, output, ..SuiteOutcome::default() }
            }
            outcome => outcome?,
        };
        let origins = Origins(self.draft.weave.render(state, |_| true));
        origins.restore(&mut outcome.shared_lines);
        for test in outcome.tests.values_mut() {
            origins.restore(&mut test.lines);
            test.failure.iter_mut().for_each(|failure| origins.restore_frames(failure));
        }
        Ok(outcome)
    }

    fn can_select(&self) -> bool {
        self.suite.as_ref().is_some_and(|suite| suite.runner.can_select())
    }

    fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    fn tell(&self, event: Event) {
        self.draft.analyzer.observer.tell(event);
    }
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
                *lines = lines.iter().map(|line| Self::line(rendered, *line)).collect();
            }
        }
    }

    fn restore_frames(&self, failure: &mut Failure) {
        for frame in &mut failure.frames {
            frame.line =
                self.0.get(&frame.path).map_or(frame.line, |rendered| Self::line(rendered, frame.line));
        }
        failure.causes.iter_mut().for_each(|cause| self.restore_frames(cause));
    }
}
