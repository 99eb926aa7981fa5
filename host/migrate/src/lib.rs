//! Weaves fixes together, guards them, and lets the gate try them on a project's tests. It writes nothing to the project.

mod assemble;
mod borrowed;
mod decision;
mod error;
mod fixtures;
mod guard;
mod live_findings;
mod mending;
mod probing;
mod session;
mod suite;
mod trials;
mod upgrades;
mod warnings;

pub use error::Error;
pub use fixtures::{CaseResult, Tester};
pub use session::Session;
pub use session::finish::Handover;
pub use session::proposal::{Author, Failing, Proposal, Replacement, Verdict};
