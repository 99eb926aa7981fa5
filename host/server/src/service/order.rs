//! What a caller may ask of a run. Nothing here can loosen the sandbox, allow an install, name a file to run or choose
//! a model.

use std::path::{Component, Path};

use recoat_agent::task::MAX_STEPS;
use recoat_config::{Options, Settings};
use recoat_engine::Plan;
use recoat_runs::Kind;
use serde::{Deserialize, Serialize};

use super::Service;
use crate::fault::Fault;

const MOST_BYTES: usize = 4096;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Work {
    Audit,
    Migrate,
    Agent,
    Organize,
    Upgrade,
}

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({ "kind": "audit", "example": "removed-apis" })))]
pub(crate) struct Order {
    pub kind: Work,
    /// A registered project.
    pub project: Option<String>,
    /// Or a packaged example, of which the run gets a copy.
    pub example: Option<String>,
    /// Only this file or folder of it.
    pub path: Option<String>,
    /// Rule ids, plugin names or `all`.
    #[serde(default)]
    pub select: Vec<String>,
    #[serde(default)]
    pub ignore: Vec<String>,
    /// `python2` reads every file as Python 2.
    pub from: Option<String>,
    /// Such as `python3.11`.
    pub target: Option<String>,
    #[serde(default)]
    pub no_tests: bool,
    #[serde(default)]
    pub allow_untested: bool,
    /// Let the server's model order a migration's fixes, or choose folders for `organize`.
    #[serde(default)]
    pub use_model: bool,
    /// Let it write edits too.
    #[serde(default)]
    pub model_edits: bool,
    /// For the agent: what should be done.
    pub task: Option<String>,
    #[serde(default)]
    pub plan_only: bool,
    #[schema(minimum = 1, maximum = 200)]
    pub max_steps: Option<u32>,
    /// For an upgrade, what moves together: `NAME`, `NAME==2.0`, `NAME@2` for npm, or `python3.N`. With no `targets`, `all`
    /// or `since`, the run lists what is outdated.
    #[serde(default)]
    pub targets: Vec<String>,
    /// Upgrade every outdated package in turn, and keep each that ends green.
    #[serde(default)]
    pub all: bool,
    /// Mend the code for the dependencies that have changed since this git reference.
    pub since: Option<String>,
    /// Propose an upgrade's best attempt, even if tests still fail.
    #[serde(default)]
    pub allow_failing: bool,
    /// Stop supporting the Pythons before `python3.N`, or those that a new release cannot run on.
    #[serde(default)]
    pub drop_older: bool,
}

impl From<Work> for Kind {
    fn from(work: Work) -> Self {
        match work {
            Work::Audit => Self::Audit,
            Work::Migrate => Self::Migrate,
            Work::Agent => Self::Agent,
            Work::Organize => Self::Organize,
            Work::Upgrade => Self::Upgrade,
        }
    }
}

impl Order {
    pub fn needs_model(&self) -> bool {
        self.kind == Work::Agent || self.use_model || self.model_edits
    }

    pub fn steps(&self) -> u32 {
        self.max_steps.unwrap_or(MAX_STEPS)
    }

    pub fn plan(&self) -> Plan {
        Plan {
            targets: self.targets.clone(),
            all: self.all,
            since: self.since.clone(),
            allow_failing: self.allow_failing,
            drop_older: self.drop_older,
        }
    }

    pub fn settings(&self, operators: &Settings) -> Settings {
        let mut flags = operators.clone();
        let shared = &mut flags.shared;
        if !self.select.is_empty() {
            shared.select.clone_from(&self.select);
        }
        shared.ignore.extend(self.ignore.clone());
        shared.from = self.from.clone().or(shared.from.take());
        shared.target = self.target.clone().or(shared.target.take());
        shared.no_tests |= self.no_tests;
        shared.allow_untested |= self.allow_untested;
        flags
    }

    /// What can be told without reading the project.
    pub(super) fn check(&self, service: &Service) -> Result<(), Fault> {
        let invalid = |why: &str| Err(Fault::Invalid(why.into()));
        let is_inside = |path: &String| {
            Path::new(path).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir))
        };
        Options::of_flags(&self.settings(&Settings::default()))?;
        if self.needs_model() {
            service.required_model()?;
        }
        let root = self.project.as_deref().map(|name| service.root(name)).transpose()?;
        let words = self.select.iter().chain(&self.ignore).chain(&self.path).chain(&self.target);
        let words = words.chain(&self.targets).chain(&self.since);
        match self.task.as_deref().map(|task| !task.trim().is_empty()) {
            // The log keeps each request for good.
            _ if words.map(|word| word.len() + 1).sum::<usize>() > MOST_BYTES => invalid(&format!(
                "`select`, `ignore`, `path` and `targets` may have {MOST_BYTES} bytes in all"
            )),
            _ if !self.path.iter().all(is_inside) => {
                invalid("`path` must be relative, and inside the project")
            }
            _ if root
                .zip(self.path.as_ref())
                .is_some_and(|(root, path)| root.join(path).symlink_metadata().is_err()) =>
            {
                invalid("the project has no such `path`")
            }
            _ if !(1..=200).contains(&self.steps()) => invalid("`max_steps` must be from 1 to 200"),
            has_task if has_task != (self.kind == Work::Agent).then_some(true) => {
                invalid("an agent's run needs a `task`, and no other takes one")
            }
            _ if self.plan() == Plan::default() => Ok(()),
            _ if self.kind != Work::Upgrade => {
                invalid("only an upgrade takes `targets`, `all`, `since`, `allow_failing` and `drop_older`")
            }
            _ => self.plan().check().or_else(|error| invalid(&error.to_string())),
        }
    }
}
