use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method};

use super::boundaries::Boundary;
use super::files::{Opening, bytes_io, use_bytes_io};
use super::flow::Flows;
use super::guess_boundary::suits_bytes;
use super::strings::{
    Kind, LATIN_1, READING, UTF_8, decode, encode, encodings, is_plain, may_be_text, only_if, stream,
};
use super::symptoms::{NO_DECODE, SILENT, WANTS_BYTES, WANTS_TEXT, stray_bytes};

rule! {
    /// Guesses whether a file or a buffer holds text or bytes.
    ///
    /// The guesses change the mode or the encoding of a file, or convert what is read from a stream, written to
    /// it or put in a `StringIO`. A file that becomes binary takes the literals that meet its data along.
    ///
    /// ```python2
    /// def is_image(path):
    ///     with open(path) as stream:
    ///         magic = stream.read(3)
    ///     return magic == "GIF"
    /// ```
    ///
    /// ```python
    /// def is_image(path):
    ///     with open(path, "rb") as stream:
    ///         magic = stream.read(3)
    ///     return magic == b"GIF"
    /// ```
    id: "guess-stream",
    risk: "Streams that no test passes may hold the other type, or another encoding.",
    kinds: &["call"],
    triggers: &["open", "TemporaryFile", "StringIO", ".read", ".write", ".getvalue", ".send"],
    dialects: &["python2"],
    on_failure: true,
}

const UNDECODABLE: &[&str] = &["codec can't decode", "codec can't encode"];

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node)?;
    let fixes = match Opening::cast(node) {
        Some(opening) => modes(opening),
        None if call.callee.means("io.StringIO") => buffer(call, call.exactly::<1>()?[0]),
        None => transfer(call.method()?),
    };
    (!fixes.is_empty()).then(|| Finding::new(node, "This stream may hold text or bytes").fixes(fixes))
}

fn modes(opening: Opening) -> Vec<Fix> {
    if opening.is_ported() {
        return Vec::new();
    }
    let is_read = !opening.mode.contains(['w', 'a']);
    let as_text = |encoding: &str, symptoms: &[&str]| {
        let fix = Fix::speculative(format!("Open it as text in {encoding}")).symptoms(symptoms);
        let is_exact = opening.is_binary() || encoding == LATIN_1;
        let keywords = [("encoding", encoding), ("newline", "")];
        let fix = fix.family(&format!("boundaries in {encoding}"));
        opening.to_text(fix, &keywords[..1 + usize::from(is_exact)])
    };
    if opening.is_binary() {
        let symptoms = if is_read { [&stray_bytes(), SILENT].concat() } else { WANTS_BYTES.to_vec() };
        return encodings(opening.call.node).map(|encoding| as_text(encoding, &symptoms)).into();
    }
    let symptoms = if is_read { [UNDECODABLE, WANTS_BYTES, NO_DECODE].concat() } else { WANTS_TEXT.to_vec() };
    let binary = opening.to_binary(Fix::speculative("Open it as binary").symptoms(&symptoms));
    let methods = opening.uses().into_iter().filter_map(Method::of_receiver);
    let reads = methods.filter(|it| READING.contains(&it.name.text())).map(|it| it.call.node);
    let binary = Flows::new(opening.call.node.scope()).convert_with(binary, &reads.collect::<Vec<_>>());
    vec![binary, as_text(LATIN_1, &[UNDECODABLE, SILENT].concat()), as_text(UTF_8, UNDECODABLE)]
}

/// For `StringIO(value)`.
fn buffer(call: Call, value: Node) -> Vec<Fix> {
    let given_bytes = |title: &str| Fix::speculative(title).symptoms(&["initial_value must be str"]);
    let mut fixes = Vec::new();
    if is_plain(value) && Kind::of(value).is_none() {
        let other = code![bytes_io(call), "(", value, ")"];
        fixes.push(only_if(given_bytes("Choose the buffer by the type"), call.node, value, "str", other));
    }
    for encoding in encodings(value) {
        if Kind::of(value).is_none() {
            fixes.push(decode(given_bytes(&format!("Decode it as {encoding}")), value, encoding));
        }
        if may_be_text(value) && (fixes.is_empty() || !value.is("string")) {
            let fix = use_bytes_io(Fix::speculative(format!("Use `BytesIO` and {encoding}")), call);
            fixes.push(encode(fix.symptoms(&[WANTS_BYTES, NO_DECODE].concat()), value, encoding));
        }
    }
    fixes
}

fn transfer(method: Method) -> Vec<Fix> {
    let (node, name) = (method.call.node, method.name.text());
    let is_read = READING.contains(&name);
    let value = match method.call.exactly() {
        _ if is_read && !suits_bytes(node) => node,
        Some([value]) if matches!(name, "write" | "send") => value,
        _ => return Vec::new(),
    };
    let holds = stream(method.receiver);
    let mut fixes = Vec::from_iter(text_fields(method));
    for encoding in encodings(node) {
        let guess = |verb: &str| Fix::speculative(format!("{verb} the data as {encoding}"));
        if is_read && holds != Some(Kind::Text) {
            fixes.push(decode(guess("Decode").symptoms(&stray_bytes()), value, encoding));
        }
        if !is_read && holds != Some(Kind::Text) && may_be_text(value) {
            fixes.push(encode(guess("Encode").symptoms(WANTS_BYTES), value, encoding));
        }
        if name == "write" && holds != Some(Kind::Encoded) && Kind::of(value).is_none() {
            fixes.push(decode(guess("Decode").symptoms(WANTS_TEXT), value, encoding));
        }
    }
    fixes
}

/// For the first read that is kept as a string, from a stream whose other reads are unpacked as bytes.
fn text_fields(method: Method) -> Option<Fix> {
    let is_same =
        |it: &Method| it.receiver.text() == method.receiver.text() && READING.contains(&it.name.text());
    let reads =
        Some(method).filter(is_same)?.call.node.scope().subtree().filter_map(Method::cast).filter(is_same);
    let (binary, fields): (Vec<Node>, Vec<Node>) =
        reads.map(|it| it.call.node).partition(|it| suits_bytes(*it));
    let symptoms = [&stray_bytes(), SILENT, &["ValueError", "bytes-like object"]].concat();
    let fix = Fix::speculative("Decode the fields that are not unpacked").symptoms(&symptoms);
    (fields.first() == Some(&method.call.node) && binary.iter().any(|it| Boundary::taking(*it).is_some()))
        .then(|| fields.iter().fold(fix, |fix, field| decode(fix, *field, LATIN_1)))
}
