use recoat_sdk::prelude::*;

use recoat_sdk::python::classes::is_method;

rule! {
    /// Finds public functions whose parameters or result have no type hints.
    ///
    /// A type checker takes what has no hint on trust, so it misses wrong calls to these functions. Private
    /// and nested functions, tests, and functions with a `# type:` comment are not reported.
    ///
    /// ```python
    /// def area(width, height: float):
    ///     return width * height
    /// ```
    id: "missing-type-hints",
    known_as: &["ANN001", "ANN002", "ANN003", "ANN201", "ANN204", "ANN205", "ANN206"],
    severity: Severity::Info,
    default: false,
    kinds: &["function_definition"],
    words: &["def"],
}

fn check(function: Node) -> Option<Finding> {
    let (name, parameters) = (function.field("name")?, function.field("parameters")?);
    if function.file().is_test() || !is_public(function) || has_type_comment(function) {
        return None;
    }
    let named = parameters.parts().filter(|it| !it.kind().ends_with("_separator"));
    let (typed, untyped): (Vec<Node>, Vec<Node>) =
        named.skip(usize::from(is_method(function))).partition(|it| it.field("type").is_some());
    let mut missing: Vec<String> =
        untyped.iter().map(|it| format!("`{}`", it.field("name").unwrap_or(*it).text())).collect();
    // Type checkers know what `__init__` returns, once it has any hint.
    if function.field("return_type").is_none() && (name.text() != "__init__" || typed.is_empty()) {
        missing.push("its result".to_owned());
    }
    let list = match missing.split_last()? {
        (only, []) => only.clone(),
        (last, others) => format!("{} or {last}", others.join(", ")),
    };
    Some(Finding::new(name, format!("`{}` has no type hint for {list}", name.text())))
}

fn is_public(definition: Node) -> bool {
    let name = definition.field("name").map_or("", Node::text);
    let scope = definition.scope();
    (!name.starts_with('_') || matches!(name, "__init__" | "__call__"))
        && (scope.parent().is_none() || (scope.is("class_definition") && is_public(scope)))
}

fn has_type_comment(function: Node) -> bool {
    let body =
        function.field("body").and_then(|body| body.parts().next()).map_or(function.end(), Node::start);
    let mut header = function.subtree().take_while(|node| node.start() < body);
    header.any(|node| node.is("comment") && node.text().starts_with("# type:") && node.text().contains("->"))
}
