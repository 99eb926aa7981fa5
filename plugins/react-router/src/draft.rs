//! New text that refers to old text and to imports, so that rewrites can nest and move each other.
//!
//! A reference stands between two NULs, which no source file holds.

use recoat_sdk::prelude::*;

use crate::api;

#[derive(Clone)]
pub struct Edit {
    pub span: Span,
    pub text: String,
    /// The index of the finding that makes it.
    pub site: usize,
}

/// The text at a place, with whatever edits are made inside it.
pub fn copy(place: impl Place) -> String {
    format!("\0copy {} {}\0", place.span().start, place.span().end)
}

/// The file's name for an export of React Router.
pub fn router(name: &str) -> String {
    imported("router", name)
}

pub fn imported(module: &str, name: &str) -> String {
    format!("\0{module} {name}\0")
}

/// The indentation of the line on which a node starts.
pub fn margin(node: Node) -> &'static str {
    let line = node.file().slice(node.file().line_at(node.start()));
    &line[..line.len() - line.trim_start().len()]
}

/// One level of the file's indentation.
pub fn step(file: &File) -> &'static str {
    let mut lines =
        file.text().lines().filter(|line| !line.trim_start().starts_with('*') && !line.trim().is_empty());
    match lines.find(|line| line.starts_with([' ', '\t'])) {
        Some(line) if line.starts_with('\t') => "\t",
        Some(line) if line.starts_with("    ") => "    ",
        _ => "  ",
    }
}

fn shift(text: &str, columns: isize) -> String {
    format!("\0shift {columns}\0{text}\0shift {}\0", -columns)
}

/// The text with its later lines moved right by some levels.
pub fn indent(file: &File, text: &str, levels: isize) -> String {
    shift(text, levels * step(file).len().cast_signed())
}

/// A copy for a line with another indentation.
pub fn shifted(node: Node, to: &str) -> String {
    shift(&copy(node), to.len().cast_signed() - margin(node).len().cast_signed())
}

fn copied(reference: &str) -> Option<Span> {
    let (start, end) = reference.strip_prefix("copy ")?.split_once(' ')?;
    Some(Span::new(start.parse().ok()?, end.parse().ok()?))
}

pub fn copies(text: &str) -> impl Iterator<Item = Span> {
    text.split('\0').skip(1).step_by(2).filter_map(copied)
}

/// Those of the nodes that are comments, and that the text does not copy.
pub fn comments_outside(nodes: impl Iterator<Item = Node>, text: &str) -> impl Iterator<Item = Node> {
    nodes.filter(|it| it.is("comment") && !copies(text).any(|span| covers(span, it.span())))
}

/// Roughly how many columns the text will take. Several lines are wider than any limit.
pub fn width(file: &File, text: &str) -> usize {
    let piece = |(index, piece): (usize, &str)| {
        let shown = match copied(piece) {
            _ if index % 2 == 0 => piece,
            Some(span) => file.slice(span),
            None => piece.split_once(' ').filter(|it| it.0 != "shift").map_or("", |it| it.1),
        };
        (!shown.contains('\n')).then_some(shown.len())
    };
    text.split('\0').enumerate().map(piece).sum::<Option<usize>>().unwrap_or(usize::MAX / 2)
}

/// Whether the text will begin with a JSX tag.
pub fn is_markup(file: &File, text: &str) -> bool {
    text.starts_with('<') || copies(text).next().is_some_and(|it| file.slice(it).starts_with('<'))
}

/// An insertion at either end is outside.
pub fn covers(outer: Span, inner: Span) -> bool {
    let is_at_end = inner.start == inner.end && (inner.start == outer.start || inner.end == outer.end);
    outer.start <= inner.start && inner.end <= outer.end && !is_at_end
}

/// Of some edits, those inside no other, in order. Of two at one place, the later is around the earlier.
pub fn outermost(edits: &[Edit], among: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut order: Vec<usize> = among.collect();
    order.sort_by_key(|&index| {
        let Span { start, end } = edits[index].span;
        (start, start != end, std::cmp::Reverse((end, index)))
    });
    let mut reached = 0;
    order.retain(|&index| {
        let is_clear = edits[index].span.start >= reached;
        reached = if is_clear { edits[index].span.end } else { reached };
        is_clear
    });
    order
}

pub struct Writer<'a> {
    file: &'static File,
    edits: &'a [Edit],
    /// The edits being written, which a copy inside them must not apply again.
    open: Vec<usize>,
    columns: isize,
    code: Code,
}

impl<'a> Writer<'a> {
    pub fn code(file: &'static File, edits: &'a [Edit], index: usize) -> Code {
        let mut writer = Self { file, edits, open: Vec::new(), columns: 0, code: Code::default() };
        writer.edit(index);
        writer.code
    }

    fn push(&mut self, code: impl Into<Code>) {
        self.code = std::mem::take(&mut self.code).then(code);
    }

    fn text(&mut self, text: &str) {
        let blank = &step(self.file)[..1];
        let lines: Vec<&str> = text.split('\n').collect();
        let mut moved = lines[0].to_owned();
        for (index, line) in lines.iter().enumerate().skip(1) {
            let rest = line.trim_start_matches(blank);
            let is_empty = line.is_empty() && index + 1 < lines.len();
            let depth =
                if is_empty { 0 } else { (line.len() - rest.len()).saturating_add_signed(self.columns) };
            moved += &format!("\n{}{rest}", blank.repeat(depth));
        }
        self.push(moved);
    }

    /// Line breaks in a string, a template or a comment are not layout.
    fn source(&mut self, span: Span) {
        let mut at = span.start;
        if self.columns != 0 && self.file.slice(span).contains('\n') {
            let is_literal = |it: &Node| matches!(it.kind(), "string_fragment" | "comment");
            for literal in self.file.root().subtree().filter(|it| covers(span, it.span())).filter(is_literal)
            {
                self.text(self.file.slice(Span::new(at, literal.start())));
                self.push(literal);
                at = literal.end();
            }
        }
        self.text(self.file.slice(Span::new(at, span.end)));
    }

    fn edit(&mut self, index: usize) {
        let edits = self.edits;
        self.open.push(index);
        for (position, piece) in edits[index].text.split('\0').enumerate() {
            match (copied(piece), piece.split_once(' ').filter(|_| position % 2 == 1)) {
                (_, None) => self.text(piece),
                (Some(span), _) => self.copy(span),
                (_, Some(("shift", columns))) => self.columns += columns.parse().unwrap_or(0),
                (_, Some(("type", name))) => self.push(import("react").name(name).attribute("type", "")),
                (_, Some(("router", name))) => {
                    let alias = name
                        .strip_prefix("use")
                        .map_or(format!("Router{name}"), |it| format!("useRouter{it}"));
                    self.push(import(api::module(self.file)).name(name).attribute("alias", &alias));
                }
                (_, Some((module, name))) => self.push(import(module).name(name)),
            }
        }
        self.open.pop();
    }

    fn copy(&mut self, span: Span) {
        let inside =
            (0..self.edits.len()).filter(|it| !self.open.contains(it) && covers(span, self.edits[*it].span));
        let mut at = span.start;
        for index in outermost(self.edits, inside) {
            self.source(Span::new(at, self.edits[index].span.start));
            self.edit(index);
            at = self.edits[index].span.end;
        }
        self.source(Span::new(at, span.end));
    }
}
