//! Judges an environment marker as far as the version of Python and the system decide it.

use std::iter::Peekable;
use std::sync::LazyLock;
use std::vec::IntoIter;

use pep440_rs::{Version, VersionSpecifier};
use regex::Regex;

use crate::Python;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"'[^']*'|"[^"]*"|not\s+in\b|[<>=!~]+|[\w.]+|\S"#).expect("the pattern is valid")
});

/// Real markers nest two or three deep. The limit keeps a strange one from exhausting the stack.
const MOST_BRACKETS: usize = 50;

/// Stands for the latest patch release, which is what an upgrade is taken to move to.
const LATE_PATCH: u64 = 999;

pub fn latest_patch((major, minor): Python) -> Version {
    Version::new([major.into(), minor.into(), LATE_PATCH])
}

/// In this order, `and` is the least of two and `or` the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    No,
    Unknown,
    Yes,
}

/// True unless the marker is known to be false.
pub fn may_hold(marker: &str, python: Python) -> bool {
    let tokens = Vec::from_iter(TOKEN.find_iter(marker).map(|token| token.as_str())).into_iter().peekable();
    marker.matches('(').count() > MOST_BRACKETS || Reader { tokens, python }.any() != Truth::No
}

struct Reader<'a> {
    tokens: Peekable<IntoIter<&'a str>>,
    python: Python,
}

impl Reader<'_> {
    fn any(&mut self) -> Truth {
        let mut truth = self.all();
        while self.tokens.next_if_eq(&"or").is_some() {
            truth = truth.max(self.all());
        }
        truth
    }

    fn all(&mut self) -> Truth {
        let mut truth = self.term();
        while self.tokens.next_if_eq(&"and").is_some() {
            truth = truth.min(self.term());
        }
        truth
    }

    fn term(&mut self) -> Truth {
        if self.tokens.next_if_eq(&"(").is_some() {
            let truth = self.any();
            self.tokens.next();
            return truth;
        }
        match self.comparison() {
            Some(true) => Truth::Yes,
            Some(false) => Truth::No,
            None => Truth::Unknown,
        }
    }

    fn comparison(&mut self) -> Option<bool> {
        let (left, operator, right) = (self.tokens.next()?, self.tokens.next()?, self.tokens.next()?);
        let (left, right) = (self.value(left)?, self.value(right)?);
        if let (Ok(version), Ok(specifier)) =
            (left.parse(), format!("{operator}{right}").parse::<VersionSpecifier>())
        {
            return Some(specifier.contains(&version));
        }
        match operator {
            "==" => Some(left == right),
            "!=" => Some(left != right),
            "in" => Some(right.contains(&left)),
            _ => operator.starts_with("not").then(|| !right.contains(&left)),
        }
    }

    fn value(&self, token: &str) -> Option<String> {
        let (platform, system) =
            if cfg!(target_os = "macos") { ("darwin", "Darwin") } else { ("linux", "Linux") };
        Some(match token {
            "python_version" => format!("{}.{}", self.python.0, self.python.1),
            "python_full_version" | "implementation_version" => latest_patch(self.python).to_string(),
            "implementation_name" => "cpython".into(),
            "platform_python_implementation" => "CPython".into(),
            "os_name" => "posix".into(),
            "sys_platform" => platform.into(),
            "platform_system" => system.into(),
            _ => token.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?.into(),
        })
    }
}
