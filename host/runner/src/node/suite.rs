//! Runs the JavaScript driver, which watches the runner and starts it again where need be.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use recoat_model::{Failure, Stage, Status, SuiteOutcome, TestId, TestOutcome};
use recoat_sandbox::{Access, Environment, Link, Native, Process, Program, Scratch, host_path, last_lines};
use serde_json::json;

use super::outside::OutsideErrors;
use super::plan::Part;
use crate::events::{Event, WHOLE_SUITE, merge, path_of};
use crate::journal::JOURNAL;
use crate::runner::{Context, Host};
use crate::{Error, Framework, Request, Settings};

macro_rules! driver_files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../driver/node/", $name)))),*] };
}

const DRIVER: [(&str, &str); 19] = driver_files![
    "blocks.cjs",
    "command.cjs",
    "commands.cjs",
    "credit.cjs",
    "failure.cjs",
    "ids.cjs",
    "inspector.cjs",
    "jest.cjs",
    "job.cjs",
    "ledger.cjs",
    "lines.cjs",
    "main.cjs",
    "node-test.cjs",
    "observe.cjs",
    "positions.cjs",
    "report.cjs",
    "throws.cjs",
    "vitest-reporter.mjs",
    "vitest-runner.mjs"
];
/// Runners neither transform nor reload what lies under a folder of this name.
const DRIVER_FOLDER: &str = "node_modules/recoat-driver";
const JOB: &str = "job.json";
/// The driver keeps the time limits. It reports by the file, so this many of them pass before it counts as wedged.
const SILENT_LIMITS: u32 = 1000;

/// The LCOV file, in the tests' temporary folder, to which the Node processes of a command add their lines.
pub const RECORDED_LINES: &str = "recoat-lines.info";

/// Installs the driver. If `is_command`, every Node process will record its lines.
pub fn prepare(
    scratch: &Scratch,
    environment: &mut Environment,
    project: &Path,
    is_command: bool,
) -> Result<(), Error> {
    let folder = scratch.input.join(DRIVER_FOLDER);
    let write = |()| DRIVER.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text));
    fs::create_dir_all(&folder).and_then(write).map_err(Error::io("write the test driver"))?;
    environment.set_default("RECOAT_ROOT", project);
    environment.set_default("npm_config_update_notifier", "false");
    if is_command {
        environment.set_default("RECOAT_LINES", scratch.temp.join(RECORDED_LINES));
        environment.set_default("RECOAT_JOURNAL", scratch.temp.join(JOURNAL));
        let options = environment.0.entry("NODE_OPTIONS".into()).or_default();
        options.push(format!(" --require {}", json!(folder.join("command.cjs").to_string_lossy())));
    } else {
        environment.set_default("RECOAT_JOB", scratch.input.join(JOB));
    }
    Ok(())
}

pub struct NodeSuite {
    pub node: PathBuf,
    pub notes: Vec<String>,
    /// Each with its runner's own script, or the package manager.
    parts: Vec<(Part, PathBuf)>,
    errors: OutsideErrors,
}

impl NodeSuite {
    pub fn new(parts: Vec<(Part, PathBuf)>, access: &mut Access) -> Result<NodeSuite, Error> {
        // A version manager's shim needs the user's home, which the tests do not get.
        let is_shim = |folder: &PathBuf| folder.ends_with("shims") || folder.ends_with(".volta/bin");
        let mut candidates =
            host_path().into_iter().filter(|folder| !is_shim(folder)).map(|it| it.join("node"));
        let node = candidates.find(|path| path.is_file()).ok_or(Error::NoNode)?;
        if let Some(real) = access.follow(&node) {
            access.read(&real);
            access.read(&real.with_file_name("../lib"));
        }
        Ok(NodeSuite { node, notes: Vec::new(), parts, errors: OutsideErrors::default() })
    }

    /// Such as `jest`, or `jest, vitest` in a workspace whose packages differ.
    pub fn name(&self) -> String {
        let is_named = |(part, _): &&(Part, PathBuf)| {
            !part.is_preparation && (part.script.is_some() || part.excluded.is_empty())
        };
        let names: BTreeSet<&str> =
            self.parts.iter().filter(is_named).map(|(part, _)| runner_name(part)).collect();
        Vec::from_iter(names).join(", ")
    }

