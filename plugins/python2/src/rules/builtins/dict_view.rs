use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Method, Type};

use super::lazy::Lazy;

rule! {
    /// Finds `keys`, `values` and `items` where the code needs the list that they used to return.
    ///
    /// They now return views, which cannot be indexed, added or sorted, equal no list, and follow
    /// the dict as it changes. A result that is only looped over, searched or measured stays a view.
    ///
    /// ```python2
    /// def prune(stock):
    ///     for name, count in stock.items():
    ///         if not count:
    ///             del stock[name]
    ///     names = stock.keys()
    ///     names.sort()
    ///     return names, sum(stock.values())
    /// ```
    ///
    /// ```python
    /// def prune(stock):
    ///     for name, count in list(stock.items()):
    ///         if not count:
    ///             del stock[name]
    ///     names = sorted(stock.keys())
    ///     return names, sum(stock.values())
    /// ```
    ///
    /// The value is followed through a function's variables, and into the file's own functions. One
    /// that is returned, stored or passed out of sight becomes a list.
    id: "dict-view",
    risk: "An object that is no dict may return something other than a list from a method of that name.",
    severity: Severity::Error,
    kinds: &["call"],
    triggers: &["items", "keys", "values"],
    dialects: &["python2"],
    once: true,
}

fn check(node: Node) -> Option<Finding> {
    let lazy = Lazy::named(node, &["items", "keys", "values"])?;
    let need = lazy.need().filter(|_| !is_compared_with_keys(lazy))?;
    let grade =
        if Type::of(lazy.call.method()?.receiver) == Some(Type::Dict) { Grade::Safe } else { Grade::Risky };
    let fix = match sort_after(node) {
        Some(sort) => {
            let fix = Fix::new(grade, "Use `sorted`").required();
            match sort.indent() {
                Some(_) => python::remove_statement(lazy.wrap(fix, builtin("sorted")), sort),
                None => fix
                    .insert_before(node, code![builtin("sorted"), "("])
                    .replace(Span::new(node.end(), sort.end()), ")"),
            }
        }
        None => lazy.listed(grade),
    };
    Some(lazy.finding(need).fix(fix))
}

/// For `a.keys() == b.keys()`. Equal keys nearly always had one order in Python 2, and as views they need none.
fn is_compared_with_keys(lazy: Lazy) -> bool {
    lazy.call.node.parent().is_some_and(|comparison| {
        comparison.field("operators").is_some_and(|operator| matches!(operator.text(), "==" | "!="))
            && comparison.parts().all(|side| Lazy::named(side, &["keys"]).is_some())
    })
}

/// The statement `names.sort()` that directly follows `names = node`.
fn sort_after(node: Node) -> Option<Node> {
    let assignment = node.fills("assignment", "right")?;
    let next =
        assignment.parent()?.of_kind("expression_statement")?.next_part()?.of_kind("expression_statement")?;
    let sort = Method::cast(next.parts().next()?)
        .filter(|it| it.name.text() == "sort" && it.call.node.end() == next.end())?;
    let line = node.file().line_at(next.start());
    let is_alone = next.indent().is_none() || node.file().slice(line).trim() == next.text();
    (is_alone && sort.call.arguments().is_empty() && sort.receiver.text() == assignment.field("left")?.text())
        .then_some(next)
}
