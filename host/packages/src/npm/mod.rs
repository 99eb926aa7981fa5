//! npm's packages: what package.json declares, and what node_modules or a lockfile has.

mod library;
mod lockfiles;
mod manifest;
mod modules;
mod notes;
mod resolver;

pub(crate) use library::Installed;
pub use manifest::{BadManifest, Manifest, SECTIONS, text};
pub use modules::Modules;
