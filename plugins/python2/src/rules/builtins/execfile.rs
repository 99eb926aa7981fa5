use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

use crate::builtins::{Removed, is_repeatable};

rule! {
    /// Finds `execfile`, which is now spelled with `exec`.
    ///
    /// The name raises `NameError`. The file is read as bytes, so that its coding line still counts,
    /// and compiled under its own name for the sake of tracebacks.
    ///
    /// ```python
    /// execfile(path, settings)
    /// ```
    ///
    /// ```python
    /// from pathlib import Path
    ///
    /// exec(compile(Path(path).read_bytes(), path, "exec"), settings)
    /// ```
    id: "execfile",
    known_as: &["F821"],
    risk: "The file that it runs must be Python 3 too.",
    severity: Severity::Error,
    kinds: &["identifier"],
    words: &["execfile"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let old = Removed::cast(node, &["execfile"])?;
    let path = Call::of_callee(old.node).and_then(|call| call.positional().first().copied());
    let fix = path.map(|path| {
        let fix = old.replace(Fix::risky("Use `exec`"), "exec");
        let open = code![import("pathlib").name("Path"), "("];
        match is_repeatable(path) {
            true => fix.wrap(
                path,
                code![builtin("compile"), "(", open],
                code![").read_bytes(), ", path, ", \"exec\")"],
            ),
            false => fix.wrap(path, open, ").read_bytes()"),
        }
    });
    Some(old.finding().advice("read the file, and pass it to `exec`").fixes(fix))
}
