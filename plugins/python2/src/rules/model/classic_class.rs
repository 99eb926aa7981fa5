use recoat_sdk::prelude::*;

use super::lineage::Lineage;
use super::members::{self, Member};
use crate::classes;

rule! {
    /// Finds classic classes that rely on how Python 2 looked up their methods.
    ///
    /// They found special methods on the instance too, and searched their bases depth first. In Python 3
    /// operators look only at the class, a shared base comes after all its subclasses, and a base that is
    /// listed before its own subclass raises `TypeError`.
    ///
    /// ```python2
    /// class Reader:
    ///     def __init__(self, stream):
    ///         self.__iter__ = stream.__iter__
    /// ```
    ///
    /// ```python
    /// class Reader:
    ///     def __init__(self, stream):
    ///         self.__iter__ = stream.__iter__
    ///
    ///     def __iter__(self):
    ///         return self.__dict__["__iter__"]()
    /// ```
    id: "classic-class",
    risk: "Every instance now seems to have the special method, even one that was not given it.",
    severity: Severity::Error,
    kinds: &["class_definition"],
    triggers: &["class"],
    dialects: &["python2"],
}

/// Special methods, their parameters after `self`, and how Python 3 says that class `{}` lacks them.
pub const SPECIAL: [(&str, &str, &str); 14] = [
    ("__add__", "other", "for +: '{}'"),
    ("__call__", "*args, **kwargs", "'{}' object is not callable"),
    ("__contains__", "item", "argument of type '{}' is not"),
    ("__delitem__", "key", "'{}' object doesn't support item deletion"),
    ("__enter__", "", "'{}' object does not support the context manager"),
    ("__exit__", "*details", "'{}' object does not support the context manager"),
    ("__float__", "", "number, not '{}'"),
    ("__getitem__", "key", "'{}' object is not subscriptable"),
    ("__int__", "", "number, not '{}'"),
    ("__iter__", "", "'{}' object is not iterable"),
    ("__len__", "", "object of type '{}' has no len()"),
    ("__next__", "", "'{}' object is not an iterator"),
    ("__setitem__", "key, value", "'{}' object does not support item assignment"),
    ("__str__", "", ".{} object at 0x"),
];

/// A method that hands its arguments to what an expression gives.
pub fn forwarder(name: &str, parameters: &str, target: &str) -> String {
    let separator = if parameters.is_empty() { "" } else { ", " };
    format!("def {name}(self{separator}{parameters}):\n\treturn {target}({parameters})")
}

fn check(class: Node) -> Vec<Finding> {
    let order = redundant_base(class).or_else(|| diamond(class));
    order.into_iter().chain(on_instance(class)).collect()
}

fn on_instance(class: Node) -> Option<Finding> {
    let is_assigned = |name: &str| {
        class.text().contains(&format!(".{name} ")) && classes::assignments(class, name).next().is_some()
    };
    let missing = Vec::from_iter(
        SPECIAL.iter().filter(|(name, ..)| is_assigned(name) && !Lineage::of(class).has(name)),
    );
    let value = classes::assignments(class, missing.first()?.0)
        .next()
        .filter(|_| Lineage::of(class).is_old_style())?;
    let methods = missing
        .iter()
        .map(|(name, parameters, _)| forwarder(name, parameters, &format!("self.__dict__[\"{name}\"]")));
    let fix = Fix::risky("Call it from the class").required();
    let fix = Member::of(class, members::function_name(value))
        .and_then(|it| it.add_below(fix, &Vec::from_iter(methods)));
    Some(Finding::new(value, "Python 3 does not look for special methods on the instance").fixes(fix))
}

/// For `class C(Base, Derived)`.
fn redundant_base(class: Node) -> Option<Finding> {
    let bases = Vec::from_iter(class.field("superclasses")?.parts().filter(|it| !it.is("keyword_argument")));
    let is_inherited = |base: Node, later: &Node| {
        let is_ancestor = |class| Lineage::of(*later).own.iter().skip(1).any(|ancestor| *ancestor == class);
        base.is_builtin("object") || index::class_of(base).is_some_and(is_ancestor)
    };
    let (_, base) = bases
        .iter()
        .enumerate()
        .find(|(at, base)| bases[at + 1..].iter().any(|it| is_inherited(**base, it)))?;
    let fix = members::remove_item(Fix::risky("Inherit it only through the subclass").required(), *base);
    let fix = pin(fix.clone(), class).map_or(fix, |(fix, _)| fix);
    Some(Finding::new(*base, "Python 3 refuses a base that comes before its own subclass").fix(fix))
}

fn diamond(class: Node) -> Option<Finding> {
    let (fix, name) = pin(Fix::risky("Keep the method that Python 2 found").required(), class)?;
    Some(Finding::new(class.field("name")?, format!("Python 3 finds `{name}` in another base")).fix(fix))
}

/// Names in the class's body each method that a depth-first search found in a base that a later base overrides.
fn pin(fix: Fix, class: Node) -> Option<(Fix, &'static str)> {
    classes::bases(class).nth(1).filter(|_| Lineage::of(class).is_old_style())?;
    let order = depth_first(class, 8);
    let mut names = Vec::new();
    let mut lines = Vec::new();
    for owner in &order {
        let body = owner.field("body")?.parts().map(|it| it.field("definition").unwrap_or(it));
        for method in body.filter(|it| it.is("function_definition")) {
            let name = classes::name_of(method);
            let mut definers = order.iter().filter(|it| classes::member(**it, name).is_some());
            let is_found = *owner != class && definers.next() == Some(owner) && !names.contains(&name);
            let is_plain = classes::decorators(method).next().is_none()
                && (!name.starts_with("__") || name.ends_with("__"));
            if is_found && is_plain && definers.any(|it| it != owner && depth_first(*it, 8).contains(owner)) {
                names.push(name);
                lines.push(format!("{name} = {}.{name}", classes::name_of(*owner)));
            }
        }
    }
    let first = *names.first()?;
    Some((members::prepend(fix, class, &lines.join("\n"), Code::from)?, first))
}

fn depth_first(class: Node, depth: u32) -> Vec<Node> {
    let bases = classes::bases(class).filter_map(classes::resolve).filter(|base| depth > 0 && *base != class);
    std::iter::once(class).chain(bases.flat_map(|base| depth_first(base, depth - 1))).collect()
}
