//! Starts and builds plugins, in each language that has an SDK.

mod component;
mod embedded;
mod error;
mod folder;
mod js;
mod python;
mod rust;
mod staging;
mod start;
mod tool;

use std::path::Path;

pub use component::imports;
pub use error::Error;
pub use folder::Folder;
pub use start::{TABLE, start};

use crate::embedded::Files;

/// The first is the default.
const KITS: &[&Kit] = &[&rust::KIT, &python::KIT, &js::KIT];

/// All that differs between languages. Paths are relative to the plugin's folder.
pub(crate) struct Kit {
    /// The value of `--lang`.
    pub name: &'static str,
    /// The file that tells a folder's language.
    pub marker: &'static str,
    /// A new plugin with its README and .gitignore, but without fixtures. `{{name}}` in a text becomes its name.
    pub template: fn() -> Files,
    /// The vendored files, which `--update-sdk` writes again.
    pub sdk: fn() -> Files,
    /// Makes the component, manifest included. `tools` is a cache folder of the user's, for what
    /// the build installs. Both paths are absolute, and both folders exist.
    pub build: fn(folder: &Path, tools: &Path) -> Result<Vec<u8>, Error>,
}

/// The values of `--lang`, the default first.
pub fn languages() -> Vec<&'static str> {
    KITS.iter().map(|kit| kit.name).chain([TABLE]).collect()
}
