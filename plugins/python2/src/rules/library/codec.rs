use crate::duck_typing::has_other_way;
use recoat_sdk::prelude::*;
use recoat_sdk::python::{Method, Str, Type};
use recoat_table_engine::template::{describe, expand};

rule! {
    /// Finds `encode` and `decode` with `hex`, `base64`, `zlib`, `rot13`, `string-escape` and their like.
    ///
    /// In Python 3 those methods only convert between text and bytes, and raise an error for any other codec.
    ///
    /// ```python2
    /// def fingerprint(key):
    ///     return checksum(key.decode("base64")).encode("hex")
    /// ```
    ///
    /// ```python
    /// import base64
    ///
    /// def fingerprint(key):
    ///     return checksum(base64.b64decode(key)).hex()
    /// ```
    ///
    /// The first fix takes raw data to be bytes and its printable form to be text. The alternatives cover the other
    /// readings, for the tests to choose.
    id: "codec",
    risk: "The value may be text where the fix takes it for bytes, or the reverse. Bad hex digits raise \
           `ValueError`, not `TypeError`.",
    severity: Severity::Error,
    kinds: &["call"],
    triggers: &[
        "'hex", "\"hex", "'base", "\"base", "'zlib", "\"zlib", "'zip", "\"zip",
        "'bz2", "\"bz2", "'rot", "\"rot", "'quopri", "\"quopri", "'quoted", "\"quoted", "'uu", "\"uu",
        "escape'", "escape\"", "escape_codec",
    ],
    local: true,
    anchored: true,
}

const NEEDS_TEXT: [&str; 4] =
    ["'str' object has no attribute", "required, not 'str'", "must be str", "must be bytes"];
const MIXED: [&str; 6] = [
    "bytes-like object is required",
    "can't concat",
    "can only concatenate",
    "not bytes",
    "bytes found",
    "AssertionError",
];

/// `$0` is the receiver. For encoding, the second form is the one that takes text.
fn forms(codec: &str, encodes: bool) -> Option<&'static [&'static str]> {
    Some(match (codec, encodes) {
        ("hex", true) => &["$0.hex()", "$0.encode(\"latin-1\").hex()", "${binascii}.hexlify($0)"],
        ("hex", false) => &["${binascii}.unhexlify($0)", "${binascii}.unhexlify($0).decode(\"latin-1\")"],
        ("base64", true) => &[
            "${base64}.encodebytes($0).decode(\"ascii\")",
            "${base64}.encodebytes($0.encode(\"latin-1\")).decode(\"ascii\")",
            "${base64}.encodebytes($0)",
        ],
        ("base64", false) => &["${base64}.b64decode($0)", "${base64}.b64decode($0).decode(\"latin-1\")"],
        ("zlib" | "zip", true) => &["${zlib}.compress($0)", "${zlib}.compress($0.encode(\"latin-1\"))"],
        ("zlib" | "zip", false) => &["${zlib}.decompress($0)", "${zlib}.decompress($0).decode(\"latin-1\")"],
        ("bz2", true) => &["${bz2}.compress($0)", "${bz2}.compress($0.encode(\"latin-1\"))"],
        ("bz2", false) => &["${bz2}.decompress($0)", "${bz2}.decompress($0).decode(\"latin-1\")"],
        ("quopri" | "quotedprintable", true) => &[
            "${quopri}.encodestring($0, quotetabs=True).decode(\"ascii\")",
            "${quopri}.encodestring($0.encode(\"latin-1\"), quotetabs=True).decode(\"ascii\")",
        ],
        ("quopri" | "quotedprintable", false) => {
            &["${quopri}.decodestring($0)", "${quopri}.decodestring($0).decode(\"latin-1\")"]
        }
        ("uu", true) => &["${codecs}.encode($0, \"uu\")", "${codecs}.encode($0.encode(\"latin-1\"), \"uu\")"],
        ("uu", false) => &["${codecs}.decode($0, \"uu\")", "${codecs}.decode($0.encode(\"ascii\"), \"uu\")"],
        ("rot13", true) => &["${codecs}.encode($0, \"rot13\")"],
        ("rot13", false) => &["${codecs}.decode($0, \"rot13\")"],
        ("stringescape", true) => &[
            "$0.decode(\"latin-1\").encode(\"unicode_escape\").decode(\"ascii\").replace(\"'\", \"\\\\'\")",
            "$0.encode(\"unicode_escape\").decode(\"ascii\").replace(\"'\", \"\\\\'\")",
        ],
        ("stringescape", false) => &[
            "$0.encode(\"latin-1\", \"backslashreplace\").decode(\"unicode_escape\")",
            "$0.decode(\"unicode_escape\")",
            "${codecs}.escape_decode($0)[0]",
        ],
        _ => return None,
    })
}

fn check(node: Node) -> Option<Finding> {
    let method = Method::cast(node).filter(|it| matches!(it.name.text(), "encode" | "decode"))?;
    let (receiver, encodes) = (method.receiver, method.name.text() == "encode");
    let literal = Str::cast(method.call.argument(0, "encoding")?)?;
    let codec = literal.body().to_lowercase().replace(['-', '_', ' '], "");
    let codec = codec.trim_end_matches("codec");
    let mut forms = forms(codec, encodes)?.to_vec();
    // `codecs.encode("hex", ...)` takes the data first.
    if receiver.qualified().is_some_and(|it| !it.contains('.'))
        || receiver.text() == "self"
        || has_other_way(method.call.callee, &[])
    {
        return None;
    }
    let kind = Type::of(receiver);
    if encodes && forms.len() > 1 && (kind == Some(Type::Str) || (kind.is_none() && codec == "stringescape"))
    {
        forms.swap(0, 1);
    }
    if !encodes && codec == "hex" && Str::all(receiver).is_some() && kind == Some(Type::Str) {
        forms[0] = "${:bytes}.fromhex($0)";
    }
    let fix = |form: &&str| {
        let (before, after) = form.split_once("$0")?;
        let symptoms: &[&str] = if after.starts_with(".encode") { &NEEDS_TEXT } else { &MIXED };
        let fix = Fix::risky(format!("Use `{}`", describe(form))).required().symptoms(symptoms);
        // A call's own parentheses make the receiver's needless.
        let is_enclosed = before.ends_with('(') && !after.starts_with('.') && !receiver.has_comment();
        let inner = if is_enclosed { receiver.unwrapped() } else { receiver };
        let fix = fix.replace(Span::new(inner.end(), node.end()), after);
        Some(if before.is_empty() {
            fix
        } else {
            fix.replace(Span::new(node.start(), inner.start()), expand(before))
        })
    };
    let message = format!("Python 3's `{}` does not take the codec `{}`", method.name.text(), literal.body());
    let has_comment = node.subtree().any(|it| it.is("comment") && !receiver.holds(it));
    Some(Finding::new(literal.node, message).fixes(forms.iter().filter_map(fix).filter(|_| !has_comment)))
}
