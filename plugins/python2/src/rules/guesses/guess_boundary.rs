use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method};

use super::boundaries::{Boundary, asks_for_text};
use super::expectations::{is_asserted, is_binary_text};
use super::strings::{Kind, LATIN_1, UTF_8, conversion, decode, encode, encodings, is_plain, may_be_text};
use super::symptoms::{SILENT, WANTS_BYTES, stray_bytes};

rule! {
    /// Guesses that text must be converted where it meets `struct`, `hashlib`, `base64` and their kin.
    ///
    /// Code that keeps binary data in native strings works as before if it encodes and decodes them as
    /// Latin-1 at each such call, since that maps every byte to the character of the same number.
    ///
    /// If the tests expect such strings, the first guess converts at every such call of the project.
    ///
    /// ```python2
    /// import struct
    ///
    /// def frame(body):
    ///     return struct.pack("!H", len(body)) + body
    /// ```
    ///
    /// ```python
    /// import struct
    ///
    /// def frame(body):
    ///     return struct.pack("!H", len(body)).decode("latin-1") + body
    /// ```
    id: "guess-boundary",
    risk: "Binary data stays in `str`, so callers that pass or expect `bytes` must convert. Tests of ASCII cannot tell encodings apart.",
    kinds: &["call", "attribute"],
    dialects: &["python2"],
    on_failure: true,
    survey: true,
}

fn check(node: Node) -> Vec<Finding> {
    let finding = |at: Node, fixes: Vec<Fix>| {
        (!fixes.is_empty()).then(|| Finding::new(at, "This takes or gives bytes").fixes(fixes))
    };
    let Some(boundary) = Boundary::cast(node) else {
        let fix = Call::cast(node).map_or_else(|| source_of_randomness(node), process);
        return finding(node, fix.into_iter().collect()).into_iter().collect();
    };
    // The joint guess has a finding of its own, or trying an alternative at one call would undo it at all.
    let joint = finding(boundary.call.list, everywhere(&boundary).into_iter().collect());
    joint.into_iter().chain(finding(node, conversions(&boundary))).collect()
}

/// A guess that lands at all boundaries or none, since data that one of them decodes must be encoded at the next.
fn joint(fix: Fix) -> Fix {
    fix.group("guess-boundary")
        .symptoms(&[&stray_bytes(), WANTS_BYTES, SILENT, &["attribute 'hex'", "Timeout"]].concat())
}

fn everywhere(boundary: &Boundary) -> Option<Fix> {
    let node = boundary.call.node;
    // One edit to an expected value would bar the whole group.
    if !is_binary_text() || !boundary.is_wire() || is_asserted(node) {
        return None;
    }
    let will_be_text = |input: &&Node| match Kind::of(**input) {
        Some(Kind::Raw) => Boundary::cast(input.unwrapped()).is_none(),
        kind => matches!(kind, None | Some(Kind::Text)),
    };
    let inputs: Vec<&Node> = boundary.inputs.iter().filter(will_be_text).collect();
    let has_output = boundary.gives_bytes && !suits_bytes(node);
    let fix = joint(Fix::speculative("Keep binary data in native strings"));
    let fix = inputs.iter().fold(fix, |fix, input| encode(fix, **input, LATIN_1));
    if has_output { Some(decode(fix, node, LATIN_1)) } else { (!inputs.is_empty()).then_some(fix) }
}

/// For `os.urandom` passed on as a function.
fn source_of_randomness(node: Node) -> Option<Fix> {
    let is_passed =
        matches!(node.field_name(), "right" | "value") && node.means("os.urandom") && is_binary_text();
    let call = || format!("(size){}", conversion(node, "decode", LATIN_1));
    is_passed.then(|| {
        joint(Fix::speculative("Keep binary data in native strings")).wrap(node, "lambda size: ", call())
    })
}

fn conversions(boundary: &Boundary) -> Vec<Fix> {
    let node = boundary.call.node;
    let inputs: Vec<Node> = boundary.inputs.iter().copied().filter(|it| may_be_text(*it)).collect();
    let output = (boundary.gives_bytes && !suits_bytes(node)).then_some(node);
    let convert = |title: &str, inputs: &[Node], output: Option<Node>, encoding: &str| {
        let fix = Fix::speculative(format!("{title} as {encoding}"));
        let fix = inputs.iter().fold(fix, |fix, input| encode(fix, *input, encoding));
        let fix = output.iter().fold(fix, |fix, output| decode(fix, *output, encoding));
        // Where text goes in, that is what fails first.
        let symptoms =
            if inputs.is_empty() { [&stray_bytes(), SILENT].concat() } else { WANTS_BYTES.to_vec() };
        fix.symptoms(&symptoms).family(&format!("boundaries in {encoding}"))
    };
    let is_textual =
        boundary.is_hash() || matches!(boundary.module, "subprocess" | "pkgutil" | "pkg_resources");
    let [first, second] = match boundary.module {
        "subprocess" => [UTF_8, LATIN_1],
        _ if is_textual && !is_binary_text() => encodings(node),
        _ => [LATIN_1, UTF_8],
    };
    let title = match (&inputs[..], output) {
        ([], None) => return Vec::new(),
        ([], _) => "Decode the result",
        (_, None) => "Encode the argument",
        _ => "Encode the argument and decode the result",
    };
    let mut fixes = vec![convert(title, &inputs, output, first)];
    if !inputs.is_empty() && output.is_some() {
        fixes.push(convert("Decode the result", &[], output, first).family("results"));
        // What is decoded from base64 or unpacked is binary, and best left as bytes.
        let name = boundary.call.callee.text();
        let is_binary =
            !is_binary_text() && ["decode", "compress", "pack"].iter().any(|it| name.contains(it));
        let only_input = convert("Encode the argument", &inputs, None, first).family("arguments");
        fixes.insert(if is_binary { 0 } else { 2 }, only_input);
    }
    if is_textual || matches!(boundary.module, "base64" | "zlib" | "codecs" | "io" | "") {
        fixes.push(convert(title, &inputs, output, second));
    }
    if let [input] = inputs[..]
        && is_plain(input)
        && !is_binary_text()
        && Kind::of(input).is_none()
        && Call::of_argument(input).is_some()
    {
        let fix = Fix::speculative("Encode the argument if it is text").symptoms(WANTS_BYTES);
        let test = code![" if ", builtin("isinstance"), "(", input, ", ", builtin("str"), ") else ", input];
        fixes.push(fix.insert_after(input, code![conversion(input, "encode", first), test]));
    }
    fixes
}

/// Whether what is done with a value works on bytes just as it did.
pub fn suits_bytes(node: Node) -> bool {
    let node = node.wrapped();
    let is_measured = Call::of_argument(node)
        .is_some_and(|(call, _)| matches!(call.callee.builtin(), Some("int" | "len" | "ord" | "bytearray")));
    is_measured
        || Boundary::taking(node).is_some()
        || Method::of_receiver(node).is_some_and(|it| it.name.text() == "decode")
        || node.parent().is_some_and(|it| it.is("expression_statement"))
}

fn process(call: Call) -> Option<Fix> {
    let arguments = call.arguments();
    let is_piped = call.callee.means("subprocess.Popen") && call.list.text().contains("PIPE");
    let last = *arguments.last().filter(|_| is_piped && !arguments.iter().any(|it| asks_for_text(*it)))?;
    let fix = Fix::speculative("Talk to the process in text").insert_after(last, ", universal_newlines=True");
    Some(fix.symptoms(&[&stray_bytes(), WANTS_BYTES, SILENT].concat()))
}
