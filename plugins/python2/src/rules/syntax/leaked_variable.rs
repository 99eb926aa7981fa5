use recoat_sdk::prelude::*;
use recoat_sdk::python::{Precedence, indent_unit, operand};

use super::bodies::{fresh_name, remove_items, variables};

rule! {
    /// Finds a list comprehension whose variable is used after it.
    ///
    /// Python 2 leaves the last value in the variable. In Python 3 it is unset, or keeps an earlier value.
    /// The comprehension becomes a loop, and a `del` that only tidied up is removed.
    ///
    /// ```python2
    /// sizes = [len(row) for row in rows if row]
    /// last = row
    /// ```
    ///
    /// ```python
    /// sizes = []
    /// for row in rows:
    ///     if row:
    ///         sizes.append(len(row))
    /// last = row
    /// ```
    ///
    /// Where the name has another value too and the file has no Python 2 syntax, it may have been ported
    /// already, so the fix is only speculative.
    id: "leaked-variable",
    risk: "The old code may have overwritten the variable by accident, and the loop keeps doing so.",
    severity: Severity::Error,
    kinds: &["list_comprehension"],
    triggers: &["for"],
    dialects: &["python2"],
}

fn check(comprehension: Node) -> Option<Finding> {
    let clauses = comprehension.parts().filter(|it| it.is("for_in_clause"));
    let targets = clauses.filter_map(|it| it.field("left")).flat_map(variables).filter(|it| it.is_target());
    let mut reads: Vec<(Node, &Binding)> = Vec::new();
    for binding in targets.filter_map(Node::binding) {
        let later = binding.uses.iter().filter(|read| reaches(comprehension, binding, **read));
        reads.extend(later.map(|read| (*read, binding)));
    }
    let deletion = |read: Node| read.statement().filter(|it| it.is("delete_statement") && read.is_target());
    let &(read, binding) = reads.iter().find(|(read, _)| deletion(*read).is_none()).or(reads.first())?;
    let finding =
        Finding::new(read, format!("In Python 3, the comprehension does not leave `{}` set", binding.name));
    let has_other_value = binding
        .definitions
        .iter()
        .any(|it| it.kind != "delete" && it.node.start() < read.start() && owner(it.node).is_none());
    if let Some(statement) = deletion(read) {
        let only = statement.parts().next().filter(|list| matches!(list.kind(), "expression_list" | "tuple"));
        let list = only.unwrap_or(statement);
        let goes = |item: Node| reads.iter().any(|(read, _)| *read == item.unwrapped());
        let fix = Fix::safe("Remove the `del`").required();
        let fix = remove_items(fix, statement, &list.parts().collect::<Vec<_>>(), goes);
        return (!has_other_value).then(|| finding.fix(fix));
    }
    let is_hiding = !binding.scope.is("module") && !binding.scope.is_free(&binding.name);
    let may_be_ported = has_other_value || is_hiding || BUILTINS.contains(&binding.name.as_str());
    let is_certain = !may_be_ported || read.file().is_plainly_python2();
    let fix = Fix::new(if is_certain { Grade::Risky } else { Grade::Speculative }, "Use a loop")
        .required_if(is_certain);
    let finding = finding.severity(if is_certain { Severity::Error } else { Severity::Info });
    Some(finding.fixes(as_loop(fix, comprehension)))
}

/// The builtins whose names are often borrowed for a loop's variable.
const BUILTINS: [&str; 12] =
    ["bytes", "chr", "dir", "filter", "format", "id", "input", "list", "object", "set", "str", "type"];

/// The list comprehension that has this identifier as a variable of its own.
fn owner(name: Node) -> Option<Node> {
    let binds = |clause: Node| {
        let targets = clause.of_kind("for_in_clause").and_then(|it| it.field("left"));
        targets.is_some_and(|targets| variables(targets).any(|it| it.text() == name.text()))
    };
    name.ancestors().find(|outer| {
        let iterable = || outer.child("for_in_clause").and_then(|it| it.field("right"));
        outer.is("list_comprehension")
            && outer.parts().any(binds)
            && !iterable().is_some_and(|it| it.holds(name))
    })
}

