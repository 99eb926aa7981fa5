//! Turns a table into Rust, for a plugin's build script.

use std::collections::BTreeSet;

use crate::{Change, Kind, Table, names};

/// Sorts by length first, so that a search for a word compares little text.
pub fn word_order(word: &str) -> (usize, &str) {
    (word.len(), word)
}

pub fn in_word_order<'a>(words: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    BTreeSet::from_iter(words.map(word_order)).into_iter().map(|(_, word)| word).collect()
}

impl Change {
    /// The last words of its old names and of their owners.
    pub fn old_words(&self) -> impl Iterator<Item = &str> {
        self.names.iter().flat_map(|name| [names::last(name), names::last(names::parent(name))])
    }

    /// The last words of its old names, if every call of them may need a change.
    pub fn followed_words(&self) -> impl Iterator<Item = &str> {
        self.names.iter().filter(|_| self.follows_aliases()).map(|name| names::last(name))
    }
}

impl Table {
    /// Rust items for a plugin that applies all the rows as one rule:
    ///
    /// - `PACKAGE`, whose version decides;
    /// - `ROWS`, each row as JSON, so that a call decodes only those that it meets;
    /// - `KEYS`, the [`Change::keys`] of all rows, sorted, each with its row's index;
    /// - `OLD_WORDS` and `FOLLOWED`, which [`Change::old_words`] and [`Change::followed_words`] give, in [`word_order`];
    /// - `WORDS`, the rule's triggers;
    /// - the macro `docs!`, a paragraph that lists what the rows cover.
    ///
    /// The names in a module of `rare_modules` are found by the module's name, which fewer files hold than
    /// an everyday word such as `Set`.
    pub fn to_rust(&self, rare_modules: &[&str]) -> String {
        let rows: Vec<String> = self.changes.iter().map(Change::to_json).collect();
        let keyed =
            |(index, change): (usize, &Change)| change.keys().into_iter().map(move |key| (key, index));
        let keys = Vec::from_iter(self.changes.iter().enumerate().flat_map(keyed).collect::<BTreeSet<_>>());
        let all =
            || self.changes.iter().flat_map(|change| change.names.iter().map(|name| (change.kind, name)));
        let modules: BTreeSet<&str> =
            all().filter(|(kind, _)| *kind == Kind::Module).map(|(_, name)| name.as_str()).collect();
        let word = |(kind, name): (Kind, &'_ String)| {
            let home = names::parent(name);
            let root = names::root(name);
            if kind != Kind::Member && rare_modules.contains(&root) {
                return root.to_owned();
            }
            names::last(if kind == Kind::Name && modules.contains(home) { home } else { name }).to_owned()
        };
        // A library's names may reach a file by way of another, which only their keywords then show.
        let of_library = self.changes.iter().filter(|_| self.package != "python" && rare_modules.is_empty());
        let keywords = of_library.flat_map(|change| self.triggers(change)).filter(|word| *word != "import");
        let words = all().map(word).chain(keywords.map(str::to_owned));
        let words = Vec::from_iter(words.collect::<BTreeSet<_>>());
        let homes: BTreeSet<&str> = all().map(|(_, name)| names::root(name)).collect();
        let homes: Vec<String> = homes.iter().map(|home| format!("`{home}`")).collect();
        let docs = format!("Its table has {} names, in {}.", all().count(), homes.join(", "));
        let old_words = in_word_order(self.changes.iter().flat_map(Change::old_words));
        let followed = in_word_order(self.changes.iter().flat_map(Change::followed_words));
        let package = &self.package;
        format!(
            "const PACKAGE: &str = {package:?};\n\
             const ROWS: &[&str] = &{rows:?};\n\
             const KEYS: &[(&str, usize)] = &{keys:?};\n\
             const OLD_WORDS: &[&str] = &{old_words:?};\n\
             const FOLLOWED: &[&str] = &{followed:?};\n\
             const WORDS: &[&str] = &{words:?};\n\
             macro_rules! docs {{ () => {{ {docs:?} }} }}\n"
        )
    }
}
