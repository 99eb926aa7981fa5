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
