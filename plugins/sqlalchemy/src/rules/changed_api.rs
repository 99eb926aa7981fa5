use recoat_table_engine::{Hooks, KINDS};
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("sqlalchemy", Hooks { class_of: crate::objects::full_name, ..Hooks::LIBRARY });

rule! {
    /// Finds names, methods and keywords that the project's version of SQLAlchemy has deprecated or removed.
    ///
    /// ```python
    /// from sqlalchemy import create_engine, inspect
    ///
    /// engine = create_engine(address, encoding="utf-8")
    /// names = engine.table_names()
    /// ```
    ///
    /// ```python
    /// from sqlalchemy import create_engine, inspect
    ///
    /// engine = create_engine(address)
    /// names = inspect(engine).get_table_names()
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
