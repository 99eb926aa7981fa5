//! Cuts a file into the passages that a search returns.

use std::ops::Range;

use recoat_syntax::{Document, Language};

use crate::{markdown, words};

const MOST_CODE_LINES: usize = 80;
const MOST_TEXT_LINES: usize = 40;
const MOST_BYTES: usize = 4000;
/// How much of a symbol's docs stands for it.
const DOCS_BYTES: usize = 400;

#[derive(Debug, PartialEq)]
pub struct Chunk {
    pub line: u32,
    pub end_line: u32,
    /// The symbol or the headings that it lies in.
    pub title: String,
    /// The start of that symbol's docs. `None` if the chunk is not code.
    pub docs: Option<String>,
    pub text: String,
}

/// A run of lines that belong together, by their indexes.
type Run = (Range<usize>, String, Option<String>);

pub fn chunks(path: &str, text: String, language: Language) -> Vec<Chunk> {
    let document = Document::new(text, language, None);
    let lines: Vec<&str> = document.text().lines().collect();
    let has_headings =
        [".md", ".markdown", ".mdx", ".rst"].iter().any(|end| path.to_lowercase().ends_with(end));
    let (runs, most) = match language {
        Language::Text if has_headings => (by_heading(&lines), MOST_TEXT_LINES),
        Language::Text => (vec![(0..lines.len(), String::new(), None)], MOST_TEXT_LINES),
        _ => (by_symbol(&document, lines.len()), MOST_CODE_LINES),
    };
    let mut chunks = Vec::new();
    for (range, title, docs) in runs {
        for part in split(&lines, range, most) {
            let text = lines[part.clone()].join("\n");
            // Closing brackets, or a heading with nothing under it.
            let is_bare = !text.contains(char::is_alphanumeric)
                || (has_headings && part.len() == 1 && text.starts_with('#'));
            if !is_bare {
                let (line, end_line) = (part.start as u32 + 1, part.end as u32);
                chunks.push(Chunk { line, end_line, title: title.clone(), docs: docs.clone(), text });
            }
        }
    }
    chunks
}

fn by_heading(lines: &[&str]) -> Vec<Run> {
    let top = markdown::body_start(lines);
    let starts: Vec<_> = [(top, Vec::new())].into_iter().chain(markdown::headings(lines)).collect();
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([lines.len()]);
    starts.iter().zip(ends).map(|((start, titles), end)| (*start..end, titles.join(" > "), None)).collect()
}

/// Each line goes to the innermost symbol around it, but a function that fits in a chunk stays whole.
fn by_symbol(document: &Document, count: usize) -> Vec<Run> {
    let (symbols, lines) = (document.outline(), document.lines());
    let (mut owners, mut is_whole) = (vec![None; count], Vec::<bool>::new());
    for (index, symbol) in symbols.iter().enumerate() {
        let range =
            lines.line(symbol.span.start) as usize - 1..(lines.line(symbol.span.end) as usize).min(count);
        let is_inside_whole = symbol.parent.is_some_and(|parent| is_whole[parent]);
        is_whole.push(is_inside_whole || (symbol.is_function && range.len() <= MOST_CODE_LINES));
        if let Some(owned) = owners.get_mut(range).filter(|_| !is_inside_whole) {
            owned.fill(Some(index));
        }
    }
    let mut start = 0;
    let run = |same: &[Option<usize>]| {
        let symbol = same[0].map(|index| &symbols[index]);
        let docs = symbol.and_then(|it| it.docs).map_or("", |span| &document.text()[span.range()]);
        start += same.len();
        (start - same.len()..start, symbol.map(|it| it.name.clone()).unwrap_or_default(), Some(summary(docs)))
    };
    owners.chunk_by(|a, b| a == b).map(run).collect()
}

/// Docs without their markers, up to the list of parameters.
fn summary(docs: &str) -> String {
    let lines = docs.lines().map(|line| line.trim_matches(['"', '\'', '#', '/', '*', ' ', '\t']));
    let is_prose =
        |line: &&str| !line.starts_with(['@', ':', '>']) && !matches!(*line, "Args:" | "Parameters");
    let text = lines.take_while(is_prose).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    text[..text.floor_char_boundary(DOCS_BYTES)].to_owned()
}

/// Parts of at most `most` lines, ending at a blank line where one is near, with none at either end.
fn split(lines: &[&str], mut range: Range<usize>, most: usize) -> Vec<Range<usize>> {
    let is_blank = |index: &usize| lines[*index].trim().is_empty();
    let mut parts = Vec::new();
    while let Some(start) = range.clone().find(|index| !is_blank(index)) {
        let mut bytes = 0;
        let fits = |index: &usize| {
            bytes += lines[*index].len() + 1;
            bytes <= MOST_BYTES
        };
        let limit = start + (start..range.end).take(most).take_while(fits).count().max(1);
        let pause = (start + (limit - start) / 2..limit).rfind(is_blank).filter(|_| limit < range.end);
        range.start = pause.unwrap_or(limit);
        parts.push(start..(start..range.start).rfind(|index| !is_blank(index)).unwrap_or(start) + 1);
    }
    parts
}

/// The texts whose vectors, averaged, stand for a chunk. For code, what it is called and says of itself
/// counts as much as all that it does.
pub fn views(path: &str, title: &str, docs: Option<&str>, text: &str) -> Vec<String> {
    let stem = path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default();
    let text = &text[..text.floor_char_boundary(MOST_BYTES)];
    let Some(docs) = docs else { return vec![format!("{} {title}: {text}", words::prose(stem))] };
    let body = format!("{} {}: {}", words::prose(stem), words::prose(title), words::prose(text));
    if title.is_empty() { vec![body] } else { vec![format!("{}. {docs}", words::prose(title)), body] }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(path: &str, text: &str) -> Vec<String> {
        let chunks = chunks(path, text.into(), Language::of(path));
        chunks.iter().map(|it| format!("{}-{} {}", it.line, it.end_line, it.title)).collect()
    }

    #[test]
    fn code_is_cut_by_function_and_class() {
        let python = "import os\n\n# Why.\n@cached\ndef f():\n    def g(): pass\n\nclass A:\n    'Doc.'\n    def m(self):\n        pass\n";
        assert_eq!(cut("a.py", python), ["1-1 ", "3-6 f", "8-9 A", "10-11 A.m"]);
        let script = "/** Doc. */\n\nA.prototype.m = function () {\n};\nexport const f = () => 1;\nclass B {\n  n() {}\n}\n";
        assert_eq!(cut("a.js", script), ["1-4 A.m", "5-5 f", "6-6 B", "7-7 B.n"]);
    }

    #[test]
    fn markdown_is_cut_by_heading_and_not_inside_code() {
        let text = "---\na: b\n---\n# One\n\n## Two\n```\n# comment\n```\nThree\n-----\ntext\n";
        assert_eq!(cut("a.md", text), ["6-9 One > Two", "10-12 One > Three"]);
    }

    #[test]
    fn long_text_is_cut_at_blank_lines_and_none_is_lost() {
        let text = format!("{}\n{}", "a\n".repeat(30), "b\n".repeat(50));
        assert_eq!(cut("a.txt", &text), ["1-30 ", "32-71 ", "72-81 "]);
    }
}
