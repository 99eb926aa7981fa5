//! Starts a program with as much isolation as the system offers.
//!
//! It knows no test framework. It also links no C, so that the lint step can compile it for macOS on any system.

mod access;
mod environment;
mod error;
mod isolation;
mod process;
mod program;
mod scratch;
mod settings;
mod system;

pub use access::{Access, Modules};
pub use environment::Environment;
pub use error::Error;
pub use isolation::Sandbox;
pub use process::{Link, Native, Process};
pub use program::{Exit, Lines, Program, Progress, Tail, describe_exit, last_lines};
pub use recoat_machine::{children, host_home, host_path};
pub use scratch::Scratch;
pub use settings::{Allow, BadAllow, Essential, Settings};
