//! A project's tests in its scratch copy, which may take several runners.

pub(crate) mod command;
mod guessing;
pub(crate) mod own_tests;
pub(crate) mod parts;
mod pool;
pub(crate) mod settings;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use recoat_config::Workspace;
use recoat_environment::Environment;
use recoat_gate::{Halt, Pace, Trial};
use recoat_model::{
    Event, FileResult, MissingDependencies, Observer, RunnerInfo, Status, SuiteOutcome, TestId,
};
use recoat_project::Scratch;
use recoat_runner::{Allow, Kind, Language, Request, Runner, path_of};

use crate::error::{Error, halt};
use crate::suite::guessing::Guessing;
use crate::suite::own_tests::own_tests;
use crate::suite::parts::edited_language;
use crate::suite::settings::{check_isolation, runner_settings};

pub struct Suite<'a> {
    /// The first is the one that the settings choose. Before the copy, so that they end before it goes.
    parts: Vec<Part>,
    /// Those of the first runner.
    settings: recoat_runner::Settings,
    guessing: Guessing,
    pub scratch: Scratch,
    copied_bytes: u64,
    pub runs: u32,
    pub full_runs: u32,
    /// How to start the reference interpreter's runner, if there is one.
    reference: Option<recoat_runner::Settings>,
    /// A language that has tests which do not run, and why not.
    untested: Option<(Language, String)>,
    workspace: &'a Workspace,
    observer: Observer<'a>,
    started: Instant,
}

/// One runner, and the tests that are its own.
struct Part {
    runner: Runner,
    pace: Pace,
    /// The package of a workspace whose tests it alone runs.
    package: Option<String>,
    /// The files in which it has found tests.
    files: BTreeSet<String>,
}

impl Part {
    fn new(runner: Runner, workspace: &Workspace, package: Option<String>) -> Self {
        let pace = Pace::new(workspace.options.test_timeout, runner.can_select());
        Self { runner, pace, package, files: BTreeSet::new() }
    }

    fn has_found(&self, id: &str) -> bool {
        path_of(id).is_some_and(|path| self.files.contains(&path))
    }
}

impl<'a> Suite<'a> {
    /// `files` are all of the project's.
    pub fn new(
        workspace: &'a Workspace,
        observer: Observer<'a>,
        started: Instant,
        environment: &Environment,
        files: &[String],
    ) -> Result<Self, Error> {
        let settings = &workspace.options;
        let allow = settings.test_allow.iter().map(|text| text.parse()).collect::<Result<Vec<Allow>, _>>()?;
        let is_data = |path: &Path| edited_language(&path.to_string_lossy(), &[]).is_none();
        let mut scratch = workspace.project.scratch_sharing(&opened_paths(workspace, &allow), &is_data)?;
        let wanted = first_settings(workspace, &scratch, settings.python.as_deref(), files)?;
        if let Kind::Wasi { module, .. } = &wanted.kind {
            if settings.reference_python.is_some() {
                return Err(Error::ReferenceInWasmtime);
            }
            if let Some((text, _)) = settings
                .test_allow
                .iter()
                .zip(&allow)
                .find(|(_, opening)| opened_path(workspace, opening).is_none())
            {
                return Err(Error::OpeningInWasmtime(text.clone()));
            }
            observer.tell(Event::Step(format!("Loading {}, which is slow the first time", module.display())));
        }
        let runner = Runner::with_modules(wanted.clone(), environment.node_modules())?;
        check_isolation(workspace, &runner.about())?;
        if !runner.has_namespaces() {
            scratch.unshare(&workspace.project)?;
        }
        let parts = vec![Part::new(runner, workspace, None)];
        Ok(Self {
            parts,
            settings: wanted,
            guessing: Guessing::default(),
            copied_bytes: scratch.bytes(),
            scratch,
            runs: 0,
            full_runs: 0,
            reference: None,
            untested: None,
            workspace,
            observer,
            started,
        })
    }

    /// Runs the untouched project on another interpreter.
    pub fn run_reference(&mut self, python: &Path, files: &[String]) -> Result<SuiteOutcome, Halt<Error>> {
        self.reference =
            Some(first_settings(self.workspace, &self.scratch, Some(python), files).map_err(halt)?);
        self.on_reference(|suite| suite.run(Trial::Whole, false))
    }

