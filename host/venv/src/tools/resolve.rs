//! Asks uv or pip which versions fit together, and which there are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use pep440_rs::Version;
use recoat_manifest::{Requirement, normalised};

use crate::error::{Error, Refusal};
use crate::files::unreadable;
use crate::installed::{Origin, origin};
use crate::interpreter::Base;
use crate::needs::ROOT;
use crate::tools::{Call, Installer, Trust};

#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub requirements: Vec<String>,
    pub constraints: Vec<String>,
    pub overrides: Vec<String>,
    /// The packages that may not be built from source.
    pub wheels_for: BTreeSet<String>,
    /// When true, none may.
    pub only_wheels: bool,
    /// When true, what the requirements require is left out.
    pub is_shallow: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Resolution {
    /// The versions of the packages that come from an index.
    pub versions: BTreeMap<String, String>,
    /// The requirements for those that come from an address.
    pub direct: Vec<String>,
}

impl Resolution {
    pub fn lines(&self) -> Vec<String> {
        self.versions
            .iter()
            .map(|(name, version)| format!("{name}=={version}"))
            .chain(self.direct.clone())
            .collect()
    }
}

impl Installer<'_> {
    pub fn resolve(&self, base: &Base, problem: &Problem, goal: &str) -> Result<Resolution, Error> {
        if problem.requirements.is_empty() {
            return Ok(Resolution::default());
        }
        if problem.only_wheels {
            return self.resolve_with(Trust::Wheels, base, problem, goal);
        }
        // Keeping to wheels can drive a resolver back to an ancient release, so that is done only to use a login.
        if !self.has_logins() {
            return self.resolve_with(Trust::Builds, base, problem, goal);
        }
        match self.resolve_with(Trust::Wheels, base, problem, goal) {
            Err(Error::Refused(first)) => match self.resolve_with(Trust::Builds, base, problem, goal) {
                Err(Error::Refused(second)) => Err(Refusal { advice: second.advice, ..*first }.into()),
                other => other,
            },
            other => other,
        }
    }

    fn resolve_with(
        &self,
        trust: Trust,
        base: &Base,
        problem: &Problem,
        goal: &str,
    ) -> Result<Resolution, Error> {
        let mut call = self.pip_command(base, trust)?;
        let result = call.result_file();
        if self.uv.is_some() {
            let requirements = call.input("requirements.in", &problem.requirements.join("\n"))?;
            call.args(["compile", "--quiet", "--no-header", "--no-annotate", "--python"])
                .args([&base.program, &requirements]);
            call.args(["--output-file"]).args([result]).list(
                "--override",
                "overrides.txt",
                &problem.overrides,
            )?;
        } else {
            call.args(["install", "--dry-run", "--ignore-installed", "--prefer-binary", "--report"])
                .args([result]);
            call.list("--requirement", "requirements.in", &problem.requirements)?;
        }
        call.list("--constraint", "constraints.txt", &problem.constraints)?
            .args(problem.is_shallow.then_some("--no-deps"));
        if trust == Trust::Wheels {
            call.args(["--only-binary=:all:"]);
        } else {
            call.args(problem.wheels_for.iter().map(|name| format!("--only-binary={name}")));
        }
        // The copy's path differs from run to run, and must not reach the key of an environment.
        let text = call.run(goal)?.result()?.replace(&*self.folder.to_string_lossy(), ROOT);
        if self.uv.is_some() { Ok(of_requirements(&text)) } else { of_report(&text) }
    }

    /// The releases that the interpreter can install, oldest first.
    pub fn versions(&self, base: &Base, name: &str, only_wheels: bool) -> Result<Vec<Version>, Error> {
        // uv has no command for this.
        let mut call = self.pip_itself(base, Trust::Wheels)?;
        call.args(["index", "versions", name]).args(only_wheels.then_some("--only-binary=:all:"));
        let output = call.run(&format!("list the releases of {name}"))?.output;
        let listed =
            output.lines().find_map(|line| line.strip_prefix("Available versions:")).unwrap_or_default();
        let versions =
            BTreeSet::from_iter(listed.split(',').filter_map(|version| version.trim().parse().ok()));
        Ok(versions.into_iter().collect())
    }

    /// The start of a command of `uv pip`, or else of pip.
    pub(super) fn pip_command(&self, base: &Base, trust: Trust) -> Result<Call<'_>, Error> {
        let Some(uv) = &self.uv else { return self.pip_itself(base, trust) };
        let mut call = Call::new(self, "uv", uv, trust)?;
        call.with_own_uv_settings().open(&base.program).args(["pip"]);
        Ok(call)
    }

    fn pip_itself(&self, base: &Base, trust: Trust) -> Result<Call<'_>, Error> {
        self.pip_in(&self.pip_environment(base)?.python, trust)
    }

    pub(super) fn pip_in(&self, python: &Path, trust: Trust) -> Result<Call<'_>, Error> {
        let mut call = Call::new(self, "pip", python, trust)?;
        // With -I, no module of the project can take pip's place.
        call.args(["-I", "-m", "pip"]);
        Ok(call)
    }
}

fn of_requirements(text: &str) -> Resolution {
    let mut resolution = Resolution::default();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let requirement: Requirement = line.parse().unwrap_or_default();
        match requirement.specifiers.strip_prefix("==") {
            Some(version) => _ = resolution.versions.insert(normalised(&requirement.name), version.into()),
            None => resolution.direct.push(line.into()),
        }
    }
    resolution
}

fn of_report(text: &str) -> Result<Resolution, Error> {
    let report: serde_json::Value = text.parse().map_err(|error| unreadable("pip's report", &error))?;
    let mut resolution = Resolution::default();
    for item in report["install"].as_array().into_iter().flatten() {
        let [name, version] =
            ["name", "version"].map(|key| item["metadata"][key].as_str().unwrap_or_default());
        match origin(&item["download_info"]) {
            Origin::Url(url) if item["is_direct"] == true => {
                resolution.direct.push(format!("{name} @ {url}"))
            }
            _ => _ = resolution.versions.insert(normalised(name), version.into()),
        }
    }
    Ok(resolution)
}
