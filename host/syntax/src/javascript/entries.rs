//! Reads what a file imports, whether by `import` or by `require`.

use crate::{Node, Tree};

/// One name that a statement binds to a module or to something in it.
pub(super) struct Entry<'a> {
    pub statement: Node<'a>,
    /// The item of a list that goes when the entry does.
    pub item: Node<'a>,
    pub bound: Node<'a>,
    /// Without `node:`.
    pub module: &'a str,
    /// `None` for the module itself: its default export, its namespace, or what `require` returns.
    pub name: Option<&'a str>,
    pub is_type: bool,
}

impl Entry<'_> {
    pub fn qualified(&self) -> String {
        self.name.map_or_else(|| self.module.to_owned(), |name| format!("{}.{name}", self.module))
    }

    /// Whether the name stands for all of the module's exports, rather than its default one.
    pub fn is_namespace(&self) -> bool {
        self.name.is_none() && matches!(self.item.kind(), "namespace_import" | "variable_declarator")
    }

    pub fn is_require(&self) -> bool {
        self.statement.kind() != "import_statement"
    }
}

pub(super) fn bare(module: &str) -> &str {
    module.strip_prefix("node:").unwrap_or(module)
}

fn unquoted<'a>(node: Node, text: &'a str) -> &'a str {
    node.text(text).trim_matches(['"', '\'', '`'])
}

/// The string that names the module, if the node is `require("module")`.
pub(super) fn required<'a>(node: Node<'a>, text: &str) -> Option<Node<'a>> {
    let is_require = node.kind() == "call_expression" && node.field("function")?.text(text) == "require";
    let argument = node.field("arguments").filter(|_| is_require)?.parts().next()?;
    let is_fixed = argument.parts().all(|part| part.kind() != "template_substitution");
    (matches!(argument.kind(), "string" | "template_string") && is_fixed).then_some(argument)
}

/// In the order of the text.
pub(super) fn entries<'a>(tree: &'a Tree, text: &'a str) -> Vec<Entry<'a>> {
    let mut found = Vec::new();
    for node in tree.root().subtree() {
        match node.kind() {
            "import_statement" => imported(node, text, &mut found),
            "variable_declarator" => _ = declared(node, text, &mut found),
            _ => {}
        }
    }
    found
}

pub(super) fn is_type_only(node: Node) -> bool {
    node.children().any(|child| matches!(child.kind(), "type" | "typeof"))
}

fn imported<'a>(statement: Node<'a>, text: &'a str, found: &mut Vec<Entry<'a>>) {
    let Some(source) = statement.subtree().find(|node| node.field_name() == "source") else { return };
    let module = bare(unquoted(source, text));
    for item in statement.subtree() {
        let in_clause = item.parent().is_some_and(|parent| parent.kind() == "import_clause");
        let (bound, name) = match item.kind() {
            "import_specifier" => {
                let name = item.field("name");
                (item.field("alias").or(name), name.map(|name| unquoted(name, text)))
            }
            "namespace_import" | "import_require_clause" => (item.parts().next(), None),
            "identifier" if in_clause => (Some(item), None),
            _ => continue,
        };
        let (name, is_type) =
            (name.filter(|it| *it != "default"), is_type_only(statement) || is_type_only(item));
        found.extend(bound.map(|bound| Entry { statement, item, bound, module, name, is_type }));
    }
}

fn declared<'a>(declarator: Node<'a>, text: &'a str, found: &mut Vec<Entry<'a>>) -> Option<()> {
    let (statement, target, value) =
        (declarator.parent()?, declarator.field("name")?, declarator.field("value")?);
    let member = value.field("object").zip(value.field("property"));
    let module = bare(unquoted(required(member.map_or(value, |it| it.0), text)?, text));
    let mut add = |item, bound: Node<'a>, name: Option<&'a str>| {
        if matches!(bound.kind(), "identifier" | "shorthand_property_identifier_pattern") {
            let name = name.filter(|name| *name != "default");
            found.push(Entry { statement, item, bound, module, name, is_type: false });
        }
    };
    if target.kind() != "object_pattern" || member.is_some() {
        add(declarator, target, member.map(|it| it.1.text(text)));
        return Some(());
    }
    for item in target.parts() {
        let (key, bound) = item.field("key").zip(item.field("value")).unwrap_or((item, item));
        if key.kind() != "computed_property_name" {
            add(item, bound, Some(unquoted(key, text)));
        }
    }
    Some(())
}
