//! Runs tests on files with probes in them. Such a run decides no test's verdict, and its files reach no patch.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use recoat_analysis::Original;
use recoat_gate::{Halt, Trial};
use recoat_model::{Coverage, Failure, FileResult, Observed, SuiteOutcome, TestId, TestOutcome, counted};
use recoat_probe::{Probe, can_tell_type, wrap};
use recoat_runner::WHOLE_SUITE;
use recoat_syntax::{Dialect, Document};

use crate::error::Error;
use crate::suite::Suite;

/// An answer can lead a rule to a further question, which costs a further run.
const MOST_TYPE_RUNS: u32 = 8;

/// A file as some state leaves it, and the probes that are to go into it.
pub struct Probed {
    pub original: Arc<Original>,
    pub document: Document,
    pub probes: Vec<Probe>,
}

/// Runs some tests on the project as `results` leave it, with probes in `files`.
pub fn run_probed(
    suite: &mut Suite,
    results: &[FileResult],
    files: &[Probed],
    trial: Trial,
    on_reference: bool,
) -> Result<SuiteOutcome, Halt<Error>> {
    let with_probes = |runtime: &Path| {
        let mut all: BTreeMap<&str, FileResult> =
            results.iter().map(|result| (result.path.as_str(), result.clone())).collect();
        for Probed { original, document, probes } in files {
            let text = wrap(document, probes, runtime);
            let Some(bytes) = text.and_then(|text| original.encoding.encode([(&*text, None)]).ok()) else {
                continue;
            };
            let (path, before) = (original.path.clone(), Some(original.bytes.clone()));
            all.insert(&original.path, FileResult { path, before, after: Some(bytes), moved_from: None });
        }
        all.into_values().collect()
    };
    let all = [WHOLE_SUITE.to_owned()];
    let tests = match trial {
        Trial::Whole => &all,
        Trial::Only(tests) | Trial::Guess(tests) => tests,
    };
    suite.run_aside(&with_probes, tests, on_reference)
}

/// Finds out the types that expressions have in the untouched project.
pub struct TypeProber {
    baseline: Rc<SuiteOutcome>,
    /// The tests that pass on the reference interpreter, if there is one. The probes then run there.
    wanted: Option<Vec<TestId>>,
    runs: u32,
    /// What the report should say of the answers that are missing.
    pub notes: BTreeSet<String>,
}

impl TypeProber {
    pub fn new(baseline: Rc<SuiteOutcome>, wanted: Option<Vec<TestId>>) -> Self {
        Self { baseline, wanted, runs: 0, notes: BTreeSet::new() }
    }

    /// `None` if no test could answer, so that there was no run.
    pub fn run(
        &mut self,
        suite: &mut Suite,
        mut files: Vec<Probed>,
    ) -> Result<Option<SuiteOutcome>, Halt<Error>> {
        for Probed { document, probes, .. } in &mut files {
            probes.retain(|probe| can_tell_type(document, probe.span));
        }
        // What Python 3 makes of code that is not yet ported would mislead: one `/` turns all that follows into floats.
        let runs_as_written =
            |file: &Probed| self.wanted.is_some() || file.document.dialect() != Dialect::Python2;
        files.retain(|file| !file.probes.is_empty() && runs_as_written(file));
        let tests = self.wanted.clone().unwrap_or_else(|| self.tests_near(&files));
        if files.is_empty() || tests.is_empty() {
            return Ok(None);
        } else if self.runs == MOST_TYPE_RUNS {
            self.notes.insert(format!(
                "Rules still asked for types after {MOST_TYPE_RUNS} runs with probes, and went without."
            ));
            return Ok(None);
        }
        self.runs += 1;
        let outcome = match run_probed(suite, &[], &files, Trial::Only(&tests), self.wanted.is_some()) {
            Err(Halt::Failed(error)) => {
                self.notes.insert(format!(
                    "Rules went without types, since the tests did not run with probes: {error}"
                ));
                return Ok(None);
            }
            outcome => outcome?,
        };
        let passed_before = tests.iter().filter(|id| self.wanted.is_some() || self.baseline.passed(id));
        let lost: Vec<&TestId> = passed_before.filter(|id| !outcome.passed(id)).collect();
        if let Some(first) = lost.first().filter(|_| self.notes.is_empty()) {
            self.notes.insert(format!(
                "{}, such as {first}, did not pass with probes in the code, so rules may have gone without some types.",
                counted(lost.len(), "test")
            ));
        }
        Ok(Some(outcome))
    }

    /// The tests of the baseline that may have reached the statement of some probe. A failing one may have got that far too.
    fn tests_near(&self, files: &[Probed]) -> Vec<TestId> {
        let statements = |file: &Probed| -> Vec<_> {
            let lines = file.document.lines();
            let spans = file.probes.iter().map(|probe| file.document.evidence(probe.span).statement);
            spans.map(|span| lines.line(span.start)..=lines.line(span.end)).collect()
        };
        let places: Vec<_> = files.iter().map(|file| (&file.original.path, statements(file))).collect();
        let is_near = |lines: &Coverage, observed: &Observed| {
            observed.has_subprocess
                || places.iter().any(|(path, statements)| {
                    let mut reached =
                        [lines, &observed.partial_lines].into_iter().filter_map(|all| all.get(*path));
                    reached.any(|ran| {
                        statements.iter().any(|statement| ran.range(statement.clone()).next().is_some())
                    })
                })
        };
        let baseline = &self.baseline;
        let all_may_be = !baseline.has_coverage || is_near(&baseline.shared_lines, &baseline.shared_observed);
        let hangs = |test: &TestOutcome| {
            test.failure.as_ref().is_some_and(|failure| failure.kind == Failure::TIMEOUT)
        };
        let near =
            baseline.tests.iter().filter(|(_, test)| all_may_be || is_near(&test.lines, &test.observed));
        near.filter(|(_, test)| !hangs(test)).map(|(id, _)| id.clone()).collect()
    }
}
