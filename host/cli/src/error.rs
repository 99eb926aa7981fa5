//! Why a command fails, in the words that the user sees.

use std::io;
use std::path::{Path, PathBuf};

use recoat_syntax::DecodeError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Engine(#[from] recoat_engine::Error),
    #[error("{}: {reason}", path.display())]
    InvalidFile { path: PathBuf, reason: String },
    #[error(transparent)]
    Config(#[from] recoat_config::Error),
    #[error(transparent)]
    Project(#[from] recoat_project::Error),
    #[error(transparent)]
    Analysis(#[from] recoat_analysis::Error),
    #[error(transparent)]
    Report(#[from] recoat_report::Error),
    #[error(transparent)]
    Migrate(#[from] recoat_migrate::Error),
    #[error(transparent)]
    Runs(#[from] recoat_runs::Error),
    #[error(transparent)]
    Search(#[from] recoat_search::Error),
    #[error(transparent)]
    Plugin(#[from] recoat_plugin::Error),
    #[error(transparent)]
    Registry(#[from] recoat_registry::Error),
    #[error(transparent)]
    Model(#[from] recoat_llm::Error),
    #[error(transparent)]
    Agent(#[from] recoat_agent::Error),
    #[error(transparent)]
    Server(Box<recoat_server::Error>),
    #[error(transparent)]
    Author(#[from] recoat_author::Error),
    #[error(transparent)]
    Json(serde_json::Error),
    #[error("--wasi-module goes only with --runner wasi")]
    WasiModuleAlone,
    #[error("--model and --base-url need a provider; pass --provider")]
    NoProvider,
    #[error("this needs a model; pass --provider, set RECOAT_PROVIDER, or add [model] to your config.toml")]
    NeedsModel,
    #[error("{0} needs something to upgrade; name it, or pass --all or --since")]
    OnlyListing(&'static str),
    #[error("--interactive needs a terminal")]
    NeedsTerminal,
    #[error("ask a question too, as in `recoat docs {library} \"what replaces ...\"`")]
    NoQuestion { library: String },
    #[error("{} is part of the project in {}; name that, or give the part a recoat.toml of its own", part.display(), whole.display())]
    PartOfProject { part: PathBuf, whole: PathBuf },
    #[error("{0} is a second project of that name; write it as NAME=PATH")]
    SecondProject(String),
    #[error("{0}; run `recoat plugin build` first")]
    NotBuilt(Box<Error>),
    #[error("{} holds the plugins {names}; name one file", path.display())]
    SeveralPlugins { path: PathBuf, names: String },
    #[error("{} has {lines}, so it has no line {line}", file.display())]
    NoSuchLine { file: PathBuf, lines: String, line: u32 },
    #[error("cannot read {}: {cause}", file.display())]
    Undecodable { file: PathBuf, cause: DecodeError },
    #[error("--source, --sha256 and --key are for one plugin; name it")]
    FlagsForOnePlugin,
    #[error("`{name}` {why}, so nothing was changed; {flags}")]
    NotGranted { name: String, why: String, flags: String },
    #[error("there is no key at {}; pass --generate to make one, or name yours with --key", .0.display())]
    NoSigningKey(PathBuf),
    #[error(transparent)]
    Venv(#[from] recoat_venv::Error),
    #[error("{0} is no version, interpreter, virtualenv or folder")]
    NoRelease(String),
    #[error("{release} does not have the library {name}")]
    NotInRelease { name: String, release: String },
    #[error(
        "{0} must be installed to be read; pass --install, or name an environment or a folder that has it"
    )]
    NeedsInstall(String),
    #[error("the destination {0}")]
    BadDestination(String),
    #[error("only plugins are published; share a policy through git or https")]
    PublishesPolicy,
    #[error("{file}: {reason}")]
    Unpublishable { file: String, reason: String },
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| recoat_engine::Error::io(action, path)(cause).into()
    }
}

impl From<recoat_server::Error> for Error {
    fn from(error: recoat_server::Error) -> Self {
        Self::Server(Box::new(error))
    }
}
