//! A run that is cut short still yields the best patch that it has verified.

use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;

use recoat_tests::{Project, Ran, places};

use crate::sample::{self, NOTHING, migrate};

const REQUIRED: &str = "python2/xrange old.py:1";

/// Its suite never ends once the optional fixes are tried, which is after the required one is verified.
fn stalling(signal: &str) -> Project {
    let project = sample::with_suite(&format!(
        "    def test_old(self):\n        import old\n    def test_stall(self):\n        \
         if label_is_broken():\n            {signal}\n            time.sleep(3600)"
    ));
    project.write("old.py", "numbers = xrange(3)\n");
    project
}

#[test]
fn an_interrupt_keeps_what_was_verified() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let project = stalling(&format!("socket.create_connection(('127.0.0.1', {port}))"));
    let mut command = project.command(&["migrate", "--format=json", "--patch=../fix.patch"]);
    command.args(["--test-timeout=2m", &format!("--test-allow=tcp:{port}")]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (id, (sender, interrupted)) = (child.id(), mpsc::channel());
    thread::spawn(move || {
        listener.accept().unwrap();
        sender.send(()).unwrap();
        Command::new("sh").args(["-c", &format!("kill -INT {id}")]).status().unwrap();
    });

    let report = Ran::from(child.wait_with_output().unwrap()).exits(1).json();
    assert!(interrupted.try_recv().is_ok() && report["stopped"] == true);
    assert_eq!(places(&report["kept"]), [REQUIRED]);
    assert_eq!(places(&report["rejected"]), NOTHING);
    assert_eq!(report["tests"]["after"]["passed"], 3);
    assert!(project.read("../fix.patch").contains("+numbers = range(3)"));
}

#[test]
fn a_spent_budget_keeps_nothing_unverified() {
    let report = migrate(&stalling("pass"), &["--max-time=3", "--test-timeout=1h"], 1);
    assert_eq!(report["stopped"], true);
    // How far it got depends on the machine, but a fix is kept exactly if its test was seen to pass.
    let verified: &[&str] = if report["tests"]["after"]["passed"] == 3 { &[REQUIRED] } else { &[] };
    assert_eq!(places(&report["kept"]), verified);
}

#[test]
fn a_run_that_ends_before_its_baseline_shows_no_counts() {
    let ran = stalling("pass").run(&["migrate", "--max-time=0"]).exits(1).says("ended early").says("Kept 0");
    assert!(!ran.stdout.contains("0 failed"), "{}", ran.stdout);
}
