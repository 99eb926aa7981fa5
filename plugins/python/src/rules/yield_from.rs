use recoat_upgrades::prelude::*;

rule! {
    /// Finds loops that only yield each item.
    ///
    /// ```python
    /// def vowels():
    ///     for letter in "aeiou":
    ///         yield letter
    /// ```
    ///
    /// ```python
    /// def vowels():
    ///     yield from "aeiou"
    /// ```
    ///
    /// `yield from` also passes on `send`, `throw` and `close`. So the loop stays if the file calls one of those on
    /// the generator, and the fix is safe only for a list, a string or their like.
    id: "yield-from",
    default: false,
    on_request: true,
    severity: Severity::Info,
    risk: "If the generator is dropped before its end, the inner one is now closed too.",
    known_as: &["UP028"],
    dialects: &["python3"],
    kinds: &["for_statement"],
    words: &["yield"],
}

fn check(statement: Node) -> Option<Finding> {
    let [only] = Vec::from_iter(bodies::statements(statement))[..] else { return None };
    let yielded = only
        .of_kind("expression_statement")?
        .parts()
        .next()?
        .of_kind("yield")
        .filter(|node| node.child("from").is_none())?;
    let (target, items, function) =
        (statement.field("left")?.of_kind("identifier")?, statement.field("right")?, statement.scope());
    let is_private =
        target.binding().is_some_and(|variable| variable.definitions.len() == 1 && variable.uses.len() == 1);
    let is_plain = statement.field("alternative").is_none()
        && !statement.has_comment()
        && function.child("async").is_none();
    if yielded.parts().next()?.text() != target.text()
        || !is_private
        || !is_plain
        || is_driven(function)
        || project::oldest_python() < (3, 3)
    {
        return None;
    }
    let grade = if Type::of(items).is_some() { Grade::Safe } else { Grade::Risky };
    let fix = Fix::new(grade, "Use `yield from`")
        .replace(statement, format!("yield from {}", operand(items, Precedence::Lambda)));
    Some(Finding::new(statement.child("for")?, "this loop only yields each item").fix(fix))
}

/// Whether the file keeps a generator of this function in a variable, and does more with it than iterate.
fn is_driven(function: Node) -> bool {
    let calls = function
        .file()
        .root()
        .subtree()
        .filter_map(Call::cast)
        .filter(|call| last_name(call.callee) == name_of(function));
    let variables = calls.filter_map(|call| call.node.fills("assignment", "right")?.field("left")?.binding());
    let mut methods =
        variables.flat_map(|variable| &variable.uses).filter_map(|usage| usage.fills("attribute", "object"));
    methods.any(|method| matches!(last_name(method), "send" | "throw" | "close"))
}