    /// Runs some tests for what they observe, on files that depend on the folder of each runner's probe runtime.
    pub fn run_aside(
        &mut self,
        files: &dyn Fn(&Path) -> Vec<FileResult>,
        tests: &[TestId],
        on_reference: bool,
    ) -> Result<SuiteOutcome, Halt<Error>> {
        self.observer.tell(Event::Step("Running tests with probes".into()));
        let run = |suite: &mut Self| {
            let mut all = SuiteOutcome::default();
            for index in 0..suite.parts.len() {
                suite.show(&files(suite.parts[index].runner.probe_runtime()))?;
                let outcome = suite.run_part(index, Trial::Only(&suite.share(index, tests)), false)?;
                suite.merge(&mut all, index, outcome);
            }
            Ok(all)
        };
        if on_reference { self.on_reference(run) } else { run(self) }
    }

    fn on_reference(
        &mut self,
        run: impl FnOnce(&mut Self) -> Result<SuiteOutcome, Halt<Error>>,
    ) -> Result<SuiteOutcome, Halt<Error>> {
        let Some(settings) = self.reference.clone() else { return run(self) };
        let own = std::mem::replace(&mut self.parts[0].runner, Runner::new(settings).map_err(halt)?);
        let outcome = run(self);
        self.parts[0].runner = own;
        self.show(&[])?;
        outcome
    }

    /// Runs a command in the copy, with this interpreter as its `python`.
    pub fn run_command(
        &self,
        python: PathBuf,
        argv: &[String],
        limit: Duration,
    ) -> Result<SuiteOutcome, Error> {
        let stop = || self.workspace.must_stop(self.observer, self.started);
        command::run_command(self.workspace, &self.scratch, Some(python), argv, limit, &stop)
    }

    /// The first runner, with the notes of them all.
    pub fn about(&self) -> RunnerInfo {
        let mut about = self.parts[0].runner.about();
        for note in self.other_runners().into_iter().flat_map(|other| other.notes) {
            if !about.notes.contains(&note) {
                about.notes.push(note);
            }
        }
        if let (Some(_), Some(_), None) = (&about.module, about.version, &self.workspace.options.target) {
            about.notes.push(format!(
                "The target is {}, as in the WASI module. If the project runs on another version, pass --target.",
                self.workspace.target(about.version)
            ));
        }
        about
    }

    pub fn other_runners(&self) -> Vec<RunnerInfo> {
        self.parts[1..].iter().map(|part| part.runner.about()).collect()
    }

    /// The version of the Python that runs the tests, once it has run them.
    pub fn python_version(&self) -> Option<(u32, u32)> {
        self.parts.iter().find_map(|part| part.runner.about().version)
    }

    pub fn advice(&self, outcome: &SuiteOutcome) -> Vec<String> {
        self.parts[0].runner.advice(outcome)
    }

    pub fn can_select(&self) -> bool {
        self.parts.iter().all(|part| part.runner.can_select())
    }

    /// The interpreter whose packages Python's tests get.
    pub fn python(&self) -> Option<PathBuf> {
        let runs_python = |part: &&Part| part.runner.language() != Some(Language::JavaScript);
        self.parts.iter().find(runs_python)?.runner.about().interpreter
    }

    /// Those of the results about which a run of the tests would say nothing, and why.
    pub fn untested_edits(&self, results: &[FileResult]) -> Option<MissingDependencies> {
        let (language, reason) = self.untested.as_ref()?;
        let is_edited = |file: &&FileResult| {
            edited_language(&file.path, file.before.as_deref().unwrap_or_default()) == Some(*language)
        };
        let paths: Vec<String> = results.iter().filter(is_edited).map(|file| file.path.clone()).collect();
        (!paths.is_empty()).then(|| MissingDependencies { paths, reason: reason.clone() })
    }

    /// Brings the copy to the project with these results.
    pub fn show(&mut self, results: &[FileResult]) -> Result<(), Halt<Error>> {
        if self.scratch.shares_any(results) {
            self.guessing.pool = None;
            self.parts.iter_mut().for_each(|part| part.runner.stop_sharing());
            self.scratch.unshare(&self.workspace.project).map_err(halt)?;
            self.copied_bytes = self.scratch.bytes();
        }
        let mount_points: Vec<&Path> =
            self.parts.iter().flat_map(|part| part.runner.mount_points()).collect();
        self.scratch.show_around(results, &mount_points).map_err(halt)
    }

    pub fn use_environment(&mut self, environment: &Environment) {
        self.parts.iter_mut().for_each(|part| part.runner.use_modules(environment.node_modules()));
    }

