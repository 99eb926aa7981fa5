use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call, Type};

use super::lineage::Lineage;
use super::members::{self, Member};
use crate::classes;
use crate::duck_typing::has_other_way;

rule! {
    /// Finds `__nonzero__`, `__div__` and other special methods that Python 3 no longer calls.
    ///
    /// Without `__bool__` an object is always true, with no error, and without `__truediv__` it cannot be
    /// divided. `__bool__` must return a real `bool`. `__long__` becomes `__int__`, and `hex` and `oct`
    /// now call `__index__`. `__coerce__` has no successor, and is only reported.
    ///
    /// ```python2
    /// class Money(object):
    ///     def __nonzero__(self):
    ///         return self.cents
    ///
    ///     def __div__(self, parts):
    ///         return self.split(parts)
    /// ```
    ///
    /// ```python
    /// class Money(object):
    ///     def __bool__(self):
    ///         return bool(self.cents)
    ///
    ///     def __truediv__(self, parts):
    ///         return self.split(parts)
    /// ```
    id: "special-methods",
    risk: "Code outside the project may call the old name. `__index__` also lets an object serve as an index.",
    severity: Severity::Error,
    kinds: &["class_definition", "attribute"],
    triggers: &["__nonzero__", "div__", "__long__", "__hex__", "__oct__", "__coerce__"],
    dialects: &["python2"],
}

pub const RENAMED: [(&str, &str); 5] = [
    ("__nonzero__", "__bool__"),
    ("__div__", "__truediv__"),
    ("__rdiv__", "__rtruediv__"),
    ("__idiv__", "__itruediv__"),
    ("__long__", "__int__"),
];

/// The standard classes that had the old methods and have the new ones.
const NUMBERS: [&str; 7] = ["bool", "complex", "Decimal", "float", "Fraction", "int", "long"];

fn check(node: Node) -> Vec<Finding> {
    if node.is("attribute") {
        return Vec::from_iter(reference(node));
    }
    let coerce = Member::of(node, "__coerce__").map(|member| {
        ignored(member)
            .severity(Severity::Warning)
            .advice("convert the other operand in each operator's method")
    });
    RENAMED
        .into_iter()
        .filter_map(|(old, new)| renamed(node, old, new))
        .chain(index(node))
        .chain(coerce)
        .collect()
}

fn ignored(member: Member) -> Finding {
    Finding::new(member.name, format!("Python 3 does not call `{}`", member.name.text()))
}

fn renamed(class: Node, old: &str, new: &str) -> Option<Finding> {
    let member = Member::of(class, old).filter(|it| !python::is_guarded(it.name))?;
    if let Some(successor) = Member::of(class, new) {
        // Both names may share one function, whose result Python 2 let be any integer.
        let shared =
            successor.value.text() == old || successor.result().is_some_and(|it| it.text().contains(old));
        let loose = shared && new == "__bool__" && !member.results().into_iter().all(is_bool);
        let finding = Finding::new(member.name, "`__bool__` must return a `bool`");
        return loose.then(|| finding.fix(return_bool(Fix::safe("Return a `bool`").required(), member)));
    }
    if old == "__long__" && Lineage::of(class).has(new) {
        return None;
    }
    let fix = member.rename(Fix::safe(format!("Rename it to `{new}`")).required(), new);
    Some(ignored(member).fix(if new == "__bool__" { return_bool(fix, member) } else { fix }))
}

fn is_bool(value: Node) -> bool {
    let value = value.unwrapped();
    match value.kind() {
        "true" | "false" | "not_operator" | "comparison_operator" => true,
        "boolean_operator" => value.parts().all(is_bool),
        "call" if value.text().ends_with(".__nonzero__()") || value.text().ends_with(".__bool__()") => true,
        "call" => matches!(
            value.field("function").and_then(Node::builtin),
            Some("all" | "any" | "bool" | "hasattr" | "isinstance")
        ),
        _ => Type::of(value) == Some(Type::Bool),
    }
}

