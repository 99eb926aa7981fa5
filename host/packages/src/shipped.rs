//! Finds the change tables that installed libraries carry.

use std::path::{Path, PathBuf};

use recoat_project::Project;

use crate::folder::Folder;
use crate::packages::{Interpreters, Packages, Side};
use crate::python::normalised;

/// A library's table, not yet looked into.
pub struct ShippedTable {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub signature: Option<String>,
    /// The package that carries it.
    pub library: String,
}

impl ShippedTable {
    pub const FILE: &str = "recoat-changes.toml";

    fn read(folder: &Folder, path: &str, library: impl FnOnce() -> String) -> Option<Self> {
        let bytes = folder.read(path)?;
        let signature =
            folder.read(&format!("{path}.minisig")).and_then(|bytes| String::from_utf8(bytes).ok());
        Some(Self { path: folder.path().join(path), bytes, signature, library: library() })
    }

    /// Whether a table's `package` names the library that carries it.
    pub fn is_of(&self, package: &str) -> bool {
        normalised(package) == normalised(&self.library)
    }
}

/// Those in the named Python environment or the project's own, and in the dependencies that its package.json names.
pub fn shipped_tables(project: &Project, python: Option<&Path>) -> Vec<ShippedTable> {
    let interpreters = Interpreters { python: python.map(Path::to_owned), ..Interpreters::default() };
    let packages = Packages::new(project, Some(interpreters));
    let mut tables = Vec::new();
    for site in packages.environment(Side::After).iter().flat_map(|environment| &environment.sites) {
        for package in site.packages() {
            let path = format!("{package}/{}", ShippedTable::FILE);
            tables
                .extend(ShippedTable::read(&site.folder, &path, || site.owner_of(&path).unwrap_or(package)));
        }
    }
    for name in packages.modules.dependencies() {
        if project.root().join("node_modules").join(&name).join(ShippedTable::FILE).exists() {
            let folder = packages.modules.folder(&name, "");
            tables.extend(folder.and_then(|folder| ShippedTable::read(&folder, ShippedTable::FILE, || name)));
        }
    }
    tables
}
