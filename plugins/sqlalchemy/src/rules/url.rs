use recoat_upgrades::prelude::*;

use crate::objects::{SQL, V2};

rule! {
    /// Finds database URLs that are made or shown in an old way.
    ///
    /// `str(url)` hides the password since SQLAlchemy 2, and `URL.create` makes one. The dialect `postgres` is
    /// `postgresql` since 1.4.
    ///
    /// ```python
    /// from sqlalchemy.engine import make_url
    ///
    /// address = str(make_url("postgres://shop@db/orders"))
    /// ```
    ///
    /// ```python
    /// from sqlalchemy.engine import make_url
    ///
    /// address = make_url("postgresql://shop@db/orders").render_as_string(hide_password=False)
    /// ```
    ///
    /// What goes straight into a log or an error keeps its password hidden.
    id: "url",
    risk: "The text holds the password, as it did before.",
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["url", "URL", "make_url", "create_engine"],
}

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node)?;
    match SQL.called(node) {
        Some("URL") if call.arguments().len() < 7 => V2.removed(
            Finding::new(call.callee, "`URL` needs all its parts")
                .fix(Fix::safe("Use `create`").insert_after(call.callee, ".create")),
        ),
        Some("create_engine" | "make_url") => {
            let address = Str::cast(*call.positional().first()?).filter(|address| {
                ["postgres:", "postgres+"].iter().any(|old| address.body().starts_with(old))
            })?;
            let fix = Fix::safe("Use `postgresql`")
                .insert_after(Span::at(address.body_span().start + "postgres".len() as u32), "ql");
            Release::of("SQLAlchemy", "1.4")
                .removed(Finding::new(address.node, "there is no dialect `postgres`").fix(fix))
        }
        None if call.callee.is_builtin("str") => shown(call),
        _ => None,
    }
}

fn shown(call: Call) -> Option<Finding> {
    let [url] = call.exactly().filter(|_| !call.list.has_comment() && V2.is_reached())?;
    let statement = call.node.statement()?;
    let mut callers =
        call.node.ancestors().take_while(|outer| statement.holds(*outer)).filter_map(Call::cast);
    let is_logged = callers.any(|outer| {
        matches!(
            last_name(outer.callee),
            "debug" | "info" | "warning" | "warn" | "error" | "exception" | "critical" | "log"
        )
    });
    if is_logged
        || statement.is("raise_statement")
        || matches!(name_of(statement.scope()), "__repr__" | "__str__")
        || SQL.class_of(url) != Class::Is("URL")
    {
        return None;
    }
    let fix = Fix::safe("Keep the password").delete(Span::new(call.node.start(), url.start()));
    let fix = arguments::follow(fix, url, ".render_as_string(hide_password=False").symptoms(&["***"]);
    V2.changed(Finding::new(call.node, "`str` hides a URL's password").fix(fix))
}
