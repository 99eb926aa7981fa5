use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method};

use super::boundaries::{Boundary, asks_for_text};
use super::strings::{Kind, LATIN_1, UTF_8, conversion, decode, encode, encodings, is_plain, may_be_text};
use super::symptoms::{SILENT, WANTS_BYTES, stray_bytes};

rule! {
    /// Guesses that text must be converted where it meets `struct`, `hashlib`, `base64` and their kin.
    ///
    /// Code that keeps binary data in native strings works as before if it encodes and decodes them as
    /// Latin-1 at each such call, since that maps every byte to the character of the same number.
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
    kinds: &["call"],
    dialects: &["python2"],
    on_failure: true,
}

fn check(node: Node) -> Option<Finding> {
    let fixes = match Boundary::cast(node) {
        Some(boundary) => conversions(&boundary),
        None => vec![process(Call::cast(node)?)?],
    };
    (!fixes.is_empty()).then(|| Finding::new(node, "This call takes or gives bytes").fixes(fixes))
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
        _ if is_textual => encodings(node),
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
        fixes.push(convert("Encode the argument", &inputs, None, first).family("arguments"));
    }
    if is_textual || matches!(boundary.module, "base64" | "zlib" | "codecs" | "io" | "") {
        fixes.push(convert(title, &inputs, output, second));
    }
    if let [input] = inputs[..]
        && is_plain(input)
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
