use recoat_sdk::prelude::*;
use recoat_sdk::python;

rule! {
    /// Guesses that a branch which was written for Python 3 never worked, and that the ported other branch does.
    ///
    /// A project that had only begun its port may import a twin module that it never shipped.
    ///
    /// ```python2
    /// import sys
    ///
    /// if sys.version_info[0] > 2:
    ///     from shop import markup3 as markup
    /// else:
    ///     from shop import markup
    /// ```
    ///
    /// ```python
    /// import sys
    ///
    /// from shop import markup
    /// ```
    id: "guess-branch",
    risk: "The branch may only lack a package that is not installed.",
    kinds: &["if_statement"],
    triggers: &["version", "PY", "py3", "py2"],
    dialects: &["python2"],
    on_failure: true,
}

fn check(statement: Node) -> Option<Finding> {
    let otherwise = statement.field("alternative")?.of_kind("else_clause")?.field("body")?;
    let is_dead = |block: Node| block.parts().next().is_some_and(python::is_guarded);
    let (live, dead) = match statement.field("consequence")? {
        first if is_dead(first) => (otherwise, first),
        first => (first, otherwise),
    };
    let is_import = |line: Node| line.kind().starts_with("import_");
    let can_move = !statement.has_comment() && dead.parts().all(|line| !line.text().contains('\n'));
    if is_dead(live) || !is_dead(dead) || !can_move || !live.parts().any(is_import) {
        return None;
    }
    let lines: Vec<&str> = dead.parts().map(Node::text).collect();
    let fix = Fix::speculative("Keep the branch for Python 2")
        .symptoms(&["cannot import name", "No module named"])
        .replace(statement, lines.join(&format!("\n{}", statement.indent()?)));
    Some(Finding::new(live, "This branch may never have run").fix(fix))
}