    pub fn run(
        &mut self,
        context: &Context,
        request: &Request,
        on_test: &mut dyn FnMut(&TestId, &TestOutcome),
    ) -> Result<SuiteOutcome, Error> {
        let Context { settings, host: Host::Native(native) } = context else { return Err(Error::NoNode) };
        let outcome = SuiteOutcome { complete: true, ..SuiteOutcome::default() };
        let mut run = Run { native, request, on_test, outcome, notes: &mut self.notes };
        let mut refusals = Vec::new();
        for (part, program) in self.parts.iter().filter(|(part, _)| is_asked_for(part, request.only)) {
            let Some(args) = arguments(part, settings) else { continue };
            refusals.extend(run.part(&self.node, part, program, args)?.map(|output| (part, output)));
            if !run.outcome.complete {
                return Ok(run.outcome);
            }
        }
        self.errors.judge(&mut run.outcome, request.only.is_none());
        // One package's broken settings must not keep the others' tests from speaking.
        for (part, output) in refusals {
            if !run.outcome.tests.keys().any(|id| path_of(id).is_some()) {
                return Err(Error::Usage { runner: runner_name(part).into(), output });
            }
            run.refuse(part, &output);
        }
        Ok(run.outcome)
    }
}

fn runner_name(part: &Part) -> &'static str {
    part.framework.map_or("script", Framework::name)
}

/// The id of a failure that belongs to none of a part's files. The driver forms it in the same way.
fn suite_id(part: &Part) -> TestId {
    if part.folder.is_empty() { WHOLE_SUITE.into() } else { format!("{WHOLE_SUITE}::[{}]", part.folder) }
}

fn is_asked_for(part: &Part, only: Option<&[TestId]>) -> bool {
    let may_hold = |id: &TestId| match path_of(id) {
        Some(path) => Path::new(&path).starts_with(&part.folder),
        None => id == WHOLE_SUITE || id.starts_with(&suite_id(part)),
    };
    only.is_none_or(|ids| ids.iter().any(|id| part.is_preparation || may_hold(id)))
}

/// The arguments for a part's program, or `None` if the user's arguments name only places outside its package.
fn arguments(part: &Part, settings: &Settings) -> Option<Vec<String>> {
    let (mut own, mut has_places, mut is_named) = (Vec::new(), false, false);
    for (index, arg) in
        settings.args.iter().enumerate().filter(|_| part.folder.is_empty() || !part.is_preparation)
    {
        let is_value =
            index > 0 && settings.args[index - 1].starts_with('-') && !settings.args[index - 1].contains('=');
        let path = Path::new(arg.trim_start_matches("./"));
        if part.folder.is_empty() || is_value || !settings.copy.join(path).exists() {
            own.push(arg.clone());
            continue;
        }
        // The user gives paths from the root, and the runner starts in its package.
        let inside = path.strip_prefix(&part.folder).ok();
        has_places = true;
        is_named |= inside.is_some() || arg == "." || Path::new(&part.folder).starts_with(path);
        own.extend(inside.and_then(Path::to_str).filter(|rest| !rest.is_empty()).map(String::from));
    }
    let first = match (&part.script, part.framework) {
        (Some(script), None) if own.is_empty() => vec!["run".into(), script.clone()],
        (Some(script), None) => vec!["run".into(), script.clone(), "--".into()],
        _ => part.step.args.clone(),
    };
    (is_named || !has_places).then(|| [first, own].concat())
}

/// One run of the suite, which gathers what its parts report.
struct Run<'a> {
    native: &'a Native,
    request: &'a Request<'a>,
    on_test: &'a mut dyn FnMut(&TestId, &TestOutcome),
    outcome: SuiteOutcome,
    notes: &'a mut Vec<String>,
}

