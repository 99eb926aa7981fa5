//! Patterns over project paths.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::Error;

/// Globs that match a whole path. `*` does not cross `/`, and `**` does. The default matches nothing.
#[derive(Clone, Debug, Default)]
pub struct Globs(GlobSet);

impl Globs {
    pub fn new(patterns: &[String]) -> Result<Globs, Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let glob = GlobBuilder::new(pattern.trim_start_matches("./")).literal_separator(true).build();
            set.add(glob.map_err(|error| invalid(pattern, error.kind()))?);
        }
        set.build().map(Globs).map_err(|error| invalid(&patterns.join(", "), error.kind()))
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(path)
    }
}

/// One pattern, read as in a .gitignore.
#[derive(Clone)]
pub struct Pattern(Gitignore);

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self, Error> {
        gitignore_style(&[pattern.into()]).map(Self)
    }

    pub fn covers(&self, file: &str) -> bool {
        self.0.matched_path_or_any_parents(file, false).is_ignore()
    }
}

/// Compiles patterns as if they were the lines of a .gitignore at the root.
pub(crate) fn gitignore_style(patterns: &[String]) -> Result<Gitignore, Error> {
    let mut builder = GitignoreBuilder::new(".");
    for pattern in patterns {
        // People write `./build` for what git spells `/build`.
        let line = if pattern.starts_with("./") { &pattern[1..] } else { pattern };
        builder.add_line(None, line).map_err(|error| match error {
            ignore::Error::Glob { err, .. } => invalid(pattern, err),
            other => invalid(pattern, other),
        })?;
    }
    builder.build().map_err(|error| invalid(&patterns.join(", "), error))
}

fn invalid(pattern: &str, reason: impl ToString) -> Error {
    Error::Glob { pattern: pattern.to_owned(), reason: reason.to_string() }
}
