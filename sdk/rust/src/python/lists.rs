//! Removes items from a comma-separated list, and keeps its comments.

use crate::{Fix, Node, Span};

/// `None` if no item would be left.
pub fn remove_items(mut fix: Fix, items: &[Node], unwanted: &[Node]) -> Option<Fix> {
    let last_kept = items.iter().rposition(|item| !unwanted.contains(item))?;
    for (index, item) in items.iter().enumerate().filter(|(_, item)| unwanted.contains(item)) {
        let span = if index < last_kept {
            Span::new(item.start(), items[index + 1].start())
        } else {
            Span::new(items[index - 1].end(), item.end())
        };
        let has_comments = item.parent().is_some_and(Node::has_comment);
        fix = if has_comments { remove_in_place(fix, *item) } else { fix.delete(span) };
    }
    Some(fix)
}

/// Removes an item and the comma after it from a list in brackets, and its line if that is then blank.
pub fn remove_in_place(fix: Fix, item: Node) -> Fix {
    let file = item.file();
    let mut later = item.parent().into_iter().flat_map(Node::children).filter(|it| it.start() >= item.end());
    let comma = later.find(|it| it.is(","));
    let is_adjacent = |comma: &Node| file.slice(Span::new(item.end(), comma.start())).trim().is_empty();
    let end = comma.filter(is_adjacent).unwrap_or(item).end();
    let line_end = file.line_at(end).end;
    let rest = file.slice(Span::new(end, line_end)).trim_start();
    let fix = match item.indent() {
        Some(_) if rest.is_empty() => fix.delete(Span::new(file.line_at(item.start()).start, line_end + 1)),
        _ => fix.delete(Span::new(item.start(), line_end - rest.len() as u32)),
    };
    comma.filter(|comma| !is_adjacent(comma)).into_iter().fold(fix, Fix::delete)
}
