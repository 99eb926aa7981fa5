use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

use super::classic_class::{SPECIAL, forwarder};
use super::lineage::Lineage;
use super::members::{self, Member};
use super::{generators, iterators};
use crate::classes;

rule! {
    /// Guesses at changes of the data model that only a failing test reveals.
    ///
    /// | Where | Guess |
    /// |---|---|
    /// | `__getattr__` of a classic class | Forward a special method through it. |
    /// | Any `__getattr__` | Refuse special names, and the attributes that it reads itself, as `copy` and `pickle` need. |
    /// | A generator | Return when something that it calls raises `StopIteration`. |
    /// | An ordinary method `next` | Make it `__next__` too. |
    /// | `__getitem__` of a builtin sequence's subclass | Leave slices to the base. |
    /// | An exception class | Index it by its arguments, as every exception was. |
    /// | `__eq__` with no `__hash__` | Hash by identity. |
    /// | A class with no order | Let its instances tie, where they are sorted or share a heap. |
    /// | A read-only property of a classic class | Let an instance's own value hide it. |
    /// | `inspect.ismethod` | Accept functions, as methods read from a class now are. |
    ///
    /// ```python2
    /// class Proxy(object):
    ///     def __getattr__(self, name):
    ///         return getattr(self.target, name)
    /// ```
    ///
    /// ```python
    /// class Proxy(object):
    ///     def __getattr__(self, name):
    ///         if name == "target":
    ///             raise AttributeError(name)
    ///         return getattr(self.target, name)
    /// ```
    id: "guess-model",
    risk: "Each guess is only as good as the tests that chose it.",
    kinds: &["class_definition", "function_definition", "identifier"],
    triggers: &["class", "yield", "ismethod"],
    dialects: &["python2"],
    on_failure: true,
    survey: true,
}

type Guess = (Node, Fix);

fn check(node: Node) -> Vec<Finding> {
    let guesses: Vec<Guess> = match node.kind() {
        "identifier" => unbound_method(node),
        "function_definition" => stop(node).into_iter().chain(setter(node)).collect(),
        _ => [guard(node), next(node), slices(node), hash(node), order(node), arguments(node)]
            .into_iter()
            .flatten()
            .chain(forward(node))
            .collect(),
    };
    guesses
        .into_iter()
        .map(|(place, fix)| Finding::new(place, "this may work differently in Python 3").fix(fix))
        .collect()
}

fn forward(class: Node) -> Vec<Guess> {
    let Some(getattr) = Member::of(class, "__getattr__") else { return Vec::new() };
    let lineage = Lineage::of(class);
    let mut names = Vec::from_iter(Lineage::heirs(class).own.iter().map(|heir| heir.short_name()));
    names.push(classes::name_of(class));
    let guess = |(name, parameters, symptom): &(&str, &str, &str)| {
        let symptoms = Vec::from_iter(names.iter().map(|class| symptom.replace("{}", class)));
        let fix = Fix::speculative(format!("Forward `{name}`"))
            .symptoms(&Vec::from_iter(symptoms.iter().map(String::as_str)));
        let method = forwarder(name, parameters, &format!("self.__getattr__(\"{name}\")"));
        Some((getattr.name, getattr.add_below(fix.family("forward special methods"), &[method])?))
    };
    SPECIAL
        .iter()
        .filter(|(name, ..)| lineage.is_old_style() && !lineage.has(name))
        .filter_map(guess)
        .collect()
}

fn guard(class: Node) -> Option<Guess> {
    let getattr = Member::of(class, "__getattr__").filter(|it| it.value.is("function_definition"))?;
    let name = getattr.parameters()?.get(1)?.text();
    let read = |node: Node| {
        node.field("attribute").filter(|_| node.field("object").and_then(classes::of_self).is_some())
    };
    let is_state = |it: &&str| !it.starts_with("__") && classes::member(class, it).is_none();
    let mut own = Vec::from_iter(getattr.value.subtree().filter_map(read).map(Node::text).filter(is_state));
    own.sort_unstable();
    own.dedup();
    let special = format!("{name}.startswith(\"__\") and {name}.endswith(\"__\")");
    let condition = match own[..] {
        [] => special,
        [only] => format!("{name} == \"{only}\""),
        _ => format!("{name} in (\"{}\")", own.join("\", \"")),
    };
    let symptoms: &[&str] = match own.is_empty() {
        true => &[
            "RecursionError",
            "KeyError: '__",
            "__wrapped__",
            "wrapper loop",
            "__deepcopy__",
            "__setstate__",
            "__getstate__",
        ],
        false => &["maximum recursion depth"],
    };
    let fix = Fix::speculative("Refuse names that it cannot supply").symptoms(symptoms);
    let lines = format!("if {condition}:\n\traise AttributeError({name})");
    (!getattr.value.text().contains(&condition))
        .then_some((getattr.name, members::prepend(fix, getattr.value, &lines, Code::from)?))
}

