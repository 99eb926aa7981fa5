//! Looks for the guesses and alternatives that take failing tests further.
//!
//! Failures are grouped by cause. The likeliest untried move for the weightiest group is run on a
//! few of its tests, and kept if they get further and no test that runs it is lost. Only
//! [`Gate::confirm`] makes such a state the best one.
//!
//! Take a port in which `test_mean` and `test_median` both end in a `TypeError` at `stats.py:12`, where a list is
//! indexed by `len(values) / 2`, and `test_header` fails elsewhere.
//!
//! 1. The first two share a signature, so they form a group of weight 2, which goes before the other.
//! 2. The ranking puts `//` at line 12 first, since the failure was raised there. It is run on the group's two
//!    judges, and both pass.
//! 3. The judges are run once without it, as a control, in case they pass merely by running alone. They fail.
//! 4. A sample of the passing tests that run line 12 still pass, so the move is kept, and the groups are formed anew.
//! 5. For `test_header`, `b"..."` only changes the error. That move is not kept, but is offered again in a chain with
//!    the likeliest moves for the new error.
//! 6. The whole suite confirms where the search ends, and pruning then drops each guess that no test needs.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use recoat_model::{Event, Grade, Status, SuiteOutcome, TestId, TestOutcome};

use crate::catalog::{ChangeId, ChangeSet, Key};
use crate::evidence::{Executed, reaches};
use crate::failure::{Progress, Signature, progress};
use crate::gate::Gate;
use crate::rank::{Move, Scene};
use crate::trial::{Halt, Trial};

/// How many tests of a group judge a move, and how many others are run before it is kept.
const JUDGES: usize = 2;
const SAMPLE: usize = 30;
/// How many moves may be chained when each only changes the failure.
const DEPTH: usize = 3;
/// How much less likely its rivals must be before a move that only gets further is kept.
const PATIENCE: f64 = 0.6;
/// The whole suite confirms this many kept moves at a time, and only so often before the end.
const MOVES_PER_CONFIRMATION: usize = 20;
const CONFIRMATIONS: u32 = 8;
/// The share of the budget for finding guesses. The rest is for dropping needless ones.
const SHARE: f64 = 0.8;
const WEIGHT_OF_A_LOST_TEST: f64 = 100.0;
/// How many tests a module that does not import is taken to hold, when no reference run has counted them.
const WEIGHT_OF_A_MODULE: f64 = 20.0;

/// Failing tests with one signature.
struct Group {
    signature: Signature,
    /// Those that run the least come first.
    tests: Vec<TestId>,
    weight: f64,
    /// Best last.
    moves: Vec<Move>,
}

impl Group {
    fn promise(&self, next: &Move) -> f64 {
        next.chance * self.weight.sqrt()
    }

    /// The tests to run again when what is known of the judges is stale.
    fn refreshers(&self) -> Vec<TestId> {
        [spread(&self.tests, SAMPLE * 2), spread(&self.tests, JUDGES)].concat()
    }
}

struct Search<'g, 'a, E> {
    gate: &'g mut Gate<'a, E>,
    state: ChangeSet,
    /// The latest known of each test.
    outcome: SuiteOutcome,
    /// Failing tests that a kept move may have changed since they last ran.
    stale: BTreeSet<TestId>,
    offered: Vec<ChangeId>,
    executed: Executed,
    /// The moves that earlier tries suggested.
    pending: BTreeMap<Signature, Vec<Move>>,
    /// The judges that have been run by themselves.
    controlled: HashSet<(Signature, Vec<TestId>)>,
    unconfirmed: usize,
}

