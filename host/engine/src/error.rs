//! Why a command cannot go on, whichever part it met that in.

use std::io;
use std::path::Path;

use recoat_model::IoError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Config(#[from] recoat_config::Error),
    #[error(transparent)]
    Analysis(#[from] recoat_analysis::Error),
    #[error(transparent)]
    Migrate(#[from] recoat_migrate::Error),
    #[error(transparent)]
    Upgrade(Box<recoat_upgrade::Error>),
    #[error(transparent)]
    Runs(#[from] recoat_runs::Error),
    #[error(transparent)]
    Search(#[from] recoat_search::Error),
    #[error(transparent)]
    Report(#[from] recoat_report::Error),
    #[error(transparent)]
    Project(#[from] recoat_project::Error),
    #[error(transparent)]
    Registry(#[from] recoat_registry::Error),
    #[error(transparent)]
    Index(#[from] recoat_index::Error),
    #[error(transparent)]
    Model(#[from] recoat_llm::Error),
    #[error("`recoat examples` lists no `{name}`{hint}")]
    UnknownExample { name: String, hint: String },
    #[error(transparent)]
    Io(#[from] IoError),
}

impl From<recoat_upgrade::Error> for Error {
    fn from(error: recoat_upgrade::Error) -> Self {
        Self::Upgrade(Box::new(error))
    }
}

impl From<recoat_upgrade::BadPlan> for Error {
    fn from(error: recoat_upgrade::BadPlan) -> Self {
        recoat_upgrade::Error::from(error).into()
    }
}

impl Error {
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| IoError { action, path: path.to_owned(), cause }.into()
    }
}

/// What an error is due to, for a face that must answer each kind in its own way.
pub enum Blame {
    /// What was asked for, or the settings.
    Request,
    NoSuchThing,
    /// A run's present state.
    Conflict,
    /// A model's provider.
    Provider,
    /// The disk, a store or the WebAssembly runtime.
    Machine,
}

impl Error {
    pub fn blame(&self) -> Blame {
        use {recoat_config as config, recoat_runs as runs, recoat_search as search};
        match self {
            Self::Runs(runs::Error::NoSuchRun(_)) => Blame::NoSuchThing,
            Self::Runs(runs::Error::Conflict(_)) => Blame::Conflict,
            Self::Model(_) => Blame::Provider,
            Self::Io(_)
            | Self::Index(_)
            | Self::Runs(runs::Error::Store(_) | runs::Error::Io(_))
            | Self::Search(search::Error::Index(_) | search::Error::Io(_))
            | Self::Analysis(recoat_analysis::Error::Io(_))
            | Self::Migrate(recoat_migrate::Error::Io(_))
            | Self::Config(config::Error::Io(_) | config::Error::Runtime(_))
            | Self::Search(search::Error::Config(config::Error::Io(_))) => Blame::Machine,
            Self::Upgrade(error)
                if matches!(**error, recoat_upgrade::Error::Migrate(recoat_migrate::Error::Io(_))) =>
            {
                Blame::Machine
            }
            _ => Blame::Request,
        }
    }
}
