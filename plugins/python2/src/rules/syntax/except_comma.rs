use recoat_sdk::prelude::*;

use super::bodies::{fresh_name, prepend};

rule! {
    /// Finds `except Error, name`, which Python 3 spells with `as`.
    ///
    /// The target must now be a plain name, so a tuple, attribute or item is assigned in the body.
    ///
    /// ```python2
    /// try:
    ///     load()
    /// except KeyError, missing:
    ///     report(missing)
    /// except IOError, (number, reason):
    ///     report(reason)
    /// ```
    ///
    /// ```python
    /// try:
    ///     load()
    /// except KeyError as missing:
    ///     report(missing)
    /// except IOError as error:
    ///     number, reason = error.args
    ///     report(reason)
    /// ```
    ///
    /// `except KeyError, IndexError` never caught the second class. The fix keeps it that way, and
    /// catching both is an alternative.
    id: "except-comma",
    risk: "An exception class with its own `__getitem__` may have unpacked to something other than `args`.",
    severity: Severity::Error,
    kinds: &["except_clause"],
    triggers: &["except"],
    dialects: &["python2"],
}

fn check(clause: Node) -> Option<Finding> {
    let [caught, target] = clause.fields("value").collect::<Vec<_>>()[..] else { return None };
    let finding =
        Finding::new(Span::new(clause.start(), target.end()), "Python 3 names an exception with `as`");
    let gap = Span::new(caught.end(), target.start());
    let keyword = target.indent().map_or(" as ".to_owned(), |indent| format!(" as \\\n{indent}"));
    let fix = Fix::safe("Use `as`").required().replace(gap, keyword);
    let inner = target.unwrapped();
    if inner.is("identifier") {
        let fix = if inner == target { fix } else { fix.replace(target, inner) };
        if !(inner.text().ends_with("Error") || inner.text().ends_with("Exception")) {
            return Some(finding.fix(fix));
        }
        let both = Fix::speculative("Catch both classes").required();
        let both = both.wrap(Span::new(caught.start(), target.end()), "(", ")").symptoms(&[inner.text()]);
        let advice = format!("Python 2 does not catch `{}` here. It overwrites that name.", inner.text());
        return Some(finding.advice(advice).fixes([fix.at_best(Grade::Risky), both]));
    }
    let name = fresh_name(clause.scope(), &["error", "exc", "caught"]);
    let assignment = if matches!(inner.kind(), "tuple" | "list") {
        format!("{} = {name}.args", bare(inner))
    } else {
        format!("{} = {name}", target.text())
    };
    Some(finding.fixes(prepend(fix.replace(target, name), clause, &[assignment])))
}

/// A tuple of targets, without its parentheses if it can do without them.
pub fn bare(targets: Node) -> &'static str {
    let text = targets.text();
    let inside = text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    inside.filter(|it| !it.contains('\n') && targets.parts().count() > 1).map_or(text, str::trim)
}
