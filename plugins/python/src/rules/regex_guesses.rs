use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str};

use super::regex_errors::mend_escapes;
use crate::regex;

rule! {
    /// Guesses at regular expressions that relied on how `re` behaved before Python 3.7.
    ///
    /// `split` used to ignore empty matches, and `sub` those right after another match. Unknown escapes used to pass,
    /// also in a pattern that is far from any call of `re`, and in a replacement that is computed.
    ///
    /// ```python
    /// import re
    ///
    /// words = re.split(r"[\s,]*", line)
    /// ```
    ///
    /// ```python
    /// import re
    ///
    /// words = re.split(r"[\s,]+", line)
    /// ```
    id: "regex-guesses",
    risk: "A replacement that is taken literally no longer expands references to groups.",
    kinds: &["call", "string"],
    words: &["re"],
    on_failure: true,
}

fn check(node: Node) -> Option<Finding> {
    if let Some(literal) = Str::cast(node).filter(|it| it.is_raw() && !it.is_formatted()) {
        let is_docstring = node.parent().is_some_and(|it| it.is("expression_statement"));
        let (place, fix) = mend_escapes(Fix::speculative("Spell out the old meaning"), &[literal], false)
            .filter(|_| !is_docstring)?;
        return Some(
            Finding::new(place, "`re` would refuse this escape")
                .fix(fix.symptoms(&["bad escape", "octal escape value"])),
        );
    }
    let call = Call::cast(node)?;
    let name = call.callee.field("attribute").unwrap_or(call.callee).text();
    if !matches!(name, "split" | "sub" | "subn") {
        return None;
    }
    let is_function = regex::function(call).is_some();
    let source = if is_function { Some(call) } else { regex::compilation(call.method()?.receiver) };
    let pattern = source.and_then(|it| regex::literals(it.argument(0, "pattern")?));
    let template = call.argument(usize::from(is_function), "repl").filter(|_| name != "split");
    let fixes: Vec<Fix> =
        pattern.and_then(|it| never_empty(&it)).into_iter().chain(template.and_then(literally)).collect();
    (!fixes.is_empty()).then(|| Finding::new(node, format!("`{name}` changed in Python 3.7")).fixes(fixes))
}

/// For a pattern that is one repeated thing, in a group or not.
fn never_empty(literals: &[Str]) -> Option<Fix> {
    let tokens = regex::tokens(literals);
    let is = |token: &regex::Token, letters: &str| !token.is_escape && letters.contains(token.letter);
    let outer: Vec<_> = tokens.iter().filter(|it| !it.is_in_class && !is(it, "()^$")).collect();
    let [_, star] = outer[..] else { return None };
    is(star, "*").then(|| {
        Fix::speculative("Match at least once").replace(star.span, "+").symptoms(&["AssertionError"])
    })
}

fn literally(template: Node) -> Option<Fix> {
    let is_function =
        template.binding().and_then(Binding::value).is_some_and(|it| it.is("function_definition"));
    let fix = Fix::speculative("Take the replacement literally").insert_before(template, "lambda _: ");
    (!is_function && !template.is("lambda") && Str::all(template).is_none())
        .then(|| fix.symptoms(&["bad escape"]))
}
