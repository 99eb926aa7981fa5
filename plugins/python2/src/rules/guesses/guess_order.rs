use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Precedence, Type};

use super::numbers::operation;

rule! {
    /// Guesses how to order values that Python 3 refuses to compare.
    ///
    /// Python 2 put `None` before everything, numbers before the rest, and other types in the order of their
    /// names. The guesses spell that out in a comparison, or give `sorted`, `sort`, `min` or `max` a key.
    ///
    /// ```python2
    /// def is_late(delay):
    ///     return delay > 10
    /// ```
    ///
    /// ```python
    /// def is_late(delay):
    ///     return delay is not None and delay > 10
    /// ```
    id: "guess-order",
    risk: "Python 2's order across types was often an accident that hid a bug. A key may order ties differently.",
    kinds: &["comparison_operator", "binary_operator", "call"],
    dialects: &["python2"],
    on_failure: true,
}

const UNORDERED: &[&str] = &["not supported between instances"];
const LEFT_NONE: &str = "between instances of 'NoneType'";
const RIGHT_NONE: &str = "and 'NoneType'";

fn check(node: Node) -> Option<Finding> {
    let fixes = match node.kind() {
        "call" => sorting(Call::cast(node)?)?,
        "binary_operator" => vec![three_way(node)?],
        _ => comparison(node)?,
    };
    (!fixes.is_empty()).then(|| Finding::new(node, "This may compare values that have no order").fixes(fixes))
}

/// Whether it has no effects and its type is unknown.
fn is_testable(node: Node) -> bool {
    matches!(node.kind(), "identifier" | "attribute" | "subscript" | "call")
        && Type::of(node).is_none()
        && !node.text().contains('\n')
        && node
            .subtree()
            .filter_map(Call::cast)
            .all(|it| it.method().is_some_and(|it| it.name.text() == "get"))
}

/// Puts a test and `and` or `or` before an expression.
fn guarded(fix: Fix, node: Node, test: Code, holds: bool) -> Fix {
    let (word, precedence) = if holds { (" or ", Precedence::Or) } else { (" and ", Precedence::And) };
    if precedence.needs_parentheses_at(node) {
        fix.wrap(node, code!["(", test, word], ")")
    } else {
        fix.insert_before(node, code![test, word])
    }
}

/// The first two sides of a comparison by order.
#[derive(Clone, Copy)]
pub struct Comparison {
    node: Node,
    left: Node,
    pub low: Node,
    pub high: Node,
    is_strict: bool,
    pub is_chain: bool,
}

impl Comparison {
    pub fn cast(node: Node) -> Option<Self> {
        let operator = node.field("operators")?.text();
        let is_strict = ["<", ">", "<=", ">="].iter().position(|known| *known == operator)? < 2;
        let mut parts = node.parts();
        let (left, right) = (parts.next()?, parts.next()?);
        let (low, high) = if operator.starts_with('<') { (left, right) } else { (right, left) };
        Some(Self { node, left, low, high, is_strict, is_chain: parts.next().is_some() })
    }
}

/// Spells out that `None` comes first, for one side or both.
pub fn allow_none(fix: Fix, comparison: Comparison, sides: &[Node]) -> Option<Fix> {
    let Comparison { node, low, high, is_strict, is_chain, .. } = comparison;
    let (below, above) = (code![low, " is None"], code![high, " is not None"]);
    match sides {
        _ if !sides.iter().all(|side| is_testable(*side)) => None,
        [side] if *side == high => Some(guarded(fix, node, above, false)),
        _ if is_chain => None,
        [_] => Some(guarded(fix, node, below, true)),
        [_, _] if is_strict => Some(fix.wrap(node, code!["(", above, " and (", below, " or "], "))")),
        [_, _] => Some(fix.wrap(node, code!["(", below, " or (", above, " and "], "))")),
        _ => None,
    }
}

