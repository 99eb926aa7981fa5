//! Names a project's Python modules, and finds those that an import may mean. It looks only at paths.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::paths::{folder, folders_above, join, last_part};

/// The folders that are taken to be on every module's search path.
const SHARED_ROOTS: [&str; 3] = ["", "src", "lib"];

#[derive(Default)]
pub(crate) struct Modules {
    packages: FxHashSet<String>,
    /// By folder, the file of each of its modules and packages.
    members: FxHashMap<String, FxHashMap<String, String>>,
    name_of: FxHashMap<String, String>,
    path_of: FxHashMap<String, String>,
    /// By the name of each package or module that is in no package, the folders that have one.
    roots_of: FxHashMap<String, Vec<String>>,
}

/// A module that the start of a dotted name may mean.
pub(crate) struct Candidate<'a> {
    pub path: String,
    /// The words that are left.
    pub rest: Vec<&'a str>,
    /// When false, it lies off the known search path, and is meant only if it has the next word.
    pub is_certain: bool,
}

impl Modules {
    pub fn new(paths: &[String]) -> Self {
        let packages = paths.iter().filter(|path| is_init(path)).map(|path| folder(path).into()).collect();
        let mut modules = Self { packages, ..Self::default() };
        let paths = || paths.iter().filter(|path| path.ends_with(".py"));
        for path in paths() {
            let (root, own) = (modules.root_of(path), stem(path));
            let members = modules.members.entry(folder(own).into()).or_default();
            if is_init(path) || !members.contains_key(last_part(own)) {
                members.insert(last_part(own).into(), path.clone());
            }
            if folder(own) == root {
                modules.roots_of.entry(last_part(own).into()).or_default().push(root.into());
            }
        }
        for path in paths() {
            let name = modules.choose_name(path);
            // As in Python, a package hides a module of its name.
            if is_init(path) || !modules.path_of.contains_key(&name) {
                modules.path_of.insert(name.clone(), path.clone());
            }
            modules.name_of.insert(path.clone(), name);
        }
        modules
    }

    /// A module is named as it is imported, if that name is sure to be its alone. Any other is named by its path.
    fn choose_name(&self, path: &str) -> String {
        let (root, own) = (self.root_of(path), stem(path));
        let inside = own.strip_prefix(root).unwrap_or(own).trim_start_matches('/');
        let top = inside.split('/').next().unwrap_or(inside);
        let rivals = self.roots_of.get(top).map_or(&[][..], Vec::as_slice);
        let owner = match SHARED_ROOTS.into_iter().find(|shared| rivals.iter().any(|rival| rival == shared)) {
            Some(shared) => Some(shared),
            None => (rivals.len() == 1 && self.is_package(&join(root, top))).then_some(root),
        };
        (if owner == Some(root) { inside } else { own }).replace('/', ".")
    }

    pub fn name(&self, path: &str) -> Option<&str> {
        self.name_of.get(path).map(String::as_str)
    }

    pub fn path(&self, name: &str) -> Option<&str> {
        self.path_of.get(name).map(String::as_str)
    }

    fn is_package(&self, folder: &str) -> bool {
        self.packages.contains(folder)
    }

    /// The folder that holds a file's outermost package, or the file itself.
    fn root_of<'a>(&self, path: &'a str) -> &'a str {
        let mut root = folder(path);
        while !root.is_empty() && self.is_package(root) {
            root = folder(root);
        }
        root
    }

    fn module_in(&self, folder: &str, name: &str) -> Option<String> {
        self.members.get(folder)?.get(name).cloned()
    }

    /// The module that some words reach from a folder, past any folders that are no packages.
    fn below<'a>(&self, folder: &str, words: &[&'a str]) -> Option<(String, Vec<&'a str>)> {
        let mut folder = folder.to_owned();
        for (index, word) in words.iter().enumerate() {
            if let Some(path) = self.module_in(&folder, word) {
                return Some((path, words[index + 1..].to_vec()));
            }
            folder = join(&folder, word);
        }
        None
    }

    /// The module of a package that some words start with, and the words that are left.
    pub fn submodule<'a>(&self, package: &str, words: &[&'a str]) -> Option<(String, Vec<&'a str>)> {
        self.below(folder(package), words).filter(|_| is_init(package))
    }

    /// Best first.
    pub fn candidates<'a>(&self, importer: &str, dotted: &'a str, is_implicit: bool) -> Vec<Candidate<'a>> {
        let absolute = dotted.trim_start_matches('.');
        let words: Vec<&str> = absolute.split('.').filter(|word| !word.is_empty()).collect();
        if absolute.len() < dotted.len() {
            return self.relative(importer, dotted.len() - absolute.len(), words).into_iter().collect();
        }
        let Some(head) = words.first() else { return Vec::new() };
        let own_root = self.root_of(importer);
        let near = is_implicit.then(|| folder(importer)).into_iter().chain([own_root]).chain(SHARED_ROOTS);
        // A module that imports its own name wraps another.
        let is_other = |path: &String| path != importer || is_init(path);
        if let Some(path) = near.clone().filter_map(|root| self.module_in(root, head)).find(is_other) {
            return vec![Candidate { path, rest: words[1..].to_vec(), is_certain: true }];
        }
        let elsewhere =
            self.roots_of.get(*head).filter(|roots| roots.len() == 1).map(|roots| roots[0].as_str());
        let found =
            near.chain(folders_above(own_root)).chain(elsewhere).filter_map(|root| self.below(root, &words));
        found
            .filter(|(path, _)| is_other(path))
            .map(|(path, rest)| Candidate { path, is_certain: rest.len() + 1 < words.len(), rest })
            .collect()
    }

    fn relative<'a>(&self, importer: &str, dots: usize, words: Vec<&'a str>) -> Option<Candidate<'a>> {
        let package = folders_above(importer).nth(dots - 1)?;
        let (path, rest) = if self.is_package(package) {
            (join(package, "__init__.py"), words)
        } else {
            self.below(package, &words)?
        };
        Some(Candidate { path, rest, is_certain: true })
    }
}

fn is_init(path: &str) -> bool {
    last_part(path) == "__init__.py"
}

/// A module's path without its extension, or a package's folder.
fn stem(path: &str) -> &str {
    path.strip_suffix("/__init__.py").or(path.strip_suffix(".py")).unwrap_or(path)
}
