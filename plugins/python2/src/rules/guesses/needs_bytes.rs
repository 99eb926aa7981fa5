use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method, Str};

use super::boundaries::{Boundary, codec, names_text_codec};
use super::expectations::is_binary_text;
use super::files::use_bytes_io;
use super::numbers::operation;
use super::strings::{Kind, LATIN_1, UTF_8, encode, mark_as_bytes, native_literal};
use super::symptoms::SILENT;
use crate::seen::was_always;

rule! {
    /// Finds strings that were surely bytes: those that are hashed, unpacked or decoded.
    ///
    /// They are text in Python 3, so the call raises `TypeError` or `AttributeError`.
    ///
    /// ```python2
    /// import hashlib
    ///
    /// EMPTY = hashlib.md5("").hexdigest()
    ///
    /// def text(value):
    ///     if isinstance(value, str):
    ///         value = value.decode("utf-8")
    ///     return value
    /// ```
    ///
    /// ```python
    /// import hashlib
    ///
    /// EMPTY = hashlib.md5(b"").hexdigest()
    ///
    /// def text(value):
    ///     if isinstance(value, bytes):
    ///         value = value.decode("utf-8")
    ///     return value
    /// ```
    id: "needs-bytes",
    risk: "Text is encoded as UTF-8, and a branch for bytes is no longer taken for native strings.",
    severity: Severity::Error,
    kinds: &["call"],
    triggers: &[
        "decode", "base64", "binascii", "bz2", "codecs", "array", "hashlib", "hmac", "BytesIO", "StringIO",
        "marshal", "pickle", "quopri", "socket", "struct", "zlib",
    ],
    words: &["os"],
    dialects: &["python2"],
    survey: true,
}

fn check(node: Node) -> Vec<Finding> {
    if let Some(boundary) = Boundary::cast(node).filter(|it| !it.module.is_empty()) {
        return boundary.inputs.iter().filter_map(|input| argument(&boundary, *input)).collect();
    }
    decoded_literal(node)
        .or_else(|| decoded_text(node))
        .or_else(|| type_test(node))
        .or_else(|| buffer(node))
        .into_iter()
        .collect()
}

fn argument(boundary: &Boundary, input: Node) -> Option<Finding> {
    let finding = Finding::new(input, format!("`{}` takes bytes", boundary.call.callee.text()));
    let only_value = input.of_kind("identifier").and_then(Node::binding).filter(|it| it.uses.len() == 1);
    let local_value = only_value.filter(|it| it.scope.is("function_definition")).and_then(Binding::value);
    if let Some(literals) = native_literal(local_value.unwrap_or(input)) {
        return Some(finding.fix(mark_as_bytes(Fix::safe("Make it bytes").required(), &literals)));
    }
    let is_formatted = operation(input)
        .is_some_and(|(left, operator, _)| operator == "%" && left.is("string"))
        || Call::cast(input).is_some_and(|it| matches!(it.callee.builtin(), Some("str" | "repr")));
    // Python 2 encoded such a value as ASCII without a word.
    let is_text = was_always(input, &["unicode"]) && Kind::of(input) == Some(Kind::Text);
    let is_text = is_text
        || input.subtree().filter_map(Str::cast).all(|it| !it.is_bytes())
            && (Str::all(input).is_some() || (is_formatted && boundary.is_hash()));
    let fix = |encoding| encode(Fix::risky(format!("Encode it as {encoding}")).required(), input, encoding);
    is_text.then(|| finding.fixes([fix(UTF_8), fix(LATIN_1).symptoms(SILENT)]))
}

/// For a `StringIO` that starts with bytes.
fn buffer(node: Node) -> Option<Finding> {
    let call = Call::cast(node).filter(|it| it.callee.means("io.StringIO"))?;
    let [value] = call.exactly().filter(|[value]| value.is("call"))?;
    let kind = Kind::of(value)?;
    (kind == Kind::Encoded || (kind == Kind::Raw && !is_binary_text())).then(|| {
        let fix = use_bytes_io(Fix::risky("Use `BytesIO`").required(), call);
        Finding::new(call.callee, "`StringIO` no longer takes bytes").fix(fix)
    })
}

fn decoding(node: Node) -> Option<Method> {
    Method::cast(node).filter(|it| it.name.text() == "decode" && names_text_codec(it.call))
}

/// The `x` of `x.decode(...)` or of `codecs.getdecoder(...)(x)`.
fn decoded_value(node: Node) -> Option<Node> {
    let by_decoder = || {
        let call = Call::cast(node)?;
        Call::cast(call.callee).filter(|lookup| lookup.callee.means("codecs.getdecoder"))?;
        call.positional().first().copied()
    };
    decoding(node).map(|method| method.receiver).or_else(by_decoder)
}

fn decoded_literal(node: Node) -> Option<Finding> {
    let method = decoding(node)?;
    let literals = Str::all(method.receiver).filter(|all| all.iter().all(|it| !it.is_bytes()))?;
    let is_utf8 =
        method.call.argument(0, "encoding").and_then(codec).is_some_and(|it| it.replace('_', "") == "utf8");
    let fix = match native_literal(method.receiver) {
        Some(literals) => mark_as_bytes(Fix::safe("Make it bytes"), &literals),
        None if is_utf8 && !node.has_comment() && literals.iter().all(|it| !it.body().contains("\\x")) => {
            Fix::risky("Use the text as it is").delete(Span::new(method.receiver.end(), node.end()))
        }
        None => encode(Fix::risky("Encode it first"), method.receiver, UTF_8),
    };
    Some(Finding::new(node, "Text has no `decode`").fix(fix.required()))
}

/// For `x.decode(...)` where `x` was text all along, which Python 2 first encoded as ASCII.
fn decoded_text(node: Node) -> Option<Finding> {
    let method =
        decoding(node).filter(|method| !node.has_comment() && was_always(method.receiver, &["unicode"]))?;
    let is_escape = method
        .call
        .argument(0, "encoding")
        .and_then(codec)
        .is_some_and(|name| name.ends_with("escape") || name == "idna");
    let as_it_is = Fix::risky("Use the text as it is").delete(Span::new(method.receiver.end(), node.end()));
    let fix =
        if is_escape { encode(Fix::risky("Encode it first"), method.receiver, "ascii") } else { as_it_is };
    Some(Finding::new(node, "Text has no `decode`").fix(fix.required()))
}

/// For `isinstance(x, str)` whose branch starts by decoding `x`.
fn type_test(node: Node) -> Option<Finding> {
    let call = Call::cast(node).filter(|it| it.callee.is_builtin("isinstance"))?;
    let [subject, class] = call.exactly().filter(|[_, class]| class.is_builtin("str"))?;
    let is_conjunction = |it: &Node| it.field("operator").is_some_and(|it| it.text() == "and");
    let condition = node.ancestors().take_while(is_conjunction).last().unwrap_or(node).wrapped();
    let branch = condition.parent()?;
    let first = match branch.kind() {
        "if_statement" | "elif_clause" => branch.field("consequence")?.parts().next()?,
        "conditional_expression" if branch.parts().nth(1) == Some(condition) => branch.parts().next()?,
        _ => return None,
    };
    let first = first.of_kind("try_statement").and_then(|it| it.field("body")).unwrap_or(first);
    let is_decoded = first.subtree().filter_map(decoded_value).any(|value| value.text() == subject.text());
    (is_decoded && !first.is("if_statement")).then(|| {
        let fix = Fix::risky("Test for `bytes`").required().replace(class, builtin("bytes"));
        Finding::new(class, "What is decoded here is `bytes`, not `str`").fix(fix)
    })
}
