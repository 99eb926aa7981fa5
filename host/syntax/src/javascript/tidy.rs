//! Removes imports that nothing uses, and gathers those that were added one by one into one list.

use std::collections::{BTreeMap, BTreeSet};

use recoat_model::{Edit, Import, Span};

use super::entries::{Entry, bare, entries, is_type_only};
use super::imports::heading;
use crate::{Document, Node};

struct Tidier<'a> {
    document: &'a Document,
    /// The items that go.
    unused: BTreeSet<u32>,
    /// For a pair of braces, the items that join it.
    joining: BTreeMap<u32, Vec<&'a str>>,
    edits: Vec<Edit>,
}

/// `added` holds the text of each statement that was added for one name.
pub(crate) fn tidy_imports(document: &Document, drops: &[&Import], added: &[&str]) -> Vec<Edit> {
    let (text, names) = (document.text(), document.names());
    let all = entries(document.tree(), text);
    let is_unused = |entry: &&Entry| {
        let binding = names.resolve(entry.bound.id()).and_then(|number| names.binding(number));
        drops.iter().any(|import| bare(&import.module) == entry.module && import.name.as_deref() == entry.name)
            && binding.is_some_and(|it| it.uses.is_empty() && it.definitions.len() == 1)
            // Not what is exported, nor what is the body of an `if`.
            && entry.statement.parent().is_some_and(|it| matches!(it.kind(), "program" | "statement_block"))
    };
    let unused = all.iter().filter(is_unused).map(|entry| entry.item.id()).collect();
    let mut tidier = Tidier { document, unused, joining: BTreeMap::new(), edits: Vec::new() };

    let (heading, is_added) =
        (heading(document), |entry: &Entry| added.contains(&entry.statement.text(text)));
    let mut listed: Vec<(&Entry, Node)> = all
        .iter()
        .filter(|entry| heading.contains(&entry.statement))
        .filter_map(|entry| Some((entry, entry.item.parent()?)))
        .filter(|(_, list)| matches!(list.kind(), "named_imports" | "object_pattern"))
        .filter(|(_, list)| list.parts().all(|part| part.kind() != "rest_pattern"))
        .collect();
    listed.sort_by_key(|(entry, _)| is_added(entry));
    for (entry, own) in listed.iter().filter(|(entry, _)| is_added(entry)) {
        let suits = |(other, list): &&(&Entry, Node)| {
            (other.module, list.kind()) == (entry.module, own.kind())
                && is_type_only(other.statement) == is_type_only(entry.statement)
        };
        if let Some((_, list)) = listed.iter().find(suits).filter(|(_, list)| list != own)
            && tidier.unused.insert(entry.item.id())
        {
            tidier.joining.entry(list.id()).or_default().push(entry.item.text(text));
        }
    }
    for group in all.chunk_by(|a, b| a.statement == b.statement) {
        let statement = group[0].statement;
        if tidier.is_gone(statement) { tidier.remove(statement) } else { tidier.trim(statement) }
    }
    tidier.edits
}

/// The parts of an import that it is nothing without.
fn members(node: Node) -> Vec<Node> {
    match node.kind() {
        "import_statement" => node.parts().take(1).collect(),
        "variable_declarator" => node.field("name").into_iter().collect(),
        "import_clause"
        | "named_imports"
        | "object_pattern"
        | "lexical_declaration"
        | "variable_declaration" => node.parts().collect(),
        _ => Vec::new(),
    }
}

