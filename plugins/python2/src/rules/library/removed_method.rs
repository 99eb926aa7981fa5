use recoat_sdk::prelude::*;

use recoat_sdk::python::{Call, Method, is_guarded, remove_statement};

rule! {
    /// Finds methods that Python 3.0 took from files, translations, requests and HTTP headers.
    ///
    /// A file is its own iterator, so `xreadlines` is gone. `gettext` returns text, so `ugettext` is too.
    /// A `Request` has attributes in place of `get_host` and its like, and headers are an `email.message.Message`.
    /// An expat parser has no `returns_unicode` to set.
    ///
    /// ```python2
    /// for line in source.xreadlines():
    ///     show(translations.ugettext(line))
    /// ```
    ///
    /// ```python
    /// for line in source:
    ///     show(translations.gettext(line))
    /// ```
    ///
    /// Where the project defines a method of the same name, the fix is kept only if a test needs it.
    id: "removed-method",
    risk: "The object may be of another library's class, which has only the old method.",
    severity: Severity::Error,
    kinds: &["attribute"],
    words: &NAMES,
    local: true,
    anchored: true,
}

const NAMES: [&str; 18] = [
    "add_data",
    "get_data",
    "get_host",
    "get_origin_req_host",
    "get_selector",
    "get_type",
    "getheader",
    "getheaders",
    "getmaintype",
    "getparam",
    "getsubtype",
    "gettype",
    "has_data",
    "is_unverifiable",
    "returns_unicode",
    "ugettext",
    "ungettext",
    "xreadlines",
];

fn check(node: Node) -> Option<Finding> {
    let word = node.field("attribute").filter(|it| NAMES.contains(&it.text()))?;
    let (receiver, name) = (node.field("object")?, word.text());
    if name == "returns_unicode" {
        return expat_switch(node);
    }
    let is_foreign =
        receiver.qualified().is_some_and(|it| !it.starts_with("sys.") && !it.starts_with("gettext."));
    if node.is_target() || node.has_comment() || is_foreign || is_guarded(node) {
        return None;
    }
    let is_own = receiver.qualified().is_none() && !index::definers(name).is_empty();
    let begin = |new: &str| {
        let fix = Fix::new(if is_own { Grade::Speculative } else { Grade::Risky }, format!("Use {new}"));
        fix.required_if(!is_own).symptoms(&[&format!("has no attribute '{name}'")])
    };
    let rename = |new: &str| begin(&format!("`{new}`")).replace(word, new);
    let call = Call::of_callee(node).filter(|it| !it.list.has_comment());
    let fix = match name {
        "ugettext" | "ungettext" => rename(&name[1..]),
        "xreadlines" => {
            let call = call?.node;
            let fix = begin("the file itself");
            match call.fills("for_statement", "right").or_else(|| call.fills("for_in_clause", "right")) {
                Some(_) => fix.delete(Span::new(receiver.end(), call.end())),
                None => fix
                    .insert_before(receiver, code![builtin("iter"), "("])
                    .replace(Span::new(receiver.end(), call.end()), ")"),
            }
        }
        "getheader" if is_headers(receiver) => rename("get"),
        "getheaders" if is_headers(receiver) => {
            rename("get_all").insert_after(call?.exactly::<1>()?[0], ", []")
        }
        "getparam" if is_headers(receiver) => rename("get_param"),
        "gettype" | "getmaintype" | "getsubtype" if is_headers(receiver) => {
            rename(&format!("get_content_{}", &name[3..]))
        }
        _ if !name.contains('_') || !is_request(receiver) => return None,
        "add_data" => {
            let call = call.filter(|it| it.node.parent().is_some_and(|it| it.is("expression_statement")))?;
            let [data] = call.exactly()?;
            begin("`data`").replace(Span::new(word.start(), call.node.end()), code!["data = ", data])
        }
        _ => {
            let (attribute, call) = (name.split_once('_')?.1, call.filter(|it| it.arguments().is_empty())?);
            let fix =
                begin(&format!("`{attribute}`")).replace(Span::new(word.start(), call.node.end()), attribute);
            if name == "has_data" { fix.wrap(call.node, "(", " is not None)") } else { fix }
        }
    };
    let finding = Finding::new(word, format!("Python 3's library has no `{name}` method")).fix(fix);
    Some(if is_own { finding.severity(Severity::Warning) } else { finding })
}

/// An expat parser always returns text.
fn expat_switch(node: Node) -> Option<Finding> {
    let statement = node.fills("assignment", "left")?.parent()?.of_kind("expression_statement")?;
    let is_parser = node.file().text().contains("expat") && node.field("object")?.text() != "self";
    let fix = remove_statement(Fix::risky("Remove the assignment").required(), statement);
    (is_parser && !is_guarded(node))
        .then(|| Finding::new(node, "Python 3's expat parser has no `returns_unicode`").fix(fix))
}

fn value(node: Node) -> Node {
    node.of_kind("identifier").and_then(|it| it.binding()?.value()).unwrap_or(node)
}

fn is_headers(receiver: Node) -> bool {
    let value = value(receiver);
    Method::cast(value).is_some_and(|it| it.name.text() == "info")
        || value.field("attribute").is_some_and(|it| matches!(it.text(), "headers" | "msg"))
}

/// Whether this is made by `Request`, or is the request that a handler's method is given.
fn is_request(receiver: Node) -> bool {
    let is_from_urllib = |node: Node| node.meanings().iter().any(|it| it.starts_with("urllib"));
    let bases = receiver.enclosing("class_definition").and_then(|it| it.field("superclasses"));
    Call::cast(value(receiver))
        .is_some_and(|it| it.callee.text().ends_with("Request") && is_from_urllib(it.callee))
        || (receiver.text().starts_with("req") && bases.is_some_and(|it| it.parts().any(is_from_urllib)))
}
