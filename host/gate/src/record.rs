//! What the gate has found out so far. It outlasts a gate, so that work can go on in several goes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::time::Duration;

use recoat_model::{Coverage, Status, SuiteOutcome, TestId, TestOutcome};

use crate::catalog::{Candidate, ChangeId, ChangeSet, Key, Place, SiteId};
use crate::evidence::{Evaluation, Flaky, ran, reaches};
use crate::failure::Signature;
use crate::renaming::Renaming;
use crate::respelling::Respelling;

#[derive(Clone, Debug)]
pub struct Rejection {
    pub change: ChangeId,
    pub reason: String,
    pub broke: Vec<TestId>,
}

/// What speaks for a change that was kept.
#[derive(Clone)]
pub struct Support {
    pub text: String,
    /// Whether a test ran the change.
    pub is_tested: bool,
}

/// A state that lost tests, for which whole upgrades were given up.
pub struct Attempt {
    pub groups: Vec<String>,
    /// With its derived fixes.
    pub state: ChangeSet,
    pub outcome: Rc<SuiteOutcome>,
}

/// What the search has used of its budget, and what it need not try again.
#[derive(Default)]
pub struct Spent {
    pub runs: u32,
    pub time: Duration,
    /// Whether the budget ended a search that still had moves.
    pub ran_out: bool,
    pub(super) advice: Advice,
    pub(crate) confirmations: u32,
    pub(crate) tried: HashSet<(Signature, Vec<Key>, bool)>,
}

/// What an advisor has said, so that it is asked once for each cause.
#[derive(Default)]
pub struct Advice {
    pub(crate) orders: HashMap<Signature, Vec<Vec<Key>>>,
    /// Time that the advisor took, which the search's budget does not pay for.
    pub waited: Duration,
}

#[derive(Default)]
pub struct Record {
    /// The best state so far. The whole suite has run on it, and lost no test. Like all the states that
    /// the gate weighs, it leaves out the derived fixes, which join a state when it is run or delivered.
    pub state: ChangeSet,
    /// Each state that has been completed, with its derived fixes.
    pub(super) completed: HashMap<ChangeSet, ChangeSet>,
    /// The upgrades and the other required groups that were rejected.
    pub abandoned: BTreeSet<String>,
    pub attempts: Vec<Attempt>,
    /// The sites that a rule only supposes to be broken, and that passing tests evaluated as they are.
    pub working: BTreeSet<SiteId>,
    pub outcome: Rc<SuiteOutcome>,
    /// The tests that ought to pass, if a reference interpreter named them.
    pub wanted: Option<BTreeSet<TestId>>,
    pub respelling: Respelling,
    pub rejected: BTreeMap<Key, Rejection>,
    pub flaky: Flaky,
    pub(super) renaming: Renaming,
    /// For each fix that the search found, failing tests that it took further.
    pub helped: BTreeMap<ChangeId, Vec<TestId>>,
    /// Those of them without which, alone, a test did worse.
    pub needed: ChangeSet,
    /// For each proposed change that was kept, what speaks for it.
    pub vouched: BTreeMap<ChangeId, Support>,
    /// For each site that has had a probe, who evaluated it.
    pub(crate) probed: BTreeMap<SiteId, Evaluation>,
    /// The fixes that were tried because a warning was raised at their place.
    pub tried_on_warnings: BTreeSet<Key>,
    /// Those of them that ended it, each with the warning's category.
    pub ended: BTreeMap<ChangeId, String>,
    pub spent: Spent,
    /// The plugins and rules whose fixes may be tried. `None` stands for all.
    pub rules: Option<Vec<String>>,
    /// How long the latest run of the whole suite took.
    pub(super) whole_time: Duration,
}

impl Record {
    /// The best state, with the derived fixes that it was verified with.
    pub fn result(&self) -> ChangeSet {
        self.completed.get(&self.state).unwrap_or(&self.state).clone()
    }

    /// Takes a run of the whole suite as that of the best state.
    pub fn set_outcome(&mut self, outcome: Rc<SuiteOutcome>) {
        if let Some(wanted) = &mut self.wanted {
            self.respelling.follow(wanted, &outcome);
        }
        self.outcome = outcome;
    }

    /// How many of the tests that ought to pass a failure holds back. For a module that does not import, those
    /// are the ones that the reference ran there.
    pub fn held_back_by(&self, id: &TestId, test: &TestOutcome) -> usize {
        let is_inside = |other: &&TestId| other.starts_with(test.extent());
        match &self.wanted {
            _ if test.status != Status::Failed || self.flaky.contains_key(id) => 0,
            Some(wanted) if test.is_broken_module() => wanted.iter().filter(is_inside).count(),
            Some(wanted) => usize::from(wanted.contains(id) || self.respelling.former.contains(id)),
            None => 1,
        }
    }

    /// Whether no test that ought to pass fails in the best state.
    pub fn is_green(&self) -> bool {
        self.outcome.tests.iter().all(|(id, test)| self.held_back_by(id, test) == 0)
    }

    /// The tests that ought to pass, and that are skipped or gone with no failure to account for it. An import that
    /// falls back in silence can do that.
    pub fn silenced(&self) -> Vec<&TestId> {
        let tests = &self.outcome.tests;
        let broken: Vec<&str> =
            tests.values().filter(|test| test.is_broken_module()).map(TestOutcome::extent).collect();
        let is_silenced = |id: &&TestId| match tests.get(*id) {
            Some(test) => test.status == Status::Skipped,
            None => self.outcome.complete && !broken.iter().any(|extent| id.starts_with(extent)),
        };
        self.wanted.iter().flatten().filter(is_silenced).filter(|id| !self.flaky.contains_key(*id)).collect()
    }

    /// Whether every test that ought to pass runs, and none fails.
    pub fn is_restored(&self) -> bool {
        self.is_green() && self.silenced().is_empty()
    }

    /// The tests that `before` passes, whole or in part, and `after` does not.
    pub(super) fn lost(&self, before: &SuiteOutcome, after: &SuiteOutcome) -> Vec<TestId> {
        let is_lost = |id: &&TestId| before.loses(id, after) && !self.flaky.contains_key(*id);
        before.tests.keys().filter(is_lost).cloned().collect()
    }

    /// A test whose lines are not known may run anything.
    pub(super) fn flaky_test_that_runs(&self, candidate: &Candidate) -> Option<&TestId> {
        let runs = |lines: &Coverage, place: &Place| {
            // What a file does on import matters to the tests that go on to use that file.
            let on_import = || ran(&self.outcome.shared_lines, &place.path, &place.proof);
            lines.is_empty() || reaches(lines, place) || (lines.contains_key(&place.path) && on_import())
        };
        let runs_any = |lines: &Coverage| candidate.places.iter().any(|place| runs(lines, place));
        self.flaky.iter().find(|(_, lines)| runs_any(lines)).map(|(id, _)| id)
    }

    pub fn runs(&self, rule: &str) -> bool {
        let names = |word: &String| rule == word || rule.split('/').next() == Some(word);
        self.rules.as_ref().is_none_or(|words| words.iter().any(names))
    }

    pub(super) fn runs_rules(&self) -> bool {
        self.rules.as_ref().is_none_or(|words| !words.is_empty())
    }
}
