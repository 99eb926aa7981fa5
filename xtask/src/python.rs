//! The virtualenv in target/test-env, which the tests and the linters use.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::workspace::{self, run};

const REQUIREMENTS: &[&str] =
    &["mypy==2.5.0", "pytest==9.2.0", "pytest-cov==7.1.0", "pytest-xdist==3.9.0", "ruff==0.17.8"];

/// Makes or updates the virtualenv as needed, and returns its interpreter.
pub fn interpreter() -> Result<PathBuf> {
    let folder = workspace::target().join("test-env");
    let python = folder.join("bin/python");
    let has_pip =
        Command::new(&python).args(["-c", "import pip"]).output().is_ok_and(|ran| ran.status.success());
    if !has_pip {
        run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&folder))
            .context("cannot make a virtualenv; install Python 3.10 or later (on Debian, python3-venv)")?;
    }

    let record = folder.join("installed.txt");
    let wanted = REQUIREMENTS.join("\n");
    if !workspace::is_current(&record, wanted.as_bytes()) {
        eprintln!("Installing {}", REQUIREMENTS.join(" "));
        let pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
        run(Command::new(&python).args(pip).args(REQUIREMENTS))
            .context("cannot install the Python tools, which need PyPI and Python 3.10 or later")?;
        workspace::write(&record, wanted.as_bytes())?;
    }
    Ok(python)
}
