//! Parses ordinary Python 3 into the very tree that tree-sitter would give, several times as fast.
//!
//! It gives up on anything invalid or unusual, and wherever the grammar is ambiguous. The simple
//! statement, function or class is then left to tree-sitter on its own, or failing that the whole file.
//! tests/quick.rs compares the two.

mod expressions;
mod grafts;
mod labels;
mod signatures;
mod simple;
mod statements;
mod strings;

use recoat_model::Span;

use self::labels::{F, K, LABELS, Labels};
use super::scan::{Mask, Role};
use super::tokens::{Lexer, Line, Token};
use super::word::Word;
use crate::tree::Tree;

/// Nesting beyond this is left to tree-sitter, which keeps its stack on the heap.
const DEEPEST: u32 = 100;

/// `None` means that the parser has given up.
type Parsed<T = ()> = Option<T>;

struct Parser<'a> {
    text: &'a str,
    masks: &'a [&'a Mask],
    omitted: &'a [Span],
    labels: &'static Labels,
    lexer: Lexer<'a>,
    /// It has no tokens at the end of the file.
    line: Line<'a>,
    /// The next token of the line, and what it is.
    at: usize,
    word: Word,
    /// The comments and line joins that are not yet in the tree, the next one last.
    extras: Vec<Span>,
    /// As [`Tree::of_postorder`] takes them.
    nodes: Vec<[u32; 4]>,
    /// Where the last leaf ends.
    end: u32,
    depth: u32,
    has_failed_graft: bool,
}

/// Where a node begins: the index of its first descendant, and its offset.
#[derive(Clone, Copy)]
struct Mark(u32, u32);

pub(super) fn parse(text: &str, masks: &[&Mask], omitted: &[Span]) -> Option<Tree> {
    if masks.iter().any(|mask| mask.role != Role::Plain || mask.text.contains('\t')) || text.contains('\r') {
        return None;
    }
    let nodes = Vec::with_capacity(text.len() / if omitted.is_empty() { 4 } else { 16 });
    let (lexer, line, extras, labels) = (Lexer::new(text), Line::default(), Vec::new(), &*LABELS);
    let mut parser = Parser {
        text,
        masks,
        omitted,
        labels,
        lexer,
        line,
        at: 0,
        word: Word::End,
        extras,
        nodes,
        end: 0,
        depth: 0,
        has_failed_graft: false,
    };
    parser.next_line();
    let start = parser
        .extras
        .last()
        .map(|it| it.start)
        .into_iter()
        .chain(parser.line.tokens.first().map(|it| it.start))
        .min()?;
    while parser.word != Word::End {
        parser.statement(0)?;
    }
    parser.flush(u32::MAX);
    parser.end = text.len() as u32;
    parser.close(Mark(0, start), K::Module);
    Some(Tree::of_postorder(&parser.nodes, super::vocabulary()))
}

fn require(condition: bool) -> Parsed {
    condition.then_some(())
}

impl<'a> Parser<'a> {
    fn next_line(&mut self) {
        self.lexer.next_line(&mut self.line);
        self.go_to(0);
        if !self.lexer.comments.is_empty() || !self.lexer.joins.is_empty() {
            let is_shown =
                |span: &Span| self.masks.binary_search_by_key(&span.start, |mask| mask.at).is_err();
            self.extras.extend(self.lexer.comments.drain(..).filter(is_shown));
            // The grammar's scanner of strings swallows a join before one.
            let tokens = &self.line.tokens;
            let is_before_string = |span: &Span| {
                tokens
                    .get(tokens.partition_point(|it| it.start < span.end))
                    .is_some_and(|it| it.word == Word::String)
            };
            self.extras.extend(self.lexer.joins.drain(..).filter(|span| !is_before_string(span)));
            self.extras.sort_unstable_by_key(|span| std::cmp::Reverse(span.start));
        }
    }

    fn go_to(&mut self, at: usize) {
        self.at = at;
        self.word = self.peek(0);
    }

    fn peek(&self, ahead: usize) -> Word {
        self.line.tokens.get(self.at + ahead).map_or(Word::End, |token| token.word)
    }

