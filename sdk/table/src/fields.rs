//! Reads the values of a TOML table, with errors that name their line.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::Error;

/// How alike two keys must be for one to be suggested in place of the other.
const LEAST_LIKENESS: f64 = 0.4;

#[derive(Clone, Copy)]
pub struct Fields<'a> {
    text: &'a str,
    /// Where the table starts in the text.
    start: usize,
    table: &'a DeTable<'a>,
}

pub fn error_at(text: &str, offset: usize, message: String) -> Error {
    let breaks = text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
    Error { line: breaks + 1, message }
}

impl<'a> Fields<'a> {
    pub fn new(text: &'a str, table: &'a DeTable<'a>) -> Self {
        Self { text, start: 0, table }
    }

    fn get(&self, key: &str) -> Option<&'a Spanned<DeValue<'a>>> {
        self.table.get(key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// An error on the line of a key, or of the table if it lacks the key.
    pub fn error(&self, key: &str, message: impl Into<String>) -> Error {
        error_at(self.text, self.get(key).map_or(self.start, |value| value.span().start), message.into())
    }

    pub fn allow_only(&self, known: &[&str]) -> Result<(), Error> {
        let unknown = self.table.keys().filter(|key| !known.contains(&key.get_ref().as_ref()));
        let Some(key) = unknown.min_by_key(|key| key.span().start) else { return Ok(()) };
        let word: String = key.get_ref().chars().take(60).collect();
        let likeness = |other: &&&str| strsim::normalized_damerau_levenshtein(&word, other);
        let nearest = known.iter().max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
        let hint = match nearest.filter(|nearest| likeness(nearest) >= LEAST_LIKENESS) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("the keys here are {}", known.join(", ")),
        };
        Err(error_at(self.text, key.span().start, format!("unknown key `{word}`; {hint}")))
    }

    fn typed<T>(
        &self,
        key: &str,
        expected: &str,
        read: impl FnOnce(&'a Spanned<DeValue<'a>>) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let wrong = || self.error(key, format!("`{key}` must be {expected}"));
        self.get(key).map(|value| read(value).ok_or_else(wrong)).transpose()
    }

    pub fn integer(&self, key: &str) -> Result<Option<i64>, Error> {
        self.typed(key, "a whole number", |value| {
            let integer = value.get_ref().as_integer()?;
            i64::from_str_radix(integer.as_str(), integer.radix()).ok()
        })
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>, Error> {
        self.typed(key, "true or false", |value| value.get_ref().as_bool())
    }

    pub fn string(&self, key: &str) -> Result<Option<String>, Error> {
        self.typed(key, "a string, in quotes", string)
    }

    pub fn required(&self, key: &str) -> Result<String, Error> {
        self.string(key)?.ok_or_else(|| self.error(key, format!("`{key}` is missing")))
    }

    /// One string counts as a list of one.
    pub fn strings(&self, key: &str) -> Result<Vec<String>, Error> {
        let read = |value: &'a Spanned<DeValue>| match value.get_ref().as_array() {
            Some(items) => items.iter().map(string).collect(),
            None => Some(vec![string(value)?]),
        };
        Ok(self.typed(key, "a string or a list of strings", read)?.unwrap_or_default())
    }

    /// In the order of the text.
    pub fn pairs(&self, key: &str) -> Result<Vec<(String, String)>, Error> {
        let read = |value: &'a Spanned<DeValue>| {
            let mut pairs: Vec<_> = value.get_ref().as_table()?.iter().collect();
            pairs.sort_by_key(|(name, _)| name.span().start);
            pairs
                .into_iter()
                .map(|(name, value)| Some((name.get_ref().to_string(), string(value)?)))
                .collect()
        };
        Ok(self.typed(key, "a table of strings, such as `{ a = \"b\" }`", read)?.unwrap_or_default())
    }

    fn inner(&self, value: &'a Spanned<DeValue<'a>>) -> Option<Self> {
        Some(Self { text: self.text, start: value.span().start, table: value.get_ref().as_table()? })
    }

    pub fn table(&self, key: &str) -> Result<Option<Self>, Error> {
        self.typed(key, "a table", |value| self.inner(value))
    }

    pub fn tables(&self, key: &str) -> Result<Vec<Self>, Error> {
        let read = |value: &'a Spanned<DeValue<'a>>| {
            value.get_ref().as_array()?.iter().map(|item| self.inner(item)).collect()
        };
        Ok(self.typed(key, &format!("a list of tables, each under `[[{key}]]`"), read)?.unwrap_or_default())
    }
}

fn string(value: &Spanned<DeValue>) -> Option<String> {
    value.get_ref().as_str().map(str::to_owned)
}
