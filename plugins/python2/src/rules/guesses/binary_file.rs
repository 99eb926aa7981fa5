use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method};

use super::boundaries::{Boundary, names_text_codec};
use super::expectations::is_binary_text;
use super::files::Opening;
use super::flow::Flows;
use super::strings::{Kind, LATIN_1, READING};
use super::symptoms::{SILENT, WANTS_BYTES, stray_bytes};
use crate::seen::was_sometimes;

rule! {
    /// Finds a file that is opened as text and used for bytes, or the reverse.
    ///
    /// In Python 2 the mode only affected line ends. In Python 3 it decides the type of what is read and written.
    /// The rule goes by what is done with the data, and by what passed through the file when the tests ran on Python 2.
    ///
    /// ```python2
    /// import pickle
    ///
    /// def load(path):
    ///     with open(path) as stream:
    ///         return pickle.load(stream)
    /// ```
    ///
    /// ```python
    /// import pickle
    ///
    /// def load(path):
    ///     with open(path, "rb") as stream:
    ///         return pickle.load(stream)
    /// ```
    id: "binary-file",
    risk: "Other code that is given the same file may expect the other type.",
    severity: Severity::Error,
    kinds: &["call"],
    triggers: &["open", "TemporaryFile"],
    dialects: &["python2"],
    survey: true,
}

fn check(node: Node) -> Option<Finding> {
    let opening = Opening::cast(node).filter(|it| !it.is_ported())?;
    let needs: Vec<Need> = opening.uses().into_iter().filter_map(need).collect();
    let Some(&need) = needs.first() else { return held_data(opening) };
    if needs.iter().any(|other| *other != need) {
        return None;
    }
    let text = || Fix::risky("Open it as text").required();
    let fix = match (need, opening.is_binary()) {
        (Need::Bytes, false) => opening.to_binary(Fix::risky("Open it as binary").required()),
        (Need::Text, true) => opening.to_text(text(), &[]),
        (Need::Rows, true) => opening.to_text(text(), &[("newline", "")]),
        _ => return None,
    };
    let (mode, used) = if need == Need::Bytes { ("text", "bytes") } else { ("binary", "text") };
    Some(Finding::new(node, format!("This file is opened as {mode} and used for {used}")).fix(fix))
}

/// For a text file through which Python 2 passed bytes that are no text, so that decoding them would now fail.
fn held_data(opening: Opening) -> Option<Finding> {
    let data = |method: Method| match method.name.text() {
        "write" => method.call.positional().first().copied(),
        name => READING.contains(&name).then_some(method.call.node),
    };
    let passed: Vec<Node> =
        opening.uses().into_iter().filter_map(Method::of_receiver).filter_map(data).collect();
    if opening.is_binary() || passed.iter().filter(|value| was_sometimes(**value, &["bytes"])).count() == 0 {
        return None;
    }
    let node = opening.call.node;
    let binary = opening.to_binary(Fix::risky("Open it as binary").required().symptoms(WANTS_BYTES));
    let bytewise = Fix::risky("Open it as text in latin-1")
        .required()
        .symptoms(&[&stray_bytes(), WANTS_BYTES, SILENT].concat());
    let mut fixes = [
        Flows::new(node.scope()).convert_with(binary, &passed),
        opening.to_text(bytewise, &[("encoding", LATIN_1), ("newline", "")]),
    ];
    if is_binary_text() {
        fixes.reverse();
    }
    Some(Finding::new(node, "This file is opened as text, and held binary data on Python 2").fixes(fixes))
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Bytes,
    Text,
    /// Text whose line ends are left alone.
    Rows,
}

fn need(file: Node) -> Option<Need> {
    if let Some((call, _)) = Call::of_argument(file) {
        return call.callee.meanings().iter().find_map(|name| match name.rsplit_once('.')? {
            ("pickle" | "marshal", _) => Some(Need::Bytes),
            ("csv", _) => Some(Need::Rows),
            ("json", "dump") => Some(Need::Text),
            _ => None,
        });
    }
    let method = Method::of_receiver(file)?;
    if method.name.text() == "write" {
        // Text that is written to a binary file may be meant as bytes.
        let [value] = method.call.exactly()?;
        let is_made_here = value.is("call") && matches!(Kind::of(value)?, Kind::Raw | Kind::Encoded);
        return is_made_here.then_some(Need::Bytes);
    }
    let data = Some(method.call.node).filter(|_| READING.contains(&method.name.text()))?;
    let is_decoded =
        Method::of_receiver(data).is_some_and(|it| it.name.text() == "decode" && names_text_codec(it.call));
    (is_decoded || Boundary::taking(data).is_some()).then_some(Need::Bytes)
}
