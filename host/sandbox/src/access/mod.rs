//! Which of the host's files and ports the tests may reach, whatever enforces it.

mod modules;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use recoat_machine::{children, host_home, host_path};

pub use self::modules::Modules;
use crate::error::Error;
use crate::scratch::Scratch;
use crate::settings::{Allow, Essential, Settings};

const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc",
    "/opt",
    "/sys",
    "/nix/store",
    "/gnu/store",
    "/snap",
    "/home/linuxbrew/.linuxbrew",
    "/var/cache/fontconfig",
];
/// Readable when Recoat runs as root.
const SYSTEM_SECRETS: &[&str] =
    &["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private"];
const DEPENDENCY_DEPTH: usize = 4;

/// No path here has a symlink in it. Those met on the way are in `links`.
pub struct Access {
    pub original: PathBuf,
    pub copy: PathBuf,
    pub readable: BTreeSet<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// Folders of the original that are seen in the copy too. What is written there goes to memory.
    pub layered: Vec<PathBuf>,
    /// Withheld even when a folder above them is readable.
    pub hidden: Vec<PathBuf>,
    pub links: BTreeMap<PathBuf, PathBuf>,
    pub ports: BTreeSet<u16>,
    /// The Unix sockets, and the folders of them, that the user opened.
    pub sockets: Vec<PathBuf>,
    /// The protections that the user has agreed to go without.
    pub unconfined: Vec<Essential>,
    /// Whether the host's whole network is open, as it is only to an install.
    pub network: bool,
    pub modules: Modules,
    home: Option<PathBuf>,
}

impl Access {
    pub fn new(settings: &Settings, scratch: &Scratch) -> Result<Access, Error> {
        let home = host_home();
        let secrets = SYSTEM_SECRETS.iter().filter_map(|path| fs::canonicalize(path).ok());
        let mut access = Access {
            original: settings.original.to_owned(),
            copy: settings.copy.to_owned(),
            readable: BTreeSet::from([scratch.input.clone()]),
            writable: [settings.copy, &scratch.home, &scratch.temp, &scratch.cache]
                .map(Path::to_owned)
                .into(),
            layered: Vec::new(),
            hidden: secrets.chain(home.clone()).collect(),
            links: BTreeMap::new(),
            ports: BTreeSet::new(),
            sockets: Vec::new(),
            unconfined: Vec::new(),
            network: false,
            modules: Modules::default(),
            home,
        };
        SYSTEM.iter().for_each(|folder| access.read(Path::new(folder)));
        host_path().iter().for_each(|folder| access.read_programs(folder));
        access.read_dependencies(settings.original, DEPENDENCY_DEPTH);
        settings.allow.iter().try_for_each(|allow| access.allow(allow))?;
        Ok(access)
    }

    /// Opens a path outside the project, unless that would open the home folder or the project.
    pub fn read(&mut self, path: &Path) {
        let Some(real) = self.follow(path) else { return };
        let is_system = SYSTEM.iter().any(|folder| real == Path::new(folder));
        if !real.starts_with(&self.original) && (is_system || !self.is_too_wide(&real)) {
            self.readable.insert(real);
        }
    }

    /// Opens an installed environment. Those inside the project are not copied, so they are opened too.
    pub fn read_installed(&mut self, path: &Path) {
        if let Some(real) = self.follow(path).filter(|real| !self.is_too_wide(real)) {
            self.readable.insert(real);
        }
    }

    pub fn is_too_wide(&self, real: &Path) -> bool {
        self.original.starts_with(real) || self.home.as_ref().is_some_and(|home| home.starts_with(real))
    }

    /// Resolves a path, noting the symlinks that must exist for it to resolve in the sandbox too.
    pub fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        // This also rules out loops below.
        let resolved = path.canonicalize().ok()?;
        let mut real = PathBuf::new();
        for component in path.components() {
            if component == Component::ParentDir {
                real.pop();
                continue;
            }
            let next = real.join(component);
            real = match fs::read_link(&next) {
                Ok(target) => {
                    let end = self.follow(&real.join(&target))?;
                    self.links.insert(next, target);
                    end
                }
                Err(_) => next,
            };
        }
        Some(resolved)
    }

    /// The folders of the original that stand in for what the copy lacks, relative to the project.
    pub fn dependencies(&self) -> impl Iterator<Item = &Path> {
        let modules = self.modules.shown().map(|(place, _)| place.as_path());
        self.readable.iter().filter_map(|path| path.strip_prefix(&self.original).ok()).chain(modules)
    }

    /// Shares the project's node_modules, and those of a workspace that it is a member of.
    pub fn share_modules(&mut self, cache: &Path) {
        self.modules = Modules::find(&self.original, &self.copy, cache);
        self.original.clone().ancestors().skip(1).for_each(|folder| self.read(&folder.join("node_modules")));
    }

    /// Closes a folder, even where it lies in one that is open, such as /usr. Only `program` may stay.
    pub fn hide(&mut self, folder: &Path, program: &Path) {
        self.readable
            .retain(|path| !path.starts_with(folder) || (path != folder && program.starts_with(path)));
        self.hidden.push(folder.to_owned());
    }

    /// Whether the copy has this path of the original. It lacks the folders that are protected.
    pub fn is_copied(&self, path: &Path) -> bool {
        path.strip_prefix(&self.original).is_ok_and(|place| self.copy.join(place).exists())
    }

    fn read_programs(&mut self, folder: &Path) {
        self.read(folder);
        let Some(prefix) = folder.parent() else { return };
        if folder.ends_with("shims") && prefix.join("versions").is_dir() {
            // A pyenv shim runs pyenv itself, which runs one of the versions.
            self.read(prefix);
        } else if folder.ends_with("bin") && !self.is_too_wide(prefix) {
            ["lib", "libexec"].iter().for_each(|name| self.read(&prefix.join(name)));
        }
    }

    fn read_dependencies(&mut self, folder: &Path, depth: usize) {
        for child in children(folder) {
            if !child.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
                continue;
            }
            let hidden = child.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            if child.join("pyvenv.cfg").is_file() {
                self.read_installed(&child);
            } else if depth > 1 && !hidden && !child.ends_with("node_modules") && self.is_copied(&child) {
                self.read_dependencies(&child, depth - 1);
            }
        }
    }

    fn allow(&mut self, allow: &Allow) -> Result<(), Error> {
        let path = match allow {
            Allow::Tcp(port) => {
                self.ports.insert(*port);
                return Ok(());
            }
            Allow::Unconfined(essential) => {
                self.unconfined.push(*essential);
                return Ok(());
            }
            Allow::Unix(path) | Allow::Read(path) => self.original.join(path),
        };
        let refuse = |source| Error::AllowedPath { path: path.clone(), source };
        let real = path.canonicalize().map_err(refuse)?;
        if real.parent().is_none() {
            return Err(refuse(io::Error::other("it is the whole file system")));
        }
        self.follow(&path);
        if matches!(allow, Allow::Unix(_)) {
            self.sockets.push(real.clone());
        }
        // A withheld file of the project reaches the tests by being copied.
        let is_copied = matches!(allow, Allow::Read(_)) && real.starts_with(&self.original);
        if !is_copied && real != self.original {
            self.hidden.retain(|hidden| *hidden != real);
            self.readable.insert(real);
        }
        Ok(())
    }
}
