//! The indexes and the overrides that a project's own settings name.

use toml::Value;

use crate::error::Error;
use crate::files::{Files, PYPROJECT, at, items};
use crate::indexes::Indexes;
use crate::needs::locked::Lock;

pub fn indexes(files: &Files, lock: &Lock) -> Result<Indexes, Error> {
    let pyproject = files.toml(PYPROJECT)?;
    let of_uv = at(&pyproject, "tool.uv").map(Indexes::of_uv).unwrap_or_default();
    let uses_public = lock.values().flatten().any(|entry| entry.index.is_none() && entry.url.is_none());
    let of_poetry = Indexes::of_sources(items(at(&pyproject, "tool.poetry.source")), uses_public);
    let of_pipenv = Indexes::of_sources(items(files.toml("Pipfile")?.get("source")), false);
    Ok(Indexes::of_uv(&Value::Table(files.toml("uv.toml")?)).over(of_uv).over(of_poetry).over(of_pipenv))
}

/// The requirements in one of uv's lists, such as `override-dependencies`.
pub fn uv_list(files: &Files, key: &str) -> Result<Vec<String>, Error> {
    let pyproject = files.toml(PYPROJECT)?;
    let listed = items(at(&pyproject, &format!("tool.uv.{key}"))).iter().filter_map(Value::as_str);
    Ok(listed
        .filter_map(|text| Some(text.parse::<recoat_manifest::Requirement>().ok()?.to_string()))
        .collect())
}
