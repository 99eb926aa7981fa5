//! Reading three-way comparisons.

use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

/// The two values that an expression orders: `cmp(a, b)`, what a port makes of that, or their negations.
pub fn operands(expression: Node) -> Option<(Node, Node)> {
    let expression = expression.unwrapped();
    let operator = expression.field("operator").map(Node::text);
    match expression.kind() {
        "call" => {
            let call = Call::cast(expression).filter(|it| is_cmp(it.callee))?;
            call.exactly().map(|[left, right]| (left, right))
        }
        "unary_operator" if operator == Some("-") => {
            operands(expression.field("argument")?).map(|(a, b)| (b, a))
        }
        "binary_operator" if operator == Some("-") => {
            let (above, below) =
                (sides(expression.field("left")?, ">")?, sides(expression.field("right")?, "<")?);
            (above.0.text() == below.0.text() && above.1.text() == below.1.text()).then_some(above)
        }
        _ => None,
    }
}

/// Whether this is the builtin `cmp`, or a function of the file that stands in for it.
pub fn is_cmp(name: Node) -> bool {
    let stands_in = || {
        let function = name.binding()?.value()?.of_kind("function_definition")?;
        let is_sign = function.text().contains("-1") || function.text().contains(") - (");
        Some(is_sign && function.field("parameters")?.parts().count() == 2)
    };
    name.is_builtin("cmp") || (matches!(name.text(), "cmp" | "_cmp") && stands_in() == Some(true))
}

fn sides(comparison: Node, operator: &str) -> Option<(Node, Node)> {
    let comparison = comparison.unwrapped().of_kind("comparison_operator")?;
    let [left, right] = comparison.parts().collect::<Vec<_>>()[..] else { return None };
    comparison.child(operator).map(|_| (left.unwrapped(), right.unwrapped()))
}
