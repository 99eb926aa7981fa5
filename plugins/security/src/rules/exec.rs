use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

rule! {
    /// Finds `exec` and `execfile`, which run a string or a file as code.
    ///
    /// Whoever can influence that text can do anything the process can. Code that is built from
    /// strings is also hidden from linters, type checkers and migration tools, this one included.
    ///
    /// ```python
    /// def configure(settings, name, value):
    ///     exec("settings.%s = %r" % (name, value))
    /// ```
    ///
    /// What replaces it depends on its purpose: `setattr` or a dict for a computed name, `importlib`
    /// for a computed import, and JSON or TOML for settings.
    id: "exec",
    known_as: &["S102", "B102"],
    severity: Severity::Error,
    languages: &["python"],
    kinds: &["identifier", "exec_statement"],
    words: &["exec", "exec_", "execfile"],
    tags: &["guard"],
    local: true,
    anchored: true,
}

const EXEC: [&str; 5] =
    ["builtins.exec", "builtins.execfile", "__builtin__.execfile", "past.builtins.execfile", "six.exec_"];

fn check(node: Node) -> Vec<Finding> {
    if node.is("exec_statement") {
        return vec![report(node, "exec")];
    }
    let uses = node.references(&EXEC).into_iter();
    uses.map(|(name, _)| report(Call::of_callee(name).map_or(name, |call| call.node), node.text())).collect()
}

fn report(place: Node, name: &str) -> Finding {
    let (source, advice) = match name {
        "execfile" => ("file", "load a module with `importlib`, or keep settings in JSON or TOML"),
        _ => ("string", "use `setattr` or a dict for a computed name, and `importlib` for a computed import"),
    };
    Finding::new(place, format!("`{name}` runs any code that its {source} holds")).advice(advice)
}
