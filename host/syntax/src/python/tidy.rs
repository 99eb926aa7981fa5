//! Removes the imports that edits have left unused, and joins those that they have added to the file's own.

use recoat_model::{Edit, Import, Span};

use super::imports::{Entry, entries, is_import};
use crate::{Document, Node};

pub(crate) fn tidy_imports(document: &Document, imports: &[&Import], added: &[&str]) -> Vec<Edit> {
    let (text, names) = (document.text(), document.names());
    let exported = |name: &str| {
        let list = names.lookup("__all__", 0).and_then(|number| names.binding(number));
        list.is_some() && (text.contains(&format!("'{name}'")) || text.contains(&format!("\"{name}\"")))
    };
    let all = entries(document);
    let unused = |entry: &Entry| {
        let binding = names.resolve(entry.bound.id()).and_then(|number| names.binding(number));
        imports.iter().any(|import| import.module == entry.module && import.name == entry.name)
            && binding.is_some_and(|binding| {
                let mut uses = binding.uses.iter().filter_map(|usage| document.tree().node(*usage));
                let is_repeat = binding.qualified().is_some() && all.iter().any(|other| entry.repeats(other));
                is_repeat
                    || (!exported(&binding.name)
                        && uses.all(|usage| entry.is_redundant_for(usage, &all, text)))
            })
    };
    let (mut edits, mut joined) = (Vec::new(), Vec::new());
    let statements: Vec<&[Entry]> = all.chunk_by(|a, b| a.statement == b.statement).collect();
    let is_added = |items: &[Entry]| added.contains(&items[0].statement.text(text));
    // An import that was there before takes in the added ones, and failing that the first of those does.
    let mut lists: Vec<&[Entry]> =
        statements.iter().copied().filter(|items| is_open_list(document, items)).collect();
    lists.sort_by_key(|items| is_added(items));
    for (index, list) in lists.iter().enumerate() {
        let joins = |other: &&&[Entry]| is_added(other) && other[0].module == list[0].module;
        let guests: Vec<&Entry> = lists[index + 1..]
            .iter()
            .filter(joins)
            .flat_map(|other| other.iter())
            .filter(|guest| !unused(guest))
            .collect();
        if !guests.is_empty()
            && !joined.contains(&list[0].statement)
            && guests.iter().all(|guest| !joined.contains(&guest.statement))
        {
            let kept = list.iter().filter(|entry| !unused(entry));
            edits.push(join(document, list, kept.collect(), &guests));
            let mut emptied: Vec<Node> = guests.iter().map(|guest| guest.statement).collect();
            emptied.dedup();
            edits.extend(emptied.into_iter().map(|statement| removal(document, statement, &[])));
            joined.extend(guests.iter().map(|guest| guest.statement).chain([list[0].statement]));
        }
    }
    for items in statements.into_iter().filter(|items| !joined.contains(&items[0].statement)) {
        let Some(last_kept) = items.iter().rposition(|entry| !unused(entry)) else {
            edits.push(removal(document, items[0].statement, &edits));
            continue;
        };
        let mut remove = |start: u32, end: u32| {
            // A comment between the items stays, and the unused item with it.
            if start < end && !text[start as usize..end as usize].contains('#') {
                edits.push(Edit { span: Span::new(start, end), text: String::new() });
            }
        };
        for pair in items[..=last_kept].windows(2).filter(|pair| unused(&pair[0])) {
            remove(pair[0].node.span().start, pair[1].node.span().start);
        }
        remove(items[last_kept].node.span().end, items[items.len() - 1].node.span().end);
    }
    edits.sort_by_key(|edit| edit.span);
    close_gaps(text, &mut edits);
    edits
}

