//! A package's releases, free of any project's requirements.

use std::path::Path;

use pep440_rs::Version;
use recoat_config::Home;
use recoat_machine::find_interpreter;
use recoat_manifest::Requirement;
use recoat_model::Observer;
use recoat_temp::TempFolder;

use crate::error::Error;
use crate::installed::PythonEnvironment;
use crate::interpreter::Base;
use crate::tools::Installer;

/// It asks nobody, so its caller must have leave to install.
pub struct Releases<'a> {
    installer: Installer<'a>,
    base: Base,
    /// The commands start in it.
    _folder: Option<TempFolder>,
}

impl<'a> Releases<'a> {
    /// `python` is the interpreter to install for, if not the usual one.
    pub fn open(home: &Home, observer: Observer<'a>, python: Option<&Path>) -> Result<Self, Error> {
        let folder = TempFolder::new().map_err(Error::io("make a folder in", &std::env::temp_dir()))?;
        let base = match python {
            Some(_) => Base::behind(&find_interpreter(python, folder.path())?, folder.path())?,
            None => Base::usual(folder.path())?,
        };
        Ok(Self {
            installer: Installer::new(home, None, observer, folder.path())?,
            base,
            _folder: Some(folder),
        })
    }

    pub(super) fn with(installer: Installer<'a>, base: Base) -> Self {
        Self { installer, base, _folder: None }
    }

    /// Those that the interpreter can run, oldest first. Pre-releases and yanked releases are left out.
    pub fn list(&self, name: &str) -> Result<Vec<String>, Error> {
        let versions = self.installer.versions(&self.base, &name.parse::<Requirement>()?.name, false)?;
        Ok(versions.iter().map(Version::to_string).collect())
    }

    /// An environment that has this release, and the newest of what it requires.
    pub fn install(&self, name: &str, version: &str) -> Result<PythonEnvironment, Error> {
        let requirement: Requirement = format!("{name}=={version}").parse()?;
        self.installer.environment_of(&self.base, &requirement.to_string(), false)
    }
}
