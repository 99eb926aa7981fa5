//! Runs the rules over a project's files. It runs no project code, and writes nothing but its cache and a baseline.

mod analyzer;
mod audit;
mod baseline;
mod error;
mod files;
mod port_record;
mod reserved;
mod supported;
mod suppression;
mod unchecked;

pub use analyzer::observed::{Answerer, Question, Topic};
pub use analyzer::{Analyzer, Checked, Purpose};
pub use audit::{audit, suggest_port};
pub use baseline::{apply_baseline, update_baseline};
pub use error::{Error, Unreadable};
pub use files::{Files, Original, Overlay, Unread};
pub use port_record::{files_of, record_port};
pub use reserved::packages::is_same_on_reference;
pub use suppression::DIRECTIVE;
