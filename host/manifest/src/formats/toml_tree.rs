//! Finds values in a TOML file, with their places.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::contents::Text;
use crate::error::Error;
use crate::list::{Layout, List};
use crate::source::Source;

pub type Value<'i> = Spanned<DeValue<'i>>;

pub fn parse<'i>(source: &'i Source) -> Result<Value<'i>, Error> {
    let table = DeTable::parse(&source.text).map_err(|error| Error::Syntax {
        path: source.path.into(),
        line: source.line(error.span().map_or(0, |span| span.start)),
        format: "TOML",
        reason: error.message().into(),
    })?;
    Ok(Spanned::new(table.span(), DeValue::Table(table.into_inner())))
}

/// The value under keys that dots part.
pub fn at<'a, 'i>(value: &'a Value<'i>, path: &str) -> Option<&'a Value<'i>> {
    path.split('.').try_fold(value, |table, key| table.get_ref().get(key))
}

pub fn string_at<'a>(value: &'a Value, path: &str) -> Option<&'a str> {
    at(value, path)?.get_ref().as_str()
}

/// The keys and values of the table there, if there is one.
pub fn members<'a, 'i>(value: &'a Value<'i>, path: &str) -> Vec<(&'a str, &'a Value<'i>)> {
    let table = at(value, path).and_then(|table| table.get_ref().as_table());
    table.into_iter().flatten().map(|(key, value)| (key.get_ref().as_ref(), value)).collect()
}

/// An array's items, or else the one value.
pub fn items<'a, 'i>(value: &'a Value<'i>) -> Vec<&'a Value<'i>> {
    value.get_ref().as_array().map_or(vec![value], |array| array.iter().collect())
}

pub fn strings<'a>(value: Option<&'a Value>) -> Vec<&'a str> {
    value.into_iter().flat_map(items).filter_map(|item| item.get_ref().as_str()).collect()
}

pub fn text<'a>(source: &Source, value: &'a Value) -> Option<Text<'a>> {
    let written = source.text.get(value.span())?;
    let quotes = if written.starts_with("\"\"\"") || written.starts_with("'''") { 3 } else { 1 };
    Some(Text { value: value.get_ref().as_str()?, start: value.span().start + quotes })
}

/// Where a string's content is, unless it has escapes.
pub fn content(source: &Source, value: &Value) -> Option<Range<usize>> {
    let text = text(source, value)?;
    text.place(source, 0..text.value.len())
}

pub fn list(value: &Value) -> Option<List> {
    let items = value.get_ref().as_array()?.iter().map(Spanned::span).collect();
    Some(List { layout: Layout::Quoted, start: value.span().start + 1, items })
}

/// An offset in the last line under a table's `[header]`. It is `None` for a table that is written in another way.
pub fn end_of_section(source: &Source, table: &Value) -> Option<usize> {
    let has_header = |value: &Value| {
        let is_bracketed = source.text.get(value.span()).is_some_and(|written| written.starts_with('['));
        is_bracketed && source.indent(value.span().start).is_some()
    };
    let values = table.get_ref().as_table().filter(|_| has_header(table))?.values();
    // A table below this one that is named only in a longer header has that header's key as its place.
    let is_here =
        |value: &&Value| !source.text[source.line_start(value.span().start)..].trim_start().starts_with('[');
    let ends = values.filter(is_here).map(end_of_value);
    Some(ends.fold(table.span().start, usize::max))
}

/// With dotted keys, a table's own place is only that of its first key.
fn end_of_value(value: &Value) -> usize {
    let inner = value.get_ref().as_table().into_iter().flatten();
    inner.map(|(_, value)| end_of_value(value)).fold(value.span().end, usize::max)
}
