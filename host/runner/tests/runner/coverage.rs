//! The lines that each test ran.

use recoat_runner::Request;

use crate::fixture::*;

const LIB: &str = "LIMIT = 1
def sign(n):
    if n > 0:
        return 1
    return -1
def count():
    yield 1
    yield 2
";

#[test]
fn each_test_has_its_own_lines_and_imports_are_shared() {
    let in_thread = "t = threading.Thread(target=lib.sign, args=(0,))\nt.start()\nt.join()";
    let bodies = [
        ("a", "lib.sign(1)"),
        ("b", "lib.sign(1), lib.sign(0), lib.sign(0)"),
        ("c", in_thread),
        ("d", "sys.settrace(None)"),
        ("e", "list(lib.count())"),
    ];
    let tests = module("lib, sys, threading", &bodies);
    for kind in PYTHON_RUNNERS {
        let outcome = Fixture::new(&[("lib.py", LIB), ("test_a.py", &tests)]).kind(kind).run();
        let lines =
            |name| Vec::from_iter(&outcome.tests[&format!("test_a.py::T::test_{name}")].lines["lib.py"]);
        assert_eq!(lines("a"), [&3, &4]);
        assert_eq!(lines("b"), [&3, &4, &5]);
        assert_eq!(lines("c"), [&3, &5]);
        assert_eq!(lines("e"), [&7, &8]);
        assert_eq!(outcome.shared_lines["lib.py"], [1, 2, 6].into());
        assert_eq!(Vec::from_iter(outcome.shared_lines.keys()), ["lib.py", "test_a.py"]);
    }
}

#[test]
fn a_fixtures_lines_count_for_the_test() {
    let conftest =
        "import lib, pytest\n@pytest.fixture\ndef both():\n    yield lib.sign(1)\n    lib.sign(0)\n";
    let files = [("lib.py", LIB), ("conftest.py", conftest), ("test_a.py", "def test_a(both): pass\n")];
    let outcome = Fixture::new(&files).run();
    assert_eq!(outcome.tests["test_a.py::test_a"].lines["lib.py"], [3, 4, 5].into());
    assert_eq!(outcome.shared_lines["lib.py"], [1, 2, 6].into());
}

#[test]
fn nothing_is_traced_unless_asked() {
    let fixture = Fixture::new(&[("test_a.py", &module("sys", &[("a", "assert not sys.gettrace()")]))]);
    let outcome = fixture.runner().run(&Request { coverage: false, ..request() }, &mut |_, _| {}).unwrap();
    assert_green(&outcome, 1);
    assert!(!outcome.has_coverage && outcome.shared_lines.is_empty());
}
