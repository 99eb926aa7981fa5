//! Resolves a file's names by JavaScript's rules of scope. Types and values share one namespace here.
//!
//! Nothing recurses, so no depth of nesting can overflow the stack.

use rustc_hash::FxHashMap;

use super::entries::entries;
use super::globals::is_global;
use super::is_function;
use crate::names::Scope;
use crate::{Binding, BindingKind, Definition, Document, Names, Node, SyntaxError};

/// What an identifier does.
enum Role<'a> {
    Read,
    /// It makes a variable in the scope where this node is evaluated.
    Declare(Definition, Node<'a>),
    Assign(Definition),
}

/// Whether `var` inside the node stays there.
fn holds_vars(node: Node) -> bool {
    is_function(node) || matches!(node.kind(), "class_static_block" | "internal_module" | "module")
}

fn makes_scope(node: Node) -> bool {
    match node.kind() {
        // A function's parameters and its body's declarations clash, so they share a scope.
        "statement_block" => !node.parent().is_some_and(holds_vars),
        "for_statement"
        | "for_in_statement"
        | "catch_clause"
        | "switch_body"
        | "class"
        | "class_declaration"
        | "abstract_class_declaration"
        | "interface_declaration"
        | "type_alias_declaration"
        | "function_type"
        | "constructor_type"
        | "conditional_type"
        | "property_signature" => true,
        kind => holds_vars(node) || kind.ends_with("_signature"),
    }
}

pub(crate) fn resolve(document: &Document) -> Names {
    let (text, tree) = (document.text(), document.tree());
    let mut names = Names::default();
    let scope =
        |node: Node, parent| Scope { node: node.id(), parent, encloses: true, names: FxHashMap::default() };
    names.scopes.push(scope(tree.root(), None));
    // For each node, the scope in which its children are evaluated.
    let mut inside: Vec<u32> = Vec::new();
    for node in tree.root().subtree() {
        let around = node.parent().map_or(0, |parent| inside[parent.id() as usize]);
        names.scope_of.push(around);
        let is_new = node.is_named() && node.id() != 0 && makes_scope(node);
        inside.push(if is_new { names.scopes.len() as u32 } else { around });
        names.scopes.extend(is_new.then(|| scope(node, Some(around as usize))));
    }

    let imports: FxHashMap<u32, _> = entries(tree, text).into_iter().map(|it| (it.bound.id(), it)).collect();
    let mut later = Vec::new();
    for node in tree.root().subtree() {
        let (mut definition, at) = match role(node, text) {
            Some(Role::Declare(definition, at)) => (definition, at),
            role => {
                later.extend(role.map(|role| (node, role)));
                continue;
            }
        };
        let mut home = names.scope_of[at.id() as usize] as usize;
        while definition.kind == "var"
            && !tree.node(names.scopes[home].node).is_some_and(holds_vars)
            && let Some(parent) = names.scopes[home].parent
        {
            home = parent;
        }
        if let Some(entry) = imports.get(&node.id()) {
            definition.kind = if entry.is_type { "type-import" } else { "import" };
            definition.qualified = Some(entry.qualified());
        }
        let known = names.scopes[home].names.get(node.text(text)).copied();
        let number = known.unwrap_or_else(|| add(&mut names, node.text(text), home, BindingKind::Local));
        names.scopes[home].names.insert(node.text(text).to_owned(), number);
        names.bindings[number as usize].definitions.push(definition);
        names.binding_of.insert(node.id(), number);
    }

    // Declarations are hoisted, so uses wait until all are known.
    let mut undeclared: FxHashMap<&str, u32> = FxHashMap::default();
    for (node, role) in later {
        let name = node.text(text);
        let number = names.lookup(name, node.id()).unwrap_or_else(|| {
            *undeclared.entry(name).or_insert_with(|| {
                add(
                    &mut names,
                    name,
                    0,
                    if is_global(name) { BindingKind::Builtin } else { BindingKind::Unknown },
                )
            })
        });
        names.binding_of.insert(node.id(), number);
        let binding = &mut names.bindings[number as usize];
        match role {
            Role::Assign(definition) => {
                binding.uses.extend((definition.kind == "augmented").then(|| node.id()));
                binding.definitions.push(definition);
            }
            _ => binding.uses.push(node.id()),
        }
    }
    for binding in names.bindings.iter_mut().filter(|binding| binding.kind == BindingKind::Local) {
        if binding.definitions.iter().all(|definition| definition.qualified.is_some()) {
            binding.kind = BindingKind::Import;
        }
    }
    names
}

fn add(names: &mut Names, name: &str, scope: usize, kind: BindingKind) -> u32 {
    let (definitions, uses) = Default::default();
    names.bindings.push(Binding {
        kind,
        name: name.into(),
        scope: names.scopes[scope].node,
        definitions,
        uses,
    });
    names.bindings.len() as u32 - 1
}

fn definition(name: Node, kind: &'static str, value: Option<Node>, typed: Option<Node>) -> Definition {
    let annotation = typed.and_then(|node| node.field("type")?.parts().next()).map(Node::id);
    Definition { node: name.id(), kind, value: value.map(Node::id), annotation, qualified: None }
}

