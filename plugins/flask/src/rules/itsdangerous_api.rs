use recoat_table_engine::{Hooks, KINDS};
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("itsdangerous", Hooks::LIBRARY);

rule! {
    /// Finds names that ItsDangerous has removed.
    ///
    /// ```python
    /// import itsdangerous
    ///
    /// is_right = itsdangerous.constant_time_compare(given, expected)
    /// ```
    ///
    /// ```python
    /// import hmac
    ///
    /// is_right = hmac.compare_digest(given, expected)
    /// ```
    ///
    #[doc = docs!()]
    id: "itsdangerous-api",
    tags: &["deprecation"],
    kinds: KINDS,
    words: WORDS,
    survey: true,
}

fn check(node: Node) -> Vec<Finding> {
    TABLE.findings(node)
}
