//! What a session has at hand in every stage: the project's files, their findings, and what is staged.

use std::sync::Arc;
use std::time::Instant;

use recoat_analysis::{Analyzer, Files, Overlay, files_of};
use recoat_config::Workspace;
use recoat_gate::{Advisor, ChangeId, ChangeSet, Gate, Halt};
use recoat_interpreter::find_interpreter;
use recoat_mend::Mender;
use recoat_model::{Event, FileResult, Observer, PortedFiles};
use recoat_project::Walk;
use recoat_report::Located;

use crate::assemble::remaining;
use crate::decision::{Decision, limits_of};
use crate::error::Error;
use crate::live_findings::LiveFindings;
use crate::session::proposal::Proposal;
use crate::trials::ProjectTrials;

pub struct Work<'a> {
    pub workspace: &'a Workspace,
    pub observer: Observer<'a>,
    pub stored_ports: PortedFiles,
    pub trials: ProjectTrials<'a>,
    /// The files that the command covers.
    pub walk: Walk,
    pub staged: Vec<Staged>,
    /// The best state with all that is staged, and the project as that leaves it.
    pub present: ChangeSet,
    pub texts: Arc<Overlay>,
    /// Those of the untouched project, once it has been checked.
    pub findings_before: Option<Vec<Located>>,
    pub advisor: Option<Advisor<'a>>,
    /// In an upgrade, the packages that it moves.
    pub upgraded: Option<Vec<String>>,
    pub mender: Mender,
}

pub struct Staged {
    pub proposal: Proposal,
    pub changes: Vec<ChangeId>,
}

impl<'a> Work<'a> {
    pub fn new(
        workspace: &'a Workspace,
        stored_ports: PortedFiles,
        observer: Observer<'a>,
    ) -> Result<Self, Error> {
        let (started, walk) = (Instant::now(), workspace.walk()?);
        let files = files_of(workspace, &stored_ports, true)?;
        let target = workspace.target(version_by_name(workspace));
        let live = start_findings(Analyzer::new(workspace, target, observer), files, &walk)?;
        Ok(Self {
            workspace,
            observer,
            stored_ports,
            texts: Arc::new(Overlay::new(&live.weave.files)),
            trials: ProjectTrials { started, ..ProjectTrials::without_tests(live) },
            walk,
            staged: Vec::new(),
            present: ChangeSet::new(),
            findings_before: None,
            advisor: None,
            upgraded: None,
            mender: Mender::default(),
        })
    }

    pub fn must_stop(&self) -> bool {
        self.workspace.must_stop(self.observer, self.trials.started)
    }

    /// `None` if the run has been stopped.
    pub fn with_gate<T>(
        &mut self,
        decision: &mut Decision,
        work: impl FnOnce(&mut Gate<Error>) -> Result<T, Halt<Error>>,
    ) -> Result<Option<T>, Error> {
        if decision.stopped {
            return Ok(None);
        }
        let _phase = tracing::info_span!("gate").entered();
        let mut gate = Gate::new(&mut self.trials, limits_of(&self.workspace.options));
        gate.record = std::mem::take(&mut decision.gate);
        gate.advisor = self.advisor.clone().map(|advisor| advisor as Advisor<'_>);
        let done = work(&mut gate);
        decision.gate = std::mem::take(&mut gate.record);
        decision.unless_stopped(done)
    }

    pub fn show(&mut self, state: ChangeSet) {
        self.texts = Arc::new(self.trials.live.weave.rendered_overlay(&state));
        self.present = state;
    }

    /// Checks the untouched project, unless that has been done.
    pub fn note_findings_before(&mut self, decision: &Decision) {
        if self.findings_before.is_none() {
            self.observer.tell(Event::Step("Checking the project".into()));
            let found = remaining(&mut self.trials, decision, ChangeSet::new());
            self.findings_before =
                Some(found.into_iter().map(|finding| Located { held: None, ..finding }).collect());
        }
    }

    pub fn present_findings(&mut self, decision: &Decision) -> Vec<Located> {
        self.note_findings_before(decision);
        remaining(&mut self.trials, decision, self.present.clone())
    }

    pub fn results(&mut self) -> Result<Vec<FileResult>, Error> {
        Ok(self.trials.live.weave.results(&self.present)?)
    }
}

/// Fails if the whole project cannot be walked, since a migration always needs all its paths.
pub fn start_findings<'a>(
    analyzer: Analyzer<'a>,
    files: Files,
    walk: &Walk,
) -> Result<LiveFindings<'a>, Error> {
    files.paths();
    files.check_walk()?;
    let mut live = LiveFindings::new(analyzer, Arc::new(files), walk.files.clone());
    live.skipped.clone_from(&walk.skipped);
    Ok(live)
}

/// Until an interpreter has reported its version, its real name, such as `python3.11`, tells it.
fn version_by_name(workspace: &Workspace) -> Option<(u32, u32)> {
    let program = find_interpreter(workspace.options.python.as_deref(), workspace.project.root()).ok()?;
    let program = program.canonicalize().ok()?;
    Some((3, program.file_name()?.to_str()?.strip_prefix("python3.")?.parse().ok()?))
}
