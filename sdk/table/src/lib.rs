//! The format of change tables, which docs/tables.md describes. This crate has no I/O, and builds for the host
//! and for WebAssembly.
//!
//! ```
//! let table = recoat_table::Table::parse(
//!     r#"
//!     schema = 1
//!     name = "acme"
//!     package = "acme"
//!     change = [{ name = "acme.db.connect", to = "acme.store.open", removed = "2.0" }]
//!     "#,
//! )?;
//! assert_eq!(table.manifest()["rules"][0]["id"], "db-connect");
//! # Ok::<(), recoat_table::Error>(())
//! ```

mod change;
mod compile;
mod docs;
mod excerpt;
mod fields;
mod manifest;
pub mod names;
mod parse;
mod row;
pub mod template;
mod version;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

pub use change::{Change, Example, Grade, Kind, Only};
pub use compile::{in_word_order, word_order};
pub use excerpt::{Excerpt, HEADER_OPTION, Line, ROWS_OPTION};
pub use manifest::{JAVASCRIPT_MANIFESTS, PYTHON_MANIFESTS};
pub use version::Version;

/// The newest version of the format that this crate reads.
pub const SCHEMA: i64 = 1;
/// A longer table is refused before it is parsed.
pub const MOST_BYTES: usize = 1 << 20;
pub const MOST_ROWS: usize = 2000;

#[derive(Clone, Debug)]
pub struct Table {
    /// The plugin's name.
    pub name: String,
    /// The plugin's own version.
    pub version: String,
    pub description: String,
    pub guide: String,
    /// The package whose version decides, or `python` for the standard library.
    pub package: String,
    pub language: Language,
    pub changes: Vec<Change>,
    /// By id, each row as it travels in an [`Excerpt`].
    lines: HashMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Python,
    /// TypeScript too.
    JavaScript,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
}
