//! The Pythons that a project says it runs on.

use std::sync::LazyLock;

use pep440_rs::Version;
use recoat_manifest::{Python, Supported};
use regex::Regex;

use crate::error::Error;
use crate::files::{Files, PYPROJECT};

#[derive(Default)]
pub struct Pythons {
    supported: Vec<Supported>,
    /// The newest among its classifiers.
    pub newest_listed: Option<Python>,
}

impl Pythons {
    pub fn read(files: &Files) -> Result<Self, Error> {
        static CLASSIFIER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"Programming Language :: Python :: 3\.(\d+)").expect("the pattern is valid")
        });
        let mut pythons = Self::default();
        for path in [PYPROJECT, "setup.cfg", "setup.py"] {
            let Some(text) = files.text(path)? else { continue };
            pythons.supported.extend(Supported::read(path, &text));
            let listed =
                CLASSIFIER.captures_iter(&text).filter_map(|found| Some((3, found[1].parse().ok()?)));
            pythons.newest_listed = listed.chain(pythons.newest_listed).max();
        }
        Ok(pythons)
    }

    pub fn oldest(&self) -> Option<Python> {
        Supported::oldest(&self.supported)
    }

    pub fn allow(&self, python: Python) -> bool {
        let mut required = self.supported.iter().filter_map(|supported| supported.required.as_ref());
        required.all(|versions| releases_of(python).iter().any(|release| versions.contains(release)))
    }
}

/// The first release of a minor version, and one that is later than any real one.
pub fn releases_of((major, minor): Python) -> [Version; 2] {
    [0, 99].map(|patch| Version::new([major.into(), minor.into(), patch]))
}
