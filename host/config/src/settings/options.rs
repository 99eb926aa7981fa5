//! What the flags, the project's file and the user's own come to together.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use recoat_model::Severity;

use crate::error::Error;
use crate::settings::file::Settings;
use crate::settings::shared::{Grant, SharedSettings};
use crate::settings::user::{McpServer, ReviewSettings};

/// The settings of one command. [`SharedSettings`] and [`UserSettings`](super::user::UserSettings) say what each means.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub select: Vec<String>,
    pub ignore: Vec<String>,
    pub per_path_ignores: BTreeMap<String, Vec<String>>,
    pub exclude: Vec<String>,
    pub protect: Vec<String>,
    pub baseline: Option<PathBuf>,
    pub fail_on: Option<Severity>,
    /// Those that the user names.
    pub plugins: Vec<PathBuf>,
    /// Those that only the project names, whose word counts for less.
    pub project_plugins: Vec<PathBuf>,
    pub grants: BTreeMap<String, Grant>,
    pub plugin_options: BTreeMap<String, BTreeMap<String, serde_json::Value>>,
    /// Whether files are presumed to be Python 2.
    pub is_port: bool,
    pub target: Option<PythonTarget>,
    pub locked: bool,
    pub no_cache: bool,
    pub no_shortcuts: bool,
    pub no_tests: bool,
    pub allow_untested: bool,
    pub install: bool,
    pub require_isolation: bool,
    pub runner: RunnerWords,
    pub test_args: Vec<String>,
    pub test_env: BTreeMap<String, String>,
    pub test_allow: Vec<String>,
    pub test_timeout: Option<Duration>,
    pub junit: Option<String>,
    pub lcov: Option<String>,
    pub python: Option<PathBuf>,
    pub reference_python: Option<PathBuf>,
    pub max_time: Option<Duration>,
    pub search_time: Option<Duration>,
    pub search_runs: Option<u32>,
    pub jobs: Option<std::num::NonZeroU32>,
    pub agent_commands: Vec<String>,
    pub review: ReviewSettings,
    pub mcp_servers: BTreeMap<String, McpServer>,
}

/// A minor version of Python 3.
#[derive(Clone, Copy, Debug)]
pub struct PythonTarget(pub u32);

/// The three settings that choose a runner. A fault in them stops only the commands that run tests.
#[derive(Clone, Debug, Default)]
pub struct RunnerWords {
    name: Option<String>,
    command: Option<String>,
    wasi_module: Option<PathBuf>,
}

pub enum RunnerChoice<'a> {
    Auto,
    Pytest,
    Unittest,
    Jest,
    Vitest,
    Node,
    Wasi { module: &'a Path },
    Command(&'a str),
}

impl Options {
    /// Flags go over the project's file, and that over the user's, except where it would loosen what the user
    /// has said.
    pub fn resolve(flags: &Settings, project: &SharedSettings, user: &Settings) -> Result<Self, Error> {
        let mut project = project.clone();
        let keeps_wasmtime = user.shared.runs_in_wasmtime() && !flags.shared.names_a_runner();
        if keeps_wasmtime && project.names_a_runner() && !project.runs_in_wasmtime() {
            (project.runner, project.test_cmd, project.test_args) = (None, None, Vec::new());
        }
        let project_plugins = std::mem::take(&mut project.plugins);
        // The last pattern that matches decides, so a project's `!path` must come before the user's patterns.
        let project_protects = std::mem::take(&mut project.protect);
        let shared = flags.shared.clone().over(project).over(user.shared.clone());
        if let Some(from) = shared.from.as_ref().filter(|from| *from != "python2") {
            return Err(Error::UnknownOrigin(from.clone()));
        }
        let (own, flagged) = (user.user.clone(), flags.user.clone());
        Ok(Self {
            select: shared.select,
            ignore: shared.ignore,
            per_path_ignores: shared.per_path_ignores,
            exclude: shared.exclude,
            protect: [project_protects, shared.protect].concat(),
            baseline: shared.baseline,
            fail_on: shared.fail_on,
            plugins: shared.plugins,
            project_plugins,
            grants: shared.grants,
            plugin_options: shared.options,
            is_port: shared.from.is_some(),
            target: shared.target.map(|target| target.parse()).transpose()?,
            locked: flags.locked,
            no_cache: flags.no_cache,
            no_shortcuts: flags.no_shortcuts,
            no_tests: shared.no_tests,
            allow_untested: shared.allow_untested,
            install: flagged.install || own.install,
            require_isolation: shared.require_isolation,
            runner: RunnerWords {
                name: shared.runner,
                command: shared.test_cmd,
                wasi_module: shared.wasi_module,
            },
            test_args: shared.test_args,
            test_env: shared.test_env,
            test_allow: [own.test_allow, flagged.test_allow].concat(),
            test_timeout: shared.test_timeout.map(|limit| limit.0),
            junit: shared.junit,
            lcov: shared.lcov,
            python: shared.python,
            reference_python: shared.reference_python,
            max_time: shared.max_time.map(|limit| limit.0),
            search_time: shared.search_time.map(|limit| limit.0),
            search_runs: shared.search_runs,
            jobs: shared.jobs,
            agent_commands: [own.agent_commands, flagged.agent_commands].concat(),
            review: flagged.review.or(own.review).unwrap_or_default(),
            mcp_servers: own.mcp_servers.into_iter().chain(flagged.mcp_servers).collect(),
        })
    }

    /// What these flags come to with no file.
    pub fn of_flags(flags: &Settings) -> Result<Self, Error> {
        Self::resolve(flags, &SharedSettings::default(), &Settings::default())
    }
}

impl RunnerWords {
    pub fn choice(&self) -> Result<RunnerChoice<'_>, Error> {
        Ok(match (&self.command, self.name.as_deref()) {
            (Some(_), Some(_)) => return Err(Error::TwoRunners),
            (Some(line), None) => RunnerChoice::Command(line),
            (None, None | Some("auto")) => RunnerChoice::Auto,
            (None, Some("pytest")) => RunnerChoice::Pytest,
            (None, Some("unittest")) => RunnerChoice::Unittest,
            (None, Some("jest")) => RunnerChoice::Jest,
            (None, Some("vitest")) => RunnerChoice::Vitest,
            (None, Some("node")) => RunnerChoice::Node,
            (None, Some("wasi")) => {
                RunnerChoice::Wasi { module: self.wasi_module.as_ref().ok_or(Error::NoWasiModule)? }
            }
            (None, Some(other)) => return Err(Error::UnknownRunner(other.into())),
        })
    }
}

impl FromStr for PythonTarget {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let minor = text.strip_prefix("python3.").and_then(|minor| minor.parse::<u8>().ok());
        minor.map(|minor| Self(minor.into())).ok_or_else(|| Error::BadTarget(text.into()))
    }
}

impl fmt::Display for PythonTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "python3.{}", self.0)
    }
}
