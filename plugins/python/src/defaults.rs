//! Works out who else may depend on a parameter's default: a framework, a cache's readers, or other code.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method};

use crate::mutation::first_uses;
use recoat_sdk::python::classes::{decorators, last_name};

/// Standard decorators that never look at a function's defaults.
const BLIND_DECORATORS: [&str; 11] = [
    "abc.abstractmethod",
    "builtins.classmethod",
    "builtins.staticmethod",
    "contextlib.asynccontextmanager",
    "contextlib.contextmanager",
    "functools.cache",
    "functools.lru_cache",
    "functools.total_ordering",
    "typing.final",
    "typing.overload",
    "typing.override",
];

/// Builtins that read a container, and neither change nor keep it.
const READING_BUILTINS: [&str; 23] = [
    "all",
    "any",
    "bool",
    "bytes",
    "dict",
    "enumerate",
    "filter",
    "frozenset",
    "isinstance",
    "iter",
    "len",
    "list",
    "map",
    "max",
    "min",
    "print",
    "repr",
    "reversed",
    "set",
    "sorted",
    "str",
    "sum",
    "tuple",
];

/// Standard methods and functions that do the same.
const READING_CALLS: [&str; 10] =
    ["chain", "copy", "deepcopy", "dumps", "extend", "format", "join", "union", "update", "zip"];

/// Whether the function goes to code that may build an interface from its signature, as FastAPI and Typer do.
/// There the default is part of that interface, and the framework copies it for each call.
pub fn is_read_by_framework(function: Node) -> bool {
    let is_constructor = function.field("name").is_some_and(|name| name.text() == "__init__");
    let class = function.scope().of_kind("class_definition").filter(|_| is_constructor);
    std::iter::once(function).chain(class).any(|definition| {
        let is_blind = |decorator: Node| BLIND_DECORATORS.iter().any(|name| decorator.means(name));
        let variable = definition.field("name").and_then(Node::binding);
        let is_foreign = |call: Call| {
            let definition = call.callee.binding().and_then(Binding::value);
            call.callee.builtin().is_none() && !definition.is_some_and(|own| own.is("function_definition"))
        };
        let is_handed_on = |usage: &Node| receiving_call(*usage).is_some_and(is_foreign);
        !decorators(definition).all(is_blind)
            || variable.is_some_and(|name| name.uses.iter().any(is_handed_on))
    })
}

/// Whether the parameter's name says that callers are not to pass it, or that it is a cache.
pub fn is_named_as_cache(parameter: &Binding) -> bool {
    let name = parameter.name.to_lowercase();
    name.starts_with('_')
        || name.contains("cache")
        || name.split('_').any(|word| word == "memo" || word.starts_with("memoi"))
}

/// Whether the function looks up what is in the container, which for one that it also fills is state that it keeps.
pub fn is_looked_up(parameter: &Binding) -> bool {
    parameter.uses.iter().any(|usage| {
        let is_searched = usage.parent().is_some_and(|parent| {
            parent.is("comparison_operator") && parent.child("in").or(parent.child("not in")).is_some()
        });
        is_searched
            || usage
                .fills("subscript", "value")
                .is_some_and(|item| !item.is_target() || item.fills("augmented_assignment", "left").is_some())
            || Method::of_receiver(*usage)
                .is_some_and(|method| matches!(method.name.text(), "get" | "setdefault"))
    })
}

/// How far the container itself travels from the function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Nowhere,
    /// It is returned, or stored in an object.
    Kept,
    /// Another function is given it, or one of its methods.
    HandedOn,
}

impl Reach {
    pub fn of(parameter: &Binding) -> Self {
        Self::farthest(first_uses(parameter), 3)
    }

    /// `fuel` bounds how many other names for the container are followed.
    fn farthest(uses: impl Iterator<Item = Node>, fuel: u32) -> Self {
        uses.map(|usage| Self::of_value(usage, fuel)).max().unwrap_or(Self::Nowhere)
    }

    fn of_value(value: Node, fuel: u32) -> Self {
        if let Some(call) = receiving_call(value) {
            let only_reads = call.callee.builtin().is_some_and(|name| READING_BUILTINS.contains(&name))
                || READING_CALLS.contains(&last_name(call.callee));
            return if only_reads { Self::Nowhere } else { Self::HandedOn };
        }
        let Some(parent) = value.parent() else { return Self::Nowhere };
        match parent.kind() {
            "conditional_expression" if parent.parts().nth(1) == Some(value) => Self::Nowhere,
            "boolean_operator"
            | "conditional_expression"
            | "dictionary"
            | "expression_list"
            | "list"
            | "pair"
            | "parenthesized_expression"
            | "tuple" => Self::of_value(parent, fuel),
            "attribute" if Call::of_callee(parent).is_none() => Self::HandedOn,
            "assignment" if value.field_name() == "right" => {
                match parent.field("left").and_then(|left| left.of_kind("identifier")?.binding()) {
                    Some(alias) if alias.scope == value.scope() => fuel
                        .checked_sub(1)
                        .map_or(Self::Nowhere, |fuel| Self::farthest(alias.uses.iter().copied(), fuel)),
                    _ => Self::Kept,
                }
            }
            "default_parameter" | "lambda" | "named_expression" | "return_statement" | "yield" => Self::Kept,
            _ => Self::Nowhere,
        }
    }
}

/// The call that is given this value, by position or by name.
fn receiving_call(value: Node) -> Option<Call> {
    let argument = value.fills("keyword_argument", "value").unwrap_or(value);
    Call::cast(argument.parent()?.of_kind("argument_list")?.parent()?)
}
