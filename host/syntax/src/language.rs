//! The languages that Recoat reads, and what a path alone says about a file.

use crate::{Vocabulary, python};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    /// Any other text. Its tree is a single node.
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    Python2,
    Python3,
    /// The language has no dialects.
    Only,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::Python, Self::Text];

    pub fn of(path: &str) -> Self {
        match path.rsplit_once('.').map(|(_, extension)| extension) {
            Some("py" | "pyw") => Self::Python,
            _ => Self::Text,
        }
    }

    /// Like [`Language::of`], but also knows a script with no extension by its `#!` line.
    pub fn of_content(path: &str, bytes: &[u8]) -> Self {
        let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let runs_python =
            first_line.starts_with(b"#!") && memchr::memmem::find(first_line, b"python").is_some();
        if Self::may_be_script(path) && runs_python { Self::Python } else { Self::of(path) }
    }

    pub fn may_be_script(path: &str) -> bool {
        !path.rsplit('/').next().unwrap_or(path).contains('.')
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::Text => "text",
        }
    }

    pub fn dialects(self) -> Vec<&'static str> {
        match self {
            Self::Python => [Dialect::Python2, Dialect::Python3].map(|dialect| dialect.name(self)).into(),
            Self::Text => vec![self.name()],
        }
    }

    pub fn vocabulary(self) -> &'static Vocabulary {
        match self {
            Self::Python => python::vocabulary(),
            Self::Text => Vocabulary::plain(),
        }
    }

    /// Whether the language's conventions mark this path as test code.
    pub fn is_test_path(self, path: &str) -> bool {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let in_test_folder = folders.split('/').any(|part| matches!(part, "test" | "tests" | "testsuite"));
        in_test_folder || (self == Self::Python && python::is_test_name(name))
    }

    /// The name by which other files import this one. `exists` says whether the project has a path.
    pub fn module_name(self, path: &str, exists: impl Fn(&str) -> bool) -> String {
        match self {
            Self::Python => python::module_name(path, exists),
            Self::Text => path.to_owned(),
        }
    }
}

impl Dialect {
    pub fn name(self, language: Language) -> &'static str {
        match self {
            Self::Python2 => "python2",
            Self::Python3 => "python3",
            Self::Only => language.name(),
        }
    }
}
