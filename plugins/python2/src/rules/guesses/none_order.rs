use recoat_sdk::prelude::*;

use super::guess_order::{Comparison, allow_none};
use crate::seen::was_sometimes;

rule! {
    /// Finds `<` and its kin where one side was `None` when the tests ran on Python 2.
    ///
    /// Python 2 put `None` before everything. Python 3 raises `TypeError`. Without such a run, the rule goes by a
    /// parameter whose default is `None` and which is compared before anything else is done with it.
    ///
    /// ```python2
    /// def is_late(delay=None):
    ///     return delay > 10
    /// ```
    ///
    /// ```python
    /// def is_late(delay=None):
    ///     return delay is not None and delay > 10
    /// ```
    id: "none-order",
    risk: "The comparison may have hidden a bug, which it now spells out.",
    severity: Severity::Error,
    kinds: &["comparison_operator"],
    triggers: &["<", ">"],
    dialects: &["python2"],
    once: true,
}

fn check(node: Node) -> Option<Finding> {
    let comparison = Comparison::cast(node).filter(|comparison| !comparison.is_chain)?;
    let may_be_none = |side: &Node| was_sometimes(*side, &["NoneType"]) || is_first_use_of_optional(*side);
    let sides: Vec<Node> = [comparison.low, comparison.high].into_iter().filter(may_be_none).collect();
    let fix = allow_none(Fix::risky("Put `None` first").required(), comparison, &sides)?;
    (!is_tested(node, &sides)).then(|| Finding::new(node, "`None` has no order in Python 3").fix(fix))
}

fn is_first_use_of_optional(side: Node) -> bool {
    side.of_kind("identifier").and_then(Node::binding).is_some_and(|variable| {
        let is_optional = |definition: &Definition| {
            let parameter = definition.node.fills("default_parameter", "name");
            parameter.and_then(|parameter| parameter.field("value")).is_some_and(|default| default.is("none"))
        };
        let is_unconditional = side.statement().and_then(Node::parent) == variable.scope.field("body")
            && side.statement() == recoat_sdk::python::body_statements(variable.scope).next();
        matches!(&variable.definitions[..], [only] if is_optional(only))
            && variable.uses.first() == Some(&side)
            && is_unconditional
            && side.enclosing("boolean_operator").is_none()
    })
}

/// Whether an earlier fix has put a test for `None` before the comparison.
fn is_tested(node: Node, sides: &[Node]) -> bool {
    let condition = node
        .ancestors()
        .take_while(|outer| matches!(outer.kind(), "boolean_operator" | "parenthesized_expression"));
    let before =
        condition.last().map_or("", |outer| node.file().slice(Span::new(outer.start(), node.start())));
    sides.iter().all(|side| before.contains(&format!("{} is ", side.text())))
}
