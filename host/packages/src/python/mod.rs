//! Python's packages: those that an environment has, and those that a project asks for.

mod deprecations;
mod environment;
mod library;
mod notes;
mod requirements;

pub use environment::Environment;
pub use recoat_manifest::{Allowed, normalised};
pub(crate) use requirements::Requirements;
