//! Finds the packages that a new Python can install but not import, and the first release of each that it can.

use std::collections::BTreeMap;
use std::path::Path;

use pep440_rs::Version;
use recoat_manifest::normalised;

use crate::error::Error;
use crate::interpreter::Base;
use crate::least::lowest_that;
use crate::tools::{Call, Installer, Trust};

/// For each module that fails, the package at fault, and a module of that package which shows it.
type Failures = BTreeMap<String, (Option<String>, String)>;

/// The versions that must take the place of those that are `held`. A package with no such release is left out.
pub fn needed_versions(
    installer: &Installer,
    base: &Base,
    [old, new]: [&Path; 2],
    held: &BTreeMap<String, Version>,
) -> Result<BTreeMap<String, Version>, Error> {
    let mut failures = failed_imports(installer, new, &[])?.unwrap_or_default();
    if failures.is_empty() {
        return Ok(BTreeMap::new());
    }
    let modules = Vec::from_iter(failures.keys().map(String::as_str));
    let Some(before) = failed_imports(installer, old, &modules)? else { return Ok(BTreeMap::new()) };
    failures.retain(|module, _| !before.contains_key(module));
    let culprits = BTreeMap::from_iter(
        failures.into_values().filter_map(|(package, module)| Some((normalised(&package?), module))),
    );

    let mut needed = BTreeMap::new();
    for (name, module) in culprits {
        let Some(version) = held.get(&name) else { continue };
        let (major, minor) = base.version;
        installer.step(format!("Finding the first release of {name} that Python {major}.{minor} can import"));
        let mut releases = unless_refused(installer.versions(base, &name, false))?.unwrap_or_default();
        releases.retain(|release| release > version);
        let works = |release: &Version| {
            let Some(alone) =
                unless_refused(installer.environment_of(base, &format!("{name}=={release}"), false))?
            else {
                return Ok(false);
            };
            let failures = failed_imports(installer, &alone.python, &[&module])?;
            Ok(failures.is_some_and(|failures| failures.is_empty()))
        };
        needed.extend(lowest_that(&releases, works)?.map(|release| (name.clone(), release.clone())));
    }
    Ok(needed)
}

/// `None` if an import crashes or hangs the interpreter.
fn failed_imports(installer: &Installer, python: &Path, modules: &[&str]) -> Result<Option<Failures>, Error> {
    let mut call = Call::new(installer, "Python", python, Trust::Offline)?;
    let files = [call.input("imports.py", include_str!("imports.py"))?, call.result_file()];
    call.args(["-I"]).args(files).args(modules);
    let Some(finished) = unless_refused(call.run("import the packages"))? else { return Ok(None) };
    Ok(finished.result().ok().and_then(|text| serde_json::from_str(&text).ok()))
}

fn unless_refused<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Refused(_)) => Ok(None),
        other => other.map(Some),
    }
}
