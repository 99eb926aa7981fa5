//! A project's environment as it is, or as its manifests describe it.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use pep440_rs::Version;
use recoat_config::Workspace;
use recoat_machine::{find_interpreter, has_own_environment};
use recoat_manifest::normalised;
use recoat_model::{Event, Observer};
use recoat_project::Scratch;

use crate::error::{Error, Refusal};
use crate::files::{Files, VERSION_FILE};
use crate::installed::{Origin, PythonEnvironment, distributions, is_optional};
use crate::interpreter::Base;
use crate::needs::{Need, Needs, Use, locked, runner_packages};
use crate::releases::Releases;
use crate::tools::{Installer, OwnInstall, Problem, Resolution};

/// The endings of the sources that a build compiles.
const COMPILED: [&str; 9] = [".c", ".cc", ".cpp", ".h", ".hpp", ".pyx", ".pxd", ".rs", ".f90"];

pub struct PythonProject<'a> {
    workspace: &'a Workspace,
    observer: Observer<'a>,
    pub(super) files: Files<'a>,
    pub(super) copy: Scratch,
    pub(super) installer: Installer<'a>,
    /// Whether the network may be used, once that is known.
    permission: Option<bool>,
    notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outdated {
    pub name: String,
    pub from: String,
    /// The newest release that the environment's Python can run.
    pub latest: String,
}

impl<'a> PythonProject<'a> {
    pub fn open(workspace: &'a Workspace, observer: Observer<'a>, started: Instant) -> Result<Self, Error> {
        let copy = workspace.project.scratch(&[])?;
        let installer = Installer::new(&workspace.home, Some((workspace, started)), observer, copy.path())?;
        let permission = workspace.options.install.then_some(true);
        Ok(Self {
            workspace,
            observer,
            files: Files::new(&workspace.project)?,
            copy,
            installer,
            permission,
            notes: Vec::new(),
        })
    }

    /// Says that the user has agreed to installs already.
    pub fn allow_installs(&mut self) {
        self.permission = Some(true);
    }

    pub fn may_install(&self) -> bool {
        self.permission == Some(true)
    }

    /// What the report should say of installs and lockfiles.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// The project's own environment, if it has one with what the tests need. Otherwise one is built.
    ///
    /// `dependency_files`, if there are any, stand for those that the project has now, and one is always built from them.
    pub fn old(&mut self, dependency_files: &[(String, Vec<u8>)]) -> Result<PythonEnvironment, Error> {
        if !dependency_files.is_empty() {
            return self.build(&self.files.with_only(dependency_files));
        }
        let files = self.files.clone();
        let Some(own) = self.own_environment()? else { return self.build(&files) };
        let needs = Needs::read(&files)?;
        let firm = needs.all.iter().filter(|need| {
            need.usage == Use::Runtime && need.declared.marker.is_none() && !need.declared.is_conditional
        });
        let runner = runner_packages(&files, &self.workspace.options.runner.choice()?);
        let mut wanted = firm.map(|need| need.declared.name.as_str()).chain(runner);
        let Some(lacking) = wanted.find(|name| !own.packages.contains_key(*name) && !needs.is_own(name))
        else {
            return Ok(own);
        };
        let python =
            own.python.strip_prefix(self.installer.root()).unwrap_or(&own.python).display().to_string();
        self.note(format!("{python} has no {lacking}, so the tests get an environment that is built from the project's files."));
        self.build(&files)
    }

    /// An environment that is built from the manifests and lockfiles as they are now.
    pub fn current(&mut self) -> Result<PythonEnvironment, Error> {
        self.build(&self.files.clone())
    }

    /// The dependencies that the project names, and that have a newer release.
    pub fn outdated(&mut self, old: &PythonEnvironment) -> Result<Vec<Outdated>, Error> {
        let needs = self.enter(&self.files.clone())?;
        let (base, installed) = (self.base_of(old)?, distributions(&old.python));
        let of_own =
            installed.iter().filter(|(name, _)| needs.is_own(name)).flat_map(|(_, own)| &own.requires);
        let mut names = BTreeSet::from_iter(of_own.map(|requirement| normalised(&requirement.name)));
        names.extend(needs.all.iter().map(|need| need.declared.name.clone()));
        names.retain(|name| installed.get(name).is_some_and(|found| found.origin == Origin::Index));
        let goal = "look for newer releases";
        self.ask_leave(goal)?;
        self.installer.step(format!("Looking for newer releases with {}", self.installer.name()));
        let (mut only_wheels, mut unknown) = (false, Vec::new());
        let latest = loop {
            let problem = Problem {
                requirements: names.iter().cloned().collect(),
                is_shallow: true,
                only_wheels,
                ..Problem::default()
            };
            let refusal = match self.installer.resolve(&base, &problem, goal) {
                Err(Error::Refused(refusal)) => refusal,
                other => break other?.versions,
            };
            // One package that the index lacks must not hide the others, but a dead index must not look like good news.
            let blamed = Vec::from_iter(names.iter().filter(|name| refusal.words.contains(*name)).cloned());
            if blamed.is_empty() && !only_wheels {
                only_wheels = true;
            } else if blamed.is_empty() || blamed.len() == names.len() || unknown.len() > 2 + names.len() / 4
            {
                return Err(Error::Refused(refusal));
            }
            names.retain(|name| !blamed.contains(name));
            unknown.extend(
                blamed
                    .into_iter()
                    .map(|name| format!("The newest release of {name} is not known: {}", refusal.reason)),
            );
        };
        unknown.into_iter().for_each(|note| self.note(note));
        let outdated = |(name, latest): (String, String)| {
            let from = old.packages.get(&name)?.clone();
            (latest.parse::<Version>().ok()? > from.parse().ok()?).then_some(Outdated { name, from, latest })
        };
        Ok(latest.into_iter().filter_map(outdated).collect())
    }

