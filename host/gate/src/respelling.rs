//! Follows the cases of a parametrised test whose ids the reference run spelled in another way.
//!
//! A new pytest numbers equal parameters differently, and a new library or Python may give a parameter another `str`.
//! If just as many cases of a function have gone as have appeared, they are the same cases.

use std::collections::{BTreeMap, BTreeSet};

use recoat_model::{SuiteOutcome, TestId};

#[derive(Default)]
pub struct Respelling {
    /// Every test of the reference run, whether or not it passed, under its latest id.
    known: BTreeSet<TestId>,
    /// The former ids of the tests that ought to pass. A run on the reference still has these.
    pub(crate) former: BTreeSet<TestId>,
}

impl Respelling {
    pub fn new(reference: &SuiteOutcome) -> Self {
        Self { known: reference.tests.keys().cloned().collect(), former: BTreeSet::new() }
    }

    /// Gives `wanted` the ids that its tests have in `outcome`. Passes are paired first, so a test is lost exactly when
    /// fewer of them pass.
    pub fn follow(&mut self, wanted: &mut BTreeSet<TestId>, outcome: &SuiteOutcome) {
        let gone = by_function(self.known.iter().filter(|id| !outcome.tests.contains_key(*id)));
        let mut appeared = by_function(outcome.tests.keys().filter(|id| !self.known.contains(*id)));
        for (function, mut old) in gone {
            let Some(mut new) = appeared.remove(&function).filter(|new| new.len() == old.len()) else {
                continue;
            };
            old.sort_by_key(|id| !wanted.contains(id));
            new.sort_by_key(|id| !outcome.passed(id));
            for (old, new) in old.into_iter().zip(new) {
                self.known.remove(&old);
                self.known.insert(new.clone());
                if wanted.remove(&old) {
                    self.former.insert(old);
                    wanted.insert(new);
                }
            }
        }
    }
}

fn by_function<'a>(ids: impl Iterator<Item = &'a TestId>) -> BTreeMap<String, Vec<TestId>> {
    let mut cases = BTreeMap::<String, Vec<TestId>>::new();
    for id in ids {
        // A path may hold a bracket too.
        let name = id.find("::").unwrap_or(id.len());
        if let Some(bracket) = id[name..].find('[') {
            cases.entry(id[..name + bracket].to_owned()).or_default().push(id.clone());
        }
    }
    cases
}
