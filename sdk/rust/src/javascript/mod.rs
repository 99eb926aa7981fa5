//! Typed views of JavaScript's and TypeScript's syntax, and the reasoning that most of their rules share.

mod calls;
mod names;
mod package;
mod strings;

pub use calls::{Call, Method};
pub use names::{destructured, inner, is_function, meaning, outer};
pub use package::{Dependency, Package};
pub use strings::{quoted, string_value};
