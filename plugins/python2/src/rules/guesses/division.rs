use recoat_sdk::prelude::*;
use recoat_sdk::python::Type;

use super::numbers::{is_fractional, is_integer, is_used_as_integer, operation};
use crate::seen::{INTEGERS, Seen};

rule! {
    /// Finds `/` and `/=` that may divide integers, which Python 2 rounded down.
    ///
    /// Python 3 gives a float. That fails as an index or a count, and is silently another number elsewhere.
    ///
    /// ```python2
    /// def halves(items, total):
    ///     middle = len(items) / 2
    ///     return items[:middle], items[middle:], total / 2.0
    /// ```
    ///
    /// ```python
    /// def halves(items, total):
    ///     middle = len(items) // 2
    ///     return items[:middle], items[middle:], total / 2.0
    /// ```
    ///
    /// The fix is required where both sides are integers or the result is used as one. Where the file does not show the
    /// types, the tests' run on Python 2 does: both sides were always integers, or one never was. Failing that, it is a
    /// guess that a failing test must confirm, and the finding stays otherwise.
    id: "division",
    risk: "`//` also rounds floats down, which `/` never did. Callers that no test stands for may pass some.",
    kinds: &["binary_operator", "augmented_assignment"],
    triggers: &["/"],
    dialects: &["python2"],
}

const SYMPTOMS: &[&str] = &[
    "float",
    "not an integer",
    "must be integers",
    ".0",
    "AssertionError",
    "KeyError",
    "OverflowError",
    "RecursionError",
    "ValueError",
    "Timeout",
];

fn check(node: Node) -> Option<Finding> {
    let (left, _, right) = operation(node).filter(|(_, operator, _)| *operator == "/")?;
    let is_exempt = |side: Node| is_fractional(side) || Type::of(side) == Some(Type::Str);
    if node.file().has_future("division") || is_exempt(left) || is_exempt(right) {
        return None;
    }
    let operator = node.field("operator")?;
    let floor = |grade| Fix::new(grade, "Use `//`").replace(operator, format!("/{}", operator.text()));
    let certain = || Finding::new(operator, "`/` no longer rounds integers down").severity(Severity::Error);
    let seen = || [left, right].map(Seen::of);
    Some(if is_integer(left) && is_integer(right) {
        certain().fix(floor(Grade::Safe).required())
    } else if is_used_as_integer(node)
        || seen().iter().all(|side| side.is_some_and(|side| side.is_always(INTEGERS)))
    {
        certain().fix(floor(Grade::Risky).required())
    } else if seen().iter().flatten().any(|side| side.is_always(&["complex", "float"])) {
        return None;
    } else {
        Finding::new(operator, "`/` no longer rounds down if both sides are integers")
            .advice("Use `//` if they are.")
            .fix(floor(Grade::Speculative).symptoms(SYMPTOMS))
    })
}
