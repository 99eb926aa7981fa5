//! Decides whether `ast.literal_eval` reads a text as `eval` does. In doubt, it says no.

/// Python's own parser gives up at some depth too.
const MAX_DEPTH: u32 = 50;

pub fn is_literal(text: &str) -> bool {
    let mut reader =
        Reader { rest: text.trim_start_matches([' ', '\t']).trim_end_matches([' ', '\t', '\n']), depth: 0 };
    !reader.rest.is_empty() && reader.items("").is_some()
}

struct Reader<'a> {
    rest: &'a str,
    depth: u32,
}

impl Reader<'_> {
    fn skip_space(&mut self) {
        let in_brackets = self.depth > 0;
        self.rest = self.rest.trim_start_matches(|c| c == ' ' || c == '\t' || (c == '\n' && in_brackets));
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// Values between commas, up to a closing bracket or, for an empty `close`, the end.
    fn items(&mut self, close: &str) -> Option<()> {
        let closes = |reader: &mut Self| reader.eat(close) && (!close.is_empty() || reader.rest.is_empty());
        while !closes(self) {
            self.value()?;
            if close == "}" && self.eat(":") {
                self.value()?;
            }
            if !self.eat(",") {
                return closes(self).then_some(());
            }
        }
        Some(())
    }

    fn value(&mut self) -> Option<()> {
        for (open, close) in [("(", ")"), ("[", "]"), ("{", "}")] {
            if self.eat(open) {
                self.depth = Some(self.depth + 1).filter(|depth| *depth <= MAX_DEPTH)?;
                self.items(close)?;
                self.depth -= 1;
                return Some(());
            }
        }
        if self.string().is_some() {
            while self.string().is_some() {}
            return Some(());
        }
        if ["True", "False", "None"].iter().any(|word| self.eat(word)) {
            return Some(());
        }
        self.sign();
        let is_imaginary = self.number()?;
        // The only sum allowed is the spelling of a complex number.
        (!self.sign() || (!is_imaginary && self.number()?)).then_some(())
    }

    fn sign(&mut self) -> bool {
        self.eat("-") || self.eat("+")
    }

    /// Reads a number, and returns whether it is imaginary.
    fn number(&mut self) -> Option<bool> {
        self.skip_space();
        let rest = self.rest;
        let radix = [("0x", 16), ("0o", 8), ("0b", 2)]
            .into_iter()
            .find(|(prefix, _)| rest.get(..2).is_some_and(|start| start.eq_ignore_ascii_case(prefix)));
        let continues = |&(at, c): &(usize, char)| match c {
            '+' | '-' => radix.is_none() && rest[..at].ends_with(['e', 'E']),
            _ => c.is_ascii_alphanumeric() || c == '.' || c == '_',
        };
        let (token, after) = rest.split_at(rest.char_indices().take_while(continues).count());
        self.rest = after;
        let token =
            token.starts_with(|c: char| c.is_ascii_digit() || c == '.').then(|| token.replace('_', ""))?;
        if let Some((_, radix)) = radix {
            return (token.len() > 2 && token[2..].chars().all(|c| c.is_digit(radix))).then_some(false);
        }
        let real = token.strip_suffix(['j', 'J']).unwrap_or(&token);
        let is_old_octal = token.starts_with('0') && token.parse::<u128>().is_ok_and(|value| value > 0);
        (real.parse::<f64>().is_ok() && !is_old_octal).then_some(real.len() < token.len())
    }

    fn string(&mut self) -> Option<()> {
        self.skip_space();
        let quoted = self.rest.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let prefix = self.rest[..self.rest.len() - quoted.len()].to_ascii_lowercase();
        let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| quoted.starts_with(quote))?;
        let mut body =
            ["", "r", "u", "b", "br", "rb"].contains(&prefix.as_str()).then(|| &quoted[quote.len()..])?;
        while !body.starts_with(quote) {
            let mut chars = body.chars();
            if chars.next().filter(|c| *c != '\n' || quote.len() == 3)? == '\\' {
                chars.next();
            }
            body = chars.as_str();
        }
        self.rest = &body[quote.len()..];
        Some(())
    }
}
