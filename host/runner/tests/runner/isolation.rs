//! What ordinary tests may do in the sandbox, and what stays out of their reach.

use std::fs;

use recoat_runner::{Kind, Runner};

use crate::fixture::*;

#[test]
fn data_files_are_there_and_writes_stay_in_the_copy() {
    let bodies = [
        ("beside", "assert open(os.path.dirname(__file__) + '/data/in.txt').read() == 'data'"),
        ("relative", "assert open('tests/data/in.txt').read() == 'data'"),
        (
            "write",
            "open('out.txt', 'w').close()\nos.rename('out.txt', 'tests/out.txt')\nos.remove('old.txt')",
        ),
    ];
    let files =
        [("tests/test_a.py", &*module("os", &bodies)), ("tests/data/in.txt", "data"), ("old.txt", "")];
    for start in [Runner::new, Runner::without_namespaces] {
        let fixture = Fixture::new(&files);
        assert_green(&run(&mut start(fixture.settings.clone()).unwrap()), 3);
        let (original, copy) = (&fixture.settings.original, &fixture.settings.copy);
        assert!(copy.join("tests/out.txt").exists() && !original.join("tests/out.txt").exists());
        assert!(original.join("old.txt").exists() && !original.join("tests/__pycache__").exists());
    }
}

#[test]
fn files_outside_are_neither_read_nor_changed() {
    let bodies = [
        ("read", "self.assertRaises(IOError, open, os.environ['FILE'])"),
        ("write", "self.assertRaises(IOError, open, os.environ['FILE'], 'r+')"),
    ];
    let fixture = Fixture::new(&[("test_a.py", &module("os", &bodies))]).kind(Kind::Unittest);
    let file = fixture.outside("private.txt");
    write(&file, "private");
    let fixture = fixture.env("FILE", file.display());
    assert_green(&fixture.run(), 2);

    let mut fallback = Runner::without_namespaces(fixture.settings.clone()).unwrap();
    let about = fallback.about();
    let claimed = about.protections.iter().any(|one| one.name == "confined reads and writes" && one.in_force);
    assert_eq!(run(&mut fallback).passed("test_a.py::T::test_read"), claimed);
    assert!(about.notes.concat().contains("Namespaces are not available"));
    assert_eq!(fs::read_to_string(file).unwrap(), "private");
}

#[test]
fn the_environment_is_scrubbed() {
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some(), "run this with `cargo test`");
    let body = "assert 'CARGO_MANIFEST_DIR' not in os.environ and os.environ['GIVEN'] == 'yes'";
    let fixture = Fixture::new(&[("test_a.py", &module("os", &[("a", body)]))]).env("GIVEN", "yes");
    assert_green(&fixture.run(), 1);
}

#[test]
fn home_and_temp_start_empty_in_each_run() {
    let body =
        "for folder in os.path.expanduser('~'), tempfile.gettempdir():\n    os.mkdir(folder + '/once')";
    let fixture = Fixture::new(&[("test_a.py", &module("os, tempfile", &[("a", body)]))]);
    let mut runner = fixture.runner();
    assert_green(&run(&mut runner), 1);
    assert_green(&run(&mut runner), 1);
}

#[test]
fn tests_can_listen_on_loopback() {
    let body = "server = socket.socket()
server.bind(('127.0.0.1', 0))
server.listen(1)
client = socket.create_connection(('localhost', server.getsockname()[1]))
client.sendall(b'x')
assert server.accept()[0].recv(1) == b'x'";
    assert_green(&Fixture::new(&[("test_a.py", &module("socket", &[("a", body)]))]).run(), 1);
}

#[test]
fn process_pools_work() {
    let body = "pool = multiprocessing.Pool(2)\nassert pool.map(abs, [-1, -2]) == [1, 2]\npool.terminate()";
    assert_green(&Fixture::new(&[("test_a.py", &module("multiprocessing", &[("a", body)]))]).run(), 1);
}
