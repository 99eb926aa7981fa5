//! `from module import name`.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{remove_items, remove_statement};
use recoat_table::{Kind, names};

use super::{Entry, definition, fallback, is_own_module, line_of, starred};
use crate::target::Target;
use crate::usage::{Reach, Usage};
use crate::{Engine, Row, Site, template};

/// What becomes of an entry.
#[derive(Clone)]
enum Plan {
    /// It is imported from this module by this name. The module is empty for one at the top level.
    Move { home: String, name: String },
    /// It is the builtin of the same name.
    Remove,
    /// The variable is assigned this template.
    Assign(String),
    /// The file defines it, with this code.
    Define(&'static str),
}

/// An entry that a row takes out of its module.
struct Leaver<'a> {
    entry: &'a Entry,
    row: Row,
    /// Alternatives, best first. With none, the entry stays until each use has been rewritten.
    plans: Vec<Plan>,
}

pub fn check(engine: &'static Engine, statement: Node) -> Vec<Site> {
    let Some(path) =
        statement.field("module_name").filter(|path| engine.reaches_into(names::root(path.text())))
    else {
        return Vec::new();
    };
    if statement.child("wildcard_import").is_some() {
        return starred::check(engine, statement, path);
    }
    let entries = Entry::all(engine, statement);
    let (mut sites, mut leavers) = (Vec::new(), Vec::new());
    for entry in &entries {
        let whole_module = || engine.module(&entry.imported).filter(|row| row.change.keeps.is_empty());
        let row = engine.replacement(&entry.imported).or_else(whole_module);
        if row.is_some_and(|row| entry.is_spared(row)) {
            continue;
        }
        let leaver = row.map(|row| Leaver { entry, row, plans: entry.plans(row) });
        sites.extend(entry.sites_among_uses(leaver.as_ref()));
        leavers.extend(leaver);
    }
    for (index, leaver) in leavers.iter().enumerate() {
        let is_alike = |other: &&Leaver| {
            std::ptr::eq(other.row.change, leaver.row.change) && other.batch() == leaver.batch()
        };
        let is_first = !leavers[..index].iter().any(|earlier| is_alike(&earlier));
        let is_about_path = names::is_within(path.text(), leaver.row.name);
        if leaver.plans.is_empty() {
            let place = if is_about_path { path } else { leaver.entry.node };
            sites.extend((is_first || !is_about_path).then(|| leaver.row.site(place, leaver.removal())));
        } else if is_first {
            // Edits to one statement would have to take turns, so each fix moves all the entries that it can.
            let batch: Vec<&Leaver> =
                leavers.iter().filter(|other| other.batch() == leaver.batch()).collect();
            let fixes = (0..leaver.plans.len()).filter_map(|choice| leaver.rewrite(&batch, choice));
            let others = leavers[index + 1..]
                .iter()
                .filter(is_alike)
                .map(|other| format!("`{}`", other.entry.path.text()));
            let others = others.collect::<Vec<_>>().join(", ");
            let mut site = leaver.row.site(if is_about_path { path } else { leaver.entry.node }, fixes);
            if !others.is_empty() && !is_about_path {
                site.finding =
                    site.finding.advice(format!("{} Do the same for {others}.", leaver.row.advice()));
            }
            sites.push(site);
        }
    }
    sites
}

impl Entry {
    fn usages(&self, row: Row) -> impl Iterator<Item = Usage> + use<> {
        self.variable.uses.iter().map(move |node| Usage { row, node: *node, reach: Reach::Named })
    }

    fn plans(&self, row: Row) -> Vec<Plan> {
        let moved = |name: &str| Plan::Move {
            home: names::parent(name).to_owned(),
            name: names::last(name).to_owned(),
        };
        if let Some(name) = (self.engine.hooks.import_instead)(row, self.variable) {
            return vec![moved(name)];
        }
        if row.is_successor_too_new() && !row.needs_fallback() {
            return Vec::new();
        }
        if row.change.kind == Kind::Module && row.change.names.iter().any(|name| name == row.name) {
            let all_leave =
                || self.is_private() && self.variable.uses.iter().all(|usage| self.is_routed(*usage));
            if row.change.split_into().is_some() && row.change.requires.is_some() && all_leave() {
                return Vec::new();
            }
            return Vec::from_iter(row.new_module(&self.imported).as_deref().map(moved));
        }
        if let Some(code) = &row.change.define {
            let can_define =
                self.variable.definitions.len() == 1 && !(self.variable.uses.is_empty() && self.is_private());
            return Vec::from_iter(can_define.then_some(Plan::Define(code)));
        }
        let targets = row.targets();
        if targets.first().is_some_and(|target| target.is_builtin() && target.path == self.bound.text()) {
            return vec![Plan::Remove];
        }
        let is_plain =
            |target: &Target| target.is_beside(row) || (target.is_importable() && !target.is_builtin());
        let needs_own_fixes = !targets.iter().all(is_plain) || self.usages(row).any(Usage::needs_own_fix);
        // Once its uses have had their own fixes, the entry goes, and must not come back under an alias.
        let is_spent = self.variable.uses.is_empty() && (self.engine.hooks.is_known_by_name)(row);
        if (needs_own_fixes || is_spent || targets.is_empty()) && self.is_private() {
            return Vec::new();
        }
        let plan = |target: &Target| match target.module.as_str() {
            _ if is_plain(target) => moved(&target.full_name()),
            "builtins" => Plan::Assign(target.path.clone()),
            module => Plan::Assign(format!("${{{module}}}.{}", target.path)),
        };
        let values = row.change.value.iter().filter(|_| targets.is_empty()).cloned().map(Plan::Assign);
        targets.iter().map(plan).chain(values).collect()
    }

