//! The backslashes in a string literal.

use recoat_sdk::prelude::*;
use recoat_sdk::python::Str;

/// Where each backslash is that is not itself escaped, and the text after it.
pub fn escapes(literal: Str) -> Vec<(u32, &'static str)> {
    let (body, start) = (literal.body(), literal.body_span().start);
    let mut found = Vec::new();
    let mut characters = body.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == '\\' && characters.next().is_some() {
            found.push((start + at as u32, &body[at + 1..]));
        }
    }
    found
}

/// Escapes the backslashes of a raw literal so that it can lose its `r`, except before the letters in `live`.
pub fn cook(fix: Fix, literal: Str, live: &[char]) -> Fix {
    let dead = escapes(literal).into_iter().filter(|(_, rest)| !rest.starts_with(live));
    dead.fold(fix, |fix, (at, rest)| {
        let added = match rest.chars().next() {
            Some('\n') if literal.quote.len() == 1 => "\\\\\\n",
            Some(next) if next == '\\' || literal.quote.starts_with(next) => "\\\\",
            _ => "\\",
        };
        fix.replace(Span::at(at), added)
    })
}

/// Whether Python 2 reads the literal as `unicode`.
pub fn is_text(literal: Str) -> bool {
    literal.is_unicode() || (!literal.is_bytes() && literal.node.file().has_future("unicode_literals"))
}
