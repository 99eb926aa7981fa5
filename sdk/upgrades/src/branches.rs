//! Removes the branches of an `if` whose condition has become a constant.

use recoat_sdk::prelude::*;
use recoat_sdk::python::remove_statement;

use crate::bodies;

/// Puts `True` or `False` in the place of a flag, or settles the `if` that asks only about it.
pub fn replace_flag(usage: Node, value: bool) -> Fix {
    let negation = usage.parent().filter(|outer| outer.is("not_operator"));
    let statement = negation.unwrap_or(usage).fills("if_statement", "condition");
    let truth = value != negation.is_some();
    let settled = statement
        .and_then(|statement| keep_live(Fix::safe("Keep only the branch that runs"), statement, truth));
    let constant = if value { "True" } else { "False" };
    settled.unwrap_or_else(|| Fix::safe(format!("Use `{constant}`")).replace(usage, constant))
}

/// `None` if a comment would be lost, or a branch shares its line with its header.
pub fn keep_live(fix: Fix, statement: Node, truth: bool) -> Option<Fix> {
    match (truth, statement.field("alternative")) {
        (true, _) => keep_only(fix, statement, statement),
        (false, None) => (!statement.has_comment()).then(|| remove_statement(fix, statement)),
        (false, Some(next)) if next.is("elif_clause") => {
            let dead = Span::new(statement.start(), next.start() + "el".len() as u32);
            (!has_comment(statement, dead)).then(|| fix.delete(dead))
        }
        (false, Some(otherwise)) => keep_only(fix, statement, otherwise),
    }
}

fn has_comment(statement: Node, span: Span) -> bool {
    statement
        .subtree()
        .any(|node| node.is("comment") && span.start <= node.start() && node.start() < span.end)
}

fn keep_only(fix: Fix, statement: Node, branch: Node) -> Option<Fix> {
    let (block, file) = (branch.child("block")?, statement.file());
    let (outer, inner) = (statement.indent()?, block.parts().next()?.indent()?);
    let after_header = bodies::line_end(branch.child(":")?).end;
    // The branch may begin with a comment, which is not part of its block.
    let first = branch.subtree().find(|node| node.start() > after_header)?;
    let last = block.subtree().rfind(|node| node.children().next().is_none())?;
    let head = Span::new(statement.start(), first.start());
    let tail = Span::new(bodies::line_end(last).end, file.line_at(statement.end()).end);
    if has_comment(statement, head) || has_comment(statement, tail) {
        return None;
    }
    Some(bodies::reindent(fix.delete(head).delete(tail), first, last, inner, outer))
}
