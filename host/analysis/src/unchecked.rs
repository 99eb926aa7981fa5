//! The findings that the host makes itself, so that code which no rule could check does not pass as clean.

use recoat_model::{Finding, Severity, Skipped, Span, UNPARSED, UNREADABLE};
use recoat_plugin::Source;

fn finding(rule: &str, path: &str, span: Span, message: String, advice: Option<String>) -> Finding {
    let (rule, path) = (rule.into(), path.into());
    Finding {
        rule,
        path,
        span,
        severity: Severity::Warning,
        message,
        advice,
        fixes: Vec::new(),
        blocks: None,
        on_failure: false,
    }
}

pub(crate) fn unreadable(Skipped { path, reason }: &Skipped) -> Finding {
    let advice = "mend the file, or name it in `exclude` or `per-path-ignores`";
    finding(
        UNREADABLE,
        path,
        Span::empty(0),
        format!("this file was not checked: {reason}"),
        Some(advice.into()),
    )
}

/// The file's first syntax error, unless nothing has needed its tree or one of `found` already reports it.
pub(crate) fn unparsed(source: &Source, found: &[Finding]) -> Option<Finding> {
    let error = source.document.first_error_so_far()?;
    if found.iter().any(|finding| finding.path == source.path && finding.span == error.span) {
        return None;
    }
    let advice = "rules may miss things in a file that Recoat cannot parse";
    Some(finding(UNPARSED, &source.path, error.span, error.message, Some(advice.into())))
}
