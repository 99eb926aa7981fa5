//! What a class's own text says about it and its instances.

use recoat_sdk::prelude::*;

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
        let target = assignment
            .field("left")
            .filter(|it| it.field("attribute").is_some_and(|it| it.text() == name))?;
        assignment.field("right").filter(|_| target.field("object").and_then(of_self) == Some(class))
    })
}

pub fn bases(class: Node) -> impl Iterator<Item = Node> {
    let listed = class.field("superclasses").into_iter().flat_map(Node::parts);
    listed.filter(|base| !base.is("keyword_argument") && !base.is_builtin("object"))
}

/// The method whose first parameter this identifier reads.
pub fn method_of_self(name: Node) -> Option<Node> {
    let binding = name.of_kind("identifier")?.binding()?;
    let method =
        binding.scope.of_kind("function_definition").filter(|it| it.scope().is("class_definition"))?;
    let first = method.field("parameters")?.parts().next()?;
    let decorators = method.parent()?.of_kind("decorated_definition").into_iter().flat_map(Node::parts);
    let is_static = decorators.into_iter().any(|decorator| decorator.text() == "@staticmethod");
    (first.holds(binding.definitions.first()?.node) && !is_static).then_some(method)
}

/// The class of which this identifier is the `self`.
pub fn of_self(name: Node) -> Option<Node> {
    method_of_self(name).map(Node::scope)
}

/// Whether this identifier is the `self` of a method called `method`.
pub fn is_self_in(name: Node, method: &str) -> bool {
    method_of_self(name).and_then(|it| it.field("name")).is_some_and(|it| it.text() == method)
}

/// This file's definition of the class that a name reads. A definition stands for itself.
pub fn resolve(class: Node) -> Option<Node> {
    let named = || class.of_kind("identifier")?.binding()?.value()?.of_kind("class_definition");
    class.of_kind("class_definition").or_else(named)
}

/// Whether a class is new-style in Python 2 whatever it inherits.
pub fn says_new_style(class: Node) -> bool {
    let mut listed = class.field("superclasses").into_iter().flat_map(Node::parts);
    listed.any(|base| base.is("keyword_argument") || base.is_builtin("object"))
        || !class.is_free("__metaclass__")
}

/// The decorators of a function or class, without their `@`.
pub fn decorators(definition: Node) -> impl Iterator<Item = Node> {
    let parts = definition.fills("decorated_definition", "definition").into_iter().flat_map(Node::parts);
    parts.filter_map(|part| part.of_kind("decorator")?.parts().next())
}

/// For `super(...)`, the class around it.
pub fn of_super(node: Node) -> Option<Node> {
    node.of_kind("call")?.field("function").filter(|it| it.is_builtin("super"))?.enclosing("class_definition")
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
