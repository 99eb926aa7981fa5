//! Resolves a source file's names, places its imports and says what a test must run of it.
//!
//! This crate knows languages and never rules. Everything about a [`Document`] beyond its text is
//! worked out on first use, because not parsing is what makes an audit fast.

mod document;
mod excess;
mod javascript;
mod marks;
mod names;
mod outline;
mod python;

pub use document::{Document, Evidence, PlacedImport};
pub use names::{Binding, BindingKind, Definition, Names};
pub use outline::Symbol;
pub use python::EmbeddedCode;
pub use recoat_parse::javascript::masked_script;
pub use recoat_parse::{
    DecodeError, Dialect, EncodeError, Encoding, Language, Node, SyntaxError, Tree, Vocabulary, decode,
};
