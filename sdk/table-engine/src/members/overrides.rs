//! The project's own definitions of an old member, which change together with their callers or not at all.

use recoat_sdk::index::{self, Class};
use recoat_sdk::prelude::*;

use super::kinship::{Confidence, inherits, is_mixed_in, is_owner, lineage};
use crate::usage::new_member;
use crate::{Engine, Row, Site};

/// How sure it is that a class's member of the old name overrides the row's. `None` if it does not.
fn relation(row: Row, class: &'static Class) -> Option<Confidence> {
    if is_owner(row, class.name) {
        None
    } else if inherits(row, class.name) == Some(true) {
        Some(Confidence::Certain)
    } else {
        is_mixed_in(row, class.name).then_some(Confidence::Likely)
    }
}

/// Whether a class of the project above or below this one, or this one itself, has the new name already.
fn is_new_name_taken(row: Row, class: &'static Class) -> bool {
    let above = lineage(class.name).take_while(|name| !is_owner(row, name)).filter_map(index::class);
    let mut family = above.chain(index::subclasses(class.name).iter().copied());
    new_member(row).is_some_and(|name| family.any(|relative| relative.defines(&name)))
}

/// The same for an override that can follow the row. That takes no more than new names.
pub fn confidence(row: Row, class: &'static Class) -> Option<Confidence> {
    let change = row.change;
    let only_renames = change.call.is_empty()
        && change.value.is_empty()
        && change.only.is_none()
        && !change.reshapes_arguments()
        && (change.keeps_name() || new_member(row).is_some());
    let can_follow = row.engine.hooks.renames_overrides && only_renames && !is_new_name_taken(row, class);
    can_follow.then(|| relation(row, class))?
}

pub fn are_renamed(row: Row) -> bool {
    row.engine.hooks.renames_overrides
        && index::definers(row.word()).iter().any(|class| confidence(row, class).is_some())
}

/// The name that a node defines in a class's body, and the class.
fn defined(node: Node) -> Option<(Node, Node)> {
    match node.kind() {
        "function_definition" | "assignment" => {
            let name = node.field("name").or(node.field("left"))?.of_kind("identifier")?;
            Some((name, node.scope().of_kind("class_definition")?))
        }
        "method_definition" | "method_signature" | "field_definition" | "public_field_definition" => Some((
            node.field("name").or(node.field("property"))?,
            node.parent()?.of_kind("class_body")?.parent()?,
        )),
        _ => None,
    }
}

pub fn check(engine: &'static Engine, node: Node) -> Vec<Site> {
    let Some((name, definition)) = defined(node).filter(|_| engine.hooks.renames_overrides) else {
        return Vec::new();
    };
    let site = |row: Row| {
        let class = index::class_of(definition)?;
        let Some(confidence) = confidence(row, class) else {
            // A class that has both names is ready for both versions.
            let has_both = new_member(row).is_some_and(|name| class.defines(&name));
            return relation(row, class)
                .filter(|_| !has_both && !row.change.keeps_name())
                .map(|_| row.site(name, None));
        };
        let parameters = renamed_parameters(row, node);
        if (row.change.keeps_name() && parameters.is_empty()) || forwards(row, node) {
            return None;
        }
        let fix = rename(row, name, definition, &parameters).filter(|_| !row.is_successor_too_new());
        Some(super::weigh(row.site(name, fix), confidence))
    };
    engine.member(name.text()).into_iter().filter_map(site).collect()
}

/// Whether a definition only hands on to the successor, which it would otherwise hide.
fn forwards(row: Row, definition: Node) -> bool {
    let Some(new) = new_member(row) else { return false };
    let mut members = definition.subtree().filter_map(crate::syntax::member);
    members.any(|member| {
        member.word.text() == new
            && (definition.is("assignment") || matches!(member.receiver.text(), "self" | "this"))
    })
}

/// The parameters of a Python method that have an old keyword's name, each with the new one.
fn renamed_parameters(row: Row, function: Node) -> Vec<(&'static Binding, &'static str)> {
    let parameter = |(old, new): &'static (String, String)| {
        let variable = function.of_kind("function_definition")?.field("body")?.lookup(old)?;
        let is_parameter = variable.scope == function && variable.definitions.first()?.kind == "parameter";
        is_parameter.then_some((variable, new.as_str()))
    };
    row.change.keywords.iter().filter_map(parameter).collect()
}

fn rename(row: Row, name: Node, class: Node, parameters: &[(&'static Binding, &str)]) -> Option<Fix> {
    // While the package has both names, its own code may still call the old one.
    let mut fix =
        row.fix("Rename the override").at_best(if row.is_removed() { Grade::Safe } else { Grade::Risky });
    let definition = name.parent()?;
    if let Some(new) = new_member(row) {
        // The class's body may read the name too, as `@name.setter` does.
        let variable =
            name.binding().filter(|variable| variable.scope == class && variable.definitions[0].node == name);
        let uses = variable.into_iter().flat_map(|variable| &variable.uses);
        fix = uses.chain([&name]).fold(fix, |fix, place| fix.replace(*place, new.as_str()));
        // Below the definition, the new name hides a builtin such as `list` from annotations and defaults.
        let is_hidden =
            |node: &Node| node.is_builtin(&new) && node.scope() == class && node.start() > definition.end();
        if class.is("class_definition") {
            fix = class
                .subtree()
                .filter(is_hidden)
                .fold(fix, |fix, node| fix.insert_before(node, code![import("builtins"), "."]));
        }
    }
    for (variable, new) in parameters {
        let places = variable
            .definitions
            .iter()
            .map(|definition| definition.node)
            .chain(variable.uses.iter().copied());
        let is_clash = |node: Node| node.text() == *new && node.is("identifier") && node.binding().is_some();
        if variable.scope.subtree().any(is_clash) {
            return None;
        }
        fix = places.fold(fix, |fix, place| fix.replace(place, *new));
    }
    Some(fix)
}
