//! Which of Python's expressions can take a probe, and how one is written so that both 2.7 and 3 accept it.

use std::path::Path;

use recoat_model::ProbeId;
use recoat_syntax::{Document, Node};

use crate::wrap::Wrapping;

/// The builtin that `recoat_probes.install` adds. A name that ends in two underscores is not mangled in a class.
const FUNCTION: &str = "__recoat__";

/// The compiler or the interpreter treats these names as more than a value.
const SPECIAL_NAMES: [&str; 8] = ["super", "locals", "globals", "vars", "dir", "eval", "exec", "print"];

fn is_expression(node: Node) -> bool {
    let kind = node.kind();
    kind.ends_with("_operator")
        || kind.ends_with("_comprehension")
        || matches!(
            kind,
            "identifier"
                | "attribute"
                | "subscript"
                | "call"
                | "conditional_expression"
                | "parenthesized_expression"
                | "generator_expression"
                | "expression_list"
                | "lambda"
                | "await"
                | "backticks"
                | "string"
                | "concatenated_string"
                | "integer"
                | "float"
                | "true"
                | "false"
                | "none"
                | "list"
                | "tuple"
                | "set"
                | "dictionary"
        )
}

/// Whether the node stands where any expression could, and only its value is used.
fn is_read(node: Node) -> bool {
    let Some(parent) = node.parent() else { return false };
    let (field, is_first) = (node.field_name(), || parent.parts().next() == Some(node));
    match parent.kind() {
        // These may be the targets of `del`, `as` and Python 2's `except A, (b, c)`.
        "tuple" | "list" | "parenthesized_expression" | "expression_list" | "list_splat" => is_read(parent),
        "assignment" | "augmented_assignment" | "for_statement" | "for_in_clause" => field == "right",
        "keyword_argument" | "default_parameter" | "typed_default_parameter" | "named_expression" => {
            field == "value"
        }
        "attribute" => field == "object",
        "call" => field == "function",
        "lambda" => field == "body",
        "interpolation" => field == "expression",
        "as_pattern" | "except_clause" => is_first(),
        kind => {
            kind.ends_with("_operator")
                || kind.ends_with("_comprehension")
                || matches!(
                    kind,
                    "expression_statement"
                        | "return_statement"
                        | "raise_statement"
                        | "assert_statement"
                        | "print_statement"
                        | "exec_statement"
                        | "if_statement"
                        | "elif_clause"
                        | "while_statement"
                        | "match_statement"
                        | "with_item"
                        | "chevron"
                        | "argument_list"
                        | "dictionary_splat"
                        | "subscript"
                        | "slice"
                        | "conditional_expression"
                        | "generator_expression"
                        | "if_clause"
                        | "pair"
                        | "set"
                        | "await"
                        | "yield"
                        | "backticks"
                )
        }
    }
}

/// Whether the code around a node depends on how the node is spelled.
fn is_spelling_fixed(node: Node) -> bool {
    let mut is_argument = false;
    node.lineage().any(|outer| {
        is_argument |= outer.kind() == "argument_list";
        match outer.kind() {
            "type" | "case_pattern" | "type_alias_statement" | "ERROR" => true,
            // Before 3.9, a decorator is a dotted name with or without arguments.
            "decorator" => !is_argument,
            // `f"{x=}"` prints its own source, and `f"{x:=9}"` only looks like an assignment.
            "interpolation" => outer.children().any(|child| matches!(child.kind(), "=" | "named_expression")),
            _ => false,
        }
    })
}

pub(crate) fn can_wrap(node: Node, text: &str) -> bool {
    let parent = node.parent().map_or("", Node::kind);
    let first_word =
        node.subtree().find(|inner| inner.children().next().is_none()).map(|leaf| leaf.text(text));
    let is_more_than_a_value = match node.kind() {
        "identifier" => SPECIAL_NAMES.contains(&node.text(text)),
        // Python 2 takes `raise A, b` and `exec (code, scope)` apart, and `with (a as b):` is no expression.
        "tuple" | "expression_list" | "parenthesized_expression" => {
            matches!(parent, "raise_statement" | "exec_statement")
                || node.parts().any(|part| part.kind() == "as_pattern")
        }
        _ => false,
    };
    is_expression(node)
        && is_read(node)
        && !is_more_than_a_value
        // What reads as a call of `print` or `exec` is a statement on Python 2.
        && !matches!(first_word, Some("print" | "exec"))
        && !node.lineage().find(|outer| outer.kind() == "expression_statement").is_some_and(is_docstring)
        && !is_spelling_fixed(node)
        && !is_closed_to_new_names(node, text)
}

