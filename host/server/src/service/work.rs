//! Carries out a job, as the command line would with nobody there to ask.

use std::sync::atomic::AtomicBool;

use recoat_agent::repair::{self, Help};
use recoat_agent::task::{self, Task};
use recoat_engine::examples;
use recoat_model::Observer;
use recoat_runs::{Artifact, Delivery, Run};
use recoat_search::{IndexOptions, UserIndexes};
use serde_json::{Value, json};

use super::pool::Job;
use super::{Order, Service, Work, unattended};
use crate::Error;

impl Service {
    pub(super) fn perform(&self, job: &Job, interrupted: &AtomicBool) {
        let observer = unattended(interrupted);
        match job {
            Job::Run(id) => {
                // Otherwise it was cancelled, or another process has it.
                let Ok(run) = self.runs.resume(id) else { return };
                if let Err(error) = self.carry_out(&run, observer) {
                    let _ = run.fail(&error.to_string());
                }
                let is_cut_short = |result: Value| result["stopped"] == true || result["status"] == "stopped";
                if observer.is_interrupted() && self.runs.result(id).ok().flatten().is_some_and(is_cut_short)
                {
                    let _ = run.mark_interrupted();
                }
            }
            Job::Index { project, no_embed } => {
                let options = IndexOptions { no_embed: *no_embed, ..IndexOptions::default() };
                match UserIndexes::open(observer)
                    .and_then(|user_indexes| user_indexes.index(&self.setup.projects[project], &options))
                {
                    Ok(_) => self.indexing().remove(project),
                    Err(error) => self.indexing().insert(project.clone(), Some(error.to_string())),
                };
            }
        }
    }

    fn carry_out(&self, run: &Run, observer: Observer) -> Result<(), Error> {
        if run.state()?.is_some() {
            // A fault in the work itself has ended the run already. Any other, such as a missing key, can be mended.
            let resumed = task::resume(run, self.setup.built_in, observer);
            return Ok(resumed.map(drop).or_else(|error| run.postpone(&error.to_string()))?);
        }
        let info = run.info()?;
        let order: Order = serde_json::from_value(info.request).map_err(Error::UnreadableRequest)?;
        order.example.iter().try_for_each(|name| examples::unpack(name, &info.root))?;
        let (flags, delivery) = (order.settings(&self.setup.flags), Delivery::default());
        let mut workspace = self.workspace(&info.root, order.path.as_slice(), flags.clone())?;
        let model = if order.needs_model() { self.model()? } else { None };
        let plan = order.plan();
        run.watch(observer, |observer| {
            match (order.kind, &model) {
                (Work::Audit, _) => {
                    let audit = recoat_engine::audit(&workspace, observer)?;
                    run.attach(Artifact::Markdown, audit.markdown().as_bytes())?;
                    run.attach(Artifact::Json, json!(audit).to_string().as_bytes())?;
                    run.finish(json!(audit))?;
                }
                (Work::Migrate, None) => _ = recoat_engine::migrate(run, &workspace, &delivery, observer)?,
                (Work::Migrate, Some(model)) => {
                    repair::migrate(
                        run,
                        &workspace,
                        Help { model, edits: order.model_edits },
                        &delivery,
                        observer,
                    )?;
                }
                (Work::Upgrade, _) if plan.is_empty() => {
                    let outdated = json!(recoat_engine::outdated(&workspace, observer)?);
                    run.attach(Artifact::Json, outdated.to_string().as_bytes())?;
                    run.finish(outdated)?;
                }
                (Work::Upgrade, None) => {
                    _ = recoat_engine::upgrade(run, &workspace, &plan, &delivery, observer)?
                }
                (Work::Upgrade, Some(model)) => {
                    let help = Help { model, edits: order.model_edits };
                    repair::upgrade(run, &workspace, help, &plan, &delivery, observer)?;
                }
                (Work::Organize, model) => {
                    recoat_agent::organize::organize(
                        run,
                        &mut workspace,
                        model.as_ref(),
                        &delivery,
                        observer,
                        &|_| {},
                    )?;
                }
                (Work::Agent, Some(model)) => {
                    let path = info.root.join(order.path.as_deref().unwrap_or_default());
                    let task = Task {
                        plan_only: order.plan_only,
                        max_steps: order.steps(),
                        model: self.setup.model.clone().unwrap_or_default(),
                        ..Task::new(order.task.as_deref().unwrap_or_default(), path)
                    };
                    task::begin(run, &workspace, task, flags, model, observer)?;
                }
                (Work::Agent, None) => return Err(Error::ModelIsGone),
            }
            Ok(())
        })
    }
}
