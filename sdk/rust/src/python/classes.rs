//! What one file shows of a class and its instances. [`crate::index`] knows what lies beyond the file.

use super::Call;
use crate::{Binding, Node};

/// One class or more, with all that they inherit from in their own file.
#[derive(Default)]
pub struct LocalLineage {
    /// The definitions that are in this file.
    pub local: Vec<Node>,
    /// The expressions that name all other bases.
    pub foreign: Vec<Node>,
}

impl LocalLineage {
    pub fn of(class: Node) -> Self {
        let mut lineage = Self::default();
        lineage.add(class);
        lineage
    }

    /// Also takes in the file's subclasses and their other bases, since `self` may be one of those.
    pub fn with_subclasses(class: Node) -> Self {
        let mut lineage = Self::of(class);
        for name in class.field("name").and_then(Node::binding).iter().flat_map(|binding| &binding.uses) {
            let heir = name.parent().and_then(|list| list.fills("class_definition", "superclasses"));
            heir.into_iter().for_each(|heir| lineage.add(heir));
        }
        lineage
    }

    fn add(&mut self, class: Node) {
        let mut pending = vec![class];
        while let Some(class) = pending.pop() {
            if self.local.contains(&class) {
                continue;
            }
            self.local.push(class);
            for base in bases(class) {
                match resolve(base) {
                    Some(definition) => pending.push(definition),
                    None => self.foreign.push(base),
                }
            }
        }
    }

    /// Whether the body of one of the local classes binds a name.
    pub fn defines(&self, name: &str) -> bool {
        self.local.iter().any(|class| member(*class, name).is_some())
    }
}

/// The name that a class or function is defined with.
pub fn name_of(definition: Node) -> &'static str {
    definition.field("name").map_or("", Node::text)
}

/// The last word of a name or a chain of attributes.
pub fn last_name(node: Node) -> &'static str {
    node.field("attribute").unwrap_or(node).text()
}

/// A class's bases and keywords.
pub fn arguments(class: Node) -> impl Iterator<Item = Node> {
    class.field("superclasses").into_iter().flat_map(Node::parts)
}

/// Without `object`.
pub fn bases(class: Node) -> impl Iterator<Item = Node> {
    arguments(class).filter(|base| !base.is("keyword_argument") && !is_object(*base))
}

pub fn is_object(base: Node) -> bool {
    last_name(base) == "object" && base.means("builtins.object")
}

/// Whether the class itself gives `name` a value, in its body or on `self`.
pub fn defines(class: Node, name: &str) -> bool {
    member(class, name).is_some() || assignments(class, name).next().is_some()
}

/// The variable `name` of the class's body.
pub fn member(class: Node, name: &str) -> Option<&'static Binding> {
    class.field("body")?.lookup(name).filter(|binding| binding.scope == class)
}

/// The values that the class's methods assign to `self.name`.
pub fn assignments(class: Node, name: &str) -> impl Iterator<Item = Node> {
    class.subtree().filter(|node| node.is("assignment")).filter_map(move |assignment| {
        let target =
            assignment.field("left").filter(|left| left.is("attribute") && last_name(*left) == name)?;
        assignment.field("right").filter(|_| target.field("object").and_then(of_self) == Some(class))
    })
}

/// This file's definition of the class that a name reads. A definition stands for itself.
pub fn resolve(class: Node) -> Option<Node> {
    let named = || class.of_kind("identifier")?.binding()?.value()?.of_kind("class_definition");
    class.of_kind("class_definition").or_else(named)
}

/// The decorators of a function or class, without their `@` and their arguments.
pub fn decorators(definition: Node) -> impl Iterator<Item = Node> {
    let written = definition.fills("decorated_definition", "definition").into_iter().flat_map(Node::parts);
    let expressions = written.filter_map(|part| part.of_kind("decorator")?.parts().next());
    expressions.map(|expression| Call::cast(expression).map_or(expression, |call| call.callee))
}

/// Whether a function's first parameter is the instance or class that it is called on.
pub fn is_method(function: Node) -> bool {
    function.scope().is("class_definition")
        && !decorators(function).any(|decorator| decorator.text() == "staticmethod")
}

/// The method whose first parameter this identifier reads.
pub fn method_of_self(name: Node) -> Option<Node> {
    let binding = name.of_kind("identifier")?.binding()?;
    let method = binding.scope.of_kind("function_definition")?;
    let first = method.field("parameters")?.parts().next()?;
    let mut values = binding.definitions.iter().filter(|definition| definition.kind != "delete");
    (values.all(|definition| first.holds(definition.node)) && is_method(method)).then_some(method)
}

/// The class of which this identifier is the `self` or `cls`.
pub fn of_self(name: Node) -> Option<Node> {
    method_of_self(name).map(Node::scope)
}

/// Whether this identifier is the `self` of a method called `method`.
pub fn is_self_in(name: Node, method: &str) -> bool {
    method_of_self(name).is_some_and(|definition| name_of(definition) == method)
}

/// For `super(...)`, the class around it.
pub fn of_super(node: Node) -> Option<Node> {
    let callee = node.of_kind("call")?.field("function")?;
    callee.enclosing("class_definition").filter(|_| callee.is_builtin("super"))
}

/// Whether an expression looks like a class rather than an instance.
pub fn is_class_like(node: Node) -> bool {
    let last = node.field("attribute").unwrap_or(node);
    let name = last.text().trim_start_matches('_');
    let is_capitalized = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    resolve(node).is_some()
        || node.field("function").is_some_and(|callee| callee.is_builtin("type"))
        || (last.is("identifier") && (is_capitalized || matches!(name, "cls" | "klass" | "class__")))
}
