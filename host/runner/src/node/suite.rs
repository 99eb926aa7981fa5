//! Runs the JavaScript driver, which watches the runner and starts it again where need be.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use recoat_model::{SuiteOutcome, TestId, TestOutcome};
use serde_json::json;

use super::script::Step;
use crate::environment::{Environment, host_path};
use crate::events::{Event, merge};
use crate::process::{Link, Process};
use crate::program::{Program, last_lines};
use crate::runner::{Context, Host};
use crate::sandbox::Access;
use crate::scratch::Scratch;
use crate::{Error, Framework, Request};

macro_rules! driver_files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../driver/node/", $name)))),*] };
}

const DRIVER: [(&str, &str); 13] = driver_files![
    "command.cjs",
    "commands.cjs",
    "failure.cjs",
    "jest.cjs",
    "job.cjs",
    "ledger.cjs",
    "lines.cjs",
    "main.cjs",
    "node-test.cjs",
    "positions.cjs",
    "report.cjs",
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
        let options = environment.0.entry("NODE_OPTIONS".into()).or_default();
        options.push(format!(" --require {}", json!(folder.join("command.cjs").to_string_lossy())));
    } else {
        environment.set_default("RECOAT_JOB", scratch.input.join(JOB));
    }
    Ok(())
}

pub struct NodeSuite {
    pub framework: Framework,
    pub node: PathBuf,
    pub notes: Vec<String>,
    step: Step,
    program: PathBuf,
}

impl NodeSuite {
    pub fn new(
        (framework, step, program): (Framework, Step, PathBuf),
        environment: &mut Environment,
        access: &mut Access,
    ) -> Result<NodeSuite, Error> {
        // A version manager's shim needs the user's home, which the tests do not get.
        let is_shim = |folder: &PathBuf| folder.ends_with("shims") || folder.ends_with(".volta/bin");
        let mut candidates =
            host_path().into_iter().filter(|folder| !is_shim(folder)).map(|it| it.join("node"));
        let node = candidates.find(|path| path.is_file()).ok_or(Error::NoNode)?;
        if let Some(real) = access.follow(&node) {
            access.read(&real);
            access.read(&real.with_file_name("../lib"));
        }
        // As under a package manager, the script's own variables have the last word.
        environment.0.extend(step.env.iter().map(|(name, value)| (name.into(), value.into())));
        Ok(NodeSuite { framework, node, notes: Vec::new(), step, program })
    }

    pub fn run(
        &mut self,
        context: &Context,
        request: &Request,
        on_test: &mut dyn FnMut(&TestId, &TestOutcome),
    ) -> Result<SuiteOutcome, Error> {
        let Context { settings, host: Host::Native(native) } = context else { return Err(Error::NoNode) };
        let mut outcome = SuiteOutcome { has_coverage: request.coverage, ..SuiteOutcome::default() };
        if request.only.is_some_and(<[_]>::is_empty) {
            return Ok(SuiteOutcome { complete: true, ..outcome });
        }
        let job = json!({
            "runner": self.framework.name(),
            "program": native.sandbox.project().join(&self.program).to_string_lossy(),
            "options": self.step.options,
            "args": ([&self.step.args[..], &settings.args].concat()),
            "only": request.only,
            "coverage": request.coverage,
            "timeout": request.test_timeout.as_secs_f64(),
            "cache": native.sandbox.access.modules.cache("jest").to_string_lossy(),
        });
        let input = &native.scratch.input;
        fs::write(input.join(JOB), job.to_string()).map_err(Error::io("write the test driver's job"))?;
        let argv = [self.node.clone(), input.join(DRIVER_FOLDER).join("main.cjs")].map(Into::into);
        let mut process = Box::new(Process::start(native, &argv, Link::Results)?);
        outcome.starts = 1;
        let limit = request.test_timeout.max(Duration::from_secs(1)).saturating_mul(SILENT_LIMITS);
        let (mut since, mut is_refused) = (Instant::now(), false);
        let exit = loop {
            let progress = process.poll()?;
            for event in progress.lines.iter().filter_map(|line| serde_json::from_slice(line).ok()) {
                since = Instant::now();
                match event {
                    Event::Outcome(entry) => {
                        let (id, test) = entry.into_outcome();
                        on_test(&id, &test);
                        outcome.tests.insert(id, test);
                    }
                    Event::Shared { lines } => merge(&mut outcome.shared_lines, lines),
                    Event::Note { text } if !self.notes.contains(&text) => self.notes.push(text),
                    Event::Restart {} => outcome.starts += 1,
                    Event::Usage {} => is_refused = true,
                    Event::Done {} => outcome.complete = true,
                    _ => {}
                }
            }
            if progress.exit.is_some() || outcome.complete || (request.stop)() || since.elapsed() > limit {
                break progress.exit;
            }
        };
        outcome.output = process.finish();
        let output = last_lines(&outcome.output);
        if is_refused && !["No tests found", "No test files found"].iter().any(|it| output.contains(it)) {
            return Err(Error::Usage { runner: self.framework.name().into(), output });
        } else if exit.is_some() && !outcome.complete && outcome.tests.is_empty() {
            return Err(Error::Node { node: self.node.clone(), output });
        }
        Ok(outcome)
    }
}
