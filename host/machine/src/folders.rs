//! The user's own folders, and ways to look into a folder that cannot fail or hang.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The user's own `PATH`. Unlike the one in the settings, no project can have written it.
pub fn host_path() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

pub fn host_home() -> Option<PathBuf> {
    env::home_dir()?.canonicalize().ok()
}

/// A folder's entries in order, or none if it cannot be read.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The text of a small regular file. Anything else, such as a link to a device, reads as empty.
pub fn read_text(path: &Path) -> String {
    let is_small = path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() < 1 << 20);
    is_small.then(|| fs::read_to_string(path).ok()).flatten().unwrap_or_default()
}
