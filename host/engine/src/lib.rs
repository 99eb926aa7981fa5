//! Joins the other crates into the jobs that the command line, the server and the agent share.

mod error;
pub mod examples;
mod jobs;
mod model;
mod upgrade;

pub use error::{Blame, Error};
pub use examples::Example;
pub use jobs::{Concluded, audit, audit_all, conclude, finish_session, migrate, start_session};
pub use model::choose_model;
pub use recoat_upgrade::{BadPlan, Mender, Plan, Remark};
pub use upgrade::{make_upgrade, outdated, upgrade};
