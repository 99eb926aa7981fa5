//! Asks the project index about a class together with its ancestors or its heirs.

use recoat_sdk::index::{self, Class};
use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

use crate::classes;

const OBJECT: &str = "builtins.object";

/// Some classes that are related by inheritance.
#[derive(Default)]
pub struct Lineage {
    /// Those that the project defines, nearest first.
    pub own: Vec<&'static Class>,
    /// The others but `object`, by the last words of their names, since Python 3 moved so many of them.
    pub foreign: Vec<&'static str>,
    reaches_object: bool,
}

impl Lineage {
    /// A class and its ancestors, from its definition or an expression that reads it.
    pub fn of(class: Node) -> Self {
        if let Some(own) = index::class_of(class) {
            return Self::of_class(own);
        }
        let written = Call::cast(class).map_or(class, |call| call.callee);
        let name = index::origin(written).map_or(classes::last_name(written), last_word);
        Self { foreign: vec![name], ..Self::default() }
    }

    pub fn of_class(class: &'static Class) -> Self {
        let mut lineage = Self { own: vec![class], ..Self::default() };
        for ancestor in index::ancestors(class.name) {
            match index::class(ancestor) {
                Some(own) => lineage.own.push(own),
                None if *ancestor == OBJECT => lineage.reaches_object = true,
                None => lineage.foreign.push(last_word(ancestor)),
            }
        }
        lineage
    }

    pub fn ancestors(definition: Node) -> Self {
        let mut lineage = index::class_of(definition).map(Self::of_class).unwrap_or_default();
        lineage.own = lineage.own.into_iter().skip(1).collect();
        lineage
    }

    /// The subclasses of a class, at any depth.
    pub fn heirs(definition: Node) -> Self {
        Self::heirs_of(index::class_of(definition))
    }

    pub fn heirs_of(class: Option<&Class>) -> Self {
        Self {
            own: class.map(|class| index::subclasses(class.name).to_vec()).unwrap_or_default(),
            ..Self::default()
        }
    }

    /// Whether one of the project's classes among these defines a member. Python looks for a special one only on the class.
    pub fn has(&self, member: &str) -> bool {
        let is_special = member.starts_with("__");
        self.own
            .iter()
            .any(|class| if is_special { class.members.contains(&member) } else { class.defines(member) })
    }

    /// Whether the body of one of the project's classes among these binds a member.
    pub fn has_in_body(&self, member: &str) -> bool {
        self.own.iter().any(|class| class.members.contains(&member) && !class.added.contains(&member))
    }

    /// Whether the class that another lineage starts from is among these.
    pub fn includes(&self, other: &Self) -> bool {
        match other.own.first() {
            Some(class) => self.own.contains(class),
            None => self.reaches(&other.foreign),
        }
    }

    /// Whether one of the classes from outside the project has one of these names.
    pub fn reaches(&self, names: &[&str]) -> bool {
        self.foreign.iter().any(|name| names.contains(name))
    }

    /// Whether Python 2 certainly made a classic class of this one.
    pub fn is_old_style(&self) -> bool {
        self.foreign.is_empty() && !self.reaches_object && !self.has("__metaclass__")
    }

    pub fn is_exception(&self) -> bool {
        let endings = ["Error", "Exception", "Warning", "Exit", "error"];
        self.foreign.iter().any(|name| endings.iter().any(|ending| name.ends_with(ending)))
    }

    /// Whether one of these classes has several bases.
    pub fn mixes(&self) -> bool {
        self.own.iter().any(|class| class.bases.iter().filter(|base| **base != OBJECT).count() > 1)
    }
}

fn last_word(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
