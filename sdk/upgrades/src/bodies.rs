//! Reads and edits the bodies and headers of classes and functions.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, docstring, indent_unit};

/// A statement such as `name: annotation = value`, with one name on its left.
#[derive(Clone, Copy)]
pub struct Assignment {
    pub statement: Node,
    pub name: Node,
    pub annotation: Option<Node>,
    pub value: Option<Node>,
}

impl Assignment {
    pub fn cast(statement: Node) -> Option<Self> {
        let assignment = statement.of_kind("expression_statement")?.parts().next()?.of_kind("assignment")?;
        Some(Self {
            statement,
            name: assignment.field("left")?.of_kind("identifier")?,
            annotation: assignment.field("type").map(|written| written.parts().next().unwrap_or(written)),
            value: assignment.field("right"),
        })
    }
}

/// The statements of a class, a function or a module.
pub fn statements(owner: Node) -> impl Iterator<Item = Node> {
    owner.field("body").unwrap_or(owner).parts()
}

pub fn assignments(owner: Node) -> impl Iterator<Item = Assignment> {
    statements(owner).filter_map(Assignment::cast)
}

pub fn assignment(owner: Node, name: &str) -> Option<Assignment> {
    assignments(owner).find(|assignment| assignment.name.text() == name)
}

/// The function or class of this name that a body defines.
pub fn definition(owner: Node, name: &str) -> Option<Node> {
    let mut definitions =
        statements(owner).map(|statement| statement.field("definition").unwrap_or(statement));
    definitions.find(|node| {
        node.kind().ends_with("definition") && node.field("name").is_some_and(|own| own.text() == name)
    })
}

/// A definition with its decorators.
pub fn decorated(definition: Node) -> Node {
    definition.fills("decorated_definition", "definition").unwrap_or(definition)
}

/// The function or class that an expression decorates, called or not.
pub fn decorated_by(expression: Node) -> Option<Node> {
    let whole = Call::of_callee(expression).map_or(expression, |call| call.node);
    whole.parent()?.of_kind("decorator")?.parent()?.field("definition")
}

/// Each parameter as it is written, with its name.
pub fn parameters(function: Node) -> Vec<(Node, Node)> {
    let written = function.field("parameters").into_iter().flat_map(Node::parts);
    written.filter_map(|node| Some((node, node.subtree().find(|inner| inner.is("identifier"))?))).collect()
}

/// The nodes of a function that no inner function or class holds.
pub fn own_nodes(function: Node) -> impl Iterator<Item = Node> {
    let body = function.field("body").unwrap_or(function);
    body.subtree().filter(move |node| node.is_named() && node.scope() == function)
}

/// The end of the line on which a node ends.
pub fn line_end(node: Node) -> Span {
    Span::at(node.file().line_at(node.end()).end)
}

/// The lines that a statement has to itself, with the last one's line break.
pub fn whole_lines(statement: Node) -> Span {
    let file = statement.file();
    let end = (line_end(statement).end + 1).min(file.text().len() as u32);
    Span::new(file.line_at(statement.start()).start, end)
}

/// Code of several lines, whose steps of four spaces become the file's own. Each line starts with a line break.
pub fn indented(lines: &str, indent: &str, near: Node) -> String {
    let line = |line: &str| match line.trim_start_matches(' ') {
        "" => "\n".to_owned(),
        words => format!("\n{indent}{}{words}", indent_unit(near).repeat((line.len() - words.len()) / 4)),
    };
    lines.split('\n').map(line).collect()
}

/// The indentation of a body. `None` if it shares a line with its header.
pub fn indent_of(owner: Node) -> Option<&'static str> {
    statements(owner).next()?.indent()
}

/// Adds a statement at the top of a class, below its docstring. It takes the place of a lone `pass`.
pub fn prepend(fix: Fix, class: Node, line: impl Into<Code>) -> Option<Fix> {
    let (indent, first) = (indent_of(class)?, statements(class).next()?);
    Some(match docstring(class) {
        Some(doc) => fix.insert_after(line_end(doc), code!["\n\n", indent, line]),
        None if first.is("pass_statement") => fix.replace(first, line),
        None => fix.insert_after(line_end(class.child(":")?), code!["\n", indent, line, "\n"]),
    })
}

/// Adds code at the end of a class or a module, after a blank line. See [`indented`].
pub fn append(fix: Fix, owner: Node, code: impl FnOnce(&str) -> Code) -> Option<Fix> {
    let (indent, last) = (indent_of(owner)?, statements(owner).last()?);
    let end = last.subtree().rfind(|node| node.children().next().is_none())?;
    Some(fix.insert_after(line_end(end), code!["\n", code(indent)]))
}

/// Moves the lines from `first` to `last` from one indentation to another. What is inside a string stays.
/// The fix is left to deal with the first line.
pub fn reindent(fix: Fix, first: Node, last: Node, old: &str, new: &str) -> Fix {
    let (file, span) = (first.file(), Span::new(first.start(), last.end()));
    let around = std::iter::once(first).chain(first.ancestors()).find(|outer| outer.end() >= span.end);
    let strings: Vec<Node> =
        around.into_iter().flat_map(Node::subtree).filter(|node| node.is("string")).collect();
    let starts = file.slice(span).match_indices('\n').map(|(at, _)| span.start + at as u32 + 1);
    starts.fold(fix, |fix, start| {
        let line = file.slice(file.line_at(start));
        let is_in_string = strings.iter().any(|string| string.start() < start && start < string.end());
        if is_in_string || line.trim().is_empty() || !line.starts_with(old) {
            return fix;
        }
        fix.replace(Span::new(start, start + old.len() as u32), new)
    })
}

/// A name that nothing means at this place: `wanted`, or that with underscores after it.
pub fn free_name(place: Node, wanted: &str) -> String {
    let names = std::iter::successors(Some(wanted.to_owned()), |name| Some(format!("{name}_")));
    names.take(8).find(|name| place.is_free(name)).unwrap_or_default()
}

/// Takes a decorator off its function or class, with its line.
pub fn remove_decorator(fix: Fix, expression: Node) -> Option<Fix> {
    let decorator = expression.enclosing("decorator").filter(|_| decorated_by(expression).is_some())?;
    let next = decorator.next_part()?;
    let has_comment = decorator.file().slice(Span::new(decorator.start(), next.start())).contains('#');
    (!has_comment).then(|| fix.delete(Span::new(decorator.start(), next.start())))
}
