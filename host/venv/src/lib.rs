//! Python's environments: the one that a project has, the one that an upgrade gives it, and the files that say so.
//!
//! `needs` reads what the project asks for, `tools` runs uv and pip, and `update` rewrites manifests and lockfiles.

mod bump;
mod error;
mod files;
mod indexes;
mod installed;
mod interpreter;
mod least;
mod needs;
mod project;
mod releases;
mod request;
mod runnable;
mod tools;
mod update;
mod user;

pub use bump::Bump;
pub use error::{Error, Refusal};
pub use files::is_dependency_file;
pub use installed::PythonEnvironment;
pub use project::{Outdated, PythonProject};
pub use releases::Releases;
pub use request::{Moved, Request};
