use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Precedence, Str};

use crate::builtins::is_repeatable;
use crate::survey;

rule! {
    /// Finds `hasattr` tests that strings and dicts now answer differently.
    ///
    /// Strings have gained `__iter__`, so it no longer tells them from lists. Dicts have lost `iteritems`
    /// and `has_key`, so those no longer recognise a mapping, here or in a `getattr` with a default.
    ///
    /// ```python2
    /// def entries(value):
    ///     if hasattr(value, "iteritems"):
    ///         return sorted(value)
    ///     return value if hasattr(value, "__iter__") else [value]
    /// ```
    ///
    /// ```python
    /// def entries(value):
    ///     if hasattr(value, "items"):
    ///         return sorted(value)
    ///     return value if hasattr(value, "__iter__") and not isinstance(value, (str, bytes)) else [value]
    /// ```
    id: "hasattr",
    risk: "An object that is no mapping may have `items` or `keys`.",
    kinds: &["call"],
    triggers: &["hasattr", "getattr"],
    dialects: &["python2"],
    once: true,
    survey: true,
}

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node)?;
    let (object, name, is_fetched) = match (call.callee.builtin()?, &call.positional()[..]) {
        ("hasattr", &[object, name]) => (object, name, false),
        ("getattr", &[object, name, _]) => (object, name, true),
        _ => return None,
    };
    let (name, file) = (Str::cast(name)?, node.file());
    let new = match name.body() {
        "__iter__" if !is_fetched => return exclude_strings(call, object),
        "iteritems" => "items",
        "iterkeys" | "has_key" => "keys",
        "itervalues" => "values",
        _ => return None,
    };
    // Asked of `dict` itself it is a version check, and beside the new name it has its fallback.
    let has_fallback = node.scope().subtree().filter_map(Str::cast).any(|it| it.body() == new);
    if object.is_builtin("dict") || object.is("dictionary") || has_fallback {
        return None;
    }
    let fix = match survey::some_class_needs(name.body(), file) {
        true => Fix::speculative(format!("Ask for `{new}`")),
        false => Fix::risky(format!("Ask for `{new}`")).required(),
    };
    let message = format!("dicts have no `{}` in Python 3, so this is false for them", name.body());
    // `keys` recognises a mapping, but cannot be called in the place of `has_key`.
    let is_called_otherwise = is_fetched && name.body() == "has_key";
    Some(
        Finding::new(call.callee, message)
            .fixes((!is_called_otherwise).then(|| fix.replace(name.body_span(), new))),
    )
}

fn exclude_strings(call: Call, object: Node) -> Option<Finding> {
    // A test for strings on the same line or further up has dealt with them.
    let line = object.file().line_at(call.node.end());
    let tests_for_text = |it: Call| {
        let is_text =
            |class: Node| matches!(class.text(), "str" | "basestring" | "string_types" | "StringTypes");
        it.callee.text() == "isinstance"
            && it.node.start() < line.end
            && it.exactly().is_some_and(|[subject, classes]| {
                subject.text() == object.text() && classes.subtree().any(is_text)
            })
    };
    if object.scope().subtree().filter_map(Call::cast).any(tests_for_text) {
        return None;
    }
    let negation = call.node.fills("not_operator", "argument");
    let (site, joint, precedence) = match negation {
        Some(negation) => (negation, " or ", Precedence::Or),
        None => (call.node, " and not ", Precedence::And),
    };
    let test =
        code![joint, builtin("isinstance"), "(", object, ", (", builtin("str"), ", ", builtin("bytes"), "))"];
    let fix = Fix::risky("Rule out strings").required();
    let fix = match precedence.needs_parentheses_at(site) {
        true => fix.wrap(site, "(", test.then(")")),
        false => fix.insert_after(site, test),
    };
    Some(
        Finding::new(call.callee, "strings have `__iter__` in Python 3")
            .fixes(is_repeatable(object).then_some(fix)),
    )
}
