//! Scans and parses Python 2 and 3.

mod parse;
mod quick;
mod recent;
mod scan;
mod tokens;
mod word;

pub use parse::parse;
pub(crate) use parse::vocabulary;
pub use scan::{Function, ImportLine, Scan};
pub use tokens::nesting;
