//! Runs the driver, watches it, and starts it again after a test hangs or crashes it.

use std::collections::btree_map::Entry;
use std::time::{Duration, Instant};

use recoat_model::{Failure, Stage, Status, SuiteOutcome, TestId, TestOutcome};
use recoat_sandbox::{Exit, Program, describe_exit, last_lines};

use super::Launcher;
use crate::events::{Event, WHOLE_SUITE, merge, path_of};
use crate::runner::{Context, Host};
use crate::{Error, Request};

const MOST_STARTS: u32 = 25;
/// The time that the driver's own alarm gets to end a test before the watchdog does.
const ALARM_GRACE: Duration = Duration::from_secs(3);
/// The least time for the work between tests, so that a short limit does not catch a slow start.
const IDLE_LIMIT: Duration = Duration::from_secs(60);
const SHUTDOWN_LIMIT: Duration = Duration::from_secs(5);

pub struct PythonSuite {
    launcher: Launcher,
    pub name: String,
    pub version: Option<(u32, u32)>,
    pub implementation: Option<String>,
    pub release: Option<String>,
    pub notes: Vec<String>,
}

/// What the driver is doing, and so what its silence or its death means.
enum Phase {
    Starting,
    Between,
    Running(TestId, Stage),
    Finished,
}

enum End {
    Done,
    Restart,
    Stopped,
    Refused,
    /// The kind and the message of the failure.
    Died(&'static str, String),
}

struct Run<'a> {
    request: &'a Request<'a>,
    host: &'a Host,
    on_test: &'a mut dyn FnMut(&TestId, &TestOutcome),
    outcome: SuiteOutcome,
    phase: Phase,
    since: Instant,
}

impl PythonSuite {
    pub fn new(launcher: Launcher) -> Self {
        let name = "auto".into();
        PythonSuite { launcher, name, version: None, implementation: None, release: None, notes: Vec::new() }
    }

    pub fn run(
        &mut self,
        context: &Context,
        request: &Request,
        on_test: &mut dyn FnMut(&TestId, &TestOutcome),
    ) -> Result<SuiteOutcome, Error> {
        let outcome = SuiteOutcome { has_coverage: request.coverage, ..SuiteOutcome::default() };
        if request.only.is_some_and(<[_]>::is_empty) {
            return Ok(SuiteOutcome { complete: true, ..outcome });
        }
        let host = &context.host;
        let mut run = Run { request, host, on_test, outcome, phase: Phase::Starting, since: Instant::now() };
        while !run.outcome.complete {
            if run.outcome.starts == MOST_STARTS {
                self.note(format!(
                    "A run was given up after {MOST_STARTS} tests crashed or hung the runner."
                ));
                break;
            }
            // A run of the whole suite is what verifies a change, so that always starts afresh.
            let serve = request.only.is_some()
                && matches!(host, Host::Native(native) if native.sandbox.has_namespaces());
            let mut process =
                self.launcher.start(context, request, run.outcome.tests.keys().collect(), serve)?;
            run.outcome.starts += 1;
            run.enter(Phase::Starting);
            let settled = run.outcome.tests.len();
            let (end, reusable) = self.watch(&mut *process, &mut run, serve)?;
            if reusable {
                run.outcome.output = process.take_output();
                self.launcher.idle = Some(process);
            } else {
                run.outcome.output = process.finish();
            }
            match (end, std::mem::replace(&mut run.phase, Phase::Between)) {
                (End::Stopped, _) => break,
                (End::Done, _) | (End::Died(..), Phase::Finished) => run.outcome.complete = true,
                // Another start would only fail in the same place.
                (End::Restart, _) if run.outcome.tests.len() == settled => break,
                (End::Restart, _) => run.outcome.complete = run.outcome.tests.contains_key(WHOLE_SUITE),
                (End::Refused, _) => {
                    return Err(Error::Usage { runner: self.name.clone(), output: run.last_output() });
                }
                (End::Died(kind, reason), Phase::Starting) => {
                    return Err(self.not_started(&run, kind, reason));
                }
                (End::Died(kind, message), Phase::Between) => {
                    run.blame(WHOLE_SUITE.into(), Stage::Import, kind, message);
                }
                (End::Died(kind, message), Phase::Running(id, stage)) => run.blame(id, stage, kind, message),
            }
        }
        Ok(run.outcome)
    }

    pub fn end_server(&mut self) {
        self.launcher.idle = None;
    }

    fn not_started(&self, run: &Run, kind: &str, reason: String) -> Error {
        let (path, output) = (self.launcher.interpreter.clone(), run.last_output());
        let remedy = match (run.host, kind) {
            (Host::Native(_), _) => return Error::Interpreter { interpreter: path, output },
            (Host::Wasi(_), "MemoryError") => "raise --test-env RECOAT_TEST_MEMORY=MIB",
            (Host::Wasi(_), _) => "name an interpreter that holds its standard library with --wasi-module",
        };
        Error::WasiStart { path, reason, remedy, output }
    }

