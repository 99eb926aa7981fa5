//! Upgrades through the REST API, MCP and the dashboard.

use std::process::Command;

use recoat_tests::serving::Serving;
use recoat_tests::wheels::{Index, Installer, Wheel};
use recoat_tests::{Project, Ran, prepared, python_with_pytest, repository};
use serde_json::{Value, json};

const APP: &str =
    "from acme.old import double\nimport brittle\n\n\ndef total():\n    return double(brittle.size())\n";
const TEST: &str = "import unittest\nimport app\n\n\nclass T(unittest.TestCase):\n    def test_total(self):\n        self.assertEqual(app.total(), 4)\n";
const REQUIREMENTS: &str = "acme==1.0\nbrittle==1.0\n";

/// acme 2.0 moves a module, which can be mended. brittle 2.0 fails in a way that cannot.
fn index() -> Index {
    let double = "def double(n):\n    return n * 2\n";
    let broken = "def size():\n    try:\n        return {}['size']\n    except KeyError:\n        raise RuntimeError('<b>no size</b>')\n";
    Index::new(&[
        Wheel::new("acme", "1.0", "").file("acme/old.py", double),
        Wheel::new("acme", "2.0", "").file("acme/new.py", double),
        Wheel::new("brittle", "1.0", "def size():\n    sizes = {'size': 2}\n    return sizes['size']\n"),
        Wheel::new("brittle", "2.0", broken),
        Wheel::new("stranger", "1.0", ""),
    ])
}

fn project() -> Project {
    Project::new(&[("app.py", APP), ("test_app.py", TEST), ("requirements.txt", REQUIREMENTS)])
}

fn serve(index: &Index, project: &Project, flags: &[&str]) -> Serving {
    Serving::start(index.recoat(project, Installer::Uv, &[&["serve", "--project", "app=."], flags].concat()))
}

fn upgrade(server: &Serving, targets: &[&str]) -> Value {
    let order = json!({ "kind": "upgrade", "project": "app", "targets": targets });
    server.client.post("/api/runs?wait=200", order).is(200).json()
}

#[test]
fn what_is_outdated_is_listed_and_an_upgrade_waits_for_approval() {
    let (index, project) = (index(), project());
    let server = serve(&index, &project, &["--install"]);
    let listed = &upgrade(&server, &[])["result"]["packages"];
    assert_eq!(
        [&listed[0]["name"], &listed[0]["latest"], &listed[0]["broken_uses"][0]["path"]],
        ["acme", "2.0", "app.py"]
    );

    let run = upgrade(&server, &["acme"]);
    assert_eq!(
        [&run["status"], &run["result"]["upgrade"]["steps"][0]["outcome"]],
        ["waiting", "green"],
        "{run:#}"
    );
    assert_eq!([project.read("app.py"), project.read("requirements.txt")], [APP, REQUIREMENTS]);
    let id = run["id"].as_str().unwrap();
    server.client.get(&format!("/api/runs/{id}/attempt.diff")).is(404).says("no attempt");
    server.client.post(&format!("/api/approvals/{id}"), json!({ "approve": true })).is(200);
    assert_eq!(project.read("app.py"), APP.replace("acme.old", "acme.new"));
    assert_eq!(project.read("requirements.txt"), "acme==2.0\nbrittle==1.0\n");
}

#[test]
fn a_failing_upgrade_gives_its_causes_and_its_best_attempt() {
    let (index, project) = (index(), project());
    let server = serve(&index, &project, &["--install"]);
    let run = upgrade(&server, &["brittle"]);
    let step = &run["result"]["upgrade"]["steps"][0];
    assert_eq!([&run["status"], &step["outcome"]], ["done", "failing"], "{run:#}");
    assert_eq!(step["still_failing"][0]["error"], "RuntimeError: <b>no size</b>");
    server.client.get(step["attempt"].as_str().unwrap()).is(200).says("+brittle==2.0");
    let route = format!("/api/runs/{}", run["id"].as_str().unwrap());
    for part in ["", "/report.md", "/report.json"] {
        let body = server.client.get(&format!("{route}{part}")).is(200).body;
        assert!(!body.contains(project.home().join("runs").to_str().unwrap()), "{body}");
    }
}

#[test]
fn a_caller_installs_only_what_the_operator_allows() {
    let (index, project) = (index(), project());
    let server = serve(&index, &project, &[]);
    for targets in [&["acme"][..], &[]] {
        let run = upgrade(&server, targets);
        assert!(run["status"] == "failed" && run["error"].to_string().contains("--install"), "{run:#}");
    }
    for (mut order, text) in [
        (json!({ "kind": "upgrade", "targets": ["acme"], "install": true }), "unknown field"),
        (json!({ "kind": "upgrade", "targets": ["acme"], "apply": true }), "unknown field"),
        (json!({ "kind": "upgrade", "targets": ["./wheels"] }), "names nothing to upgrade"),
        (json!({ "kind": "upgrade", "targets": ["acme"], "all": true }), "only one of them"),
        (json!({ "kind": "migrate", "targets": ["acme"] }), "only an upgrade"),
    ] {
        order["project"] = "app".into();
        server.client.post("/api/runs", order).is(422).says(text);
    }
    assert_eq!(index.server.asked().len(), 0);

    let run = upgrade(&serve(&index, &project, &["--install"]), &["stranger==1.0"]);
    assert!(run["status"] == "failed" && run["error"].to_string().contains("stranger"), "{run:#}");
    assert!(index.server.asked().iter().all(|asked| !asked.path.contains("stranger")));
}

#[test]
fn an_mcp_client_lists_and_proposes_upgrades() {
    let (index, project) = (index(), project());
    let calls = json!([
        ["list_outdated", {}], ["upgrade", { "targets": ["acme"] }], ["upgrade", { "targets": ["brittle"] }], ["upgrade", {}],
    ]);
    let mut client = project.with_installer(python_with_pytest().into(), Installer::Uv);
    client.env("PIP_INDEX_URL", &index.url);
    let results = crate::mcp::session_of(client, &["--install"], calls);
    assert_eq!(results[1]["result"]["packages"][1]["name"], "brittle");
    crate::mcp::assert_say(
        &[results[2]["patch"].clone(), results[3]["attempt"].clone(), results[4]["error"].clone()],
        &["+from acme.new import double", "+brittle==2.0", "list_outdated"],
    );
    assert_eq!([project.read("app.py"), project.read("requirements.txt")], [APP, REQUIREMENTS]);
}

#[test]
fn a_browser_upgrades_one_package_and_sees_why_another_fails() {
    let (index, project) = (index(), project());
    let server = serve(&index, &project, &["--install"]);
    prepared(repository().join("node_modules/playwright-core"));
    let mut browse = Command::new("node");
    browse.arg(repository().join("tests/clients/upgrade.js")).arg(&server.printed);
    Ran::from(browse.arg(repository().join("target/screenshots")).output().unwrap()).exits(0);
    assert_eq!(project.read("requirements.txt"), "acme==2.0\nbrittle==1.0\n");
}
