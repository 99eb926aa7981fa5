//! Python's imports, and the uses of what they bind.

pub mod definition;
pub mod fallback;
mod from_imports;
pub mod manifests;
mod plain_imports;
mod starred;

use recoat_sdk::prelude::*;
use recoat_table::names;

pub use from_imports::check as from_import;
pub use plain_imports::check as plain_import;

use crate::usage::{Reach, Usage};
use crate::{Engine, Row, Site, syntax};

/// Whether an import in this file finds a module of the project in place of the standard one. For any other
/// package, a copy in the project is that package.
pub fn is_own_module(engine: &Engine, file: &File, name: &str) -> bool {
    engine.is_standard_library() && file.imports_own(name)
}

/// The full names that an import statement asks for.
pub fn imported_names(statement: Node) -> Vec<String> {
    let from = statement.field("module_name").map(Node::text);
    let name = |entry: Node| {
        let name = entry.field("name").unwrap_or(entry).text();
        from.map_or(name.to_owned(), |module| format!("{module}.{name}"))
    };
    let starred = from.filter(|_| statement.child("wildcard_import").is_some()).map(str::to_owned);
    statement.fields("name").map(name).chain(starred).collect()
}

/// One item of an import statement.
struct Entry {
    engine: &'static Engine,
    statement: Node,
    node: Node,
    path: Node,
    alias: Option<Node>,
    bound: Node,
    variable: &'static Binding,
    /// The full name that it asks for.
    imported: String,
    /// The full name that the variable holds, which for `import a.b` is `a`.
    held: String,
}

impl Entry {
    /// The entries that any row may bear on.
    fn all(engine: &'static Engine, statement: Node) -> Vec<Self> {
        let entry = |(node, imported): (Node, String)| {
            if !engine.reaches_into(names::root(&imported)) {
                return None;
            }
            let (path, alias) = (node.field("name").unwrap_or(node), node.field("alias"));
            let bound = alias.or_else(|| path.parts().next())?;
            let holds_root = alias.is_none() && statement.is("import_statement");
            let held = if holds_root { bound.text().to_owned() } else { imported.clone() };
            Some(Self {
                engine,
                statement,
                node,
                path,
                alias,
                bound,
                variable: bound.binding()?,
                imported,
                held,
            })
        };
        statement.fields("name").zip(imported_names(statement)).filter_map(entry).collect()
    }

    fn is_spared(&self, row: Row) -> bool {
        (self.engine.hooks.spares_import)(self.path, row)
            || is_own_module(self.engine, self.node.file(), row.name)
    }

    /// Whether the variable always holds this import, or `None` where the import failed.
    fn is_sole(&self) -> bool {
        let agrees = |definition: &Definition| {
            definition.qualified.as_ref() == Some(&self.held)
                || (definition.kind == "delete" && self.statement.is("import_statement"))
                || definition.value.is_some_and(|value| value.is("none"))
        };
        self.variable.definitions.iter().all(agrees)
    }

    /// Whether this imports a module that is still there, and all other values of the variable are fallbacks for it.
    fn outranks_its_fallbacks(&self) -> bool {
        let is_own_or_fallback = |definition: &Definition| {
            definition.node == self.bound || definition.node.enclosing("except_clause").is_some()
        };
        self.engine.module(&self.imported).is_none()
            && self.statement.enclosing("except_clause").is_none()
            && self.variable.definitions.iter().all(is_own_or_fallback)
    }

    /// Of several imports that define one variable, the first answers for its uses.
    fn is_first(&self) -> bool {
        let first = self.variable.definitions.iter().find(|definition| definition.kind == "import");
        first.is_some_and(|definition| definition.node == self.bound)
    }

    /// Whether the file's own uses are all that depend on the variable's name.
    fn is_private(&self) -> bool {
        self.variable.qualified.is_some() && !self.engine.is_exported(self.variable)
    }

    /// The attributes that are read in a chain from one use of the variable, each with its full name.
    fn chain(&self, usage: Node) -> impl Iterator<Item = (Node, String)> + use<> {
        let step = |(node, name): &(Node, String)| {
            syntax::member_of(*node).map(|(outer, member)| (outer, format!("{name}.{}", member.word.text())))
        };
        std::iter::successors(Some((usage, self.held.clone())), step).skip(1)
    }

    /// The old names in the module that one use of the variable reads.
    fn names_read(&self, usage: Node) -> Vec<Usage> {
        let rows = |(node, name): (Node, String)| {
            let rows = self.engine.name(&name).into_iter().filter(|row| !goes_with_module(*row));
            Some(Vec::from_iter(rows.map(|row| Usage { row, node, reach: Reach::Named })))
                .filter(|all| !all.is_empty())
        };
        self.chain(usage).find_map(rows).unwrap_or_default()
    }