    /// Also says whether the process can take another job.
    fn watch(&mut self, process: &mut dyn Program, run: &mut Run, serve: bool) -> Result<(End, bool), Error> {
        let grace = if matches!(run.host, Host::Native(_)) { ALARM_GRACE } else { Duration::ZERO };
        let crash = |code| End::Died(Failure::CRASH, format!("the interpreter {}", describe_exit(code)));
        let mut end = None;
        loop {
            let progress = process.poll()?;
            for event in progress.lines.iter().filter_map(|line| serde_json::from_slice(line).ok()) {
                if let Event::Exited { code, reusable } = event {
                    return Ok((end.unwrap_or_else(|| crash(code)), serve && reusable));
                } else if end.is_none() {
                    end = self.handle(event, run)?;
                }
            }
            let timeout = run.timeout();
            let limit = match run.phase {
                Phase::Starting | Phase::Between => timeout.max(IDLE_LIMIT),
                Phase::Running(..) => timeout.saturating_add(grace),
                Phase::Finished => SHUTDOWN_LIMIT,
            };
            let cut = match progress.exit {
                Some(Exit::Code(code)) => Some(crash(code)),
                Some(Exit::Fault(kind, message)) => Some(End::Died(kind, message)),
                None if (run.request.stop)() => Some(End::Stopped),
                None if run.since.elapsed() > limit => {
                    Some(End::Died(Failure::TIMEOUT, format!("still running after {timeout:?}, and killed")))
                }
                None => None,
            };
            if let Some(end) = end.take_if(|_| !serve || cut.is_some()).or(cut) {
                return Ok((end, false));
            }
        }
    }

    fn handle(&mut self, event: Event, run: &mut Run) -> Result<Option<End>, Error> {
        match event {
            Event::Hello { runner, version, implementation, release } => {
                (self.name, self.version) = (runner, Some(version));
                (self.implementation, self.release) = (Some(implementation), Some(release));
                run.enter(Phase::Between);
            }
            Event::Begin { id, collecting } => {
                run.enter(Phase::Running(id, if collecting { Stage::Import } else { Stage::Call }));
            }
            Event::Collected {} => run.enter(Phase::Between),
            Event::Outcome(entry) => {
                let (id, test) = entry.into_outcome();
                run.record(id, test);
                run.enter(Phase::Between);
            }
            Event::Shared { lines } => merge(&mut run.outcome.shared_lines, lines),
            Event::SharedCutShort { lines } => merge(&mut run.outcome.shared_cut_short, lines),
            Event::SharedObserved(observed) => run.outcome.shared_observed.merge(observed),
            Event::Note { text } => self.note(text),
            Event::Finished {} => run.enter(Phase::Finished),
            Event::Exited { .. } => {}
            Event::Done {} => return Ok(Some(End::Done)),
            Event::Restart {} => return Ok(Some(End::Restart)),
            Event::Usage {} => return Ok(Some(End::Refused)),
            Event::NoPytest { reason } => {
                return Err(Error::NoPytest { interpreter: self.launcher.interpreter.clone(), reason });
            }
            Event::ImportedOriginal { path } => return Err(Error::ImportedOriginal { path }),
        }
        Ok(None)
    }

    fn note(&mut self, text: String) {
        if !self.notes.contains(&text) {
            self.notes.push(text);
        }
    }
}

impl Run<'_> {
    fn enter(&mut self, phase: Phase) {
        (self.phase, self.since) = (phase, Instant::now());
    }

    /// A native driver keeps the shorter limits with its own alarm, which a guest does not have.
    fn timeout(&self) -> Duration {
        let Request { test_timeout, shorter_timeouts, .. } = self.request;
        let (Host::Wasi(_), Phase::Running(running, _)) = (self.host, &self.phase) else {
            return *test_timeout;
        };
        let own = shorter_timeouts.iter().find(|(id, _)| id == running);
        own.map_or(*test_timeout, |(_, [limit, _])| *limit.min(test_timeout))
    }

    /// Two tests can share an id. The id then passes only if both do.
    fn record(&mut self, id: TestId, mut test: TestOutcome) {
        match self.outcome.tests.entry(id) {
            Entry::Vacant(entry) => {
                (self.on_test)(entry.key(), &test);
                entry.insert(test);
            }
            Entry::Occupied(mut entry) => {
                let kept = entry.get_mut();
                if test.status == Status::Failed && kept.status != Status::Failed {
                    std::mem::swap(kept, &mut test);
                }
                merge(&mut kept.lines, test.lines);
                merge(&mut kept.cut_short, test.cut_short);
                kept.observed.merge(test.observed);
            }
        }
    }

    fn blame(&mut self, id: TestId, stage: Stage, kind: &str, message: String) {
        // Another start would only die in the same place.
        self.outcome.complete = id == WHOLE_SUITE || self.outcome.tests.contains_key(&id);
        let failure = Failure {
            stage,
            kind: kind.into(),
            message,
            frames: Vec::new(),
            causes: Vec::new(),
            surroundings: Default::default(),
        };
        let seconds = self.since.elapsed().as_secs_f64();
        let test = TestOutcome { path: path_of(&id), seconds, ..TestOutcome::bare(Some(failure)) };
        self.record(id, test);
    }

    fn last_output(&self) -> String {
        last_lines(&self.outcome.output)
    }
}
