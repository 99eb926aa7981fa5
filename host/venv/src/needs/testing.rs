//! Tells which of a project's optional dependencies its tests need.

use std::collections::BTreeSet;

use recoat_config::RunnerChoice;
use recoat_environment::runner_config;
use recoat_manifest::{Group, normalised};

use crate::files::{Files, PYPROJECT, folder_of};
use crate::user::section;

/// How much reason there is to install a dependency. More comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Runtime,
    Tests,
    /// A general group for developers, which often holds what the tests need.
    Development,
    Other,
}

const TEST_WORDS: [&str; 7] = ["test", "tests", "testing", "unit", "unittest", "unittests", "pytest"];
const DEVELOPMENT_WORDS: [&str; 6] = ["dev", "devel", "develop", "development", "local", "ci"];

/// `extras` are those that the tests are known to be run with.
pub fn use_of(group: &Group, extras: &BTreeSet<String>) -> Use {
    let name = match group {
        Group::Runtime => return Use::Runtime,
        Group::Constraint => return Use::Other,
        Group::Extra(name) if extras.contains(&normalised(name)) => return Use::Tests,
        Group::Extra(name) | Group::Dev(name) => normalised(name),
    };
    // A name such as `test-oldest` or `test-gpu` is for a run other than the usual one.
    let is_general = |word| DEVELOPMENT_WORDS.contains(&word) || TEST_WORDS.contains(&word);
    if TEST_WORDS.contains(&name.as_str()) {
        Use::Tests
    } else if name.split('-').all(is_general) {
        Use::Development
    } else {
        Use::Other
    }
}

/// The extras that tox installs the project with.
pub fn tox_extras(files: &Files) -> Vec<String> {
    let entries = section(&files.text("tox.ini").ok().flatten().unwrap_or_default(), "testenv");
    let lines = entries.iter().filter(|(key, _)| key == "extras").flat_map(|(_, value)| value.lines());
    lines
        .filter(|line| !line.contains(':'))
        .flat_map(|line| line.split(','))
        .map(|name| normalised(name.trim()))
        .collect()
}

const RUNNER_FILES: [&str; 4] = ["pytest.ini", PYPROJECT, "setup.cfg", "tox.ini"];

/// The packages without which the runner would not start, whether or not a manifest names them.
pub fn runner_packages(files: &Files, runner: &RunnerChoice) -> Vec<&'static str> {
    if !needs_pytest(files, runner) {
        return Vec::new();
    }
    let mut settings = RUNNER_FILES
        .iter()
        .flat_map(|path| runner_config(path, &files.text(path).ok().flatten().unwrap_or_default()));
    let measures = settings.any(|line| line.split('#').next().is_some_and(|code| code.contains("--cov")));
    if measures { vec!["pytest", "pytest-cov"] } else { vec!["pytest"] }
}

fn needs_pytest(files: &Files, runner: &RunnerChoice) -> bool {
    let text = |path: &str| files.text(path).ok().flatten().unwrap_or_default();
    let is_configured = |path: &&str| files.has(path) && !runner_config(path, &text(path)).is_empty();
    let is_for_pytest = |path: &String| {
        let name = &path[folder_of(path).len()..];
        let is_test = name.ends_with(".py") && (name.starts_with("test") || name.ends_with("_test.py"));
        let is_plain_class =
            |line: &str| line.starts_with("class Test") && (!line.contains('(') || line.contains("(object)"));
        let shows_pytest = |line: &str| {
            ["def test", "async def test", "import pytest", "from pytest"]
                .iter()
                .any(|start| line.starts_with(start))
                || is_plain_class(line)
        };
        name == "conftest.py" || (is_test && text(path).lines().any(shows_pytest))
    };
    match runner {
        RunnerChoice::Pytest => true,
        RunnerChoice::Command(line) => line.contains("pytest"),
        RunnerChoice::Auto => RUNNER_FILES.iter().any(is_configured) || files.paths.iter().any(is_for_pytest),
        _ => false,
    }
}
