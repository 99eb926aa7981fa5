//! Installs a project's npm packages at other versions, each time in a copy of the project.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use nodejs_semver::Version;
use recoat_config::Workspace;
use recoat_model::{Event, FileResult, Observer};
use recoat_packages::npm::Modules;
use recoat_project::{Project, Scratch};

use crate::npm::error::NpmError;
use crate::npm::manifest::{MANIFEST, ManifestChanges, Need, enclosing_workspace, needs};
use crate::npm::range::{allows, moved_to};
use crate::npm::registry::{Registry, Release};
use crate::npm::{Done, Packages, read_manifest};

/// The package at a project's root, with the members of its workspace. It asks no permission to use the network.
pub struct NpmProject<'a> {
    packages: Packages<'a>,
    needs: BTreeSet<Need>,
}

/// The project's files beside their node_modules. A copy lasts as long as this does.
pub struct NodeEnvironment {
    pub project: Project,
    _copy: Option<Scratch>,
}

pub struct NpmBump {
    pub environment: NodeEnvironment,
    /// The package.json files and the lockfile.
    pub files: Vec<FileResult>,
}

impl<'a> NpmProject<'a> {
    pub fn open(
        workspace: &'a Workspace,
        observer: Observer<'a>,
        started: Instant,
    ) -> Result<Self, NpmError> {
        let (project, mut all) = (&workspace.project, BTreeSet::new());
        for member in ManifestChanges::default().members(project, &project.walk(&[], &[])?.files) {
            all.extend(needs(&member, &read_manifest(project, &member)?));
        }
        Ok(Self { packages: Packages::new(workspace, observer, started), needs: all })
    }

    /// Whether a file says which packages are installed.
    pub fn is_dependency_file(path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        [MANIFEST, "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml"].contains(&name)
            && !path.split('/').any(|folder| folder == "node_modules")
    }

    /// The packages that it names.
    pub fn names(&self) -> BTreeSet<String> {
        self.needs.iter().map(|need| need.name.clone()).collect()
    }

