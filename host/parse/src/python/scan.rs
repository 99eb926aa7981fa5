//! One pass over a file's tokens, which tells its dialect and finds the places the grammar misreads.
//!
//! Each such place gets a mask: text of the same length that the parser reads as the right shape.
//! `print -1` is parsed as `raise -1`, say, and relabelled afterwards.

use recoat_model::Span;

use super::tokens::{Kind, Lexer, Line, Token};
use super::word::{Word, Words};
use crate::error::SyntaxError;
use crate::language::Dialect;

/// What a masked token stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Print,
    Exec,
    ExecIn,
    Backtick,
    /// `lazy` with the `import` or `from` after it.
    Lazy,
    /// The `=` of a type parameter.
    Default,
    /// A name, masked as a number.
    Name,
    /// The sign of a number in a pattern.
    Plus,
    ListSplat,
    DictionarySplat,
    /// The brace that opens a dictionary's comprehension.
    Dictionary,
    /// Needs no relabelling.
    Plain,
}

#[derive(Debug)]
pub(super) struct Mask {
    pub at: u32,
    pub text: String,
    pub role: Role,
    /// Whether it is right only if the file is Python 2.
    pub python2_only: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub start: u32,
    pub body: Span,
    /// Whether it can change a name outside itself.
    pub has_global: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct ImportLine {
    pub span: Span,
    /// What follows `import`, if the line has a `from`.
    pub taken: Option<Span>,
    /// Whether it has an `as` or a `*`, so that what it imports may be used under any name.
    pub hides_names: bool,
}

#[derive(Debug, Default)]
pub struct Scan {
    pub(super) masks: Vec<Mask>,
    pub comments: Vec<Span>,
    /// Faults of layout, which the grammar lets pass.
    pub errors: Vec<SyntaxError>,
    /// The functions that are inside no other, and whose body starts on a line of its own.
    pub functions: Vec<Function>,
    /// The logical lines that have a `def` or a `lambda`.
    signatures: Vec<Span>,
    /// The logical lines that have an `import`.
    imports: Vec<ImportLine>,
    /// The indentation of the last function, until it ends.
    open_function: Option<u32>,
    python2: bool,
    python3: bool,
    /// `print >>stream` is valid in Python 3 too, though only a test of the error would write it.
    redirects_print: bool,
    print_function: bool,
    /// Whether `except A, b:` names two classes, as it does from Python 3.14.
    lists_exceptions: bool,
    /// The open indentation levels, with a tab counted to the next multiple of eight and as one.
    levels: Vec<(u32, u32)>,
    /// The colon of a header whose body has not begun.
    open_header: Option<Span>,
}

/// A line with none of these says nothing of the dialect, and needs no mask.
const TELLING: Words = {
    use Word::*;
    Words::of(&[
        Print, Exec, From, Raise, Except, Def, Class, Type, True, False, None, Lambda, Async, Await,
        Nonlocal, Other,
    ])
};
const HEADERS: [&str; 11] =
    ["if", "elif", "else", "while", "for", "try", "except", "finally", "with", "def", "class"];

impl Scan {
    pub fn new(text: &str, lists_exceptions: bool) -> Self {
        let mut scan = Self { levels: vec![(0, 0)], lists_exceptions, ..Self::default() };
        let mut lexer = Lexer::new(text);
        let mut line = Line::default();
        while lexer.next_line(&mut line) {
            // After an unclosed bracket or string, the layout that follows means nothing.
            if lexer.faults.is_empty() {
                scan.layout(text, &line);
                scan.follow_functions(&line);
                scan.file_line(&line);
            }
            if line.words.meets(TELLING) {
                scan.statements(&line.tokens);
            }
        }
        if let Some(colon) = scan.open_header.filter(|_| lexer.faults.is_empty()) {
            scan.error(colon, "expected an indented block");
        }
        for (span, message) in lexer.faults {
            scan.error(span, message);
        }
        scan.comments = lexer.comments;
        scan.masks.sort_by_key(|mask| mask.at);
        scan
    }

    pub fn dialect(&self) -> Option<Dialect> {
        let python2 = self.python2 || (self.redirects_print && !self.python3);
        if python2 { Some(Dialect::Python2) } else { self.python3.then_some(Dialect::Python3) }
    }