impl<E> Gate<'_, E> {
    /// Goes on from a state that may have lost tests, and confirms where it ends.
    pub(super) fn search(
        &mut self,
        mut state: ChangeSet,
        mut outcome: Rc<SuiteOutcome>,
    ) -> Result<(), Halt<E>> {
        if self.lost(&outcome).is_empty() {
            self.confirm(state.clone(), Rc::clone(&outcome))?;
        }
        let mut retried = false;
        loop {
            let start = state.clone();
            let mut search = Search {
                gate: self,
                state,
                outcome: (*outcome).clone(),
                stale: BTreeSet::new(),
                offered: Vec::new(),
                executed: Executed::default(),
                pending: BTreeMap::new(),
                controlled: HashSet::new(),
                unconfirmed: 0,
            };
            search.run()?;
            let (end, moved) = (search.state.clone(), search.state != start);
            if moved {
                self.trials.tell(Event::Step("Confirming with the whole suite".into()));
                self.record.spent.confirmations += 1;
                outcome = self.run_whole(&end)?;
            }
            self.confirm(end, outcome)?;
            (state, outcome) = (self.record.state.clone(), Rc::clone(&self.record.outcome));
            if !moved || self.record.spent.confirmations >= CONFIRMATIONS + 3 {
                // A move that failed early on may work beside those kept since.
                if std::mem::replace(&mut retried, true) || self.record.helped.is_empty() {
                    return Ok(());
                }
                self.record.spent.tried.clear();
            }
        }
    }

    /// Whether `share` of the search's budget is left, and time to confirm the result.
    pub(super) fn has_budget(&self, share: f64) -> bool {
        let reserve = self.record.whole_time * 4;
        self.record.spent.time < self.limits.search_time.mul_f64(share)
            && f64::from(self.record.spent.runs) < f64::from(self.limits.search_runs) * share
            && self.limits.max_time.is_none_or(|limit| self.trials.elapsed() + reserve < limit.mul_f64(share))
    }

    pub(super) fn run_guess(&mut self, state: &ChangeSet, tests: &[TestId]) -> Result<SuiteOutcome, Halt<E>> {
        self.record.spent.runs += 1;
        self.run(state, Trial::Guess(tests))
    }
}

