//! What the user asks of an upgrade.

use std::fmt;

use recoat_config::PythonTarget;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What to upgrade. Exactly one of `targets`, `all` and `since` says so.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    /// What moves together: `NAME`, `NAME==2.0` or another Python requirement, `NAME@2` for npm, or `python3.N`.
    pub targets: Vec<String>,
    /// Upgrade every outdated package in turn, and keep each that ends green.
    pub all: bool,
    /// Mend the code for the dependencies that have changed since this git reference.
    pub since: Option<String>,
    /// Deliver the best attempt, even if tests still fail.
    pub allow_failing: bool,
    /// Stop supporting the Pythons before `python3.N`, or those that a new release cannot run on.
    pub drop_older: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadPlan {
    #[error("name what to upgrade, or pass --all or --since")]
    Empty,
    #[error("names, --all and --since each say what to upgrade; give only one of them")]
    SeveralKinds,
    #[error("`{0}` names nothing to upgrade; write NAME, NAME==VERSION, NAME@VERSION for npm, or python3.N")]
    BadTarget(String),
    #[error("`{0}` is named twice")]
    Repeated(String),
    #[error("--drop-older needs a Python to move to, such as python3.13, or a Python package")]
    NothingToDrop,
    #[error("--all keeps only the upgrades that end green; name a package to use --allow-failing")]
    AllFailing,
}

/// One of a plan's targets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Python(u32),
    /// A name that either ecosystem might have.
    Bare(String),
    Requirement {
        name: String,
        text: String,
    },
    Npm {
        name: String,
        range: Option<String>,
    },
}

impl Plan {
    /// Whether it asks for no upgrade, so that a face may list what is outdated instead.
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty() && !self.all && self.since.is_none()
    }

    /// Refuses what cannot work for any project.
    pub fn check(&self) -> Result<(), BadPlan> {
        self.parse().map(drop)
    }

    pub(crate) fn parse(&self) -> Result<Vec<Target>, BadPlan> {
        match [!self.targets.is_empty(), self.all, self.since.is_some()].iter().filter(|is| **is).count() {
            0 => return Err(BadPlan::Empty),
            1 => {}
            _ => return Err(BadPlan::SeveralKinds),
        }
        let mut targets: Vec<Target> = Vec::new();
        for text in &self.targets {
            let target = Target::parse(text.trim()).ok_or_else(|| BadPlan::BadTarget(text.clone()))?;
            if targets.iter().any(|other| other.name().eq_ignore_ascii_case(target.name())) {
                return Err(BadPlan::Repeated(target.name().into()));
            }
            targets.push(target);
        }
        if self.drop_older && !self.all && targets.iter().all(|target| matches!(target, Target::Npm { .. })) {
            return Err(BadPlan::NothingToDrop);
        }
        if self.all && self.allow_failing { Err(BadPlan::AllFailing) } else { Ok(targets) }
    }
}

impl Target {
    /// What it lets through goes to a package manager, so it can be no option, path or address.
    fn parse(text: &str) -> Option<Self> {
        if let Ok(PythonTarget(minor)) = text.parse() {
            return Some(Self::Python(minor));
        }
        let is_letter = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
        let is_word = |word: &str| word.starts_with(char::is_alphanumeric) && word.chars().all(is_letter);
        let is_range =
            |range: &str, marks: &str| range.chars().all(|mark| is_letter(mark) || marks.contains(mark));
        let scope = usize::from(text.starts_with('@'));
        if scope > 0 || text.contains('@') {
            let (name, range) = text[scope..]
                .split_once('@')
                .map_or((&text[scope..], None), |(name, range)| (name, Some(range)));
            let is_valid = name.split('/').count() == scope + 1
                && name.split('/').all(is_word)
                && range.is_none_or(|range| {
                    !range.is_empty() && !range.starts_with('.') && is_range(range, "<>=~^*|+ ")
                });
            return is_valid.then(|| Self::Npm {
                name: text[..scope + name.len()].into(),
                range: range.map(Into::into),
            });
        }
        let (name, rest) = text.split_at(text.find(|letter| !is_letter(letter)).unwrap_or(text.len()));
        let is_interpreter = name
            .strip_prefix("python")
            .is_some_and(|number| number.chars().all(|digit| digit.is_ascii_digit() || digit == '.'));
        if !is_word(name) || is_interpreter {
            None
        } else if rest.is_empty() {
            Some(Self::Bare(name.into()))
        } else {
            let is_valid = rest.trim_start().starts_with(['[', '<', '>', '=', '~', '!'])
                && is_range(rest, "[]<>=~!,*+ ");
            is_valid.then(|| Self::Requirement { name: name.into(), text: text.into() })
        }
    }

    fn name(&self) -> &str {
        match self {
            Self::Python(_) => "python",
            Self::Bare(name) | Self::Requirement { name, .. } | Self::Npm { name, .. } => name,
        }
    }
}

/// As the user would write it.
impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Python(minor) => write!(out, "{}", PythonTarget(*minor)),
            Self::Npm { name, range: Some(range) } => write!(out, "{name}@{range}"),
            Self::Bare(text) | Self::Requirement { text, .. } | Self::Npm { name: text, .. } => {
                out.write_str(text)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_says_whose_package_it_is() {
        let npm = |name: &str, range: Option<&str>| {
            Some(Target::Npm { name: name.into(), range: range.map(Into::into) })
        };
        assert_eq!(Target::parse("python3.13"), Some(Target::Python(13)));
        assert_eq!(Target::parse("python-dateutil"), Some(Target::Bare("python-dateutil".into())));
        assert_eq!(
            Target::parse("a[b] >=2,<3"),
            Some(Target::Requirement { name: "a".into(), text: "a[b] >=2,<3".into() })
        );
        assert_eq!(Target::parse("a@^2"), npm("a", Some("^2")));
        assert_eq!(Target::parse("@a/b"), npm("@a/b", None));
        assert_eq!(Target::parse("@a/b@next"), npm("@a/b", Some("next")));
    }

    #[test]
    fn an_option_a_path_or_an_address_is_no_target() {
        for text in [
            "",
            "-e",
            "./a",
            "a/b",
            "@a",
            "a@",
            "a@..",
            "a@file:b",
            "a @ b",
            "a b",
            "a==1\n-r x",
            "python",
            "python2.7",
            "python3.12.1",
            "python==3.12",
        ] {
            assert_eq!(Target::parse(text), None, "{text}");
        }
    }
}
