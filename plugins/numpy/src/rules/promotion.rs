use recoat_upgrades::prelude::*;

use crate::arrays::ARRAYS;

rule! {
    /// Finds sums in which a Python number used to widen a small NumPy scalar.
    ///
    /// In NumPy 2, `np.uint8(200) + 100` stays a `uint8` and wraps round, and `np.float32(3) + 3.0` stays a `float32`.
    ///
    /// ```python
    /// import numpy as np
    ///
    /// pixels = np.frombuffer(data, dtype=np.uint8)
    /// brighter = pixels[0] + 100
    /// ```
    ///
    /// ```python
    /// import numpy as np
    ///
    /// pixels = np.frombuffer(data, dtype=np.uint8)
    /// brighter = int(pixels[0]) + 100
    /// ```
    ///
    /// It is reported if the plugin is named and the code shows the scalar's type. Otherwise the tests show the type,
    /// and the fix is tried only where one fails.
    id: "promotion",
    risk: "The result is a Python number, which lacks the methods of a NumPy scalar.",
    tags: &["deprecation"],
    kinds: &["binary_operator", "augmented_assignment"],
    words: &["numpy"],
}

const V2: Release = Release::of("numpy", "2");
const SMALL: [&str; 8] = ["int8", "int16", "int32", "uint8", "uint16", "uint32", "float16", "float32"];

fn check(node: Node) -> Option<Finding> {
    if node.wrapped().parent()?.is("binary_operator") || !V2.is_reached() {
        return None;
    }
    let operands = match node.kind() {
        "augmented_assignment" => vec![node.field("right")?.unwrapped()],
        _ => leaves(node),
    };
    let is_literal = |operand: &Node| matches!(operand.kind(), "integer" | "float");
    let has_number = node.is("augmented_assignment")
        || operands.iter().any(|operand| matches!(Type::of(*operand), Some(Type::Int | Type::Float)));
    let open =
        operands.iter().filter(|operand| has_number && !is_literal(operand) && Type::of(**operand).is_none());
    let scalars: Vec<(Node, &str, bool)> = open
        .filter_map(|operand| match written_type(*operand) {
            Some(dtype) => Some((*operand, dtype, true)),
            None => Some((*operand, seen_type(*operand)?, false)),
        })
        .collect();
    let widen = |fix: Fix, (scalar, dtype, _): &(Node, &str, bool)| {
        arguments::wrap(fix, *scalar, builtin(if dtype.starts_with("float") { "float" } else { "int" }))
    };
    let fix =
        Fix::risky("Make it a Python number").symptoms(&["out of bounds for", "overflow", "AssertionError"]);
    let (first, dtype, _) = scalars.first()?;
    let finding = Finding::new(*first, format!("a Python number does not widen this `{dtype}`"));
    let is_evident = node.is("binary_operator") && scalars.iter().all(|(.., is_written)| *is_written);
    V2.may_matter(finding.fix(scalars.iter().fold(fix, widen)), is_evident)
}

fn leaves(node: Node) -> Vec<Node> {
    let (mut pending, mut leaves) = (vec![node], Vec::new());
    while let Some(node) = pending.pop().map(Node::unwrapped) {
        if node.is("binary_operator") {
            pending.extend(node.field("right").into_iter().chain(node.field("left")));
        } else {
            leaves.push(node);
        }
    }
    leaves
}

fn small(name: &str) -> Option<&'static str> {
    SMALL.into_iter().find(|small| *small == name.trim_matches(['"', '\'']))
}

/// For `np.uint8(x)`, and for an item of an array that has one dimension and a small `dtype`.
fn written_type(scalar: Node) -> Option<&'static str> {
    let value_of = |node: Node| node.binding().and_then(Binding::value).unwrap_or(node);
    let scalar = value_of(scalar);
    if let Some(call) = Call::cast(scalar) {
        return small(ARRAYS.called(scalar)?)
            .filter(|_| call.exactly().is_some_and(|[number]| Type::of(number) == Some(Type::Int)));
    }
    scalar.of_kind("subscript")?.field("subscript").filter(|index| Type::of(*index) == Some(Type::Int))?;
    let array = Call::cast(value_of(scalar.field("value")?))?;
    let is_flat = match ARRAYS.called(array.node)? {
        "arange" | "frombuffer" | "fromfile" | "fromiter" => true,
        "array" | "asarray" => array.positional().first().is_some_and(|items| {
            items.is("list")
                && items.parts().all(|item| matches!(Type::of(item), Some(Type::Int | Type::Float)))
        }),
        _ => false,
    };
    small(last_name(array.argument(1, "dtype")?)).filter(|_| is_flat)
}

fn seen_type(scalar: Node) -> Option<&'static str> {
    let seen = evidence::seen_types(scalar).filter(|seen| !seen.contains(&"numpy.ndarray"))?;
    seen.iter().find_map(|class| small(class.strip_prefix("numpy.")?))
}
