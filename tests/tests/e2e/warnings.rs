//! The warnings that tests raise reach the rules, the gate and the report.

use recoat_tests::{Project, places, python_with_pytest};
use serde_json::json;

use crate::probes::{node_projects, said, witness};
use crate::sample::migrate;

/// It is installed beside the project, so its frames are not the project's own.
const LIBRARY: &str = "\
import warnings
def old():
    warnings.warn('old is deprecated', DeprecationWarning, stacklevel=2)
    return 1
def older():
    warnings.warn('older is deprecated too', DeprecationWarning, stacklevel=2)
    return 1
def broken():
    return 2
def fresh():
    return 1
def legacy():
    warnings.warn('legacy has no successor', FutureWarning)
";

const APP: &str = "\
import lib
def run():
    return lib.old()
def idle():
    return lib.old()
def other(n):
    return lib.legacy(), '%d' % n
def expected():
    return lib.legacy()
def again():
    return lib.legacy()
";

const TESTS: &str = "\
import unittest, app
class T(unittest.TestCase):
    def test_run(self):
        self.assertEqual(app.run(), 1)
    def test_other(self):
        app.other(1), app.again()
    def test_expected(self):
        with self.assertWarns(FutureWarning):
            app.expected()
";

fn project() -> (Project, String) {
    let project = Project::new(&[("app.py", APP), ("test_app.py", TESTS), (".venv/pyvenv.cfg", "")]);
    project.write(".venv/site/lib.py", LIBRARY);
    let path = format!("--test-env=PYTHONPATH={}", project.root().join(".venv/site").display());
    (project, path)
}

#[test]
fn a_rule_sees_the_uncaught_warnings_at_the_project_s_own_line() {
    let (project, path) = project();
    for runner in ["unittest", "pytest"] {
        let flags = [&path, "--runner", runner, "--python", &python_with_pytest()];
        let expected = [
            "3: DeprecationWarning: old is deprecated",
            "7: FutureWarning: legacy has no successor",
            "11: FutureWarning: legacy has no successor",
        ];
        assert_eq!(said(&witness(&project, "witness/warnings", &flags, 0)), expected, "{runner}");
    }
}

#[test]
fn a_guess_is_kept_only_if_it_ends_its_warning_and_loses_no_test() {
    let (project, path) = project();
    let report =
        witness(&project, "witness/rename", &[&path, "--python", &python_with_pytest(), "--apply"], 0);
    assert_eq!(project.read("app.py"), APP.replacen("lib.old", "lib.fresh", 1));
    assert_eq!(report["kept"][0]["evidence"], "its DeprecationWarning went away");
    assert_eq!(report["kept"][0]["tested"], true);
}

#[test]
fn style_that_only_shares_a_line_with_a_warning_is_left_and_the_warnings_are_listed_by_cause() {
    let (project, path) = project();
    let flags = [&path, "--python", &python_with_pytest()];
    let report = migrate(&project, &flags, 0);
    assert_eq!(report["changed"], json!([]));
    let cause = |category, message, lines: &[u32]| {
        let places = Vec::from_iter(lines.iter().map(|line| json!({ "path": "app.py", "line": line })));
        json!({ "category": category, "message": message, "deprecation": true, "places": places, "tests": 1 })
    };
    let legacy = cause("FutureWarning", "legacy has no successor", &[7, 11]);
    assert_eq!(report["warnings"], json!([legacy, cause("DeprecationWarning", "old is deprecated", &[3])]));
    let run = |format| {
        project.run(&[&["migrate", format], &flags[..]].concat()).says("Warnings that no rule can fix")
    };
    run("--format=text").says("     2  app.py:7  FutureWarning: legacy has no successor");
    run("--format=markdown").says("- 2 places: `FutureWarning: legacy has no successor`\n  - `app.py:7`");
}

#[test]
fn the_compiler_s_warning_is_raised_in_every_run() {
    let app = "def f(x):\n    return x is 1.5\n";
    let tests = "import unittest, app, other\nclass T(unittest.TestCase):\n    def test(self): pass\n";
    let project = Project::new(&[("app.py", app), ("other.py", "before = 1\n"), ("test_app.py", tests)]);
    let report = witness(&project, "witness/rename", &[], 0);
    assert_eq!(places(&report["kept"]), ["witness/rename other.py:1"]);
    assert_eq!(report["warnings"][0]["category"], "SyntaxWarning");
    assert_eq!(report["warnings"][0]["places"], json!([{ "path": "app.py", "line": 2 }]));
}

#[test]
fn the_runners_of_javascript_report_warnings_too() {
    let library = "\
exports.old = () => (process.emitWarning('old is old', 'DeprecationWarning'), 1);
exports.older = () => (process.emitWarning('older is old', { type: 'DeprecationWarning' }), 1);
exports.broken = () => 2;
exports.fresh = () => 1;
exports.legacy = () => console.warn('Deprecated: legacy\\nat some length');
";
    let source = "\
const lib = require('lib');

export const run = (x: any) => lib.old();
export const other = (x: any) => lib.legacy();
";
    for project in node_projects(source, "if (app.run() !== 1) throw 1; app.other();") {
        project.write("node_modules/lib/index.js", library);
        let report = witness(&project, "witness/rename", &[], 0);
        assert_eq!(report["kept"][0]["title"], "Use `fresh`", "{report:#}");
        assert_eq!(report["kept"][0]["evidence"], "its DeprecationWarning went away");
        let left = &report["warnings"][0];
        assert_eq!([&left["category"], &left["message"]], ["console.warn", "Deprecated: legacy"]);
        assert_eq!(left["places"][0]["line"], 4);
    }
}
