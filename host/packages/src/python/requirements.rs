//! What a project's lockfiles and manifests say of the version of a Python package.

use std::ops::Bound;
use std::sync::Arc;

use pep440_rs::Version;
use recoat_manifest::{Allowed, normalised};
use recoat_project::Project;
use version_ranges::Ranges;

use crate::folder::folders_above;
use crate::memo::Memo;
use crate::versions::Claims;

/// Lockfiles come first, since the first file that pins a package decides.
const FILES: [&str; 13] = [
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "pylock.toml",
    "Pipfile.lock",
    "constraints.txt",
    "requirements.txt",
    "requirements/base.txt",
    "requirements-dev.txt",
    "pyproject.toml",
    "Pipfile",
    "setup.cfg",
    "setup.py",
];

pub(crate) struct Requirements {
    project: Project,
    by_folder: Memo<Arc<Vec<Allowed>>>,
}

impl Requirements {
    pub fn new(project: &Project) -> Self {
        Self { project: project.clone(), by_folder: Memo::default() }
    }

    /// The folders nearest to the file at `path` are asked first.
    pub fn claims(&self, name: &str, path: &str) -> Claims {
        let (name, mut claims) = (normalised(name), Claims::default());
        for files in folders_above(path).map(|folder| self.files_in(folder)) {
            for versions in files.iter().filter_map(|file| file.0.get(&name)) {
                claims.pinned = claims.pinned.or_else(|| versions.as_singleton().map(Version::to_string));
                claims.lowest = claims.lowest.or_else(|| lowest(versions));
            }
        }
        claims
    }

    fn files_in(&self, folder: &str) -> Arc<Vec<Allowed>> {
        let read = |name: &&str| {
            Some(Allowed::read(name, Some(&self.project.read(&format!("{folder}{name}")).ok()?)))
        };
        self.by_folder.get(folder, || Arc::new(FILES.iter().filter_map(read).collect()))
    }
}

/// Only the release's numbers are given, since `==2.*` begins at `2.dev0`.
fn lowest(versions: &Ranges<Version>) -> Option<String> {
    match versions.bounding_range()?.0 {
        Bound::Included(version) | Bound::Excluded(version) => {
            Some(Version::new(version.release()).to_string())
        }
        Bound::Unbounded => None,
    }
}
