//! The settings that anybody may give, a project included.
//!
//! A project is not trusted, so a setting belongs here only if the worst that it can do is to spoil that
//! project's own results. Any other belongs in [`UserSettings`](super::user::UserSettings).

use std::collections::BTreeMap;
use std::path::PathBuf;

use recoat_model::Severity;
use recoat_plugin::Capabilities;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::pin::Pin;
use crate::seconds::Seconds;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct SharedSettings {
    /// The version of this format.
    pub schema: Option<u32>,
    /// Rule ids, plugin names or `all`. By default, every rule that is on by default.
    pub select: Vec<String>,
    /// Rule ids or plugin names that do not run.
    pub ignore: Vec<String>,
    /// For paths written as in .gitignore, the rules or plugins whose findings are suppressed there.
    pub per_path_ignores: BTreeMap<String, Vec<String>>,
    /// Paths to leave out, written as in .gitignore.
    pub exclude: Vec<String>,
    /// Paths that are never read, copied or changed.
    pub protect: Vec<String>,
    /// The file of findings that `audit` suppresses.
    pub baseline: Option<PathBuf>,
    /// The least severity that makes `audit` exit with 1.
    #[schemars(with = "Option<String>", extend("enum" = ["info", "warning", "error"]))]
    pub fail_on: Option<Severity>,
    /// Components, YAML rule files, or folders of them.
    pub plugins: Vec<PathBuf>,
    // These three hold for the file that has them, and are never laid over another's.
    /// The plugins that `recoat plugin add` has pinned, by name.
    #[serde(skip_serializing)]
    pub pins: BTreeMap<String, Pin>,
    /// The policy that this file extends.
    #[serde(skip_serializing)]
    pub policy: Option<Pin>,
    /// The schema describes this table once, with the rest of its keys.
    #[serde(skip_serializing)]
    #[schemars(skip)]
    pub search: GuidePaths,
    /// By plugin, the other files that it may read and edit.
    #[serde(skip_serializing)]
    #[schemars(with = "BTreeMap<String, Capabilities>")]
    pub grants: BTreeMap<String, Grant>,
    /// By plugin, its options.
    pub options: BTreeMap<String, BTreeMap<String, serde_json::Value>>,
    /// `python2` reads every file as Python 2, unless it is known to be ported.
    pub from: Option<String>,
    /// The version to move to, such as `python3.11`.
    pub target: Option<String>,
    /// Run no tests, and keep only safe and required fixes.
    pub no_tests: bool,
    /// Also keep risky fixes that no test ran.
    pub allow_untested: bool,
    /// Refuse to run tests where a protection of the sandbox is unavailable.
    pub require_isolation: bool,
    /// pytest, unittest, jest, vitest, node or wasi.
    pub runner: Option<String>,
    /// A command that runs the tests, without a shell.
    pub test_cmd: Option<String>,
    /// The WASI command that the `wasi` runner runs.
    pub wasi_module: Option<PathBuf>,
    /// Further arguments for the runner.
    pub test_args: Vec<String>,
    /// Variables for the tests.
    pub test_env: BTreeMap<String, String>,
    /// The limit for one test.
    pub test_timeout: Option<Seconds>,
    /// Where `test-cmd` writes JUnit XML.
    pub junit: Option<String>,
    /// Where `test-cmd` writes LCOV.
    pub lcov: Option<String>,
    /// The interpreter for the tests.
    pub python: Option<PathBuf>,
    /// The old interpreter, whose results name the tests that ought to pass.
    pub reference_python: Option<PathBuf>,
    /// The limit for a whole run.
    pub max_time: Option<Seconds>,
    /// How long to look for fixes that help failing tests.
    pub search_time: Option<Seconds>,
    /// How many test runs that search may use.
    pub search_runs: Option<u32>,
    /// How many of those runs may go on at once. The default is the number of cores, up to 4.
    pub jobs: Option<std::num::NonZeroU32>,
}

