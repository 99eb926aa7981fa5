use recoat_upgrades::prelude::*;

use crate::objects::{SQL, V2};
use crate::transactions::enclose;

rule! {
    /// Finds metadata that is bound to an engine, and code that relies on that. SQLAlchemy 2 needs the engine each time.
    ///
    /// ```python
    /// from sqlalchemy import MetaData, Table
    ///
    /// metadata = MetaData(bind=engine)
    /// users = Table("users", metadata, autoload=True)
    /// metadata.create_all()
    /// ```
    ///
    /// ```python
    /// from sqlalchemy import MetaData, Table
    ///
    /// metadata = MetaData()
    /// users = Table("users", metadata, autoload_with=engine)
    /// metadata.create_all(engine)
    /// ```
    ///
    /// The engine is the one that the same file binds. If there is none in sight, the use is only reported.
    id: "bound-metadata",
    risk: "A session that found its engine through the metadata now needs `bind`.",
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["MetaData", "declarative_base", "autoload", "create_all", "drop_all", "reflect", "create", "drop", "execute"],
}

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node).filter(|call| !call.has_splat() && V2.is_reached())?;
    if let Some(engine) = bound_by(call) {
        return unbind(call, engine);
    } else if let Some(flag) = call.keyword("autoload").filter(|_| last_name(call.callee) == "Table") {
        return autoload(call, flag);
    }
    let method = call.method().filter(|_| call.argument(0, "bind").is_none())?;
    let classes: &[&str] = match method.name.text() {
        "create_all" | "drop_all" | "reflect" => &["MetaData"],
        "create" | "drop" => &["Table"],
        "execute" => &["Select", "Insert", "Update", "Delete", "TextClause"],
        _ => return None,
    };
    let is_metadata = classes == ["MetaData"] && last_name(method.receiver) == "metadata";
    if !is_metadata && !SQL.class_of(method.receiver).is_any(classes) {
        return None;
    }
    let fix = engine_for(node).and_then(|engine| match method.name.text() {
        "execute" => run(method, engine),
        _ if call.arguments().is_empty() => {
            Some(arguments::append(Fix::risky("Pass the engine"), call, engine))
        }
        _ => Some(arguments::append(Fix::risky("Pass the engine"), call, code!["bind=", engine])),
    });
    V2.removed(
        Finding::new(method.name, format!("`{}` needs an engine or a connection", method.name.text()))
            .fixes(fix),
    )
}

fn bound_by(call: Call) -> Option<Node> {
    let is_maker =
        matches!(last_name(call.callee), "MetaData" | "declarative_base") && SQL.called(call.node).is_some();
    // The first parameter is now the schema.
    is_maker.then(|| call.argument(0, "bind").filter(|engine| Type::of(*engine) != Some(Type::Str)))?
}

/// The engine that the file binds, nearest first, as code at this place can name it.
fn engine_for(place: Node) -> Option<Code> {
    let bound = |node: Node| match Call::cast(node) {
        Some(call) => bound_by(call),
        None => node
            .of_kind("assignment")?
            .field("left")
            .filter(|left| left.is("attribute") && last_name(*left) == "bind"),
    };
    let is_in_sight = |engine: &Node| {
        let head = engine.subtree().find(|name| name.is("identifier"));
        let is_shared = |name: Node| {
            name.text() == "self"
                || name.binding().map(std::ptr::from_ref) == place.lookup(name.text()).map(std::ptr::from_ref)
                || name.binding().is_some_and(|variable| variable.definitions.is_empty())
        };
        arguments::is_inert(*engine) && head.is_some_and(is_shared)
    };
    let scopes = std::iter::successors(Some(place.scope()), |scope| scope.parent().map(|_| scope.scope()));
    scopes.into_iter().find_map(|scope| scope.subtree().filter_map(bound).find(is_in_sight)).map(Code::from)
}

/// The binding goes last, once nothing needs it to tell the engine.
fn unbind(call: Call, engine: Node) -> Option<Finding> {
    let reflects = call.keyword("reflect");
    let mut fix = arguments::remove(
        Fix::risky("Drop the engine"),
        call,
        &Vec::from_iter([engine].into_iter().chain(reflects)),
    );
    if reflects.is_some_and(|flag| flag.is("true")) {
        let (target, statement) =
            (call.node.fills("assignment", "right")?.field("left")?, call.node.statement()?);
        fix = fix.insert_after(
            bodies::line_end(statement),
            code!["\n", statement.indent()?, target, ".reflect(", engine, ")"],
        );
    }
    V2.removed(Finding::new(engine, "metadata is not bound to an engine").fix(fix))
}

fn autoload(call: Call, flag: Node) -> Option<Finding> {
    let fix = match call.keyword("autoload_with") {
        None if !flag.is("false") => engine_for(call.node).map(|engine| {
            arguments::rename(Fix::risky("Use `autoload_with`"), flag, "autoload_with").replace(flag, engine)
        }),
        _ => Some(arguments::remove(Fix::safe("Drop it"), call, &[flag])),
    };
    V2.removed(Finding::new(flag, "`autoload` is no option").fixes(fix))
}

fn run(Method { call, receiver, .. }: Method, engine: Code) -> Option<Fix> {
    let statement = call.node.statement()?;
    let connection = bodies::free_name(statement, "connection");
    let fix = Fix::risky("Use a connection").insert_before(receiver, format!("{connection}.execute("));
    let fix = fix.replace(
        Span::new(receiver.end(), call.list.start() + 1),
        if call.arguments().is_empty() { "" } else { ", " },
    );
    enclose(fix, statement, statement, code!["with ", engine, ".begin() as ", connection])
}