impl<E> Search<'_, '_, E> {
    fn run(&mut self) -> Result<(), Halt<E>> {
        let mut groups = self.groups();
        let mut last = self.gate.trials.elapsed();
        loop {
            let now = self.gate.trials.elapsed();
            let waited = std::mem::take(&mut self.gate.record.spent.advice.waited);
            self.gate.record.spent.time += (now - std::mem::replace(&mut last, now)).saturating_sub(waited);
            self.foresee(&groups);
            let open =
                groups.iter_mut().filter_map(|group| Some((group.promise(group.moves.last()?), group)));
            let Some((_, group)) = open.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Ok(()) };
            if !self.gate.has_budget(SHARE) {
                self.gate.record.spent.ran_out = true;
                return Ok(());
            }
            let is_due = self.unconfirmed >= MOVES_PER_CONFIRMATION
                && self.gate.record.spent.confirmations < CONFIRMATIONS;
            if is_due && self.gate.lost(&self.outcome).is_empty() {
                return Ok(());
            }
            if self.step(group)? {
                groups = self.groups();
            }
        }
    }

    /// Most moves fail, and then the next ones come in the order that they have now.
    fn foresee(&mut self, groups: &[Group]) {
        let width = self.gate.trials.width();
        if width == 1 {
            return;
        }
        let mut due: Vec<(&Group, &Move)> = Vec::new();
        for group in groups.iter().rev() {
            due.extend(group.moves.iter().rev().take(width + 1).map(|next| (group, next)));
        }
        due.sort_by(|(one, first), (other, second)| other.promise(second).total_cmp(&one.promise(first)));
        let guess = |(group, next): (&Group, &Move)| {
            let judges = spread(&group.tests, JUDGES);
            if judges.iter().any(|id| self.stale.contains(id)) {
                return Some((self.state.clone(), group.refreshers()));
            }
            let is_new = !self.gate.record.spent.tried.contains(&self.key(&group.signature, next));
            Some((self.gate.catalog().swapped(&self.state, &next.changes).filter(|_| is_new)?, judges))
        };
        let guesses = due.into_iter().filter_map(guess).take(width + 1).collect();
        self.gate.foresee(&self.state, guesses);
    }

    fn groups(&mut self) -> Vec<Group> {
        let gate = &*self.gate;
        let mut by_signature = BTreeMap::<Signature, Vec<(&TestId, &TestOutcome)>>::new();
        for (id, test) in self.outcome.tests.iter().filter(|(id, test)| weight(gate, id, test) > 0.0) {
            if let Some(failure) = &test.failure {
                by_signature.entry(Signature::of(failure)).or_default().push((id, test));
            }
        }
        if by_signature.is_empty() {
            return Vec::new();
        }
        let mut groups: Vec<Group> = Vec::new();
        for (signature, mut tests) in by_signature {
            tests.sort_by_key(|(id, test)| {
                (self.stale.contains(*id), test.lines.values().map(BTreeSet::len).sum::<usize>())
            });
            let weight = tests.iter().map(|(id, test)| weight(gate, id, test)).sum();
            groups.push(Group {
                signature,
                tests: tests.into_iter().map(|(id, _)| id.clone()).collect(),
                weight,
                moves: Vec::new(),
            });
        }
        let failing: usize = groups.iter().map(|group| group.tests.len()).sum();
        gate.trials.tell(Event::Step(format!(
            "Searching: {failing} failing, {} causes, {} runs so far",
            groups.len(),
            gate.record.spent.runs
        )));

        self.gate.trials.refresh(&self.state, true);
        let catalog = self.gate.catalog();
        let fixed = catalog.in_force(&self.state).flat_map(|id| &catalog.candidate(id).sites);
        let sites: BTreeSet<usize> = catalog.open.iter().chain(fixed).copied().collect();
        let mut offered: Vec<ChangeId> =
            sites.into_iter().flat_map(|site| catalog.sites[site].alternatives.clone()).collect();
        offered.sort_unstable();
        offered.dedup();
        offered.retain(|id| {
            let candidate = catalog.candidate(*id);
            let changes_behaviour = candidate.grade > Grade::Safe || candidate.required;
            changes_behaviour && !self.state.contains(*id) && self.gate.is_allowed(*id)
        });
        self.offered = offered;
        self.executed = Executed::new(&self.outcome, &self.gate.record.flaky, self.gate.trials.can_select());
        for group in &mut groups {
            let pending = self.pending.get(&group.signature).into_iter().flatten();
            let pending =
                pending.filter(|step| !step.changes.iter().any(|id| self.state.contains(*id))).cloned();
            group.moves = pending.chain(self.moves(&self.outcome.tests[&group.tests[0]])).collect();
            group
                .moves
                .retain(|step| !self.gate.record.spent.tried.contains(&self.key(&group.signature, step)));
            group.moves.reverse();
            group.moves.sort_by(|a, b| a.chance.total_cmp(&b.chance));
        }
        groups
    }

    fn moves(&self, test: &TestOutcome) -> Vec<Move> {
        let Self { offered, executed, outcome, .. } = self;
        Scene { catalog: self.gate.catalog(), offered, executed, shared_lines: &outcome.shared_lines }
            .moves(test)
    }

    fn key(&self, signature: &Signature, next: &Move) -> (Signature, Vec<Key>, bool) {
        (signature.clone(), self.gate.keys(next), next.is_second_chance)
    }

    /// Tries the group's next move, and says whether the groups must be formed anew.
    fn step(&mut self, group: &mut Group) -> Result<bool, Halt<E>> {
        let judges: Vec<TestId> = spread(&group.tests, JUDGES);
        if judges.iter().any(|id| self.stale.contains(id)) {
            let due = group.refreshers();
            let fresh = self.gate.run_guess(&self.state, &due)?;
            self.absorb(&due, fresh);
            return Ok(true);
        }
        let next = match &self.outcome.tests[&judges[0]].failure {
            Some(failure) => self.gate.pick(&mut group.moves, &judges[0], failure),
            None => group.moves.pop(),
        };
        let Some(next) = next else { return Ok(false) };
        if !self.gate.record.spent.tried.insert(self.key(&group.signature, &next)) {
            return Ok(false);
        }
        let Some(state) = self.apply(&next.changes) else { return Ok(false) };
        let trial = self.gate.run_guess(&state, &judges)?;
        let verdicts: Vec<Progress> = judges.iter().map(|id| self.judge(id, &trial)).collect();
        let best = verdicts.iter().copied().max().unwrap_or(Progress::Same);
        if best < Progress::Sideways || (best < Progress::Ahead && verdicts.contains(&Progress::Worse)) {
            return Ok(false);
        }
        // Alone, a test may do better than it did after the others, with no change at all.
        if self.controlled.insert((group.signature.clone(), judges.clone())) && self.gate.trials.can_select()
        {
            let control = self.gate.run_guess(&self.state, &judges)?;
            if judges.iter().any(|id| self.judge(id, &control) >= Progress::Sideways) {
                // The move has yet to be judged against what the tests really do without it.
                let key = self.key(&group.signature, &next);
                self.gate.record.spent.tried.remove(&key);
                self.absorb(&judges, control);
                return Ok(true);
            }
        }

        let with = |least| {
            judges
                .iter()
                .zip(&verdicts)
                .filter(move |(_, verdict)| **verdict >= least)
                .map(|(id, _)| id.clone())
        };
        if best >= Progress::Ahead || (best == Progress::Further && next.is_second_chance) {
            match self.keep(state, &next.changes, with(Progress::Further).collect(), group, trial)? {
                None => return Ok(true),
                Some(obstacle) => self.follow_up(group, &next, &obstacle, 1.0, 8),
            }
        } else if let Some(obstacle) = with(best).find_map(|id| trial.tests.get(&id)) {
            let is_further = best == Progress::Further;
            self.follow_up(
                group,
                &next,
                obstacle,
                if is_further { next.chance } else { next.chance.sqrt() * 0.5 },
                3,
            );
            if is_further {
                // It is kept only if its rivals do no better.
                self.offer(group, Move { chance: next.chance * PATIENCE, is_second_chance: true, ..next });
            }
        }
        Ok(false)
    }

    /// The move may be right, and only need another beside it.
    fn follow_up(
        &mut self,
        group: &mut Group,
        first: &Move,
        obstacle: &TestOutcome,
        trust: f64,
        count: usize,
    ) {
        let entries = &self.gate.catalog().entries;
        let is_new = |id: &ChangeId| {
            first.changes.iter().all(|old| old != id && !entries[*old].conflicts.contains(id))
        };
        let mut seconds = if first.depth < DEPTH { self.moves(obstacle) } else { Vec::new() };
        seconds.retain(|second| second.changes.iter().all(is_new));
        for second in seconds.into_iter().take(count) {
            let changes = [first.changes.clone(), second.changes].concat();
            self.offer(group, Move { depth: first.depth + 1, ..Move::new(changes, trust * second.chance) });
        }
    }

    fn offer(&mut self, group: &mut Group, next: Move) {
        group.moves.insert(group.moves.partition_point(|other| other.chance <= next.chance), next.clone());
        self.pending.entry(group.signature.clone()).or_default().push(next);
    }

    /// The present state with a move, if that fits and passes the guard.
    fn apply(&mut self, changes: &[ChangeId]) -> Option<ChangeSet> {
        let catalog = self.gate.catalog();
        let mut state = catalog.swapped(&self.state, changes)?;
        let is_unfixed = |id: ChangeId| {
            catalog.candidate(id).sites.iter().any(|site| catalog.chosen(&state, *site).is_none())
        };
        // A fix that was built on the one swapped out has to be made again.
        if catalog.in_force(&self.state).any(|id| !state.contains(id) && is_unfixed(id)) {
            state = self.gate.apply_to_fixpoint(state, None);
        }
        self.gate.guard(&state, changes).is_empty().then_some(state)
    }

    fn judge(&self, id: &TestId, trial: &SuiteOutcome) -> Progress {
        let old = &self.outcome.tests[id];
        match trial.tests.get(id) {
            Some(new) => progress(old, new),
            None if old.is_broken_module()
                && trial
                    .tests
                    .values()
                    .any(|new| !new.is_broken_module() && (old.path.is_none() || new.path == old.path)) =>
            {
                Progress::Ahead
            }
            None => Progress::Worse,
        }
    }

    /// Makes `state` the present one, unless it costs a test, whose outcome is then returned.
    fn keep(
        &mut self,
        state: ChangeSet,
        changes: &[ChangeId],
        helped: Vec<TestId>,
        group: &Group,
        trial: SuiteOutcome,
    ) -> Result<Option<TestOutcome>, Halt<E>> {
        let passing = self.gate.reached_by(&self.outcome, changes, Status::Passed);
        let failing = self.gate.reached_by(&self.outcome, changes, Status::Failed);
        let mut others = [spread(&passing, SAMPLE), spread(&group.tests, SAMPLE)].concat();
        others.retain(|id| !helped.contains(id));
        let is_known = others.is_empty() || !self.gate.trials.can_select();
        let check = if is_known { trial.clone() } else { self.gate.run_guess(&state, &others)? };
        let mut lost = others.iter().filter(|id| self.outcome.passed(id) && !check.passed(id));
        if let Some(id) = lost.find(|id| check.complete || check.tests.contains_key(*id)) {
            let vanished = || TestOutcome { failure: None, ..self.outcome.tests[id].clone() };
            let cause =
                check.tests.get(id).or_else(|| check.tests.values().find(|test| test.is_broken_module()));
            return Ok(Some(cause.cloned().unwrap_or_else(vanished)));
        }
        if !check.complete {
            return Ok(check
                .tests
                .into_values()
                .rfind(|test| test.failure.is_some())
                .or(Some(self.outcome.tests[&helped[0]].clone())));
        }
        for id in changes.iter().filter(|id| state.contains(**id)) {
            let (candidate, catalog) = (self.gate.catalog().candidate(*id), self.gate.catalog());
            let site = &catalog.sites[candidate.sites[0]];
            let note =
                format!("{} at {}:{} helps {}", candidate.title, site.place.path, site.line, helped[0]);
            self.gate.trials.tell(Event::Log {
                plugin: site.rule.clone(),
                path: site.place.path.clone(),
                text: note,
            });
            self.gate.record.helped.insert(*id, helped.clone());
        }
        self.state = state;
        self.unconfirmed += 1;
        self.stale.extend(failing);
        self.absorb(&helped, trial);
        self.absorb(&others, check);
        Ok(None)
    }

    /// Takes in a run of `asked` on the present state.
    fn absorb(&mut self, asked: &[TestId], fresh: SuiteOutcome) {
        for id in asked {
            self.stale.remove(id);
            // A module that now imports is replaced by its tests.
            if fresh.complete && self.outcome.tests.get(id).is_some_and(TestOutcome::is_broken_module) {
                self.outcome.tests.remove(id);
            }
        }
        for (path, lines) in fresh.shared_lines {
            self.outcome.shared_lines.entry(path).or_default().extend(lines);
        }
        for (id, test) in fresh.tests {
            self.stale.remove(&id);
            self.outcome.tests.insert(id, test);
        }
    }
}

