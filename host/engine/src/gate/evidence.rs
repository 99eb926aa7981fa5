//! Which lines the passing tests vouch for.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use recoat_model::{Coverage, Status, SuiteOutcome, TestId};

use crate::catalog::{Candidate, Catalog, Lines, Place};

pub fn ran(coverage: &Coverage, path: &str, lines: &Lines) -> bool {
    coverage.get(path).is_some_and(|ran| ran.range(lines.clone()).next().is_some())
}

/// Whether a change at this place could matter to the run. That is less than its having run.
pub fn reaches(coverage: &Coverage, place: &Place) -> bool {
    ran(coverage, &place.path, &place.proof) || ran(coverage, &place.path, &place.statement)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Witness {
    /// How many passing tests ran the place. None means that it ran outside any one test, and tests passed.
    pub tests: usize,
    first: usize,
}

#[derive(Default)]
pub struct Executed {
    passing: Vec<TestId>,
    lines: HashMap<String, BTreeMap<u32, Witness>>,
    unimportable: HashSet<String>,
}

impl Executed {
    /// `per_test` is false if all lines are shared, in which case a failing test may have run any of them.
    pub fn new(outcome: &SuiteOutcome, flaky: &BTreeSet<TestId>, per_test: bool) -> Self {
        let passing: Vec<TestId> =
            outcome.with_status(Status::Passed).filter(|id| !flaky.contains(*id)).cloned().collect();
        let mut lines = HashMap::<String, BTreeMap<u32, Witness>>::new();
        let mut record = |coverage: &Coverage, first: usize, tests: usize| {
            for (path, numbers) in coverage {
                let file = lines.entry(path.clone()).or_default();
                numbers
                    .iter()
                    .for_each(|line| file.entry(*line).or_insert(Witness { tests: 0, first }).tests += tests);
            }
        };
        for (index, id) in passing.iter().enumerate() {
            record(&outcome.tests[id].lines, index, 1);
        }
        if !passing.is_empty() && (per_test || outcome.with_status(Status::Failed).next().is_none()) {
            record(&outcome.shared_lines, 0, 0);
        }
        let failures = outcome.tests.values().filter_map(|test| Some((test, test.failure.as_ref()?)));
        let importing = failures.flat_map(|(test, failure)| {
            failure.frames.iter().filter(|frame| test.is_broken_module() || frame.function == "<module>")
        });
        Self { passing, lines, unimportable: importing.map(|frame| frame.path.clone()).collect() }
    }

    pub fn fails_to_import(&self, path: &str) -> bool {
        self.unimportable.contains(path)
    }

    pub fn at(&self, path: &str, lines: &Lines) -> Option<Witness> {
        let best = self.lines.get(path)?.range(lines.clone()).map(|(_, witness)| *witness).max()?;
        (best.tests > 0 || !self.fails_to_import(path)).then_some(best)
    }

    /// The weakest evidence among a candidate's sites, if all have some.
    pub fn witness(&self, catalog: &Catalog, candidate: &Candidate) -> Option<Witness> {
        let places = candidate.sites.iter().map(|site| &catalog.sites[*site].place);
        let whole_file = 1..=u32::MAX;
        places
            .map(|place| {
                self.at(&place.path, if candidate.only_imports { &whole_file } else { &place.proof })
            })
            .min()?
    }

    pub fn example(&self, witness: Witness) -> &TestId {
        &self.passing[witness.first]
    }
}
