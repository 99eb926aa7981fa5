use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str, Type, remove_items};

use crate::regex;

rule! {
    /// Finds unknown escapes in patterns and replacements, and `re.LOCALE` with a pattern that is text.
    ///
    /// `re` refuses them since Python 3.6, or 3.7 for replacements. Before, `\e` in a pattern matched `e`, and in a
    /// replacement it stayed as it was. An octal number above `\377` lost its highest bit. The fixes keep that meaning.
    ///
    /// ```python
    /// import re
    ///
    /// loose = re.sub(r"\ +\e", r"\s+", text, flags=re.I | re.L)
    /// ```
    ///
    /// ```python
    /// import re
    ///
    /// loose = re.sub(r"\ +e", r"\\s+", text, flags=re.I)
    /// ```
    id: "regex-errors",
    risk: "Without `re.LOCALE`, `\\w` and case follow Unicode. An unknown escape may have been a mistake all along.",
    severity: Severity::Error,
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["re", "sub", "subn"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Vec<Finding> {
    let Some(call) = Call::cast(node) else { return Vec::new() };
    let function = regex::function(call);
    let compiled = || {
        call.method()
            .filter(|it| it.name.text().starts_with("sub"))
            .and_then(|it| regex::compilation(it.receiver))
    };
    let template = match function {
        Some("sub" | "subn") => call.argument(1, "repl"),
        None => compiled().and_then(|_| call.argument(0, "repl")),
        _ => None,
    };
    let pattern = function.and_then(|_| call.argument(0, "pattern"));
    let mut findings: Vec<Finding> = [(pattern, false), (template, true)]
        .into_iter()
        .filter_map(|(it, is_template)| escapes(it?, is_template))
        .collect();
    findings.extend(pattern.and_then(|pattern| locale(call, pattern)));
    findings
}

fn escapes(argument: Node, is_template: bool) -> Option<Finding> {
    let literals = regex::literals(argument)?;
    let (place, fix) = mend_escapes(Fix::safe("Spell out the old meaning"), &literals, is_template)?;
    // A variable's literal is reported for its first use only.
    let variable = argument.of_kind("identifier").and_then(Node::binding);
    let is_for_re =
        |it: &&Node| Call::of_argument(**it).is_some_and(|(call, _)| regex::function(call).is_some());
    if variable.and_then(|it| it.uses.iter().find(is_for_re)).is_some_and(|first| *first != argument) {
        return None;
    }
    Some(
        Finding::new(place, format!("`re` knows no escape `{}`", argument.file().slice(place)))
            .fix(fix.required()),
    )
}

/// The first bad escape, and the fix with edits for all of them.
pub fn mend_escapes(fix: Fix, literals: &[Str], is_template: bool) -> Option<(Span, Fix)> {
    let bad = regex::bad_escapes(literals, is_template);
    let mend = |fix: Fix, token: &regex::Token| {
        if let Some(digit) = token.letter.to_digit(8) {
            return fix.replace(Span::new(token.span.end - 3, token.span.end - 2), (digit - 4).to_string());
        }
        let is_raw = literals
            .iter()
            .any(|it| it.is_raw() && (it.node.start()..it.node.end()).contains(&token.span.start));
        let backslash = match (is_template, is_raw) {
            (false, _) => "",
            (true, true) => r"\\",
            (true, false) => r"\\\\",
        };
        fix.replace(Span::new(token.span.start, token.span.end - 1), backslash)
    };
    Some((bad.first()?.span, bad.iter().fold(fix, mend)))
}

fn locale(call: Call, pattern: Node) -> Option<Finding> {
    let kind = Type::of(pattern);
    if kind == Some(Type::Bytes) || (kind.is_none() && !pattern.file().is_python2()) {
        return None;
    }
    let (file, fix) = (pattern.file(), Fix::risky("Drop the locale flag").required());
    let finding = |place: Span| Finding::new(place, "only a pattern of bytes can follow the locale");
    let groups = regex::literals(pattern).map(|all| regex::flag_groups(&all)).unwrap_or_default();
    if let Some(group) = groups.into_iter().find(|it| file.slice(*it).contains('L')) {
        return Some(
            finding(group).fix(fix.replace(group, file.slice(group).replace('L', "").replace("(?)", ""))),
        );
    }
    let is_flag = |name: &Node| name.means("re.L") || name.means("re.LOCALE");
    let flag = call.arguments().into_iter().skip(1).flat_map(Node::subtree).find(is_flag)?;
    let parent = flag.parent()?;
    let argument = flag.fills("keyword_argument", "value").unwrap_or(flag);
    let fix = match parent.kind() {
        "binary_operator" => {
            remove_items(fix, &parent.parts().collect::<Vec<_>>(), &[flag]).filter(|_| !parent.has_comment())
        }
        _ if call.arguments().last() == Some(&argument) => remove_items(fix, &call.arguments(), &[argument]),
        _ => Some(fix.replace(flag, "0")),
    };
    let unused = import("re").name(flag.text());
    Some(
        finding(flag.span())
            .fixes(fix.map(|fix| if flag.is("identifier") { fix.drop_import(unused) } else { fix })),
    )
}
