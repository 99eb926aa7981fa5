use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Precedence};

use crate::builtins::{self, Removed};
use crate::classes;

rule! {
    /// Finds the `file` type, whose work went to `open` and the classes of `io`.
    ///
    /// The name raises `NameError`. A call becomes `open`, a type check looks for `io.IOBase`, and a
    /// subclass derives from `io.FileIO`.
    ///
    /// ```python
    /// def reader(source):
    ///     return source if isinstance(source, file) else file(source)
    /// ```
    ///
    /// ```python
    /// import io
    ///
    /// def reader(source):
    ///     return source if isinstance(source, io.IOBase) else open(source)
    /// ```
    id: "file",
    known_as: &["F821"],
    risk: "`io.IOBase` also matches streams in memory. `io.FileIO` reads and writes only bytes, unbuffered.",
    severity: Severity::Error,
    kinds: &["identifier"],
    words: &["file"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let old = Removed::cast(node, &["file"])?;
    Some(match fix(old) {
        Some(fix) => old.finding().fix(fix),
        None => old.finding().advice("use `open` to open a file, and `io.IOBase` as the type of one"),
    })
}

fn fix(old: Removed) -> Option<Fix> {
    let parent = old.node.parent()?;
    let class =
        |name: &str| old.replace(Fix::risky(format!("Use `io.{name}`")), code![import("io"), ".", name]);
    if let Some(call) = Call::of_callee(old.node) {
        let keyword = call.keyword("name").and_then(|value| value.parent()?.field("name"));
        return Some(
            keyword.into_iter().fold(old.rename("open", Grade::Risky), |fix, it| fix.replace(it, "file")),
        );
    }
    let is_base = |class: Node| classes::bases(class).any(|base| base.text() == old.node.text());
    Some(match parent.kind() {
        "argument_list" if parent.field_name() == "superclasses" => class("FileIO"),
        "attribute" if old.node.enclosing("class_definition").is_some_and(is_base) => class("FileIO"),
        "comparison_operator" => return exact_type(old.node, parent),
        "tuple" | "list" | "set" | "subscript" => class("IOBase"),
        "pair" if old.node.field_name() == "key" => class("IOBase"),
        _ if builtins::is_instance_check(old.node) => class("IOBase"),
        "argument_list"
        | "assignment"
        | "default_parameter"
        | "keyword_argument"
        | "pair"
        | "boolean_operator"
        | "conditional_expression"
        | "return_statement" => old.rename("open", Grade::Risky),
        _ => return None,
    })
}

/// For `type(x) is file`, since `open` returns several classes.
fn exact_type(name: Node, comparison: Node) -> Option<Fix> {
    let [left, right] = comparison.parts().collect::<Vec<_>>()[..] else { return None };
    let call = Call::cast(left)
        .filter(|it| it.callee.is_builtin("type") && right == name && !comparison.has_comment())?;
    let [value] = call.exactly()?;
    let negation = match comparison.field("operators")?.kind() {
        "==" | "is" => "",
        _ if Precedence::Not.needs_parentheses_at(comparison) => return None,
        _ => "not ",
    };
    let fix = Fix::risky("Use `isinstance`")
        .required()
        .replace(call.callee, code![negation, builtin("isinstance")]);
    Some(fix.replace(Span::new(value.end(), comparison.end()), code![", ", import("io"), ".IOBase)"]))
}
