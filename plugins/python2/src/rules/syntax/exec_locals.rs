use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str};

use super::bodies::variables;

rule! {
    /// Finds `exec` in a function that goes on to read a variable which the code was meant to set.
    ///
    /// Python 3's `exec` cannot change a function's variables. The read gives the old value or raises
    /// `NameError`.
    ///
    /// ```python2
    /// def version(source):
    ///     exec(source)
    ///     return VERSION
    /// ```
    ///
    /// Pass a dictionary as the namespace, and read the result from that.
    id: "exec-locals",
    kinds: &["exec_statement", "call"],
    triggers: &["exec"],
    dialects: &["python2"],
}

fn check(node: Node) -> Option<Finding> {
    let operands = match Call::cast(node) {
        Some(call) => call.callee.is_builtin("exec").then(|| call.arguments())?,
        None => node.parts().collect(),
    };
    let function = node.scope().of_kind("function_definition")?;
    let (code, namespaces) = operands.split_first()?;
    if namespaces.last().is_some_and(|it| it.text() != "locals()") {
        return None;
    }
    let source = code.of_kind("identifier").and_then(Node::binding).and_then(Binding::value).unwrap_or(*code);
    let literals: Vec<&str> = source.subtree().filter_map(Str::cast).map(Str::body).collect();
    let is_set = |read: &Node| {
        read.binding().is_some_and(|binding| {
            let is_undefined = binding.kind == BindingKind::Unknown
                && binding.star_imports.is_empty()
                && !binding.name.starts_with("__");
            binding.uses.contains(read)
                && (is_undefined || literals.iter().any(|it| assigns(it, &binding.name)))
        })
    };
    let read = variables(function).filter(|it| it.start() >= node.end()).find(is_set)?;
    let finding =
        Finding::new(node, format!("In Python 3, `exec` cannot set the variable `{}`", read.text()));
    Some(finding.advice("Pass a dictionary as the namespace, and read the result from that."))
}

fn assigns(source: &str, name: &str) -> bool {
    source.replace("\\n", "\n").split(['\n', ';']).map(str::trim).any(|line| {
        let after = line.strip_prefix(name).map(|it| it.trim_start_matches([' ', '+', '-', '*', '/', '|']));
        after.is_some_and(|it| it.starts_with('=') && !it.starts_with("=="))
    })
}
