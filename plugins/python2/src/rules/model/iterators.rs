//! Tells the iterator protocol's `next` from other things of that name.

use recoat_sdk::prelude::*;

use crate::words::{around, holds};
use recoat_sdk::python::Call;

use super::lineage::Lineage;
use super::members::{self, Member};
use crate::classes;

/// Library classes whose `next` became `__next__`.
const ITERATORS: [&str; 9] = [
    "BytesIO",
    "DictReader",
    "FileInput",
    "Iterator",
    "StreamReader",
    "StringIO",
    "enumerate",
    "file",
    "shlex",
];

/// Library modules whose objects kept a method `next`.
const KEEPERS: [&str; 5] = ["bsddb", "dbhash", "nntplib", "shelve", "tarfile"];

pub fn facts(file: &'static File) -> Vec<(String, String)> {
    let mut facts = Vec::new();
    let text = file.text();
    let is_assigned = |(_, after): (&str, &str)| {
        after.trim_start().strip_prefix('=').is_some_and(|rest| !rest.starts_with('='))
    };
    if around(text, ".next").any(is_assigned) {
        facts.push(("model:next:data".to_owned(), String::new()));
    }
    let all = holds(text, "def next").then(|| file.root().subtree()).into_iter().flatten();
    for member in all.filter_map(|node| Member::of(node.of_kind("class_definition")?, "next")) {
        let key = match (takes_nothing(member), steps(member)) {
            _ if is_property(member) => "data",
            (true, true) => "steps",
            (true, false) => "method",
            (false, _) => continue,
        };
        facts.push((format!("model:next:{key}"), classes::name_of(member.class).to_owned()));
    }
    facts
}

fn is_property(member: Member) -> bool {
    classes::decorators(member.value)
        .any(|it| it.text().ends_with("property") || it.text().ends_with(".setter"))
}

/// Whether it is a method that can be called with no arguments.
pub fn takes_nothing(member: Member) -> bool {
    let is_bound = !classes::decorators(member.value).any(|it| it.text().ends_with("method"));
    let mut parameters = member.value.field("parameters").into_iter().flat_map(Node::parts);
    parameters.next().is_some()
        && parameters.all(|it| !it.is("identifier"))
        && is_bound
        && !is_property(member)
}

/// Whether a method ends an iteration, or hands on another iterator's items.
fn steps(member: Member) -> bool {
    let raises = members::own_nodes(member.value)
        .any(|it| it.is("raise_statement") && it.text().contains("StopIteration"));
    let hands_on = |result: &Node| {
        result.subtree().filter_map(Call::cast).any(|call| call.callee.is_builtin("next"))
            && member.parameters().is_some()
    };
    raises || member.results().iter().any(hands_on)
}

/// The classes whose `next` the survey took to be of a kind.
fn with_next(kind: &str) -> impl Iterator<Item = &'static index::Class> + use<> {
    project::facts(&format!("model:next:{kind}")).iter().filter_map(|fact| {
        index::definers("next")
            .iter()
            .copied()
            .find(|class| class.path == fact.path && class.short_name() == fact.value)
    })
}

/// Whether the `next` of a class belongs to the protocol, going by the class and its relatives.
pub fn is_iterator(lineage: &Lineage) -> bool {
    let heirs = Lineage::heirs_of(lineage.own.first().copied());
    lineage.reaches(&ITERATORS)
        || [lineage, &heirs].iter().any(|classes| {
            classes.has("__iter__")
                || classes.has("__next__")
                || with_next("steps").any(|class| classes.own.contains(&class))
        })
}

/// Whether the project has a method `next()` that keeps its name.
pub fn has_ordinary_method() -> bool {
    with_next("method").any(|class| !is_iterator(&Lineage::of_class(class)))
}

/// Whether the project stores something in an attribute `next`.
pub fn has_data_attribute() -> bool {
    !project::facts("model:next:data").is_empty()
}

/// Whether `value.next` is the protocol's method. `None` if the file does not show it.
pub fn follows_protocol(value: Node) -> Option<bool> {
    search(value, 6)
}

fn of_class(class: Node) -> Option<bool> {
    let lineage = Lineage::of(class);
    if let Some(class) = classes::resolve(class) {
        match Member::of(class, "next") {
            Some(member) if !takes_nothing(member) && !is_alias(member) => return Some(false),
            None if classes::defines(class, "next") => return Some(false),
            _ => {}
        }
    }
    (lineage.has("next") || lineage.has("__next__") || lineage.reaches(&ITERATORS))
        .then(|| is_iterator(&lineage))
}

/// Whether it is like `next = read_token`.
pub fn is_alias(member: Member) -> bool {
    let binding = member.value.of_kind("identifier").and_then(Node::binding);
    binding.and_then(Binding::value).is_some_and(|it| it.is("function_definition"))
}

fn search(value: Node, fuel: u32) -> Option<bool> {
    let (value, fuel) = (value.unwrapped(), fuel.checked_sub(1)?);
    let agree = |values: Vec<Node>| {
        let mut answers = values.into_iter().filter(|it| !it.is("none")).take(8).map(|it| search(it, fuel));
        answers.next()?.filter(|first| answers.all(|it| it == Some(*first)))
    };
    if let Some(class) = classes::of_self(value).or(classes::of_super(value)).or(classes::resolve(value)) {
        return of_class(class);
    }
    match value.kind() {
        "generator_expression" => Some(true),
        "call" => result(Call::cast(value)?),
        // A module's function.
        "identifier"
            if value
                .binding()?
                .definitions
                .iter()
                .any(|it| it.node.enclosing("import_statement").is_some()) =>
        {
            Some(false)
        }
        "identifier" if classes::is_class_like(value) => of_class(value),
        "identifier" => {
            let given = |it: &Definition| match it.kind.as_str() {
                "with" => it.node.enclosing("as_pattern")?.parts().next(),
                _ => it.value.filter(|_| it.kind == "assignment"),
            };
            agree(value.binding()?.definitions.iter().map(given).collect::<Option<_>>()?)
        }
        "attribute" => {
            let class = classes::of_self(value.field("object")?)?;
            agree(classes::assignments(class, value.field("attribute")?.text()).collect())
        }
        _ => None,
    }
}

fn result(call: Call) -> Option<bool> {
    let name = call.callee.field("attribute").unwrap_or(call.callee);
    let meanings = call.callee.meanings();
    let is_from = |modules: &[&str]| {
        meanings.iter().filter_map(|name| name.split('.').next()).any(|root| modules.contains(&root))
    };
    let method = || Some(Member::of(classes::of_self(call.callee.field("object")?)?, name.text())?.value);
    let function = method().or_else(|| call.callee.of_kind("identifier")?.binding()?.value());
    let is_generator = function.is_some_and(|it| {
        it.is("function_definition") && members::own_nodes(it).any(|node| node.is("yield"))
    });
    let is_lazy = matches!(
        call.callee.builtin(),
        Some("enumerate" | "file" | "filter" | "iter" | "map" | "open" | "reversed" | "zip")
    );
    let is_iter_method = call.method().is_some() && name.text().trim_matches('_').contains("iter");
    match () {
        () if is_from(&KEEPERS) => Some(false),
        () if is_generator || is_lazy || is_iter_method || is_from(&["csv", "itertools", "tokenize"]) => {
            Some(true)
        }
        () => of_class(call.callee),
    }
}

/// Whether the file uses a library whose objects kept a method `next`.
pub fn uses_keeper(file: &File) -> bool {
    KEEPERS.iter().any(|module| file.text().contains(&format!("import {module}")))
}
