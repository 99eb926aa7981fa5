//! Shares the project's node_modules folders with its copy, read-only and without copying them.
//!
//! The copy gets a real folder with an entry for each package, so that tools can keep caches beside
//! them, and a link to one of the project's own packages leads to the copy.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use recoat_machine::children;

const NAME: &str = "node_modules";
const DEPTH: usize = 5;
const CACHES: &[&str] = &[".cache", ".vite", ".vitest", ".tmp"];

/// Vite makes this anew and imports from it, so it must be a real, writable folder.
const LEFT_OUT: &str = ".vite-temp";

#[derive(Default)]
pub struct Modules {
    original: PathBuf,
    cache: PathBuf,
    /// From a place in the project to the real folder that is shown there.
    own: BTreeMap<PathBuf, PathBuf>,
    replacements: BTreeMap<PathBuf, PathBuf>,
}

impl Modules {
    pub fn find(original: &Path, copy: &Path, cache: &Path) -> Modules {
        let mut modules = Modules { original: original.into(), cache: cache.into(), ..Modules::default() };
        modules.search(Path::new(""), DEPTH);
        // The packages in a protected folder stay out with it.
        modules.own.retain(|place, _| copy.join(place).parent().is_some_and(Path::is_dir));
        modules
    }

    fn search(&mut self, place: &Path, depth: usize) {
        for child in children(&self.original.join(place)) {
            let name = child.file_name().unwrap_or_default();
            if name == NAME {
                // A link by this name must not open just any folder.
                let real = child.canonicalize().ok().filter(|real| real.ends_with(NAME) && real.is_dir());
                let real = real.filter(|real| !self.original.starts_with(real));
                self.own.extend(real.map(|real| (place.join(name), real)));
            } else if depth > 1 && !name.as_encoded_bytes().starts_with(b".") && !child.is_symlink() {
                self.search(&place.join(name), depth - 1);
            }
        }
    }

    pub fn replace(&mut self, replacements: &[(String, PathBuf)]) {
        let real = |folder: &PathBuf| folder.canonicalize().unwrap_or_else(|_| folder.clone());
        self.replacements = replacements.iter().map(|(place, folder)| (place.into(), real(folder))).collect();
    }

    /// Each place in the project, with the folder that is shown there.
    pub fn shown(&self) -> impl Iterator<Item = (&PathBuf, &PathBuf)> {
        self.own.iter().filter(|(place, _)| !self.replacements.contains_key(*place)).chain(&self.replacements)
    }

    /// A folder for caches that only these very packages have written.
    pub fn cache(&self, name: &str) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        self.replacements.hash(&mut hasher);
        self.cache.join(format!("{name}-{:x}", hasher.finish()))
    }

    /// Lays the folders out in the copy. With `mounts`, returns each place that awaits one, and its source.
    pub fn lay_out(&self, copy: &Path, mounts: bool) -> io::Result<Vec<(PathBuf, PathBuf)>> {
        let mut awaited = Vec::new();
        // Tests can plant links in the copy, and none may be followed.
        let is_inside = |folder: &Path| folder.canonicalize().is_ok_and(|real| real == folder);
        for (index, (place, source)) in self.shown().enumerate() {
            let folder = copy.join(place);
            if !folder.parent().is_some_and(is_inside) {
                continue;
            }
            _ = fs::remove_dir_all(&folder).or_else(|_| fs::remove_file(&folder));
            fs::create_dir(&folder)?;
            for name in CACHES {
                let cache = self.cache(&format!("modules{index}{name}"));
                _ = fs::create_dir(&cache);
                symlink(cache, folder.join(name))?;
            }
            for entry in children(source)
                .iter()
                .filter(|it| !CACHES.iter().chain([&LEFT_OUT]).any(|name| it.ends_with(name)))
            {
                let name = entry.file_name().unwrap_or_default();
                if mounts && !entry.is_symlink() {
                    awaited.push((self.original.join(place).join(name), entry.clone()));
                } else {
                    self.link(entry, &folder.join(name), if mounts { &self.original } else { copy })?;
                }
            }
        }
        Ok(awaited)
    }

    /// `project` is where the tests see the copy.
    fn link(&self, entry: &Path, at: &Path, project: &Path) -> io::Result<()> {
        let name = entry.file_name().unwrap_or_default();
        if let Ok(target) = fs::read_link(entry) {
            symlink(target.strip_prefix(&self.original).map_or(target.clone(), |rest| project.join(rest)), at)
        } else if name.as_encoded_bytes().starts_with(b"@") || name == ".bin" {
            fs::create_dir(at)?;
            let link =
                |child: &PathBuf| self.link(child, &at.join(child.file_name().unwrap_or_default()), project);
            children(entry).iter().try_for_each(link)
        } else {
            symlink(entry, at)
        }
    }
}