fn stop(function: Node) -> Option<Guess> {
    generators::is_generator(function).then_some(())?;
    let leaks = |it: &Node| {
        Call::cast(*it).is_some_and(|it| it.callee.builtin().is_none()) && !generators::is_caught(*it)
    };
    let calls = Vec::from_iter(members::own_nodes(function).filter(leaks));
    let fix = Fix::speculative("Return on `StopIteration`").symptoms(&["generator raised StopIteration"]);
    Some((*calls.first()?, generators::return_on_stop(fix, *calls.first()?, *calls.last()?)?))
}

fn next(class: Node) -> Option<Guess> {
    let member = Member::of(class, "next").filter(|it| iterators::takes_nothing(*it))?;
    let fix = Fix::speculative("Add `__next__`").symptoms(&[
        "is not an iterator",
        "non-iterator",
        "has no attribute '__next__'",
    ]);
    (!iterators::is_iterator(&Lineage::of(class)))
        .then_some((member.name, member.add_below(fix, &["__next__ = next".to_owned()])?))
}

fn slices(class: Node) -> Option<Guess> {
    let items = Member::of(class, "__getitem__").filter(|it| !it.value.text().contains("slice"))?;
    let key = items.parameters().filter(|_| items.value.is("function_definition"))?.get(1)?.text();
    let lines = format!("if isinstance({key}, slice):\n\treturn super().__getitem__({key})");
    let fix = Fix::speculative("Leave slices to the base").symptoms(&["slice", "AssertionError"]);
    Lineage::of(class)
        .reaches(&["UserList", "bytes", "list", "str", "tuple", "unicode"])
        .then_some((items.name, members::prepend(fix, items.value, &lines, Code::from)?))
}

fn hash(class: Node) -> Option<Guess> {
    let equality = Member::of(class, "__eq__").filter(|_| classes::member(class, "__hash__").is_none())?;
    let fix = Fix::speculative("Hash by identity")
        .symptoms(&[&format!("unhashable type: '{}'", classes::name_of(class))]);
    Some((equality.name, equality.add_below(fix, &["__hash__ = object.__hash__".to_owned()])?))
}

/// Python 2 ordered such instances by address, so no caller can have relied on which came first.
fn order(class: Node) -> Option<Guess> {
    let lineage = Lineage::of(class);
    let is_ordered = ["__lt__", "__gt__", "__cmp__"].iter().any(|method| lineage.has(method));
    let constructor = Member::of(class, "__init__").filter(|_| !is_ordered && !lineage.is_exception())?;
    let heirs = Lineage::heirs(class);
    let names = heirs.own.iter().map(|heir| heir.short_name()).chain([classes::name_of(class)]);
    let symptoms = Vec::from_iter(names.map(|name| format!("between instances of '{name}' and")));
    let fix =
        Fix::speculative("Let instances tie").symptoms(&Vec::from_iter(symptoms.iter().map(String::as_str)));
    let method = "def __lt__(self, other):\n\treturn False".to_owned();
    Some((constructor.name, constructor.add_below(fix, &[method])?))
}

fn arguments(class: Node) -> Option<Guess> {
    let lineage = Lineage::of(class);
    let name = class.field("name").filter(|_| lineage.is_exception() && !lineage.has("__getitem__"))?;
    let last = class.field("body")?.parts().last()?;
    let symptoms =
        ["not subscriptable", "not iterable"].map(|words| format!("'{}' object is {words}", name.text()));
    let unpacked = format!("non-iterable {} object", name.text());
    let fix =
        Fix::speculative("Index it by its arguments").symptoms(&[&symptoms[0], &symptoms[1], &unpacked]);
    let method = "def __getitem__(self, index):\n\treturn self.args[index]".to_owned();
    Some((name, Member { class, name, value: last, statement: last }.add_below(fix, &[method])?))
}

fn setter(function: Node) -> Option<Guess> {
    classes::decorators(function).find(|it| it.is_builtin("property"))?;
    let (class, name) = (function.scope().of_kind("class_definition")?, classes::name_of(function));
    let member =
        Member::of(class, name).filter(|it| it.value == function && Lineage::of(class).is_old_style())?;
    let this = member.parameters()?.first()?.text();
    let symptom = format!("property '{name}' of");
    let fix = Fix::speculative("Let the property be assigned").symptoms(&["can't set attribute", &symptom]);
    let lines = format!("if \"{name}\" in {this}.__dict__:\n\treturn {this}.__dict__[\"{name}\"]");
    let method = format!("@{name}.setter\ndef {name}(self, value):\n\tself.__dict__[\"{name}\"] = value");
    Some((member.name, member.add_below(members::prepend(fix, function, &lines, Code::from)?, &[method])?))
}

fn unbound_method(name: Node) -> Vec<Guess> {
    let guess = |(read, _): (Node, &str)| {
        let fix = Fix::speculative("Accept functions too").symptoms(&[
            "AssertionError",
            "AttributeError",
            "KeyError",
        ]);
        (read, fix.replace(read, code![import("inspect"), ".isroutine"]))
    };
    name.references(&["inspect.ismethod"]).into_iter().map(guess).collect()
}
