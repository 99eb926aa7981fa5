//! Runs a test suite in isolation and reports each test and each line it ran.

mod advice;
mod command;
mod error;
mod events;
mod journal;
mod node;
mod python;
mod runner;
mod settings;

pub use error::Error;
pub use events::{WHOLE_SUITE, path_of};
pub use recoat_sandbox::{Allow, BadAllow};
pub use runner::Runner;
pub use settings::{Framework, Kind, Language, Request, Settings};