/// Whether a `from` import is among those that open the file, and has its names on one line or one to a line.
fn is_open_list(document: &Document, items: &[Entry]) -> bool {
    let (statement, lines) = (items[0].statement, document.lines());
    let is_opening = |node: &Node| is_import(*node) || node.parts().all(|part| part.kind() == "string");
    let line = |entry: &Entry| lines.line(entry.node.span().start);
    let whole =
        lines.span(lines.line(statement.span().start)).cover(lines.span(lines.line(statement.span().end)));
    statement.kind() == "import_from_statement"
        && document.tree().root().parts().take_while(is_opening).any(|node| node == statement)
        && document.text()[whole.range()].trim_end() == statement.text(document.text())
        && !statement.text(document.text()).contains(['#', '\\'])
        && (items.windows(2).all(|pair| line(&pair[0]) == line(&pair[1]))
            || items.windows(2).all(|pair| line(&pair[0]) != line(&pair[1])))
}

/// Writes the names of a list anew, with its guests, which a sorted list takes in their order.
fn join(document: &Document, list: &[Entry], kept: Vec<&Entry>, guests: &[&Entry]) -> Edit {
    const LINE_WIDTH: usize = 100;
    let (text, statement) = (document.text(), list[0].statement);
    let mut names: Vec<&str> = kept.iter().map(|entry| entry.node.text(text)).collect();
    let is_sorted = list.is_sorted_by_key(|entry| entry.node.text(text));
    for name in guests.iter().map(|guest| guest.node.text(text)) {
        names.extend((!names.contains(&name)).then_some(name));
    }
    if is_sorted {
        names.sort_unstable();
    }
    let span = list[0].node.span().cover(list[list.len() - 1].node.span());
    let before = &text[statement.span().start as usize..span.start as usize];
    let on_one_line = names.join(", ");
    let text = match before.rsplit_once('\n') {
        Some((_, indent)) => names.join(&format!(",\n{indent}")),
        None if before.len() + on_one_line.len() <= LINE_WIDTH || before.contains('(') => on_one_line,
        None => format!("(\n    {},\n)", names.join(",\n    ")),
    };
    Edit { span, text }
}

/// Where a whole paragraph goes, only the wider of the gaps around it stays, and none at the top of the file.
fn close_gaps(text: &str, edits: &mut [Edit]) {
    // The start and end of what has gone so far without a break.
    let mut gone = Span::empty(0);
    for edit in edits.iter_mut().filter(|edit| edit.text.is_empty()) {
        if edit.span.start != gone.end {
            gone.start = edit.span.start;
        }
        let (before, after) = (&text[..gone.start as usize], &text[edit.span.end as usize..]);
        let ends_line = text[edit.span.range()].ends_with('\n');
        let above = (before.len() - before.trim_end_matches('\n').len()).saturating_sub(1) as u32;
        let below = (after.len() - after.trim_start_matches('\n').len()) as u32;
        if ends_line {
            edit.span.end += if before.is_empty() { below } else { below.min(above) };
        }
        gone.end = edit.span.end;
    }
}

/// Removes a statement, leaving its comments, and a `pass` if nothing else would be left.
fn removal(document: &Document, statement: Node, earlier: &[Edit]) -> Edit {
    let (text, lines, span) = (document.text(), document.lines(), statement.span());
    let whole = lines.span(lines.line(span.start)).cover(lines.span(lines.line(span.end)));
    let (before, after) =
        (&text[whole.start as usize..span.start as usize], &text[span.end as usize..whole.end as usize]);
    let stays = |node: Node| node != statement && !earlier.iter().any(|edit| edit.span.contains(node.span()));
    let has_company =
        statement.parent().is_some_and(|block| block.parent().is_none() || block.parts().any(stays));
    let edit = |span: Span, text: &str| Edit { span, text: text.to_owned() };
    if statement.text(text).contains('#') {
        edit(Span::empty(span.start), "")
    } else if !has_company || !before.trim().is_empty() || after.trim_start().starts_with(';') {
        edit(span, "pass")
    } else if after.trim().is_empty() {
        edit(whole, "")
    } else {
        edit(Span::new(span.start, whole.end - after.trim_start().len() as u32), "")
    }
}
