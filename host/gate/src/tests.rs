//! The gate against a made-up project, whose tests are a function of the changes in force.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::rc::Rc;
use std::time::Duration;

use recoat_model::{
    Event, Failure, Frame, Grade, MissingDependencies, Stage, Status, SuiteOutcome, TestId, TestOutcome,
};

use crate::catalog::{Candidate, Catalog, ChangeId, ChangeSet, Entry, Place, Role, Site, SiteId, Standing};
use crate::gate::Gate;
use crate::limits::Limits;
use crate::trial::{Halt, Trial, TrialRunner};

type Suite = Box<dyn Fn(&ChangeSet) -> Vec<(String, TestOutcome)>>;

struct Fake {
    catalog: Catalog,
    suite: Suite,
    spoilers: Vec<ChangeId>,
    runs: usize,
    whole_runs: usize,
    stop_after: usize,
    /// Whether a site has a finding in a state.
    is_found: fn(SiteId, &ChangeSet) -> bool,
    /// A change whose dependencies cannot be had.
    uninstallable: Option<ChangeId>,
}

impl Fake {
    /// Site `n` is on line `n + 1`, and has these alternatives, numbered in order.
    fn new(
        sites: &[&[(Grade, bool)]],
        suite: impl Fn(&ChangeSet) -> Vec<(String, TestOutcome)> + 'static,
    ) -> Self {
        let mut catalog = Catalog::default();
        for (site, alternatives) in sites.iter().enumerate() {
            let line = site as u32 + 1;
            let place = Place {
                path: "a.py".into(),
                statement: line..=line,
                proof: line..=line,
                is_conclusive: true,
                function: 1..=999,
                is_in_class_body: false,
            };
            let (rule, empty) = ("fake/rule".into(), Vec::new);
            catalog.sites.push(Site {
                id: site,
                rule,
                line,
                place: place.clone(),
                is_guess: false,
                standing: Standing::Named,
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
                    role: Role::Free,
                    family: format!("fix {rank}"),
                    symptoms: Vec::new(),
                    likelihood: 1.0,
                    only_where_raised: false,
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
            is_found: |_, _| true,
            uninstallable: None,
        }
    }

    fn cast(mut self, role: Role, ids: &[ChangeId]) -> Self {
        for id in ids {
            let candidate = self.catalog.entries[*id].candidate.as_mut().unwrap();
            (candidate.role, candidate.group) = (role, (role != Role::Derived).then(|| "v6".into()));
            if role != Role::Forced {
                candidate.paths = vec!["package.json".into()];
            }
        }
        self
    }

    /// The changes kept, the changes rejected, and the flaky tests.
    fn decide(&mut self) -> (Vec<ChangeId>, Vec<ChangeId>, Vec<TestId>) {
        let Ok(baseline) = self.run(&ChangeSet::new(), Trial::Whole) else { panic!("the baseline runs") };
        let limits = Limits {
            untested: Grade::Safe,
            search_time: Duration::MAX / 2,
            search_runs: 500,
            max_time: None,
        };
        let mut gate = Gate::new(self, limits);
        let _ = gate.decide(Rc::new(baseline));
        (
            gate.record.result().iter().collect(),
            gate.record.rejected.values().map(|rejection| rejection.change).collect(),
            gate.record.flaky.into_keys().collect(),
        )
    }
}

impl TrialRunner for Fake {
    type Error = Infallible;

    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn refresh(&mut self, state: &ChangeSet, _: bool) {
        self.catalog.open = (0..self.catalog.sites.len())
            .filter(|site| self.catalog.chosen(state, *site).is_none() && (self.is_found)(*site, state))
            .collect();
    }

    fn guard(&mut self, state: &ChangeSet, _: &[&str]) -> BTreeMap<String, String> {
        self.spoilers
            .iter()
            .filter(|id| state.contains(**id))
            .map(|_| ("a.py".into(), "spoiled".into()))
            .collect()
    }

    fn provide(&mut self, state: &ChangeSet) -> Result<Option<MissingDependencies>, Halt<Infallible>> {
        let missing =
            |_| MissingDependencies { paths: vec!["package.json".into()], reason: "no such package".into() };
        Ok(self.uninstallable.filter(|id| state.contains(*id)).map(missing))
    }

    fn run(&mut self, state: &ChangeSet, trial: Trial) -> Result<SuiteOutcome, Halt<Infallible>> {
        if self.runs == self.stop_after {
            return Err(Halt::Stopped);
        }
        self.runs += 1;
        let mut tests: BTreeMap<_, _> = (self.suite)(state).into_iter().collect();
        match trial {
            Trial::Whole => self.whole_runs += 1,
            Trial::Only(only) | Trial::Guess(only) => {
                tests.retain(|id, test| {
                    only.contains(id) || test.path.as_ref().is_some_and(|path| only.contains(path))
                });
            }
        }
        Ok(SuiteOutcome { tests, complete: true, has_coverage: true, ..SuiteOutcome::default() })
    }

    fn probe(
        &mut self,
        state: &ChangeSet,
        _: &[SiteId],
        trial: Trial,
    ) -> Result<SuiteOutcome, Halt<Infallible>> {
        self.run(state, trial)
    }

    fn run_untraced(&mut self, state: &ChangeSet, trial: Trial) -> Result<SuiteOutcome, Halt<Self::Error>> {
        let mut outcome = self.run(state, trial)?;
        outcome.tests.values_mut().for_each(|test| test.lines.clear());
        Ok(SuiteOutcome { has_coverage: false, shared_lines: Default::default(), ..outcome })
    }

    fn width(&self) -> usize {
        2
    }

    fn foresee(&mut self, _: &[(ChangeSet, Vec<TestId>)]) {}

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
        surroundings: Default::default(),
    });
    let lines =
        [("a.py".into(), lines.filter(|line| fails_at.is_none_or(|end| *line <= end)).collect())].into();
    (name.into(), TestOutcome { lines, ..TestOutcome::bare(failure) })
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
fn a_flaky_test_convicts_nothing_and_holds_back_the_optional_fixes_that_it_runs() {
    for period in [2, 3, 5] {
        let calls = Cell::new(0);
        let mut fake = Fake::new(&[&[RISKY], &[SAFE], &[RISKY], &[RISKY], &[SAFE]], move |_| {
            calls.set(calls.get() + 1);
            vec![
                test("steady", 1..=5, None),
                test("flaky", 1..=3, (calls.get() % period == 2 % period).then_some(3)),
            ]
        });
        assert_eq!(fake.decide(), (vec![3, 4], vec![], vec!["flaky".to_owned()]), "every {period} runs");
    }
}

#[test]
fn a_fix_under_which_a_test_fails_only_sometimes_is_rejected_even_if_it_is_required() {
    for (period, grade) in [(2, RISKY), (3, REQUIRED), (4, REQUIRED), (7, RISKY)] {
        let calls = Cell::new(0);
        let mut fake = Fake::new(&[&[grade][..]; 6], move |state| {
            calls.set(calls.get() + usize::from(state.contains(2)));
            vec![test("t", 1..=6, (state.contains(2) && calls.get() % period == 1).then_some(6))]
        });
        assert_eq!(fake.decide(), (vec![0, 1, 3, 4, 5], vec![2], vec![]), "every {period} runs");
    }
}

#[test]
fn a_test_whose_id_changes_in_every_run_still_protects_its_code() {
    let calls = Cell::new(0);
    let mut fake = Fake::new(&[&[REQUIRED][..]; 4], move |state| {
        calls.set(calls.get() + 1);
        let (id, outcome) = test(&format!("t.py::t[{}]", calls.get()), 1..=4, state.contains(1).then_some(2));
        vec![(id, TestOutcome { path: Some("t.py".into()), ..outcome })]
    });
    assert_eq!(fake.decide(), (vec![0, 2, 3], vec![1], vec![]));
}

#[test]
fn a_fix_that_renames_a_test_loses_it() {
    let mut fake = Fake::new(&[&[SAFE], &[SAFE]], |state| {
        let (id, outcome) = test(&format!("t.py::t[{}]", state.contains(1)), 1..=2, None);
        vec![(id, TestOutcome { path: Some("t.py".into()), ..outcome })]
    });
    assert_eq!(fake.decide(), (vec![0], vec![1], vec![]));
}

#[test]
fn a_subtest_is_not_lost_behind_one_that_fails() {
    let mut fake = Fake::new(&[&[SAFE], &[SAFE]], |state| {
        let (id, outcome) = test("t", 1..=2, Some(2));
        let passed_subtests = if state.contains(0) { [0, 2].into() } else { [1].into() };
        vec![(id, TestOutcome { passed_subtests, ..outcome })]
    });
    assert_eq!(fake.decide(), (vec![1], vec![0], vec![]));
}

#[test]
fn a_line_that_an_exception_cut_short_is_no_evidence() {
    let mut fake = Fake::new(&[&[RISKY], &[RISKY]], |_| {
        let (id, outcome) = test("t", 1..=2, None);
        vec![(id, TestOutcome { cut_short: [("a.py".into(), [2].into())].into(), ..outcome })]
    });
    assert_eq!(fake.decide().0, [0]);
}

#[test]
fn optional_fixes_are_made_as_far_as_they_were_asked_for() {
    for (standing, when_green, when_red) in [
        (Standing::Named, &[0, 1, 2][..], &[0, 1, 2][..]),
        (Standing::Deprecation, &[0, 1, 2], &[0, 1, 2]),
        (Standing::Style, &[0, 1], &[0]),
        (Standing::OffTopic, &[0], &[0]),
    ] {
        for (fails_at, expected) in [(None, when_green), (Some(9), when_red)] {
            let mut fake = Fake::new(&[&[REQUIRED], &[SAFE], &[RISKY]], move |_| {
                vec![test("t", 1..=3, None), test("other", 9..=9, fails_at)]
            });
            fake.catalog.sites.iter_mut().for_each(|site| site.standing = standing);
            assert_eq!(fake.decide().0, expected, "{standing:?}, failing at {fails_at:?}");
        }
    }
}

#[test]
fn risky_style_that_nobody_named_does_not_give_way_to_its_safe_alternative() {
    let mut fake = Fake::new(&[&[RISKY, SAFE], &[SAFE, RISKY]], |_| vec![test("t", 1..=2, None)]);
    fake.catalog.sites.iter_mut().for_each(|site| site.standing = Standing::Style);
    assert_eq!(fake.decide().0, [2]);
}

#[test]
fn a_guess_that_passes_is_kept_though_the_failure_reads_otherwise_in_every_run() {
    let calls = Cell::new(0);
    let mut fake = Fake::new(&[&[GUESS]], move |state| {
        calls.set(calls.get() + 1);
        let (id, mut outcome) = test("t", 1..=1, (!state.contains(0)).then_some(1));
        outcome.failure.iter_mut().for_each(|failure| failure.message = format!("at {}", calls.get()));
        vec![(id, outcome)]
    });
    assert_eq!(fake.decide().0, [0]);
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

/// Sites 0 to 2 move to a new library. Change 3 adds that, and 4 drops the old one.
fn replacement(bad: &'static [ChangeId]) -> Fake {
    let mut fake = Fake::new(&[&[RISKY], &[RISKY], &[RISKY], &[SAFE], &[SAFE]], move |state| {
        assert!(fits(state), "{state:?} was run");
        vec![test("t", 1..=3, bad.iter().any(|id| state.contains(*id)).then_some(3))]
    });
    fake.is_found = |site, state| site < 3 || is_due(site, state);
    fake.cast(Role::Derived, &[3, 4])
}

fn is_due(derived: ChangeId, state: &ChangeSet) -> bool {
    (0..3).filter(|id| state.contains(*id)).count() >= if derived == 3 { 1 } else { 3 }
}

fn fits(state: &ChangeSet) -> bool {
    [3, 4].into_iter().all(|id| state.contains(id) == is_due(id, state))
}

#[test]
fn every_state_that_is_run_or_delivered_has_the_derived_fixes_that_fit_it() {
    assert_eq!(replacement(&[]).decide().0, [0, 1, 2, 3, 4]);
    assert_eq!(replacement(&[1]).decide().0, [0, 2, 3]);
    assert_eq!(replacement(&[0, 1, 2]).decide().0, [0; 0]);
    for stop_after in 1..15 {
        let mut fake = replacement(&[1]);
        fake.stop_after = stop_after;
        assert!(fits(&ChangeSet::from_iter(fake.decide().0)), "stopped after {stop_after} runs");
    }
}

#[test]
fn a_derived_fix_of_the_untouched_project_is_tested_too() {
    let fake = || {
        Fake::new(&[&[SAFE], &[SAFE], &[SAFE]], |state| {
            vec![test("t", 1..=3, state.contains(1).then_some(1))]
        })
        .cast(Role::Derived, &[0, 1])
    };
    assert_eq!(fake().decide(), (vec![0, 2], vec![1], vec![]));
    let mut stopped = fake();
    stopped.stop_after = 1;
    assert_eq!(stopped.decide().0, [0; 0]);
}

#[test]
fn a_dependency_that_cannot_be_had_costs_the_fixes_that_need_it_and_no_run() {
    let mut fake = replacement(&[]);
    fake.uninstallable = Some(3);
    assert_eq!((fake.decide(), fake.runs), ((vec![], vec![0, 1, 2], vec![]), 1));
}

/// Change 0 is the new version, and forces 1 or 2, and in a later round 4. Change 3 stands apart.
fn upgrade(breaks: fn(&ChangeSet) -> bool) -> Fake {
    let mut fake = Fake::new(&[&[REQUIRED], &[REQUIRED, REQUIRED], &[REQUIRED], &[REQUIRED]], move |state| {
        let parts = [state.contains(0), state.contains(1) || state.contains(2), state.contains(4)];
        vec![test("t", 1..=4, (parts.contains(&!parts[0]) || breaks(state)).then_some(2))]
    });
    fake.is_found = |site, state| site != 3 || state.contains(1) || state.contains(2);
    fake.cast(Role::Forcing, &[0]).cast(Role::Forced, &[1, 2, 4])
}

#[test]
fn an_upgrade_stays_or_goes_whole_across_rounds() {
    assert_eq!(upgrade(|_| false).decide().0, [0, 1, 3, 4]);
    assert_eq!(upgrade(|state| state.contains(1)).decide().0, [0, 2, 3, 4]);
    assert_eq!(upgrade(|state| state.contains(4)).decide(), (vec![3], vec![0, 1, 2, 4], vec![]));
    assert_eq!(upgrade(|state| state.contains(3)).decide(), (vec![0, 1, 4], vec![3], vec![]));
}

#[test]
fn an_upgrade_goes_whole_when_the_guard_or_the_install_refuses_a_part() {
    for (spoilers, uninstallable, kept) in
        [(vec![1], None, vec![0, 2, 3, 4]), (vec![4], None, vec![3]), (vec![], Some(0), vec![3])]
    {
        let mut fake = Fake { spoilers, uninstallable, ..upgrade(|_| false) };
        assert_eq!(fake.decide().0, kept);
    }
}

#[test]
fn a_required_group_with_no_version_to_change_is_kept_whole_too() {
    for role in [Role::Forced, Role::Free] {
        let fake = Fake::new(&[&[REQUIRED][..]; 3], |_| vec![test("t", 1..=3, None)]);
        let mut fake = fake.cast(role, &[0, 1]);
        fake.catalog.entries[1].candidate.as_mut().unwrap().barred = Some("it edits a test");
        assert_eq!(fake.decide().0, [2]);
    }
}

#[test]
fn an_upgrade_is_not_made_while_a_finding_blocks_it() {
    let mut fake = upgrade(|_| false);
    fake.catalog.blocked.insert("v6".into(), "a.py:7: it is gone".into());
    assert_eq!(fake.decide(), (vec![3], vec![0, 1, 2, 4], vec![]));
}

proptest::proptest! {
    #![proptest_config(proptest::prelude::ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    /// Each test breaks when all of its sites are fixed. One more needs the guesses after the sites.
    #[test]
    fn any_suite_loses_no_test_no_innocent_fix_and_keeps_no_needless_guess(
        breakers in proptest::collection::vec(proptest::collection::vec(0..20_usize, 1..3), 0..5),
        needed in proptest::collection::btree_set(20..26_usize, 0..3),
    ) {
        let (sets, guesses) = (breakers.clone(), Vec::from_iter(needed.clone()));
        let suite = move |state: &ChangeSet| {
            let breaks = |set: &Vec<usize>| set.iter().all(|id| state.contains(*id)).then_some(26);
            let others = sets.iter().enumerate().map(|(number, set)| test(&format!("t{number}"), 1..=26, breaks(set)));
            let missing = guesses.iter().find(|id| !state.contains(**id)).map(|id| *id as u32 + 1);
            others.chain([test("all", 1..=26, None), test("red", 21..=26, missing)]).collect()
        };
        let (kept, ..) = Fake::new(&[vec![&[RISKY][..]; 20], vec![&[GUESS][..]; 6]].concat(), suite).decide();
        assert!(breakers.iter().all(|set| !set.iter().all(|id| kept.contains(id))));
        assert!((0..20).all(|id| kept.contains(&id) || breakers.concat().contains(&id)));
        assert!(kept.iter().filter(|id| **id >= 20).eq(&needed));
    }
}
