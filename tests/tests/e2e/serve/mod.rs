//! `recoat serve`: runs, approvals and search through the REST API.

mod access;
mod clients;
mod lifetime;
mod upgrading;

use recoat_tests::model::{Say, Scripted, Wire};
use recoat_tests::serving::Serving;
use recoat_tests::{Project, places};
use serde_json::{Value, json};

use crate::agent;
use crate::sample::{self, APP};

fn serve(project: &Project, flags: &[&str]) -> Serving {
    Serving::start(project.command(&[&["serve", "--project", "app=."], flags].concat()))
}

fn order(kind: &str) -> Value {
    json!({ "kind": kind, "project": "app" })
}

#[test]
fn a_migration_is_followed_and_then_approved_on_the_command_line() {
    let project = sample::project();
    let server = serve(&project, &["--dev"]);
    let (api, run) = (&server.client, server.client.post("/api/runs", order("migrate")).is(202).route());
    let stream = api.get(&format!("{run}/stream")).is(200).says("\"rejected\"").says("event: end").body;
    let read = api.get(&run).json();
    sample::assert_only_label_is_rejected(&read["result"]);
    assert!(
        read["status"] == "waiting"
            && !read["delivery"].to_string().contains(project.home().to_str().unwrap())
    );
    api.get(&format!("{run}/patch.diff")).says("+    return f\"hello");
    api.get(&format!("{run}/report.md")).says("# Recoat migration");
    api.get(&format!("{run}/approvals")).says("pending");
    api.post(&format!("{run}/continue"), json!({})).is(409).says("waits for approval");

    let page = api.get(&format!("{run}/events")).json();
    assert_eq!(
        page["events"].as_array().unwrap().len(),
        stream.matches("\nid: ").count() + usize::from(stream.starts_with("id: "))
    );
    assert_eq!(api.get(&format!("{run}/events?after={}", page["cursor"])).json()["events"], json!([]));

    assert_eq!(project.read("app.py"), APP);
    project.run(&["approve", read["id"].as_str().unwrap()]).exits(0);
    assert_eq!(api.get(&run).json()["delivery"]["applied"], true);
}

#[test]
fn a_run_from_the_command_line_is_approved_here_only_in_a_registered_project() {
    let project = sample::project();
    let id = sample::migrate(&project, &[], 0)["run"].as_str().unwrap().to_owned();
    let (route, yes) = (format!("/api/approvals/{id}"), || json!({ "approve": true }));
    let other = Serving::start(project.command(&["serve"]));
    other.client.post(&route, yes()).is(404);
    assert_eq!(other.client.get("/api/runs").json()["runs"], json!([]));

    let server = serve(&project, &[]);
    server.client.get("/api/runs?status=waiting").says(&id);
    server.client.post(&route, yes()).is(200);
    server.client.post(&route, yes()).is(409).says("already approved");
    assert_ne!(project.read("app.py"), APP);
}

#[test]
fn an_agent_waits_for_each_approval() {
    let edit = Say::call("edit", json!({ "path": "app.py", "old": "n + 2", "new": "n * 2" }));
    let model = Scripted::new(
        Wire::OpenAi,
        vec![Say::call("plan", json!({ "steps": ["Mend"] })), edit, Say::text("Done.")],
    );
    let project = agent::project();
    let server = Serving::start(project.command_with(&model, &["serve", "--project", "app=."]));
    let mut run = server
        .client
        .post("/api/runs?wait=200", json!({ "kind": "agent", "project": "app", "task": "Mend" }))
        .is(200)
        .json();
    for (at, need) in ["command", "change"].into_iter().enumerate() {
        assert_eq!(
            (&run["approvals"][at]["need"], project.read("app.py")),
            (&json!(need), agent::APP.into()),
            "{run:#}"
        );
        let route = format!("/api/approvals/{}?wait=200", run["approvals"][at]["id"].as_str().unwrap());
        run = server.client.post(&route, json!({ "approve": true })).is(200).json();
    }
    assert_eq!((&run["status"], project.read("app.py")), (&json!("done"), agent::APP.replace('+', "*")));
    assert_eq!(run["result"]["delivery"]["applied"], true);
}

