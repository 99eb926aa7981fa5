//! Writes code for two Pythons, where the target lacks an old name and the oldest one its successor.

use recoat_sdk::prelude::*;
use recoat_sdk::python::indent_unit;

use super::line_of;
use crate::syntax;
use crate::target::Target;
use crate::usage::{Reach, Usage};

/// A `try` that starts at the statement's own indentation, and ends with no line break.
pub(super) fn block(statement: Node, attempt: &str, fallback: &str) -> Option<String> {
    let ((_, indent), unit) = (line_of(statement)?, indent_unit(statement));
    Some(format!("try:\n{indent}{unit}{attempt}\n{indent}except ImportError:\n{indent}{unit}{fallback}"))
}

pub fn for_use(usage: Usage, target: &Target) -> Option<Fix> {
    // No one list of arguments would suit both names.
    if usage.node.has_comment() || usage.row.change.changes_arguments() {
        return None;
    }
    let member = syntax::member(usage.node)?;
    match usage.reach {
        Reach::Named if target.is_importable() => by_import(usage, target),
        Reach::Instance if !member.receiver.text().contains('\n') => {
            by_version(usage, member.receiver, target)
        }
        _ => None,
    }
}

/// Chooses between the two members as the program runs.
fn by_version(usage: Usage, receiver: Node, target: &Target) -> Option<Fix> {
    let (name, since) = (target.word(), usage.row.change.since.as_ref()?.replace('.', ", "));
    let check = code![" if ", import("sys"), format!(".version_info >= ({since}) else ")];
    let fix = usage.row.fix(format!("Use `{name}` where it exists"));
    usage.complete(fix.wrap(usage.node, code!["(", receiver, ".", name, check], ")"))
}

/// Turns one `module.name` into a variable. The file's first such use brings the `try` that defines it.
fn by_import(usage: Usage, target: &Target) -> Option<Fix> {
    let (Usage { row, node, .. }, Target { module, path: name, .. }) = (usage, target);
    let (file, root) = (node.file(), syntax::head(node).binding()?);
    let statement = root.definitions.first()?.node.statement()?;
    let ((line_end, indent), mut words) = (line_of(statement)?, file.root().subtree());
    if root.scope.is("class_definition")
        || statement.parent() != root.scope.field("body").or(Some(root.scope))
    {
        return None;
    }
    let is_taken = file.text().contains("import *")
        || words.any(|word| word.text() == name && word.field_name() != "attribute");
    let variable = if is_taken { format!("{}_{name}", module.replace('.', "_")) } else { name.to_owned() };
    let alias = if is_taken { format!(" as {variable}") } else { String::new() };

    let fix = row.fix(target.title(row));
    let same_chain = |head: &Node| head.ancestors().find(|outer| outer.text() == node.text());
    let can_adapt = |node: &Node| {
        !(row.engine.hooks.spares_use)(*node, row)
            && Usage { node: *node, ..usage }.complete(fix.clone()).is_some()
    };
    let first = root.uses.iter().filter_map(same_chain).find(can_adapt)?;
    let group = format!("fallback {} {} {}", file.path(), statement.start(), node.text());
    let mut fix = usage.complete(fix.group(group).replace(node, variable.as_str()))?;
    if first == node {
        let attempt = format!("from {module} import {name}{alias}");
        let lines = block(statement, &attempt, &format!("{variable} = {}", node.text()))?;
        fix = fix.insert_after(line_end, format!("\n{indent}{lines}"));
    }
    Some(fix)
}
