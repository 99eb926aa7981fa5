use recoat_sdk::python::remove_statement;
use recoat_upgrades::prelude::*;

rule! {
    /// Finds `_app_ctx_stack` and `_request_ctx_stack`, which Flask 3 removed.
    ///
    /// ```python
    /// from flask import _request_ctx_stack
    ///
    /// def remember(user):
    ///     if _request_ctx_stack.top is not None:
    ///         _request_ctx_stack.top.user = user
    /// ```
    ///
    /// ```python
    /// from flask import has_request_context
    /// from flask.globals import request_ctx
    ///
    /// def remember(user):
    ///     if has_request_context():
    ///         request_ctx.user = user
    /// ```
    ///
    /// The data stays on the context, so it lasts as long as it did. New code would keep it on `g`.
    id: "context-stack",
    tags: &["deprecation"],
    kinds: &["identifier"],
    words: &["_app_ctx_stack", "_request_ctx_stack"],
}

const STACKS: [&str; 4] = [
    "flask._app_ctx_stack",
    "flask._request_ctx_stack",
    "flask.globals._app_ctx_stack",
    "flask.globals._request_ctx_stack",
];

fn check(node: Node) -> Vec<Finding> {
    let uses = node
        .references(&STACKS)
        .into_iter()
        .filter(|(usage, _)| usage.enclosing("import_from_statement").is_none());
    let finding = |(usage, name): (Node, &str)| {
        // A fallback from one stack to the other was for Flask 0.8.
        let is_app = name.ends_with("_app_ctx_stack")
            || usage.meanings().iter().any(|name| name.ends_with("_app_ctx_stack"));
        let fix = replace(usage, if is_app { "app" } else { "request" })
            .map(|fix| arguments::drop_import(fix, usage));
        report(Finding::new(usage, "the stack of contexts is gone").fixes(fix))
    };
    uses.filter_map(finding).chain(unused_import(node)).collect()
}

fn report(finding: Finding) -> Option<Finding> {
    Release::of("Flask", "3").removed(finding.advice("Keep your data on `g`."))
}

fn replace(usage: Node, kind: &str) -> Option<Fix> {
    let read = usage.fills("attribute", "object")?;
    let fix = Fix::risky("Use the current context");
    if last_name(read) == "__ident_func__" {
        return Some(fix.replace(read, import("threading").name("get_ident")));
    }
    let top = Some(read).filter(|read| last_name(*read) == "top")?;
    let (outer, is_there) =
        (top.parent()?, code![import("flask").name(&format!("has_{kind}_context")), "()"]);
    let context = import("flask.globals").name(&format!("{kind}_ctx"));
    let negated = Precedence::Not.needs_parentheses_at(outer);
    Some(match (outer.kind(), outer.text().strip_prefix(top.text())) {
        ("attribute", Some(".request" | ".session" | ".g")) if !outer.is_target() => {
            fix.replace(outer, import("flask").name(last_name(outer)))
        }
        ("attribute", _) => fix.replace(top, context),
        ("comparison_operator", Some(" is not None")) => fix.replace(outer, is_there),
        ("comparison_operator", Some(" is None")) if !negated => fix.replace(outer, code!["not ", is_there]),
        ("if_statement" | "not_operator", _) => fix.replace(top, is_there),
        _ => {
            let (open, close) =
                if Precedence::Conditional.needs_parentheses_at(top) { ("(", ")") } else { ("", "") };
            fix.replace(
                top,
                code![open, context, "._get_current_object() if ", is_there, " else None", close],
            )
        }
    })
}

/// An import that nothing reads, or that is left so, with the `try` that does nothing else.
fn unused_import(name: Node) -> Option<Finding> {
    let statement = name
        .enclosing("import_from_statement")
        .filter(|_| name.text().ends_with("_ctx_stack") && name.field_name() != "alias")?;
    statement.field("module_name").filter(|module| matches!(module.text(), "flask" | "flask.globals"))?;
    let bound = name.enclosing("aliased_import").and_then(|entry| entry.field("alias")).unwrap_or(name);
    let variable = bound
        .binding()
        .filter(|variable| variable.uses.is_empty() && variable.definitions[0].node == bound)?;
    let is_about_it = |inner: Node| {
        variable
            .definitions
            .iter()
            .any(|definition| definition.node.statement() == Some(inner) && inner.fields("name").count() < 2)
    };
    let attempt = statement.enclosing("try_statement").filter(|attempt| {
        attempt.subtree().filter(|block| block.is("block")).flat_map(Node::parts).all(is_about_it)
            && !attempt.has_comment()
    });
    let fix = Fix::safe("Remove the import");
    let fix = attempt.map_or_else(
        || arguments::drop_import(fix.clone(), bound),
        |attempt| remove_statement(fix.clone(), attempt),
    );
    report(Finding::new(name, "the stack of contexts is gone").fix(fix))
}
