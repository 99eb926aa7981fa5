//! What each package.json declares, and what node_modules or a lockfile says of those dependencies.

use std::sync::{Arc, OnceLock};

use super::Answer;
use recoat_packages::npm::{Manifest, Modules, text};
use recoat_project::Project;
use serde_json::Value;

use crate::files::Files;

pub(super) struct Manifests {
    all: Vec<Manifest>,
    /// What is wrong with the first one that does not parse.
    pub invalid: Option<String>,
    releases: OnceLock<Vec<Release>>,
}

/// The release of a dependency that a package.json gets.
struct Release {
    manifest: String,
    name: String,
    /// Its own package.json, or its entry in a lockfile. Both have `version` and `peerDependencies`.
    about: Arc<Value>,
}

impl Manifests {
    pub fn read(files: &Files, may_read: &dyn Fn(&str) -> bool) -> Self {
        let (mut all, mut invalid) = (Vec::new(), None);
        let is_manifest = |path: &&String| path.rsplit('/').next() == Some("package.json") && may_read(path);
        for path in files.paths().iter().filter(is_manifest) {
            match Manifest::read(&files.project, path) {
                Ok(manifest) => all.push(manifest),
                // Test data is often broken on purpose.
                Err(_) if files.is_test(path) => {}
                Err(cause) => _ = invalid.get_or_insert(format!("{cause}; mend the file, or exclude it")),
            }
        }
        Self { all, invalid, releases: OnceLock::new() }
    }

    pub fn declared(&self, name: &str) -> Answer {
        let range = |manifest: &Manifest| Some((manifest.path.clone(), manifest.ranges.get(name)?.clone()));
        self.all.iter().filter_map(range).collect()
    }

    pub fn installed(&self, project: &Project, name: &str) -> Answer {
        let version = |release: &Release| Some((release.manifest.clone(), text(&release.about["version"])?));
        self.releases(project).iter().filter(|release| release.name == name).filter_map(version).collect()
    }

    /// Each value is a dependency's name, a space, and the range of the peer that it accepts.
    pub fn needing_peer(&self, project: &Project, peer: &str) -> Answer {
        let need = |release: &Release| {
            let range = text(&release.about["peerDependencies"][peer])?;
            Some((release.manifest.clone(), format!("{} {range}", release.name)))
        };
        self.releases(project).iter().filter_map(need).collect()
    }

    fn releases(&self, project: &Project) -> &[Release] {
        self.releases.get_or_init(|| {
            let (modules, mut releases) = (Modules::new(project), Vec::new());
            for Manifest { path, ranges } in &self.all {
                for name in ranges.keys() {
                    let release = |about| Release { manifest: path.clone(), name: name.clone(), about };
                    releases.extend(modules.release(name, path).map(release));
                }
            }
            releases
        })
    }
}
