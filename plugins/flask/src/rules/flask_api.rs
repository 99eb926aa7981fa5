use recoat_table_engine::{Hooks, KINDS, Rewriter, Row, definition};
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("flask", Hooks { class_of, rewriter, adapt, ..Hooks::LIBRARY });

rule! {
    /// Finds names, keywords and attributes that the project's version of Flask has deprecated or removed.
    ///
    /// ```python
    /// from flask import Markup, send_file
    ///
    /// def export():
    ///     return send_file("out.csv", attachment_filename=Markup("rows.csv"))
    /// ```
    ///
    /// ```python
    /// from flask import send_file
    /// from markupsafe import Markup
    ///
    /// def export():
    ///     return send_file("out.csv", download_name=Markup("rows.csv"))
    /// ```
    ///
    /// `before_first_request` becomes a few lines that run a function once, and an application's `json_encoder` becomes
    /// the `default` of its JSON provider.
    ///
    #[doc = docs!()]
    id: "flask-api",
    tags: &["deprecation"],
    kinds: KINDS,
    words: WORDS,
    survey: true,
}

const ONCE: &str = r#"def once(register):
    """Registers a function to run before requests, and lets it run only before the first."""
    def decorate(function):
        lock, pending = ${threading}.Lock(), [function]

        def run():
            with lock:
                if pending:
                    function()
                    pending.clear()

        register(run)
        return function
    return decorate"#;

fn check(node: Node) -> Vec<Finding> {
    TABLE.findings(node)
}

/// Flask's globals are proxies, and an application is nearly always called `app`.
fn class_of(node: Node) -> Option<&'static str> {
    match last_name(node) {
        "request" if node.means("flask.request") => Some("flask.Request"),
        "current_app" if node.means("flask.current_app") => Some("flask.Flask"),
        "app" if node.file().text().contains("flask") && index::type_of(node).is_none() => {
            Some("flask.Flask")
        }
        "config" => node.field("object").and_then(class_of).map(|_| "flask.Config"),
        _ => None,
    }
}

fn rewriter(row: Row) -> Option<Rewriter> {
    match row.word() {
        "before_first_request" | "before_app_first_request" => {
            Some(|usage, word| Vec::from_iter(run_once(usage, word)))
        }
        "signals_available" | "json_available" => Some(|usage, _| vec![branches::replace_flag(usage, true)]),
        "PY2" => Some(|usage, _| vec![branches::replace_flag(usage, false)]),
        "json_encoder" => Some(|usage, _| Vec::from_iter(encoder(usage))),
        _ => None,
    }
}

fn run_once(usage: Node, word: &str) -> Option<Fix> {
    let (fix, name) = definition::provide(Fix::risky("Run it once, before a request"), ONCE, usage)?;
    Some(arguments::wrap(fix.replace(usage.field("attribute")?, word.replace("first_", "")), usage, name))
}

fn encoder(usage: Node) -> Option<Fix> {
    let class = usage.fills("assignment", "left")?.field("right")?;
    let fix =
        Fix::risky("Give the provider its `default`").replace(usage.field("attribute")?, "json.default");
    Some(arguments::follow(fix, class, "().default"))
}

/// An encoder's last resort must still know dates, UUIDs and dataclasses.
fn adapt(fix: Fix, row: Row, usage: Node) -> Option<Fix> {
    let class = usage
        .parent()
        .and_then(|bases| bases.fills("class_definition", "superclasses"))
        .filter(|_| row.word() == "JSONEncoder");
    let methods = class.into_iter().flat_map(Node::subtree).filter_map(Method::cast);
    let mut inherited = methods
        .filter(|method| method.name.text() == "default" && classes::of_super(method.receiver).is_some());
    inherited.try_fold(fix, |fix, method| {
        Some(fix.replace(method.receiver, import("flask.json.provider").name("DefaultJSONProvider")))
    })
}
