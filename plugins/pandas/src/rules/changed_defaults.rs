use recoat_upgrades::prelude::*;

use crate::frames::{PANDAS, since};

rule! {
    /// Finds calls of pandas that relied on a default which has changed.
    ///
    /// | Since | Call | The old behaviour |
    /// |---|---|---|
    /// | 2 | `mean`, `corr` and their like, also of groups | `numeric_only=True` |
    /// | 2 | `groupby(...).apply` | `group_keys=False` |
    /// | 2 | `.str.replace` | `regex=True` |
    /// | 2 | `get_dummies` | `dtype="uint8"` |
    /// | 2 | `to_datetime` | `format="mixed"` |
    /// | 2 | `value_counts` | Named after its series |
    /// | 2 | `concat` | Took no types from an empty frame |
    /// | 2 | An empty `Series` | `dtype="float64"` |
    /// | 2 | `astype("datetime64")` | `"datetime64[ns]"` |
    /// | 3 | `groupby`, `pivot_table` | `observed=False` |
    /// | 3 | `stack` | Dropped what is missing |
    /// | 3 | `pct_change` | Filled what is missing first |
    ///
    /// ```python
    /// import pandas as pd
    ///
    /// visits = pd.read_csv("visits.csv")
    /// average = visits.groupby("page").mean()
    /// ```
    ///
    /// ```python
    /// import pandas as pd
    ///
    /// visits = pd.read_csv("visits.csv")
    /// average = visits.groupby("page").mean(numeric_only=True)
    /// ```
    ///
    /// Whether it matters depends on the data, so these are tried only where a test fails. Naming the plugin makes
    /// the first for every frame that the code shows. A pattern in `.str.replace` is always mended.
    id: "changed-defaults",
    risk: "`numeric_only=True` also leaves out dates, and numbers that are stored as objects.",
    tags: &["deprecation"],
    kinds: &["call"],
    words: &[
        "mean", "median", "std", "var", "sem", "skew", "kurt", "quantile", "corr", "corrwith", "cov", "sum", "prod",
        "cumsum", "rank", "groupby", "pivot_table", "replace", "get_dummies", "to_datetime", "value_counts", "Series",
        "astype", "stack", "pct_change", "concat",
    ],
}

const NUMERIC: [&str; 11] =
    ["corr", "corrwith", "cov", "kurt", "mean", "median", "quantile", "sem", "skew", "std", "var"];
/// A frame has always joined its texts, and only a group used to leave them out.
const NUMERIC_IN_GROUPS: [&str; 4] = ["cumsum", "prod", "rank", "sum"];

