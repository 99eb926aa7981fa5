//! Builds the environment that an upgrade asks for, from the old one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use pep440_rs::Version;
use recoat_machine::Layout;
use recoat_manifest::{Requirement, normalised};
use recoat_model::FileResult;

use crate::error::Error;
use crate::installed::{Distribution, Origin, PythonEnvironment, distributions, is_optional};
use crate::interpreter::Base;
use crate::least::Search;
use crate::needs::{Needs, Use, locked};
use crate::project::{PythonProject, own_install};
use crate::request::{Moved, Request};
use crate::runnable::needed_versions;
use crate::tools::{Problem, Resolution, bundled_setuptools};
use crate::update::Update;

#[derive(Clone, Debug)]
pub struct Bump {
    pub environment: PythonEnvironment,
    /// Those that were asked for come first.
    pub moved: Vec<Moved>,
    /// The manifests and lockfiles.
    pub files: Vec<FileResult>,
    /// What to say of those files, if they are delivered.
    pub notes: Vec<String>,
}

/// How alike two names must be for one to be offered as what was meant.
const NEAR_NAME: f64 = 0.85;
const MOST_IMPORT_ROUNDS: usize = 3;

impl PythonProject<'_> {
    /// `earlier` holds changes that the project does not show yet. The results start from those.
    pub fn bump(
        &mut self,
        old: &PythonEnvironment,
        request: &Request,
        earlier: &[FileResult],
    ) -> Result<Bump, Error> {
        let before = self.files.with(earlier);
        let needs = self.enter(&before)?;
        let root = self.installer.root().to_owned();
        let base = match request.python.filter(|python| *python != old.version) {
            Some(python) => Base::of_version(python, &root)?,
            None => self.base_of(old)?,
        };
        let installed = distributions(&old.python);
        let asked = request
            .packages
            .iter()
            .map(|text| asked(text, &needs, &installed))
            .collect::<Result<Vec<_>, _>>()?;
        let added = request.add.iter().map(|text| text.parse()).collect::<Result<Vec<Requirement>, _>>()?;
        let python = request.python.map(|(major, minor)| format!("Python {major}.{minor}"));
        let subject =
            Vec::from_iter(python.into_iter().chain(asked.iter().chain(&added).map(ToString::to_string)))
                .join(", ");
        let goal = format!("move to {subject}");
        self.ask_leave(&goal)?;
        if !request.raise_floor {
            self.installer.step(format!("Getting {subject} with {}", self.installer.name()));
        }

        let targets = self.choose_versions(&base, &asked, old, &goal)?;
        let is_same = |(name, version): (&String, &String)| old.packages.get(name) == Some(version);
        if request.python.is_none() && added.is_empty() && targets.iter().all(is_same) {
            return Ok(Bump {
                environment: old.clone(),
                moved: Vec::new(),
                files: Vec::new(),
                notes: Vec::new(),
            });
        }
        let start = Start { needs: &needs, old, installed: &installed, base: &base, root: &root };
        let (mut problem, mut held) = start.problem(&targets);
        start.left_behind().for_each(|note| self.note(note));
        problem.requirements.extend(
            asked.iter().map(|asked| Requirement { specifiers: String::new(), ..asked.clone() }.to_string()),
        );
        problem.requirements.extend(added.iter().map(ToString::to_string));
        let moved_by = |resolution: &Resolution| {
            let is_added = |name: &str| added.iter().any(|added| normalised(&added.name) == name);
            let mut moved = Vec::new();
            for (name, to) in resolution.versions.iter().filter(|(name, _)| !needs.is_own(name)) {
                let (from, was_asked) = (old.packages.get(name).cloned(), targets.contains_key(name));
                let differs = |from: &String| from.parse::<Version>().ok() != to.parse().ok();
                if from.as_ref().map_or(was_asked || is_added(name), differs) {
                    moved.push(Moved { name: name.clone(), from, to: to.clone(), was_asked });
                }
            }
            moved.sort_by_key(|moved| !moved.was_asked);
            moved
        };

        let mut notes = Vec::new();
        let mut build =
            |project: &mut Self, problem: &Problem, held: &BTreeMap<String, Version>| -> Result<_, Error> {
                let (problem, held) = (problem.clone(), held.clone());
                let resolution =
                    Search { installer: &project.installer, base: &base, problem, held, goal: &goal }
                        .run()?;
                let moved = moved_by(&resolution);
                // The project's own metadata must name the new versions, or `pkg_resources` refuses its entry points.
                let mut draft = Update::new(before.clone(), &needs, request, &moved, &base, BTreeMap::new());
                draft.edit_manifests()?;
                project.copy.show(&draft.files.changes())?;
                let own = own_install(&draft.files, &needs);
                let key = project.installer.key(&base, &resolution.lines().join("\n"), &own);
                let environment = project.installer.provide(&key, |folder| {
                    notes.extend(project.fill(&base, folder, &needs, &own, &resolution, &goal)?);
                    Ok(())
                })?;
                Ok((environment, moved))
            };
        let moves_python = base.version != old.version;
        let (mut environment, mut moved) = loop {
            let refusal = match build(self, &problem, &held) {
                Err(Error::Refused(refusal)) if moves_python => refusal,
                other => break other?,
            };
            // Only its build shows that an old release cannot be compiled for a new Python. The newest has the best chance.
            match refusal.unbuilt.as_ref().and_then(|name| held.remove_entry(name)) {
                Some((name, version)) => {
                    problem.constraints.push(format!("{name}>={}", version.without_local()))
                }
                None => return Err(Error::Refused(refusal)),
            }
        };
        // One package's fault can hide another's, so the check is made again after each rise.
        let rounds = if moves_python { MOST_IMPORT_ROUNDS } else { 0 };
        for _ in 0..rounds {
            let present = held
                .keys()
                .filter_map(|name| Some((name.clone(), environment.packages.get(name)?.parse().ok()?)));
            let needed = needed_versions(
                &self.installer,
                &base,
                [&old.python, &environment.python],
                &present.collect(),
            )?;
            if needed.is_empty() {
                break;
            }
            held.extend(needed);
            match build(self, &problem, &held) {
                // The tests may never import that package.
                Err(Error::Refused(refusal)) => {
                    self.note(format!(
                        "A package that the new Python cannot import has to stay as it is: {}",
                        refusal.reason
                    ));
                    break;
                }
                other => (environment, moved) = other?,
            }
        }

        let pythons = distributions(&environment.python)
            .into_iter()
            .map(|(name, found)| (name, found.pythons))
            .collect();
        let mut update = Update::new(before.clone(), &needs, request, &moved, &base, pythons);
        update.edit_manifests()?;
        // A floor is raised after the move itself, so the lockfiles fit already unless a manifest changes again.
        if !request.raise_floor || !update.files.changes_since(&before)?.is_empty() {
            update.relock(&self.installer, &mut self.copy)?;
        }
        notes.into_iter().for_each(|note| self.note(note));
        let files = update.files.changes_since(&before)?;
        let notes = update.notes;
        Ok(Bump { environment, moved, files, notes })
    }

    /// The newest release that each requirement allows. With no specifiers, that is never older than the old one.
    fn choose_versions(
        &self,
        base: &Base,
        asked: &[Requirement],
        old: &PythonEnvironment,
        goal: &str,
    ) -> Result<BTreeMap<String, String>, Error> {
        let problem = Problem {
            requirements: asked.iter().map(ToString::to_string).collect(),
            is_shallow: true,
            ..Problem::default()
        };
        let mut versions = self.installer.resolve(base, &problem, goal)?.versions;
        for name in
            asked.iter().filter(|asked| asked.specifiers.is_empty()).map(|asked| normalised(&asked.name))
        {
            let Some((found, old)) = versions.get_mut(&name).zip(old.packages.get(&name)) else { continue };
            if found.parse::<Version>().ok() <= old.parse().ok() {
                found.clone_from(old);
            }
        }
        Ok(versions)
    }
}

