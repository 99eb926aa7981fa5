//! Adds the steps of an upgrade up to one change, with one report and a commit for each step.

use std::collections::BTreeSet;

use recoat_migrate::{Handover, Session};
use recoat_model::PortedFiles;
use recoat_report::{Migration, Report, Step, Upgrade};

use crate::context::Context;
use crate::error::Error;
use crate::stages::Taken;

pub struct Tally<'a> {
    context: &'a Context<'a>,
    upgrade: Upgrade,
    commits: Vec<Step>,
    /// That of the last step which was delivered, or else of the first, with the fixes and the runs of them all.
    report: Option<Report>,
    pub notes: Vec<String>,
}

impl<'a> Tally<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, upgrade: Upgrade::default(), commits: Vec::new(), report: None, notes: Vec::new() }
    }

    pub fn has_delivery(&self) -> bool {
        !self.commits.is_empty()
    }

    /// The context must have kept the step's results.
    pub fn add(&mut self, Taken { step, report, results }: Taken) {
        if let Some(report) = report {
            if !results.is_empty() {
                let message = report.upgrade_message(&step);
                self.commits.push(Step { message, results: self.context.kept() });
            }
            self.report = Some(match self.report.take() {
                None => report,
                Some(earlier) if step.delivered => joined(report, earlier),
                Some(earlier) => joined(earlier, report),
            });
        }
        self.upgrade.steps.push(step);
    }

    pub fn finish(self) -> Result<Migration, Error> {
        let Context { workspace, observer, .. } = *self.context;
        let mut report = match self.report {
            Some(report) => report,
            None => {
                Session::new(workspace, PortedFiles::default(), observer)?.finish(Handover::default())?.report
            }
        };
        let (results, mut said) = (self.context.kept(), BTreeSet::new());
        report.notes.extend(self.notes);
        report.notes.retain(|note| said.insert(note.clone()));
        report.changed = results.iter().map(|result| result.path.clone()).collect();
        report.stopped |= self.upgrade.was_stopped();
        report.in_force.commit = workspace.in_force().commit;
        report.upgrade = Some(self.upgrade);
        let patch = workspace.project.patch(&results);
        Ok(Migration { report, patch, results, steps: self.commits, ported: Vec::new() })
    }
}

/// `main`, with what another step kept, learned and spent.
fn joined(mut main: Report, other: Report) -> Report {
    main.tests.runs += other.tests.runs;
    main.tests.full_runs += other.tests.full_runs;
    for (id, rule) in other.rules.into_iter().filter(|(_, rule)| rule.kept + rule.rejected > 0) {
        let summary = main.rules.entry(id).or_default();
        summary.kept += rule.kept;
        summary.rejected += rule.rejected;
        summary.risk = rule.risk;
    }
    // Lines that were counted in another state of a file would point elsewhere.
    for (path, lines) in other.tested_lines {
        main.tested_lines.entry(path).or_insert(lines);
    }
    main.kept.extend(other.kept);
    main.kept.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    main.rejected.extend(other.rejected);
    main.derived.extend(other.derived);
    main.tables.extend(other.tables);
    main.errors.extend(other.errors);
    main.notes.extend(other.notes);
    main
}
