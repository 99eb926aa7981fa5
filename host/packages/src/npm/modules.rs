//! The release of a package that each of a project's files gets.

use std::sync::Arc;

use nodejs_semver::{Range, Version};
use recoat_project::Project;
use serde_json::Value;

use crate::folder::{Folder, folders_above};
use crate::memo::Memo;
use crate::npm::lockfiles::Lockfiles;
use crate::npm::manifest::{Manifest, read_object, text};
use crate::versions::Claims;

pub struct Modules {
    project: Project,
    lockfiles: Lockfiles,
    /// The project's own, by folder.
    manifests: Memo<Option<Arc<Manifest>>>,
    /// Each installed package's own package.json, by its path.
    installed: Memo<Option<Arc<Value>>>,
}

impl Modules {
    pub fn new(project: &Project) -> Self {
        let (lockfiles, manifests, installed) = (Lockfiles::default(), Memo::default(), Memo::default());
        Self { project: project.clone(), lockfiles, manifests, installed }
    }

    /// The package's own package.json, or else its entry in a lockfile. Both have `version` and `peerDependencies`.
    pub fn release(&self, name: &str, path: &str) -> Option<Arc<Value>> {
        self.installed(name, path).or_else(|| self.lockfiles.entry(&self.project, path, name).map(Arc::new))
    }

    pub(crate) fn claims(&self, name: &str, path: &str) -> Claims {
        let version =
            |about: &Value| text(&about["version"]).filter(|version| Version::parse(version).is_ok());
        let range = folders_above(path).find_map(|folder| self.manifest(folder)?.ranges.get(name).cloned());
        let exact = range.clone().filter(|range| Version::parse(range).is_ok());
        let lowest = range.and_then(|range| Range::parse(range).ok()?.min_version());
        Claims {
            installed: self.installed(name, path).and_then(|about| version(&about)),
            pinned: self
                .lockfiles
                .entry(&self.project, path, name)
                .and_then(|about| version(&about))
                .or(exact),
            // A range such as `*` or `<3` has no lower bound.
            lowest: lowest.map(|lowest| lowest.to_string()).filter(|lowest| !lowest.starts_with("0.0.0")),
        }
    }

    /// The names in the package.json at the project's root.
    pub(crate) fn dependencies(&self) -> Vec<String> {
        self.manifest("").map(|manifest| manifest.ranges.keys().cloned().collect()).unwrap_or_default()
    }

    /// The folder that the file at `path` gets for a package. It may be a link, as pnpm makes, but only to another
    /// place in the project's node_modules. A link to a workspace's package leads to the project's own code.
    pub(crate) fn folder(&self, name: &str, path: &str) -> Option<Folder> {
        let mut links = folders_above(path).map(|above| format!("{above}node_modules/{name}"));
        let link = links.find(|link| self.project.exists(link))?;
        let real = self.project.relative(&self.project.root().join(link)).ok()?;
        let is_installed =
            real.split('/').any(|part| part == "node_modules") && !self.project.is_protected(&real);
        Folder::open(&self.project.root().join(&real), &self.project).filter(|_| is_installed)
    }

    fn installed(&self, name: &str, path: &str) -> Option<Arc<Value>> {
        folders_above(path).find_map(|folder| {
            let own = format!("{folder}node_modules/{name}/package.json");
            self.installed.get(&own, || Some(Arc::new(read_object(&self.project, &own).ok()?.into())))
        })
    }

    fn manifest(&self, folder: &str) -> Option<Arc<Manifest>> {
        let read = || Manifest::read(&self.project, &format!("{folder}package.json")).ok().map(Arc::new);
        self.manifests.get(folder, read)
    }
}
