//! Turns a command's options into a runner's settings, and checks the sandbox that the runner gets.

use std::path::PathBuf;

use recoat_config::{RunnerChoice, Workspace};
use recoat_model::RunnerInfo;
use recoat_project::Scratch;
use recoat_runner::{Framework, Kind, Language, Settings};

use crate::error::Error;

pub fn runner_settings(
    workspace: &Workspace,
    scratch: &Scratch,
    python: Option<PathBuf>,
) -> Result<Settings, Error> {
    let options = &workspace.options;
    let kind = match options.runner.choice()? {
        RunnerChoice::Command(line) => Kind::command(line)?,
        RunnerChoice::Auto => Kind::Auto,
        RunnerChoice::Pytest => Kind::Pytest,
        RunnerChoice::Unittest => Kind::Unittest,
        RunnerChoice::Jest => Kind::JavaScript(Framework::Jest),
        RunnerChoice::Vitest => Kind::JavaScript(Framework::Vitest),
        RunnerChoice::Node => Kind::JavaScript(Framework::Node),
        RunnerChoice::Wasi { module } => Kind::Wasi {
            module: std::path::absolute(module).map_err(Error::io("find", module))?,
            cache: workspace.home.cache.join("compiled"),
        },
    };
    Ok(Settings {
        kind,
        language: workspace.prefers_javascript().then_some(Language::JavaScript),
        python,
        original: workspace.project.root().into(),
        copy: scratch.path().into(),
        shared: scratch.shared().into(),
        args: options.test_args.clone(),
        env: options.test_env.clone().into_iter().collect(),
        allow: options.test_allow.iter().map(|text| text.parse()).collect::<Result<_, _>>()?,
        junit: options.junit.clone(),
        lcov: options.lcov.clone(),
    })
}

/// Holds a runner to `require-isolation`.
pub fn check_isolation(workspace: &Workspace, runner: &RunnerInfo) -> Result<(), Error> {
    let lacking = runner.protections.iter().filter(|protection| !protection.in_force);
    let missing: Vec<&str> = lacking.map(|protection| protection.name).collect();
    if workspace.options.require_isolation && !missing.is_empty() {
        return Err(Error::NotIsolated { missing });
    }
    Ok(())
}
