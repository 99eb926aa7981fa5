//! Ports `from module import name`, and the uses of the name.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{is_guarded, remove_items, remove_statement};

use super::adapters::reads_status;
use super::fallbacks::is_spared;
use super::layout::is_exported;
use super::names::{self, Successor, or_old};
use super::{modules, uses};

struct Entry {
    node: Node,
    name: Node,
    bound: Node,
    variable: &'static Binding,
    successor: Option<Successor>,
}

/// What happens to one entry of the statement.
enum Plan {
    /// It stays as it is, or is dropped once its uses are ported one by one.
    Stay,
    /// It is imported from this module by this name.
    Move(&'static str, &'static str),
    /// It is the builtin of the same name.
    Remove,
    /// The variable is assigned this builtin.
    Assign(&'static str),
}

pub fn check(statement: Node, wanted: fn(&str) -> bool) -> Vec<Finding> {
    let Some(path) = statement.field("module_name").filter(|it| wanted(it.text())) else { return Vec::new() };
    let module = path.text();
    if statement.file().imports_own(module) || is_spared(statement) {
        return Vec::new();
    }
    if statement.child("wildcard_import").is_some() {
        return starred(statement, path);
    }
    let entry = |node: Node| {
        let name = node.field("name").unwrap_or(node);
        let bound = node.field("alias").or_else(|| name.parts().next())?;
        let successor = names::successor(module, name.text());
        Some(Entry { node, name, bound, variable: bound.binding()?, successor })
    };
    let entries: Vec<Entry> = statement.fields("name").filter_map(entry).collect();
    let plans: Vec<Plan> = entries.iter().map(|entry| entry.plan(module)).collect();
    let staying = entries.iter().zip(&plans).filter(|(_, plan)| matches!(plan, Plan::Stay));
    let mut findings: Vec<Finding> = staying.flat_map(|(entry, _)| entry.port_uses(module)).collect();
    if let Some((first, _)) = entries.iter().zip(&plans).find(|(_, plan)| !matches!(plan, Plan::Stay)) {
        let finding = match first.successor {
            Some(successor) => uses::finding(first.name, module, first.name.text(), successor),
            None => gone(path),
        };
        findings.push(finding.fixes(rewrite(statement, path, &entries, &plans)));
    }
    findings
}

fn gone(path: Node) -> Finding {
    let new = modules::find(path.text()).map_or("", |it| it.new);
    let message = match modules::is_gone(path.text()) {
        true => format!("Python 3 has no module `{}`", path.text()),
        false => format!("`{}` itself is empty in Python 3", path.text()),
    };
    Finding::new(path, message).advice(format!("Use `{new}`."))
}

impl Entry {
    /// Whether the file's own uses are all that depend on the variable's name.
    fn is_private(&self) -> bool {
        let qualified = self.variable.qualified.is_some();
        qualified && !is_exported(self.variable)
    }

    fn plan(&self, module: &str) -> Plan {
        let old = self.name.text();
        let as_builtin = |new: &'static str| match new == self.bound.text() {
            true => Plan::Remove,
            false if self.is_private() => Plan::Stay,
            false => Plan::Assign(new),
        };
        match self.successor {
            None => match modules::find(module).filter(|it| !it.is_split) {
                Some(it) if it.new == "io" && self.bound.text().contains("Bytes") => {
                    Plan::Move("io", "BytesIO")
                }
                Some(it) => Plan::Move(it.new, old),
                None => Plan::Stay,
            },
            Some(Successor::Moved(home, new)) => Plan::Move(home, or_old(new, old)),
            Some(Successor::Module(new)) => {
                new.rsplit_once('.').map_or(Plan::Stay, |(home, new)| Plan::Move(home, new))
            }
            Some(Successor::Builtin(new)) => as_builtin(or_old(new, old)),
            Some(_) if old == "imap" => as_builtin("map"),
            Some(_) if old == "getstatusoutput" && !self.variable.uses.iter().copied().any(reads_status) => {
                Plan::Move("subprocess", old)
            }
            Some(_) if self.is_private() => Plan::Stay,
            Some(_) => match old {
                "DictMixin" => Plan::Move("collections.abc", "MutableMapping"),
                "instancemethod" | "UnboundMethodType" => Plan::Move("types", "MethodType"),
                "formatdate" => Plan::Move("email.utils", old),
                "dump_address_pair" => Plan::Move("email.utils", "formataddr"),
                "getstatusoutput" => Plan::Move("subprocess", old),
                "div" => Plan::Move("operator", "truediv"),
                "StringType" => Plan::Assign("str"),
                "StringTypes" => Plan::Assign("(str,)"),
                "NoneType" => Plan::Assign("type(None)"),
                "maketrans" => Plan::Assign("str.maketrans"),
                _ => Plan::Stay,
            },
        }
    }

    fn port_uses(&self, module: &str) -> Vec<Finding> {
        let Some(successor) = self.successor else { return Vec::new() };
        let name = self.name.text();
        let old = import(module).name(name);
        let mut findings = Vec::new();
        if !names::exists(module, name) {
            let is_ported = |usage: &Node| !uses::fixes(*usage, module, name, successor).is_empty();
            let can_drop = self.is_private() && self.variable.uses.iter().all(is_ported);
            let fix = can_drop.then(|| Fix::safe("Remove the import").required().drop_import(old.clone()));
            findings.push(uses::finding(self.name, module, name, successor).fixes(fix));
        }
        if self.variable.qualified.is_some() && self.variable.definitions[0].node == self.bound {
            findings.extend(self.variable.uses.iter().filter_map(|it| uses::report(*it, module, name, &old)));
        }
        findings
    }

