use recoat_upgrades::prelude::*;

use crate::frames::{PANDAS, TABLES, since};

rule! {
    /// Finds ways to select from and assign to frames that pandas 2 and 3 refuse or ignore.
    ///
    /// | Since | What changed |
    /// |---|---|
    /// | 2 | Several columns of a group need a list. A set is no indexer, index or list of columns. |
    /// | 3 | A selection is a copy, so assigning through one changes nothing. `values` cannot be written to. |
    /// | 3 | A number in a series' brackets is always a label. |
    ///
    /// ```python
    /// import pandas as pd
    ///
    /// stock = pd.read_csv("stock.csv")
    /// stock["count"].fillna(0, inplace=True)
    /// stock["price"][stock["count"] == 0] = None
    /// ```
    ///
    /// ```python
    /// import pandas as pd
    ///
    /// stock = pd.read_csv("stock.csv")
    /// stock["count"] = stock["count"].fillna(0)
    /// stock.loc[stock["count"] == 0, "price"] = None
    /// ```
    ///
    /// What depends on the data is tried only where a test raises that error.
    id: "indexing",
    tags: &["deprecation"],
    kinds: &["subscript", "call", "attribute", "keyword_argument"],
    words: &["pandas", "inplace", "groupby", "loc", "iloc"],
}

fn check(node: Node) -> Vec<Finding> {
    if !since("2").is_reached() {
        return Vec::new();
    }
    let found = match node.kind() {
        "subscript" => vec![
            several_columns(node),
            chained_assignment(node),
            by_position(node),
            node.fields("subscript").last().and_then(set_as_list),
        ],
        "call" => vec![Method::cast(node).and_then(in_place_on_column)],
        "keyword_argument" => {
            let is_axis = node.field("name").is_some_and(|name| matches!(name.text(), "index" | "columns"));
            vec![node.field("value").filter(|_| is_axis).and_then(set_as_list)]
        }
        _ => vec![read_only_values(node)],
    };
    found.into_iter().flatten().collect()
}

fn several_columns(item: Node) -> Option<Finding> {
    let names: Vec<Node> = item.fields("subscript").collect();
    let (first, last) = (names.first()?, names.last().filter(|_| names.len() > 1)?);
    let groups = item.field("value")?;
    let is_group = Method::cast(groups).is_some_and(|method| method.name.text() == "groupby")
        || PANDAS.by_code(groups) == Class::Is("DataFrameGroupBy");
    let fix = Fix::safe("Use a list").wrap(Span::new(first.start(), last.end()), "[", "]");
    is_group.then(|| since("2").removed(Finding::new(*first, "several columns need a list").fix(fix)))?
}

fn set_as_list(value: Node) -> Option<Finding> {
    let may_be_set = matches!(
        value.kind(),
        "identifier" | "attribute" | "call" | "binary_operator" | "set" | "set_comprehension"
    );
    let fix = Fix::speculative("Use a list").symptoms(&[
        "a set as an indexer",
        "cannot be a set",
        "a dict as an indexer",
    ]);
    let finding = Finding::new(value, "a set is refused here").fix(arguments::wrap(
        fix.where_raised(),
        value,
        builtin("list"),
    ));
    (may_be_set && matches!(Type::of(value), None | Some(Type::Set)) && !value.text().starts_with("list("))
        .then(|| since("2").guess(finding))?
}

/// The frame and the name in `frame["name"]`, and whether that surely is a frame.
fn column(node: Node) -> Option<(Node, Node, bool)> {
    let (frame, name) = (node.of_kind("subscript")?.field("value")?, node.field("subscript")?);
    let is_plain = arguments::is_inert(node) && matches!(name.kind(), "string" | "identifier" | "attribute");
    let is_sure =
        (is_plain && since("3").is_reached()).then(|| PANDAS.class_of(frame).may_be(&["DataFrame"]))??;
    Some((frame, name, is_sure))
}

fn chained_assignment(item: Node) -> Option<Finding> {
    let selected =
        item.field("value").filter(|_| item.is_target() && item.fields("subscript").count() == 1)?;
    let inner =
        selected.field("object").filter(|_| matches!(last_name(selected), "loc" | "at")).unwrap_or(selected);
    let ((frame, name, is_sure), rows) =
        (column(inner)?, item.field("subscript").filter(|rows| !rows.is("slice"))?);
    let fix = Fix::risky("Assign with `loc`")
        .replace(Span::new(frame.end(), rows.start()), ".loc[")
        .insert_after(rows, code![", ", name]);
    since("3").removed_if(Finding::new(item, "this assigns to a copy").fix(fix), is_sure)
}

fn in_place_on_column(Method { call, receiver, .. }: Method) -> Option<Finding> {
    let flag = call.keyword("inplace").filter(|flag| {
        flag.is("true") && call.node.parent().is_some_and(|outer| outer.is("expression_statement"))
    })?;
    let keeps_rows = ["bfill", "clip", "ffill", "fillna", "interpolate", "mask", "replace", "where"]
        .contains(&last_name(call.callee));
    let (.., is_sure) = column(receiver).filter(|_| keeps_rows)?;
    let fix = arguments::remove(
        Fix::safe("Assign the result").insert_before(call.node, code![receiver, " = "]),
        call,
        &[flag],
    );
    since("3").removed_if(Finding::new(flag, "this changes a copy").fix(fix), is_sure)
}

fn by_position(item: Node) -> Option<Finding> {
    let (series, index) = (item.field("value")?, item.field("subscript")?);
    let may_be_number = matches!(Type::of(index), None | Some(Type::Int))
        && !index.is("slice")
        && item.fields("subscript").count() == 1;
    if !may_be_number
        || !since("3").is_reached()
        || matches!(last_name(series), "loc" | "iloc" | "at" | "iat")
    {
        return None;
    }
    PANDAS.class_of(series).may_be(&TABLES[1..])?;
    let fix =
        Fix::speculative("Use `iloc`").symptoms(&["KeyError"]).where_raised().insert_after(series, ".iloc");
    since("3").guess(Finding::new(index, "a number is a label").fix(fix))
}

fn read_only_values(read: Node) -> Option<Finding> {
    let whole = match last_name(read) {
        "values" if Call::of_callee(read).is_none() => read,
        "to_numpy" => Call::of_callee(read)?.node,
        _ => return None,
    };
    whole.fills("assignment", "right").or(whole.parent()?.of_kind("return_statement"))?;
    let fix = Fix::speculative("Copy the array").symptoms(&["read-only"]).insert_after(whole, ".copy()");
    since("3").guess(Finding::new(whole, "this array cannot be written to").fix(fix))
}
