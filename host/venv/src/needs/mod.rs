//! Gathers what a project's manifests and lockfiles ask for.

pub mod locked;
mod own;
mod pythons;
mod sources;
mod testing;

use std::collections::{BTreeMap, BTreeSet};

use recoat_environment::login_in;
use recoat_manifest::{
    Compiled, Declared, Group, Manifest, Requirement, is_compiled, is_manifest, normalised,
};

use self::locked::{Lock, Locked};
pub use self::own::OwnPackage;
pub use self::pythons::{Pythons, releases_of};
pub use self::testing::{Use, runner_packages};
use crate::error::Error;
use crate::files::{Files, LOCKFILES, PYPROJECT, at, folder_of, items, joined};
use crate::indexes::Indexes;

/// The files that describe a package, and not just a list of requirements.
pub const PACKAGE_FILES: [&str; 4] = [PYPROJECT, "setup.cfg", "setup.py", "Pipfile"];
/// Where the requirements files of the project as a whole are kept. Others belong to its docs or its examples.
const REQUIREMENT_FOLDERS: [&str; 9] =
    ["", "requirements/", "reqs/", "tests/", "test/", "tests/requirements/", "testing/", "ci/", ".ci/"];
/// Stands for the project's root in a requirement's address. Both pip and uv fill it in.
pub const ROOT: &str = "${PROJECT_ROOT}";

pub struct Need {
    pub declared: Declared,
    pub requirement: Requirement,
    /// The file that declares it.
    pub path: String,
    pub usage: Use,
}

#[derive(Default)]
pub struct Needs {
    /// Those of the project's own packages are not among them.
    pub all: Vec<Need>,
    /// Packages that a requirements file gives only by their address.
    pub unnamed: Vec<String>,
    pub constraints: Vec<Requirement>,
    /// What uv puts in the place of other packages' requirements.
    pub overrides: Vec<String>,
    /// The manifests that people write.
    pub manifests: BTreeSet<String>,
    /// The requirements files that a tool writes from those.
    pub compiled: BTreeMap<String, CompiledFile>,
    pub lock: Lock,
    pub own: Vec<OwnPackage>,
    /// Whether only a build of the project would show all that it requires.
    pub is_computed: bool,
    pub indexes: Indexes,
    pub pythons: Pythons,
    pub notes: Vec<String>,
    extras: BTreeSet<String>,
    seen: BTreeSet<(String, Option<Group>)>,
}

pub struct CompiledFile {
    pub header: Compiled,
    /// Where its command was run, with a closing slash. Its sources start there.
    pub folder: String,
}

impl Needs {
    pub fn read(files: &Files) -> Result<Self, Error> {
        let mut needs = Self {
            pythons: Pythons::read(files)?,
            extras: testing::tox_extras(files).into_iter().collect(),
            ..Self::default()
        };
        if let Some(path) = LOCKFILES.iter().find(|path| files.has(path)) {
            needs.lock = locked::read(files, path)?;
        }
        needs.indexes = sources::indexes(files, &needs.lock)?;
        needs.overrides = sources::uv_list(files, "override-dependencies")?;
        needs.constraints = sources::uv_list(files, "constraint-dependencies")?
            .iter()
            .flat_map(|text| text.parse())
            .collect();

        needs.add_package(files, "")?;
        let mut lists = Vec::from_iter(files.paths.iter().filter(|path| {
            let folder = folder_of(path);
            is_manifest(path)
                && REQUIREMENT_FOLDERS.contains(&folder)
                && !PACKAGE_FILES.contains(&&path[folder.len()..])
        }));
        // So that requirements.txt, and not requirements-docs.txt, says which version is locked.
        lists.sort_by_key(|path| path.len());
        lists
            .into_iter()
            .map(String::as_str)
            .chain(["tox.ini"])
            .try_for_each(|path| needs.add_file(files, path, None))?;
        needs.add_members(files)?;
        needs.decide_uses();
        needs.all.retain(|need| !needs.own.iter().any(|own| own.name.as_ref() == Some(&need.declared.name)));
        // A project's address may hold a variable, which is never filled in from the user's own.
        needs.indexes = needs.indexes.mapped(|address| {
            Some(address.replacen(login_in(address).filter(|login| login.contains("${"))?, "", 1))
        });
        Ok(needs)
    }

