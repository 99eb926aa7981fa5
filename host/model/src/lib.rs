//! Plain data shared by every part of Recoat. Nothing here does I/O.

mod change;
mod event;
mod finding;
mod outcome;
mod text;

pub use change::{Change, Edit, FileEdits, FileOperation, FileResult, Import, ImportUse};
pub use event::Event;
pub use finding::{Attributes, Finding, Fix, Grade, Severity};
pub use outcome::{Coverage, Failure, Frame, Stage, Status, SuiteOutcome, TestId, TestOutcome};
pub use text::{LineIndex, Position, Span, printable};
