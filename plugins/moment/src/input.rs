//! What the file shows of the type of a value that is handed to moment.

use recoat_sdk::javascript::{Call, Method, inner, is_function, meaning, string_value};
use recoat_sdk::prelude::*;

use crate::literal;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Date,
    Number,
    Text,
    /// It may be `undefined` or `null`.
    Optional,
    /// An array, a plain object or a boolean.
    Other,
    Unknown,
}

pub fn type_of(node: Node) -> Type {
    infer(node, 8).unwrap_or(Type::Unknown)
}

fn infer(node: Node, depth: u8) -> Option<Type> {
    let of = |node: Option<Node>| infer(node?, depth.checked_sub(1)?);
    let same = |a: &str, b: &str| of(node.field(a)).filter(|it| Some(*it) == of(node.field(b)));
    let operator = node.field("operator").map_or("", Node::kind);
    match node.kind() {
        "parenthesized_expression" | "satisfies_expression" => of(node.parts().next()),
        "non_null_expression" => of(node.parts().next()).filter(|it| *it != Type::Optional),
        "as_expression" => annotated(node.parts().nth(1)?),
        "number" => Some(Type::Number),
        "string" | "template_string" => Some(Type::Text),
        "null" | "undefined" => Some(Type::Optional),
        "array" | "object" | "true" | "false" => Some(Type::Other),
        "new_expression" => is_new_date(node).then_some(Type::Date),
        "unary_expression" => matches!(operator, "-" | "+").then_some(Type::Number),
        "ternary_expression" => same("consequence", "alternative"),
        "binary_expression" => match operator {
            "-" | "*" | "/" | "%" => Some(Type::Number),
            "+" if [of(node.field("left")), of(node.field("right"))].contains(&Some(Type::Text)) => {
                Some(Type::Text)
            }
            "+" => same("left", "right").filter(|it| *it == Type::Number),
            "||" | "??" => same("left", "right"),
            _ => None,
        },
        "call_expression" => returned(Call::cast(node)?).or_else(|| of(sole_result(Call::cast(node)?))),
        "member_expression" if node.child("optional_chain").is_some() => Some(Type::Optional),
        "member_expression" => declared(property(node)?),
        "identifier" | "shorthand_property_identifier" => {
            let (first, rest) = node.binding()?.definitions.split_first()?;
            let holder = first.node.parent()?;
            if holder.field("type").is_some() {
                return declared(holder);
            }
            let agrees = |it: &Type| {
                let is_count = |other: &Definition| other.kind == "augmented" && *it == Type::Number;
                rest.iter().all(|other| is_count(other) || of(other.value) == Some(*it))
            };
            of(first.value).filter(|it| first.kind != "parameter" && agrees(it))
        }
        _ => None,
    }
}

/// The type of a parameter, a variable or a property.
fn declared(holder: Node) -> Option<Type> {
    if holder.child("?").is_some() {
        return Some(Type::Optional);
    }
    annotated(holder.field("type")?.parts().next()?)
}

fn annotated(annotation: Node) -> Option<Type> {
    match annotation.text() {
        "Date" => Some(Type::Date),
        "number" => Some(Type::Number),
        "string" => Some(Type::Text),
        "unknown" | "number[]" => Some(Type::Other),
        text => {
            let is_optional = |part: &str| matches!(part.trim(), "null" | "undefined");
            (text.split('|').any(is_optional) || text.ends_with("MomentInput")).then_some(Type::Optional)
        }
    }
}

/// The declaration of `a.b`, where the file declares the type of `a`.
fn property(member: Node) -> Option<Node> {
    let definition = |name: Node| name.binding()?.definitions.first();
    let annotation = definition(member.field("object")?.of_kind("identifier")?)?.annotation?;
    let body = annotation.of_kind("object_type").or_else(|| {
        let declaration = definition(annotation)?.value?;
        declaration.field("body").or(declaration.field("value"))
    })?;
    let name = member.field("property")?.text();
    body.parts().find(|it| it.field("name").is_some_and(|it| it.text() == name) && it.field("type").is_some())
}

