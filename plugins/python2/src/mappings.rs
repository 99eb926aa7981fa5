//! Tells a dict's methods from those of the same name on the project's own classes.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call, Type};

use crate::{builtins, classes};

/// Each method that dicts lost, and its successor.
pub const METHODS: [(&str, &str); 7] = [
    ("has_key", "__contains__"),
    ("iteritems", "items"),
    ("iterkeys", "keys"),
    ("itervalues", "values"),
    ("viewitems", "items"),
    ("viewkeys", "keys"),
    ("viewvalues", "values"),
];

/// Where an object gets one of the old methods from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    /// `dict` or another mapping of the standard library, which loses the method.
    Dict,
    /// A class that defines the method, and so still has it in Python 3.
    Class,
}

/// Whether a class has the successor of an old method, in a form that agrees with its own code.
/// What it inherits from `dict` would bypass that code.
fn offers(class: Node, method: &str) -> bool {
    let is_mixin = |base: Node| ["DictMixin", "Mapping"].iter().any(|name| base.text().ends_with(name));
    classes::member(class, method).is_some() || classes::bases(class).any(is_mixin)
}

/// How a class that defines an old method can serve callers that use its successor.
pub enum Successor {
    /// It has the successor, or its old method is written in terms of an inherited one.
    Present,
    /// It can be given one that calls this definition.
    Missing(Node),
    /// The name is taken, or a base class that is out of sight may have its own.
    Doubtful,
}

impl Successor {
    pub fn of(class: Node, old: &str, new: &str) -> Self {
        let definition =
            classes::member(class, old).and_then(Binding::value).filter(|it| it.is("function_definition"));
        let uses_successor = |name: Node| {
            let called = name.fills("attribute", "object").and_then(|it| it.field("attribute"));
            let is_implicit = old == "has_key" && builtins::is_searched(name);
            (is_implicit || called.is_some_and(|it| it.text() == new)) && classes::of_self(name).is_some()
        };
        if offers(class, new) {
            return Self::Present;
        }
        let Some(definition) = definition.filter(|_| !classes::defines(class, new)) else {
            return Self::Doubtful;
        };
        if definition.subtree().any(uses_successor) {
            let forwards = python::body_statements(definition).count() == 1
                && definition
                    .subtree()
                    .filter_map(Call::cast)
                    .all(|it| it.callee.text().ends_with(new) || it.callee.text() == "iter");
            return if forwards { Self::Present } else { Self::Doubtful };
        }
        let arity = definition.field("parameters").map_or(0, |it| it.parts().count());
        let is_plain =
            definition.parent() == class.field("body") && arity == 1 + usize::from(old == "has_key");
        let knows_bases = classes::bases(class).all(|base| Provider::of(base, new) == Some(Provider::Dict));
        if is_plain && knows_bases && definition.indent().is_some() {
            Self::Missing(definition)
        } else {
            Self::Doubtful
        }
    }
}

impl Provider {
    /// For an object or a class. `None` if the file does not show it.
    pub fn of(receiver: Node, method: &str) -> Option<Self> {
        Search { method, fuel: 10 }.value(receiver)
    }
}

#[derive(Clone, Copy)]
struct Search<'a> {
    method: &'a str,
    /// Bounds the depth, so that variables defined by each other end the search.
    fuel: u32,
}

/// Past this many sources of one value, the search costs more than it is likely to settle.
const MAX_SOURCES: usize = 8;

impl Search<'_> {
    fn value(self, node: Node) -> Option<Provider> {
        let (node, search) = (node.unwrapped(), Self { fuel: self.fuel.checked_sub(1)?, ..self });
        match node.kind() {
            "dictionary" | "dictionary_comprehension" => Some(Provider::Dict),
            "class_definition" if classes::defines(node, self.method) => Some(Provider::Class),
            "class_definition" => search.inherited(node),
            "call" => search.result(Call::cast(node)?),
            "attribute" => search.attribute(node),
            "identifier" => search.variable(node),
            "boolean_operator" => search.all(node.parts().collect()),
            _ => None,
        }
    }

    /// The provider on which all of some values agree. `None` has no methods, so it has no say.
    fn all(self, mut values: Vec<Node>) -> Option<Provider> {
        values.retain(|value| !value.is("none"));
        let (first, rest) = values.split_first().filter(|_| values.len() <= MAX_SOURCES)?;
        self.value(*first).filter(|provider| rest.iter().all(|value| self.value(*value) == Some(*provider)))
    }

    fn inherited(self, class: Node) -> Option<Provider> {
        let providers: Vec<_> = classes::bases(class).map(|base| self.value(base)).collect();
        if providers.contains(&Some(Provider::Class)) { Some(Provider::Class) } else { *providers.first()? }
    }

    fn result(self, call: Call) -> Option<Provider> {
        match (call.callee.builtin(), call.method()) {
            (Some("dict" | "globals" | "locals" | "vars"), _) => Some(Provider::Dict),
            (Some("super"), _) => self.inherited(call.node.enclosing("class_definition")?),
            (_, Some(method)) if matches!(method.name.text(), "copy" | "fromkeys") => {
                self.value(method.receiver)
            }
            // An instance gets its methods from its class.
            _ => self.value(call.callee),
        }
    }

    fn attribute(self, node: Node) -> Option<Provider> {
        let name = node.field("attribute")?.text();
        match node.field("object").and_then(classes::of_self) {
            _ if name == "__dict__" => Some(Provider::Dict),
            Some(class) => {
                let in_body = classes::member(class, name).into_iter().flat_map(|it| &it.definitions);
                self.all(in_body.filter_map(|it| it.value).chain(classes::assignments(class, name)).collect())
            }
            None => self.imported(node),
        }
    }

    fn variable(self, name: Node) -> Option<Provider> {
        if name.is_builtin("dict") || Type::of(name) == Some(Type::Dict) {
            return Some(Provider::Dict);
        }
        if let Some(class) = classes::of_self(name) {
            return self.value(class);
        }
        let binding = name.binding()?;
        if binding.kind != BindingKind::Local {
            return self.imported(name);
        }
        let sources = |definition: &Definition| match definition.kind.as_str() {
            "parameter" => arguments(binding.scope, definition),
            _ => definition.value.map(|value| vec![value]),
        };
        self.all(binding.definitions.iter().map(sources).collect::<Option<Vec<_>>>()?.concat())
    }

    fn imported(self, node: Node) -> Option<Provider> {
        node.meanings().iter().find_map(|meaning| match meaning.rsplit_once('.')? {
            ("collections" | "UserDict" | "weakref", _) | ("os", "environ") | ("sys", "modules") => {
                Some(Provider::Dict)
            }
            // Its classes kept the `iter` methods.
            ("mailbox", _) if self.method.starts_with("iter") => Some(Provider::Class),
            _ => index::class_of(node)?.defines(self.method).then_some(Provider::Class),
        })
    }
}

/// What this file's calls of a plain function pass for one of its parameters.
fn arguments(function: Node, parameter: &Definition) -> Option<Vec<Node>> {
    let index = function.field("parameters")?.parts().position(|it| it.holds(parameter.node))?;
    let uses = &function.field("name")?.binding()?.uses;
    let passed =
        |name: &Node| Call::of_callee(*name)?.argument(index, parameter.node.text()).or(parameter.value);
    uses.iter().map(passed).collect::<Option<Vec<_>>>().filter(|values| !values.is_empty())
}
