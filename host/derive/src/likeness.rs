//! Successors that look like what went: by their name, or by their body.
//!
//! A candidate gets the better of its two scores, and a fifth of the other. So `fetchAll` for `fetch_all` gets 78
//! for its name, and with half of the old body's words, which alone give 50, it gets 88.

use std::collections::BTreeSet;

use recoat_packages::python::{Definition, Form, Term};
use recoat_table::{Kind, names};

use crate::comparison::{Presence, definition, is_private};
use crate::prose::spells;
use crate::search::Search;

/// The same letters, apart from case and underscores.
const RESPELLED: u32 = 78;
/// The same words, apart from their order and from one such as `get`.
const REWORDED: u32 = 62;
/// What wholly alike names and bodies would get. Less alike ones get their share.
const NEAR_NAME: f64 = 50.0;
const SAME_BODY: f64 = 84.0;
const LEAST_NAME_LIKENESS: f64 = 0.5;
const LEAST_BODY_LIKENESS: f64 = 0.45;
/// A successor as a rule comes with the version that drops the old name, or shortly before.
const NEW_BONUS: u32 = 6;
const SAME_VALUE_BONUS: u32 = 30;
/// The old code called it, or the one inherited from the other.
const BUILT_ON_BONUS: u32 = 16;
/// A member of a class that has the old constant's value and a like name.
const IN_ENUMERATION: u32 = 80;
const OTHER_FORM_PENALTY: u32 = 25;
/// Likeness alone never outranks what the library says.
const HIGHEST: u32 = 83;
/// Shorter bodies are alike by chance.
const FEWEST_WORDS: usize = 5;
const MOST_NEAR_NAMES: usize = 12;
/// How many of a body's longest words are looked for, and how many modules that have most of them are read.
const TELLING_WORDS: usize = 8;
const MOST_MODULES: usize = 3;

const FILLERS: [&str; 9] = ["get", "is", "has", "iter", "to", "as", "do", "make", "create"];

/// The share of their words that two bodies have in common. `None` if either is too short to tell.
pub(crate) fn body_likeness(old: &Definition, new: &Definition) -> Option<f64> {
    let shared = old.words.intersection(&new.words).count();
    // All of a library's deprecated wrappers have much the same body.
    let is_wrapper = old.value.is_some() && !old.remarks.is_empty();
    let is_telling = old.words.len().min(new.words.len()) >= FEWEST_WORDS && !is_wrapper;
    is_telling.then(|| 2.0 * shared as f64 / (old.words.len() + new.words.len()) as f64)
}

fn is_same_constant(old: &Definition, new: &Definition) -> bool {
    let is_literal = matches!(old.value.as_deref(), Some([Term::Text(text)]) if !matches!(text.as_str(), "None" | "True" | "False"));
    is_literal && (old.form, new.form) == (Form::Variable, Form::Variable) && old.value == new.value
}

/// The words of a name in snake or camel case.
fn parts(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let follows_lower = index > 0 && letters[index - 1].is_lowercase();
        let opens_word = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        spaced.extend((letter.is_uppercase() && (follows_lower || opens_word)).then_some('_'));
        spaced.extend(letter.to_lowercase());
    }
    spaced.split('_').filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

/// How much one word looks like the successor of another. It is 0 if it does not.
pub(crate) fn name_score(old: &str, new: &str) -> u32 {
    let (old, new) = (parts(old), parts(new));
    let core = |parts: &[String]| -> BTreeSet<String> {
        parts.iter().filter(|part| !FILLERS.contains(&part.as_str())).cloned().collect()
    };
    let (old_letters, new_letters) = (old.concat(), new.concat());
    let without_filler =
        |long: &str, short: &str| FILLERS.iter().any(|filler| long.strip_prefix(filler) == Some(short));
    if old_letters == new_letters {
        return RESPELLED;
    } else if (core(&old) == core(&new) && !core(&old).is_empty())
        || without_filler(&old_letters, &new_letters)
    {
        return REWORDED;
    }
    // `adj` stands for `adjacency`, and `proxy` has the stem of `proxies`.
    let matches = |one: &String, other: &String| {
        let stem = one.chars().zip(other.chars()).take_while(|(left, right)| left == right).count();
        let shorter = one.len().min(other.len());
        one == other || (stem > 2 && stem == shorter) || (stem > 3 && stem + 1 == shorter)
    };
    let shared = old.iter().filter(|part| new.iter().any(|other| matches(part, other))).count();
    let by_words = (2.0 * shared as f64 / (old.len() + new.len()).max(1) as f64).min(1.0);
    let by_letters = strsim::normalized_levenshtein(&old_letters, &new_letters);
    let likeness = by_words.max(by_letters - 0.15);
    if likeness < LEAST_NAME_LIKENESS { 0 } else { ((0.8 * likeness + 0.2 * by_letters) * NEAR_NAME) as u32 }
}

