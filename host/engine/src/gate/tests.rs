//! The gate against a made-up project, whose tests are a function of the changes in force.

use std::cell::Cell;

use recoat_model::{Failure, Frame, Stage, TestOutcome};

use super::*;
use crate::catalog::{Entry, Place, Site};

type Suite = Box<dyn Fn(&State) -> Vec<(String, TestOutcome)>>;

struct Fake {
    catalog: Catalog,
    suite: Suite,
    spoilers: Vec<ChangeId>,
    runs: usize,
    whole_runs: usize,
    stop_after: usize,
}

impl Fake {
    /// Site `n` is on line `n + 1`, and has these alternatives, numbered in order.
    fn new(
        sites: &[&[(Grade, bool)]],
        suite: impl Fn(&State) -> Vec<(String, TestOutcome)> + 'static,
    ) -> Self {
        let mut catalog = Catalog::default();
        for (site, alternatives) in sites.iter().enumerate() {
            let line = site as u32 + 1;
            let place =
                Place { path: "a.py".into(), statement: line..=line, proof: line..=line, function: 1..=999 };
            let (rule, empty) = ("fake/rule".into(), Vec::new);
            catalog.sites.push(Site {
                rule,
                line,
                place: place.clone(),
                is_guess: false,
                alternatives: empty(),
                offered: empty(),
            });
            for (rank, &(grade, required)) in alternatives.iter().enumerate() {
                let candidate = Candidate {
                    sites: vec![site],
                    rank,
                    title: format!("fix {rank}"),
                    grade,
                    required,
                    group: None,
                    family: format!("fix {rank}"),
                    symptoms: Vec::new(),
                    places: vec![place.clone()],
                    paths: vec!["a.py".into()],
                    width: 1,
                    only_imports: false,
                    barred: None,
                };
                let id = catalog.push(Entry { candidate: Some(candidate), ..Entry::default() });
                catalog.sites[site].alternatives.push(id);
            }
        }
        Self {
            catalog,
            suite: Box::new(suite),
            spoilers: Vec::new(),
            runs: 0,
            whole_runs: 0,
            stop_after: usize::MAX,
        }
    }

    /// The changes kept, the changes rejected, and the flaky tests.
    fn decide(&mut self) -> (Vec<ChangeId>, Vec<ChangeId>, Vec<TestId>) {
        let Ok(baseline) = self.run(&State::new(), Trial::Whole) else { panic!("the baseline runs") };
        let policy = Policy {
            untested: Grade::Safe,
            search_time: Duration::MAX / 2,
            search_runs: 500,
            max_time: None,
        };
        let mut gate = Gate::new(self, policy);
        let _ = gate.decide(Rc::new(baseline));
        (
            gate.state.iter().collect(),
            gate.rejected.values().map(|it| it.change).collect(),
            Vec::from_iter(gate.flaky),
        )
    }
}

impl Bench for Fake {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn refresh(&mut self, state: &State, _: bool) {
        self.catalog.open = (0..self.catalog.sites.len())
            .filter(|site| self.catalog.chosen(state, *site).is_none())
            .collect();
    }

    fn guard(&mut self, state: &State, _: &[&str]) -> BTreeMap<String, String> {
        self.spoilers
            .iter()
            .filter(|id| state.contains(**id))
            .map(|_| ("a.py".into(), "spoiled".into()))
            .collect()
    }

    fn run(&mut self, state: &State, trial: Trial) -> Result<SuiteOutcome, Halt> {
        if self.runs == self.stop_after {
            return Err(Halt::Stopped);
        }
        self.runs += 1;
        let mut tests: BTreeMap<_, _> = (self.suite)(state).into_iter().collect();
        match trial {
            Trial::Whole => self.whole_runs += 1,
            Trial::Only(only) | Trial::Guess(only) => tests.retain(|id, _| only.contains(id)),
        }
        Ok(SuiteOutcome { tests, complete: true, has_coverage: true, ..SuiteOutcome::default() })
    }

    fn can_select(&self) -> bool {
        true
    }

    fn elapsed(&self) -> Duration {
        Duration::from_secs(self.runs as u64)
    }

    fn tell(&self, _: Event) {}
}

/// A test that runs `lines`, or those up to where it fails.
fn test(name: &str, lines: std::ops::RangeInclusive<u32>, fails_at: Option<u32>) -> (String, TestOutcome) {
    let failure = fails_at.map(|line| Failure {
        stage: Stage::Call,
        kind: "TypeError".into(),
        message: String::new(),
        frames: vec![Frame { path: "a.py".into(), line, function: "f".into() }],
        causes: Vec::new(),
    });
    let lines =
        [("a.py".into(), lines.filter(|line| fails_at.is_none_or(|end| *line <= end)).collect())].into();
    let status = if failure.is_some() { Status::Failed } else { Status::Passed };
    (name.into(), TestOutcome { status, path: None, failure, lines, seconds: 0.0 })
}

const SAFE: (Grade, bool) = (Grade::Safe, false);
const RISKY: (Grade, bool) = (Grade::Risky, false);
const GUESS: (Grade, bool) = (Grade::Speculative, false);
const REQUIRED: (Grade, bool) = (Grade::Risky, true);

