//! Turns a Python expression into an [`Expr`].

use recoat_syntax::{Binding, BindingKind, Definition, Dialect, Document, Node};

use crate::fuel::Fuel;
use crate::summary::Expr;

pub(crate) struct Describer<'a> {
    pub(super) document: &'a Document,
    has_implicit_imports: bool,
    pub(super) fuel: Fuel,
}

impl<'a> Describer<'a> {
    pub fn new(document: &'a Document) -> Self {
        let is_absolute = || {
            let is_future = |statement: &Node| statement.kind() == "future_import_statement";
            // Only a docstring may come before them.
            let statements = document.tree().root().parts().enumerate();
            statements
                .take_while(|(number, statement)| *number == 0 || is_future(statement))
                .map(|(_, statement)| statement)
                .filter(is_future)
                .any(|future| future.text(document.text()).contains("absolute_import"))
        };
        let has_implicit_imports = document.dialect() == Dialect::Python2 && !is_absolute();
        Self { document, has_implicit_imports, fuel: Fuel::default() }
    }

    pub fn describe(&self, node: Node<'a>) -> Expr {
        self.refueled().value(node)
    }

    pub(super) fn refueled(&self) -> &Self {
        self.fuel.refill();
        self
    }

    pub(super) fn text(&self, node: Node) -> &'a str {
        node.text(self.document.text())
    }

    pub(super) fn node(&self, id: u32) -> Option<Node<'a>> {
        self.document.tree().node(id)
    }

    pub fn import(&self, name: &str) -> Expr {
        let name: String = name.chars().filter(|c| !c.is_whitespace() && *c != '\\').collect();
        Expr::Import { is_implicit: self.has_implicit_imports && !name.starts_with('.'), name }
    }

    /// The names of a class or function and of those around it, joined by dots.
    pub(super) fn local_name(&self, definition: Node) -> String {
        let definitions = definition.lineage().filter(|node| is_definition(*node));
        let mut names: Vec<&str> =
            definitions.filter_map(|node| Some(self.text(node.field("name")?))).collect();
        names.reverse();
        names.join(".")
    }

    fn value(&self, node: Node<'a>) -> Expr {
        self.try_value(node).unwrap_or(Expr::Unknown)
    }

    fn try_value(&self, node: Node<'a>) -> Option<Expr> {
        self.fuel.spend()?;
        Some(match node.kind() {
            "identifier" => self.identifier(node)?,
            "attribute" => attribute(self.value(node.field("object")?), self.text(node.field("attribute")?)),
            "dotted_name" | "relative_import" => self.imported(node)?,
            "parenthesized_expression" | "type" => self.value(node.parts().next()?),
            "named_expression" => self.value(node.field("value")?),
            "assignment" => self.value(node.field("right")?),
            "call" => self.call(node)?,
            "await" => self.value(node.parts().next()?).awaited(),
            "boolean_operator" => Expr::either(node.parts().map(|part| self.value(part))),
            "conditional_expression" => {
                Expr::either([self.value(node.parts().next()?), self.value(node.parts().last()?)])
            }
            "decorated_definition" => self.value(node.field("definition")?),
            "class_definition" => Expr::Class(self.local_name(node)),
            "function_definition" => Expr::Function(self.local_name(node)),
            "none" => Expr::Nothing,
            _ => Expr::instance_of(self.literal_class(node)?),
        })
    }

    fn literal_class(&self, node: Node) -> Option<&'static str> {
        let text = self.text(node);
        Some(match node.kind() {
            // What a literal of Python 2 is changes in the middle of a port.
            "string" | "concatenated_string" if self.document.dialect() == Dialect::Python3 => {
                match text.split(['"', '\'']).next()? {
                    prefix if prefix.contains(['b', 'B']) => "builtins.bytes",
                    prefix if prefix.contains(['t', 'T']) => return None,
                    _ => "builtins.str",
                }
            }
            "integer" | "float" if text.ends_with(['j', 'J']) => "builtins.complex",
            "integer" => "builtins.int",
            "float" => "builtins.float",
            "true" | "false" | "not_operator" => "builtins.bool",
            "list" | "list_comprehension" => "builtins.list",
            "tuple" | "expression_list" => "builtins.tuple",
            "dictionary" | "dictionary_comprehension" => "builtins.dict",
            "set" | "set_comprehension" => "builtins.set",
            _ => return None,
        })
    }

    fn identifier(&self, node: Node<'a>) -> Option<Expr> {
        let (parent, names) = (node.parent()?, self.document.names());
        match (parent.kind(), node.field_name()) {
            ("attribute", "attribute") | ("class_definition" | "function_definition", "name") => {
                self.try_value(parent)
            }
            ("aliased_import", "alias") => self.imported(parent.field("name")?),
            _ => {
                self.imported(node).or_else(|| Some(self.variable(names.binding(names.resolve(node.id())?)?)))
            }
        }
    }

    /// What a part of an import statement names: the text up to its end, within the module of a `from`.
    pub(super) fn imported(&self, part: Node<'a>) -> Option<Expr> {
        let is_inner = |node: &Node| {
            matches!(node.kind(), "identifier" | "dotted_name" | "relative_import" | "aliased_import")
        };
        let item = part.lineage().take_while(is_inner).last()?;
        let statement = item.parent().filter(|parent| parent.kind().contains("import_"))?;
        let written = self.document.text().get(item.span().start as usize..part.span().end as usize)?;
        Some(match statement.field("module_name").filter(|module| *module != item) {
            Some(module) => attribute(self.import(self.text(module)), written),
            None if statement.kind() == "future_import_statement" => {
                attribute(self.import("__future__"), written)
            }
            None => self.import(written),
        })
    }

    pub(super) fn variable(&self, binding: &Binding) -> Expr {
        let is_builtin = binding.kind == BindingKind::Builtin;
        if binding.definitions.is_empty() {
            self.unbound(&binding.name, is_builtin)
        } else if binding.scope == 0 && binding.kind == BindingKind::Local {
            Expr::Global { name: binding.name.clone(), is_builtin }
        } else {
            self.definitions(binding)
        }
    }

    pub(super) fn unbound(&self, name: &str, is_builtin: bool) -> Expr {
        if !self.document.names().star_imports.is_empty() {
            Expr::Global { name: name.into(), is_builtin }
        } else if is_builtin {
            Expr::Builtin(format!("builtins.{name}"))
        } else {
            Expr::Unknown
        }
    }

    /// The values that a variable is given. An annotation speaks for all of them.
    pub(super) fn definitions(&self, binding: &Binding) -> Expr {
        let definitions = &binding.definitions[..];
        let annotation =
            definitions.iter().take(Fuel::FULL as usize).find_map(|definition| definition.annotation);
        if let Some(declared) = annotation.and_then(|id| self.declared(self.node(id)?)) {
            return declared;
        } else if definitions.len() > Fuel::FULL as usize {
            return Expr::Unknown;
        }
        let is_accessor = |definition: &Definition| {
            let function = definition.value.and_then(|id| self.node(id));
            function.is_some_and(|function| self.is_accessor(function))
        };
        let given =
            definitions.iter().filter(|definition| definition.kind != "delete" && !is_accessor(definition));
        Expr::either(given.map(|definition| self.definition(definition).unwrap_or(Expr::Unknown)))
    }

    fn definition(&self, definition: &Definition) -> Option<Expr> {
        self.fuel.spend()?;
        let name = self.node(definition.node)?;
        let value = definition.value.and_then(|id| self.node(id));
        match definition.kind {
            "import" => Some(self.import(definition.qualified.as_deref()?)),
            "function" if self.is_decorated(value?, &["property", "cached_property"]) => {
                Some(self.value(value?).call())
            }
            "assignment" | "walrus" | "function" | "class" => self.try_value(value?),
            "parameter" => self.receiver(name),
            "with" => Some(self.value(aliased(name)?).member("__enter__").call()),
            "except" => Some(self.value(aliased(name)?).instance()),
            _ => None,
        }
    }

    /// What a parameter holds, if it is a method's `self` or `cls`.
    fn receiver(&self, parameter: Node<'a>) -> Option<Expr> {
        let list = parameter.parent().filter(|list| list.parts().next() == Some(parameter))?;
        let method = list.parent().filter(|owner| owner.kind() == "function_definition")?;
        let class = enclosing_definition(method).filter(|owner| owner.kind() == "class_definition")?;
        let class = Expr::Class(self.local_name(class));
        let is_implicit =
            matches!(self.text(method.field("name")?), "__new__" | "__init_subclass__" | "__class_getitem__");
        if self.is_decorated(method, &["staticmethod"]) {
            None
        } else if is_implicit || self.is_decorated(method, &["classmethod"]) {
            Some(class)
        } else {
            Some(class.instance())
        }
    }

    /// Whether a function sets or deletes a property, and so says nothing of its value.
    pub(super) fn is_accessor(&self, function: Node) -> bool {
        self.is_decorated(function, &["setter", "deleter"])
    }

    /// Whether the last word of one of a definition's decorators is among these.
    fn is_decorated(&self, definition: Node, words: &[&str]) -> bool {
        let wrapper = definition.parent().filter(|parent| parent.kind() == "decorated_definition");
        let decorators = wrapper.into_iter().flat_map(Node::parts).filter(|part| part.kind() == "decorator");
        let mut expressions = decorators.filter_map(|decorator| decorator.parts().next());
        expressions.any(|expression| words.contains(&self.last_word(expression)))
    }

    pub(super) fn last_word(&self, node: Node) -> &'a str {
        self.text(node).rsplit('.').next().unwrap_or_default()
    }

    fn call(&self, call: Node<'a>) -> Option<Expr> {
        let function = call.field("function")?;
        if self.text(function) == "super" {
            let class = call.lineage().find(|node| node.kind() == "class_definition")?;
            return Some(Expr::Super(self.local_name(class)));
        }
        match self.value(function) {
            Expr::Import { name, .. } if name == "typing.cast" => {
                self.declared(call.field("arguments")?.parts().next()?)
            }
            callee => Some(callee.call()),
        }
    }
}

/// An import takes the name into its own, since the whole of it may be needed to tell which module is meant.
pub(super) fn attribute(owner: Expr, member: &str) -> Expr {
    match owner {
        Expr::Import { name, is_implicit } => {
            let dot = if name.ends_with('.') { "" } else { "." };
            Expr::Import { name: format!("{name}{dot}{member}"), is_implicit }
        }
        owner => owner.member(member),
    }
}

/// For the `b` of `a as b`, the `a`.
fn aliased(name: Node) -> Option<Node> {
    let target = name.parent().filter(|parent| parent.kind() == "as_pattern_target").unwrap_or(name);
    target.parent().filter(|holder| matches!(holder.kind(), "as_pattern" | "except_clause"))?.parts().next()
}

fn is_definition(node: Node) -> bool {
    matches!(node.kind(), "class_definition" | "function_definition")
}

pub(super) fn enclosing_definition(node: Node) -> Option<Node> {
    node.lineage().skip(1).find(|ancestor| is_definition(*ancestor))
}