fn is_assertion(word: &str) -> bool {
    let word = word.to_lowercase();
    ["assert", "fail", "expect", "raises", "warns"].iter().any(|start| word.starts_with(start))
}

impl Search<'_> {
    pub fn by_likeness(&mut self) {
        let old = self.old_definition().map(|old| old.definition.clone());
        let mut candidates = self.near_names();
        candidates.extend(old.iter().flat_map(|old| self.like_bodies(old)));
        // A failing test passes with the opposite of its assertion, so tests cannot choose among like ones.
        if is_assertion(self.word()) {
            candidates.retain(|name| name_score(self.word(), names::last(name)) == RESPELLED);
        }
        for name in candidates {
            let new = definition(self.versions.new, &name);
            // A module's imports from elsewhere are not what it offers.
            if new.is_none()
                && self.kind == Kind::Name
                && !self.versions.new.outline(names::parent(&name)).definitions.is_empty()
            {
                continue;
            }
            let pair = old.as_ref().zip(new.as_ref().map(|new| &new.definition));
            let was_there = self.versions.was_there(&name);
            // What stood beside a private name all along had another job, as `order_by` has beside `_order_by`.
            if was_there && is_private(self.word()) {
                continue;
            }
            let likeness = pair
                .and_then(|(old, new)| body_likeness(old, new))
                .filter(|share| *share >= LEAST_BODY_LIKENESS);
            // Siblings are alike too. One that the old version had is no renamed copy, nor is the copy of another.
            let is_sibling = was_there
                || new
                    .as_ref()
                    .zip(likeness)
                    .is_some_and(|(new, share)| self.has_better_match(&new.definition, share));
            let by_body = (likeness.unwrap_or(0.0) * SAME_BODY) as u32 / if is_sibling { 3 } else { 1 };
            let by_name = name_score(self.word(), names::last(&name));
            let is_class = |found: &Definition| found.form == Form::Class;
            let differs = pair.is_some_and(|(old, new)| is_class(old) != is_class(new))
                || (self.kind == Kind::Name
                    && names::is_capitalized(self.word()) != names::is_capitalized(names::last(&name)));
            let signs = [
                (self.versions.old.is_some() && !was_there, NEW_BONUS),
                (by_name > 0 && pair.is_some_and(|(old, new)| is_same_constant(old, new)), SAME_VALUE_BONUS),
                (by_name > 0 && self.builds_on(&name), BUILT_ON_BONUS),
            ];
            let bonus: u32 = signs.iter().filter(|(holds, _)| *holds).map(|(_, bonus)| bonus).sum();
            let score = (by_name.max(by_body) + by_name.min(by_body) / 5 + bonus).min(HIGHEST);
            let reason = if by_body > by_name {
                "Its code is like the old code."
            } else {
                "Its name is like the old one."
            };
            if by_name.max(by_body) > 0 {
                self.succeed(
                    &name,
                    score.saturating_sub(if differs { OTHER_FORM_PENALTY } else { 0 }),
                    reason,
                );
            }
        }
    }

    /// Whether another old definition beside this one is more like a new one than `share` says that this one is.
    fn has_better_match(&self, new: &Definition, share: f64) -> bool {
        let Some((old, own)) = self.versions.old.zip(self.old_definition()) else { return false };
        let owner = names::parent(&own.name);
        old.module_of(owner).is_some_and(|module| {
            let outline = old.outline(module);
            let mut siblings = outline.members(owner[module.len()..].trim_start_matches('.'));
            siblings.any(|(_, sibling)| body_likeness(sibling, new).is_some_and(|other| other > share))
        })
    }

    fn builds_on(&self, candidate: &str) -> bool {
        let word = names::last(candidate);
        let was_heir = self.versions.old.and_then(|old| definition(old, candidate)).is_some_and(|old| {
            old.definition.form == Form::Class
                && word != self.word()
                && spells(&old.definition.heading, self.word())
        });
        was_heir
            || self.old_definition().map(|old| &old.definition).is_some_and(|old| {
                let is_base = old.form == Form::Class && spells(&old.heading, word);
                // A short word may be in the body as mere English.
                is_base || (old.form == Form::Function && word.contains('_') && old.words.contains(word))
            })
    }

    /// `COLOR_RED = 1` may have become `Color.RED = 1`.
    pub fn by_enumerations(&mut self) {
        let Some(old) = self.old_definition().cloned().filter(|_| self.kind == Kind::Name) else { return };
        let module = names::parent(&old.name);
        let outline = self.versions.new.outline(module);
        for (local, all) in outline.definitions.iter().filter(|(local, _)| local.contains('.')) {
            if all.iter().any(|new| is_same_constant(&old.definition, new)) {
                let likeness = name_score(self.word(), &local.replace('.', "_"))
                    .max(name_score(self.word(), names::last(local)));
                let score = (2 * likeness).min(IN_ENUMERATION);
                self.succeed(&format!("{module}.{local}"), score, "It has the old value, and a like name.");
            }
        }
    }

    fn near_names(&self) -> BTreeSet<String> {
        let mut owners = vec![self.owner()];
        owners.extend(
            self.old_definition().map(|old| names::parent(&old.name)).filter(|owner| *owner != self.owner()),
        );
        if self.versions.presence(self.owner()) == Presence::Absent && self.kind == Kind::Name {
            owners.extend(self.versions.new.module_of(&self.name));
        }
        let mut scored = Vec::new();
        for owner in owners {
            let words = self.versions.new_members(owner).into_iter().filter(|word| !word.starts_with("__"));
            scored.extend(words.map(|word| (name_score(self.word(), &word), format!("{owner}.{word}"))));
        }
        scored.retain(|(score, name)| *score >= if is_private(names::last(name)) { RESPELLED } else { 1 });
        scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        scored.into_iter().take(MOST_NEAR_NAMES).map(|(_, name)| name).collect()
    }

    fn like_bodies(&self, old: &Definition) -> Vec<String> {
        let new = self.versions.new;
        let is_like =
            |other: &Definition| body_likeness(old, other).is_some_and(|share| share >= LEAST_BODY_LIKENESS);
        let homes = match self.kind {
            Kind::Member => Vec::from_iter(definition(new, self.owner()).map(|class| class.name)),
            _ => self.modules_with_words_of(old),
        };
        let mut found = Vec::new();
        for (home, module) in homes.iter().filter_map(|home| Some((home, new.module_of(home)?))) {
            let outline = new.outline(module);
            let members = outline.members(home[module.len()..].trim_start_matches('.'));
            found.extend(
                members.filter(|(_, other)| is_like(other)).map(|(word, _)| format!("{home}.{word}")),
            );
        }
        found
    }

    /// The old definition's own module, and the few that have most of its longest words.
    fn modules_with_words_of(&self, old: &Definition) -> Vec<String> {
        let mut words: Vec<&String> = old.words.iter().collect();
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        words.truncate(TELLING_WORDS);
        let count =
            |module: &String| words.iter().filter(|word| self.versions.new.spells(module, word)).count();
        let modules =
            if words.len() < FEWEST_WORDS { Vec::new() } else { self.versions.library_modules(&self.name) };
        let mut counted: Vec<(usize, String)> =
            modules.into_iter().map(|module| (count(&module), module)).collect();
        counted.retain(|(count, _)| 2 * count > words.len());
        counted.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
        let own = self.old_definition().map(|old| names::parent(&old.name).to_owned());
        counted.into_iter().take(MOST_MODULES).map(|(_, module)| module).chain(own).collect()
    }
}
