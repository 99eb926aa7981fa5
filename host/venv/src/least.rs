//! Finds the versions that meet a request while the other packages move as little as they can.
//!
//! Every package starts held at its old version. Those that the resolver blames for a failure are let rise, until it
//! succeeds. Each of them is then brought back down to the lowest release with which it still succeeds.

use std::collections::{BTreeMap, BTreeSet};

use pep440_rs::Version;

use crate::error::Error;
use crate::interpreter::Base;
use crate::tools::{Installer, Problem, Resolution};

pub struct Search<'a> {
    pub installer: &'a Installer<'a>,
    pub base: &'a Base,
    pub problem: Problem,
    /// The version that each package keeps if it can.
    pub held: BTreeMap<String, Version>,
    pub goal: &'a str,
}

impl Search<'_> {
    pub fn run(&mut self) -> Result<Resolution, Error> {
        // The ceiling of each package that may rise. It has none at first.
        let mut rising = BTreeMap::<String, Option<Version>>::new();
        let mut best = loop {
            let refusal = match self.attempt(&rising) {
                Err(Error::Refused(refusal)) => refusal,
                other => break other?,
            };
            let blamed = self.held.keys().filter(|name| refusal.words.contains(*name));
            let (risen, held): (Vec<String>, Vec<String>) =
                blamed.cloned().partition(|name| rising.contains_key(name));
            if held.is_empty() && !self.allow_builds(&risen)? {
                return Err(Error::Refused(refusal));
            }
            rising.extend(held.into_iter().map(|name| (name, None)));
        };
        for name in BTreeSet::from_iter(rising.keys().cloned()) {
            let Some(found) = best.versions.get(&name).and_then(|version| version.parse::<Version>().ok())
            else {
                continue;
            };
            let releases = self.releases(&name, &found)?;
            let lowest = lowest_that(&releases, |ceiling| {
                rising.insert(name.clone(), Some(ceiling.clone()));
                match self.attempt(&rising) {
                    Ok(resolution) => best = resolution,
                    Err(Error::Refused(_)) => return Ok(false),
                    Err(error) => return Err(error),
                }
                Ok(true)
            })?;
            rising.insert(name, Some(lowest.unwrap_or(&found).clone()));
        }
        Ok(best)
    }

    fn attempt(&self, rising: &BTreeMap<String, Option<Version>>) -> Result<Resolution, Error> {
        let constraint = |(name, old): (&String, &Version)| {
            let floor = old.clone().without_local();
            match rising.get(name) {
                None => format!("{name}=={old}"),
                Some(None) => format!("{name}>={floor}"),
                Some(Some(ceiling)) => format!("{name}>={floor},<={}", ceiling.clone().without_local()),
            }
        };
        let mut problem = self.problem.clone();
        problem.constraints.extend(self.held.iter().map(constraint));
        self.installer.resolve(self.base, &problem, self.goal)
    }

    /// Lets those be built from source that have no wheel from their old version on, and says whether there were any.
    fn allow_builds(&mut self, names: &[String]) -> Result<bool, Error> {
        let before = self.problem.wheels_for.len();
        for name in names {
            if self.problem.wheels_for.contains(name) && self.listed(name)?.last() < self.held.get(name) {
                self.problem.wheels_for.remove(name);
            }
        }
        Ok(self.problem.wheels_for.len() < before)
    }

    /// Those from the old version on that are lower than `found`.
    fn releases(&self, name: &str, found: &Version) -> Result<Vec<Version>, Error> {
        let old = &self.held[name];
        if old >= found {
            return Ok(Vec::new());
        }
        let mut releases = self.listed(name)?;
        releases.retain(|release| old <= release && release < found);
        // The list lacks a release that was yanked, and is empty if pip cannot be had.
        let may_stay = releases.is_empty() || !self.problem.wheels_for.contains(name);
        if may_stay && releases.first() != Some(old) {
            releases.insert(0, old.clone());
        }
        Ok(releases)
    }

    fn listed(&self, name: &str) -> Result<Vec<Version>, Error> {
        match self.installer.versions(self.base, name, self.problem.wheels_for.contains(name)) {
            Err(Error::Refused(_)) => Ok(Vec::new()),
            listed => listed,
        }
    }
}

/// Bisects releases of which all work from some point on. The first often does, so it is tried first.
pub fn lowest_that(
    mut releases: &[Version],
    mut works: impl FnMut(&Version) -> Result<bool, Error>,
) -> Result<Option<&Version>, Error> {
    let (mut lowest, mut next) = (None, 0);
    while let Some(release) = releases.get(next) {
        if works(release)? {
            (lowest, releases) = (Some(release), &releases[..next]);
        } else {
            releases = &releases[next + 1..];
        }
        next = releases.len() / 2;
    }
    Ok(lowest)
}
