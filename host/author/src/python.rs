//! Plugins in Python, which componentize-py snapshots together with an interpreter.

use std::path::Path;
use std::process::Command;

use include_dir::{Dir, include_dir};

use crate::embedded::{self, Files, listed};
use crate::staging::{self, SDK_FOLDER, Stage};
use crate::{Error, Kit, tool};

pub(crate) const KIT: Kit =
    Kit { name: "python", marker: "pyproject.toml", template: || listed("", &TEMPLATE), sdk, build };

static TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/python");
static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../sdk/python");
static PINS: Dir = include_dir!("$CARGO_MANIFEST_DIR/tools/python");

const REMEDY: &str = "install Python 3.9 or later, from https://www.python.org or as your system's python3 \
                      (on Debian and Ubuntu, with python3-venv)";

fn sdk() -> Files {
    [listed(SDK_FOLDER, &SDK), embedded::wit(&format!("{SDK_FOLDER}/wit"))].concat()
}

fn build(folder: &Path, tools: &Path) -> Result<Vec<u8>, Error> {
    let stage = Stage::new(folder, "plugin.py", &sdk())?;
    let installed =
        staging::installed(tools, "componentize-py", &listed("", &PINS), "venv/bin/python", install)?;
    let venv = installed.join("venv");

    let mut command = Command::new(venv.join("bin/componentize-py"));
    command.arg("--quiet").arg("--wit-path").arg(stage.sdk.join("wit"));
    command.args(["--world", "plugin", "componentize", "recoat_component", "--output", "plugin.wasm"]);
    // recoat_component.py knows these by their order.
    for path in [&stage.sdk, folder, &stage.scratch] {
        command.arg("--python-path").arg(path);
    }
    // Packages come from the plugin's own virtualenv, and never from one that happens to be active.
    let packages = Some(folder.join(".venv")).filter(|own| own.is_dir()).unwrap_or(venv);
    command.current_dir(&stage.scratch).env("VIRTUAL_ENV", packages).env("RUST_BACKTRACE", "0");
    tool::output(&mut command, REMEDY).map_err(|error| match stage.read("error.txt") {
        Ok(said) => Error::Failed { tool: "plugin.py".into(), reason: String::from_utf8_lossy(&said).into() },
        Err(_) => error,
    })?;
    stage.component()
}

fn install(folder: &Path) -> Result<(), Error> {
    let mut venv = Command::new("python3");
    tool::run(venv.current_dir(folder).args(["-m", "venv", "venv"]), REMEDY).map_err(
        |error| match error {
            Error::Failed { .. } => {
                Error::Missing { tool: "a Python with venv".into(), remedy: REMEDY.into() }
            }
            other => other,
        },
    )?;
    let mut pip = Command::new(folder.join("venv/bin/python"));
    pip.current_dir(folder).args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]);
    tool::run(pip.args(["--only-binary=:all:", "--requirement=requirements.txt"]), REMEDY)
}
