//! The plugin contract, through the plugins in tests/plugins and the example for authors.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use recoat_tests::{Project, Ran, places, repository, test_plugin};
use serde_json::Value;

const GRANT: [&str; 2] = ["--grant", "contract"];

/// Runs a command with one rule of a test plugin, given as `plugin/rule`.
fn run(project: &Project, command: &[&str], rule: &str, flags: &[&str]) -> Ran {
    let plugin = test_plugin(rule.split('/').next().unwrap());
    project.run(&[command, &["--plugins", &plugin, "--select", rule, "--format", "json"], flags].concat())
}

fn audit(project: &Project, rule: &str, flags: &[&str]) -> Ran {
    run(project, &["audit"], rule, flags)
}

fn migrate(project: &Project, rule: &str, flags: &[&str]) -> Ran {
    run(project, &["migrate", "--apply"], rule, flags)
}

fn migrate_untested(project: &Project, rule: &str, flags: &[&str]) -> Ran {
    run(project, &["migrate", "--apply", "--no-tests"], rule, flags)
}

/// One field of each entry of a JSON list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap()).collect()
}

/// A test module that makes one assertion about the module `code`.
fn asserting(condition: &str) -> String {
    let header = "import unittest\nimport code_under_test as code\n\nclass Test(unittest.TestCase):\n";
    format!("{header}    def test_it(self):\n        self.assertTrue({condition})\n")
}

const RETIRING: &str = "@retired\ndef connect():\n    pass\n";

#[test]
fn a_check_sees_the_facts_of_other_files() {
    let project = Project::new(&[("a.py", "connect()\nclose()\n"), ("z.py", RETIRING)]);
    for paths in [&[][..], &["a.py"]] {
        let report = audit(&project, "contract/facts", paths).exits(1).json();
        assert_eq!(places(&report["findings"]), ["contract/facts a.py:1"]);
        assert_eq!(each(&report["findings"], "message"), ["z.py retires `connect`"]);
    }
}

#[test]
fn finish_changes_a_file_from_the_facts_of_all() {
    let project = Project::new(&[("z.py", RETIRING), ("retired.txt", "stale\n")]);
    let report = audit(&project, "contract/finish", &GRANT).exits(1).json();
    assert_eq!(places(&report["findings"]), ["contract/finish retired.txt:1"]);
    migrate_untested(&project, "contract/finish", &GRANT).exits(0);
    assert_eq!(project.read("retired.txt"), "connect\n");
    audit(&project, "contract/finish", &GRANT).exits(0);
}

#[test]
fn a_rule_is_told_its_options_and_the_target() {
    let project = Project::new(&[("a.py", "foo\nbar\n")]);
    audit(&project, "contract/option", &["--target", "python3.9"]).says("`foo` is banned on python3.9");
    project.write("recoat.toml", "[options.contract]\nbanned = 'bar'\n");
    let report = audit(&project, "contract/option", &[]).exits(1).json();
    assert_eq!(places(&report["findings"]), ["contract/option a.py:2"]);
}

#[test]
fn an_option_must_be_in_the_manifest_and_of_its_type() {
    let project = Project::new(&[("a.py", ""), ("recoat.toml", "[options.contract]\nbaned = 'bar'\n")]);
    audit(&project, "contract/option", &[]).exits(2).says("did you mean `banned`");
    project.write("recoat.toml", "[options.contract]\nbanned = 3\n");
    audit(&project, "contract/option", &[]).exits(2).says("takes a value like");
}

#[test]
fn the_tests_choose_among_alternatives() {
    let (code, test) = ("def value():\n    return choose()\n", asserting("code.value() == 2"));
    let project = Project::new(&[("code_under_test.py", code), ("test_it.py", &test)]);
    migrate(&project, "contract/alternatives", &[]).exits(0);
    assert_eq!(project.read("code_under_test.py"), "def value():\n    return 2\n");

    project.write("code_under_test.py", code);
    migrate_untested(&project, "contract/alternatives", &[]).exits(0);
    assert_eq!(project.read("code_under_test.py"), "def value():\n    return 1\n");
}