    /// The name of its package manager.
    pub fn manager(&self) -> &'static str {
        ManifestChanges::default().manager(self.packages.project()).0.name()
    }

    /// The project's own node_modules, or a new one if that lacks what package.json names.
    pub fn own(&self) -> Result<NodeEnvironment, NpmError> {
        let project = self.packages.project();
        if self.needs.iter().any(|need| need.is_firm() && need.is_met(project.root()) == Some(false)) {
            return self.with_files(&[]);
        }
        Ok(NodeEnvironment { project: project.clone(), _copy: None })
    }

    /// A new node_modules, for the project with these manifests and lockfiles.
    pub fn with_files(&self, files: &[FileResult]) -> Result<NodeEnvironment, NpmError> {
        let changes = ManifestChanges { manifests: files.into(), ..ManifestChanges::default() };
        self.environment(self.install(&changes, false)?.copy)
    }

    /// The version that an environment has of each package that the project names.
    pub fn versions(&self, environment: &NodeEnvironment) -> BTreeMap<String, String> {
        self.releases(environment)
            .into_iter()
            .map(|(name, release)| (name, release.version.to_string()))
            .collect()
    }

    /// The latest version of each package of which the environment has an older one.
    pub fn outdated(&self, old: &NodeEnvironment) -> Result<BTreeMap<String, String>, NpmError> {
        let (registry, mut outdated) = (Registry::open(&self.packages)?, BTreeMap::new());
        for (name, release) in self.releases(old) {
            if self.needs.iter().any(|need| need.name == name && !need.has_range()) {
                continue;
            }
            self.packages.observer.tell(Event::Step(format!("Asking for the latest release: {name}")));
            let latest = registry.releases(&name, "latest")?.pop();
            outdated.extend(
                latest
                    .filter(|latest| latest.version > release.version)
                    .map(|latest| (name, latest.version.to_string())),
            );
        }
        Ok(outdated)
    }

    /// Moves each package to the newest release in its range or under its tag, and its peers as far as they must go.
    /// `None` if the project has those releases already.
    pub fn bump(
        &self,
        old: &NodeEnvironment,
        wanted: &[(String, Option<String>)],
    ) -> Result<Option<NpmBump>, NpmError> {
        let (registry, before) = (Registry::open(&self.packages)?, self.releases(old));
        let (mut releases, mut asked) = (before.clone(), Vec::new());
        for (name, range) in wanted {
            if !self.names().contains(name) {
                return Err(NpmError::Undeclared(name.clone()));
            }
            let named = range.as_deref().unwrap_or("latest");
            let release = registry.releases(name, named)?.pop();
            let release =
                release.ok_or_else(|| NpmError::NoRelease { name: name.clone(), range: named.into() })?;
            // Only a version that is named may be an older one.
            let stays = |had: &Release| {
                had.version == release.version || (range.is_none() && had.version > release.version)
            };
            if !before.get(name).is_some_and(stays) {
                releases.insert(name.clone(), release);
                asked.push(name.clone());
            }
        }
        if asked.is_empty() {
            return Ok(None);
        }
        let moved = registry.settle_peers(&mut releases, &asked)?;
        let versions = moved.into_iter().map(|name| (releases[&name].version.to_string(), name));
        let versions: BTreeMap<String, String> = versions.map(|(version, name)| (name, version)).collect();

        // A range would let the manager choose a later release than the one that was asked for.
        let exact = self.edit(&versions, |_, version| version.into())?;
        let Done { copy, lockfile, .. } = self.install(&self.changes(&exact), false)?;
        let manifests = self.edit(&versions, |need, version| match need.is_peer() {
            true if allows(&need.range, version) == Some(true) => need.range.clone(),
            true => format!("{} || ^{version}", need.range),
            false => moved_to(&need.range, version),
        })?;
        let files = match lockfile {
            Some(lockfile) if manifests != exact => self.locked([manifests, vec![lockfile]].concat())?,
            lockfile => manifests.into_iter().chain(lockfile).collect(),
        };
        let mut environment = self.environment(copy)?;
        environment.project =
            environment.project.with_pending(&self.shown(&environment.project, &exact, &files)?);
        Ok(Some(NpmBump { environment, files }))
    }

    /// The files with which the project accepts no older peer than these versions. Other ranges rose with the bump.
    pub fn raise_peers(&self, versions: &BTreeMap<String, String>) -> Result<Vec<FileResult>, NpmError> {
        let manifests =
            self.edit(
                versions,
                |need, version| if need.is_peer() { format!("^{version}") } else { need.range.clone() },
            )?;
        let has_lockfile = ManifestChanges::default().manager(self.packages.project()).1.is_some();
        if manifests.is_empty() || !has_lockfile { Ok(manifests) } else { self.locked(manifests) }
    }

    /// What turns a copy that was installed with `exact` into the project with `files`.
    fn shown(
        &self,
        copy: &Project,
        exact: &[FileResult],
        files: &[FileResult],
    ) -> Result<Vec<FileResult>, NpmError> {
        let undone = exact.iter().filter(|file| files.iter().all(|other| other.path != file.path));
        let wanted = undone
            .map(|file| (&file.path, &file.before))
            .chain(files.iter().map(|file| (&file.path, &file.after)));
        let result = |(path, after): (&String, &Option<Vec<u8>>)| {
            Ok(FileResult {
                path: path.clone(),
                before: Some(copy.read(path)?),
                after: after.clone(),
                moved_from: None,
            })
        };
        wanted.map(result).collect()
    }

    /// These files, with the lockfile that fits them.
    fn locked(&self, mut files: Vec<FileResult>) -> Result<Vec<FileResult>, NpmError> {
        let changes = self.changes(&files);
        let path = changes.manager(self.packages.project()).1;
        files.retain(|file| Some(&file.path) != path.as_ref());
        files.extend(self.install(&changes, true)?.lockfile);
        Ok(files)
    }

    fn changes(&self, files: &[FileResult]) -> ManifestChanges {
        let changes = ManifestChanges::all(self.packages.project(), files).pop().unwrap_or_default();
        ManifestChanges { manifests: files.into(), ..changes }
    }

    /// The package.json files with a new range for each line that names one of these packages.
    fn edit(
        &self,
        versions: &BTreeMap<String, String>,
        range_for: impl Fn(&Need, &str) -> String,
    ) -> Result<Vec<FileResult>, NpmError> {
        let (project, mut files) = (self.packages.project(), Vec::<FileResult>::new());
        for (need, version) in self.needs.iter().filter_map(|need| Some((need, versions.get(&need.name)?))) {
            let path = format!("{}{MANIFEST}", need.folder);
            project.check_writable(&path)?;
            let before = project.with_pending(&files).read(&path)?;
            let after = need.rewritten(&before, &range_for(need, version)).filter(|_| need.has_range());
            let unmovable = || NpmError::NoRange {
                path: path.clone(),
                name: need.name.clone(),
                range: need.range.clone(),
            };
            let after = Some(after.ok_or_else(unmovable)?);
            files = FileResult::chain(
                &files,
                &[FileResult { path, before: Some(before), after, moved_from: None }],
            );
        }
        Ok(files)
    }

    fn install(&self, changes: &ManifestChanges, lock_only: bool) -> Result<Done, NpmError> {
        if let Some(root) = enclosing_workspace(self.packages.project()) {
            return Err(NpmError::InWorkspace(root.display().to_string()));
        }
        Ok(self.packages.install_unless_stopped(changes, lock_only)??)
    }

    fn environment(&self, copy: Scratch) -> Result<NodeEnvironment, NpmError> {
        let project = Project::open(copy.path(), &self.packages.workspace.options.protect)?;
        Ok(NodeEnvironment { project, _copy: Some(copy) })
    }

    /// Where the members of a workspace differ, the oldest counts.
    fn releases(&self, environment: &NodeEnvironment) -> BTreeMap<String, Release> {
        let (modules, mut all) = (Modules::new(&environment.project), BTreeMap::<String, Release>::new());
        for need in &self.needs {
            let about = modules.release(&need.name, &format!("{}{MANIFEST}", need.folder));
            let is_older =
                |version: &Version| all.get(&need.name).is_none_or(|other| *version < other.version);
            if let Some(release) =
                about.and_then(|about| Release::read(&about)).filter(|release| is_older(&release.version))
            {
                all.insert(need.name.clone(), release);
            }
        }
        all
    }
}
