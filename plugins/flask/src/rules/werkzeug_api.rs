use recoat_table_engine::{Hooks, KINDS, python_manifests};
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!(
    "werkzeug",
    Hooks { declare: Some(python_manifests::declare), ..Hooks::LIBRARY }
);

rule! {
    /// Finds names and attributes that the project's version of Werkzeug has deprecated or removed.
    ///
    /// ```python
    /// from werkzeug.urls import url_parse
    ///
    /// is_local = not url_parse(target).netloc
    /// ```
    ///
    /// ```python
    /// from urllib.parse import urlsplit
    ///
    /// is_local = not urlsplit(target).netloc
    /// ```
    ///
    #[doc = docs!()]
    id: "werkzeug-api",
    risk: "What `urllib.parse` gives lacks the methods of Werkzeug's `URL`, such as `decode_query`.",
    tags: &["deprecation"],
    kinds: KINDS,
    words: WORDS,
    survey: true,
}

fn check(node: Node) -> Vec<Finding> {
    TABLE.findings(node)
}
