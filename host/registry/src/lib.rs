//! Fetches, signs and publishes plugins.

mod error;
mod file;
#[cfg(test)]
mod fuzz;
mod git;
mod keys;
mod local;
mod oci;
mod source;
mod web;

use std::path::Path;

pub use self::error::Error;
pub use self::file::is_table;
pub use self::git::Repository;
pub use self::keys::{PublicKey, SecretKey};
pub use self::oci::{Artifact, Published, Release, publish};
pub use self::source::Source;

#[derive(Clone, Debug)]
pub struct Fetched {
    /// One safe path component that ends in .wasm, .yml, .yaml or .toml.
    pub file_name: String,
    pub bytes: Vec<u8>,
    /// Not yet verified.
    pub signature: Option<String>,
    /// Names the same bytes for ever, where the transport can. For a folder, the file that was found.
    pub resolved: Source,
}

/// Reads a plugin or a policy. A relative path starts at `base`.
pub fn fetch(source: &Source, base: &Path) -> Result<Fetched, Error> {
    match source {
        Source::Path(path) => local::fetch(path, base),
        Source::Url(url) => web::fetch(url),
        Source::Git(repository) => git::fetch(repository),
        Source::Oci(artifact) => oci::fetch(artifact),
    }
}
