//! The one seam behind which each ecosystem's manifests, installs and lockfiles lie.

use std::path::PathBuf;
use std::time::Instant;

use recoat_config::Workspace;
use recoat_model::{FileResult, MissingDependencies, Observer};
use recoat_project::Project;

use crate::error::Error;
use crate::npm::{Modules, Packages};
use crate::python;

/// Gives each set of changes the dependencies that its manifests name.
pub struct Dependencies<'a> {
    project: &'a Project,
    npm: Packages<'a>,
    /// The interpreter whose packages Python's tests get. `None` while no tests run.
    python: Option<PathBuf>,
}

/// What the tests of one set of changes must see in the place of what the project has installed.
#[derive(Default)]
pub struct Environment {
    node_modules: Modules,
}

impl Environment {
    /// Each node_modules folder of the project that is replaced, and what replaces it.
    pub fn node_modules(&self) -> &[(String, PathBuf)] {
        &self.node_modules
    }
}

impl<'a> Dependencies<'a> {
    pub fn new(workspace: &'a Workspace, observer: Observer<'a>, started: Instant) -> Self {
        Self { project: &workspace.project, npm: Packages::new(workspace, observer, started), python: None }
    }

    /// That of the untouched project, which is installed if the project lacks what it names.
    pub fn for_baseline(&mut self) -> Result<Environment, Error> {
        Ok(Environment { node_modules: self.npm.provide_baseline()? })
    }

    /// Says that tests run from now on, and on which Python. An empty path stands for none that is known.
    pub fn test_with(&mut self, python: PathBuf) {
        self.python = Some(python);
    }

    /// Asks for permission to install, or says what is lost without it, for results that the run is likely to reach.
    pub fn foresee(&mut self, results: &[FileResult]) {
        self.npm.foresee(results);
    }

    /// The environment in which these results are tested, or why there can be none.
    pub fn provide(
        &mut self,
        results: &[FileResult],
    ) -> Result<Result<Environment, MissingDependencies>, Error> {
        if let Some(missing) =
            self.python.as_ref().and_then(|python| python::missing(results, python, self.project))
        {
            return Ok(Err(missing));
        }
        Ok(self.npm.provide(results)?.map(|node_modules| Environment { node_modules }))
    }

    /// The lockfiles that fit the final results.
    pub fn lockfiles(&mut self, results: &[FileResult]) -> Result<Vec<FileResult>, Error> {
        self.npm.lockfiles(results)
    }

    /// What the report should say of installs and lockfiles.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.npm.notes)
    }
}
