//! Ends a session with the report, and the files that it would write.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use recoat_analysis::record_port;
use recoat_config::is_porting;
use recoat_gate::{ChangeId, ChangeSet};
use recoat_model::{FileResult, Ported, counted};
use recoat_report::{Kept, Migration, Report, Step};
use recoat_syntax::Dialect;

use super::Stage;
use crate::assemble::assemble;
use crate::decision::Decision;
use crate::error::Error;
use crate::session::Session;
use crate::session::work::Work;
use crate::upgrades::suggest_upgrades;

/// What the delivery needs of a session.
#[derive(Clone, Copy, Default)]
pub struct Handover {
    /// Put each fix to the user first.
    pub interactive: bool,
    /// Split the change into one step for each rule.
    pub by_rule: bool,
}

impl Session<'_> {
    /// What is staged but not judged is left out.
    pub fn finish(mut self, handover: Handover) -> Result<Migration, Error> {
        self.snapshot(handover)
    }

    /// The same for a session that goes on.
    pub fn snapshot(&mut self, handover: Handover) -> Result<Migration, Error> {
        match &mut self.stage {
            Stage::Exploring => self.work.finish(&mut Decision::untried(), handover),
            Stage::Judging(decision) => self.work.finish(decision, handover),
        }
    }
}

impl Work<'_> {
    fn finish(&mut self, decision: &mut Decision, handover: Handover) -> Result<Migration, Error> {
        self.note_findings_before(decision);
        if handover.interactive {
            self.consult(decision)?;
        }
        let _phase = tracing::info_span!("report").entered();
        let (workspace, state, mut notes) = (self.workspace, decision.gate.result(), Vec::new());
        let mut results = self.trials.live.weave.results(&state)?;
        if let Some(dependencies) = &mut self.trials.dependencies {
            results.extend(dependencies.lockfiles(&results)?);
            results.sort_by(|a, b| a.path.cmp(&b.path));
            notes = dependencies.take_notes();
        }
        let ran_all = decision.gate.rules.is_none();
        if ran_all {
            notes.extend(suggest_upgrades(&mut self.trials.live, &self.walk.files));
        }
        let files = &self.trials.live.weave.files;
        let is_whole = ran_all && workspace.rules.port_is_whole() && !decision.stopped;
        let ported = results.iter().filter(|_| is_whole).filter_map(|result| {
            let original = files.read_any(&result.path).ok()?;
            let (before, after) = (result.before.clone()?, result.after.clone()?);
            (original.dialect() == Dialect::Python2).then(|| Ported {
                path: result.path.clone(),
                before,
                after,
            })
        });
        let ported: Vec<Ported> = ported.collect();
        if workspace.options.is_port && !ported.is_empty() {
            results.extend(self.port_record(decision, &ported)?);
            results.sort_by(|a, b| a.path.cmp(&b.path));
        }
        let findings_before = self.findings_before.clone().unwrap_or_default();
        let upgrade = self.failed_upgrades(decision, &results)?;
        let mut report = assemble(workspace, &mut self.trials, decision, findings_before, &results, notes);
        report.upgrade = upgrade;
        self.report_derived(decision, &mut report);
        let steps = if handover.by_rule { self.steps(&state, &report, &results)? } else { Vec::new() };
        Ok(Migration { report, patch: workspace.project.patch(&results), results, steps, ported })
    }

    /// While tests fail, a file that was left as it is, though the rules had doubts about it, is not finished.
    fn port_record(&self, decision: &Decision, ported: &[Ported]) -> Result<Option<FileResult>, Error> {
        let (live, rules) = (&self.trials.live, &self.workspace.rules);
        let sites = live.weave.catalog.sites.iter().filter(|_| !decision.gate.is_green());
        let doubts = sites.filter(|site| rules.find(&site.rule).is_some_and(|(_, rule)| is_porting(rule)));
        let skipped = live.skipped.iter().map(|file| file.path.as_str());
        let mut unfinished: BTreeSet<&str> =
            doubts.map(|site| site.place.path.as_str()).chain(skipped).collect();
        ported.iter().for_each(|file| _ = unfinished.remove(file.path.as_str()));
        let is_covered =
            |path: &str| self.walk.files.binary_search_by(|file| file.as_str().cmp(path)).is_ok();
        Ok(record_port(self.workspace, &self.stored_ports, |path| {
            is_covered(path) && !unfinished.contains(path)
        })?)
    }

    /// Puts each kept fix to the user, and an upgrade as a whole.
    fn consult(&mut self, decision: &mut Decision) -> Result<(), Error> {
        let (weave, best) = (&mut self.trials.live.weave, decision.gate.state.clone());
        let (mut accepted, mut declined) = (ChangeSet::new(), Vec::new());
        for id in weave.catalog.in_force(&best).collect::<Vec<_>>() {
            let catalog = &weave.catalog;
            if accepted.contains(id) || declined.contains(&id) || !catalog.fits(&accepted, id) {
                continue;
            }
            let (candidate, group) = (catalog.candidate(id), catalog.candidate(id).upgrade());
            let is_part = |other: &ChangeId| {
                *other == id || (group.is_some() && catalog.candidate(*other).upgrade() == group)
            };
            let ids: Vec<ChangeId> = catalog.in_force(&best).filter(is_part).collect();
            let (site, next) = (&catalog.sites[candidate.sites[0]], catalog.with(&accepted, &ids));
            let question = format!(
                "Keep this {} fix of {} at {}:{}?",
                candidate.grade, site.rule, site.place.path, site.line
            );
            let earlier: BTreeMap<_, _> =
                weave.results(&accepted)?.into_iter().map(|result| (result.path, result.after)).collect();
            let step = |result: FileResult| FileResult {
                before: earlier.get(&result.path).cloned().unwrap_or(result.before),
                ..result
            };
            let patch = self
                .workspace
                .project
                .patch(&weave.results(&next)?.into_iter().map(step).collect::<Vec<_>>());
            if !self.observer.is_interrupted()
                && (self.observer.ask)(&format!("{question}\n{}", String::from_utf8_lossy(&patch)))
            {
                accepted = next;
            } else {
                declined.extend(ids);
            }
        }
        if !declined.is_empty() {
            let baseline = self.trials.suite.is_some().then(|| Rc::clone(&decision.before));
            // Even a run that was stopped must not deliver what was declined.
            let stopped = std::mem::take(&mut decision.stopped);
            self.with_gate(decision, |gate| gate.withdraw(&declined, baseline))?;
            decision.stopped |= stopped;
        }
        Ok(())
    }

    /// A fix that builds on a later rule's goes in with that rule.
    fn steps(&mut self, state: &ChangeSet, report: &Report, all: &[FileResult]) -> Result<Vec<Step>, Error> {
        let weave = &mut self.trials.live.weave;
        let mut by_rule: Vec<(String, Vec<ChangeId>)> = Vec::new();
        for id in weave.catalog.in_force(state) {
            let rule = &weave.catalog.sites[weave.catalog.candidate(id).sites[0]].rule;
            match by_rule.iter_mut().find(|(known, _)| known == rule) {
                Some((_, ids)) => ids.push(id),
                None => by_rule.push((rule.clone(), vec![id])),
            }
        }
        let (mut steps, mut ids, count) = (Vec::new(), Vec::new(), by_rule.len());
        for (rule, own) in by_rule {
            ids.extend(own);
            let so_far = weave.catalog.with(&ChangeSet::new(), &ids);
            let results = if steps.len() + 1 == count { all.into() } else { weave.results(&so_far)? };
            let kept: Vec<&Kept> = report.kept.iter().filter(|fix| fix.rule == rule).collect();
            steps.push(Step {
                message: report.commit_message(&format!("{rule}: {}", counted(kept.len(), "fix")), &kept),
                results,
            });
        }
        Ok(steps)
    }
}