    /// The releases that the project's indexes have for an environment's Python.
    pub fn releases(&self, environment: &PythonEnvironment) -> Result<Releases<'_>, Error> {
        let mut installer = self.installer.clone();
        installer.project_indexes = Needs::read(&self.files)?.indexes;
        Ok(Releases::with(installer, self.base_of(environment)?))
    }

    pub(super) fn base_of(&self, environment: &PythonEnvironment) -> Result<Base, Error> {
        Base::behind(&environment.python, self.installer.root())
    }

    pub(super) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.observer.tell(Event::Note(note.clone()));
            self.notes.push(note);
        }
    }

    pub(super) fn ask_leave(&mut self, goal: &str) -> Result<(), Error> {
        let question = format!(
            "Run {} in the sandbox, over the network, to {goal}? Your own environment stays as it is.",
            self.installer.name()
        );
        match *self.permission.get_or_insert_with(|| (self.observer.ask)(&question)) {
            true => Ok(()),
            false => Err(Error::NoPermission(goal.into())),
        }
    }

    /// Makes the installer work on this state of the project, and says what that asks for.
    pub(super) fn enter(&mut self, files: &Files) -> Result<Needs, Error> {
        let needs = Needs::read(files)?;
        self.copy.show(&files.changes())?;
        self.installer.project_indexes = needs.indexes.clone();
        Ok(needs)
    }

    /// Fills an empty folder with these packages and the project's own, and returns notes.
    pub(super) fn fill(
        &self,
        base: &Base,
        folder: &Path,
        needs: &Needs,
        own: &OwnInstall,
        resolution: &Resolution,
        goal: &str,
    ) -> Result<Vec<String>, Error> {
        let mut resolution = resolution.clone();
        // A plugin for the project may require it, and a release of it would hide the copy.
        resolution.versions.retain(|name, _| !needs.is_own(name));
        self.installer.install(base, folder, &resolution, goal)?;
        self.installer.finish(base, folder, own)
    }

    fn own_environment(&self) -> Result<Option<PythonEnvironment>, Error> {
        let (named, root) = (self.workspace.options.python.as_deref(), self.workspace.project.root());
        if named.is_none() && !has_own_environment(root) {
            return Ok(None);
        }
        PythonEnvironment::of(&find_interpreter(named, root)?).map(Some)
    }

    fn build(&mut self, files: &Files) -> Result<PythonEnvironment, Error> {
        let needs = self.enter(files)?;
        // Where the pinned Python is what has changed, the user's environment can be only one of the two.
        let pins_python = files.has(VERSION_FILE) && self.workspace.options.python.is_none();
        let base = match self.own_environment()? {
            Some(own) if !pins_python => self.base_of(&own)?,
            _ => Base::for_project(files, &needs)?,
        };
        let mut runner = runner_packages(&self.files, &self.workspace.options.runner.choice()?);
        runner.retain(|name| !needs.is_own(name));
        let own = own_install(files, &needs);
        let key =
            self.installer.key(&base, &format!("{:?}", problem(&needs, Use::Development, &runner)), &own);
        if let Some(found) = self.installer.find(&key) {
            return Ok(found);
        }
        let goal = "install the project's dependencies";
        self.ask_leave(goal)?;
        let (major, minor) = base.version;
        self.installer.step(format!(
            "Getting the project's dependencies for Python {major}.{minor} with {}",
            self.installer.name()
        ));
        let mut notes = needs.notes.clone();
        let environment = self.installer.provide(&key, |folder| {
            let computed = self.computed_requirements(&base, &needs, &own)?;
            let mut attempt = |usage, only_wheels| {
                let mut problem = Problem { only_wheels, ..problem(&needs, usage, &runner) };
                problem.requirements.extend(computed.iter().cloned());
                let resolution = self.resolve_as_locked(&base, problem, &needs, goal, &mut notes)?;
                notes.extend(self.fill(&base, folder, &needs, &own, &resolution, goal)?);
                Ok(())
            };
            let first = match attempt(Use::Development, false) {
                Err(Error::Refused(first)) => first,
                other => return other,
            };
            // An older release may have a wheel where the newest cannot be built, and the tests may do without the
            // developers' other tools.
            let has_tools = needs.all.iter().any(|need| need.usage == Use::Development);
            let fallbacks = [(first.unbuilt.is_some(), Use::Development, true), (has_tools, Use::Tests, false)];
            for (_, usage, only_wheels) in fallbacks.into_iter().filter(|(may_help, ..)| *may_help) {
                match attempt(usage, only_wheels) {
                    Err(Error::Refused(_)) => continue,
                    Ok(()) if usage == Use::Tests => {
                        notes.push(format!("The tests go without the development group: {}", first.reason));
                        return Ok(());
                    }
                    other => return other,
                }
            }
            let advice = format!("{} This was on Python {major}.{minor}; --python names another, or an environment that works.", first.advice);
            Err(Refusal { advice, ..*first }.into())
        });
        notes.into_iter().for_each(|note| self.note(note));
        environment
    }

    /// A lockfile that the manifest has left behind still decides the versions of the packages that it can.
    fn resolve_as_locked(
        &self,
        base: &Base,
        mut problem: Problem,
        needs: &Needs,
        goal: &str,
        notes: &mut Vec<String>,
    ) -> Result<Resolution, Error> {
        let first = match self.installer.resolve(base, &problem, goal) {
            Err(Error::Refused(first)) => first,
            other => return other,
        };
        let is_behind = |need: &Need| {
            let locked =
                needs.lock.get(&need.declared.name).filter(|_| need.declared.applies_to(base.version));
            locked.is_some_and(|entries| !entries.iter().any(|entry| need.declared.allows(&entry.version)))
        };
        let mut refusal = first.clone();
        while let Some(behind) = needs.all.iter().find(|need| need.usage != Use::Other && is_behind(need)) {
            let blamed = needs.lock.iter().filter(|(name, _)| refusal.words.contains(*name));
            let blamed =
                Vec::from_iter(blamed.flat_map(|(name, entries)| locked::constraints(name, entries)));
            if !problem.constraints.iter().any(|line| blamed.contains(line)) {
                break;
            }
            problem.constraints.retain(|line| !blamed.contains(line));
            match self.installer.resolve(base, &problem, goal) {
                Err(Error::Refused(next)) => refusal = next,
                other => {
                    notes.push(format!(
                        "The locked version of {} is not one that {} allows, so the tests get one that is.",
                        behind.declared.name, behind.path
                    ));
                    return other;
                }
            }
        }
        Err(Error::Refused(first))
    }

    /// What the project requires according to its build, where its manifests do not say.
    fn computed_requirements(
        &self,
        base: &Base,
        needs: &Needs,
        own: &OwnInstall,
    ) -> Result<Vec<String>, Error> {
        if !needs.is_computed {
            return Ok(Vec::new());
        }
        let built =
            self.installer.provide(&self.installer.key(base, "the project alone", own), |folder| {
                self.fill(base, folder, needs, own, &Resolution::default(), "build the project").map(drop)
            })?;
        let mut requirements = Vec::new();
        // The environment may also hold setuptools, whose extras are not the project's.
        let mut own_packages = distributions(&built.python);
        own_packages.retain(|name, found| needs.is_own(name) || matches!(found.origin, Origin::Folder(_)));
        for mut requirement in own_packages.into_values().flat_map(|found| found.requires) {
            if is_optional(&requirement) {
                let Some(marker) = requirement.marker.as_deref().and_then(|marker| needs.for_tests(marker))
                else {
                    continue;
                };
                requirement.marker = Some(marker).filter(|marker| !marker.is_empty());
            }
            if !needs.is_own(&normalised(&requirement.name)) {
                requirements.push(requirement.to_string());
            }
        }
        Ok(requirements)
    }
}

