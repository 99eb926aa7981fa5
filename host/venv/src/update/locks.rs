//! Has uv and Poetry lock the versions that were tested.

use std::path::PathBuf;
use std::sync::LazyLock;

use recoat_machine::{Layout, find_program};
use recoat_manifest::{Group, pins_oldest};
use recoat_project::{Project, Scratch};
use regex::Regex;

use crate::error::{Error, Refusal};
use crate::files::{Files, PYPROJECT};
use crate::indexes::{Index, Indexes};
use crate::installed::distributions;
use crate::needs::locked;
use crate::request::Moved;
use crate::tools::{Call, Installer, Trust, interpreter_of};
use crate::update::{Update, mirror};

/// The lockfiles that are not updated, and the commands that do it.
const LEFT: [(&str, &str); 2] = [("pdm.lock", "pdm lock --update-reuse"), ("Pipfile.lock", "pipenv lock")];

/// A lockfile's new text, or why it stays out of date.
pub type Relocked = Result<String, String>;

impl Update<'_> {
    pub fn relock(&mut self, installer: &Installer, copy: &mut Scratch) -> Result<(), Error> {
        let mut compiled = Vec::from_iter(self.needs.compiled.keys().map(String::as_str));
        // A file such as requirements-dev.txt is compiled against requirements.txt.
        compiled.sort_by_key(|path| {
            self.files.text(path).ok().flatten().unwrap_or_default().matches(" -c ").count()
                + usize::from(path.contains("dev"))
        });
        for path in ["uv.lock", "poetry.lock"].into_iter().chain(compiled) {
            let Some(before) = self.files.text(path)?.filter(|text| self.is_affected(path, text)) else {
                continue;
            };
            copy.show(&self.files.changes())?;
            installer.step(format!("Updating {path}"));
            let relocked = match (self.files.project.check_writable(path), path) {
                (Err(refusal), _) => Err(refusal.to_string()),
                (_, "uv.lock") => {
                    self.lock_with_uv(installer, &before).map_err(|error| self.advised(error))?
                }
                (_, "poetry.lock") => {
                    self.lock_with_poetry(installer, copy, &before).map_err(|error| self.advised(error))?
                }
                _ => self.compile(installer, path, &before)?,
            };
            match relocked.and_then(|after| self.without_leaks(installer, &before, after)) {
                Ok(after) => self.files.put(path, Some(after.into_bytes())),
                Err(reason) => {
                    self.notes.push(format!("{path} is out of date, and must be written again: {reason}"))
                }
            }
        }
        for (path, command) in Vec::from_iter(
            LEFT.into_iter().filter(|(path, _)| self.files.has(path) && self.is_affected(path, "")),
        ) {
            self.notes.push(format!("{path} is out of date. Once the patch is applied, run `{command}`."));
        }
        Ok(())
    }

    /// Whether the upgrade bears on a lockfile. A newer tool rewrites much of one even where nothing has moved.
    fn is_affected(&self, path: &str, text: &str) -> bool {
        let request = self.request;
        let changes_pythons =
            request.drop_older || request.python.is_some_and(|python| !self.needs.pythons.allow(python));
        if !self.needs.compiled.contains_key(path) {
            return changes_pythons || !self.moved.is_empty() || !request.add.is_empty();
        }
        if pins_oldest(path) && !request.raise_floor {
            return false;
        }
        let pins = recoat_manifest::declared(path, text).unwrap_or_default();
        let is_main = pins.first().is_none_or(|pin| pin.group == Group::Runtime);
        let has_moved = |moved: &Moved| moved.from.is_none() || pins.iter().any(|pin| pin.name == moved.name);
        (is_main && request.python.is_some()) || self.moved.iter().any(has_moved)
    }

    /// A tool for lockfiles: the user's own, or else one that is installed for the purpose.
    pub(super) fn program(
        &self,
        installer: &Installer,
        name: &str,
        requirement: &str,
    ) -> Result<Result<PathBuf, String>, Error> {
        // pip-compile resolves for the Python that it runs on.
        let fits = |program: &PathBuf| {
            let version = interpreter_of(program).and_then(|python| Layout::of(&python).version());
            name != "pip-compile" || version == Some(self.base.version)
        };
        if let Some(own) = find_program(name, installer.root()).filter(fits) {
            return Ok(Ok(own));
        }
        match installer.tool(self.base, requirement) {
            Err(Error::Refused(refusal)) => Ok(Err(format!("{name} is not on PATH, and Recoat {refusal}"))),
            installed => Ok(Ok(installed?.python.with_file_name(name))),
        }
    }

    pub(super) fn trust(&self) -> Trust {
        if self.needs.builds_while_locking() { Trust::Builds } else { Trust::Locking }
    }

    /// The flags with which uv and pip-compile move a package to its tested version, and nothing else.
    pub(super) fn upgrade_flags(&self, keeps_older: bool) -> Vec<String> {
        let pins = |moved: &Moved| {
            let Moved { name, from, to, .. } = moved;
            let Some((major, minor)) = self.split_at(moved) else { return vec![format!("{name}=={to}")] };
            let older = from
                .iter()
                .filter(|_| keeps_older)
                .map(|from| format!("{name}=={from}; python_version < '{major}.{minor}'"));
            older.chain([format!("{name}=={to}; python_version >= '{major}.{minor}'")]).collect()
        };
        self.moved.iter().flat_map(pins).map(|pin| format!("--upgrade-package={pin}")).collect()
    }

    fn lock_with_uv(&self, installer: &Installer, before: &str) -> Result<Relocked, Error> {
        let uv = match self.program(installer, "uv", "uv")? {
            Ok(program) => program,
            Err(reason) => return Ok(Err(reason)),
        };
        let settings = [PYPROJECT, "uv.toml"]
            .map(|path| self.files.text(path).ok().flatten().unwrap_or_default())
            .concat();
        let usual = mirror::usual_registry(before, &settings);
        // uv reads the project's indexes itself. pip's further ones would enter the lockfile, so they count only if it has them.
        let mut of_pip = installer.user.of_pip.clone();
        of_pip.extra.retain(|index| before.contains(&index.url));
        of_pip.find_links.retain(|link| of_pip.no_index || before.contains(link));
        let as_locked = Indexes {
            default: usual.as_deref().filter(|url| url.starts_with("http")).map(Index::of_word),
            ..Indexes::default()
        };
        let indexes = installer.user.with_logins(installer.user.of_uv.clone().over(of_pip).over(as_locked));
        let lock = |flags: Vec<String>| {
            let mut call = Call::new(installer, "uv", &uv, self.trust())?;
            call.indexes = indexes.clone();
            call.open(&self.base.program).args(["lock", "--python"]).args([&self.base.program]).args(flags);
            call.variable("SETUPTOOLS_SCM_PRETEND_VERSION", "999");
            call.run("update uv.lock").map(drop)
        };
        let [keeping, free] = [true, false].map(|keeps_older| self.upgrade_flags(keeps_older));
        match lock(keeping.clone()) {
            Err(Error::Refused(_)) if keeping != free => lock(free)?,
            other => other?,
        }
        let after = written(installer, "uv.lock")?;
        Ok(mirror::undo(before, &after, &settings).ok_or_else(|| MIRRORED.into()))
    }

    fn lock_with_poetry(
        &self,
        installer: &Installer,
        copy: &mut Scratch,
        before: &str,
    ) -> Result<Relocked, Error> {
        static WRITER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"generated by Poetry (\d+\.\d+)").expect("the pattern is valid"));
        let requirement =
            WRITER.captures(before).map_or("poetry".into(), |found| format!("poetry=={}.*", &found[1]));
        let poetry = match self.program(installer, "poetry", &requirement)? {
            Ok(program) => program,
            Err(reason) => return Ok(Err(reason)),
        };
        let installed = interpreter_of(&poetry).map(|python| distributions(&python)).unwrap_or_default();
        let is_first_version = installed.get("poetry").is_some_and(|found| found.version.starts_with("1."));
        let environment = installer.empty(self.base)?.python;
        let mut lock = |files: &Files| {
            copy.show(&files.changes())?;
            let mut call = Call::new(installer, "Poetry", &poetry, self.trust())?;
            call.open(&environment)
                .variable("VIRTUAL_ENV", environment.ancestors().nth(2).unwrap_or(&environment));
            call.args(["lock", "--no-interaction"]).args(is_first_version.then_some("--no-update"));
            // Poetry loads plugins from this folder of the project.
            call.args(self.files.has(".poetry").then_some("--no-plugins"));
            call.run("update poetry.lock")?;
            written(installer, "poetry.lock")
        };
        let after = lock(&self.files)?;
        if self.missed(&after).is_none() {
            return Ok(Ok(after));
        }

        // Poetry cannot be told a version, so a group pins them for one run. The next keeps them, and drops the group.
        let mut pinned = self.files.text(PYPROJECT)?.unwrap_or_default()
            + "\n[tool.poetry.group.recoat-pins.dependencies]\n";
        for moved in self.moved {
            let python = self
                .split_at(moved)
                .map(|(major, minor)| format!(", python = \">={major}.{minor}\""))
                .unwrap_or_default();
            pinned += &format!("\"{}\" = {{ version = \"=={}\"{python} }}\n", moved.name, moved.to);
        }
        let (mut with_pins, mut with_lock) = (self.files.clone(), self.files.clone());
        with_pins.put(PYPROJECT, Some(pinned.into_bytes()));
        with_lock.put("poetry.lock", Some(lock(&with_pins)?.into_bytes()));
        let after = lock(&with_lock)?;
        Ok(match self.missed(&after) {
            Some(Moved { name, to, .. }) => {
                Err(match self.least_python(name).filter(|_| !self.request.drop_older) {
                    Some((major, minor)) => format!(
                        "Poetry locks one release of {name} for every Python that the project allows, and {to} needs \
                         {major}.{minor}; --drop-older gives up the older ones."
                    ),
                    None => format!("Poetry does not keep {name} at {to}, the version that was tested."),
                })
            }
            None => Ok(after),
        })
    }

    /// A package that a lockfile has, but not at its tested version.
    fn missed(&self, text: &str) -> Option<&Moved> {
        let lock = locked::of_toml(&text.parse().unwrap_or_default());
        self.moved.iter().find(|moved| {
            lock.get(&moved.name).is_some_and(|entries| entries.iter().all(|entry| entry.version != moved.to))
        })
    }

    fn advised(&self, error: Error) -> Error {
        match error {
            Error::Refused(refusal)
                if !self.request.drop_older
                    && self.moved.iter().any(|moved| self.least_python(&moved.name).is_some()) =>
            {
                let advice = format!(
                    "{} --drop-older gives up the Pythons that the new releases cannot run on.",
                    refusal.advice
                );
                Refusal { advice, ..*refusal }.into()
            }
            other => other,
        }
    }

    /// Keeps the line ends, and refuses a text that names an index of the user's which the project did not.
    fn without_leaks(&self, installer: &Installer, before: &str, after: String) -> Relocked {
        let (user, project) = (installer.user.indexes(true).without_logins(), &installer.project_indexes);
        let is_leaked = |address: &String| {
            let address = address.trim_end_matches('/');
            after.contains(address)
                && !before.contains(address)
                && !project.addresses().any(|own| own.starts_with(address))
        };
        if user.addresses().any(is_leaked) {
            return Err(MIRRORED.into());
        }
        let after = after.replace(&*installer.folder.to_string_lossy(), &installer.root().to_string_lossy());
        Ok(if before.contains("\r\n") && !after.contains("\r\n") {
            after.replace('\n', "\r\n")
        } else {
            after
        })
    }
}

const MIRRORED: &str = "it would name your own index, which the project does not use.";

/// What a tool left in the copy. Project code may have run, so no link is followed out of it.
pub fn written(installer: &Installer, path: &str) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&Project::open(&installer.folder, &[])?.read(path)?).into_owned())
}
