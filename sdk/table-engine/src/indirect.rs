//! Uses that no import of the file leads to directly: through a variable, another file's export, or a subclass.

use recoat_sdk::prelude::*;
use recoat_table::names;

use crate::members::is_same_class;
use crate::syntax::{self, Call};
use crate::usage::{Reach, Usage};
use crate::{Engine, Row, Site};

const CONSTRUCTORS: [&str; 2] = ["__init__", "constructor"];

pub fn check(engine: &'static Engine, node: Node) -> Vec<Site> {
    let usages = match Call::cast(node) {
        Some(call) => through_alias(engine, call),
        None => through_module(engine, node),
    };
    let is_open = |usage: &Usage| !(engine.hooks.spares_use)(usage.node, usage.row);
    usages.into_iter().filter(is_open).filter_map(Usage::site).collect()
}

/// Whether the file's own imports say that this is an old name, in which case it has been seen to.
fn is_direct(engine: &'static Engine, node: Node) -> bool {
    let is_imported = syntax::head(node).binding().is_none_or(|variable| variable.kind != BindingKind::Local);
    (is_imported || syntax::member(node).is_some())
        && node.meanings().iter().any(|name| !engine.name(name).is_empty())
}

/// `db.connect`, where `db` is the old module by way of another file.
fn through_module(engine: &'static Engine, node: Node) -> Vec<Usage> {
    let member = syntax::member(node).filter(|member| engine.words().contains(member.word.text()));
    let module =
        member.filter(|_| !is_direct(engine, node)).and_then(|member| index::origin(member.receiver));
    let rows =
        member.zip(module).map(|(member, module)| engine.name(&format!("{module}.{}", member.word.text())));
    rows.into_iter().flatten().map(|row| Usage { row, node, reach: Reach::Named }).collect()
}

fn through_alias(engine: &'static Engine, call: Call) -> Vec<Usage> {
    let node = call.callee;
    let may_change = engine.words().contains(call.name())
        || call.keywords().iter().any(|keyword| engine.has_keyword(keyword.name))
        || engine.has_aliases();
    if !may_change || is_direct(engine, node) || !through_module(engine, node).is_empty() {
        return Vec::new();
    }
    let (rows, skipped) = match constructed(call) {
        Some((class, skipped)) => (inherited_rows(engine, class), skipped),
        None => (index::origin(node).map(|name| engine.name(name)).unwrap_or_default(), 0),
    };
    rows.into_iter().map(|row| Usage { row, node, reach: Reach::Alias(skipped) }).collect()
}

/// Whether a call reaches a constructor by way of a subclass.
pub fn is_inherited(call: Call) -> bool {
    call.callee.is("super") || call.name() == "__init__" || index::class_of(call.callee).is_some()
}

/// The class at which the search for the constructor starts, and how many arguments stand for `self`.
fn constructed(call: Call) -> Option<(&'static str, usize)> {
    match syntax::member(call.callee).filter(|member| member.word.text() == "__init__") {
        Some(member) if Call::cast(member.receiver).is_some() => Some((index::type_of(member.receiver)?, 0)),
        Some(member) => Some((index::origin(member.receiver)?, 1)),
        None if call.callee.is("super") => Some((index::type_of(call.callee)?, 0)),
        None => Some((index::class_of(call.callee)?.name, 0)),
    }
}

/// The rows for the class whose constructor this one has.
fn inherited_rows(engine: &'static Engine, class: &'static str) -> Vec<Row> {
    let lineage = Vec::from_iter(std::iter::once(class).chain(index::ancestors(class).iter().copied()));
    let listed = |(place, ancestor): (usize, &&'static str)| {
        let mut namesakes = engine.named(names::last(ancestor));
        let (name, _) =
            namesakes.find(|(name, change)| change.changes_arguments() && is_same_class(ancestor, name))?;
        Some((place, name))
    };
    let constructs = |class: &&str| {
        index::class(class).is_some_and(|own| CONSTRUCTORS.iter().any(|name| own.defines(name)))
    };
    let nearest = lineage.iter().enumerate().find_map(listed);
    let inherited = nearest.filter(|(place, _)| !lineage[..*place].iter().any(constructs));
    inherited.map_or_else(Vec::new, |(_, name)| engine.name(name))
}
