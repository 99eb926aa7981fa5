//! Whether an expression is text or bytes in Python 3, and the edits that turn one into the other.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method, Precedence, Str, Type};

use super::boundaries::{Boundary, names_text_codec};
use super::files::Opening;
use super::numbers::operation;
use crate::seen::{STRINGS, Seen};

pub const LATIN_1: &str = "latin-1";
pub const UTF_8: &str = "utf-8";

/// The methods whose result has the type of their receiver.
pub const KEEPING: [&str; 12] = [
    "join",
    "ljust",
    "lower",
    "lstrip",
    "replace",
    "rjust",
    "rstrip",
    "strip",
    "translate",
    "upper",
    "zfill",
    "center",
];
pub const READING: [&str; 3] = ["read", "readline", "getvalue"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// Made by the library, where Python 2 gave a native string.
    Raw,
    /// Encoded, marked as bytes or read from a binary stream, on purpose.
    Encoded,
    /// Not a string at all.
    Other,
}

impl Kind {
    pub fn of(node: Node) -> Option<Self> {
        infer(node, 6).or_else(|| Self::seen(node))
    }

    /// A `str` of Python 2 may have become either kind, so only other classes settle it.
    fn seen(node: Node) -> Option<Self> {
        let seen = Seen::of(node)?;
        if seen.is_always(&["unicode"]) {
            return Some(Self::Text);
        }
        let is_other = seen.is_builtin() && !seen.is_sometimes(STRINGS) && !seen.is_sometimes(&["NoneType"]);
        is_other.then_some(Self::Other)
    }
}

pub fn is_bytes(node: Node) -> bool {
    matches!(Kind::of(node), Some(Kind::Raw | Kind::Encoded))
}

/// Whether nothing in the file shows it to be anything but text.
pub fn may_be_text(node: Node) -> bool {
    matches!(Kind::of(node), None | Some(Kind::Text))
}

/// Whether nothing in the file shows it to be anything but bytes.
pub fn may_be_bytes(node: Node) -> bool {
    !matches!(Kind::of(node), Some(Kind::Text | Kind::Other))
}

fn infer(node: Node, fuel: u32) -> Option<Kind> {
    let (node, fuel) = (node.unwrapped(), fuel.checked_sub(1)?);
    let string = |node: Node| infer(node, fuel).filter(|it| *it != Kind::Other);
    if let Some(boundary) = Boundary::cast(node).filter(|it| it.gives_bytes) {
        return Some(if boundary.is_wire() { Kind::Raw } else { Kind::Encoded });
    }
    let found = match (Method::cast(node), operation(node)) {
        (Some(method), _) => match method.name.text() {
            "encode" if names_text_codec(method.call) => Some(Kind::Encoded),
            "decode" if names_text_codec(method.call) => Some(Kind::Text),
            "hexdigest" | "hex" => Some(Kind::Text),
            name if KEEPING.contains(&name) => string(method.receiver),
            name if READING.contains(&name) => stream(method.receiver),
            _ => None,
        },
        (_, Some((left, "+" | "*" | "%", _))) => string(left),
        _ if is_byte_order_mark(node) => Some(Kind::Encoded),
        _ if is_slice(node) => string(node.field("value")?),
        _ => node.of_kind("identifier").and_then(|it| it.binding()?.value()).and_then(string),
    };
    found.or_else(|| match Type::of(node)? {
        Type::Str => Some(Kind::Text),
        Type::Bytes => Some(Kind::Encoded),
        _ => Some(Kind::Other),
    })
}

fn is_byte_order_mark(node: Node) -> bool {
    node.text().contains("BOM") && node.qualified().is_some_and(|name| name.starts_with("codecs.BOM"))
}

