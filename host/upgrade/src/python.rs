//! Python's side of an upgrade: an environment for each version, and the packages that an attempt still needs.

use std::collections::BTreeSet;

use recoat_config::Workspace;
use recoat_manifest::Group;
use recoat_migrate::{Handover, Session};
use recoat_model::{Event, FileResult, PortedFiles};
use recoat_project::Project;
use recoat_report::{BrokenUse, Moved, OutdatedPackage, Report, UpgradeStep};
use recoat_venv::{Bump, PythonEnvironment, PythonProject, Request};

use crate::backports::{Backports, name_in};
use crate::context::Context;
use crate::ecosystem::{Ecosystem, Goal, Sides, differences};
use crate::error::Error;
use crate::plan::Target;
use crate::uses;

/// The name under which the interpreter itself moves.
pub const INTERPRETER: &str = "python";

pub struct Python<'a> {
    context: &'a Context<'a>,
    project: PythonProject<'a>,
    drop_older: bool,
    old: Option<PythonEnvironment>,
    new: Option<PythonEnvironment>,
    /// What the new environment was built for.
    request: Request,
    /// The packages of that request that nobody asked for, and that are in it since they fail on the new Python.
    too_old: BTreeSet<String>,
    /// Under `--since`, the environment that the manifests name now, to which a request only adds.
    current: Option<PythonEnvironment>,
    /// What to say of the step's manifests and lockfiles if it is delivered, and what instead if its floors rise.
    step_notes: Vec<String>,
    floor_notes: Vec<String>,
    notes: Vec<String>,
    /// The packages that were upgraded with no change to any file.
    allowed_already: Vec<String>,
}

/// The names that the project's manifests require. `None` if it has no manifest.
pub fn declared_names(project: &Project) -> Result<Option<BTreeSet<String>>, Error> {
    names_in(project, |_| true)
}

fn names_in(project: &Project, is_wanted: fn(&Group) -> bool) -> Result<Option<BTreeSet<String>>, Error> {
    let mut names = None::<BTreeSet<String>>;
    for path in project.walk(&[], &[])?.files.iter().filter(|path| recoat_manifest::is_manifest(path)) {
        // A manifest that cannot be read is reported by whatever installs from it.
        let text = String::from_utf8_lossy(&project.read(path).unwrap_or_default()).into_owned();
        let declared = recoat_manifest::declared(path, &text).unwrap_or_default();
        let wanted = declared.into_iter().filter(|declared| is_wanted(&declared.group));
        names.get_or_insert_default().extend(wanted.map(|declared| declared.name));
    }
    Ok(names)
}

impl<'a> Python<'a> {
    pub fn open(context: &'a Context<'a>, drop_older: bool) -> Result<Self, Error> {
        context.require_permission()?;
        let mut project = PythonProject::open(context.workspace, context.observer, context.started)?;
        project.allow_installs();
        Ok(Self {
            context,
            project,
            drop_older,
            old: None,
            new: None,
            request: Request::default(),
            too_old: BTreeSet::new(),
            current: None,
            step_notes: Vec::new(),
            floor_notes: Vec::new(),
            notes: Vec::new(),
            allowed_already: Vec::new(),
        })
    }

    fn old(&mut self) -> Result<PythonEnvironment, Error> {
        let old = self.old.take().map_or_else(|| self.project.old(&[]), Ok)?;
        Ok(self.old.insert(old).clone())
    }

    fn workspace(
        &self,
        files: Project,
        python: &PythonEnvironment,
        reference: Option<&PythonEnvironment>,
    ) -> Result<Workspace, Error> {
        let moves_python = reference.is_some_and(|old| old.version != python.version);
        self.context.open(files, |flags| {
            flags.shared.python = Some(python.python.clone());
            flags.shared.reference_python = reference.map(|old| old.python.clone());
            if moves_python {
                flags.shared.target = Some(format!("python{}", spelled(python.version)));
            }
        })
    }