    pub fn is_in_signature(&self, span: Span) -> bool {
        let next = self.signatures.partition_point(|line| line.end <= span.start);
        self.signatures.get(next).is_some_and(|line| line.overlaps(span))
    }

    pub fn import_at(&self, span: Span) -> Option<ImportLine> {
        let next = self.imports.partition_point(|line| line.span.end <= span.start);
        self.imports.get(next).copied().filter(|line| line.span.overlaps(span))
    }

    fn error(&mut self, span: Span, message: &str) {
        self.errors.push(SyntaxError { span, message: message.to_owned() });
    }

    fn mask(&mut self, at: u32, text: &str, role: Role, python2_only: bool) {
        self.masks.push(Mask { at, text: text.to_owned(), role, python2_only });
    }

    /// Makes a word that the grammar reserves read as a plain name.
    fn unreserve(&mut self, word: &Token, python2_only: bool) {
        self.mask(word.start, "_", Role::Plain, python2_only);
    }

    fn layout(&mut self, text: &str, line: &Line) {
        let indent = &text[line.indent.range()];
        let (wide, narrow) = widths(indent);
        let first = line.tokens[0].span();
        let outer = self.levels.last().map_or(0, |level| level.0);
        match self.open_header {
            Some(colon) if wide <= outer => self.error(colon, "expected an indented block"),
            None if wide > outer => self.error(first, "unexpected indentation"),
            _ => {}
        }
        while self.levels.last().is_some_and(|level| level.0 > wide) {
            self.levels.pop();
        }
        let level = self.levels.last().copied().unwrap_or_default();
        if level.0 < wide {
            if wide < outer {
                self.error(first, "this indentation matches no outer level");
            }
            self.levels.push((wide, narrow));
        }
        // Python 3 refuses indentation whose meaning depends on the width of a tab.
        self.python2 |= wide.cmp(&level.0) != narrow.cmp(&level.1);
        self.open_header = line.tokens.last().filter(|last| last.text == ":").map(Token::span);

        // The grammar counts every tab as eight columns, and a form feed resets its count.
        if wide != narrow && indent.contains(" \t") {
            let right = "\t".repeat(wide as usize / 8) + &" ".repeat(wide as usize % 8);
            self.mask(
                line.indent.start,
                &("\x0c".repeat(indent.len() - right.len()) + &right),
                Role::Plain,
                false,
            );
        }
        // It also ends a block at a line inside brackets that is indented less than its statement.
        for gap in &line.inner_breaks {
            let next = text[gap.end as usize..].trim_start_matches('\n');
            let blank = next.len() - next.trim_start_matches([' ', '\t']).len();
            if widths(&next[..blank]).0 < wide {
                self.mask(gap.start, &" ".repeat(gap.len() as usize), Role::Plain, false);
            }
        }
    }

    fn file_line(&mut self, Line { tokens, words, .. }: &Line) {
        let span = || tokens[0].span().cover(tokens[tokens.len() - 1].span());
        if words.has(Word::Def) || words.has(Word::Lambda) {
            self.signatures.push(span());
        }
        if words.has(Word::Import) {
            let keyword = tokens.iter().find(|token| token.word == Word::Import && words.has(Word::From));
            self.imports.push(ImportLine {
                span: span(),
                taken: keyword.map(|keyword| Span::new(keyword.span().end, span().end)),
                hides_names: words.has(Word::As) || words.has(Word::Star),
            });
        }
    }

    fn follow_functions(&mut self, Line { tokens, words, .. }: &Line) {
        let (indent, last) = (self.levels.last().map_or(0, |level| level.0), tokens[tokens.len() - 1].span());
        self.open_function.take_if(|outer| indent <= *outer);
        if let Some(function) = self.functions.last_mut().filter(|_| self.open_function.is_some()) {
            let start = if function.body.is_empty() { tokens[0].start } else { function.body.start };
            function.body = Span::new(start, last.end);
            function.has_global |= words.has(Word::Global);
        } else if self.open_header.is_some() && tokens.iter().take(2).any(|token| token.text == "def") {
            self.functions.push(Function {
                start: tokens[0].start,
                body: Span::empty(last.end),
                has_global: false,
            });
            self.open_function = Some(indent);
        }
    }

