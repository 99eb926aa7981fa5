//! Finds the file that a specifier means, with oxc_resolver over the files that the index may know of.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use oxc_resolver::{
    FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery,
};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::index::Sources;
use crate::paths::{folder, folders_above, join};

pub(crate) const EXTENSIONS: [&str; 8] = [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs"];

/// The resolver needs absolute paths. No real folder stands behind this one.
const ROOT: &str = "/project";

const DEPENDENCY_LISTS: [&str; 4] =
    ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

pub(crate) struct Modules {
    sources: Arc<dyn Sources>,
    configured: ResolverGeneric<ProjectFiles>,
    /// It reads no tsconfig.json, and so still follows relative imports where one does not parse.
    plain: ResolverGeneric<ProjectFiles>,
    /// By folder, the packages that its package.json depends on, if it has one.
    dependencies: Mutex<FxHashMap<String, Option<BTreeSet<String>>>>,
}

impl Modules {
    pub fn new(sources: &Arc<dyn Sources>) -> Self {
        let strings = |items: &[&str]| Vec::from_iter(items.iter().map(|item| (*item).to_owned()));
        let options = ResolveOptions {
            cwd: Some(ROOT.into()),
            extensions: strings(&EXTENSIONS),
            // TypeScript imports a file by the name that it will be compiled to.
            extension_alias: vec![
                (".js".into(), strings(&[".ts", ".tsx", ".js", ".jsx"])),
                (".jsx".into(), strings(&[".tsx", ".jsx"])),
                (".mjs".into(), strings(&[".mts", ".mjs"])),
                (".cjs".into(), strings(&[".cts", ".cjs"])),
            ],
            condition_names: strings(&["import", "require", "node"]),
            builtin_modules: true,
            symlinks: false,
            node_path: false,
            ..ResolveOptions::default()
        };
        let resolver = |tsconfig| {
            let files = ProjectFiles(Some(Arc::clone(sources)));
            ResolverGeneric::new_with_file_system(files, ResolveOptions { tsconfig, ..options.clone() })
        };
        Self {
            sources: Arc::clone(sources),
            configured: resolver(Some(TsconfigDiscovery::Auto)),
            plain: resolver(None),
            dependencies: Mutex::default(),
        }
    }

    /// `None` for a package, and for a file that the index does not know.
    pub fn resolve(&self, importer: &str, specifier: &str) -> Option<String> {
        let resolver = if specifier.starts_with('.') { &self.plain } else { &self.configured };
        let found = match resolver.resolve_file(Path::new(ROOT).join(importer), specifier) {
            Ok(resolution) => inside(resolution.path())?.to_owned(),
            Err(ResolveError::Builtin { .. }) => return None,
            Err(_) => self.by_convention(importer, specifier)?,
        };
        self.sources.paths().binary_search(&found).is_ok().then_some(found)
    }

    /// A bundler's aliases are set in code, which is not run. They nearly always start from a folder above the
    /// importer or from a `src` there, so that is tried for a specifier that cannot be a dependency.
    fn by_convention(&self, importer: &str, specifier: &str) -> Option<String> {
        let rest = match specifier.strip_prefix("@/").or(specifier.strip_prefix("~/")) {
            Some(rest) => rest,
            None if !specifier.starts_with(['.', '/']) && self.is_undeclared(importer, specifier) => {
                specifier
            }
            None => return None,
        };
        let (mut folders, relative) = (Vec::from_iter(folders_above(importer)), format!("./{rest}"));
        folders.reverse();
        let mut roots = folders.into_iter().flat_map(|folder| [join(folder, "src"), folder.to_owned()]);
        roots.find_map(|root| {
            let resolution = self.plain.resolve(Path::new(ROOT).join(root), &relative).ok()?;
            inside(resolution.path()).filter(|path| *path != importer).map(Into::into)
        })
    }

    /// Whether there is a package.json above a file, and none of them depends on a specifier's package.
    fn is_undeclared(&self, importer: &str, specifier: &str) -> bool {
        let parts = if specifier.starts_with('@') { 2 } else { 1 };
        let package = Vec::from_iter(specifier.split('/').take(parts)).join("/");
        let mut by_folder = self.dependencies.lock().unwrap_or_else(PoisonError::into_inner);
        let mut has_manifest = false;
        for folder in folders_above(importer) {
            match by_folder.entry(folder.into()).or_insert_with(|| self.read_dependencies(folder)) {
                Some(declared) if declared.contains(&package) => return false,
                declared => has_manifest |= declared.is_some(),
            }
        }
        has_manifest
    }

    fn read_dependencies(&self, folder: &str) -> Option<BTreeSet<String>> {
        let manifest: Value =
            serde_json::from_str(&self.sources.configuration(&join(folder, "package.json"))?).ok()?;
        let lists = DEPENDENCY_LISTS.into_iter().filter_map(|list| manifest.get(list)?.as_object());
        Some(lists.flat_map(|list| list.keys().cloned()).collect())
    }
}

pub(crate) fn without_extension(path: &str) -> &str {
    EXTENSIONS.into_iter().find_map(|extension| path.strip_suffix(extension)).unwrap_or(path)
}

/// The full name of a module that is not in the index. A relative one is spelled from the project's root.
pub(crate) fn foreign_name(importer: &str, specifier: &str) -> String {
    if !specifier.starts_with('.') {
        return specifier.strip_prefix("node:").unwrap_or(specifier).into();
    }
    let mut parts: Vec<&str> = folder(importer).split('/').filter(|part| !part.is_empty()).collect();
    for part in specifier.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    format!("./{}", without_extension(&parts.join("/")))
}

fn inside(path: &Path) -> Option<&str> {
    path.strip_prefix(ROOT).ok()?.to_str()
}

/// The resolver's view of the project, in which there are no symlinks and no installed packages.
struct ProjectFiles(Option<Arc<dyn Sources>>);

impl FileSystem for ProjectFiles {
    fn new() -> Self {
        Self(None)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let text = self.0.as_ref().zip(inside(path)).and_then(|(sources, path)| sources.configuration(path));
        text.ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let (sources, path) = self.0.as_ref().zip(inside(path)).ok_or(io::ErrorKind::NotFound)?;
        let first_from = |start: &str| {
            sources.paths().get(sources.paths().partition_point(|known| known.as_str() < start))
        };
        let prefix = join(path, "");
        if first_from(&prefix).is_some_and(|known| known.starts_with(&prefix)) {
            Ok(FileMetadata::new(false, true, false))
        } else if (without_extension(path) != path && first_from(path).is_some_and(|known| known == path))
            || sources.configuration(path).is_some()
        {
            Ok(FileMetadata::new(true, false, false))
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(io::ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}
