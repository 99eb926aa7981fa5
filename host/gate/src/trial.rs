//! All that the gate can ask of the world: to look at a set of changes, and to run tests on it.

use std::collections::BTreeMap;
use std::time::Duration;

use recoat_model::{Event, MissingDependencies, SuiteOutcome, TestId};

use crate::catalog::{Catalog, ChangeSet, SiteId};

/// The code and its tests, as the gate can try them.
pub trait TrialRunner {
    /// Why the code or its tests could not be tried at all.
    type Error;

    fn catalog(&self) -> &Catalog;
    /// Makes the catalog's open sites those of `state`.
    fn refresh(&mut self, state: &ChangeSet, guesses: bool);
    /// For each of `paths` that the state spoils, the reason.
    fn guard(&mut self, state: &ChangeSet, paths: &[&str]) -> BTreeMap<String, String>;
    /// Gets the dependencies that the state needs, or says why it cannot have them.
    fn provide(&mut self, state: &ChangeSet) -> Result<Option<MissingDependencies>, Halt<Self::Error>>;
    fn run(&mut self, state: &ChangeSet, trial: Trial) -> Result<SuiteOutcome, Halt<Self::Error>>;
    /// The same without recording lines, which on many interpreters takes longer than the tests.
    fn run_untraced(&mut self, state: &ChangeSet, trial: Trial) -> Result<SuiteOutcome, Halt<Self::Error>>;
    /// How many guesses could be tried at once.
    fn width(&self) -> usize;
    /// Names the guesses that are likely to be tried next, each with its tests. No outcome depends on it.
    fn foresee(&mut self, guesses: &[(ChangeSet, Vec<TestId>)]);
    /// Runs tests with a probe at each of these sites, which are sorted and open in `state`. A probe has its site's id. There is no
    /// run if none of the sites can take one.
    fn probe(
        &mut self,
        state: &ChangeSet,
        sites: &[SiteId],
        trial: Trial,
    ) -> Result<SuiteOutcome, Halt<Self::Error>>;
    /// Whether some tests can be run without the rest, and lines are known for each.
    fn can_select(&self) -> bool;
    /// The time since the migration began.
    fn elapsed(&self) -> Duration;
    fn tell(&self, event: Event);
}

#[derive(Clone, Copy)]
pub enum Trial<'a> {
    Whole,
    Only(&'a [TestId]),
    /// Like `Only`, but a hang gets little patience and ends the run.
    Guess(&'a [TestId]),
}

/// Why the gate cannot go on.
pub enum Halt<E> {
    /// By the user or the clock.
    Stopped,
    Failed(E),
}