#[test]
fn a_group_is_kept_or_rejected_whole() {
    let code = "together = len\na = together('x')\nb = together('x')\nc = together('y')\nd = together('y')\n";
    let project = Project::new(&[("code_under_test.py", code), ("test_it.py", &asserting("code.a == 1"))]);
    let report = migrate(&project, "contract/group", &[]).exits(0).json();
    assert_eq!(project.read("code_under_test.py"), code.replace("together('y')", "0"));
    let lines = ["contract/group code_under_test.py:2", "contract/group code_under_test.py:3"];
    assert_eq!(places(&report["rejected"]), lines);
}

const LIBRARY: &str = "def old_name():\n    pass\n";
const MAIN: &str = "from app.library import old_name\n\nold_name()\n";

#[test]
fn one_fix_edits_two_files() {
    let project = Project::new(&[("app/library.py", LIBRARY), ("app/main.py", MAIN)]);
    let report = migrate_untested(&project, "contract/rename", &GRANT).exits(0).json();
    assert_eq!(places(&report["kept"]), ["contract/rename app/library.py:1"]);
    assert_eq!(project.read("app/library.py"), LIBRARY.replace("old", "new"));
    assert_eq!(project.read("app/main.py"), MAIN.replace("old", "new"));
}

#[test]
fn a_grant_to_read_is_no_grant_to_edit() {
    let grant = ("recoat.toml", "[grants.contract]\nread = ['app/**']\n");
    let project = Project::new(&[("app/library.py", LIBRARY), ("app/main.py", MAIN), grant]);
    migrate_untested(&project, "contract/rename", &[]).exits(2).says("no grant to edit app/main.py");
    assert_eq!([project.read("app/library.py"), project.read("app/main.py")], [LIBRARY, MAIN]);
}

#[test]
fn a_fix_creates_moves_and_deletes_files() {
    let files =
        [("a.py", "# tidy\n"), ("app/before.py", "MOVED = True\n"), ("app/unused.py", "UNUSED = True\n")];
    let project = Project::new(&files);
    migrate_untested(&project, "contract/files", &GRANT).exits(0);
    assert_eq!(project.read("app/created.py"), "CREATED = True\n");
    assert_eq!(project.read("app/moved/after.py"), "MOVED = True\n");
    assert!(["app/before.py", "app/unused.py"].iter().all(|path| !project.root().join(path).exists()));
}

#[test]
fn the_host_places_and_drops_imports() {
    let cases = [
        (
            "\"\"\"Doc.\"\"\"\nimport os\n\na = os.getcwd()\nb = os.getcwd()\n",
            "\"\"\"Doc.\"\"\"\nfrom pathlib import Path\n\na = Path.cwd()\nb = Path.cwd()\n",
        ),
        (
            "import os\nimport pathlib as p\n\na = os.getcwd(), os.sep\n",
            "import os\nimport pathlib as p\n\na = p.Path.cwd(), os.sep\n",
        ),
        (
            "import os\n\ndef f(Path):\n    return os.getcwd()\n",
            "from pathlib import Path as _Path\n\ndef f(Path):\n    return _Path.cwd()\n",
        ),
    ];
    for (before, after) in cases {
        let project = Project::new(&[("a.py", before)]);
        migrate_untested(&project, "contract/imports", &[]).exits(0);
        assert_eq!(project.read("a.py"), after);
    }
}

#[test]
fn a_plugin_reads_only_what_it_asks_for_and_is_granted() {
    let code = "listing('**')\nread('data/a.txt')\nread('other.txt')\nread('.env')\nread('data/../other.txt')\n\
                read('data/link.txt')\n";
    let project = Project::new(&[("a.py", code), ("data/a.txt", "A"), ("other.txt", "B"), (".env", "C=1")]);
    fs::write(project.outside().join("outside.txt"), "D").unwrap();
    std::os::unix::fs::symlink("../../outside.txt", project.root().join("data/link.txt")).unwrap();

    let report = audit(&project, "contract/read", &[]).exits(1).json();
    let answers = each(&report["findings"], "message");
    assert_eq!(answers[0].trim_end(), "got:");
    assert!(answers[1].contains("--grant contract"), "{answers:?}");
    assert!(answers[1..].iter().all(|answer| answer.starts_with("refused")), "{answers:?}");

    let report = audit(&project, "contract/read", &GRANT).exits(1).json();
    let answers = each(&report["findings"], "message");
    assert_eq!(answers[..2], ["got: data/a.txt", "got: A"]);
    assert_eq!(answers[2..].iter().filter(|answer| answer.starts_with("refused")).count(), 4, "{answers:?}");
}

