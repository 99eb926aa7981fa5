//! Which tests run: `only`, the runner's arguments and old layouts.

use recoat_runner::Kind;

use crate::fixture::*;

#[test]
fn only_imports_no_other_module() {
    let wanted = module("os", &[("a", "pass"), ("b", "pass")]);
    let other = "open('imported', 'w').close()\n";
    let files =
        [("t/__init__.py", ""), ("t/test_a.py", &wanted), ("t/test_b.py", other), ("test_c.py", other)];
    for kind in PYTHON_RUNNERS {
        let fixture = Fixture::new(&files).kind(kind);
        let id = "t/test_a.py::T::test_b";
        assert_results(&fixture.run_only(&[id, "t/test_a.py::T::gone", "t/gone.py::f"]), &[(id, "passed")]);
        assert!(!fixture.settings.copy.join("imported").exists());
        assert_eq!(fixture.run_only(&[]).starts, 0);
    }
}

#[test]
fn a_broken_modules_id_selects_its_tests_once_mended() {
    let tests = module("pkg", &[("a", "pass"), ("b", "pass")]);
    let files =
        [("pkg/__init__.py", "x = = 1\n"), ("pkg/tests/__init__.py", ""), ("pkg/tests/test_a.py", &tests)];
    for kind in PYTHON_RUNNERS {
        let fixture = Fixture::new(&files).kind(kind);
        let id = "pkg/tests/test_a.py";
        assert_results(&fixture.run(), &[(id, "SyntaxError")]);
        assert_results(&fixture.run_only(&[&format!("{id}::T::test_a")]), &[(id, "SyntaxError")]);
        write(&fixture.settings.copy.join("pkg/__init__.py"), "");
        assert_green(&fixture.run_only(&[id]), 2);
    }
}

#[test]
fn files_named_as_arguments_need_no_test_prefix() {
    let tests = module("os", &[("a", "pass"), ("b", "pass")]);
    let files = [
        ("pkg/__init__.py", ""),
        ("pkg/tests/__init__.py", ""),
        ("pkg/tests/core.py", &tests),
        ("pkg/tests/html.py", &tests),
        ("pkg/tests/test_unnamed.py", &tests),
    ];
    for kind in PYTHON_RUNNERS {
        let fixture = Fixture::new(&files).kind(kind).args(&["pkg/tests/core.py", "pkg/tests/html.py"]);
        assert_green(&fixture.run(), 4);
        let id = "pkg/tests/html.py::T::test_b";
        assert_results(&fixture.run_only(&[id]), &[(id, "passed")]);
    }
}

#[test]
fn keywords_and_ignores_hold_under_only() {
    let tests = module("os", &[("one", "pass"), ("two", "pass")]);
    let fixture = Fixture::new(&[("tests/test_a.py", &tests), ("tests/test_b.py", &tests)]);
    let fixture = fixture.args(&["tests", "--ignore=tests/test_b.py", "-k", "not test_two"]);
    let expected = [("tests/test_a.py::T::test_one", "passed")];
    assert_results(&fixture.run(), &expected);
    assert_results(&fixture.run_only(&["tests/test_a.py"]), &expected);
}

#[test]
fn a_parameter_can_be_selected_whatever_it_holds() {
    let tests = "import pytest\n@pytest.mark.parametrize('x', ['a::b', 'c/d [e]'])\ndef test_a(x): pass\n";
    let fixture = Fixture::new(&[("test_a.py", tests)]);
    for id in ["test_a.py::test_a[a::b]", "test_a.py::test_a[c/d [e]]"] {
        assert_results(&fixture.run_only(&[id]), &[(id, "passed")]);
    }
}

#[test]
fn unittest_takes_dotted_names() {
    let files = [("t/__init__.py", ""), ("t/checks.py", &module("os", &[("a", "pass"), ("b", "pass")]))];
    let outcome = Fixture::new(&files).kind(Kind::Unittest).args(&["t.checks.T.test_b"]).run();
    assert_results(&outcome, &[("t/checks.py::T::test_b", "passed")]);
}

#[test]
fn xdist_and_cov_options_still_give_each_test_its_lines() {
    let tests = "def test_a(worker_id):\n    assert 0\ndef test_b():\n    pass\n";
    let fixture = Fixture::new(&[
        ("pytest.ini", "[pytest]\naddopts = -n 2 -x --cov=. --cov-fail-under=100\n"),
        ("test_a.py", tests),
    ]);
    let mut runner = fixture.runner();
    let outcome = run(&mut runner);
    assert_results(&outcome, &[("test_a.py::test_a", "AssertionError"), ("test_a.py::test_b", "passed")]);
    assert_eq!(outcome.tests["test_a.py::test_b"].lines["test_a.py"], [4].into());
    assert!(runner.about().notes.concat().contains("pytest-xdist"));
}