#[test]
fn each_grade_gets_the_evidence_it_needs() {
    let mut fake = Fake::new(&[&[RISKY], &[GUESS], &[RISKY], &[SAFE], &[REQUIRED], &[RISKY, SAFE]], |_| {
        vec![test("t", 1..=2, None)]
    });
    assert_eq!(fake.decide().0, [0, 3, 4, 6]);
}

#[test]
fn one_bad_site_of_two_hundred_costs_few_runs_wherever_it_is() {
    for bad in 0..200 {
        let mut fake = Fake::new(&[&[RISKY][..]; 200], move |state| {
            vec![test("t", 1..=200, state.contains(bad).then_some(200))]
        });
        let (kept, rejected, _) = fake.decide();
        assert_eq!((kept.len(), rejected), (199, vec![bad]));
        assert!(fake.runs <= 20 && fake.whole_runs <= 4, "{} runs, {} whole", fake.runs, fake.whole_runs);
    }
}

#[test]
fn several_culprits_and_a_pair_that_only_breaks_together_are_all_found() {
    let mut fake = Fake::new(&[&[RISKY][..]; 30], |state| {
        let fails = |broken: bool| broken.then_some(30);
        vec![
            test("single", 1..=30, fails(state.contains(4) || state.contains(22))),
            test("pair", 1..=30, fails(state.contains(9) && state.contains(15))),
        ]
    });
    let (kept, rejected, _) = fake.decide();
    assert_eq!((kept.len(), rejected), (27, vec![4, 15, 22]));
}

#[test]
fn a_test_that_vanishes_or_is_skipped_is_lost() {
    let mut fake = Fake::new(&[&[SAFE], &[SAFE], &[SAFE]], |state| {
        let mut skipped = test("skipped", 1..=3, None);
        skipped.1.status = if state.contains(1) { Status::Skipped } else { Status::Passed };
        std::iter::once(skipped).chain((!state.contains(0)).then(|| test("gone", 1..=3, None))).collect()
    });
    assert_eq!(fake.decide(), (vec![2], vec![0, 1], vec![]));
}

#[test]
fn a_flaky_test_convicts_nothing() {
    for period in [2, 3, 5] {
        let calls = Cell::new(0);
        let mut fake = Fake::new(&[&[RISKY][..]; 8], move |_| {
            calls.set(calls.get() + 1);
            vec![
                test("steady", 1..=8, None),
                test("flaky", 1..=8, (calls.get() % period == 2 % period).then_some(8)),
            ]
        });
        let (kept, rejected, flaky) = fake.decide();
        assert_eq!(
            (kept.len(), rejected, flaky),
            (8, vec![], vec!["flaky".to_owned()]),
            "every {period} runs"
        );
    }
}

#[test]
fn the_guard_costs_only_the_guilty_fix_and_its_alternative_is_used() {
    let mut fake = Fake::new(&[&[SAFE], &[SAFE, SAFE], &[SAFE]], |_| vec![test("t", 1..=3, None)]);
    fake.spoilers = vec![1];
    assert_eq!(fake.decide(), (vec![0, 2, 3], vec![1], vec![]));
}

#[test]
fn the_search_chains_guesses_and_keeps_no_needless_one() {
    let mut fake = Fake::new(&[&[GUESS][..]; 9], |state| {
        vec![test("t", 1..=9, [2, 5, 6].into_iter().find(|id| !state.contains(*id)).map(|id| id as u32 + 1))]
    });
    assert_eq!(fake.decide().0, [2, 5, 6]);
}

#[test]
fn guesses_that_pay_only_together_are_found_and_the_rest_of_their_family_dropped() {
    let mut fake = Fake::new(&[&[GUESS][..]; 6], |state| {
        vec![test("t", 1..=7, (!state.contains(1) || !state.contains(4)).then_some(7))]
    });
    assert_eq!(fake.decide().0, [1, 4]);
}

#[test]
fn a_required_fix_is_swapped_for_the_alternative_that_a_test_needs() {
    let mut fake = Fake::new(&[&[REQUIRED, REQUIRED], &[REQUIRED, REQUIRED]], |state| {
        vec![test("t", 1..=2, (!state.contains(3)).then_some(2))]
    });
    assert_eq!(fake.decide().0, [0, 3]);
}

#[test]
fn a_guess_that_wins_one_test_and_loses_another_is_not_kept() {
    let mut fake = Fake::new(&[&[GUESS]], |state| {
        vec![
            test("won", 1..=1, (!state.contains(0)).then_some(1)),
            test("lost", 1..=1, state.contains(0).then_some(1)),
        ]
    });
    assert_eq!(fake.decide().0, [0; 0]);
}

#[test]
fn a_stop_at_any_point_leaves_a_state_that_loses_nothing() {
    for stop_after in 1..25 {
        let mut fake = Fake::new(&[&[REQUIRED], &[RISKY], &[RISKY], &[GUESS]], |state| {
            vec![
                test("old", 1..=3, state.contains(2).then_some(3)),
                test("new", 1..=4, (!state.contains(3)).then_some(4)),
            ]
        });
        fake.stop_after = stop_after;
        let kept = fake.decide().0;
        assert!(!kept.contains(&2), "stopped after {stop_after} runs");
        assert!(stop_after < 24 || kept == [0, 1, 3]);
    }
}
