//! `import module`.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{remove_items, remove_statement};
use recoat_table::names::{self, root};

use super::Entry;
use crate::usage::Usage;
use crate::{Engine, Row, Site, syntax};

pub fn check(engine: &'static Engine, statement: Node) -> Vec<Site> {
    let mut sites = Vec::new();
    for entry in Entry::all(engine, statement) {
        match engine.module(&entry.imported) {
            Some(row) if entry.is_spared(row) => continue,
            Some(row) if !row.change.keeps.is_empty() => sites.extend(entry.emptied_package(row)),
            Some(row) => {
                sites.push(row.site(entry.path, entry.fix(row).filter(|_| !row.is_successor_too_new())))
            }
            None => {
                if let Some(retargeted) = entry.retarget_alias() {
                    sites.extend(retargeted);
                    continue;
                }
            }
        }
        sites.extend(entry.sites_in_module());
    }
    sites
}

/// Whether `name` can be bound to the module of that name without changing what any of `places` sees.
fn can_import(name: &str, mut places: impl Iterator<Item = Node>) -> bool {
    places.all(|place| place.lookup(name).is_none_or(|variable| variable.qualified.as_deref() == Some(name)))
}

impl Entry {
    fn fix(&self, row: Row) -> Option<Fix> {
        let new = row.new_module(&self.imported)?;
        let fix = row.fix(format!("Import `{new}`"));
        if row.change.split_into().is_some() {
            let all_leave = self.is_sole() && self.variable.uses.iter().all(|usage| self.is_routed(*usage));
            if all_leave && !self.engine.is_exported(self.variable) {
                return Some(row.weigh(Fix::safe("Remove the import")).drop_import(import(&self.imported)));
            }
        }
        if self.alias.is_none() && self.imported.contains('.') {
            self.rename_dotted(fix, &new)
        } else if row.change.split_into().is_none() && self.can_rename(&new) {
            Some(self.rename(fix, &new))
        } else {
            Some(self.keep_name(fix, &new))
        }
    }

    /// Imports the new module under the variable's present name.
    fn keep_name(&self, fix: Fix, new: &str) -> Fix {
        match self.alias {
            Some(alias) if alias.text() == new => fix.replace(self.node, new),
            Some(_) => fix.replace(self.path, new),
            None => fix.replace(self.path, format!("{new} as {}", self.bound.text())),
        }
    }

    /// `import a.b`, whose variable `a` may serve other modules too.
    fn rename_dotted(&self, fix: Fix, new: &str) -> Option<Fix> {
        let uses = self.variable.uses.iter().copied().filter(|usage| !self.is_routed(*usage));
        let read =
            |usage: Node| self.chain(usage).find(|(_, name)| *name == self.imported).map(|(node, _)| node);
        let reads: Vec<Option<Node>> = uses.map(read).collect();
        let places = self.variable.uses.iter().copied().chain([self.statement]);
        if !can_import(root(new), places) || reads.iter().flatten().any(|node| node.has_comment()) {
            return None;
        }
        let needs_root =
            root(new) != self.held && reads.contains(&None) && self.variable.definitions.len() == 1;
        let fix =
            fix.replace(self.path, if needs_root { format!("{}, {new}", self.held) } else { new.to_owned() });
        Some(reads.into_iter().flatten().fold(fix, |fix, node| fix.replace(node, new)))
    }

    fn becomes(&self, old: &str, new: &str) -> bool {
        self.engine.module(old).and_then(|row| row.new_module(old)).is_some_and(|successor| successor == new)
    }

    /// Whether the variable can take the new module's name, with every import that defines it.
    fn can_rename(&self, new: &str) -> bool {
        let is_ported = |definition: &Definition| {
            let old = definition.qualified.as_deref().filter(|old| self.becomes(old, new));
            let row = old.and_then(|old| self.engine.module(old));
            row.is_some_and(|row| !(self.engine.hooks.spares_import)(definition.node, row))
        };
        let places = self.variable.uses.iter().copied().chain([self.statement]);
        self.becomes(self.bound.text(), new)
            && self.variable.definitions.iter().all(is_ported)
            && !self.engine.is_exported(self.variable)
            && can_import(root(new), places)
            && !self.variable.uses.iter().any(|usage| usage.is_target())
    }

