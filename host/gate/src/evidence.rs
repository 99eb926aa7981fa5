//! Which lines and places the passing tests vouch for.

use std::collections::{BTreeMap, HashMap, HashSet};

use recoat_model::{Coverage, Observed, Status, SuiteOutcome, TestId};

use crate::catalog::{Candidate, Catalog, Lines, Place, Site, SiteId};

/// The tests that are set aside, each with the lines that it ran when it passed.
pub type Flaky = BTreeMap<TestId, Coverage>;

pub fn ran(coverage: &Coverage, path: &str, lines: &Lines) -> bool {
    coverage.get(path).is_some_and(|ran| ran.range(lines.clone()).next().is_some())
}

/// Whether a change at this place could matter to the run. That is less than its having run.
pub fn reaches(coverage: &Coverage, place: &Place) -> bool {
    ran(coverage, &place.path, &place.proof) || ran(coverage, &place.path, &place.statement)
}

/// Whether a run may have come to the lines that must run for a place to be evaluated, or to a part of one.
pub fn touches(lines: &Coverage, observed: &Observed, place: &Place) -> bool {
    observed.has_subprocess
        || [lines, &observed.partial_lines]
            .into_iter()
            .any(|coverage| ran(coverage, &place.path, &place.proof))
}

/// Who evaluated a probe.
pub struct Evaluation {
    /// The tests that did and then passed, in order.
    pub tests: Vec<TestId>,
    /// Whether that also happened outside any one test.
    pub is_shared: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Witness {
    /// How many passing tests ran the place. None means that it ran outside any one test, and tests passed.
    pub tests: usize,
    first: usize,
}

/// Who ran one line.
#[derive(Default)]
struct Runners {
    /// Indexes of passing tests, in order.
    tests: Vec<usize>,
    is_shared: bool,
}

#[derive(Default)]
struct ByLine(HashMap<String, BTreeMap<u32, Runners>>);

impl ByLine {
    /// `test` is `None` for lines that ran outside any one test.
    fn record(&mut self, coverage: &Coverage, test: Option<usize>) {
        for (path, lines) in coverage {
            let file = self.0.entry(path.clone()).or_default();
            for line in lines {
                let runners = file.entry(*line).or_default();
                runners.tests.extend(test);
                runners.is_shared |= test.is_none();
            }
        }
    }

    fn within(&self, path: &str, lines: &Lines) -> impl Iterator<Item = &Runners> {
        let lines = lines.clone();
        self.0
            .get(path)
            .into_iter()
            .flat_map(move |file| file.range(lines.clone()).map(|(_, runners)| runners))
    }
}

#[derive(Default)]
pub struct Executed {
    passing: Vec<TestId>,
    ran: ByLine,
    cut_short: ByLine,
    unimportable: HashSet<String>,
    /// Whether what ran outside any one test counts.
    shared_vouches: bool,
    probed: HashMap<SiteId, Witness>,
}

impl Executed {
    /// `per_test` is false if all lines are shared, in which case a failing test may have run any of them.
    pub fn new(outcome: &SuiteOutcome, flaky: &Flaky, per_test: bool) -> Self {
        let passing: Vec<TestId> =
            outcome.with_status(Status::Passed).filter(|id| !flaky.contains_key(*id)).cloned().collect();
        let (mut ran, mut cut_short) = (ByLine::default(), ByLine::default());
        for (index, id) in passing.iter().enumerate() {
            ran.record(&outcome.tests[id].lines, Some(index));
            cut_short.record(&outcome.tests[id].cut_short, Some(index));
        }
        let all_vouch = flaky.is_empty() && outcome.with_status(Status::Failed).next().is_none();
        let shared_vouches = !passing.is_empty() && (per_test || all_vouch);
        if shared_vouches {
            ran.record(&outcome.shared_lines, None);
            cut_short.record(&outcome.shared_cut_short, None);
        }
        let failures = outcome.tests.values().filter_map(|test| Some((test, test.failure.as_ref()?)));
        let importing = failures.flat_map(|(test, failure)| {
            failure.frames.iter().filter(|frame| test.is_broken_module() || frame.function == "<module>")
        });
        let unimportable = importing.map(|frame| frame.path.clone()).collect();
        Self { passing, ran, cut_short, unimportable, shared_vouches, probed: HashMap::new() }
    }

    /// Adds what probes have shown, as far as the tests behind it pass in this outcome too.
    pub fn with_probes(mut self, probed: &BTreeMap<SiteId, Evaluation>) -> Self {
        for (site, Evaluation { tests, is_shared }) in probed {
            let passing: Vec<usize> =
                tests.iter().filter_map(|test| self.passing.binary_search(test).ok()).collect();
            let first = passing.first().copied().or((*is_shared && self.shared_vouches).then_some(0));
            self.probed.extend(first.map(|first| (*site, Witness { tests: passing.len(), first })));
        }
        self
    }

    pub fn fails_to_import(&self, path: &str) -> bool {
        self.unimportable.contains(path)
    }

    /// Whether passing tests ran any of these lines. That is less than their having evaluated a place there.
    pub fn at(&self, path: &str, lines: &Lines) -> Option<Witness> {
        let witness = |runners: &Runners| Witness {
            tests: runners.tests.len(),
            first: runners.tests.first().copied().unwrap_or(0),
        };
        self.best(path, self.ran.within(path, lines).map(witness))
    }

    /// Whether passing tests are known to have evaluated this very place.
    pub fn evaluated(&self, place: &Place) -> Option<Witness> {
        if !place.is_conclusive {
            return None;
        }
        let cuts: Vec<&Runners> = self.cut_short.within(&place.path, &place.statement).collect();
        let got_through = |test: &&usize| cuts.iter().all(|cut| cut.tests.binary_search(test).is_err());
        let witness = |runners: &Runners| {
            let tests = || runners.tests.iter().filter(got_through);
            let is_shared = runners.is_shared && cuts.iter().all(|cut| !cut.is_shared);
            let first = tests().next().copied().or(is_shared.then_some(0))?;
            Some(Witness { tests: tests().count(), first })
        };
        self.best(&place.path, self.ran.within(&place.path, &place.proof).filter_map(witness))
    }

    /// The same, by the site's lines or else by its probe.
    pub fn evaluated_site(&self, site: &Site) -> Option<Witness> {
        let by_probe = || self.best(&site.place.path, self.probed.get(&site.id).copied().into_iter());
        self.evaluated(&site.place).or_else(by_probe)
    }

    fn best(&self, path: &str, witnesses: impl Iterator<Item = Witness>) -> Option<Witness> {
        witnesses.max().filter(|best| best.tests > 0 || !self.fails_to_import(path))
    }

    /// The evidence for a candidate at one of its sites.
    pub fn for_site(&self, candidate: &Candidate, site: &Site) -> Option<Witness> {
        if candidate.only_imports {
            self.at(&site.place.path, &(1..=u32::MAX))
        } else {
            self.evaluated_site(site)
        }
    }

    /// The weakest evidence among a candidate's sites, if all have some.
    pub fn witness(&self, catalog: &Catalog, candidate: &Candidate) -> Option<Witness> {
        candidate.sites.iter().map(|site| self.for_site(candidate, &catalog.sites[*site])).min()?
    }

    pub fn example(&self, witness: Witness) -> &TestId {
        &self.passing[witness.first]
    }
}
