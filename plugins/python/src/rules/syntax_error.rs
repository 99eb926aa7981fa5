use recoat_sdk::prelude::*;

rule! {
    /// Finds code that neither Python 2 nor Python 3 can parse.
    ///
    /// Such a file cannot be imported. Other rules still run on it, but may miss things near the error.
    /// Only a file's first error is reported, since later ones often follow from it.
    ///
    /// ```python
    /// def area(width, height:
    ///     return width * height
    /// ```
    id: "syntax-error",
    known_as: &["E999"],
    severity: Severity::Error,
    kinds: &["module", "ERROR"],
    broken_files: true,
}

fn check(node: Node) -> Option<Finding> {
    // When nothing parses, the root itself is an error node.
    if node.parent().is_some() {
        return None;
    }
    let (span, message) = node.file().syntax_errors().into_iter().min_by_key(|(span, _)| span.start)?;
    Some(Finding::new(span, message))
}