/// Asserts that a fault is reported, and costs nothing but that file's findings.
fn is_contained(order: &str, flags: &[&str], reason: &str) {
    let project = Project::new(&[("bad.py", order), ("good.py", "pass\n")]);
    let report = audit(&project, "faulty/obey", flags).exits(2).says(reason).json();
    assert_eq!(places(&report["findings"]), ["faulty/obey good.py:1"]);
    assert_eq!(each(&report["errors"], "path"), ["bad.py"]);
}

#[test]
fn a_panic_is_reported_with_its_message() {
    is_contained("panic", &[], "it was told to");
}

#[test]
fn an_endless_loop_is_stopped() {
    is_contained("spin", &[], "stopped after 10 seconds");
}

#[test]
fn memory_is_capped() {
    is_contained("hoard", &[], "MiB of memory");
}

#[test]
fn an_edit_out_of_bounds_is_refused() {
    is_contained("overreach", &[], "past the end of the file");
}

#[test]
fn a_new_file_needs_a_grant_and_a_path_in_the_project() {
    is_contained("create", &[], "no grant to edit notes.txt");
    is_contained("escape", &["--grant", "faulty"], "not a path inside the project");
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to);
        } else {
            fs::copy(from, to).unwrap();
        }
    }
}

/// Follows the example's README in a copy of it, and returns the component.
fn build_example(copy: &Path) -> PathBuf {
    let example = repository().join("examples/plugins/timeouts");
    for folder in ["src", "fixtures"] {
        copy_folder(&example.join(folder), &copy.join(folder));
    }
    let manifest = fs::read_to_string(example.join("Cargo.toml")).unwrap();
    fs::write(copy.join("Cargo.toml"), manifest.replace("../../..", repository().to_str().unwrap())).unwrap();
    // The repository's versions are already downloaded.
    fs::copy(repository().join("Cargo.lock"), copy.join("Cargo.lock")).unwrap();

    let toolchain = env::var_os("RECOAT_WASM_TOOLCHAIN").expect("run the tests with `cargo xtask test`");
    let (tools, target) = (Path::new(&toolchain).join("bin"), repository().join("target/example-plugin"));
    let mut cargo = Command::new(tools.join("cargo"));
    cargo.args(["build", "--offline", "--target", "wasm32-unknown-unknown"]).current_dir(copy);
    Ran::from(cargo.env("RUSTC", tools.join("rustc")).env("CARGO_TARGET_DIR", &target).output().unwrap())
        .exits(0);

    let module = fs::read(target.join("wasm32-unknown-unknown/debug/timeouts.wasm")).unwrap();
    let component = wit_component::ComponentEncoder::default().module(&module).unwrap().encode().unwrap();
    let path = copy.join("timeouts.wasm");
    fs::write(&path, component).unwrap();
    path
}

#[test]
fn the_example_plugin_works_when_built_elsewhere() {
    let project = Project::new(&[("a.py", "import requests\nrequests.get(url)\n")]);
    let folder = project.outside().join("timeouts");
    let component = build_example(&folder);
    for plugins in [&component, &folder] {
        let report = project
            .run(&["audit", "--plugins", plugins.to_str().unwrap(), "--format", "json"])
            .exits(1)
            .json();
        assert_eq!(places(&report["findings"]), ["timeouts/requests a.py:2"]);
    }
    project.run(&["plugin", "test", folder.to_str().unwrap()]).exits(0).says("2 cases, 0 failed");
}
