use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method, Str};

use super::binary_buffer::use_bytes;

rule! {
    /// Guesses that a `StringIO` should be a `BytesIO`.
    ///
    /// Python 2 had one class for both, so often only a failing test shows which a buffer holds.
    ///
    /// ```python2
    /// import io
    ///
    /// def render(message):
    ///     wire = io.StringIO()
    ///     message.write_to(wire)
    ///     return wire.getvalue()
    /// ```
    ///
    /// ```python
    /// import io
    ///
    /// def render(message):
    ///     wire = io.BytesIO()
    ///     message.write_to(wire)
    ///     return wire.getvalue()
    /// ```
    id: "buffer-kind",
    risk: "A caller that no test covers may still expect text.",
    kinds: &["call", "class_definition"],
    triggers: &["StringIO"],
    dialects: &["python2"],
    on_failure: true,
}

const SYMPTOMS: [&str; 11] = [
    "string argument expected, got 'bytes'",
    "initial_value must be str or None, not bytes",
    "bytes-like object is required, not 'str'",
    "'str' object has no attribute 'decode'",
    "can't concat str to bytes",
    "can only concatenate str",
    "can't do nonzero",
    "decoding str is not supported",
    "did not return a bytes object",
    "first arg must be",
    "on a string-like object",
];

fn check(node: Node) -> Option<Finding> {
    let is_buffer = |class: &Node| {
        let word = class.field("attribute").unwrap_or(*class).text();
        let is_defined_here =
            || class.binding().and_then(Binding::value).is_some_and(|it| it.kind().ends_with("definition"));
        matches!(word, "StringIO" | "cStringIO" | "_StringIO") && !is_defined_here()
    };
    let begin = |class: Node| use_bytes(Fix::speculative("Use `BytesIO`").symptoms(&SYMPTOMS), class);
    let finding = |class: Node| Finding::new(class, "this buffer may hold bytes");
    let Some(call) = Call::cast(node) else {
        let base = node.field("superclasses")?.parts().find(is_buffer)?;
        let calls = node.field("body")?.subtree().filter_map(Method::cast).map(|it| it.receiver);
        let own = calls.filter(|it| it.text() == base.text());
        return Some(finding(base).fix(own.fold(begin(base), use_bytes)));
    };
    let class = Some(call.callee).filter(is_buffer)?;
    // `python2/guess-stream` has the guesses that also convert what the buffer starts with.
    let literals = call.exactly().and_then(|[text]| Str::all(text));
    let is_text = literals.is_some_and(|all| !all.iter().any(|it| it.is_bytes()));
    (!is_text).then(|| finding(class).fix(begin(class)))
}