fn return_bool(fix: Fix, member: Member) -> Fix {
    member.results().into_iter().filter(|it| !is_bool(*it)).fold(fix, |fix, value| {
        let test = value
            .field("left")
            .filter(|_| value.text().ends_with(" and 1 or 0"))
            .and_then(|it| it.field("left"));
        match (value.text(), test) {
            ("0", _) => fix.replace(value, "False"),
            ("1", _) => fix.replace(value, "True"),
            (_, Some(test)) if is_bool(test) => fix.delete(Span::new(test.end(), value.end())),
            (_, Some(test)) => fix
                .insert_before(value, code![builtin("bool"), "("])
                .replace(Span::new(test.end(), value.end()), ")"),
            _ => fix.wrap(value, code![builtin("bool"), "("], ")"),
        }
    })
}

/// For `__hex__` and `__oct__`.
fn index(class: Node) -> Option<Finding> {
    let old = || ["__hex__", "__oct__"].into_iter().filter_map(|name| Member::of(class, name));
    let (first, lineage) = (old().next()?, Lineage::of(class));
    if lineage.has("__index__") {
        return None;
    }
    let number = |member: Member| {
        let call =
            Call::cast(member.result()?).filter(|it| matches!(it.callee.builtin(), Some("hex" | "oct")))?;
        Some((member.parameters()?.first()?.text(), call.exactly::<1>()?[0].text()))
    };
    let converts = (lineage.has("__int__") || lineage.has("__long__")).then_some(("self", "int(self)"));
    let fix = old().find_map(number).or(converts).filter(|_| !lineage.reaches(&["int", "long"])).and_then(
        |(this, value)| {
            first.add_below(
                Fix::risky("Add `__index__`").required(),
                &[format!("def __index__({this}):\n\treturn {value}")],
            )
        },
    );
    Some(ignored(first).advice("`hex` and `oct` format the integer that `__index__` returns").fixes(fix))
}

fn reference(attribute: Node) -> Option<Finding> {
    let (receiver, name) = (attribute.field("object")?, attribute.field("attribute")?);
    let (old, new) = RENAMED.into_iter().find(|(old, _)| *old == name.text())?;
    let class = classes::of_self(receiver).or(classes::resolve(receiver));
    let keeps_both = class.is_some_and(|class| {
        let lineage = Lineage::of(class);
        lineage.has_in_body(old) && lineage.has_in_body(new)
    });
    let is_bridge = members::function_name(attribute) == new && classes::of_self(receiver).is_some();
    let has_both = attribute.is_target() && attribute.scope().text().contains(new);
    let is_function = receiver.means("operator");
    if keeps_both || is_bridge || has_both || is_function || has_other_way(attribute, &[new]) {
        return None;
    }
    let assignment = attribute.fills("assignment", "right");
    let alias = assignment.and_then(|assignment| assignment.field("left"));
    let alias = alias.filter(|target| target.field("attribute").unwrap_or(*target).text() == new);
    let lineage = Lineage::of(class.unwrap_or(receiver));
    let is_renamed = lineage.has_in_body(old) || lineage.has_in_body(new) || lineage.reaches(&NUMBERS);
    // No rule renames a method that is made at run time, so the old name still leads to it.
    if !is_renamed && !attribute.is_target() && (alias.is_some() || is_made_at_run_time(attribute, old, new))
    {
        return None;
    }
    let is_own_alias = lineage.has_in_body(old)
        && alias
            .and_then(|target| target.field("object"))
            .is_some_and(|owner| owner.text() == receiver.text());
    let statement = assignment.and_then(|assignment| assignment.parent()?.of_kind("expression_statement"));
    let fix = match statement.filter(|_| is_own_alias) {
        Some(statement) => python::remove_statement(Fix::risky("Remove the alias"), statement),
        None => Fix::risky(format!("Use `{new}`")).replace(name, new),
    };
    Some(Finding::new(name, format!("`{old}` is `{new}` in Python 3")).fix(fix.required()))
}

/// Whether the file spells the old name in a string, as for `setattr`, and the new one nowhere.
fn is_made_at_run_time(near: Node, old: &str, new: &str) -> bool {
    let spells = |name: &str| {
        let mut contents = near.file().root().subtree().filter(|node| node.is("string_content"));
        contents.any(|content| content.text().trim_matches('_') == name.trim_matches('_'))
    };
    near.file().text().contains("setattr") && spells(old) && !spells(new)
}