/// What a stream holds, if the file shows where it was made.
pub fn stream(node: Node) -> Option<Kind> {
    let made = match node.of_kind("identifier").and_then(Node::binding).map(|it| &it.definitions[..]) {
        Some([only]) if only.kind == "with" => only.node.enclosing("as_pattern")?.parts().next()?,
        Some([only]) if only.kind == "assignment" => only.value?,
        _ => node,
    };
    match (Opening::cast(made), Call::cast(made)?.callee.qualified().as_deref()) {
        (Some(opening), _) => Some(if opening.is_binary() { Kind::Encoded } else { Kind::Text }),
        (_, Some("io.BytesIO")) => Some(Kind::Encoded),
        (_, Some("io.StringIO")) => Some(Kind::Text),
        _ => None,
    }
}

pub fn is_slice(node: Node) -> bool {
    node.is("subscript") && node.field("subscript").is_some_and(|it| it.is("slice"))
}

/// Whether evaluating it twice is as good as once, and reads well.
pub fn is_plain(node: Node) -> bool {
    node.subtree().all(|it| matches!(it.kind(), "identifier" | "attribute" | "."))
}

/// The parts of a literal that was a Python 2 `str` and means the same bytes with a `b` before it.
pub fn native_literal(node: Node) -> Option<Vec<Str>> {
    let is_native = |it: &Str| matches!(it.prefix, "" | "r" | "R") && it.body().is_ascii();
    Str::all(node).filter(|all| all.iter().all(is_native) && !node.file().has_future("unicode_literals"))
}

pub fn mark_as_bytes(fix: Fix, literals: &[Str]) -> Fix {
    // Two insertions could both land, whereas two replacements exclude each other.
    literals.iter().fold(fix, |fix, literal| {
        let opening = Span::new(literal.node.start(), literal.body_span().start);
        fix.replace(opening, format!("b{}{}", literal.prefix, literal.quote))
    })
}

/// Puts `suffix`, such as a method call, after an expression.
pub fn append(fix: Fix, node: Node, suffix: &str) -> Fix {
    if Precedence::of(node) < Precedence::Atom {
        fix.wrap(node, "(", format!("){suffix}"))
    } else {
        // Two guesses that convert the same value must exclude each other, which insertions would not.
        let last = node.subtree().next_back().unwrap_or(node);
        fix.replace(last, code![last, suffix])
    }
}

/// A string in the quotes that the file prefers.
pub fn quoted(near: Node, text: &str) -> String {
    let mut literals = near.file().root().subtree().filter_map(Str::cast).filter(|it| it.quote.len() == 1);
    let quote = literals.next().map_or("\"", |it| it.quote);
    format!("{quote}{text}{quote}")
}

/// The text of a call of `encode` or `decode`.
pub fn conversion(near: Node, method: &str, encoding: &str) -> String {
    format!(".{method}({})", quoted(near, encoding))
}

pub fn encode(fix: Fix, node: Node, encoding: &str) -> Fix {
    match native_literal(node) {
        Some(literals) => mark_as_bytes(fix, &literals),
        None => append(fix, node, &conversion(node, "encode", encoding)),
    }
}

pub fn decode(fix: Fix, node: Node, encoding: &str) -> Fix {
    append(fix, node, &conversion(node, "decode", encoding))
}

/// Makes `node` the first branch of `node if isinstance(subject, class) else otherwise`.
pub fn only_if(fix: Fix, node: Node, subject: Node, class: &str, otherwise: Code) -> Fix {
    let test = code![" if ", builtin("isinstance"), "(", subject, ", ", builtin(class), ") else ", otherwise];
    if Precedence::Conditional.needs_parentheses_at(node) {
        fix.wrap(node, "(", code![test, ")"])
    } else {
        fix.insert_after(node, test)
    }
}

/// Both encodings, the likelier first: Latin-1 where the file handles binary data.
pub fn encodings(near: Node) -> [&'static str; 2] {
    let signs = ["struct", "binascii", "\\x0", "\\0", "ord(", "digest()"];
    if signs.iter().any(|sign| near.file().text().contains(sign)) {
        [LATIN_1, UTF_8]
    } else {
        [UTF_8, LATIN_1]
    }
}
