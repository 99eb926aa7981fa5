//! Finds a module among an environment's folders, as `import` would.

use std::sync::Arc;

use recoat_cache::CacheFolder;
use recoat_symbols::Family;
use recoat_syntax::{Language, decode};

use crate::folder::Folder;
use crate::memo::Memo;
use crate::offer::Lookup;
use crate::python::notes::annotate;
use crate::source::{Source, joined};
use crate::walk::{self, Imported, Library, Module};

/// The folders of an environment that modules are imported from, in order.
pub(crate) struct SearchPath {
    roots: Vec<Folder>,
    listings: Memo<Arc<Vec<String>>>,
    sources: Memo<Arc<Source>>,
    files: Memo<Option<Arc<ModuleFile>>>,
}

/// The source of a module, or its stub if it has no other.
pub(crate) struct ModuleFile {
    pub text: String,
    pub is_package: bool,
}

/// A file or folder under one of the roots.
#[derive(Clone)]
struct Entry {
    root: usize,
    path: String,
}

struct Place {
    /// `None` for a compiled module, and for a namespace package, to which any `.pth` file may add.
    file: Option<Entry>,
    /// Where its submodules lie. A module that is no package has none.
    folders: Vec<Entry>,
}

/// The environment as Python sees it, or as a type checker does.
struct View<'a> {
    search_path: &'a SearchPath,
    cache: Option<&'a CacheFolder>,
    prefers_stubs: bool,
}

impl SearchPath {
    pub fn new(roots: Vec<Folder>) -> Self {
        Self { roots, listings: Memo::default(), sources: Memo::default(), files: Memo::default() }
    }

    pub fn look_up(&self, name: &str, cache: Option<&CacheFolder>) -> Lookup {
        let view = |prefers_stubs| walk::look_up(&View { search_path: self, cache, prefers_stubs }, name);
        view(false).with_stubs(|| view(true))
    }

    fn module(&self, name: &str, prefers_stubs: bool) -> Option<Arc<Module<Place>>> {
        let view = View { search_path: self, cache: None, prefers_stubs };
        let Imported { module, members } = view.import(None, name)?;
        members.iter().try_fold(module, |parent, word| view.submodule(&parent, word))
    }

    pub fn has_module(&self, name: &str) -> bool {
        self.module(name, false).is_some()
    }

    /// The root that holds a module, and the path in it of the module's file or folder.
    pub fn locate(&self, name: &str) -> Option<(&Folder, String)> {
        let module = self.module(name, false)?;
        let entry = module.place.file.as_ref().or(module.place.folders.first())?;
        Some((&self.roots[entry.root], entry.path.clone()))
    }

    pub fn submodules(&self, name: &str) -> Vec<String> {
        let view = View { search_path: self, cache: None, prefers_stubs: false };
        let mut names =
            self.module(name, false).map(|found| view.submodule_names(&found)).unwrap_or_default();
        names.dedup();
        names
    }

    /// The modules at the top of one root.
    pub fn tops_of(&self, root: &Folder) -> Vec<String> {
        let stems = root.list("").into_iter().map(|name| module_name(&name).unwrap_or(&name).to_owned());
        let mut tops: Vec<String> =
            stems.filter(|stem| is_identifier(stem) && !stem.starts_with("__")).collect();
        tops.dedup();
        tops
    }

    pub fn file(&self, name: &str) -> Option<Arc<ModuleFile>> {
        let read = |prefers_stubs| {
            let module = self.module(name, prefers_stubs)?;
            let file = module.place.file.as_ref()?;
            let (text, _) = decode(&self.roots[file.root].read(&file.path)?, Language::Python).ok()?;
            Some(Arc::new(ModuleFile { text, is_package: !module.place.folders.is_empty() }))
        };
        self.files.get(name, || read(false).or_else(|| read(true)))
    }

    fn list(&self, folder: &Entry) -> Arc<Vec<String>> {
        self.listings.get(&folder.key(), || Arc::new(self.roots[folder.root].list(&folder.path)))
    }
}

impl Entry {
    fn key(&self) -> String {
        format!("{} {}", self.root, self.path)
    }

    fn child(&self, name: &str) -> Self {
        let path = if self.path.is_empty() { name.to_owned() } else { format!("{}/{name}", self.path) };
        Self { root: self.root, path }
    }
}

