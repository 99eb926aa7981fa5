use recoat_sdk::prelude::*;
use recoat_sdk::python;

use super::bodies::remove_items;

rule! {
    /// Finds `True`, `False` and `None` as the names of variables, attributes and arguments.
    ///
    /// They are keywords in Python 3. A definition that gives `True` or `False` its usual value, for the sake
    /// of Python 2.2, is removed. Any other such name gets an underscore.
    ///
    /// ```python2
    /// True, False = 1, 0
    /// border = Style.None
    /// ```
    ///
    /// ```python
    /// border = Style.None_
    /// ```
    id: "constant-name",
    risk: "An attribute that is defined outside the project keeps its old name, and `True` no longer prints as 1.",
    severity: Severity::Error,
    kinds: &["module"],
    triggers: &["True", "False", "None"],
    dialects: &["python2"],
}

fn is_constant(node: Node) -> bool {
    node.is("identifier") && matches!(node.text(), "True" | "False" | "None")
}

fn check(module: Node) -> Vec<Finding> {
    let names: Vec<Node> = module.subtree().filter(|it| is_constant(*it)).collect();
    let by_statement = names.chunk_by(|a, b| a.statement() == b.statement());
    let finding = |names: &[Node]| {
        let finding = Finding::new(names[0], format!("`{}` is a keyword in Python 3", names[0].text()));
        finding.fix(
            removal(names)
                .unwrap_or_else(|| names.iter().copied().fold(Fix::risky("Rename it"), rename))
                .required(),
        )
    };
    by_statement.map(finding).collect()
}

fn removal(names: &[Node]) -> Option<Fix> {
    let (statement, fix) = (names[0].statement()?, Fix::safe("Use the built-in constants"));
    if statement.is("import_from_statement") {
        let entries: Vec<Node> = statement.fields("name").collect();
        return Some(remove_items(fix, statement, &entries, |entry| entry.parts().any(is_constant)));
    }
    let assignment = statement.parts().next()?.of_kind("assignment")?;
    let items = |side: Node| match side.kind() {
        "pattern_list" | "tuple_pattern" | "expression_list" | "tuple" => side.parts().collect(),
        _ => vec![side],
    };
    let (targets, values) = (items(assignment.field("left")?), items(assignment.field("right")?));
    let is_usual = |(target, value): (&Node, &Node)| {
        is_constant(*target) && truth(*value) == Some(target.text() == "True")
    };
    let is_shim = targets.len() == values.len() && targets.iter().zip(&values).all(is_usual);
    // In a class, they are attributes that other code may read.
    if !is_shim || statement.scope().is("class_definition") {
        return None;
    }
    // Each of two definitions is removed on its own, and together they must not empty their block.
    let block = statement.parent()?;
    let is_definition = |it: Node| it.subtree().any(is_constant);
    if block.is("block") && statement.next_part().is_none() && block.parts().all(is_definition) {
        return Some(match fallback(statement) {
            Some(attempt) => python::remove_statement(fix, attempt),
            None => fix.replace(statement, "pass"),
        });
    }
    Some(python::remove_statement(fix, statement))
}

/// The `try` that only probes for the constants, if this statement is in its one handler.
fn fallback(statement: Node) -> Option<Node> {
    let block = statement.parent()?;
    let attempt = block.parent()?.of_kind("except_clause")?.parent()?;
    let only_probes = attempt.field("body")?.subtree().filter(|it| it.is_named()).all(|it| {
        matches!(it.kind(), "block" | "expression_statement" | "true" | "false") || is_constant(it)
    });
    let is_alone = attempt.parts().count() == 2;
    (only_probes && is_alone && !attempt.has_comment()).then_some(attempt)
}

/// The value of the expressions with which old code defines the two constants.
fn truth(value: Node) -> Option<bool> {
    let value = value.unwrapped();
    match (value.kind(), value.text()) {
        (_, "1" | "True") => Some(true),
        (_, "0" | "False") => Some(false),
        ("not_operator", _) => truth(value.field("argument")?).map(|it| !it),
        ("comparison_operator", _) => {
            let [left, operator, right] = value.children().collect::<Vec<_>>()[..] else { return None };
            let (left, right) = (truth(left)?, truth(right)?);
            match operator.text() {
                "==" | "is" => Some(left == right),
                "!=" | "<>" => Some(left != right),
                ">" => Some(left && !right),
                "<" => Some(!left && right),
                _ => None,
            }
        }
        _ => None,
    }
}

fn rename(fix: Fix, name: Node) -> Fix {
    // A module's `True` is the usual one, whether the module defines it or the library did.
    let attribute =
        name.fills("attribute", "attribute").filter(|it| !it.is_target() && name.text() != "None");
    let is_module = |object: Node| {
        object.is("identifier")
            && object.qualified().is_some()
            && !object.text().starts_with(char::is_uppercase)
    };
    if let Some(attribute) = attribute.filter(|it| it.field("object").is_some_and(is_module)) {
        return fix.replace(attribute, name);
    }
    let new = format!("{}_", name.text());
    let fix = fix.replace(name, new.as_str());
    // The parser takes the variable's reads for the constant, so the first definition brings them along.
    let Some(binding) = name.binding().filter(|it| it.definitions.first().is_some_and(|it| it.node == name))
    else {
        return fix;
    };
    if binding.definitions[0].value.and_then(truth) == Some(name.text() == "True") {
        return fix;
    }
    let defined = if binding.definitions[0].kind == "parameter" {
        name.enclosing("parameters")
    } else {
        name.statement()
    };
    let reads = binding.scope.subtree().filter(|it| {
        matches!(it.kind(), "true" | "false")
            && it.text() == name.text()
            && (it.start() >= defined.unwrap_or(name).end() || it.scope() != binding.scope)
            && it.lookup(name.text()).is_some_and(|it| it.scope == binding.scope)
    });
    reads.fold(fix, |fix, read| fix.replace(read, new.as_str()))
}
