//! `recoat migrate` and `recoat upgrade` with a model's help.

mod consultant;
mod edits;
mod ordering;

use std::rc::Rc;

use recoat_config::Workspace;
use recoat_engine::{Concluded, Mender, Plan, Remark, conclude, finish_session, make_upgrade, start_session};
use recoat_gate::Dilemma;
use recoat_llm::Model;
use recoat_migrate::Session;
use recoat_model::Observer;
use recoat_report::Migration;
use recoat_runs::{Delivery, Run};

use self::consultant::Consultant;
use self::edits::Scope;
use crate::Error;

pub(crate) use self::edits::{EDITING, Proposed};

/// What a model may do in a migration. It always orders the rules' fixes.
#[derive(Clone, Copy)]
pub struct Help<'a> {
    pub model: &'a Model,
    /// Whether it also writes edits for what the rules leave.
    pub edits: bool,
}

/// Migrates with the model's help, and ends the run.
pub fn migrate(
    run: &Run,
    workspace: &Workspace,
    help: Help,
    delivery: &Delivery,
    observer: Observer,
) -> Result<Concluded, Error> {
    let helper = Helper::new(help, workspace, observer);
    let mut session = start_session(workspace, observer)?;
    helper.advise(&mut session, workspace);
    session.run_rules(&[])?;
    if help.edits {
        edits::mend(&helper.consultant, workspace, &mut session, Scope::Migration)?;
    }
    let migration = helper.credited(finish_session(session, workspace, delivery)?);
    Ok(conclude(run, workspace, migration, delivery, observer)?)
}

/// Upgrades with the model's help, and ends the run.
pub fn upgrade(
    run: &Run,
    workspace: &Workspace,
    help: Help,
    plan: &Plan,
    delivery: &Delivery,
    observer: Observer,
) -> Result<Concluded, Error> {
    let helper = Helper::new(help, workspace, observer);
    let migration = helper.credited(make_upgrade(workspace, plan, Some(&helper), delivery, observer)?);
    Ok(conclude(run, workspace, migration, delivery, observer)?)
}

/// The model of one run.
struct Helper<'a> {
    consultant: Consultant<'a>,
    edits: bool,
}

impl<'a> Helper<'a> {
    fn new(help: Help<'a>, workspace: &Workspace, observer: Observer<'a>) -> Self {
        Self {
            consultant: Consultant::new(help.model, workspace.options.max_time, observer),
            edits: help.edits,
        }
    }

    fn credited(&self, mut migration: Migration) -> Migration {
        let model = self.consultant.model;
        migration.report.notes.extend(self.consultant.take_notes());
        migration.report.credit(model.usage(), &|text| model.redact(text));
        migration
    }
}

impl Mender for Helper<'_> {
    fn advise<'a>(&'a self, session: &mut Session<'a>, workspace: &'a Workspace) {
        session
            .advise(Rc::new(move |dilemma: &Dilemma| ordering::order(&self.consultant, workspace, dilemma)));
    }

    fn edits(&self) -> bool {
        self.edits
    }

    fn mend(
        &self,
        session: &mut Session,
        workspace: &Workspace,
        remarks: &[Remark],
    ) -> Result<(), recoat_migrate::Error> {
        edits::mend(&self.consultant, workspace, session, Scope::Upgrade(remarks))
    }
}
