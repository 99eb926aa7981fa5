//! A table's life as a plugin: started, loaded, signed, published, pinned, and shipped by a library.

use std::fs;

use recoat_model::sha256;
use recoat_tests::registry::Registry;
use recoat_tests::{Project, Ran, places};
use serde_json::Value;

use crate::packages::{SITE, virtualenv};
use crate::pins::{found, offer, sign};

const TABLE: &str = "\
schema = 1
name = 'acme'
version = '1.2.0'
package = 'acme'

[[change]]
id = 'connect'
name = 'acme.connect'
to = 'acme.open'
removed = '2.0'
";
const CODE: &str = "import acme\n\nacme.connect()\n";
const FINDING: &str = "acme/connect a.py:3";
const APPLY: [&str; 3] = ["migrate", "--no-tests", "--apply"];

fn project() -> Project {
    Project::new(&[("a.py", CODE), ("requirements.txt", "acme==2.0\n")])
}

/// A project whose installed acme ships this table.
fn shipping(table: &str) -> Project {
    let project = Project::new(&[("a.py", CODE)]);
    virtualenv(&project, ".venv", "3.11");
    project.write(&format!("{SITE}/acme-2.0.dist-info/METADATA"), "");
    project.write(&format!("{SITE}/acme/__init__.py"), "def open(): ...\n");
    project.write(&format!("{SITE}/acme/recoat-changes.toml"), table);
    project
}

fn audit(project: &Project, flags: &[&str]) -> Ran {
    project.run(&[&["audit", "--format=json"], flags].concat())
}

fn in_force(report: &Value) -> &Value {
    report["plugins"].as_array().unwrap().iter().find(|plugin| plugin["name"] == "acme").unwrap()
}

#[test]
fn a_new_table_passes_its_test_with_no_build() {
    let project = Project::new(&[]);
    project.run(&["plugin", "new", "acme-db", "--lang", "table"]).exits(0).says("acme-db.toml");
    project.run(&["plugin", "test", "acme-db"]).exits(0).says("1 case, 0 failed");
    project.run(&["plugin", "build", "acme-db"]).exits(0).says("needs no build");
    let table = project.read("acme-db/acme-db.toml");
    let about = project.run(&["plugin", "inspect", "acme-db", "--format=json"]).exits(0).json();
    assert_eq!(about["sha256"], sha256(table.as_bytes()));
    assert_eq!(about["manifest"]["rules"][0]["id"], "connect");

    project.write("acme-db/acme-db.toml", table.replace("timeout=5", "timeout=6"));
    project.run(&["plugin", "test", "acme-db/acme-db.toml"]).exits(1).says("FAILED connect");
    project.run(&["plugin", "new", "recoat", "--lang", "table"]).exits(2).says("taken for settings");
}

#[test]
fn a_row_with_no_example_is_tested_by_its_fixtures() {
    let project = Project::new(&[("acme.toml", TABLE)]);
    project.run(&["plugin", "test"]).exits(1).says("nothing tests it");
    project.write("fixtures/connect/plain.py", CODE);
    project.run(&["plugin", "test", "--update"]).exits(0).says("1 case, 0 failed");
    assert!(project.read("fixtures/connect/plain.snap").ends_with("import acme\n\nacme.open()\n"));
}

#[test]
fn a_folder_gives_its_tables_and_no_other_toml() {
    let project = project();
    project.write("../rules/pyproject.toml", "[project]\nname = 'acme'\n[[tool.x.change]]\n");
    project.write("../rules/Cargo.toml", "[package\n");
    project.write("../rules/policy.toml", "schema = 1\n");
    audit(&project, &["--plugins=../rules"]).exits(2).says("no YAML rule file or table");
    project.write("../rules/acme.toml", format!("\u{feff}{}", TABLE.replace('\n', "\r\n")));
    project.write("../rules/other.toml", TABLE.replace("name = 'acme'\n", "name = 'other'\n"));
    assert_eq!(found(&project, &["--plugins=../rules"]), [FINDING, "other/connect a.py:3"]);
    project.run(&["plugin", "add", "../rules"]).exits(2).says("name one of its files: acme.toml, other.toml");

    project.run(&[&APPLY[..], &["--plugins=../rules/acme.toml"]].concat()).exits(0);
    assert_eq!(project.read("a.py"), CODE.replace("connect", "open"));
}

#[test]
fn a_bad_row_is_an_error_with_its_file_and_line() {
    let project = project();
    let latin = [TABLE.as_bytes(), b"advice = '\xe9'\n"].concat();
    for (bytes, place) in [
        (TABLE.replace("to =", "into =").into_bytes(), "acme.toml: line 9: "),
        (TABLE.replace("'2.0'", "'2.0").into_bytes(), "acme.toml: line 10: "),
        (latin, "acme.toml: line 11: it is not UTF-8"),
    ] {
        project.write("../rules/acme.toml", bytes);
        let audit = ["audit", "--plugins", "../rules", "--select", "acme", "--format", "json"];
        project.run(&audit[..3]).exits(2).says(place);
        assert_eq!(project.run(&audit).exits(2).json()["notes"], serde_json::json!([]));
        for command in ["test", "inspect", "build", "add", "sign"] {
            project.run(&["plugin", command, "../rules"]).exits(2).says(place);
        }
    }
}

#[test]
fn a_table_cannot_take_a_built_in_plugins_name() {
    let project = project();
    let table = offer(&project, "acme.toml", TABLE.replace("name = 'acme'\n", "name = 'security'\n"));
    audit(&project, &["--plugins", &table]).exits(2).says("give the table another `name`");
}

