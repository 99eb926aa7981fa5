//! Why a plugin cannot be started or built.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("cannot find {tool}; {remedy}")]
    Missing { tool: String, remedy: String },
    /// A tool ran and failed. `reason` is what it said, or where that can be read.
    #[error("{tool} failed: {reason}")]
    Failed { tool: String, reason: String },
    /// A cause and its remedy.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }
}
