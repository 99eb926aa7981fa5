//! What both faces offer: runs on the registered projects and the examples, through one pool of workers.

mod catalog;
mod order;
mod pool;
mod work;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use recoat_config::{Home, Settings, Workspace};
use recoat_engine::{choose_model, examples};
use recoat_llm::Model;
use recoat_model::Observer;
use recoat_runs::{Approval, Decision, Filter, Need, RunInfo, Runs, Status};
use serde::Serialize;
use serde_json::{Value, json};

use self::pool::{Job, Pool};
use crate::Error;
use crate::fault::Fault;

pub(crate) use self::order::{Order, Work};

/// What the operator chose. No caller can change it.
pub struct Setup {
    /// Each project's root, by its name.
    pub projects: BTreeMap<String, PathBuf>,
    /// The rule and test flags of every run.
    pub flags: Settings,
    /// `None` forbids any model, even a configured one.
    pub model: Option<recoat_model::ModelSettings>,
    pub built_in: &'static [&'static [u8]],
    pub workers: usize,
    pub queue: usize,
}

pub(crate) struct Service {
    pub setup: Setup,
    pub runs: Runs,
    pub pool: Pool,
    /// By project, the indexing that is under way, or why the last one failed.
    indexing: Mutex<BTreeMap<String, Option<String>>>,
}

/// A run. Its report and patch have routes of their own.
#[derive(Serialize, utoipa::ToSchema)]
pub(crate) struct Run {
    pub id: String,
    /// Rises with each run. Pass it as `before` for the next page of a list.
    number: i64,
    /// audit, migrate, upgrade, agent, organize or review.
    kind: String,
    /// queued, running, waiting, done, failed, cancelled or interrupted.
    status: String,
    /// The name of its project or example.
    project: String,
    is_example: bool,
    #[schema(value_type = Object)]
    request: Value,
    /// Where its change went.
    #[schema(value_type = Option<Object>)]
    delivery: Value,
    error: Option<String>,
    created: String,
    updated: String,
    /// The oldest first. Absent in a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<Object>>)]
    approvals: Option<Vec<Approval>>,
    /// What the command prints under `--format json`. Absent in a list, and until there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    result: Option<Value>,
}

/// For work that nobody watches or can be asked about.
pub(crate) fn unattended(interrupted: &AtomicBool) -> Observer<'_> {
    Observer { on_event: &|_| {}, interrupted, ask: &|_| false, attended: false, answered_by: "" }
}

impl Service {
    pub fn start(setup: Setup) -> Result<Arc<Self>, Error> {
        let (runs, pool) = (Runs::open(&Home::find()?.data)?, Pool::new(setup.queue));
        let service = Arc::new(Self { setup, runs, pool, indexing: Mutex::default() });
        // A mistake in the flags should stop the start, rather than fail every run.
        service.model()?;
        for root in service.setup.projects.values() {
            service.workspace(root, &[], service.setup.flags.clone())?;
        }
        for _ in 0..service.setup.workers {
            let service = Arc::clone(&service);
            std::thread::spawn(move || {
                service.pool.serve(|job, interrupted| service.perform(job, interrupted))
            });
        }
        Ok(service)
    }

