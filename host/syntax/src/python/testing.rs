//! What the gate needs to know about Python: which lines prove that code ran, and what a test asserts.

use recoat_model::Span;

use crate::{Document, Evidence, Node};

fn is_statement(node: Node) -> bool {
    let kind = node.kind();
    kind.ends_with("_statement")
        || matches!(
            kind,
            "function_definition"
                | "class_definition"
                | "decorator"
                | "elif_clause"
                | "else_clause"
                | "except_clause"
                | "finally_clause"
                | "case_clause"
        )
}

pub(crate) fn evidence(document: &Document, span: Span) -> Evidence {
    let (tree, text) = (document.tree(), document.text());
    let place = tree.node_at(span.start);
    let Some(node) = place.lineage().find(|node| is_statement(*node)) else {
        return Evidence::of_whole(tree.root().span());
    };
    let body = node.children().find(|child| child.kind() == "block");
    let colon = node.children().find(|child| child.kind() == ":");
    let statement = colon.map_or(node.span(), |colon| Span::new(node.span().start, colon.span().end));
    let needs_body =
        matches!(node.kind(), "function_definition" | "except_clause" | "else_clause" | "finally_clause");
    let function = node.lineage().find(|node| node.kind() == "function_definition");
    let proof = body.filter(|_| needs_body).map_or(statement, Node::span);
    let inside = place.lineage().take_while(|outer| outer.id() != node.id());
    let is_certain = !inside.filter(|outer| outer.span().contains(span)).any(may_be_passed_over);
    // A bare `except:` tests nothing, so its line runs only if its body does.
    let is_bare_except = node.kind() == "except_clause" && node.parts().count() == 1;
    Evidence {
        statement,
        proof,
        is_conclusive: is_certain && (is_bare_except || starts_its_line(proof, text)),
        function: function.map_or(statement, Node::span),
        is_in_class_body: node.lineage().any(|outer| outer.kind() == "class_definition")
            && place.lineage().all(|outer| !matches!(outer.kind(), "function_definition" | "lambda")),
    }
}

/// The line of `def f(): return x` runs when `f` is only defined, and that of `if a: b` whatever `a` is.
fn starts_its_line(span: Span, text: &str) -> bool {
    let before = &text[..span.start as usize];
    before.trim_end_matches([' ', '\t', '\x0c']).chars().next_back().is_none_or(|last| last == '\n')
}

/// Whether the node's parent can be evaluated without it.
fn may_be_passed_over(node: Node) -> bool {
    let Some(parent) = node.parent() else { return false };
    let position = || parent.parts().take_while(|part| part.id() != node.id()).count();
    match parent.kind() {
        "conditional_expression" => position() != 1,
        "boolean_operator" | "assert_statement" => position() > 0,
        "comparison_operator" => position() > 1,
        "lambda" => node.field_name() == "body",
        // Only the iterable of the first `for` is evaluated at once.
        "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression" => {
            position() != 1
        }
        "for_in_clause" | "for_statement" => node.field_name() == "left",
        "case_clause" | "type_alias_statement" => true,
        _ => node.kind() == "type",
    }
}

fn is_assertion(node: Node, text: &str) -> bool {
    let callee = node.field("function").filter(|_| node.kind() == "call");
    let name = callee.map(|callee| callee.field("attribute").unwrap_or(callee).text(text));
    node.kind() == "assert_statement"
        || name.is_some_and(|name| {
            ["assert", "failIf", "failUnless"].iter().any(|start| name.starts_with(start))
                || matches!(name, "fail" | "raises" | "warns" | "eq_" | "ok_")
        })
}

pub(crate) fn count_tests(document: &Document) -> (usize, usize) {
    let (text, root) = (document.text(), document.tree().root());
    let is_test = |node: &Node| {
        node.kind() == "function_definition"
            && node.field("name").is_some_and(|name| name.text(text).starts_with("test"))
    };
    (root.subtree().filter(is_test).count(), root.subtree().filter(|node| is_assertion(*node, text)).count())
}

/// Of the operands that an assertion compares, those that call nothing are what it expects.
/// If all call something, the last is.
pub(crate) fn touches_expected_value(document: &Document, span: Span) -> bool {
    let place = document.tree().node_at(span.start.saturating_sub(u32::from(span.is_empty())));
    let also = document.tree().node_at(span.start);
    let Some(assertion) =
        place.lineage().chain(also.lineage()).find(|node| is_assertion(*node, document.text()))
    else {
        return false;
    };
    let arguments: Vec<Node> = assertion.field("arguments").unwrap_or(assertion).parts().collect();
    let tested = arguments.first().and_then(|first| {
        let mut inner = std::iter::successors(Some(*first), |node| {
            node.parts().next().filter(|_| matches!(node.kind(), "parenthesized_expression" | "not_operator"))
        });
        inner.find(|node| node.kind() == "comparison_operator")
    });
    let operands: Vec<Node> = match tested {
        Some(comparison) => comparison.parts().collect(),
        None if assertion.kind() == "call" => arguments.into_iter().take(2).collect(),
        None => Vec::new(),
    };
    if operands.len() < 2 {
        return false;
    }
    let is_inert = |operand: &&Node| operand.subtree().all(|node| node.kind() != "call");
    let inert: Vec<&Node> = operands.iter().filter(is_inert).collect();
    let expected = if inert.is_empty() { operands.last().into_iter().collect() } else { inert };
    expected.iter().any(|operand| operand.span().overlaps(span) || operand.span().contains(span))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language;

    fn is_conclusive(text: &str) -> bool {
        let start = text.find("HERE").unwrap() as u32;
        evidence(&Document::new(text.into(), Language::Python, None), Span::new(start, start + 4))
            .is_conclusive
    }

    #[test]
    fn a_line_shows_that_an_expression_was_evaluated_only_if_nothing_can_pass_over_it() {
        let shown = [
            "x = f(a, HERE)",
            "x = a if HERE else b",
            "x = HERE or b",
            "x = a < HERE < b",
            "x = [a for a in HERE]",
            "x = lambda a=HERE: a",
            "assert HERE, a",
            "if HERE: a",
            "def f(a=HERE):\n    pass",
            "try:\n    a\nexcept HERE:\n    b",
        ];
        let not_shown = [
            "x = HERE if a else b",
            "x = a if b else f(HERE)",
            "x = a and HERE",
            "x = a < b < HERE",
            "x = [HERE for a in b]",
            "x = {a: HERE for a in b}",
            "x = f(a for a in b if HERE)",
            "x = [a for a in b for c in HERE]",
            "x = lambda: HERE",
            "x: HERE = 1",
            "assert a, HERE",
            "if a: HERE",
            "a; HERE",
            "def f(): return HERE",
            "def f(a=HERE): pass",
            "try:\n    a\nexcept HERE: b",
            "match a:\n    case 1 if HERE:\n        b",
        ];
        let bare = Document::new("try:\n    a\nexcept: b".into(), Language::Python, None);
        assert!(evidence(&bare, Span::new(11, 17)).is_conclusive);
        shown.iter().for_each(|text| assert!(is_conclusive(text), "{text}"));
        not_shown.iter().for_each(|text| assert!(!is_conclusive(text), "{text}"));
    }
}
