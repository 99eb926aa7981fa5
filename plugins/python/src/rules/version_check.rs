use recoat_upgrades::prelude::*;

rule! {
    /// Finds checks of Python's version that come out the same on every version that the project supports.
    ///
    /// ```python
    /// import sys
    ///
    /// if sys.version_info >= (3, 3):
    ///     from shlex import quote
    /// else:
    ///     from pipes import quote
    /// ```
    ///
    /// ```python
    /// from shlex import quote
    /// ```
    ///
    /// It knows `sys.version_info` and six's `PY2` and `PY3`. A dead branch with a comment has no fix.
    id: "version-check",
    default: false,
    on_request: true,
    severity: Severity::Info,
    known_as: &["UP036"],
    dialects: &["python3"],
    kinds: &["if_statement"],
    words: &["version_info", "PY2", "PY3"],
}

fn check(statement: Node) -> Option<Finding> {
    let condition = statement.field("condition")?;
    let truth = always(condition)?;
    let fix = Fix::safe("Keep only the branch that runs");
    let names = condition.subtree().filter(|name| name.is("identifier") && name.field_name() != "attribute");
    let fix = names.fold(fix, arguments::drop_import);
    let fix = branches::keep_live(fix, statement, truth);
    let outcome = if truth { "true" } else { "false" };
    Some(Finding::new(condition, format!("this is {outcome} on every supported Python")).fixes(fix))
}

/// The truth of a check, if it is the same from the oldest Python on.
fn always(condition: Node) -> Option<bool> {
    let (node, oldest) = (condition.unwrapped(), project::oldest_python());
    if oldest < (3, 0) {
        return None;
    } else if node.is("not_operator") {
        return always(node.field("argument")?).map(|truth| !truth);
    } else if node.means("six.PY2") || node.means("six.PY3") {
        return Some(node.means("six.PY3"));
    }
    let [version, bound] = Vec::from_iter(node.of_kind("comparison_operator")?.parts())[..] else {
        return None;
    };
    let whole = version
        .field("value")
        .or(version.field("object").filter(|_| last_name(version) == "major"))
        .unwrap_or(version);
    let known = match version.text().strip_prefix(whole.text()).filter(|_| whole.means("sys.version_info"))? {
        "[0]" | ".major" => vec![oldest.0],
        "[:2]" => vec![oldest.0, oldest.1],
        "" => vec![oldest.0, oldest.1, 0],
        _ => return None,
    };
    let numbers = if bound.is("tuple") { bound.parts().collect() } else { vec![bound] };
    let bound: Vec<u32> = numbers.iter().map(|number| number.text().parse().ok()).collect::<Option<_>>()?;
    let is_major = known.len() == 1;
    match node.field("operators")?.text() {
        ">=" | "<" if known >= bound => Some(node.child(">=").is_some()),
        ">" | "<=" if known > bound => Some(node.child(">").is_some()),
        "==" | "!=" if known > bound => Some(node.child("!=").is_some()),
        "==" | "!=" if is_major && known == bound => Some(node.child("==").is_some()),
        _ => None,
    }
}
