//! Which lines prove that a place in JavaScript was evaluated.
//!
//! The test driver counts a line only if every token on it ran, as far as V8's counts of functions and branches
//! show, and never a line of a statement that an exception cut short. So a place's own tokens prove it, except
//! where code is skipped without V8 counting a branch.

use recoat_model::Span;

use super::is_function;
use crate::{Evidence, Node, Tree};

pub(crate) fn evidence(tree: &Tree, span: Span) -> Evidence {
    let is_function_body = |node: Node| node.field_name() == "body" && node.parent().is_some_and(is_function);
    let is_unit = |node: &Node| is_statement(*node) || is_function(*node) || is_function_body(*node);
    // A change to a whole function expression is a change to the statement that holds it.
    let holds = |node: &Node| {
        is_statement(*node) || (node.span().contains(span) && node.span() != span) || !is_function(*node)
    };
    let Some(node) = tree.node_at(span.start).lineage().filter(holds).find(is_unit) else {
        return Evidence::of_whole(tree.root().span());
    };
    let body =
        node.field("body").or(node.field("consequence")).filter(|_| is_statement(node) || is_function(node));
    let statement = body.map_or(node.span(), |body| Span::new(node.span().start, body.span().start));
    let proof = proof(tree, span);
    Evidence {
        statement,
        proof: proof.unwrap_or(statement),
        is_conclusive: proof.is_some(),
        function: enclosing_function(node).map_or(statement, Node::span),
        // A field that is not static waits for an instance, as a function waits for a call.
        is_in_class_body: node.lineage().any(|outer| outer.kind() == "class_body")
            && !node
                .lineage()
                .any(|outer| is_function(outer) || (is_field(outer) && !has_token(outer, &["static"]))),
    }
}

fn is_statement(node: Node) -> bool {
    let kind = node.kind();
    kind.ends_with("_statement") || kind.ends_with("_declaration") || is_field(node)
}

fn is_field(node: Node) -> bool {
    node.kind().ends_with("field_definition")
}

fn enclosing_function(node: Node) -> Option<Node> {
    node.lineage().find(|node| is_function(*node))
}

fn has_token(node: Node, kinds: &[&str]) -> bool {
    node.children().any(|child| kinds.contains(&child.kind()))
}

/// Code that a compiler drops or moves, so that its lines say nothing of it.
fn leaves_no_trace(node: Node) -> bool {
    let is_cast = node.parent().is_some_and(|parent| {
        matches!(parent.kind(), "as_expression" | "satisfies_expression")
            && parent.parts().next() != Some(node)
    });
    is_cast
        || matches!(
            node.kind(),
            "comment"
                | "jsx_text"
                | "jsx_closing_element"
                | "type_annotation"
                | "type_arguments"
                | "type_parameters"
        )
}

/// The names and literals of a node that overlap a span, in order. Punctuation may have no token once compiled.
fn words<'a>(node: Node<'a>, span: Span) -> impl Iterator<Item = Node<'a>> {
    let mut dropped_until = 0;
    node.subtree().take_while(move |inner| inner.span().start < span.end).filter(move |inner| {
        if inner.span().end <= span.start || inner.span().start < dropped_until {
            return false;
        }
        if leaves_no_trace(*inner) {
            dropped_until = inner.span().end;
            return false;
        }
        inner.is_named() && inner.parts().next().is_none()
    })
}

/// The node and the span whose words stand for a place. A place without words borrows those of its neighbour.
fn anchor(tree: &Tree, span: Span) -> (Node<'_>, Span) {
    let span = Span::new(span.start, span.end.max(span.start + 1));
    let start = tree.node_at(span.start);
    if let Some(holder) = start.lineage().filter(|node| leaves_no_trace(*node)).last().and_then(Node::parent)
        && start.kind() != "comment"
    {
        return (holder, holder.span());
    }
    let around =
        start.lineage().find(|node| node.is_named() && node.span().contains(span) && !leaves_no_trace(*node));
    let around = around.unwrap_or(tree.root());
    if words(around, span).next().is_some() {
        return (around, span);
    }
    let parts = || around.parts().filter(|part| !leaves_no_trace(*part));
    let neighbour = parts().find(|part| part.span().end > span.start).or(parts().last()).unwrap_or(around);
    (neighbour, neighbour.span())
}

