//! Tells which of a library's classes an expression is an instance of.

use std::cell::RefCell;
use std::collections::BTreeMap;

use recoat_sdk::packages;
use recoat_sdk::prelude::*;
use recoat_sdk::python::classes::{self, last_name};
use recoat_sdk::python::{Call, Type};
use recoat_table::names;

/// How many installed bases are followed.
const BASES: u32 = 6;
/// How many expressions may wait for each other's class.
const DEPTH: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// One of the library's, by its last word.
    Is(&'static str),
    Other,
    Unknown,
}

impl Class {
    pub fn is_any(self, classes: &[&str]) -> bool {
        matches!(self, Self::Is(class) if classes.contains(&class))
    }

    /// `None` if it is of another class, and otherwise whether it surely is of one of these.
    pub fn may_be(self, classes: &[&str]) -> Option<bool> {
        (self == Self::Unknown || self.is_any(classes)).then_some(self != Self::Unknown)
    }

    pub fn name(self) -> Option<&'static str> {
        if let Self::Is(class) = self { Some(class) } else { None }
    }
}

/// A library's classes, and what it knows of the expressions that make them.
pub struct Objects {
    /// The modules that the classes may be in, at any depth.
    pub modules: &'static [&'static str],
    /// Their last words. A subclass must come before its base.
    pub classes: &'static [&'static str],
    /// The class of a call, an attribute or another expression that the library gives a meaning.
    pub derive: fn(Node) -> Option<&'static str>,
}

thread_local! {
    /// By the address of the `Objects` and the node's id. `None` marks a node whose class is being worked out.
    static KNOWN: RefCell<BTreeMap<(usize, u32), Option<Class>>> = const { RefCell::new(BTreeMap::new()) };
    static WAITING: RefCell<Vec<Node>> = const { RefCell::new(Vec::new()) };
}

/// Whether a class is the one with this last word in one of these modules, or inherits from it, in the project or
/// in an installed package.
pub fn is_or_inherits(class: &str, modules: &[&str], word: &str) -> bool {
    fn installed(class: &str, modules: &[&str], word: &str, depth: u32) -> bool {
        (names::last(class) == word && modules.iter().any(|module| names::is_within(class, module)))
            || (depth > 0
                && !class.starts_with("builtins.")
                && !index::is_own(class)
                && packages::offer(class).is_some_and(|offer| {
                    offer.bases.iter().any(|base| installed(base, modules, word, depth - 1))
                }))
    }
    let mut lineage = std::iter::once(class).chain(index::ancestors(class).iter().copied());
    lineage.any(|ancestor| installed(ancestor, modules, word, BASES))
}

impl Objects {
    /// By the code, or else by what the tests saw. Ask only where the answer would change a finding.
    pub fn class_of(&'static self, node: Node) -> Class {
        let by_code = self.by_code(node);
        let Some(seen) = (by_code == Class::Unknown).then(|| evidence::seen_types(node)).flatten() else {
            return by_code;
        };
        let mut classes =
            seen.iter().filter(|class| **class != "builtins.NoneType").map(|class| self.named(class));
        let first = classes.next().unwrap_or(Class::Unknown);
        if classes.all(|class| class == first) { first } else { Class::Unknown }
    }

    /// Like [`Class::may_be`], and also sure where the tests saw several of these classes.
    pub fn may_be(&'static self, node: Node, classes: &[&str]) -> Option<bool> {
        let is_one = |class: &&str| *class == "builtins.NoneType" || self.named(class).is_any(classes);
        let is_sure = self.class_of(node).may_be(classes)?;
        Some(is_sure || evidence::seen_types(node).is_some_and(|seen| seen.iter().all(is_one)))
    }

    /// The library's class that a full name is or inherits from.
    pub fn named(&self, class: &str) -> Class {
        let found = self.classes.iter().find(|word| is_or_inherits(class, self.modules, word));
        found.map_or(Class::Other, |word| Class::Is(word))
    }

    pub fn by_code(&'static self, node: Node) -> Class {
        let node = node.unwrapped();
        let key = (std::ptr::from_ref(self).addr(), node.id());
        if let Some(known) = KNOWN.with_borrow(|known| known.get(&key).copied()) {
            return known.unwrap_or(Class::Unknown);
        } else if WAITING.with_borrow(Vec::len) > DEPTH {
            return Class::Unknown;
        }
        KNOWN.with_borrow_mut(|known| known.insert(key, None));
        WAITING.with_borrow_mut(|waiting| waiting.push(node));
        let class = self.work_out(node);
        let is_final = WAITING.with_borrow_mut(|waiting| waiting.pop().is_some() && waiting.is_empty());
        // An answer that is unknown only because it waits for itself may be known when it is asked for alone.
        KNOWN.with_borrow_mut(|known| match class == Class::Unknown && !is_final && node.is("call") {
            true => known.remove(&key),
            false => known.insert(key, Some(class)),
        });
        class
    }

    fn work_out(&'static self, node: Node) -> Class {
        if let Some(class) = (self.derive)(node) {
            return Class::Is(class);
        } else if let Some(class) = index::type_of(node) {
            return self.named(class);
        } else if Type::of(node).is_some() {
            return Class::Other;
        }
        // In `rows = rows.head()`, the earlier values tell what the variable holds.
        let is_own_successor = |value: &Node| {
            let mut inner = std::iter::successors(Some(*value), |outer| {
                outer.parts().next().filter(|_| matches!(outer.kind(), "call" | "attribute" | "subscript"))
            });
            inner.any(|head| head.text() == node.text())
        };
        let values = values_of(node).unwrap_or_default();
        let mut classes = values
            .iter()
            .filter(|value| !value.is("none") && !is_own_successor(value))
            .map(|value| self.by_code(*value));
        let first = classes.next().unwrap_or(Class::Unknown);
        if classes.all(|class| class == first) { first } else { Class::Unknown }
    }

    /// The word of a call of one of the library's functions or classes, such as `concat` for `pd.concat(...)`.
    pub fn called(&self, node: Node) -> Option<&'static str> {
        let name = index::origin(Call::cast(node)?.callee)?;
        self.modules.iter().any(|module| names::is_within(name, module)).then(|| names::last(name))
    }
}

/// All that a variable or an attribute of `self` is given. A context manager stands for what it yields.
fn values_of(node: Node) -> Option<Vec<Node>> {
    if let Some(class) = node.of_kind("attribute").and_then(|read| classes::of_self(read.field("object")?)) {
        return Some(classes::assignments(class, last_name(node)).collect());
    }
    let value = |definition: &Definition| match definition.kind.as_str() {
        "assignment" | "walrus" => definition.value,
        "with" => definition.node.enclosing("as_pattern")?.parts().next(),
        _ => None,
    };
    let definitions = &node.of_kind("identifier")?.binding()?.definitions;
    definitions
        .iter()
        .filter(|definition| !matches!(definition.kind.as_str(), "augmented" | "delete"))
        .map(value)
        .collect()
}