/// Python 2 refuses a function that has an `exec` or an `import *`, if a scope within it uses a name from outside.
fn is_closed_to_new_names(node: Node, text: &str) -> bool {
    let is_scope = |outer: &Node| {
        outer.kind().ends_with("_definition")
            || matches!(
                outer.kind(),
                "lambda" | "generator_expression" | "set_comprehension" | "dictionary_comprehension"
            )
    };
    let adds_names = |inner: Node| inner.kind() == "wildcard_import" || inner.text(text) == "exec";
    let around =
        node.lineage().skip(1).filter(is_scope).skip(1).filter(|scope| scope.kind() == "function_definition");
    around.last().is_some_and(|function| {
        let source = function.text(text);
        (source.contains("exec") || source.contains("import *")) && function.subtree().any(adds_names)
    })
}

fn is_docstring(statement: Node) -> bool {
    let mut inner = std::iter::successors(statement.parts().next(), |node| {
        node.parts().next().filter(|_| node.kind() == "parenthesized_expression")
    });
    statement.kind() == "expression_statement"
        && inner.any(|node| matches!(node.kind(), "string" | "concatenated_string"))
}

/// For the `x` of `x /= y`, the `y`. A target cannot be wrapped, but a plain name can be read once more beside it.
pub(crate) fn updating_value(node: Node) -> Option<Node> {
    let statement = node.parent().filter(|parent| parent.kind() == "augmented_assignment")?;
    statement.field("right").filter(|_| node.kind() == "identifier" && node.field_name() == "left")
}

/// Whether evaluating the node evaluates every part of it.
pub(crate) fn evaluates_all(node: Node) -> bool {
    matches!(
        node.kind(),
        "attribute"
            | "call"
            | "argument_list"
            | "keyword_argument"
            | "subscript"
            | "slice"
            | "binary_operator"
            | "unary_operator"
            | "not_operator"
            | "string"
            | "string_content"
            | "concatenated_string"
    )
}

/// A default or an `except` clause matters only once its body runs, which its being evaluated does not show.
pub(crate) fn needs_body(node: Node) -> bool {
    let mut header = node.lineage().take_while(|outer| outer.kind() != "block");
    header.any(|outer| matches!(outer.kind(), "function_definition" | "except_clause"))
}

/// The statement that imports the probes' function with its offset, if the file has room for one, and the probes.
pub(crate) fn wrappings<'a>(
    document: &Document,
    probes: impl Iterator<Item = (ProbeId, Node<'a>)>,
    runtime: &Path,
) -> (Option<(u32, String)>, Vec<Wrapping>) {
    let import = import_of_runtime(runtime);
    let setup = setup(document, &format!("{import}.install()"));
    // A file that opens with `def` or `class` has no room, so there each probe fetches the function itself.
    let function = if setup.is_some() { FUNCTION.to_owned() } else { format!("{import}.probe") };
    let can_hold_quotes = |node: &Node| node.lineage().all(|outer| outer.kind() != "interpolation");
    let wrapping = |(id, node): (ProbeId, Node)| match updating_value(node) {
        Some(value) => Wrapping {
            span: value.span(),
            before: format!("({function}({id},{}),(", node.text(document.text())),
            after: "))[1]",
        },
        None => Wrapping { span: node.span(), before: format!("{function}({id},("), after: "))" },
    };
    let wrappings =
        probes.filter(|(_, node)| setup.is_some() || can_hold_quotes(node)).map(wrapping).collect();
    (setup, wrappings)
}

/// An expression for the module `recoat_probes`. It binds no name, and needs nothing from the environment, which
/// a test may have cleared for a subprocess. The module takes its folder off the path again.
fn import_of_runtime(runtime: &Path) -> String {
    let escape = |character: char| match character {
        '/' | '.' | '-' | '_' | '0'..='9' | 'a'..='z' | 'A'..='Z' => character.to_string(),
        _ => format!("\\U{:08x}", u32::from(character)),
    };
    let folder: String = runtime.to_string_lossy().chars().map(escape).collect();
    format!(
        "(__import__('sys').modules.get('recoat_probes') or __import__('sys').path.append(u'{folder}') \
         or __import__('recoat_probes'))"
    )
}

/// Finds room for a statement after the docstring and the future imports, and before all else, on a line that exists.
fn setup(document: &Document, statement: &str) -> Option<(u32, String)> {
    let (text, root) = (document.text(), document.tree().root());
    let is_preamble = |node: &Node| is_docstring(*node) || node.kind() == "future_import_statement";
    if let Some(last) = root.parts().take_while(is_preamble).last() {
        return Some((last.span().end, format!(";{statement}")));
    }
    let first = root.parts().next()?;
    let start = first.span().start;
    if first.subtree().all(|inner| inner.kind() != "block") {
        return Some((start, format!("{statement};")));
    }
    // All that is above is comments and blank lines, of which two kinds mean something.
    let above = text[..start as usize].strip_suffix('\n')?;
    let line = above.rsplit('\n').next()?;
    let is_free = !line.starts_with("#!") && !line.contains("coding");
    is_free.then(|| ((above.len() - line.len()) as u32, statement.to_owned()))
}
