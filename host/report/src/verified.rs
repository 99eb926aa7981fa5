//! A verified change with its report, ready to be delivered.

use recoat_model::{FileResult, Ported};

use crate::migration::{Kept, Report};
use crate::upgrade::UpgradeStep;

pub struct Migration {
    pub report: Report,
    pub patch: Vec<u8>,
    pub results: Vec<FileResult>,
    /// For a branch, one for each rule. The last has all of `results`.
    pub steps: Vec<Step>,
    /// The files that now count as Python 3.
    pub ported: Vec<Ported>,
}

/// One rule's share of a migration.
pub struct Step {
    /// For its commit: what was kept, and what speaks for it.
    pub message: String,
    /// The files with this step and all before it, against the project as it was.
    pub results: Vec<FileResult>,
}

/// How many fixes a commit's message lists.
const LISTED: usize = 50;

fn listed(kept: &[&Kept]) -> String {
    let line = |fix: &&Kept| format!("- {}:{} {} ({})\n", fix.path, fix.line, fix.title, fix.evidence);
    let mut listed: String = kept.iter().take(LISTED).map(line).collect();
    listed.extend((kept.len() > LISTED).then(|| format!("- and {} more\n", kept.len() - LISTED)));
    listed
}

impl Report {
    /// For the commit of one step of an upgrade, whose report this is.
    pub fn upgrade_message(&self, step: &UpgradeStep) -> String {
        let sentences =
            [step.verdict()].into_iter().chain(step.details().into_iter().filter(|_| step.delivered));
        let (said, fixes) = (Vec::from_iter(sentences).join("\n"), listed(&Vec::from_iter(&self.kept)));
        format!("{}\n\n{said}\n\n{fixes}", step.subject()).trim_end().into()
    }

    pub fn commit_message(&self, subject: &str, kept: &[&Kept]) -> String {
        let listed = listed(kept);
        let counts = || {
            format!(
                "Tests before the run: {}\nTests after the whole run: {}",
                self.tests.before, self.tests.after
            )
        };
        format!("{subject}\n\n{listed}\n{}", self.tests.absence().map_or_else(counts, Into::into))
    }
}
