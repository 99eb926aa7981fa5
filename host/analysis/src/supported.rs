//! The oldest Python that a project says it runs on.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError};

use recoat_manifest::{Error, Supported};
use recoat_project::Project;
use recoat_syntax::{Language, decode};

/// A major and a minor version of Python.
pub type Version = (u32, u32);

/// The version that a target such as `python3.12` names.
pub fn version_of_target(target: &str) -> Option<Version> {
    version(target.strip_prefix("python")?)
}

/// Reads each folder's manifests once, when a file below it is first asked about.
#[derive(Default)]
pub struct Declarations {
    by_folder: Mutex<HashMap<String, Option<Version>>>,
    /// A sentence on each manifest that could not be understood.
    notes: Mutex<BTreeSet<String>>,
}

impl Declarations {
    /// What the nearest folder above a path declares, of those that declare anything.
    pub fn oldest_python(&self, project: &Project, path: &str) -> Option<Version> {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let known = || self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(oldest) = known().get(folder) {
            return *oldest;
        }
        let above = || if folder.is_empty() { None } else { self.oldest_python(project, folder) };
        let holds = |name: &&str| project.exists(format!("{folder}/{name}").trim_start_matches('/'));
        // A tox.ini by itself makes no package, so the package around it has the say.
        let oldest = match self.declared_in(project, folder) {
            Some(tested) if !["pyproject.toml", "setup.cfg", "setup.py"].iter().any(holds) => {
                above().or(Some(tested))
            }
            declared => declared.or_else(above),
        };
        known().insert(folder.to_owned(), oldest);
        oldest
    }

    pub fn notes(&self) -> Vec<String> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    fn declared_in(&self, project: &Project, folder: &str) -> Option<Version> {
        let path = |name: &str| if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") };
        let text = |name: &str| Some(decode(&project.read(&path(name)).ok()?, Language::of(name)).ok()?.0);
        let note = |error: &Error| {
            let Error::Syntax { path, format, reason, .. } = error else { return };
            let note = format!(
                "{path} is not valid {format} ({reason}), so the Python that it declares is unknown."
            );
            self.notes.lock().unwrap_or_else(PoisonError::into_inner).insert(note);
        };
        let read = |name: &&str| Supported::read(&path(name), &text(name)?).inspect_err(note).ok();
        let names = ["pyproject.toml", "setup.cfg", "tox.ini", "setup.py"];
        Supported::oldest(&Vec::from_iter(names.iter().filter_map(read)))
    }
}

fn version(number: &str) -> Option<Version> {
    let leading_number = |part: &str| part.split(|sign: char| !sign.is_ascii_digit()).next()?.parse().ok();
    let mut parts = number.split('.').map(leading_number);
    Some((parts.next()??, parts.next().flatten().unwrap_or(0)))
}
