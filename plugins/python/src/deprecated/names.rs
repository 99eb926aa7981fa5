//! Outdated names in standard modules, as attributes and in `from` imports.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{is_anticipated, is_guarded};

use super::adapters::adapt;
use super::{fallback, is_provided_for};
use crate::tables::apis::{APIS, Api, Successor};
use recoat_sdk::python::remove_items;

/// The name's entries in the table, if the target has deprecated it.
fn lookup(module: &str, name: &str, file: &File) -> Vec<&'static Api> {
    let is_it = |api: &&Api| api.name == name && api.module == module && api.life.is_deprecated();
    APIS.iter().filter(is_it).filter(|_| !file.imports_own(module)).collect()
}

fn advice(api: &Api) -> String {
    match api.successor {
        Successor::Name(module, name, _) if api.is_successor_too_new() => {
            format!("Use `{module}.{name}` where it exists. The project declares a Python that lacks it.")
        }
        Successor::Name("builtins", name, _) => format!("Use `{name}`."),
        Successor::Name(module, name, _) => format!("Use `{module}.{name}`."),
        Successor::Advice(advice) => advice.to_owned(),
    }
}

fn finding(api: &Api, place: Node) -> Finding {
    api.life.finding(place, &format!("`{}.{}`", api.module, api.name)).advice(advice(api))
}

/// The successor's module and name, and a fix for it that has no edits yet.
fn begin(api: &Api) -> Option<(&'static str, &'static str, Fix)> {
    let Successor::Name(module, name, grade) = api.successor else { return None };
    let title = if name == api.name { format!("Use `{module}`") } else { format!("Use `{name}`") };
    Some((module, name, Fix::new(grade, title).required_if(api.life.is_removed()).symptoms(&[api.name])))
}

/// `module.name`.
pub fn attribute(node: Node) -> Option<Finding> {
    let word = node.field("attribute")?;
    APIS.iter().find(|api| api.name == word.text())?;
    let apis = lookup(&node.field("object")?.qualified()?, word.text(), node.file());
    let first = apis.first().filter(|_| !is_provided_for(node))?;
    let fix = |api: &&Api| {
        let (module, name, fix) = begin(api)?;
        let fix = match module {
            _ if fallback::is_needed(api) && !node.has_comment() => {
                return fallback::attribute(fix, api, node);
            }
            _ if api.is_successor_too_new() => return None,
            _ if module == api.module => fix.replace(word, name),
            _ if node.has_comment() => return None,
            "builtins" => fix.replace(node, builtin(name)),
            _ => fix.replace(node, code![import(module), ".", name]).drop_import(import(api.module)),
        };
        adapt(fix, api, node)
    };
    Some(finding(first, node).fixes(apis.iter().filter_map(fix)))
}

/// `from module import name`. The file goes on using the old name, which other files may import from it.
pub fn import_statement(statement: Node) -> Option<Vec<Finding>> {
    let module = statement.field("module_name")?.text();
    APIS.iter().find(|api| api.module == module)?;
    if statement.child("wildcard_import").is_some() {
        return Some(starred(statement, module));
    }
    let entries: Vec<Entry> = statement.fields("name").map(|node| Entry::new(node, module)).collect();
    // Entries that leave for the same module share one finding, and the rest wait for the next round.
    let destination = entries.iter().find_map(Entry::destination);
    let leaving: Vec<&Entry> =
        entries.iter().filter(|it| it.destination().is_some_and(|to| Some(to) == destination)).collect();
    let report = |entry: &Entry| {
        let first = entry.apis.first()?;
        let fixes = match entry.destination() {
            None if first.is_successor_too_new() => Vec::from_iter(with_fallback(statement, &[entry])),
            None => entry.apis.iter().filter_map(|api| entry.rename(api)).collect(),
            Some(_) if leaving[0].node == entry.node => {
                let others: Vec<String> =
                    leaving[1..].iter().map(|it| format!("`{}`", it.name.text())).collect();
                let also = if others.is_empty() {
                    String::new()
                } else {
                    format!(" Do the same for {}.", others.join(", "))
                };
                let finding = finding(first, entry.node).advice(advice(first) + &also);
                let is_too_new = leaving.iter().any(|entry| entry.apis[0].is_successor_too_new());
                let fix = if is_too_new { with_fallback } else { relocate };
                return Some(finding.fixes(fix(statement, &leaving)));
            }
            to if to == destination => return None,
            Some(_) => Vec::new(),
        };
        Some(finding(first, entry.node).fixes(fixes))
    };
    Some(entries.iter().filter_map(report).collect())
}

/// One item of a `from` import.
struct Entry {
    node: Node,
    name: Node,
    alias: Option<Node>,
    apis: Vec<&'static Api>,
}

impl Entry {
    fn new(node: Node, module: &str) -> Self {
        let name = node.field("name").unwrap_or(node);
        let mut apis = lookup(module, name.text(), node.file());
        apis.retain(|api| !is_anticipated(name) || has_older_fallback(name, api));
        Self { node, name, alias: node.field("alias"), apis }
    }

