//! Writes an upgrade into the project's manifests, and has their own tools update its lockfiles.

mod compiled;
mod locks;
mod mirror;

use std::collections::BTreeMap;

use pep440_rs::VersionSpecifiers;
use recoat_manifest::{
    Floor, Group, Python, Requirement, add, adopt_python, move_for_python, move_to, normalised, start_list,
};

use crate::error::Error;
use crate::files::{Files, VERSION_FILE, folder_of};
use crate::interpreter::Base;
use crate::needs::{Needs, PACKAGE_FILES, releases_of};
use crate::request::{Moved, Request};

pub struct Update<'a> {
    pub files: Files<'a>,
    needs: &'a Needs,
    request: &'a Request,
    moved: &'a [Moved],
    /// The new environment's interpreter.
    base: &'a Base,
    /// The Pythons that each package of the new environment runs on.
    pythons: BTreeMap<String, String>,
    pub notes: Vec<String>,
}

type Edited = Result<Option<String>, recoat_manifest::Error>;

impl<'a> Update<'a> {
    pub fn new(
        files: Files<'a>,
        needs: &'a Needs,
        request: &'a Request,
        moved: &'a [Moved],
        base: &'a Base,
        pythons: BTreeMap<String, String>,
    ) -> Self {
        Self { files, needs, request, moved, base, pythons, notes: Vec::new() }
    }

    pub fn edit_manifests(&mut self) -> Result<(), Error> {
        let (needs, request) = (self.needs, self.request);
        let described = needs
            .manifests
            .iter()
            .map(String::as_str)
            .filter(|path| PACKAGE_FILES.contains(&&path[folder_of(path).len()..]));
        if let Some(python) = request.python {
            for path in described.chain([VERSION_FILE]) {
                self.edit(path, |text| adopt_python(path, text, python, request.drop_older))?;
            }
        } else if let Some(python) = self
            .moved
            .iter()
            .filter_map(|moved| self.least_python(&moved.name))
            .max()
            .filter(|_| request.drop_older)
        {
            for path in described.filter(|path| !path.ends_with("Pipfile")) {
                self.edit(path, |text| adopt_python(path, text, python, true))?;
            }
        }
        for moved in self.moved {
            self.move_package(moved)?;
        }
        request.add.iter().try_for_each(|requirement| self.add_requirement(requirement))
    }

    /// The oldest Python that a package's new release runs on, if the project says that it runs on older ones.
    fn least_python(&self, name: &str) -> Option<Python> {
        let specifiers: VersionSpecifiers = self.pythons.get(name)?.parse().ok()?;
        let oldest = self.needs.pythons.oldest()?;
        let candidates = [oldest]
            .into_iter()
            .chain((0..=self.base.version.1).map(|minor| (3, minor)).filter(|python| *python > oldest));
        let mut runnable = candidates
            .filter(|python| releases_of(*python).iter().any(|release| specifiers.contains(release)));
        runnable.next().filter(|least| *least > oldest)
    }

    /// The Python from which on a package moves, if older ones must keep what they have.
    fn split_at(&self, moved: &Moved) -> Option<Python> {
        let least = self.least_python(&moved.name).filter(|_| !self.request.drop_older)?;
        match self.request.python {
            Some(python) if !moved.was_asked => Some(python),
            _ if moved.was_asked && self.request.raise_floor => None,
            _ => Some(least),
        }
    }

    fn move_package(&mut self, moved: &Moved) -> Result<(), Error> {
        let Moved { name, to, was_asked, .. } = moved;
        let floor = if *was_asked && self.request.raise_floor { Floor::Raise } else { Floor::Keep };
        let (python, split) = (self.base.version, self.split_at(moved));
        for path in &self.needs.manifests {
            let edited = self.edit(path, |text| match split {
                Some(from) => move_for_python(path, text, name, to, from),
                None => move_to(path, text, name, to, floor, python),
            });
            match edited {
                Err(Error::Manifest(error)) => {
                    self.notes.push(format!("{path} does not allow {name} {to} yet: {error}."))
                }
                other => _ = other?,
            }
        }
        if let Some((major, minor)) =
            self.least_python(name).filter(|_| split.is_none() && !self.request.drop_older)
        {
            self.notes.push(format!(
                "Code that needs {name} {to} cannot run before Python {major}.{minor}, which the project still allows; --drop-older gives up the older ones."
            ));
        }
        if *was_asked && !self.needs.declares(name) && !self.needs.lock.contains_key(name) {
            self.notes
                .push(format!("No manifest or lockfile names {name}, so none says that it is now {to}."));
        }
        Ok(())
    }

    /// It goes into the package's own list, and into the main requirements file.
    fn add_requirement(&mut self, requirement: &str) -> Result<(), Error> {
        let needs = self.needs;
        let is_main = |path: &&String| {
            let has_runtime =
                needs.all.iter().any(|need| need.path == **path && need.declared.group == Group::Runtime);
            PACKAGE_FILES.contains(&path.as_str())
                || has_runtime
                || ["requirements.txt", "requirements.in"].contains(&path.as_str())
        };
        let (described, lists): (Vec<&String>, Vec<&String>) = needs
            .manifests
            .iter()
            .filter(is_main)
            .partition(|path| PACKAGE_FILES.contains(&&path[folder_of(path).len()..]));
        let mut is_taken = false;
        let described = described.into_iter().filter(|path| !path.contains('/'));
        for path in described.chain(lists.into_iter().min_by_key(|path| path.len())) {
            match self.edit(path, |text| add(path, text, requirement)) {
                Err(Error::Manifest(_)) => {}
                other => is_taken |= other.map(|_| true)?,
            }
        }
        for path in ["setup.cfg", "setup.py"].into_iter().filter(|path| needs.manifests.contains(*path)) {
            is_taken =
                is_taken || self.edit(path, |text| start_list(path, text, requirement)).unwrap_or(false);
        }
        if !is_taken {
            let name = normalised(&requirement.parse::<Requirement>()?.name);
            self.notes.push(format!("The project now needs {name}, but has no plain list of dependencies; add `{requirement}` by hand."));
        }
        Ok(())
    }

    /// Says whether the file has changed.
    fn edit(&mut self, path: &str, change: impl FnOnce(&str) -> Edited) -> Result<bool, Error> {
        let Some(text) = self.files.text(path)? else { return Ok(false) };
        let Some(edited) = change(&text)? else { return Ok(false) };
        if let Err(refusal) = self.files.project.check_writable(path) {
            self.notes.push(format!("{path} is left as it is: {refusal}."));
            return Ok(false);
        }
        self.files.put(path, Some(edited.into_bytes()));
        Ok(true)
    }
}
