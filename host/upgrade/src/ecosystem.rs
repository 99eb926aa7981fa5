//! What the stages need of Python's packages and of npm's.

use std::collections::BTreeMap;

use recoat_config::Workspace;
use recoat_model::FileResult;
use recoat_report::{BrokenUse, Moved, OutdatedPackage, Report, UpgradeStep};

use crate::error::Error;
use crate::plan::Target;

/// What one step is to reach.
pub enum Goal {
    Targets(Vec<Target>),
    /// What the manifests say now. These files say what they said before.
    Since(Vec<(String, Vec<u8>)>),
}

/// The project on either side of one step. The code is the same on both.
pub struct Sides {
    pub old: Workspace,
    pub new: Workspace,
    pub moved: Vec<Moved>,
    /// The requirements that it adds.
    pub added: Vec<String>,
    /// The removed standard modules that the new environment has from backports.
    pub backported: Vec<String>,
    /// The manifests and lockfiles, which `new` shows.
    pub files: Vec<FileResult>,
    /// Whether the project goes on supporting the old Python, so that the patched code must run there.
    pub keeps_old_python: bool,
}

/// It holds the environments of one step at a time: the old one, and the new one of the last `Sides`.
pub trait Ecosystem {
    fn kind(&self) -> recoat_report::Ecosystem;

    /// The packages that the project names and that have a later release. Their uses are not yet looked into.
    fn outdated(&mut self) -> Result<Vec<OutdatedPackage>, Error>;

    /// `None` if that cannot be told.
    fn broken_uses(&mut self, package: &OutdatedPackage) -> Result<Option<Vec<BrokenUse>>, Error>;

    /// Builds the new environment. `None` if the project is there already.
    fn bump(&mut self, goal: &Goal) -> Result<Option<Sides>, Error>;

    /// Builds it again with the packages that an attempt has shown to be missing or too old, if there are any.
    fn supply(&mut self, attempt: &Report) -> Result<Option<Sides>, Error>;

    /// On top of a step's `results`, the files with which the manifests no longer allow the old versions.
    fn raise_floors(&mut self, moved: &[Moved], results: &[FileResult]) -> Result<Vec<FileResult>, Error>;

    /// Makes the new environment of a delivered step the old one of the next, whose code has these results.
    fn adopt(&mut self, step: &UpgradeStep, results: &[FileResult]);

    fn take_notes(&mut self) -> Vec<String>;
}

/// The packages whose versions differ, with those first for which `was_asked` holds.
pub fn differences(
    old: &BTreeMap<String, String>,
    new: &BTreeMap<String, String>,
    was_asked: impl Fn(&str) -> bool,
) -> Vec<Moved> {
    let changed = new.iter().filter(|(name, to)| old.get(*name) != Some(to));
    let moved = changed.map(|(name, to)| Moved {
        name: name.clone(),
        from: old.get(name).cloned(),
        to: to.clone(),
        asked: was_asked(name),
    });
    let mut moved: Vec<Moved> = moved.collect();
    moved.sort_by_key(|moved| !moved.asked);
    moved
}

impl Goal {
    /// What to call a step of which no version is known.
    pub fn title(&self) -> String {
        match self {
            Self::Targets(targets) => Vec::from_iter(targets.iter().map(ToString::to_string)).join(", "),
            Self::Since(_) => "the changed dependencies".into(),
        }
    }
}
