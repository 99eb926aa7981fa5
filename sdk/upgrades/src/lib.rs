//! What the rules of the built-in upgrades share: judging by versions, telling a library's objects, and common edits.

pub mod arguments;
pub mod bodies;
pub mod branches;
mod objects;
mod release;

pub use objects::{Class, Objects, is_or_inherits};
pub use release::Release;

/// What a rule's module usually needs.
pub mod prelude {
    pub use recoat_sdk::prelude::*;
    pub use recoat_sdk::python::classes::{self, last_name, name_of};
    pub use recoat_sdk::python::{Call, Method, Precedence, Str, Type, operand};

    pub use crate::{Class, Objects, Release, arguments, bodies, branches, is_or_inherits};
}
