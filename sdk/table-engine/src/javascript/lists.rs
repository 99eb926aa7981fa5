//! Names in braces: `import { a } from "m"`, `export { a } from "m"` and `const { a } = require("m")`.

use recoat_sdk::javascript::meaning;
use recoat_sdk::prelude::*;
use recoat_sdk::python::remove_items;

use crate::syntax;
use crate::target::Target;
use crate::usage::{Reach, Usage};
use crate::{Engine, Row, Site};

struct List {
    node: Node,
    statement: Node,
    module: String,
    /// The string that names the module, unless the names are taken from a variable.
    source: Option<Node>,
}

#[derive(Clone, Copy)]
struct Item {
    node: Node,
    key: Node,
    /// The name that it binds or exports, which may be the key.
    local: Node,
    /// `None` in an export.
    variable: Option<&'static Binding>,
}

pub fn check(engine: &'static Engine, node: Node) -> Vec<Site> {
    let Some(list) = List::cast(node).filter(|list| engine.reaches_into(&list.module)) else {
        return Vec::new();
    };
    let mut sites = Vec::new();
    for item in node.parts().filter_map(Item::cast) {
        for row in engine.name(&format!("{}.{}", list.module, item.key.text())) {
            if !(engine.hooks.spares_import)(item.node, row) {
                sites.extend(list.sites(item, row));
            }
        }
    }
    sites
}

impl Item {
    fn cast(node: Node) -> Option<Self> {
        let (key, local) = match node.kind() {
            "import_specifier" | "export_specifier" => (node.field("name")?, node.field("alias")),
            "pair_pattern" => (node.field("key")?, node.field("value")),
            "shorthand_property_identifier_pattern" => (node, None),
            _ => return None,
        };
        let local = local.unwrap_or(key);
        Some(Self {
            node,
            key,
            local,
            variable: (!node.is("export_specifier")).then(|| local.binding()).flatten(),
        })
    }

    fn usages(self, row: Row) -> impl Iterator<Item = Usage> {
        let uses = self.variable.into_iter().flat_map(|variable| &variable.uses);
        uses.map(move |node| Usage { row, node: *node, reach: Reach::Named })
    }

    /// The item's text with the new name, and the fix with the uses renamed where that reads better than an alias.
    fn spell(self, fix: Fix, new: &str) -> (Fix, String) {
        let file = self.node.file();
        let around = |name: &str| {
            let before = file.slice(Span::new(self.node.start(), self.key.start()));
            format!("{before}{name}{}", file.slice(Span::new(self.key.end(), self.node.end())))
        };
        if self.local != self.key && self.local.text() == new {
            return (fix, format!("{}{new}", file.slice(Span::new(self.node.start(), self.key.start()))));
        } else if self.local != self.key || self.key.text() == new {
            return (fix, around(new));
        }
        let is_plain = |usage: &Node| {
            !usage.is("shorthand_property_identifier") && usage.enclosing("export_specifier").is_none()
        };
        let is_variable =
            |node: Node| node.kind().contains("identifier") && node.text() == new && node.binding().is_some();
        match self
            .variable
            .filter(|variable| variable.uses.iter().all(is_plain) && !file.root().subtree().any(is_variable))
        {
            Some(variable) => {
                (variable.uses.iter().fold(fix, |fix, usage| fix.replace(*usage, new)), around(new))
            }
            None => {
                let joint = if self.node.kind().ends_with("specifier") { " as " } else { ": " };
                (fix, around(&format!("{new}{joint}{}", self.key.text())))
            }
        }
    }
}

impl List {
    fn cast(node: Node) -> Option<Self> {
        if let Some(declarator) = node.fills("variable_declarator", "name") {
            let (value, statement) = (declarator.field("value")?, declarator.parent()?);
            // `await import("m")` gives what `require` does.
            let loaded =
                value.of_kind("await_expression").and_then(|node| syntax::Call::cast(node.parts().next()?));
            let loaded = loaded
                .filter(|call| call.callee.is("import"))
                .and_then(|call| call.arguments().first().copied());
            let module = meaning(value).or_else(|| Some(syntax::string_body(loaded?)?.1.to_owned()))?;
            let source = syntax::required(value).or(loaded).filter(|_| statement.parts().count() == 1);
            return Some(Self { node, statement, module, source });
        }
        let statement = node.ancestors().take(2).find(|outer| outer.field("source").is_some())?;
        let source = statement.field("source");
        let (_, module) = syntax::string_body(source?)?;
        Some(Self { node, statement, module: module.trim_start_matches("node:").to_owned(), source })
    }

