//! Finds what Python code says of its own deprecation: by a decorator, by a warning or in a docstring.

use recoat_syntax::{Document, Node};

use crate::source::note;

/// A decorator with one of these in its name deprecates only some calls, as pandas' `deprecate_kwarg` does.
const PARTIAL: [&str; 4] = ["arg", "keyword", "param", "positional"];
/// One of these is in the category or the message of a warning that announces a removal.
const ANNOUNCEMENTS: [&str; 3] = ["deprecat", "futurewarning", "removedin"];

pub(super) struct Decorator<'a> {
    /// The last word of its name.
    pub word: &'a str,
    pub arguments: Option<Node<'a>>,
}

pub(super) fn decorators<'a>(definition: Node<'a>, text: &'a str) -> Vec<Decorator<'a>> {
    let wrapper = definition.parent().filter(|parent| parent.kind() == "decorated_definition");
    let all = wrapper.into_iter().flat_map(Node::parts).filter(|part| part.kind() == "decorator");
    let read = |expression: Node<'a>| Decorator {
        word: last_word(expression.field("function").unwrap_or(expression), text),
        arguments: expression.field("arguments"),
    };
    all.filter_map(|decorator| decorator.parts().next()).map(read).collect()
}

/// The note on a module, a class or a function. A warning counts only if every use raises it.
pub(super) fn deprecation(document: &Document, definition: Node, decorators: &[Decorator]) -> Option<String> {
    let text = document.text();
    let deprecates = |decorator: &&Decorator| {
        let word = decorator.word.to_lowercase();
        word.contains("deprecat") && !PARTIAL.iter().any(|part| word.contains(part))
    };
    if let Some(decorator) = decorators.iter().find(deprecates) {
        return Some(decorator.arguments.map(|arguments| message(document, arguments)).unwrap_or_default());
    }
    let statements = || definition.field("body").unwrap_or(definition).parts();
    let expressions =
        || statements().filter(|part| part.kind() == "expression_statement").flat_map(Node::parts);
    let warning =
        expressions().filter(|call| announces(*call, text)).find_map(|call| call.field("arguments"));
    let docstring = || statements().next()?.parts().next().filter(|first| first.kind() == "string");
    warning.map(|arguments| message(document, arguments)).or_else(|| directive(docstring()?.text(text)))
}

fn announces(call: Node, text: &str) -> bool {
    let Some(callee) = call.field("function").filter(|_| call.kind() == "call") else { return false };
    let word = last_word(callee, text).to_lowercase();
    let is_warning = word.contains("warn") || word.trim_matches('_') == "deprecated";
    is_warning && !PARTIAL.iter().any(|part| word.contains(part)) && {
        let written = call.text(text).to_lowercase();
        ANNOUNCEMENTS.iter().any(|sign| written.contains(sign))
    }
}

fn message<'a>(document: &'a Document, arguments: Node<'a>) -> String {
    note(&arguments.parts().map(|argument| strings(document, argument)).collect::<Vec<_>>().join(" "))
}

/// The strings in an argument. A function's own variable stands for its value, if it has only one.
pub(super) fn strings<'a>(document: &'a Document, argument: Node<'a>) -> String {
    let (text, names) = (document.text(), document.names());
    let value_of = |argument: Node| {
        let variable = names.binding(names.resolve(argument.id())?).filter(|variable| variable.scope != 0)?;
        let [only] = &variable.definitions[..] else { return None };
        document.tree().node(only.value.filter(|_| only.kind == "assignment")?)
    };
    let pieces = value_of(argument).unwrap_or(argument).subtree().filter(|node| {
        matches!(node.kind(), "string_content" | "interpolation")
            && !node.lineage().skip(1).any(|outer| outer.kind() == "interpolation")
    });
    pieces.map(|piece| piece.text(text)).collect::<String>().replace("\\n", " ")
}

/// Sphinx's `.. deprecated::`, unless it is indented under something else, such as a parameter.
fn directive(docstring: &str) -> Option<String> {
    const MARK: &str = ".. deprecated::";
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines =
        || docstring.trim_end_matches(['"', '\'']).lines().skip(1).filter(|line| !line.trim().is_empty());
    let margin = lines().map(indent).min()?;
    let mut from_mark =
        lines().skip_while(|line| indent(line) > margin || !line.trim_start().starts_with(MARK));
    let first = from_mark.next()?.trim_start().strip_prefix(MARK)?;
    let rest = from_mark.take_while(|line| indent(line) > margin);
    Some(note(&[first].into_iter().chain(rest).collect::<Vec<_>>().join(" ")))
}

pub(super) fn last_word<'a>(node: Node, text: &'a str) -> &'a str {
    node.text(text).rsplit('.').next().unwrap_or_default()
}