/// From the first word to the start of the last. A line beyond those may hold only the code that follows.
fn extent(first: Node, last: Node) -> Span {
    Span::new(first.span().start, last.span().start + 1)
}

/// A span of which any one line having run shows that the place was evaluated, if there is one.
fn proof(tree: &Tree, span: Span) -> Option<Span> {
    let (node, span) = anchor(tree, span);
    let first = words(node, span).next()?;
    let statement = first.lineage().find(|node| is_statement(*node));
    if let Some(import) = statement.filter(|statement| statement.field("source").is_some()) {
        return Some(import.span());
    }
    let function = enclosing_function(first);
    let condition = condition(first)?;
    if let Some(body) = function.and_then(|function| function.field("body")).filter(|body| !body.holds(first))
    {
        // A call evaluates the signature, but not always a default in it.
        if first.lineage().take_while(|node| !is_function(*node)).any(is_default) {
            return None;
        }
        let inner = || words(body, body.span());
        return Some(extent(inner().next().unwrap_or(body), inner().last().unwrap_or(body)));
    }

    let unit =
        |node: Node<'_>| node.lineage().find(|node| is_statement(*node) || is_function(*node)).map(Node::id);
    let own = unit(first);
    let last = words(node, span).take_while(|word| unit(*word) == own).last()?;
    let waits = |within: Node, span: Span| {
        let is_wait = |inner: &Node| matches!(inner.kind(), "await_expression" | "yield_expression");
        within.subtree().filter(is_wait).any(|wait| span.contains(wait.span()) && unit(wait) == own)
    };
    match condition {
        Condition::Chain { link, chain } => (!waits(chain, chain.span())).then(|| extent(link, link)),
        // What is awaited may never come, so only the next statement shows that this one went on.
        Condition::Unconditional if waits(node, span) => {
            let statement = statement.filter(|statement| Some(statement.id()) == own)?;
            let block =
                statement.parent().filter(|block| matches!(block.kind(), "statement_block" | "program"))?;
            let next = block.parts().find(|part| part.span().start >= statement.span().end)?;
            let is_plain =
                ["expression_statement", "return_statement", "lexical_declaration"].contains(&next.kind());
            let is_straight = !statement.kind().starts_with("if") && statement.field("body").is_none();
            let word = words(next, next.span()).next().filter(|word| unit(*word) == Some(next.id()))?;
            (is_plain && is_straight).then(|| extent(word, word))
        }
        Condition::Arm if waits(node, span) => None,
        Condition::Unconditional | Condition::Arm => Some(extent(first, last)),
    }
}

/// What decides whether a word is evaluated once its statement has begun.
enum Condition<'a> {
    Unconditional,
    /// It is in an operand that V8 counts by itself.
    Arm,
    /// It follows a `?.`, of which V8 counts only the link that comes right after.
    Chain {
        link: Node<'a>,
        chain: Node<'a>,
    },
}

/// `None` if the word can be skipped without any count showing it.
fn condition(word: Node) -> Option<Condition> {
    let mut condition = Condition::Unconditional;
    let mut is_counted = false;
    for node in word.lineage() {
        let Some(parent) = node.parent() else { break };
        if parent.kind() == "ERROR" || (is_field(node) && is_between_other_fields(node, parent)) {
            return None;
        }
        if is_function(parent) {
            // A generator's call is counted, though its body only starts with the first `next()`.
            let is_lazy = has_token(parent, &["*"]) && node.field_name() == "body";
            return (!is_lazy || is_counted || follows_count(word, node)).then_some(condition);
        }
        if is_counted {
            continue;
        }
        if is_skipped_unseen(node, parent) {
            return None;
        }
        if is_arm(node, parent) {
            (condition, is_counted) = (Condition::Arm, true);
        } else if let Some(link) = optional_link(node, parent) {
            (condition, is_counted) = (Condition::Chain { link, chain: parent }, true);
        } else {
            is_counted = is_branch(node, parent);
        }
    }
    Some(condition)
}