    /// The backports that are still needed after every rewrite that the rules offer. To know them before the first
    /// install saves a second one, and a second run of the tests.
    fn foresee_backports(&self, old: &PythonEnvironment, minor: u32) -> Result<Vec<String>, Error> {
        let workspace = self.context.open(self.context.project(), |flags| {
            let shared = &mut flags.shared;
            (shared.python, shared.target) = (Some(old.python.clone()), Some(format!("python3.{minor}")));
            shared.no_tests = true;
        })?;
        self.context.observer.tell(Event::Step(format!("Finding what Python 3.{minor} lacks")));
        let quiet = recoat_model::Observer { on_event: &|_| {}, ..self.context.observer };
        let mut session = Session::new(&workspace, PortedFiles::default(), quiet)?;
        session.upgrading(&[INTERPRETER.into()]);
        session.run_rules(&[])?;
        let report = session.finish(Handover::default())?.report;
        Ok(Vec::from_iter(Backports::up_to(minor, &workspace).needed(&report)))
    }

    fn build(&mut self, request: Request) -> Result<Sides, Error> {
        let old = self.old()?;
        let start = self.current.as_ref().unwrap_or(&old);
        let Bump { environment, moved, files, notes } =
            self.project.bump(start, &request, &self.context.kept())?;
        let asked: BTreeSet<String> = moved
            .into_iter()
            .filter(|moved| moved.was_asked && !self.too_old.contains(&moved.name))
            .map(|moved| moved.name)
            .collect();
        (self.request, self.step_notes) = (request, notes);
        self.sides(environment, &asked, files)
    }

    fn sides(
        &mut self,
        new: PythonEnvironment,
        asked: &BTreeSet<String>,
        files: Vec<FileResult>,
    ) -> Result<Sides, Error> {
        let (old, project) = (self.old()?, self.context.project());
        let declared = if self.current.is_some() {
            declared_names(&project)?.unwrap_or_default()
        } else {
            BTreeSet::new()
        };
        let is_asked =
            |name: &str| old.packages.contains_key(name) && (asked.contains(name) || declared.contains(name));
        let mut moved = differences(&old.packages, &new.packages, is_asked);
        // A package that is new to the environment has not moved, and one that is added is reported as that.
        let added: Vec<String> = self.request.add.iter().map(|requirement| name_in(requirement)).collect();
        moved.retain(|moved| moved.from.is_some() && !added.contains(&moved.name));
        if old.version != new.version {
            let (from, to) = (Some(spelled(old.version)), spelled(new.version));
            moved.insert(0, Moved { name: INTERPRETER.into(), from, to, asked: true });
        }
        let sides = Sides {
            new: self.workspace(project.with_pending(&files), &new, Some(&old))?,
            old: self.workspace(project, &old, None)?,
            keeps_old_python: self.request.python.is_some() && old.version != new.version && !self.drop_older,
            added: self.request.add.clone(),
            backported: Backports::up_to(new.version.1, self.context.workspace).installed(&new.packages),
            moved,
            files,
        };
        self.new = Some(new);
        Ok(sides)
    }
}

