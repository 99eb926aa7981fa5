//! Decides which changes stay. It knows code only as a catalog and tests only as outcomes, so it does no I/O.

mod advice;
mod advisor;
mod blame;
mod bundle;
mod catalog;
mod evidence;
mod failure;
mod flaky;
mod gate;
mod limits;
mod optional;
mod pace;
mod probing;
mod proposed;
mod prune;
mod rank;
mod record;
mod renaming;
mod respelling;
mod retreat;
mod search;
#[cfg(test)]
mod tests;
mod trial;
mod upgrade;
mod warned;

pub use advisor::{Advisor, Dilemma, OfferedFix};
pub use bundle::{Checkpoint, Gain};
pub use catalog::{
    Candidate, Catalog, ChangeId, ChangeSet, Entry, Key, Lines, Place, Role, Site, SiteId, Standing,
};
pub use evidence::{Flaky, Witness, reaches};
pub use failure::{Progress, Signature};
pub use gate::{Gate, suite_event};
pub use limits::Limits;
pub use optional::{Grounds, Hold};
pub use pace::Pace;
pub use proposed::{Moves, Refusal, renamed};
pub use record::{Record, Rejection, Spent, Support};
pub use respelling::Respelling;
pub use trial::{Halt, Trial, TrialRunner};
pub use warned::Deprecations;
