//! What an upgrade asks for, and what it moves.

use recoat_manifest::Python;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Each is `NAME`, for its newest release, or `NAME` with specifiers.
    pub packages: Vec<String>,
    pub python: Option<Python>,
    /// New requirements, such as a backport or a package that was split off.
    pub add: Vec<String>,
    /// Whether the project gives up the Pythons that are older than the new one, or than a new release needs.
    pub drop_older: bool,
    /// Whether the code now needs the new versions, so that the manifests may no longer allow the old ones.
    pub raise_floor: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Moved {
    pub name: String,
    /// `None` if the old environment did not have it.
    pub from: Option<String>,
    pub to: String,
    pub was_asked: bool,
}
