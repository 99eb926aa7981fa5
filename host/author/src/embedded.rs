//! The files that the binary carries for authors, as relative paths with their bytes.

use std::fs;
use std::path::Path;

use include_dir::{Dir, DirEntry, include_dir};

use crate::Error;

pub(crate) type Files = Vec<(String, Vec<u8>)>;

/// What tools leave in a checkout, and no plugin should be given.
const LITTER: [&str; 5] = ["__pycache__", "node_modules", ".mypy_cache", ".ruff_cache", ".DS_Store"];

/// Every file in `folder`, under `prefix`, which may be empty. A final `.in` is dropped: it hides a
/// template such as `Cargo.toml.in` from the tools that search this repository for their own files.
pub(crate) fn listed(prefix: &str, folder: &Dir) -> Files {
    let mut files = Files::new();
    for entry in folder.entries() {
        let name = entry.path().file_name().unwrap_or_default().to_string_lossy();
        let path = if prefix.is_empty() { name.to_string() } else { format!("{prefix}/{name}") };
        match entry {
            _ if LITTER.contains(&&*name) => {}
            DirEntry::Dir(inner) => files.extend(listed(&path, inner)),
            DirEntry::File(file) => {
                files.push((path.strip_suffix(".in").unwrap_or(&path).to_owned(), file.contents().to_vec()));
            }
        }
    }
    files
}

/// The plugin contract, as `PREFIX/plugin.wit`.
pub(crate) fn wit(prefix: &str) -> Files {
    static WIT: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../wit/1.0.0");
    listed(prefix, &WIT)
}

/// Writes those files that differ, so that a compiler sees no change in the rest.
pub(crate) fn write(folder: &Path, files: &[(String, Vec<u8>)]) -> Result<(), Error> {
    for (path, bytes) in files {
        let path = folder.join(path);
        if fs::read(&path).is_ok_and(|present| present == *bytes) {
            continue;
        }
        let made = fs::create_dir_all(path.parent().unwrap_or(folder));
        made.and_then(|()| fs::write(&path, bytes)).map_err(Error::io("write", &path))?;
    }
    Ok(())
}
