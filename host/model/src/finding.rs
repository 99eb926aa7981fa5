//! What a rule reports, and the fixes it offers.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Change, Span};

/// Open key-value pairs, which let the plugin contract grow without a new version.
pub type Attributes = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    #[default]
    Warning,
    Error,
}

/// How much evidence a fix needs before it is kept, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// The same behaviour, by reasoning the rule can do.
    Safe,
    /// Right unless something the rule cannot see is unusual.
    Risky,
    /// A guess, or a deliberate change of behaviour.
    Speculative,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// `plugin/rule`.
    pub rule: String,
    /// Relative to the project, with `/` between parts.
    pub path: String,
    pub span: Span,
    pub severity: Severity,
    pub message: String,
    /// What a person could do about it.
    pub advice: Option<String>,
    /// Alternatives, best first. At most one is kept.
    pub fixes: Vec<Fix>,
    /// The group of an upgrade that must not change a version while this finding stands.
    pub blocks: Option<String>,
    /// It is not reported. Its fixes are guesses for where a test fails.
    pub on_failure: bool,
}

/// It is stored only for an audit, which asks for no change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub title: String,
    pub grade: Grade,
    /// The old form cannot work on the target.
    pub required: bool,
    /// Fixes of one plugin that share a group are kept or rejected together.
    pub group: Option<String>,
    #[serde(skip)]
    pub change: Change,
    pub attributes: Attributes,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Safe => "safe",
            Self::Risky => "risky",
            Self::Speculative => "speculative",
        })
    }
}