/// Whether `read` gets the value that the comprehension leaves.
fn reaches(comprehension: Node, binding: &Binding, read: Node) -> bool {
    if read.start() < comprehension.end() || owner(read).is_some() {
        return false;
    }
    let others = || binding.definitions.iter().filter(|it| it.node != read && !comprehension.holds(it.node));
    if read.scope() != comprehension.scope() {
        return others().next().is_none();
    }
    let is_overwritten = others().any(|it| {
        let is_pending =
            it.node.ancestors().any(|outer| outer.field("right").is_some_and(|it| it.holds(read)));
        let follows = it.node.start() > comprehension.end()
            || it.node.enclosing("assignment").is_some_and(|it| it.holds(comprehension));
        follows && it.node.start() < read.start() && !is_pending
    });
    // Control must be able to get from the one to the other.
    let mut apart = comprehension.ancestors().take_while(|it| !it.holds(read));
    let is_cut_off = apart.any(|outer| {
        let leaves =
            |it: Node| matches!(it.kind(), "return_statement" | "raise_statement" | "continue_statement");
        let is_branch = outer.field_name() == "consequence" && outer.is("block") || outer.is("elif_clause");
        leaves(outer)
            || (outer.is("block") && outer.parts().last().is_some_and(leaves))
            || (is_branch && outer.parent().is_some_and(|it| it.is("if_statement") && it.holds(read)))
    });
    !is_overwritten && !is_cut_off
}

/// `None` unless the comprehension is sure to run, once, before anything else that its statement does.
fn as_loop(fix: Fix, comprehension: Node) -> Option<Fix> {
    let statement = comprehension.statement()?;
    let (indent, unit) = (statement.indent()?, indent_unit(statement));
    let runs_once = comprehension.ancestors().take_while(|it| statement.holds(*it)).all(|it| {
        !it.kind().contains("comprehension")
            && !matches!(
                it.kind(),
                "lambda"
                    | "generator_expression"
                    | "conditional_expression"
                    | "boolean_operator"
                    | "while_statement"
                    | "elif_clause"
                    | "except_clause"
                    | "assert_statement"
            )
    });
    let comes_first = !statement.subtree().any(|it| {
        it.end() <= comprehension.start() && matches!(it.kind(), "call" | "list_comprehension" | "yield")
    });
    if !runs_once
        || !comes_first
        || comprehension.has_comment()
        || comprehension.scope().is("class_definition")
    {
        return None;
    }
    let assigned = comprehension.fills("assignment", "right").filter(|it| it.parent() == Some(statement));
    let target = assigned.and_then(|it| it.field("left")?.of_kind("identifier"));
    let target = target.filter(|target| variables(comprehension).all(|it| it.text() != target.text()));
    let name = target
        .map_or_else(|| fresh_name(statement.scope(), &["items", "collected"]), |it| it.text().to_owned());
    let is_discarded = comprehension.parent() == Some(statement) && statement.text() == comprehension.text();

    let mut lines = if is_discarded { Vec::new() } else { vec![format!("{name} = []")] };
    let mut depth = String::new();
    for clause in comprehension.parts().skip(1) {
        let piece = |node: Node| match operand(node, Precedence::Tuple) {
            // The loop's own variables would change a namespace while it is read.
            view if view.starts_with("globals()") || view.starts_with("locals()") => format!("list({view})"),
            other => other,
        };
        let header = match clause.field("left") {
            Some(left) => format!(
                "for {} in {}",
                piece(left),
                clause.fields("right").map(piece).collect::<Vec<_>>().join(", ")
            ),
            None => format!("if {}", piece(clause.parts().next()?)),
        };
        lines.push(format!("{depth}{header}:"));
        depth.push_str(unit);
    }
    let value = comprehension.field("body")?;
    let step = if is_discarded {
        operand(value, Precedence::Tuple)
    } else {
        format!("{name}.append({})", value.text())
    };
    lines.push(depth + &step);
    let code = lines.join(&format!("\n{indent}"));
    let rest =
        statement.file().slice(Span::new(statement.end(), statement.file().line_at(statement.end()).end));
    if target.is_some() || is_discarded {
        return (!rest.trim_start().starts_with(';')).then(|| fix.replace(statement, code));
    }
    Some(fix.insert_before(statement, format!("{code}\n{indent}")).replace(comprehension, name))
}
