//! Where an interpreter keeps its standard library and its packages.
//!
//! A project can ship its own `pyvenv.cfg` and symlinks, so a prefix is only a hint. A folder counts if it
//! really lies at a place such as `lib/python3.11/site-packages`, with no link on the way from the prefix.

use std::path::{Path, PathBuf};

use crate::folders::{children, host_home, read_text};

pub struct Layout {
    program: PathBuf,
    /// The folder above the program's `bin`.
    pub prefix: PathBuf,
    /// The text of `pyvenv.cfg`, which is empty outside a virtualenv.
    config: String,
}

impl Layout {
    pub fn of(program: &Path) -> Self {
        let prefix = prefix_of(program).unwrap_or_default();
        Self { program: program.to_owned(), config: read_text(&prefix.join("pyvenv.cfg")), prefix }
    }

    pub fn is_virtualenv(&self) -> bool {
        !self.config.is_empty()
    }

    /// Whether it imports the packages of its base and of the user.
    pub fn sees_system_packages(&self) -> bool {
        !self.is_virtualenv() || self.setting("include-system-site-packages") == Some("true")
    }

    /// Its own prefix, and then those that may hold the installation that it was made from.
    pub fn prefixes(&self) -> Vec<PathBuf> {
        let mut prefixes = vec![self.prefix.clone()];
        prefixes.extend(self.program.canonicalize().ok().and_then(|real| prefix_of(&real)));
        prefixes.extend(self.setting("home").and_then(|home| Path::new(home).parent()).map(Path::to_owned));
        // Before version 20, virtualenv named its base here.
        let base = |library: PathBuf| PathBuf::from(read_text(&library.join("orig-prefix.txt")).trim());
        prefixes.extend(libraries(&self.prefix).into_iter().map(base));
        prefixes.retain(|prefix| prefix.is_absolute());
        prefixes
    }

    /// Its major and minor version, as its configuration, its real name or its one library folder tells.
    pub fn version(&self) -> Option<(u32, u32)> {
        let configured = ["version", "version_info"].into_iter().find_map(|key| numbers(self.setting(key)?));
        let by_library =
            || match libraries(&self.prefix).iter().filter_map(|path| named(path)).collect::<Vec<_>>()[..] {
                [only] => Some(only),
                _ => None,
            };
        configured.or_else(|| named(&self.program.canonicalize().ok()?)).or_else(by_library)
    }

    /// The folder that holds `unittest` and the rest of the standard library.
    pub fn standard_library(&self) -> Option<PathBuf> {
        let libraries = self.prefixes().into_iter().flat_map(|prefix| self.own_libraries(&prefix));
        libraries.into_iter().find(|library| library.join("unittest").is_dir())
    }

    /// The folders of installed packages, in the order in which they are searched. No `.pth` file adds to them.
    pub fn sites(&self) -> Vec<PathBuf> {
        let mut prefixes = Vec::from_iter(self.is_virtualenv().then(|| self.prefix.clone()));
        if self.sees_system_packages() {
            prefixes.extend(host_home().map(|home| home.join(".local")));
            for prefix in self.prefixes() {
                // Debian's pip installs under /usr/local for the interpreter in /usr.
                prefixes.extend((prefix == Path::new("/usr")).then(|| prefix.join("local")));
                prefixes.push(prefix);
            }
        }
        let libraries = prefixes.iter().flat_map(|prefix| self.own_libraries(prefix));
        let mut sites = Vec::new();
        for site in libraries.flat_map(|library| sites_of(&library)) {
            if is_real_folder(&site) && !sites.contains(&site) {
                sites.push(site);
            }
        }
        sites
    }

    /// Those of a prefix's library folders that serve this version. Debian's `lib/python3` serves every Python 3.
    fn own_libraries(&self, prefix: &Path) -> Vec<PathBuf> {
        let Ok(prefix) = prefix.canonicalize() else { return Vec::new() };
        let version = self.version();
        let serves = |library: &Path| match named(library) {
            Some(own) => version == Some(own),
            None => library.ends_with("python3") && version.is_some_and(|(major, _)| major == 3),
        };
        let mut found = libraries(&prefix);
        found.retain(|library| serves(library) && is_real_folder(library));
        found.reverse();
        found
    }

    fn setting(&self, name: &str) -> Option<&str> {
        let mut pairs = self.config.lines().filter_map(|line| line.split_once('='));
        pairs.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    }
}

/// The folders named like `lib/python3.11`.
pub fn libraries(prefix: &Path) -> Vec<PathBuf> {
    let mut folders = children(&prefix.join("lib"));
    folders.retain(|folder| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        (name.starts_with("python") || name.starts_with("pypy")) && folder.is_dir() && !folder.is_symlink()
    });
    folders
}

/// Where packages would be installed in one of [`libraries`].
pub fn sites_of(library: &Path) -> [PathBuf; 2] {
    ["site-packages", "dist-packages"].map(|name| library.join(name))
}

fn prefix_of(program: &Path) -> Option<PathBuf> {
    Some(program.parent()?.parent()?.to_owned())
}

fn is_real_folder(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path && real.is_dir())
}

/// The version in a name such as `python3.11`, `python3.13t` or `pypy3.10`.
fn named(path: &Path) -> Option<(u32, u32)> {
    let name = path.file_name()?.to_str()?;
    numbers(name.strip_prefix("python").or(name.strip_prefix("pypy"))?)
}

fn numbers(text: &str) -> Option<(u32, u32)> {
    let (major, rest) = text.split_once('.')?;
    let minor = rest.split(|letter: char| !letter.is_ascii_digit()).next()?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}
