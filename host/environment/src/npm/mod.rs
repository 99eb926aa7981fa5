//! Gives each state the dependencies that its package.json files name, and the patch its lockfiles.
//!
//! Every install has a copy of the project to itself, so the user's node_modules is only ever read.

pub(crate) mod error;
pub(crate) mod lock;
pub(crate) mod manifest;
pub(crate) mod project;
pub(crate) mod range;
pub(crate) mod registry;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use recoat_config::Workspace;
use recoat_model::{Event, FileResult, MissingDependencies, Observer};
use recoat_project::{Project, Scratch};
use recoat_sandbox::Allow;

use crate::error::{Error, InstallFailure};
use crate::install::Install;
use crate::npm::manifest::{MANIFEST, ManifestChanges, Need, enclosing_workspace, needs};

/// Each node_modules folder of the project that is to be replaced, and what replaces it.
pub type Modules = Vec<(String, PathBuf)>;

pub struct Packages<'a> {
    workspace: &'a Workspace,
    observer: Observer<'a>,
    started: Instant,
    /// Whether the network may be used, once that is known.
    permission: Option<bool>,
    attempts: Vec<Attempt>,
    /// The attempt that stands in for the project's own node_modules.
    base: Option<usize>,
    pub notes: Vec<String>,
}

/// Why a lockfile is left out of date.
#[derive(Debug, thiserror::Error)]
enum Stale {
    #[error(transparent)]
    Unwritable(recoat_project::Error),
    #[error(transparent)]
    Install(InstallFailure),
    #[error("--install puts it in the patch")]
    NoPermission,
    #[error("the run ended early")]
    Stopped,
}

struct Attempt {
    changes: ManifestChanges,
    result: Result<Done, InstallFailure>,
}

struct Done {
    copy: Scratch,
    modules: Modules,
    lockfile: Option<FileResult>,
}

impl<'a> Packages<'a> {
    pub fn new(workspace: &'a Workspace, observer: Observer<'a>, started: Instant) -> Self {
        let settings = &workspace.options;
        let permission = (settings.install || settings.no_tests).then_some(settings.install);
        Self { workspace, observer, started, permission, attempts: Vec::new(), base: None, notes: Vec::new() }
    }

