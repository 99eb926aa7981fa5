//! What one file shows of a class's ancestors and of an object's class.

use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

/// One class or more, with everything they inherit from.
#[derive(Default)]
pub struct Lineage {
    /// The definitions that are in this file.
    pub local: Vec<Node>,
    /// The expressions that name all other bases.
    pub foreign: Vec<Node>,
}

impl Lineage {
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
            for base in arguments(class).filter(|base| !base.is("keyword_argument")) {
                match local_class(base) {
                    Some(definition) => pending.push(definition),
                    None if is_object(base) => {}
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

pub fn is_object(base: Node) -> bool {
    last_name(base) == "object" && base.means("builtins.object")
}

/// A class's bases and keywords.
pub fn arguments(class: Node) -> impl Iterator<Item = Node> {
    class.field("superclasses").into_iter().flat_map(Node::parts)
}

/// What a class's own body binds under a name.
pub fn member(class: Node, name: &str) -> Option<&'static Binding> {
    class.field("body")?.lookup(name).filter(|binding| binding.scope == class)
}

/// The definition that a name refers to, if it is a class of this file.
pub fn local_class(name: Node) -> Option<Node> {
    name.of_kind("identifier")?.binding()?.value()?.of_kind("class_definition")
}

/// A function's decorators, or a class's, without their arguments.
pub fn decorators(definition: Node) -> impl Iterator<Item = Node> {
    let written = definition.fills("decorated_definition", "definition").into_iter().flat_map(Node::parts);
    let expressions = written.filter_map(|part| part.of_kind("decorator")?.parts().next());
    expressions.map(|expression| Call::cast(expression).map_or(expression, |call| call.callee))
}

/// Whether a function's first parameter is the instance or class that it is called on.
pub fn is_method(function: Node) -> bool {
    function.scope().is("class_definition") && !decorators(function).any(|it| it.text() == "staticmethod")
}

/// The class of which this name is the `self` or `cls`.
pub fn class_of_self(name: Node) -> Option<Node> {
    let binding = name.of_kind("identifier")?.binding()?;
    let first = binding.scope.field("parameters")?.parts().next()?;
    let is_first = matches!(&binding.definitions[..], [only] if first.holds(only.node));
    (is_first && is_method(binding.scope)).then(|| binding.scope.scope())
}

/// The last word of a name or a chain of attributes.
pub fn last_name(node: Node) -> &'static str {
    node.field("attribute").unwrap_or(node).text()
}
