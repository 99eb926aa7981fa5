//! Reading, adding, renaming and removing the members of a class, in the file's own layout.

use recoat_sdk::prelude::*;
use recoat_sdk::python;

use crate::classes;

/// The last definition of a name in a class's body.
#[derive(Clone, Copy)]
pub struct Member {
    pub class: Node,
    pub name: Node,
    /// The function, or what is assigned.
    pub value: Node,
    pub statement: Node,
}

impl Member {
    pub fn of(class: Node, name: &str) -> Option<Self> {
        let binding = class.text().contains(name).then(|| classes::member(class, name))??;
        let definition = binding.definitions.last()?;
        let (name, value) = (definition.node, definition.value?);
        Some(Self { class, name, value, statement: name.statement()? })
    }

    /// The names of its parameters, `self` included, if all are plain.
    pub fn parameters(self) -> Option<Vec<Node>> {
        self.value.field("parameters")?.parts().map(|it| it.of_kind("identifier")).collect()
    }

    /// The expression of a lambda, or of a function that only returns.
    pub fn result(self) -> Option<Node> {
        match self.value.kind() {
            "lambda" => self.value.field("body"),
            _ => only_statement(self.value)?.of_kind("return_statement")?.parts().next(),
        }
    }

    /// Everything that it may return.
    pub fn results(self) -> Vec<Node> {
        let returns = own_nodes(self.value).filter(|node| node.is("return_statement"));
        let lambda = self.value.of_kind("lambda").and_then(|it| it.field("body"));
        returns.filter_map(|it| it.parts().next()).chain(lambda).collect()
    }

    /// Renames it wherever the class's body names it.
    pub fn rename(self, fix: Fix, new: &str) -> Fix {
        let Some(binding) = self.name.binding() else { return fix };
        let names = binding.definitions.iter().map(|it| it.node).chain(binding.uses.iter().copied());
        names.fold(fix, |fix, name| fix.replace(name, new))
    }

    /// Whether the class's body reads it, as in `__repr__ = __str__`.
    pub fn is_aliased(self) -> bool {
        self.name.binding().is_some_and(|binding| !binding.uses.is_empty())
    }

    /// Removes it, but not its comments nor the other targets of its assignment.
    pub fn remove(self, fix: Fix) -> Fix {
        let Some(assignment) = self.name.fills("assignment", "left") else {
            return remove_definition(fix, self.statement);
        };
        let right = assignment.field("right").unwrap_or(self.value);
        match right.is("assignment") || assignment.fills("assignment", "right").is_some() {
            true => fix.delete(Span::new(self.name.start(), right.start())),
            false => python::remove_statement(fix, self.statement),
        }
    }

    /// Adds members below this one, each given as lines in which a leading tab is one level of indentation.
    /// `None` if the class is written on one line.
    pub fn add_below(self, fix: Fix, members: &[String]) -> Option<Fix> {
        self.below(members).map(|(place, text)| fix.insert_before(place, text))
    }

    /// Where and what [`Self::add_below`] inserts.
    pub fn below(self, members: &[String]) -> Option<(Span, String)> {
        let in_body = |it: &Node| it.parent() == self.class.field("body");
        let anchor = std::iter::once(self.statement).chain(self.statement.ancestors()).find(in_body)?;
        let (file, indent) = (anchor.file(), anchor.indent()?);
        let text: String =
            members.iter().map(|member| format!("\n{}", lay_out(member, indent, anchor))).collect();
        // At the start of the next line, it keeps clear of what other fixes append to the last statement.
        let end = file.line_at(anchor.end()).end;
        let is_crowded = anchor.next_part().is_some() && !file.slice(file.line_at(end + 1)).trim().is_empty();
        Some(match (end as usize) < file.text().len() {
            true if is_crowded => (Span::at(end + 1), text + "\n"),
            true => (Span::at(end + 1), text),
            false => (Span::at(end), format!("\n{text}")),
        })
    }
}

/// Whole lines at an indentation, from lines in which a leading tab is one level more.
pub fn lay_out(lines: &str, indent: &str, near: Node) -> String {
    let unit = python::indent_unit(near);
    let line = |line: &str| {
        let code = line.trim_start_matches('\t');
        format!("{indent}{}{code}\n", unit.repeat(line.len() - code.len()))
    };
    lines.lines().map(line).collect()
}

/// Makes `lines`, as [`lay_out`] takes them, run first in a function or class. `imports` gives them their placeholders.
pub fn prepend(fix: Fix, function: Node, lines: &str, imports: impl Fn(String) -> Code) -> Option<Fix> {
    let first = function.field("body")?.parts().next()?;
    if first.indent().is_some() {
        let lines = Vec::from_iter(lay_out(lines, "", function).lines().map(str::to_owned));
        let (place, text) = python::insert_first(function, &lines)?;
        return Some(fix.insert_before(place, imports(text)));
    }
    let indent = format!("{}{}", function.indent()?, python::indent_unit(function));
    let text = format!("\n{}{indent}", lay_out(lines, &indent, function));
    Some(fix.replace(Span::new(function.child(":")?.end(), first.start()), imports(text)))
}

