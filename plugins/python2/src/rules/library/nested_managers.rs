use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, is_guarded};

rule! {
    /// Finds `with contextlib.nested(...)`, which one `with` of several items replaces.
    ///
    /// ```python2
    /// from contextlib import nested
    ///
    /// with nested(open(a), open(b)) as (left, right):
    ///     compare(left, right)
    /// ```
    ///
    /// ```python
    /// with open(a) as left, open(b) as right:
    ///     compare(left, right)
    /// ```
    id: "nested-managers",
    risk: "Each manager is now made after the one before it has been entered.",
    severity: Severity::Error,
    kinds: &["with_item"],
    triggers: &["nested"],
    dialects: &["python2"],
}

fn check(item: Node) -> Option<Finding> {
    let value = item.field("value")?;
    let named = value.of_kind("as_pattern");
    let call = Call::cast(named.map_or(Some(value), |pattern| pattern.parts().next())?)?;
    if !call.callee.means("contextlib.nested")
        || call.has_splat()
        || item.has_comment()
        || is_guarded(call.callee)
    {
        return None;
    }
    let managers = call.positional();
    let targets: Vec<Node> = match named {
        Some(pattern) => {
            let list = pattern
                .field("alias")?
                .parts()
                .next()
                .filter(|list| matches!(list.kind(), "tuple" | "list"))?;
            Some(list.parts().collect::<Vec<_>>()).filter(|targets| targets.len() == managers.len())?
        }
        None => Vec::new(),
    };
    let mut fix = Fix::risky("List the managers").required();
    let mut end = item.start();
    for (index, manager) in managers.iter().enumerate() {
        // Without the call's parentheses, a new line needs a backslash.
        let separator = match manager.indent() {
            _ if index == 0 => String::new(),
            Some(indent) => format!(", \\\n{indent}"),
            None => ", ".to_owned(),
        };
        let alias = index.checked_sub(1).and_then(|previous| targets.get(previous));
        let alias = alias.map(|target| format!(" as {}", target.text())).unwrap_or_default();
        fix = fix.replace(Span::new(end, manager.start()), alias + &separator);
        end = manager.end();
    }
    let last = targets.last().map(|target| format!(" as {}", target.text())).unwrap_or_default();
    let fix = fix.replace(Span::new(end, item.end()), last);
    let fix = fix.drop_import(import("contextlib").name("nested")).drop_import(import("contextlib"));
    (!managers.is_empty()).then(|| Finding::new(call.node, "Python 3 has no `contextlib.nested`").fix(fix))
}
