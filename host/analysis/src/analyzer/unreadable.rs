//! Turns a source file that was skipped into a finding.

use recoat_model::{Finding, LineIndex, Skipped, without_bom};
use recoat_plugin::Source;
use recoat_report::Located;
use recoat_syntax::{Document, Language};

use super::covering;
use crate::analyzer::{Analyzer, Purpose};
use crate::files::Overlay;
use crate::unchecked;

/// How much of a skipped file is searched for a comment that suppresses the finding.
const HEAD_BYTES: usize = 1024;

impl Analyzer<'_> {
    /// Whether the path alone shows that a selected rule would have checked it. Protected files are not due.
    pub fn is_due(&self, overlay: &Overlay, path: &str) -> bool {
        let language = Language::of(path);
        let mut rules =
            self.plugins().flat_map(|(_, loaded)| covering(loaded, Purpose::Report, path, language));
        let is_source = language != Language::Text && rules.next().is_some();
        (is_source || self.is_named(overlay, Purpose::Report, path))
            && !self.workspace.project.is_protected(path)
    }

    /// The finding for a skipped file, unless it is suppressed. With `is_regular`, the file may be opened, since
    /// its first line can hold a comment whatever is wrong further on.
    pub fn unreadable(&self, overlay: &Overlay, skipped: &Skipped, is_regular: bool) -> Option<Located> {
        let path = &skipped.path;
        let bytes = is_regular.then(|| self.workspace.project.read(path).ok()).flatten().unwrap_or_default();
        let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD_BYTES)]);
        let first_line = without_bom(&head).lines().next().unwrap_or_default();
        let document = Document::new(first_line.into(), Language::of(path), None);
        let source =
            Source { path: path.clone(), module: String::new(), is_test: false, on_target: false, document };
        let mut findings = vec![unchecked::unreadable(skipped)];
        self.suppress(overlay, &source, &mut findings, false);
        findings.first().map(locate)
    }
}

/// It quotes nothing, so its fingerprint stays the same however the file changes.
pub(super) fn locate(finding: &Finding) -> Located {
    Located::new(finding, "", &LineIndex::new(""))
}