    fn rename(&self, fix: Fix, new: &str) -> Fix {
        let mut fix = if self.is_repeat(new) {
            fix.drop_import(import(&self.imported))
        } else {
            fix.replace(self.node, new)
        };
        if let [first, _, ..] = &self.variable.definitions[..] {
            fix = fix.group(format!("import {} {}", self.node.file().path(), first.node.start()));
        }
        let renamed = self.variable.uses.iter().filter(|usage| self.is_first() && !self.is_routed(**usage));
        renamed.fold(fix, |fix, usage| fix.replace(*usage, new))
    }

    /// Whether an earlier entry of the same block imports `new`, or is about to.
    fn is_repeat(&self, new: &str) -> bool {
        let statements = self.statement.parent().into_iter().flat_map(Node::parts);
        let entries =
            statements.filter(|node| node.is("import_statement")).flat_map(|node| node.fields("name"));
        entries.take_while(|entry| *entry != self.node).any(|entry| {
            let is_whole = |row: Row| row.change.split_into().is_none();
            let is_renamed = self.becomes(entry.text(), new)
                && self.engine.module(entry.text()).is_some_and(is_whole)
                && entry.parts().next().and_then(Node::binding).is_some_and(|variable| {
                    variable.definitions.len() == 1
                        && !self.engine.is_exported(variable)
                        && can_import(root(new), variable.uses.iter().copied())
                });
            entry.text() == new || is_renamed
        })
    }

    /// `import urllib` adds nothing beside `import urllib.parse`, once a port has moved every use there.
    fn emptied_package(&self, row: Row) -> Option<Site> {
        let file = self.node.file();
        let is_imported = |usage: &Node| {
            let mut top =
                file.root().parts().filter(|node| node.is("import_statement")).flat_map(Node::parts);
            self.chain(*usage).next().is_some_and(|(_, name)| top.any(|entry| entry.text() == name))
        };
        let uses = &self.variable.uses;
        if !file.is_python2() || self.alias.is_some() || uses.is_empty() || !uses.iter().all(is_imported) {
            return None;
        }
        let fix = row.weigh(Fix::safe("Remove the import"));
        let all: Vec<Node> = self.statement.fields("name").collect();
        let fix = remove_items(fix.clone(), &all, &[self.node])
            .unwrap_or_else(|| remove_statement(fix, self.statement));
        let finding =
            Finding::new(self.path, format!("`{}` itself is empty now", row.name)).severity(Severity::Info);
        Some(Site { row, node: self.path, finding: finding.fix(fix) })
    }

    /// Keeps the alias of `import a.b as c`, where all that the file reads from it went to one other module.
    fn retarget_alias(&self) -> Option<Vec<Site>> {
        self.alias.filter(|_| self.imported.contains('.') && self.variable.definitions.len() == 1)?;
        let only_read =
            |usage: &Node| <[Usage; 1]>::try_from(self.names_read(*usage)).ok().map(|[read]| read);
        let reads: Vec<Usage> = self.variable.uses.iter().map(only_read).collect::<Option<_>>()?;
        let first = *reads.first()?;
        let home = first.row.targets().pop().filter(|target| !target.is_builtin())?.module;
        let group = format!("import {} {}", self.node.file().path(), self.node.start());
        let site = |read: &Usage| {
            let Usage { row, node, .. } = *read;
            let [target] = <[_; 1]>::try_from(row.targets()).ok()?;
            let follows = target.module == home
                && row.owner() == self.imported
                && row.is_removed() == first.row.is_removed()
                && !(read.needs_own_fix() || read.is_passed_on() || row.is_successor_too_new())
                && !(self.engine.hooks.spares_use)(node, row);
            let fix = row
                .fix(target.title(row))
                .group(&group)
                .replace(syntax::member(node)?.word, target.path.as_str());
            let fix = if node == first.node { fix.replace(self.path, home.as_str()) } else { fix };
            Some(row.site(node, [read.complete(fix).filter(|_| follows)?]))
        };
        let is_move =
            !names::is_within(&home, &self.imported) && !self.is_spared(first.row) && self.is_private();
        is_move.then(|| reads.iter().map(site).collect())?
    }
}
