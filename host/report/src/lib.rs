//! What `audit` and `migrate` report, in each format. The JSON form is a promise: fields may be added, never removed.

mod annotations;
mod audit;
mod derived;
mod error;
mod failing;
mod located;
mod markdown;
mod merge;
mod migration;
mod sarif;
mod upgrade;
mod verified;

pub use audit::{Audit, By, Part, SCHEMA, Suppressed};
pub use derived::{Derived, DerivedSite, DerivedTable, Requirement};
pub use error::Error;
pub use failing::{Cause, Link, Reference};
pub use located::{Located, Pointer, Snippet, fingerprint};
pub use migration::{
    Counts, Kept, Rejected, Report, RuleSummary, Tests, Undecided, WarningCause, WarningPlace,
};
pub use sarif::RuleHelp;
pub use upgrade::{BrokenUse, Ecosystem, Moved, Outcome, Outdated, OutdatedPackage, Upgrade, UpgradeStep};
pub use verified::{Migration, Step};
