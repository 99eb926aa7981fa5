use recoat_sdk::prelude::*;
use recoat_sdk::python::Str;

use super::escapes::{escapes, is_text};

rule! {
    /// Finds `\u`, `\U` and `\N` in plain strings, where only Python 3 reads them as escapes.
    ///
    /// A malformed one is a syntax error there, and a well-formed one silently becomes another character.
    ///
    /// ```python2
    /// home = "C:\Users"
    /// ```
    ///
    /// ```python
    /// home = "C:\\Users"
    /// ```
    ///
    /// A file with no Python 2 syntax and no `u` prefix may have been ported already. There, the fix for a
    /// well-formed escape is only speculative.
    id: "string-escape",
    risk: "In a half-ported file, the escape may be meant as Python 3 reads it.",
    severity: Severity::Error,
    kinds: &["string"],
    triggers: &["\\u", "\\U", "\\N"],
    dialects: &["python2"],
}

fn check(node: Node) -> Option<Finding> {
    let literal = Str::cast(node).filter(|it| !it.is_raw() && !it.is_bytes() && !it.is_formatted())?;
    let mut found = escapes(literal);
    found.retain(|(_, rest)| rest.starts_with(['u', 'U', 'N']));
    if found.is_empty() || is_text(literal) {
        return None;
    }
    let file = node.file();
    let is_unported = found.iter().any(|(_, rest)| !is_well_formed(rest))
        || file.is_plainly_python2()
        || file.root().subtree().filter_map(Str::cast).any(Str::is_unicode);
    let (grade, severity) =
        if is_unported { (Grade::Safe, Severity::Error) } else { (Grade::Speculative, Severity::Warning) };
    let fix = Fix::new(grade, "Escape the backslash").required_if(is_unported);
    let fix = found.iter().fold(fix, |fix, (at, _)| fix.replace(Span::at(*at), "\\"));
    let message = format!("Python 3 reads `\\{}` as an escape, and Python 2 does not", &found[0].1[..1]);
    Some(Finding::new(node, message).severity(severity).fix(fix))
}

fn is_well_formed(escape: &str) -> bool {
    let is_code_point = |length: usize| {
        let digits = escape.get(1..=length).filter(|it| it.bytes().all(|it| it.is_ascii_hexdigit()));
        digits.and_then(|it| u32::from_str_radix(it, 16).ok()).is_some_and(|it| it <= u32::from(char::MAX))
    };
    match escape.as_bytes() {
        [b'u', ..] => is_code_point(4),
        [b'U', ..] => is_code_point(8),
        // Whether Unicode has the name cannot be told here, but a real one is rarely short or in lower case.
        _ => escape.strip_prefix("N{").and_then(|it| it.split_once('}')).is_some_and(|(name, _)| {
            name.len() > 3 && name.bytes().all(|it| matches!(it, b'A'..=b'Z' | b'0'..=b'9' | b' ' | b'-'))
        }),
    }
}
