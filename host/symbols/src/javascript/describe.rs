//! Turns a JavaScript or TypeScript expression into an [`Expr`].

use recoat_syntax::{Binding, BindingKind, Definition, Document, Node};

use super::types::is_type;
use crate::fuel::Fuel;
use crate::summary::Expr;

pub(crate) struct Describer<'a> {
    pub(super) document: &'a Document,
    fuel: Fuel,
    /// Whether interfaces, enums and namespaces count as classes.
    pub(super) reads_types: bool,
}

impl<'a> Describer<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, fuel: Fuel::default(), reads_types: false }
    }

    pub(super) fn counts_as_class(&self, node: Node) -> bool {
        is_class(node) || (self.reads_types && is_type(node))
    }

    pub fn describe(&self, node: Node<'a>) -> Expr {
        self.fuel.refill();
        self.value(node)
    }

    pub(super) fn describe_type(&self, annotation: Node<'a>) -> Expr {
        self.fuel.refill();
        self.annotated(annotation)
    }

    pub(super) fn text(&self, node: Node) -> &'a str {
        node.text(self.document.text())
    }

    /// The text of a name or of a string with nothing computed in it.
    pub(super) fn word(&self, node: Node) -> Option<&'a str> {
        let is_fixed = node.parts().all(|part| part.kind() == "string_fragment");
        let word = self.text(node).trim_matches(['"', '\'', '`']);
        (is_fixed && !word.contains(char::is_control)).then_some(word)
    }

    fn string(&self, node: Node) -> Option<&'a str> {
        self.word(node).filter(|_| matches!(node.kind(), "string" | "template_string"))
    }

    pub(super) fn import(&self, specifier: Node) -> Option<Expr> {
        Some(Expr::Import { name: self.string(specifier)?.into(), is_implicit: false })
    }

    /// The module of `require("x")` or `import("x")`.
    pub(super) fn loaded(&self, call: Node) -> Option<Expr> {
        call.field("function").filter(|callee| matches!(self.text(*callee), "require" | "import"))?;
        self.import(call.field("arguments")?.parts().next()?)
    }

    pub(super) fn binding(&self, name: Node) -> Option<&'a Binding> {
        self.document.names().binding(self.document.names().resolve(name.id())?)
    }

    /// The names of a class or function and of those around it, joined by dots. One that has no name takes that of
    /// the variable or member that it is given to, or else `default`.
    pub(super) fn local_name(&self, definition: Node) -> String {
        let name = |node: Node| {
            let holder = node.parent().filter(|_| matches!(node.field_name(), "value" | "right"));
            let target =
                || ["name", "left", "key", "property"].into_iter().find_map(|field| holder?.field(field));
            let written =
                node.field("name").or_else(target).map(|name| name.field("property").unwrap_or(name));
            written.and_then(|name| self.word(name)).filter(|word| *word != "exports").unwrap_or("default")
        };
        let mut names: Vec<&str> = definition
            .lineage()
            .filter(|node| self.counts_as_class(*node) || is_function(*node))
            .map(name)
            .collect();
        names.reverse();
        names.join(".")
    }

    fn value(&self, node: Node<'a>) -> Expr {
        self.try_value(node).unwrap_or(Expr::Unknown)
    }

    fn try_value(&self, node: Node<'a>) -> Option<Expr> {
        self.fuel.spend()?;
        let parent = node.parent()?;
        Some(match node.kind() {
            _ if self.counts_as_class(node) => Expr::Class(self.local_name(node)),
            _ if is_function(node) => Expr::Function(self.local_name(node)),
            "member_expression" | "nested_identifier" | "nested_type_identifier" => {
                member(self.value(node.parts().next()?), self.text(node.parts().last()?))
            }
            "subscript_expression" => {
                member(self.value(node.field("object")?), self.string(node.field("index")?)?)
            }
            "parenthesized_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "generic_type"
            | "instantiation_expression" => self.value(node.parts().next()?),
            "as_expression" => match node.parts().nth(1).map(|annotation| self.annotated(annotation)) {
                Some(declared @ Expr::Instance(_)) => declared,
                _ => self.value(node.parts().next()?),
            },
            "assignment_expression" => self.value(node.field("right")?),
            "new_expression" => self.value(node.field("constructor")?).instance(),
            "call_expression" if self.text(node.field("function")?) == "require" => self.loaded(node)?,
            "call_expression" => self.value(node.field("function")?).call(),
            "await_expression" => {
                let promise = node.parts().next()?;
                self.loaded(promise).unwrap_or_else(|| self.value(promise).awaited())
            }
            "ternary_expression" => Expr::either(node.parts().skip(1).map(|arm| self.value(arm))),
            "binary_expression" if matches!(node.field("operator")?.kind(), "||" | "??") => {
                Expr::either(node.parts().map(|side| self.value(side)))
            }
            "this" => self.this(node)?,
            "super" => Expr::Super(self.local_name(node.lineage().find(|ancestor| is_class(*ancestor))?)),
            "null" | "undefined" => Expr::Nothing,
            "string" | "template_string" => Expr::instance_of("globalThis.String"),
            "number" => Expr::instance_of("globalThis.Number"),
            "array" => Expr::instance_of("globalThis.Array"),
            "regex" => Expr::instance_of("globalThis.RegExp"),
            _ if matches!(parent.kind(), "import_specifier" | "export_specifier") => {
                self.specified(parent)?
            }
            _ => match self.binding(node) {
                Some(binding) => self.variable(binding),
                None if parent.kind() == "member_expression" && node.field_name() == "property" => {
                    self.value(parent)
                }
                None => return None,
            },
        })
    }

    /// What an item in the braces of an `import` or `export` stands for.
    pub(super) fn specified(&self, item: Node<'a>) -> Option<Expr> {
        let name = item.field("name")?;
        match source_of(item) {
            Some(source) => Some(member(self.import(source)?, self.word(name)?)),
            None => Some(self.variable(self.binding(name)?)),
        }
    }

    fn this(&self, node: Node<'a>) -> Option<Expr> {
        let binds_this = |ancestor: &Node| {
            (is_function(*ancestor) && ancestor.kind() != "arrow_function")
                || ancestor.parent().is_some_and(|parent| parent.kind() == "class_body")
        };
        let member = node.lineage().find(binds_this)?;
        let class = member.parent().filter(|parent| parent.kind() == "class_body")?.parent()?;
        let class = Expr::Class(self.local_name(class));
        Some(if has_keyword(member, "static") { class } else { class.instance() })
    }

    fn variable(&self, binding: &Binding) -> Expr {
        if binding.kind == BindingKind::Builtin {
            let is_root = matches!(binding.name.as_str(), "global" | "globalThis" | "self" | "window");
            return Expr::Builtin(if is_root {
                "globalThis".into()
            } else {
                format!("globalThis.{}", binding.name)
            });
        } else if binding.definitions.len() > Fuel::FULL as usize {
            return Expr::Unknown;
        }
        let annotation = binding.definitions.iter().find_map(|definition| definition.annotation);
        if let Some(annotation) = annotation.and_then(|id| self.document.tree().node(id)) {
            return self.annotated(annotation);
        }
        Expr::either(
            binding.definitions.iter().map(|definition| self.definition(definition).unwrap_or(Expr::Unknown)),
        )
    }

    fn definition(&self, definition: &Definition) -> Option<Expr> {
        self.fuel.spend()?;
        let name = self.document.tree().node(definition.node)?;
        let parent = name.parent()?;
        match (definition.kind, definition.value.and_then(|id| self.document.tree().node(id))) {
            ("parameter" | "catch" | "augmented", _) => None,
            ("type", Some(alias)) if alias.kind() == "type_alias_declaration" => {
                self.try_value(alias.field("value")?)
            }
            (_, Some(value)) => self.try_value(value),
            _ if parent.kind() == "import_specifier" => self.specified(parent),
            // `let client;` is given its value later.
            _ if parent.kind() == "variable_declarator" => Some(Expr::Nothing),
            _ if matches!(parent.kind(), "import_clause" | "namespace_import" | "import_require_clause") => {
                self.import(source_of(name)?)
            }
            _ => {
                let item = Some(parent).filter(|pair| pair.kind() == "pair_pattern").unwrap_or(name);
                let pattern = item.parent().filter(|pattern| pattern.kind() == "object_pattern")?;
                let declarator = pattern.parent().filter(|holder| holder.kind() == "variable_declarator")?;
                Some(member(
                    self.value(declarator.field("value")?),
                    self.word(item.field("key").unwrap_or(item))?,
                ))
            }
        }
    }

    fn annotated(&self, node: Node<'a>) -> Expr {
        let first = node.parts().next().filter(|_| self.fuel.spend().is_some());
        match (node.kind(), first) {
            ("type_annotation" | "parenthesized_type", Some(inner)) => self.annotated(inner),
            ("union_type", Some(_)) => Expr::either(node.parts().map(|part| self.annotated(part))),
            ("literal_type", Some(literal)) => self.value(literal),
            ("array_type", _) => Expr::instance_of("globalThis.Array"),
            ("this_type", _) => self.this(node).unwrap_or(Expr::Unknown),
            ("type_identifier" | "nested_type_identifier" | "generic_type", _) => self.value(node).instance(),
            _ => Expr::Unknown,
        }
    }
}

/// The specifier of the `import` or `export` statement that a node is in.
fn source_of(part: Node) -> Option<Node> {
    let has_source = |node: &Node| {
        matches!(node.kind(), "import_statement" | "export_statement" | "import_require_clause")
    };
    part.lineage().find(has_source)?.field("source")
}

/// A module and its default export go by one name.
fn member(owner: Expr, name: &str) -> Expr {
    if name == "default" && matches!(owner, Expr::Import { .. }) { owner } else { owner.member(name) }
}

pub(super) fn is_class(node: Node) -> bool {
    node.is_named() && matches!(node.kind(), "class" | "class_declaration" | "abstract_class_declaration")
}

pub(super) fn is_function(node: Node) -> bool {
    matches!(
        node.kind(),
        "arrow_function"
            | "function_declaration"
            | "function_expression"
            | "function_signature"
            | "generator_function"
            | "generator_function_declaration"
            | "method_definition"
            | "method_signature"
            | "abstract_method_signature"
    )
}

pub(super) fn has_keyword(node: Node, keyword: &str) -> bool {
    node.children().any(|child| !child.is_named() && child.kind() == keyword)
}
