use recoat_table_engine::{Hooks, KINDS};
use recoat_upgrades::prelude::*;

use crate::transactions::enclose;

recoat_table_engine::compiled!("flask-sqlalchemy", Hooks::LIBRARY);

rule! {
    /// Finds what Flask-SQLAlchemy 3 has moved, removed or made stricter.
    ///
    /// Besides the names in its table, `paginate` takes only keywords, and `create_all` and `drop_all` need an
    /// application's context and take no `app`.
    ///
    /// ```python
    /// import flask_sqlalchemy
    ///
    /// page = Post.query.paginate(number, 20, False)
    /// ```
    ///
    /// ```python
    /// import flask_sqlalchemy
    ///
    /// page = Post.query.paginate(page=number, per_page=20, error_out=False)
    /// ```
    ///
    /// Where a test fails for want of a context or of a database, it tries the context of the `app` in sight, and the
    /// database in memory that used to be the default.
    ///
    #[doc = docs!()]
    id: "flask-api",
    tags: &["deprecation"],
    kinds: KINDS,
    words: WORDS,
    triggers: &["paginate", "SQLAlchemy", "init_app", "db.session"],
    survey: true,
}

const V3: Release = Release::of("Flask-SQLAlchemy", "3");

fn check(node: Node) -> Vec<Finding> {
    let own = Call::cast(node).and_then(|call| match last_name(call.callee) {
        "paginate" => paginate(call.method()?),
        "create_all" | "drop_all" => needs_context(call.method()?),
        "SQLAlchemy" | "init_app" => needs_database(call),
        _ => None,
    });
    TABLE.findings(node).into_iter().chain(own).collect()
}

fn paginate(Method { call, receiver, .. }: Method) -> Option<Finding> {
    // `db.paginate` takes a statement first.
    let given =
        Some(call.positional()).filter(|_| last_name(receiver) != "db" && receiver.text() != "self")?;
    let named = given.iter().zip(["page=", "per_page=", "error_out=", "max_per_page="]);
    let fix = named.fold(Fix::safe("Name the arguments").symptoms(&["paginate"]), |fix, (value, name)| {
        fix.insert_before(*value, name)
    });
    let is_sure = receiver.text().contains("query") || receiver.text().contains("order_by(");
    V3.removed_if(Finding::new(*given.first()?, "`paginate` takes only keywords").fix(fix), is_sure)
}

fn needs_context(Method { call, receiver, name }: Method) -> Option<Finding> {
    let statement =
        call.node.parent()?.of_kind("expression_statement").filter(|_| last_name(receiver) != "metadata")?;
    let is_in_context = call
        .node
        .ancestors()
        .filter_map(|outer| outer.child("with_clause"))
        .any(|clause| clause.text().contains("_context("));
    let (given, scope) = (call.keyword("app"), statement.scope());
    let in_sight = ["self.app", "app"]
        .into_iter()
        .find(|app| scope.text().contains(app) && (*app != "app" || statement.lookup(app).is_some()));
    let app = given.map(Node::text).or(in_sight).filter(|_| given.is_some() || !is_in_context)?;
    let fix = Fix::safe("Enter the application's context").symptoms(&["outside of application context"]);
    let header = format!("with {app}.app_context()");
    let entered =
        enclose(arguments::remove(fix.clone(), call, given.as_slice()), statement, statement, header);
    // In a test's set-up, what follows needs the context too.
    let push = format!("{app}.app_context().push()\n{}", statement.indent()?);
    let pushed = (given.is_none() && statement.file().is_test())
        .then(|| fix.at_best(Grade::Speculative).insert_before(statement, push));
    let finding = Finding::new(name, format!("`{}` needs an application's context", name.text()))
        .fixes(entered)
        .fixes(pushed);
    V3.removed_if(
        finding,
        given.is_some() || (scope.is("module") && statement.file().text().contains("SQLAlchemy(app")),
    )
}

fn needs_database(call: Call) -> Option<Finding> {
    let (app, statement) =
        (call.argument(0, "app").filter(|app| arguments::is_inert(*app))?, call.node.statement()?);
    let line = code![
        app,
        ".config.setdefault(\"SQLALCHEMY_DATABASE_URI\", \"sqlite:///:memory:\")\n",
        statement.indent()?
    ];
    let fix = Fix::speculative("Use a database in memory")
        .symptoms(&["SQLALCHEMY_DATABASE_URI"])
        .insert_before(statement, line);
    // A deployment that names no database is better told so.
    statement
        .file()
        .is_test()
        .then(|| V3.guess(Finding::new(call.node, "there is no default database").fix(fix)))?
}