#[test]
fn an_answer_stands_and_outlasts_a_missing_key_and_a_restart() {
    const KEY: &str = "sk-test-0123456789";
    let (plan, test) = (Say::call("plan", json!({ "steps": ["Look"] })), Say::call("test", json!({})));
    let (project, model) =
        (agent::project(), Scripted::new(Wire::OpenAi, vec![plan, test, Say::text("Done.")]));
    let write_keys = || project.write("../keys", format!("RECOAT_API_KEY={KEY}"));
    let start =
        || Serving::start(project.command_with(&model, &["serve", "--project=app=.", "--env-file=../keys"]));
    write_keys();
    let server = start();
    let task = json!({ "kind": "agent", "project": "app", "task": format!("Use {KEY}") });
    let run = server.client.post("/api/runs?wait=200", task).is(200).says("Use [key]").route();
    let route = format!("{}?wait=200", run.replace("runs", "approvals"));
    std::fs::remove_file(project.outside().join("keys")).unwrap();
    server.client.post(&route, json!({ "approve": false })).says("\"waiting\"").says("cannot read");
    server.client.post(&route, json!({ "approve": true })).is(409).says("already rejected");
    drop(server);
    write_keys();
    assert_eq!(start().client.get(&format!("{run}?wait=200")).json()["status"], "done");
}

#[test]
fn a_part_of_a_project_is_not_served_as_a_whole_one() {
    let project = Project::new(&[("recoat.toml", "protect = ['web/secret.py']"), ("web/secret.py", "")]);
    for command in [&["serve", "--project=web"], &["mcp", "web"]] {
        project.run(command).exits(2).says("is part of the project in");
    }
}

#[test]
fn a_project_is_indexed_searched_and_described() {
    let project = sample::project();
    let server = serve(&project, &[]);
    let api = &server.client;
    api.get("/api/projects/app/search?q=hello").is(409).says("no index");
    api.post("/api/projects/app/index?no_embed=true", json!({})).is(202);
    while api.get("/api/projects/app/index").json()["status"] == "indexing" {}
    assert_eq!(api.get("/api/projects/app/search?q=items").json()["results"][0]["path"], "app.py");
    api.post("/api/projects/app/ask", json!({ "question": "Why?" })).is(403).says("needs a model");
    api.get("/api/rules").says("python/percent-format");
    api.get("/api/plugins?project=app").says("\"grants\"").says("sha256");
    let audit = api.post("/api/runs?wait=200", order("audit")).is(200).json();
    assert_eq!(places(&audit["result"]["findings"]), [sample::LABEL, sample::GREET]);
}

#[test]
fn bad_requests_say_what_is_wrong() {
    let project = sample::project();
    let server = serve(&project, &[]);
    for (body, status, text) in [
        (json!({ "kind": "audit" }), 422, "either a `project`"),
        (json!({ "kind": "audit", "project": "/etc" }), 404, "no project"),
        (json!({ "kind": "audit", "example": "../x" }), 404, "lists no"),
        (json!({ "kind": "audit", "project": "app", "path": "../home" }), 422, "inside the project"),
        (json!({ "kind": "audit", "project": "app", "path": "absent" }), 422, "no such `path`"),
        (json!({ "kind": "audit", "project": "app", "task": " " }), 422, "no other takes one"),
        (json!({ "kind": "audit", "project": "app", "ignore": vec!["all"; 2000] }), 422, "4096 bytes"),
        (json!({ "kind": "audit", "project": "app", "target": "x" }), 422, "not a target"),
        (json!({ "kind": "migrate", "project": "app", "test_cmd": "ls" }), 422, "unknown field"),
        (json!({ "kind": "x".repeat(70_000) }), 413, "64 KB"),
    ] {
        server.client.post("/api/runs", body).is(status).says(text);
    }
    let chunks = format!("1000\r\n{}\r\n", " ".repeat(0x1000)).repeat(17) + "0\r\n\r\n";
    server
        .client
        .raw("POST /api/runs HTTP/1.1\r\nConnection: close\r\nTransfer-Encoding: chunked", &chunks)
        .unwrap()
        .is(413);
    server.client.get("/api/runs?limit=many").is(422).says("limit");
    server.client.get("/api/runs?limt=1").is(422).says("limt");
    server.client.get("/api/runs/absent").is(404).says("no run");
    let misspelled = json!({ "kind": "audit", "project": "app", "select": ["pyton"] });
    server.client.post("/api/runs?wait=200", misspelled).says("\"failed\"").says("no rule or plugin");
}
