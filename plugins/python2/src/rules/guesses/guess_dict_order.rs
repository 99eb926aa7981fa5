use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method, Type};

use super::symptoms::SILENT;

rule! {
    /// Guesses that output depended on the order of a dictionary or a set, and sorts it.
    ///
    /// Python 2's order was arbitrary but the same in every run. Python 3 keeps a dictionary in the order of
    /// insertion, and a set of strings in an order that changes from run to run.
    ///
    /// ```python2
    /// def query(fields):
    ///     return "&".join("%s=%s" % pair for pair in fields.items())
    /// ```
    ///
    /// ```python
    /// def query(fields):
    ///     return "&".join("%s=%s" % pair for pair in sorted(fields.items()))
    /// ```
    id: "guess-dict-order",
    risk: "Sorted order matches Python 2's only by chance, and needs items that can be compared.",
    kinds: &["call", "identifier"],
    dialects: &["python2"],
    on_failure: true,
}

fn check(node: Node) -> Option<Finding> {
    let is_joined = || {
        let call = Call::of_argument(node).and_then(|(call, _)| call.method());
        call.is_some_and(|it| it.name.text() == "join")
    };
    let walk = node.fills("for_statement", "right").or_else(|| node.fills("for_in_clause", "right"));
    if !(walk.is_some_and(shows_order) || is_joined()) {
        return None;
    }
    let is_view = Method::cast(node).is_some_and(|it| matches!(it.name.text(), "items" | "keys"));
    (is_view || matches!(Type::of(node), Some(Type::Dict | Type::Set))).then(|| {
        let fix = Fix::speculative("Sort it").wrap(node, code![builtin("sorted"), "("], ")");
        Finding::new(node, "This order has changed").fix(fix.symptoms(SILENT))
    })
}

/// Whether a loop builds something that has an order.
fn shows_order(walk: Node) -> bool {
    if walk.is("for_in_clause") {
        return walk
            .parent()
            .is_some_and(|it| matches!(it.kind(), "list_comprehension" | "generator_expression"));
    }
    walk.subtree().any(|node| {
        matches!(node.kind(), "yield" | "augmented_assignment")
            || Method::cast(node).is_some_and(|it| matches!(it.name.text(), "append" | "write"))
    })
}
