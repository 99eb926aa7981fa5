//! Splits a literal into text and `%` placeholders, as it is written in the source.

use recoat_sdk::python::Str;

#[derive(Clone, Copy)]
pub struct Placeholder {
    pub key: Option<&'static str>,
    pub flags: &'static str,
    /// Digits, or nothing.
    pub width: &'static str,
    pub precision: Option<u32>,
    pub conversion: char,
}

enum Piece {
    /// Source text that reads the same in an f-string.
    Text(&'static str),
    Brace(&'static str),
    Placeholder(Placeholder),
}

pub struct Template {
    pub literal: Str,
    pieces: Vec<Piece>,
}

impl Template {
    /// `None` if the literal is no complete format, takes a width from an operand, or hides a `%` in an escape.
    pub fn parse(literal: Str) -> Option<Self> {
        let (mut pieces, mut rest) = (Vec::new(), literal.body());
        while let Some(at) = rest.find(['%', '{', '}', '\\']) {
            pieces.push(Piece::Text(&rest[..at]));
            rest = &rest[at..];
            let (piece, length) = match rest.as_bytes() {
                [b'%', b'%', ..] => (Piece::Text("%"), 2),
                [b'%', ..] => {
                    let (placeholder, after) = placeholder(&rest[1..])?;
                    (Piece::Placeholder(placeholder), rest.len() - after.len())
                }
                [b'{' | b'}', ..] => (Piece::Brace(&rest[..1]), 1),
                _ if literal.is_raw() => (Piece::Text("\\"), 1),
                // A backslash that escapes nothing must not seem to escape a brace.
                [_, b'%' | b'{' | b'}', ..] => (Piece::Text("\\\\"), 1),
                _ => {
                    let length = escape_length(rest)?;
                    (Piece::Text(&rest[..length]), length)
                }
            };
            pieces.push(piece);
            rest = &rest[length..];
        }
        pieces.push(Piece::Text(rest));
        Some(Self { literal, pieces })
    }

    pub fn placeholders(&self) -> impl Iterator<Item = Placeholder> {
        self.pieces
            .iter()
            .filter_map(|piece| if let Piece::Placeholder(it) = piece { Some(*it) } else { None })
    }

    /// The literal with the next of `fields` for each placeholder. Without any, it stays a plain literal.
    pub fn render<'a>(&self, fields: &mut impl Iterator<Item = &'a str>) -> String {
        let is_formatted = self.placeholders().next().is_some();
        let mut text = self.literal.prefix.to_owned();
        if is_formatted {
            text = text.replace(['u', 'U'], "") + "f";
        }
        text.push_str(self.literal.quote);
        for piece in &self.pieces {
            match piece {
                Piece::Text(plain) => text.push_str(plain),
                Piece::Brace(brace) => text.push_str(&brace.repeat(1 + usize::from(is_formatted))),
                Piece::Placeholder(_) => text.extend(fields.next()),
            }
        }
        text + self.literal.quote
    }
}

/// How much of the escape that `text` starts with must be kept in one piece. `None` if it stands for `%`.
fn escape_length(text: &str) -> Option<usize> {
    const PERCENT: [&str; 5] = ["\\x25", "\\45", "\\045", "\\u0025", "\\U00000025"];
    if text.starts_with("\\N{") {
        let length = text.find('}')? + 1;
        return (!text[..length].eq_ignore_ascii_case("\\N{PERCENT SIGN}")).then_some(length);
    }
    let length = 1 + text[1..].chars().next()?.len_utf8();
    (!PERCENT.iter().any(|escape| text.starts_with(escape))).then_some(length)
}

/// Reads what follows a `%`, and returns the rest of the text too.
fn placeholder(mut rest: &'static str) -> Option<(Placeholder, &'static str)> {
    let mut key = None;
    if let Some(keyed) = rest.strip_prefix('(') {
        let (name, after) = keyed.split_once(')').filter(|(name, _)| !name.contains(['(', '\\', '\n']))?;
        (key, rest) = (Some(name), after);
    }
    let mut take = |letters: &str| {
        let (taken, after) = rest.split_at(rest.find(|it| !letters.contains(it)).unwrap_or(rest.len()));
        rest = after;
        taken
    };
    let (flags, width) = (take("-+ #0"), take("0123456789"));
    let precision = match (take("."), take("0123456789")) {
        ("", _) => None,
        (".", "") => Some(0),
        (".", digits) => Some(digits.parse().ok()?),
        _ => return None,
    };
    // One of C's length modifiers is allowed, and ignored.
    let mut letters = rest.strip_prefix(['h', 'l', 'L']).unwrap_or(rest).chars();
    let conversion = letters.next().filter(|it| "sradiuoxXeEfFgGc".contains(*it))?;
    Some((Placeholder { key, flags, width, precision, conversion }, letters.as_str()))
}
