//! What `migrate` reports.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use recoat_model::{
    Grade, InForce, PluginError, RunnerInfo, Severity, Skipped, Status, SuiteOutcome, TestId, Usage, counted,
};
use serde::Serialize;

use crate::audit::{Audit, SCHEMA, Suppressed};
use crate::derived::{Derived, DerivedTable, Requirement};
use crate::failing::{Cause, Reference};
use crate::located::{Located, fingerprint};
use crate::upgrade::Upgrade;

/// Lines in `kept` and `rejected` are those of the files as they were. All others are those of the
/// files as the patch leaves them.
#[derive(Debug, Serialize)]
pub struct Report {
    pub schema: u32,
    pub run: String,
    /// The version of Python, if any Python file was checked.
    pub target: Option<String>,
    /// Whether an interrupt or the time limit ended it early.
    pub stopped: bool,
    pub tests: Tests,
    pub changed: Vec<String>,
    pub kept: Vec<Kept>,
    pub rejected: Vec<Rejected>,
    pub findings_before: Vec<Located>,
    pub remaining: Vec<Located>,
    /// By path, the changed lines that a test ran.
    pub tested_lines: BTreeMap<String, BTreeSet<u32>>,
    /// Who answered, if a model was asked.
    pub model: Option<Usage>,
    /// What still fails, by cause, the weightiest first.
    pub causes: Vec<Cause>,
    /// The changes that were worked out from the libraries themselves, and that the tests confirmed.
    pub derived: Vec<Derived>,
    /// Those of them that are rows, as one change table for each package.
    pub tables: Vec<DerivedTable>,
    /// The packages that failing tests miss.
    pub requirements: Vec<Requirement>,
    /// What the tests still warn of and no rule has a fix for, by cause, the commonest first.
    pub warnings: Vec<WarningCause>,
    /// Places where Recoat had to choose, and no passing test ran the result.
    pub undecided: Vec<Undecided>,
    /// The selected upgrades that were rejected as a whole, by their groups.
    pub upgrades_not_made: Vec<String>,
    /// What `upgrade` moved and tried, or the upgrades that failed in a migration.
    pub upgrade: Option<Upgrade>,
    pub rules: BTreeMap<String, RuleSummary>,
    /// The findings of the untouched project that a comment or a setting keeps out of the migration.
    pub suppressed: Vec<Suppressed>,
    pub skipped: Vec<Skipped>,
    pub errors: Vec<PluginError>,
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub in_force: InForce,
}

#[derive(Debug, Default, Serialize)]
pub struct Tests {
    pub before: Counts,
    pub after: Counts,
    pub runs: u32,
    pub full_runs: u32,
    pub reference: Option<Reference>,
    pub newly_passing: Vec<TestId>,
    pub flaky: Vec<TestId>,
    /// `None` under `--no-tests`.
    pub runner: Option<RunnerInfo>,
    /// Those of another language, or of a workspace's packages.
    pub other_runners: Vec<RunnerInfo>,
    /// What the scratch copy went without.
    pub withheld: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub passed: usize,
    /// A module that cannot be collected counts as one.
    pub failed: usize,
    pub skipped: usize,
    /// The tests that are set aside count here alone, whatever they did.
    pub flaky: usize,
    /// False if the run did not reach every test, so that more may fail.
    pub finished: bool,
}