/// The one key of `[search]` that a project may set.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct GuidePaths {
    pub guides: Vec<PathBuf>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Capabilities")]
pub enum Grant {
    /// Whatever the manifest asks for.
    Requested,
    Paths(Capabilities),
}

impl From<Capabilities> for Grant {
    fn from(paths: Capabilities) -> Self {
        Self::Paths(paths)
    }
}

impl SharedSettings {
    pub(crate) fn names_a_runner(&self) -> bool {
        self.runner.is_some() || self.test_cmd.is_some()
    }

    pub(crate) fn runs_in_wasmtime(&self) -> bool {
        self.runner.as_deref() == Some("wasi") && self.test_cmd.is_none()
    }

    /// Lays these settings over weaker ones. Lists add up, except `select` and `test-args`.
    #[must_use]
    pub(crate) fn over(self, mut weaker: Self) -> Self {
        let either = |strong: Vec<String>, weak| if strong.is_empty() { weak } else { strong };
        // These are one choice with three spellings.
        if self.names_a_runner() {
            // One runner's arguments mean nothing to another.
            let is_unsaid = !weaker.names_a_runner() && self.test_cmd.is_none();
            if !is_unsaid && (&self.runner, &self.test_cmd) != (&weaker.runner, &weaker.test_cmd) {
                weaker.test_args.clear();
            }
            (weaker.runner, weaker.test_cmd, weaker.no_tests) = (None, None, false);
        }
        // What is asked for by name is not ignored by a weaker word.
        let is_asked_for = |word: &str| self.select.iter().any(|selected| selected == word);
        let is_narrowed = |word: &str| {
            !is_asked_for("all")
                && self.select.iter().any(|selected| selected.split('/').next() == Some(word))
        };
        weaker.ignore.retain(|word| !is_asked_for(word) && !is_narrowed(word));
        for (glob, words) in self.per_path_ignores {
            weaker.per_path_ignores.entry(glob).or_default().extend(words);
        }
        for (plugin, options) in self.options {
            weaker.options.entry(plugin).or_default().extend(options);
        }
        Self {
            schema: None,
            select: either(self.select, weaker.select),
            ignore: [weaker.ignore, self.ignore].concat(),
            exclude: [weaker.exclude, self.exclude].concat(),
            protect: [weaker.protect, self.protect].concat(),
            plugins: [weaker.plugins, self.plugins].concat(),
            pins: BTreeMap::new(),
            policy: None,
            search: GuidePaths::default(),
            per_path_ignores: weaker.per_path_ignores,
            baseline: self.baseline.or(weaker.baseline),
            fail_on: self.fail_on.or(weaker.fail_on),
            require_isolation: self.require_isolation || weaker.require_isolation,
            grants: weaker.grants.into_iter().chain(self.grants).collect(),
            options: weaker.options,
            from: self.from.or(weaker.from),
            target: self.target.or(weaker.target),
            no_tests: self.no_tests || weaker.no_tests,
            allow_untested: self.allow_untested || weaker.allow_untested,
            runner: self.runner.or(weaker.runner),
            test_cmd: self.test_cmd.or(weaker.test_cmd),
            wasi_module: self.wasi_module.or(weaker.wasi_module),
            test_args: either(self.test_args, weaker.test_args),
            test_env: weaker.test_env.into_iter().chain(self.test_env).collect(),
            test_timeout: self.test_timeout.or(weaker.test_timeout),
            junit: self.junit.or(weaker.junit),
            lcov: self.lcov.or(weaker.lcov),
            python: self.python.or(weaker.python),
            reference_python: self.reference_python.or(weaker.reference_python),
            max_time: self.max_time.or(weaker.max_time),
            search_time: self.search_time.or(weaker.search_time),
            search_runs: self.search_runs.or(weaker.search_runs),
            jobs: self.jobs.or(weaker.jobs),
        }
    }
}
