//! What mending needs of a session, beyond what the gate does.

use std::fmt::Display;

use recoat_gate::{ChangeSet, SiteId, TrialRunner};
use recoat_model::{DERIVED, Event, Finding, Span};
use recoat_packages::Side;
use recoat_weave::Weave;

/// The expressions whose class an error has shown.
#[derive(Clone, Default)]
pub struct Receivers {
    pub class: String,
    /// Each is a path, and a span of that file in the best state.
    pub places: Vec<(String, Span)>,
}

pub trait Project: TrialRunner {
    fn weave(&mut self) -> &mut Weave;
    /// The files that may be edited.
    fn scope(&self) -> &[String];
    /// Adds the fixes of a table to the catalog, and gives their sites. Those are never open, so the gate's own
    /// search leaves them alone.
    fn offer_table(&mut self, state: &ChangeSet, table: &str, receivers: &Receivers) -> Vec<SiteId>;
    /// The same for a finding that no plugin made.
    fn offer_finding(&mut self, state: &ChangeSet, finding: Finding) -> Vec<SiteId>;
    /// What one side's interpreter prints in the sandbox. `None` if there is none, or it could not be run.
    fn run_python(&mut self, side: Side, arguments: &[String]) -> Option<String>;

    /// Adds a line to what `--verbose` shows.
    fn log(&self, text: &dyn Display) {
        self.tell(Event::Log { plugin: DERIVED.into(), path: String::new(), text: text.to_string() });
    }
}
