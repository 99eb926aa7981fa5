use recoat_table_engine::{Hooks, KINDS};
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("scipy", Hooks::LIBRARY);

rule! {
    /// Finds names, keywords and attributes that the project's version of SciPy has deprecated or removed.
    ///
    /// ```python
    /// from scipy.integrate import cumtrapz
    ///
    /// distance = cumtrapz(speed, time)
    /// ```
    ///
    /// ```python
    /// from scipy.integrate import cumulative_trapezoid
    ///
    /// distance = cumulative_trapezoid(speed, time)
    /// ```
    ///
    #[doc = docs!()]
    id: "changed-api",
    tags: &["deprecation"],
    kinds: KINDS,
    words: WORDS,
    survey: true,
}

fn check(node: Node) -> Vec<Finding> {
    TABLE.findings(node)
}
