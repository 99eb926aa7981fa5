//! Looks rows up. A call decodes only those that it meets.

use std::sync::OnceLock;

use recoat_sdk::packages;
use recoat_table::{Change, Kind, Language, in_word_order, names, word_order};

use crate::row::is_lacking;
use crate::{Hooks, Row};

pub struct Engine {
    pub package: &'static str,
    pub language: Language,
    pub(crate) hooks: Hooks,
    /// The keys of all rows, sorted, each with its row's index.
    keys: &'static [(&'static str, usize)],
    /// The rows as JSON, where they are compiled in.
    encoded: &'static [&'static str],
    changes: Vec<OnceLock<&'static Change>>,
    words: Words,
    /// The last words of the names whose every call may need a change.
    pub(crate) followed: &'static [&'static str],
    pub(crate) has_aliases: OnceLock<bool>,
}

pub(crate) struct Words {
    /// In [`word_order`].
    sorted: &'static [&'static str],
    /// A bit for the outline of each. It rules out most other words at once.
    outlines: [u64; 128],
}

impl Words {
    fn new(sorted: &'static [&'static str]) -> Self {
        let mut outlines = [0; 128];
        sorted.iter().map(|word| Self::outline(word)).for_each(|(index, bit)| outlines[index] |= bit);
        Self { sorted, outlines }
    }

    fn outline(word: &str) -> (usize, u64) {
        let [first, last] =
            [word.bytes().next(), word.bytes().next_back()].map(|byte| usize::from(byte.unwrap_or(0)));
        ((first + word.len() * 31) % 128, 1 << (last % 64))
    }

    pub fn contains(&self, word: &str) -> bool {
        let (index, bit) = Self::outline(word);
        self.outlines[index] & bit != 0
            && self.sorted.binary_search_by_key(&word_order(word), |known| word_order(known)).is_ok()
    }
}

impl Engine {
    /// For Python's rows, as `Table::to_rust` wrote them.
    pub fn compiled(
        package: &'static str,
        keys: &'static [(&str, usize)],
        rows: &'static [&str],
        old_words: &'static [&str],
        followed: &'static [&str],
        hooks: Hooks,
    ) -> Self {
        let changes = rows.iter().map(|_| OnceLock::new()).collect();
        Self {
            package,
            language: Language::Python,
            hooks,
            keys,
            encoded: rows,
            changes,
            words: Words::new(old_words),
            followed,
            has_aliases: OnceLock::new(),
        }
    }

    pub fn loaded(package: String, language: Language, changes: Vec<Change>) -> Self {
        let keyed = |(index, change): (usize, &Change)| {
            change.keys().into_iter().map(move |key| (&*key.leak(), index))
        };
        let mut keys: Vec<(&str, usize)> = changes.iter().enumerate().flat_map(keyed).collect();
        keys.sort_unstable();
        let changes: &[Change] = changes.leak();
        let old_words = in_word_order(changes.iter().flat_map(Change::old_words));
        let followed = in_word_order(changes.iter().flat_map(Change::followed_words));
        Self {
            package: package.leak(),
            language,
            hooks: Hooks::DEFAULT,
            keys: keys.leak(),
            encoded: &[],
            changes: changes.iter().map(OnceLock::from).collect(),
            words: Words::new(old_words.leak()),
            followed: followed.leak(),
            has_aliases: OnceLock::new(),
        }
    }

    fn change(&'static self, index: usize) -> &'static Change {
        let decode =
            || &*Box::leak(serde_json::from_str(self.encoded[index]).expect("the build wrote this row"));
        self.changes[index].get_or_init(decode)
    }

    pub fn changes(&'static self) -> impl Iterator<Item = &'static Change> {
        (0..self.changes.len()).map(|index| self.change(index))
    }

    pub(crate) fn is_standard_library(&self) -> bool {
        self.package == "python"
    }

    pub(crate) fn is_built_in_library(&self) -> bool {
        !self.encoded.is_empty() && !self.is_standard_library()
    }

    fn keys_from(&self, key: &str) -> &'static [(&'static str, usize)] {
        &self.keys[self.keys.partition_point(|(other, _)| *other < key)..]
    }

    fn under(&'static self, key: &str) -> Vec<(&'static str, &'static Change)> {
        let found = self.keys_from(key).iter().take_while(|(other, _)| *other == key);
        found.map(|(key, index)| (*key, self.change(*index))).collect()
    }

    /// Whether any row is about this module or name, or about something in it.
    pub(crate) fn reaches_into(&self, name: &str) -> bool {
        let alike = self.keys_from(name).iter().take_while(|(key, _)| key.starts_with(name));
        alike.into_iter().any(|(key, _)| names::is_within(key, name))
    }

    /// The last words of the old names and of their modules.
    pub(crate) fn words(&self) -> &Words {
        &self.words
    }

