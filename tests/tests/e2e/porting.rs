//! Porting from Python 2: the search, what it leaves undecided, and running it again.

use recoat_tests::{Project, places, python_with_pytest};
use serde_json::{Value, json};

use crate::sample::migrate;

const SHAPES: &str = "\
def share(total, people):
    return total / people


def ratio(part, whole):
    return part / whole


def unused(a, b):
    print a, b
    return a / b


class Size(object):
    def __init__(self, n):
        self.n = n

    def __eq__(self, other):
        return self.n == other.n
";

const TESTS: &str = "\
import unittest
import shapes

class T(unittest.TestCase):
    def test_share(self):
        shapes.ratio(4, 2)
        self.assertEqual(shapes.share(7, 2), 3)

    def test_ratio(self):
        self.assertEqual(shapes.ratio(1.0, 4), 0.25)
";

fn project() -> Project {
    Project::new(&[("shapes.py", SHAPES), ("test_shapes.py", TESTS)])
}

fn kept<'a>(report: &'a Value, text: &str) -> &'a Value {
    let fixes = report["kept"].as_array().unwrap();
    fixes
        .iter()
        .find(|fix| fix["after"].as_str().unwrap().contains(text))
        .unwrap_or_else(|| panic!("{report:#}"))
}

#[test]
fn tests_decide_each_division_and_the_rest_is_reported() {
    let project = project();
    let report = migrate(&project, &["--from=python2", "--apply"], 0);
    let ported = project.read("shapes.py");
    assert!(
        ported.contains("total // people") && ported.contains("part / whole") && ported.contains("a / b")
    );
    assert_eq!(kept(&report, "//")["evidence"], "test_shapes.py::T::test_share passes with it");
    assert_eq!(places(&report["undecided"]), ["python2/division shapes.py:11"]);

    assert!(ported.contains("__hash__"), "{ported}");
    let fixes = report["kept"].as_array().unwrap();
    let hash = fixes.iter().find(|fix| fix["title"].as_str().unwrap().contains("hash")).unwrap();
    assert!(hash["required"] == true && hash["tested"] == false, "{hash:#}");
}

#[test]
fn a_ported_tree_is_left_alone_even_by_someone_who_never_ported_it() {
    let project = project();
    migrate(&project, &["--from=python2", "--apply"], 0);
    assert_eq!(migrate(&project, &["--from=python2"], 0)["changed"], json!([]));
    let elsewhere = Project::new(&[("shapes.py", &project.read("shapes.py")), ("test_shapes.py", TESTS)]);
    assert_eq!(migrate(&elsewhere, &["--from=python2"], 0)["changed"], json!([]));
}

#[test]
fn a_spent_search_budget_keeps_the_required_fixes_and_says_so() {
    let report = migrate(&project(), &["--from=python2", "--search-runs=0"], 1);
    assert_eq!((&report["tests"]["after"]["passed"], &report["stopped"]), (&json!(1), &json!(false)));
    assert!(report["notes"][0].as_str().unwrap().contains("--search-runs"), "{report:#}");
}

#[test]
fn failures_are_counted_against_the_reference_and_grouped_by_cause() {
    // Only the reference interpreter has pytest, as only an old one has a removed module.
    let tests = "import unittest\nimport needs\nclass T(unittest.TestCase):\n    def test_a(self): pass\n    \
                 def test_b(self): pass\n    def test_never(self): self.fail()\n";
    let plain = "import unittest\nclass T(unittest.TestCase):\n    def test_c(self): pass\n    \
                 def test_never(self): self.fail()\n";
    let files =
        [("needs.py", "\nimport pytest\n"), ("test_1.py", tests), ("test_2.py", tests), ("test_3.py", plain)];
    let project = Project::new(&files);
    let bare = project.outside().join("bare");
    let made = std::process::Command::new(python_with_pytest())
        .args(["-m", "venv", "--without-pip"])
        .arg(&bare)
        .status();
    assert!(made.unwrap().success());
    let flags = [
        "--runner=unittest",
        "--python",
        bare.to_str().unwrap(),
        "--reference-python",
        &python_with_pytest(),
    ];

    let report = migrate(&project, &flags, 1);
    assert_eq!(report["tests"]["reference"], json!({ "passed": 5, "restored": 1 }));
    let [cause] = report["causes"].as_array().unwrap().as_slice() else { panic!("{report:#}") };
    assert_eq!(
        (&cause["path"], &cause["line"], &cause["blocks"]),
        (&json!("needs.py"), &json!(2), &json!(4))
    );
    project.run(&[&["migrate"], &flags[..]].concat()).exits(1).says("1 place blocks 4 tests");

    project.write("needs.py", "");
    assert_eq!(migrate(&project, &flags, 0)["tests"]["reference"]["restored"], 5);
}
