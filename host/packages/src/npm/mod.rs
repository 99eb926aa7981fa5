//! npm's packages: what package.json declares, and what node_modules or a lockfile has.

mod lockfiles;
mod manifest;
mod modules;

pub use manifest::{BadManifest, Manifest, SECTIONS, text};
pub use modules::Modules;
