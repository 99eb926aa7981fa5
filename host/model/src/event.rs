//! What a run says about itself while it goes on.

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A new step begins.
    Step(String),
    /// The tests finished so far in the current start of the runner.
    Tests { passed: usize, failed: usize },
    /// Something was decided.
    Note(String),
    /// A line of a plugin's log.
    Log { plugin: String, path: String, text: String },
}
