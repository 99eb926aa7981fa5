use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str};

use super::symptoms::SILENT;

rule! {
    /// Guesses that a regular expression relied on how Python 2 matched.
    ///
    /// `\w`, `\d`, `\s` and `\b` knew only ASCII unless told otherwise. Since Python 3.7, `split` also splits
    /// where the match is empty, and `sub` also replaces an empty match that follows another match.
    ///
    /// ```python2
    /// import re
    ///
    /// words = re.split(r"\s*", line)
    /// ```
    ///
    /// ```python
    /// import re
    ///
    /// words = re.split(r"\s+", line)
    /// ```
    id: "guess-pattern",
    risk: "The pattern matches less than it did wherever else it is used.",
    kinds: &["call"],
    triggers: &["re.", "from re "],
    dialects: &["python2"],
    on_failure: true,
}

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node)?;
    let pattern = Str::cast(*call.positional().first()?).filter(|it| !it.is_bytes())?;
    let name = call.callee.qualified()?;
    let (name, body) = (name.strip_prefix("re.")?, pattern.body());
    let mut fixes = Vec::new();
    if let Some(star) = lone_star(body).filter(|_| matches!(name, "split" | "sub" | "subn" | "compile")) {
        let at = pattern.body_span().start + star as u32;
        let fix = Fix::speculative("Match at least one").replace(Span::new(at, at + 1), "+");
        fixes.push(fix.symptoms(&[SILENT, &["ValueError", "IndexError"]].concat()));
    }
    let has_class = ["\\w", "\\W", "\\d", "\\s", "\\S", "\\b"].iter().any(|class| body.contains(class));
    let has_flag = body.starts_with("(?") && !body.starts_with("(?:") && !body.starts_with("(?P")
        || ["re.U", "UNICODE", "re.L", "re.A"].iter().any(|flag| call.list.text().contains(flag));
    if has_class && !has_flag && name != "escape" {
        let fix = Fix::speculative("Match only ASCII").insert_before(pattern.body_span(), "(?a)");
        // Only a failure that shows other characters can come of this.
        fixes.push(fix.symptoms(&["\\x", "\\u", "é", "ä", "ö", "ü", "Ã"]));
    }
    (!fixes.is_empty()).then(|| Finding::new(node, "This pattern may match more than it did").fixes(fixes))
}

/// Where the `*` is, if the pattern is just one repeated character or class, perhaps in a group.
fn lone_star(body: &str) -> Option<usize> {
    let inner = body.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(body);
    let atom = inner.strip_suffix('*')?;
    let is_class = atom.starts_with('[') && atom.find(']') == Some(atom.len() - 1);
    (is_class || atom.trim_start_matches('\\').len() == 1).then(|| body.rfind('*'))?
}
