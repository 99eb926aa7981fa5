use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call};

rule! {
    /// Finds `__import__` with a level of -1, which tried a relative import and then an absolute one.
    ///
    /// It now raises `ValueError`. The fix imports absolutely, and the tests may choose the relative import.
    ///
    /// ```python
    /// module = __import__(name, globals(), locals(), ["main"], -1)
    /// ```
    ///
    /// ```python
    /// module = __import__(name, globals(), locals(), ["main"], 0)
    /// ```
    id: "import-level",
    risk: "A module beside the importing one is no longer found first.",
    severity: Severity::Error,
    kinds: &["call"],
    words: &["__import__"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let call =
        Call::cast(node).filter(|it| it.callee.is_builtin("__import__") && !python::is_guarded(node))?;
    let level = call.argument(4, "level").filter(|it| it.text() == "-1")?;
    let absolute = Fix::risky("Import absolutely").required().replace(level, "0");
    let relative =
        Fix::speculative("Import relatively").required().replace(level, "1").symptoms(&["No module named"]);
    Some(Finding::new(level, "`__import__` takes no negative level in Python 3").fix(absolute).fix(relative))
}
