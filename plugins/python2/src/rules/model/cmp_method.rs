use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Precedence, operand};

use super::lineage::Lineage;
use super::members::Member;
use super::{comparisons, hash};
use crate::classes;

rule! {
    /// Finds classes that compare through `__cmp__`, which Python 3 does not call.
    ///
    /// `==` falls back to identity with no error, and `<` raises `TypeError`.
    ///
    /// ```python2
    /// import functools
    ///
    /// class Version:
    ///     def __cmp__(self, other):
    ///         return cmp(self.parts, other.parts)
    /// ```
    ///
    /// ```python
    /// import functools
    ///
    /// @functools.total_ordering
    /// class Version:
    ///     def __eq__(self, other):
    ///         return self.parts == other.parts
    ///
    ///     def __lt__(self, other):
    ///         return self.parts < other.parts
    /// ```
    ///
    /// If `__cmp__` does more than that, is overridden or is called by name, it stays and the new methods
    /// call it. Rich comparisons that the class has already are kept, and so is its hash.
    id: "cmp-method",
    risk: "Python 3 does not order values of unrelated types, such as a number and `None`.",
    severity: Severity::Error,
    kinds: &["class_definition"],
    triggers: &["__cmp__"],
    dialects: &["python2"],
    survey: true,
}

pub const OPERATORS: [(&str, &str); 6] = [
    ("__eq__", "=="),
    ("__ne__", "!="),
    ("__lt__", "<"),
    ("__le__", "<="),
    ("__gt__", ">"),
    ("__ge__", ">="),
];

/// Their own rich comparisons came before a subclass's `__cmp__`.
const RICH: [&str; 9] =
    ["bytes", "float", "frozenset", "list", "namedtuple", "set", "str", "tuple", "unicode"];

pub fn facts(file: &File) -> Option<(String, String)> {
    crate::words::holds(file.text(), ".__cmp__").then(|| ("model:calls-cmp".to_owned(), String::new()))
}

fn check(class: Node) -> Option<Finding> {
    let member = Member::of(class, "__cmp__").filter(|it| !python::is_guarded(it.name))?;
    let lineage = Lineage::of(class);
    let is_total = classes::decorators(class).any(|it| it.text().ends_with("total_ordering"));
    let is_needed = |name: &str| match name {
        "__ne__" => lineage.reaches(&["int", "long", "dict"]),
        _ => name == "__eq__" || !is_total,
    };
    let mut missing = OPERATORS.to_vec();
    missing.retain(|(name, _)| is_needed(name) && !lineage.has(name));
    // The methods that a base gains will call this `__cmp__`.
    if missing.is_empty() || Lineage::ancestors(class).has("__cmp__") {
        return None;
    }
    let finding = Finding::new(member.name, "Python 3 does not call `__cmp__`");
    if lineage.reaches(&RICH) {
        return Some(
            finding.severity(Severity::Warning).advice("the operators of the builtin base apply, as before"),
        );
    }
    let mut fix = Fix::risky("Add rich comparisons").required();
    let heirs = Lineage::heirs(class);
    // Derived methods would follow a rich comparison that the class or an heir has, where `__cmp__` did not.
    if missing.len() == 5 && lineage.foreign.is_empty() && !OPERATORS.iter().any(|(name, _)| heirs.has(name))
    {
        missing.truncate(2);
        let decorator = code!["@", import("functools"), ".total_ordering\n", class.indent()?, "class"];
        // Replacing the keyword keeps the decorator below whatever another fix puts above the class.
        fix = fix.replace(class.child("class")?, decorator);
    }
    let hash = if missing[0].0 == "__eq__" { hash::inherited(class) } else { None };
    let is_private =
        !heirs.has("__cmp__") && !member.is_aliased() && project::facts("model:calls-cmp").is_empty();
    let replaced = is_private.then(|| replace(fix.clone(), member, &missing, hash.clone())).flatten();
    let methods = missing.iter().map(|(name, operator)| delegate(member, name, operator));
    Some(finding.fixes(replaced.or_else(|| member.add_below(fix, &Vec::from_iter(methods.chain(hash))))))
}

/// Turns a `__cmp__` that only compares two values into methods that compare them directly.
fn replace(fix: Fix, member: Member, missing: &[(&str, &str)], hash: Option<String>) -> Option<Fix> {
    let result = member.result().filter(|it| !it.has_comment() && member.statement == member.value)?;
    let (left, right) = comparisons::operands(result)?;
    let (left, right) = (operand(left, Precedence::BitOr), operand(right, Precedence::BitOr));
    let [this, other] = member.parameters()?[..] else { return None };
    let (first, rest) = missing.split_first()?;
    let method = |(name, operator): &(&str, &str)| {
        format!("def {name}({}, {}):\n\treturn {left} {operator} {right}", this.text(), other.text())
    };
    let fix = fix.replace(member.name, first.0).replace(result, format!("{left} {} {right}", first.1));
    member.add_below(fix, &Vec::from_iter(rest.iter().map(method).chain(hash)))
}

fn delegate(member: Member, name: &str, operator: &str) -> String {
    let result = format!("return self.__cmp__(other) {operator} 0");
    let orders =
        member.value.subtree().any(|it| matches!(it.text(), "cmp" | "_cmp" | "<" | ">" | "<=" | ">="));
    // Values that Python 3 refuses to order are unequal.
    let body = match orders && matches!(operator, "==" | "!=") {
        true => format!("try:\n\t\t{result}\n\texcept TypeError:\n\t\treturn NotImplemented"),
        false => result,
    };
    format!("def {name}(self, other):\n\t{body}")
}
