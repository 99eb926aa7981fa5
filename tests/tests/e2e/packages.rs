//! Installed packages, as real components see them. host/packages has the tests of what is read.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use recoat_tests::{Project, Ran, test_plugin};

pub const SITE: &str = ".venv/lib/python3.11/site-packages";

/// Makes a virtualenv whose interpreter leaves a file named `ran` beside the project if anything starts it.
pub fn virtualenv(project: &Project, folder: &str, version: &str) {
    let program = format!("{folder}/bin/python");
    project.write(&format!("{folder}/pyvenv.cfg"), format!("version = {version}.0\n"));
    project.write(&program, format!("#!/bin/sh\n: > {}\n", project.outside().join("ran").display()));
    fs::set_permissions(project.root().join(program), PermissionsExt::from_mode(0o755)).unwrap();
}

fn install(project: &Project, site: &str, version: &str, code: &str) {
    project.write(&format!("{site}/acme-{version}.dist-info/METADATA"), "");
    project.write(&format!("{site}/acme/__init__.py"), code);
}

fn messages(ran: Ran) -> Vec<String> {
    let findings = ran.exits(1).json()["findings"].as_array().unwrap().clone();
    findings.iter().map(|finding| finding["message"].as_str().unwrap().to_owned()).collect()
}

fn run(project: &Project, arguments: &[&str]) -> Ran {
    project.run(&[arguments, &["--plugins", &test_plugin("packages"), "--select=packages"]].concat())
}

fn audit(project: &Project, flags: &[&str]) -> Vec<String> {
    messages(run(project, &[&["audit", "--format=json"], flags].concat()))
}

/// `audit` is given the arguments of an audit, and runs an SDK's rule `packages` with them.
pub fn knows_packages_like_every_sdk(project: &Project, audit: impl Fn(&[&str]) -> Ran) {
    virtualenv(project, "../old", "3.8");
    virtualenv(project, "../new", "3.12");
    let old =
        "@deprecated('Use `Client`.')\ndef connect(url, /, timeout=1, *more, safe, **rest) -> int: ...\n";
    install(project, "../old/lib/python3.8/site-packages", "1.4", old);
    let new =
        "from base import Base\nclass Client(Base):\n    def __init__(self): ...\n    def list(self): ...\n";
    install(project, "../new/lib/python3.12/site-packages", "2.0", new);
    project.write(
        "about.py",
        "# ABOUT acme.connect\n# ABOUT acme.Client\n# ABOUT python\n# ABOUT absent.name\n",
    );
    let flags = ["--python=../new", "--reference-python=../old", "--target=python3.12", "--format=json"];
    assert_eq!(
        messages(audit(&[&["audit", "about.py"], &flags[..]].concat())),
        [
            "1.4 to 2.0 | function acme.connect(url:positional!,timeout:either,more:rest,safe:keyword!,rest:keywords) \
             <> builtins.int [Use `Client`.] {} | lacking",
            "1.4 to 2.0 | lacking | class acme.Client() <base.Base> ? [?] {__init__,list}",
            "3.8 to 3.12 | ? | ?",
            "? to ? | ? | ?",
        ]
    );
}

#[test]
fn the_rust_sdk_knows_packages_with_no_grant() {
    let project = Project::new(&[]);
    knows_packages_like_every_sdk(&project, |arguments| run(&project, arguments));
}

#[test]
fn each_file_gets_the_package_of_its_own_language_and_folder() {
    let project = Project::new(&[
        ("a.py", "# ABOUT acme"),
        ("requirements.txt", "acme==1.0"),
        ("b.js", "// ABOUT acme"),
        ("package.json", r#"{"dependencies": {"acme": "^2.1"}}"#),
        ("web/c.js", "// ABOUT acme.run"),
        ("web/node_modules/acme/package.json", r#"{"version": "3.0.0"}"#),
        ("web/node_modules/acme/index.d.ts", "/** @deprecated */\nexport function run(task?: string): void;"),
    ]);
    let declared = "3.0.0 to 3.0.0 | ? | function acme.run(task:positional) <> ? [] {}";
    assert_eq!(audit(&project, &[]), ["1.0 to 1.0 | ? | ?", "2.1.0 to 2.1.0 | ? | ?", declared]);
}

#[test]
fn python_is_before_what_the_project_declares_and_after_the_target() {
    let project =
        Project::new(&[("a.py", "# ABOUT python"), ("setup.cfg", "[options]\npython_requires = >=3.9\n")]);
    assert_eq!(audit(&project, &["--target=python3.12"]), ["3.9 to 3.12 | ? | ?"]);
    assert_eq!(audit(&project, &["--target=python3.12", "--from=python2"]), ["2.7 to 3.12 | ? | ?"]);
}

#[test]
fn a_cached_finding_follows_the_environment() {
    let project = Project::new(&[("a.py", "# ABOUT acme.connect")]);
    virtualenv(&project, ".venv", "3.11");
    install(&project, SITE, "1.4", "def connect(): ...\n");
    assert_eq!(audit(&project, &[]), ["1.4 to 1.4 | ? | function acme.connect() <> ? [?] {}"]);
    install(&project, SITE, "1.4", "");
    assert_eq!(audit(&project, &[]), ["1.4 to 1.4 | ? | lacking"]);
    fs::remove_dir_all(project.root().join(SITE)).unwrap();
    install(&project, SITE, "2.0", "");
    assert_eq!(audit(&project, &[]), ["2.0 to 2.0 | ? | lacking"]);
}

#[test]
fn a_packages_file_is_parsed_once_and_a_damaged_copy_is_made_again() {
    let project = Project::new(&[("a.py", "# ABOUT acme.connect")]);
    virtualenv(&project, ".venv", "3.11");
    install(&project, SITE, "1.4", "def connect(): ...\n");
    let (folder, expected) = (project.home().join("cache/packages"), audit(&project, &["--no-cache"]));
    assert!(!folder.exists());
    assert_eq!(audit(&project, &[]), expected);
    let [kept] = &Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()))[..] else {
        panic!("one file was read, so one should be kept")
    };
    let (bytes, identity) = (fs::read(kept).unwrap(), kept.metadata().unwrap().ino());
    assert_eq!(audit(&project, &[]), expected);
    assert_eq!(kept.metadata().unwrap().ino(), identity);
    fs::write(kept, &bytes[1..]).unwrap();
    assert_eq!(audit(&project, &[]), expected);
    assert_eq!(fs::read(kept).unwrap(), bytes);
}

#[test]
fn an_audit_runs_no_interpreter_and_no_package_and_shows_no_path() {
    let project = Project::new(&[("a.py", "# ABOUT acme.KEY"), ("b.js", "// ABOUT acme.run")]);
    let mark = project.outside().join("ran");
    let python = format!("import os; open({mark:?}, 'w')\n");
    virtualenv(&project, ".venv", "3.11");
    install(&project, SITE, "1.0", &format!("{python}KEY = 'not for plugins'\n"));
    project.write(&format!("{SITE}/start.pth"), &python);
    project.write(&format!("{SITE}/sitecustomize.py"), &python);
    let script = format!(
        "require('fs').writeFileSync({mark:?}, '');\nexports.run = (key = 'not for plugins') => key;\n"
    );
    project.write("node_modules/acme/index.js", script);
    assert_eq!(
        audit(&project, &[]),
        [
            "1.0 to 1.0 | ? | variable acme.KEY(?) <> builtins.str [?] {}",
            "? to ? | ? | function acme.run(key:positional) <> ? [?] {}"
        ]
    );
    assert!(!mark.exists());
}