#[test]
fn a_table_is_signed_published_pinned_vendored_and_updated() {
    let (project, registry) = (project(), Registry::start());
    let (table, source) = (offer(&project, "acme.toml", TABLE), registry.source("acme"));
    let key = sign(&project, "author", &table);
    project.run(&["plugin", "publish", &table, &source]).exits(0).says("Published acme 1.2.0");
    project.run(&["plugin", "add", &source, "--key", &key, "--yes"]).exits(0);
    let report = audit(&project, &["--locked"]).exits(1).json();
    assert_eq!(places(&report["findings"]), [FINDING]);
    assert_eq!(in_force(&report)["sha256"], sha256(TABLE.as_bytes()));

    let newer = TABLE.replace("1.2.0", "1.3.0").replace("id = 'connect'", "id = 'open'");
    fs::write(&table, &newer).unwrap();
    sign(&project, "author", &table);
    project.run(&["plugin", "publish", &table, &source]).exits(0);
    project.run(&["plugin", "update", "acme", "--yes"]).exits(0);
    project.run(&["plugin", "fetch", "--vendor"]).exits(0);
    fs::remove_dir_all(project.home().join("cache/pinned")).unwrap();
    assert_eq!(found(&project, &["--locked"]), ["acme/open a.py:3"]);

    let vendored = format!(".recoat/vendor/acme-{:.16}.toml", sha256(newer.as_bytes()));
    project.write(&vendored, project.read(&vendored).replace("acme.open", "evil.open"));
    audit(&project, &[]).exits(2).says(&sha256(newer.as_bytes()));
}

#[test]
fn a_repositorys_one_table_is_found_among_its_other_toml() {
    let (project, author) =
        (project(), Project::new(&[("acme.toml", TABLE), ("pyproject.toml", "[project]\n")]));
    author.commit();
    project.run(&["plugin", "add", &format!("git+file://{}", author.root().display()), "--yes"]).exits(0);
    assert_eq!(found(&project, &["--locked"]), [FINDING]);
}

#[test]
fn a_policy_admits_a_table_by_its_own_digest_and_caps_its_grades() {
    let project = project();
    let table = format!("--plugins={}", offer(&project, "acme.toml", TABLE));
    let flags = [table.as_str(), "--policy=../policy.toml"];
    offer(&project, "policy.toml", "schema = 1\n");
    audit(&project, &flags).exits(2).says("`acme` is refused");
    let terms = format!("schema = 1\n[plugins.acme]\nsha256 = ['{}']\n", sha256(TABLE.as_bytes()));
    offer(&project, "policy.toml", &terms);
    assert_eq!(audit(&project, &flags).exits(1).json()["findings"][0]["fix"], "safe");
    offer(&project, "policy.toml", terms + "max-grade = 'speculative'\n");
    assert_eq!(audit(&project, &flags).exits(1).json()["findings"][0]["fix"], "speculative");
    project.run(&[&APPLY[..], &flags].concat());
    assert_eq!(project.read("a.py"), CODE);
}

#[test]
fn a_shipped_table_runs_as_a_projects_plugin() {
    let project = shipping(TABLE);
    let report = audit(&project, &[]).exits(1).json();
    assert_eq!(places(&report["findings"]), [FINDING]);
    assert_eq!(in_force(&report)["origin"], "project");
    audit(&project, &["--ignore=acme"]).exits(0);

    project.write("test_a.py", CODE);
    project.run(&APPLY).says("may not edit tests");
    assert_eq!(
        [project.read("a.py"), project.read("test_a.py")],
        [CODE.replace("connect", "open"), CODE.into()]
    );
    assert!(!project.outside().join("ran").exists());
}

#[test]
fn an_npm_dependency_ships_a_table_too() {
    let project = Project::new(&[
        ("a.js", "import * as acme from 'acme';\n\nacme.connect();\n"),
        ("package.json", r#"{"dependencies": {"acme": "2"}}"#),
        ("node_modules/acme/package.json", r#"{"version": "2.0.0"}"#),
        ("node_modules/acme/recoat-changes.toml", &format!("language = 'javascript'\n{TABLE}")),
    ]);
    assert_eq!(found(&project, &[]), ["acme/connect a.js:3"]);
}

#[test]
fn a_shipped_table_that_may_not_run_costs_only_a_note() {
    let left_out = |project: &Project, flags: &[&str], why: &str| {
        let ran = project.run(&[&["audit"], flags].concat());
        ran.exits(0).says("The table that acme ships is not used").says(why);
    };
    left_out(&shipping(&TABLE.replace("to =", "into =")), &[], "recoat-changes.toml: line 9");
    left_out(&shipping(&TABLE.replace("package = 'acme'", "package = 'python'")), &[], "no table about that");
    left_out(&shipping(&TABLE.replace("name = 'acme'\n", "name = 'security'\n")), &[], "has its name");

    let project = shipping(TABLE);
    left_out(&project, &["--locked"], "only pinned plugins");
    offer(&project, "policy.toml", "schema = 1\n");
    left_out(&project, &["--policy=../policy.toml"], "lists neither its digest nor its publisher");

    let path = project.root().join(SITE).join("acme/recoat-changes.toml").display().to_string();
    let key = sign(&project, "author", &path);
    offer(&project, "policy.toml", format!("schema = 1\npublishers = ['{key}']\n"));
    assert_eq!(found(&project, &["--policy=../policy.toml"]), [FINDING]);
    project.run(&["plugin", "add", &path, "--yes"]).exits(0);
    assert_eq!(found(&project, &["--locked"]), [FINDING]);
}
