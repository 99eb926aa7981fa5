use recoat_table_engine::definition;
use recoat_upgrades::prelude::*;

use crate::schemas::{MARSHMALLOW, since};

rule! {
    /// Finds code that takes the result of `dump` or `load` for a pair of data and errors, as it was in marshmallow 2.
    ///
    /// ```python
    /// from marshmallow import Schema
    ///
    /// body = Schema().dump(user).data
    /// ```
    ///
    /// ```python
    /// from marshmallow import Schema
    ///
    /// body = Schema().dump(user)
    /// ```
    ///
    /// `load` now raises its errors. Where the code reads them, a few lines catch them and give the pair.
    id: "results",
    risk: "A `load` whose errors were never read now raises them.",
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["dump", "dumps", "load", "loads"],
}

const WITH_ERRORS: &str = r#"def with_errors(load, *args, **kwargs):
    """Loads with a schema, and gives the valid data and the errors."""
    try:
        return load(*args, **kwargs), {}
    except ${marshmallow:ValidationError} as error:
        return error.valid_data, error.messages"#;

fn check(node: Node) -> Option<Finding> {
    let method = Method::cast(node)
        .filter(|method| matches!(method.name.text(), "dump" | "dumps" | "load" | "loads"))?;
    let target = node.fills("assignment", "right").and_then(|assignment| assignment.field("left"));
    let pair = target.filter(|target| target.kind().contains("pattern") && target.parts().count() == 2);
    let results = target.and_then(uses_of).unwrap_or_else(|| vec![node]);
    let reads: Vec<Node> = results.iter().filter_map(|result| result.fills("attribute", "object")).collect();
    let is_old = pair.is_some()
        || (!reads.is_empty() && reads.iter().all(|read| matches!(last_name(*read), "data" | "errors")));
    if !is_old
        || index::origin(method.receiver).is_some_and(|name| !index::is_own(name))
        || !since("3").is_reached()
    {
        return None;
    }
    let is_sure = MARSHMALLOW.class_of(method.receiver).may_be(&["Schema"])?
        || method.receiver.text().to_lowercase().contains("schema");
    let fix = Fix::risky("Take the data itself").symptoms(&[
        "has no attribute 'data'",
        "has no attribute 'errors'",
        "values to unpack",
    ]);
    let suffix = |read: Node| Some(Span::new(read.field("object")?.end(), read.end()));
    let unread = pair
        .and_then(|pair| pair.parts().last())
        .filter(|errors| errors.binding().is_some_and(|variable| variable.uses.is_empty()));
    let is_dump = method.name.text().starts_with("dump");
    let fix = match pair {
        Some(pair) if unread.is_some() && is_dump => fix.replace(pair, pair.parts().next()?),
        Some(_) if is_dump => fix.insert_after(node, ", {}"),
        None if is_dump || reads.iter().all(|read| last_name(*read) == "data") => {
            reads.iter().try_fold(fix, |fix, read| {
                Some(if last_name(*read) == "data" {
                    fix.delete(suffix(*read)?)
                } else {
                    fix.replace(*read, "{}")
                })
            })?
        }
        _ => {
            let (fix, name) = definition::provide(fix, WITH_ERRORS, node)?;
            let opening = Span::new(method.call.list.start(), method.call.list.start() + 1);
            let fix = fix.insert_before(node, name + "(").replace(opening, ", ");
            reads.iter().try_fold(fix, |fix, read| {
                Some(fix.replace(suffix(*read)?, if last_name(*read) == "data" { "[0]" } else { "[1]" }))
            })?
        }
    };
    let finding =
        Finding::new(method.name, format!("`{}` returns only the data", method.name.text())).fix(fix);
    // A schema may make an object that has `data`, or load two things.
    if is_sure { since("3").changed(finding) } else { since("3").guess(finding) }
}

/// The uses of a variable between this assignment and its next.
fn uses_of(name: Node) -> Option<Vec<Node>> {
    let variable = name.of_kind("identifier")?.binding()?;
    let later = variable.definitions.iter().filter(|definition| definition.node.start() > name.start());
    let end =
        later.filter_map(|definition| definition.node.statement()).map(Node::end).next().unwrap_or(u32::MAX);
    let start = name.statement()?.end();
    Some(variable.uses.iter().copied().filter(|usage| (start..end).contains(&usage.start())).collect())
}
