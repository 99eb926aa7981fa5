//! The flags that say where a verified change goes, and the lines that say where it went.

use std::path::{self, PathBuf};

use recoat_model::counted;
use recoat_project::Project;
use recoat_runs::{Delivered, Delivery};

use crate::output::{self, BOLD, GREEN, PLAIN, YELLOW};

#[derive(clap::Args)]
#[command(next_help_heading = "Delivery")]
pub struct DeliveryFlags {
    /// Write the kept fixes to the project
    #[arg(long)]
    apply: bool,
    /// Ask about each kept fix, and deliver those that you accept
    #[arg(long, short, conflicts_with = "patch")]
    interactive: bool,
    /// Write them to a file, for `git apply`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["apply", "branch"])]
    patch: Option<PathBuf>,
    /// Commit them to a new branch, one commit for each rule, and leave your files as they are
    #[arg(long, value_name = "NAME", conflicts_with = "apply")]
    branch: Option<String>,
    /// Push that branch, once you approve
    #[arg(long, requires = "branch")]
    push: bool,
    /// Push it and open a pull request on GitHub, once you approve
    #[arg(long, requires = "branch")]
    pr: bool,
    /// Write the report to a file: JSON if its name ends in .json, and otherwise Markdown
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl DeliveryFlags {
    pub fn delivery(self) -> Delivery {
        let Self { apply, interactive, patch, branch, push, pr, report } = self;
        let [patch, report] = [patch, report].map(|it| it.map(|file| path::absolute(&file).unwrap_or(file)));
        Delivery { apply, interactive, patch, branch, push, pr, report, ..Delivery::default() }
    }
}

/// On stderr, so that stdout stays one document.
pub fn tell(delivered: &Delivered) {
    let Delivered { run, changed, report, patch, branch, commit, pull_request, .. } = delivered;
    output::aside(BOLD, "Report: ", report);
    patch.iter().for_each(|patch| output::aside(BOLD, "Patch:  ", patch));
    for attempt in &delivered.attempts {
        output::aside(YELLOW, "Best attempt, which is not green: ", attempt);
    }
    if delivered.applied {
        output::aside(
            GREEN,
            "Applied ",
            &format!("to {}. `recoat undo {run}` takes it back.", counted(changed.len(), "file")),
        );
    }
    if let Some((branch, commit)) = branch.as_ref().zip(commit.as_ref()) {
        let pushed = if delivered.pushed { ", and pushed it" } else { "" };
        output::aside(GREEN, "Committed ", &format!("{commit:.12} on {branch}{pushed}."));
    }
    pull_request.iter().for_each(|url| output::aside(GREEN, "Pull request: ", url));
    output::troubles(&[], &delivered.notes, &[]);
    if delivered.approval.is_some() {
        let what = if commit.is_some() { "The push waits for approval" } else { "Your files are unchanged" };
        output::aside(YELLOW, "", &format!("{what}. Use `recoat approve {run}` or `recoat reject {run}`."));
    }
}

/// The patch's paths start at the project's root, and git's at its repository's.
pub fn tell_how_to_apply(project: &Project) {
    let folder = project.folder_in_repository();
    let flag = folder.strip_suffix('/').map(|it| format!(" --directory={it}")).unwrap_or_default();
    let top = project.root().ancestors().nth(folder.matches('/').count()).unwrap_or(project.root());
    output::aside(PLAIN, "", &format!("The patch is for `git apply{flag}` in {}.", top.display()));
}
