use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method};

use super::boundaries::{Boundary, names_text_codec};
use super::files::Opening;
use super::strings::{Kind, READING};

rule! {
    /// Finds a file that is opened as text and used for bytes, or the reverse.
    ///
    /// In Python 2 the mode only affected line ends. In Python 3 it decides the type of what is read and written.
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
}

fn check(node: Node) -> Option<Finding> {
    let opening = Opening::cast(node).filter(|it| !it.is_ported())?;
    let needs: Vec<Need> = opening.uses().into_iter().filter_map(need).collect();
    let need = *needs.first().filter(|first| needs.iter().all(|it| it == *first))?;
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