    /// The rows about a full name that ends in this word, each with that name.
    pub(crate) fn named(&'static self, word: &str) -> impl Iterator<Item = (&'static str, &'static Change)> {
        let is_it =
            move |key: &str| key.ends_with(word) && names::last(key) == word && !key.starts_with(['.', '=']);
        let keys = if self.words.contains(word) { self.keys } else { &[] };
        keys.iter().filter(move |(key, _)| is_it(key)).map(|(key, index)| (*key, self.change(*index)))
    }

    /// The rows that are in force for a name in a module.
    pub fn name(&'static self, name: &str) -> Vec<Row> {
        let mut listed = self.under(name);
        listed.retain(|(_, change)| change.kind == Kind::Name);
        if listed.is_empty() {
            let moves = |change: &Change| {
                change.split_into().is_some() && !change.keeps.iter().any(|kept| kept == names::last(name))
            };
            let split = self.under(names::parent(name)).into_iter().find(|(_, change)| moves(change));
            listed.extend(split.map(|(_, change)| (&*name.to_owned().leak(), change)));
        }
        if listed.is_empty() {
            listed.extend(self.reexported_as(name).map(|change| (&*name.to_owned().leak(), change)));
        }
        listed.into_iter().filter_map(|(name, change)| Row::in_force(self, change, name)).collect()
    }

    /// The row for a name that the package also offered in another of its modules, and has taken from there too.
    fn reexported_as(&'static self, name: &str) -> Option<&'static Change> {
        if self.is_standard_library() || !self.words().contains(names::last(name)) {
            return None;
        }
        let is_same_thing = |listed: &str, change: &Change| {
            let (old, new) = (packages::offer_before, packages::offer);
            let offer = if change.keeps_name() { new } else { old };
            let is_same = offer(name).zip(offer(listed)).map(|(one, other)| one.defined == other.defined);
            if change.keeps_name() {
                return is_same == Some(true);
            }
            let leads_nowhere = change.successors(name).iter().any(|successor| packages::lacks(successor));
            packages::lacks(name) && is_same != Some(false) && !leads_nowhere
        };
        let is_namesake =
            |key: &str| names::last(key) == names::last(name) && names::root(key) == names::root(name);
        let namesakes = self.keys.iter().filter(|(key, _)| is_namesake(key));
        let mut rows = namesakes.map(|(key, index)| (*key, self.change(*index)));
        rows.find(|(key, change)| change.kind == Kind::Name && is_same_thing(key, change))
            .map(|(_, change)| change)
    }

    /// The one of those that takes the name away.
    pub fn replacement(&'static self, name: &str) -> Option<Row> {
        self.name(name).into_iter().find(|row| !row.change.keeps_name())
    }

    /// A row that took a name out of this module, if the module is gone too and has no row of its own.
    pub(crate) fn vacated(&'static self, module: &str) -> Option<Row> {
        let prefix = format!("{module}.");
        let inside = self.keys_from(&prefix).iter().take_while(|(key, _)| key.starts_with(&prefix));
        let mut rows = inside
            .filter(|(key, _)| names::parent(key) == module)
            .filter_map(|(key, _)| self.replacement(key));
        let row = rows
            .find(|row| row.is_removed() && row.change.vacated_modules().any(|vacated| vacated == module))?;
        (self.module(module).is_none() && is_lacking(module)).then_some(row)
    }

    /// The row that is in force for a module, or for a package around it.
    pub fn module(&'static self, path: &str) -> Option<Row> {
        let separator = if self.language == Language::Python { '.' } else { '/' };
        let mut outer = std::iter::successors(Some(path), |path| Some(path.rsplit_once(separator)?.0));
        let (name, change) = outer.find_map(|prefix| {
            let applies = |change: &Change| {
                change.kind == Kind::Module && (prefix == path || change.split_into().is_none())
            };
            self.under(prefix).into_iter().find(|(_, change)| applies(change))
        })?;
        Row::in_force(self, change, name)
    }

    /// The rows that are in force for a member of any class. Each has the first of its names that ends in the word.
    pub(crate) fn member(&'static self, word: &str) -> Vec<Row> {
        // This runs on every attribute, and most tables have no members.
        if !self.keys.first().is_some_and(|(key, _)| key.starts_with('.')) || !self.words().contains(word) {
            return Vec::new();
        }
        let row = |(_, change): (_, &'static Change)| {
            Row::in_force(self, change, change.names.iter().find(|name| names::last(name) == word)?)
        };
        self.under(&format!(".{word}")).into_iter().filter_map(row).collect()
    }

    pub(crate) fn has_keyword(&self, word: &str) -> bool {
        let key = format!("={word}");
        self.keys_from(&key).first().is_some_and(|(other, _)| *other == key)
    }
}
