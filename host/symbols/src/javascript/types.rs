//! Records TypeScript's interfaces, enums and namespaces as classes, since much of a package's API lies in them.

use recoat_syntax::Node;

use super::describe::Describer;
use crate::summary::{Base, Expr, Summary, add_value};

pub(super) fn is_type(node: Node) -> bool {
    matches!(node.kind(), "interface_declaration" | "enum_declaration" | "internal_module")
}

/// Adds what a type has that a class's body would not: an interface's bases, and an enum's plain members.
pub(super) fn add_parts<'a>(describer: &Describer<'a>, definition: Node<'a>, summary: &mut Summary) {
    let class = summary.classes.entry(describer.local_name(definition)).or_default();
    let bases = definition.parts().filter(|part| part.kind() == "extends_type_clause").flat_map(Node::parts);
    class.bases.extend(bases.map(|base| Base::new(describer.describe(base), describer.text(base))));
    let members = definition.field("body").into_iter().flat_map(Node::parts);
    for member in members.filter(|member| member.kind() == "property_identifier") {
        add_value(&mut class.members, describer.text(member), Expr::Unknown);
    }
}

/// A namespace's members are the variables of its scope.
pub(super) fn add_namespace_members(describer: &Describer, summary: &mut Summary) {
    let (names, tree) = (describer.document.names(), describer.document.tree());
    for binding in (0..).map_while(|number| names.binding(number)) {
        let namespace = tree.node(binding.scope).filter(|scope| scope.kind() == "internal_module");
        let name = binding.definitions.first().and_then(|first| tree.node(first.node));
        if let Some((namespace, name)) = namespace.zip(name) {
            let class = summary.classes.entry(describer.local_name(namespace)).or_default();
            add_value(&mut class.members, &binding.name, describer.describe(name));
        }
    }
}
