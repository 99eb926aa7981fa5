use recoat_table_engine::{Hooks, KINDS};
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("pandas", Hooks { class_of: crate::frames::full_name, ..Hooks::LIBRARY });

rule! {
    /// Finds names, methods and keywords that the project's version of pandas has deprecated or removed.
    ///
    /// ```python
    /// import pandas as pd
    ///
    /// prices = pd.read_csv("prices.csv").dropna()
    /// for name, column in prices.iteritems():
    ///     print(name, column.as_matrix())
    /// ```
    ///
    /// ```python
    /// import pandas as pd
    ///
    /// prices = pd.read_csv("prices.csv").dropna()
    /// for name, column in prices.items():
    ///     print(name, column.to_numpy())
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
