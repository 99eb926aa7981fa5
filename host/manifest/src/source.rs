//! A manifest's text with plain line ends, and the way back to the text as it was saved.

use std::ops::Range;

use recoat_model::{LineIndex, without_bom};

/// A part of [`Source::text`], and what takes its place.
pub type Edit = (Range<usize>, String);

pub struct Source<'a> {
    pub path: &'a str,
    /// It has no byte order mark, and every line ends in `\n`.
    pub text: String,
    saved: &'a str,
    /// The offsets of the line breaks that were `\r\n`.
    shortened: Vec<usize>,
    lines: LineIndex,
}

impl<'a> Source<'a> {
    pub fn new(path: &'a str, saved: &'a str) -> Self {
        let body = without_bom(saved);
        let shortened =
            body.match_indices("\r\n").enumerate().map(|(earlier, (at, _))| at - earlier).collect();
        let text = body.replace("\r\n", "\n").replace('\r', "\n");
        Self { path, lines: LineIndex::new(&text), text, saved, shortened }
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.lines.line(offset as u32)
    }

    /// Each line without its line break, and where it starts.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.text.split('\n').map(|line| (self.span_of(line).start, line))
    }

    /// Where a slice of [`Self::text`] lies in it.
    pub fn span_of(&self, slice: &str) -> Range<usize> {
        let start = slice.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + slice.len()
    }

    pub fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |at| at + 1)
    }

    pub fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |at| offset + at)
    }

    /// The whitespace before an offset, if nothing else comes before it on its line.
    pub fn indent(&self, offset: usize) -> Option<&str> {
        Some(&self.text[self.line_start(offset)..offset]).filter(|before| before.trim().is_empty())
    }

    /// The saved text with the edits made, or `None` if they change nothing. Of edits that overlap, the first is made.
    pub fn edited(&self, mut edits: Vec<Edit>) -> Option<String> {
        edits.sort_by_key(|(span, _)| (span.start, span.end));
        let mark = self.saved.len() - without_bom(self.saved).len();
        let saved_at = |offset: usize| mark + offset + self.shortened.partition_point(|at| *at < offset);
        let (mut result, mut copied) = (String::new(), 0);
        for (span, text) in edits {
            let Some(kept) = self.saved.get(copied..saved_at(span.start)) else { continue };
            result.extend([kept, &text.replace('\n', self.line_break())]);
            copied = saved_at(span.end);
        }
        result.push_str(&self.saved[copied..]);
        (result != self.saved).then_some(result)
    }

    /// The commonest one.
    fn line_break(&self) -> &'static str {
        if self.shortened.len() * 2 >= self.lines.count() as usize {
            "\r\n"
        } else if self.saved.contains('\r') && !self.saved.contains('\n') {
            "\r"
        } else {
            "\n"
        }
    }
}

pub fn insertion(at: usize, text: String) -> Edit {
    (at..at, text)
}
