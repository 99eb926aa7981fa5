//! The seam through which a model works inside an upgrade.

use recoat_config::Workspace;
use recoat_migrate::{Error, Session};

/// What the two versions of a library say of something that the project uses and the new one has changed.
pub struct Remark {
    /// The word that the project's code spells.
    pub word: String,
    /// The files that use it.
    pub paths: Vec<String>,
    /// Both signatures, and the library's own notes.
    pub text: String,
}

/// Helps a session beyond its rules. `workspace` is the session's own.
pub trait Mender {
    /// Called before the rules run.
    fn advise<'a>(&'a self, session: &mut Session<'a>, workspace: &'a Workspace);

    /// Whether it proposes edits of its own.
    fn edits(&self) -> bool;

    /// Called if the rules leave tests failing.
    fn mend(&self, session: &mut Session, workspace: &Workspace, remarks: &[Remark]) -> Result<(), Error>;
}
