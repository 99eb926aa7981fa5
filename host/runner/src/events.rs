//! What the drivers tell the host.

use std::collections::BTreeSet;

use recoat_model::{Coverage, Failure, Frame, Observed, Stage, Status, Surroundings, TestId, TestOutcome};
use serde::Deserialize;

/// The id of a failure that belongs to no test or module. As a selection it means every test.
pub const WHOLE_SUITE: &str = ".";

/// One line on the result channel.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Hello {
        runner: String,
        version: (u32, u32),
        implementation: String,
        release: String,
    },
    /// A test or a module's collection starts. A crash or a hang from here on is its fault.
    Begin {
        id: TestId,
        collecting: bool,
    },
    /// A module was collected without a failure.
    Collected {},
    Outcome(Box<Entry>),
    Shared {
        lines: Coverage,
    },
    /// Lines that belong to no one test, and that an exception cut short.
    SharedCutShort {
        lines: Coverage,
    },
    /// What was observed outside any one test.
    SharedObserved(Observed),
    Note {
        text: String,
    },
    /// Every test has run, and only the runner's own shutdown is left.
    Finished {},
    Done {},
    /// From a driver that serves: a job's process has ended, and all that it started.
    Exited {
        code: i32,
        reusable: bool,
    },
    /// The last test left the interpreter unfit for the rest.
    Restart {},
    NoPytest {
        reason: String,
    },
    Usage {},
    ImportedOriginal {
        path: String,
    },
}

#[derive(Deserialize)]
pub struct Entry {
    id: TestId,
    skipped: bool,
    failure: Option<Raised>,
    lines: Coverage,
    #[serde(default)]
    cut_short: Coverage,
    #[serde(default)]
    passed_subtests: BTreeSet<u32>,
    #[serde(default)]
    observed: Observed,
    seconds: f64,
}

#[derive(Deserialize)]
struct Raised {
    #[serde(with = "StageName")]
    stage: Stage,
    kind: String,
    message: String,
    frames: Vec<(String, u32, String)>,
    causes: Vec<Raised>,
    #[serde(default)]
    surroundings: Surroundings,
}

#[derive(Deserialize)]
#[serde(remote = "Stage", rename_all = "snake_case")]
enum StageName {
    Compile,
    Import,
    Setup,
    Call,
    Teardown,
}

impl Entry {
    pub fn into_outcome(self) -> (TestId, TestOutcome) {
        let status = match (&self.failure, self.skipped) {
            (Some(_), _) => Status::Failed,
            (None, true) => Status::Skipped,
            (None, false) => Status::Passed,
        };
        let (path, failure) = (path_of(&self.id), self.failure.map(Failure::from));
        let Entry { id, lines, cut_short, passed_subtests, observed, seconds, .. } = self;
        (id, TestOutcome { status, path, failure, lines, cut_short, passed_subtests, observed, seconds })
    }
}

impl From<Raised> for Failure {
    fn from(raised: Raised) -> Failure {
        let frames = raised.frames.into_iter().map(|(path, line, function)| Frame { path, line, function });
        Failure {
            stage: raised.stage,
            kind: raised.kind,
            message: raised.message,
            frames: frames.collect(),
            causes: raised.causes.into_iter().map(Failure::from).collect(),
            surroundings: raised.surroundings,
        }
    }
}

pub fn path_of(id: &str) -> Option<String> {
    id.split("::").next().filter(|path| !path.is_empty() && *path != WHOLE_SUITE).map(str::to_owned)
}

pub fn merge(into: &mut Coverage, lines: Coverage) {
    for (path, numbers) in lines {
        into.entry(path).or_default().extend(numbers);
    }
}
