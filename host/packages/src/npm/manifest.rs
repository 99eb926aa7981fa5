//! The dependencies that one package.json declares.

use std::collections::BTreeMap;

use recoat_model::bytes_without_bom;
use recoat_project::Project;
use serde_json::{Map, Value};

pub const SECTIONS: [&str; 4] =
    ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

pub struct Manifest {
    pub path: String,
    /// Each dependency's range, from the first section that names it.
    pub ranges: BTreeMap<String, String>,
}

#[derive(Debug, thiserror::Error)]
pub enum BadManifest {
    #[error(transparent)]
    Unreadable(#[from] recoat_project::Error),
    #[error("{path} is not valid: {cause}")]
    Invalid { path: String, cause: serde_json::Error },
}

impl Manifest {
    pub fn read(project: &Project, path: &str) -> Result<Self, BadManifest> {
        let object = read_object(project, path)?;
        let sections = SECTIONS.iter().rev().filter_map(|section| object.get(*section)?.as_object());
        let ranges = sections.flatten().filter_map(|(name, range)| Some((name.clone(), text(range)?)));
        Ok(Self { path: path.to_owned(), ranges: ranges.collect() })
    }
}

pub(super) fn read_object(project: &Project, path: &str) -> Result<Map<String, Value>, BadManifest> {
    serde_json::from_slice(bytes_without_bom(&project.read(path)?))
        .map_err(|cause| BadManifest::Invalid { path: path.to_owned(), cause })
}

/// A version or a range. YAML reads one such as `16.8` as a number.
pub fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| value.as_number().map(ToString::to_string))
}
