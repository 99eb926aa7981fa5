use recoat_upgrades::prelude::*;

use crate::objects::{SQL, V2, runner};
use crate::transactions::writes;

rule! {
    /// Finds connections that write and never commit. SQLAlchemy 1 committed for them, and version 2 rolls back.
    ///
    /// ```python
    /// from sqlalchemy import create_engine
    ///
    /// engine = create_engine("sqlite://")
    /// with engine.connect() as connection:
    ///     connection.execute(users.insert(), {"name": "Ada"})
    /// ```
    ///
    /// ```python
    /// from sqlalchemy import create_engine
    ///
    /// engine = create_engine("sqlite://")
    /// with engine.begin() as connection:
    ///     connection.execute(users.insert(), {"name": "Ada"})
    /// ```
    ///
    /// A connection that is kept in a variable gets a `commit()` after each write. One that is passed in may be in
    /// its caller's transaction, so there that is tried only where a test fails. So is a `commit()` before a `begin()`
    /// that finds a transaction already open.
    id: "autocommit",
    risk: "An error now undoes the earlier statements of the same `with`.",
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["connect", "execute", "exec_driver_sql", "begin"],
}

fn check(node: Node) -> Option<Finding> {
    let method = Method::cast(node).filter(|_| V2.is_reached())?;
    match method.name.text() {
        "connect" => in_with(method),
        "execute" | "exec_driver_sql" => after_write(method),
        "begin" => already_begun(method),
        _ => None,
    }
}

fn controls_transaction(code: Node) -> bool {
    let mut methods = code.subtree().filter_map(Method::cast);
    methods.any(|method| {
        matches!(method.name.text(), "begin" | "begin_nested" | "begin_transaction" | "commit" | "rollback")
    }) || code.text().contains("AUTOCOMMIT")
}

fn in_with(Method { call, receiver, name }: Method) -> Option<Finding> {
    let pattern = call.node.parent()?.of_kind("as_pattern").filter(|_| call.arguments().is_empty())?;
    let statement = pattern
        .enclosing("with_statement")
        .filter(|statement| !controls_transaction(*statement) && statement.child("async").is_none())?;
    let variable = pattern.field("alias")?.parts().next()?.binding()?;
    // For each use, whether it writes. What is handed on may.
    let effect = |usage: &Node| match Method::of_receiver(*usage) {
        Some(method) if method.name.text().starts_with("exec") => writes(*method.call.positional().first()?),
        Some(_) => Some(false),
        None => None,
    };
    let effects: Vec<Option<bool>> =
        variable.uses.iter().filter(|usage| statement.holds(**usage)).map(effect).collect();
    if effects.iter().all(|effect| *effect == Some(false)) {
        return None;
    }
    let is_sure = runner(receiver).may_be(&["Engine"])?;
    let finding = Finding::new(name, "what this connection writes is rolled back")
        .fix(Fix::risky("Use `begin`").replace(name, "begin"));
    match (is_sure, effects.contains(&Some(true))) {
        (true, true) => V2.removed(finding),
        (true, false) => V2.changed(finding),
        (false, _) => V2.guess(finding),
    }
}

fn after_write(Method { call, receiver, name }: Method) -> Option<Finding> {
    let (statement, effect) = (call.node.statement()?, writes(*call.positional().first()?));
    let definitions = receiver.binding().map_or(&[][..], |variable| &variable.definitions);
    let is_open = effect != Some(false)
        && statement.is("expression_statement")
        && arguments::is_inert(receiver)
        && definitions.iter().all(|definition| definition.kind != "with")
        && !controls_transaction(call.node.scope());
    let is_connection = is_open.then(|| SQL.class_of(receiver).may_be(&["Connection"]))??;
    let made = receiver.binding().and_then(Binding::value).and_then(Method::cast);
    let is_own = made.is_some_and(|made| made.name.text() == "connect")
        || classes::of_self(receiver.field("object").unwrap_or(receiver)).is_some_and(|class| {
            !controls_transaction(class) && SQL.by_code(receiver) == Class::Is("Connection")
        });
    let fix = Fix::risky("Commit")
        .insert_after(bodies::line_end(statement), code!["\n", statement.indent()?, receiver, ".commit()"]);
    V2.removed_if(
        Finding::new(name, "this write is never committed").fix(fix),
        is_connection && is_own && effect.is_some(),
    )
}

fn already_begun(Method { call, receiver, name }: Method) -> Option<Finding> {
    let statement = call.node.statement().filter(|_| arguments::is_inert(receiver))?;
    let fix = Fix::speculative("End the open transaction first")
        .symptoms(&["already initialized a SQLAlchemy Transaction", "already begun"]);
    let fix =
        fix.where_raised().insert_before(statement, code![receiver, ".commit()\n", statement.indent()?]);
    let nested = call.keyword("subtransactions").map(|flag| {
        arguments::remove(Fix::speculative("Use a savepoint").symptoms(&["subtransactions"]), call, &[flag])
            .replace(name, "begin_nested")
    });
    match nested {
        Some(nested) => V2.removed(Finding::new(name, "there are no subtransactions").fix(nested)),
        None => V2.guess(Finding::new(name, "an earlier statement begins a transaction").fix(fix)),
    }
}
