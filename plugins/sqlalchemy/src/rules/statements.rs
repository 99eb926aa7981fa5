use recoat_upgrades::prelude::*;

use crate::objects::{SQL, V2};

rule! {
    /// Finds statements that are built with lists or keywords, which SQLAlchemy 2 refuses.
    ///
    /// `select`, `exists` and `case` take their items one by one. A condition, an order or the values come from a method.
    /// A `select` that is selected from needs `subquery()`.
    ///
    /// ```python
    /// from sqlalchemy import select
    ///
    /// adults = select([users.c.name], users.c.age >= 18, order_by=users.c.name)
    /// ```
    ///
    /// ```python
    /// from sqlalchemy import select
    ///
    /// adults = select(users.c.name).where(users.c.age >= 18).order_by(users.c.name)
    /// ```
    id: "statements",
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["select", "exists", "case", "insert", "update", "delete", "with_only_columns", "union", "union_all", "intersect", "except_", "select_from"],
}

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node).filter(|call| !call.arguments().is_empty() && V2.is_reached())?;
    let by_extension =
        call.method().filter(|method| last_name(method.receiver) == "db").map(|method| method.name.text());
    let (word, is_function) =
        SQL.called(node).or(by_extension).map_or((last_name(call.callee), false), |word| (word, true));
    let clauses: &[&str] = match word {
        "select" | "exists" | "delete" => &["where"],
        "update" => &["where", "values"],
        "insert" => &["values"],
        "case" | "with_only_columns" => &[],
        "union" | "union_all" | "intersect" | "except_" if is_function => return compound(call),
        "select_from" => return selected_from(call),
        _ => return None,
    };
    let takes_items =
        word == "with_only_columns" || (is_function && matches!(word, "select" | "exists" | "case"));
    let fix = Fix::safe("Build it step by step").symptoms(&[
        "ArgumentError",
        "unexpected keyword argument",
        "positional argument",
    ]);
    let (fix, is_sure) = if takes_items {
        let items = call.argument(0, if word == "case" { "whens" } else { "columns" })?;
        let (fix, is_list) = spread(fix, items)?;
        (if clauses.is_empty() { fix } else { chain(fix.clone(), call, 1, clauses).unwrap_or(fix) }, is_list)
    } else if is_function {
        (chain(fix, call, 1, clauses)?, true)
    } else {
        let fix = chain(fix, call, 0, clauses).filter(|_| word != "case" && word != "exists")?;
        (fix, SQL.may_be(call.method()?.receiver, &["Table", "FromClause"])?)
    };
    V2.removed_if(
        Finding::new(node, format!("`{word}` does not take its arguments like this")).fix(fix),
        is_sure,
    )
}

fn compound(call: Call) -> Option<Finding> {
    let selects = call
        .arguments()
        .iter()
        .take_while(|node| !matches!(node.kind(), "keyword_argument" | "dictionary_splat"))
        .count();
    let fix = chain(Fix::safe("Build it step by step"), call, selects, &[])?;
    V2.removed(Finding::new(call.node, "this takes only statements").fix(fix))
}

fn selected_from(call: Call) -> Option<Finding> {
    let [inner] = call.exactly()?;
    let fix = Fix::safe("Use `subquery`").symptoms(&["FROM expression", "use the .subquery() method"]);
    let finding =
        Finding::new(inner, "a `select` is no table").fix(arguments::follow(fix, inner, ".subquery()"));
    V2.removed_if(finding, SQL.may_be(inner, &["Select"])?)
}

