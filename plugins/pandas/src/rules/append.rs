use recoat_upgrades::prelude::*;

use crate::frames::{PANDAS, TABLES, since};

rule! {
    /// Finds `append` on a frame or a series, which pandas 2 removed.
    ///
    /// ```python
    /// import pandas as pd
    ///
    /// log = pd.DataFrame()
    /// log = log.append({"step": 1}, ignore_index=True)
    /// ```
    ///
    /// ```python
    /// import pandas as pd
    ///
    /// log = pd.DataFrame()
    /// log = pd.concat([log, pd.DataFrame([{"step": 1}])], ignore_index=True)
    /// ```
    ///
    /// A dictionary or a series is first made into a row. If neither the code nor the tests show what is appended, the
    /// tests choose between the forms.
    id: "append",
    risk: "What is appended is taken for a frame, unless something shows otherwise.",
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["append"],
}

/// How the argument goes into the list that `concat` takes.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Table,
    Row,
    Tables,
    Rows,
}

fn check(node: Node) -> Option<Finding> {
    let Method { call, receiver, name } =
        Method::cast(node).filter(|method| method.name.text() == "append")?;
    let other =
        call.argument(0, "other").or(call.keyword("to_append")).filter(|other| *other != call.list)?;
    // The result of a list's `append` is never used.
    if node.parent()?.is("expression_statement") && call.arguments().len() == 1 || !since("2").is_reached() {
        return None;
    }
    let (class, shape) = (PANDAS.class_of(receiver), shape_of(other));
    let has_keyword =
        ["ignore_index", "sort", "verify_integrity"].iter().any(|keyword| call.keyword(keyword).is_some());
    let is_sure = PANDAS.may_be(receiver, &TABLES)? || has_keyword;
    let shapes = match (shape, class == Class::Is("Series")) {
        (Some(Shape::Row), true) => vec![Shape::Table],
        (Some(Shape::Rows), true) => vec![Shape::Tables],
        (Some(Shape::Row), _) if class == Class::Unknown && Type::of(other).is_none() => {
            vec![Shape::Table, Shape::Row]
        }
        (Some(shape), _) => vec![shape],
        (None, _) if Type::of(other) == Some(Type::List) => vec![Shape::Tables, Shape::Rows],
        (None, _) => vec![Shape::Table, Shape::Row, Shape::Tables, Shape::Rows],
    };
    let fix = |shape| {
        let frame = || code![import("pandas"), ".DataFrame("];
        let (title, before, after) = match shape {
            Shape::Table => ("Use `concat`", Code::default(), "]"),
            Shape::Row => ("Use `concat`, with a frame of that row", code![frame(), "["], "])]"),
            Shape::Tables => ("Use `concat` on all of them", "*".into(), "]"),
            Shape::Rows => ("Use `concat`, with a frame of those rows", frame(), ")]"),
        };
        let fix = Fix::risky(title).symptoms(&["has no attribute 'append'", "cannot concatenate"]);
        let fix = fix.insert_before(node, code![import("pandas"), ".concat(["]);
        let fix = fix
            .replace(Span::new(receiver.end(), other.start()), code![", ", before])
            .insert_after(other, after);
        call.positional().get(1).into_iter().fold(fix, |fix, flag| fix.insert_before(*flag, "ignore_index="))
    };
    let is_first = call.arguments().first().is_some_and(|first| first.holds(other));
    let loses_comment = node.file().slice(Span::new(receiver.end(), other.start())).contains('#');
    let fixes = shapes.into_iter().filter(|_| is_first && !loses_comment).map(fix);
    since("2").removed_if(Finding::new(name, "frames and series have no `append`").fixes(fixes), is_sure)
}

fn shape_of(other: Node) -> Option<Shape> {
    let written = other.binding().and_then(Binding::value).unwrap_or(other);
    let first_item = match written.kind() {
        "list" | "tuple" => written.parts().next(),
        "list_comprehension" => written.field("body"),
        _ => None,
    };
    if let Some(item) = first_item {
        return match (Type::of(item), shape_of(item)) {
            (Some(_), _) | (_, Some(Shape::Row)) => Some(Shape::Rows),
            (_, shape) => shape.map(|_| Shape::Tables),
        };
    }
    match PANDAS.class_of(other) {
        Class::Is("DataFrame") => Some(Shape::Table),
        Class::Is("Series") => Some(Shape::Row),
        _ if Type::of(other) == Some(Type::Dict) => Some(Shape::Row),
        _ => evidence::seen_types(other)
            .filter(|seen| seen.iter().all(|class| class.to_lowercase().ends_with("dict")))
            .map(|_| Shape::Row),
    }
}
