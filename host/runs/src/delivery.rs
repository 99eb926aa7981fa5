//! Where a verified change should go, and where it went.

use std::fs;
use std::path::{Path, PathBuf};

use recoat_project::Project;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// By default nothing is written and nobody is asked: the change waits for approval.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Delivery {
    /// Write the change to the project. This is itself the approval.
    pub apply: bool,
    /// Commit it to this new branch instead. This too is itself the approval.
    pub branch: Option<String>,
    /// Once it is applied, now or later, commit it on the current branch.
    pub commit: bool,
    pub push: bool,
    /// Push, and open a pull request.
    pub pr: bool,
    /// Absolute, since the run may go on in another folder.
    pub patch: Option<PathBuf>,
    /// JSON if its name ends in .json, and otherwise Markdown.
    pub report: Option<PathBuf>,
    /// With neither `apply` nor `branch`, ask whoever attends before leaving the change to wait.
    pub ask: bool,
    /// Put each fix to the user, and deliver those that they keep.
    pub interactive: bool,
    /// The push and the pull request need no further question.
    pub approved: bool,
    /// Keep the report and the patch, and leave nothing to approve.
    pub dry_run: bool,
    /// Nothing counts as the approval, so the change waits.
    #[serde(skip)]
    pub is_held: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Delivered {
    pub run: String,
    /// The paths that the change touches.
    pub changed: Vec<String>,
    pub report: String,
    /// `None` if nothing changed.
    pub patch: Option<String>,
    /// The patches of upgrades that failed. They are no part of the change.
    pub attempts: Vec<String>,
    /// Whether it was written to the project's files.
    pub applied: bool,
    pub branch: Option<String>,
    /// The last commit that it made.
    pub commit: Option<String>,
    pub pushed: bool,
    pub pull_request: Option<String>,
    /// The approval that the rest waits for.
    pub approval: Option<String>,
    pub undone: bool,
    /// What was asked for.
    pub wanted: Wanted,
    pub notes: Vec<String>,
}

/// The part of a [`Delivery`] that a later approval carries out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Wanted {
    pub branch: Option<String>,
    pub commit: bool,
    pub push: bool,
    pub pr: bool,
    /// For a change that moves files, a digest of the whole project.
    pub files: Option<String>,
}

impl Delivery {
    /// Refuses what cannot work, so that a long run does not end on a mistyped name.
    pub fn check(&self, project: &Project) -> Result<(), Error> {
        self.patch.iter().chain(&self.report).try_for_each(|file| check_output(file, project))?;
        if self.push || self.pr {
            project.remote()?;
        }
        if self.pr {
            crate::github::check(project)?;
        }
        match &self.branch {
            Some(_) if self.apply => Err(Error::ApplyAndBranch),
            Some(branch) => Ok(project.check_branch(branch)?),
            None if self.push || self.pr => Err(Error::PushWithoutBranch),
            None => Ok(()),
        }
    }

    /// The same destination, for a change that somebody must look at first.
    #[must_use]
    pub fn held(self) -> Self {
        Self { is_held: true, ask: false, interactive: false, ..self }
    }

    pub(super) fn wanted(&self) -> Wanted {
        Wanted {
            branch: self.branch.clone(),
            commit: self.commit,
            push: self.push || self.pr,
            pr: self.pr,
            files: None,
        }
    }
}

/// `--patch app.py` must not cost the user that file.
fn check_output(file: &Path, project: &Project) -> Result<(), Error> {
    const OWN_OPENINGS: [&str; 3] = ["diff --git ", "# Recoat ", "{\n  \"schema\": "];
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::read_dir(folder).map_err(Error::io("write into", folder))?;
    let is_the_projects = || {
        let is_own = |bytes: Vec<u8>| {
            bytes.is_empty() || OWN_OPENINGS.iter().any(|opening| bytes.starts_with(opening.as_bytes()))
        };
        project.relative(file).is_ok_and(|path| !project.read(&path).is_ok_and(is_own))
    };
    let reason = if file.is_dir() {
        "it is a folder"
    } else if file.ends_with("-") {
        "stdout carries the summary"
    } else if is_the_projects() {
        "it belongs to the project, and is no earlier patch or report"
    } else {
        return Ok(());
    };
    Err(Error::BadOutput { path: file.into(), reason })
}
