//! Why npm's packages cannot be upgraded.

use crate::error::{Error, InstallFailure};

#[derive(Debug, thiserror::Error)]
pub enum NpmError {
    #[error(transparent)]
    Environment(#[from] Error),
    #[error(transparent)]
    Project(#[from] recoat_project::Error),
    #[error(transparent)]
    Install(#[from] InstallFailure),
    #[error(
        "the project is a member of the workspace {0}, whose lockfile an upgrade must change; run it there"
    )]
    InWorkspace(String),
    #[error("no package.json of the project names `{0}`")]
    Undeclared(String),
    #[error("{path} gets `{name}` from `{range}`, which is no range of versions that Recoat can move")]
    NoRange { path: String, name: String, range: String },
    #[error("cannot list the releases of `{name}`: {reason}")]
    Registry { name: String, reason: String },
    #[error("the registry has no release of `{name}` that matches `{range}`")]
    NoRelease { name: String, range: String },
    #[error("{holder} needs {needs} as a peer, not {version}, and no later release settles that")]
    Peer { holder: String, needs: String, version: String },
}

impl NpmError {
    /// Whether only this one upgrade cannot be had, so that others are still worth a try.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Install(_) | Self::NoRange { .. } | Self::NoRelease { .. } | Self::Peer { .. })
    }
}
