//! Goes round from failures to gaps, rows and runs of the tests, until nothing new is learnt.
//!
//! Say that no test imports, since `from acme import dial, Map` fails.
//!
//! 1. The error names `dial`. Its old version only called `acme.connect`, so that row is made at all its sites.
//!    The import now fails on `Map`. That is no further, but the row is trusted, so it stays for the time being.
//! 2. `Map` gets two rows, by their like names. Each is run on a sample of the failing tests, and the one under which
//!    most pass goes to the whole suite.
//! 3. Nothing more is found, so each step must now be confirmed. If no passing test ran a use of `Map`'s successor,
//!    that row is banned, the state goes back to before it, and the other has its turn.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use recoat_derive::{Gap, table};
use recoat_gate::{ChangeId, Checkpoint, Gain, Gate, Halt, Limits, Place, Progress, Record, Site};
use recoat_model::{DERIVED, Event, SuiteOutcome};
use recoat_table::names;

use crate::attempts::{Attempt, Proposer, holds_any};
use crate::code::Code;
use crate::project::{Project, Receivers};
use crate::step::Step;
use crate::trouble::Trouble;
use crate::{failures, suspects};

/// How many attempts at one trouble are compared.
const RIVALS: usize = 6;
/// A row can match its own result, and each turn can look like a change. This ends that.
const MOST_STEPS: usize = 200;
/// How often one attempt may be kept for only changing an error.
const MOST_REPEATS: usize = 2;
/// How many steps in a row may be kept for that.
const MOST_DRIFTS: usize = 6;

#[derive(Default)]
pub struct Mender {
    pub(crate) proposer: Proposer,
    pub(crate) steps: Vec<Step>,
    pub(crate) code: Code,
    /// By the keys of a trouble and an attempt, those that did nothing for it.
    useless: HashSet<(String, String)>,
    /// The attempts that were kept for a time and never confirmed.
    banned: HashSet<String>,
    /// The steps since a test last got further.
    drifts: usize,
}

/// One call's hold on the project and the gate.
struct Round<'a, P> {
    mender: &'a mut Mender,
    project: &'a mut P,
    record: &'a mut Record,
    limits: Limits,
}

impl Mender {
    pub fn new(reference: &SuiteOutcome) -> Self {
        let warnings = reference.observed().flat_map(|observed| &observed.warnings);
        let deprecations: BTreeSet<_> = warnings.filter(|warning| warning.is_deprecation).cloned().collect();
        let mut mender = Self::default();
        mender.proposer.warnings = deprecations.into_iter().collect();
        mender
    }

    /// Goes on from the best state. Even if it is halted, that state holds only confirmed steps afterwards.
    pub fn mend<P: Project>(
        &mut self,
        project: &mut P,
        record: &mut Record,
        limits: Limits,
    ) -> Result<(), Halt<P::Error>> {
        let settled = self.steps.len();
        let mut round = Round { mender: self, project, record, limits };
        let done = round.search(settled);
        while round.withdraw_unconfirmed(settled) {}
        done
    }
}

