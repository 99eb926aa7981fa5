use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Method, Str};

use super::members::{self, Member};
use crate::classes;

rule! {
    /// Finds a `__str__` or `__repr__` that encodes its result.
    ///
    /// Python 3 raises `TypeError` unless they return text, and formats bytes as `b'...'`.
    ///
    /// ```python2
    /// class City(object):
    ///     def __repr__(self):
    ///         return "<City %s>" % self.name.encode("utf-8")
    /// ```
    ///
    /// ```python
    /// class City(object):
    ///     def __repr__(self):
    ///         return "<City %s>" % self.name
    /// ```
    ///
    /// An encoding that escapes or replaces characters stays, and its result is decoded again.
    id: "encoded-str",
    risk: "Callers that wanted bytes from `str(x)` now get text.",
    severity: Severity::Error,
    kinds: &["call"],
    triggers: &["__str__", "__repr__"],
    dialects: &["python2"],
}

fn check(node: Node) -> Option<Finding> {
    let method = Method::cast(node).filter(|it| it.name.text() == "encode")?;
    let (name, class) = (members::function_name(node), node.scope().scope().of_kind("class_definition")?);
    let member = Member::of(class, name).filter(|_| matches!(name, "__str__" | "__repr__"))?;
    // Between `__str__` and `__unicode__`, another rule decides.
    let asks_self = ["unicode(self)", "str(self)", "self.__unicode__()"].contains(&method.receiver.text());
    let is_paired = name == "__str__" && (asks_self || classes::member(class, "__unicode__").is_some());
    if is_paired || !reaches_result(node, member) || python::is_guarded(node) || node.has_comment() {
        return None;
    }
    let literal = |index, name| {
        method.call.argument(index, name).and_then(Str::cast).map(|it| it.body().to_lowercase())
    };
    let (codec, errors) = (literal(0, "encoding").unwrap_or_default(), literal(1, "errors"));
    let is_charset = ["utf", "ascii", "us-", "latin", "iso", "cp"].iter().any(|it| codec.starts_with(it));
    let is_lossy = codec == "ascii" && errors.is_some_and(|it| it != "strict");
    let fix = Fix::risky("Keep the result as text").required();
    let fix =
        if is_lossy || matches!(codec.as_str(), "unicode_escape" | "unicode-escape" | "idna" | "punycode") {
            fix.insert_after(node, ".decode(\"ascii\")")
        } else if !is_charset && !codec.is_empty() {
            return None;
        } else if let Some(statement) = reassignment(method) {
            members::remove_definition(fix, statement)
        } else {
            fix.delete(Span::new(method.receiver.end(), node.end()))
        };
    Some(Finding::new(method.name, format!("`{name}` must work with text in Python 3")).fix(fix))
}

/// Whether a value is returned, alone or as a part of a formatted string, perhaps by way of a variable.
fn reaches_result(value: Node, member: Member) -> bool {
    let whole = |value: Node| {
        let passes = |it: &Node| {
            matches!(
                it.kind(),
                "binary_operator" | "conditional_expression" | "parenthesized_expression" | "tuple"
            )
        };
        value.ancestors().take_while(passes).last().unwrap_or(value)
    };
    let results = member.results();
    let variable = whole(value)
        .fills("assignment", "right")
        .and_then(|it| it.field("left")?.of_kind("identifier")?.binding());
    results.contains(&whole(value))
        || variable.is_some_and(|it| it.uses.iter().any(|it| results.contains(&whole(*it))))
}

/// For `text = text.encode(...)`, that statement, or the `if` that holds nothing else.
fn reassignment(method: Method) -> Option<Node> {
    let target = method.call.node.fills("assignment", "right")?.field("left")?;
    let statement = target.statement().filter(|_| target.text() == method.receiver.text())?;
    let test = statement
        .parent()
        .filter(|it| it.parts().count() == 1)
        .and_then(|it| it.fills("if_statement", "consequence"));
    Some(test.filter(|it| it.field("alternative").is_none()).unwrap_or(statement))
        .filter(|it| it.indent().is_some())
}
