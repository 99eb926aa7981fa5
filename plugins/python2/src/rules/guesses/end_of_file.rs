use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Precedence, Str};

use super::strings::{Kind, stream};

rule! {
    /// Finds a test for the end of a stream that compares with `""`, which bytes never equal.
    ///
    /// Given a binary stream, a loop that waits for `""` runs for ever in Python 3.
    ///
    /// ```python2
    /// def copy(source, target):
    ///     while True:
    ///         data = source.read(4096)
    ///         if data == "":
    ///             break
    ///         target.write(data)
    /// ```
    ///
    /// ```python
    /// def copy(source, target):
    ///     while True:
    ///         data = source.read(4096)
    ///         if not data:
    ///             break
    ///         target.write(data)
    /// ```
    id: "end-of-file",
    risk: "A stream that does not block returns `None` while it waits, which now counts as the end.",
    kinds: &["comparison_operator"],
    triggers: &["read", "recv"],
    dialects: &["python2"],
}

fn check(node: Node) -> Option<Finding> {
    let [data, empty] = node.parts().collect::<Vec<_>>().try_into().ok()?;
    Str::cast(empty).filter(|it| it.body().is_empty() && it.prefix.is_empty() && !node.has_comment())?;
    let definitions = &data.of_kind("identifier")?.binding()?.definitions;
    // The stream of `stream.read(...)`, also where a variable holds the bound method.
    let read = |definition: &Definition| {
        let callee = Call::cast(definition.value?)?.callee;
        let method = callee.of_kind("identifier").and_then(|name| name.binding()?.value()).unwrap_or(callee);
        let is_read = matches!(method.field("attribute")?.text(), "read" | "readline" | "recv");
        method.field("object").filter(|_| is_read)
    };
    let is_false_otherwise =
        |it: &Definition| it.kind == "parameter" || it.value.is_some_and(|it| it.is("none"));
    if definitions.iter().any(is_false_otherwise)
        || definitions.iter().filter_map(read).all(|source| stream(source) == Some(Kind::Text))
    {
        return None;
    }
    let fix = Fix::risky("Test whether it is empty").required().delete(Span::new(data.end(), node.end()));
    let fix = match node.field("operators")?.text() {
        "==" if !Precedence::Not.needs_parentheses_at(node) => fix.insert_before(data, "not "),
        "!=" if is_condition(node) => fix,
        _ => return None,
    };
    Some(Finding::new(node, "A binary stream ends with `b\"\"`, which is not `\"\"`").fix(fix))
}

fn is_condition(node: Node) -> bool {
    let node = node.wrapped();
    node.field_name() == "condition"
        || node.parent().is_some_and(|it| it.is("boolean_operator") && is_condition(it))
}
