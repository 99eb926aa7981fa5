//! The checks that a commit must pass: tests, linters and generated docs.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::plugins::Family;
use crate::toolchain::{self, Toolchain};
use crate::workspace::{self, cargo, root, run};
use crate::{node, ollama, python, structure, system};

pub fn test(arguments: &[&str]) -> Result<()> {
    system::prepare()?;
    python::interpreter()?;
    python::prepare_installers()?;
    ollama::prepare()?;
    node::install()?;
    let toolchain = Toolchain::find()?;
    Family::for_tests().write(&toolchain, &[])?;
    build_recoat()?;
    run(cargo().args(["test", "--workspace"]).args(arguments).env(toolchain::VARIABLE, &toolchain.folder))
}

/// Runs every linter, even after one has failed.
pub fn lint() -> Result<()> {
    system::prepare()?;
    let python = python::interpreter()?;
    let tool = |module: &str, arguments: &[&str]| {
        run(Command::new(&python).current_dir(root()).args(["-m", module]).args(arguments))
    };
    let outcomes = [
        ("rustfmt", run(cargo().args(["fmt", "--all", "--check"]))),
        ("clippy", run(cargo().args(["clippy", "--workspace", "--all-targets", "--", "-D", "warnings"]))),
        ("the map of the crates", structure::check()),
        ("the sandbox for macOS", macos()),
        ("ruff", tool("ruff", &["check", "."])),
        ("mypy", tool("mypy", &[])),
        ("mypy on plugins", python::check_plugins(&python)),
        ("eslint", node::tool("eslint", &["."])),
        ("tsc", node::tool("tsc", &[])),
    ];
    let mut failed = Vec::new();
    for (name, outcome) in outcomes {
        if let Err(error) = outcome {
            eprintln!("{error:#}");
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "these linters failed: {}", failed.join(", "));
    Ok(())
}

/// Compiles the code that a build on Linux leaves out. All of it is in the sandbox, which needs no C compiler.
pub fn macos() -> Result<()> {
    const TARGET: &str = "aarch64-apple-darwin";
    let toolchain = Toolchain::find()?;
    toolchain.add_target(TARGET)?;
    let mut check = toolchain.cargo();
    check.current_dir(root()).args([
        "rustc",
        "--profile=check",
        "--package=recoat-sandbox",
        "--target",
        TARGET,
    ]);
    // This is not the host's compiler, so it must not share the host's folder.
    run(check.arg("--target-dir").arg(workspace::target().join("macos")).args(["--", "-D", "warnings"]))
}

pub fn docs(check: bool) -> Result<()> {
    let program = build_recoat()?;
    for (name, arguments) in
        [("docs/rules.md", &["rules", "--format", "markdown"][..]), ("docs/recoat.schema.json", &["schema"])]
    {
        let mut recoat = Command::new(&program);
        // A home of its own keeps the developer's plugins and settings out of the page.
        recoat.current_dir(root()).env("RECOAT_HOME", workspace::target().join("docs-home"));
        let (page, path) = (workspace::output(recoat.args(arguments))?, root().join(name));
        if !check {
            workspace::write(&path, page.as_bytes())?;
        }
        ensure!(
            workspace::is_current(&path, page.as_bytes()),
            "{name} is out of date; run `cargo xtask docs` and commit"
        );
    }
    Ok(())
}

/// Selects what `cargo test --workspace` does, so that dependencies get the same features and are
/// built only once.
fn build_recoat() -> Result<PathBuf> {
    run(cargo().args(["build", "--workspace", "--tests", "--bin", "recoat"]))?;
    let target = env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into());
    Ok(root().join(target).join("debug/recoat"))
}
