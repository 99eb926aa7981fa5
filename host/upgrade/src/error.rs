//! Why an upgrade cannot go on.

use recoat_environment::NpmError;

use crate::plan::BadPlan;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Plan(#[from] BadPlan),
    #[error(transparent)]
    Config(#[from] recoat_config::Error),
    #[error(transparent)]
    Project(#[from] recoat_project::Error),
    #[error(transparent)]
    Python(#[from] recoat_venv::Error),
    #[error(transparent)]
    Npm(#[from] NpmError),
    #[error(transparent)]
    Migrate(#[from] recoat_migrate::Error),
    #[error(
        "`upgrade` builds the new environment itself; name the old one with --python, and leave out --reference-python"
    )]
    ReferenceGiven,
    #[error("`upgrade` starts from Python 3; port the project first with `recoat migrate --from python2`")]
    FromPython2,
    #[error(
        "both a Python manifest and package.json name `{0}`; write `{0}@latest` for npm's, or `{0}>0` for Python's"
    )]
    Ambiguous(String),
    #[error(
        "there is nothing to upgrade in {0}, which has no pyproject.toml, requirements file, setup.py or package.json"
    )]
    NoManifest(String),
    #[error("an upgrade must fetch packages over the network; pass --install to allow that")]
    NoPermission,
}

impl Error {
    /// Whether only one upgrade cannot be had, so that others are still worth a try.
    pub(crate) fn is_refusal(&self) -> bool {
        match self {
            Self::Python(error) => error.is_refusal(),
            Self::Npm(error) => error.is_refusal(),
            // A new version of the test runner, or of a plugin for it, may keep it from starting.
            Self::Migrate(error) => {
                matches!(error, recoat_migrate::Error::Runner(_) | recoat_migrate::Error::NoTests { .. })
            }
            _ => false,
        }
    }

    /// Whether it only says that an interrupt or the time limit has come.
    pub(crate) fn is_stop(&self) -> bool {
        use recoat_environment::Error::Stopped;
        matches!(self, Self::Python(recoat_venv::Error::Stopped) | Self::Npm(NpmError::Environment(Stopped)))
    }
}
