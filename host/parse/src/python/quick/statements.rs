//! Lines, blocks, and the statements that have them.

use super::labels::{F, K};
use super::{Parsed, Parser, require};
use crate::python::word::Word;

/// As the grammar's scanner counts it.
fn width(indent: &str) -> u32 {
    indent
        .bytes()
        .fold(0, |width, byte| if byte == b'\x0c' { 0 } else { width + if byte == b'\t' { 8 } else { 1 } })
}

impl Parser<'_> {
    /// `None` at the end of the file.
    pub(super) fn indent(&self) -> Option<u32> {
        (self.word != Word::End).then(|| width(&self.text[self.line.indent.range()]))
    }

    pub(super) fn statement(&mut self, indent: u32) -> Parsed {
        // Otherwise a join comes before the first token.
        require(self.indent()? == indent && self.line.indent.end == self.token()?.start)?;
        match if self.word == Word::Async { self.peek(1) } else { self.word } {
            Word::If if self.word == Word::If => self.node(K::IfStatement, |it| {
                it.conditional(F::Consequence, indent)?;
                while it.goes_on(Word::Elif, indent) {
                    it.node(K::ElifClause, |it| it.conditional(F::Consequence, indent))?;
                    it.label(F::Alternative);
                }
                it.otherwise(indent, true)
            }),
            Word::While if self.word == Word::While => self.node(K::WhileStatement, |it| {
                it.conditional(F::Body, indent)?;
                it.otherwise(indent, true)
            }),
            Word::For => self.node(K::ForStatement, |it| {
                it.loop_head()?;
                it.field(F::Right, Self::expressions)?;
                it.field(F::Body, |it| it.block(indent))?;
                it.otherwise(indent, true)
            }),
            Word::Try => self.node(K::TryStatement, |it| it.attempt(indent)),
            Word::With => self.node(K::WithStatement, |it| {
                it.eat(Word::Async);
                it.take()?;
                it.node(K::WithClause, Self::with_items)?;
                it.field(F::Body, |it| it.block(indent))
            }),
            Word::Def | Word::Class => self.definition(indent),
            Word::At if self.word == Word::At => self.node(K::DecoratedDefinition, |it| {
                while it.goes_on(Word::At, indent) {
                    it.node(K::Decorator, |it| {
                        it.take().and_then(|()| it.expression()).and_then(|()| it.end_line())
                    })?;
                }
                require(it.indent()? == indent)?;
                it.field(F::Definition, |it| it.definition(indent))
            }),
            _ => self.simple_line(),
        }
    }

    fn goes_on(&self, word: Word, indent: u32) -> bool {
        self.word == word && self.indent() == Some(indent)
    }

    fn conditional(&mut self, body: F, indent: u32) -> Parsed {
        self.take()?;
        self.field(F::Condition, Self::expression)?;
        self.field(body, |it| it.block(indent))
    }

    fn otherwise(&mut self, indent: u32, is_field: bool) -> Parsed {
        if self.goes_on(Word::Else, indent) {
            self.node(K::ElseClause, |it| it.take().and_then(|()| it.field(F::Body, |it| it.block(indent))))?;
            if is_field {
                self.label(F::Alternative);
            }
        }
        Some(())
    }

    fn attempt(&mut self, indent: u32) -> Parsed {
        self.expect(Word::Try)?;
        self.field(F::Body, |it| it.block(indent))?;
        while self.goes_on(Word::Except, indent) {
            self.node(K::ExceptClause, |it| {
                it.take()?;
                require(it.word != Word::Star)?;
                if it.word != Word::Colon {
                    it.field(F::Value, Self::aliased)?;
                }
                it.block(indent)
            })?;
        }
        self.otherwise(indent, false)?;
        if self.goes_on(Word::Finally, indent) {
            self.node(K::FinallyClause, |it| it.take().and_then(|()| it.block(indent)))?;
        }
        Some(())
    }

    /// An expression, perhaps with `as` and a target.
    fn aliased(&mut self) -> Parsed {
        let mark = self.mark()?;
        self.expression()?;
        if self.word == Word::As {
            require(!self.last_is(&[
                K::ConditionalExpression,
                K::Lambda,
                K::NamedExpression,
                K::BooleanOperator,
                K::NotOperator,
            ]))?;
            self.take()?;
            self.field(F::Alias, |it| it.node(K::AsPatternTarget, Self::primary))?;
            self.close(mark, K::AsPattern);
        }
        Some(())
    }

    fn with_items(&mut self) -> Parsed {
        let item = |it: &mut Self| it.node(K::WithItem, |it| it.field(F::Value, Self::aliased));
        if self.word == Word::OpenParen && self.line.tokens.get(self.closer()? + 1)?.word == Word::Colon {
            require(
                self.line.tokens[self.at..self.closer()?]
                    .iter()
                    .any(|it| it.depth == 1 && it.word == Word::Comma),
            )?;
            return self.bracketed(Word::CloseParen, item);
        }
        require(self.word != Word::Colon)?;
        self.items(Word::Colon, item)
    }

    fn definition(&mut self, indent: u32) -> Parsed {
        let (mark, line_start, extras) = (self.mark()?, self.line.indent.start, self.extras.clone());
        self.plain_definition(indent).or_else(|| {
            self.nodes.truncate(mark.0 as usize);
            self.extras = extras;
            self.graft_definition(line_start, indent)
        })
    }

    fn plain_definition(&mut self, indent: u32) -> Parsed {
        let kind = if self.word == Word::Class { K::ClassDefinition } else { K::FunctionDefinition };
        self.node(kind, |it| {
            if it.eat(Word::Class) {
                it.field(F::Name, Self::name)?;
                if it.word == Word::OpenParen {
                    it.field(F::Superclasses, Self::arguments)?;
                }
            } else {
                it.signature()?;
            }
            it.field(F::Body, |it| it.block(indent))
        })
    }

    /// Takes the line's own comment, and moves to the next line.
    fn end_line(&mut self) -> Parsed {
        require(self.word == Word::End)?;
        require(self.extras.iter().all(|it| self.text.as_bytes()[it.start as usize] == b'#'))?;
        self.flush(u32::MAX);
        self.next_line();
        Some(())
    }

    /// The colon, and the body after it.
    fn block(&mut self, outer: u32) -> Parsed {
        self.expect(Word::Colon)?;
        if self.word != Word::End {
            return self.node(K::Block, Self::simple_line);
        }
        self.end_line()?;
        let (indent, mark) = (self.indent().filter(|it| *it > outer)?, self.mark()?);
        if let Some((omitted, rest)) = self.omitted.split_first().filter(|(span, _)| span.start == mark.1) {
            self.push_head(self.labels.words[Word::Pass as usize], omitted.start, omitted.end);
            self.close(mark, K::PassStatement);
            self.extras.clear();
            (self.omitted, self.lexer.at) = (rest, omitted.end as usize);
            self.next_line();
        }
        while self.indent().is_some_and(|it| it >= indent) {
            self.nested(|it| it.statement(indent))?;
        }
        // Comments after the last statement stay inside for as long as they are indented like it.
        let next = self.token().map_or(u32::MAX, |it| it.start);
        while let Some(comment) = self.extras.last().filter(|it| it.start < next) {
            let before = self.text[..comment.start as usize].rsplit('\n').next().unwrap_or_default();
            if before.trim_ascii().is_empty() && width(before) < indent {
                break;
            }
            self.flush(comment.end);
        }
        self.close(mark, K::Block);
        Some(())
    }

    fn simple_line(&mut self) -> Parsed {
        let (mark, at, extras) = (self.mark()?, self.at, self.extras.clone());
        let mut statements = || {
            while self.word != Word::End {
                self.simple_statement()?;
                if !self.eat(Word::Semicolon) {
                    break;
                }
            }
            require(self.word == Word::End)
        };
        if statements().is_none() {
            self.nodes.truncate(mark.0 as usize);
            self.extras = extras;
            self.go_to(at);
            self.graft(mark)?;
        }
        self.end_line()
    }
}
