//! Runs one command in the tests' sandbox.

use std::path::PathBuf;
use std::time::Duration;

use recoat_config::Workspace;
use recoat_model::SuiteOutcome;
use recoat_project::Scratch;
use recoat_runner::{Kind, Request, Runner, Settings};

use crate::error::Error;
use crate::suite::settings::{check_isolation, runner_settings};

pub fn run_command(
    workspace: &Workspace,
    scratch: &Scratch,
    python: Option<PathBuf>,
    argv: &[String],
    time_limit: Duration,
    stop: &dyn Fn() -> bool,
) -> Result<SuiteOutcome, Error> {
    let tests = runner_settings(workspace, scratch, python)?;
    if matches!(tests.kind, Kind::Wasi { .. }) {
        return Err(Error::CommandInWasmtime);
    }
    let kind = Kind::Command(argv.into());
    let mut runner = Runner::new(Settings { kind, args: Vec::new(), junit: None, lcov: None, ..tests })?;
    check_isolation(workspace, &runner.about())?;
    let request =
        Request { only: None, coverage: false, test_timeout: time_limit, shorter_timeouts: &[], stop };
    Ok(runner.run(&request, &mut |_, _| {})?)
}