/// What the manifests and the lockfile ask for, as far as `usage`.
fn problem(needs: &Needs, usage: Use, runner: &[&str]) -> Problem {
    let wanted = needs.all.iter().filter(|need| need.usage <= usage).map(|need| need.requirement.to_string());
    let requirements = BTreeSet::from_iter(
        wanted.chain(needs.unnamed.clone()).chain(runner.iter().map(ToString::to_string)),
    );
    let from_index = needs
        .lock
        .iter()
        .filter(|(name, entries)| !needs.is_own(name) && entries.iter().all(|entry| entry.url.is_none()));
    let locked = from_index.flat_map(|(name, entries)| locked::constraints(name, entries));
    Problem {
        requirements: requirements.into_iter().collect(),
        constraints: needs.constraints.iter().map(ToString::to_string).chain(locked).collect(),
        overrides: needs.overrides.clone(),
        ..Problem::default()
    }
}

pub(super) fn own_install<'n>(files: &Files, needs: &'n Needs) -> OwnInstall<'n> {
    let mut hasher = blake3::Hasher::new();
    if needs.own.iter().any(|package| package.needs_build) {
        let sources = files.paths.iter().filter(|path| COMPILED.iter().any(|ending| path.ends_with(ending)));
        for path in needs.manifests.iter().chain(sources) {
            hasher.update(path.as_bytes()).update(&files.bytes(path).ok().flatten().unwrap_or_default());
        }
    }
    OwnInstall { packages: &needs.own, fingerprint: hasher.finalize().to_string() }
}