    fn token(&self) -> Parsed<Token<'a>> {
        self.line.tokens.get(self.at).copied()
    }

    /// The index of the token that closes the bracket here.
    fn closer(&self) -> Parsed<usize> {
        let depth = self.token()?.depth;
        Some(self.at + 1 + self.line.tokens[self.at + 1..].iter().position(|it| it.depth == depth)?)
    }

    /// Puts the extras before an offset into whichever node is open, as tree-sitter does.
    #[inline]
    fn flush(&mut self, before: u32) {
        while let Some(span) = self.extras.pop_if(|span| span.start < before) {
            let is_comment = self.text.as_bytes()[span.start as usize] == b'#';
            self.push(if is_comment { K::Comment } else { K::LineContinuation }, span.start, span.end);
        }
    }

    fn push_head(&mut self, head: u32, start: u32, end: u32) {
        self.nodes.push([head, start, end, self.nodes.len() as u32]);
        self.end = end;
    }

    fn push(&mut self, kind: K, start: u32, end: u32) {
        self.push_head(self.labels.kinds[kind as usize], start, end);
    }

    fn mark(&mut self) -> Parsed<Mark> {
        let start = self.line.tokens.get(self.at)?.start;
        self.flush(start);
        Some(Mark(self.nodes.len() as u32, start))
    }

    fn close(&mut self, Mark(first, start): Mark, kind: K) {
        self.nodes.push([self.labels.kinds[kind as usize], start, self.end, first]);
    }

    /// Makes a node of all that `body` parses.
    #[inline]
    fn node(&mut self, kind: K, body: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let mark = self.mark()?;
        body(self)?;
        self.close(mark, kind);
        Some(())
    }

    /// Names the field that the last node fills.
    fn label(&mut self, field: F) {
        if let Some(node) = self.nodes.last_mut() {
            node[0] |= self.labels.fields[field as usize];
        }
    }

    #[inline]
    fn field(&mut self, field: F, body: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        body(self)?;
        self.label(field);
        Some(())
    }

    fn last_is(&self, kinds: &[K]) -> bool {
        self.nodes.last().is_some_and(|node| {
            kinds.iter().any(|kind| self.labels.kinds[*kind as usize] == node[0] & 0xffff)
        })
    }

    fn leaf_head(&mut self, head: u32) -> Parsed {
        let span = self.line.tokens.get(self.at)?.span();
        self.flush(span.start);
        self.push_head(head, span.start, span.end);
        self.go_to(self.at + 1);
        Some(())
    }

    fn leaf(&mut self, kind: K) -> Parsed {
        self.leaf_head(self.labels.kinds[kind as usize])
    }

    /// Takes the next token, as a keyword or an operator.
    fn take(&mut self) -> Parsed {
        match self.word {
            Word::Comparison | Word::Update => {
                self.leaf_head(super::vocabulary().kind(self.token()?.text, false).into())
            }
            word => self.leaf_head(self.labels.words[word as usize]),
        }
    }

    fn expect(&mut self, word: Word) -> Parsed {
        require(self.word == word)?;
        self.take()
    }

    fn eat(&mut self, word: Word) -> bool {
        self.expect(word).is_some()
    }

    fn is_name(&self) -> bool {
        matches!(self.word, Word::Name | Word::Print | Word::Exec | Word::Type)
    }

    fn name(&mut self) -> Parsed {
        require(self.is_name() && self.token()?.text.is_ascii())?;
        self.leaf(K::Identifier)
    }

    /// Items with commas between and perhaps after, up to a word that it leaves.
    fn items(&mut self, until: Word, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        while self.word != until {
            item(self)?;
            if !self.eat(Word::Comma) {
                break;
            }
        }
        Some(())
    }

    /// The same, with the brackets around them.
    fn bracketed(&mut self, closer: Word, item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        self.take()?;
        self.items(closer, item)?;
        self.expect(closer)
    }

    #[inline]
    fn nested(&mut self, body: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.depth += 1;
        let parsed = require(self.depth < DEEPEST).and_then(|()| body(self));
        self.depth -= 1;
        parsed
    }
}
