//! Answers questions about one project's packages. Nothing is read until one is asked.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use recoat_cache::CacheFolder;
use recoat_machine::{Layout, find_interpreter, has_own_environment};
use recoat_project::Project;

use crate::npm::{Installed, Modules};
use crate::offer::Lookup;
use crate::python::{Environment, Installation, Requirements};
use crate::versions::{Claims, Versions};
use crate::walk::LONGEST_NAME;

/// How the Python environments are chosen.
#[derive(Clone, Default)]
pub struct Interpreters {
    pub python: Option<PathBuf>,
    pub reference_python: Option<PathBuf>,
    /// Whether tests will run. Only then does the `python3` on `PATH` count for a project with no environment.
    pub runs_tests: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ecosystem {
    Python,
    Npm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

pub struct Packages {
    project: Project,
    /// `None` where the answers must not depend on the machine.
    interpreters: Option<Interpreters>,
    before: OnceLock<Option<Environment>>,
    after: OnceLock<Option<Environment>>,
    requirements: Requirements,
    pub(crate) modules: Modules,
    installed: Installed,
    cache: Option<CacheFolder>,
}

impl Packages {
    /// Without `interpreters`, Python's packages are known only from the project's lockfiles and manifests.
    pub fn new(project: &Project, interpreters: Option<Interpreters>) -> Self {
        Self {
            project: project.clone(),
            interpreters,
            before: OnceLock::new(),
            after: OnceLock::new(),
            requirements: Requirements::new(project),
            modules: Modules::new(project),
            installed: Installed::default(),
            cache: None,
        }
    }

    /// For two releases of a library, outside any project. Each is an interpreter, a virtualenv, or a folder that holds
    /// the library's package, directly or in `src`. The error is the one that is none of those.
    pub fn of_releases<'p>(old: &'p Path, new: &'p Path) -> Result<Self, &'p Path> {
        let project = Project::open(if new.is_dir() { new } else { Path::new(".") }, &[]).map_err(|_| new)?;
        let open = |path: &'p Path| {
            let absolute = std::path::absolute(path).map_err(|_| path)?;
            if let Ok(interpreter) = find_interpreter(Some(&absolute), project.root()) {
                return Ok(Environment::open(&interpreter, &project));
            }
            let folder = absolute.canonicalize().ok().filter(|folder| folder.is_dir()).ok_or(path)?;
            let python = find_interpreter(Some(Path::new("python3")), project.root()).unwrap_or_default();
            Ok(Environment::with_sites(&Layout::of(&python), &[folder.join("src"), folder], &project))
        };
        let (before, after) = (Some(open(old)?).into(), Some(open(new)?).into());
        Ok(Self { before, after, ..Self::new(&project, Some(Interpreters::default())) })
    }

    /// Keeps what is read of each file for later runs, and for other projects that have the same release.
    #[must_use]
    pub fn caching_in(self, cache: Option<CacheFolder>) -> Self {
        Self { cache, ..self }
    }

    /// The versions of a package, as the project's file at `path` gets it.
    pub fn versions(&self, ecosystem: Ecosystem, name: &str, path: &str) -> Versions {
        if ecosystem == Ecosystem::Npm {
            return self.modules.claims(name, path).weigh();
        }
        let installed = self.environment(Side::After).and_then(|environment| environment.version_of(name));
        let versions = Claims { installed, ..self.requirements.claims(name, path) }.weigh();
        match self.environment(Side::Before) {
            Some(reference) => Versions { before: reference.version_of(name), ..versions },
            None => versions,
        }
    }

    /// What the project's file at `path` would find under a full name. npm has only one environment, the new one.
    pub fn look_up(&self, ecosystem: Ecosystem, side: Side, name: &str, path: &str) -> Lookup {
        match (ecosystem, side) {
            _ if name.len() > LONGEST_NAME => Lookup::Unknown,
            (Ecosystem::Python, _) => {
                self.installation(side).map_or(Lookup::Unknown, |installed| installed.look_up(name))
            }
            (Ecosystem::Npm, Side::After) => {
                self.installed.look_up(&self.modules, name, path, self.cache.as_ref())
            }
            (Ecosystem::Npm, Side::Before) => Lookup::Unknown,
        }
    }

    /// The Python code that one side has installed. `None` if that side has no environment.
    pub fn installation(&self, side: Side) -> Option<Installation<'_>> {
        Some(Installation { environment: self.environment(side)?, cache: self.cache.as_ref() })
    }

    /// The major and minor version of the reference interpreter.
    pub fn reference_version(&self) -> Option<(u32, u32)> {
        self.environment(Side::Before)?.version
    }

    pub(crate) fn environment(&self, side: Side) -> Option<&Environment> {
        let Interpreters { python, reference_python, runs_tests } = self.interpreters.as_ref()?;
        let root = self.project.root();
        let open = |wanted: &Option<PathBuf>| {
            Some(Environment::open(&find_interpreter(wanted.as_deref(), root).ok()?, &self.project))
        };
        let is_chosen = || python.is_some() || *runs_tests || has_own_environment(root);
        match side {
            Side::Before => {
                self.before.get_or_init(|| reference_python.as_ref().and_then(|_| open(reference_python)))
            }
            Side::After => self.after.get_or_init(|| is_chosen().then(|| open(python)).flatten()),
        }
        .as_ref()
    }
}
