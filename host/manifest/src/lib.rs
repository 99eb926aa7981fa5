//! Reads and edits the files in which a Python project declares what it needs.
//!
//! Text goes in and text comes out. An edit keeps comments, layout, a byte order mark and line ends. A path only chooses
//! the format, and one that names no other format is read as a requirements file, since `-r` may name anything.

mod add;
mod adopt;
mod allowed;
mod compiled;
mod contents;
mod declared;
mod error;
mod formats;
mod list;
mod marker;
mod moving;
mod range;
mod requirement;
mod source;
mod split;
mod supported;

pub use add::{add, start_list};
pub use adopt::adopt_python;
pub use allowed::Allowed;
pub use compiled::{Compiled, Compiler, is_compiled};
pub use declared::{Declared, Group, Include, Manifest};
pub use error::Error;
pub use formats::{declared, is_manifest, read};
pub use moving::{move_for_python, move_to, pins_oldest};
pub use range::Floor;
pub use requirement::{Requirement, normalised};
pub use supported::Supported;

/// A major and a minor version of Python.
pub type Python = (u32, u32);
