//! Works out what changes to package.json files mean for each place where a package manager runs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use recoat_model::FileResult;
use recoat_packages::npm::SECTIONS;
use recoat_project::{Project, is_node_member, parse_package_json};

use crate::install::Manager;
use crate::npm::range::allows;

pub const MANIFEST: &str = "package.json";

/// One line of a section of dependencies.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Need {
    /// That of its package.json.
    pub folder: String,
    pub name: String,
    pub range: String,
    section: &'static str,
}

/// The changes under one package or workspace root. A folder is empty or ends with a slash.
#[derive(Clone, Default)]
pub struct ManifestChanges {
    pub folder: String,
    pub manifests: Vec<FileResult>,
    pub added: BTreeSet<Need>,
    pub removed: BTreeSet<Need>,
}

impl ManifestChanges {
    pub fn all(project: &Project, results: &[FileResult]) -> Vec<Self> {
        let mut all = BTreeMap::<String, Self>::new();
        for result in results {
            let Some(own) = folder_of(&result.path) else { continue };
            let [before, after] =
                [&result.before, &result.after].map(|bytes| needs(own, bytes.as_deref().unwrap_or_default()));
            if before != after {
                let folder = root_of(project, own);
                let changes = all.entry(folder.clone()).or_insert(Self { folder, ..Self::default() });
                changes.manifests.push(result.clone());
                changes.added.extend(after.difference(&before).cloned());
                changes.removed.extend(before.difference(&after).cloned());
            }
        }
        all.into_values().collect()
    }

    /// With the path of its lockfile, if there is one.
    pub fn manager(&self, project: &Project) -> (Manager, Option<String>) {
        let read = |name: &str| project.read(&format!("{}{name}", self.folder)).ok();
        let manifest = parse_package_json(&read(MANIFEST).unwrap_or_default()).unwrap_or_default();
        let (manager, lock) = Manager::detect(manifest["packageManager"].as_str().unwrap_or_default(), read);
        (manager, lock.map(|name| format!("{}{name}", self.folder)))
    }

    /// The folders of the packages that an install here serves, of those among `paths`.
    pub fn members(&self, project: &Project, paths: &[String]) -> BTreeSet<String> {
        let inside = paths
            .iter()
            .filter_map(|path| folder_of(path))
            .filter(|member| root_of(project, member) == self.folder);
        inside.map(Into::into).chain([self.folder.clone()]).collect()
    }
}

impl Need {
    /// Whether what Node would load from the project or copy at `root` is in range. `None` if that cannot be told.
    pub fn is_met(&self, root: &Path) -> Option<bool> {
        let read = |above: &Path| {
            fs::read(root.join(above).join("node_modules").join(&self.name).join(MANIFEST)).ok()
        };
        let Some(bytes) = Path::new(&self.folder).ancestors().find_map(read) else { return Some(false) };
        allows(&self.range, parse_package_json(&bytes).ok()?["version"].as_str()?)
    }

    /// Whether every manager installs it.
    pub fn is_firm(&self) -> bool {
        SECTIONS[..2].contains(&self.section)
    }

    pub fn is_peer(&self) -> bool {
        self.section == "peerDependencies"
    }

    /// Whether it names the registry's releases by their versions, and is no tag, alias, path or address.
    pub fn has_range(&self) -> bool {
        !self.range.contains(':') && allows(&self.range, "0.0.0").is_some()
    }

    /// The manifest with another range on this line, and every other byte as it was.
    pub fn rewritten(&self, manifest: &[u8], range: &str) -> Option<Vec<u8>> {
        let (old, new) = (format!("\"{}\"", self.range), format!("\"{range}\""));
        let wanted = Need { range: range.into(), ..self.clone() };
        // Other lines may have the same range, so each place is tried until the parser finds the right one changed.
        memchr::memmem::find_iter(manifest, &old)
            .map(|at| [&manifest[..at], new.as_bytes(), &manifest[at + old.len()..]].concat())
            .find(|edited| needs(&self.folder, edited).contains(&wanted))
    }

    /// Such as `github:a/b`, `a/b` or an address.
    pub fn is_remote(&self) -> bool {
        let is_local =
            ["file:", "link:", "npm:", "workspace:", "."].iter().any(|prefix| self.range.starts_with(prefix));
        self.range.contains(['/', ':']) && !is_local
    }
}

pub fn needs(folder: &str, manifest: &[u8]) -> BTreeSet<Need> {
    let manifest = parse_package_json(manifest).unwrap_or_default();
    let lines = SECTIONS.iter().flat_map(|section| {
        manifest[section].as_object().into_iter().flatten().filter_map(|(name, range)| {
            Some(Need { folder: folder.into(), name: name.clone(), range: range.as_str()?.into(), section })
        })
    });
    lines.collect()
}

/// The folder of a package.json.
fn folder_of(path: &str) -> Option<&str> {
    path.strip_suffix(MANIFEST).filter(|folder| folder.is_empty() || folder.ends_with('/'))
}

/// The root of the workspace that a package belongs to, or else its own folder.
fn root_of(project: &Project, own: &str) -> String {
    let above = own.trim_end_matches('/').rmatch_indices('/').map(|(slash, _)| &own[..=slash]);
    let holds =
        |root: &&str| is_node_member(&own[root.len()..], |name| project.read(&format!("{root}{name}")).ok());
    above.chain([""]).find(holds).unwrap_or(own).to_owned()
}

/// The workspace above the project that it is a member of. Its lockfile is out of a patch's reach.
pub fn enclosing_workspace(project: &Project) -> Option<&Path> {
    project.root().ancestors().skip(1).find(|above| {
        let member = project.root().strip_prefix(above).ok().and_then(Path::to_str);
        member.is_some_and(|member| is_node_member(member, |name| fs::read(above.join(name)).ok()))
    })
}
