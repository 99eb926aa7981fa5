//! Finds and reads the files that `--plugins` names.

use std::fs;
use std::path::{Path, PathBuf};

use recoat_plugin::bundle_rules;
use recoat_registry::is_table;

use crate::disk;
use crate::error::Error;

/// The bytes of one plugin, not yet looked into.
pub(crate) struct PluginFile {
    pub path: PathBuf,
    /// A file name, which tells what kind of plugin it is.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Each file is a plugin. A folder gives its components and its tables, and its rule files as one more plugin.
pub(crate) fn read(paths: &[PathBuf]) -> Result<Vec<PluginFile>, Error> {
    let mut all = Vec::new();
    for path in paths {
        let is_folder = fs::metadata(path).map_err(Error::io("find the plugin", path))?.is_dir();
        let rules = bundle_rules(path).map_err(Error::RuleFiles)?;
        let files = match rules {
            _ if is_folder => [components(path)?, tables_in(path)?].concat(),
            Some(_) => Vec::new(),
            None => vec![path.clone()],
        };
        if files.is_empty() && rules.is_none() {
            return Err(Error::NoPluginIn(path.clone()));
        }
        for path in files {
            all.push(file(path)?);
        }
        all.extend(rules.map(|(name, bytes)| PluginFile { path: path.clone(), name, bytes }));
    }
    Ok(all)
}

fn file(path: PathBuf) -> Result<PluginFile, Error> {
    if !path.is_file() {
        return Err(Error::PluginIsNoFile(path));
    }
    let bytes = fs::read(&path).map_err(Error::io("read the plugin", &path))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(PluginFile { path, name, bytes })
}

/// Those in the folder, or else in its `dist`.
fn components(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let (found, dist) = (components_in(folder)?, folder.join("dist"));
    if found.is_empty() && dist.is_dir() { components_in(&dist) } else { Ok(found) }
}

fn components_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    with_extension(folder, "wasm")
}

/// The tables at the top of a folder, which may hold other TOML files too.
pub fn tables_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut tables = Vec::new();
    for path in with_extension(folder, "toml")? {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if !is_hidden && path.is_file() && disk::read(&path)?.is_some_and(|bytes| is_table(&bytes)) {
            tables.push(path);
        }
    }
    Ok(tables)
}

fn with_extension(folder: &Path, wanted: &str) -> Result<Vec<PathBuf>, Error> {
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut found: Vec<PathBuf> = listed.map_err(Error::io("list", folder))?;
    found.retain(|path| path.extension().is_some_and(|extension| extension == wanted));
    found.sort();
    Ok(found)
}
