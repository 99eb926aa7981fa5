use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Str};

use super::lineage::Lineage;
use super::members::{self, Member};
use crate::classes;

rule! {
    /// Finds names in `__slots__` that the class's body also defines.
    ///
    /// Python 3 refuses to make the class, with `ValueError`. In Python 2 the class's attribute hid the
    /// slot, so the slot can go.
    ///
    /// ```python2
    /// class Box(object):
    ///     __slots__ = ("width", "area")
    ///
    ///     @property
    ///     def area(self):
    ///         return self.width ** 2
    /// ```
    ///
    /// ```python
    /// class Box(object):
    ///     __slots__ = ("width",)
    ///
    ///     @property
    ///     def area(self):
    ///         return self.width ** 2
    /// ```
    ///
    /// A classic class ignored `__slots__` altogether, so there the whole list goes if it is in the way.
    id: "slots",
    risk: "Code that reads `__slots__` no longer finds the name.",
    severity: Severity::Error,
    kinds: &["class_definition"],
    triggers: &["__slots__"],
    dialects: &["python2"],
}

fn check(class: Node) -> Option<Finding> {
    let slots = Member::of(class, "__slots__")?;
    let is_list = matches!(slots.value.kind(), "tuple" | "list" | "expression_list");
    let entries = if is_list { slots.value.parts().collect() } else { vec![slots.value.unwrapped()] };
    let names = Vec::from_iter(entries.iter().filter_map(|it| Str::cast(*it)).map(Str::body));
    let is_defined = |name: &str| {
        classes::member(class, name).is_some_and(|it| it.definitions.iter().all(|it| it.kind != "delete"))
            || (name == "__doc__" && python::docstring(class).is_some())
    };
    let clashes = |entry: &Node| Str::cast(*entry).is_some_and(|it| is_defined(it.body()));
    let (gone, kept): (Vec<Node>, Vec<Node>) = entries.iter().copied().partition(clashes);
    let is_unlisted = |node: Node| {
        node.field("attribute").is_some_and(|it| !names.contains(&it.text()))
            && node.is_target()
            && node.field("object").and_then(classes::of_self) == Some(class)
    };
    let is_classic = classes::bases(class).next().is_none() && Lineage::of(class).is_old_style();
    if is_classic && names.len() == entries.len() && (!gone.is_empty() || class.subtree().any(is_unlisted)) {
        let is_read = slots.is_aliased() || class.text().contains(".__slots__") || slots.value.has_comment();
        let finding =
            Finding::new(slots.name, "Python 3 enforces `__slots__`, which a classic class ignored");
        return Some(
            finding.fixes((!is_read).then(|| slots.remove(Fix::risky("Remove `__slots__`").required()))),
        );
    }
    let finding = Finding::new(*gone.first()?, "Python 3 refuses a slot that is also a class attribute");
    let fix = Fix::risky("Remove the slot").required();
    Some(finding.fix(match kept[..] {
        [] if !slots.value.has_comment() => fix.replace(slots.value, "()"),
        [only] if !slots.value.is("list") && !slots.value.has_comment() => {
            fix.replace(slots.value, code!["(", only, ",)"])
        }
        // Any other goes in the next round.
        _ => members::remove_item(fix, gone[0]),
    }))
}
