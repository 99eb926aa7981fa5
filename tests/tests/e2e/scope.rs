//! Which fixes `migrate` may keep: narrowing, missing evidence, test files and a second run.

use recoat_tests::{Project, places};

use crate::sample::{self, APP, GREET, LABEL, NOTHING, migrate};

#[test]
fn a_path_narrows_the_edits_while_the_tests_are_found_above_it() {
    let project = sample::with_suite("    def test_inner(self):\n        __import__('lib.a').a.greet('x')");
    [("setup.cfg", ""), ("lib/a.py", APP), ("lib/b.py", APP)].iter().for_each(|it| project.write(it.0, it.1));
    let mut command = project.command(&["migrate", "a.py", "--format", "json"]);
    let ran: recoat_tests::Ran = command.current_dir(project.root().join("lib")).output().unwrap().into();
    let report = ran.exits(0).json();
    assert_eq!(places(&report["kept"]), ["python/percent-format lib/a.py:6"]);
    assert_eq!(places(&report["remaining"]), ["python/percent-format lib/a.py:2"]);
    assert_eq!(report["tests"]["after"]["passed"], 2);
}

#[test]
fn without_tests_only_safe_and_required_fixes_stay() {
    let project = Project::new(&[("app.py", APP), ("b.py", "class A(object):\n    x = xrange(3)\n")]);
    let report = migrate(&project, &["--no-tests"], 0);
    assert_eq!(places(&report["kept"]), ["python/object-base b.py:1", "python2/xrange b.py:2"]);
    assert_eq!(report["tests"]["runs"], 0);
    project.run(&["migrate", "--no-tests"]).says("No tests were run.");
}

#[test]
fn a_risky_fix_that_no_test_ran_needs_a_flag() {
    let project = sample::with_suite("");
    let ran = project.run(&["migrate", "--format", "json"]).exits(0).says("--allow-untested");
    assert_eq!(places(&ran.json()["kept"]), [GREET]);
    let report = migrate(&project, &["--allow-untested"], 0);
    assert_eq!(places(&report["kept"]), [LABEL, GREET]);
    assert!(report["kept"][0]["evidence"].as_str().unwrap().contains("untested"));
}

#[test]
fn test_files_get_only_safe_and_required_fixes() {
    let test = r#"import unittest
class Fake(object):
    pass
class T(unittest.TestCase):
    def test(self):
        name = self.id()
        self.assertEqual(str(name), "%s" % name)
        assert len(xrange(2)) == 2
"#;
    let project = Project::new(&[("checks.py", test)]);
    let report = migrate(&project, &["--allow-untested", "--", "-p", "checks.py"], 0);
    assert_eq!(places(&report["kept"]), ["python/object-base checks.py:2", "python2/xrange checks.py:8"]);
    assert_eq!(report["kept"][0]["in_tests"], true);
}

#[test]
fn a_protected_file_is_left_alone() {
    let project = Project::new(&[("a.py", "class A(object): pass\n")]);
    assert_eq!(places(&migrate(&project, &["--no-tests", "--protect", "a.py"], 0)["kept"]), NOTHING);
}

#[test]
fn a_second_port_finds_nothing_in_the_first_ones_output() {
    let project = Project::new(&[("a.py", "print 1, 2\n")]);
    let flags = ["--from", "python2", "--no-tests", "--apply"];
    assert_eq!(places(&migrate(&project, &flags, 0)["kept"]), ["python2/print a.py:1"]);
    let second = migrate(&project, &flags, 0);
    assert_eq!([places(&second["kept"]), places(&second["remaining"])], [NOTHING; 2]);
    assert_eq!(project.read("a.py"), "print(1, 2)\n");
}
