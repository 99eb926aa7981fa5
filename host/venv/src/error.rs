//! Why a Python environment cannot be had.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use recoat_model::IoError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Config(#[from] recoat_config::Error),
    #[error(transparent)]
    Project(#[from] recoat_project::Error),
    #[error(transparent)]
    Sandbox(#[from] recoat_sandbox::Error),
    #[error(transparent)]
    BadAllow(#[from] recoat_sandbox::BadAllow),
    #[error("the run ended early")]
    Stopped,
    #[error(transparent)]
    Manifest(#[from] recoat_manifest::Error),
    #[error("cannot {0} without leave to use the package index; pass --install")]
    NoPermission(String),
    #[error(
        "found no Python {0}.{1} on PATH, or among those of pyenv, uv, mise or asdf; install it, as with \
         `uv python install {0}.{1}`"
    )]
    NoSuchPython(u32, u32),
    #[error(transparent)]
    NoInterpreter(#[from] recoat_machine::NoInterpreter),
    #[error("cannot tell which version of Python {0} is; name another with --python")]
    UnknownVersion(String),
    #[error(
        "cannot make an environment for Python {0}.{1}; that takes Python 3.7 or later, which --python can name"
    )]
    TooOld(u32, u32),
    #[error("the project does not depend on {name}, and its environment does not have it{hint}")]
    NotADependency { name: String, hint: String },
    #[error("{0} comes from a URL, a repository or a path, so its version cannot be chosen")]
    NotFromIndex(String),
    #[error("{path} is not valid: {reason}")]
    Unreadable { path: String, reason: String },
    #[error(transparent)]
    Refused(Box<Refusal>),
    #[error(transparent)]
    Io(#[from] IoError),
}

impl Error {
    /// Whether only this upgrade is impossible, so that another may still be tried.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::Manifest(_) | Self::NotFromIndex(_))
    }

    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| IoError { action, path: path.to_owned(), cause }.into()
    }
}

/// An installer, a resolver or the tool of a lockfile has failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot {goal}. {tool} says: {reason}{advice}")]
pub struct Refusal {
    pub goal: String,
    pub tool: String,
    pub reason: String,
    /// Whole sentences, each after a space.
    pub advice: String,
    /// The normalised words of all that it said about the failure, which include the packages at fault.
    pub(crate) words: BTreeSet<String>,
    /// The package whose build failed, if that is what happened.
    pub(crate) unbuilt: Option<String>,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}
