//! The project's own packages, which are imported from its folders and never taken from an index.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use recoat_manifest::normalised;
use regex::Regex;
use serde_json::json;
use toml::{Table, Value};

use crate::error::Error;
use crate::files::{Files, PYPROJECT, at, items};
use crate::user::section;

/// Build backends that compile something, or hooks that may.
const BUILDERS: [&str; 7] = ["maturin", "meson", "scikit", "ython", "rust", "hooks", "ext-modules"];

#[derive(Clone, Debug)]
pub struct OwnPackage {
    /// With its closing slash, or empty at the root.
    pub folder: String,
    /// Normalised. It is `None` if only a build would tell.
    pub name: Option<String>,
    version: Option<String>,
    /// By group, and then by name.
    entry_points: BTreeMap<String, BTreeMap<String, String>>,
    /// The folder from which its modules are imported.
    sources: String,
    /// Whether its build must run, since its manifest does not say enough.
    pub needs_build: bool,
}

impl OwnPackage {
    /// `None` if the folder describes no package.
    pub fn read(files: &Files, folder: &str) -> Result<Option<Self>, Error> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?s)\bsetup\(.*?\bname\s*=\s*["']([\w.-]+)["']"#).expect("the pattern is valid")
        });
        let text = |name: &str| files.text(&format!("{folder}{name}"));
        let (pyproject, script) = (files.toml(&format!("{folder}{PYPROJECT}"))?, text("setup.py")?);
        let metadata = section(&text("setup.cfg")?.unwrap_or_default(), "metadata");
        let field = |key: &str| {
            let found =
                ["project", "tool.poetry"].iter().find_map(|table| at(&pyproject, &format!("{table}.{key}")));
            found.and_then(Value::as_str).map(String::from)
        };
        let in_config = metadata.iter().find(|(key, _)| key == "name").map(|(_, name)| name.clone());
        let in_script = script.as_ref().and_then(|script| Some(NAME.captures(script)?[1].to_owned()));
        let name = field("name").or(in_config).or(in_script).map(|name| normalised(&name));
        if name.is_none() && script.is_none() {
            return Ok(None);
        }

        let has_under = |start: &str| files.paths.iter().any(|path| path.starts_with(start));
        let module = name.as_deref().unwrap_or_default().replace('-', "_");
        let holds_module = |sources: &String| {
            has_under(&format!("{sources}{module}/")) || files.has(&format!("{sources}{module}.py"))
        };
        let source_folder = format!("{folder}src/");
        let usual = [source_folder.clone(), folder.to_owned()].into_iter().find(holds_module);
        let is_off = |key| at(&pyproject, key).and_then(Value::as_bool) == Some(false);
        let has_backend = pyproject.contains_key("build-system") || script.is_some() || !metadata.is_empty();
        let is_built = has_backend && !is_off("tool.poetry.package-mode") && !is_off("tool.uv.package");
        let build_settings = ["build-system", "tool.hatch.build", "tool.setuptools"]
            .map(|key| format!("{:?}", at(&pyproject, key)));
        let is_plain = script.is_none()
            && field("version").is_some()
            && usual.is_some()
            && !items(at(&pyproject, "project.dynamic")).iter().any(|key| key.as_str() == Some("version"))
            && at(&pyproject, "tool.poetry.build").is_none()
            && !BUILDERS.iter().any(|word| build_settings.concat().contains(word));
        let has_source_folder =
            has_under(&source_folder) && !files.has(&format!("{source_folder}__init__.py"));
        Ok(Some(Self {
            folder: folder.into(),
            name,
            version: field("version"),
            entry_points: entry_points(&pyproject),
            sources: usual.unwrap_or(if has_source_folder { source_folder } else { folder.into() }),
            needs_build: is_built && !is_plain,
        }))
    }

    /// As finish.py takes it.
    pub fn job(&self) -> serde_json::Value {
        let Self { folder, name, version, entry_points, sources, needs_build } = self;
        json!({"folder": folder, "name": name, "version": version, "entry_points": entry_points, "sources": sources, "needs_build": needs_build})
    }
}

fn entry_points(pyproject: &Table) -> BTreeMap<String, BTreeMap<String, String>> {
    let scripts = [
        ("console_scripts", "project.scripts"),
        ("console_scripts", "tool.poetry.scripts"),
        ("gui_scripts", "project.gui-scripts"),
    ];
    let scripts = scripts.into_iter().filter_map(|(group, key)| Some((group, at(pyproject, key)?)));
    let others = ["project.entry-points", "tool.poetry.plugins"]
        .into_iter()
        .filter_map(|key| at(pyproject, key)?.as_table());
    let mut groups = BTreeMap::<String, BTreeMap<String, String>>::new();
    for (group, entries) in scripts.chain(others.flatten().map(|(group, entries)| (group.as_str(), entries)))
    {
        let entries = entries.as_table().into_iter().flatten();
        let entries = entries.filter_map(|(name, target)| Some((name.clone(), target.as_str()?.to_owned())));
        groups.entry(group.into()).or_default().extend(entries);
    }
    groups
}
