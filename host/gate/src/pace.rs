//! Time limits that follow the suite's pace, since a hang costs a whole limit and a port can leave
//! hundreds of tests hanging.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use recoat_model::{Failure, Status, SuiteOutcome, TestId, TestOutcome};

use crate::trial::Trial;

const TEST_TIMEOUT: Duration = Duration::from_secs(300);
const COMMAND_TIMEOUT: Duration = Duration::from_secs(3600);

#[derive(Clone, Default)]
pub struct Pace {
    chosen: Option<Duration>,
    per_test: bool,
    /// The longest that a test or a runner's start has taken without hanging.
    slowest: Duration,
    /// Whether that covers all the tests, because some run could import them all.
    is_known: bool,
    /// The longest that each test has taken to pass.
    passing: BTreeMap<TestId, Duration>,
    /// The tests that hung in the latest run of the whole suite.
    hanging: BTreeSet<TestId>,
}

fn is_hang(test: &TestOutcome) -> bool {
    test.failure.as_ref().is_some_and(|failure| failure.kind == Failure::TIMEOUT)
}

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.min(1e6)).unwrap_or_default()
}

impl Pace {
    pub fn new(chosen: Option<Duration>, per_test: bool) -> Self {
        Self { chosen, per_test, ..Self::default() }
    }

    pub fn limit(&self, trial: Trial) -> Duration {
        let limit = self.chosen.unwrap_or(if self.per_test { TEST_TIMEOUT } else { COMMAND_TIMEOUT });
        match trial {
            Trial::Guess(_) if self.is_known => limit.min(Duration::from_secs(1) + self.slowest * 4),
            Trial::Guess(_) => limit.min(Duration::from_secs(20) + self.slowest * 4),
            _ if self.is_known && self.chosen.is_none() => {
                limit.min(Duration::from_secs(5) + self.slowest * 10)
            }
            _ => limit,
        }
    }

    /// Shorter limits for tests that have passed before. The second of each is for a run in which others have hung.
    pub fn own_limits(&self, trial: Trial) -> Vec<(TestId, [Duration; 2])> {
        // Run alone, a test may pay for a fixture that another one paid for in the whole suite.
        let longest = self.passing.values().max().copied().unwrap_or_default();
        let limits = |id: &TestId| {
            let own = *self.passing.get(id)?;
            let least = Duration::from_millis(250) + own * 10;
            let limits = match trial {
                _ if self.hanging.contains(id) => [least; 2],
                Trial::Guess(_) => [Duration::from_millis(700) + longest * 3 + own * 5; 2],
                Trial::Only(_) => [Duration::from_secs(2) + own * 20, least].map(|limit| limit + longest * 3),
                Trial::Whole => [Duration::from_secs(2) + own * 20, least],
            };
            Some((id.clone(), limits))
        };
        match trial {
            Trial::Whole if self.chosen.is_none() => self.passing.keys().filter_map(limits).collect(),
            Trial::Only(tests) if self.chosen.is_none() => tests.iter().filter_map(limits).collect(),
            Trial::Guess(tests) => tests.iter().filter_map(limits).collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_new_hang(&self, id: &TestId, test: &TestOutcome) -> bool {
        is_hang(test) && !self.hanging.contains(id)
    }

    /// Takes in a complete run of the whole suite.
    pub fn learn(&mut self, outcome: &SuiteOutcome, took: Duration) {
        let tests = || outcome.tests.values();
        let start_up =
            took.saturating_sub(tests().map(|test| duration(test.seconds)).sum()) / outcome.starts.max(1);
        let finished = tests().filter(|test| !is_hang(test)).map(|test| duration(test.seconds));
        self.slowest = finished.fold(self.slowest.max(start_up), Duration::max);
        for (id, test) in outcome.tests.iter().filter(|(_, test)| test.status == Status::Passed) {
            let longest = self.passing.entry(id.clone()).or_default();
            *longest = duration(test.seconds).max(*longest);
        }
        self.hanging =
            outcome.tests.iter().filter(|(_, test)| is_hang(test)).map(|(id, _)| id.clone()).collect();
        self.is_known |=
            tests().all(|test| test.status != Status::Failed || (self.per_test && !test.is_broken_module()));
    }
}
