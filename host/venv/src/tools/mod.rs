//! Runs uv, pip and the tools of lockfiles in the sandbox, and keeps the environments that they make.

mod call;
mod complaint;
mod install;
mod resolve;
mod store;

use std::path::{Path, PathBuf};
use std::time::Instant;

use recoat_config::{Home, Workspace};
use recoat_machine::find_program;
use recoat_model::{Event, Observer};
use recoat_sandbox::Allow;

pub use self::call::{Call, Trust, interpreter_of};
pub use self::install::{OwnInstall, bundled_setuptools};
pub use self::resolve::{Problem, Resolution};
use self::store::Store;
use crate::error::Error;
use crate::indexes::Indexes;
use crate::user::UserSettings;

#[derive(Clone)]
pub struct Installer<'a> {
    /// The project and the start of its run, if there is one.
    run: Option<(&'a Workspace, Instant)>,
    observer: Observer<'a>,
    /// The copy of the project in which every command starts, or an empty folder.
    pub folder: PathBuf,
    store: Store,
    /// For pip itself, which no project's code can write and so all can share.
    shared_store: Store,
    /// pip does the work if this is `None`.
    pub uv: Option<PathBuf>,
    pub user: UserSettings,
    /// Those that the project names. They outrank the user's, as they do in pip and uv.
    pub project_indexes: Indexes,
    /// Of what the user has opened to the tests, only leave to go without a protection counts.
    allow: Vec<Allow>,
}

impl<'a> Installer<'a> {
    pub fn new(
        home: &Home,
        run: Option<(&'a Workspace, Instant)>,
        observer: Observer<'a>,
        folder: &Path,
    ) -> Result<Self, Error> {
        let root = run.map_or(folder, |(workspace, _)| workspace.project.root());
        let allow = run.iter().flat_map(|(workspace, _)| &workspace.options.test_allow);
        let mut allow: Vec<Allow> = allow.map(|text| text.parse()).collect::<Result<_, _>>()?;
        allow.retain(|allow| matches!(allow, Allow::Unconfined(_)));
        Ok(Self {
            run,
            observer,
            folder: folder.into(),
            store: Store::open(&home.cache, run.map(|_| root))?,
            shared_store: Store::open(&home.cache.join("tools"), None)?,
            uv: find_program("uv", root),
            user: UserSettings::read(),
            project_indexes: Indexes::default(),
            allow,
        })
    }

    pub fn name(&self) -> &'static str {
        if self.uv.is_some() { "uv" } else { "pip" }
    }

    /// The user's own copy of the project.
    pub fn root(&self) -> &Path {
        self.run.map_or(&self.folder, |(workspace, _)| workspace.project.root())
    }

    pub fn step(&self, text: String) {
        self.observer.tell(Event::Step(text));
    }

    fn must_stop(&self) -> bool {
        self.run.map_or(self.observer.is_interrupted(), |(workspace, started)| {
            workspace.must_stop(self.observer, started)
        })
    }

    /// With their logins.
    fn indexes(&self) -> Indexes {
        self.user.with_logins(self.project_indexes.clone().over(self.user.indexes(self.uv.is_some())))
    }
}
