//! Reads what is installed in an environment from its metadata. No code runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use recoat_machine::{Layout, children, read_text};
use recoat_manifest::{Python, Requirement, normalised};

use crate::error::Error;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PythonEnvironment {
    /// Its interpreter.
    pub python: PathBuf,
    pub version: Python,
    /// Each package's version, by its normalised name.
    pub packages: BTreeMap<String, String>,
}

impl PythonEnvironment {
    pub fn of(python: &Path) -> Result<Self, Error> {
        let version = version_of(python)?;
        let packages = distributions(python).into_iter().map(|(name, found)| (name, found.version)).collect();
        Ok(Self { python: python.into(), version, packages })
    }
}

pub fn version_of(python: &Path) -> Result<Python, Error> {
    Layout::of(python).version().ok_or_else(|| Error::UnknownVersion(python.display().to_string()))
}

pub struct Distribution {
    pub version: String,
    pub requires: Vec<Requirement>,
    /// The Pythons that it runs on, such as `>=3.10`.
    pub pythons: String,
    /// Whether it came as a published wheel that serves only some systems or Pythons.
    pub is_native: bool,
    pub origin: Origin,
}

#[derive(PartialEq, Eq)]
pub enum Origin {
    Index,
    /// A repository at its commit, or an archive.
    Url(String),
    Folder(PathBuf),
}

/// By normalised name.
pub fn distributions(python: &Path) -> BTreeMap<String, Distribution> {
    // Of two with one name, the one in the earlier folder is imported.
    let sites = Layout::of(python).sites().into_iter().rev();
    sites.flat_map(|site| children(&site)).filter_map(|entry| read(&entry)).collect()
}

fn read(entry: &Path) -> Option<(String, Distribution)> {
    let metadata = match entry.extension()?.to_str()? {
        "dist-info" => read_text(&entry.join("METADATA")),
        "egg-info" => read_text(&entry.join("PKG-INFO")) + &read_text(entry),
        _ => return None,
    };
    let is_native = |tag: &str| {
        let is_pure = tag.starts_with("py") && tag.ends_with("-none-any");
        // A wheel that was built on this machine has a plain `linux` tag.
        !is_pure && !tag.contains("-linux_")
    };
    let distribution = Distribution {
        version: headers(&metadata, "Version").next()?.into(),
        requires: headers(&metadata, "Requires-Dist").filter_map(|text| text.parse().ok()).collect(),
        pythons: headers(&metadata, "Requires-Python").next().unwrap_or_default().into(),
        is_native: headers(&read_text(&entry.join("WHEEL")), "Tag").any(is_native),
        origin: origin(&serde_json::from_str(&read_text(&entry.join("direct_url.json"))).unwrap_or_default()),
    };
    Some((normalised(headers(&metadata, "Name").next()?), distribution))
}

fn headers<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = &'t str> {
    let head = text.lines().take_while(|line| !line.is_empty());
    head.filter_map(move |line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

/// Reads the record of a direct URL, which installs and pip's reports share.
pub fn origin(record: &serde_json::Value) -> Origin {
    let Some(url) = record["url"].as_str() else { return Origin::Index };
    let local = url::Url::parse(url).ok().and_then(|url| url.to_file_path().ok());
    let part =
        record["subdirectory"].as_str().map(|folder| format!("#subdirectory={folder}")).unwrap_or_default();
    let repository = record["vcs_info"]["vcs"].as_str().zip(record["vcs_info"]["commit_id"].as_str());
    match (repository, local) {
        (Some((system, commit)), _) => Origin::Url(format!("{system}+{url}@{commit}{part}")),
        (None, Some(folder)) if record["dir_info"].is_object() => Origin::Folder(folder),
        _ => Origin::Url(format!("{url}{part}")),
    }
}

/// Whether a requirement holds only with one of its package's extras.
pub fn is_optional(requirement: &Requirement) -> bool {
    requirement.marker.as_ref().is_some_and(|marker| marker.contains("extra"))
}
