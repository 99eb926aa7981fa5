use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call, Str, classes};

use super::cmp_method::OPERATORS;
use super::special_methods::RENAMED;

rule! {
    /// Finds special methods that are bound to a class outside its body, under a name that Python 3 does not call.
    ///
    /// That covers an assignment to the class, `setattr`, the namespace given to `type`, and a list of names from
    /// which methods are made in a loop.
    ///
    /// ```python2
    /// def compare(left, right):
    ///     return left.rank - right.rank
    ///
    /// Card.__cmp__ = compare
    /// setattr(Card, "__nonzero__", is_dealt)
    /// for name in ("__mul__", "__div__"):
    ///     setattr(Card, name, forward(name))
    /// ```
    ///
    /// ```python
    /// def compare(left, right):
    ///     return left.rank - right.rank
    ///
    /// Card.__cmp__ = compare
    /// Card.__eq__ = lambda self, other: self.__cmp__(other) == 0
    /// Card.__lt__ = lambda self, other: self.__cmp__(other) < 0
    /// Card.__le__ = lambda self, other: self.__cmp__(other) <= 0
    /// Card.__gt__ = lambda self, other: self.__cmp__(other) > 0
    /// Card.__ge__ = lambda self, other: self.__cmp__(other) >= 0
    /// setattr(Card, "__bool__", is_dealt)
    /// for name in ("__mul__", "__truediv__"):
    ///     setattr(Card, name, forward(name))
    /// ```
    id: "bound-outside",
    risk: "Other code may look the method up by its old name. `__truediv__` of a wrapped integer does not round down.",
    severity: Severity::Error,
    kinds: &["assignment", "string"],
    triggers: &["__cmp__", "__nonzero__", "div__", "__long__", ".next", "__unicode__"],
    dialects: &["python2"],
    once: true,
}

fn check(node: Node) -> Option<Finding> {
    let finding = match Str::cast(node) {
        Some(literal) => spelled(literal),
        None => assigned(node),
    };
    finding.filter(|_| !python::is_guarded(node))
}

/// For `Class.name = function`. `python2/special-methods` has the names that need only be changed.
fn assigned(assignment: Node) -> Option<Finding> {
    let target = assignment.field("left")?.of_kind("attribute")?;
    let (owner, name) = (target.field("object")?, target.field("attribute")?);
    let (class, statement) = (owner.text(), assignment.parent()?.of_kind("expression_statement")?);
    let is_bound = |member: &str| {
        index::class_of(owner).is_some_and(|class| class.defines(member))
            || statement.scope().text().contains(&format!("{class}.{member}"))
    };
    let lines: Vec<String> = match name.text() {
        "__cmp__" => {
            let missing = OPERATORS.iter().filter(|(method, _)| *method != "__ne__" && !is_bound(method));
            let bind = |(method, operator): &(&str, &str)| {
                format!("{class}.{method} = lambda self, other: self.__cmp__(other) {operator} 0")
            };
            missing.map(bind).collect()
        }
        "next" if is_bound("__iter__") && !is_bound("__next__") => {
            vec![format!("{class}.__next__ = {class}.next")]
        }
        "__unicode__" if !is_bound("__str__") => vec![format!("{class}.__str__ = {class}.__unicode__")],
        _ => return None,
    };
    let indent = statement.indent().filter(|_| !lines.is_empty() && classes::is_class_like(owner))?;
    let text: String = lines.iter().flat_map(|line| ["\n", indent, line]).collect();
    let end = Span::at(statement.file().line_at(statement.end()).end);
    let fix = Fix::risky("Bind what Python 3 calls").required().insert_after(end, text);
    Some(Finding::new(name, format!("Python 3 does not call `{}`", name.text())).fix(fix))
}

fn spelled(literal: Str) -> Option<Finding> {
    let (old, new) = RENAMED.into_iter().find(|(old, _)| *old == literal.body())?;
    let (node, text) = (literal.node, literal.node.file().text());
    let is_set =
        Call::of_argument(node).is_some_and(|(call, index)| index == 1 && call.callee.is_builtin("setattr"));
    let is_listed =
        node.parent().is_some_and(|list| matches!(list.kind(), "tuple" | "list" | "expression_list"));
    let is_key = node.fills("pair", "key").is_some() || node.fills("subscript", "subscript").is_some();
    let makes_methods = text.contains("setattr") || text.contains("type(") || text.contains("(type)");
    let has_successor = ['"', '\''].iter().any(|quote| text.contains(&format!("{quote}{new}{quote}")));
    if !(is_set || ((is_listed || is_key) && makes_methods)) || has_successor {
        return None;
    }
    let fix = Fix::risky(format!("Use `{new}`")).required().replace(literal.body_span(), new);
    Some(Finding::new(node, format!("Python 3 does not call `{old}`")).fix(fix))
}