    fn project(&self) -> &'a Project {
        &self.workspace.project
    }

    fn has_permission(&mut self, changes: &ManifestChanges, purpose: &str) -> bool {
        let manager = changes.manager(self.project()).0.name();
        let question = || {
            format!(
                "Run `{manager} install` in a copy of the project, over the network and with scripts off, to {purpose}?"
            )
        };
        *self.permission.get_or_insert_with(|| (self.observer.ask)(&question()))
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.observer.tell(Event::Note(note.clone()));
            self.notes.push(note);
        }
    }

    /// Installs what the project names as it is, if its node_modules lacks that.
    pub fn provide_baseline(&mut self) -> Result<Modules, Error> {
        let (project, changes) = (self.project(), ManifestChanges::default());
        let mut unmet = needs("", &read_manifest(project, "")?);
        unmet.retain(|need| need.is_firm() && need.is_met(project.root()) == Some(false));
        if unmet.is_empty() || enclosing_workspace(project).is_some() {
            return Ok(Vec::new());
        }
        if !self.has_permission(&changes, &format!("get {} for the tests", listed(&unmet))) {
            self.note(format!("node_modules lacks {}, which package.json names. Install the dependencies, or pass --install.", listed(&unmet)));
            return Ok(Vec::new());
        }
        let index = self.attempt(&changes, false)?;
        let done = self.attempts[index]
            .result
            .as_ref()
            .map_err(|failure| Error::BaselineInstall(failure.clone()))?;
        self.base = Some(index);
        Ok(done.modules.clone())
    }

    fn base(&self) -> Option<&Done> {
        self.attempts[self.base?].result.as_ref().ok()
    }

    /// What the changes adds that the baseline's packages do not cover.
    fn unmet(&self, changes: &ManifestChanges) -> BTreeSet<Need> {
        let root = self
            .base()
            .filter(|_| changes.folder.is_empty())
            .map_or(self.project().root(), |attempt| attempt.copy.path());
        changes.added.iter().filter(|need| need.is_met(root) != Some(true)).cloned().collect()
    }

    /// Why the changes may not be installed, if it needs to be.
    fn refusal(&mut self, changes: &ManifestChanges) -> Option<String> {
        let unmet = listed(&Some(self.unmet(changes)).filter(|needs| !needs.is_empty())?);
        let remedy = match enclosing_workspace(self.project()) {
            Some(root) => format!("run Recoat at the root of its workspace, {}", root.display()),
            None if self.has_permission(changes, &format!("test with {unmet}")) => return None,
            None => "pass --install to let Recoat fetch that for its copy of the project".into(),
        };
        self.note(format!("Fixes that need {unmet} are left out, since node_modules lacks it and so they cannot be tested; {remedy}."));
        Some(format!("it needs {unmet}, which is not installed; {remedy}"))
    }

    /// Asks for permission, or says what is lost without it, for results that the run is likely to reach.
    pub fn foresee(&mut self, results: &[FileResult]) {
        ManifestChanges::all(self.project(), results).iter().for_each(|changes| _ = self.refusal(changes));
    }

    /// The packages that the tests of these results must see.
    pub fn provide(&mut self, results: &[FileResult]) -> Result<Result<Modules, MissingDependencies>, Error> {
        let mut modules = self.base().map(|done| done.modules.clone()).unwrap_or_default();
        let (project, settings) = (self.project(), &self.workspace.options);
        for changes in ManifestChanges::all(project, results) {
            let missing = |reason| {
                Ok(Err(MissingDependencies {
                    paths: changes.manifests.iter().map(|manifest| manifest.path.clone()).collect(),
                    reason,
                }))
            };
            if self.unmet(&changes).is_empty()
                || (settings.no_tests && (!settings.install || enclosing_workspace(project).is_some()))
            {
                continue;
            } else if let Some(reason) = self.refusal(&changes) {
                return missing(reason);
            }
            // A package that the state no longer names does no harm.
            let serves = |attempt: &Attempt| {
                attempt.changes.added == changes.added && attempt.changes.removed.is_subset(&changes.removed)
            };
            let index = self
                .attempts
                .iter()
                .position(serves)
                .map_or_else(|| self.attempt(&changes, settings.no_tests), Ok)?;
            match &self.attempts[index].result {
                Ok(done) => {
                    modules.retain(|(place, _)| done.modules.iter().all(|(new, _)| new != place));
                    modules.extend(done.modules.clone());
                }
                Err(failure) => return missing(failure.to_string()),
            }
        }
        Ok(Ok(modules))
    }

    /// The lockfiles that fit the final results, with a note on each that it cannot give.
    pub fn lockfiles(&mut self, results: &[FileResult]) -> Result<Vec<FileResult>, Error> {
        let (project, mut lockfiles) = (self.project(), Vec::new());
        for changes in ManifestChanges::all(project, results) {
            let (manager, lockfile) = changes.manager(project);
            let stale = match &lockfile {
                None => String::new(),
                Some(path) => match self.lockfile(&changes, path)? {
                    Ok(result) => {
                        lockfiles
                            .extend(result.filter(|new| results.iter().all(|other| other.path != new.path)));
                        String::new()
                    }
                    Err(why) => format!(" Until then {path} is out of date: {why}."),
                },
            };
            let (name, folder) = (manager.name(), &changes.folder);
            let advice = match enclosing_workspace(project) {
                Some(root) => format!("install them at the root of the workspace, {}", root.display()),
                None if folder.is_empty() => format!("run `{name} install`"),
                None => format!("run `{name} install` in {folder}"),
            };
            self.notes
                .push(format!("The patch changes the dependencies. Once it is applied, {advice}.{stale}"));
        }
        Ok(lockfiles)
    }

    fn lockfile(
        &mut self,
        changes: &ManifestChanges,
        path: &str,
    ) -> Result<Result<Option<FileResult>, Stale>, Error> {
        let is_same = |attempt: &Attempt| {
            attempt.changes.added == changes.added && attempt.changes.removed == changes.removed
        };
        let attempt = match (self.project().check_writable(path), self.attempts.iter().position(is_same)) {
            (Err(refusal), _) => return Ok(Err(Stale::Unwritable(refusal))),
            (_, Some(index)) => Ok(index),
            _ if self.workspace.must_stop(self.observer, self.started) => Err(Error::Stopped),
            _ if self.has_permission(changes, &format!("update {path}")) => self.attempt(changes, true),
            _ => return Ok(Err(Stale::NoPermission)),
        };
        match attempt {
            Ok(index) => Ok(self.attempts[index]
                .result
                .as_ref()
                .map(|done| done.lockfile.clone())
                .map_err(|failure| Stale::Install(failure.clone()))),
            Err(Error::Stopped) => Ok(Err(Stale::Stopped)),
            Err(error) => Err(error),
        }
    }

    fn attempt(&mut self, changes: &ManifestChanges, lock_only: bool) -> Result<usize, Error> {
        let result = self.install_unless_stopped(changes, lock_only)?;
        if result.is_ok() && !lock_only && !changes.added.is_empty() {
            self.observer.tell(Event::Step("Testing on the new packages".into()));
        }
        self.attempts.push(Attempt { changes: changes.clone(), result });
        Ok(self.attempts.len() - 1)
    }

    fn install_unless_stopped(
        &self,
        changes: &ManifestChanges,
        lock_only: bool,
    ) -> Result<Result<Done, InstallFailure>, Error> {
        match self.install(changes, lock_only)? {
            Err(_) if self.workspace.must_stop(self.observer, self.started) => Err(Error::Stopped),
            result => Ok(result),
        }
    }

    /// A copy for the package manager. The tests go without .npmrc, which this one has.
    fn copy_with_settings(&self, folder: &str) -> Result<Scratch, Error> {
        let project = self.project();
        // A link is left out, since it could name the user's own.
        let npmrc = Some(format!("{folder}.npmrc"))
            .filter(|path| !project.root().join(path).is_symlink() && !project.protect_covers(path));
        Ok(project.scratch(npmrc.as_slice())?)
    }

    fn openings(&self) -> Result<Vec<Allow>, Error> {
        Ok(self.workspace.options.test_allow.iter().map(|text| text.parse()).collect::<Result<_, _>>()?)
    }

    fn install(
        &self,
        changes: &ManifestChanges,
        lock_only: bool,
    ) -> Result<Result<Done, InstallFailure>, Error> {
        let (project, (manager, lockfile)) = (self.project(), changes.manager(self.project()));
        let what = if lock_only {
            "the lockfile's changes".into()
        } else if changes.added.is_empty() {
            "the project's dependencies".into()
        } else {
            listed(&changes.added)
        };
        self.observer.tell(Event::Step(format!("Getting {what} with {}", manager.name())));
        let members = changes.members(project, &project.walk(&[], &[])?.files);
        let mut copy = self.copy_with_settings(&changes.folder)?;
        copy.show(&changes.manifests)?;

        let locked = lockfile.as_ref().map(|path| project.read(path)).transpose()?;
        let old_lock = String::from_utf8_lossy(locked.as_deref().unwrap_or_default()).into_owned();
        let mut declared = Vec::new();
        for member in &members {
            declared.extend(needs(member, &read_manifest(project, member)?));
        }
        let has_repositories = declared.into_iter().chain(changes.added.clone()).any(|need| need.is_remote())
            || ["\"git+", "codeload."].iter().any(|mark| old_lock.contains(mark));
        let stop = &|| self.workspace.must_stop(self.observer, self.started);
        let installed = Install {
            original: project.root(),
            copy: copy.path(),
            allow: self.openings()?,
            folder: Path::new(&changes.folder),
            manager,
            lock_only,
            has_repositories,
            stop,
        }
        .run()?;
        if let Some(reason) = installed.failure {
            return Ok(Err(InstallFailure { manager: manager.name(), reason }));
        }

        // Project code may have run, so nothing in the copy is followed out of it.
        let written = Project::open(copy.path(), &[])?;
        let result = |path: String| -> Result<FileResult, Error> {
            let after = lock::tidy(
                &old_lock,
                &String::from_utf8_lossy(&written.read(&path)?),
                installed.mirror.as_deref(),
            );
            Ok(FileResult { path, before: locked, after: Some(after.into_bytes()), moved_from: None })
        };
        let lockfile = lockfile.map(result).transpose()?.filter(|file| file.before != file.after);
        let mut modules = Vec::new();
        for member in &members {
            let place = format!("{member}node_modules");
            let (folder, inside) = (copy.path().join(&place), copy.path().join(member));
            let is_real = |path: &Path| path.canonicalize().is_ok_and(|real| real == path);
            // What the user has there would hide what is now installed further up.
            if project.root().join(&place).exists() && is_real(&inside) {
                _ = std::fs::create_dir(&folder);
            }
            modules.extend(is_real(&folder).then_some((place, folder)));
        }
        Ok(Ok(Done { copy, modules, lockfile }))
    }
}

/// A folder's package.json. One that is not there names no dependency.
fn read_manifest(project: &Project, folder: &str) -> Result<Vec<u8>, Error> {
    match project.read(&format!("{folder}{MANIFEST}")) {
        Err(error) if error.is_not_found() => Ok(Vec::new()),
        bytes => Ok(bytes?),
    }
}

/// Such as `a@^1.0.0, b@2 and 5 more`.
fn listed(needs: &BTreeSet<Need>) -> String {
    const MOST: usize = 3;
    let names: BTreeSet<String> = needs.iter().map(|need| format!("{}@{}", need.name, need.range)).collect();
    let shown = names.iter().take(MOST).cloned().collect::<Vec<_>>().join(", ");
    if names.len() > MOST { format!("{shown} and {} more", names.len() - MOST) } else { shown }
}
