//! The Python code of one environment, for comparing two releases. Plugins are never given what it reads.

use std::collections::BTreeSet;
use std::sync::Arc;

use memchr::memmem::Finder;
use recoat_cache::CacheFolder;

use crate::offer::Lookup;
use crate::python::environment::Environment;
use crate::python::outline::Outline;

/// What the standard library is called among distributions.
pub const STANDARD_LIBRARY: &str = "python";

/// The standard modules that are often named and have no file in the library's folder.
const COMPILED_MODULES: [&str; 13] = [
    "array",
    "atexit",
    "binascii",
    "builtins",
    "errno",
    "gc",
    "itertools",
    "math",
    "select",
    "sys",
    "time",
    "unicodedata",
    "zlib",
];

/// Packages that offer nothing to a library's users.
const UNSEARCHED: [&str; 9] =
    ["conftest", "idlelib", "lib2to3", "pydoc_data", "test", "tests", "turtledemo", "_vendor", "encodings"];

/// Bounds a walk through a package, whose links may form a circle.
const MOST_MODULES: usize = 3_000;

#[derive(Clone, Copy)]
pub struct Installation<'a> {
    pub(crate) environment: &'a Environment,
    pub(crate) cache: Option<&'a CacheFolder>,
}

impl Installation<'_> {
    pub fn look_up(&self, name: &str) -> Lookup {
        let Environment { lookups, search_path, .. } = self.environment;
        lookups.get(name, || search_path.look_up(name, self.cache))
    }

    pub fn has_module(&self, name: &str) -> bool {
        COMPILED_MODULES.contains(&name) || self.environment.search_path.has_module(name)
    }

    /// Text that changes when a distribution is added, removed or given another version.
    pub fn identity(&self) -> String {
        let sites = self.environment.sites.iter();
        sites.map(|site| format!("{} {}\n", site.folder.path().display(), site.entries.join(" "))).collect()
    }

    pub fn has_source(&self, module: &str) -> bool {
        self.environment.search_path.file(module).is_some()
    }

    /// The longest start of a full name that is a module.
    pub fn module_of<'n>(&self, name: &'n str) -> Option<&'n str> {
        let ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
        ends.map(|end| &name[..end]).take_while(|start| self.has_module(start)).last()
    }

    /// The distribution that installed the module of a full name.
    pub fn distribution_of(&self, name: &str) -> Option<String> {
        let module = self.module_of(name)?;
        if COMPILED_MODULES.contains(&module) {
            return Some(STANDARD_LIBRARY.to_owned());
        }
        self.environment.owners.get(module, || {
            let (root, path) = self.environment.search_path.locate(module)?;
            match self.environment.sites.iter().find(|site| site.folder.path() == root.path()) {
                Some(site) => site.owner_of(&path),
                None => Some(STANDARD_LIBRARY.to_owned()),
            }
        })
    }

    pub fn version_of(&self, distribution: &str) -> Option<String> {
        if distribution == STANDARD_LIBRARY {
            return self.environment.version.map(|(major, minor)| format!("{major}.{minor}"));
        }
        self.environment.version_of(distribution)
    }

    /// The modules at the top of a distribution.
    pub fn tops_of(&self, distribution: &str) -> Vec<String> {
        let Environment { standard, sites, search_path, .. } = self.environment;
        if distribution == STANDARD_LIBRARY {
            let tops = standard.iter().flat_map(|root| search_path.tops_of(root));
            return tops.filter(|top| !UNSEARCHED.contains(&top.as_str())).collect();
        }
        let files = sites.iter().flat_map(|site| site.files_of(distribution));
        let tops = files.filter_map(|file| Some(file.split(['/', '.']).next()?.to_owned()));
        let tops = BTreeSet::from_iter(tops).into_iter();
        tops.filter(|top| !top.starts_with("__") && self.has_module(top)).collect()
    }

    /// The modules at the top of all distributions but the standard library.
    pub fn tops(&self) -> Vec<String> {
        let Environment { sites, search_path, .. } = self.environment;
        sites.iter().flat_map(|site| search_path.tops_of(&site.folder)).collect()
    }

    /// The last words of the modules directly inside a package.
    pub fn submodules(&self, package: &str) -> Vec<String> {
        self.environment.search_path.submodules(package)
    }

    /// A module and all those inside it, outermost first. Tests and vendored packages are left out.
    pub fn modules_in(&self, top: &str) -> Arc<Vec<String>> {
        self.environment.trees.get(top, || {
            let mut modules = Vec::from_iter(self.has_module(top).then(|| top.to_owned()));
            let mut next = 0;
            while next < modules.len() && modules.len() < MOST_MODULES {
                let package = modules[next].clone();
                // A library's `test` is as a rule meant for its users, and its `tests` never are.
                let is_searched = |word: &String| {
                    let is_test = word.starts_with("test_") || word.ends_with("_test");
                    word == "test" || !(is_test || UNSEARCHED.contains(&word.as_str()))
                };
                let inner = self.submodules(&package).into_iter().filter(is_searched);
                modules.extend(inner.map(|word| format!("{package}.{word}")));
                next += 1;
            }
            Arc::new(modules)
        })
    }

    /// Whether a module's text holds a whole word. This costs no parse.
    pub fn spells(&self, module: &str, word: &str) -> bool {
        let Some(file) = self.environment.search_path.file(module) else { return false };
        let text = file.text.as_bytes();
        let is_letter = |at: Option<usize>| {
            at.and_then(|at| text.get(at)).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        };
        Finder::new(word)
            .find_iter(text)
            .any(|at| !is_letter(at.checked_sub(1)) && !is_letter(Some(at + word.len())))
    }

    /// It is empty for a module that is missing, or compiled and without a stub.
    pub fn outline(&self, module: &str) -> Arc<Outline> {
        self.environment.outlines.get(module, || {
            let file = self.environment.search_path.file(module);
            Arc::new(file.map(|file| Outline::read(module, &file)).unwrap_or_default())
        })
    }
}
