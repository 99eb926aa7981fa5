use recoat_sdk::prelude::*;

rule! {
    /// Finds the parts of a comprehension that need parentheses in Python 3.
    ///
    /// Those are a tuple or a lambda after `in`, a lambda after `if`, and a generator expression that a
    /// comma follows in a call.
    ///
    /// ```python2
    /// sizes = [2 ** n for n in 8, 16, 32]
    /// total = sum(size for size in sizes,)
    /// ```
    ///
    /// ```python
    /// sizes = [2 ** n for n in (8, 16, 32)]
    /// total = sum(size for size in sizes)
    /// ```
    id: "comprehension-parentheses",
    risk: "None: the meaning is the same.",
    severity: Severity::Error,
    kinds: &["for_in_clause", "if_clause"],
    triggers: &["for"],
    dialects: &["python2"],
}

fn check(clause: Node) -> Option<Finding> {
    let fix = Fix::safe("Add parentheses").required();
    let first = if clause.is("if_clause") { clause.parts().next() } else { clause.field("right") }?;
    let (comma, comprehension) = (clause.child(","), clause.parent()?);
    // After an `if`, the grammar has no place for the comma and what follows it.
    let is_stray = |it: &Node| it.is("ERROR") && it.text().starts_with(',');
    let comma =
        comma.or_else(|| clause.next_part().into_iter().chain(first.parts()).find(is_stray)?.child(","));
    if let Some(comma) = comma.filter(|_| comprehension.fills("call", "arguments").is_some()) {
        let whole = Span::new(comprehension.parts().next()?.start(), comma.start());
        let is_alone = clause.file().slice(Span::new(comma.end(), comprehension.end())).trim() == ")";
        let fix = if is_alone {
            Fix::safe("Remove the comma").required().delete(comma)
        } else {
            fix.wrap(whole, "(", ")")
        };
        return Some(
            Finding::new(whole, "In Python 3, no comma may follow a bare generator expression").fix(fix),
        );
    }
    if comma.is_none() && !first.is("lambda") {
        return None;
    }
    let last = clause.children().filter(|it| !matches!(it.kind(), "comment" | "line_continuation")).last()?;
    let operand = Span::new(first.start(), last.end());
    Some(Finding::new(operand, "This needs parentheses in Python 3").fix(fix.wrap(operand, "(", ")")))
}
