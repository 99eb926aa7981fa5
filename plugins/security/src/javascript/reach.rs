//! Finds where a file reaches a dangerous function, under whatever name.

use recoat_sdk::javascript::{Call, Method, destructured, inner, meaning, outer, string_value};
use recoat_sdk::prelude::*;

/// One call of a function, or one place where it is handed to code that cannot be followed.
pub struct Reach {
    pub name: &'static str,
    pub place: Node,
    /// `None` if it is not called here.
    pub arguments: Option<Vec<Node>>,
}

impl Reach {
    pub fn first_argument(&self) -> Option<Node> {
        self.arguments.as_ref()?.first().copied()
    }

    pub fn short_name(&self) -> &'static str {
        self.name.trim_start_matches("globalThis.")
    }
}

/// Takes the root, and finds nothing from any other node.
pub fn reaches(root: Node, names: &[&'static str]) -> Vec<Reach> {
    let is_last_word = |word: &str| names.iter().any(|name| name.rsplit('.').next() == Some(word));
    let may_read = |node: &Node| match node.kind() {
        "identifier" | "shorthand_property_identifier" => node
            .binding()
            .is_some_and(|binding| binding.definitions.first().is_none_or(|it| it.node != *node)),
        "member_expression" => node.field("property").is_some_and(|it| is_last_word(it.text())),
        kind => kind == "subscript_expression",
    };
    let listed = |node: Node| {
        let name = full_name(node)?;
        names.iter().copied().find(|it| *it == name)
    };
    let nodes = root.of_kind("program").into_iter().flat_map(Node::subtree);
    nodes.filter(may_read).filter_map(|read| reach(read, listed(read)?)).collect()
}

fn reach(read: Node, name: &'static str) -> Option<Reach> {
    let value = std::iter::successors(Some(outer(read)), |node| carrier(*node).map(outer)).last()?;
    let parent = value.parent()?;
    let called = |place, arguments| Some(Reach { name, place, arguments: Some(arguments) });
    let is_followed = |field| parent.field(field).and_then(full_name).is_some_and(|it| it == name);
    match (parent.kind(), value.field_name()) {
        ("call_expression", "function") | ("new_expression", "constructor") => {
            called(parent, parent.field("arguments").into_iter().flat_map(Node::parts).collect())
        }
        ("member_expression", "object") => {
            let Method { call, name, .. } = Method::of_receiver(value)?;
            let rest = call.list.parts().skip(1);
            match name.text() {
                "call" => called(call.node, rest.collect()),
                "apply" => {
                    called(call.node, rest.filter(|it| it.is("array")).flat_map(Node::parts).collect())
                }
                _ => None,
            }
        }
        // The alias's own uses are reported instead.
        ("variable_declarator", _)
            if is_followed("name") && !parent.parent()?.parent()?.is("export_statement") =>
        {
            None
        }
        ("assignment_expression", field) if field == "left" || is_followed("left") => None,
        ("unary_expression" | "type_query", _) => None,
        _ => Some(Reach { name, place: read, arguments: None }),
    }
}

/// The expression around a function that stands for the same function.
fn carrier(function: Node) -> Option<Node> {
    let around = function.parent().filter(|it| it.is("sequence_expression"));
    let around = around.or_else(|| Some(Method::of_receiver(function)?.call.node));
    let around = around.or_else(|| function.parent()?.of_kind("arguments")?.parent())?;
    (carried(around) == Some(function)).then_some(around)
}

/// The `f` of `(0, f)`, `f.bind(x)` and `promisify(f)`.
fn carried(node: Node) -> Option<Node> {
    if node.is("sequence_expression") {
        return node.parts().last();
    }
    if let Some(method) = Method::cast(node).filter(|method| method.name.text() == "bind") {
        return Some(method.receiver);
    }
    let call = Call::cast(node)?;
    let promisifies = |name: &str| name.rsplit('.').next() == Some("promisify");
    let is_promisify =
        promisifies(call.callee.text()) || meaning(call.callee).is_some_and(|it| promisifies(&it));
    call.list.parts().next().filter(|_| is_promisify)
}

fn full_name(node: Node) -> Option<String> {
    follow(node, &mut 12)
}

/// Goes on where `meaning`, which must be sure, gives up: to a guard, what a name may be is enough.
fn follow(node: Node, fuel: &mut u32) -> Option<String> {
    *fuel = fuel.checked_sub(1)?;
    let node = inner(node);
    let member = |object: Node, name: &str, fuel: &mut u32| {
        follow(object, fuel).map(|owner| if name == "default" { owner } else { format!("{owner}.{name}") })
    };
    meaning(node).or_else(|| match node.kind() {
        "await_expression" => {
            let call = Call::cast(inner(node.parts().next()?)).filter(|call| call.callee.is("import"))?;
            Some(string_value(call.list.parts().next()?)?.trim_start_matches("node:").to_owned())
        }
        "member_expression" => member(node.field("object")?, node.field("property")?.text(), fuel),
        "call_expression" | "sequence_expression" => follow(carried(node)?, fuel),
        _ => node.binding()?.definitions.iter().take(4).find_map(|definition| match definition.value {
            Some(value) => follow(value, fuel),
            None => destructured(definition.node).and_then(|(name, object)| member(object, name, fuel)),
        }),
    })
}

/// The expression, or the one value of the variable that it names.
pub fn value_of(node: Node) -> Node {
    let node = inner(node);
    node.binding().and_then(Binding::value).map_or(node, inner)
}