/// The one statement of a function, apart from its docstring.
pub fn only_statement(function: Node) -> Option<Node> {
    let mut statements = python::body_statements(function.of_kind("function_definition")?);
    statements.next().filter(|_| statements.next().is_none())
}

/// The nodes of a function's body, without those of the functions and classes in it.
pub fn own_nodes(function: Node) -> impl Iterator<Item = Node> {
    let mut end = 0;
    function.field("body").into_iter().flat_map(Node::subtree).filter(move |node| {
        let is_own = node.start() >= end;
        if is_own && matches!(node.kind(), "function_definition" | "class_definition" | "lambda") {
            end = node.end();
        }
        is_own
    })
}

/// The name of the function whose body holds a node.
pub fn function_name(node: Node) -> &'static str {
    let scope = node.scope();
    let assigned = scope.fills("assignment", "right").and_then(|it| it.field("left"));
    assigned.or(scope.field("name")).map_or("", Node::text)
}

/// Removes a function or class with the blank lines that set it apart. Its comments stay.
pub fn remove_definition(fix: Fix, definition: Node) -> Fix {
    let (file, indent) = (definition.file(), definition.indent().unwrap_or_default());
    let comments = definition.subtree().filter(|node| node.is("comment"));
    let mut kept: String = comments.map(|comment| format!("{indent}{}\n", comment.text())).collect();
    if definition.parent().is_some_and(|block| block.parts().count() == 1) {
        kept += &format!("{indent}pass\n");
    }
    let last = file.line_at(definition.end());
    let trailing = file.slice(Span::new(definition.end(), last.end)).trim();
    if trailing.starts_with('#') {
        kept += &format!("{indent}{trailing}\n");
    }
    let (mut start, mut end) =
        (file.line_at(definition.start()).start, (last.end + 1).min(file.text().len() as u32));
    let is_blank = |offset: u32| file.slice(file.line_at(offset)).trim().is_empty();
    while kept.is_empty() && definition.next_part().is_some() && is_blank(end) {
        end = file.line_at(end).end + 1;
    }
    while kept.is_empty() && definition.next_part().is_none() && start > 0 && is_blank(start - 1) {
        start = file.line_at(start - 1).start;
    }
    fix.replace(Span::new(start, end), kept)
}

/// Removes an item of a list with one of its commas, unless that would lose a comment.
pub fn remove_item(fix: Fix, item: Node) -> Fix {
    let span = match (item.next_part(), item.previous_part()) {
        (Some(next), _) => Span::new(item.start(), next.start()),
        (None, Some(previous)) => Span::new(previous.end(), item.end()),
        (None, None) => item.span(),
    };
    let siblings = || item.parent().into_iter().flat_map(Node::children);
    let has_comment = siblings().any(|it| it.is("comment") && (span.start..span.end).contains(&it.start()));
    let comma = siblings().find(|it| it.is(",") && it.start() >= item.end());
    match has_comment || item.parent().is_some_and(|list| list.parts().count() == 1) {
        true => comma.into_iter().fold(fix.delete(item), Fix::delete),
        false => fix.delete(span),
    }
}

/// The text from one node to another, with `shift` applied to each line that does not start inside a string.
pub fn shifted(first: Node, last: Node, shift: impl Fn(&str) -> String) -> (Span, String) {
    let file = first.file();
    let span = Span::new(file.line_at(first.start()).start, file.line_at(last.end()).end);
    let all = first.parent().into_iter().flat_map(Node::subtree);
    let strings: Vec<_> = all.filter(|node| node.is("string") && node.text().contains('\n')).collect();
    let (mut text, mut at) = (String::new(), span.start);
    for line in file.slice(span).split_inclusive('\n') {
        let stays = line.trim().is_empty() || strings.iter().any(|it| it.start() < at && at < it.end());
        text += &if stays { line.to_owned() } else { shift(line) };
        at += line.len() as u32;
    }
    (span, text)
}

/// The first of some names that nothing in a node's scope uses.
pub fn fresh_name(near: Node, names: &[&str]) -> String {
    let is_unused = |name: &String| {
        near.is_free(name) && !near.scope().subtree().any(|it| it.is("identifier") && it.text() == name)
    };
    let numbered = (2..).map(|number| format!("{}{number}", names[0]));
    names.iter().map(|name| (*name).to_owned()).chain(numbered).find(is_unused).unwrap_or_default()
}
