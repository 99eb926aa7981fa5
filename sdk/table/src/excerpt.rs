//! The rows that the host hands to one call of the table component.
//!
//! A survey gets every row, and so does any file that may use an alias. So each row is a line that begins with its
//! words, and a call decodes only those that bear on its file.

use std::collections::BTreeSet;

use crate::{Change, Language, Table, names};

/// The option whose value is the package and the language, as JSON.
pub const HEADER_OPTION: &str = "table";
/// The option whose value is the lines.
pub const ROWS_OPTION: &str = "rows";

const FOLLOWS_ALIASES: &str = "a";
const ADDS_DEPENDENCY: &str = "d";

pub struct Excerpt<'a> {
    pub package: String,
    pub language: Language,
    lines: &'a str,
}

/// A row that has not been decoded.
pub struct Line<'a> {
    marks: &'a str,
    words: &'a str,
    json: &'a str,
}

impl Table {
    /// The options that make the table component apply these rows.
    pub fn options_for(&self, rule_ids: &[&str]) -> Vec<(String, String)> {
        let lines = rule_ids.iter().filter_map(|id| self.lines.get(*id)).map(String::as_str).collect();
        let header = serde_json::json!([self.package, self.language]).to_string();
        vec![(HEADER_OPTION.to_owned(), header), (ROWS_OPTION.to_owned(), lines)]
    }

    pub(crate) fn line(&self, change: &Change) -> String {
        let marks =
            [(change.follows_aliases(), FOLLOWS_ALIASES), (change.requires.is_some(), ADDS_DEPENDENCY)];
        let marks: String = marks.into_iter().filter_map(|(is_set, mark)| is_set.then_some(mark)).collect();
        // A survey notes who reads the module of an old name, too. The package's own name is in too many files.
        let modules = change
            .names
            .iter()
            .map(|name| names::parent(name))
            .filter(|module| module.contains('.'))
            .map(names::last);
        let words: BTreeSet<&str> = change.words(self.language).into_iter().chain(modules).collect();
        format!("{marks}\t{}\t{}\n", Vec::from_iter(words).join(" "), change.to_json())
    }
}

impl<'a> Excerpt<'a> {
    /// Takes the values of the two options.
    pub fn read(header: &str, lines: &'a str) -> Option<Self> {
        let (package, language) = serde_json::from_str(header).ok()?;
        Some(Self { package, language, lines })
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'a>> + use<'a> {
        self.lines.lines().filter_map(|line| {
            let mut parts = line.splitn(3, '\t');
            Some(Line { marks: parts.next()?, words: parts.next()?, json: parts.next()? })
        })
    }
}

impl<'a> Line<'a> {
    /// A file that uses the row's names without an alias holds one of these.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.words.split(' ')
    }

    /// See [`Change::follows_aliases`].
    pub fn follows_aliases(&self) -> bool {
        self.marks.contains(FOLLOWS_ALIASES)
    }

    pub fn adds_dependency(&self) -> bool {
        self.marks.contains(ADDS_DEPENDENCY)
    }

    pub fn decode(&self) -> Option<Change> {
        serde_json::from_str(self.json).ok()
    }
}
