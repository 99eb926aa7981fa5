//! Ways to keep code from a required rule other than by Recoat's settings.

use std::process::Command;

use recoat_tests::{Project, Ran, places, repository};

use super::{IMPOSED, allowing, impose, under};
use crate::pins::{OLD, found, pinned};

const UNSAFE: &str = "eval(input())\n";

fn git(project: &Project, arguments: &[&str]) {
    Ran::from(Command::new("git").args(arguments).current_dir(project.root()).output().unwrap()).exits(0);
}

#[test]
fn a_tracked_file_is_not_hidden_by_gitignore_or_by_its_folder() {
    for (mark, hidden) in [(".gitignore", "lib/a.py"), ("lib/pyvenv.cfg", "lib/a.py"), ("x", "lib/.tox/a.py")]
    {
        let project = Project::new(&[(mark, "lib/\n"), (hidden, UNSAFE), ("b.py", "")]);
        impose(&project, "require = ['security']");
        git(&project, &["init"]);
        under(&project, &["audit"]).exits(0);
        git(&project, &["add", "--force", hidden]);
        under(&project, &["audit"]).exits(2).says("hides 1 file").says(hidden);
        under(&project, &["audit", "b.py"]).exits(0);
        under(&project, &["audit", hidden]).exits(1);
        impose(&project, "require = ['security']\nallow-exclude = ['lib/']");
        under(&project, &["audit"]).exits(0);
    }
}

#[test]
fn asking_git_runs_nothing_of_the_projects_and_a_failure_is_reported() {
    let project = Project::new(&[("app/setup.py", ""), ("app/a.py", UNSAFE), ("app/.gitignore", "a.py")]);
    let (policy, ran) = (impose(&project, "require = ['security']"), project.outside().join("ran"));
    git(&project, &["init"]);
    git(&project, &["add", "--force", "."]);
    git(&project, &["config", "core.fsmonitor", &format!("touch {}; false", ran.display())]);
    let mut audit = project.command(&["audit", "app", "--policy", &policy]);
    Ran::from(audit.output().unwrap()).exits(2).says("such as a.py");
    assert!(!ran.exists());
    Ran::from(audit.env("PATH", project.outside()).output().unwrap()).exits(0).says("may have missed");
}

#[test]
fn a_folder_named_like_a_vendored_file_is_checked() {
    let project = Project::new(&[(".recoat/vendor/x.yml/a.py", UNSAFE)]);
    assert_eq!(found(&project, &[]), ["security/eval .recoat/vendor/x.yml/a.py:1"]);
}

#[test]
fn a_comment_silences_only_a_rule_that_is_not_required() {
    let (project, source) = pinned();
    project.write("a.py", "old(1)  # ast-grep-ignore\n");
    impose(&project, &allowing("team", &source));
    under(&project, &["audit"]).exits(0);
    impose(&project, &format!("require = ['team/old']\n{}", allowing("team", &source)));
    assert_eq!(found(&project, &IMPOSED), [OLD]);
}

#[test]
fn a_copy_of_a_required_built_in_plugin_does_not_take_its_place() {
    let project = Project::new(&[("a.py", UNSAFE)]);
    impose(&project, "require = ['security']");
    let copy = repository().join("plugins/dist/security.wasm").display().to_string();
    let report = under(&project, &["audit", "--plugins", &copy, "--format", "json"]).exits(1).json();
    assert_eq!(places(&report["findings"]), ["security/eval a.py:1"]);
    assert!(report["plugins"].as_array().unwrap().iter().all(|it| it["origin"] == "built-in"));
}
