//! Turns a template into edits. Arguments stay where they are if they can, so that fixes inside them need not wait.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Precedence, operand};
use recoat_table::Change;
pub use recoat_table::template::describe;
use recoat_table::template::{Piece, outline, parse};

use crate::syntax::{self, Keyword};

/// What the placeholders of a template stand for at one place.
#[derive(Default)]
pub(crate) struct Values<'a> {
    pub change: Option<&'a Change>,
    pub receiver: Option<Node>,
    pub arguments: &'a [Node],
}

enum Part {
    New(Code),
    /// Text that the file already has.
    Kept(Span),
}

/// A risky, required fix that puts a template in the place of a node. `None` if that would lose a comment.
pub fn rewrite(template: &str, arguments: &[Node], at: Node) -> Option<Fix> {
    let fix = Fix::risky(format!("Use `{}`", describe(template))).required();
    apply(fix, template, &Values { arguments, ..Values::default() }, at)
}

/// The code of a template that uses no arguments.
pub fn expand(template: &str) -> Code {
    parse(template).unwrap_or_default().into_iter().filter_map(fixed).fold(Code::default(), Code::then)
}

/// The code of a piece that is the same everywhere.
fn fixed(piece: Piece) -> Option<Code> {
    Some(match piece {
        Piece::Text(text) => text.into(),
        Piece::Import { module: "", name } => builtin(name?).into(),
        Piece::Import { module, name } => {
            name.into_iter().fold(import(module), |import, name| import.name(name)).into()
        }
        _ => return None,
    })
}

/// `None` unless the template takes exactly these arguments, and the result keeps every comment.
pub(crate) fn apply(mut fix: Fix, template: &str, values: &Values, at: Node) -> Option<Fix> {
    let mut parts = values.parts(&parse(template).ok()?)?;
    if let Some(opening) = opening(template, at) {
        parts.insert(0, Part::New(opening));
        parts.push(Part::New(")".into()));
    }
    let kept: Vec<Span> = parts
        .iter()
        .filter_map(|part| if let Part::Kept(span) = part { Some(*span) } else { None })
        .collect();
    let is_kept = |node: Node| kept.iter().any(|span| span.start <= node.start() && node.end() <= span.end);
    if !at.subtree().filter(|node| node.is("comment")).all(is_kept) {
        return None;
    }
    let (mut start, mut code) = (at.start(), Code::default());
    for part in parts {
        match part {
            Part::New(new) => code = code.then(new),
            Part::Kept(span) if span.start < start => code = code.then(at.file().slice(span)),
            Part::Kept(span) => {
                fix = fix.replace(Span::new(start, span.start), std::mem::take(&mut code));
                start = span.end;
            }
        }
    }
    Some(fix.replace(Span::new(start, at.end()), code))
}

impl Values<'_> {
    fn position_of(&self, name: &str) -> Option<usize> {
        self.change?.parameters.iter().take_while(|known| *known != "*").position(|known| known == name)
    }

    /// The argument for a parameter, whether it is given by position or by keyword.
    fn argument(&self, position: Option<usize>, name: Option<&str>) -> Option<Node> {
        let mut positional = self.arguments.iter().copied().take_while(|node| syntax::is_positional(*node));
        let mut keywords = self.arguments.iter().copied().filter_map(Keyword::cast);
        let by_keyword = || keywords.find(|keyword| Some(keyword.name) == name).map(|keyword| keyword.node);
        position.and_then(|position| positional.nth(position)).or_else(by_keyword)
    }

    fn named_by(&self, piece: Piece) -> Option<Node> {
        match piece {
            Piece::Position(position) => {
                let name = self.change.and_then(|change| change.parameters.get(position));
                self.argument(Some(position), name.map(String::as_str))
            }
            Piece::Parameter(name) => self.argument(self.position_of(name), Some(name)),
            Piece::Receiver => self.receiver,
            _ => None,
        }
    }

    fn parts(&self, pieces: &[Piece]) -> Option<Vec<Part>> {
        let named: Vec<Node> = pieces.iter().filter_map(|piece| self.named_by(*piece)).collect();
        let dropped = self.change.iter().flat_map(|change| &change.drop);
        let dropped: Vec<Node> = dropped.filter_map(|name| self.named_by(Piece::Parameter(name))).collect();
        let mut rest = self.arguments.to_vec();
        rest.retain(|argument| !named.contains(argument) && !dropped.contains(argument));
        // What is written twice is evaluated twice.
        let is_repeated = |node: &Node| named.iter().filter(|other| *other == node).count() > 1;
        let has_effect = |node: &Node| node.subtree().any(|inner| syntax::Call::cast(inner).is_some());
        if (!rest.is_empty() && !pieces.contains(&Piece::Rest))
            || named.iter().any(|node| is_repeated(node) && has_effect(node))
        {
            return None;
        }
        let text_at = |index: Option<usize>| match pieces.get(index?)? {
            Piece::Text(text) => Some(*text),
            _ => None,
        };
        let (mut parts, mut skips_comma) = (Vec::new(), false);
        for (index, piece) in pieces.iter().enumerate() {
            let (before, after) = (text_at(index.checked_sub(1)), text_at(Some(index + 1)));
            match *piece {
                // An empty `$*` takes one of the commas beside it along.
                Piece::Text(mut text) => {
                    if std::mem::take(&mut skips_comma) {
                        text = text.strip_prefix(',').map_or(text, str::trim_start);
                    }
                    if rest.is_empty() && pieces.get(index + 1) == Some(&Piece::Rest) {
                        let shorter = text.trim_end().strip_suffix(',');
                        (skips_comma, text) = (shorter.is_none(), shorter.unwrap_or(text));
                    }
                    parts.push(Part::New(text.into()));
                }
                Piece::Import { .. } => parts.extend(fixed(*piece).map(Part::New)),
                Piece::Rest => self.push_rest(&mut parts, &rest),
                _ => {
                    let node = self.named_by(*piece)?;
                    let value = Keyword::cast(node).map_or(node, |keyword| keyword.value);
                    push_value(&mut parts, value, before.unwrap_or_default(), after.unwrap_or_default());
                }
            }
        }
        Some(parts)
    }

    fn push_rest(&self, parts: &mut Vec<Part>, rest: &[Node]) {
        for (index, argument) in rest.iter().enumerate() {
            parts.extend((index > 0).then(|| Part::New(", ".into())));
            let renamed = Keyword::cast(*argument).and_then(|keyword| {
                let (_, new) = self.change?.keywords.iter().find(|(old, _)| old == keyword.name)?;
                Some((new, keyword.name_span.end))
            });
            parts.extend(renamed.map(|(new, _)| Part::New(new.as_str().into())));
            parts.push(Part::Kept(Span::new(
                renamed.map_or(argument.start(), |(_, end)| end),
                argument.end(),
            )));
        }
    }
}

