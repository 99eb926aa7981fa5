use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str};

use super::escapes::{cook, escapes, is_text};

rule! {
    /// Finds raw Unicode literals, whose prefix and `\u` escapes Python 3 lacks.
    ///
    /// Python 2 reads `\u` and `\U` even in a raw Unicode literal, so one that has them stops being raw.
    /// A pattern that goes straight to `re` stays raw, because `re` now reads those escapes itself.
    ///
    /// ```python2
    /// word = ur"\w+"
    /// price = ur"\d+ \u20ac"
    /// ```
    ///
    /// ```python
    /// word = r"\w+"
    /// price = u"\\d+ \u20ac"
    /// ```
    ///
    /// A plain `u` prefix is valid in Python 3. It stays, as the record of which strings were text.
    id: "raw-unicode",
    risk: "None: the string has the same characters, or matches the same ones.",
    severity: Severity::Error,
    kinds: &["string"],
    triggers: &["ur'", "ur\"", "uR'", "uR\"", "Ur'", "Ur\"", "UR'", "UR\"", "unicode_literals"],
    dialects: &["python2"],
}

fn check(node: Node) -> Option<Finding> {
    let literal = Str::cast(node).filter(|it| it.is_raw() && is_text(*it))?;
    let has_escapes = escapes(literal).iter().any(|(_, rest)| rest.starts_with(['u', 'U']));
    let fix = Fix::safe("Respell the literal").required();
    if has_escapes && !is_pattern(node) {
        let prefix = if literal.is_unicode() { "u" } else { "" };
        let fix = cook(fix.replace(literal.prefix_span(), prefix), literal, &['u', 'U']);
        return Some(Finding::new(node, "Python 3 does not read `\\u` in a raw string").fix(fix));
    }
    let fix = fix.replace(literal.prefix_span(), "r");
    literal.is_unicode().then(|| Finding::new(node, "Python 3 has no `ur` prefix").fix(fix))
}

fn is_pattern(literal: Node) -> bool {
    let whole = literal.parent().filter(|it| it.is("concatenated_string")).unwrap_or(literal);
    Call::of_argument(whole.wrapped()).is_some_and(|(call, index)| {
        index == 0
            && call.callee.qualified().is_some_and(|name| name.starts_with("re.") && name != "re.escape")
    })
}
