//! Python's packages: those that an environment has, and those that a project asks for.

mod code;
mod deprecations;
mod environment;
mod installation;
mod library;
mod notes;
mod outline;
mod remarks;
mod requirements;

pub use code::{Code, Term, is_for_python2};
pub use environment::Environment;
pub use installation::{Installation, STANDARD_LIBRARY};
pub use outline::{Definition, Form, Outline};
pub use recoat_manifest::{Allowed, normalised};
pub(crate) use requirements::Requirements;
