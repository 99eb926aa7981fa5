//! A dependency as a file declares it.

use recoat_sdk::Span;
use recoat_sdk::javascript::Dependency;

/// Only what comes from a registry: a path or a repository may hold a fork under the old name.
pub struct Declared {
    pub name: String,
    pub range: String,
    /// Of the name.
    pub span: Span,
}

impl Declared {
    pub fn new(name: &str, range: &str, start: usize) -> Self {
        let span = Span::new(start as u32, (start + name.len()) as u32);
        Self { name: name.to_owned(), range: range.to_owned(), span }
    }

    pub fn of_npm(Dependency { name, range, span, .. }: Dependency) -> Option<Self> {
        let Some(alias) = range.strip_prefix("npm:") else {
            let is_published = range.starts_with("catalog:") || !range.contains([':', '/']);
            return is_published.then(|| Self::new(name, range, span.start as usize + 1));
        };
        let (name, range) =
            alias.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unwrap_or((alias, ""));
        Some(Self::new(name, range, span.end as usize - 1 - alias.len()))
    }

    /// Reads a PEP 508 requirement that begins at `start` in its file.
    pub fn of_requirement(text: &str, start: usize) -> Option<Self> {
        let bare = text.trim_start();
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
        let (name, rest) = bare.split_at(bare.find(|c| !is_in_name(c)).unwrap_or(bare.len()));
        let rest = match rest.trim_start().strip_prefix('[') {
            Some(extras) => extras.split_once(']')?.1,
            None => rest,
        };
        let range = rest.split(';').next()?.trim().trim_matches(['(', ')']).trim();
        let is_valid = name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && (range.is_empty() || range.starts_with(['<', '>', '=', '!', '~']));
        is_valid.then(|| Self::new(name, range, start + text.len() - bare.len()))
    }
}
