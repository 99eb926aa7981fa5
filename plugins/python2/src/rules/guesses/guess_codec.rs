use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call, Method};

use super::boundaries::{codec, names_text_codec};
use super::guess_boundary::suits_bytes;
use super::strings::{LATIN_1, conversion, decode, is_bytes, is_plain, only_if};
use super::symptoms::{NO_DECODE, SILENT, stray_bytes};
use crate::seen::was_always;

rule! {
    /// Guesses that an `encode` or `decode` only served to move between Python 2's two kinds of string.
    ///
    /// What was decoded may be text already, and what was encoded may have been meant as a native string.
    /// The guesses drop the call, make it depend on the type, or convert the result back.
    ///
    /// ```python2
    /// def title(name):
    ///     return "Dear " + name.encode("utf-8")
    /// ```
    ///
    /// ```python
    /// def title(name):
    ///     return "Dear " + name
    /// ```
    id: "guess-codec",
    risk: "Callers that no test stands for may still pass or expect bytes.",
    kinds: &["call"],
    triggers: &["encode", "decode"],
    dialects: &["python2"],
    on_failure: true,
}

/// On Python 2 the call only ever got a native string, and gave it back as it was.
const ENCODED_NOTHING: f64 = 3.0;

fn check(node: Node) -> Option<Finding> {
    let method = Method::cast(node).filter(|it| matches!(it.name.text(), "encode" | "decode"))?;
    let is_module = method.receiver.qualified().is_some_and(|it| it == "codecs");
    if is_module || !names_text_codec(method.call) || node.has_comment() {
        return None;
    }
    let fixes = if method.name.text() == "encode" { encoding(method) } else { decoding(method) };
    (!fixes.is_empty()).then(|| Finding::new(node, "This may convert what needs no conversion").fixes(fixes))
}

fn encoding(method: Method) -> Vec<Fix> {
    let node = method.call.node;
    let symptoms = ["'bytes' object has no attribute 'encode'"];
    if suits_bytes(node) {
        let keep = Fix::speculative("Encode only text").symptoms(&symptoms);
        let unless = || only_if(keep, node, method.receiver, "str", method.receiver.into());
        return is_plain(method.receiver).then(unless).into_iter().collect();
    }
    let symptoms = [&stray_bytes(), SILENT, &["KeyError"]].concat();
    let likelihood = if was_always(method.receiver, &["str"]) { ENCODED_NOTHING } else { 1.0 };
    let guess = |title: &str| Fix::speculative(title).symptoms(&symptoms).likelihood(likelihood);
    let argument = method.call.argument(0, "encoding");
    let is_escape = argument.and_then(codec).is_some_and(|it| it.ends_with("escape") || it == "idna");
    let bytewise = decode(guess("Keep the bytes in a native string"), node, LATIN_1);
    if is_escape {
        return vec![bytewise];
    }
    let mut fixes = vec![without(guess("Leave it as text").family("native text"), method), bytewise];
    // The error handler may be the point of the call, as with `xmlcharrefreplace`.
    if let Some(argument) = argument.filter(|_| method.call.arguments().len() > 1) {
        let back = guess("Decode it again").family("native text");
        fixes.insert(0, back.insert_after(node, code![".decode(", argument, ")"]));
    }
    fixes
}

fn decoding(method: Method) -> Vec<Fix> {
    let (node, data) = (method.call.node, method.receiver);
    if is_bytes(data) {
        return Vec::new();
    }
    let guess =
        |title: &str| Fix::speculative(title).symptoms(&[NO_DECODE, &["no attribute 'decode'"]].concat());
    let bytewise = guess("Take the characters as bytes").symptoms(&[NO_DECODE, SILENT].concat());
    let bytewise = bytewise.insert_after(data, conversion(node, "encode", LATIN_1));
    let name = method.call.argument(0, "encoding").and_then(codec);
    if name.is_some_and(|it| it.ends_with("escape")) {
        return vec![bytewise];
    }
    let if_bytes =
        is_plain(data).then(|| only_if(guess("Decode only bytes"), node, data, "bytes", data.into()));
    if_bytes.into_iter().chain([without(guess("Use the text as it is"), method), bytewise]).collect()
}

/// Removes the call, and with it a statement or a type test that would be left doing nothing.
fn without(fix: Fix, method: Method) -> Fix {
    let node = method.call.node;
    let is_same = |it: &Node| it.field("left").is_some_and(|it| it.text() == method.receiver.text());
    let Some(statement) = node.fills("assignment", "right").filter(is_same).and_then(Node::statement) else {
        return fix.delete(Span::new(method.receiver.end(), node.end()));
    };
    let test = statement.parent().filter(|it| it.parts().count() == 1).and_then(Node::parent).filter(|it| {
        let condition = it.field("condition").map(|it| it.field("argument").unwrap_or(it));
        it.is("if_statement")
            && it.field("alternative").is_none()
            && !it.has_comment()
            && condition.and_then(Call::cast).is_some_and(|it| it.callee.is_builtin("isinstance"))
    });
    python::remove_statement(fix, test.unwrap_or(statement))
}
