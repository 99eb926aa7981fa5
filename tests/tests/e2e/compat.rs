//! Opens what earlier releases stored. See tests/compat/README.md.

use std::process::Command;

use recoat_tests::serving::Serving;
use recoat_tests::{Project, Ran, places, python_with_pytest, repository};
use serde_json::Value;

/// The frozen stores name their project by its path, which is all that this changes.
const RELOCATE: &str = "import hashlib, os, shutil, sqlite3, sys
shutil.copytree(sys.argv[1], '..', dirs_exist_ok=True)
root = os.getcwd()
with sqlite3.connect('../home/store.sqlite') as store:
    store.execute('UPDATE runs SET root = ?', [root.encode()])
index = '../home/indexes/' + hashlib.sha256(root.encode()).hexdigest()[:24] + '.sqlite'
os.rename('../home/indexes/project.sqlite', index)
with sqlite3.connect(index) as index:
    index.execute(\"UPDATE facts SET value = ? WHERE name IN ('name', 'root')\", [root])";

fn frozen() -> Project {
    let (project, mut python) = (Project::new(&[]), Command::new(python_with_pytest()));
    python.args(["-Ic", RELOCATE]).arg(repository().join("tests/compat/1")).current_dir(project.root());
    Ran::from(python.output().unwrap()).exits(0);
    project
}

/// Every field of `old` is in `new`, down to those of a list's first item.
#[track_caller]
fn assert_keeps_fields(old: &Value, new: &Value, at: &str) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => old.iter().for_each(|(key, value)| {
            assert_keeps_fields(
                value,
                new.get(key).unwrap_or_else(|| panic!("{at}.{key} is gone")),
                &format!("{at}.{key}"),
            );
        }),
        (Value::Array(old), Value::Array(new)) => {
            old.iter().zip(new).take(1).for_each(|(old, new)| assert_keeps_fields(old, new, at))
        }
        _ => assert!(
            old.is_null() || std::mem::discriminant(old) == std::mem::discriminant(new),
            "{at} has another type"
        ),
    }
}

#[test]
fn a_pinned_plugin_runs_under_its_config_lock_policy_and_baseline() {
    let project = frozen();
    let report =
        project.run(&["audit", "--locked", "--policy=../policy.toml", "--format=json"]).exits(1).json();
    assert_eq!(places(&report["findings"]), ["timeouts/requests fetch.py:5"]);
    assert_eq!(places(&report["suppressed"]), ["security/eval legacy.py:2"]);
    assert_keeps_fields(&serde_json::from_str(&project.read("../audit.json")).unwrap(), &report, "audit");
    project.run(&["report", "merge", "../audit.json"]).exits(1).says("1 finding");
}

#[test]
fn released_components_still_make_their_fixes() {
    let project = frozen();
    project.run(&["migrate", "--locked", "--select=timeouts", "--no-tests", "--allow-untested", "--apply"]);
    assert_eq!(project.read("fetch.py").matches("timeout=").count(), 1);

    // This one has a survey, asks for the host's facts, and edits package.json in `finish`.
    let project = Project::new(&[
        ("package.json", "{ \"dependencies\": { \"moment\": \"^2.29.4\" } }\n"),
        ("year.js", "import moment from 'moment';\n\nexport const year = moment().format('YYYY');\n"),
    ]);
    let component = repository().join("tests/compat/2/moment.wasm");
    let flags =
        ["--plugins", component.to_str().unwrap(), "--grant=moment", "--select=moment", "--format=json"];
    let report = project.run(&[&["migrate", "--no-tests", "--apply"], &flags[..]].concat()).exits(0).json();
    let plugins = report["plugins"].as_array().unwrap();
    let ran = plugins.iter().find(|plugin| plugin["name"] == "moment").unwrap();
    assert_eq!(ran["sha256"], recoat_model::sha256(&std::fs::read(component).unwrap()));
    for path in ["package.json", "year.js"] {
        let text = project.read(path);
        assert!(text.contains("date-fns") && !text.contains("moment"), "{text}");
    }
}

#[test]
fn an_index_is_searched_and_needs_no_update() {
    let project = frozen();
    project.run(&["search", "download"]).exits(0).says("fetch.py");
    project.run(&["index", "--no-embed"]).exits(0).says("0 added, 0 changed, 0 removed");
}

#[test]
fn stored_runs_are_read_undone_and_approved() {
    let project = frozen();
    let runs = project.run(&["runs", "--format=json"]).exits(0).json();
    let waiting = runs["runs"][0]["id"].as_str().unwrap();
    project.run(&["log"]).exits(0).says("apply");
    let stored = project.run(&["runs", waiting, "--format=json"]).exits(0).json();
    let again = crate::sample::migrate(&project, &["--no-tests", "--select=python/object-base"], 0);
    assert_keeps_fields(&stored["result"], &again, "migrate");
    project.run(&["undo"]).exits(0);
    assert!(project.read("first.py").contains("(object)"));
    project.run(&["approve", waiting]).exits(0);
    assert!(!project.read("second.py").contains("(object)"));
}

#[test]
fn a_key_still_opens_every_route() {
    let project = frozen();
    let server = Serving::start(project.command(&["serve", "--keys=../keys.toml"]));
    server.client.with("Authorization: Bearer frozen").get("/api/runs").is(200);
    let paths = &server.client.get("/openapi.json").json()["paths"];
    for route in project.read("../routes.txt").lines() {
        let (method, path) = route.split_once(' ').unwrap();
        assert!(paths[path][method].is_object(), "{route} is gone");
    }
}

#[test]
fn every_flag_is_still_taken() {
    let project = frozen();
    for line in project.read("../flags.txt").lines() {
        let (command, flags) = line.split_once(": ").unwrap();
        let help = project.run(&format!("{command} --help").split(' ').collect::<Vec<_>>()).exits(0).stdout;
        let known: Vec<&str> = help.split([' ', ',', '\n']).collect();
        flags
            .split(' ')
            .for_each(|flag| assert!(known.contains(&flag), "`recoat {command}` has lost {flag}"));
    }
}
