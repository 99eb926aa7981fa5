//! What a manifest declares, whatever its format.

use pep440_rs::Version;
use version_ranges::Ranges;

use crate::{Python, marker};

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub declared: Vec<Declared>,
    /// Files of requirements that it names: `-r`, `-c`, setup.cfg's `file:` and setuptools' dynamic dependencies.
    pub includes: Vec<Include>,
    /// A requirements file's lines that name no package, split into words: `-e .[test]`, `--find-links wheels`, a path or a URL.
    pub arguments: Vec<Vec<String>>,
    /// The lines at which setup.py computes requirements, which only running it would show.
    pub computed: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declared {
    /// Normalised.
    pub name: String,
    /// As PEP 508 spells it, with extras and marker. Poetry's `a || b` becomes one range that spans both.
    /// A path in Poetry's table or a Pipfile becomes `name @ path`, relative to the manifest.
    pub requirement: String,
    pub group: Group,
    pub line: u32,
    pub versions: Ranges<Version>,
    pub marker: Option<String>,
    /// False for a URL, a repository or a path, also where `tool.uv.sources` names one.
    pub is_from_index: bool,
    /// Whether setup.py declares it only under an `if`.
    pub is_conditional: bool,
}

impl Declared {
    /// Whether its marker may hold for CPython of that version on this system.
    pub fn applies_to(&self, python: Python) -> bool {
        self.marker.as_deref().is_none_or(|text| marker::may_hold(text, python))
    }

    /// False for text that is no version.
    pub fn allows(&self, version: &str) -> bool {
        version.parse::<Version>().is_ok_and(|version| self.versions.contains(&version.without_local()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Runtime,
    Extra(String),
    /// A dependency group. For a requirements file it is the rest of the name: `test` for requirements-test.txt.
    Dev(String),
    /// It limits a package's versions, but does not ask for the package.
    Constraint,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Include {
    /// As written, so relative to the manifest's folder.
    pub path: String,
    pub group: Group,
}
