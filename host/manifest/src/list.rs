//! Adds an item to a list or takes one out, in the list's own layout.

use std::ops::Range;

use crate::source::{Edit, Source, insertion};

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Strings in brackets, as in TOML and Python.
    Quoted,
    /// Bare items, one to a line.
    Lines,
}

#[derive(Clone)]
pub struct List {
    pub layout: Layout,
    /// Where the first item of an empty list would go.
    pub start: usize,
    /// With their quotes.
    pub items: Vec<Range<usize>>,
}

impl List {
    pub fn append(&self, source: &Source, item: &str) -> Edit {
        match (self.items.last(), self.layout) {
            (Some(last), _) => insert_after(source, self.layout, last, item),
            (None, Layout::Quoted) => {
                // A tuple of one needs its comma.
                let comma = if source.text[..self.start].ends_with('(') { "," } else { "" };
                insertion(self.start, quoted(item, '"') + comma)
            }
            (None, Layout::Lines) => insertion(source.line_end(self.start), format!("\n    {item}")),
        }
    }
}

pub fn insert_after(source: &Source, layout: Layout, earlier: &Range<usize>, item: &str) -> Edit {
    match layout {
        Layout::Quoted => after_item(source, earlier, &quoted(item, quote_in(&source.text[earlier.clone()]))),
        Layout::Lines => {
            let indent = source.indent(earlier.start).unwrap_or("    ");
            let end = source.line_end(earlier.end);
            // In a script, the string that holds the lines may end on this one.
            let is_closed = source.text[earlier.end..end].starts_with(['"', '\'']);
            insertion(if is_closed { earlier.end } else { end }, format!("\n{indent}{item}"))
        }
    }
}

/// An item that has a line to itself takes the line along.
pub fn remove(source: &Source, item: &Range<usize>) -> Edit {
    let end = source.line_end(item.end);
    let rest = source.text[item.end..end].trim_start();
    let rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
    if source.indent(item.start).is_some() && (rest.is_empty() || rest.starts_with('#')) {
        (source.line_start(item.start)..(end + 1).min(source.text.len()), String::new())
    } else {
        (item.start..end - rest.len(), String::new())
    }
}

/// Puts code after one of several things that commas part.
pub fn after_item(source: &Source, earlier: &Range<usize>, code: &str) -> Edit {
    let end = source.line_end(earlier.end);
    let rest = source.text[earlier.end..end].trim_start();
    let is_line_over = |rest: &str| rest.is_empty() || rest.starts_with('#');
    match (source.indent(earlier.start), rest.strip_prefix(',').map(str::trim_start)) {
        (Some(indent), Some(rest)) if is_line_over(rest) => insertion(end, format!("\n{indent}{code},")),
        // The comment stays with the item that it is about.
        (Some(indent), None) if rest.starts_with('#') => {
            (earlier.end..end, format!(",{}\n{indent}{code}", &source.text[earlier.end..end]))
        }
        (Some(indent), None) => insertion(earlier.end, format!(",\n{indent}{code}")),
        _ => insertion(earlier.end, format!(", {code}")),
    }
}

/// The quotation mark that some code uses first.
pub fn quote_in(code: &str) -> char {
    code.chars().find(|letter| matches!(letter, '"' | '\'')).unwrap_or('"')
}

/// A marker may use either quotation mark, so it takes the one that the string does not.
pub fn quoted(item: &str, quote: char) -> String {
    format!("{quote}{}{quote}", item.replace(quote, if quote == '"' { "'" } else { "\"" }))
}
