//! What an expression really was when the tests ran on Python 2.

use recoat_sdk::prelude::*;
use recoat_sdk::python::Type;
use recoat_sdk::{evidence, packages};

pub const INTEGERS: &[&str] = &["bool", "int", "long"];
/// The probe calls a `str` that cannot be text `bytes`.
pub const STRINGS: &[&str] = &["bytes", "str", "unicode"];

/// The full names of some classes, of which there is at least one.
#[derive(Clone, Copy)]
pub struct Seen(&'static [&'static str]);

impl Seen {
    /// `None` unless the reference interpreter is a Python 2 that evaluated the expression. What Python 3 makes of
    /// code that is not yet ported would mislead.
    pub fn of(node: Node) -> Option<Self> {
        thread_local! {
            static RAN_ON_PYTHON_2: bool = packages::versions("python").before.is_some_and(|old| old.starts_with("2."));
        }
        if !RAN_ON_PYTHON_2.with(|ran| *ran) {
            return None;
        }
        Some(Self(match Type::of(node) {
            Some(Type::Int) => &["builtins.int"],
            Some(Type::Float) => &["builtins.float"],
            Some(Type::None) => &["builtins.NoneType"],
            _ => evidence::seen_types(node.unwrapped())?,
        }))
    }

    fn matches(self, builtins: &[&str]) -> impl Iterator<Item = bool> {
        self.0.iter().map(|name| name.strip_prefix("builtins.").is_some_and(|name| builtins.contains(&name)))
    }

    /// Whether every value was of one of these builtin classes.
    pub fn is_always(self, builtins: &[&str]) -> bool {
        self.matches(builtins).all(|is_listed| is_listed)
    }

    pub fn is_sometimes(self, builtins: &[&str]) -> bool {
        self.matches(builtins).any(|is_listed| is_listed)
    }

    /// Whether every value was of a builtin class, and so of no subclass that could hide what it is.
    pub fn is_builtin(self) -> bool {
        self.0.iter().all(|name| name.starts_with("builtins."))
    }
}

pub fn was_always(node: Node, builtins: &[&str]) -> bool {
    Seen::of(node).is_some_and(|seen| seen.is_always(builtins))
}

pub fn was_sometimes(node: Node, builtins: &[&str]) -> bool {
    Seen::of(node).is_some_and(|seen| seen.is_sometimes(builtins))
}
