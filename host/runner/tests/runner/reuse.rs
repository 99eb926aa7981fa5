//! Runs of a few tests share a driver, and still see nothing of each other.

use std::net::TcpListener;

use recoat_model::{Failure, SuiteOutcome};
use recoat_runner::{Request, Runner};

use crate::fixture::{Fixture, request, write};

fn only(runner: &mut Runner, name: &str) -> SuiteOutcome {
    let only = [format!("test_a.py::test_{name}")];
    runner.run(&Request { only: Some(&only), ..request() }, &mut |_, _| {}).unwrap()
}

const TESTS: &str = "
import ctypes, os, socket, subprocess, sys, tempfile, value

def test_value():
    assert value.X == 2

def test_crash():
    ctypes.string_at(0)

def litter(folder):
    assert not hasattr(sys, 'littered') and not os.path.exists(folder + '/litter')
    sys.littered = open(folder + '/litter', 'w')
    listener = socket.create_server(('127.0.0.1', int(os.environ['PORT'])))
    subprocess.Popen(['sleep', '600'], pass_fds=[listener.fileno()], start_new_session=True)

def test_private():
    litter(tempfile.gettempdir())

def test_shared():
    litter('/tmp')
";

#[test]
fn nothing_carries_over_to_the_next_run() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let fixture = Fixture::new(&[("test_a.py", TESTS), ("value.py", "X = 1\n")]).env("PORT", port);
    let mut runner = fixture.runner();
    for name in ["private", "private", "shared", "shared"] {
        let outcome = only(&mut runner, name);
        assert!(outcome.passed(&format!("test_a.py::test_{name}")), "{outcome:?}");
    }
    assert!(!only(&mut runner, "value").passed("test_a.py::test_value"));
    let crashed = only(&mut runner, "crash");
    assert_eq!(crashed.tests["test_a.py::test_crash"].failure.as_ref().unwrap().kind, Failure::CRASH);
    write(&fixture.settings.copy.join("value.py"), "X = 1 + 1\n");
    assert!(only(&mut runner, "value").passed("test_a.py::test_value"));
}

#[test]
fn a_dependency_is_imported_once_unless_that_leaves_a_mark() {
    let tests = "import os, quiet, noisy, value
def test_quiet():
    assert quiet.PID != os.getpid()
def test_others():
    assert noisy.PID == value.PID == os.getpid()
";
    let (installed, pid) = (tempfile::tempdir().unwrap(), "import os, warnings\nPID = os.getpid()\n");
    write(&installed.path().join("quiet.py"), pid);
    write(&installed.path().join("noisy.py"), &format!("{pid}warnings.warn('old', DeprecationWarning)\n"));
    let mut fixture = Fixture::new(&[("test_a.py", tests), ("value.py", pid)])
        .env("PYTHONPATH", installed.path().display());
    fixture.settings.allow.push(recoat_runner::Allow::Read(installed.path().into()));
    let mut runner = fixture.runner();
    for _ in 0..5 {
        assert!(only(&mut runner, "others").passed("test_a.py::test_others"));
    }
    assert!(only(&mut runner, "quiet").passed("test_a.py::test_quiet"));
    let whole = runner.run(&request(), &mut |_, _| {}).unwrap();
    assert!(!whole.passed("test_a.py::test_quiet"));
}

#[test]
fn a_plugin_of_pytest_may_be_imported_once_where_warnings_are_errors() {
    let installed = tempfile::tempdir().unwrap();
    write(&installed.path().join("plugged.py"), "import os\nPID = os.getpid()\n");
    let tests = "import os, plugged
def test_any(): pass
def test_once():
    assert plugged.PID != os.getpid()
";
    let files = [
        ("test_a.py", tests),
        ("conftest.py", "pytest_plugins = ['plugged']\n"),
        ("pytest.ini", "[pytest]\nfilterwarnings = error\n"),
    ];
    let mut fixture = Fixture::new(&files).env("PYTHONPATH", installed.path().display());
    fixture.settings.allow.push(recoat_runner::Allow::Read(installed.path().into()));
    let mut runner = fixture.runner();
    for name in ["any", "any", "any", "any", "once"] {
        let outcome = only(&mut runner, name);
        assert!(outcome.passed(&format!("test_a.py::test_{name}")), "{outcome:?}");
    }
}
