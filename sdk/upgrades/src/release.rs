//! Weighs a finding by the versions of a package before and after.
//!
//! | The release | Method | Where the project crosses it | Where it had it before |
//! |---|---|---|---|
//! | Made the old form fail | `removed` | Required | Required, or a guess if the old environment had it too |
//! | Gave it another meaning | `changed` | Required | A guess |
//! | Changed what matters only for some data | `may_matter` | A guess, or required if the plugin was named | A guess |
//! | Only warns of it | `deprecated` | Optional | Optional |

use recoat_sdk::packages;
use recoat_sdk::prelude::*;
use recoat_table::Version;

/// The version of a package that made some change. `python` is the interpreter.
#[derive(Clone, Copy)]
pub struct Release {
    package: &'static str,
    version: &'static str,
}

impl Release {
    pub const fn of(package: &'static str, version: &'static str) -> Self {
        Self { package, version }
    }

    fn is_in(self, version: Option<&str>) -> Option<bool> {
        Some(Version::parse(version?)? >= Version::parse(self.version)?)
    }

    /// Whether the project moves to this release or a later one. With no version to go by, whoever names the plugin
    /// is taken to want the latest.
    pub fn is_reached(self) -> bool {
        self.is_in(packages::versions(self.package).after).unwrap_or_else(project::is_asked_for)
    }

    /// Whether the code was written for an earlier version. To name the plugin is to say so, unless the old
    /// environment tells, or for Python the manifest.
    pub fn is_crossed(self) -> bool {
        let is_known = packages::has_reference() || (self.package == "python" && project::declares_python());
        let was_older = self.is_in(packages::versions(self.package).before) == Some(false);
        self.is_reached() && (was_older || (!is_known && project::is_asked_for()))
    }

    fn dated(self, finding: Finding) -> Finding {
        let package = if self.package == "python" { "Python" } else { self.package };
        finding.qualify(&format!(" since {package} {}", self.version))
    }

    pub fn removed(self, finding: Finding) -> Option<Finding> {
        let is_old_news = self.package != "python" && packages::has_reference() && !self.is_crossed();
        let require = |fix: Fix| match fix.grade() {
            Grade::Speculative => Some(fix),
            _ if is_old_news => Some(fix.at_best(Grade::Speculative)),
            _ => Some(fix.required()),
        };
        self.is_reached().then(|| self.dated(finding).severity(Severity::Error).revise_fixes(require))
    }

    pub fn changed(self, finding: Finding) -> Option<Finding> {
        if self.is_crossed() { self.removed(finding) } else { self.guess(finding) }
    }

    /// `is_evident` says that the code itself shows such data.
    pub fn may_matter(self, finding: Finding, is_evident: bool) -> Option<Finding> {
        if is_evident && self.is_crossed() && project::is_asked_for() {
            return Some(self.removed(finding)?.severity(Severity::Warning));
        }
        self.guess(finding)
    }

    pub fn deprecated(self, finding: Finding) -> Option<Finding> {
        self.is_reached().then(|| self.dated(finding))
    }

    /// It is not reported, and its fixes are tried only where a test fails.
    pub fn guess(self, finding: Finding) -> Option<Finding> {
        let defer = |fix: Fix| Some(fix.required_if(false).at_best(Grade::Speculative));
        self.is_reached().then(|| self.dated(finding).on_failure().revise_fixes(defer))
    }

    /// For an old form on an object that may not be the library's.
    pub fn removed_if(self, finding: Finding, is_sure: bool) -> Option<Finding> {
        if is_sure { self.removed(finding) } else { self.guess(finding) }
    }
}
