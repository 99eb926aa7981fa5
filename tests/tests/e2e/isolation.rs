//! The tests run on the changed copy, with what they need and nothing else.

mod scratch;
mod weaker_systems;

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::process::Command;

use recoat_tests::{Project, Ran, python_with_pytest};

use crate::sample::{self, APP, assert_only_label_is_rejected, migrate};

fn python(project: &Project, arguments: &[&str]) {
    let ran = Command::new(python_with_pytest()).args(arguments).current_dir(project.root()).output();
    Ran::from(ran.unwrap()).exits(0);
}

#[test]
fn an_editable_install_in_the_projects_virtualenv_imports_the_copy() {
    let project = sample::project();
    fs::remove_file(project.root().join("app.py")).unwrap();
    project.write("code/app.py", APP);
    python(&project, &["-m", "venv", "--without-pip", ".venv"]);
    let library = project.root().join(".venv/lib").read_dir().unwrap().next().unwrap().unwrap().path();
    fs::write(library.join("site-packages/app.pth"), project.root().join("code").to_str().unwrap()).unwrap();
    let report = migrate(&project, &[], 0);
    assert_eq!(recoat_tests::places(&report["rejected"]), ["python/percent-format code/app.py:2"]);
}

#[test]
fn stale_bytecode_does_not_hide_a_fix() {
    let project = sample::project();
    python(&project, &["-m", "compileall", "--invalidation-mode", "unchecked-hash", "app.py"]);
    assert_only_label_is_rejected(&migrate(&project, &[], 0));
}

#[test]
fn tests_read_data_files_write_into_the_tree_and_listen_on_loopback() {
    let project = sample::with_suite(
        "    def test_label(self):
        self.assertEqual(app.label(2.5), open('data/expected.txt').read())
        os.remove('data/expected.txt')
        open('made.txt', 'x').close()
    def test_listen(self):
        server = socket.create_server(('127.0.0.1', 0))
        socket.create_connection(server.getsockname()).close()",
    );
    project.write(".gitignore", "data/\n");
    project.write("data/expected.txt", "2 items");
    assert_only_label_is_rejected(&migrate(&project, &["--apply"], 0));
    assert_eq!(project.read("data/expected.txt"), "2 items");
    assert!(!project.root().join("made.txt").exists());
}

#[test]
fn a_suite_set_up_for_xdist_is_judged_test_by_test() {
    let project = sample::project();
    project.write("pytest.ini", "[pytest]\naddopts = -n 2 -x --cov=app\n");
    let report = migrate(&project, &["--python", &python_with_pytest()], 0);
    assert_eq!(report["tests"]["runner"]["runner"], "pytest");
    assert_only_label_is_rejected(&report);
}

#[test]
fn a_service_or_a_withheld_file_is_opened_by_the_flag_that_the_advice_names() {
    let project = sample::with_suite("");
    let (tcp, path) = (TcpListener::bind("127.0.0.1:0").unwrap(), project.outside().join("db.sock"));
    let (port, _unix) = (tcp.local_addr().unwrap().port(), UnixListener::bind(&path).unwrap());
    std::thread::spawn(move || tcp.incoming().for_each(|client| _ = client.unwrap().write_all(b"!")));
    let tests = format!(
        "    def test_tcp(self):
        self.assertEqual(socket.create_connection(('127.0.0.1', {port})).recv(1), b'!')
    def test_unix(self):
        socket.socket(socket.AF_UNIX).connect({path:?})
    def test_file(self):
        open('.env.test').close()"
    );
    project.write("test_app.py", sample::suite(&tests));
    project.write(".env.test", "A=1\n");
    let closed = project.run(&["migrate"]).exits(1).says("1 passed, 3 failed");
    closed.says("--test-allow tcp:").says("--test-allow unix:").says("--test-allow read:.env.test");
    let (tcp, unix) = (format!("--test-allow=tcp:{port}"), format!("--test-allow=unix:{}", path.display()));
    migrate(&project, &[&tcp, &unix, "--test-allow=read:.env.test"], 0);
}

#[test]
fn a_plugin_that_stops_pytest_before_any_test_is_named() {
    let plugin = "def pytest_cmdline_main():\n    print('Error: the plugin is too old')\n    return 3\n";
    let project = Project::new(&[("conftest.py", plugin), ("test_app.py", "def test_it():\n    pass\n")]);
    project.run(&["migrate", "--python", &python_with_pytest()]).exits(2).says("the plugin is too old");
}

#[test]
fn having_no_tests_or_no_interpreter_is_an_error_that_names_a_flag() {
    let project = Project::new(&[("app.py", APP)]);
    project.run(&["migrate"]).exits(2).says("found no tests").says("--no-tests");
    project.run(&["migrate", "--python", &python_with_pytest()]).exits(2).says("found no tests");
    project.run(&["migrate", "--python", "python0"]).exits(2).says("--python");
    Ran::from(project.command(&["migrate"]).env("PATH", "").output().unwrap()).exits(2).says("--python");
    project.write("test_app.py", sample::suite("    def setUp(self):\n        self.skipTest('later')"));
    project.run(&["migrate"]).exits(2).says("skipped every test");
}

#[test]
fn a_missing_protection_is_reported_and_can_be_made_an_error() {
    let project = crate::sample::project();
    let without_landlock = |flags: &[&str]| {
        let mut traced = project.program("strace");
        traced
            .args(["-o", "/dev/null", "-e", "inject=landlock_create_ruleset:error=ENOSYS"])
            .arg(recoat_tests::binary());
        traced.arg("migrate").args(flags);
        recoat_tests::Ran::from(traced.output().expect("strace is missing; `apt-get install strace`"))
    };
    without_landlock(&["--format=markdown"]).exits(0).says("Not in force: Landlock");
    without_landlock(&["--require-isolation"]).exits(2).says("does not offer: Landlock");
}
