//! How the value of an expression is consumed, which decides whether a list, a view or an iterator will do.

use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consumption {
    /// It is looped over once, so any iterable will do.
    Iterated,
    /// It may be advanced by hand, looped over again, or handed to code that is out of sight.
    Other,
}

const ITERATING_METHODS: [&str; 12] = [
    "difference",
    "difference_update",
    "extend",
    "fromkeys",
    "intersection",
    "intersection_update",
    "issubset",
    "issuperset",
    "join",
    "union",
    "update",
    "writelines",
];

impl Consumption {
    pub fn of(node: Node) -> Self {
        if is_iterated(node, 4) { Self::Iterated } else { Self::Other }
    }
}

/// `fuel` bounds how many variables the value is followed through.
fn is_iterated(node: Node, fuel: u32) -> bool {
    let node = node.wrapped();
    let Some(parent) = node.parent() else { return false };
    match parent.kind() {
        "for_statement" | "for_in_clause" => node.field_name() == "right",
        "list_splat" => true,
        "yield" => parent.child("from").is_some(),
        "comparison_operator" => {
            let operator = parent.fields("operators").last();
            node.end() == parent.end() && operator.is_some_and(|it| matches!(it.kind(), "in" | "not in"))
        }
        "conditional_expression" => parent.parts().nth(1) != Some(node) && is_iterated(parent, fuel),
        "argument_list" => {
            Call::of_argument(node).is_some_and(|(call, index)| iterates_argument(call, index))
        }
        "assignment" if parent.parent().is_some_and(|it| it.is("expression_statement")) => {
            parent.field("left").is_some_and(|target| match target.kind() {
                "pattern_list" | "tuple_pattern" | "list_pattern" => true,
                _ => fuel > 0 && only_read(target).is_some_and(|read| is_iterated(read, fuel - 1)),
            })
        }
        _ => false,
    }
}

fn iterates_argument(call: Call, index: usize) -> bool {
    let Some(function) = call.callee.qualified() else {
        return call
            .method()
            .is_some_and(|method| index == 0 && ITERATING_METHODS.contains(&method.name.text()));
    };
    match function.rsplit_once('.').unwrap_or_default() {
        ("builtins", "zip") => true,
        ("builtins", "map" | "filter") => index > 0,
        ("builtins" | "functools", "reduce") | ("heapq", "nlargest" | "nsmallest") => index == 1,
        ("builtins", "min" | "max" | "iter") => call.positional().len() == 1,
        (
            "builtins",
            "all" | "any" | "dict" | "enumerate" | "frozenset" | "list" | "set" | "sorted" | "sum" | "tuple",
        )
        | ("collections", "Counter" | "OrderedDict" | "deque")
        | ("math", "fsum") => index == 0,
        ("itertools", name) => name != "repeat",
        (_, name) => index == 0 && function != "os.path.join" && ITERATING_METHODS.contains(&name),
    }
}

/// The one place that reads a function's variable, if it runs at most once for each assignment.
fn only_read(target: Node) -> Option<Node> {
    let binding = target.of_kind("identifier")?.binding().filter(|it| it.scope.is("function_definition"))?;
    let &[read] = binding.uses.as_slice() else { return None };
    let repeats = |outer: Node| match outer.kind() {
        "while_statement" | "function_definition" | "lambda" => true,
        "for_statement" => !outer.field("right").is_some_and(|iterable| iterable.holds(read)),
        _ => outer.child("for_in_clause").is_some_and(|first| !first.holds(read)),
    };
    (!read.ancestors().take_while(|outer| !outer.holds(target)).any(repeats)).then_some(read)
}