/// Adds an expression, in parentheses if the template's text around it would otherwise bind a part of it.
fn push_value(parts: &mut Vec<Part>, value: Node, before: &str, after: &str) {
    let is_delimited = before.trim_end().ends_with(['(', '[', ',', ':']) || before.ends_with('=');
    let is_delimited = is_delimited && after.trim_start().starts_with([')', ']', '}', ',', ':']);
    let is_atom = if is_python(value) {
        operand(value, Precedence::Atom).len() == value.text().len()
    } else {
        let kind = value.kind();
        matches!(
            kind,
            "call_expression" | "member_expression" | "subscript_expression" | "parenthesized_expression"
        ) || !(kind.ends_with("expression") || matches!(kind, "arrow_function" | "number" | "object"))
    };
    if value.is("generator_expression") && before.ends_with('(') && after.starts_with(')') {
        parts.push(Part::Kept(Span::new(value.start() + 1, value.end() - 1)));
    } else if is_atom || is_delimited {
        parts.push(Part::Kept(value.span()));
    } else {
        parts.extend([Part::New("(".into()), Part::Kept(value.span()), Part::New(")".into())]);
    }
}

fn is_python(node: Node) -> bool {
    node.file().language() == "python"
}

/// What opens the parentheses that the template needs to take the place of a node, if it needs any.
fn opening(template: &str, at: Node) -> Option<Code> {
    let outline = outline(template).ok()?;
    let is_atom = outline.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '.' | '$'));
    if !is_python(at) {
        let stands_alone = matches!(at.field_name(), "value" | "body")
            || at.parent().is_some_and(|outer| {
                let kind = outer.kind();
                matches!(kind, "arguments" | "array" | "parenthesized_expression" | "assignment_expression")
                    || kind.ends_with("statement")
            });
        let is_block = template.starts_with('{') && (at.field_name() == "body" || at.indent().is_some());
        return (is_block || (!is_atom && !stands_alone)).then(|| "(".into());
    }
    let precedence = if is_atom { Precedence::Atom } else { python_precedence(&outline) };
    // Unlike the builtin function that it stands for, a lambda in a class would become a method.
    let is_class_attribute = at.fills("assignment", "right").is_some() && at.scope().is("class_definition");
    if precedence == Precedence::Lambda && is_class_attribute {
        return Some(code![builtin("staticmethod"), "("]);
    }
    precedence.needs_parentheses_at(at).then(|| "(".into())
}

/// That of the loosest operator.
fn python_precedence(outline: &str) -> Precedence {
    let is_in_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.');
    let keywords = outline.split(|letter| !is_in_word(letter)).filter_map(|word| match word {
        "lambda" => Some(Precedence::Lambda),
        "if" => Some(Precedence::Conditional),
        "not" => Some(Precedence::Not),
        "await" => Some(Precedence::Power),
        "or" | "and" | "in" | "is" => Some(Precedence::of_operator(word)),
        _ => None,
    });
    let signs =
        outline.split(|letter: char| is_in_word(letter) || letter == ' ').filter(|sign| !sign.is_empty());
    let is_lambda = outline.starts_with("lambda");
    let signs =
        signs.map(
            |sign| if sign == "," && !is_lambda { Precedence::Tuple } else { Precedence::of_operator(sign) },
        );
    keywords.chain(signs).min().unwrap_or(Precedence::Atom)
}