    pub fn is_own(&self, name: &str) -> bool {
        self.own.iter().any(|own| own.name.as_deref() == Some(name))
    }

    pub fn declares(&self, name: &str) -> bool {
        self.all.iter().any(|need| need.declared.name == name)
    }

    /// What is left of a marker such as `os_name == "posix" and extra == "test"`, if the tests need that extra.
    pub fn for_tests(&self, marker: &str) -> Option<String> {
        let (rest, extra) = marker.rsplit_once("extra ==")?;
        let extra = Group::Extra(extra.trim().trim_matches(['"', '\'']).into());
        let is_wanted = testing::use_of(&extra, &self.extras) == Use::Tests;
        is_wanted.then(|| rest.trim_end().trim_end_matches("and").trim_end().into())
    }

    /// Whether locking may run the project's own code, or code from an address of its choosing.
    pub fn builds_while_locking(&self) -> bool {
        self.is_computed
            || !self.unnamed.is_empty()
            || self.own.iter().any(|own| own.needs_build)
            || self.all.iter().any(|need| !need.declared.is_from_index)
    }

    fn add_package(&mut self, files: &Files, folder: &str) -> Result<(), Error> {
        if self.own.iter().all(|own| own.folder != folder) {
            self.own.extend(OwnPackage::read(files, folder)?);
        }
        PACKAGE_FILES.iter().try_for_each(|name| self.add_file(files, &format!("{folder}{name}"), None))
    }

    /// `group` is that of the line which includes the file.
    fn add_file(&mut self, files: &Files, path: &str, group: Option<Group>) -> Result<(), Error> {
        if !self.seen.insert((path.into(), group.clone())) {
            return Ok(());
        }
        let Some(text) = files.text(path)? else { return Ok(()) };
        let Some(manifest) = self.parse(path, &text)? else { return Ok(()) };
        let folder = folder_of(path);
        let group_of =
            |own: &Group| group.clone().filter(|_| *own != Group::Constraint).unwrap_or(own.clone());
        let own_group = manifest.declared.first().map_or(Group::Runtime, |first| group_of(&first.group));
        // Another run's file, such as that of the docs, has no say in the tests' indexes and versions.
        let has_a_say =
            own_group == Group::Constraint || testing::use_of(&own_group, &self.extras) != Use::Other;
        if has_a_say {
            manifest.arguments.iter().try_for_each(|words| self.add_argument(files, folder, words))?;
        }
        if let Some(compiled) = compiled_file(files, path, &text) {
            if has_a_say {
                self.add_pins(&manifest.declared);
            }
            for source in compiled.header.sources.iter().filter_map(|source| joined(&compiled.folder, source))
            {
                let is_list = !PACKAGE_FILES.contains(&&source[folder_of(&source).len()..]);
                self.add_file(files, &source, Some(own_group.clone()).filter(|_| is_list))?;
            }
            if has_a_say {
                let extras = compiled.header.flags.iter().filter_map(|flag| flag.strip_prefix("--extra="));
                self.extras.extend(extras.map(normalised));
            }
            self.compiled.insert(path.into(), compiled);
            return Ok(());
        }

        self.manifests.insert(path.into());
        self.is_computed |= !manifest.computed.is_empty();
        if path.ends_with(PYPROJECT)
            && manifest.declared.iter().all(|declared| declared.group != Group::Runtime)
        {
            let pyproject = files.toml(path)?;
            let is_dynamic = items(at(&pyproject, "project.dynamic"))
                .iter()
                .any(|key| key.as_str() == Some("dependencies"));
            self.is_computed |= is_dynamic && manifest.includes.is_empty();
        }
        for declared in manifest.declared {
            let declared = Declared { group: group_of(&declared.group), ..declared };
            let mut requirement: Requirement = declared.requirement.parse()?;
            if declared.group == Group::Constraint {
                let is_plain =
                    requirement.url.is_none() && (group.is_some() || path.ends_with("constraints.txt"));
                self.constraints.extend(is_plain.then(|| Requirement { extras: Vec::new(), ..requirement }));
                continue;
            }
            let local =
                requirement.url.as_deref().and_then(|url| joined(folder, url.trim_start_matches("file:")));
            match local {
                Some(place) if is_package(files, &place) => self.add_package(files, &as_folder(&place))?,
                Some(place) => requirement.url = Some(format!("file://{ROOT}/{place}")),
                None if declared.is_from_index => {}
                None => {
                    let locked =
                        self.lock.get(&declared.name).and_then(|entries| entries.first()?.url.clone());
                    requirement.url = locked.or(requirement.url);
                }
            }
            self.all.push(Need { declared, requirement, path: path.into(), usage: Use::Other });
        }
        for include in manifest.includes {
            let Some(included) = joined(folder, &include.path) else { continue };
            self.add_file(files, &included, Some(group_of(&include.group)))?;
        }
        Ok(())
    }