impl<E> Gate<'_, E> {
    /// The tests of one status that may feel these changes.
    pub(super) fn reached_by(
        &self,
        outcome: &SuiteOutcome,
        changes: &[ChangeId],
        status: Status,
    ) -> Vec<TestId> {
        let places: Vec<_> = changes.iter().flat_map(|id| &self.catalog().candidate(*id).places).collect();
        let on_import = places.iter().any(|place| reaches(&outcome.shared_lines, place));
        let feels = |test: &TestOutcome| {
            on_import || test.lines.is_empty() || places.iter().any(|place| reaches(&test.lines, place))
        };
        let tests = outcome
            .tests
            .iter()
            .filter(|(id, test)| test.status == status && !self.record.flaky.contains_key(*id));
        tests.filter(|(_, test)| feels(test)).map(|(id, _)| id.clone()).collect()
    }
}

/// How many tests hang on a failure. One that the best state passes counts for much more.
fn weight<E>(gate: &Gate<E>, id: &TestId, test: &TestOutcome) -> f64 {
    match &gate.record.wanted {
        _ if test.status != Status::Failed || gate.record.flaky.contains_key(id) => 0.0,
        _ if gate.record.outcome.passed(id) => WEIGHT_OF_A_LOST_TEST,
        Some(_) if test.is_broken_module() => gate.record.held_back_by(id, test).max(1) as f64,
        None if test.is_broken_module() => WEIGHT_OF_A_MODULE,
        _ => gate.record.held_back_by(id, test) as f64,
    }
}

/// At most `count` items, from the first on at even steps.
pub(super) fn spread(items: &[TestId], count: usize) -> Vec<TestId> {
    items.iter().step_by(items.len().div_ceil(count).max(1)).cloned().collect()
}
