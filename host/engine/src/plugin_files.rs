//! Finds and reads the files that `--plugins` names.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Error;

/// The bytes of one plugin, not yet looked into.
pub(crate) struct PluginFile {
    pub path: PathBuf,
    /// A file name, which tells what kind of plugin it is.
    pub name: String,
    pub bytes: Vec<u8>,
}

pub(crate) fn read(paths: &[PathBuf]) -> Result<Vec<PluginFile>, Error> {
    let read = |path: PathBuf| {
        if !path.is_file() {
            return Err(Error::Setting(format!("the plugin {} is not a regular file", path.display())));
        }
        let bytes = fs::read(&path).map_err(Error::io("read the plugin", &path))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(PluginFile { path, name, bytes })
    };
    components(paths)?.into_iter().map(read).collect()
}

/// The files themselves, and the components in each folder or else in its `dist`.
fn components(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut all = Vec::new();
    for path in paths {
        if !fs::metadata(path).map_err(Error::io("find the plugin", path))?.is_dir() {
            all.push(path.clone());
            continue;
        }
        let inside = |folder: &Path| {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            let mut found: Vec<PathBuf> =
                entries.filter(|path| path.extension().is_some_and(|it| it == "wasm")).collect();
            found.sort();
            Some(found).filter(|found| !found.is_empty())
        };
        let empty =
            || Error::Setting(format!("there is no .wasm file in {} or its dist folder", path.display()));
        all.extend(inside(path).or_else(|| inside(&path.join("dist"))).ok_or_else(empty)?);
    }
    Ok(all)
}
