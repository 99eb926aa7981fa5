use recoat_sdk::prelude::*;
use recoat_sdk::python::Method;

use super::lineage::Lineage;
use super::members;
use crate::classes;

rule! {
    /// Finds arguments passed on to `object.__init__` or `object.__new__`.
    ///
    /// Python 2 ignored them, and Python 3 raises `TypeError`.
    ///
    /// ```python2
    /// class Shared(object):
    ///     def __new__(cls, *args, **kwargs):
    ///         return object.__new__(cls, *args, **kwargs)
    /// ```
    ///
    /// ```python
    /// class Shared(object):
    ///     def __new__(cls, *args, **kwargs):
    ///         return object.__new__(cls)
    /// ```
    ///
    /// Where `super` might reach another class first, the fix is only speculative.
    id: "object-arguments",
    risk: "A subclass outside the project may mix in a base that wants the arguments.",
    severity: Severity::Error,
    kinds: &["call"],
    words: &["__init__", "__new__"],
    dialects: &["python2"],
}

/// Immutable builtins, which take their arguments in `__new__` and have the `__init__` of `object`.
const IMMUTABLE: [&str; 9] =
    ["bytes", "complex", "float", "frozenset", "int", "long", "str", "tuple", "unicode"];

fn check(node: Node) -> Option<Finding> {
    let method = Method::cast(node).filter(|it| matches!(it.name.text(), "__init__" | "__new__"))?;
    let (name, arguments) = (method.name.text(), method.call.arguments());
    let class = classes::of_super(method.receiver);
    let kept = usize::from(class.is_none() || name == "__new__");
    let extra =
        arguments.get(kept..).filter(|it| !it.is_empty() && method.call.positional().len() >= kept)?;
    let lineage = class.map_or_else(|| Lineage::of(method.receiver), Lineage::ancestors);
    let is_passed_over = |base: &&str| *base == "object" || (name == "__init__" && IMMUTABLE.contains(base));
    if lineage.has(name) || !lineage.foreign.iter().all(is_passed_over) {
        return None;
    }
    // A mixin's `__init__` hands on what it does not know, and `object` only ever got nothing from it.
    let is_cooperative = class.is_some_and(|class| {
        let hands_on =
            name == "__init__" && lineage.foreign.is_empty() && classes::member(class, "__new__").is_none();
        hands_on || Lineage::heirs(class).mixes()
    });
    if is_cooperative && name == "__init__" {
        return None;
    }
    let fix = Fix::new(if is_cooperative { Grade::Speculative } else { Grade::Risky }, "Pass no arguments");
    let fix =
        fix.required_if(!is_cooperative).symptoms(&[&format!("object.{name}() takes"), "object() takes no"]);
    let start = if kept == 0 { extra[0].start() } else { arguments[0].end() };
    let fix = match method.call.list.has_comment() {
        true => members::remove_item(fix, extra[0]),
        false => fix.delete(Span::new(start, method.call.list.end() - 1)),
    };
    let has_effect = extra.iter().any(|it| it.subtree().any(|it| it.is("call")));
    let finding = Finding::new(extra[0], format!("`object.{name}` takes no arguments in Python 3"));
    Some(finding.fixes((!has_effect || !lineage.foreign.is_empty()).then_some(fix)))
}
