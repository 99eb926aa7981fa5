//! Tells which expressions are engines, connections, statements, rows and their like.

use recoat_upgrades::prelude::*;

pub const V2: Release = Release::of("SQLAlchemy", "2");

pub static SQL: Objects = Objects {
    modules: &["sqlalchemy"],
    classes: &[
        "Engine",
        "Connection",
        "Session",
        "scoped_session",
        "sessionmaker",
        "Select",
        "CompoundSelect",
        "Insert",
        "Update",
        "Delete",
        "TextClause",
        "Table",
        "MetaData",
        "Row",
        "RowProxy",
        "Result",
        "ResultProxy",
        "URL",
        "Query",
        "FromClause",
    ],
    derive,
};

pub const SESSIONS: [&str; 2] = ["Session", "scoped_session"];
pub const WRITES: [&str; 3] = ["Insert", "Update", "Delete"];
const REFINEMENTS: [&str; 10] = [
    "distinct",
    "group_by",
    "having",
    "limit",
    "offset",
    "order_by",
    "returning",
    "select_from",
    "values",
    "where",
];

/// For what runs statements. Where nothing else tells, people's names for them do.
pub fn runner(node: Node) -> Class {
    match (
        SQL.class_of(node),
        last_name(Call::cast(node).map_or(node, |call| call.callee)).trim_start_matches('_'),
    ) {
        (Class::Unknown, "session" | "db_session" | "dbsession" | "DBSession") => Class::Is("Session"),
        (Class::Unknown, "engine")
            if node.file().text().to_lowercase().contains("sqlalchemy") || node.text() == "db.engine" =>
        {
            Class::Is("Engine")
        }
        (class, _) => class,
    }
}

/// The name that the rows know a class by.
pub fn full_name(node: Node) -> Option<&'static str> {
    Some(match SQL.by_code(node).name()? {
        "Engine" => "sqlalchemy.engine.Engine",
        "Connection" => "sqlalchemy.engine.Connection",
        "Table" => "sqlalchemy.Table",
        "Select" => "sqlalchemy.sql.Select",
        "Query" => "sqlalchemy.orm.Query",
        _ => return None,
    })
}

fn statement_class(word: &str) -> Option<&'static str> {
    ["Select", "Insert", "Update", "Delete"].into_iter().find(|class| class.to_lowercase() == word)
}

fn derive(node: Node) -> Option<&'static str> {
    let of = |node: Node| SQL.by_code(node).name();
    match (node.kind(), SQL.called(node)) {
        (_, Some("create_engine" | "engine_from_config")) => Some("Engine"),
        (_, Some("make_url")) => Some("URL"),
        (_, Some("text")) => Some("TextClause"),
        (_, Some(word)) => statement_class(word).or(SQL.classes.iter().copied().find(|class| *class == word)),
        ("call", _) => {
            let call = Call::cast(node)?;
            let Some(method) = call.method() else {
                return of(call.callee)
                    .filter(|class| matches!(*class, "sessionmaker" | "scoped_session"))
                    .map(|_| "Session");
            };
            if index::origin(call.callee) == Some("alembic.op.get_bind") {
                return Some("Connection");
            }
            match (of(method.receiver)?, method.name.text()) {
                ("Engine", "connect" | "begin") | ("Session" | "scoped_session", "connection") => {
                    Some("Connection")
                }
                ("Session" | "scoped_session", "query")
                | ("Query", "filter" | "filter_by" | "join" | "options" | "order_by") => Some("Query"),
                ("Engine" | "Connection" | "Session" | "scoped_session", "execute" | "exec_driver_sql") => {
                    Some("Result")
                }
                ("Result", "fetchone" | "first" | "one") => Some("Row"),
                (class @ ("Engine" | "Connection"), "execution_options") | (class @ "URL", "set") => {
                    Some(class)
                }
                (_, "alias" | "subquery" | "cte") | ("Table" | "FromClause", "join" | "outerjoin") => {
                    Some("FromClause")
                }
                ("Table" | "FromClause", word) => statement_class(word),
                (class @ ("Select" | "Insert" | "Update" | "Delete"), word) => {
                    REFINEMENTS.contains(&word).then_some(class)
                }
                _ => None,
            }
        }
        ("attribute", _) => match last_name(node) {
            "__table__" => Some("Table"),
            "url" => (of(node.field("object")?)? == "Engine").then_some("URL"),
            _ => None,
        },
        ("identifier", _) if is_begun(node) => Some("Connection"),
        ("identifier", _) => {
            let [only] = &node.binding()?.definitions[..] else { return None };
            let rows = only
                .node
                .parent()
                .filter(|_| only.kind == "loop" && only.node.field_name() == "left")?
                .field("right")?;
            let rows = rows.binding().and_then(Binding::value).unwrap_or(rows);
            let fetched = Method::cast(rows)
                .filter(|method| matches!(method.name.text(), "fetchall" | "all" | "fetchmany"));
            (of(fetched.map_or(rows, |method| method.receiver))? == "Result").then_some("Row")
        }
        _ => None,
    }
}

/// Whether a variable comes from `with something.begin() as variable`. Only an engine's gives what runs statements.
fn is_begun(name: Node) -> bool {
    let begins = |definition: &Definition| {
        let manager =
            definition.node.enclosing("as_pattern").and_then(|pattern| Method::cast(pattern.parts().next()?));
        definition.kind == "with" && manager.is_some_and(|method| method.name.text() == "begin")
    };
    let definitions = name.binding().map_or(&[][..], |variable| &variable.definitions);
    let latest = definitions.iter().rfind(|definition| definition.node.start() < name.start());
    latest.is_some_and(begins) && name.text().contains("conn")
}