fn check(node: Node) -> Vec<Finding> {
    let Some(call) = Call::cast(node).filter(|call| !call.has_splat() && since("2").is_reached()) else {
        return Vec::new();
    };
    let word = last_name(call.callee);
    let old_default = |version, keyword: &str, value: &str, symptoms: &[&str]| {
        let fix =
            Fix::risky(format!("Pass `{keyword}={value}`")).symptoms(symptoms).symptoms(&["AssertionError"]);
        let finding = Finding::new(node, format!("`{word}` has another default for `{keyword}`"));
        let finding = finding.fix(arguments::append(fix, call, format!("{keyword}={value}")));
        call.keyword(keyword).is_none().then(|| (since(version), finding))
    };
    let guess = |found: Option<(Release, Finding)>| {
        Vec::from_iter(found.and_then(|(release, finding)| release.guess(finding)))
    };
    match (PANDAS.called(node), call.method()) {
        (Some("get_dummies"), _) => guess(old_default("2", "dtype", "\"uint8\"", &["bool", "dtype"])),
        (Some("to_datetime"), _) => {
            guess(old_default("2", "format", "\"mixed\"", &["doesn't match format", "unconverted data"]))
        }
        (Some("Series"), _)
            if call
                .arguments()
                .iter()
                .all(|given| given.text() == "[]" || given.text().starts_with("index=")) =>
        {
            guess(old_default("2", "dtype", "\"float64\"", &["dtype"]))
        }
        (Some("concat"), _) => Vec::from_iter(empty_first(call)),
        (Some(_), _) | (_, None) => Vec::new(),
        (_, Some(method)) if NUMERIC.contains(&word) || NUMERIC_IN_GROUPS.contains(&word) => {
            let classes: &[&str] = if NUMERIC.contains(&word) {
                &["DataFrame", "DataFrameGroupBy"]
            } else {
                &["DataFrameGroupBy"]
            };
            let symptoms = [
                "not convert",
                "agg function failed",
                "does not support",
                "unsupported operand",
                "Cannot perform reduction",
            ];
            let is_written = PANDAS.by_code(method.receiver).is_any(classes);
            let found = PANDAS
                .class_of(method.receiver)
                .may_be(classes)
                .filter(|_| method.receiver.qualified().is_none());
            let found = found.and_then(|_| old_default("2", "numeric_only", "True", &symptoms));
            Vec::from_iter(found.and_then(|(release, finding)| release.may_matter(finding, is_written)))
        }
        (_, Some(method)) => match word {
            "groupby" | "pivot_table" => {
                let keys = old_default(
                    "2",
                    "group_keys",
                    "False",
                    &["incompatible index", "both an index level and a column", "MultiIndex"],
                );
                let keys = keys.filter(|_| word == "groupby" && node.scope().text().contains(".apply("));
                guess(keys)
                    .into_iter()
                    .chain(guess(old_default("3", "observed", "False", &["shape mismatch"])))
                    .collect()
            }
            "replace" if last_name(method.receiver) == "str" && method.receiver.is("attribute") => {
                let pattern = call.argument(0, "pat").and_then(arguments::text_of);
                let is_pattern =
                    |text: &str| text.len() > 1 && text.contains(['\\', '[', '^', '$', '*', '+', '|', '?']);
                match (old_default("2", "regex", "True", &["regex=False"]), pattern) {
                    (Some((release, finding)), Some(text)) if is_pattern(text) => {
                        Vec::from_iter(release.changed(finding))
                    }
                    (found, None) => guess(found),
                    _ => Vec::new(),
                }
            }
            _ => Vec::from_iter(changed_result(method)),
        },
    }
}

/// For a frame that starts empty and is added to.
fn empty_first(call: Call) -> Option<Finding> {
    let list = call.argument(0, "objs")?.of_kind("list")?;
    let [first, second] = Vec::from_iter(list.parts())[..] else { return None };
    let fix = Fix::speculative("Leave out an empty frame").symptoms(&["dtype"]).likelihood(2.0);
    let fix = fix.insert_after(list, code![" if ", builtin("len"), "(", first, ") else [", second, "]"]);
    (arguments::is_inert(first) && !second.is("list_splat"))
        .then(|| since("2").guess(Finding::new(list, "an empty frame's types count").fix(fix)))?
}

fn changed_result(Method { call, receiver, name }: Method) -> Option<Finding> {
    let fix = Fix::speculative("Keep the old result");
    let (version, fix) = match name.text() {
        "astype" => {
            let dtype =
                call.argument(0, "dtype").filter(|dtype| arguments::text_of(*dtype) == Some("datetime64"))?;
            let fix = Fix::safe("Give the unit")
                .insert_before(Span::at(dtype.end() - 1), "[ns]")
                .symptoms(&["unit-less"]);
            let is_sure = PANDAS.class_of(receiver).may_be(&["DataFrame", "Series", "Index"])?;
            return since("2")
                .removed_if(Finding::new(dtype, "a date's type needs a unit").fix(fix), is_sure);
        }
        "value_counts" if arguments::is_inert(receiver) => {
            let old_names =
                code![".rename(", operand(receiver, Precedence::Atom), ".name).rename_axis(None)"];
            ("2", fix.insert_after(call.node, old_names).symptoms(&["count", "'index'"]))
        }
        "stack" if receiver.qualified().is_none() => {
            ("3", fix.insert_after(call.node, ".dropna(how=\"all\")"))
        }
        "pct_change" if call.keyword("fill_method").is_none() => ("3", fix.insert_before(name, "ffill().")),
        _ => return None,
    };
    since(version).guess(Finding::new(name, format!("`{}` gives another result", name.text())).fix(fix))
}