impl Tidier<'_> {
    fn is_gone(&self, node: Node) -> bool {
        let inner = members(node);
        self.unused.contains(&node.id())
            || (!inner.is_empty()
                && !self.joining.contains_key(&node.id())
                && inner.into_iter().all(|member| self.is_gone(member)))
    }

    /// Deletes a stretch of a node, but not the comments in it, nor the line break that ends one.
    fn delete(&mut self, around: Node, span: Span, replacement: &str) {
        let text = self.document.text();
        let mut kept = replacement.to_owned();
        let comments = around.subtree().filter(|node| node.kind() == "comment" && span.contains(node.span()));
        for comment in comments {
            let after = &text[comment.span().end as usize..];
            let space = &after[..after.len() - after.trim_start().len()];
            kept += &format!("{}{}{space}", if kept.is_empty() { "" } else { " " }, comment.text(text));
        }
        if !span.is_empty() {
            self.edits.push(Edit { span, text: kept });
        }
    }

    fn remove(&mut self, statement: Node) {
        let (text, lines, span) = (self.document.text(), self.document.lines(), statement.span());
        let whole = lines.span(lines.line(span.start)).cover(lines.span(lines.line(span.end)));
        let before = &text[whole.start as usize..span.start as usize];
        let after = text[span.end as usize..whole.end as usize].trim_start_matches([' ', '\t']);
        let stretch = match before.trim().is_empty() && after.trim().is_empty() {
            // A file does not begin with a blank line.
            true if whole.start == 0 && text[whole.end as usize..].starts_with('\n') => {
                Span::new(0, whole.end + 1)
            }
            true => whole,
            false => Span::new(span.start, whole.end - after.len() as u32),
        };
        self.delete(statement, stretch, "");
    }

    /// Takes out of a list what is gone and puts in what joins it, in order if it was in order.
    fn trim(&mut self, list: Node) {
        let (text, items) = (self.document.text(), members(list));
        let (Some(first), Some(last)) = (items.first(), items.last()) else { return };
        let key = |item: &str| item.trim_start_matches("type ").to_lowercase();
        let mut joining = self.joining.get(&list.id()).cloned().unwrap_or_default();
        joining.sort_by_key(|item| key(item));
        let lead = &text[list.span().start as usize..first.span().start as usize];
        let comma = lead.rfind('\n').map_or(", ".to_owned(), |at| format!(",{}", &lead[at..]));

        let kept: Vec<Node> = items.iter().copied().filter(|item| !self.is_gone(*item)).collect();
        let Some(&last_kept) = kept.last() else {
            return self.delete(list, first.span().cover(last.span()), &joining.join(&comma));
        };
        let is_sorted = items.is_sorted_by_key(|item| key(item.text(text)));
        for (item, next) in items.iter().zip(items.iter().skip(1).map(Some).chain([None])) {
            if !kept.contains(item) {
                if let Some(next) = next.filter(|_| item.id() < last_kept.id()) {
                    self.delete(list, Span::new(item.span().start, next.span().start), "");
                }
                continue;
            }
            let earlier =
                joining.iter().take_while(|new| is_sorted && key(new) < key(item.text(text))).count();
            let mut run: Vec<&str> = joining.drain(..earlier).chain([item.text(text)]).collect();
            if *item == last_kept {
                run.append(&mut joining);
                self.trim_tail(list, *item, next.copied(), *last);
            }
            match run.len() {
                1 => self.trim(*item),
                _ => self.edits.push(Edit { span: item.span(), text: run.join(&comma) }),
            }
        }
    }

    /// Deletes the items from `next` to `last`, which follow the last one that stays.
    fn trim_tail(&mut self, list: Node, kept: Node, next: Option<Node>, last: Node) {
        let tail = Span::new(kept.span().end, last.span().end);
        let has_comment = list.subtree().any(|node| node.kind() == "comment" && tail.contains(node.span()));
        match next {
            // The kept item's comma stays, since one that followed a comment would be part of it.
            Some(next) if has_comment && matches!(list.kind(), "named_imports" | "object_pattern") => {
                let comma = list.children().find(|node| node.id() > last.id() && node.kind() == ",");
                self.delete(list, next.span().cover(comma.unwrap_or(last).span()), "");
            }
            _ => self.delete(list, tail, ""),
        }
    }
}
