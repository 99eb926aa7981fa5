//! The notation of `call`, `value`, `add` and `defaults`: code with placeholders that begin with `$`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    /// `${module}` or `${module:name}`. The module of a builtin, `${:name}`, is empty.
    Import {
        module: &'a str,
        name: Option<&'a str>,
    },
    /// `$0`, the first argument.
    Position(usize),
    /// `$name`, the argument for one of the row's `parameters`.
    Parameter(&'a str),
    /// `$self`, the object whose member is used.
    Receiver,
    /// `$*`, the arguments that no other placeholder takes.
    Rest,
}

pub fn parse(template: &str) -> Result<Vec<Piece<'_>>, String> {
    let (mut pieces, mut rest) = (Vec::new(), template);
    while let Some((text, after)) = rest.split_once('$') {
        pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
        let end = after.find(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let word = &after[..end.unwrap_or(after.len())];
        let (piece, length) = match after.chars().next() {
            Some('$') => (Piece::Text("$"), 1),
            Some('*') => (Piece::Rest, 1),
            Some('{') => {
                let (inside, _) = after[1..].split_once('}').ok_or("a `${` has no `}`")?;
                let (module, name) =
                    inside.split_once(':').map_or((inside, None), |(module, name)| (module, Some(name)));
                (Piece::Import { module, name }, inside.len() + 2)
            }
            _ if word.is_empty() => return Err("a `$` begins no placeholder; write `$$` for the sign".into()),
            _ if word == "self" => (Piece::Receiver, word.len()),
            _ => (word.parse().map_or(Piece::Parameter(word), Piece::Position), word.len()),
        };
        pieces.push(piece);
        rest = &after[length..];
    }
    pieces.extend((!rest.is_empty()).then_some(Piece::Text(rest)));
    Ok(pieces)
}

/// The code as a person would read it in a message.
pub fn describe(template: &str) -> String {
    let shown = |piece: Piece| match piece {
        Piece::Text(text) | Piece::Parameter(text) => text.to_owned(),
        Piece::Import { module, name } => name.unwrap_or(module).to_owned(),
        Piece::Position(index) => ('a'..='z').nth(index).unwrap_or('_').to_string(),
        Piece::Receiver => "x".to_owned(),
        Piece::Rest => "...".to_owned(),
    };
    parse(template).unwrap_or_default().into_iter().map(shown).collect()
}

/// The code that lies outside all brackets and strings, with `x` for each placeholder. Its operators decide
/// whether the whole needs parentheses.
pub fn outline(template: &str) -> Result<String, String> {
    let plain = |piece| if let Piece::Text(text) = piece { text } else { "x" };
    let code: String = parse(template)?.into_iter().map(plain).collect();
    let (mut outline, mut closers, mut letters) = (String::new(), Vec::new(), code.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '"' | '\'' | '`' => loop {
                match letters.next().ok_or("a string has no end")? {
                    '\\' => _ = letters.next(),
                    next if next == letter => break,
                    _ => {}
                }
            },
            '(' => closers.push(')'),
            '[' => closers.push(']'),
            '{' => closers.push('}'),
            ')' | ']' | '}' if closers.pop() != Some(letter) => {
                return Err(format!("a `{letter}` closes nothing"));
            }
            ')' | ']' | '}' => {}
            _ => outline.extend(closers.is_empty().then_some(letter)),
        }
    }
    closers.last().map_or(Ok(outline), |closer| Err(format!("a `{closer}` is missing")))
}

/// The name that a row's `define` gives its function or class. Its docstring lets a later run recognise it.
pub fn defined_name(definition: &str) -> Option<&str> {
    let mut lines = definition.lines();
    let header = lines.next()?;
    let (name, _) = header.strip_prefix("def ").or(header.strip_prefix("class "))?.split_once(['(', ':'])?;
    let is_word = !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    (is_word && lines.next()?.starts_with("    \"\"\"")).then_some(name)
}
