use recoat_sdk::prelude::*;
use recoat_sdk::python;

rule! {
    /// Guesses that a `KeyError` from `__getattr__` was hidden by `hasattr`, where a test fails.
    ///
    /// Python 2's `hasattr` took any exception for a no. It now passes on all but `AttributeError`.
    ///
    /// ```python2
    /// class Record(dict):
    ///     def __getattr__(self, name):
    ///         return self[name]
    /// ```
    ///
    /// ```python
    /// class Record(dict):
    ///     def __getattr__(self, name):
    ///         try:
    ///             return self[name]
    ///         except KeyError:
    ///             raise AttributeError(name)
    /// ```
    id: "getattr-error",
    risk: "Callers that catch the `KeyError` no longer see it.",
    kinds: &["return_statement"],
    triggers: &["__getattr__"],
    dialects: &["python2"],
    on_failure: true,
}

fn check(statement: Node) -> Option<Finding> {
    let method = statement.scope();
    method.field("name").filter(|it| it.text() == "__getattr__")?;
    let name = method.field("parameters")?.parts().nth(1)?.of_kind("identifier")?.text();
    let looks_up = statement.subtree().any(|it| it.field_name() == "subscript" && it.text() == name);
    let is_handled = statement.enclosing("try_statement").is_some_and(|it| method.holds(it));
    let (indent, unit) =
        (statement.indent().filter(|_| looks_up && !is_handled)?, python::indent_unit(method));
    let end = Span::at(statement.file().line_at(statement.end()).end);
    let fix =
        Fix::speculative("Raise `AttributeError`").insert_before(statement, format!("try:\n{indent}{unit}"));
    let fix = fix
        .insert_after(end, format!("\n{indent}except KeyError:\n{indent}{unit}raise AttributeError({name})"));
    Some(
        Finding::new(statement, "`hasattr` no longer hides a `KeyError`").fix(fix.symptoms(&["KeyError: '"])),
    )
}