/// `None` if the node is no variable.
fn role<'a>(node: Node<'a>, text: &str) -> Option<Role<'a>> {
    match node.kind() {
        "identifier" | "type_identifier" | "shorthand_property_identifier_pattern" => {}
        "shorthand_property_identifier" => return Some(Role::Read),
        _ => return None,
    }
    let parent = node.parent()?;
    let declare = |kind, at| Some(Role::Declare(definition(node, kind, Some(parent), None), at));
    let import = || Some(Role::Declare(definition(node, "import", None, None), node));
    match (parent.kind(), node.field_name()) {
        ("function_declaration" | "generator_function_declaration" | "function_signature", "name") => {
            declare("function", parent)
        }
        ("function_expression" | "generator_function", "name") => declare("function", node),
        ("class_declaration" | "abstract_class_declaration", "name") => declare("class", parent),
        ("class", "name") => declare("class", node),
        (
            "interface_declaration"
            | "type_alias_declaration"
            | "enum_declaration"
            | "internal_module"
            | "module",
            "name",
        ) => declare("type", parent),
        ("type_parameter" | "mapped_type_clause" | "index_signature", "name") => declare("type", node),
        ("infer_type", _) if parent.parts().next() == Some(node) => declare("type", node),
        ("import_alias", _) if parent.parts().next() == Some(node) => declare("const", node),
        ("import_specifier", "name") if parent.field("alias").is_some() => None,
        ("import_specifier" | "import_clause" | "namespace_import" | "import_require_clause", _) => import(),
        ("export_specifier", field) => {
            let is_passed_on = parent.parent()?.parent()?.field("source").is_some();
            (field == "name" && !is_passed_on).then_some(Role::Read)
        }
        ("namespace_export" | "jsx_namespace_name", _) | ("nested_type_identifier", "name") => None,
        ("required_parameter" | "optional_parameter", "name") => None,
        ("jsx_opening_element" | "jsx_closing_element" | "jsx_self_closing_element", "name") => {
            (!node.text(text).starts_with(|c: char| c.is_ascii_lowercase())).then_some(Role::Read)
        }
        _ => Some(target(node).unwrap_or(Role::Read)),
    }
}

/// The role of a name that is given a value, alone or inside a pattern.
fn target(name: Node) -> Option<Role> {
    let is_inside = |node: &Node| {
        node.parent().is_some_and(|parent| match parent.kind() {
            "object_pattern" | "array_pattern" | "rest_pattern" | "parenthesized_expression" => true,
            "pair_pattern" => node.field_name() == "value",
            "assignment_pattern" | "object_assignment_pattern" => node.field_name() == "left",
            "required_parameter" | "optional_parameter" => node.field_name() == "pattern",
            _ => false,
        })
    };
    let whole = name.lineage().find(|node| !is_inside(node))?;
    let (owner, holder) = (whole.parent()?, name.parent()?);
    let alone = Some(owner).filter(|_| whole == name);
    // `var` has no such field, and the search for it would pass every declarator.
    let kind = |node: Node| node.children().take(8).find(|it| it.field_name() == "kind").map(Node::kind);
    let keyword = |node: Node| match kind(node) {
        Some("let") => "let",
        None | Some("var") => "var",
        Some(_) => "const",
    };
    let declare = |kind, value, typed| Role::Declare(definition(name, kind, value, typed), name);
    let assign = |kind, value| Role::Assign(definition(name, kind, value, None));
    Some(match (owner.kind(), whole.field_name()) {
        ("variable_declarator", "name") => {
            declare(keyword(owner.parent()?), alone.and_then(|it| it.field("value")), alone)
        }
        ("formal_parameters", _) | ("arrow_function", "parameter") => {
            let own = Some(whole).filter(|_| whole == holder);
            declare("parameter", own.and_then(|it| it.field("right").or(it.field("value"))), own)
        }
        ("catch_clause", "parameter") => declare("catch", None, alone),
        ("for_in_statement", "left") if owner.field("kind").is_some() => declare(keyword(owner), None, None),
        ("for_in_statement", "left") => assign("assignment", None),
        ("assignment_expression", "left") => assign("assignment", alone.and_then(|it| it.field("right"))),
        ("augmented_assignment_expression", "left") | ("update_expression", _) => assign("augmented", None),
        _ => return None,
    })
}

/// The names that one scope declares twice, which the grammar accepts and no engine does.
pub(crate) fn redeclared(document: &Document) -> impl Iterator<Item = SyntaxError> {
    document.names().bindings.iter().filter_map(|binding| {
        let declared = || {
            let is_value =
                |it: &&Definition| !matches!(it.kind, "assignment" | "augmented" | "type" | "type-import");
            // A function or class expression's own name is in a scope of its own.
            let is_inner = |it: &&Definition| it.value == Some(binding.scope);
            binding.definitions.iter().filter(is_value).filter(move |it| !is_inner(it))
        };
        let second = declared().nth(1)?;
        let is_lexical = |it: &Definition| {
            let statement = document.tree().node(it.node).and_then(|node| {
                node.lineage()
                    .find(|node| node.kind().ends_with("_declaration") || node.kind() == "import_statement")
            });
            matches!(it.kind, "const" | "let")
                || (it.kind == "import" && statement.is_some_and(|it| it.kind() != "variable_declaration"))
        };
        declared().any(is_lexical).then_some(SyntaxError {
            span: document.tree().node(second.node)?.span(),
            message: format!("`{}` is declared twice", binding.name),
        })
    })
}
