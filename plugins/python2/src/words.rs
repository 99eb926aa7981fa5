//! Searches a file's text. The survey sees every file, so it must rule most out quickly and without a parse.

use memchr::memmem;

pub fn holds(text: &str, part: &str) -> bool {
    memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}

/// The text before and after each occurrence of `part`.
pub fn around<'a>(text: &'a str, part: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    memmem::find_iter(text.as_bytes(), part).map(|at| (&text[..at], &text[at + part.len()..]))
}
