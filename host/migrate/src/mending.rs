//! Lends the project's files, plugins' engine and sandbox to the mending of libraries that have no table.

use std::time::Duration;

use recoat_analysis::Purpose;
use recoat_gate::{ChangeSet, SiteId};
use recoat_interpreter::find_interpreter;
use recoat_mend::{Project, Receivers};
use recoat_model::Finding;
use recoat_packages::Side;
use recoat_weave::Weave;

use crate::trials::ProjectTrials;

/// Enough to import a large library on a busy machine.
const IMPORT_TIME: Duration = Duration::from_secs(60);

/// A guess that cannot be tried costs only itself, so the reason goes to the log and the run goes on.
impl Project for ProjectTrials<'_> {
    fn weave(&mut self) -> &mut Weave {
        &mut self.live.weave
    }

    fn scope(&self) -> &[String] {
        self.live.scope()
    }

    fn offer_table(&mut self, state: &ChangeSet, table: &str, receivers: &Receivers) -> Vec<SiteId> {
        let workspace = match self.live.analyzer.workspace.with_derived_table(table) {
            Ok(workspace) => workspace,
            Err(error) => {
                self.log(&error);
                return Vec::new();
            }
        };
        let mut aside = self.live.beside(&workspace, receivers.clone());
        loop {
            self.live.lend_weave(&mut aside, |aside| aside.check(state, Purpose::Fix));
            if !matches!(self.probe_types(), Ok(true)) {
                break;
            }
        }
        self.live.lend_weave(&mut aside, |aside| aside.offer(state));
        aside.analyzer.errors().iter().for_each(|error| self.log(error));
        aside.found().map(|(_, site)| site).collect()
    }

    fn offer_finding(&mut self, state: &ChangeSet, finding: Finding) -> Vec<SiteId> {
        let mut aside = self.live.beside(self.live.analyzer.workspace, Receivers::default());
        self.live.lend_weave(&mut aside, |aside| aside.offer_only(state, finding));
        aside.found().map(|(_, site)| site).collect()
    }

    fn run_python(&mut self, side: Side, arguments: &[String]) -> Option<String> {
        let suite = self.suite.as_ref()?;
        let workspace = self.live.analyzer.workspace;
        let python = match side {
            Side::Before => find_interpreter(
                Some(workspace.options.reference_python.as_deref()?),
                workspace.project.root(),
            )
            .ok()?,
            Side::After => suite.python()?,
        };
        let argv = [&[python.to_str()?.to_owned()], arguments].concat();
        let ran = suite.run_command(python, &argv, IMPORT_TIME);
        ran.inspect_err(|error| self.log(error)).ok().map(|outcome| outcome.output)
    }
}
