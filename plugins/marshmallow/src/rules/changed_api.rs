use recoat_table_engine::{Hooks, KINDS};
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("marshmallow", Hooks::LIBRARY);

rule! {
    /// Finds names, keywords and attributes of fields that marshmallow 3 or 4 has removed.
    ///
    /// ```python
    /// from marshmallow import Schema, post_dump
    ///
    /// class Page(Schema):
    ///     @post_dump(pass_many=True)
    ///     def wrap(self, data, many, **kwargs):
    ///         return {"items": data}
    /// ```
    ///
    /// ```python
    /// from marshmallow import Schema, post_dump
    ///
    /// class Page(Schema):
    ///     @post_dump(pass_collection=True)
    ///     def wrap(self, data, many, **kwargs):
    ///         return {"items": data}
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
