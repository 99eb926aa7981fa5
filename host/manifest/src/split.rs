//! Splits a declaration in two: the old one for older Pythons, and a moved one from a new Python on.

use crate::Python;
use crate::contents::{Entry, Item, all_of};
use crate::list::{Layout, insert_after, quote_in, quoted};
use crate::requirement::Requirement;
use crate::source::{Edit, Source};

/// `moved` is the edit that would move the declaration for every Python.
pub fn split(source: &Source, entry: &Entry, moved: &Edit, (major, minor): Python) -> Option<Vec<Edit>> {
    let (range, new_range) = moved;
    let series = format!("{major}.{minor}");
    match entry.item.as_ref()? {
        Item::Listed(layout, item) => {
            let old: Requirement = entry.declared.requirement.parse().ok()?;
            let only = |requirement: Requirement, operator: &str| {
                let markers = requirement
                    .marker
                    .iter()
                    .cloned()
                    .chain([format!("python_version {operator} \"{series}\"")]);
                Requirement { marker: all_of(markers.collect()), ..requirement }.to_string()
            };
            let newer = only(
                Requirement { specifiers: new_range.replace(['\\', '\n', ' '], ""), ..old.clone() },
                ">=",
            );
            let older = match layout {
                Layout::Quoted => quoted(&only(old, "<"), quote_in(&source.text[item.clone()])),
                Layout::Lines => only(old, "<"),
            };
            Some(vec![(item.clone(), older), insert_after(source, *layout, item, &newer)])
        }
        Item::Poetry { value, python, is_in_list } => {
            let earlier = python.clone().map(|span| &source.text[span]);
            let only = |version: &str, limit: String| {
                let written = &source.text[value.clone()];
                if !written.starts_with('{') {
                    return format!("{{ version = \"{version}\", python = \"{limit}\" }}");
                }
                let mut changes = vec![(range.clone(), version.to_owned())];
                changes.push(match python.clone().zip(earlier) {
                    Some((span, earlier)) => (span, format!("{earlier},{limit}")),
                    None => (range.end + 1..range.end + 1, format!(", python = \"{limit}\"")),
                });
                changes.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
                changes.into_iter().fold(written.to_owned(), |mut table, (span, text)| {
                    table.replace_range(span.start - value.start..span.end - value.start, &text);
                    table
                })
            };
            let (older, newer) = (
                only(&source.text[range.clone()], format!("<{series}")),
                only(new_range, format!(">={series}")),
            );
            let both = match source.indent(value.start) {
                _ if !is_in_list => format!("[\n    {older},\n    {newer},\n]"),
                Some(indent) => format!("{older},\n{indent}{newer}"),
                None => format!("{older}, {newer}"),
            };
            // A limit could be added to only one of several alternatives.
            earlier.is_none_or(|earlier| !earlier.contains('|')).then(|| vec![(value.clone(), both)])
        }
    }
}