    /// An invalid line in a requirements file costs only that line, unless the file is the project's main one.
    fn parse(&mut self, path: &str, text: &str) -> Result<Option<Manifest>, Error> {
        let is_main = path == "requirements.txt" || PACKAGE_FILES.contains(&path);
        match recoat_manifest::read(path, text) {
            Ok(manifest) => Ok(Some(manifest)),
            Err(error) if is_main => Err(error.into()),
            Err(error) => {
                self.notes.push(format!("{error}, so the tests' environment goes without it."));
                let recoat_manifest::Error::Declaration { line, .. } = error else { return Ok(None) };
                let lines =
                    text.lines().zip(1..).map(|(text, number)| if number == line { "" } else { text });
                let rest = Vec::from_iter(lines).join("\n");
                if rest.trim() == text.trim() { Ok(None) } else { self.parse(path, &rest) }
            }
        }
    }

    fn add_pins(&mut self, pins: &[Declared]) {
        let mut lock = Lock::new();
        for pin in pins.iter().filter(|pin| !self.lock.contains_key(&pin.name)) {
            let Some(version) = pinned(pin) else { continue };
            lock.entry(pin.name.clone()).or_default().push(Locked {
                version,
                marker: pin.marker.clone(),
                ..Locked::default()
            });
        }
        self.lock.append(&mut lock);
    }

    /// Takes a line of a requirements file that names no package.
    fn add_argument(&mut self, files: &Files, folder: &str, words: &[String]) -> Result<(), Error> {
        let Some(first) = words.first() else { return Ok(()) };
        let (option, value) = match first.strip_prefix('-').map(|option| option.trim_start_matches('-')) {
            Some(option) => {
                option.split_once('=').unwrap_or((option, words.get(1).map_or("true", String::as_str)))
            }
            None => ("e", first.as_str()),
        };
        match option {
            "e" | "editable" => {
                let (address, extras) = value.trim_end_matches(']').split_once('[').unwrap_or((value, ""));
                let address = if address.starts_with("file://") {
                    address
                } else {
                    address.trim_start_matches("file:")
                };
                match joined("", address) {
                    Some(place) if is_package(files, &place) => {
                        self.extras.extend(extras.split(',').map(|extra| normalised(extra.trim())));
                        self.add_package(files, &as_folder(&place))?;
                    }
                    Some(place) if files.has(&place) => self.unnamed.push(format!("./{place}")),
                    _ if address.contains("://") && !address.starts_with("file:") => {
                        self.unnamed.push(address.into())
                    }
                    _ => self.notes.push(format!(
                        "{address} is not in the project, so the tests' environment goes without it."
                    )),
                }
            }
            "f" | "find-links" => {
                // pip looks beside the file first, and then where it was started.
                let beside = joined(folder, value).filter(|place| files.has(place));
                self.indexes.find_links.push(beside.unwrap_or(value.into()));
            }
            _ => self.indexes.set_pip_option(option, value),
        }
        Ok(())
    }

