//! Python's packages: those that an environment has, and those that a project asks for.

mod allowed;
mod deprecations;
mod environment;
mod library;
mod notes;
mod requirements;

pub use allowed::{Allowed, normalised};
pub use environment::Environment;
pub(crate) use requirements::Requirements;