impl Ecosystem for Python<'_> {
    fn kind(&self) -> recoat_report::Ecosystem {
        recoat_report::Ecosystem::Python
    }

    fn outdated(&mut self) -> Result<Vec<OutdatedPackage>, Error> {
        let (old, ecosystem) = (self.old()?, self.kind());
        let outdated = self.project.outdated(&old)?.into_iter();
        let listed = outdated.map(|package| OutdatedPackage {
            name: package.name,
            ecosystem,
            from: package.from,
            latest: package.latest,
            broken_uses: None,
        });
        Ok(listed.collect())
    }

    fn broken_uses(&mut self, package: &OutdatedPackage) -> Result<Option<Vec<BrokenUse>>, Error> {
        let old = self.old()?;
        if !uses::may_use(&package.name, &self.workspace(self.context.project(), &old, None)?)? {
            return Ok(Some(Vec::new()));
        }
        let latest = self.project.releases(&old)?.install(&package.name, &package.latest)?;
        let workspace = self.workspace(self.context.project(), &latest, Some(&old))?;
        Ok(Some(uses::broken_by(&package.name, &workspace)?))
    }

    fn bump(&mut self, goal: &Goal) -> Result<Option<Sides>, Error> {
        let sides = match goal {
            Goal::Since(files) => {
                self.old = Some(self.project.old(files)?);
                let current = self.project.current()?;
                self.current = Some(current.clone());
                self.sides(current, &BTreeSet::new(), Vec::new())?
            }
            Goal::Targets(targets) => {
                let mut request = Request { drop_older: self.drop_older, ..Request::default() };
                for target in targets {
                    if let Target::Python(minor) = *target {
                        let old = self.old()?;
                        (request.python, request.add) =
                            (Some((3, minor)), self.foresee_backports(&old, minor)?);
                    } else {
                        request.packages.push(target.to_string());
                    }
                }
                self.build(request)?
            }
        };
        Ok(Some(sides).filter(|sides| !(sides.moved.is_empty() && sides.files.is_empty())))
    }

    fn supply(&mut self, attempt: &Report) -> Result<Option<Sides>, Error> {
        let (old, Some(new)) = (self.old()?, self.new.clone()) else { return Ok(None) };
        if old.version != new.version && self.current.is_none() {
            let workspace = self.workspace(self.context.project(), &new, Some(&old))?;
            let mut failing = uses::failing_packages(&workspace, &attempt.causes);
            failing.retain(|name| self.request.packages.iter().all(|other| name_in(other) != *name));
            if !failing.is_empty() {
                let mut request = self.request.clone();
                request.packages.extend(failing.iter().cloned());
                self.too_old.extend(failing);
                return self.build(request).map(Some);
            }
        }
        let mut wanted: BTreeSet<String> =
            attempt.requirements.iter().map(|needed| needed.package.clone()).collect();
        wanted.extend(crate::successors::needed(self.context.workspace, attempt));
        wanted.retain(|package| !new.packages.contains_key(&name_in(package)));
        if old.version != new.version {
            wanted.extend(Backports::up_to(new.version.1, self.context.workspace).needed(attempt));
        }
        wanted.retain(|requirement| !self.request.add.contains(requirement));
        if wanted.is_empty() {
            return Ok(None);
        }
        let mut request = self.request.clone();
        request.add.extend(wanted);
        self.build(request).map(Some)
    }

    fn raise_floors(&mut self, moved: &[Moved], results: &[FileResult]) -> Result<Vec<FileResult>, Error> {
        // A test tool that a new Python took along cannot be why the patched code fails on the old one.
        let is_needed_to_run = |group: &Group| matches!(group, Group::Runtime);
        let declared = names_in(&self.context.project(), is_needed_to_run)?.unwrap_or_default();
        let moves_python = moved.iter().any(|moved| moved.name == INTERPRETER);
        let needed = moved
            .iter()
            .filter(|moved| moved.name != INTERPRETER)
            .filter(|moved| moved.asked || (moves_python && declared.contains(&moved.name)));
        let mut packages: Vec<String> = needed.map(|moved| format!("{}=={}", moved.name, moved.to)).collect();
        if packages.is_empty() {
            return Ok(Vec::new());
        }
        let others = self
            .request
            .packages
            .iter()
            .filter(|other| packages.iter().all(|own| name_in(own) != name_in(other)));
        packages.extend(Vec::from_iter(others.cloned()));
        // The rest of the request stays, so that the environment which was tested is found again.
        let (old, request) = (self.old()?, Request { packages, raise_floor: true, ..self.request.clone() });
        let Bump { mut files, notes, .. } =
            self.project.bump(&old, &request, &FileResult::chain(&self.context.kept(), results))?;
        self.floor_notes = notes;
        files.retain(|file| file.before != file.after);
        Ok(files)
    }

    fn adopt(&mut self, step: &UpgradeStep, results: &[FileResult]) {
        if results.is_empty() && self.current.is_none() {
            let asked = step.moved.iter().filter(|moved| moved.asked);
            self.allowed_already.extend(asked.map(|moved| format!("{} {}", moved.name, moved.to)));
        }
        self.notes.append(if step.floor_raised { &mut self.floor_notes } else { &mut self.step_notes });
        self.old = self.new.take();
    }

    fn take_notes(&mut self) -> Vec<String> {
        if !self.allowed_already.is_empty() {
            let named = std::mem::take(&mut self.allowed_already).join(", ");
            self.notes
                .push(format!("No file has to change for {named}. Only your own environment is behind."));
        }
        [self.project.take_notes(), std::mem::take(&mut self.notes)].concat()
    }
}

fn spelled((major, minor): (u32, u32)) -> String {
    format!("{major}.{minor}")
}
