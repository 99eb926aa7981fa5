//! Finds a module in node_modules, with its declarations if it or `@types` has any.

use std::sync::Arc;

use recoat_cache::CacheFolder;
use recoat_symbols::Family;
use recoat_syntax::Language;

use crate::folder::Folder;
use crate::memo::Memo;
use crate::npm::modules::Modules;
use crate::npm::notes::annotate;
use crate::npm::resolver::Resolver;
use crate::offer::Lookup;
use crate::source::Source;
use crate::walk::{self, Imported, Library, Module};

/// The packages that have been opened, by their real folders.
#[derive(Default)]
pub(crate) struct Installed {
    packages: Memo<Arc<Package>>,
}

struct Package {
    /// The name by which it is imported, which for `@types/acme` is `acme`.
    name: String,
    is_genuine: bool,
    folder: Folder,
    resolver: Resolver,
    sources: Memo<Arc<Source>>,
}

struct Place {
    package: Arc<Package>,
    path: String,
}

/// node_modules as one file of the project sees it.
struct View<'a> {
    installed: &'a Installed,
    modules: &'a Modules,
    asker: &'a str,
    cache: Option<&'a CacheFolder>,
}

impl Installed {
    pub fn look_up(&self, modules: &Modules, name: &str, asker: &str, cache: Option<&CacheFolder>) -> Lookup {
        walk::look_up(&View { installed: self, modules, asker, cache }, name)
    }
}

impl View<'_> {
    /// `from` is the project path of the file that imports it.
    fn module(&self, from: &str, specifier: &str) -> Option<Arc<Module<Place>>> {
        if specifier.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return None;
        }
        let parts = if specifier.starts_with('@') { 2 } else { 1 };
        let name = specifier.split('/').take(parts).collect::<Vec<_>>().join("/");
        let within = |installed_as: &str| {
            let folder = self.modules.folder(installed_as, from)?;
            let open = || Package {
                name: name.clone(),
                is_genuine: installed_as == name,
                resolver: Resolver::new(&name, &folder),
                folder: folder.clone(),
                sources: Memo::default(),
            };
            let key = format!("{name} {}", folder.path().display());
            self.installed.packages.get(&key, || Arc::new(open())).module(None, specifier)
        };
        let declared = || within(&format!("@types/{}", name.trim_start_matches('@').replace('/', "__")));
        match within(&name) {
            Some(own) if Language::of(&own.place.path) == Language::TypeScript => Some(own),
            own => declared().or(own),
        }
    }
}

impl Package {
    /// The package's main module has its name, and any other its path too.
    fn module(self: Arc<Self>, importer: Option<&str>, specifier: &str) -> Option<Arc<Module<Place>>> {
        let main = self.resolver.resolve(None, &self.name);
        let path = match (self.resolver.resolve(importer, specifier)?, specifier.strip_prefix(&self.name)) {
            // The resolver gives the main module for a path that the package lacks.
            (found, Some(inner)) if inner.starts_with('/') && main.as_ref() == Some(&found) => {
                self.resolver.resolve(Some("package.json"), &format!(".{inner}"))?
            }
            (found, _) => found,
        };
        let name = if main.as_ref() == Some(&path) {
            self.name.clone()
        } else {
            let stem = path.rsplit_once('.').map_or(path.as_str(), |(stem, _)| stem);
            format!("{}/{}", self.name, stem.strip_suffix(".d").unwrap_or(stem))
        };
        Some(Arc::new(Module { name, is_genuine: self.is_genuine, place: Place { package: self, path } }))
    }
}

impl Library for View<'_> {
    type Place = Place;

    const FAMILY: Family = Family::JavaScript;

    fn import<'n>(&self, importer: Option<&Module<Place>>, name: &'n str) -> Option<Imported<'n, Place>> {
        let Some(Module { place: Place { package, path }, .. }) = importer else {
            // A dot may be part of a specifier, as in `chart.js`, so the longest one that resolves is meant.
            let ends = [name.len()].into_iter().chain(name.rmatch_indices('.').map(|(dot, _)| dot));
            let mut ends = ends.filter(|end| !name[*end..].contains('/'));
            let (module, end) = ends.find_map(|end| Some((self.module(self.asker, &name[..end])?, end)))?;
            return Some(Imported { module, members: name[end..].split('.').skip(1).collect() });
        };
        let module = match name.starts_with(['.', '#']) {
            true => Arc::clone(package).module(Some(path), name),
            false => self.module(&format!("{}/{path}", package.folder.in_project()?), name),
        };
        Some(Imported { module: module?, members: Vec::new() })
    }

    fn submodule(&self, _: &Module<Place>, _: &str) -> Option<Arc<Module<Place>>> {
        None
    }

    fn submodule_names(&self, _: &Module<Place>) -> Vec<String> {
        Vec::new()
    }

    fn source(&self, module: &Module<Place>) -> Arc<Source> {
        let Place { package, path } = &module.place;
        let read = || Source::of(package.folder.read(path), Language::of(path), annotate, self.cache);
        package.sources.get(path, || Arc::new(read()))
    }
}