    /// Splits a logical line at semicolons and after the colon of a header.
    fn statements(&mut self, mut tokens: &[Token]) {
        while let Some(first) = tokens.first() {
            let is_header = HEADERS.contains(&first.text) || first.text == "async";
            let mut lambdas = 0;
            let end = tokens.iter().position(|token| match token.text {
                _ if token.depth > 0 => false,
                "lambda" => {
                    lambdas += 1;
                    false
                }
                ":" if lambdas > 0 => {
                    lambdas -= 1;
                    false
                }
                ":" => is_header,
                text => text == ";",
            });
            let (statement, rest) = tokens.split_at(end.unwrap_or(tokens.len()));
            if !statement.is_empty() {
                self.statement(statement);
                let telling = (0..statement.len()).filter(|at| {
                    TELLING.has(statement[*at].word)
                        || matches!(statement[*at].word, Word::Number | Word::String | Word::Yield)
                });
                telling.for_each(|index| self.token(statement, index));
            }
            tokens = rest.get(1..).unwrap_or_default();
        }
    }

    fn statement(&mut self, tokens: &[Token]) {
        let (first, rest) = (&tokens[0], &tokens[1..]);
        let outer = || rest.iter().filter(|token| token.depth == 0);
        match first.text {
            "print" if !self.print_function => self.print(first, rest),
            "exec" if takes_operand(rest) && !is_call(rest) => {
                let namespaces = outer().find(|token| token.text == "in");
                let plain = starts_operand(rest) || namespaces.is_some();
                self.python2 |= plain;
                self.mask(first.start, "del ", Role::Exec, !plain);
                if let Some(word) = namespaces {
                    self.mask(word.start, ", ", Role::ExecIn, false);
                }
            }
            "from" if rest.first().is_some_and(|module| module.text == "__future__") => {
                self.print_function |= rest.iter().any(|name| name.text == "print_function");
                self.python3 |= rest.iter().any(|name| name.text == "annotations");
            }
            "raise" => {
                self.python2 |= outer().any(|token| token.text == ",");
                self.python3 |= outer().any(|token| token.text == "from");
            }
            "except" if rest.first().is_some_and(|next| next.text == "*") => self.python3 = true,
            "except" => self.python2 |= !self.lists_exceptions && has_old_target(rest),
            "def" => {
                let nested = |pair: &[Token]| {
                    pair[1].text == "(" && pair[1].depth == 1 && matches!(pair[0].text, "(" | ",")
                };
                let parameters = rest.iter().position(|token| token.text == "->").unwrap_or(rest.len());
                self.python2 |=
                    rest[..parameters].windows(2).any(nested) && rest.get(1).is_some_and(|t| t.text == "(");
                self.python3 |= parameters < rest.len();
            }
            "class" => self.python3 |= rest.iter().any(|token| token.text == "=" && token.depth == 1),
            // The grammar takes `type(x).y = 1` for a type alias.
            "type" if rest.first().is_some_and(|next| next.kind != Kind::Name) => {
                self.unreserve(first, false)
            }
            "True" | "False" if outer().any(|token| token.text == "=") => {
                let targets = tokens.iter().take_while(|token| token.text != "=");
                for word in targets.filter(|token| matches!(token.text, "True" | "False")) {
                    self.python2 = true;
                    self.unreserve(word, false);
                }
            }
            _ => {}
        }
    }

    fn print(&mut self, keyword: &Token, rest: &[Token]) {
        if rest.first().is_some_and(|next| next.text == ">>") {
            self.redirects_print = true;
        } else if is_call(rest) {
            let has_lambda = rest.iter().any(|token| token.text == "lambda");
            self.python3 |= !has_lambda && rest.iter().any(|token| token.text == "=" && token.depth == 1);
        } else if takes_operand(rest) || rest.is_empty() {
            self.python2 |= starts_operand(rest);
            self.mask(keyword.start, "raise", Role::Print, true);
        }
    }

