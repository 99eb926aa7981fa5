//! What tests showed of the code beyond its lines: the warnings that it raised, and what its probes saw.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

/// Tells one probe of a run from the others.
pub type ProbeId = u32;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Warning {
    /// The project's own file that caused it, which need not be the one that raised it.
    pub path: String,
    pub line: u32,
    /// The name of its class, such as `DeprecationWarning`.
    pub category: String,
    pub message: String,
    pub is_deprecation: bool,
}

/// What one test showed, or all the code that ran outside the tests.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Observed {
    /// For each class, by its full name, the probes whose expression gave an instance of it.
    pub probes: BTreeMap<String, BTreeSet<ProbeId>>,
    pub warnings: BTreeSet<Warning>,
    /// By path, the lines that were reached but do not count as run, since some code on them was passed over.
    pub partial_lines: BTreeMap<String, BTreeSet<u32>>,
    /// Whether it started another process. That records no lines, so it may have run any.
    pub has_subprocess: bool,
}

impl Observed {
    pub fn merge(&mut self, mut other: Self) {
        for (into, from) in [(&mut self.probes, other.probes), (&mut self.partial_lines, other.partial_lines)]
        {
            from.into_iter().for_each(|(key, numbers)| into.entry(key).or_default().extend(numbers));
        }
        self.has_subprocess |= other.has_subprocess;
        self.warnings.append(&mut other.warnings);
    }

    /// The probes whose expression was evaluated.
    pub fn evaluated(&self) -> BTreeSet<ProbeId> {
        self.probes.values().flatten().copied().collect()
    }
}
