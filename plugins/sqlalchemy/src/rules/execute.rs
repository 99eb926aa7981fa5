use recoat_upgrades::prelude::*;

use crate::objects::{SESSIONS, SQL, V2, runner};
use crate::transactions::enclose;

rule! {
    /// Finds ways to run a statement that SQLAlchemy 2 refuses.
    ///
    /// An engine runs nothing itself, SQL as a string needs `text` or `exec_driver_sql`, and parameters come as one
    /// dictionary or list.
    ///
    /// ```python
    /// from sqlalchemy import create_engine, text
    ///
    /// engine = create_engine("sqlite://")
    /// engine.execute("delete from sessions")
    /// ```
    ///
    /// ```python
    /// from sqlalchemy import create_engine, text
    ///
    /// engine = create_engine("sqlite://")
    /// with engine.begin() as connection:
    ///     connection.execute(text("delete from sessions"))
    /// ```
    ///
    /// A connection passed a string to the driver as it was. So that becomes `exec_driver_sql` if it has parameters, or
    /// may hold a colon or a percent sign, which `text` would read.
    id: "execute",
    risk: "A result that leaves the new `with` is read after its connection has gone back to the pool.",
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["execute", "scalar"],
}

const SYMPTOMS: [&str; 4] = [
    "Not an executable object",
    "should be explicitly declared as text",
    "unexpected keyword argument",
    "positional arguments but",
];

fn check(node: Node) -> Vec<Finding> {
    let method = Method::cast(node).filter(|method| matches!(method.name.text(), "execute" | "scalar"));
    let Some(method) = method.filter(|method| !method.call.positional().is_empty() && V2.is_reached()) else {
        return Vec::new();
    };
    // Both questions go to the tests at once.
    let (class, is_text) = (runner(method.receiver), is_text(method.call.positional()[0]));
    let found = match class {
        Class::Is("Engine") => vec![on_engine(method, is_text, true)],
        Class::Is("Connection") => vec![on_connection(method, is_text, true)],
        class if class.is_any(&SESSIONS) => vec![on_session(method, is_text, true)],
        Class::Unknown => vec![
            on_engine(method, is_text, false),
            on_connection(method, is_text, false).or_else(|| on_session(method, is_text, false)),
        ],
        _ => Vec::new(),
    };
    found.into_iter().flatten().collect()
}

/// `None` if neither the code nor the tests tell.
fn is_text(statement: Node) -> Option<bool> {
    match (Type::of(statement), SQL.by_code(statement)) {
        (Some(Type::Str), _) => Some(true),
        (_, Class::Is(_)) => Some(false),
        _ => evidence::seen_types(statement).and_then(|seen| {
            let texts = seen.iter().filter(|class| **class == "builtins.str").count();
            (texts == 0 || texts == seen.len()).then_some(texts > 0)
        }),
    }
}

fn as_text(fix: Fix, statement: Node) -> Fix {
    arguments::wrap(fix, statement, import("sqlalchemy").name("text"))
}

fn on_session(Method { call, .. }: Method, is_text: Option<bool>, is_sure: bool) -> Option<Finding> {
    let statement = call.positional()[0];
    let fix = as_text(Fix::safe("Use `text`").symptoms(&SYMPTOMS), statement);
    let finding = Finding::new(statement, "SQL as a string needs `text`").fix(fix);
    (is_text != Some(false)).then(|| V2.removed_if(finding, is_sure && is_text.is_some()))?
}

fn on_connection(method: Method, is_text: Option<bool>, is_sure: bool) -> Option<Finding> {
    let fix = |is_text| {
        for_connection(Fix::safe("Call it as a connection now expects").symptoms(&SYMPTOMS), method, is_text)
    };
    let finding = Finding::new(method.name, "a connection takes a statement and one set of parameters");
    match is_text {
        Some(is_text) => V2.removed_if(finding.fix(fix(is_text)?), is_sure),
        None => match fix(false) {
            Some(packed) => V2.removed_if(finding.fix(packed).fixes(fix(true)), is_sure),
            None => V2.guess(finding.fix(fix(true)?)),
        },
    }
}

