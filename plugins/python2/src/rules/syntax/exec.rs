use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

rule! {
    /// Finds `exec` statements, which are calls in Python 3.
    ///
    /// `exec (code) in names` is still valid there, but ignores the namespace. The function does not
    /// take an open file either.
    ///
    /// ```python2
    /// exec source in names
    /// exec open("settings.py") in names, local_names
    /// ```
    ///
    /// ```python
    /// exec(source, names)
    /// exec(open("settings.py").read(), names, local_names)
    /// ```
    id: "exec",
    risk: "Code that is held in a string is not ported.",
    severity: Severity::Error,
    kinds: &["exec_statement", "call"],
    triggers: &["exec"],
    dialects: &["python2"],
}

fn check(node: Node) -> Option<Finding> {
    if let Some(call) = Call::cast(node) {
        let code = *call.callee.is_builtin("exec").then(|| call.positional())?.first()?;
        let fix = Fix::safe("Read the file").required().insert_after(code, ".read()");
        return is_file(code).then(|| Finding::new(code, "`exec` takes no file in Python 3").fix(fix));
    }
    let operands: Vec<Node> = node.parts().collect();
    let (&written, &last) = (operands.first()?, operands.last()?);
    let finding = Finding::new(node, "`exec` is a function in Python 3");
    if node.has_error() {
        return Some(finding);
    }
    let code = if written.text().contains('\n') { written } else { written.unwrapped() };
    let opening = Span::new(node.start() + "exec".len() as u32, code.start());
    let fix = Fix::safe("Call `exec`").required().replace(opening, "(");
    let fix = match operands.get(1) {
        Some(names) => {
            let gap = names.indent().map_or(", ".to_owned(), |indent| format!(",\n{indent}"));
            fix.replace(Span::new(code.end(), names.start()), gap).insert_after(last, ")")
        }
        None => fix.replace(Span::new(code.end(), node.end()), ")"),
    };
    Some(finding.fix(fix))
}

fn is_file(code: Node) -> bool {
    let opens = |value: Node| {
        Call::cast(value).is_some_and(|call| call.callee.is_builtin("open") || call.callee.is_builtin("file"))
    };
    let gives_file = |definition: &Definition| {
        let managed = definition.node.enclosing("as_pattern").and_then(|it| it.parts().next());
        definition.kind != "parameter" && definition.value.or(managed).is_some_and(opens)
    };
    let binding = code.of_kind("identifier").and_then(Node::binding);
    opens(code)
        || binding.is_some_and(|it| !it.definitions.is_empty() && it.definitions.iter().all(gives_file))
}