    pub fn run(&mut self, trial: Trial, coverage: bool) -> Result<SuiteOutcome, Halt<Error>> {
        let trial = if self.can_select() || self.parts.len() == 1 { trial } else { Trial::Whole };
        self.full_runs += u32::from(matches!(trial, Trial::Whole) || !self.can_select());
        let mut all = SuiteOutcome { complete: true, ..SuiteOutcome::default() };
        for index in 0..self.parts.len() {
            let outcome = match trial {
                Trial::Whole => self.run_part(index, trial, coverage)?,
                Trial::Only(tests) => {
                    self.run_part(index, Trial::Only(&self.share(index, tests)), coverage)?
                }
                Trial::Guess(tests) => {
                    self.run_part(index, Trial::Guess(&self.share(index, tests)), coverage)?
                }
            };
            self.merge(&mut all, index, outcome);
        }
        Ok(all)
    }

    /// Those of the tests that one runner may have.
    fn share(&self, index: usize, tests: &[TestId]) -> Vec<TestId> {
        let is_own = |id: &&TestId| {
            self.parts[index].has_found(id) || !self.parts.iter().any(|other| other.has_found(id))
        };
        tests.iter().filter(is_own).cloned().collect()
    }

    fn run_part(&mut self, index: usize, trial: Trial, coverage: bool) -> Result<SuiteOutcome, Halt<Error>> {
        let (workspace, observer, started) = (self.workspace, self.observer, self.started);
        let Part { runner, pace, files, .. } = &mut self.parts[index];
        let only = match trial {
            Trial::Only(tests) | Trial::Guess(tests) if runner.can_select() => Some(tests),
            _ => None,
        };
        let _phase = tracing::info_span!("tests").entered();
        let (hung, begun) = (Cell::new(false), Instant::now());
        let stop = || hung.get() || workspace.must_stop(observer, started);
        if stop() {
            return Err(Halt::Stopped);
        }
        let (test_timeout, shorter_timeouts) = (pace.limit(trial), &pace.own_limits(trial));
        let request = Request { only, coverage, test_timeout, shorter_timeouts, stop: &stop };
        let (mut passed, mut failed) = (0, 0);
        let outcome = runner.run(&request, &mut |id, test| {
            passed += usize::from(test.status == Status::Passed);
            failed += usize::from(test.status == Status::Failed);
            observer.tell(Event::Tests { passed, failed });
            match trial {
                _ if !pace.is_new_hang(id, test) => {}
                Trial::Guess(_) => hung.set(true),
                Trial::Whole => observer.tell(Event::Note(format!("{id} hung, and was stopped"))),
                Trial::Only(_) => {}
            }
        });
        self.runs += outcome.as_ref().map_or(1, |outcome| outcome.starts);
        let outcome = outcome.map_err(halt)?;
        if !outcome.complete && workspace.must_stop(observer, started) {
            return Err(Halt::Stopped);
        }
        if matches!(trial, Trial::Whole) && outcome.complete {
            pace.learn(&outcome, begun.elapsed());
            self.guessing.pool.iter().for_each(|pool| pool.set_pace(pace));
        }
        files.extend(outcome.tests.keys().filter_map(|id| path_of(id)));
        Ok(outcome)
    }
}

/// The path in the project that an opening names, if it names one.
fn opened_path(workspace: &Workspace, opening: &Allow) -> Option<String> {
    let Allow::Read(path) = opening else { return None };
    workspace.project.relative(&workspace.project.root().join(path)).ok()
}

fn opened_paths(workspace: &Workspace, openings: &[Allow]) -> Vec<String> {
    openings.iter().filter_map(|opening| opened_path(workspace, opening)).collect()
}

/// The settings of the runner that the user chose, or that the project's files suggest.
fn first_settings(
    workspace: &Workspace,
    scratch: &Scratch,
    python: Option<&Path>,
    files: &[String],
) -> Result<recoat_runner::Settings, Error> {
    let mut wanted = runner_settings(workspace, scratch, python.map(Into::into))?;
    let is_python = match wanted.kind {
        Kind::Auto => wanted.language.is_none() && files.iter().any(|path| path.ends_with(".py")),
        ref kind => matches!(kind, Kind::Pytest | Kind::Unittest),
    };
    if is_python && wanted.args.is_empty() {
        wanted.args = own_tests(workspace, files);
    }
    Ok(wanted)
}
