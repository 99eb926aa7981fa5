//! Follows a value through the project's imports and exports, to its definition and to its uses.

use std::cell::RefCell;
use std::collections::BTreeMap;

use recoat_sdk::javascript::{Call, inner, outer, string_value};
use recoat_sdk::prelude::*;

use crate::jsx::property;

/// How many definitions a search passes through, since they may form a cycle.
pub const DEPTH: u8 = 12;

/// One `File` for each path, so that its nodes compare equal.
fn open(from: &'static File, path: &str) -> Option<&'static File> {
    thread_local! {
        static OPENED: RefCell<BTreeMap<String, Option<&'static File>>> = const { RefCell::new(BTreeMap::new()) };
    }
    OPENED.with_borrow_mut(|opened| {
        opened.entry(from.path().to_owned()).or_insert(Some(from));
        *opened.entry(path.to_owned()).or_insert_with(|| project::open(path).ok())
    })
}

/// The file that a specifier names.
fn resolve(specifier: Node) -> Option<&'static File> {
    open(specifier.file(), index::locate(specifier.file(), &string_value(specifier)?)?.path)
}

/// The specifier of `require("x")` or `import("x")`.
fn loaded(node: Node) -> Option<Node> {
    Call::cast(node).filter(|it| matches!(it.callee.text(), "require" | "import"))?.list.parts().next()
}

/// The specifier and the export that a defining name imports. `*` is the whole module.
fn origin(name: Node) -> Option<(Node, &'static str)> {
    let parent = name.parent()?;
    if let Some(statement) = name.enclosing("import_statement") {
        let export = match parent.kind() {
            "import_specifier" => parent.field("name")?.text(),
            "namespace_import" => "*",
            _ => "default",
        };
        return Some((statement.field("source")?, export));
    }
    let declarator = name
        .enclosing("variable_declarator")
        .filter(|it| it.field("name").is_some_and(|it| it.holds(name)))?;
    let value = declarator.field("value")?;
    if let Some(specifier) = value.field("object").and_then(loaded) {
        return Some((specifier, value.field("property")?.text()));
    }
    Some((
        loaded(value)?,
        if parent == declarator { "*" } else { parent.field("key").unwrap_or(name).text() },
    ))
}

/// Whether the name is imported from outside the project.
pub fn is_foreign(name: Node) -> bool {
    let origin = name.binding().and_then(|it| origin(it.definitions.first()?.node));
    origin.is_some_and(|(specifier, _)| {
        !specifier.text()[1..].starts_with(['.', '~'])
            && !specifier.text().contains("@/")
            && resolve(specifier).is_none()
    })
}

/// The specifier and the export that `lazy(() => import("x"))` loads.
fn lazily(call: Node) -> Option<(Node, &'static str)> {
    let loader = Call::cast(call)?.list.parts().next()?.of_kind("arrow_function")?;
    let specifier = loader.field("body")?.subtree().take(8).find_map(loaded)?;
    let picked = loader.subtree().find_map(|it| property(it, "default")?.0.field("property"));
    Some((specifier, picked.map_or("default", Node::text)))
}

/// The export that an assignment to `module.exports` or one of its members makes.
fn assigned(assignment: Node) -> Option<&'static str> {
    let target = assignment.of_kind("assignment_expression")?.field("left")?.text();
    let rest = target.trim_start_matches("module.").strip_prefix("exports")?;
    if rest.is_empty() { Some("default") } else { rest.strip_prefix('.') }
}

fn exported(file: &'static File, name: &str, depth: u8) -> Option<Node> {
    let (depth, name) = (depth.checked_sub(1)?, if name == "*" { "default" } else { name });
    file.root().parts().find_map(|statement| {
        if let Some(assignment) = statement.child("assignment_expression") {
            let (key, value) = (assigned(assignment)?, assignment.field("right")?);
            return if key == name { Some(value) } else { Some(property(value, name)?.0) };
        }
        let source = statement.of_kind("export_statement")?.field("source");
        if statement.child("default").is_some() {
            return statement.field("value").or(statement.field("declaration")).filter(|_| name == "default");
        }
        if let Some(declaration) = statement.field("declaration") {
            return statement.lookup(name)?.value().filter(|it| declaration.holds(*it));
        }
        let Some(clause) = statement.child("export_clause") else {
            return exported(resolve(source.filter(|_| name != "default")?)?, name, depth);
        };
        let own =
            clause.parts().find(|it| it.parts().last().is_some_and(|it| it.text() == name))?.field("name")?;
        source.map_or(Some(own), |source| exported(resolve(source)?, own.text(), depth))
    })
}

