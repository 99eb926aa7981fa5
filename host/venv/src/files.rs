//! The project's files as they would be after some changes.

use std::collections::BTreeMap;

use recoat_manifest::is_manifest;
use recoat_model::{FileResult, without_bom};
use recoat_project::Project;
use toml::Table;

use crate::error::Error;

pub const PYPROJECT: &str = "pyproject.toml";
pub const VERSION_FILE: &str = ".python-version";
/// If a project has several, the first counts.
pub const LOCKFILES: [&str; 4] = ["uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"];

/// Whether a file has a say in which Python and which packages the project's tests get.
pub fn is_dependency_file(path: &str) -> bool {
    let name = &path[folder_of(path).len()..];
    is_manifest(path) || LOCKFILES.contains(&name) || [VERSION_FILE, "uv.toml", "tox.ini"].contains(&name)
}

#[derive(Clone)]
pub struct Files<'a> {
    pub project: &'a Project,
    /// Every file that a walk finds.
    pub paths: Vec<String>,
    changes: BTreeMap<String, FileResult>,
}

impl<'a> Files<'a> {
    pub fn new(project: &'a Project) -> Result<Self, Error> {
        Ok(Self { project, paths: project.walk(&[], &[])?.files, changes: BTreeMap::new() })
    }

    pub fn with(&self, results: &[FileResult]) -> Self {
        let mut files = self.clone();
        results.iter().for_each(|result| files.put(&result.path, result.after.clone()));
        files
    }

    /// With these as its only dependency files.
    pub fn with_only(&self, dependency_files: &[(String, Vec<u8>)]) -> Self {
        let mut files = self.clone();
        self.paths.iter().filter(|path| is_dependency_file(path)).for_each(|path| files.put(path, None));
        dependency_files.iter().for_each(|(path, bytes)| files.put(path, Some(bytes.clone())));
        files
    }

    pub fn put(&mut self, path: &str, after: Option<Vec<u8>>) {
        if let Err(place) = self.paths.binary_search_by(|known| known.as_str().cmp(path)) {
            self.paths.insert(place, path.into());
        }
        let before = self.project.read(path).ok();
        self.changes.insert(path.into(), FileResult { path: path.into(), before, after, moved_from: None });
    }

    /// `None` if there is no such file.
    pub fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, Error> {
        match self.changes.get(path) {
            Some(change) => Ok(change.after.clone()),
            None if self.project.root().join(path).is_dir() || !self.project.exists(path) => Ok(None),
            None => Ok(Some(self.project.read(path)?)),
        }
    }

    pub fn has(&self, path: &str) -> bool {
        self.changes.get(path).map_or_else(|| self.project.exists(path), |change| change.after.is_some())
    }

    pub fn text(&self, path: &str) -> Result<Option<String>, Error> {
        let decoded = self.bytes(path)?.map(String::from_utf8).transpose();
        decoded.map_err(|_| unreadable(path, &"it is not UTF-8"))
    }

    /// A file that is not there reads as empty.
    pub fn toml(&self, path: &str) -> Result<Table, Error> {
        without_bom(&self.text(path)?.unwrap_or_default()).parse().map_err(|error| unreadable(path, &error))
    }

    /// How it differs from the project.
    pub fn changes(&self) -> Vec<FileResult> {
        self.changes.values().filter(|change| change.before != change.after).cloned().collect()
    }

    /// How it differs from an earlier state of itself.
    pub fn changes_since(&self, earlier: &Self) -> Result<Vec<FileResult>, Error> {
        let mut results = Vec::new();
        for change in self.changes.values() {
            let before = earlier.bytes(&change.path)?;
            if before != change.after {
                results.push(FileResult { before, ..change.clone() });
            }
        }
        Ok(results)
    }
}

pub fn unreadable(path: &str, reason: &dyn std::fmt::Display) -> Error {
    Error::Unreadable { path: path.into(), reason: reason.to_string().trim().into() }
}

/// With its closing slash, or empty at the root.
pub fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// The project path that `relative` names from `folder`, unless that is outside the project.
pub fn joined(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') || relative.contains("://") {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The value at a dotted key, such as `tool.uv.sources`.
pub fn at<'t>(table: &'t Table, keys: &str) -> Option<&'t toml::Value> {
    let mut keys = keys.split('.');
    let first = table.get(keys.next()?)?;
    keys.try_fold(first, |value, key| value.get(key))
}

/// The items of a value, if it is an array.
pub fn items(value: Option<&toml::Value>) -> &[toml::Value] {
    value.and_then(toml::Value::as_array).map_or(&[], Vec::as_slice)
}

/// The string under a key of a value.
pub fn string<'t>(value: &'t toml::Value, key: &str) -> Option<&'t str> {
    value.get(key)?.as_str()
}
