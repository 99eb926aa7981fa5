//! Whether the collection behind a view or an iterator changes while that is in use.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method};

use super::lazy::Lazy;
use crate::classes;

const MUTATORS: [&str; 15] = [
    "__delitem__",
    "__setitem__",
    "add",
    "append",
    "clear",
    "discard",
    "extend",
    "insert",
    "pop",
    "popitem",
    "remove",
    "reverse",
    "setdefault",
    "sort",
    "update",
];

/// `reads` are the expressions that stand for the call's result.
pub fn disturbs(lazy: Lazy, reads: &[Node]) -> bool {
    let node = lazy.call.node;
    let reads = reads.iter().filter(|read| read.scope() == node.scope());
    let sources = sources(node);
    reads.map(|read| passed_on(*read)).any(|read| {
        let looped = read.fills("for_statement", "right");
        let comprehension = read.fills("for_in_clause", "right").and_then(Node::parent);
        let key = looped.and_then(|it| loop_key(it, lazy));
        // What runs from the call to this read, and then for as long as the read goes on.
        let between = |it: &Node| it.start() >= node.end() && it.end() <= read.start();
        let earlier =
            (!read.holds(node)).then(|| node.scope().subtree().filter(between)).into_iter().flatten();
        let repeated = read
            .ancestors()
            .filter(|it| matches!(it.kind(), "for_statement" | "while_statement") && !it.holds(node));
        let during = looped.and_then(|it| it.field("body")).or(comprehension).into_iter().chain(repeated);
        let steps: Vec<Node> =
            earlier.chain(during.flat_map(Node::subtree)).filter(|it| !node.holds(*it)).collect();
        let is_late = lazy.is_iterator() && steps.iter().any(|it| is_rebound(*it, node));
        is_late
            || sources.iter().any(|source| {
                let change = Change { source: source.text(), key, fuel: 2 };
                feeds_itself(read, *source)
                    || (is_namespace(*source) && looped.is_some())
                    || (source.text() == "sys.modules" && looped.or(comprehension).is_some())
                    || steps.iter().any(|step| change.is(*step))
            })
    })
}

/// The collections that an expression draws on as it is looped over.
fn sources(node: Node) -> Vec<Node> {
    let node = node.unwrapped();
    let Some(call) = Call::cast(node) else { return vec![node] };
    match (call.method(), call.callee.text()) {
        (Some(method), _)
            if ["items", "keys", "values"].iter().any(|it| method.name.text().ends_with(it)) =>
        {
            vec![call.positional().first().copied().unwrap_or(method.receiver)]
        }
        (_, "map" | "filter") => call.positional().into_iter().skip(1).flat_map(sources).collect(),
        (_, "zip" | "enumerate" | "iter" | "reversed") => {
            call.positional().into_iter().flat_map(sources).collect()
        }
        _ => Vec::new(),
    }
}

/// The outermost call that hands the items of `read` on, one at a time.
fn passed_on(read: Node) -> Node {
    let outer = |it: &Node| {
        let (call, _) = Call::of_argument(*it)?;
        (matches!(call.callee.text(), "enumerate" | "iter") || call.callee.means("itertools.chain"))
            .then_some(call.node)
    };
    std::iter::successors(Some(read), outer).last().unwrap_or(read)
}

/// The loop's variable for the dict's keys. Assigning to a key that exists disturbs nothing.
fn loop_key(statement: Node, lazy: Lazy) -> Option<&'static str> {
    let target = statement.field("left")?;
    let key = match lazy.name.text() {
        "keys" => target,
        "items" => target.parts().next()?,
        _ => return None,
    };
    let inside = |it: &Definition| statement.field("body").is_some_and(|body| body.holds(it.node));
    (!key.of_kind("identifier")?.binding()?.definitions.iter().any(inside)).then(|| key.text())
}

/// Whether `step` assigns a variable that a `lambda` in `call` reads.
fn is_rebound(step: Node, call: Node) -> bool {
    let is_captured = |it: &Node| call.holds(*it) && it.scope() != call.scope();
    step.is("identifier")
        && step.is_target()
        && step.binding().is_some_and(|it| it.uses.iter().any(is_captured))
}

/// For `items.extend(map(f, items))` and `items += map(f, items)`, which would never end.
fn feeds_itself(read: Node, source: Node) -> bool {
    let method = Call::of_argument(read).and_then(|(call, _)| call.method());
    let receiver = method.filter(|it| MUTATORS.contains(&it.name.text())).map(|it| it.receiver);
    let target = receiver.or_else(|| read.fills("augmented_assignment", "right")?.field("left"));
    target.is_some_and(|it| it.text() == source.text())
}

/// Namespaces gain entries through plain assignments.
fn is_namespace(source: Node) -> bool {
    matches!(source.text(), "globals()" | "locals()" | "vars()")
}

#[derive(Clone, Copy)]
struct Change {
    source: &'static str,
    key: Option<&'static str>,
    /// Bounds how many calls deep the search goes.
    fuel: u32,
}

impl Change {
    fn is(self, step: Node) -> bool {
        let is_source = |it: Node| it.text() == self.source;
        match step.kind() {
            "subscript" => {
                let is_deleted = || step.statement().is_some_and(|it| it.is("delete_statement"));
                step.field("value").is_some_and(is_source)
                    && step.is_target()
                    && (is_deleted() || step.field("subscript").map(Node::text) != self.key)
            }
            "augmented_assignment" => step.field("left").is_some_and(is_source),
            "call" => Call::cast(step).is_some_and(|call| self.is_made_by(call)),
            _ => false,
        }
    }

    fn is_made_by(self, call: Call) -> bool {
        let arguments = call.positional();
        if let Some(name) = call.callee.builtin() {
            let owns = |it: &Node| {
                [format!("{}.__dict__", it.text()), format!("vars({})", it.text())]
                    .contains(&self.source.to_owned())
            };
            let adds = name == "setattr" && arguments.get(1).map(|it| it.text()) != self.key;
            return (adds || name == "delattr") && arguments.first().is_some_and(owns);
        }
        let mutates = |it: Method| {
            let is_unbound = it.receiver.is_builtin("dict")
                && arguments.first().is_some_and(|it| it.text() == self.source);
            MUTATORS.contains(&it.name.text()) && (it.receiver.text() == self.source || is_unbound)
        };
        call.method().is_some_and(mutates) || self.is_made_in(call).unwrap_or(false)
    }

    /// Looks into a function of this file, or a method of the same object.
    fn is_made_in(self, call: Call) -> Option<bool> {
        let fuel = self.fuel.checked_sub(1)?;
        let (binding, skipped) = match call.method() {
            Some(method) => (classes::member(classes::of_self(method.receiver)?, method.name.text())?, 1),
            None => (call.callee.binding()?, 0),
        };
        let function = binding.value()?.of_kind("function_definition")?;
        let passed = call.positional().iter().position(|it| it.text() == self.source);
        let parameter = passed.and_then(|index| function.field("parameters")?.parts().nth(index + skipped));
        let is_local = || {
            function
                .field("body")
                .and_then(|it| it.lookup(self.source))
                .is_some_and(|it| it.scope == function)
        };
        let source = match parameter {
            Some(parameter) => parameter.field("name").unwrap_or(parameter).text(),
            None if self.source != "self" && is_local() => return None,
            None => self.source,
        };
        Some(function.subtree().any(|step| Self { source, key: None, fuel }.is(step)))
    }
}