    /// The sites that the statement's own fix does not cover.
    fn sites_among_uses(&self, leaver: Option<&Leaver>) -> Vec<Site> {
        let is_covered = |usage: &Usage| {
            let has_template = !usage.row.change.call.is_empty()
                && usage.needs_own_fix()
                && usage.row.change.value.is_empty();
            !usage.row.change.keeps_name()
                && leaver.is_some_and(|leaver| !leaver.plans.is_empty())
                && !has_template
        };
        let is_answerable =
            self.variable.qualified.is_some() && self.variable.definitions[0].node == self.bound;
        let mut rows = if is_answerable { self.engine.name(&self.imported) } else { Vec::new() };
        rows.retain(|row| !self.is_spared(*row));
        let usages = rows.into_iter().flat_map(|row| self.usages(row)).filter(|usage| !is_covered(usage));
        // What has no successor is reported once, at its import.
        let is_telling = |usage: &Usage| usage.row.change.keeps_name() || !usage.fixes().is_empty();
        let mut sites: Vec<Site> = usages.filter(is_telling).filter_map(Usage::site).collect();
        if self.engine.reaches_into(&self.held) && !is_own_module(self.engine, self.node.file(), &self.held) {
            sites.extend(self.sites_in_module());
        }
        sites
    }

    /// The entry as it imports `new`, and the fix with the uses renamed where that reads better than an alias.
    fn spell(&self, fix: Fix, new: &str, taken: &mut Vec<String>, may_rename: bool) -> (Fix, String) {
        let bound = self.bound.text();
        let is_variable =
            |node: Node| node.is("identifier") && node.text() == new && node.binding().is_some();
        let can_rename = || {
            may_rename
                && bound == self.path.text()
                && self.variable.definitions.len() == 1
                && !taken.iter().any(|name| name == new)
                && !self.node.file().root().subtree().any(is_variable)
                && self.is_private()
        };
        if bound == new {
            return (fix, new.to_owned());
        } else if !can_rename() {
            return (fix, format!("{new} as {bound}"));
        }
        taken.push(new.to_owned());
        let renamed = self.variable.uses.iter().filter(|usage| !self.is_routed(**usage));
        (renamed.fold(fix, |fix, usage| fix.replace(*usage, new)), new.to_owned())
    }
}

/// What entries must have in common to move in one fix.
#[derive(PartialEq)]
struct Batch {
    can_move: bool,
    /// `None` for required fixes, which need no evidence whatever their grade.
    grade: Option<Grade>,
    /// A fallback is for the entries of one row.
    fallback: Option<&'static str>,
    group: Option<String>,
}

