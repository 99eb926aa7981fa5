//! Chooses the installation of Python that an environment is made from.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use recoat_machine::{Layout, find_interpreter, find_program, find_python};
use recoat_manifest::Python;
use regex::Regex;

use crate::error::Error;
use crate::files::{Files, VERSION_FILE};
use crate::installed::version_of;
use crate::needs::Needs;

/// Neither uv nor a pip that can serve another environment runs on anything older.
const OLDEST: Python = (3, 7);
/// The highest minor version that is looked for.
const LAST_MINOR: u32 = 30;

/// An installation that is no virtualenv and lies outside the project.
#[derive(Clone, Debug)]
pub struct Base {
    pub program: PathBuf,
    pub version: Python,
}

impl Base {
    pub fn of_version(version: Python, root: &Path) -> Result<Self, Error> {
        let named =
            |name| find_program(name, root).filter(|program| Layout::of(program).version() == Some(version));
        let program = find_python(version, root).or_else(|| named("python3"));
        Self::at(&program.ok_or(Error::NoSuchPython(version.0, version.1))?, version)
    }

    /// The one that an interpreter is, or was made from.
    pub fn behind(interpreter: &Path, root: &Path) -> Result<Self, Error> {
        let version = version_of(interpreter)?;
        match interpreter.canonicalize() {
            Ok(real) if !real.starts_with(root) && !Layout::of(&real).is_virtualenv() => {
                Self::at(&real, version)
            }
            _ => Self::of_version(version, root),
        }
    }

    /// The one that the project pins. Otherwise the usual one, unless the project says that it runs only on others.
    pub fn for_project(files: &Files, needs: &Needs) -> Result<Self, Error> {
        static VERSION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?m)^[a-z-]*(\d)\.(\d+)").expect("the pattern is valid"));
        let root = files.project.root();
        let text = files.text(VERSION_FILE)?.unwrap_or_default();
        let mut pinned =
            VERSION.captures_iter(&text).filter_map(|found| found[1].parse().ok().zip(found[2].parse().ok()));
        if let Some(base) = pinned.find_map(|version| Self::of_version(version, root).ok()) {
            return Ok(base);
        }
        let usual = Self::usual(root);
        let installed =
            (OLDEST.1..=LAST_MINOR).rev().filter_map(|minor| Self::of_version((3, minor), root).ok());
        let mut allowed = Vec::from_iter(usual.as_ref().ok().cloned().into_iter().chain(installed));
        allowed.retain(|base| needs.pythons.allow(base.version));
        let listed = allowed
            .iter()
            .find(|base| needs.pythons.newest_listed.is_none_or(|newest| base.version <= newest));
        listed.or(allowed.iter().min_by_key(|base| base.version)).cloned().map_or(usual, Ok)
    }

    /// The one that `python3` stands for.
    pub fn usual(root: &Path) -> Result<Self, Error> {
        let found =
            find_interpreter(Some(Path::new("python3")), root).or_else(|_| find_interpreter(None, root));
        Self::behind(&found?, root)
    }

    fn at(program: &Path, version: Python) -> Result<Self, Error> {
        if version < OLDEST {
            return Err(Error::TooOld(version.0, version.1));
        }
        Ok(Self { program: program.canonicalize().map_err(Error::io("find", program))?, version })
    }
}
