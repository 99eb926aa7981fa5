//! Large inputs take other ways than small ones, and must end the same.

use std::fs::File;

use recoat_tests::{Project, Ran, places, python_with_pytest};
use serde_json::Value;

fn migrate(project: &Project, flags: &[&str]) -> Value {
    let python = format!("--python={}", python_with_pytest());
    project.run(&[&["migrate", "--format=json", &python], flags].concat()).exits(0).json()
}

fn with_data(test: &str) -> Project {
    let project = Project::new(&[
        ("app.py", "class A(object):\n    pass\n"),
        ("test_app.py", test),
        ("data/note.txt", "old"),
    ]);
    File::create(project.root().join("data/large.bin")).unwrap().set_len(80 << 20).unwrap();
    project
}

#[test]
fn a_large_folder_of_data_is_shared_and_tests_cannot_change_it() {
    let project = with_data(
        "import app, os
def test_data():
    assert os.path.ismount('data') and os.path.getsize('data/large.bin') == 80 << 20
    assert open('data/note.txt').read() == 'old'
    open('data/note.txt', 'w').write('new')
    os.remove('data/large.bin')
",
    );
    let report = migrate(&project, &[]);
    assert_eq!(places(&report["kept"]), ["python/object-base app.py:1"]);
    assert_eq!(project.read("data/note.txt"), "old");
    assert!(project.root().join("data/large.bin").exists());
}

#[test]
fn a_large_folder_with_a_secret_or_a_source_is_copied() {
    for (other, is_seen) in [("data/.env", "False"), ("data/load.py", "True")] {
        let project = with_data(&format!(
            "import app, os\ndef test_data():\n    assert not os.path.ismount('data') and os.path.exists('{other}') == {is_seen}\n"
        ));
        project.write(other, "");
        assert_eq!(places(&migrate(&project, &[])["kept"]).len(), 1);
    }
}

#[test]
fn a_plugin_runs_within_four_gigabytes_of_address_space() {
    let project = Project::new(&[("a.py", "eval(text)\n")]);
    let mut limited = project.program("sh");
    limited.args(["-c", "ulimit -v 4000000 && exec \"$0\" audit --format=json"]).arg(recoat_tests::binary());
    let report = Ran::from(limited.output().unwrap()).exits(1).json();
    assert_eq!(places(&report["findings"]), ["security/eval a.py:1"]);
}

#[test]
fn any_number_of_jobs_gives_the_same_patch() {
    // Each test needs one of its function's divisions to round down, which only a guess does.
    let function = |n| format!("def f{n}(a, b):\n    c = b / 2\n    d = a / 2\n    return '%s' % d\n");
    let test = |n| format!("def test_{n}():\n    assert app.f{n}(5, 3) == '2'\n");
    let project = Project::new(&[
        ("app.py", &String::from_iter((0..10).map(function))),
        ("test_app.py", &("import app\n".to_owned() + &String::from_iter((0..10).map(test)))),
    ]);
    let [alone, wide] = ["--jobs=1", "--jobs=3"].map(|jobs| migrate(&project, &["--from=python2", jobs]));
    assert_eq!(places(&alone["kept"]).len(), 10);
    assert!(alone["tests"]["runs"].as_u64().unwrap() > 20);
    assert_eq!((&alone["kept"], &alone["tests"]["runs"]), (&wide["kept"], &wide["tests"]["runs"]));
}
