//! The project index: what names mean, how classes are related and what types expressions have, across files.
//!
//! A full name is dotted in Python, as in `acme.db.connect`. In JavaScript it is a module and its members, as in
//! `acme/db.connect`, and one of the project's own modules is its path from the root, as in `./src/db.connect`.
//!
//! The index follows a migration's changes. It knows the files that a survey would see, and answers nothing in one.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::project::{self, Fact};
use crate::{File, Node};

/// The files that decide what a JavaScript import means. The index reads only those that the plugin may read.
pub const RESOLVER_FILES: &str = "**/{package.json,tsconfig*.json,jsconfig*.json}";

/// Starts the name of a base that cannot be followed, such as the result of a call. The last word that its class
/// writes for it comes next, as in `?.namedtuple`.
pub const UNKNOWN_BASE: &str = "?.";

/// A class of the project.
#[derive(Debug, PartialEq, Eq)]
pub struct Class {
    /// Its full name.
    pub name: &'static str,
    pub path: &'static str,
    /// Full names, in order.
    pub bases: Vec<&'static str>,
    /// What its body binds, and what any file binds on it from outside, as `C.__div__ = f` does.
    pub members: Vec<&'static str>,
    /// What its methods assign to `self` or `this`.
    pub attributes: Vec<&'static str>,
    /// Those of its members that are bound only from outside its body.
    pub added: Vec<&'static str>,
}

impl Class {
    /// Whether it has a member or an attribute of this name that it does not just inherit.
    pub fn defines(&self, name: &str) -> bool {
        self.members.contains(&name) || self.attributes.contains(&name)
    }

    /// Its name as its definition writes it.
    pub fn short_name(&self) -> &'static str {
        self.name.rsplit('.').next().unwrap_or(self.name)
    }

    fn parse(fact: &'static Fact) -> Self {
        let mut lines = fact.value.split('\n');
        let name = lines.next().unwrap_or_default();
        let mut items = || lines.next().unwrap_or_default().split_terminator('\t').collect();
        Self { name, path: &fact.path, bases: items(), members: items(), attributes: items(), added: items() }
    }
}

/// A module of the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Module {
    pub name: &'static str,
    pub path: &'static str,
}

thread_local! {
    static CLASSES: RefCell<BTreeMap<String, &'static [&'static Class]>> = const { RefCell::new(BTreeMap::new()) };
}

fn key_of_node(verb: &str, node: Node) -> String {
    format!("host:{verb} {}\t{}", node.id(), node.file().path())
}

fn values(key: &str) -> impl Iterator<Item = &'static str> + use<> {
    project::facts(key).iter().map(|fact| fact.value.as_str())
}

fn paths(key: &str) -> impl Iterator<Item = &'static str> + use<> {
    project::facts(key).iter().map(|fact| fact.path.as_str())
}

fn classes(key: String) -> &'static [&'static Class] {
    let parse = |key: &String| {
        let all: &[Class] = Vec::from_iter(project::facts(key).iter().map(Class::parse)).leak();
        &*Vec::from_iter(all).leak()
    };
    CLASSES.with_borrow_mut(|known| *known.entry(key).or_insert_with_key(parse))
}

/// The full name that a name, a chain of attributes or a part of an import reaches, through aliases, relative and
/// star imports and the project's re-exports. `None` unless there is exactly one. A member of an instance has
/// none: ask for the [`type_of`] its receiver.
pub fn origin(node: Node) -> Option<&'static str> {
    match project::facts(&key_of_node("origin", node)) {
        [only] if !only.value.is_empty() => Some(&only.value),
        _ => None,
    }
}

/// Every full name that it may reach. There are several after a fallback import, or after star imports of several packages.
pub fn origins(node: Node) -> impl Iterator<Item = &'static str> {
    values(&key_of_node("origin", node)).filter(|name| !name.is_empty())
}

/// Where a full name leads through the project's re-exports. One that leads nowhere else is given back.
pub fn resolve(name: &str) -> &'static str {
    values(&format!("host:resolve {name}")).next().unwrap_or_else(|| name.to_owned().leak())
}

/// Whether the project itself defines this module or name, and does not just pass it on.
pub fn is_own(name: &str) -> bool {
    !project::facts(&format!("host:own {name}")).is_empty()
}

/// The project's module that an import in this file would reach. `module` is a dotted name, which may be
/// relative, or in JavaScript a specifier.
pub fn locate(file: &File, module: &str) -> Option<Module> {
    let found = project::facts(&format!("host:locate {module}\t{}", file.path())).first()?;
    Some(Module { name: &found.value, path: &found.path })
}

/// The paths of the files that import a module, which is given by its full name or its path. For one that is
/// not the project's, an import of anything inside it counts too.
pub fn importers(module: &str) -> impl Iterator<Item = &'static str> + use<> {
    paths(&format!("host:importers {module}"))
}

/// The project's class of this full name.
pub fn class(name: &str) -> Option<&'static Class> {
    classes(format!("host:class {name}")).first().copied()
}

/// The project's class that a definition makes, or that an expression reads.
pub fn class_of(definition: Node) -> Option<&'static Class> {
    classes(key_of_node("class-of", definition)).first().copied()
}

/// What a class inherits from, nearest first: the project's classes, and then the foreign ones.
pub fn ancestors(name: &str) -> &'static [&'static str] {
    Vec::from_iter(values(&format!("host:ancestors {name}"))).leak()
}

/// Whether a class is `base` or inherits from it.
pub fn is_subclass(name: &str, base: &str) -> bool {
    name == base || values(&format!("host:ancestors {name}")).any(|ancestor| ancestor == base)
}

/// All the project's classes that inherit from this one, which may be foreign. The nearest come first.
pub fn subclasses(name: &str) -> &'static [&'static Class] {
    classes(format!("host:subclasses {name}"))
}

/// The subclasses that define a member for themselves.
pub fn overrides(class: &str, member: &str) -> impl Iterator<Item = &'static Class> {
    subclasses(class).iter().copied().filter(move |subclass| subclass.defines(member))
}

/// The project's classes that define a member or an attribute of this name.
pub fn definers(member: &str) -> &'static [&'static Class] {
    classes(format!("host:definers {member}"))
}

/// The paths of the files that raise or throw this very class.
pub fn raisers(class: &str) -> impl Iterator<Item = &'static str> + use<> {
    paths(&format!("host:raisers {class}"))
}

/// The full name of the class of which an expression is known to be an instance, or of a subclass. It goes by
/// literals, constructors, annotations, `self`, variables, attributes and what functions return, across files.
/// For `super()` it is the base, or the class itself where that has several.
pub fn type_of(node: Node) -> Option<&'static str> {
    values(&key_of_node("type", node)).next()
}
