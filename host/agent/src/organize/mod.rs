//! `recoat organize`: moves stray files from a project's root into folders, as far as the gate allows.

mod concordance;
mod mend;
mod sort;

use std::collections::BTreeMap;

use recoat_config::Workspace;
use recoat_engine::{finish_session, start_session};
use recoat_llm::Model;
use recoat_migrate::{Author, Proposal, Session, Verdict};
use recoat_model::{Event, FileOperation, Grade, Observer, Usage, counted};
use recoat_runs::{Delivered, Delivery, Run};
use recoat_search::UserIndexes;
use serde::Serialize;
use serde_json::json;

use self::mend::{Moves, Texts};
use crate::Error;

const PACKAGE: &str = "tests/__init__.py";

#[derive(Default, Serialize)]
pub struct Organized {
    pub schema: u32,
    pub run: String,
    /// Each entry of the root as it was. A folder ends in `/`, and has its count of files.
    pub layout: BTreeMap<String, usize>,
    pub moves: Vec<Move>,
    /// The stray files that stay, and why.
    pub left: BTreeMap<String, String>,
    /// The files whose links or imports follow the moves.
    pub mended: Vec<String>,
    pub delivery: Option<Delivered>,
    pub notes: Vec<String>,
    pub model: Option<Usage>,
}

#[derive(Serialize)]
pub struct Move {
    pub from: String,
    pub to: String,
}

/// `preview` gets the plan before anybody is asked to approve it. A dry run runs no tests.
pub fn organize(
    run: &Run,
    workspace: &mut Workspace,
    model: Option<&Model>,
    delivery: &Delivery,
    observer: Observer,
    preview: &dyn Fn(&Organized),
) -> Result<Organized, Error> {
    let mut plan = Organized { schema: 1, run: run.id().into(), ..Organized::default() };
    if workspace.paths != [""] {
        return Err(Error::NotTheRoot(workspace.project.root().into()));
    }
    let walk = workspace.walk()?;
    for path in &walk.files {
        *plan.layout.entry(path.split_inclusive('/').next().unwrap_or(path).into()).or_default() += 1;
    }
    let texts = Texts::read(&workspace.project, &walk.files)?;
    let mut moves = sort::destinations(&walk.files, &texts, model, &mut plan.notes)?;
    plan.model = model.map(Model::usage);
    moves.retain(|from, to| {
        let why = obstacle(workspace, to).or_else(|| texts.obstacle(from));
        why.map(|why| plan.left.insert(from.clone(), why)).is_none()
    });
    if !moves.is_empty() && !delivery.dry_run && !has_tests(workspace, observer)? {
        workspace.options.no_tests = true;
        let why = "no test can vouch for moving code; --no-tests moves it anyway";
        plan.left
            .extend(moves.extract_if(.., |from, _| sort::is_code(from)).map(|(from, _)| (from, why.into())));
    }
    let mut session = None;
    if !delivery.dry_run && !moves.is_empty() {
        let mut trial = Trial { workspace, texts: &texts, observer, kept: Moves::new(), session: None };
        trial.add(&Vec::from_iter(moves), &mut plan.left)?;
        (moves, session) = (trial.kept, trial.session);
    }
    plan.mended = texts.edits(&moves).into_iter().map(|edit| edit.path).collect();
    plan.moves = moves.into_iter().map(|(from, to)| Move { from, to }).collect();
    preview(&plan);
    if let Some(session) = session {
        let commit = delivery.branch.is_none() && workspace.project.head()?.is_some();
        let delivery = Delivery { commit, ..delivery.clone() };
        let delivered = run.deliver(
            &workspace.project,
            &mut finish_session(session, workspace, &delivery)?,
            &delivery,
            observer,
        )?;
        plan.notes.extend(
            delivered.applied.then(|| UserIndexes::reindex(workspace.project.root(), observer)).flatten(),
        );
        plan.delivery = Some(delivered);
    }
    run.finish(json!(plan))?;
    Ok(plan)
}

/// What speaks against a new path.
fn obstacle(workspace: &Workspace, to: &str) -> Option<String> {
    let (project, folder) = (&workspace.project, to.split('/').next().unwrap_or(to));
    let is_packaged = || ["pyproject.toml", "setup.py", "setup.cfg"].iter().any(|it| project.exists(it));
    match () {
        () if folder == "src" && !project.exists(folder) && is_packaged() => {
            Some("Python's build tools would take a new src folder for the package".into())
        }
        () if project.exists(to) => Some(format!("{to} already exists")),
        () if project.read(folder).is_ok() => Some(format!("{folder} is a file")),
        () if project.is_ignored_by_git(to).unwrap_or(false) => Some(format!("git would ignore {to}")),
        () => project.check_writable(to).err().map(|error| error.to_string()),
    }
}

/// Under `--no-tests` the user vouches in their place.
fn has_tests(workspace: &Workspace, observer: Observer) -> Result<bool, Error> {
    match start_session(workspace, observer)?.failing() {
        Err(recoat_migrate::Error::NoTests { .. }) => Ok(false),
        ran => Ok(ran.map(|_| true)?),
    }
}

/// Looks for the most moves that the gate keeps together.
struct Trial<'a> {
    workspace: &'a Workspace,
    texts: &'a Texts,
    observer: Observer<'a>,
    kept: Moves,
    session: Option<Session<'a>>,
}

impl Trial<'_> {
    /// Tries all of `more`, and failing that each half. A mended link depends on all the moves, so each try
    /// starts from the untouched project.
    fn add(&mut self, more: &[(String, String)], left: &mut BTreeMap<String, String>) -> Result<(), Error> {
        let moves: Moves = self.kept.clone().into_iter().chain(more.iter().cloned()).collect();
        self.observer.tell(Event::Step(format!("Trying {}", counted(moves.len(), "move"))));
        let mut session = start_session(self.workspace, self.observer)?;
        // Without it, `python -m unittest` would no longer find a moved test.
        let is_due = moves.values().any(|to| to.starts_with("tests/") && to.ends_with(".py"))
            && !self.workspace.project.exists(PACKAGE);
        let package = is_due.then(|| FileOperation::Create { path: PACKAGE.into(), text: String::new() });
        let verdict = session.propose(Proposal {
            author: Author::Layout,
            rule: "organize".into(),
            title: "Move stray files into folders".into(),
            edits: self.texts.edits(&moves),
            operations: moves
                .clone()
                .into_iter()
                .map(|(from, to)| FileOperation::Move { from, to })
                .chain(package)
                .collect(),
            grade: Grade::Safe,
        })?;
        match verdict {
            Verdict::Kept { .. } | Verdict::Staged => (self.kept, self.session) = (moves, Some(session)),
            Verdict::Refused { reason } | Verdict::Rejected { reason, .. }
                if more.len() == 1 || session.is_stopped() =>
            {
                left.extend(more.iter().map(|(from, _)| (from.clone(), reason.clone())));
            }
            _ => {
                drop(session);
                more.chunks(more.len().div_ceil(2)).try_for_each(|half| self.add(half, left))?;
            }
        }
        Ok(())
    }
}
