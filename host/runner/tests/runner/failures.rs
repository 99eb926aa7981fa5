//! Statuses, stages and tracebacks.

use recoat_model::Stage;
use recoat_runner::Error;

use crate::fixture::*;

#[test]
fn both_runners_give_the_same_ids_and_frames() {
    let tests = module("lib", &[("bad", "lib.parse('{')"), ("good", "lib.parse('1')")]);
    let lib = "import ast\ndef parse(text):\n    return ast.literal_eval(text) if text == '1' else 1 / 0\n";
    for kind in PYTHON_RUNNERS {
        let outcome = Fixture::new(&[("lib.py", lib), ("tests/test_a.py", &tests)]).kind(kind).run();
        let (bad, good) = ("tests/test_a.py::T::test_bad", "tests/test_a.py::T::test_good");
        assert_results(&outcome, &[(bad, "ZeroDivisionError"), (good, "passed")]);
        assert_eq!(failure(&outcome, bad).stage, Stage::Call);
        assert_eq!(places(failure(&outcome, bad)), [("tests/test_a.py", 4), ("lib.py", 3)]);
        assert_eq!(outcome.tests[good].path.as_deref(), Some("tests/test_a.py"));
    }
}

#[test]
fn a_broken_module_is_one_entry_and_spares_the_others() {
    let files = [
        ("lib.py", "x = 1\ny = = 2\n"),
        ("test_a.py", "import os\nimport lib\n"),
        ("test_b.py", "import urllib9\n"),
        ("test_c.py", &module("os", &[("c", "pass")])),
        ("test_d.py", "\n\ndef f(:\n"),
        ("test_e.py", "raise SystemExit(0)\n"),
    ];
    for kind in PYTHON_RUNNERS {
        let outcome = Fixture::new(&files).kind(kind).run();
        assert_eq!(outcome.tests.len(), 5, "{outcome:#?}");
        assert!(outcome.passed("test_c.py::T::test_c"));
        let stages =
            ["test_a.py", "test_b.py", "test_d.py", "test_e.py"].map(|id| failure(&outcome, id).stage);
        assert_eq!(stages, [Stage::Compile, Stage::Import, Stage::Compile, Stage::Import]);
        assert_eq!(places(failure(&outcome, "test_a.py")), [("test_a.py", 2), ("lib.py", 2)]);
        assert_eq!(places(failure(&outcome, "test_d.py")), [("test_d.py", 3)]);
    }
}

#[test]
fn a_broken_conftest_is_a_failure_with_its_place() {
    for folder in ["tests", "pkg/deep"] {
        let (conftest, test) = (format!("{folder}/conftest.py"), format!("{folder}/test_a.py"));
        let fixture = Fixture::new(&[(&conftest, "\nx = = 1\n"), (&test, "def test_a(): pass\n")]);
        let outcome = fixture.run();
        assert_results(&outcome, &[(&conftest, "SyntaxError")]);
        assert_eq!(places(failure(&outcome, &conftest)), [(conftest.as_str(), 2)]);
        write(&fixture.settings.copy.join(&conftest), "");
        assert_green(&fixture.run_only(&[&conftest]), 1);
    }
}

#[test]
fn fixtures_fail_at_their_own_stage() {
    let tests = "import unittest
class A(unittest.TestCase):
    def setUp(self): raise KeyError
    def test(self): pass
class B(unittest.TestCase):
    def tearDown(self): raise KeyError
    def test(self): pass
class C(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise KeyError
    def test(self): pass
    def test_too(self): pass
";
    for kind in PYTHON_RUNNERS {
        let outcome = Fixture::new(&[("test_a.py", tests)]).kind(kind).run();
        let stage = |name| failure(&outcome, &format!("test_a.py::{name}")).stage;
        let stages = ["A::test", "B::test", "C::test", "C::test_too"].map(stage);
        assert_eq!(stages, [Stage::Setup, Stage::Teardown, Stage::Setup, Stage::Setup]);
    }
}

#[test]
fn skips_and_expected_failures_are_not_passes() {
    let tests = "import unittest
class T(unittest.TestCase):
    @unittest.skip('no')
    def test_a(self): pass
    def test_b(self): self.skipTest('no')
    @unittest.expectedFailure
    def test_c(self): self.fail()
";
    for kind in PYTHON_RUNNERS {
        let outcome = Fixture::new(&[("test_a.py", tests)]).kind(kind).run();
        let ids = ["test_a.py::T::test_a", "test_a.py::T::test_b", "test_a.py::T::test_c"];
        assert_results(&outcome, &ids.map(|id| (id, "skipped")));
    }
    let outcome = Fixture::new(&[("test_a.py", "import pytest\npytest.importorskip('absent')\n")]).run();
    assert_results(&outcome, &[("test_a.py", "skipped")]);
}

#[test]
fn a_failing_subtest_fails_its_test() {
    let body = "for n in (0, 1, 2):\n    with self.subTest(n):\n        self.assertNotEqual(n, 1)";
    for kind in PYTHON_RUNNERS {
        let outcome = Fixture::new(&[("test_a.py", &module("os", &[("a", body)]))]).kind(kind).run();
        assert_results(&outcome, &[("test_a.py::T::test_a", "AssertionError")]);
    }
}

#[test]
fn a_plain_assert_explains_itself() {
    let outcome = Fixture::new(&[("test_a.py", "def test_a():\n    assert(1 + 1 == 3)\n")]).run();
    assert!(failure(&outcome, "test_a.py::test_a").message.contains("== 3"));
}

#[test]
fn causes_are_kept() {
    let tests = module("os", &[("a", "try:\n    unicode\nexcept NameError:\n    raise ValueError('later')")]);
    let outcome = Fixture::new(&[("test_a.py", &tests)]).run();
    let failure = failure(&outcome, "test_a.py::T::test_a");
    assert_eq!((failure.message.as_str(), failure.causes[0].kind.as_str()), ("later", "NameError"));
}

#[test]
fn no_tests_is_an_empty_outcome() {
    for kind in PYTHON_RUNNERS {
        assert_results(&Fixture::new(&[("lib.py", "")]).kind(kind).run(), &[]);
    }
}

#[test]
fn bad_arguments_are_an_error() {
    for kind in PYTHON_RUNNERS {
        for argument in ["--no-such-flag", "no_such_file.py"] {
            let error = Fixture::new(&[]).kind(kind.clone()).args(&[argument]).error();
            assert!(matches!(&error, Error::Usage { output, .. } if output.contains(argument)), "{error}");
        }
    }
}