    /// Whether a use gets a fix of its own, after which it no longer reads the variable.
    fn is_routed(&self, usage: Node) -> bool {
        let leaves = |read: &Usage| !stays_in_module(read.row) && !read.fixes().is_empty();
        self.is_sole() && self.names_read(usage).iter().any(leaves)
    }

    /// The sites among the uses of a variable that holds a module.
    fn sites_in_module(&self) -> Vec<Site> {
        if self.variable.uses.is_empty() {
            return Vec::from_iter(self.left_over());
        }
        if !self.is_first() || !(self.is_sole() || self.outranks_its_fallbacks()) {
            return Vec::new();
        }
        let site = |read: Usage| {
            let Usage { row, node, .. } = read;
            let is_open = !(self.engine.hooks.spares_use)(node, row)
                && !is_own_module(self.engine, node.file(), row.name);
            let site = is_open.then(|| read.site())??;
            // Where a library is not installed, the variable holds its stand-in, which may have only the old name.
            if !self.is_sole() && !self.engine.is_standard_library() {
                // An import of another module would fail there before the stand-in is reached.
                let finding = site.finding.revise_fixes(|fix| stays_in_module(row).then_some(fix));
                return Some(Site { finding, ..site }.into_guess());
            }
            // The fix may import the module's new name, as the fix for the old import does too.
            let moved = self.engine.module(row.owner()).filter(|module| module.change.split_into().is_none());
            let Some(new) = moved.and_then(|module| module.new_module(row.owner())) else {
                return Some(site);
            };
            let new = match new.rsplit_once('.').filter(|_| self.statement.is("import_from_statement")) {
                Some((package, name)) => import(package).name(name),
                None => import(&new),
            };
            Some(Site {
                finding: site.finding.revise_fixes(|fix| Some(fix.drop_import(new.clone()))),
                ..site
            })
        };
        let uses = self.variable.uses.iter().copied();
        let names = uses.clone().flat_map(|usage| self.names_read(usage)).filter_map(site);
        names.chain(uses.filter_map(|usage| self.submodule_read(usage))).collect()
    }

    /// An import of a module that is gone, which was there only for the uses of old names in other files.
    fn left_over(&self) -> Option<Site> {
        let engine = self.engine;
        let row = engine.hooks.follows_exports.then(|| engine.vacated(&self.imported))??;
        if self.is_spared(row) || engine.is_used_elsewhere(self.variable) {
            return None;
        }
        let fix = syntax::imports_behind(self.bound)
            .into_iter()
            .fold(row.weigh(Fix::safe("Remove the import")), Fix::drop_import);
        let finding = row.finding(self.path, &format!("the module `{}`", self.imported));
        Some(Site { row, node: self.path, finding: finding.fix(fix) })
    }

    /// `email.Utils`, where the file imports only `email`.
    fn submodule_read(&self, usage: Node) -> Option<Site> {
        let moved = |(node, name): (Node, String)| {
            Some((node, self.engine.module(&name).filter(|row| row.name == name)?))
        };
        let (node, row) = self.chain(usage).find_map(moved).filter(|_| !self.is_routed(usage))?;
        let is_imported =
            self.variable.definitions.iter().filter_map(|definition| definition.node.statement()).any(
                |statement| imported_names(statement).iter().any(|name| names::is_within(name, row.name)),
            );
        if is_imported
            || (self.engine.hooks.spares_use)(node, row)
            || is_own_module(self.engine, node.file(), row.name)
        {
            return None;
        }
        let fix = row
            .new_module(row.name)
            .filter(|_| !node.has_comment() && !row.is_successor_too_new())
            .map(|new| {
                let fix = row.fix(format!("Use `{new}`")).replace(node, import(&new));
                syntax::imports_behind(node).into_iter().fold(fix, Fix::drop_import)
            });
        Some(row.site(node, fix))
    }
}

/// Whether the successor is read from the same module as the old name.
fn stays_in_module(row: Row) -> bool {
    row.change.keeps_name() || row.targets().first().is_some_and(|target| target.is_beside(row))
}

/// Whether a name needs no more than the fix for its module, which has moved as a whole.
fn goes_with_module(row: Row) -> bool {
    let module = row.engine.module(row.owner()).filter(|module| module.change.split_into().is_none());
    let moved = module.and_then(|module| module.new_module(row.name));
    let is_plain =
        !row.change.changes_arguments() && row.change.call.is_empty() && row.change.value.is_empty();
    is_plain
        && row.change.define.is_none()
        && (row.engine.hooks.rewriter)(row).is_none()
        && moved.is_some_and(|new| row.change.successors(row.name) == [new])
}

/// The end of a statement's line and its indentation, if it has the line to itself.
fn line_of(statement: Node) -> Option<(Span, &'static str)> {
    let end = statement.file().line_at(statement.end()).end;
    let rest = statement.file().slice(Span::new(statement.end(), end)).trim();
    Some((Span::at(end), statement.indent().filter(|_| rest.is_empty() || rest.starts_with('#'))?))
}
