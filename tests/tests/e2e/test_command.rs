//! `--test-cmd`, with and without the reports that add detail to its exit code.

use recoat_tests::{places, python_with_pytest};
use serde_json::json;

use crate::sample::{self, NOTHING, assert_only_label_is_rejected, migrate};

#[test]
fn an_exit_code_rejects_fixes_but_vouches_for_no_line() {
    let (project, command) = (sample::project(), "--test-cmd=python3 -m unittest");
    assert_eq!(places(&migrate(&project, &[command], 0)["kept"]), NOTHING);
    assert_only_label_is_rejected(&migrate(&project, &[command, "--allow-untested"], 0));
}

#[test]
fn junit_names_the_tests_and_lcov_the_lines() {
    let command = "--test-cmd=python -m pytest --junitxml=out.xml --cov=app --cov-report=lcov";
    let report = migrate(&sample::project(), &["--python", &python_with_pytest(), command], 0);
    assert_only_label_is_rejected(&report);
    assert_eq!(report["tests"]["after"]["passed"], report["tests"]["before"]["passed"]);
    let broke = &report["rejected"][0]["broke"];
    assert!(broke.to_string().contains("test_label") && !broke.to_string().contains("test_greet"), "{broke}");
}

#[test]
fn the_target_is_still_the_interpreters_version() {
    let (project, python) = (sample::with_suite(""), format!("--python={}", python_with_pytest()));
    let target = |flag| migrate(&project, &[&python, flag], 0)["target"].clone();
    assert_eq!(target("--test-cmd=true"), target("--runner=unittest"));
}

#[test]
fn a_failing_command_is_never_green() {
    assert_eq!(
        migrate(&sample::project(), &["--test-cmd", "false"], 1)["tests"]["after"]["failed"],
        json!(1)
    );
}

#[test]
fn a_command_that_cannot_start_is_an_error() {
    let project = sample::project();
    project.run(&["migrate", "--test-cmd", "no-such-program"]).exits(2).says("--test-cmd");
    project.run(&["migrate", "--test-cmd", "true && true"]).exits(2).says("sh -c");
}