fn is_arm(node: Node, parent: Node) -> bool {
    match (parent.kind(), node.field_name()) {
        ("ternary_expression", "consequence" | "alternative") => true,
        ("binary_expression", "right") => has_token(parent, &["&&", "||", "??"]),
        _ => false,
    }
}

fn is_branch(node: Node, parent: Node) -> bool {
    matches!(
        (parent.kind(), node.field_name()),
        ("if_statement", "consequence" | "alternative")
            | ("for_statement" | "for_in_statement" | "while_statement" | "do_statement", "body")
            | ("switch_case" | "switch_default", "body")
            | ("try_statement", "handler" | "finalizer")
    )
}

fn is_default(node: Node) -> bool {
    matches!(
        (node.parent().map_or("", Node::kind), node.field_name()),
        ("assignment_pattern" | "object_assignment_pattern", "right")
            | ("required_parameter" | "optional_parameter", "value")
    )
}

fn is_skipped_unseen(node: Node, parent: Node) -> bool {
    match (parent.kind(), node.field_name()) {
        ("for_statement", "increment") | ("for_in_statement", "left") | ("do_statement", "condition") => true,
        ("augmented_assignment_expression", "right") => has_token(parent, &["&&=", "||=", "??="]),
        ("switch_case", "value") => can_be_fallen_into(parent),
        _ => is_default(node),
    }
}

/// V8 counts how often a case is entered, which the one above it can do without its label being evaluated.
fn can_be_fallen_into(case: Node) -> bool {
    let above = case.parent().and_then(|cases| cases.parts().take_while(|other| *other != case).last());
    above.is_some_and(|above| {
        let mut ends = std::iter::successors(above.parts().last(), |end| {
            end.parts().last().filter(|_| end.kind() == "statement_block")
        });
        let jumps = ["break_statement", "return_statement", "throw_statement", "continue_statement"];
        !ends.any(|end| jumps.contains(&end.kind()))
    })
}

/// V8 has one range for a class's static fields and one for the others, and each covers all that lies between.
fn is_between_other_fields(field: Node, class: Node) -> bool {
    let is_static = |member: Node| has_token(member, &["static"]);
    let is_other = |member: &Node| {
        (is_field(*member) || member.kind() == "class_static_block") && is_static(*member) != is_static(field)
    };
    let starts = || class.parts().filter(is_other).map(|member| member.span().start);
    starts().any(|start| start < field.span().start) && starts().any(|start| start > field.span().start)
}

/// What comes right after the last `?.` that can skip this part of a chain.
fn optional_link<'a>(node: Node<'a>, parent: Node<'a>) -> Option<Node<'a>> {
    let inner = |link: &Node<'a>| match link.kind() {
        "member_expression" | "subscript_expression" | "call_expression" | "non_null_expression" => {
            link.parts().next()
        }
        _ => None,
    };
    inner(&parent).filter(|head| *head != node)?;
    std::iter::successors(Some(parent), inner).find_map(|link| {
        link.children().skip_while(|child| !matches!(child.kind(), "optional_chain" | "?.")).nth(1)
    })
}

/// Whether V8 starts a new count between the start of a body and a word in it.
fn follows_count(word: Node, body: Node) -> bool {
    let mut earlier = body.parts().take_while(|statement| !statement.holds(word));
    earlier.any(|statement| match statement.kind() {
        "expression_statement" => {
            statement.parts().next().is_some_and(|only| only.kind() == "yield_expression")
        }
        kind => ["if_statement", "for_statement", "for_in_statement", "while_statement"].contains(&kind),
    })
}
