//! What a plugin can be shown: source files, the project around them, and facts about it.

use std::sync::Arc;

use recoat_model::Span;
use recoat_syntax::Document;

#[derive(Debug)]
pub struct Source {
    pub path: String,
    pub module: String,
    pub is_test: bool,
    /// The text is to be judged as it will run on the target, whatever old syntax is left in it.
    pub on_target: bool,
    pub document: Document,
}

impl Source {
    /// The file without the bodies of the functions that touch no mark, if there are any.
    pub fn abridged(&self, marks: Vec<Span>) -> Option<Self> {
        let document = self.document.abridged(marks)?;
        Some(Self { path: self.path.clone(), module: self.module.clone(), document, ..*self })
    }
}

/// A project as some set of changes leaves it.
pub trait Snapshot: Send + Sync {
    /// The project's own regular files, sorted. None is protected, ignored or a symlink.
    fn paths(&self) -> &[String];

    fn open(&self, path: &str) -> Result<Arc<Source>, String>;

    /// Why no plugin may ask for this path, whatever it was granted.
    fn check_readable(&self, path: &str) -> Result<(), String>;

    /// Why a change may not touch this path, whatever its plugin was granted.
    fn check_writable(&self, path: &str) -> Result<(), String>;
}

/// Gives the paths and values that a plugin's survey has under a key, or `None` if that has yet to run.
pub type Facts = dyn Fn(&str) -> Option<Vec<(String, String)>> + Send + Sync;
