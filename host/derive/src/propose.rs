//! Runs each kind of search that suits a gap, and ranks what they find.

use std::cmp::Reverse;

use recoat_packages::{OfferKind, Packages};
use recoat_table::{Change, Grade, Kind, Table, names};

use crate::comparison::{Comparison, Presence, offer, only_complains};
use crate::gap::{Gap, Hints};
use crate::prose::{remarks_on, spells, tells_of_lack, tells_of_removal};
use crate::search::{Guess, Search};
use crate::signatures::Signature;
use crate::table::{Proposed, table, written};

/// Every version is at or past this one, so a row that was removed in it is in force.
pub(crate) const UNKNOWN_VERSION: &str = "0";
const MOST_ROWS: usize = 6;
/// Below this, a guess is not worth a run of the tests.
const LEAST_SCORE: u32 = 20;
/// From here on, no search of the whole library could find anything better.
const CONVINCING: u32 = 86;
/// What a guess gains from each other kind of evidence that leads to it.
const AGREEMENT_BONUS: u32 = 4;
const HIGHEST: u32 = 99;

/// The distribution that has or had what a gap is about. It is `python` for the standard library.
pub fn package_of(gap: &Gap, packages: &Packages) -> Option<String> {
    Comparison::new(packages, &Hints::default())?.package_of(&gap.name())
}

/// Rows that may fill a gap, best first. For a name that is gone, the last has a score of 0 and only advice: it
/// reports each use, and removes an import that nothing needs.
pub fn propose(gap: &Gap, packages: &Packages, hints: &Hints) -> Vec<Proposed> {
    let Some(versions) = Comparison::new(packages, hints) else { return Vec::new() };
    let mut search = Search::new(versions, gap.name(), kind_of(gap, versions));
    let is_gone = match gap {
        Gap::Keyword { keyword, .. } if search.still_takes(keyword) => false,
        Gap::Keyword { keyword, .. } => {
            search.by_keyword(keyword);
            false
        }
        Gap::Arguments { .. } => {
            search.by_signatures();
            false
        }
        _ => search.for_successor(),
    };
    let mut guesses = ranked(search.guesses);
    if is_gone {
        let said = versions.old.and_then(|old| remarks_on(old, &search.name).into_iter().next());
        let advice = Some(
            said.map(|text| text.replace(char::is_control, " "))
                .unwrap_or_else(|| "Nothing seems to take its place.".to_owned()),
        );
        let change =
            Change { names: vec![search.name.clone()], kind: search.kind, advice, ..Change::default() };
        guesses.truncate(MOST_ROWS - 1);
        guesses.push(Guess { change, score: 0, reason: "It is gone.".to_owned() });
    }
    let removed = versions.package_of(&search.name).and_then(|package| versions.new.version_of(&package));
    let proposed = guesses.into_iter().map(|Guess { change, score, reason }| {
        let removed = Some(removed.as_deref().map_or_else(|| UNKNOWN_VERSION.to_owned(), release_number));
        Proposed {
            gap: gap.clone(),
            change: Change { removed, grade: Grade::Risky, ..change },
            reason,
            score,
        }
    });
    // A library's code and prose can hold anything, and one bad row would keep a whole table from loading.
    let loads =
        |row: &Proposed| Table::parse(&table("derived", "derived", std::slice::from_ref(row))).is_ok();
    proposed.filter(loads).take(MOST_ROWS).collect()
}

impl Search<'_> {
    /// False if the name is still there.
    fn for_successor(&mut self) -> bool {
        if self.kind == Kind::Member && self.by_form() {
            return false;
        }
        // A function that raises on bad input is doing its job. Any other that raises less would pass more tests.
        let works = self.kind != Kind::Module && self.still_works();
        if works && !self.is_retired() {
            return false;
        }
        self.by_prose();
        if self.kind == Kind::Module {
            self.by_modules();
            return true;
        }
        if self.by_metadata() || self.by_patched_import() {
            return true;
        }
        self.by_aliases();
        self.by_wrappers();
        if !works && self.best_score() < CONVINCING {
            self.by_heirs();
            self.by_namesakes();
            self.by_likeness();
            self.by_enumerations();
            if self.kind == Kind::Member {
                self.by_parts();
            }
        }
        true
    }

    fn still_works(&self) -> bool {
        let (new, errors, word) = (self.versions.new, &self.versions.hints.errors, self.word());
        let is_missed =
            errors.iter().any(|error| error == word || (tells_of_lack(error) && spells(error, word)));
        let is_there = match self.versions.presence(&self.name) {
            Presence::Absent => false,
            // What is compiled is there if it has raised an error of its own.
            Presence::Possible => !errors.is_empty(),
            Presence::Present => offer(new, &self.name).is_none_or(|found| found.kind != OfferKind::Module),
        };
        is_there && !is_missed && !only_complains(new, &self.name)
    }

    /// Whether the new version takes a keyword, and says nothing against it.
    fn still_takes(&self, keyword: &str) -> bool {
        let signature = Signature::of(self.versions.new, &self.name);
        signature.is_some_and(|new| new.has(keyword) && !new.retires(keyword)) && !self.is_warned_of(keyword)
    }

    fn is_warned_of(&self, word: &str) -> bool {
        let Hints { errors, warnings, .. } = self.versions.hints;
        errors.iter().filter(|error| tells_of_removal(error)).chain(warnings).any(|text| spells(text, word))
    }

    /// Whether the library says that it is on its way out.
    fn is_retired(&self) -> bool {
        self.is_warned_of(self.word())
            || offer(self.versions.new, &self.name).is_some_and(|found| found.deprecation.is_some())
    }
}

/// An error does not tell a module from a name in its package, nor a name from a member of a class.
fn kind_of(gap: &Gap, versions: Comparison) -> Kind {
    let name = gap.name();
    let sides = || versions.old.into_iter().chain([versions.new]);
    let is_of_class = sides()
        .find_map(|side| offer(side, names::parent(&name)))
        .is_some_and(|owner| owner.kind == OfferKind::Class);
    let was_module = versions.old.is_some_and(|old| {
        old.has_module(&name) && offer(old, &name).is_none_or(|found| found.kind == OfferKind::Module)
    });
    match gap {
        Gap::Module(_) => Kind::Module,
        Gap::Member { .. } => Kind::Member,
        Gap::Name(_) if was_module && versions.presence(&name) != Presence::Present => Kind::Module,
        _ if is_of_class => Kind::Member,
        _ => Kind::Name,
    }
}

/// Best first, with those that say the same made one.
fn ranked(mut guesses: Vec<Guess>) -> Vec<Guess> {
    guesses.sort_by_key(|guess| (Reverse(guess.score), guess.change.to.first().map(String::len)));
    let mut distinct: Vec<(String, Guess)> = Vec::new();
    for guess in guesses.into_iter().filter(|guess| guess.score >= LEAST_SCORE) {
        let text = written(&guess.change).to_string();
        match distinct.iter_mut().find(|(known, _)| *known == text) {
            Some((_, known)) if known.reason != guess.reason => {
                known.score = (known.score + AGREEMENT_BONUS).min(HIGHEST)
            }
            Some(_) => {}
            None => distinct.push((text, guess)),
        }
    }
    distinct.sort_by_key(|(_, guess)| Reverse(guess.score));
    distinct.into_iter().map(|(_, guess)| guess).collect()
}

/// The numbers that a version starts with, such as `2.0` of `2.0rc1`.
fn release_number(version: &str) -> String {
    let version = version.rsplit('!').next().unwrap_or(version);
    let end = version.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(version.len());
    version[..end].trim_end_matches('.').to_owned()
}
