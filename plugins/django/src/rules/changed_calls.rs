use recoat_upgrades::prelude::*;

use crate::since;

rule! {
    /// Finds calls that Django now refuses, though no name is gone.
    ///
    /// | Since | What changed |
    /// |---|---|
    /// | 2 | `is_authenticated` and `is_anonymous` are attributes. |
    /// | 4 | A middleware needs `get_response`. `NullBooleanField` is only for old migrations. |
    /// | 4 | Time zones come from `zoneinfo`, and have no `localize` or `normalize`. |
    /// | 5 | `LogoutView` and `logout_then_login` answer only a POST. |
    /// | 6 | `format_html` needs something to format. |
    ///
    /// ```python
    /// from django.contrib.sessions.middleware import SessionMiddleware
    /// from django.db import models
    ///
    /// is_paid = models.NullBooleanField()
    /// SessionMiddleware().process_request(request)
    /// ```
    ///
    /// ```python
    /// from django.contrib.sessions.middleware import SessionMiddleware
    /// from django.db import models
    ///
    /// is_paid = models.BooleanField(null=True, blank=True)
    /// SessionMiddleware(lambda request: None).process_request(request)
    /// ```
    id: "changed-calls",
    risk: "A field of another class needs a migration, which `makemigrations` writes.",
    languages: &["python"],
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["NullBooleanField", "is_authenticated", "is_anonymous", "localize", "normalize", "format_html"],
    triggers: &["Middleware", "logout"],
}

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node)?;
    match last_name(call.callee) {
        "NullBooleanField" => null_boolean(call),
        "is_authenticated" | "is_anonymous" => {
            let method = call.method().filter(|_| call.arguments().is_empty())?;
            let is_sure = last_name(method.receiver) == "user"
                && index::definers(method.name.text()).is_empty()
                && node.file().text().contains("django");
            let fix = Fix::safe("Read it").symptoms(&["'bool' object is not callable"]).delete(call.list);
            since("2").removed_if(Finding::new(method.name, "this is no method").fix(fix), is_sure)
        }
        "localize" | "normalize" => pytz_method(call.method()?),
        "format_html"
            if call.exactly::<1>().is_some() && call.callee.means("django.utils.html.format_html") =>
        {
            let [text] = call.exactly()?;
            let is_constant = Str::all(text).is_some_and(|all| {
                all.iter().all(|part| !part.is_formatted() && !part.body().contains(['{', '}']))
            });
            let fix = arguments::respell(
                Fix::safe("Use `mark_safe`"),
                call.callee,
                "django.utils.safestring",
                "mark_safe",
            );
            let finding = Finding::new(node, "`format_html` needs arguments")
                .advice("Pass each value as an argument, so that it is escaped.");
            since("6").removed(finding.fixes(is_constant.then_some(fix)))
        }
        "logout_then_login" => logout_then_login(call),
        "get" if node.file().is_test() && call.positional().first()?.text().contains("logout") => {
            let fix = Fix::speculative("Use POST").symptoms(&["405"]).replace(call.method()?.name, "post");
            since("5").guess(Finding::new(node, "a GET logs nobody out").fix(fix))
        }
        word if word.contains("Middleware") => middleware(call),
        _ => None,
    }
}

fn logout_then_login(call: Call) -> Option<Finding> {
    const ON_ANY_METHOD: &str = r#"def logout_and_redirect(request, login_url=None):
    """Logs the user out, whatever the request's method, and sends them to the login page."""
    ${django.contrib.auth:logout}(request)
    return ${django.shortcuts:redirect}(login_url or ${django.conf:settings}.LOGIN_URL)"#;
    call.callee.means("django.contrib.auth.views.logout_then_login").then_some(())?;
    let fix = Fix::speculative("Log out directly").symptoms(&["405"]);
    let (fix, name) = recoat_table_engine::definition::provide(fix, ON_ANY_METHOD, call.node)?;
    let fix = arguments::drop_import(fix.replace(call.callee, name), call.callee);
    since("5").changed(Finding::new(call.callee, "this answers only a POST").fix(fix))
}

fn null_boolean(call: Call) -> Option<Finding> {
    index::origin(call.callee).filter(|name| {
        name.starts_with("django.db.models.") && !call.node.file().path().contains("migrations/")
    })?;
    let fix = match call.callee.field("attribute") {
        Some(name) => Fix::safe("Use `BooleanField`").replace(name, "BooleanField"),
        None => arguments::respell(
            Fix::safe("Use `BooleanField`"),
            call.callee,
            "django.db.models",
            "BooleanField",
        ),
    };
    let missing = Vec::from_iter(
        ["null", "blank"]
            .into_iter()
            .filter(|name| call.keyword(name).is_none())
            .map(|name| format!("{name}=True")),
    );
    let fix = if missing.is_empty() { fix } else { arguments::append(fix, call, missing.join(", ")) };
    since("4").removed(Finding::new(call.callee, "`NullBooleanField` fails Django's checks").fix(fix))
}

fn middleware(call: Call) -> Option<Finding> {
    let given = call.argument(0, "get_response");
    let class = index::origin(call.callee)
        .filter(|_| given.is_none_or(|given| given.is("none")) && !call.has_splat())?;
    let lineage: Vec<&str> = std::iter::once(class).chain(index::ancestors(class).iter().copied()).collect();
    let has_own_constructor =
        lineage.iter().filter_map(|name| index::class(name)).any(|own| own.defines("__init__"));
    let is_sure = !has_own_constructor
        && lineage.iter().any(|name| name.starts_with("django.") && name.contains("Middleware"));
    let (fix, stand_in) =
        (Fix::safe("Pass `get_response`").symptoms(&["get_response"]), "lambda request: None");
    let fix = match given {
        Some(none) => fix.replace(none, stand_in),
        None if call.arguments().is_empty() => arguments::append(fix, call, stand_in),
        None => arguments::append(fix, call, format!("get_response={stand_in}")),
    };
    since("4").removed_if(Finding::new(call.node, "a middleware needs `get_response`").fix(fix), is_sure)
}

fn pytz_method(Method { call, receiver, name }: Method) -> Option<Finding> {
    let moment = *call
        .positional()
        .first()
        .filter(|_| receiver.qualified().is_none_or(|name| name.ends_with(".utc")))?;
    let zone = receiver.binding().and_then(Binding::value).unwrap_or(receiver);
    let is_sure = Call::cast(zone).is_some_and(|made| {
        matches!(last_name(made.callee), "get_current_timezone" | "get_default_timezone")
    });
    let moment = operand(moment, Precedence::Atom);
    let new = match name.text() {
        "localize" => code![moment, ".replace(tzinfo=", receiver, ")"],
        _ => code![moment, ".astimezone(", receiver, ")"],
    };
    let fix = Fix::risky("Use the methods of `datetime`")
        .symptoms(&["has no attribute 'localize'", "has no attribute 'normalize'"]);
    since("4").removed_if(
        Finding::new(name, format!("a time zone has no `{}`", name.text())).fix(fix.replace(call.node, new)),
        is_sure,
    )
}
