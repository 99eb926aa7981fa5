//! Plugins in JavaScript, which are bundled and then snapshotted by jco together with an engine.

use std::path::Path;
use std::process::Command;

use include_dir::{Dir, include_dir};

use crate::embedded::{self, Files, listed};
use crate::staging::{self, SDK_FOLDER, Stage};
use crate::{Error, Kit, tool};

pub(crate) const KIT: Kit =
    Kit { name: "js", marker: "package.json", template: || listed("", &TEMPLATE), sdk, build };

static TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/js");
static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../sdk/js");
static PINS: Dir = include_dir!("$CARGO_MANIFEST_DIR/tools/js");

const REMEDY: &str = "install Node.js 20.19, 22.12 or later, with npm, from https://nodejs.org";

fn sdk() -> Files {
    [listed(SDK_FOLDER, &SDK), embedded::wit(&format!("{SDK_FOLDER}/wit"))].concat()
}

fn build(folder: &Path, tools: &Path) -> Result<Vec<u8>, Error> {
    let stage = Stage::new(folder, "plugin.js", &sdk())?;
    let version = tool::output(Command::new("node").arg("--version"), REMEDY)?;
    if !is_recent(&version) {
        return Err(Error::Invalid(format!("Node.js {} is too old for jco; {REMEDY}", version.trim())));
    }
    let installed = staging::installed(tools, "jco", &listed("", &PINS), "node_modules/.bin/jco", install)?;

    let mut node = Command::new("node");
    node.arg(installed.join("build.js")).args([folder, &stage.sdk, &stage.scratch]).env("NO_COLOR", "1");
    tool::output(&mut node, REMEDY).map_err(|error| match error {
        Error::Failed { reason, .. } => Error::Failed { tool: "the build".into(), reason },
        other => other,
    })?;
    stage.component()
}

/// npm would quietly leave out the bundler's native part on an older one.
fn is_recent(version: &str) -> bool {
    let mut numbers = version.trim_start_matches('v').split('.').map(|number| number.parse::<u32>().ok());
    matches!(
        (numbers.next().flatten(), numbers.next().flatten()),
        (Some(20), Some(19..)) | (Some(22), Some(12..)) | (Some(23..), _)
    )
}

fn install(folder: &Path) -> Result<(), Error> {
    let mut npm = Command::new("npm");
    npm.current_dir(folder).args(["ci", "--ignore-scripts", "--include=optional", "--no-audit", "--no-fund"]);
    tool::run(npm.arg("--loglevel=error"), REMEDY)
}