    /// How the entry imports `new`, and the fix with the uses renamed where that reads better than an alias.
    fn spell(&self, fix: Fix, new: &str, taken: &mut Vec<String>) -> (Fix, String) {
        let bound = self.bound.text();
        let mut places = self.variable.uses.iter().chain([&self.node]);
        let can_rename = bound == self.name.text()
            && self.variable.definitions.len() == 1
            && !matches!(self.successor, Some(Successor::Module(_)))
            && self.is_private()
            && !taken.iter().any(|it| it == new)
            && places.all(|place| place.is_free(new));
        if bound != new && !can_rename {
            return (fix, format!("{new} as {bound}"));
        }
        taken.push(new.to_owned());
        let renamed = self.variable.uses.iter().filter(|_| bound != new);
        (renamed.fold(fix, |fix, usage| fix.replace(*usage, new)), new.to_owned())
    }
}

/// The statement keeps the entries that stay, or else those of the first new module. The rest get lines below it.
fn rewrite(statement: Node, path: Node, entries: &[Entry], plans: &[Plan]) -> Option<Fix> {
    let module = path.text();
    let first_home =
        plans.iter().find_map(|plan| if let Plan::Move(home, _) = plan { Some(*home) } else { None });
    let home = if plans.iter().any(|plan| matches!(plan, Plan::Stay)) { Some(module) } else { first_home };
    let title = first_home.map_or("Use the builtin".to_owned(), |home| format!("Import from `{home}`"));
    let mut fix = Fix::safe(title).required();
    let (mut leaving, mut taken, mut assignments) = (Vec::new(), Vec::new(), Vec::new());
    let mut moved: Vec<(&str, Vec<String>)> = Vec::new();
    for (entry, plan) in entries.iter().zip(plans) {
        match plan {
            Plan::Stay => continue,
            Plan::Remove => leaving.push(entry.node),
            Plan::Assign(value) => {
                leaving.push(entry.node);
                assignments.push(format!("{} = {value}", entry.bound.text()));
            }
            Plan::Move(to, new) => {
                let spelling;
                (fix, spelling) = entry.spell(fix, new, &mut taken);
                if Some(*to) != home {
                    leaving.push(entry.node);
                    match moved.iter_mut().find(|(it, _)| it == to) {
                        Some((_, items)) => items.push(spelling),
                        None => moved.push((to, vec![spelling])),
                    }
                } else if spelling != entry.node.text() {
                    fix = fix.replace(entry.node, spelling);
                }
            }
        }
        fix = fix.at_best(uses::grade(module, entry.name.text()));
    }
    let imports = moved.iter().map(|(to, items)| format!("from {to} import {}", items.join(", ")));
    let lines: Vec<String> = imports.chain(assignments).collect();
    let file = statement.file();
    let line_end = file.line_at(statement.end()).end;
    let rest = file.slice(Span::new(statement.end(), line_end)).trim();
    let indent = statement.indent().filter(|_| rest.is_empty() || rest.starts_with('#'));
    let separator = indent.map_or("; ".to_owned(), |indent| format!("\n{indent}"));
    let Some(home) = home else {
        let fix = if lines.is_empty() {
            remove_statement(fix, statement)
        } else {
            fix.replace(statement, lines.join(&separator))
        };
        return (!statement.has_comment()).then_some(fix);
    };
    if home != module {
        fix = fix.replace(path, home);
    }
    fix = remove_items(fix, &entries.iter().map(|entry| entry.node).collect::<Vec<_>>(), &leaving)?;
    let end = Span::at(if indent.is_some() { line_end } else { statement.end() });
    Some(if lines.is_empty() {
        fix
    } else {
        fix.insert_after(end, format!("{separator}{}", lines.join(&separator)))
    })
}

/// `from module import *`. The import of a split module goes once each use has an import of its own.
fn starred(statement: Node, path: Node) -> Vec<Finding> {
    let module = path.text();
    let report = |node: Node| {
        let name = node.of_kind("identifier")?.text();
        let is_listed = names::NAMES.iter().any(|it| it.0 == module && it.1.split(' ').any(|it| it == name));
        let variable = is_listed.then(|| node.binding())?.filter(|it| it.kind == BindingKind::Unknown)?;
        // An everyday word may as well come from another `*` import.
        let is_sure = variable.star_imports.len() == 1 || module != "string";
        (is_sure && !is_guarded(node))
            .then(|| uses::report(node, module, name, &import(module).name(name)))?
    };
    let mut findings: Vec<Finding> = statement.file().root().subtree().filter_map(report).collect();
    if let Some(old) = modules::find(module).filter(|it| !it.is_split || findings.is_empty()) {
        let fix = match old.new {
            "builtins" | "types" if old.is_split => {
                remove_statement(Fix::safe("Remove the import"), statement)
            }
            new => Fix::risky(format!("Import from `{new}`")).replace(path, new),
        };
        findings.push(gone(path).fix(fix.required()));
    }
    findings
}
