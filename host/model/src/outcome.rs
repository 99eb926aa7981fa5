//! What one run of a test suite showed.

use std::collections::{BTreeMap, BTreeSet};

use crate::Observed;

/// A test's name, in the form its runner takes to run it alone.
pub type TestId = String;

/// The lines that ran, by path relative to the project.
pub type Coverage = BTreeMap<String, BTreeSet<u32>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed,
    /// Failures, errors, crashes and hangs.
    Failed,
    /// Skips and expected failures.
    Skipped,
}

/// How far a failing test got, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// A file that its module needs does not compile.
    Compile,
    /// Its module raised while it was imported or collected.
    Import,
    Setup,
    Call,
    Teardown,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frame {
    /// Relative to the project.
    pub path: String,
    pub line: u32,
    /// `<module>` for code that runs on import.
    pub function: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub stage: Stage,
    /// The exception's class, [`Failure::TIMEOUT`] or [`Failure::CRASH`].
    pub kind: String,
    pub message: String,
    /// The project's own frames, outermost first. A syntax error ends with the place of the error.
    pub frames: Vec<Frame>,
    /// The exceptions that were being handled when this one was raised, nearest first.
    pub causes: Vec<Failure>,
    pub surroundings: Surroundings,
}

/// What the last of a failure's frames had at hand from outside the project. Names are full.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(default)]
pub struct Surroundings {
    /// The function that it had called, if the error was raised in there.
    pub entered: Option<String>,
    /// The installed module that was running last, if the error was raised beyond the project's frames.
    pub raised_in: Option<String>,
    /// The class that the message names, and then its bases.
    pub named: Vec<String>,
    /// The classes of its variables and of their attributes, with their bases.
    pub classes: Vec<String>,
}

impl Failure {
    pub const TIMEOUT: &str = "Timeout";
    pub const CRASH: &str = "Crash";
}

#[derive(Clone, Debug, PartialEq)]
pub struct TestOutcome {
    pub status: Status,
    /// The file that defines the test, where the runner knows it.
    pub path: Option<String>,
    pub failure: Option<Failure>,
    /// What the test and its fixtures ran.
    pub lines: Coverage,
    /// The lines that an exception cut short, so that some of their expressions may not have been evaluated.
    pub cut_short: Coverage,
    /// The positions of the subtests that passed, counted in the order in which they ran.
    pub passed_subtests: BTreeSet<u32>,
    pub observed: Observed,
    pub seconds: f64,
}

impl TestOutcome {
    /// An outcome with no path, no lines and no time. It is a pass if there is no failure.
    pub fn bare(failure: Option<Failure>) -> Self {
        Self {
            status: if failure.is_some() { Status::Failed } else { Status::Passed },
            path: None,
            failure,
            lines: Coverage::new(),
            cut_short: Coverage::new(),
            passed_subtests: BTreeSet::new(),
            observed: Observed::default(),
            seconds: 0.0,
        }
    }

    /// How the ids begin of the tests that depend on its file. A conftest.py serves its whole folder.
    pub fn extent(&self) -> &str {
        let path = self.path.as_deref().unwrap_or_default();
        path.strip_suffix("conftest.py")
            .filter(|folder| folder.is_empty() || folder.ends_with('/'))
            .unwrap_or(path)
    }

    /// Whether this stands for a whole module that could not be collected, not for one test.
    pub fn is_broken_module(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.stage <= Stage::Import)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SuiteOutcome {
    /// Every test that was reached. A module that could not be collected is one failed entry.
    pub tests: BTreeMap<TestId, TestOutcome>,
    /// Lines that belong to no one test: imports, collection, or all of a command's coverage.
    pub shared_lines: Coverage,
    /// Those of them that an exception cut short.
    pub shared_cut_short: Coverage,
    /// What was observed outside any one test.
    pub shared_observed: Observed,
    /// Whether lines were recorded at all.
    pub has_coverage: bool,
    /// False if the run was stopped early, in which case a missing test means nothing.
    pub complete: bool,
    /// How often the runner was started. A hang or a crash costs a restart.
    pub starts: u32,
    /// The end of what the suite printed, for diagnosis only.
    pub output: String,
}

impl SuiteOutcome {
    /// Gives a run that recorded no lines those of another, for each test that ended the same way in both.
    pub fn take_lines_of(&mut self, traced: &Self) {
        for (id, test) in &mut self.tests {
            if let Some(known) = traced.tests.get(id).filter(|known| known.status == test.status) {
                (test.lines, test.cut_short) = (known.lines.clone(), known.cut_short.clone());
                test.observed.partial_lines.clone_from(&known.observed.partial_lines);
            }
        }
        (self.shared_lines, self.shared_cut_short) =
            (traced.shared_lines.clone(), traced.shared_cut_short.clone());
        self.shared_observed.partial_lines.clone_from(&traced.shared_observed.partial_lines);
        self.has_coverage = traced.has_coverage;
    }

    pub fn with_status(&self, status: Status) -> impl Iterator<Item = &TestId> {
        self.tests.iter().filter(move |(_, test)| test.status == status).map(|(id, _)| id)
    }

    /// What each test observed, and then what they share.
    pub fn observed(&self) -> impl Iterator<Item = &Observed> {
        self.tests.values().map(|test| &test.observed).chain([&self.shared_observed])
    }

    pub fn passed(&self, id: &str) -> bool {
        self.tests.get(id).is_some_and(|test| test.status == Status::Passed)
    }

    /// Whether a test, or one of its subtests, passes here and not in `later`. To vanish or to be skipped is
    /// not to pass.
    pub fn loses(&self, id: &str, later: &Self) -> bool {
        let Some(test) = self.tests.get(id).filter(|_| !later.passed(id)) else { return false };
        let still_passes =
            |subtest| later.tests.get(id).is_some_and(|later| later.passed_subtests.contains(subtest));
        test.status == Status::Passed || !test.passed_subtests.iter().all(still_passes)
    }

    /// Whether any test passed or failed.
    pub fn has_verdicts(&self) -> bool {
        self.tests.values().any(|test| test.status != Status::Skipped)
    }
}
