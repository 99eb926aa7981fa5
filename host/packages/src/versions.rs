//! Weighs what an environment, a lockfile and a manifest each say of a package's version.

/// A package's version in the environment that the project comes from, and in the one that it moves to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Versions {
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Default)]
pub(crate) struct Claims {
    pub installed: Option<String>,
    /// By a lockfile, or by a requirement that allows one version.
    pub pinned: Option<String>,
    /// The lowest that the manifest allows, which is the one that new code must still run on.
    pub lowest: Option<String>,
}

impl Claims {
    /// A pin that differs from what is installed is the version that the project was written for.
    pub fn weigh(self) -> Versions {
        let Self { installed, pinned, lowest } = self;
        let after = installed.or(pinned.clone()).or(lowest);
        Versions { before: pinned.or(after.clone()), after }
    }
}
