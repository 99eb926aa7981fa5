//! What the source shows of a string that is built at run time.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Method, Str};

/// Stands for a part that is not known. It is a literal wherever one could be: alone, inside
/// brackets or quotes, or after `0x`.
const HOLE: &str = "0";

pub struct Template {
    pub text: String,
    /// Whether `text` is the whole string, with no holes.
    pub is_exact: bool,
}

impl Template {
    pub fn of(node: Node) -> Self {
        read(node, 8).unwrap_or_else(|| Self::partial(HOLE.to_owned()))
    }

    fn partial(text: String) -> Self {
        Self { text, is_exact: false }
    }

    fn then(self, more: Self) -> Self {
        Self { text: self.text + &more.text, is_exact: self.is_exact && more.is_exact }
    }
}

fn read(node: Node, fuel: u32) -> Option<Template> {
    let (node, fuel) = (node.unwrapped(), fuel.checked_sub(1)?);
    if let Some(strings) = Str::all(node) {
        let of_string = |string: Str| match string.value() {
            Some(text) => Template { text, is_exact: true },
            None => Template::partial(without_fields(string.body())),
        };
        return strings.into_iter().map(of_string).reduce(Template::then);
    }
    if let Some(method) = Method::cast(node).filter(|method| method.name.text() == "format") {
        return Some(Template::partial(without_fields(&read(method.receiver, fuel)?.text)));
    }
    if node.is("identifier") {
        return read(node.binding()?.value()?, fuel);
    }
    let side = |name: &str| read(node.field(name)?, fuel);
    let or_hole = |side: Option<Template>| side.unwrap_or_else(|| Template::partial(HOLE.to_owned()));
    match node.of_kind("binary_operator")?.field("operator")?.text() {
        "+" => Some(or_hole(side("left")).then(or_hole(side("right")))),
        "%" => Some(Template::partial(without_conversions(&side("left")?.text))),
        _ => None,
    }
}

/// Puts a hole for each `{...}`.
fn without_fields(format: &str) -> String {
    let (mut text, mut depth) = (String::new(), 0_u32);
    let mut chars = format.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '{' | '}' if depth == 0 && chars.next_if_eq(&c).is_some() => text.push(c),
            '{' => depth += 1,
            '}' if depth > 1 => depth -= 1,
            '}' => {
                depth = 0;
                text.push_str(HOLE);
            }
            _ if depth == 0 => text.push(c),
            _ => {}
        }
    }
    text
}

/// Puts a hole for each `%s` and its like.
fn without_conversions(format: &str) -> String {
    let (mut text, mut rest) = (String::new(), format);
    while let Some((plain, conversion)) = rest.split_once('%') {
        let after_key = conversion.strip_prefix('(').and_then(|key| key.split_once(')'));
        let flags = after_key.map_or(conversion, |(_, flags)| flags);
        let mut chars =
            flags.trim_start_matches(|c: char| c.is_ascii_digit() || "#-+ .*".contains(c)).chars();
        text.extend([plain, if chars.next() == Some('%') { "%" } else { HOLE }]);
        rest = chars.as_str();
    }
    text + rest
}
