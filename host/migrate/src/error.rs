//! Why a migration cannot go on.

use std::io;
use std::path::Path;

use recoat_gate::Halt;
use recoat_model::IoError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Config(#[from] recoat_config::Error),
    #[error(transparent)]
    Project(#[from] recoat_project::Error),
    #[error(transparent)]
    Analysis(#[from] recoat_analysis::Error),
    #[error(transparent)]
    Unreadable(#[from] recoat_analysis::Unreadable),
    #[error(transparent)]
    Environment(#[from] recoat_environment::Error),
    #[error(transparent)]
    Runner(#[from] recoat_runner::Error),
    #[error(transparent)]
    BadAllow(#[from] recoat_runner::BadAllow),
    #[error("`require-isolation` is set, but this system does not offer: {}", missing.join(", "))]
    NotIsolated { missing: Vec<&'static str> },
    #[error(
        "{runner} {what}, so nothing can vouch for a fix; name the tests after `--` or with --test-cmd, \
         or pass --no-tests to keep only safe and required fixes{}",
        if complaint.is_empty() { String::new() } else { format!("\nIts last words were:\n{complaint}") }
    )]
    NoTests { runner: String, what: &'static str, complaint: String },
    #[error(
        "no test passes on {place} ({cause}), so none is known that ought to pass; mend that first, \
         or name an environment in which they pass"
    )]
    ReferenceFails { place: String, cause: String },
    #[error("`reference-python` would run the project natively; leave it out with --runner wasi")]
    ReferenceInWasmtime,
    #[error("--runner wasi can open only the project's copy; leave out --test-allow {0}")]
    OpeningInWasmtime(String),
    #[error("with --runner wasi, nothing of the project runs natively")]
    CommandInWasmtime,
    #[error("{0} is ignored or excluded")]
    Excluded(String),
    #[error("`{0}` is not selected; the user can name it with --select")]
    NotSelected(String),
    #[error("rules cannot run until the staged edits are settled")]
    EditsAreStaged,
    #[error("the plugin has no rule `{rule}`{hint}")]
    NoSuchRule { rule: String, hint: String },
    #[error("a fixture takes from=…, target=… and asked-for=false, not `{0}`")]
    BadFixtureHeader(String),
    #[error(transparent)]
    Io(#[from] IoError),
}

impl Error {
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| IoError { action, path: path.to_owned(), cause }.into()
    }
}

/// An interrupt or the time limit is no failure: the run ends with the best that it has verified.
pub(crate) fn halt(error: impl Into<Error>) -> Halt<Error> {
    match error.into() {
        Error::Environment(recoat_environment::Error::Stopped) => Halt::Stopped,
        error => Halt::Failed(error),
    }
}
