//! Adding a statement to a body, and finding a name for a new variable.

use recoat_sdk::prelude::*;
use recoat_sdk::python;

/// Makes simple statements run first in a function, class or clause, after any docstring.
pub fn prepend(fix: Fix, owner: Node, lines: &[String]) -> Option<Fix> {
    if let Some((at, text)) = python::insert_first(owner, lines) {
        return Some(fix.replace(at, text));
    }
    let first = owner.child("block")?.parts().next()?;
    if owner.field("body").and_then(|_| python::docstring(owner)).is_some() {
        return Some(fix.insert_after(first, format!("; {}", lines.join("; "))));
    }
    let colon = owner.child(":")?;
    let line = owner.file().line_at(colon.end());
    Some(match first.indent().filter(|_| !owner.file().slice(line).ends_with('\\')) {
        Some(indent) => {
            fix.insert_after(line, lines.iter().flat_map(|line| ["\n", indent, line]).collect::<String>())
        }
        None => fix.insert_before(first, format!("{}; ", lines.join("; "))),
    })
}

/// What to put between a simple statement and a new one beside it.
pub fn separator(statement: Node) -> String {
    statement.indent().map_or("; ".to_owned(), |indent| format!("\n{indent}"))
}

/// The first of `wishes` that no variable within `region` has, or else the last with underscores.
pub fn fresh_name(region: Node, wishes: &[&str]) -> String {
    let is_unused = |name: &String| !variables(region).any(|it| it.text() == name) && region.is_free(name);
    let last = wishes.last().copied().unwrap_or("value");
    let longer = (1..).map(|count| format!("{last}{}", "_".repeat(count)));
    wishes.iter().map(|wish| (*wish).to_owned()).chain(longer).find(is_unused).unwrap_or_default()
}

/// The identifiers within a node, without the names of attributes and keyword arguments.
pub fn variables(region: Node) -> impl Iterator<Item = Node> {
    region.subtree().filter(|it| {
        it.is("identifier")
            && it.field_name() != "attribute"
            && it.fills("keyword_argument", "name").is_none()
    })
}

/// Removes some items of a statement that lists them, or the statement if none would be left.
pub fn remove_items(fix: Fix, statement: Node, items: &[Node], goes: impl Fn(Node) -> bool) -> Fix {
    let Some(last_kept) = items.iter().rposition(|item| !goes(*item)) else {
        return python::remove_statement(fix, statement);
    };
    let leading = items[..=last_kept].windows(2).filter(|pair| goes(pair[0]));
    let trailing = Span::new(items[last_kept].end(), items[items.len() - 1].end());
    let spans = leading.map(|pair| Span::new(pair[0].start(), pair[1].start())).chain([trailing]);
    spans.filter(|span| span.start < span.end).fold(fix, Fix::delete)
}
