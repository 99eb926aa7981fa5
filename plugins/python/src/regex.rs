//! Reads string literals as regular expressions.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str};

/// One character of a pattern, or one escape.
#[derive(Clone, Copy)]
pub struct Token {
    pub span: Span,
    /// For an escape, what follows the backslash.
    pub letter: char,
    pub is_escape: bool,
    pub is_in_class: bool,
}

/// The characters of a literal's value, with a stand-in for those that Python's own escapes make.
fn characters(literal: Str) -> Vec<(Span, char)> {
    let start = literal.body_span().start;
    let mut source = literal.body().char_indices().peekable();
    let mut found = Vec::new();
    while let Some((at, letter)) = source.next() {
        let is_python_escape = |(_, next): &(usize, char)| {
            letter == '\\' && !literal.is_raw() && "\\'\"\nabfnrtvxuUN01234567".contains(*next)
        };
        let (width, letter) = match source.next_if(is_python_escape) {
            Some((_, '\\')) => (2, '\\'),
            Some(_) => (2, '\0'),
            None => (letter.len_utf8(), letter),
        };
        found.push((Span::new(start + at as u32, start + (at + width) as u32), letter));
    }
    found
}

/// The tokens of literals that are joined into one pattern.
pub fn tokens(literals: &[Str]) -> Vec<Token> {
    let mut source = literals.iter().flat_map(|it| characters(*it));
    let mut found: Vec<Token> = Vec::new();
    // How many members the open class has. A `]` that comes first is one.
    let mut members: Option<u32> = None;
    while let Some((span, letter)) = source.next() {
        let escaped = if letter == '\\' { source.next() } else { None };
        let (end, letter) = escaped.map_or((span.end, letter), |(next, letter)| (next.end, letter));
        let is_escape = escaped.is_some();
        found.push(Token {
            span: Span::new(span.start, end),
            letter,
            is_escape,
            is_in_class: members.is_some(),
        });
        members = match (members, if is_escape { '\0' } else { letter }) {
            (None, '[') | (Some(0), '^') => Some(0),
            (None, _) | (Some(1..), ']') => None,
            (Some(count), _) => Some(count + 1),
        };
    }
    found
}

/// The groups such as `(?im)` that lie within one literal.
pub fn flag_groups(literals: &[Str]) -> Vec<Span> {
    let openings =
        tokens(literals).into_iter().filter(|it| it.letter == '(' && !it.is_escape && !it.is_in_class);
    let group = |opening: Token| {
        let file = literals[0].node.file();
        let rest = file.text()[opening.span.end as usize..].strip_prefix('?')?;
        let count = rest.bytes().take_while(|it| b"aiLmsux".contains(it)).count();
        (count > 0 && rest[count..].starts_with(')'))
            .then(|| Span::new(opening.span.start, opening.span.end + count as u32 + 2))
    };
    openings.filter_map(group).collect()
}

/// The escapes that mean nothing to `re`, in a pattern or in the template of a replacement: unknown letters, and octal
/// numbers above `\377`, whose span takes in all three digits.
pub fn bad_escapes(literals: &[Str], is_template: bool) -> Vec<Token> {
    let after = |token: &Token| &literals[0].node.file().text()[token.span.end as usize..];
    let wide_octal = |token: Token| {
        let digits = after(&token).bytes().take(2).filter(|digit| matches!(digit, b'0'..=b'7'));
        (matches!(token.letter, '4'..='7') && digits.count() == 2)
            .then(|| Token { span: Span::new(token.span.start, token.span.end + 2), ..token })
    };
    let is_bad = |token: &Token| {
        let rest = after(token);
        let has_digits =
            |count: usize| rest.bytes().take(count).filter(u8::is_ascii_hexdigit).count() == count;
        let is_text = !literals[0].is_bytes();
        match token.letter {
            'a' | 'b' | 'f' | 'n' | 'r' | 't' | 'v' => false,
            letter if is_template => letter != 'g',
            'd' | 'D' | 's' | 'S' | 'w' | 'W' | 'x' => false,
            'A' | 'B' | 'Z' => token.is_in_class,
            'u' => !(is_text && (has_digits(4) || rest.starts_with(['%', '{']))),
            'U' => !(is_text && (has_digits(8) || rest.starts_with(['%', '{']))),
            'N' => !(is_text && rest.starts_with('{')),
            _ => true,
        }
    };
    tokens(literals)
        .into_iter()
        .filter(|token| token.is_escape)
        .filter_map(|token| match token.letter.is_ascii_alphabetic() {
            true => Some(token).filter(is_bad),
            false => wide_octal(token),
        })
        .collect()
}

/// The name of the function of `re` that is called, if it takes a pattern.
pub fn function(call: Call) -> Option<&'static str> {
    const FUNCTIONS: [&str; 9] =
        ["compile", "findall", "finditer", "fullmatch", "match", "search", "split", "sub", "subn"];
    // A plain name may be an alias, whereas an attribute is spelled as `re` spells it.
    let may_be = |name: &&str| call.callee.field("attribute").is_none_or(|written| written.text() == *name);
    let meanings = FUNCTIONS.iter().any(may_be).then(|| call.callee.meanings())?;
    FUNCTIONS
        .into_iter()
        .find(|name| meanings.iter().any(|meaning| meaning.strip_prefix("re.") == Some(name)))
}

/// The literals of an expression or of a variable's one value, or those of the template that it formats.
pub fn literals(node: Node) -> Option<Vec<Str>> {
    let node = node.of_kind("identifier").and_then(|it| it.binding()?.value()).unwrap_or(node).unwrapped();
    let template = node.child("%").and_then(|_| node.field("left"));
    Str::all(template.unwrap_or(node)).filter(|all| all.iter().all(|it| !it.is_formatted()))
}

/// The call of `re.compile` that made this object.
pub fn compilation(object: Node) -> Option<Call> {
    let value = object.of_kind("identifier").and_then(|it| it.binding()?.value()).unwrap_or(object);
    Call::cast(value).filter(|call| function(*call) == Some("compile"))
}
