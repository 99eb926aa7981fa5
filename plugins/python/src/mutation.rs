//! Recognises code that changes a container in place.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method};

use recoat_sdk::python::classes::last_name;

const METHODS: [&str; 21] = [
    "__setitem__",
    "add",
    "append",
    "appendleft",
    "clear",
    "difference_update",
    "discard",
    "extend",
    "extendleft",
    "insert",
    "intersection_update",
    "move_to_end",
    "pop",
    "popitem",
    "popleft",
    "remove",
    "reverse",
    "rotate",
    "setdefault",
    "sort",
    "update",
];

/// Standard functions that change or advance their first argument.
const FUNCTIONS: [&str; 6] = ["heapify", "heappop", "heappush", "insort", "next", "shuffle"];

/// The uses of a parameter that may read its first value.
pub fn first_uses(parameter: &Binding) -> impl Iterator<Item = Node> {
    // After `items = list(items)`, changes go to the copy.
    let replaces = |definition: &Definition| {
        let statement = definition.node.statement()?;
        let is_copy = definition.kind == "assignment"
            && !matches!(definition.value?.kind(), "boolean_operator" | "conditional_expression");
        (is_copy && statement.parent() == parameter.scope.field("body")).then(|| statement.end())
    };
    let replaced = parameter.definitions.iter().find_map(replaces).unwrap_or(u32::MAX);
    parameter.uses.iter().copied().filter(move |usage| usage.start() < replaced)
}

/// Whether a parameter's first value is changed, under its own name or one that it is assigned to.
pub fn is_mutated(parameter: &Binding) -> bool {
    let fills_on_read = parameter
        .definitions
        .iter()
        .any(|it| it.value.is_some_and(|value| value.text().contains("defaultdict(")));
    first_uses(parameter).any(|usage| {
        changes(usage)
            || is_changed_under_alias(usage)
            || (fills_on_read && usage.fills("subscript", "value").is_some())
    })
}

fn is_changed_under_alias(value: Node) -> bool {
    let Some(alias) = value.fills("assignment", "right").and_then(|it| it.field("left")) else {
        return false;
    };
    let reach =
        alias.enclosing("class_definition").filter(|_| alias.is("attribute")).unwrap_or(alias.scope());
    reach
        .subtree()
        .any(|other| other.kind() == alias.kind() && other.text() == alias.text() && changes(other))
}

/// Whether the code around an expression changes its value, or an item of it, in place.
pub fn changes(value: Node) -> bool {
    let item =
        std::iter::successors(Some(value), |it| it.fills("subscript", "value")).last().unwrap_or(value);
    (item != value && item.is_target())
        || item.fills("augmented_assignment", "left").is_some()
        || Method::of_receiver(item).is_some_and(|method| METHODS.contains(&method.name.text()))
        || Call::of_argument(item)
            .is_some_and(|(call, index)| index == 0 && FUNCTIONS.contains(&last_name(call.callee)))
}
