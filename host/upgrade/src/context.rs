//! What every step of an upgrade shares.

use std::cell::{Cell, RefCell};
use std::time::Instant;

use recoat_config::{Settings, Workspace};
use recoat_model::{FileResult, Observer};
use recoat_project::Project;

use crate::error::Error;

pub struct Context<'a> {
    /// The user's project, as it is on disk.
    pub workspace: &'a Workspace,
    pub observer: Observer<'a>,
    pub started: Instant,
    /// What the steps so far deliver.
    kept: RefCell<Vec<FileResult>>,
    may_install: Cell<bool>,
}

impl<'a> Context<'a> {
    pub fn new(workspace: &'a Workspace, observer: Observer<'a>) -> Result<Self, Error> {
        let options = &workspace.options;
        if options.reference_python.is_some() {
            return Err(Error::ReferenceGiven);
        } else if options.is_port {
            return Err(Error::FromPython2);
        }
        let may_install = Cell::new(options.install);
        Ok(Self { workspace, observer, started: Instant::now(), kept: RefCell::default(), may_install })
    }

    pub fn must_stop(&self) -> bool {
        self.workspace.must_stop(self.observer, self.started)
    }

    /// Asks once for leave to fetch packages, without which there is no upgrade.
    pub fn require_permission(&self) -> Result<(), Error> {
        let question = "Fetch packages over the network, and install them apart from your own?";
        self.may_install.set(self.may_install.get() || (self.observer.ask)(question));
        if self.may_install.get() { Ok(()) } else { Err(Error::NoPermission) }
    }

    pub fn kept(&self) -> Vec<FileResult> {
        self.kept.borrow().clone()
    }

    pub fn keep(&self, results: &[FileResult]) {
        self.kept.replace(FileResult::chain(&self.kept(), results));
    }

    /// The project as the steps so far leave it.
    pub fn project(&self) -> Project {
        self.workspace.project.with_pending(&self.kept.borrow())
    }

    /// A workspace for some state of the files, with what is left of the time.
    pub fn open(&self, files: Project, change: impl FnOnce(&mut Settings)) -> Result<Workspace, Error> {
        let mut workspace = self.workspace.reopen(files, change)?;
        let options = &mut workspace.options;
        options.install = self.may_install.get();
        options.max_time = options.max_time.map(|limit| limit.saturating_sub(self.started.elapsed()));
        Ok(workspace)
    }
}
