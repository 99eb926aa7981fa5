use recoat_upgrades::prelude::*;

use crate::frames::{PANDAS, TABLES, since};

rule! {
    /// Finds keywords of pandas whose work is now done in another way.
    ///
    /// | Since | Keyword | Becomes |
    /// |---|---|---|
    /// | 2 | `level` of `sum` and its like | `groupby(level=...)` |
    /// | 2 | `squeeze` of `read_csv` | `.squeeze("columns")` |
    /// | 2 | `error_bad_lines`, `warn_bad_lines` | `on_bad_lines` |
    /// | 2 | `check_less_precise` | `rtol` and `atol` |
    /// | 2 | `method` of `get_loc` | `get_indexer` |
    /// | 2 | `inplace` of `set_axis` and of categories | An assignment |
    /// | 2 | `inclusive=True` or `False` | `"both"` or `"neither"` |
    /// | 3 | `method` of `fillna` | `ffill` or `bfill` |
    /// | 3 | `delim_whitespace` | `sep=r"\s+"` |
    ///
    /// ```python
    /// import pandas as pd
    ///
    /// rain = pd.read_csv("rain.csv", index_col=[0, 1])
    /// yearly = rain.fillna(method="ffill").sum(level=0)
    /// ```
    ///
    /// ```python
    /// import pandas as pd
    ///
    /// rain = pd.read_csv("rain.csv", index_col=[0, 1])
    /// yearly = rain.ffill().groupby(level=0, sort=False).sum()
    /// ```
    id: "removed-keywords",
    tags: &["deprecation"],
    kinds: &["call"],
    words: &[
        "level", "squeeze", "error_bad_lines", "warn_bad_lines", "check_less_precise", "method", "inplace", "inclusive",
        "closed", "delim_whitespace",
    ],
}

const REDUCTIONS: [&str; 13] =
    ["all", "any", "count", "max", "mean", "median", "min", "prod", "sem", "skew", "std", "sum", "var"];
const IN_PLACE: [&str; 12] = [
    "as_ordered",
    "as_unordered",
    "set_ordered",
    "add_categories",
    "remove_categories",
    "remove_unused_categories",
    "rename_categories",
    "reorder_categories",
    "set_axis",
    "set_categories",
    "set_codes",
    "set_levels",
];

fn check(node: Node) -> Vec<Finding> {
    let Some(call) = Call::cast(node) else { return Vec::new() };
    arguments::keywords(call).into_iter().filter_map(|(name, value)| of_keyword(call, name, value)).collect()
}

fn of_keyword(call: Call, name: Node, value: Node) -> Option<Finding> {
    let word = last_name(call.callee);
    let is_function = || PANDAS.called(call.node).is_some();
    let dropped = |title: &str| arguments::remove(Fix::safe(title), call, &[value]);
    let replaced =
        |title: &str, new: &str| Fix::safe(title).replace(Span::new(name.start(), value.end()), new);
    let (version, fix) = match (name.text(), word, value.kind()) {
        ("level", ..) if REDUCTIONS.contains(&word) => ("2", by_level(call, value)),
        ("squeeze", "read_csv" | "read_table" | "read_excel", "true") => {
            ("2", Some(dropped("Use `squeeze`").insert_after(call.node, ".squeeze(\"columns\")")))
        }
        ("squeeze", "read_csv" | "read_table" | "read_excel" | "groupby", "false") => {
            ("2", Some(dropped("Drop it")))
        }
        ("error_bad_lines", _, "false") if is_function() => {
            let warns = call.keyword("warn_bad_lines");
            let action = if warns.is_some_and(|flag| flag.is("false")) { "skip" } else { "warn" };
            let fix = replaced("Use `on_bad_lines`", &format!("on_bad_lines=\"{action}\""));
            ("2", Some(arguments::remove(fix, call, warns.as_slice())))
        }
        ("error_bad_lines", _, "true") if is_function() => ("2", Some(dropped("Drop it"))),
        ("warn_bad_lines", ..) if is_function() && call.keyword("error_bad_lines").is_none() => {
            ("2", Some(dropped("Drop it")))
        }
        ("check_less_precise", _, "false") => ("2", Some(dropped("Drop it"))),
        ("check_less_precise", _, kind) => {
            let digits = if kind == "true" { Some("3") } else { value.of_kind("integer").map(Node::text) };
            (
                "2",
                digits.map(|digits| {
                    replaced("Give the tolerance", &format!("rtol=0.5e-{digits}, atol=0.5e-{digits}"))
                }),
            )
        }
        ("method", "get_loc", _) => {
            let (method, key) = (call.method()?.name, *call.positional().first()?);
            let fix = Fix::risky("Use `get_indexer`").replace(method, "get_indexer").wrap(key, "[", "]");
            ("2", Some(fix.insert_after(call.node, "[0]")))
        }
        ("inplace", _, "false") if IN_PLACE.contains(&word) => ("2", Some(dropped("Drop it"))),
        ("inplace", _, "true") if IN_PLACE.contains(&word) => {
            let receiver = call.method()?.receiver;
            let target =
                receiver.field("object").filter(|_| last_name(receiver) == "cat").unwrap_or(receiver);
            let fix = dropped("Assign the result")
                .at_best(Grade::Risky)
                .insert_before(call.node, code![target, " = "]);
            (
                "2",
                (call.node.parent()?.is("expression_statement") && arguments::is_inert(target))
                    .then_some(fix),
            )
        }
        ("inclusive", "between", "true") | ("inclusive", "date_range" | "bdate_range", "none") => {
            ("2", Some(replaced("Name the ends", "inclusive=\"both\"")))
        }
        ("inclusive", "between", "false") => ("2", Some(replaced("Name the ends", "inclusive=\"neither\""))),
        ("delim_whitespace", _, "true") => ("3", Some(replaced("Use `sep`", "sep=r\"\\s+\""))),
        ("method", "fillna", _) => {
            let new = match arguments::text_of(value) {
                Some("ffill" | "pad") => Some("ffill"),
                Some("bfill" | "backfill") => Some("bfill"),
                _ => None,
            };
            let method = call.method()?.name;
            (
                "3",
                new.filter(|_| call.argument(0, "value").is_none())
                    .map(|new| dropped(&format!("Use `{new}`")).replace(method, new)),
            )
        }
        _ => return None,
    };
    let class = call
        .method()
        .filter(|_| !is_function())
        .map_or(Class::Unknown, |method| PANDAS.by_code(method.receiver));
    let is_sure =
        name.text() != "level" || class.is_any(&TABLES) || call.node.file().text().contains("pandas");
    let fix = fix.map(|fix| fix.symptoms(&[name.text()]));
    let finding =
        Finding::new(name, format!("`{word}` does not take `{}={}`", name.text(), value.text())).fixes(fix);
    (class != Class::Other).then(|| since(version).removed_if(finding, is_sure))?
}

fn by_level(call: Call, level: Node) -> Option<Fix> {
    let method = call.method().filter(|_| call.keyword("axis").is_none() && call.positional().is_empty())?;
    let fix = Fix::risky("Use `groupby`")
        .insert_before(method.name, code!["groupby(level=", level, ", sort=False)."]);
    Some(arguments::remove(fix, call, &[level]))
}
