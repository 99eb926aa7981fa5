//! Reads the lockfiles of npm, pnpm and Yarn.

use std::sync::Arc;

use recoat_project::Project;
use serde_json::{Value, json};

use crate::folder::folders_above;
use crate::memo::Memo;

#[derive(Default)]
pub(super) struct Lockfiles {
    /// By path. One that is missing or does not parse is null.
    read: Memo<Arc<Value>>,
}

impl Lockfiles {
    /// A dependency's entry in the lockfile nearest to the file at `path`.
    pub fn entry(&self, project: &Project, path: &str, name: &str) -> Option<Value> {
        folders_above(path).find_map(|root| {
            let open = |file: &str| {
                let path = format!("{root}{file}");
                self.read.get(&path, || Arc::new(parse(project, &path).unwrap_or_default()))
            };
            let npm = open("package-lock.json");
            let mut homes = folders_above(&path[root.len()..]);
            if let Some(entry) =
                homes.find_map(|home| npm["packages"].get(format!("{home}node_modules/{name}")))
            {
                return Some(entry.clone());
            }
            sole_entry(&open("pnpm-lock.yaml")["packages"], name)
                .or_else(|| sole_entry(&open("yarn.lock"), name))
        })
    }
}

fn parse(project: &Project, path: &str) -> Option<Value> {
    let bytes = project.read(path).ok()?;
    if path.ends_with(".json") {
        serde_json::from_slice(&bytes).ok()
    } else {
        serde_saphyr::from_slice(&bytes).ok()
    }
}

/// The entry under a key such as `name@1.2.3`, unless several releases are locked and it could be any of them.
fn sole_entry(entries: &Value, name: &str) -> Option<Value> {
    let mut found = entries.as_object()?.iter().filter_map(|(key, entry)| {
        let release = key.trim_start_matches('/').strip_prefix(name)?.strip_prefix('@')?;
        Some((release, entry.as_object()?))
    });
    let (release, entry) = found.next().filter(|_| found.next().is_none())?;
    let mut entry = entry.clone();
    // pnpm has the version only in the key, before any peers in parentheses.
    entry.entry("version").or_insert_with(|| json!(release.split('(').next()));
    Some(entry.into())
}
