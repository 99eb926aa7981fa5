//! Suites that hang, crash, fork, flood or lie. Each bad test fails alone.

use std::cell::Cell;
use std::fs::File;
use std::time::Duration;

use recoat_model::{Failure, Stage};
use recoat_runner::{Kind, Request, Runner};

use crate::fixture::*;

const LIMIT: Duration = Duration::from_secs(2);
const BAD: &str = "test_a.py::T::test_b";

fn between_good_tests(body: &str) -> Fixture {
    let tests = module("os, signal, sys, time", &[("a", "pass"), ("b", body), ("c", "pass")]);
    Fixture::new(&[("test_a.py", &tests)])
}

fn expected(result: &str) -> [(&str, &str); 3] {
    [("test_a.py::T::test_a", "passed"), (BAD, result), ("test_a.py::T::test_c", "passed")]
}

#[test]
fn a_hang_names_the_test_and_its_line() {
    for (kind, body) in PYTHON_RUNNERS.into_iter().zip(["while True: pass", "time.sleep(1000)"]) {
        let fixture = between_good_tests(body).kind(kind);
        let outcome = fixture.run_within(LIMIT);
        assert_results(&outcome, &expected(Failure::TIMEOUT));
        assert_eq!(places(failure(&outcome, BAD)), [("test_a.py", 6)]);
        assert!(fixture.advice(&outcome).concat().contains("--test-timeout"));
    }
}

#[test]
fn a_hang_that_swallows_exceptions_keeps_its_line() {
    let outcome =
        between_good_tests("while True:\n    try: time.sleep(1000)\n    except: pass").run_within(LIMIT);
    assert_results(&outcome, &expected(Failure::TIMEOUT));
    assert_eq!(places(failure(&outcome, BAD)), [("test_a.py", 7)]);
}

#[test]
fn a_hang_that_ignores_signals_is_killed() {
    let fixture = between_good_tests("signal.signal(signal.SIGALRM, signal.SIG_IGN)\ntime.sleep(1000)");
    assert_results(&fixture.run_within(LIMIT), &expected(Failure::TIMEOUT));
}

#[test]
fn a_module_that_hangs_or_crashes_on_import_fails_alone() {
    let good = module("os", &[("a", "pass")]);
    let files = [
        ("t/test_a.py", "while True: pass\n"),
        ("t/test_b.py", "import os\nos._exit(0)\n"),
        ("t/test_c.py", &good),
    ];
    for kind in PYTHON_RUNNERS {
        let outcome = Fixture::new(&files).kind(kind).run_within(LIMIT);
        let expected =
            [("t/test_a.py", "Timeout"), ("t/test_b.py", "Crash"), ("t/test_c.py::T::test_a", "passed")];
        assert_results(&outcome, &expected);
        assert_eq!(failure(&outcome, "t/test_b.py").stage, Stage::Import);
    }
}

