use recoat_table_engine::{Hooks, KINDS};
use recoat_upgrades::prelude::*;

use crate::arrays::ARRAYS;

recoat_table_engine::compiled!("numpy", HOOKS);

const HOOKS: Hooks =
    Hooks { class_of: |node| ARRAYS.by_code(node).name().map(|_| "numpy.ndarray"), ..Hooks::LIBRARY };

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
