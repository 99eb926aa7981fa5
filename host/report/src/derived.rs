//! What a migration worked out from the libraries themselves.

use serde::Serialize;

/// One change, at all of its sites.
#[derive(Clone, Debug, Serialize)]
pub struct Derived {
    /// The rule under which `kept` lists its fixes.
    pub rule: String,
    /// `None` for an edit at one place, which no table could hold.
    pub package: Option<String>,
    /// What no longer worked.
    pub subject: String,
    pub title: String,
    /// Why it was proposed.
    pub reason: String,
    pub sites: Vec<DerivedSite>,
    /// The places that may need it too, and were left alone.
    pub left: Vec<DerivedSite>,
}

/// Its line is that of the file as it was.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct DerivedSite {
    pub path: String,
    pub line: u32,
    /// Whether a passing test ran it.
    pub ran: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct DerivedTable {
    pub package: String,
    /// TOML, as `--plugins` loads it.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Requirement {
    /// What the code imports.
    pub module: String,
    /// What to install for it.
    pub package: String,
}