    fn sites(&self, item: Item, row: Row) -> Vec<Site> {
        let is_imported = item.variable.is_some_and(|variable| variable.kind == BindingKind::Imported);
        // The calls of a variable that is no import are found by way of the index.
        let usages = || item.usages(row).filter(move |_| is_imported);
        if row.change.keeps_name() {
            return usages().filter_map(Usage::site).collect();
        }
        let targets = if row.is_successor_too_new() { Vec::new() } else { row.targets() };
        let is_plain =
            |target: &Target| target.is_beside(row) || (target.is_importable() && !target.is_builtin());
        let is_private =
            is_imported && item.variable.is_some_and(|variable| !row.engine.is_exported(variable));
        if is_private
            && (targets.is_empty() || !targets.iter().all(is_plain) || usages().any(Usage::needs_own_fix))
        {
            let can_drop = usages().all(|usage| !usage.fixes().is_empty()) && usages().next().is_some();
            let imports = syntax::imports_behind(item.local).into_iter();
            let fix =
                can_drop.then(|| imports.fold(row.weigh(Fix::safe("Remove the import")), Fix::drop_import));
            let mended = usages().filter(|usage| !usage.fixes().is_empty()).filter_map(Usage::site);
            return std::iter::once(row.site(item.node, fix)).chain(mended).collect();
        }
        let is_shared = row.change.changes_arguments() && (!is_private || usages().any(Usage::is_passed_on));
        let fix = |target: &Target| {
            let fix = self.rewrite(row.fix(target.title(row)), item, target, target.is_beside(row))?;
            let fix = usages().try_fold(fix, |fix, usage| usage.complete(fix))?;
            Some(if is_shared { fix.group(row.group()) } else { fix })
        };
        vec![row.site(item.node, targets.iter().filter(|target| is_plain(target)).filter_map(fix))]
    }

    /// An item that leaves for another module gets a statement like its old one.
    fn rewrite(&self, fix: Fix, item: Item, target: &Target, is_beside: bool) -> Option<Fix> {
        let (fix, spelling) = item.spell(fix, target.word());
        if is_beside {
            return Some(fix.replace(item.node, spelling));
        }
        let (file, (source, _)) = (self.node.file(), syntax::string_body(self.source?)?);
        let items: Vec<Node> = self.node.parts().collect();
        let default = self.node.previous_part().filter(|_| self.node.is("named_imports"));
        if items.len() == 1 && default.is_none() {
            return Some(fix.replace(item.node, spelling).replace(source, target.module.as_str()));
        }
        let fix = match (remove_items(fix.clone(), &items, &[item.node]), default) {
            (Some(fix), _) => fix,
            (None, default) => {
                fix.delete(Span::new(default.filter(|_| !self.node.has_comment())?.end(), self.node.end()))
            }
        };
        let pad = if self.node.text()[1..].starts_with([' ', '\n']) { " " } else { "" };
        let opening = file.slice(Span::new(self.statement.start(), default.unwrap_or(self.node).start()));
        let middle = file.slice(Span::new(self.node.end(), source.start));
        let closing = file.slice(Span::new(source.end, self.statement.end()));
        let line_end = file.line_at(self.statement.end()).end;
        let rest = file.slice(Span::new(self.statement.end(), line_end)).trim();
        let end = if rest.starts_with("//") { line_end } else { self.statement.end() };
        let indent = self.statement.indent()?;
        let line = format!("\n{indent}{opening}{{{pad}{spelling}{pad}}}{middle}{}{closing}", target.module);
        Some(fix.insert_after(Span::at(end), line))
    }
}