    /// Does blocking work away from the threads that answer.
    pub async fn call<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let service = Arc::clone(self);
        tokio::task::spawn_blocking(move || work(&service))
            .await
            .unwrap_or_else(|panic| Err(Fault::Internal(panic.to_string())))
    }

    /// Each has a budget of its own.
    pub fn model(&self) -> Result<Option<Model>, Error> {
        Ok(self.setup.model.clone().map_or(Ok(None), choose_model)?)
    }

    pub fn required_model(&self) -> Result<Model, Fault> {
        self.model()?.ok_or_else(|| {
            Fault::Forbidden("this needs a model, and the server was started without one".into())
        })
    }

    pub fn root(&self, project: &str) -> Result<&Path, Fault> {
        let unknown = || Fault::NotFound(format!("there is no project `{project}`"));
        self.setup.projects.get(project).map(PathBuf::as_path).ok_or_else(unknown)
    }

    pub fn workspace(&self, root: &Path, paths: &[String], flags: Settings) -> Result<Workspace, Error> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| root.join(path)).collect();
        Ok(Workspace::open_at(root, &paths, flags, self.setup.built_in)?)
    }

    fn indexing(&self) -> MutexGuard<'_, BTreeMap<String, Option<String>>> {
        self.indexing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Once this returns, the run is on disk.
    pub fn submit(&self, owner: &str, order: &Order) -> Result<String, Fault> {
        order.check(self)?;
        let root = match (&order.project, &order.example) {
            (Some(project), None) => self.root(project)?.to_owned(),
            (None, Some(example)) => {
                examples::check(example).map_err(|error| Fault::NotFound(error.to_string()))?;
                self.runs.examples().join(crate::keys::random()?).join(example)
            }
            _ => return Err(Fault::Invalid("name either a `project` or an `example`".into())),
        };
        let mut request = json!(order);
        if let Some(task) = &order.task {
            request["task"] = self.required_model()?.redact(task).into();
        }
        let place = self.pool.reserve()?;
        let id = self.runs.enqueue(order.kind.into(), &root, owner, request)?;
        place.fill(Job::Run(id.clone()));
        Ok(id)
    }

    /// Takes up the runs that an earlier process accepted.
    pub fn take_over(&self, is_own: impl Fn(&str) -> bool) -> Result<(), Error> {
        for status in [Status::Waiting, Status::Queued] {
            let all = self.runs.list(&Filter { status: Some(status), ..Filter::default() })?;
            for run in all.into_iter().rev().filter(|run| is_own(&run.owner) && self.name_of(run).is_some()) {
                if status == Status::Queued || self.is_answered(&run.id)? {
                    self.pool.push(Job::Run(run.id));
                }
            }
        }
        Ok(())
    }

    /// Ends the queued runs, for a process that no other follows.
    pub fn cancel_queued(&self) {
        for id in self.pool.queued_runs() {
            if self.runs.get(&id).is_ok_and(|run| run.status == Status::Queued) {
                let _ = self.runs.cancel(&id);
            }
        }
    }

    /// Whether it has the answer to a command, and has yet to act on it.
    fn is_answered(&self, id: &str) -> Result<bool, Error> {
        let is_answered =
            |it: &Approval| it.is_open && it.status != Decision::Pending && it.need == Need::Command;
        Ok(self.runs.approvals(id)?.iter().any(is_answered))
    }

    /// Its project's or example's name. `None` for a run in some other folder.
    fn name_of(&self, run: &RunInfo) -> Option<(String, bool)> {
        let example = run.root.file_name().filter(|_| run.root.starts_with(self.runs.examples()));
        let holding = self.setup.projects.iter().filter(|(_, root)| run.root.starts_with(root));
        let project = holding.max_by_key(|(_, root)| root.as_os_str().len());
        example
            .map(|name| (name.to_string_lossy().into(), true))
            .or(project.map(|(name, _)| (name.clone(), false)))
    }

    /// `id` is a run's or an approval's. Another's run looks like none at all.
    pub fn own(&self, owner: &str, id: &str) -> Result<RunInfo, Fault> {
        let absent = || Fault::NotFound(format!("there is no run or approval {id}"));
        match self.runs.run_of(id) {
            Ok(run) if run.owner == owner && self.name_of(&run).is_some() => Ok(run),
            Ok(_) | Err(recoat_runs::Error::NoSuchRun(_)) => Err(absent()),
            Err(error) => Err(error.into()),
        }
    }

    fn brief(&self, run: RunInfo) -> Option<Run> {
        let (project, is_example) = self.name_of(&run)?;
        let RunInfo {
            id, number, kind, status, request, mut delivery, error, created, updated, root, ..
        } = run;
        hide_paths(&mut delivery);
        let error = error.map(|text| text.replace(&*root.to_string_lossy(), &project));
        let error =
            error.or((status == Status::Interrupted).then(|| "Its process ended before it did.".into()));
        let (kind, status) = (kind.to_string(), status.to_string());
        Some(Run {
            id,
            number,
            kind,
            status,
            project,
            is_example,
            request,
            delivery,
            error,
            created,
            updated,
            approvals: None,
            result: None,
        })
    }

    pub fn read(&self, owner: &str, id: &str) -> Result<Run, Fault> {
        let run = self.brief(self.own(owner, id)?).ok_or_else(|| Fault::NotFound(id.into()))?;
        let mut result = self.runs.result(&run.id)?;
        // The result's own copy is from before any later approval.
        if let Some(delivery) = result.as_mut().and_then(|it| it.get_mut("delivery")) {
            delivery.clone_from(&run.delivery);
        }
        let steps = result.as_mut().and_then(|result| result.pointer_mut("/upgrade/steps")?.as_array_mut());
        for (index, step) in
            steps.into_iter().flatten().enumerate().filter(|(_, step)| step["attempt"].is_string())
        {
            // The name of the server's own file is of no use to a caller.
            step["attempt"] = format!("/api/runs/{}/attempt.diff?step={index}", run.id).into();
        }
        Ok(Run { approvals: Some(self.runs.approvals(&run.id)?), result, ..run })
    }

    /// The newest first.
    pub fn list(&self, mut filter: Filter, limit: usize) -> Result<Vec<Run>, Fault> {
        let mut all = Vec::new();
        filter.limit = Some(200);
        while all.len() < limit {
            let page = self.runs.list(&filter)?;
            let Some(last) = page.last() else { break };
            filter.before = Some(last.number);
            all.extend(page.into_iter().filter_map(|run| self.brief(run)));
        }
        all.truncate(limit);
        Ok(all)
    }

    /// Whether it has ended, or needs a person.
    pub fn is_at_rest(&self, id: &str) -> Result<bool, Fault> {
        // A job leaves the pool only after its run has come to rest, so this is read first.
        Ok(!self.pool.has(id) && !matches!(self.runs.get(id)?.status, Status::Queued | Status::Running))
    }

    /// Gives the run once it is at rest, the time is up or the server is closing, and says if it is at rest.
    pub async fn wait(self: &Arc<Self>, owner: &str, id: &str, time: Duration) -> Result<(Run, bool), Fault> {
        let started = std::time::Instant::now();
        loop {
            let (owner, id, is_late) =
                (owner.to_owned(), id.to_owned(), started.elapsed() >= time || self.pool.is_closed());
            let look = move |service: &Self| {
                let is_at_rest = service.is_at_rest(&service.own(&owner, &id)?.id)?;
                (is_at_rest || is_late).then(|| Ok((service.read(&owner, &id)?, is_at_rest))).transpose()
            };
            match self.call(look).await? {
                Some(found) => return Ok(found),
                None => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    }

    /// Answers an approval. An agent's run then goes on in the pool.
    pub fn resolve(&self, owner: &str, id: &str, approve: bool, by: &str) -> Result<String, Fault> {
        let run = self.own(owner, id)?;
        let is_command = |it: &Approval| it.is_open && it.need == Need::Command;
        let place =
            self.runs.approvals(&run.id)?.iter().any(is_command).then(|| self.pool.reserve()).transpose()?;
        match (self.runs.resolve(id, approve, by)?.delivery, place) {
            (None, Some(place)) => place.fill(Job::Run(run.id.clone())),
            (Some(delivered), _) if delivered.applied => {
                _ = recoat_search::UserIndexes::reindex(&run.root, unattended(&AtomicBool::default()))
            }
            _ => {}
        }
        Ok(run.id)
    }

    /// Goes on with a run whose approval has its answer, or repeats one that was cut short as a new run.
    pub fn go_on(&self, owner: &str, id: &str) -> Result<String, Fault> {
        let RunInfo { id, status, request, .. } = self.own(owner, id)?;
        match (status, serde_json::from_value::<Order>(request)) {
            (Status::Waiting, _) if self.is_answered(&id)? => {
                self.pool.reserve()?.fill(Job::Run(id.clone()));
                Ok(id)
            }
            (Status::Waiting, _) => Err(Fault::Conflict(format!("the run {id} still waits for approval"))),
            (Status::Interrupted | Status::Cancelled | Status::Failed, Ok(order)) => {
                self.submit(owner, &order)
            }
            (Status::Interrupted | Status::Cancelled | Status::Failed, _) => {
                Err(Fault::Conflict(format!("the run {id} came from the command line; repeat it there")))
            }
            _ => Err(Fault::Conflict(format!("the run {id} cannot go on: its status is {status}"))),
        }
    }
}

fn hide_paths(delivery: &mut Value) {
    if let Some(fields) = delivery.as_object_mut() {
        fields.retain(|key, _| !["report", "patch", "attempts"].contains(&key.as_str()));
    }
}
