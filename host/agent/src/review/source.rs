//! The text under review: which files count, and how a place in one becomes a finding.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use recoat_model::{Finding, LineIndex, Severity, Span};
use recoat_project::Project;
use recoat_report::Located;
use recoat_syntax::{Language, decode};

/// Code that no plugin reads, but a model can. Settings and data are not here, since secrets live in them.
const OTHER_CODE: &str =
    "bash c cc cpp cs cxx ex go h hpp java kt lua php pl pyi rb rs scala sh sql svelte swift vue";
const LONGEST_LINE: usize = 500;

pub(super) type Sources = BTreeMap<String, Source>;

pub(super) struct Source {
    pub path: String,
    pub text: String,
    pub language: Language,
    lines: LineIndex,
}

impl Source {
    /// The error is the reason for skipping the file.
    pub fn read(project: &Project, path: &str) -> Result<Self, String> {
        let bytes = project.read(path).map_err(|error| error.to_string())?;
        let language = Language::of_content(path, &bytes);
        let (text, _) = decode(&bytes, language).map_err(|error| error.to_string())?;
        if text.contains('\0') {
            return Err("it is not text".into());
        }
        Ok(Self { path: path.into(), lines: LineIndex::new(&text), text, language })
    }

    /// `None` for a file that is not code, unless the user named it.
    pub fn read_code(project: &Project, path: &str, is_named: bool) -> Option<Result<Self, String>> {
        let extension = file_name(path).rsplit_once('.').map(|(_, extension)| extension);
        let is_other = extension.is_some_and(|it| OTHER_CODE.split(' ').any(|known| known == it));
        if is_named || is_other || Language::of(path) != Language::Text {
            return Some(Self::read(project, path));
        }
        let script = extension.is_none().then(|| Self::read(project, path).ok()).flatten();
        script.filter(|it| it.text.starts_with("#!")).map(Ok)
    }

    pub fn line_count(&self) -> u32 {
        self.lines.line(self.text.len().saturating_sub(1) as u32)
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        self.lines.line(offset as u32)
    }

    /// Without its line end. Empty for a line that does not exist.
    pub fn line(&self, number: u32) -> &str {
        match (1..=self.line_count()).contains(&number) {
            true => self.text[self.lines.span(number).range()].trim_end_matches(['\r', '\n']),
            false => "",
        }
    }

    /// A line as the model sees it.
    pub fn numbered(&self, number: u32, is_changed: bool) -> String {
        let (line, bar) = (self.line(number), if is_changed { '+' } else { '|' });
        let (kept, rest) = line.split_at(line.floor_char_boundary(LONGEST_LINE));
        format!("{number}{bar} {kept}{}\n", if rest.is_empty() { "" } else { " [cut]" })
    }

    /// The offset of a byte of a line, brought within that line.
    pub fn offset(&self, line: u32, byte: usize) -> usize {
        let line = line.clamp(1, self.line_count());
        self.lines.span(line).start as usize + self.line(line).floor_char_boundary(byte)
    }

    /// Whole lines, without the first one's indent.
    pub fn span_of(&self, lines: RangeInclusive<u32>) -> Range<usize> {
        let first = self.line(*lines.start());
        self.offset(*lines.start(), first.len() - first.trim_start().len())
            ..self.offset(*lines.end(), usize::MAX)
    }

    pub fn finding(&self, span: Range<usize>, rule: String, severity: Severity, message: String) -> Located {
        let span = Span::new(span.start as u32, span.end.max(span.start) as u32);
        let path = self.path.clone();
        let finding = Finding {
            rule,
            path,
            span,
            severity,
            message,
            advice: None,
            fixes: Vec::new(),
            blocks: None,
            on_failure: false,
        };
        Located::new(&finding, &self.text, &self.lines)
    }
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// One line of at most about `limit` bytes.
pub(super) fn brief(text: &str, limit: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() <= limit { line } else { format!("{}…", &line[..line.floor_char_boundary(limit)]) }
}
