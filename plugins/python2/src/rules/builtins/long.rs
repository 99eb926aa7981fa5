use recoat_sdk::prelude::*;

use crate::builtins::{self, Removed};

rule! {
    /// Finds `long`, which merged with `int`.
    ///
    /// The name raises `NameError`. Where `int` is listed beside it already, it is dropped.
    ///
    /// ```python
    /// def ticks(value):
    ///     if isinstance(value, (int, long)):
    ///         return value
    ///     return long(value, 16)
    /// ```
    ///
    /// ```python
    /// def ticks(value):
    ///     if isinstance(value, int):
    ///         return value
    ///     return int(value, 16)
    /// ```
    id: "long",
    known_as: &["F821"],
    risk: "Code can no longer tell the two types apart. `int` rejects a trailing `L` and ignores `__long__`.",
    severity: Severity::Error,
    kinds: &["identifier"],
    words: &["long"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let old = Removed::cast(node, &["long"])?;
    let drop = Fix::safe("Leave only `int`").required();
    let fixes = match drop_class(drop.clone(), node).or_else(|| drop_test(drop, node)) {
        Some(fix) => vec![fix],
        None => drop_entry(node).into_iter().chain([old.rename("int", Grade::Risky)]).collect(),
    };
    Some(old.finding().fixes(fixes))
}

/// For `isinstance(x, (int, long))` and `type(x) in (int, long)`.
fn drop_class(fix: Fix, name: Node) -> Option<Fix> {
    let classes =
        name.parent().filter(|it| matches!(it.kind(), "tuple" | "list" | "set") && !it.has_comment())?;
    let is_check = builtins::is_instance_check(classes);
    let is_looped = classes.fills("for_statement", "right").is_some();
    let is_repeat = classes.parts().any(|it| it.is_builtin("int"));
    builtins::drop_item(fix, name, is_check)
        .filter(|_| is_repeat && (is_check || is_looped || builtins::is_searched(classes)))
}

/// For `isinstance(x, int) or isinstance(x, long)`.
fn drop_test(fix: Fix, name: Node) -> Option<Fix> {
    let test = name.ancestors().find(|it| matches!(it.kind(), "call" | "comparison_operator"))?;
    let test = test.fills("not_operator", "argument").unwrap_or(test);
    let both = test.fills("boolean_operator", "right")?;
    let left = both.field("left")?;
    let same_operator = left.field("operator").map(Node::text) == both.field("operator").map(Node::text);
    let previous = left.field("right").filter(|_| same_operator).unwrap_or(left);
    let (before, after) = (Span::new(test.start(), name.start()), Span::new(name.end(), test.end()));
    let ported = format!("{}int{}", name.file().slice(before), name.file().slice(after));
    (previous.text() == ported && !both.has_comment()).then(|| fix.delete(Span::new(left.end(), test.end())))
}

/// In a table by type, the entry for `long` would overwrite that for `int`.
fn drop_entry(name: Node) -> Option<Fix> {
    let entry = name.fills("pair", "key")?;
    let table = entry.parent()?;
    let has_int = table.parts().any(|it| it.field("key").is_some_and(|key| key.is_builtin("int")));
    let from = entry.previous_part().map_or(entry.start(), Node::end);
    let until = if from == entry.start() { entry.next_part()?.start() } else { entry.end() };
    let loses_comment = name.file().slice(Span::new(from, until)).contains('#');
    builtins::drop_item(Fix::risky("Keep the entry for `int`").required(), entry, false)
        .filter(|_| has_int && !loses_comment)
}
