//! Takes a project to a new Python or to new versions of its libraries. It writes nothing to the project.
//!
//! An upgrade is a series of steps. In each, an ecosystem builds the new environment beside the old one, a session
//! mends the code for it, and the stages decide how much of that can be delivered.

mod backports;
mod context;
mod ecosystem;
mod error;
mod mender;
mod npm;
mod plan;
mod python;
mod series;
mod stages;
mod successors;
mod tally;
mod uses;

pub use error::Error;
pub use mender::{Mender, Remark};
pub use plan::{BadPlan, Plan};
pub use series::{outdated, upgrade};
