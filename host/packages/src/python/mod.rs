//! Python's packages: those that an environment has, and those that a project asks for.

mod allowed;
mod environment;
mod requirements;

pub use allowed::{Allowed, normalised};
pub use environment::Environment;
pub(crate) use requirements::Requirements;
