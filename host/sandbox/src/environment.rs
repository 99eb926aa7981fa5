//! The environment variables that a sandboxed program gets.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::scratch::Scratch;
use crate::settings::Settings;

const INHERITED: &[&str] =
    &["PATH", "LANG", "LANGUAGE", "TZ", "USER", "LOGNAME", "PYTHONPATH", "PYENV_VERSION", "LD_LIBRARY_PATH"];

#[derive(Clone)]
pub struct Environment(pub BTreeMap<OsString, OsString>);

impl Environment {
    pub fn scrubbed(settings: &Settings, scratch: &Scratch) -> Environment {
        let inherited =
            |name: &OsString| name.to_str().is_some_and(|n| INHERITED.contains(&n) || n.starts_with("LC_"));
        let mut environment = Environment(env::vars_os().filter(|(name, _)| inherited(name)).collect());
        environment.set_default("PATH", "/usr/local/bin:/usr/bin:/bin");
        environment.set_default("HOME", &scratch.home);
        environment.set_default("TMPDIR", &scratch.temp);
        environment.set_default("PYTHONHASHSEED", "0");
        environment.0.extend(settings.env.iter().map(|(name, value)| (name.into(), value.into())));
        environment
    }

    pub fn set_default(&mut self, name: &str, value: impl Into<OsString>) {
        self.0.entry(name.into()).or_insert_with(|| value.into());
    }

    /// The entries of a variable such as `PATH`.
    pub fn list(&self, name: &str) -> Vec<PathBuf> {
        let value = self.0.get(&OsString::from(name));
        value.map(|value| env::split_paths(value).collect()).unwrap_or_default()
    }

    pub fn set_list(&mut self, name: &str, entries: impl IntoIterator<Item = PathBuf>) {
        if let Ok(value) = env::join_paths(entries)
            && !value.is_empty()
        {
            self.0.insert(name.into(), value);
        }
    }

    pub fn prepend(&mut self, name: &str, entries: &[PathBuf]) {
        self.set_list(name, entries.iter().cloned().chain(self.list(name)));
    }

    /// Points the search paths' entries under `from` at the same places under `to`.
    pub fn redirect(&mut self, from: &Path, to: &Path) {
        for name in ["PYTHONPATH", "NODE_PATH"] {
            let moved = |entry: PathBuf| entry.strip_prefix(from).map(|rest| to.join(rest)).unwrap_or(entry);
            self.set_list(name, self.list(name).into_iter().map(moved));
        }
    }
}
