use recoat_upgrades::prelude::*;

use crate::objects::{SQL, V2};

rule! {
    /// Finds rows that are read as dictionaries. In SQLAlchemy 2 a row is a named tuple, and `_mapping` is its dictionary.
    ///
    /// ```python
    /// from sqlalchemy import create_engine
    ///
    /// with create_engine("sqlite://").connect() as connection:
    ///     for row in connection.execute(query):
    ///         print(row["name"], dict(row))
    /// ```
    ///
    /// ```python
    /// from sqlalchemy import create_engine
    ///
    /// with create_engine("sqlite://").connect() as connection:
    ///     for row in connection.execute(query):
    ///         print(row._mapping["name"], dict(row._mapping))
    /// ```
    ///
    /// If neither the code nor the tests show that something is a row, the fix is tried only where a test raises the error.
    id: "rows",
    tags: &["deprecation"],
    kinds: &["subscript", "call", "dictionary_splat"],
    words: &["sqlalchemy", "execute", "fetchone", "fetchall", "row", "rows"],
}

const SYMPTOMS: [&str; 5] = [
    "tuple indices must be integers",
    "Could not locate column",
    "dictionary update sequence",
    "must be a mapping",
    "AttributeError",
];

fn check(node: Node) -> Option<Finding> {
    let row = match Call::cast(node) {
        Some(call) if call.callee.is_builtin("dict") => *call.positional().first()?,
        Some(call) => {
            call.method()
                .filter(|method| {
                    matches!(method.name.text(), "keys" | "items" | "values") && call.arguments().is_empty()
                })?
                .receiver
        }
        None if node.is("subscript") => {
            node.field("value").filter(|_| !node.is_target() && node.enclosing("type").is_none())?
        }
        None => node.parts().next()?,
    };
    let key = node.field("subscript");
    let is_position = key.is_some_and(|key| key.is("slice") || Type::of(key) == Some(Type::Int));
    if is_position || last_name(row) == "_mapping" || row.qualified().is_some() || !V2.is_reached() {
        return None;
    }
    let is_name = key.is_none_or(|key| {
        Type::of(key) == Some(Type::Str)
            || key.text().contains(".c.")
            || evidence::seen_types(key).is_some_and(|seen| !seen.contains(&"builtins.int"))
    });
    let is_sure = SQL.class_of(row).may_be(&["Row", "RowProxy"])? && is_name;
    let fix =
        arguments::follow(Fix::safe("Use `_mapping`").symptoms(&SYMPTOMS).where_raised(), row, "._mapping");
    V2.removed_if(Finding::new(row, "a row is no dictionary").fix(fix), is_sure)
}
