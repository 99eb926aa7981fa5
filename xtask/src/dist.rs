//! Builds what a release ships: a wheel, and a tarball of the same binary.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::python;
use crate::workspace::{self, cargo, root, run};

/// Has a release build carry the built-in plugins as native code, which a first build without it writes.
pub fn with_native_code(build: &mut Command) -> Result<&mut Command> {
    let file = workspace::target().join("precompiled.bin");
    run(cargo().args(["run", "--release", "--bin", "recoat", "--", "plugin", "precompile"]).arg(&file))?;
    Ok(build.args(["--features", "precompiled"]).env("RECOAT_PRECOMPILED", file))
}

pub fn command() -> Result<()> {
    let (python, out) =
        (python::environment("dist-env", &["maturin==1.17.1"])?, workspace::target().join("dist"));
    if out.exists() {
        fs::remove_dir_all(&out).with_context(|| format!("cannot empty {}", out.display()))?;
    }
    let mut maturin = Command::new(python.with_file_name("maturin"));
    workspace::forget_own_package(&mut maturin);
    run(with_native_code(
        maturin.current_dir(root()).args(["build", "--release", "--strip", "--out"]).arg(&out),
    )?)?;

    let name = format!("recoat-{}-{}-{}", env!("CARGO_PKG_VERSION"), env::consts::ARCH, env::consts::OS);
    let (folder, program) = (out.join(&name), workspace::target().join("release/recoat"));
    for shell in ["bash", "zsh", "fish"] {
        let script = workspace::output(Command::new(&program).args(["completions", shell]))?;
        workspace::write(&folder.join(format!("completions/recoat.{shell}")), script.as_bytes())?;
    }
    let files = ["README.md", "SECURITY.md", "docs"].map(|name| root().join(name));
    run(Command::new("cp").arg("-R").arg(&program).args(files).arg(&folder))?;
    run(Command::new("tar").current_dir(&out).args([
        "--owner=0",
        "--group=0",
        "-czf",
        &format!("{name}.tar.gz"),
        &name,
    ]))?;
    fs::remove_dir_all(&folder).with_context(|| format!("cannot remove {}", folder.display()))?;
    workspace::entries(&out).iter().for_each(|file| println!("{}", file.display()));
    Ok(())
}