#[derive(Debug, Serialize)]
pub struct Kept {
    pub rule: String,
    pub path: String,
    pub line: u32,
    pub title: String,
    pub grade: Grade,
    pub required: bool,
    pub evidence: String,
    /// Whether a passing test ran it, or it took a failing one further.
    pub tested: bool,
    /// Whether that is only because its class body ran on import.
    pub weak: bool,
    pub in_tests: bool,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Rejected {
    pub rule: String,
    pub path: String,
    pub line: u32,
    pub title: String,
    pub reason: String,
    pub broke: Vec<TestId>,
}

#[derive(Debug, Serialize)]
pub struct WarningCause {
    pub category: String,
    pub message: String,
    pub deprecation: bool,
    /// The project's own lines that cause it. There is at least one.
    pub places: Vec<WarningPlace>,
    /// How many tests raise it. It is 0 if only an import does.
    pub tests: usize,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct WarningPlace {
    pub path: String,
    pub line: u32,
}

#[derive(Debug, Serialize)]
pub struct Undecided {
    pub rule: String,
    pub path: String,
    pub line: u32,
    /// What was done, if anything.
    pub chosen: Option<String>,
    pub alternatives: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct RuleSummary {
    pub before: usize,
    pub kept: usize,
    pub rejected: usize,
    pub remaining: usize,
    pub risk: String,
}

impl Tests {
    /// Why there are no counts to show, if there are none.
    pub fn absence(&self) -> Option<&'static str> {
        match self.runner {
            None => Some("No tests were run."),
            Some(_) if self.before.passed + self.before.failed + self.before.flaky == 0 => {
                Some("The first run of the tests did not finish.")
            }
            Some(_) => None,
        }
    }
}

impl Counts {
    pub fn of(outcome: &SuiteOutcome, is_flaky: impl Fn(&TestId) -> bool) -> Self {
        let count = |status| outcome.with_status(status).filter(|id| !is_flaky(id)).count();
        let [passed, failed, skipped] = [Status::Passed, Status::Failed, Status::Skipped].map(count);
        let flaky = outcome.tests.len() - passed - failed - skipped;
        Self { passed, failed, skipped, flaky, finished: outcome.complete }
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed, {} failed", self.passed, self.failed)?;
        for (count, word) in [(self.skipped, "skipped"), (self.flaky, "flaky")] {
            if count > 0 {
                write!(f, ", {count} {word}")?;
            }
        }
        if self.finished { Ok(()) } else { write!(f, ", and the rest did not run") }
    }
}

impl Report {
    /// Notes what a model cost, and takes its keys out of whatever quotes the source.
    pub fn credit(&mut self, usage: Usage, redact: &dyn Fn(&str) -> String) {
        self.model = Some(usage);
        let steps = self.upgrade.iter_mut().flat_map(|upgrade| &mut upgrade.steps);
        let (failing, broken): (Vec<_>, Vec<_>) =
            steps.map(|step| (&mut step.still_failing, &mut step.broken_uses)).unzip();
        let suppressed = self.suppressed.iter_mut().map(|silenced| &mut silenced.finding);
        self.findings_before
            .iter_mut()
            .chain(&mut self.remaining)
            .chain(suppressed)
            .chain(broken.into_iter().flatten())
            .for_each(|finding| finding.redact(redact));
        let quoted = self.kept.iter_mut().flat_map(|fix| [&mut fix.before, &mut fix.after, &mut fix.title]);
        let reasons = self.rejected.iter_mut().map(|fix| &mut fix.reason);
        let errors = self.causes.iter_mut().chain(failing.into_iter().flatten()).flat_map(|cause| {
            cause.chain.iter_mut().map(|link| &mut link.error).chain([&mut cause.error, &mut cause.message])
        });
        let warnings = self.warnings.iter_mut().map(|cause| &mut cause.message);
        for text in quoted.chain(reasons).chain(errors).chain(warnings) {
            *text = redact(text);
        }
    }

    /// The findings in the user's files as they now are, for the formats that point into those.
    pub fn as_audit(&self, folder: String, is_applied: bool) -> Audit {
        let mut findings = if is_applied { &self.remaining } else { &self.findings_before }.clone();
        fingerprint(&mut findings);
        Audit {
            schema: SCHEMA,
            folder,
            findings,
            suppressed: self.suppressed.clone(),
            skipped: self.skipped.clone(),
            errors: self.errors.clone(),
            in_force: self.in_force.clone(),
            ..Audit::default()
        }
    }

    /// The errors that are left by a plugin which changed the dependencies.
    pub fn broken_uses(&self) -> Vec<&Located> {
        let upgrades = self.kept.iter().filter(|fix| fix.path.ends_with("package.json"));
        let plugins: Vec<_> = upgrades.map(|fix| fix.rule.split('/').next()).collect();
        let errors = self.remaining.iter().filter(|finding| finding.severity == Severity::Error);
        errors.filter(|finding| plugins.contains(&finding.rule.split('/').next())).collect()
    }

    /// Whether the run and its tests reached their ends, no test that ought to pass fails, and every selected
    /// upgrade was made with no use left broken.
    pub fn is_done(&self) -> bool {
        !self.stopped
            && (self.tests.runner.is_none() || self.tests.after.finished)
            && self.causes.is_empty()
            && self.upgrades_not_made.is_empty()
            && self.upgrade.as_ref().is_none_or(Upgrade::is_done)
            && self.broken_uses().is_empty()
            && self.tests.reference.is_none_or(|reference| reference.restored == reference.passed)
    }

    /// Such as "3 places block 824 tests".
    pub fn blocked(&self) -> String {
        let (places, tests) = (self.causes.len(), self.causes.iter().map(|cause| cause.blocks).sum());
        format!(
            "{} block{} {}",
            counted(places, "place"),
            if places == 1 { "s" } else { "" },
            counted(tests, "test")
        )
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only string keys") + "\n"
    }
}
