//! Keeps the fixes that nothing else speaks for, if they end a deprecation warning and lose no test.

use std::collections::{BTreeMap, BTreeSet};

use recoat_model::{Event, Observed, Status, SuiteOutcome, TestId, Warning};

use crate::catalog::{ChangeId, Place, Role, Site, Standing};
use crate::gate::Gate;
use crate::optional::Grounds;
use crate::trial::{Halt, Trial};

/// The deprecation warnings of one run, by path. A failing test's are left out, because a fix could end those
/// merely by making the test fail sooner.
pub struct Deprecations<'a>(BTreeMap<&'a str, BTreeMap<&'a Warning, Raisers<'a>>>);

/// `None` stands for code that ran outside any one test.
type Raisers<'a> = Vec<Option<&'a TestId>>;

impl<'a> Deprecations<'a> {
    pub fn of(outcome: &'a SuiteOutcome) -> Self {
        let passing = outcome.tests.iter().filter(|(_, test)| test.status == Status::Passed);
        let sources = passing.map(|(id, test)| (Some(id), &test.observed));
        let mut all = BTreeMap::<&str, BTreeMap<&Warning, Raisers>>::new();
        for (test, Observed { warnings, .. }) in sources.chain([(None, &outcome.shared_observed)]) {
            for warning in warnings.iter().filter(|warning| warning.is_deprecation) {
                all.entry(&warning.path).or_default().entry(warning).or_default().push(test);
            }
        }
        Self(all)
    }

    fn at(&self, place: &Place) -> Vec<(&'a Warning, &Raisers<'a>)> {
        let in_file = self.0.get(place.path.as_str()).into_iter().flatten();
        in_file
            .filter(|(warning, _)| place.statement.contains(&warning.line))
            .map(|(warning, raisers)| (*warning, raisers))
            .collect()
    }

    /// A warning of this place's statement that `later` lacks. To trade one warning for another ends nothing.
    pub fn ended(&self, place: &Place, later: &Deprecations) -> Option<&'a Warning> {
        let (before, after) = (self.at(place), later.at(place));
        let is_gone = |warning: &&Warning| after.iter().all(|(other, _)| other != warning);
        before.iter().map(|(warning, _)| *warning).find(is_gone).filter(|_| after.len() < before.len())
    }
}

impl<E> Gate<'_, E> {
    /// Tries one fix in each statement that raises a deprecation warning, and says whether there was any to try.
    pub(crate) fn end_warnings(&mut self) -> Result<bool, Halt<E>> {
        let best = self.record.outcome.clone();
        let raised = Deprecations::of(&best);
        if raised.0.is_empty() {
            return Ok(false);
        }
        self.trials.refresh(&self.record.state, false);
        let batch = self.fixes_at_warnings(&raised);
        if batch.is_empty() {
            return Ok(false);
        }
        self.trials.tell(Event::Step("Trying fixes where the tests raise warnings".into()));
        let state = self.admit(&self.record.state.clone(), &batch);
        let catalog = self.trials.catalog();
        self.record.tried_on_warnings.extend(batch.iter().map(|id| catalog.candidate(*id).key()));
        let places =
            batch.iter().flat_map(|id| &catalog.candidate(*id).sites).map(|site| &catalog.sites[*site].place);
        let raisers = places.flat_map(|place| raised.at(place)).flat_map(|(_, raisers)| raisers);
        let tests: Option<BTreeSet<TestId>> = raisers.map(|test| test.cloned()).collect();
        let tests = tests.map(Vec::from_iter);
        let outcome = match &tests {
            Some(tests) => self.run_untraced(&state, Trial::Only(tests))?.into(),
            None => self.run_plain(&state)?,
        };

        // A fix that breaks its test also ends the warning. It is convicted below, so that the report names the test.
        let (left, catalog) = (Deprecations::of(&outcome), self.trials.catalog());
        let mut ending = Vec::new();
        for id in batch.into_iter().filter(|id| state.contains(*id)) {
            let mut sites = catalog.candidate(id).sites.iter();
            if sites.any(|site| raised.ended(&catalog.sites[*site].place, &left).is_some()) {
                ending.push(id);
            }
        }
        if ending.is_empty() {
            return Ok(true);
        }
        let next = catalog.with(&self.record.state, &ending);
        let outcome = if next == state && tests.is_none() { outcome } else { self.run_plain(&next)? };
        self.confirm(next, outcome)?;
        self.keep_those_that_ended(&raised, &ending)?;
        Ok(true)
    }

    /// A fix may have seemed to end its warning only because its neighbour broke the test, so this goes by the
    /// confirmed state.
    fn keep_those_that_ended(&mut self, raised: &Deprecations, ids: &[ChangeId]) -> Result<(), Halt<E>> {
        let best = self.record.outcome.clone();
        let (left, catalog, mut idle) = (Deprecations::of(&best), self.trials.catalog(), Vec::new());
        for id in ids.iter().filter(|id| self.record.state.contains(**id)) {
            let mut sites = catalog.candidate(*id).sites.iter();
            match sites.find_map(|site| raised.ended(&catalog.sites[*site].place, &left)) {
                Some(warning) => _ = self.record.ended.insert(*id, warning.category.clone()),
                None => idle.push(*id),
            }
        }
        if idle.is_empty() {
            return Ok(());
        }
        let state = catalog.without(&self.record.state, &idle);
        let outcome = self.run_plain(&state)?;
        if self.lost(&outcome).is_empty() {
            self.promote(state, outcome);
        }
        Ok(())
    }

    /// No two are in one statement, so that it is clear which of them ended a warning.
    fn fixes_at_warnings(&self, raised: &Deprecations) -> Vec<ChangeId> {
        let (catalog, grounds) = (self.catalog(), self.grounds());
        let mut sites: Vec<&Site> = catalog.open.iter().map(|site| &catalog.sites[*site]).collect();
        sites.retain(|site| !site.is_guess && !raised.at(&site.place).is_empty());
        // A matter of style that happens to share the line has its turn last.
        sites.sort_by_key(|site| matches!(site.standing, Standing::Style | Standing::OffTopic));
        let (mut batch, mut state, mut taken) = (Vec::new(), self.record.state.clone(), BTreeSet::new());
        for site in sites {
            let warnings: Vec<&Warning> =
                raised.at(&site.place).into_iter().map(|(warning, _)| warning).collect();
            let fix = site.alternatives.iter().find(|id| self.may_try_on_warning(&grounds, raised, **id));
            if let Some(id) = fix.filter(|id| !batch.contains(*id))
                && warnings.iter().all(|warning| !taken.contains(warning))
                && catalog.add(&mut state, *id)
            {
                taken.extend(warnings);
                batch.push(*id);
            }
        }
        batch
    }

    fn may_try_on_warning(&self, grounds: &Grounds, raised: &Deprecations, id: ChangeId) -> bool {
        let (catalog, candidate) = (self.catalog(), self.catalog().candidate(id));
        let is_vouched_for = |site: &Site| {
            !matches!(site.standing, Standing::Borrowed | Standing::NotUpgraded)
                && (!raised.at(&site.place).is_empty() || grounds.executed.evaluated_site(site).is_some())
        };
        self.is_allowed(id)
            && candidate.role == Role::Free
            && candidate.required_group().is_none()
            && !self.record.tried_on_warnings.contains(&candidate.key())
            && candidate.sites.iter().all(|site| is_vouched_for(&catalog.sites[*site]))
            && grounds.obstacle(&self.record, candidate).is_none()
    }
}
