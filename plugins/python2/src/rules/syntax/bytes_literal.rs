use recoat_sdk::prelude::*;
use recoat_sdk::python::Str;

use super::escapes::{cook, escapes, is_text};

rule! {
    /// Finds bytes literals that Python 3 refuses: with characters beyond ASCII, or next to a text literal.
    ///
    /// A character becomes the bytes that it has in the file's encoding, which must be UTF-8 or Latin-1.
    ///
    /// ```python2
    /// # coding: utf-8
    /// name = b"café"
    /// header = b"GIF" "89a"
    /// ```
    ///
    /// ```python
    /// # coding: utf-8
    /// name = b"caf\xc3\xa9"
    /// header = b"GIF" b"89a"
    /// ```
    id: "bytes-literal",
    risk: "Adjacent literals become bytes if one has a `b`, though the whole may be used as text.",
    severity: Severity::Error,
    kinds: &["string", "concatenated_string"],
    triggers: &["b'", "b\"", "B'", "B\"", "br", "bR", "Br", "BR"],
    dialects: &["python2"],
}

fn check(node: Node) -> Option<Finding> {
    Str::cast(node).map_or_else(|| mixed(node), beyond_ascii)
}

fn mixed(node: Node) -> Option<Finding> {
    let (bytes, others): (Vec<Str>, Vec<Str>) = Str::all(node)?.into_iter().partition(|it| it.is_bytes());
    if bytes.is_empty() || others.is_empty() {
        return None;
    }
    let finding = Finding::new(node, "Python 3 cannot join bytes and text literals");
    let as_text = bytes.iter().fold(Fix::safe("Make every part text").required(), |fix, part| {
        let inert = escapes(*part)
            .into_iter()
            .filter(|(_, rest)| !part.is_raw() && rest.starts_with(['u', 'U', 'N']));
        let fix = fix.replace(part.prefix_span(), if part.is_raw() { "r" } else { "" });
        inert.fold(fix, |fix, (at, _)| fix.replace(Span::at(at), "\\"))
    });
    if others.iter().copied().any(is_text) {
        return Some(finding.fix(as_text));
    }
    let as_bytes = Fix::risky("Make every part bytes").required();
    let as_bytes = others.iter().fold(as_bytes, |fix, part| fix.insert_before(part.node, "b"));
    Some(finding.fixes([as_bytes, as_text.at_best(Grade::Speculative)]))
}

fn beyond_ascii(literal: Str) -> Option<Finding> {
    if !literal.is_bytes() || literal.body().is_ascii() {
        return None;
    }
    let finding = Finding::new(literal.node, "In Python 3, a bytes literal holds only ASCII");
    let (encoding, start) = (encoding(literal.node.file()), literal.body_span().start);
    let mut fix = Fix::safe("Escape the bytes").required();
    if literal.is_raw() {
        fix = cook(fix.replace(literal.prefix_span(), "b"), literal, &[]);
    }
    let backslashes = if literal.is_raw() { Vec::new() } else { escapes(literal) };
    for (at, character) in literal.body().char_indices().filter(|(_, it)| !it.is_ascii()) {
        let Some(bytes) = encode(character, &encoding) else {
            return Some(finding.advice("Write each byte as a `\\x` escape."));
        };
        let at = start + at as u32;
        let lone_backslash = if backslashes.iter().any(|(before, _)| before + 1 == at) { "\\" } else { "" };
        let escaped: Vec<String> = bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect();
        fix = fix.replace(
            Span::new(at, at + character.len_utf8() as u32),
            code![lone_backslash, escaped.concat()],
        );
    }
    Some(finding.fix(fix))
}

/// The name in the coding line, in lower case and without punctuation.
fn encoding(file: &File) -> String {
    let declared =
        file.text().lines().take(2).filter(|line| line.trim_start().starts_with('#')).find_map(|line| {
            let (_, rest) = line.split_once("coding:").or_else(|| line.split_once("coding="))?;
            rest.trim_start().split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)).next()
        });
    declared.unwrap_or("utf8").to_lowercase().replace(['-', '_'], "")
}

fn encode(character: char, encoding: &str) -> Option<Vec<u8>> {
    let byte = u8::try_from(character).ok();
    match encoding {
        _ if encoding.starts_with("utf8") => Some(character.to_string().into_bytes()),
        // These agree with Latin-1 on every character that they share with it.
        "latin1" | "latin" | "l1" | "iso88591" | "iso885915" | "latin9" | "cp1252" | "windows1252" => {
            Some(vec![byte?])
        }
        _ => None,
    }
}
