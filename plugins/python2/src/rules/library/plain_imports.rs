//! Ports `import module`, and the uses of the module.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{is_guarded, remove_items, remove_statement};

use super::fallbacks::is_spared;
use super::layout::is_exported;
use super::modules::{self, Module, root};
use super::{names, uses};

struct Entry {
    statement: Node,
    node: Node,
    path: Node,
    alias: Option<Node>,
    bound: Node,
    variable: &'static Binding,
}

/// Looks at the entries whose module is `wanted`.
pub fn check(statement: Node, wanted: fn(&str) -> bool) -> Vec<Finding> {
    let entry = |node: Node| {
        let (path, alias) = (node.field("name").unwrap_or(node), node.field("alias"));
        if !wanted(path.text()) || node.file().imports_own(path.text()) {
            return None;
        }
        let bound = alias.or_else(|| path.parts().next())?;
        Some(Entry { statement, node, path, alias, bound, variable: bound.binding()? })
    };
    let mut findings = Vec::new();
    for entry in statement.fields("name").filter_map(entry) {
        if let Some(finding) = entry.whole_ast() {
            findings.push(finding);
            continue;
        }
        let module = modules::find(entry.path.text());
        if module.is_some() && is_spared(statement) {
            continue;
        }
        findings
            .extend(module.and_then(|it| if it.is_split { entry.split(it) } else { Some(entry.rename(it)) }));
        findings.extend(entry.members());
    }
    findings
}

/// Whether `name` can be bound to the module of that name without changing what any of `places` sees.
fn can_import(name: &str, mut places: impl Iterator<Item = Node>) -> bool {
    places.all(|place| place.lookup(name).is_none_or(|it| it.qualified.as_deref() == Some(name)))
}

/// The attribute expression that reads a name from this use of a module, and that name.
fn member(usage: Node) -> Option<(Node, &'static str)> {
    let attribute = usage.fills("attribute", "object")?;
    Some((attribute, attribute.field("attribute")?.text()))
}

