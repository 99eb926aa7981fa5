use recoat_upgrades::prelude::*;

use crate::objects::{SQL, V2};

rule! {
    /// Finds uses of the ORM that SQLAlchemy 2 refuses.
    ///
    /// A loader or a join names a relationship by its attribute, and not by a string. A relationship's annotation needs
    /// `Mapped`. Where a test fails, it also tries `attrs` for `iterate_properties`, which no longer sets up back references.
    ///
    /// ```python
    /// from sqlalchemy.orm import joinedload
    ///
    /// orders = session.query(Order).options(joinedload("lines"))
    /// ```
    ///
    /// ```python
    /// from sqlalchemy.orm import joinedload
    ///
    /// orders = session.query(Order).options(joinedload(Order.lines))
    /// ```
    ///
    /// A string has a fix only if the function shows the class that is queried.
    id: "mapping",
    tags: &["deprecation"],
    kinds: &["call", "attribute"],
    words: &[
        "contains_eager", "defaultload", "defer", "joinedload", "lazyload", "load_only", "noload", "raiseload",
        "selectinload", "subqueryload", "undefer", "join", "outerjoin", "relationship", "iterate_properties",
    ],
}

const LOADERS: [&str; 11] = [
    "contains_eager",
    "defaultload",
    "defer",
    "joinedload",
    "lazyload",
    "load_only",
    "noload",
    "raiseload",
    "selectinload",
    "subqueryload",
    "undefer",
];

fn check(node: Node) -> Vec<Finding> {
    let Some(call) = Call::cast(node) else { return Vec::from_iter(unconfigured(node)) };
    let word = last_name(call.callee);
    let entity = match word {
        "relationship" => return Vec::from_iter(annotated(call)),
        "join" | "outerjoin" => queried(node).map(Some),
        _ if LOADERS.contains(&word)
            && (SQL.called(node).is_some()
                || call.method().is_some_and(|method| last_name(method.receiver) == "db")) =>
        {
            Some(
                Call::of_argument(
                    std::iter::successors(Some(node), |inner| Some(Method::of_receiver(*inner)?.call.node))
                        .last()
                        .unwrap_or(node),
                )
                .and_then(|(options, _)| queried(options.node)),
            )
        }
        _ => None,
    };
    let named = |string: Node| {
        let path = arguments::text_of(string).filter(|path| *path != "*")?;
        let fix = entity?.filter(|_| !path.contains('.') || LOADERS.contains(&word)).map(|entity| {
            let mut steps = path.split('.').scan(entity.text().to_owned(), |owner, name| {
                let attribute = format!("{owner}.{name}");
                *owner = format!("{attribute}.property.mapper.class_");
                Some(attribute)
            });
            let first = steps.next().unwrap_or_default();
            Fix::risky("Use the attribute")
                .replace(string, steps.fold(first, |all, next| format!("{all}).{word}({next}")))
        });
        V2.removed(Finding::new(string, "a string names no attribute").fixes(fix))
    };
    let pair = word.ends_with("join").then(|| joined_pair(call)).flatten();
    call.positional().into_iter().filter_map(named).chain(pair).collect()
}

/// The one class that a chain of calls queries, as in `session.query(Order)`, `select(Order)` or `Order.query`.
/// A variable is followed to its first value, if all later ones are built on that.
fn queried(chain: Node) -> Option<Node> {
    let first_value = |variable: Node| {
        let (first, later) = variable.binding()?.definitions.split_first()?;
        let is_refined = |definition: &Definition| {
            definition.value.is_some_and(|value| value.text().starts_with(&format!("{}.", variable.text())))
        };
        first.value.filter(|value| {
            first.kind == "assignment" && later.iter().all(is_refined) && !value.holds(variable)
        })
    };
    let inner = |link: &Node| {
        link.field("function").or(link.field("object")).or_else(|| first_value(*link)).map(Node::unwrapped)
    };
    let entity = |link: Node| match Call::cast(link) {
        Some(call) if matches!(last_name(call.callee), "query" | "select") => {
            call.exactly().map(|[entity]| entity)
        }
        None if last_name(link) == "query" && Call::of_callee(link).is_none() => link.field("object"),
        _ => None,
    };
    std::iter::successors(Some(chain), inner)
        .take(100)
        .find_map(entity)
        .filter(|entity| arguments::is_inert(*entity) && !entity.is("list"))
}

/// `join((Target, condition))` is `join(Target, condition)`.
fn joined_pair(call: Call) -> Option<Finding> {
    let [pair] = call.exactly().filter(|[pair]| pair.is("tuple") && pair.parts().count() == 2)?;
    let fix = Fix::safe("Pass them one by one")
        .delete(Span::new(pair.start(), pair.start() + 1))
        .delete(Span::new(pair.end() - 1, pair.end()));
    let is_sure = queried(call.node).is_some();
    let finding = Finding::new(pair, "a join takes no tuple").fix(fix.symptoms(&["Join target"]));
    (Type::of(call.method()?.receiver).is_none()).then(|| V2.removed_if(finding, is_sure))?
}

fn unconfigured(read: Node) -> Option<Finding> {
    let name = read.field("attribute").filter(|name| name.text() == "iterate_properties")?;
    let fix = Fix::speculative("Use `attrs`").likelihood(3.0).replace(name, "attrs");
    V2.guess(Finding::new(name, "the mappers are not configured first").fix(fix))
}

fn annotated(call: Call) -> Option<Finding> {
    let annotation = bodies::Assignment::cast(call.node.statement()?)
        .filter(|field| field.value == Some(call.node))?
        .annotation?;
    let is_mapped = annotation.text().contains("Mapped") || !call.node.scope().is("class_definition");
    let fix =
        Fix::risky("Use `Mapped`").wrap(annotation, code![import("sqlalchemy.orm").name("Mapped"), "["], "]");
    (!is_mapped).then(|| V2.removed(Finding::new(annotation, "this annotation needs `Mapped`").fix(fix)))?
}
