//! The JavaScript linters, which package-lock.json pins.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use crate::workspace::{self, root, run};

/// Runs one of them at the root, after installing them all if the pins have changed.
pub fn tool(name: &str, arguments: &[&str]) -> Result<()> {
    let modules = root().join("node_modules");
    let record = modules.join(".installed.json");
    let pins = fs::read(root().join("package-lock.json")).context("cannot read package-lock.json")?;
    if !workspace::is_current(&record, &pins) {
        eprintln!("Installing eslint and tsc");
        let install = ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
        run(Command::new("npm").current_dir(root()).args(install))
            .context("cannot install the JavaScript linters, which need npm and Node.js 20.19 or later")?;
        workspace::write(&record, &pins)?;
    }
    run(Command::new(modules.join(".bin").join(name)).current_dir(root()).args(arguments))
}
