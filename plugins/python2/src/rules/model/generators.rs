//! Where `StopIteration` can escape from a generator, and how to end the generator there instead.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call};

use super::members::{self, Member};
use crate::classes;

pub fn is_generator(function: Node) -> bool {
    function.text().contains("yield") && members::own_nodes(function).any(|node| node.is("yield"))
}

/// The classes of the handlers around a node in its function. `None` stands for a bare `except`.
fn handlers(node: Node) -> impl Iterator<Item = Option<Node>> {
    let scope = node.scope();
    let blocks = node.ancestors().take_while(move |it| *it != scope);
    let clauses = blocks.filter_map(|block| block.fills("try_statement", "body")).flat_map(Node::parts);
    clauses.filter(|it| it.is("except_clause")).map(|clause| clause.field("value"))
}

/// Whether a handler around this node names `StopIteration`.
pub fn is_caught_by_name(node: Node) -> bool {
    handlers(node).flatten().any(|class| class.text().contains("StopIteration"))
}

pub fn is_caught(node: Node) -> bool {
    let catches = |it: Node| matches!(it.text(), "StopIteration" | "Exception" | "BaseException");
    handlers(node).any(|class| class.is_none_or(|class| class.subtree().any(catches)))
}

pub fn raises_stop(statement: Node) -> bool {
    let raised = statement.of_kind("raise_statement").and_then(|it| it.parts().next());
    raised.is_some_and(|it| it.field("function").unwrap_or(it).is_builtin("StopIteration"))
}

/// Whether this is a call that raises `StopIteration` once an iterator is spent. `depth` bounds the
/// search through the file's own functions.
pub fn may_stop(node: Node, depth: u32) -> bool {
    let Some(call) = Call::cast(node) else { return false };
    let is_step = |it: Node| it.field("attribute").is_some_and(|name| name.text() == "__next__");
    let value = call.callee.of_kind("identifier").and_then(Node::binding).and_then(Binding::value);
    if let Some(step) = value.into_iter().chain([call.callee]).find(|it| is_step(*it)) {
        return !step.field("object").is_some_and(is_endless);
    }
    if let ("next", Some([iterator])) = (call.callee.text(), call.exactly()) {
        return !is_endless(iterator);
    }
    let method = || {
        let method = call.method()?;
        Some(Member::of(classes::of_self(method.receiver)?, method.name.text())?.value)
    };
    let helper = value.or_else(method).filter(|it| depth > 0 && it.is("function_definition"));
    helper
        .filter(|it| {
            (it.text().contains("next") || it.text().contains("StopIteration")) && !is_generator(*it)
        })
        .is_some_and(|helper| {
            members::own_nodes(helper)
                .any(|it| (raises_stop(it) || may_stop(it, depth - 1)) && !is_caught(it))
        })
}

fn is_endless(iterator: Node) -> bool {
    let value = iterator.of_kind("identifier").and_then(Node::binding).and_then(Binding::value);
    Call::cast(value.unwrap_or(iterator))
        .is_some_and(|call| call.callee.means("itertools.count") || call.callee.means("itertools.cycle"))
}

/// Puts the shortest run of statements that holds two nodes into a `try` that returns on `StopIteration`.
pub fn return_on_stop(fix: Fix, from: Node, to: Node) -> Option<Fix> {
    let has_lines = |it: &Node| it.is("block") && it.holds(to) && it.parts().all(|it| it.indent().is_some());
    let block = from.ancestors().take_while(|it| *it != from.scope()).find(has_lines)?;
    let (first, last) = (block.parts().find(|it| it.holds(from))?, block.parts().find(|it| it.holds(to))?);
    let (indent, unit) = (first.indent()?, python::indent_unit(first));
    let deepen =
        |line: &str| line.strip_prefix(indent).map_or(line.to_owned(), |it| format!("{indent}{unit}{it}"));
    // One edit for all lines, so that no other fix adds a line among them at the old depth.
    let (span, body) = members::shifted(first, last, deepen);
    Some(
        fix.replace(
            span,
            format!("{indent}try:\n{body}\n{indent}except StopIteration:\n{indent}{unit}return"),
        ),
    )
}
