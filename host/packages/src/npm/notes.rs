//! Notes what JSDoc deprecates, and where a JavaScript or TypeScript file may have names that it does not declare.

use std::collections::{BTreeMap, BTreeSet};

use recoat_syntax::{Document, Language, Node};

use crate::offer::OfferKind;
use crate::source::{Notes, note};

const CLASSES: [&str; 3] = ["abstract_class_declaration", "class", "class_declaration"];
/// Each of these may share its name with a class or a function.
const MERGED: [&str; 3] = ["enum_declaration", "interface_declaration", "internal_module"];
const FUNCTIONS: [&str; 5] = [
    "abstract_method_signature",
    "function_declaration",
    "function_signature",
    "method_definition",
    "method_signature",
];
const VALUES: [&str; 6] = [
    "enum_assignment",
    "field_definition",
    "property_signature",
    "public_field_definition",
    "type_alias_declaration",
    "variable_declarator",
];
/// What may stand between a declaration and its comment.
const WRAPPERS: [&str; 6] = [
    "ambient_declaration",
    "export_clause",
    "export_statement",
    "expression_statement",
    "lexical_declaration",
    "variable_declaration",
];

pub(super) fn annotate(document: &Document) -> Notes {
    let (text, root, mut notes) = (document.text(), document.tree().root(), Notes::default());
    let commented = comments(root, text);
    let deprecation = |node: Node| {
        let wrappers = node.lineage().skip(1).take_while(|outer| WRAPPERS.contains(&outer.kind()));
        [node].into_iter().chain(wrappers).find_map(|holder| commented.get(&holder.id()).cloned())
    };
    // A function is deprecated only if all of its overloads are.
    let (mut current, mut called) = (BTreeSet::new(), BTreeSet::new());
    for node in root.subtree().filter(|node| node.is_named()) {
        let kind = node.kind();
        if kind == "export_specifier" {
            let name = node.parts().last().map(|name| name.text(text).to_owned());
            notes.deprecations.extend(name.zip(deprecation(node)));
        }
        let is_declaration =
            [&CLASSES[..], &MERGED, &FUNCTIONS, &VALUES].iter().any(|kinds| kinds.contains(&kind));
        let Some(local) = is_declaration.then(|| local_name(node, text)).flatten() else { continue };
        match deprecation(node) {
            Some(note) => _ = notes.deprecations.entry(local.clone()).or_insert(note),
            None if FUNCTIONS.contains(&kind) => _ = current.insert(local.clone()),
            None => {}
        }
        if FUNCTIONS.contains(&kind) && !called.insert(local.clone()) {
            notes.unsure_calls.insert(local);
        } else if MERGED.contains(&kind) {
            let own = match kind {
                "interface_declaration" => OfferKind::Type,
                "internal_module" => OfferKind::Module,
                _ => OfferKind::Class,
            };
            notes.kinds.entry(local.clone()).or_insert(own);
            notes.unsure_calls.extend((!called.contains(&local)).then_some(local));
        } else if CLASSES.contains(&kind) {
            notes.kinds.insert(local, OfferKind::Class);
        }
    }
    notes.deprecations.retain(|local, _| !current.contains(local));
    notes.open.extend((!lists_its_exports(document)).then(String::new));
    notes
}

/// The text after each `@deprecated`, by the node that its comment stands before.
fn comments(root: Node, text: &str) -> BTreeMap<u32, String> {
    let (mut found, mut waiting) = (BTreeMap::new(), None);
    for node in root.subtree() {
        if node.kind() != "comment" {
            found.extend(waiting.take().map(|note| (node.id(), note)));
        } else if let Some((_, rest)) = node.text(text).split_once("@deprecated") {
            let lines =
                rest.trim_end_matches("*/").lines().map(|line| line.trim_start_matches([' ', '\t', '*']));
            waiting =
                Some(note(&lines.take_while(|line| !line.starts_with('@')).collect::<Vec<_>>().join(" ")));
        }
    }
    found
}

/// A declaration's name, after those of the types around it. `None` for what only a function can see.
fn local_name(declaration: Node, text: &str) -> Option<String> {
    let name =
        |node: Node| node.field("name").or(node.field("property")).map_or("default", |name| name.text(text));
    let mut names = vec![name(declaration)];
    for outer in declaration.lineage().skip(1) {
        if CLASSES.contains(&outer.kind()) || MERGED.contains(&outer.kind()) {
            names.push(name(outer));
        } else if outer.kind() == "object_type"
            || outer.field_name() == "body" && outer.parent()?.field("parameters").is_some()
        {
            return None;
        }
    }
    names.reverse();
    Some(names.join("."))
}

/// Whether it is an ES module that exports only what it says. Declarations with no `export {}` export all that
/// they declare, and CommonJS can export anything.
fn lists_its_exports(document: &Document) -> bool {
    let statements = || document.tree().root().parts();
    let exports = || statements().filter(|statement| statement.kind() == "export_statement");
    let has_part = |kind: &str| exports().flat_map(Node::children).any(|part| part.kind() == kind);
    let has_unexported =
        statements().any(|other| !matches!(other.kind(), "export_statement" | "import_statement"));
    let exports_all =
        document.language() == Language::TypeScript && has_unexported && !has_part("export_clause");
    exports().next().is_some() && !has_part("=") && !exports_all
}
