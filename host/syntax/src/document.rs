//! One file's text, and all that can be worked out from it.

use std::sync::{Arc, OnceLock};

use recoat_model::{Edit, Import, ImportUse, LineIndex, Span};
use recoat_parse::python::Scan;

use crate::{Dialect, EmbeddedCode, Language, Names, SyntaxError, Tree, javascript, python};

/// How an edit refers to an import, and how the file comes by it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlacedImport {
    pub name: String,
    /// `None` for a builtin, which needs no import.
    pub source: Option<ImportUse>,
}

/// The text that must run before a test can be said to have run a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evidence {
    /// The statement around the place, or only its header if it has a body.
    pub statement: Span,
    /// The same, but the body for a signature or a clause such as `except:`.
    pub proof: Span,
    /// False if the proof's lines can run while the place is not evaluated, as in one arm of a conditional.
    pub is_conclusive: bool,
    /// The function around the place, or the statement again.
    pub function: Span,
    /// Whether it is part of a class that is defined on import. That it ran says little of the class's use.
    pub is_in_class_body: bool,
}

impl Evidence {
    /// For a place that is in no statement.
    pub(crate) fn of_whole(span: Span) -> Self {
        Self { statement: span, proof: span, is_conclusive: true, function: span, is_in_class_body: false }
    }
}

#[derive(Debug)]
pub struct Document {
    text: Arc<String>,
    language: Language,
    assumed: Option<Dialect>,
    lists_exceptions: bool,
    /// The function bodies that the tree goes without.
    omitted: Vec<Span>,
    quickly: bool,
    scan: Arc<OnceLock<Scan>>,
    tree: OnceLock<Tree>,
    names: OnceLock<Names>,
    lines: OnceLock<LineIndex>,
}

impl Document {
    /// `assumed` overrides the dialect that the text's own syntax shows.
    pub fn new(text: String, language: Language, assumed: Option<Dialect>) -> Self {
        Self::sharing(Arc::new(text), language, assumed)
    }

    /// The same, with no copy of the text.
    pub fn sharing(text: Arc<String>, language: Language, assumed: Option<Dialect>) -> Self {
        let (omitted, scan, tree, names, lines) = Default::default();
        Self {
            text,
            language,
            assumed,
            lists_exceptions: false,
            omitted,
            quickly: true,
            scan,
            tree,
            names,
            lines,
        }
    }

    /// With true, `except A, b:` names two classes, as it does from Python 3.14, and is no sign of Python 2.
    #[must_use]
    pub fn listing_exceptions(self, lists_exceptions: bool) -> Self {
        Self { lists_exceptions, ..Self::sharing(self.text, self.language, self.assumed) }
    }

    /// Reads the text as Python 2, unless it has syntax that only Python 3 accepts.
    #[must_use]
    pub fn presumed_python2(self) -> Self {
        let assumed = Some(self.plain_dialect().unwrap_or(Dialect::Python2));
        Self { assumed, scan: self.scan, ..Self::sharing(self.text, self.language, None) }
    }

    /// The same file with `pass` for these function bodies, which are in order. Names outside them resolve as
    /// before, but lack their uses there.
    pub(crate) fn without(&self, omitted: Vec<Span>) -> Self {
        let sound = self.tree.get().filter(|tree| tree.damage() == 0);
        Self {
            text: Arc::clone(&self.text),
            scan: Arc::clone(&self.scan),
            tree: sound.map_or_else(OnceLock::new, |tree| tree.with_pass_for(&omitted).into()),
            names: OnceLock::new(),
            lines: OnceLock::new(),
            omitted,
            ..*self
        }
    }

    /// The tree, if something has already asked for it.
    pub fn tree_so_far(&self) -> Option<&Tree> {
        self.tree.get()
    }

    /// Leaves all of the parse to tree-sitter. The tree must be the same.
    pub fn forgo_quick_parse(&mut self) {
        self.quickly = false;
    }

    /// Why it should not be parsed, if it is minified or nested too deep.
    pub fn excess(&self) -> Option<String> {
        crate::excess::excess(self)
    }