/// Checks that a package is one that can be upgraded.
fn asked(
    text: &str,
    needs: &Needs,
    installed: &BTreeMap<String, Distribution>,
) -> Result<Requirement, Error> {
    let requirement: Requirement = text.parse()?;
    let name = normalised(&requirement.name);
    let is_from_address =
        needs.all.iter().any(|need| need.declared.name == name && !need.declared.is_from_index);
    if requirement.url.is_some() || needs.is_own(&name) || is_from_address {
        return Err(Error::NotFromIndex(name));
    }
    if !installed.contains_key(&name) && !needs.declares(&name) && !needs.lock.contains_key(&name) {
        let near = installed.keys().find(|other| strsim::jaro_winkler(other, &name) > NEAR_NAME);
        let hint = near.map(|near| format!("; did you mean {near}?")).unwrap_or_default();
        return Err(Error::NotADependency { name, hint });
    }
    Ok(Requirement { marker: None, ..requirement })
}

/// What a new environment starts from.
struct Start<'a> {
    needs: &'a Needs,
    old: &'a PythonEnvironment,
    installed: &'a BTreeMap<String, Distribution>,
    /// The new interpreter.
    base: &'a Base,
    root: &'a Path,
}

impl Start<'_> {
    /// All that the old environment was wanted for, and the version at which each package is held.
    fn problem(&self, targets: &BTreeMap<String, String>) -> (Problem, BTreeMap<String, Version>) {
        let Self { needs, old, installed, base, .. } = *self;
        let from_index = || {
            installed.iter().filter(|(name, found)| {
                found.origin == Origin::Index && !needs.is_own(name) && !self.is_seed(name)
            })
        };
        let mut held = BTreeMap::from_iter(
            from_index().filter_map(|(name, found)| Some((name.clone(), found.version.parse().ok()?))),
        );
        held.extend(self.locked_for_new_python());
        held.retain(|name, _| !targets.contains_key(name));

        let mut requirements = BTreeSet::from_iter(needs.unnamed.iter().cloned());
        for need in needs.all.iter().filter(|need| need.declared.applies_to(base.version)) {
            let name = &need.declared.name;
            let is_new_here = !need.declared.applies_to(old.version);
            let is_wanted = need.usage == Use::Runtime || (is_new_here && need.usage == Use::Tests);
            if !installed.contains_key(name) && (!is_wanted || need.declared.is_conditional) {
                continue;
            }
            let mut requirement = need.requirement.clone();
            if is_new_here
                && held.get(name).is_some_and(|version: &Version| !need.declared.allows(&version.to_string()))
            {
                // The project has already said what the new Python gets.
                held.remove(name);
            } else if held.contains_key(name)
                || targets.contains_key(name)
                || (installed.contains_key(name) && need.usage == Use::Other)
            {
                requirement.specifiers.clear();
            }
            if need.usage == Use::Other {
                requirement.extras.clear();
            }
            requirements.insert(requirement.to_string());
        }
        requirements.extend(self.undeclared());

        let is_free = |constraint: &&Requirement| {
            let name = normalised(&constraint.name);
            !held.contains_key(&name) && !targets.contains_key(&name)
        };
        let pins = targets.iter().map(|(name, version)| format!("{name}=={version}"));
        let is_target = |line: &&String| {
            line.parse::<Requirement>().is_ok_and(|found| targets.contains_key(&normalised(&found.name)))
        };
        let native = from_index().filter(|(name, found)| found.is_native && held.contains_key(*name));
        let problem = Problem {
            requirements: requirements.into_iter().collect(),
            constraints: needs
                .constraints
                .iter()
                .filter(is_free)
                .map(ToString::to_string)
                .chain(pins)
                .collect(),
            overrides: needs.overrides.iter().filter(|line| !is_target(line)).cloned().collect(),
            wheels_for: native.map(|(name, _)| name.clone()).collect(),
            ..Problem::default()
        };
        (problem, held)
    }

    /// What is installed though no manifest names it and no other package requires it, and what the project's own build
    /// requires. The tests may need any of it.
    fn undeclared(&self) -> Vec<String> {
        let (mut required, mut of_own) = (BTreeSet::new(), BTreeSet::new());
        for (name, found) in self.installed {
            let names = found.requires.iter().filter(|requirement| !is_optional(requirement));
            let is_own = self.needs.is_own(name) || matches!(found.origin, Origin::Folder(_));
            (if is_own { &mut of_own } else { &mut required })
                .extend(names.map(|requirement| normalised(&requirement.name)));
        }
        // A system's Python has much that is no project's business.
        let is_shared = Layout::of(&self.old.python).sees_system_packages();
        let requirement = |(name, found): (&String, &Distribution)| {
            let is_chosen = !required.contains(name) && !is_shared;
            let is_wanted = is_chosen || of_own.contains(name) || name.starts_with("pytest");
            match &found.origin {
                _ if !is_wanted
                    || self.needs.declares(name)
                    || self.needs.is_own(name)
                    || self.is_seed(name) =>
                {
                    None
                }
                Origin::Index => Some(name.clone()),
                Origin::Url(url) if !url.starts_with("file:") && self.needs.unnamed.is_empty() => {
                    Some(format!("{name} @ {url}"))
                }
                _ => None,
            }
        };
        self.installed.iter().filter_map(requirement).collect()
    }

    /// Whether it came with the virtualenv, and was not chosen.
    fn is_seed(&self, name: &str) -> bool {
        let bundled = || {
            let wheel = bundled_setuptools(&Base::behind(&self.old.python, self.root).ok()?)?;
            Some(wheel.file_name()?.to_str()?.split('-').nth(1)?.to_owned())
        };
        name == "pip" || (name == "setuptools" && bundled().as_ref() == self.old.packages.get(name))
    }

    /// A lockfile for many Pythons may have another version for the new one already.
    fn locked_for_new_python(&self) -> Vec<(String, Version)> {
        let forked = self
            .needs
            .lock
            .iter()
            .filter(|(_, entries)| entries.len() > 1 && self.base.version != self.old.version);
        let for_new = |(name, entries): (&String, &Vec<locked::Locked>)| {
            let mut pins =
                recoat_manifest::declared("pins.txt", &locked::constraints(name, entries).join("\n")).ok()?;
            pins.retain(|pin| pin.marker.is_some() && pin.applies_to(self.base.version));
            let entry = entries.iter().find(|entry| pins.len() == 1 && pins[0].allows(&entry.version))?;
            Some((name.clone(), entry.version.parse().ok()?))
        };
        forked.filter_map(for_new).collect()
    }

    /// Notes on the packages that cannot be had again.
    fn left_behind(&self) -> impl Iterator<Item = String> {
        self.installed.iter().filter_map(|(name, found)| match &found.origin {
            Origin::Folder(folder) if !folder.starts_with(self.root) && !self.needs.is_own(name) => Some(format!(
                "{name} was installed from {}, which is outside the project, so the new environment goes without it.",
                folder.display()
            )),
            _ => None,
        })
    }
}
