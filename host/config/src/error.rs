//! Why a project cannot be opened with its settings, plugins and policies.

use std::io;
use std::path::{Path, PathBuf};

use recoat_model::IoError;
use recoat_model::{PluginError, counted};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Project(#[from] recoat_project::Error),
    #[error(transparent)]
    Registry(#[from] recoat_registry::Error),
    #[error(transparent)]
    Runtime(#[from] recoat_plugin::Error),
    #[error(transparent)]
    RuleFiles(recoat_plugin::Error),
    #[error("{}: {reason}", path.display())]
    InvalidFile { path: PathBuf, reason: String },
    #[error("{}: line {line}: {reason}", path.display())]
    InvalidLine { path: PathBuf, line: usize, reason: String },
    #[error("cannot find your home folder; set RECOAT_HOME")]
    NoHome,
    #[error("`from` can only be `python2`, not `{0}`")]
    UnknownOrigin(String),
    #[error("`{0}` is not a target; write it like python3.11")]
    BadTarget(String),
    #[error("`{0}` is not a length of time; write it like 90, 10m or 2h")]
    BadTime(String),
    #[error("give either `runner` or `test-cmd`, not both")]
    TwoRunners,
    #[error("--runner wasi needs a module; name it with --wasi-module")]
    NoWasiModule,
    #[error("there is no runner `{0}`; use pytest, unittest, jest, vitest, node, wasi or --test-cmd")]
    UnknownRunner(String),
    #[error("the paths span several projects, so {} would not be used; run Recoat once for each project", unused.display())]
    SeveralProjects { unused: PathBuf },
    #[error("cannot read {path}: {reason}")]
    Undecodable { path: String, reason: String },
    #[error("{path} is protected, since it holds a private key")]
    HoldsPrivateKey { path: String },
    #[error("cannot load the plugin {name}: {cause}")]
    Plugin { name: String, cause: recoat_plugin::Error },
    #[error("{0}")]
    PluginFailed(PluginError),
    #[error("there is no .wasm file in {} or its dist folder, and no YAML rule file or table", .0.display())]
    NoPluginIn(PathBuf),
    #[error("the plugin {} is not a regular file", .0.display())]
    PluginIsNoFile(PathBuf),
    #[error("{} is a second plugin named `{name}`", path.display())]
    SecondPlugin { path: PathBuf, name: String },
    #[error("{} is a second plugin named `{name}`, and a project cannot replace a built-in one", path.display())]
    ProjectReplacesBuiltIn { path: PathBuf, name: String },
    #[error("{} would take the name of the built-in plugin `{name}`; rename it, or set \
         `metadata.recoat.plugin.name` in one of its rules", path.display())]
    RuleFileReplacesBuiltIn { path: PathBuf, name: String },
    #[error("{} would take the name of the built-in plugin `{name}`; give the table another `name`", path.display())]
    TableReplacesBuiltIn { path: PathBuf, name: String },
    #[error("there is no rule or plugin `{word}`{hint}")]
    UnknownRule { word: String, hint: String },
    #[error("there are settings for a plugin `{name}`, but none is loaded{hint}")]
    SettingsForNoPlugin { name: String, hint: String },
    #[error(transparent)]
    Pin(#[from] PinError),
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    Io(#[from] IoError),
}

impl Error {
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| IoError { action, path: path.to_owned(), cause }.into()
    }
}

/// Why a pin is refused. A `subject` is "the plugin `NAME`" or "the policy".
#[derive(Debug, thiserror::Error)]
pub enum PinError {
    #[error("`{0}` is not a SHA-256, which is 64 hexadecimal digits")]
    BadDigest(String),
    #[error("{} is outside the project", .0.display())]
    OutsideProject(PathBuf),
    #[error("{} is protected, so no pin may name it", .0.display())]
    Protected(PathBuf),
    #[error("{} is or lies behind a symlink, which pins never follow", .0.display())]
    BehindSymlink(PathBuf),
    #[error("name a source")]
    NoSource,
    #[error("there is no file {}", .0.display())]
    NoFile(PathBuf),
    #[error(
        "{place} is outside the project, so it is read only once you have named it yourself, with `recoat \
         plugin add SOURCE` or `recoat plugin policy adopt SOURCE`"
    )]
    NotNamedByUser { place: String },
    #[error("{subject}: {cause}")]
    Download { subject: String, cause: Box<Error> },
    #[error("the source of `{name}` now holds {found}; to switch, remove one and add the other")]
    OtherPluginAtSource { name: String, found: String },
    #[error(
        "the plugin `{name}` is already pinned; `recoat plugin update {name} --source SOURCE` changes it"
    )]
    AlreadyPinned { name: String },
    #[error("{subject} would go back from {from} to {to}; pass --allow-downgrade if that is meant")]
    Downgrade { subject: String, from: String, to: String },
    #[error("{subject} is refused: it must be signed by the key {key}, and no signature was found")]
    Unsigned { subject: String, key: String },
    #[error("{subject} is refused: it must be signed by the key {key}, but {cause}")]
    BadSignature { subject: String, key: String, cause: recoat_registry::Error },
    #[error("{0}; `recoat plugin fetch` gets its signature")]
    SignatureNotFetched(Box<Error>),
    #[error("{subject} is refused: its SHA-256 must be {pinned}, but that of {place} is {found}; {remedy}")]
    OtherDigest { subject: String, pinned: Box<str>, place: String, found: Box<str>, remedy: &'static str },
    #[error("the plugin `{name}` is refused: its digest is that of `{found}` {version}; correct the pin")]
    OtherPlugin { name: String, found: String, version: String },
    #[error("{subject} is pinned, but is not on this machine; run `recoat plugin fetch`")]
    NotFetched { subject: String },
    #[error("{subject} is not pinned in {}{hint}", config.display())]
    NotPinned { subject: String, config: PathBuf, hint: String },
    #[error("--locked allows no drift, but:\n  {}", .0.join("\n  "))]
    Drift(Vec<String>),
}

