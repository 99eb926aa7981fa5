//! Decides whether an object or a class is one that a row is about.

use recoat_sdk::prelude::*;
use recoat_sdk::{evidence, index, packages};
use recoat_table::{Language, names};

use super::overrides;
use crate::Row;
use crate::syntax::{self, Call};
use crate::usage::new_member;

/// How many variables and calls are followed to find an object's class, and how many installed bases.
const DEPTH: u32 = 6;

/// The methods of strings that give a list, and that hardly another class has.
const SPLITTERS: [&str; 3] = ["rsplit", "split", "splitlines"];

/// How sure it is that a member is the row's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// The tests saw both the row's class and others.
    Mixed,
    /// Nothing says that it is not. Only a failing test can ask for the fix.
    Guess,
    /// The file gives reason to think so. A test that ran the fix can vouch for it.
    Plausible,
    /// The old name is the row's, but something could be in the new one's way.
    Likely,
    Certain,
}

pub struct Kinship {
    pub confidence: Confidence,
    /// Whether the receiver is a class, and not an instance.
    pub is_class: bool,
}

enum Relation {
    Related(Confidence),
    Unrelated,
    Unknown,
}

/// Whether two full names are of one class, which a package may define in one module and offer in another.
pub fn is_same_class(name: &str, other: &str) -> bool {
    let package = |name| names::root(name).split('/').next();
    name == other
        || (names::last(name) == names::last(other)
            && (index::resolve(other) == name
                || (package(name) == package(other)
                    && match (packages::offer(name), packages::offer(other)) {
                        (Some(one), Some(other)) => one.defined == other.defined,
                        _ => !index::is_own(other),
                    })))
}

/// The classes that have the member, and any class that takes their place.
fn owners(row: Row) -> Vec<String> {
    let listed = row.change.names.iter().filter(|name| names::last(name) == row.word());
    let successor =
        row.targets().first().filter(|_| new_member(row).is_some()).map(|target| target.full_name());
    listed.cloned().chain(successor).map(|name| names::parent(&name).to_owned()).collect()
}

pub(super) fn is_owner(row: Row, class: &str) -> bool {
    let is_it = |owner: &String| match row.engine.is_standard_library() {
        // Reading the installed library would slow every audit, and its classes differ in their last words.
        // Python 2 spelled some of its modules with capitals.
        true => {
            names::root(owner).eq_ignore_ascii_case(names::root(class))
                && names::last(owner) == names::last(class)
        }
        false => is_same_class(class, owner),
    };
    owners(row).iter().any(is_it)
}

/// Whether a class that the project does not define has the member from one of the row's. `None` if that is unknown.
fn foreign_inherits(row: Row, class: &str, depth: u32) -> Option<bool> {
    if is_owner(row, class) {
        return Some(true);
    }
    if class.starts_with("builtins.") || class.starts_with("globalThis.") {
        return Some(false);
    }
    let is_readable = !row.engine.is_standard_library() && depth > 0;
    let offer = is_readable.then(|| packages::offer(class))?.filter(|offer| offer.kind == "class")?;
    if offer.members.contains(&row.word()) {
        return Some(false);
    }
    let answers: Vec<_> = offer.bases.iter().map(|base| foreign_inherits(row, base, depth - 1)).collect();
    if answers.contains(&Some(true)) {
        Some(true)
    } else {
        answers.iter().all(Option::is_some).then_some(false)
    }
}

pub(super) fn lineage(class: &'static str) -> impl Iterator<Item = &'static str> {
    std::iter::once(class).chain(index::ancestors(class).iter().copied())
}

/// Whether a class is one of the row's or inherits from one. `None` if that is unknown.
pub(super) fn inherits(row: Row, class: &'static str) -> Option<bool> {
    let answer = |ancestor| match index::class(ancestor) {
        Some(_) => Some(is_owner(row, ancestor)),
        None => foreign_inherits(row, ancestor, DEPTH),
    };
    let answers: Vec<Option<bool>> = lineage(class).map(answer).collect();
    if answers.contains(&Some(true)) {
        Some(true)
    } else {
        answers.iter().all(Option::is_some).then_some(false)
    }
}

/// Whether a subclass joins this class to one of the row's, as with a mixin.
pub(super) fn is_mixed_in(row: Row, class: &str) -> bool {
    index::subclasses(class).iter().any(|subclass| inherits(row, subclass.name) == Some(true))
}

fn relation(row: Row, class: &'static str) -> Relation {
    let own = lineage(class).take_while(|name| !is_owner(row, name)).filter_map(index::class);
    let own: Vec<&index::Class> = own.collect();
    if let Some(definer) = own.iter().find(|class| class.defines(row.word())) {
        return overrides::confidence(row, definer).map_or(Relation::Unrelated, Relation::Related);
    }
    let below = own.first().map(|class| index::subclasses(class.name)).unwrap_or_default();
    let new_name = new_member(row);
    let is_in_the_way = |class: &&'static index::Class| {
        new_name.as_ref().is_some_and(|name| class.defines(name))
            || (class.defines(row.word()) && overrides::confidence(row, class).is_none())
    };
    match inherits(row, class) {
        Some(true) if own.iter().chain(below).any(is_in_the_way) => Relation::Related(Confidence::Likely),
        Some(true) => Relation::Related(Confidence::Certain),
        _ if own.iter().any(|class| class.defines("__getattr__")) => Relation::Unrelated,
        _ if !own.is_empty() && is_mixed_in(row, class) => {
            let is_open = |subclass: &&index::Class| inherits(row, subclass.name).is_none();
            let is_in_doubt = own.iter().chain(below).any(is_in_the_way) || below.iter().any(is_open);
            Relation::Related(if is_in_doubt { Confidence::Likely } else { Confidence::Certain })
        }
        // Whatever has the member, it is out of sight.
        _ if !own.is_empty() && !below.iter().any(|class| class.defines(row.word())) => Relation::Unknown,
        None if names::root(class) == names::root(row.name) => Relation::Unknown,
        _ => Relation::Unrelated,
    }
}

