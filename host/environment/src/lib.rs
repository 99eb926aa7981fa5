//! Gives tests the dependencies that a set of changes names, and the patch its lockfiles.

mod configuration;
mod dependencies;
mod error;
mod install;
mod npm;
mod python;

pub use configuration::{manifest_error, runner_config};
pub use dependencies::{Dependencies, Environment};
pub use error::{Error, InstallFailure};
pub use install::login_in;
pub use npm::error::NpmError;
pub use npm::project::{NodeEnvironment, NpmBump, NpmProject};
pub use npm::range::allows as npm_allows;
pub use python::absent_package;
