use recoat_sdk::prelude::*;

use super::members;

rule! {
    /// Finds an exception's name that is read after its `except` block.
    ///
    /// Python 3 deletes the name at the end of the block, even if it had a value before, so the read
    /// raises `NameError`.
    ///
    /// ```python2
    /// def fetch():
    ///     error = None
    ///     try:
    ///         connect()
    ///     except IOError as error:
    ///         log()
    ///     return error
    /// ```
    ///
    /// ```python
    /// def fetch():
    ///     error = None
    ///     try:
    ///         connect()
    ///     except IOError as exc:
    ///         error = exc
    ///         log()
    ///     return error
    /// ```
    id: "except-name",
    risk: "The exception keeps its traceback, and so the frame, alive for longer.",
    severity: Severity::Error,
    kinds: &["except_clause"],
    triggers: &["except"],
    dialects: &["python2"],
}

fn check(clause: Node) -> Option<Finding> {
    let name = caught_name(clause)?;
    let (binding, body) = (name.binding()?, clause.child("block")?);
    let exit = body.parts().last().map_or("", Node::kind);
    let has_finally = clause.parent()?.child("finally_clause").is_some();
    let leaves =
        matches!(exit, "return_statement" | "raise_statement") && !has_finally && !binding.scope.is("module");
    let is_loop =
        |it: &Node| matches!(it.kind(), "for_statement" | "while_statement") && binding.scope.holds(*it);
    let outer_loop = clause.ancestors().filter(is_loop).last();
    let statement = clause.parent()?;
    let sees_it = |read: &&Node| {
        let is_deferred = read.scope() != clause.scope();
        let is_other_branch = statement.holds(**read) && read.enclosing("finally_clause").is_none();
        let is_later = (read.start() >= clause.end() && !is_other_branch)
            || outer_loop.is_some_and(|it| it.holds(**read));
        match body.holds(**read) {
            true => is_deferred && read.scope().is("function_definition"),
            false => {
                is_later && !leaves && !binding.definitions.iter().any(|it| supplies(it, **read, clause))
            }
        }
    };
    binding.uses.iter().find(sees_it)?;
    let (new, first) = (members::fresh_name(clause, &["exc", "caught"]), body.parts().next()?);
    let fix = Fix::safe("Keep the exception in a variable").required().replace(name, new.as_str());
    let fix = match first.indent() {
        Some(indent) => {
            let header_end = clause.file().line_at(clause.child(":")?.end()).end;
            fix.insert_before(Span::at(header_end), format!("\n{indent}{} = {new}", name.text()))
        }
        None => fix.insert_after(clause.child(":")?, format!(" {} = {new};", name.text())),
    };
    Some(Finding::new(name, format!("Python 3 deletes `{}` at the end of this block", name.text())).fix(fix))
}

/// The variable that a clause binds, in either syntax.
fn caught_name(clause: Node) -> Option<Node> {
    let last = clause.parts().take_while(|it| !it.is("block")).last()?;
    let name = last.subtree().next_back()?.of_kind("identifier")?;
    name.binding()?.definitions.iter().any(|it| it.node == name && it.kind == "except").then_some(name)
}

/// Whether a definition always gives the variable its value between the clause and a read.
fn supplies(definition: &Definition, read: Node, clause: Node) -> bool {
    let node = definition.node;
    let reach = match definition.kind.as_str() {
        "except" => node.enclosing("except_clause"),
        "loop" => node.enclosing("for_statement"),
        "parameter" | "delete" | "augmented" => None,
        _ => node.statement().filter(|it| !it.holds(read) || it.is("with_statement")).and_then(Node::parent),
    };
    let clause_intervenes = node.start() < clause.start()
        && reach.is_some_and(|it| it.holds(clause))
        && clause.start() < read.start();
    reach.is_some_and(|it| it.holds(read)) && node.start() < read.start() && !clause_intervenes
}
