use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call, Precedence};

use crate::inputs::checks_input;

rule! {
    /// Finds `assert` statements that check a public function's arguments or the program's input.
    ///
    /// `python -O` removes every `assert`, and with it the check. That is fine for an invariant, which
    /// holds whatever the caller does, and dangerous for validation or access control. Tests are not
    /// reported, nor are assertions about an object's own state, a computed result or a private function's
    /// arguments, unless they control access. Nor is `x is not None` or `isinstance(x, C)`, which only narrows a
    /// type, unless it is about the program's input, or has a message for an argument with no annotation.
    ///
    /// ```python
    /// def withdraw(account, amount):
    ///     assert amount > 0, "amount must be positive"
    ///     account.balance -= amount
    /// ```
    ///
    /// ```python
    /// def withdraw(account, amount):
    ///     if not amount > 0:
    ///         raise AssertionError("amount must be positive")
    ///     account.balance -= amount
    /// ```
    ///
    /// The fix keeps `AssertionError`, which callers may catch. Its speculative alternative raises
    /// `ValueError` or `TypeError`, and is kept only if a failing test wants that.
    id: "assert-validation",
    known_as: &["S101", "B101"],
    risk: "Under `python -O` the check now runs, so input that used to slip through raises.",
    languages: &["python"],
    kinds: &["assert_statement"],
    words: &["assert"],
    local: true,
    anchored: true,
    applies: |file| !file.is_test(),
}

fn check(statement: Node) -> Option<Finding> {
    if names_last_case(statement) || statement.ancestors().any(is_for_checking) {
        return None;
    }
    let condition =
        statement.parts().next().filter(|condition| checks_input(*condition, condition.next_part()))?;
    let finding = Finding::new(statement, "`python -O` removes this check");
    if condition.is("tuple") {
        return Some(finding.advice("a tuple is always true, so it never fails; raise an exception instead"));
    }
    let is_type_check = Call::cast(condition.unwrapped())
        .is_some_and(|call| matches!(call.callee.builtin(), Some("isinstance" | "issubclass" | "callable")));
    let specific = if is_type_check { "TypeError" } else { "ValueError" };
    Some(
        finding
            .advice(format!("raise `{specific}` or an exception of your own"))
            .fixes(raise(statement, "AssertionError", Grade::Risky))
            .fixes(
                raise(statement, specific, Grade::Speculative).map(|fix| fix.symptoms(&["AssertionError"])),
            ),
    )
}

/// Whether this is `if __debug__:`, or a test or assertion function outside the test files.
fn is_for_checking(outer: Node) -> bool {
    match outer.kind() {
        "if_statement" => outer.field("condition").is_some_and(|condition| condition.text() == "__debug__"),
        "function_definition" => outer.field("name").is_some_and(|name| {
            let name = name.text().trim_start_matches('_');
            name == "test" || name.starts_with("test_") || name.starts_with("assert")
        }),
        _ => false,
    }
}

/// Whether the statement opens an `else`, where it says which case is left.
fn names_last_case(statement: Node) -> bool {
    statement.previous_part().is_none()
        && statement.parent().and_then(|block| block.fills("else_clause", "body")).is_some()
}

/// `None` if the statement shares a line, where an `if` cannot stand.
fn raise(statement: Node, class: &str, grade: Grade) -> Option<Fix> {
    let (file, indent) = (statement.file(), statement.indent()?);
    let rest = file.slice(Span::new(statement.end(), file.line_at(statement.end()).end)).trim_start();
    let (condition, message) = match statement.parts().collect::<Vec<_>>()[..] {
        _ if statement.has_error() || !(rest.is_empty() || rest.starts_with('#')) => return None,
        [condition] => (condition, None),
        [condition, message] => (condition, Some(message)),
        _ => return None,
    };
    let (fix, test, close) = negate(Fix::new(grade, format!("Raise `{class}`")), statement, condition);
    let unit = python::indent_unit(statement);
    let raise = code![close, ":\n", indent, unit, "raise ", builtin(class)];
    let Some(message) = message else {
        return Some(fix.replace(Span::new(test.end(), condition.end()), raise));
    };
    let between = Span::new(test.end(), message.start());
    let fix = indent_later_lines(fix, message, unit);
    let own_line = message.indent().filter(|_| message.text().contains('\n'));
    Some(
        if message.is("parenthesized_expression") && !message.unwrapped().is("yield") && own_line.is_none() {
            fix.replace(between, raise)
        } else if let Some(hanging) = own_line {
            fix.replace(between, code![raise, "(\n", hanging, unit])
                .insert_after(message, code!["\n", indent, unit, ")"])
        } else {
            fix.replace(between, raise.then("(")).insert_after(message, ")")
        },
    )
}

/// Moves each line of the message but its first in by one level, unless the line starts inside a string.
fn indent_later_lines(fix: Fix, message: Node, unit: &str) -> Fix {
    let file = message.file();
    let strings: Vec<Node> = message.subtree().filter(|node| node.is("string")).collect();
    let starts = message.text().match_indices('\n').map(|(offset, _)| message.start() + offset as u32 + 1);
    let can_move = |start: &u32| {
        !file.slice(file.line_at(*start)).trim().is_empty()
            && !strings.iter().any(|string| string.start() < *start && *start < string.end())
    };
    starts.filter(can_move).fold(fix, |fix, start| fix.insert_before(Span::at(start), unit))
}

/// Turns `assert condition` into `if` and its opposite. Returns the part of the condition that is
/// kept, and what must follow it.
fn negate(fix: Fix, statement: Node, condition: Node) -> (Fix, Node, &'static str) {
    let test = if condition.text().contains('\n') { condition } else { condition.unwrapped() };
    let up_to = |node: Node| Span::new(statement.start(), node.start());
    if let Some(argument) = test.of_kind("not_operator").and_then(|it| it.field("argument")) {
        return (fix.replace(up_to(argument), "if "), test, "");
    }
    // `a < b` and `a >= b` can both be false, so only these have an opposite.
    let opposites = [("==", "!="), ("is", "is not"), ("in", "not in")];
    let opposite = |operator: Node| {
        let both_ways = opposites.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
        both_ways.into_iter().find(|(from, _)| *from == operator.text()).map(|(_, to)| (operator, to))
    };
    let comparison = test.of_kind("comparison_operator").filter(|it| it.parts().count() == 2);
    match comparison.and_then(|it| opposite(it.field("operators")?)) {
        Some((operator, opposite)) => (fix.replace(up_to(test), "if ").replace(operator, opposite), test, ""),
        None if Precedence::of(test) < Precedence::Not => (fix.replace(up_to(test), "if not ("), test, ")"),
        None => (fix.replace(up_to(test), "if not "), test, ""),
    }
}
