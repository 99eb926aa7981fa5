//! String literals.

use crate::{Node, Span};

/// One string literal, not a run of adjacent ones.
#[derive(Clone, Copy)]
pub struct Str {
    pub node: Node,
    /// The letters before the quote, as written.
    pub prefix: &'static str,
    /// One quote character, or three.
    pub quote: &'static str,
}

impl Str {
    pub fn cast(node: Node) -> Option<Self> {
        let opening = node.of_kind("string")?.child("string_start")?.text();
        let (prefix, quote) = opening.split_at(opening.find(['"', '\''])?);
        (node.text().len() >= opening.len() + quote.len()).then_some(Self { node, prefix, quote })
    }

    /// The literals that make up an expression, through parentheses and adjacency.
    pub fn all(node: Node) -> Option<Vec<Self>> {
        let node = node.unwrapped();
        if node.is("concatenated_string") {
            node.parts().map(Self::cast).collect()
        } else {
            Some(vec![Self::cast(node)?])
        }
    }

    pub fn prefix_span(self) -> Span {
        Span::new(self.node.start(), self.node.start() + self.prefix.len() as u32)
    }

    pub fn body_span(self) -> Span {
        let quote = self.quote.len() as u32;
        Span::new(self.prefix_span().end + quote, self.node.end() - quote)
    }

    /// What stands between the quotes, with escapes as written.
    pub fn body(self) -> &'static str {
        self.node.file().slice(self.body_span())
    }

    pub fn is_raw(self) -> bool {
        self.prefix.contains(['r', 'R'])
    }

    pub fn is_bytes(self) -> bool {
        self.prefix.contains(['b', 'B'])
    }

    /// Whether it has Python 2's `u` prefix.
    pub fn is_unicode(self) -> bool {
        self.prefix.contains(['u', 'U'])
    }

    /// Whether it is an f-string or a template string.
    pub fn is_formatted(self) -> bool {
        self.prefix.contains(['f', 'F', 't', 'T'])
    }

    /// The text that it stands for. `None` for an f-string or a `\N{...}` escape.
    pub fn value(self) -> Option<String> {
        if self.is_raw() || self.is_formatted() {
            return (!self.is_formatted()).then(|| self.body().to_owned());
        }
        let (mut value, mut rest) = (String::new(), self.body());
        while let Some((plain, escape)) = rest.split_once('\\') {
            value.push_str(plain);
            let letter = escape.chars().next()?;
            let (digits, radix) = match letter {
                'x' => (escape.get(1..3)?, 16),
                'u' if !self.is_bytes() => (escape.get(1..5)?, 16),
                'U' if !self.is_bytes() => (escape.get(1..9)?, 16),
                'N' if !self.is_bytes() => return None,
                '0'..='7' => {
                    (&escape[..escape.bytes().take(3).take_while(|it| (b'0'..=b'7').contains(it)).count()], 8)
                }
                _ => {
                    match "ntrabfv\\'\"".find(letter) {
                        Some(index) => value.extend("\n\t\r\x07\x08\x0c\x0b\\'\"".chars().nth(index)),
                        None if letter == '\n' => {}
                        None => value.extend(['\\', letter]),
                    }
                    rest = &escape[letter.len_utf8()..];
                    continue;
                }
            };
            value.push(char::from_u32(u32::from_str_radix(digits, radix).ok()?)?);
            rest = &escape[digits.len() + usize::from(radix == 16)..];
        }
        Some(value + rest)
    }
}
