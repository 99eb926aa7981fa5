//! A change to a project: the one form in which anything reaches the guard and the gate.

use serde::{Deserialize, Serialize};

use crate::{Attributes, Span};

/// Applied whole or not at all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Change {
    pub files: Vec<FileEdits>,
    pub operations: Vec<FileOperation>,
}

/// What a change does inside one file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileEdits {
    pub path: String,
    /// In order, and none overlaps another.
    pub edits: Vec<Edit>,
    /// The imports that the new text relies on.
    pub uses: Vec<ImportUse>,
    /// Imports to remove if the kept edits leave them unused.
    pub drops: Vec<Import>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

/// A module, or one name in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Import {
    pub module: String,
    pub name: Option<String>,
    pub attributes: Attributes,
}

/// How a file comes by an import that an edit refers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ImportUse {
    /// The file already imports it, here.
    Present(Span),
    /// This insertion adds it. Changes that need the same import share one.
    Added(Edit),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum FileOperation {
    Create { path: String, text: String },
    Move { from: String, to: String },
    Delete { path: String },
}

impl FileOperation {
    pub fn paths(&self) -> Vec<&str> {
        match self {
            Self::Create { path, .. } | Self::Delete { path } => vec![path],
            Self::Move { from, to } => vec![from, to],
        }
    }
}

/// What a set of changes comes to for one path, in the bytes that belong on disk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileResult {
    pub path: String,
    /// The bytes that were read, or `None` if the path is new.
    pub before: Option<Vec<u8>>,
    /// The bytes to write, or `None` if the path goes away.
    pub after: Option<Vec<u8>>,
    /// For the new path of a moved file: the old path, whose mode it takes.
    pub moved_from: Option<String>,
}

impl FileResult {
    /// What `earlier` and then `later` come to together, in order of path.
    pub fn chain(earlier: &[Self], later: &[Self]) -> Vec<Self> {
        let mut all = earlier.to_vec();
        for file in later {
            match all.iter_mut().find(|known| known.path == file.path) {
                Some(known) => known.after.clone_from(&file.after),
                None => all.push(file.clone()),
            }
        }
        all.retain(|file| file.before != file.after);
        all.sort_by(|a, b| a.path.cmp(&b.path));
        all
    }

    /// What leads from the files with `from` to the files with `to`, where both start from the same files.
    pub fn between(from: &[Self], to: &[Self]) -> Vec<Self> {
        let undone =
            |file: &Self| Self { before: file.after.clone(), after: file.before.clone(), ..file.clone() };
        Self::chain(&Vec::from_iter(from.iter().map(undone)), to)
    }
}
