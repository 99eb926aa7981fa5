//! Puts code inside a `with`, and tells which statements write.

use recoat_sdk::python::indent_unit;
use recoat_upgrades::prelude::*;

use crate::objects::{SQL, WRITES};

/// Puts the statements from `first` to `last` under a header such as `with engine.begin() as connection`.
pub fn enclose(fix: Fix, first: Node, last: Node, header: impl Into<Code>) -> Option<Fix> {
    let indent = first.indent()?;
    let deeper = format!("{indent}{}", indent_unit(first));
    Some(bodies::reindent(
        fix.insert_before(first, code![header, ":\n", deeper.as_str()]),
        first,
        last,
        indent,
        &deeper,
    ))
}

/// Whether a statement changes the database. `None` if the code does not show it.
pub fn writes(statement: Node) -> Option<bool> {
    let is_read = SQL.may_be(statement, &["Select", "CompoundSelect"]) == Some(true);
    if is_read || SQL.may_be(statement, &WRITES) == Some(true) {
        return Some(!is_read);
    }
    let written = statement.binding().and_then(Binding::value).unwrap_or(statement);
    let mut calls = std::iter::successors(Method::cast(written), |method| Method::cast(method.receiver));
    let by_method = calls.find_map(|method| match method.name.text() {
        "insert" | "update" | "delete" => Some(true),
        "select" => Some(false),
        _ => None,
    });
    let by_text = || {
        let text = written.subtree().find_map(Str::cast)?.body();
        let verb = text
            .trim_start_matches(|letter: char| !letter.is_alphabetic())
            .split_whitespace()
            .next()?
            .to_lowercase();
        let is_write =
            ["alter", "create", "delete", "drop", "grant", "insert", "replace", "truncate", "update"]
                .contains(&verb.as_str());
        (is_write || verb == "select").then_some(is_write)
    };
    by_method.or_else(by_text)
}