/// Passes a list's items one by one, and says whether it surely is a list.
fn spread(fix: Fix, items: Node) -> Option<(Fix, bool)> {
    let start = items.parent()?.of_kind("keyword_argument").unwrap_or(items).start();
    let is_pair = items.is("tuple")
        && Call::of_argument(items).is_some_and(|(call, _)| last_name(call.callee) == "case");
    let fix = fix.delete(Span::new(start, items.start()));
    let (first, last) = (items.parts().next(), items.parts().last());
    let is_list = match Type::of(items) {
        Some(Type::List | Type::Tuple) if !is_pair => true,
        Some(Type::Dict) if start < items.start() => return Some((fix, true)),
        None if SQL.by_code(items) == Class::Unknown => match evidence::seen_types(items) {
            Some(seen)
                if seen.iter().all(|class| {
                    class.starts_with("builtins.") && !matches!(*class, "builtins.type" | "builtins.dict")
                        || class.ends_with("ColumnCollection")
                }) =>
            {
                true
            }
            Some(_) => return None,
            None => false,
        },
        _ => return None,
    };
    Some(match first.zip(last).filter(|_| matches!(items.kind(), "list" | "tuple") && !items.has_comment()) {
        Some((first, last)) => (
            fix.delete(Span::new(items.start(), first.start())).delete(Span::new(last.end(), items.end())),
            true,
        ),
        None if Precedence::of(items) < Precedence::BitOr => (fix.wrap(items, "*(", ")"), is_list),
        None => (fix.insert_before(items, "*"), is_list),
    })
}

/// Turns the arguments after the first `kept` into calls of methods. `None` if there are none, or one has no method.
fn chain(fix: Fix, call: Call, kept: usize, by_position: &[&str]) -> Option<Fix> {
    let all = call.arguments();
    let moved = all.get(kept..).filter(|moved| !moved.is_empty() && !call.list.has_comment())?;
    let mut clauses = Vec::new();
    for (index, argument) in moved.iter().enumerate() {
        match argument.kind() {
            "keyword_argument" => clauses.push((argument.field("name")?.text(), argument.field("value")?)),
            "dictionary_splat" => {
                for pair in argument.parts().next()?.of_kind("dictionary")?.parts() {
                    clauses.push((arguments::text_of(pair.field("key")?)?, pair.field("value")?));
                }
            }
            "list_splat" => return None,
            _ => clauses.push((by_position.get(index)?, *argument)),
        }
    }
    let calls = clauses
        .into_iter()
        .try_fold(Code::default(), |all, (name, value)| Some(all.then(clause(name, value)?)))?;
    Some(arguments::remove(fix, call, moved).insert_after(call.node, calls))
}

/// The call of a method that does what an argument did.
fn clause(name: &str, value: Node) -> Option<Code> {
    let method = match name {
        "whereclause" => "where",
        "from_obj" => "select_from",
        "for_update" => "with_for_update",
        "bind" | "use_labels" => return Some(Code::default()),
        "distinct" | "group_by" | "having" | "inline" | "limit" | "offset" | "order_by" | "returning"
        | "values" | "where" => name,
        _ => return None,
    };
    let takes_several = matches!(method, "group_by" | "order_by" | "returning" | "select_from");
    let is_list = || {
        let values = value.binding().map_or(&[][..], |variable| &variable.definitions);
        Type::of(value) == Some(Type::List)
            || values.iter().any(|definition| definition.value.and_then(Type::of) == Some(Type::List))
    };
    let inside: Code = match value.kind() {
        "none" | "false" => return Some(Code::default()),
        "true" if method != "where" => Code::default(),
        _ if matches!(method, "distinct" | "inline" | "with_for_update") => return None,
        "list" | "tuple" if takes_several => Vec::from_iter(value.parts().map(Node::text)).join(", ").into(),
        _ if takes_several && is_list() => code!["*", value],
        // `None` used to mean no condition, and `where(None)` selects nothing.
        _ if method == "where" && may_be_none(value) => {
            code![import("sqlalchemy").name("true"), "() if ", value, " is None else ", value]
        }
        _ => value.into(),
    };
    Some(code![".", method, "(", inside, ")"])
}

fn may_be_none(condition: Node) -> bool {
    let is_clause = |value: Node| {
        value.kind().ends_with("_operator") && !value.is("boolean_operator") || SQL.called(value).is_some()
    };
    let values = condition.binding().map_or(&[][..], |variable| &variable.definitions);
    let is_set = !values.is_empty()
        && values
            .iter()
            .all(|definition| definition.kind != "parameter" && definition.value.is_some_and(is_clause));
    condition.is("identifier") && !is_set
}