/// `None` if the call is right as it is.
fn for_connection(fix: Fix, Method { call, name, .. }: Method, is_text: bool) -> Option<Fix> {
    let all = call.arguments();
    let (statement, rest) = all.split_first()?;
    let is_keyword = |node: &Node| matches!(node.kind(), "keyword_argument" | "dictionary_splat");
    let is_new = |node: &Node| {
        node.field("name").is_some_and(|name| matches!(name.text(), "parameters" | "execution_options"))
    };
    let span = rest.first().zip(rest.last()).map(|(first, last)| Span::new(first.start(), last.end()));
    let packed = match (rest, span) {
        ([only], _) if only.is("dictionary_splat") => Some(fix.clone().replace(*only, only.parts().next()?)),
        (_, Some(span)) if rest.iter().all(is_keyword) && !rest.iter().any(is_new) => {
            let entry = |fix: Fix, (name, value): (Node, Node)| {
                fix.replace(Span::new(name.start(), value.start()), format!("\"{}\": ", name.text()))
            };
            Some(arguments::keywords(call).into_iter().fold(fix.clone().wrap(span, "{", "}"), entry))
        }
        ([only], Some(span))
            if is_text && matches!(Type::of(*only), Some(Type::Str | Type::Int | Type::Float)) =>
        {
            Some(fix.clone().wrap(span, "(", ",)"))
        }
        ([only], _)
            if is_text
                && only.is("list")
                && only.parts().all(|item| !matches!(item.kind(), "tuple" | "list" | "dictionary")) =>
        {
            Some(arguments::wrap(fix.clone(), *only, builtin("tuple")))
        }
        ([first, _, ..], Some(span)) if !rest.iter().any(is_keyword) => {
            let is_many = !is_text || matches!(Type::of(*first), Some(Type::Dict | Type::Tuple));
            Some(if is_many { fix.clone().wrap(span, "[", "]") } else { fix.clone().wrap(span, "(", ")") })
        }
        _ => None,
    };
    if !is_text {
        return packed;
    }
    let fix = packed.unwrap_or(fix);
    let written = statement.binding().and_then(Binding::value).unwrap_or(*statement);
    let is_plain = Str::all(written)
        .is_some_and(|all| all.iter().all(|part| !part.is_formatted() && !part.body().contains([':', '%'])));
    Some(match name.text() {
        _ if is_plain && rest.is_empty() => as_text(fix, *statement),
        "scalar" => fix.replace(name, "exec_driver_sql").insert_after(call.node, ".scalar()"),
        _ => fix.replace(name, "exec_driver_sql"),
    })
}

fn on_engine(method: Method, is_text: Option<bool>, is_sure: bool) -> Option<Finding> {
    let Method { call, receiver, name } = method;
    let fix = |is_text: bool| {
        let statement = call.node.statement().filter(|statement| statement.scope() == call.node.scope())?;
        let connection = free_connection(statement);
        let fix = Fix::risky("Use a connection")
            .symptoms(&["Engine' object has no attribute"])
            .replace(receiver, connection.as_str());
        let fix = for_connection(fix.clone(), method, is_text).unwrap_or(fix);
        enclose(
            fix,
            statement,
            last_reader(call, statement),
            code!["with ", receiver, ".begin() as ", connection],
        )
    };
    let choices = is_text.map_or(vec![false, true], |is_text| vec![is_text]);
    V2.removed_if(
        Finding::new(name, format!("an engine has no `{}`", name.text()))
            .fixes(choices.into_iter().filter_map(fix)),
        is_sure,
    )
}

/// A name that is free, or that only other such `with` statements bind.
fn free_connection(statement: Node) -> String {
    let is_passing = |variable: &Binding| {
        let is_closed = |definition: &Definition| {
            definition
                .node
                .statement()
                .is_some_and(|other| definition.kind == "with" && !other.holds(statement))
        };
        variable.definitions.iter().all(is_closed)
    };
    let free = ["connection", "conn"].into_iter().find(|name| statement.lookup(name).is_none_or(is_passing));
    free.map_or_else(|| bodies::free_name(statement, "connection"), str::to_owned)
}

/// The last statement of the block that reads a result which has not been fetched.
fn last_reader(call: Call, statement: Node) -> Node {
    let variable =
        call.node.fills("assignment", "right").and_then(|assignment| assignment.field("left")?.binding());
    let later = std::iter::successors(statement.next_part(), |node| node.next_part());
    let reads =
        |node: &Node| variable.is_some_and(|variable| variable.uses.iter().any(|usage| node.holds(*usage)));
    let redefines = |node: &Node| {
        variable
            .is_some_and(|variable| variable.definitions.iter().any(|definition| node.holds(definition.node)))
    };
    later
        .take_while(|node| !redefines(node) && !node.kind().ends_with("definition"))
        .filter(reads)
        .last()
        .unwrap_or(statement)
}
