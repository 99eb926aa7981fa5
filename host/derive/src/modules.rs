//! Where a whole module went.

use std::collections::BTreeSet;

use recoat_packages::python::Form;
use recoat_table::{Change, names};

use crate::comparison::{is_private, offer};
use crate::likeness::name_score;
use crate::search::Search;

/// The old module only imported all of another.
const FORWARDER: u32 = 90;
const SAME_WORD: u32 = 50;
/// The most that a module gains by having the old one's names.
const SAME_MEMBERS: f64 = 40.0;
/// With a smaller share of those names, a module is another one.
const LEAST_SHARE: f64 = 0.3;
const PRIVATE_PENALTY: u32 = 15;
/// How many of the old module's names are looked for.
const MOST_WORDS: usize = 12;

impl Search<'_> {
    pub fn by_modules(&mut self) {
        let (versions, word) = (self.versions, self.word().to_owned());
        for star in versions.old.map(|old| old.outline(&self.name).stars.clone()).unwrap_or_default() {
            if self.own_words().is_empty() {
                self.move_module(&star, FORWARDER, "The old module only imported all of this one.");
            }
        }
        let mut modules = versions.library_modules(&self.name);
        modules.extend(versions.modules_of(&versions.offshoots(&self.name)));
        // A library's copy of another package gives way to that package, and `a.ext.b` to `a_b`.
        let tails = self.name.match_indices('.').map(|(at, _)| self.name[at + 1..].to_owned());
        modules.extend(tails.chain([format!("{}_{word}", names::root(&self.name))]));
        let words = self.own_words();
        for module in BTreeSet::from_iter(modules).iter().filter(|module| versions.new.has_module(module)) {
            let by_name = match name_score(&word, names::last(module)) {
                _ if names::last(module).trim_start_matches('_') == word
                    || module.ends_with(&format!("_{word}")) =>
                {
                    SAME_WORD
                }
                score if names::parent(module) == self.owner() => score / 2,
                _ => 0,
            };
            let spelled = || words.iter().filter(|word| versions.new.spells(module, word));
            let is_worth_reading = !words.is_empty() && 2 * spelled().count() > words.len();
            // A module that imports a name from another library has not taken it over.
            let has = |word: &&String| {
                let found = offer(versions.new, &format!("{module}.{word}"));
                found.is_some_and(|found| names::root(&found.defined) == names::root(module))
            };
            let share = if is_worth_reading {
                spelled().filter(has).count() as f64 / words.len() as f64
            } else {
                0.0
            };
            if share >= LEAST_SHARE && (by_name > 0 || words.len() > 1) {
                let score = by_name.max(SAME_WORD / 2) + (share * SAME_MEMBERS) as u32;
                self.move_module(module, score, "It has the old module's names.");
            } else if by_name > 0 && words.is_empty() {
                self.move_module(module, by_name, "Its name is like the old one.");
            }
        }
    }

    /// The public functions and classes that the old module itself defined.
    fn own_words(&self) -> Vec<String> {
        let outline = self.versions.old.map(|old| old.outline(&self.name)).unwrap_or_default();
        let own = outline
            .members("")
            .filter(|(word, found)| !is_private(word) && matches!(found.form, Form::Class | Form::Function));
        own.map(|(word, _)| word.to_owned()).take(MOST_WORDS).collect()
    }

    /// False if the new version has no such module.
    pub fn move_module(&mut self, module: &str, score: u32, reason: &str) -> bool {
        let is_found = self.versions.new.has_module(module) && !names::is_within(module, &self.name);
        if is_found {
            let score = score.saturating_sub(if is_private(module) { PRIVATE_PENALTY } else { 0 });
            self.guess(Change { to: vec![module.to_owned()], ..Change::default() }, score, reason);
        }
        is_found
    }
}