    fn token(&mut self, tokens: &[Token], index: usize) {
        let token = &tokens[index];
        let before = index.checked_sub(1).map_or("", |before| tokens[before].text);
        let after = tokens.get(index + 1);
        let next = after.map_or("", |after| after.text);
        match (token.kind, token.text) {
            (Kind::Open, "`") => {
                self.python2 = true;
                self.mask(token.start, "[", Role::Backtick, false);
            }
            (Kind::Close, "`") => self.mask(token.start, "]", Role::Backtick, false),
            (Kind::Operator, "<>") => self.python2 = true,
            (Kind::Number, digits) => {
                let octal = digits.starts_with('0')
                    && digits.bytes().all(|byte| byte.is_ascii_digit())
                    && digits.bytes().any(|byte| byte != b'0');
                self.python2 |= octal || digits.ends_with(['l', 'L']);
            }
            (Kind::String, text) => match text.as_bytes() {
                [b'u' | b'U', b'r' | b'R', ..] => self.python2 = true,
                [b'f' | b'F' | b't' | b'T', ..] | [b'r' | b'R', b'f' | b'F' | b't' | b'T', ..] => {
                    self.python3 = true
                }
                _ => {}
            },
            (Kind::Name, "lambda") => self.python2 |= next == "(",
            (Kind::Name, "yield") => self.python3 |= next == "from",
            (Kind::Name, "async") if matches!(next, "def" | "for" | "with") && before != "." => {
                self.python3 |= next == "def";
            }
            (Kind::Name, "async") => self.unreserve(token, false),
            (Kind::Name, "await") => self.unreserve(token, before != "." && next != "="),
            (Kind::Name, "nonlocal") if index == 0 && after.is_some_and(|after| after.kind == Kind::Name) => {
                self.python3 = true;
            }
            (Kind::Name, "nonlocal") => self.unreserve(token, false),
            (Kind::Name, "True" | "False") if is_bound(tokens, index) => {
                self.python2 = true;
                self.unreserve(token, false);
            }
            (Kind::Name, "True" | "False" | "None")
                if before == "." || (token.depth > 0 && next == "=" && matches!(before, "(" | ",")) =>
            {
                self.python2 = true;
                self.unreserve(token, false);
            }
            _ => {}
        }
    }
}

/// Whether what follows `except` ends in a variable, as in `except E, e:`. Python 3.14 reads that as two
/// classes, so anything that looks like a class is no evidence.
fn has_old_target(clause: &[Token]) -> bool {
    let operands = Vec::from_iter(clause.split(|token| token.text == "," && token.depth == 0));
    match operands[..] {
        [_, [name]] => !(name.text.starts_with(char::is_uppercase) && name.text.len() > 1),
        [_, [first, second, ..]] => second.text != "." || first.text == "self",
        _ => false,
    }
}

/// Whether a statement gives the word at `index` a value: by importing or defining it, as a parameter,
/// or in a parenthesised target.
fn is_bound(tokens: &[Token], index: usize) -> bool {
    let before = index.checked_sub(1).map_or("", |before| tokens[before].text);
    let is_listed = tokens[index].depth == 1 && matches!(before, "(" | ",");
    let mut outer = tokens[index..].iter().filter(|token| token.depth == 0);
    match tokens[0].text {
        "from" | "import" | "global" => true,
        "def" if is_listed => tokens[..index].iter().all(|token| token.text != "->"),
        "(" if is_listed => {
            tokens[1..index].iter().all(|token| token.depth > 0)
                && outer.nth(1).is_some_and(|token| token.text == "=")
        }
        _ => matches!(before, "def" | "class" | "as"),
    }
}

/// An indentation's width with tabs to multiples of eight, and with tabs as one column.
fn widths(indent: &str) -> (u32, u32) {
    indent.bytes().fold((0, 0), |(wide, narrow), byte| match byte {
        b'\t' => (wide / 8 * 8 + 8, narrow + 1),
        b' ' => (wide + 1, narrow + 1),
        _ => (0, 0),
    })
}

/// Whether these tokens are one pair of parentheses and nothing more.
fn is_call(tokens: &[Token]) -> bool {
    matches!(tokens, [open, inner @ .., close]
        if open.text == "(" && close.text == ")" && inner.iter().all(|token| token.depth > 0))
}

/// Whether these tokens cannot continue an expression, so that the word before them is a keyword.
fn starts_operand(tokens: &[Token]) -> bool {
    match tokens {
        [first, second, ..] if first.text == "not" && second.text == "in" => false,
        [first, ..] if first.kind == Kind::Name => !matches!(first.text, "in" | "is" | "if" | "and" | "or"),
        [first, ..] => {
            matches!(first.kind, Kind::Number | Kind::String) || matches!(first.text, "`" | "{" | "~")
        }
        [] => false,
    }
}

/// Whether these tokens can be read as an operand.
fn takes_operand(tokens: &[Token]) -> bool {
    starts_operand(tokens) || tokens.first().is_some_and(|first| matches!(first.text, "(" | "[" | "-" | "+"))
}