impl Leaver<'_> {
    fn batch(&self) -> Batch {
        let Self { entry, row, .. } = self;
        let is_shared = row.change.changes_arguments()
            && (entry.usages(*row).any(Usage::is_passed_on) || entry.engine.is_exported(entry.variable));
        Batch {
            can_move: !self.plans.is_empty(),
            grade: (!row.is_removed()).then(|| row.grade()),
            fallback: row.needs_fallback().then_some(row.change.id.as_str()),
            group: is_shared.then(|| row.group()),
        }
    }

    /// The fix for an entry that goes only once nothing reads it.
    fn removal(&self) -> Option<Fix> {
        let Self { entry, row, .. } = *self;
        let is_whole_module = row.change.kind == Kind::Module && row.change.split_into().is_none();
        let has_successor = row.change.replacement(row.name).is_some() || !entry.variable.uses.is_empty();
        let can_drop = (has_successor || row.is_removed())
            && !is_whole_module
            && entry.usages(row).all(|usage| !usage.fixes().is_empty());
        let old = import(names::parent(&entry.imported)).name(entry.path.text());
        // An import of what is gone fails anyway, so it need not wait for those that nothing uses.
        let is_free = || {
            let is_idle = row.is_removed()
                && entry.variable.qualified.is_some()
                && !entry.engine.is_used_elsewhere(entry.variable);
            is_idle || entry.is_private()
        };
        (can_drop && is_free()).then(|| row.weigh(Fix::safe("Remove the import")).drop_import(old))
    }

    /// The statement keeps the entries that stay, or else those of the first new module. The rest get lines below it.
    fn rewrite(&self, batch: &[&Leaver], choice: usize) -> Option<Fix> {
        let statement = self.entry.statement;
        let (path, all) = (statement.field("module_name")?, Vec::from_iter(statement.fields("name")));
        let plan_of = |leaver: &Leaver| {
            leaver.plans[if leaver.entry.node == self.entry.node { choice } else { 0 }].clone()
        };
        let title = match plan_of(self) {
            Plan::Move { home, name } if home == path.text() || home.is_empty() => format!("Use `{name}`"),
            Plan::Move { home, .. } => format!("Import from `{home}`"),
            Plan::Remove => "Use the builtin".to_owned(),
            Plan::Assign(value) => format!("Use `{}`", template::describe(&value)),
            Plan::Define(code) => definition::title(code),
        };
        let is_fallback = self.row.needs_fallback();
        let new_home = |leaver: &&Leaver| match plan_of(leaver) {
            Plan::Move { home, .. } if !home.is_empty() && !is_fallback => Some(home),
            _ => None,
        };
        let kept_home = if batch.len() < all.len() {
            Some(path.text().to_owned())
        } else {
            batch.iter().find_map(new_home)
        };
        let mut fix = self.batch().group.into_iter().fold(self.row.fix(title), Fix::group);
        let (mut leaving, mut taken, mut assignments) = (Vec::new(), Vec::new(), Vec::new());
        let mut definitions = Vec::new();
        let mut moved: Vec<(String, Vec<String>)> = Vec::new();
        for leaver in batch {
            let Leaver { entry, row, .. } = **leaver;
            fix = fix.at_best(row.grade());
            let is_renamed = |usage: &Usage| !usage.needs_own_fix() && row.change.kind != Kind::Module;
            fix = entry.usages(row).filter(is_renamed).try_fold(fix, |fix, usage| usage.complete(fix))?;
            match plan_of(leaver) {
                Plan::Remove => {}
                Plan::Define(code) => definitions.push((code, entry.bound.text())),
                Plan::Assign(_) if is_fallback => return None,
                Plan::Assign(value) => assignments.push(code![entry.bound, " = ", template::expand(&value)]),
                Plan::Move { home, name } => {
                    let spelling;
                    (fix, spelling) = entry.spell(fix, &name, &mut taken, !is_fallback);
                    if Some(&home) == kept_home.as_ref() && !is_fallback {
                        fix = if spelling == entry.node.text() {
                            fix
                        } else {
                            fix.replace(entry.node, spelling)
                        };
                        continue;
                    }
                    match moved.iter_mut().find(|(known, _)| *known == home) {
                        Some((_, items)) => items.push(spelling),
                        None => moved.push((home, vec![spelling])),
                    }
                }
            }
            leaving.push(entry.node);
        }
        fix = definition::in_place_of_import(fix, &definitions, statement)?;
        let mut imports: Vec<String> = moved.iter().map(|(home, items)| import_line(home, items)).collect();
        if is_fallback {
            let old =
                import_line(path.text(), &Vec::from_iter(leaving.iter().map(|node| node.text().to_owned())));
            imports = vec![fallback::block(statement, imports.first()?, &old)?];
        }
        let lines = imports.into_iter().map(Code::from).chain(assignments);
        let line = line_of(statement);
        let separator = line.map_or("; ".to_owned(), |(_, indent)| format!("\n{indent}"));
        let lines = lines.reduce(|all, line| code![all, separator.as_str(), line]);
        let Some(home) = kept_home else {
            let fix = match lines {
                Some(lines) => fix.replace(statement, lines),
                None => remove_statement(fix, statement),
            };
            return (!statement.has_comment()).then_some(fix);
        };
        if home != path.text() {
            fix = fix.replace(path, home);
        }
        fix = remove_items(fix, &all, &leaving)?;
        let end = line.map_or(Span::at(statement.end()), |(end, _)| end);
        Some(
            lines.into_iter().fold(fix, |fix, lines| fix.insert_after(end, code![separator.as_str(), lines])),
        )
    }
}

fn import_line(home: &str, items: &[String]) -> String {
    let from = if home.is_empty() { String::new() } else { format!("from {home} ") };
    format!("{from}import {}", items.join(", "))
}
