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
    words: &["StandardError"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let old = Removed::cast(node, &["StandardError"])?;
    Some(old.finding().fix(as_last_base(old).unwrap_or_else(|| old.rename("Exception", Grade::Risky))))
}

/// `Exception` cannot come before one of its own subclasses among a class's bases, as `StandardError` could.
fn as_last_base(old: Removed) -> Option<Fix> {
    let bases =
        old.node.parent().filter(|list| list.field_name() == "superclasses" && !list.has_comment())?;
    let is_error = |base: &Node| {
        let name = base.text().to_lowercase();
        base.start() > old.node.start()
            && ["error", "exception", "warning"].iter().any(|word| name.ends_with(word))
    };
    let last = bases.parts().filter(is_error).last()?;
    let fix = Fix::risky("Use `Exception`, after its subclasses").required();
    let fix = fix.delete(Span::new(old.node.start(), old.node.next_part()?.start()));
    Some(fix.insert_after(last, code![", ", builtin("Exception")]))
}
