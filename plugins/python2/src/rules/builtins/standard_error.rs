use recoat_sdk::prelude::*;

use crate::builtins::Removed;

rule! {
    /// Finds `StandardError`, whose place `Exception` has taken.
    ///
    /// The name raises `NameError`, which in an `except` clause shows only once something else fails.
    ///
    /// ```python
    /// class ParseError(StandardError):
    ///     pass
    /// ```
    ///
    /// ```python
    /// class ParseError(Exception):
    ///     pass
    /// ```
    id: "standard-error",
    known_as: &["F821"],
    risk: "`Exception` also catches `StopIteration`, warnings, and classes that derive directly from it.",
    severity: Severity::Error,
    kinds: &["identifier"],
    triggers: &["StandardError"],
}

fn check(node: Node) -> Option<Finding> {
    let old = Removed::cast(node, &["StandardError"])?;
    Some(old.finding().fix(old.rename("Exception", Grade::Risky)))
}
