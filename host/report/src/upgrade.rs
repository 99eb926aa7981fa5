//! What `upgrade` reports beyond a migration: what moved, how each step ended, and what is outdated.

use recoat_model::counted;
use serde::Serialize;

use crate::failing::{Cause, Reference};
use crate::located::Located;

#[derive(Debug, Default, Serialize)]
pub struct Upgrade {
    /// In the order in which they were taken. Each builds on those before it that were delivered.
    pub steps: Vec<UpgradeStep>,
}

/// Packages that move together, or a move to another Python.
#[derive(Debug, Serialize)]
pub struct UpgradeStep {
    /// Such as `acme from 1.4 to 2.0`.
    pub title: String,
    pub ecosystem: Ecosystem,
    pub outcome: Outcome,
    /// Whether the patch makes this upgrade. If not, it holds at most the fixes that work on both versions.
    pub delivered: bool,
    /// Those that were asked for come first.
    pub moved: Vec<Moved>,
    /// The requirements that it adds, such as the backport of a removed module.
    pub added: Vec<String>,
    /// Whether the manifest no longer allows the old version, because the patched code needs the new one.
    pub floor_raised: bool,
    /// Why it failed, where no failing test says so.
    pub reason: Option<String>,
    /// The tests that passed on the old version, and how many of them pass on the new one.
    pub tests: Option<Reference>,
    pub still_failing: Vec<Cause>,
    /// Uses of what the new version lacks, which no fix mended.
    pub broken_uses: Vec<Located>,
    /// The name of the run's file that holds the best attempt, if that was not delivered.
    pub attempt: Option<String>,
    /// What goes into that file.
    #[serde(skip)]
    pub attempt_patch: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ecosystem {
    Python,
    Npm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Every test that passed on the old version passes on the new one.
    Green,
    /// It was made under `--no-tests`.
    Untested,
    /// The project has that version already.
    Current,
    Failing,
    /// The new version could not be installed, or the tests could not start on it.
    Unresolved,
    /// An interrupt or the time limit came first.
    Stopped,
}

#[derive(Clone, Debug, Serialize)]
pub struct Moved {
    /// A package's name, or `python`.
    pub name: String,
    /// `None` if it is new to the project.
    pub from: Option<String>,
    pub to: String,
    /// False if it moved only because another had to.
    pub asked: bool,
}

/// What `upgrade` lists when it is given no name.
#[derive(Debug, Serialize)]
pub struct Outdated {
    pub schema: u32,
    pub packages: Vec<OutdatedPackage>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct OutdatedPackage {
    pub name: String,
    pub ecosystem: Ecosystem,
    pub from: String,
    pub latest: String,
    /// The project's uses that the latest version would break. `None` if that is not known.
    pub broken_uses: Option<Vec<BrokenUse>>,
}

#[derive(Debug, Serialize)]
pub struct BrokenUse {
    pub path: String,
    pub line: u32,
    /// What the latest version lacks or no longer takes.
    pub what: String,
}

impl Outcome {
    pub fn is_success(self) -> bool {
        matches!(self, Self::Green | Self::Untested | Self::Current)
    }
}

impl Upgrade {
    pub fn is_done(&self) -> bool {
        self.steps.iter().all(|step| step.outcome.is_success())
    }

    pub fn was_stopped(&self) -> bool {
        self.steps.iter().any(|step| step.outcome == Outcome::Stopped)
    }

    /// The first line of a commit that holds all of it.
    pub fn subject(&self) -> Option<String> {
        let delivered: Vec<&UpgradeStep> = self.steps.iter().filter(|step| step.delivered).collect();
        match delivered[..] {
            [] => None,
            [only] => Some(only.subject()),
            _ => Some(format!("Make {} upgrades", delivered.len())),
        }
    }
}

impl UpgradeStep {
    /// One of which nothing is delivered, and nothing more is known.
    pub fn new(title: String, ecosystem: Ecosystem, outcome: Outcome) -> Self {
        Self {
            title,
            ecosystem,
            outcome,
            delivered: false,
            moved: Vec::new(),
            added: Vec::new(),
            floor_raised: false,
            reason: None,
            tests: None,
            still_failing: Vec::new(),
            broken_uses: Vec::new(),
            attempt: None,
            attempt_patch: Vec::new(),
        }
    }

    /// The first line of its commit.
    pub fn subject(&self) -> String {
        match (self.delivered, self.outcome.is_success()) {
            (true, true) => format!("Upgrade {}", self.title),
            (true, false) => format!("Upgrade {}, with work left to do", self.title),
            (false, _) => format!("Prepare to upgrade {}", self.title),
        }
    }

    /// How it ended, as a sentence.
    pub fn verdict(&self) -> String {
        let title = &self.title;
        let tests = self.tests.map_or(String::new(), |Reference { passed, restored }| {
            format!(" It passes {restored} of the {} that passed before.", counted(passed, "test"))
        });
        match (self.outcome, self.delivered) {
            (Outcome::Green, _) => format!("Upgraded {title}.{tests}"),
            (Outcome::Untested, _) => format!("Upgraded {title}, and ran no tests."),
            (Outcome::Current, _) => format!("Nothing to upgrade for {title}."),
            (Outcome::Unresolved, _) => format!("Did not upgrade {title}, which could not be tried."),
            (Outcome::Failing, true) => format!("Upgraded {title}, though it is not green.{tests}"),
            (Outcome::Failing, false) => format!("Did not upgrade {title}.{tests}"),
            (Outcome::Stopped, _) => format!("Did not upgrade {title}, since the run ended early."),
        }
    }

    /// What a reader should know beside the verdict, a sentence each.
    pub fn details(&self) -> Vec<String> {
        const MOST_NAMED: usize = 8;
        let mut details: Vec<String> = self.reason.iter().cloned().collect();
        let others: Vec<&Moved> = self.moved.iter().filter(|moved| !moved.asked).collect();
        if !others.is_empty() {
            let mut named: Vec<String> = others.iter().take(MOST_NAMED).map(ToString::to_string).collect();
            named.extend(
                (others.len() > MOST_NAMED).then(|| format!("and {} more", others.len() - MOST_NAMED)),
            );
            details.push(format!("It takes along {}.", named.join(", ")));
        }
        details.extend(self.added.iter().map(|requirement| format!("It adds `{requirement}`.")));
        if self.floor_raised {
            details.push(
                "The patched code needs the new version, so the manifest no longer allows the old one."
                    .into(),
            );
        }
        details
    }

    /// Keeps the best attempt, below a heading that `git apply` passes over.
    pub fn keep_attempt(&mut self, patch: &[u8]) {
        if !patch.is_empty() {
            let heading = format!(
                "# NOT GREEN: Recoat's best attempt to upgrade {}.\n# The run's report says what still fails. \
                 Apply it after the run's own patch, if there is one.\n",
                self.title.replace(char::is_control, " ")
            );
            self.attempt_patch = [heading.as_bytes(), patch].concat();
        }
    }
}

impl std::fmt::Display for Moved {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.from {
            Some(from) => write!(out, "{} from {from} to {}", self.name, self.to),
            None => write!(out, "{} {}", self.name, self.to),
        }
    }
}
