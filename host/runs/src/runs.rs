//! Runs, and the approval, delivery and undoing of what they produce. Every face shares them through the store.
//!
//! Whoever works on a run holds the lock in its folder. The system frees that lock when the process dies,
//! which is how a dead run is told from a slow one.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use recoat_model::PortedFiles;
use recoat_store::{Approval, Filter, Kind, Logged, Recorded, RunInfo, Slot, Store};
use serde_json::{Value, json};

use crate::error::Error;

/// A file that is kept for each run that has a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Artifact {
    Markdown,
    Json,
    Patch,
}

impl Artifact {
    pub fn name(self) -> &'static str {
        match self {
            Self::Markdown => "report.md",
            Self::Json => "report.json",
            Self::Patch => "patch.diff",
        }
    }
}

pub(crate) fn attempt_name(step: usize) -> String {
    format!("failing-attempt-{}.diff", step + 1)
}

/// Clones share one connection, and any thread may use them.
#[derive(Clone)]
pub struct Runs {
    store: Arc<Mutex<Store>>,
    /// The user's data folder.
    pub(crate) data: PathBuf,
}

impl Runs {
    pub fn open(data: &Path) -> Result<Self, Error> {
        Ok(Self { store: Arc::new(Mutex::new(Store::open(data)?)), data: data.to_owned() })
    }

    /// Where the server's runs keep their copies of the examples, each two folders down.
    pub fn examples(&self) -> PathBuf {
        self.data.canonicalize().unwrap_or_else(|_| self.data.clone()).join("examples")
    }

    /// What the store knows of earlier ports, as seen from one project. It makes no store where there is none.
    pub fn ported(data: &Path, root: &Path) -> Result<PortedFiles, Error> {
        if Store::exists(data) { Ok(Store::open(data)?.ported(root)?) } else { Ok(PortedFiles::default()) }
    }

    /// Accepts a run for a worker to [`resume`](Self::resume), and returns its id. It outlives this process.
    pub fn enqueue(&self, kind: Kind, root: &Path, owner: &str, request: Value) -> Result<String, Error> {
        self.store().atomically(|store| add(store, kind, root, owner, &request, "queue"))
    }

    pub fn get(&self, id: &str) -> Result<RunInfo, Error> {
        self.reap()?;
        known(&self.store(), id)
    }

    /// The newest first.
    pub fn list(&self, filter: &Filter) -> Result<Vec<RunInfo>, Error> {
        self.reap()?;
        Ok(self.store().runs(filter)?)
    }

    /// The run that an id belongs to, be it a run's or an approval's.
    pub fn run_of(&self, id: &str) -> Result<RunInfo, Error> {
        let approval = self.store().approval(id)?;
        self.get(approval.as_ref().map_or(id, |approval| &approval.run))
    }

    /// What the run gave to [`Run::finish`].
    pub fn result(&self, id: &str) -> Result<Option<Value>, Error> {
        Ok(self.store().slot(id, Slot::Result)?)
    }

    /// The events after a cursor, in order. 0 is before the first.
    pub fn events(&self, id: &str, after: i64, limit: u32) -> Result<Vec<Recorded>, Error> {
        Ok(self.store().events(id, after, limit)?)
    }

    /// The oldest first. At most one is open.
    pub fn approvals(&self, id: &str) -> Result<Vec<Approval>, Error> {
        Ok(self.store().approvals(id)?)
    }

    /// The actions after a cursor, in order: those of one run, of one owner, or all.
    pub fn log(
        &self,
        run: Option<&str>,
        owner: Option<&str>,
        after: i64,
        limit: u32,
    ) -> Result<Vec<Logged>, Error> {
        self.reap()?;
        Ok(self.store().actions(run, owner, after, limit)?)
    }

    /// `None` if the run has not made it.
    pub fn artifact(&self, id: &str, artifact: Artifact) -> Result<Option<Vec<u8>>, Error> {
        self.file(id, artifact.name())
    }

    /// The best attempt of an upgrade's step, counted from 0. `None` if that step left none.
    pub fn attempt(&self, id: &str, step: usize) -> Result<Option<Vec<u8>>, Error> {
        self.file(id, &attempt_name(step))
    }

    fn file(&self, id: &str, name: &str) -> Result<Option<Vec<u8>>, Error> {
        let path = self.folder(&known(&self.store(), id)?.id).join(name);
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(Error::io("read", &path)),
        }
    }

    /// Where the artifacts are. `id` must have come from the store.
    pub fn folder(&self, id: &str) -> PathBuf {
        self.data.join("runs").join(id)
    }

    pub(crate) fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) fn add(
    store: &Store,
    kind: Kind,
    root: &Path,
    owner: &str,
    request: &Value,
    action: &str,
) -> Result<String, Error> {
    let id = store.add_run(kind, root, owner, request)?;
    store.add_action(&id, action, &json!({ "kind": kind, "request": request }))?;
    Ok(id)
}

pub(crate) fn known(store: &Store, id: &str) -> Result<RunInfo, Error> {
    store.run(id)?.ok_or_else(|| Error::NoSuchRun(id.into()))
}
