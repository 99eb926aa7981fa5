use recoat_table_engine::{Hooks, KINDS};
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("markupsafe", Hooks::LIBRARY);

rule! {
    /// Finds names that MarkupSafe 2 removed.
    ///
    /// ```python
    /// from markupsafe import soft_unicode
    ///
    /// text = soft_unicode(value)
    /// ```
    ///
    /// ```python
    /// from markupsafe import soft_str
    ///
    /// text = soft_str(value)
    /// ```
    ///
    #[doc = docs!()]
    id: "markupsafe-api",
    tags: &["deprecation"],
    kinds: KINDS,
    words: WORDS,
    survey: true,
}

fn check(node: Node) -> Vec<Finding> {
    TABLE.findings(node)
}
