//! Plain data shared by every part of Recoat. Nothing here does I/O.

mod bom;
mod change;
mod event;
mod files;
mod finding;
mod host_rules;
mod language_model;
mod observed;
mod observer;
mod outcome;
mod ports;
mod provenance;
mod runner;
mod text;
mod words;

pub use bom::{bytes_without_bom, without_bom};
pub use change::{Change, Edit, FileEdits, FileOperation, FileResult, Import, ImportUse};
pub use event::Event;
pub use files::{BadShard, IoError, Shard, Skipped};
pub use finding::{Attributes, Finding, Fix, Grade, Severity};
pub use host_rules::{DEPRECATED_NAME, DERIVED, HOST_RULES, MISSING_NAME, UNPARSED, UNREADABLE, UNUSED};
pub use language_model::{ModelSettings, Usage};
pub use observed::{Observed, ProbeId, Warning};
pub use observer::Observer;
pub use outcome::{Coverage, Failure, Frame, Stage, Status, SuiteOutcome, Surroundings, TestId, TestOutcome};
pub use ports::{PortDigest, Ported, PortedFiles, port_digest};
pub use provenance::{InForce, PluginError, PluginInForce, PolicyInForce};
pub use runner::{MissingDependencies, ModuleFile, Protection, RunnerInfo};
pub use text::{LineIndex, Position, Span, printable};
pub use words::{counted, sha256};
