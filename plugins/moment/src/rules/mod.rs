//! One module per rule.

pub mod date;
pub mod other_use;
pub mod package;
pub mod unused_import;