impl<P: Project> Round<'_, P> {
    fn with_gate<T>(&mut self, work: impl FnOnce(&mut Gate<P::Error>) -> T) -> T {
        let mut gate = Gate::new(&mut *self.project, self.limits);
        gate.record = std::mem::take(self.record);
        let result = work(&mut gate);
        *self.record = gate.record;
        result
    }

    fn search(&mut self, settled: usize) -> Result<(), Halt<P::Error>> {
        for _ in 0..MOST_STEPS {
            if !self.take_step()? && !self.withdraw_unconfirmed(settled) {
                break;
            }
        }
        Ok(())
    }

    /// Goes back to before the last step that the tests have not confirmed, and says whether there was one.
    fn withdraw_unconfirmed(&mut self, settled: usize) -> bool {
        let now = self.with_gate(|gate| gate.checkpoint());
        let (weave, steps) = (self.project.weave(), &mut self.mender.steps);
        let Some(index) = (settled..steps.len()).rfind(|index| !steps[*index].is_confirmed(weave, &now))
        else {
            return false;
        };
        let Step { attempt, before, .. } = steps.split_off(index).swap_remove(0);
        self.mender.banned.insert(attempt.key());
        self.with_gate(|gate| gate.go_back(before));
        true
    }

    /// Says whether the best state has changed.
    fn take_step(&mut self) -> Result<bool, Halt<P::Error>> {
        if self.record.is_restored() {
            return Ok(false);
        }
        let (scope, files) = (self.project.scope().to_vec(), Arc::clone(&self.project.weave().files));
        self.mender.code.update(self.project.weave(), &scope, &self.record.state, &self.record.outcome);
        for trouble in failures::troubles(self.record, &self.mender.code, &files.packages) {
            if self.treat(&trouble)? {
                return Ok(true);
            }
        }
        let Mender { code, proposer, .. } = &*self.mender;
        for mut trouble in suspects::troubles(self.record, code, &files.packages, &proposer.warnings) {
            // A suspect that did nothing may have been hidden behind an error that has since gone.
            trouble.key += &self.mender.steps.len().to_string();
            if self.treat(&trouble)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn treat(&mut self, trouble: &Trouble) -> Result<bool, Halt<P::Error>> {
        let Mender { proposer, code, useless, banned, .. } = &mut *self.mender;
        let mut attempts = proposer.attempts(self.project, code, trouble);
        let key = |attempt: &Attempt| (trouble.key.clone(), attempt.key());
        attempts.retain(|attempt| !banned.contains(&attempt.key()) && !useless.contains(&key(attempt)));
        // One name gets one successor, so a row that is in force elsewhere goes first.
        let kept: Vec<String> = self.mender.steps.iter().map(|step| step.attempt.key()).collect();
        attempts.sort_by_key(|attempt| !kept.contains(&attempt.key()));

        let merit = |gain: &Gain| (gain.passed, gain.best >= Progress::Further);
        let mut best: Option<(Step, Gain)> = None;
        let mut rivals = 0;
        for attempt in attempts {
            let is_settled = best.as_ref().is_some_and(|(step, gain)| {
                let outranks = kept.contains(&step.attempt.key())
                    || (step.attempt.is_trusted() && !attempt.is_trusted());
                gain.is_complete
                    || step.attempt.eclipses(&attempt)
                    || (outranks && gain.best >= Progress::Further)
            });
            if is_settled || rivals == RIVALS || !self.with_gate(|gate| gate.may_weigh()) {
                break;
            }
            let step = self.weave_in(attempt, trouble);
            // Two guesses can undo each other for ever, each with another error.
            let repeats = kept.iter().filter(|key| **key == step.attempt.key()).count();
            let may_drift = repeats < MOST_REPEATS && self.mender.drifts < MOST_DRIFTS;
            let least = if may_drift { Progress::Sideways } else { Progress::Further };
            rivals += usize::from(!step.changes.is_empty());
            match self.with_gate(|gate| gate.weigh(&step.changes, &step.tests))? {
                Some(gain) if gain.best >= least => {
                    if best.as_ref().is_none_or(|(_, other)| merit(&gain) > merit(other)) {
                        best = Some((step, gain));
                    }
                }
                _ => _ = self.mender.useless.insert(key(&step.attempt)),
            }
        }
        let Some((step, gain)) = best else { return Ok(false) };
        self.mender.drifts = if gain.best >= Progress::Further { 0 } else { self.mender.drifts + 1 };
        self.with_gate(|gate| gate.adopt(gain))?;
        if self.record.state == step.before.state {
            // All of it cost a test, so its rivals get another turn.
            self.mender.useless.insert(key(&step.attempt));
            return self.treat(trouble);
        }
        self.mender.steps.push(step);
        Ok(true)
    }

    /// Adds an attempt's fixes to the catalog, and chooses those to try.
    fn weave_in(&mut self, attempt: Attempt, trouble: &Trouble) -> Step {
        let before: Checkpoint = self.with_gate(|gate| gate.checkpoint());
        let sites = match &attempt {
            Attempt::Repair(repair) => {
                self.project.tell(Event::Step(format!("Trying a fix for {}", repair.subject)));
                self.project.offer_finding(&before.state, repair.finding.clone())
            }
            Attempt::Rows { package, rows, lead } => {
                self.project.tell(Event::Step(format!("Trying a fix for {}", lead.gaps[0])));
                let receivers = Receivers {
                    class: names::parent(&lead.gaps[0].name()).to_owned(),
                    places: lead.receivers.clone(),
                };
                self.project.offer_table(&before.state, &table(DERIVED, package, rows), &receivers)
            }
        };
        let catalog = self.project.catalog();
        let is_wanted = |site: &Site, id: ChangeId| {
            let candidate = catalog.candidate(id);
            let Attempt::Rows { rows, lead, .. } = &attempt else { return true };
            let is_where_it_showed = candidate.places.iter().any(|place| holds_any(&lead.lines, place));
            // A call whose arguments were moved looks as it did before.
            let repeats = rows.iter().any(|row| row.change.keeps_name() && row.change.moves_arguments());
            candidate.barred.is_none()
                && (candidate.required || is_where_it_showed)
                && !(repeats && self.has_fixed(&attempt, site))
        };
        let choice = |site: &Site| site.alternatives.iter().copied().find(|id| is_wanted(site, *id));
        let mut changes: Vec<ChangeId> =
            sites.iter().filter_map(|site| choice(&catalog.sites[*site])).collect();
        changes.sort_by_key(|id| (catalog.candidate(*id).width, *id));
        changes.dedup();
        self.project.log(&format!(
            "{} of {} sites get a fix from\n{}",
            changes.len(),
            sites.len(),
            attempt.key()
        ));
        let uses = self.uses_of(&attempt, &before);
        Step { attempt, sites, changes, uses, tests: trouble.tests.clone(), before }
    }

    fn uses_of(&mut self, attempt: &Attempt, before: &Checkpoint) -> Vec<Place> {
        let Attempt::Rows { rows, .. } = attempt else { return Vec::new() };
        let (code, weave, mut uses) = (&self.mender.code, self.project.weave(), Vec::new());
        let doubted = rows.iter().min_by_key(|row| row.score).map(|row| &row.gap);
        let Some(Gap::Name(name)) = doubted.filter(|_| !attempt.is_trusted()) else { return uses };
        for file in code.files.values() {
            let view = weave.view(&file.path, &before.state);
            let words = file.nodes().filter(|node| node.kind() == "identifier");
            for word in words.filter(|word| code.outside_names(file, *word).contains(name)) {
                uses.push(weave.place(&file.path, &view, file.document.evidence(word.span())));
            }
        }
        uses
    }

    fn has_fixed(&self, attempt: &Attempt, site: &Site) -> bool {
        let catalog = self.project.catalog();
        let same = self.mender.steps.iter().filter(|step| step.attempt.key() == attempt.key());
        let kept = same.flat_map(|step| &step.changes).filter(|id| self.record.state.contains(**id));
        kept.flat_map(|id| &catalog.candidate(*id).places)
            .any(|place| place.path == site.place.path && place.statement.contains(&site.line))
    }
}
