//! Takes a verified change as far as it is approved to go, and leaves the rest waiting.

use std::fs;
use std::path::PathBuf;

use recoat_model::{Observer, counted, sha256};
use recoat_project::Project;
use recoat_report::{Migration, Report, Upgrade};
use recoat_store::{Approval, Decision, Need};

use crate::change::{StoredChange, amend};
use crate::delivery::{Delivered, Delivery};
use crate::error::Error;
use crate::run::{Run, answer, require};
use crate::runs::{Artifact, attempt_name};
use crate::upkeep::close;

impl Run {
    pub fn deliver(
        &self,
        project: &Project,
        migration: &mut Migration,
        delivery: &Delivery,
        observer: Observer,
    ) -> Result<Delivered, Error> {
        migration.report.run.clone_from(&self.id);
        let attempts = self.keep_attempts(&mut migration.report)?;
        let report = &migration.report;
        self.save(migration, delivery, attempts)?;
        if report.changed.is_empty() || delivery.dry_run {
            return self.runs.delivered(&self.id);
        }
        // A move changes two paths, but is one file.
        let moves = migration.results.iter().filter(|result| result.moved_from.is_some()).count();
        let files = counted(report.changed.len() - moves, "file");
        let subject = match report.kept.iter().all(|fix| fix.rule == report.kept[0].rule) {
            true => format!("{}: {files}", report.kept.first().map_or("recoat", |fix| &fix.rule)),
            false => format!("Recoat: {} in {files}", counted(report.kept.len(), "fix")),
        };
        let subject = report.upgrade.as_ref().and_then(Upgrade::subject).unwrap_or(subject);
        let mut change = StoredChange {
            results: migration.results.clone(),
            ported: migration.ported.clone(),
            message: report.commit_message(&subject, &Vec::from_iter(&report.kept)),
            layout: project.layout(&migration.results),
            commits: None,
        };
        self.keep_change(&change)?;
        if moves > 0 {
            let files = Some(super::land::files_digest(project)?);
            self.atomically(|store| amend(store, &self.id, |record| record.wanted.files = files))?;
        }

        let question = match &delivery.branch {
            Some(branch) => format!("Commit the change to {files} on {branch}?"),
            None if delivery.commit => format!("Apply the change to {files}, and commit it?"),
            None => format!("Apply the change to {files}?"),
        };
        let approval = self.open(Need::Change, &sha256(&migration.patch), &question)?;
        let is_flagged =
            !delivery.is_held && (delivery.apply || delivery.branch.is_some() || delivery.interactive);
        let shown = format!("{question}\n{}", String::from_utf8_lossy(&migration.patch));
        if self.obtain_answer(
            &approval,
            is_flagged,
            (delivery.ask && !report.stopped).then_some(&shown),
            observer,
        )? {
            self.land(project, &mut change, &migration.steps, &approval)?;
            if let Some(approval) = self.ask_to_publish(project, &change)?
                && self.obtain_answer(&approval, delivery.approved, Some(&approval.shown), observer)?
            {
                self.publish(project, &change, &approval)?;
            }
        }
        self.runs.delivered(&self.id)
    }

    /// Keeps the best attempt of each upgrade that is not delivered, names it in the report, and gives the paths.
    fn keep_attempts(&self, report: &mut Report) -> Result<Vec<String>, Error> {
        let (steps, mut paths) =
            (report.upgrade.iter_mut().flat_map(|upgrade| &mut upgrade.steps), Vec::new());
        for (index, step) in steps.enumerate().filter(|(_, step)| !step.attempt_patch.is_empty()) {
            let name = step.attempt.insert(attempt_name(index));
            self.keep(name, &step.attempt_patch)?;
            paths.push(self.folder().join(name).display().to_string());
        }
        Ok(paths)
    }

    /// Keeps the report and the patch, and writes the copies that were asked for.
    fn save(
        &self,
        Migration { report, patch, ported, .. }: &Migration,
        delivery: &Delivery,
        attempts: Vec<String>,
    ) -> Result<(), Error> {
        let (markdown, json) = (report.markdown(), report.json());
        self.attach(Artifact::Markdown, markdown.as_bytes())?;
        self.attach(Artifact::Json, json.as_bytes())?;
        self.attach(Artifact::Patch, patch)?;
        let write = |path: &PathBuf, bytes: &[u8]| fs::write(path, bytes).map_err(Error::io("write", path));
        delivery.patch.iter().try_for_each(|path| write(path, patch))?;
        if let Some(path) = &delivery.report {
            write(
                path,
                if path.extension().is_some_and(|extension| extension == "json") { json } else { markdown }
                    .as_bytes(),
            )?;
        }
        if !ported.is_empty() {
            self.runs.store().record_port(&self.root, ported, false)?;
        }
        let place = |copy: &Option<PathBuf>, own: Artifact| {
            copy.clone().unwrap_or(self.folder().join(own.name())).display().to_string()
        };
        let delivered = Delivered {
            run: self.id.clone(),
            changed: report.changed.clone(),
            report: place(&delivery.report, Artifact::Markdown),
            patch: (!patch.is_empty()).then(|| place(&delivery.patch, Artifact::Patch)),
            attempts,
            wanted: delivery.wanted(),
            ..Delivered::default()
        };
        self.atomically(|store| amend(store, &self.id, |record| *record = delivered))
    }

    pub(super) fn open(&self, need: Need, subject: &str, shown: &str) -> Result<Approval, Error> {
        self.atomically(|store| {
            let approval = require(store, &self.id, need, subject, shown)?;
            amend(store, &self.id, |record| record.approval = Some(approval.id.clone()))?;
            Ok(approval)
        })
    }

    /// Answers by a flag or at a prompt, and says whether to go on. Without either, the approval stays pending.
    fn obtain_answer(
        &self,
        approval: &Approval,
        is_flagged: bool,
        question: Option<&String>,
        observer: Observer,
    ) -> Result<bool, Error> {
        let (decision, by) = match question.filter(|_| observer.attended) {
            _ if is_flagged => (Decision::Approved, "flag"),
            Some(question) if (observer.ask)(question) => (Decision::Approved, observer.answered_by),
            Some(_) => (Decision::Rejected, observer.answered_by),
            None => return Ok(false),
        };
        self.atomically(|store| {
            answer(store, approval, decision, by)?;
            if decision == Decision::Rejected { close(store, approval, decision) } else { Ok(()) }
        })?;
        Ok(decision == Decision::Approved)
    }
}