    /// The successor's module, if it is another one.
    fn destination(&self) -> Option<&'static str> {
        let api = self.apis.first()?;
        if let Successor::Name(module, ..) = api.successor {
            Some(module).filter(|it| *it != api.module)
        } else {
            None
        }
    }

    /// What takes the place of the imported name, so that the entry binds the same variable.
    fn spelling(&self, new: &str) -> String {
        let old = self.name.text();
        if self.alias.is_some() || new == old { new.to_owned() } else { format!("{new} as {old}") }
    }

    /// The whole entry, as it imports `new`.
    fn item(&self, new: &str) -> String {
        self.spelling(new) + &self.alias.map_or(String::new(), |alias| format!(" as {}", alias.text()))
    }

    fn adapt_uses(&self, fix: Fix, api: &Api) -> Option<Fix> {
        let variable = self.alias.or_else(|| self.name.parts().next())?.binding()?;
        variable.uses.iter().try_fold(fix, |fix, usage| adapt(fix, api, *usage))
    }

    fn rename(&self, api: &Api) -> Option<Fix> {
        let (_, name, fix) = begin(api).filter(|(_, name, _)| !name.contains('.'))?;
        self.adapt_uses(fix.replace(self.name, self.spelling(name)), api)
    }
}

/// Whether the `try` around an import falls back on what came before the name, where its successor is needed.
fn has_older_fallback(name: Node, api: &Api) -> bool {
    let attempt = name.statement().and_then(|it| it.parent()?.fills("try_statement", "body"));
    api.module == "collections"
        && api.life.is_removed()
        && attempt
            .is_some_and(|it| !it.text().contains("abc") && !it.text().contains("typing") && !is_guarded(it))
}

/// Imports some entries from their new module.
fn relocate(statement: Node, leaving: &[&Entry]) -> Option<Fix> {
    let (module, _, mut fix) = begin(leaving[0].apis[0])?;
    let all: Vec<Node> = statement.fields("name").collect();
    let mut items = Vec::new();
    for entry in leaving {
        let api = entry.apis[0];
        let Successor::Name(_, name, grade) = api.successor else { return None };
        fix = entry.adapt_uses(fix.at_best(grade), api)?;
        if leaving.len() == all.len() && name != api.name {
            fix = fix.replace(entry.name, entry.spelling(name));
        }
        items.push(entry.item(name));
    }
    if leaving.len() == all.len() {
        return Some(fix.replace(statement.field("module_name")?, module));
    }
    let fix = remove_items(fix, &all, &leaving.iter().map(|entry| entry.node).collect::<Vec<_>>())?;
    let new = format!("from {module} import {}", items.join(", "));
    Some(match fallback::line_of(statement) {
        Some((line_end, indent)) => fix.insert_after(line_end, format!("\n{indent}{new}")),
        None => fix.insert_after(statement, format!("; {new}")),
    })
}

/// Imports some entries from their new module where that has them, and else as before.
fn with_fallback(statement: Node, leaving: &[&Entry]) -> Option<Fix> {
    let (module, _, mut fix) = begin(leaving[0].apis[0])?;
    let (mut new, mut old) = (Vec::new(), Vec::new());
    for entry in leaving {
        let api = entry.apis[0];
        let Successor::Name(_, name, grade) = api.successor else { return None };
        fix = entry.adapt_uses(fix.at_best(grade), api).filter(|_| fallback::is_needed(api))?;
        new.push(entry.item(name));
        old.push(entry.item(entry.name.text()));
    }
    let attempt = format!("from {module} import {}", new.join(", "));
    let before = format!("from {} import {}", leaving[0].apis[0].module, old.join(", "));
    let lines = fallback::block(statement, &attempt, &before)?;
    let (line_end, indent) = fallback::line_of(statement)?;
    let all: Vec<Node> = statement.fields("name").collect();
    if leaving.len() == all.len() {
        return (!statement.has_comment()).then(|| fix.replace(statement, lines));
    }
    let fix = remove_items(fix, &all, &leaving.iter().map(|entry| entry.node).collect::<Vec<_>>())?;
    Some(fix.insert_after(line_end, format!("\n{indent}{lines}")))
}

/// The uses of outdated names that `from module import *` used to provide.
fn starred(statement: Node, module: &str) -> Vec<Finding> {
    let report = |node: Node| {
        let apis = lookup(module, node.of_kind("identifier")?.text(), node.file());
        let first = apis.first()?;
        let variable = node.binding().filter(|it| it.kind == BindingKind::Unknown && !is_guarded(node))?;
        let fix = |api: &&Api| {
            let can_import = |name: &str| !name.contains('.') && !api.is_successor_too_new();
            let (module, name, fix) = begin(api).filter(|(_, name, _)| can_import(name))?;
            let fix = fix.replace(node, import(module).name(name));
            // Another `*` import may be where the name comes from.
            let is_sure = variable.star_imports.len() == 1;
            adapt(if is_sure { fix } else { fix.at_best(Grade::Risky).required_if(false) }, api, node)
        };
        Some(finding(first, node).fixes(apis.iter().filter_map(fix)))
    };
    statement.file().root().subtree().filter_map(report).collect()
}