/// What a policy refuses, or why it cannot be applied. A `policy` is "the policy SOURCE".
#[derive(Debug, thiserror::Error)]
pub enum PolicyError {
    #[error("the imposed policy {} does not exist", .0.display())]
    Missing(PathBuf),
    #[error("in RECOAT_POLICY_SHA256, {0}")]
    BadDigestVariable(PinError),
    #[error("RECOAT_POLICY_SHA256 is set, but RECOAT_POLICY names no file")]
    DigestWithoutFile,
    #[error("{policy} is refused: {by} revokes its digest {digest}")]
    Revoked { policy: String, by: String, digest: String },
    #[error("the plugin `{name}` is refused: {policy} revokes its digest {digest}")]
    RevokesPlugin { name: String, policy: String, digest: String },
    #[error("the plugin `{name}` is refused: {policy} {why}; its SHA-256 is {digest}")]
    ForbidsPlugin { name: String, policy: String, why: &'static str, digest: String },
    #[error("{policy} requires `{word}`, which is not loaded{hint}")]
    RequiredIsNotLoaded { policy: String, word: String, hint: String },
    #[error("{policy} requires `{name}` and lets it {lost}, which another policy forbids")]
    GrantsConflict { policy: String, name: String, lost: String },
    #[error("{policy} fixes the option `{option}` of `{name}` at {fixed}, so it cannot be {given}")]
    FixesOption { policy: String, option: String, name: String, fixed: Box<str>, given: Box<str> },
    #[error("{cause} hides {} from the rules that {policy} requires, such as {first}; {remedy}, or have it \
         added to the policy's `allow-exclude`", counted(*count, "file"))]
    HiddenFiles { cause: &'static str, count: usize, policy: String, first: String, remedy: &'static str },
}