fn comparison(node: Node) -> Option<Vec<Fix>> {
    let comparison = Comparison::cast(node)?;
    let Comparison { left, low, high, .. } = comparison;
    let symptom = |side: Node| if side == left { LEFT_NONE } else { RIGHT_NONE };
    let guess = |title: &str, sides: &[Node]| {
        let symptoms: Vec<&str> = sides.iter().map(|side| symptom(*side)).collect();
        allow_none(Fix::speculative(title).symptoms(&symptoms), comparison, sides)
    };
    let guesses = [
        guess("Let `None` be less", &[low]),
        guess("Let nothing be below `None`", &[high]),
        guess("Put `None` first", &[low, high]),
    ];
    let mut fixes: Vec<Fix> = guesses.into_iter().flatten().collect();
    if comparison.is_chain {
        return Some(fixes);
    }
    for (side, other) in [(low, high), (high, low)] {
        let class = match Type::of(other) {
            Some(Type::List) => "list",
            Some(Type::Tuple) => "tuple",
            _ => continue,
        };
        let fix = Fix::speculative(format!("Compare it as a {class}")).where_raised();
        let fix = fix.symptoms(&["of 'list' and 'tuple'", "of 'tuple' and 'list'"]);
        fixes.extend(is_testable(side).then(|| fix.wrap(side, code![builtin(class), "("], ")")));
    }
    for (side, other, holds) in [(high, low, true), (low, high, false)] {
        if is_testable(side) && matches!(Type::of(other), Some(Type::Int | Type::Float)) {
            let numbers = code!["(", builtin("int"), ", ", builtin("float"), ")"];
            let test =
                code![if holds { "not " } else { "" }, builtin("isinstance"), "(", side, ", ", numbers, ")"];
            let symptoms = ["str", "list", "tuple", "dict"].map(|name| match side == left {
                true => format!("between instances of '{name}'"),
                false => format!("' and '{name}'"),
            });
            let fix =
                Fix::speculative("Put numbers first").symptoms(&symptoms.each_ref().map(String::as_str));
            fixes.push(guarded(fix, node, test, holds));
        }
    }
    Some(fixes)
}

/// For `(a > b) - (a < b)`, which often only has to tell equal values from others.
fn three_way(node: Node) -> Option<Fix> {
    let (above, _, below) = operation(node).filter(|(_, operator, _)| *operator == "-")?;
    let sides = |it: Node| {
        <[Node; 2]>::try_from(it.unwrapped().of_kind("comparison_operator")?.parts().collect::<Vec<_>>()).ok()
    };
    let ([a, b], [c, d]) = (sides(above)?, sides(below)?);
    if a.text() != c.text() || b.text() != d.text() || node.parent()?.is("conditional_expression") {
        return None;
    }
    let fix = Fix::speculative("Test for equality first").symptoms(UNORDERED);
    let test = code!["0 if ", a, " == ", b, " else "];
    Some(match Precedence::Conditional.needs_parentheses_at(node) {
        true => fix.wrap(node, code!["(", test], ")"),
        false => fix.insert_before(node, test),
    })
}

fn sorting(call: Call) -> Option<Vec<Fix>> {
    let is_sort = call.method().is_some_and(|it| it.name.text() == "sort") && call.positional().is_empty();
    if !(is_sort || matches!(call.callee.builtin(), Some("sorted" | "min" | "max"))) || call.has_splat() {
        return None;
    }
    let with_none: &[&str] = &[LEFT_NONE, RIGHT_NONE];
    let none_first = Fix::speculative("Put `None` first").symptoms(with_none);
    if let Some(key) = call.keyword("key") {
        let body = key.of_kind("lambda")?.field("body").filter(|it| is_testable(*it))?;
        let by_type = Fix::speculative("Order by type, then by value").symptoms(UNORDERED);
        return Some(vec![
            none_first.wrap(body, code!["(", body, " is not None, "], ")"),
            by_type.wrap(body, code!["(", builtin("type"), "(", body, ").__name__, "], ")"),
        ]);
    }
    let keyed = |fix: Fix, key: Code| match call.arguments().last() {
        Some(&last) if last == call.list => fix.wrap(last, "(", code![", key=", key, ")"]),
        Some(&last) => fix.insert_after(last, code![", key=", key]),
        None => fix.insert_after(Span::at(call.list.start() + 1), code!["key=", key]),
    };
    let guess = |title: &str| Fix::speculative(title).symptoms(UNORDERED);
    let by_type = code!["lambda item: (", builtin("type"), "(item).__name__, item)"];
    Some(vec![
        keyed(none_first, code!["lambda item: (item is not None, item)"]),
        keyed(
            guess("Order each item by type, then by value"),
            code!["lambda row: [(", builtin("type"), "(item).__name__, item) for item in row]"],
        ),
        keyed(guess("Order by the first item"), code!["lambda item: item[0]"]),
        keyed(guess("Order by all but the last item"), code!["lambda item: item[:-1]"]),
        keyed(guess("Order by type, then by value"), by_type),
        keyed(guess("Order as text"), code![builtin("str")]),
    ])
}
