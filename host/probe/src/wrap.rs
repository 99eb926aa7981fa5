//! Puts probes into one file's text.

use std::cmp::Reverse;
use std::path::Path;

use recoat_model::{ProbeId, Span};
use recoat_syntax::{Document, Language, Node};

use crate::{javascript, python};

/// Python 2's parser gives up at about 90 brackets within each other, and each probe adds two.
const MOST_NESTED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Probe {
    pub id: ProbeId,
    /// That of an expression, exactly.
    pub span: Span,
}

/// The text that goes on either side of a span.
pub(crate) struct Wrapping {
    pub span: Span,
    pub before: String,
    pub after: &'static str,
}

/// The nodes that have exactly this span, innermost first.
fn nodes_at(document: &Document, span: Span) -> impl Iterator<Item = Node<'_>> {
    document.tree().node_at(span.start).lineage().filter(move |node| node.span() == span)
}

fn can_wrap(document: &Document, node: Node) -> bool {
    match document.language() {
        // A keyword such as `await` has the kind of the expression that it begins.
        _ if !node.is_named() => false,
        Language::Python => python::can_wrap(node, document.text()),
        Language::Text => false,
        _ => javascript::can_wrap(node, document.text()),
    }
}

fn typed_node(document: &Document, span: Span) -> Option<Node<'_>> {
    nodes_at(document, span).find(|node| can_wrap(document, *node) || python::updating_value(*node).is_some())
}

/// Whether a probe can show the type of the expression that has this span.
pub fn can_tell_type(document: &Document, span: Span) -> bool {
    typed_node(document, span).is_some()
}

/// The smallest expression that can take a probe, and that cannot be evaluated without the code in this span.
pub fn expression_around(document: &Document, span: Span) -> Option<Span> {
    let is_python = document.language() == Language::Python;
    let mut node = document.tree().node_at(span.start).lineage().find(|node| node.span().contains(span))?;
    while !can_wrap(document, node) {
        let evaluates_all = if is_python { python::evaluates_all } else { javascript::evaluates_all };
        node = node.parent().filter(|parent| evaluates_all(*parent))?;
    }
    let vouches = if is_python { !python::needs_body(node) } else { !javascript::may_stop_short(node) };
    vouches.then(|| node.span())
}

/// The file's text with these probes in it, less those that cannot be placed. `runtime` is the folder from which a
/// Python process can import `recoat_probes`. The result is `None` if it would have no probe or would not parse.
pub fn wrap(document: &Document, probes: &[Probe], runtime: &Path) -> Option<String> {
    let placed = probes.iter().filter_map(|probe| Some((probe.id, typed_node(document, probe.span)?)));
    let (setup, wrappings) = match document.language() {
        Language::Python => python::wrappings(document, placed, runtime),
        language => (None, placed.map(|(id, node)| javascript::wrapping(language, id, node)).collect()),
    };
    if wrappings.is_empty() {
        return None;
    }
    let text = insert(document.text(), setup, wrappings);
    let wrapped = Document::new(text, document.language(), Some(document.dialect()));
    let is_sound = wrapped.syntax_errors().len() <= document.syntax_errors().len();
    is_sound.then(|| wrapped.text().to_owned())
}

/// `setup` goes in at its offset, which is before all the wrappings.
fn insert(text: &str, setup: Option<(u32, String)>, mut wrappings: Vec<Wrapping>) -> String {
    wrappings.sort_by_key(|wrapping| (wrapping.span.start, Reverse(wrapping.span.end)));
    let mut insertions: Vec<(u32, &str)> =
        setup.iter().map(|(offset, code)| (*offset, code.as_str())).collect();
    let mut open: Vec<&Wrapping> = Vec::new();
    for wrapping in &wrappings {
        while let Some(ended) = open.pop_if(|outer| outer.span.end <= wrapping.span.start) {
            insertions.push((ended.span.end, ended.after));
        }
        if open.len() < MOST_NESTED {
            insertions.push((wrapping.span.start, &wrapping.before));
            open.push(wrapping);
        }
    }
    insertions.extend(open.iter().rev().map(|wrapping| (wrapping.span.end, wrapping.after)));

    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (offset, code) in insertions {
        result += &text[done..offset as usize];
        // In `return"a"`, the keyword would run into the probe's name.
        if result.ends_with(is_in_word) && code.starts_with(is_in_word) {
            result.push(' ');
        }
        result += code;
        done = offset as usize;
    }
    result + &text[done..]
}
