//! Builds environments: of a project, of a tool, and of pip itself.

use std::path::{Path, PathBuf};

use pep440_rs::Version;
use recoat_machine::{Layout, children};
use serde_json::json;

use crate::error::Error;
use crate::indexes::Indexes;
use crate::installed::PythonEnvironment;
use crate::interpreter::Base;
use crate::needs::OwnPackage;
use crate::tools::{Call, Installer, Problem, Resolution, Trust, complaint};
use crate::user::local_path;

/// The first pip that can resolve without installing, and can install into another environment.
const OLDEST_PIP: [u64; 2] = [22, 3];

/// The project's own packages, as they go into an environment.
#[derive(Default)]
pub struct OwnInstall<'a> {
    pub packages: &'a [OwnPackage],
    /// It changes whenever building them could give something else.
    pub fingerprint: String,
}

impl Installer<'_> {
    /// What tells one environment from another: the interpreter, where packages come from, and `contents`.
    pub fn key(&self, base: &Base, contents: &str, own: &OwnInstall) -> String {
        let indexes = self.indexes().without_logins();
        let folders =
            indexes.clone().anchored(self.root()).find_links.into_iter().filter_map(|link| local_path(&link));
        let files = folders.flat_map(|folder| children(&folder)).chain([base.program.clone()]);
        let stamp =
            |path: PathBuf| (path.metadata().map(|found| (found.len(), found.modified().ok())).ok(), path);
        let jobs = Vec::from_iter(own.packages.iter().map(|package| package.job().to_string()));
        let cutoff = self.user.variables.get("UV_EXCLUDE_NEWER");
        format!("{:?}", (Vec::from_iter(files.map(stamp)), indexes, cutoff, contents, jobs, &own.fingerprint))
    }

    pub fn find(&self, key: &str) -> Option<PythonEnvironment> {
        self.store.find(key)
    }

    /// The environment for a key. If it must be built, `fill` is given its empty folder.
    pub fn provide(
        &self,
        key: &str,
        fill: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<PythonEnvironment, Error> {
        self.store.provide(key, &|| self.must_stop(), fill)
    }

    /// Makes an environment in `folder` that has exactly these packages.
    pub fn install(
        &self,
        base: &Base,
        folder: &Path,
        resolution: &Resolution,
        goal: &str,
    ) -> Result<(), Error> {
        self.create(base, folder, false)?;
        let mut lines = resolution.lines();
        // Until Python 3.12 every virtualenv had setuptools, and projects import it without saying so.
        if !resolution.versions.contains_key("setuptools") {
            lines.extend(bundled_setuptools(base).map(|wheel| wheel.display().to_string()));
        }
        let install = |trust| {
            let mut call = self.install_command(base, folder, trust)?;
            call.args((trust == Trust::Wheels).then_some("--only-binary=:all:")).list(
                "--requirement",
                "pins.txt",
                &lines,
            )?;
            call.run(goal).map(drop)
        };
        if lines.is_empty() {
            return Ok(());
        }
        // pip builds what it gets from an address even if told to keep to wheels.
        if !resolution.direct.is_empty() {
            return install(Trust::Builds);
        }
        match install(Trust::Wheels) {
            Err(Error::Refused(_)) => install(Trust::Builds),
            other => other,
        }
    }

    /// Makes the project's own packages importable from its folders, and compiles the others. It returns a note on each
    /// package whose build failed, and which therefore has only what its manifest says.
    pub fn finish(&self, base: &Base, folder: &Path, own: &OwnInstall) -> Result<Vec<String>, Error> {
        let needs_build = own.packages.iter().any(|package| package.needs_build);
        let python = folder.join("bin/python");
        let mut call =
            Call::new(self, "Python", &python, if needs_build { Trust::Builds } else { Trust::Offline })?;
        let mut command = Vec::new();
        if needs_build {
            let mut install = self.install_command(base, folder, Trust::Builds)?;
            // The project may be about to allow this Python, or may forbid it wrongly.
            install.args(self.uv.is_none().then_some("--ignore-requires-python")).args(["--editable"]);
            call.may_run(&install);
            command.extend(install.argv.iter().map(|word| word.to_string_lossy().into_owned()));
        }
        let packages = Vec::from_iter(own.packages.iter().map(OwnPackage::job));
        let job = json!({"root": self.root(), "copy": self.folder, "command": command, "packages": packages, "result": call.result_file()});
        let files =
            [call.input("finish.py", include_str!("finish.py"))?, call.input("job.json", &job.to_string())?];
        call.input("recoat_built.py", include_str!("recoat_built.py"))?;
        call.with_own_uv_settings().open(&base.program).build_in(folder).args(["-I"]).args(files);
        let failures = call.run("make the project importable in its environment")?.result()?;
        let note = |(name, output): (String, String)| {
            let reason = complaint::reason(&output);
            format!(
                "The build of {name} failed, so the tests import its folder without what a build would add: {reason}"
            )
        };
        Ok(serde_json::from_str::<Vec<(String, String)>>(&failures)
            .unwrap_or_default()
            .into_iter()
            .map(note)
            .collect())
    }

    /// An environment that has one requirement, with what that requires.
    pub fn environment_of(
        &self,
        base: &Base,
        requirement: &str,
        is_tool: bool,
    ) -> Result<PythonEnvironment, Error> {
        let own = OwnInstall::default();
        self.provide(&self.key(base, &format!("{requirement} {is_tool}"), &own), |folder| {
            self.step(format!("Getting {requirement} with {}", self.name()));
            let goal = format!("install {requirement}");
            let problem = Problem {
                requirements: vec![requirement.into()],
                only_wheels: is_tool,
                ..Problem::default()
            };
            self.install(base, folder, &self.resolve(base, &problem, &goal)?, &goal)?;
            // Only a tool is started often enough to be worth compiling.
            if is_tool { self.finish(base, folder, &own).map(drop) } else { Ok(()) }
        })
    }

    /// The same for a tool, which may get logins and so never comes from an index of the project's choosing.
    pub fn tool(&self, base: &Base, requirement: &str) -> Result<PythonEnvironment, Error> {
        self.without_project().environment_of(base, requirement, true)
    }

    /// An environment with no packages.
    pub fn empty(&self, base: &Base) -> Result<PythonEnvironment, Error> {
        self.provide(&format!("empty {base:?}"), |folder| self.create(base, folder, false))
    }

    /// One that has only pip. It serves the others, which saves each of them seconds.
    pub(super) fn pip_environment(&self, base: &Base) -> Result<PythonEnvironment, Error> {
        self.shared_store.provide(&format!("pip {base:?}"), &|| self.must_stop(), |folder| {
            self.create(base, folder, true)?;
            let environment = PythonEnvironment::of(&folder.join("bin/python"))?;
            let version = environment.packages.get("pip").and_then(|version| version.parse::<Version>().ok());
            let oldest = Version::new(OLDEST_PIP);
            if version.is_some_and(|version| version < oldest) {
                let installer = self.without_project();
                let mut call = installer.pip_in(&environment.python, Trust::Wheels)?;
                call.build_in(folder).args(["install", "--only-binary=:all:", &format!("pip>={oldest}")]);
                call.run(&format!("get pip {oldest} or later"))?;
            }
            Ok(())
        })
    }

    fn without_project(&self) -> Self {
        Self { project_indexes: Indexes::default(), ..self.clone() }
    }

    fn create(&self, base: &Base, folder: &Path, with_pip: bool) -> Result<(), Error> {
        let (major, minor) = base.version;
        let goal = format!("make a virtualenv for Python {major}.{minor}");
        let has_ensurepip = Layout::of(&base.program)
            .standard_library()
            .is_some_and(|library| library.join("ensurepip").is_dir());
        // Debian ships Python without the means to install pip.
        if let Some(uv) = self.uv.as_ref().filter(|_| with_pip && !has_ensurepip) {
            let installer = self.without_project();
            let mut call = Call::new(&installer, "uv", uv, Trust::Wheels)?;
            call.with_own_uv_settings().open(&base.program).args([
                "venv",
                "--no-project",
                "--seed",
                "--python",
            ]);
            call.build_in(folder).args([&base.program, folder]);
            return call.run(&goal).map(drop);
        }
        let mut call = Call::new(self, "Python", &base.program, Trust::Offline)?;
        call.build_in(folder)
            .args(["-I", "-m", "venv"])
            .args((!with_pip).then_some("--without-pip"))
            .args([folder]);
        call.run(&goal).map(drop)
    }

    fn install_command(&self, base: &Base, folder: &Path, trust: Trust) -> Result<Call<'_>, Error> {
        let mut call = self.pip_command(base, trust)?;
        let python = format!("--python={}", folder.join("bin/python").display());
        if self.uv.is_some() {
            call.args(["install", &python, "--no-deps"]);
        } else {
            call.args([&python, "install", "--no-deps", "--no-compile", "--no-warn-script-location"]);
        }
        call.build_in(folder);
        Ok(call)
    }
}

pub fn bundled_setuptools(base: &Base) -> Option<PathBuf> {
    let wheels = children(&Layout::of(&base.program).standard_library()?.join("ensurepip/_bundled"));
    wheels
        .into_iter()
        .find(|wheel| wheel.file_name().is_some_and(|name| name.to_string_lossy().starts_with("setuptools-")))
}
