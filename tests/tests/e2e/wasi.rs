//! `--runner wasi`, with a real Python interpreter and with tiny modules that are their own suite.

mod commands;
mod python;

use recoat_tests::Project;
use serde_json::Value;

use crate::sample;

#[track_caller]
fn migrate(project: &Project, module: &str, flags: &[&str], code: i32) -> Value {
    sample::migrate(project, &[&["--runner=wasi", "--wasi-module", module], flags].concat(), code)
}

/// The error of what still fails under a name that ends with `test`.
#[track_caller]
fn error_of<'a>(report: &'a Value, test: &str) -> &'a str {
    let is_its = |cause: &&Value| {
        cause["tests"].as_array().unwrap().iter().any(|id| id.as_str().unwrap().ends_with(test))
    };
    let cause = report["causes"].as_array().unwrap().iter().find(is_its);
    cause.and_then(|cause| cause["error"].as_str()).unwrap_or_else(|| panic!("{test} passes in {report:#}"))
}
