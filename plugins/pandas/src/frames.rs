//! Tells which expressions are frames, series, groups and indexes.

use recoat_upgrades::prelude::*;

pub static PANDAS: Objects = Objects {
    modules: &["pandas"],
    classes: &[
        "DataFrame",
        "Series",
        "DataFrameGroupBy",
        "SeriesGroupBy",
        "MultiIndex",
        "DatetimeIndex",
        "Index",
        "Categorical",
    ],
    derive,
};

pub const TABLES: [&str; 2] = ["DataFrame", "Series"];

/// The methods that give the class that they are called on.
const KEEPERS: [&str; 31] = [
    "abs",
    "append",
    "assign",
    "astype",
    "bfill",
    "clip",
    "copy",
    "cumsum",
    "diff",
    "drop",
    "drop_duplicates",
    "dropna",
    "ffill",
    "fillna",
    "head",
    "join",
    "mask",
    "merge",
    "pct_change",
    "query",
    "reindex",
    "rename",
    "replace",
    "round",
    "sample",
    "set_index",
    "shift",
    "sort_index",
    "sort_values",
    "tail",
    "where",
];

pub fn since(version: &'static str) -> Release {
    Release::of("pandas", version)
}

/// The name that the rows know a class by.
pub fn full_name(node: Node) -> Option<&'static str> {
    let owner = || PANDAS.by_code(node.field("object")?).name();
    let class = match last_name(node) {
        "dt" if node.is("attribute") => return Some("pandas.core.indexes.accessors.DatetimeProperties"),
        "str" if node.is("attribute") => return Some("pandas.core.strings.accessor.StringMethods"),
        "style" if owner().is_some() => return Some("pandas.io.formats.style.Styler"),
        _ => PANDAS.by_code(node).name()?,
    };
    let module = if class.ends_with("GroupBy") { "pandas.core.groupby" } else { "pandas" };
    Some(format!("{module}.{class}").leak())
}

fn derive(node: Node) -> Option<&'static str> {
    let of = |node: Node| PANDAS.by_code(node).name();
    match (node.kind(), PANDAS.called(node)) {
        (
            _,
            Some(
                "DataFrame" | "crosstab" | "get_dummies" | "merge" | "pivot_table" | "read_csv"
                | "read_parquet" | "read_sql" | "read_table",
            ),
        ) => Some("DataFrame").filter(|_| {
            !["chunksize", "squeeze", "iterator"].iter().any(|keyword| node.text().contains(keyword))
        }),
        (_, Some("Series")) => Some("Series"),
        (_, Some("date_range")) => Some("DatetimeIndex"),
        (_, Some("concat")) => of(Call::cast(node)?.positional().first()?.of_kind("list")?.parts().next()?)
            .filter(|class| *class == "DataFrame"),
        ("call", _) => {
            let method = Method::cast(node)?;
            match method.name.text() {
                "groupby" => of(method.receiver)
                    .map(|class| if class == "Series" { "SeriesGroupBy" } else { "DataFrameGroupBy" }),
                "reset_index" | "to_frame" if method.call.arguments().is_empty() => {
                    of(method.receiver).map(|_| "DataFrame")
                }
                word if KEEPERS.contains(&word) => of(method.receiver).filter(|class| TABLES.contains(class)),
                _ => None,
            }
        }
        ("attribute", _) => match last_name(node) {
            "columns" | "index" => {
                of(node.field("object")?).filter(|class| TABLES.contains(class)).map(|_| "Index")
            }
            "T" => of(node.field("object")?),
            _ => None,
        },
        ("subscript", _) => match (node.field("subscript")?.kind(), of(node.field("value")?)?) {
            ("string", "DataFrame") => Some("Series"),
            ("string", "DataFrameGroupBy") => Some("SeriesGroupBy"),
            ("list" | "slice" | "comparison_operator", class) => Some(class),
            _ => None,
        },
        _ => None,
    }
}
