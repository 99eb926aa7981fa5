use recoat_sdk::prelude::*;

use crate::builtins::Removed;

rule! {
    /// Finds `reduce`, `intern` and `reload`, which moved from the builtins into modules.
    ///
    /// Each raises `NameError`. They are now in `functools`, `sys` and `importlib`.
    ///
    /// ```python
    /// import operator
    ///
    /// def product(numbers):
    ///     return reduce(operator.mul, numbers, 1)
    /// ```
    ///
    /// ```python
    /// import operator
    /// from functools import reduce
    ///
    /// def product(numbers):
    ///     return reduce(operator.mul, numbers, 1)
    /// ```
    id: "moved-builtin",
    known_as: &["F821"],
    risk: "`sys.intern` takes text and no bytes.",
    severity: Severity::Error,
    kinds: &["identifier"],
    words: &["reduce", "intern", "reload"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let old = Removed::cast(node, &["reduce", "intern", "reload"])?;
    let (module, code) = match old.name {
        "reduce" => {
            ("functools", code![import("functools").name("reduce").attribute("replaces-builtin", "")])
        }
        "intern" => ("sys", code![import("sys"), ".intern"]),
        _ => ("importlib", code![import("importlib"), ".reload"]),
    };
    Some(old.finding().fix(old.replace(Fix::safe(format!("Take it from `{module}`")), code)))
}