    /// Finds the packages that `tool.uv.sources` takes from the project's own folders.
    fn add_members(&mut self, files: &Files) -> Result<(), Error> {
        let folders =
            files.paths.iter().filter(|path| path.ends_with("/pyproject.toml")).map(|path| folder_of(path));
        loop {
            let is_wanted = |name: &str| {
                let is_local = |need: &Need| !need.declared.is_from_index && need.requirement.url.is_none();
                !self.is_own(name) && self.all.iter().any(|need| need.declared.name == name && is_local(need))
            };
            let mut packages = folders.clone().filter_map(|folder| OwnPackage::read(files, folder).ok()?);
            let Some(member) = packages.find(|package| package.name.as_deref().is_some_and(is_wanted)) else {
                return Ok(());
            };
            self.add_package(files, &member.folder)?;
        }
    }

    fn decide_uses(&mut self) {
        let with_pytest = self.all.iter().filter(|need| need.declared.name == "pytest");
        let mut with_pytest = Vec::from_iter(with_pytest.map(|need| need.declared.group.clone()));
        // A group of any name is the tests' own if only it has pytest.
        if with_pytest.iter().any(|group| testing::use_of(group, &self.extras) != Use::Other) {
            with_pytest.clear();
        }
        // An extra may ask for others by the project's own name, as in `test = ["acme[yaml]"]`.
        loop {
            for need in &mut self.all {
                let is_for_tests = with_pytest.first() == Some(&need.declared.group);
                need.usage = if is_for_tests {
                    Use::Tests
                } else {
                    testing::use_of(&need.declared.group, &self.extras)
                };
            }
            let own =
                self.all.iter().filter(|need| need.usage != Use::Other && self.is_own(&need.declared.name));
            let extras = BTreeSet::from_iter(
                own.flat_map(|need| &need.requirement.extras).map(|extra| normalised(extra)),
            );
            if extras.is_subset(&self.extras) {
                return;
            }
            self.extras.extend(extras);
        }
    }
}

fn pinned(declared: &Declared) -> Option<String> {
    Some(declared.requirement.parse::<Requirement>().ok()?.specifiers.strip_prefix("==")?.to_owned())
}

/// `None` if people write the file, or if what it was compiled from is gone.
fn compiled_file(files: &Files, path: &str, text: &str) -> Option<CompiledFile> {
    let mut header = is_compiled(path, text)?;
    let output = header.output.as_deref().and_then(|output| joined("", output));
    let by_output = output
        .and_then(|output| path.strip_suffix(&output))
        .filter(|folder| folder.is_empty() || folder.ends_with('/'));
    if header.tool == recoat_manifest::Compiler::UvExport {
        return files.has("uv.lock").then(|| CompiledFile { header, folder: String::new() });
    }
    if header.sources.is_empty() {
        let beside = format!("{}.in", path.strip_suffix(".txt")?);
        let source = [beside.as_str(), PYPROJECT, "setup.py"].into_iter().find(|source| files.has(source))?;
        header.sources = vec![source.into()];
        return Some(CompiledFile { header, folder: String::new() });
    }
    let has_sources = |folder: &&str| {
        header.sources.iter().all(|source| joined(folder, source).is_some_and(|source| files.has(&source)))
    };
    let folder = by_output.into_iter().chain(["", folder_of(path)]).find(has_sources)?.to_owned();
    Some(CompiledFile { header, folder })
}

fn as_folder(place: &str) -> String {
    if place.is_empty() { String::new() } else { format!("{place}/") }
}

fn is_package(files: &Files, place: &str) -> bool {
    [PYPROJECT, "setup.py"].iter().any(|name| files.has(&format!("{}{name}", as_folder(place))))
}
