//! Runs the compilers and installers that a build needs.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::Error;

/// Shows on stderr all that the tool prints, as it goes. `remedy` says how to get a missing tool.
pub(crate) fn run(command: &mut Command, remedy: &str) -> Result<(), Error> {
    output(command.stdout(io::stderr()).stderr(Stdio::inherit()), remedy).map(drop)
}

/// Returns the tool's stdout. Unless `command` sends its stderr elsewhere, only a failure shows that.
pub(crate) fn output(command: &mut Command, remedy: &str) -> Result<String, Error> {
    let program = Path::new(command.get_program()).to_owned();
    let output = command.stdin(Stdio::null()).output().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => Error::Missing { tool: program.display().to_string(), remedy: remedy.into() },
        _ => Error::io("start", &program)(cause),
    })?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let reason = match String::from_utf8_lossy(&output.stderr).trim() {
        "" => format!("see its messages above ({})", output.status),
        said => said.to_owned(),
    };
    Err(Error::Failed { tool: program.file_name().unwrap_or_default().to_string_lossy().into(), reason })
}