/// For a class that a string names.
pub fn of_class(row: Row, class: &str) -> Option<Confidence> {
    if let Relation::Related(confidence) = relation(row, index::resolve(class)) {
        Some(confidence)
    } else {
        None
    }
}

/// `None` if the receiver is of another class. `place` is the expression that reads the member.
pub fn of_receiver(row: Row, receiver: Node, place: Node) -> Option<Kinship> {
    let instance = class_of_instance(row, receiver, DEPTH);
    let named = || {
        let name = index::class_of(receiver).map(|class| class.name);
        // A variable of the project has a name too, whatever it holds.
        name.or_else(|| {
            index::origin(receiver)
                .filter(|name| !index::is_own(name) || index::is_own(&format!("{name}.{}", row.word())))
        })
    };
    let class = instance.is_none().then(named).flatten();
    let known = match (instance, class) {
        (Some(class), _) => relation(row, class),
        (_, Some(name)) if is_owner(row, name) || names::is_capitalized(names::last(name)) => {
            relation(row, name)
        }
        // A module may have a function of the same name, as `numpy.testing` has `assert_`.
        (_, Some(_)) => Relation::Unrelated,
        _ => Relation::Unknown,
    };
    let confidence = match known {
        Relation::Related(confidence) => confidence,
        Relation::Unrelated => return None,
        Relation::Unknown => {
            by_tests(row, receiver).unwrap_or_else(|| (row.engine.hooks.guess)(row, place))?
        }
    };
    Some(Kinship { confidence, is_class: class.is_some() })
}

/// The outer `None` says that the tests tell nothing, and the inner one that they saw only other classes.
fn by_tests(row: Row, receiver: Node) -> Option<Option<Confidence>> {
    let relate = |class: &&'static str| match row.engine.language {
        Language::Python => relation(row, class),
        Language::JavaScript => by_bare_name(row, class),
    };
    let relations: Vec<Relation> = evidence::seen_types(receiver)?.iter().map(relate).collect();
    if relations.is_empty() || relations.iter().any(|relation| matches!(relation, Relation::Unknown)) {
        return None;
    }
    Some(match relations.iter().filter(|relation| matches!(relation, Relation::Related(_))).count() {
        0 => None,
        related if related == relations.len() => Some(Confidence::Likely),
        _ => Some(Confidence::Mixed),
    })
}

/// JavaScript tells only a class's own name, which several classes may have.
fn by_bare_name(row: Row, name: &str) -> Relation {
    let (owners, is_named) = (owners(row), |class: &&&index::Class| class.short_name() == name);
    let heirs = owners.iter().flat_map(|owner| index::subclasses(owner));
    match heirs.chain(index::definers(row.word())).find(is_named) {
        Some(class) => relation(row, class.name),
        None if owners.iter().any(|owner| names::last(owner) == name) => {
            Relation::Related(Confidence::Likely)
        }
        None if matches!(name, "Array" | "Map" | "Set" | "Date" | "Promise" | "string") => {
            Relation::Unrelated
        }
        None => Relation::Unknown,
    }
}

/// Adds to what the index knows: a row may list functions that make an instance, and a package declares what it returns.
fn class_of_instance(row: Row, node: Node, depth: u32) -> Option<&'static str> {
    if let Some(class) = (row.engine.hooks.class_of)(node).or_else(|| index::type_of(node)) {
        return Some(class);
    }
    let (node, depth) = (node.unwrapped(), depth.checked_sub(1)?);
    let returned_by =
        |name: &str| (!row.engine.is_standard_library()).then(|| packages::offer(name)?.returns)?;
    let Some(call) = Call::cast(node) else {
        let held = || {
            returned_by(
                index::origin(node)
                    .filter(|name| packages::offer(name).is_some_and(|it| it.kind == "variable"))?,
            )
        };
        return only_value(node).map_or_else(
            || (!row.engine.is_standard_library()).then(held)?,
            |value| class_of_instance(row, value, depth),
        );
    };
    if row.engine.language == Language::Python
        && SPLITTERS.contains(&call.name())
        && call.callee.qualified().is_none()
    {
        return Some("builtins.list");
    }
    match index::origin(call.callee) {
        Some(maker) if is_owner(row, maker) => Some(maker),
        Some(function) => returned_by(function),
        None => {
            let method = syntax::member(call.callee)?;
            returned_by(&format!(
                "{}.{}",
                class_of_instance(row, method.receiver, depth)?,
                method.word.text()
            ))
        }
    }
}

/// The one value, apart from `None`, that a variable or an attribute of `self` is given.
fn only_value(node: Node) -> Option<Node> {
    if node.is("identifier") {
        return node.binding()?.value();
    }
    let class = node
        .enclosing("class_definition")
        .filter(|_| syntax::member(node).is_some_and(|it| it.receiver.text() == "self"))?;
    let targets = class
        .subtree()
        .filter(|other| other.is("attribute") && other.text() == node.text() && other.is_target());
    let values = targets.map(|target| target.fills("assignment", "left")?.field("right"));
    let values: Vec<Option<Node>> =
        values.filter(|value| !value.is_some_and(|value| value.is("none"))).collect();
    if let [only] = values[..] { only } else { None }
}
