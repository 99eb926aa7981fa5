//! What an interpreter needs in order to run in the sandbox, and to import the copy there.
//!
//! A project can ship its own `pyvenv.cfg`, `.pth` files and symlinks, so a path found in one is only a
//! hint. It is opened if what lies there is a Python installation or a package, and only that much of it.

use std::path::{Path, PathBuf};

use recoat_machine::{Layout, children, host_home, host_path, libraries, read_text, sites_of};
use recoat_sandbox::{Access, Environment, Scratch, Settings};

#[derive(Default)]
pub struct Installation {
    pub interpreter: PathBuf,
    virtualenv: Option<PathBuf>,
    /// The folders named like `lib/python3.11`.
    libraries: Vec<PathBuf>,
    user_base: Option<PathBuf>,
    /// The folders of the project that editable installs import from, relative to it.
    editable: Vec<PathBuf>,
}

impl Installation {
    pub fn open(interpreter: &Path, environment: &Environment, access: &mut Access) -> Installation {
        let layout = Layout::of(interpreter);
        // The sandbox must show each link on the way to the real program.
        access.follow(interpreter);
        let mut installation = Installation { interpreter: interpreter.to_owned(), ..Default::default() };
        for prefix in &layout.prefixes() {
            open_prefix(prefix, access);
            installation.libraries.extend(libraries(prefix));
        }
        installation.virtualenv = layout.is_virtualenv().then(|| layout.prefix.clone());
        if layout.sees_system_packages() {
            installation.user_base = host_home().map(|home| home.join(".local"));
            let user_libraries = installation.user_base.iter().flat_map(|base| libraries(base));
            installation.libraries.extend(user_libraries.inspect(|library| access.read(library)));
        }
        installation.libraries.sort();
        installation.libraries.dedup();

        let mut sources: Vec<_> = installation.sites().flat_map(|site| editable_sources(&site)).collect();
        sources.extend(environment.list("PYTHONPATH").into_iter().filter(|entry| entry.is_absolute()));
        for source in sources {
            let Some(real) = access.follow(&source) else { continue };
            match real.strip_prefix(&access.original) {
                Ok(relative) => installation.editable.push(relative.to_owned()),
                Err(_) if access.is_too_wide(&real) => {}
                Err(_) => {
                    children(&real).iter().filter(|path| is_code(path)).for_each(|path| access.read(path))
                }
            }
        }
        installation
    }

    pub fn activate(&self, environment: &mut Environment, scratch: &Scratch) {
        // Moving a system folder to the front would change which other programs the tests find.
        if let Some(programs) = self.interpreter.parent().map(Path::to_owned)
            && (self.virtualenv.is_some() || !host_path().contains(&programs))
        {
            environment.prepend("PATH", &[programs]);
        }
        if let Some(virtualenv) = &self.virtualenv {
            environment.set_default("VIRTUAL_ENV", virtualenv);
        }
        if let Some(base) = &self.user_base {
            environment.set_default("PYTHONUSERBASE", base);
        }
        // Libraries are read-only in the sandbox, so without this they would be compiled on every start.
        let packages = self.libraries.iter().map(|library| library.join("unittest"));
        let mut packages = packages.chain(self.sites().map(|site| site.join("_pytest")));
        if packages.any(|package| package.is_dir() && !package.join("__pycache__").is_dir())
            && !self
                .libraries
                .iter()
                .any(|library| library.ends_with("python2.7") && library.join("os.py").exists())
        {
            environment.set_default("PYTHONPYCACHEPREFIX", scratch.cache.join("bytecode"));
        }
    }

    /// The folders that every Python process must search first, or it would import something else than the
    /// copy. `project` is where the tests see the copy.
    pub fn import_first(&self, settings: &Settings, project: &Path) -> Vec<PathBuf> {
        let is_installed = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default();
            is_code(path) && self.sites().any(|site| site.join(name).exists())
        };
        let mut folders = vec![PathBuf::new(), PathBuf::from("src")];
        folders.retain(|folder| children(&settings.copy.join(folder)).iter().any(is_installed));
        if project != settings.original {
            folders.extend(self.editable.iter().cloned());
        }
        folders.iter().map(|folder| project.join(folder).components().collect()).collect()
    }

    fn sites(&self) -> impl Iterator<Item = PathBuf> {
        self.libraries.iter().flat_map(|library| sites_of(library))
    }
}

fn open_prefix(prefix: &Path, access: &mut Access) {
    let Some(real) = access.follow(prefix) else { return };
    let is_environment = real.join("pyvenv.cfg").is_file() || real.join("conda-meta").is_dir();
    if is_environment && !access.is_too_wide(&real) {
        access.read_installed(&real);
    } else if is_environment || libraries(&real).iter().any(|library| library.join("os.py").exists()) {
        // A prefix such as ~/.local holds much else beside Python.
        for part in ["bin", "lib", "lib64", "include", "pyvenv.cfg"].map(|name| real.join(name)) {
            if access.follow(&part).is_some_and(|target| target == part) {
                access.read_installed(&part);
            }
        }
    }
}

/// The folders that the editable installs in a `site-packages` import from.
fn editable_sources(site: &Path) -> Vec<PathBuf> {
    let mut sources = Vec::new();
    for file in children(site) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        if name.ends_with(".pth") || name.ends_with(".egg-link") {
            sources.extend(read_text(&file).lines().map(|line| PathBuf::from(line.trim())));
        } else if name.contains("editable") && name.ends_with(".py") {
            // An import hook quotes the path of each package or module that it serves.
            let text = read_text(&file);
            let served = text.split(['\'', '"']).filter(|piece| piece.len() > 1 && piece.starts_with('/'));
            let served = served.map(|path| Path::new(path.trim_end_matches("/__init__.py")));
            sources.extend(served.filter_map(Path::parent).map(Path::to_owned));
        }
    }
    sources.retain(|source| source.is_absolute());
    sources
}

/// Whether this is a module, a package or a package's metadata.
fn is_code(path: &Path) -> bool {
    let has_extension =
        |path: &Path, any: &[&str]| path.extension().is_some_and(|e| any.iter().any(|a| e == *a));
    let is_identifier = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_package = || {
        path.file_name().and_then(|name| name.to_str()).is_some_and(is_identifier)
            && path.join("__init__.py").is_file()
    };
    !path.is_symlink() && (has_extension(path, &["py", "so", "egg-info", "dist-info"]) || is_package())
}