    pub fn is_abridged(&self) -> bool {
        !self.omitted.is_empty()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn language(&self) -> Language {
        self.language
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }

    pub(crate) fn scan(&self) -> Option<&Scan> {
        (self.language == Language::Python)
            .then(|| self.scan.get_or_init(|| Scan::new(&self.text, self.lists_exceptions)))
    }

    /// The one dialect that accepts this text's syntax, if only one does.
    pub fn plain_dialect(&self) -> Option<Dialect> {
        self.scan()?.dialect()
    }

    pub fn assumed_dialect(&self) -> Option<Dialect> {
        self.assumed
    }

    pub fn dialect(&self) -> Dialect {
        match self.language {
            Language::Python => self.assumed.or_else(|| self.plain_dialect()).unwrap_or(Dialect::Python3),
            _ => Dialect::Only,
        }
    }

    pub fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| match self.scan() {
            Some(scan) => {
                recoat_parse::python::parse(&self.text, scan, self.dialect(), &self.omitted, self.quickly)
            }
            None if self.language == Language::Text => Tree::plain(&self.text),
            None => recoat_parse::javascript::parse(&self.text, self.language),
        })
    }

    pub fn names(&self) -> &Names {
        self.names.get_or_init(|| match self.language {
            Language::Python => python::resolve(self),
            Language::Text => Names::default(),
            _ => javascript::resolve(self),
        })
    }

    /// Syntax that no dialect accepts, in order.
    pub fn syntax_errors(&self) -> Vec<SyntaxError> {
        match self.scan() {
            Some(scan) => self.with_errors_of_tree(scan.errors.clone()),
            None if self.language == Language::Text => Vec::new(),
            None => self.with_errors_of_tree(javascript::redeclared(self).collect()),
        }
    }

    /// The first place that could not be parsed, if something has already asked for the tree.
    pub fn first_error_so_far(&self) -> Option<SyntaxError> {
        self.tree.get().filter(|_| self.language != Language::Text)?;
        let known = self.scan().map(|scan| scan.errors.clone()).unwrap_or_default();
        self.with_errors_of_tree(known).into_iter().next()
    }

    fn with_errors_of_tree(&self, known: Vec<SyntaxError>) -> Vec<SyntaxError> {
        if known.is_empty() && self.tree().damage() == 0 {
            return known;
        }
        let mut errors = known.clone();
        let mut reported = 0;
        for node in self.tree().root().subtree() {
            let span = node.span();
            let message = match node.kind() {
                _ if span.start < reported => continue,
                kind if node.is_missing() => format!("expected `{kind}`"),
                "ERROR" => "invalid syntax".to_owned(),
                _ => continue,
            };
            reported = span.end;
            // The scan names a cause, which says more than the parser's guess at the same place.
            if !known.iter().any(|known| span.contains(known.span)) {
                errors.push(SyntaxError { span, message });
            }
        }
        errors.sort_by_key(|error| error.span);
        errors
    }

    pub fn comment_spans(&self) -> Vec<Span> {
        match self.scan() {
            Some(scan) => scan.comments.clone(),
            None => {
                self.tree().root().subtree().filter(|it| it.kind() == "comment").map(|it| it.span()).collect()
            }
        }
    }

    /// Line by line, so that a block of comment may be indented anew.
    pub fn comments(&self) -> impl Iterator<Item = &str> {
        self.comment_spans().into_iter().flat_map(|span| self.text[span.range()].lines()).map(str::trim)
    }

    /// Finds or adds an import for use by an edit at `offset`. `named` is false if no edit
    /// refers to it.
    pub fn place_import(&self, import: &Import, offset: u32, named: bool) -> Result<PlacedImport, String> {
        let mut placed = match self.language {
            Language::Python => python::place_import(self, import, offset, named),
            Language::Text => Err("a plain text file has no imports".to_owned()),
            _ => javascript::place_import(self, import, offset, named),
        }?;
        if let Some(ImportUse::Added(Edit { span, text })) = &mut placed.source
            && span.is_empty()
            && text.ends_with('\n')
        {
            *span = Span::empty(self.above_directives(span.start));
        }
        Ok(placed)
    }

    /// Moves the start of a line up past a `recoat: ignore` comment, which must stay beside the code that it is about.
    fn above_directives(&self, offset: u32) -> u32 {
        let (before, mut at, mut start) = (&self.text[..offset as usize], offset, offset);
        for line in before.split_inclusive('\n').rev().take_while(|_| before.ends_with('\n')) {
            if !line.trim().is_empty() && !["#", "//"].iter().any(|sign| line.trim_start().starts_with(sign))
            {
                break;
            }
            start -= line.len() as u32;
            at = if line.contains("recoat:") { start } else { at };
        }
        at
    }

    /// The edits that remove those of `drops` that nothing uses. They also join the statements in `added`,
    /// as [`Document::place_import`] wrote them, to the file's own imports from the same modules.
    pub fn tidy_imports(&self, drops: &[&Import], added: &[&str]) -> Vec<Edit> {
        match self.language {
            Language::Python => python::tidy_imports(self, drops, added),
            Language::Text => Vec::new(),
            _ => javascript::tidy_imports(self, drops, added),
        }
    }

    pub fn evidence(&self, span: Span) -> Evidence {
        match self.language {
            Language::Python => python::evidence(self, span),
            Language::Text => Evidence::of_whole(span),
            _ => javascript::evidence(self.tree(), span),
        }
    }

    /// The code that the file holds in strings.
    pub fn embedded_code(&self) -> Vec<EmbeddedCode> {
        if self.language == Language::Python { python::embedded_code(self) } else { Vec::new() }
    }

    /// How many tests and how many assertions the file holds.
    pub fn count_tests(&self) -> (usize, usize) {
        match self.language {
            Language::Python => python::count_tests(self),
            Language::Text => (0, 0),
            _ => javascript::count_tests(self),
        }
    }

    /// Whether a span touches the value that an assertion expects.
    pub fn touches_expected_value(&self, span: Span) -> bool {
        match self.language {
            Language::Python => python::touches_expected_value(self, span),
            Language::Text => false,
            _ => javascript::touches_expected_value(self, span),
        }
    }
}
