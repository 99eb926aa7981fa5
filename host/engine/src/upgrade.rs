//! An upgrade from start to end, as every face runs it.

use recoat_config::Workspace;
use recoat_migrate::Handover;
use recoat_model::Observer;
use recoat_report::{Migration, Outdated};
use recoat_runs::{Delivery, Run};
use recoat_search::point_to_guides;
use recoat_upgrade::{Mender, Plan};

use crate::error::Error;
use crate::jobs::{Concluded, conclude};

/// Upgrades by the rules alone, and ends the run.
pub fn upgrade(
    run: &Run,
    workspace: &Workspace,
    plan: &Plan,
    delivery: &Delivery,
    observer: Observer,
) -> Result<Concluded, Error> {
    conclude(run, workspace, make_upgrade(workspace, plan, None, delivery, observer)?, delivery, observer)
}

/// An upgrade's change and report, with what `delivery` needs of them.
pub fn make_upgrade(
    workspace: &Workspace,
    plan: &Plan,
    mender: Option<&dyn Mender>,
    delivery: &Delivery,
    observer: Observer,
) -> Result<Migration, Error> {
    let handover = Handover { interactive: delivery.interactive, by_rule: false };
    let mut migration = recoat_upgrade::upgrade(workspace, plan, mender, handover, observer)?;
    point_to_guides(workspace, &mut migration.report.remaining, &mut migration.report.notes);
    Ok(migration)
}

/// The packages that have a later release. It fetches packages, and runs no test.
pub fn outdated(workspace: &Workspace, observer: Observer) -> Result<Outdated, Error> {
    Ok(recoat_upgrade::outdated(workspace, observer)?)
}
