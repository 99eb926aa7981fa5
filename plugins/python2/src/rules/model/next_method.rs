use recoat_sdk::prelude::*;
use recoat_sdk::python;

use super::iterators;
use super::lineage::Lineage;
use super::members::Member;
use crate::classes;

rule! {
    /// Finds iterator classes whose method `next` must become `__next__`.
    ///
    /// Loops over them raise `TypeError` in Python 3. A class counts as an iterator if it or a relative
    /// defines `__iter__`, or if its `next` raises `StopIteration`.
    ///
    /// ```python2
    /// class Lines(object):
    ///     def __iter__(self):
    ///         return self
    ///
    ///     def next(self):
    ///         return self.read()
    /// ```
    ///
    /// ```python
    /// class Lines(object):
    ///     def __iter__(self):
    ///         return self
    ///
    ///     def __next__(self):
    ///         return self.read()
    /// ```
    ///
    /// The old name stays as well if the method takes options, if the object is not its own iterator, or if
    /// the project has other methods called `next`, whose calls cannot all be told apart.
    id: "next-method",
    risk: "Code outside the project may still call `next` as a method.",
    severity: Severity::Error,
    kinds: &["class_definition"],
    triggers: &["next"],
    dialects: &["python2"],
    survey: true,
}

fn check(class: Node) -> Option<Finding> {
    if !class.text().contains("next") || classes::member(class, "__next__").is_some() {
        return None;
    }
    let Some(member) = Member::of(class, "next") else { return on_instance(class) };
    let is_method = iterators::takes_nothing(member) || iterators::is_alias(member);
    if !is_method || python::is_guarded(member.name) || !iterators::is_iterator(&Lineage::of(class)) {
        return None;
    }
    let has_options = member.value.field("parameters").is_some_and(|list| list.parts().count() > 1);
    let iterates_apart = Member::of(class, "__iter__")
        .is_some_and(|it| !it.results().into_iter().any(|it| classes::of_self(it).is_some()));
    let keeps_name = has_options || iterates_apart || iterators::has_ordinary_method();
    let rename = member.rename(Fix::risky("Rename it to `__next__`").required(), "__next__");
    let both = Fix::safe("Add `__next__`").required().symptoms(&["has no attribute 'next'"]);
    let both = member.add_below(both, &["__next__ = next".to_owned()]);
    let finding = Finding::new(member.name, "Python 3 calls `__next__`, not `next`");
    Some(match both {
        Some(both) if keeps_name => finding.fix(both),
        both => finding.fix(rename).fixes(both),
    })
}

/// For an iterator that assigns `self.next`.
fn on_instance(class: Node) -> Option<Finding> {
    let value = classes::assignments(class, "next").next()?;
    let iter = Member::of(class, "__iter__").filter(|it| it.result().and_then(classes::of_self).is_some())?;
    let method = "def __next__(self):\n\treturn self.next()".to_owned();
    let finding = Finding::new(value, "Python 3 calls the class's `__next__`, not the instance's `next`");
    (!Lineage::ancestors(class).has("next") && !Lineage::ancestors(class).has("__next__"))
        .then(|| finding.fixes(iter.add_below(Fix::risky("Add `__next__`").required(), &[method])))
}
