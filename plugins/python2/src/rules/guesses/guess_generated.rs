use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str};

rule! {
    /// Guesses that a string is part of code that the project generates, and that it names something which is gone.
    ///
    /// A template engine builds Python line by line, so no one string is a whole program.
    ///
    /// ```python2
    /// def write_value(lines, expression):
    ///     lines.append("context.write(unicode(%s))" % expression)
    /// ```
    ///
    /// ```python
    /// def write_value(lines, expression):
    ///     lines.append("context.write(str(%s))" % expression)
    /// ```
    id: "guess-generated",
    risk: "The string may also be shown to people, or compared with.",
    kinds: &["string"],
    words: &["basestring", "except", "exec", "print", "iteritems", "iterkeys", "itervalues", "long", "unichr", "unicode", "xrange"],
    dialects: &["python2"],
    on_failure: true,
}

const RENAMED: [(&str, &str); 8] = [
    ("basestring", "str"),
    ("iteritems", "items"),
    ("iterkeys", "keys"),
    ("itervalues", "values"),
    ("long", "int"),
    ("unichr", "chr"),
    ("unicode", "str"),
    ("xrange", "range"),
];

fn check(node: Node) -> Option<Finding> {
    let is_prose = node.parent().is_some_and(|parent| parent.is("expression_statement"));
    let is_attribute = Call::of_argument(node).is_some_and(|(call, _)| call.callee.text().ends_with("attr"));
    let literal = Str::cast(node).filter(|_| !is_prose && !is_attribute)?;
    let (body, start) = (literal.body(), literal.body_span().start);
    let span = |at: usize, length: usize| Span::new(start + at as u32, start + (at + length) as u32);
    let rename = |(old, new): (&str, &str)| {
        let places: Vec<usize> =
            body.match_indices(old).map(|(at, _)| at).filter(|at| is_code(body, *at, old)).collect();
        let fix = Fix::speculative(format!("Generate `{new}`"))
            .symptoms(&[&format!("name '{old}' is not defined"), &format!("has no attribute '{old}'")]);
        (!places.is_empty())
            .then(|| places.iter().fold(fix, |fix, at| fix.replace(span(*at, old.len()), new)))
    };
    let handler = except_comma(body).map(|(at, length)| {
        let fix = Fix::speculative("Generate `except ... as`").replace(span(at, length), " as ");
        fix.symptoms(&["multiple exception types", "invalid syntax"])
    });
    let fixes: Vec<Fix> =
        RENAMED.into_iter().filter_map(rename).chain(handler).chain(statement(literal)).collect();
    (!fixes.is_empty()).then(|| Finding::new(node, "This may be part of generated code").fixes(fixes))
}

/// For a string that is one `exec` or `print` statement.
fn statement(literal: Str) -> Option<Fix> {
    let (body, span) = (literal.body(), literal.body_span());
    let code = body.trim_end_matches("\\n").trim();
    let (keyword, operands) =
        code.split_once(' ').filter(|(keyword, _)| matches!(*keyword, "exec" | "print"))?;
    if operands.starts_with(['(', '>'])
        || operands.ends_with(',')
        || operands.contains('\n')
        || operands.contains("\\n")
    {
        return None;
    }
    let operands = if keyword == "exec" { operands.replacen(" in ", ", ", 1) } else { operands.to_owned() };
    let start = span.start + body.find(code)? as u32;
    let fix = Fix::speculative(format!("Generate a call of `{keyword}`"))
        .symptoms(&[&format!("Missing parentheses in call to '{keyword}'")]);
    Some(fix.replace(Span::new(start, start + code.len() as u32), format!("{keyword}({operands})")))
}

/// Whether a word is called, closes a list of arguments, or is the whole string, as a filter's name is.
fn is_code(body: &str, at: usize, word: &str) -> bool {
    let (before, after) = (&body[..at], &body[at + word.len()..]);
    let starts_word = !before.ends_with(|letter: char| letter.is_alphanumeric() || letter == '_');
    starts_word && (after.starts_with(['(', ')']) || body == word)
}

/// The place and length of the comma and its blanks in `except Error, name:`.
fn except_comma(body: &str) -> Option<(usize, usize)> {
    let start = body.find("except ")?;
    let (classes, variable) = body[start..].split_once(':')?.0.rsplit_once(',')?;
    let name = variable.trim_start();
    let is_name = !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    is_name.then_some((start + classes.len(), 1 + variable.len() - name.len()))
}