impl Run<'_> {
    fn job(&self, part: &Part, program: &Path, args: Vec<String>) -> serde_json::Value {
        let (Native { sandbox, .. }, request) = (self.native, self.request);
        let program = if part.framework.is_some() { &sandbox.project().join(program) } else { program };
        json!({
            "runner": runner_name(part),
            "program": program.to_string_lossy(),
            "folder": part.folder,
            "excluded": part.excluded,
            "label": part.label,
            "script": part.script,
            "env": BTreeMap::from_iter(part.step.env.clone()),
            "options": part.step.options,
            "args": args,
            "only": request.only,
            "coverage": request.coverage,
            "timeout": request.test_timeout.as_secs_f64(),
            "cache": sandbox.access.modules.cache("jest").to_string_lossy(),
        })
    }

    /// Returns what the runner printed if it refused to run.
    fn part(
        &mut self,
        node: &Path,
        part: &Part,
        program: &Path,
        args: Vec<String>,
    ) -> Result<Option<String>, Error> {
        let input = &self.native.scratch.input;
        let job = self.job(part, program, args).to_string();
        fs::write(input.join(JOB), job).map_err(Error::io("write the test driver's job"))?;
        let argv = [node.to_owned(), input.join(DRIVER_FOLDER).join("main.cjs")].map(Into::into);
        let mut process = Box::new(Process::start(self.native, &argv, Link::Results)?);
        self.outcome.starts += 1;
        self.outcome.complete = false;
        let limit = self.request.test_timeout.max(Duration::from_secs(1)).saturating_mul(SILENT_LIMITS);
        let mut since = Instant::now();
        let (mut has_spoken, mut is_refused, mut has_passes, mut has_lines) = (false, false, false, false);
        let exit = loop {
            let progress = process.poll()?;
            for event in progress.lines.iter().filter_map(|line| serde_json::from_slice(line).ok()) {
                (since, has_spoken) = (Instant::now(), true);
                match event {
                    Event::Outcome(entry) => {
                        let (id, test) = entry.into_outcome();
                        has_passes |= test.status == Status::Passed;
                        has_lines |= !test.lines.is_empty();
                        self.record(id, test);
                    }
                    Event::Shared { lines } => {
                        has_lines |= !lines.is_empty();
                        merge(&mut self.outcome.shared_lines, lines);
                    }
                    Event::SharedObserved(observed) => self.outcome.shared_observed.merge(observed),
                    Event::Note { text } => self.note(text),
                    Event::Restart {} => self.outcome.starts += 1,
                    Event::Usage {} => is_refused = true,
                    Event::Done {} => self.outcome.complete = true,
                    _ => {}
                }
            }
            let is_over = progress.exit.is_some() || self.outcome.complete;
            if is_over || (self.request.stop)() || since.elapsed() > limit {
                break progress.exit;
            }
        };
        let printed = process.finish();
        let output = last_lines(&printed);
        self.outcome.output.push_str(&printed);
        if exit.is_some() && !has_spoken {
            return Err(Error::Node { node: node.into(), output });
        }
        self.outcome.has_coverage |= has_lines;
        if self.request.coverage && has_passes && !has_lines && !part.is_preparation {
            let place = if part.folder.is_empty() { String::new() } else { format!(" of {}", part.folder) };
            self.note(format!(
                "The tests{place} recorded no lines, so they vouch for no fix. Lines need a Node with its inspector, \
                 and a source map for each file that is transformed."
            ));
        }
        let has_no_tests =
            ["No tests found", "No test files found"].iter().any(|words| printed.contains(words));
        Ok((is_refused && !has_no_tests).then_some(output))
    }

    /// If two parts give one id, a pass does not replace a failure.
    fn record(&mut self, id: TestId, test: TestOutcome) {
        if self.outcome.tests.get(&id).is_none_or(|earlier| earlier.status != Status::Failed) {
            (self.on_test)(&id, &test);
            self.outcome.tests.insert(id, test);
        }
    }

    fn refuse(&mut self, part: &Part, output: &str) {
        let message = format!("{} refused to run: {output}", runner_name(part));
        let failure = Failure {
            stage: Stage::Import,
            kind: "Exit".into(),
            message,
            frames: Vec::new(),
            causes: Vec::new(),
            surroundings: Default::default(),
        };
        self.record(suite_id(part), TestOutcome::bare(Some(failure)));
    }

    fn note(&mut self, text: String) {
        if !self.notes.contains(&text) {
            self.notes.push(text);
        }
    }
}
