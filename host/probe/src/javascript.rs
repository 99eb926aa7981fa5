//! Which expressions of JavaScript and TypeScript can take a probe, and how one is written.

use recoat_model::ProbeId;
use recoat_syntax::{Language, Node};

use crate::wrap::Wrapping;

/// The driver hangs its function on `process`, which Jest copies into each of its environments. Where there is none,
/// the value just passes through. This starts with a name, since a bracket would continue a line with no semicolon.
const FUNCTION: &str =
    "Object(Object(Object(globalThis).process).__recoat__||function(){return arguments[1]})";

/// Compilers, bundlers and test runners recognise code that starts with these words by its spelling.
const SPECIAL_WORDS: [&str; 8] = ["require", "module", "exports", "import", "super", "eval", "jest", "vi"];

/// Functions and classes are left out, since they take their names from where they stand.
fn is_expression(node: Node) -> bool {
    matches!(
        node.kind(),
        "identifier"
            | "this"
            | "member_expression"
            | "subscript_expression"
            | "call_expression"
            | "new_expression"
            | "binary_expression"
            | "unary_expression"
            | "update_expression"
            | "ternary_expression"
            | "assignment_expression"
            | "augmented_assignment_expression"
            | "await_expression"
            | "parenthesized_expression"
            | "as_expression"
            | "non_null_expression"
            | "string"
            | "template_string"
            | "regex"
            | "number"
            | "array"
            | "object"
            | "true"
            | "false"
            | "null"
            | "undefined"
            | "jsx_element"
            | "jsx_self_closing_element"
    )
}

fn is_link(node: Node) -> bool {
    matches!(
        node.kind(),
        "member_expression" | "subscript_expression" | "call_expression" | "non_null_expression"
    )
}

/// Whether the node is a chain that a `?.` can end early.
pub(crate) fn may_stop_short(node: Node) -> bool {
    let links = std::iter::successors(Some(node), |link| link.parts().next());
    links
        .take_while(|link| is_link(*link))
        .any(|link| link.children().any(|child| matches!(child.kind(), "optional_chain" | "?.")))
}

/// Whether a statement needs these very brackets, as `if` does.
fn is_header(node: Node) -> bool {
    node.kind() == "parenthesized_expression"
        && node.parent().is_some_and(|parent| parent.kind().ends_with("_statement"))
        && !node.field_name().is_empty()
}

/// Whether `node` could be any expression, and only its value is used. `place` is the node itself, or the brackets
/// and casts around it, through which a method keeps its receiver and a target stays a target.
fn is_read(node: Node, place: Node, text: &str) -> bool {
    let Some(parent) = place.parent() else { return false };
    let (field, is_name) = (place.field_name(), node.kind() == "identifier");
    match parent.kind() {
        "parenthesized_expression" if is_header(parent) => true,
        "parenthesized_expression" | "non_null_expression" | "satisfies_expression" => {
            is_read(node, parent, text)
        }
        "as_expression" => !parent.text(text).ends_with("const") && is_read(node, parent, text),
        "member_expression" | "subscript_expression" if field == "object" => !may_stop_short(node),
        "subscript_expression" => field == "index",
        "call_expression" => field == "function" && is_name,
        // `typeof` accepts a name that does not exist.
        "unary_expression" => match parent.field("operator").map(Node::kind) {
            Some("typeof") => !is_name,
            operator => operator != Some("delete"),
        },
        "assignment_expression"
        | "augmented_assignment_expression"
        | "assignment_pattern"
        | "object_assignment_pattern"
        | "for_in_statement" => field == "right",
        "variable_declarator"
        | "pair"
        | "switch_case"
        | "field_definition"
        | "public_field_definition"
        | "required_parameter"
        | "optional_parameter" => field == "value",
        "arrow_function" => field == "body",
        "for_statement" => matches!(field, "condition" | "increment"),
        // A string by itself may be a directive.
        "expression_statement" => node.kind() != "string",
        kind => matches!(
            kind,
            "arguments"
                | "array"
                | "spread_element"
                | "binary_expression"
                | "ternary_expression"
                | "sequence_expression"
                | "await_expression"
                | "yield_expression"
                | "return_statement"
                | "throw_statement"
                | "template_substitution"
                | "jsx_expression"
        ),
    }
}

fn starts_with_special_word(node: Node, text: &str) -> bool {
    let first = node.subtree().find(|inner| inner.children().next().is_none());
    first.is_some_and(|leaf| SPECIAL_WORDS.contains(&leaf.text(text)))
}

/// Whether the code around a node depends on how the node is spelled.
fn is_spelling_fixed(node: Node, text: &str) -> bool {
    let holder = node.lineage().skip(1).find(|outer| !is_link(*outer));
    let is_fixed_by_holder = holder.is_some_and(|holder| match holder.kind() {
        // `new a.b.C()` would come to construct the probe.
        "new_expression" | "jsx_opening_element" | "jsx_closing_element" | "jsx_self_closing_element" => true,
        "arguments" => {
            matches!(node.kind(), "string" | "template_string")
                && holder.parent().is_some_and(|call| starts_with_special_word(call, text))
        }
        _ => false,
    });
    let is_not_plain_code = |outer: Node| {
        matches!(
            outer.kind(),
            "type_query"
                | "type_annotation"
                | "enum_declaration"
                | "ambient_declaration"
                | "decorator"
                | "ERROR"
        )
    };
    is_fixed_by_holder || starts_with_special_word(node, text) || node.lineage().any(is_not_plain_code)
}

pub(crate) fn can_wrap(node: Node, text: &str) -> bool {
    is_expression(node) && !is_header(node) && is_read(node, node, text) && !is_spelling_fixed(node, text)
}

/// Whether evaluating the node evaluates every part of it, unless it [`may_stop_short`].
pub(crate) fn evaluates_all(node: Node) -> bool {
    is_link(node)
        || matches!(
            node.kind(),
            "arguments" | "new_expression" | "unary_expression" | "string" | "template_string"
        )
}

pub(crate) fn wrapping(language: Language, id: ProbeId, node: Node) -> Wrapping {
    // A runner may check types, so the value must keep its own.
    let before = match language {
        Language::JavaScript => format!("{FUNCTION}({id},("),
        _ => format!("Array.of({FUNCTION} as <T>(id:number,value:T)=>T)[0]!({id},("),
    };
    Wrapping { span: node.span(), before, after: "))" }
}