impl Entry {
    /// The module that the variable holds, which for `import a.b` is `a`.
    fn held(&self) -> &'static str {
        if self.alias.is_some() { self.path.text() } else { self.bound.text() }
    }

    /// Whether the variable always holds this module, or `None` where the import failed.
    fn is_sole(&self) -> bool {
        let agrees = |it: &Definition| {
            it.qualified.as_deref() == Some(self.held()) || it.value.is_some_and(|value| value.is("none"))
        };
        self.variable.definitions.iter().all(agrees)
    }

    fn is_first(&self) -> bool {
        self.variable
            .definitions
            .iter()
            .find(|it| it.kind == "import")
            .is_some_and(|it| it.node == self.bound)
    }

    /// The uses of names that are not where the module's other names are.
    fn members(&self) -> Vec<Finding> {
        let module = self.held();
        if !self.is_first() || !self.is_sole() {
            return Vec::new();
        }
        let file = self.node.file();
        let report = |usage: &Node| {
            let (node, name) = member(*usage)?;
            names::successor(module, name)?;
            // Once that import is renamed, the next round finds the new one in place.
            let waits = file.text().contains(&format!("import {module}.{name}"));
            let restores =
                |other: &Node| member(*other).is_some_and(|(it, word)| word == name && it.is_target());
            let is_provided =
                names::has_removals(module) && name != "exitfunc" && self.variable.uses.iter().any(restores);
            if waits || is_provided || (!modules::is_gone(module) && is_guarded(node)) {
                return None;
            }
            uses::report(node, module, name, &import(module))
        };
        self.variable.uses.iter().filter_map(report).collect()
    }

    /// Where the uses of `_ast` cannot be ported one by one, `ast` stands in: it has all that and the old nodes.
    fn whole_ast(&self) -> Option<Finding> {
        let is_old = self.path.text() == "_ast" && self.node.file().is_python2();
        (is_old && (is_exported(self.variable) || !self.is_sole())).then(|| {
            let fix = self.keep_name(Fix::safe("Import `ast`").required(), "ast");
            Finding::new(self.path, "Python 3 has `Str`, `Num` and `Index` only in `ast`").fix(fix)
        })
    }

    fn begin(&self, module: &Module) -> (Finding, Fix) {
        let finding = Finding::new(self.path, format!("Python 3 has no module `{}`", module.old));
        let fix = Fix::new(uses::grade(module.old, ""), format!("Import `{}`", module.new)).required();
        (finding.advice(format!("Use `{}`.", module.new)), fix)
    }

    /// Imports the new module under the variable's present name.
    fn keep_name(&self, fix: Fix, new: &str) -> Fix {
        match self.alias {
            Some(alias) if alias.text() == new => fix.replace(self.node, new),
            Some(_) => fix.replace(self.path, new),
            None => fix.replace(self.path, format!("{new} as {}", self.bound.text())),
        }
    }

    fn rename(&self, module: &Module) -> Finding {
        let (finding, fix) = self.begin(module);
        let new = module.new;
        if self.alias.is_none() && module.old.contains('.') {
            return finding.fix(fix.replace(self.path, new));
        }
        let becomes_new = |old: &str| modules::find(old).is_some_and(|it| it.new == new);
        let definitions = &self.variable.definitions;
        let is_ported = |it: &Definition| {
            it.qualified.as_deref().is_some_and(becomes_new)
                && it.node.statement().is_some_and(|it| !is_spared(it))
        };
        let places = self.variable.uses.iter().copied().chain([self.statement]);
        let can_rename = becomes_new(self.bound.text())
            && definitions.iter().all(is_ported)
            && !is_exported(self.variable)
            && can_import(root(new), places)
            && !self.variable.uses.iter().any(|it| it.is_target());
        if !can_rename {
            return finding.fix(self.keep_name(fix, new));
        }
        let mut fix = match self.is_repeat(new) {
            true => fix.drop_import(import(module.old)),
            false => fix.replace(self.node, new),
        };
        if definitions.len() > 1 {
            let (path, first) = (self.node.file().path(), definitions[0].node.start());
            fix = fix.group(format!("import {path} {first}"));
        }
        let has_own_fix = |usage: Node| {
            member(usage).is_some_and(|(node, name)| {
                let successor = names::successor(module.old, name).filter(|_| self.is_sole());
                successor.is_some_and(|it| !uses::fixes(node, module.old, name, it).is_empty())
            })
        };
        let renamed = self.variable.uses.iter().filter(|usage| self.is_first() && !has_own_fix(**usage));
        finding.fix(renamed.fold(fix, |fix, usage| fix.replace(*usage, new)))
    }

    /// Whether an earlier entry of the same block imports `new`, or is about to.
    fn is_repeat(&self, new: &str) -> bool {
        let statements = self.statement.parent().into_iter().flat_map(Node::parts);
        let entries = statements.filter(|it| it.is("import_statement")).flat_map(|it| it.fields("name"));
        entries.take_while(|it| *it != self.node).any(|entry| {
            let is_renamed = modules::find(entry.text()).is_some_and(|it| it.new == new && !it.is_split)
                && entry.parts().next().and_then(Node::binding).is_some_and(|it| {
                    it.definitions.len() == 1
                        && !is_exported(it)
                        && can_import(root(new), it.uses.iter().copied())
                });
            entry.text() == new || is_renamed
        })
    }

    fn split(&self, module: &Module) -> Option<Finding> {
        let (finding, fix) = self.begin(module);
        let is_routed = |usage: &Node| {
            member(*usage).is_some_and(|(node, name)| {
                let successor = names::successor(module.old, name);
                successor.is_some_and(|it| !uses::fixes(node, module.old, name, it).is_empty())
            })
        };
        if module.old == "urllib" {
            return self.bare_package();
        }
        let is_needed =
            is_exported(self.variable) || !self.is_sole() || !self.variable.uses.iter().all(is_routed);
        if is_needed {
            return Some(finding.fix(self.keep_name(fix, module.new)));
        }
        Some(finding.fix(Fix::safe("Remove the import").required().drop_import(import(module.old))))
    }

    /// `import urllib` adds nothing beside `import urllib.parse`.
    fn bare_package(&self) -> Option<Finding> {
        let file = self.node.file();
        let is_imported = |usage: &Node| {
            member(*usage).is_some_and(|(_, name)| {
                let mut top =
                    file.root().parts().filter(|it| it.is("import_statement")).flat_map(Node::parts);
                top.any(|entry| entry.text().strip_prefix("urllib.") == Some(name))
            })
        };
        let uses = &self.variable.uses;
        if !file.is_python2() || self.alias.is_some() || uses.is_empty() || !uses.iter().all(is_imported) {
            return None;
        }
        let fix = Fix::safe("Remove the import").required();
        let all: Vec<Node> = self.statement.fields("name").collect();
        let fix = remove_items(fix.clone(), &all, &[self.node])
            .unwrap_or_else(|| remove_statement(fix, self.statement));
        Some(
            Finding::new(self.path, "`urllib` itself is empty in Python 3").severity(Severity::Info).fix(fix),
        )
    }
}
