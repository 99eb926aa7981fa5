//! Python 2 and 3.

mod builtins;
mod embedded;
mod imports;
mod scopes;
mod standard;
mod testing;
mod tidy;

pub use embedded::EmbeddedCode;
pub(crate) use embedded::embedded_code;
pub(crate) use imports::place_import;
pub(crate) use scopes::resolve;
pub(crate) use testing::{count_tests, evidence, touches_expected_value};
pub(crate) use tidy::tidy_imports;
