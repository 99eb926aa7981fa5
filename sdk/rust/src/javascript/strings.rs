//! Reads and writes string literals.

use crate::Node;

/// The value of a string, or of a template with nothing substituted. `None` for any other node, and for
/// the rare escapes that are not read here.
pub fn string_value(node: Node) -> Option<String> {
    let node = Some(super::inner(node)).filter(|node| node.is("string") || node.is("template_string"))?;
    let piece = |part: Node| match (part.kind(), part.text()) {
        ("string_fragment", text) => Some(text.to_owned()),
        ("escape_sequence", "\\n") => Some("\n".into()),
        ("escape_sequence", "\\t") => Some("\t".into()),
        ("escape_sequence", "\\r") => Some("\r".into()),
        ("escape_sequence", text) if text.starts_with("\\u") || text.starts_with("\\x") => {
            char::from_u32(u32::from_str_radix(text[2..].trim_matches(['{', '}']), 16).ok()?)
                .map(String::from)
        }
        ("escape_sequence", text) => {
            text.get(1..).filter(|it| it.chars().all(|c| c.is_ascii_punctuation())).map(Into::into)
        }
        _ => None,
    };
    node.parts().map(piece).collect()
}

/// A literal for `value`, in the quotes of the string `like` unless the other kind saves an escape.
pub fn quoted(value: &str, like: Node) -> String {
    let (usual, other) = if like.text().starts_with('\'') { ('\'', '"') } else { ('"', '\'') };
    let quote = if value.contains(usual) && !value.contains(other) { other } else { usual };
    let escaped = |c: char| match c {
        '\n' => "\\n".to_owned(),
        '\t' => "\\t".to_owned(),
        _ if c == quote || c == '\\' => format!("\\{c}"),
        _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("{quote}{}{quote}", value.chars().map(escaped).collect::<String>())
}