impl View<'_> {
    fn top(&self, word: &str) -> Option<Arc<Module<Place>>> {
        let roots: Vec<_> =
            (0..self.search_path.roots.len()).map(|root| Entry { root, path: String::new() }).collect();
        // setuptools swaps in its own copy, by a `.pth` file.
        if word == "distutils" && self.find(&roots, "_distutils_hack").is_some() {
            return None;
        }
        let stubs = self.prefers_stubs.then(|| self.find(&roots, &format!("{word}-stubs"))).flatten();
        let place = stubs.or_else(|| self.find(&roots, word))?;
        Some(Arc::new(Module { name: word.to_owned(), place, is_genuine: true }))
    }

    fn find(&self, folders: &[Entry], word: &str) -> Option<Place> {
        let mut portions = Vec::new();
        for folder in folders {
            let inner =
                self.search_path.list(folder).iter().any(|name| name == word).then(|| folder.child(word));
            if let Some(package) = inner.as_ref().and_then(|inner| self.module_in(inner, "__init__")) {
                return Some(Place { folders: Vec::from_iter(inner), ..package });
            } else if let Some(module) = self.module_in(folder, word) {
                return Some(module);
            }
            portions.extend(inner);
        }
        (!portions.is_empty()).then_some(Place { file: None, folders: portions })
    }

    fn module_in(&self, folder: &Entry, word: &str) -> Option<Place> {
        let names = self.search_path.list(folder);
        let from_word = &names[names.partition_point(|name| name.as_str() < word)..];
        let alike = from_word.iter().take_while(|name| name.starts_with(word));
        let own = alike.filter(|name| module_name(name) == Some(word));
        // A compiled module hides a source of its name, but mypyc and Cython build it from that very source.
        let rank = |name: &&String| match name.rsplit('.').next() {
            Some("pyi") if self.prefers_stubs => 0,
            Some("py") => 1,
            _ => 2,
        };
        let best = own.min_by_key(rank)?;
        Some(Place { file: (rank(&best) < 2).then(|| folder.child(best)), folders: Vec::new() })
    }
}

impl Library for View<'_> {
    type Place = Place;

    const FAMILY: Family = Family::Python;

    fn import<'n>(&self, importer: Option<&Module<Place>>, name: &'n str) -> Option<Imported<'n, Place>> {
        let absolute = name.trim_start_matches('.');
        let mut members: Vec<&str> = absolute.split('.').filter(|_| !absolute.is_empty()).collect();
        if !members.iter().all(|word| is_identifier(word)) {
            return None;
        }
        let module = match name.len() - absolute.len() {
            0 if members.is_empty() => return None,
            0 => self.top(members.remove(0))?,
            dots => {
                let importer = importer?;
                let words: Vec<&str> = importer.name.split('.').collect();
                let package = words.len() + usize::from(!importer.place.folders.is_empty());
                let (first, rest) = words[..package.checked_sub(dots)?].split_first()?;
                rest.iter().try_fold(self.top(first)?, |parent, word| self.submodule(&parent, word))?
            }
        };
        Some(Imported { module, members })
    }

    fn submodule(&self, parent: &Module<Place>, name: &str) -> Option<Arc<Module<Place>>> {
        let place = self.find(&parent.place.folders, name)?;
        Some(Arc::new(Module { name: joined(&parent.name, name), place, is_genuine: true }))
    }

    fn submodule_names(&self, parent: &Module<Place>) -> Vec<String> {
        let mut names = Vec::new();
        for listing in parent.place.folders.iter().map(|folder| self.search_path.list(folder)) {
            let stems = listing.iter().map(|name| module_name(name).unwrap_or(name));
            names.extend(
                stems.filter(|stem| is_identifier(stem) && !stem.starts_with("__")).map(str::to_owned),
            );
        }
        // A file such as LICENSE has a module's name too.
        names.retain(|name| {
            self.find(&parent.place.folders, name).is_some_and(|place| {
                place.folders.iter().all(|folder| !self.search_path.list(folder).is_empty())
            })
        });
        names
    }

    fn source(&self, module: &Module<Place>) -> Arc<Source> {
        let SearchPath { roots, sources, .. } = self.search_path;
        let Some(file) = &module.place.file else { return Arc::new(Source::opaque()) };
        let parse = || Source::of(roots[file.root].read(&file.path), Language::Python, annotate, self.cache);
        sources.get(&file.key(), || Arc::new(parse()))
    }
}

/// The module that a file holds, such as `fast` for `fast.cpython-311-x86_64-linux-gnu.so`.
fn module_name(file: &str) -> Option<&str> {
    match file.split_once('.')? {
        (stem, "py" | "pyi" | "pyc" | "so") => Some(stem),
        (stem, extension) => extension.ends_with(".so").then_some(stem),
    }
}

fn is_identifier(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}
