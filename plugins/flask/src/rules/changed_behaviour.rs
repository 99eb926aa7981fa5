use recoat_upgrades::prelude::*;

rule! {
    /// Finds code that relies on what Flask and Werkzeug now do differently.
    ///
    /// | Since | What changed |
    /// |---|---|
    /// | Werkzeug 2.1 | `request.json` raises an error for another content type. A redirect's `Location` stays relative. |
    /// | Flask 2.3 | `JSON_SORT_KEYS` and `JSON_AS_ASCII` are ignored. |
    /// | Werkzeug 3 | The test client's `set_cookie` and `delete_cookie` take the key first. |
    /// | Werkzeug 3 | `generate_password_hash` takes no plain hash such as `sha256`. |
    ///
    /// ```python
    /// import flask
    ///
    /// app = flask.Flask(__name__)
    /// app.config["JSON_SORT_KEYS"] = False
    /// app.test_client().set_cookie("localhost", "theme", "dark")
    /// ```
    ///
    /// ```python
    /// import flask
    ///
    /// app = flask.Flask(__name__)
    /// app.json.sort_keys = False
    /// app.test_client().set_cookie("theme", "dark")
    /// ```
    ///
    /// The first two are tried only where a test fails.
    id: "changed-behaviour",
    risk: "Passwords that were stored with a plain hash can no longer be checked.",
    tags: &["deprecation"],
    kinds: &["call", "attribute", "subscript"],
    words: &["Flask", "json", "get_json", "JSON_SORT_KEYS", "JSON_AS_ASCII", "set_cookie", "delete_cookie", "generate_password_hash", "authorization"],
}

fn check(node: Node) -> Option<Finding> {
    let Some(call) = Call::cast(node) else {
        return if node.is("subscript") {
            json_setting(node).or_else(|| token(node))
        } else {
            request_json(node)
        };
    };
    match last_name(call.callee) {
        "Flask" => absolute_redirects(call),
        "set_cookie" | "delete_cookie" => cookie(call.method()?),
        "generate_password_hash" => plain_hash(call),
        _ => None,
    }
}

fn json_setting(item: Node) -> Option<Finding> {
    let (config, key) =
        (item.field("value").filter(|config| last_name(*config) == "config")?, item.field("subscript")?);
    let attribute = match arguments::text_of(key).filter(|_| item.is_target())? {
        "JSON_SORT_KEYS" => "json.sort_keys",
        "JSON_AS_ASCII" => "json.ensure_ascii",
        _ => return None,
    };
    let fix = Fix::risky("Set it on the provider")
        .replace(Span::new(config.field("attribute")?.start(), item.end()), attribute);
    Release::of("Flask", "2.3").removed(Finding::new(key, "this setting is ignored").fix(fix))
}

fn token(item: Node) -> Option<Finding> {
    let holder =
        item.field("value").filter(|holder| last_name(*holder).starts_with("auth") && !item.is_target())?;
    item.field("subscript").filter(|key| arguments::text_of(*key) == Some("token"))?;
    if item.statement()?.text().contains(".token") {
        return None;
    }
    let fix = Fix::speculative("Read `token` first").wrap(item, code!["(", holder, ".token or "], ")");
    let finding = Finding::new(item, "a bearer's token is an attribute of `Authorization`").fix(fix);
    Release::of("Werkzeug", "2.3").guess(finding).filter(|_| arguments::is_inert(holder))
}

fn request_json(read: Node) -> Option<Finding> {
    read.field("object").filter(|request| {
        last_name(*request) == "request" && matches!(last_name(read), "json" | "get_json")
    })?;
    let fix = Fix::speculative("Accept another content type").symptoms(&[
        "415",
        "400",
        "Unsupported Media Type",
        "Bad Request",
    ]);
    let fix = match Call::of_callee(read) {
        Some(call) if call.arguments().is_empty() && last_name(read) == "get_json" => {
            arguments::append(fix, call, "silent=True")
        }
        None if last_name(read) == "json" && !read.is_target() => {
            fix.replace(read.field("attribute")?, "get_json(silent=True)")
        }
        _ => return None,
    };
    Release::of("Werkzeug", "2.1")
        .guess(Finding::new(read, "this raises an error if the request is not JSON").fix(fix))
}

fn absolute_redirects(call: Call) -> Option<Finding> {
    let assignment = call.node.fills("assignment", "right").filter(|_| call.callee.means("flask.Flask"))?;
    let (app, statement) = (assignment.field("left")?, assignment.statement()?);
    let line = code!["\n", statement.indent()?, app, ".response_class.autocorrect_location_header = True"];
    let fix = Fix::speculative("Make `Location` absolute").symptoms(&["http://localhost"]).likelihood(3.0);
    let finding = Finding::new(call.node, "a redirect's `Location` stays relative")
        .fix(fix.insert_after(bodies::line_end(statement), line));
    (!statement.scope().text().contains("autocorrect_location_header"))
        .then(|| Release::of("Werkzeug", "2.1").guess(finding))?
}

/// A response has these methods too, and has always taken the key first.
fn cookie(Method { call, receiver, name }: Method) -> Option<Finding> {
    let server = call.argument(0, "server_name")?;
    let given = call.positional().len()
        + ["key", "value", "server_name"].iter().filter(|word| call.keyword(word).is_some()).count();
    let is_client = || {
        receiver.text().to_lowercase().contains("client")
            || evidence::seen_types(receiver)
                .is_some_and(|seen| seen.iter().all(|class| class.ends_with("Client")))
    };
    if given != 2 + usize::from(name.text() == "set_cookie") || !is_client() {
        return None;
    }
    let fix = arguments::remove(Fix::risky("Pass the key first"), call, &[server]);
    let is_default = matches!(arguments::text_of(server), Some("localhost" | "/" | ""))
        || server.is("none")
        || call.keyword("domain").is_some();
    let fix = if is_default { fix } else { arguments::append(fix, call, code!["domain=", server]) };
    Release::of("Werkzeug", "3")
        .removed(Finding::new(server, format!("`{}` takes no server's name", name.text())).fix(fix))
}

fn plain_hash(call: Call) -> Option<Finding> {
    let method = Str::cast(call.argument(1, "method")?)
        .filter(|method| matches!(method.body(), "md5" | "sha1" | "sha256" | "sha512"))?;
    index::origin(call.callee).filter(|name| name.starts_with("werkzeug."))?;
    let fix = Fix::risky("Use PBKDF2").insert_before(method.body_span(), "pbkdf2:");
    Release::of("Werkzeug", "3").removed(Finding::new(method.node, "a plain hash is refused").fix(fix))
}
