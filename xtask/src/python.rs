//! The virtualenvs of the tests, the linters and the other chores.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::workspace::{self, root, run};

const REQUIREMENTS: &[&str] = &[
    "bandit==1.9.4",
    "mcp==2.4.1",
    "pre-commit==4.7.0",
    "schemathesis==4.32.5",
    "mypy==2.5.0",
    "pytest==9.2.0",
    "pytest-cov==7.1.0",
    "pytest-xdist==3.9.0",
    "ruff==0.17.8",
];
/// The tools that write the lockfiles of the projects under test.
const INSTALLERS: &[&str] = &["pip-tools==7.7.0", "poetry==2.5.4", "uv==0.14.0"];
/// What `recoat plugin build` installs.
const BUILD_REQUIREMENTS: &str = include_str!("../../host/author/tools/python/requirements.txt");

/// The interpreter of the tests and the linters.
pub fn interpreter() -> Result<PathBuf> {
    environment("test-env", &Vec::from_iter(REQUIREMENTS.iter().copied().chain(BUILD_REQUIREMENTS.lines())))
}

/// They have a virtualenv to themselves, so that a test can leave them off its `PATH`.
pub fn prepare_installers() -> Result<()> {
    environment("test-installers", INSTALLERS).map(drop)
}

/// Makes or updates a virtualenv in target/, and returns its interpreter.
pub fn environment(name: &str, requirements: &[&str]) -> Result<PathBuf> {
    let folder = workspace::target().join(name);
    let python = folder.join("bin/python");
    let has_pip =
        Command::new(&python).args(["-c", "import pip"]).output().is_ok_and(|ran| ran.status.success());
    if !has_pip {
        run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&folder))
            .context("cannot make a virtualenv; install Python 3.10 or later (on Debian, python3-venv)")?;
    }

    let record = folder.join("installed.txt");
    let wanted = requirements.join("\n");
    if !workspace::is_current(&record, wanted.as_bytes()) {
        eprintln!("Installing {}", requirements.join(" "));
        let pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
        run(Command::new(&python).args(pip).args(requirements))
            .context("cannot install the Python tools, which need PyPI and Python 3.10 or later")?;
        workspace::write(&record, wanted.as_bytes())?;
    }
    Ok(python)
}

/// Type-checks the SDK against the contract's real bindings, and then each plugin, since all have a `plugin.py`.
pub fn check_plugins(python: &Path) -> Result<()> {
    let bindings = workspace::target().join("python-bindings");
    // componentize-py does not overwrite.
    if bindings.exists() {
        fs::remove_dir_all(&bindings).with_context(|| format!("cannot remove {}", bindings.display()))?;
    }
    let mut generate = Command::new(python.with_file_name("componentize-py"));
    run(generate.current_dir(root()).args(["-d", "wit/1.0.0", "-w", "plugin", "bindings"]).arg(&bindings))?;

    let examples = workspace::entries(&root().join("examples/plugins"));
    let examples = examples.into_iter().filter(|folder| folder.join("plugin.py").exists());
    let own = ["sdk/python", "host/author/templates/python", "tests/probes"].map(PathBuf::from);
    own.into_iter().chain(examples).try_for_each(|folder| {
        run(Command::new(python)
            .current_dir(root())
            .args(["-m", "mypy", "--python-version=3.14"])
            .arg(folder))
    })
}