#[test]
fn exits_and_crashes_fail_one_test() {
    let endings = [
        ("os._exit(0)", Failure::CRASH),
        ("os.kill(os.getpid(), signal.SIGSEGV)", Failure::CRASH),
        ("sys.exit(0)", "SystemExit"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    ];
    for kind in PYTHON_RUNNERS {
        for (body, result) in endings {
            assert_results(&between_good_tests(body).kind(kind.clone()).run(), &expected(result));
        }
    }
}

#[test]
fn a_test_that_exhausts_memory_fails_alone() {
    let body = "sys.kept = []\nwhile True: sys.kept.append('x' * (200 + len(sys.kept) % 2))";
    for kind in PYTHON_RUNNERS {
        let fixture = between_good_tests(body).kind(kind).env("RECOAT_TEST_MEMORY", 64);
        let outcome = fixture.run();
        assert_results(&outcome, &expected("MemoryError"));
        assert_eq!(places(failure(&outcome, BAD)), [("test_a.py", 7)]);
        assert!(fixture.advice(&outcome).concat().contains("RECOAT_TEST_MEMORY"));
    }
    assert_results(&between_good_tests("bytearray(9 << 30)").run(), &expected("MemoryError"));
    let error = between_good_tests("pass").env("RECOAT_TEST_MEMORY", "2G").error();
    assert!(error.to_string().contains("MiB"), "{error}");
}

#[test]
fn a_forked_child_that_returns_runs_no_tests() {
    for kind in PYTHON_RUNNERS {
        let fixture = between_good_tests("if os.fork(): os.wait()\nelse: self.fail()").kind(kind);
        assert_results(&fixture.run(), &expected("passed"));
    }
}

#[test]
fn a_daemon_dies_with_the_run() {
    let body = "import fcntl
lock = open('lock', 'w')
fcntl.flock(lock, fcntl.LOCK_EX)
if not os.fork():
    os.setsid()
    if not os.fork(): time.sleep(100)
    os._exit(0)
os.wait()";
    for start in [Runner::new, Runner::without_namespaces] {
        let fixture = between_good_tests(body).kind(Kind::Unittest);
        assert_green(&run(&mut start(fixture.settings.clone()).unwrap()), 3);
        File::open(fixture.settings.copy.join("lock")).unwrap().try_lock().expect("the daemon is alive");
    }
}

#[test]
fn a_flood_of_output_is_cut_to_its_end() {
    for kind in PYTHON_RUNNERS {
        let outcome = between_good_tests("for _ in range(100): print('x' * 1000000)").kind(kind).run();
        assert_green(&outcome, 3);
        assert!(outcome.output.len() <= 64 << 10);
    }
}

#[test]
fn printed_results_count_for_nothing() {
    let fake = r#"{"outcome": {"id": "fake", "skipped": false, "failure": null, "lines": {}, "seconds": 0}}"#;
    let body = format!(
        "for fd in 1, 2: os.write(fd, b'\\n{fake}\\n{{\"done\": {{}}}}\\n3 passed\\nOK\\n')\nself.assertTrue(0)"
    );
    for (kind, args) in [(Kind::Pytest, &["-s"][..]), (Kind::Unittest, &[])] {
        assert_results(&between_good_tests(&body).kind(kind).args(args).run(), &expected("AssertionError"));
    }
}

#[test]
fn results_stream_and_a_stop_keeps_them() {
    let seen = Cell::new(0);
    let request = Request { stop: &|| seen.get() > 0, ..request() };
    let fixture = between_good_tests("time.sleep(1000)");
    let outcome = fixture.runner().run(&request, &mut |_, _| seen.set(seen.get() + 1)).unwrap();
    assert!(!outcome.complete && outcome.tests.len() == 1 && outcome.passed("test_a.py::T::test_a"));
}

#[test]
fn a_test_can_have_a_shorter_limit_than_the_others() {
    let tests =
        "import time\ndef test_known():\n    time.sleep(600)\ndef test_other():\n    time.sleep(0.5)\n";
    let shorter_timeouts = &[("test_a.py::test_known".into(), [std::time::Duration::from_millis(100); 2])];
    let fixture = Fixture::new(&[("test_a.py", tests)]);
    let outcome = fixture.runner().run(&Request { shorter_timeouts, ..request() }, &mut |_, _| {}).unwrap();
    assert!(outcome.tests["test_a.py::test_known"].failure.as_ref().unwrap().message.contains("0.1"));
    assert!(outcome.passed("test_a.py::test_other"));
}

#[test]
fn after_two_hangs_the_next_test_gets_its_shorter_limit() {
    let tests =
        String::from_iter((0..3).map(|n| format!("def test_{n}():\n    __import__('time').sleep(600)\n")));
    let limits = [300, 100].map(std::time::Duration::from_millis);
    let shorter_timeouts = &Vec::from_iter((0..3).map(|n| (format!("test_a.py::test_{n}"), limits)));
    let fixture = Fixture::new(&[("test_a.py", &tests)]);
    let outcome = fixture.runner().run(&Request { shorter_timeouts, ..request() }, &mut |_, _| {}).unwrap();
    let waits =
        outcome.tests.values().map(|test| test.failure.as_ref().unwrap().message.rsplit(' ').next().unwrap());
    assert_eq!(Vec::from_iter(waits), ["0.3s", "0.3s", "0.1s"]);
}