fn returned(call: Call) -> Option<Type> {
    let name = meaning(call.callee).unwrap_or_default();
    let starts = |words: &str| {
        name.strip_prefix("date-fns.").is_some_and(|name| words.split(' ').any(|it| name.starts_with(it)))
    };
    let global = name.strip_prefix("globalThis.").unwrap_or_default();
    let method = Method::cast(call.node).map_or("", |method| method.name.text());
    if starts("add sub startOf endOf set parse fromUnixTime") || method == "toDate" {
        Some(Type::Date)
    } else if starts("get differenceIn")
        || global.starts_with("Math.")
        || matches!(global, "Date.now" | "Date.UTC" | "Date.parse" | "Number" | "parseInt" | "parseFloat")
        || matches!(method, "getTime" | "unix" | "diff" | "getFullYear" | "getMonth")
    {
        Some(Type::Number)
    } else if starts("format") || global == "String" || matches!(method, "toISOString" | "format" | "trim") {
        Some(Type::Text)
    } else {
        let function = call.callee.of_kind("identifier")?.binding()?.value()?;
        annotated(function.field("return_type")?.parts().next()?)
    }
}

/// The one expression that a function of this file returns.
fn sole_result(call: Call) -> Option<Node> {
    let function = call.callee.of_kind("identifier")?.binding()?.value()?;
    let is_plain = is_function(function) && function.child("async").or(function.child("*")).is_none();
    let body = function.field("body").filter(|_| is_plain)?;
    match body.parts().collect::<Vec<_>>()[..] {
        _ if !body.is("statement_block") => Some(body),
        [only] => only.of_kind("return_statement")?.parts().next(),
        _ => None,
    }
}

fn is_new_date(node: Node) -> bool {
    node.field("constructor").and_then(meaning).is_some_and(|name| name == "globalThis.Date")
}

/// Whether a `Date` or a timestamp is surely valid.
pub fn is_valid(node: Node) -> bool {
    let value = literal::constant(node);
    let is_setter =
        |name: &Node| Method::of_receiver(*name).is_some_and(|it| it.name.text().starts_with("set"));
    let binding = inner(node).of_kind("identifier").and_then(Node::binding);
    if binding.is_some_and(|it| it.uses.iter().any(is_setter)) {
        return false;
    }
    let is_timestamp = |node: Node| {
        let is_clock = |call: Call| match meaning(call.callee).as_deref() {
            Some("globalThis.Date.now") => true,
            Some("globalThis.Date.UTC") => are_fields(&call.arguments()),
            _ => false,
        };
        literal::number(node).is_some() || Call::cast(literal::constant(node)).is_some_and(is_clock)
    };
    let arguments: Vec<Node> = value.field("arguments").into_iter().flat_map(Node::parts).collect();
    match arguments[..] {
        _ if !is_new_date(value) => is_timestamp(value),
        [] => true,
        [only] => {
            is_timestamp(only)
                || literal::text(only).is_some_and(|it| it.contains('-') && literal::is_iso(&it))
        }
        _ => are_fields(&arguments),
    }
}

fn are_fields(arguments: &[Node]) -> bool {
    !arguments.is_empty() && arguments.iter().all(|it| literal::integer(*it).is_some_and(|it| it >= 0))
}

/// Whether evaluating it twice does no harm.
pub fn is_repeatable(node: Node) -> bool {
    let is_lookup = |method: Method| {
        method.name.text() == "get"
            && matches!(method.call.arguments()[..], [key] if string_value(key).is_some())
    };
    node.subtree().all(|node| match node.kind() {
        "call_expression" => node.text() == "Date.now()" || Method::cast(node).is_some_and(is_lookup),
        "new_expression" => is_new_date(node),
        "await_expression" | "yield_expression" | "update_expression" => false,
        kind => !kind.ends_with("assignment_expression"),
    })
}
