//! Why a plugin cannot be fetched, signed or published.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It never quotes the source, which may hold a secret.
    #[error("the source {0}")]
    Source(String),
    #[error(
        "the source holds a user name, password or token, and sources get committed; take it out, \
         and log in with a git credential helper, an ssh key or `docker login`"
    )]
    Credentials,
    #[error(
        "there is no .wasm, .yml or .yaml file in {0} or its dist folder, and no table; \
         run `recoat plugin build` there, or name the file"
    )]
    NoPlugin(String),
    #[error("{place}: {reason}")]
    Unusable { place: String, reason: String },
    #[error(transparent)]
    Net(#[from] recoat_net::Error),
    #[error("{0}")]
    Key(String),
    #[error("the signature {0}")]
    Signature(String),
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
}

impl Error {
    pub(crate) fn at(place: impl ToString, reason: impl Into<String>) -> Self {
        Self::Unusable { place: place.to_string(), reason: reason.into() }
    }

    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }
}