/// What an expression stands for, through constants, members of objects, imports and `lazy`.
pub fn definition(node: Node) -> Node {
    follow(node, DEPTH)
}

fn follow(node: Node, depth: u8) -> Node {
    let node = inner(node);
    let import = |(specifier, name): (Node, &str)| exported(resolve(specifier)?, name, DEPTH);
    let next = || match node.kind() {
        "identifier" | "shorthand_property_identifier" => {
            let binding = node.binding()?;
            origin(binding.definitions.first()?.node).map_or(binding.value(), import)
        }
        "member_expression" => {
            let (object, name) = (node.field("object")?, node.field("property")?.text());
            match object.binding().and_then(|it| origin(it.definitions.first()?.node)) {
                Some((specifier, "*")) => import((specifier, name)),
                _ => Some(property(follow(object, depth - 1), name)?.0),
            }
        }
        _ => import(lazily(node)?),
    };
    (depth > 0).then(next).flatten().map_or(node, |next| follow(next, depth - 1))
}

/// The expressions that name a value, in any file. One that has no name is its own only use.
pub fn uses(value: Node) -> Vec<Node> {
    let mut found = Vec::new();
    gather(value, DEPTH, &mut found);
    found
}

fn gather(value: Node, depth: u8, found: &mut Vec<Node>) {
    let value = outer(value);
    let (Some(depth), Some(parent)) = (depth.checked_sub(1), value.parent()) else { return };
    let file = value.file();
    let declarator = value.fills("variable_declarator", "value");
    let declaration = declarator.or(Some(value).filter(|it| it.kind().ends_with("_declaration")));
    if let Some(name) = declaration.and_then(|it| it.field("name")).filter(|it| it.binding().is_some()) {
        gather_binding(name, depth, found);
        let statement = declarator.map_or(Some(parent), |it| it.parent()?.parent());
        if let Some(export) = statement.and_then(|it| it.of_kind("export_statement")) {
            importers(file, export.child("default").unwrap_or(name).text(), depth, found);
        }
    } else if parent.is("export_statement") {
        importers(file, "default", depth, found);
    } else if parent.is("export_specifier") {
        importers(file, parent.field("alias").unwrap_or(value).text(), depth, found);
    } else if let Some(name) = assigned(parent) {
        importers(file, name, depth, found);
    } else if value.ancestors().take(3).any(|it| assigned(it) == Some("default")) && !parent.is("arguments") {
        importers(file, parent.field("key").unwrap_or(value).text(), depth, found);
    } else if !parent.is("jsx_closing_element") {
        found.push(value);
    }
}

fn gather_binding(name: Node, depth: u8, found: &mut Vec<Node>) {
    name.binding().iter().flat_map(|it| &it.uses).for_each(|it| gather(*it, depth, found));
}

fn importers(file: &'static File, export: &str, depth: u8, found: &mut Vec<Node>) {
    let Some(depth) = depth.checked_sub(1) else { return };
    let is_here = |specifier: Node| resolve(specifier).is_some_and(|it| it.path() == file.path());
    for other in index::importers(file.path()).filter_map(|path| open(file, path)) {
        for node in other.root().subtree() {
            match node.kind() {
                "identifier" | "shorthand_property_identifier_pattern" => {
                    let Some((_, name)) = origin(node).filter(|it| is_here(it.0)) else { continue };
                    if name == export {
                        gather_binding(node, depth, found);
                    } else if name == "*" {
                        for whole in node.binding().iter().flat_map(|it| &it.uses) {
                            let member = whole.fills("member_expression", "object");
                            if member.and_then(|it| it.field("property")).map_or("default", Node::text)
                                == export
                            {
                                gather(member.unwrap_or(*whole), depth, found);
                            }
                        }
                    }
                }
                "call_expression" if lazily(node).is_some_and(|it| it.1 == export && is_here(it.0)) => {
                    gather(node, depth, found);
                }
                "export_statement" if node.field("source").is_some_and(is_here) => {
                    match node.child("export_clause") {
                        Some(clause) => {
                            let names = clause.parts().filter_map(|it| it.field("name"));
                            names.filter(|it| it.text() == export).for_each(|it| gather(it, depth, found));
                        }
                        None if export != "default" => importers(other, export, depth, found),
                        None => {}
                    }
                }
                _ => {}
            }
        }
    }
}
