//! The tests must import the copy as it is now, however the project is installed.

use std::fs::File;
use std::process::Command;
use std::time::{Duration, SystemTime};

use recoat_runner::Runner;

use crate::fixture::*;

/// The original says 1 and the copy 2, which the tests expect, in a subprocess too.
fn changed_project(package: &str) -> Fixture {
    let child = "subprocess.check_call([sys.executable, '-c', 'import pkg; assert pkg.N == 2'], cwd='/')";
    let tests = module("pkg, subprocess, sys", &[("child", child), ("own", "assert pkg.N == 2")]);
    let source = format!("{package}/__init__.py");
    let fixture = Fixture::new(&[(&source, "N = 1\n"), ("tests/test_a.py", &tests)]);
    write(&fixture.settings.copy.join(source), "N = 2\n");
    fixture
}

#[test]
fn an_editable_install_leads_to_the_copy() {
    let hook = "import sys, importlib.util as u
MAPPING = {'pkg': 'ROOT/lib/pkg'}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return u.spec_from_file_location(name, MAPPING[name] + '/__init__.py')
sys.meta_path.append(Finder)
";
    for pth in ["ROOT/lib\n", "import __editable___pkg_finder\n"] {
        let mut fixture = changed_project("lib/pkg");
        let site = fixture.virtualenv(&fixture.outside("env"));
        let root = fixture.settings.original.display().to_string();
        write(&site.join("__editable__.pkg.pth"), &pth.replace("ROOT", &root));
        write(&site.join("__editable___pkg_finder.py"), &hook.replace("ROOT", &root));
        fixture.settings.python = Some(fixture.outside("env"));
        assert_green(&fixture.run(), 2);
        assert_green(&run(&mut Runner::without_namespaces(fixture.settings.clone()).unwrap()), 2);
    }
}

#[test]
fn the_copy_comes_before_an_installed_release() {
    let mut fixture = changed_project("src/pkg");
    write(&fixture.virtualenv(&fixture.outside("env")).join("pkg/__init__.py"), "N = 1\n");
    fixture.settings.python = Some(fixture.outside("env"));
    assert_green(&fixture.run(), 2);
}

#[test]
fn a_relative_pythonpath_starts_at_the_copy() {
    let only = ["tests/test_a.py::T::test_own"];
    for kind in PYTHON_RUNNERS {
        let outcome = changed_project("lib/pkg").kind(kind).env("PYTHONPATH", "lib").run_only(&only);
        assert_green(&outcome, 1);
        assert!(outcome.shared_lines.contains_key("lib/pkg/__init__.py"));
    }
}

#[test]
fn the_originals_bytecode_is_not_used() {
    let fixture = changed_project("pkg").env("PYTHONPATH", ".");
    let mut compile = Command::new(test_python());
    compile.args(["-m", "compileall", "-q", "--invalidation-mode", "unchecked-hash"]);
    assert!(compile.arg(&fixture.settings.original).status().unwrap().success());
    assert_green(&fixture.run_only(&["tests/test_a.py::T::test_own"]), 1);
}

#[test]
fn an_edit_of_the_same_size_is_seen_by_the_next_run() {
    for kind in PYTHON_RUNNERS {
        let tests = module("lib", &[("a", "assert lib.N == 1")]);
        let fixture = Fixture::new(&[("lib.py", "N = 1\n"), ("test_a.py", &tests)]).kind(kind);
        let mut runner = fixture.runner();
        assert_green(&run(&mut runner), 1);
        let lib = fixture.settings.copy.join("lib.py");
        write(&lib, "N = 2\n");
        // As the scratch copy does for each file that it rewrites.
        File::open(lib).unwrap().set_modified(SystemTime::now() + Duration::from_secs(1)).unwrap();
        assert_results(&run(&mut runner), &[("test_a.py::T::test_a", "AssertionError")]);
    }
}

#[test]
fn a_project_named_like_something_that_pytest_needs_is_the_one_under_test() {
    let test = "import iniconfig\ndef test_own():\n    assert iniconfig.OWN\n";
    let good = || Fixture::new(&[("iniconfig/__init__.py", "OWN = True\n"), ("test_a.py", test)]);
    assert!(good().run().passed("test_a.py::test_own"));
    assert!(good().env("PYTHONPATH", ".").run_only(&["test_a.py"]).passed("test_a.py::test_own"));

    let broken = Fixture::new(&[("iniconfig/__init__.py", "print 1\n"), ("test_a.py", test)]);
    assert!(broken.env("PYTHONPATH", ".").run().tests["test_a.py"].is_broken_module());
}
