//! The versions that a lockfile holds.

use std::collections::BTreeMap;

use pep440_rs::Version;
use recoat_manifest::normalised;
use toml::{Table, Value};

use crate::error::Error;
use crate::files::{Files, items, string, unreadable};

#[derive(Clone, Debug, Default)]
pub struct Locked {
    pub version: String,
    /// Where it applies, if the file has several versions of the package.
    pub marker: Option<String>,
    /// The repository at its commit, or the archive, of a package that is not from an index.
    pub url: Option<String>,
    /// The index, if the file names it.
    pub index: Option<String>,
}

/// By normalised name.
pub type Lock = BTreeMap<String, Vec<Locked>>;

pub fn read(files: &Files, path: &str) -> Result<Lock, Error> {
    if path != "Pipfile.lock" {
        return Ok(of_toml(&files.toml(path)?));
    }
    let json: serde_json::Value =
        files.text(path)?.unwrap_or_default().parse().map_err(|error| unreadable(path, &error))?;
    let entries = ["develop", "default"].iter().filter_map(|key| json[key].as_object()).flatten();
    let pins =
        entries.filter_map(|(name, entry)| Some((name, entry["version"].as_str()?.strip_prefix("==")?)));
    Ok(pins
        .map(|(name, version)| {
            (normalised(name), vec![Locked { version: version.into(), ..Locked::default() }])
        })
        .collect())
}

/// uv, Poetry and PDM all write a `package` table for each version.
pub fn of_toml(table: &Table) -> Lock {
    let mut lock = Lock::new();
    for package in items(table.get("package")) {
        let Some((name, version)) = string(package, "name").zip(string(package, "version")) else { continue };
        let source = package.get("source").unwrap_or(package);
        let forks = items(package.get("resolution-markers")).iter().filter_map(Value::as_str);
        let forks = Vec::from_iter(forks.map(|marker| format!("({marker})"))).join(" or ");
        let marker = string(package, "markers").map_or(forks, Into::into);
        let is_legacy = string(source, "type") == Some("legacy");
        lock.entry(normalised(name)).or_default().push(Locked {
            version: version.into(),
            marker: Some(marker).filter(|marker| !marker.is_empty() && !marker.contains("extra")),
            url: url_of(source).filter(|_| !is_legacy),
            index: string(source, if is_legacy { "url" } else { "registry" }).map(Into::into),
        });
    }
    lock
}

fn url_of(source: &Value) -> Option<String> {
    let mut folder = string(source, "subdirectory").map(String::from);
    let url = match (string(source, "git"), string(source, "type")) {
        (Some(git), _) => {
            // uv writes `REPOSITORY?tag=v1&subdirectory=lib#COMMIT`.
            let mut url = url::Url::parse(git).ok()?;
            folder = folder
                .or(url.query_pairs().find(|(key, _)| key == "subdirectory").map(|(_, value)| value.into()));
            let commit = url.fragment().or(string(source, "revision"))?.to_owned();
            url.set_query(None);
            url.set_fragment(None);
            format!("git+{url}@{commit}")
        }
        (None, Some("git")) => {
            format!("git+{}@{}", string(source, "url")?, string(source, "resolved_reference")?)
        }
        _ => string(source, "url").filter(|url| url.contains("://"))?.into(),
    };
    Some(url + &folder.map(|folder| format!("#subdirectory={folder}")).unwrap_or_default())
}

/// The constraints that hold a package to its locked versions.
pub fn constraints(name: &str, entries: &[Locked]) -> Vec<String> {
    let versions = || entries.iter().filter_map(|entry| entry.version.parse::<Version>().ok());
    let marked = |entry: &Locked| Some(format!("{name}=={}; {}", entry.version, entry.marker.as_ref()?));
    match versions().min().zip(versions().max()) {
        None => Vec::new(),
        Some((lowest, highest)) if lowest == highest => vec![format!("{name}=={lowest}")],
        Some((lowest, highest)) => {
            let exact: Option<Vec<String>> = entries.iter().map(marked).collect();
            exact.unwrap_or_else(|| vec![format!("{name}>={lowest},<={highest}")])
        }
    }
}
