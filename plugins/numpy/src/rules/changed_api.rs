use recoat_table_engine::{Hooks, KINDS};
use recoat_upgrades::prelude::*;

use crate::arrays::ARRAYS;

recoat_table_engine::compiled!("numpy", HOOKS);

const HOOKS: Hooks = Hooks {
    class_of: |node| ARRAYS.by_code(node).name().map(|_| "numpy.ndarray"),
    rewriter: |row| (row.word() == "maximum_sctype").then_some(widest),
    ..Hooks::LIBRARY
};

rule! {
    /// Finds names, keywords and methods of arrays that the project's version of NumPy has deprecated or removed.
    ///
    /// ```python
    /// import numpy as np
    ///
    /// sizes = np.zeros(3, dtype=np.float_)
    /// volume = np.product(sizes)
    /// ```
    ///
    /// ```python
    /// import numpy as np
    ///
    /// sizes = np.zeros(3, dtype=np.float64)
    /// volume = np.prod(sizes)
    /// ```
    ///
    #[doc = docs!()]
    id: "changed-api",
    known_as: &["NPY001", "NPY003", "NPY201"],
    tags: &["deprecation"],
    kinds: KINDS,
    words: WORDS,
    survey: true,
}

fn check(node: Node) -> Vec<Finding> {
    TABLE.findings(node)
}

/// `maximum_sctype` of a type that the call spells out.
fn widest(usage: Node, _: &str) -> Vec<Fix> {
    let fix = || {
        let call = Call::of_callee(usage)?;
        let [kind] = call.exactly()?;
        let new =
            match last_name(kind).trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_') {
                "float" | "double" => "longdouble",
                "complex" => "clongdouble",
                "int" => "int64",
                "uint" => "uint64",
                _ => return None,
            };
        Some(Fix::safe(format!("Use `{new}`")).replace(call.node, arguments::sibling(usage, "numpy", new)))
    };
    Vec::from_iter(fix())
}
