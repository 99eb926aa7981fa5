//! Decides whether a fix that nothing requires may be made, and otherwise says why it is held back.

use std::fmt;

use recoat_model::{Grade, TestId};

use crate::catalog::{Candidate, Catalog, Site, SiteId, Standing};
use crate::evidence::Executed;
use crate::limits::Limits;
use crate::record::Record;

pub enum Hold<'a> {
    Guess,
    /// With the rule that would have to be named.
    NotNamed(&'a str),
    /// The same, where a safe fix of that rule would be made.
    RiskyStyle(&'a str),
    NotUpgraded(&'a str),
    Borrowed,
    SuiteIsRed(&'a str),
    FailsToImport,
    Flaky(&'a TestId),
    Untested,
}

/// What optional fixes are judged by in one state.
pub struct Grounds {
    pub executed: Executed,
    /// Whether every test that ought to pass does.
    is_green: bool,
    untested: Grade,
}

impl Grounds {
    /// For the best state. `per_test` says whether each test has lines of its own.
    pub fn new(record: &Record, limits: Limits, per_test: bool) -> Self {
        let executed = Executed::new(&record.outcome, &record.flaky, per_test).with_probes(&record.probed);
        Self { executed, is_green: record.is_green(), untested: limits.untested }
    }

    pub fn hold<'a>(
        &self,
        record: &'a Record,
        catalog: &'a Catalog,
        candidate: &Candidate,
    ) -> Option<Hold<'a>> {
        let mut sites = candidate.sites.iter().map(|site| &catalog.sites[*site]);
        if candidate.grade == Grade::Speculative && candidate.grade > self.untested {
            Some(Hold::Guess)
        } else if let Some(hold) = sites.find_map(|site| self.unwanted(record, site, candidate.grade)) {
            Some(hold)
        } else if let Some(hold) = self.obstacle(record, candidate) {
            Some(hold)
        } else if candidate.grade > self.untested && self.executed.witness(catalog, candidate).is_none() {
            Some(Hold::Untested)
        } else {
            None
        }
    }

    /// Why the tests could not be trusted to object to a fix.
    pub(crate) fn obstacle<'a>(&self, record: &'a Record, candidate: &Candidate) -> Option<Hold<'a>> {
        if candidate.paths.iter().any(|path| self.executed.fails_to_import(path)) {
            return Some(Hold::FailsToImport);
        }
        record.flaky_test_that_runs(candidate).map(Hold::Flaky)
    }

    /// The open sites whose required fix is risky, so that tests may show the old form to work. Where a rule was
    /// named, or looks ahead to another version, working today says nothing.
    pub(crate) fn supposedly_broken(catalog: &Catalog) -> Vec<SiteId> {
        let is_doubted = |id: &SiteId| {
            let site = &catalog.sites[*id];
            let best = site.alternatives.first().map(|best| catalog.candidate(*best));
            site.standing == Standing::Style
                && best
                    .is_some_and(|best| best.required && best.grade == Grade::Risky && best.group.is_none())
        };
        catalog.open.iter().copied().filter(is_doubted).collect()
    }

    fn unwanted<'a>(&self, record: &Record, site: &'a Site, grade: Grade) -> Option<Hold<'a>> {
        match site.standing {
            Standing::Borrowed => Some(Hold::Borrowed),
            // A task that runs only some rules has named them.
            _ if record.rules.is_some() => None,
            Standing::Named | Standing::Deprecation => None,
            Standing::NotUpgraded => Some(Hold::NotUpgraded(&site.rule)),
            Standing::OffTopic => Some(Hold::NotNamed(&site.rule)),
            // `--allow-untested` asks for risky fixes in so many words.
            Standing::Style if grade > self.untested => Some(Hold::RiskyStyle(&site.rule)),
            Standing::Style => (!self.is_green).then_some(Hold::SuiteIsRed(&site.rule)),
        }
    }
}

impl fmt::Display for Hold<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Guess => write!(f, "it may change behaviour, and no failing test calls for it"),
            Self::NotNamed(rule) => write!(f, "the port does not need it; --select {rule} tries it"),
            Self::NotUpgraded(rule) => write!(f, "the upgrade does not need it; --select {rule} tries it"),
            Self::RiskyStyle(rule) => {
                write!(f, "it is risky, and nothing needs it; --select {rule} tries it")
            }
            Self::Borrowed => write!(f, "its file is vendored or generated; name the file to have it tried"),
            Self::SuiteIsRed(rule) => {
                write!(f, "style waits until the tests pass; --select {rule} tries it now")
            }
            Self::FailsToImport => write!(f, "its file fails to import"),
            Self::Flaky(test) => write!(f, "the flaky test {test} runs it"),
            Self::Untested => write!(f, "no passing test is known to run it; --allow-untested keeps it"),
        }
    }
}
