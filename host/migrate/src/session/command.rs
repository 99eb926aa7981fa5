//! Runs one command on the project as a session has it.

use std::time::Duration;

use recoat_model::Status;

use crate::error::Error;
use crate::session::Session;
use crate::suite::command::run_command;

const TIME_LIMIT: Duration = Duration::from_secs(600);

impl Session<'_> {
    /// Says whether it succeeded, and what it printed. It gets a copy of its own, so nothing that it writes lasts.
    pub fn run_command(&mut self, argv: &[String]) -> Result<(bool, String), Error> {
        let workspace = self.work.workspace;
        let mut scratch = workspace.project.scratch(&[])?;
        scratch.show(&self.work.results()?)?;
        let (python, limit) =
            (workspace.options.python.clone(), workspace.options.test_timeout.unwrap_or(TIME_LIMIT));
        let outcome = run_command(workspace, &scratch, python, argv, limit, &|| self.is_stopped())?;
        Ok((outcome.complete && outcome.with_status(Status::Failed).next().is_none(), outcome.output))
    }
}
