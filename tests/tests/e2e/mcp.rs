//! `recoat mcp` with the official Python client, and the agent with the official filesystem server.

use std::fs;
use std::process::Command;

use recoat_tests::model::{Say, Scripted, Wire};
use recoat_tests::{Project, Ran, binary, prepared, python_with_pytest, repository};
use serde_json::{Value, json};

use crate::sample::{self, APP};

/// The list of tools, and then each call's result.
fn session(project: &Project, flags: &[&str], calls: Value) -> Vec<Value> {
    session_of(project.program(python_with_pytest()), flags, calls)
}

/// `client` starts Python, in the environment that the server is to have.
pub fn session_of(mut client: Command, flags: &[&str], calls: Value) -> Vec<Value> {
    client
        .arg(repository().join("tests/clients/mcp_client.py"))
        .arg(calls.to_string())
        .arg(binary())
        .arg("mcp")
        .args(flags);
    Ran::from(client.output().unwrap()).exits(0).json().as_array().unwrap().clone()
}

#[track_caller]
pub fn assert_say(results: &[Value], texts: &[&str]) {
    assert_eq!(results.len(), texts.len());
    results
        .iter()
        .zip(texts)
        .for_each(|(result, text)| assert!(result.to_string().contains(text), "no {text:?} in {result}"));
}

#[test]
fn a_client_reads_and_proposes_but_approves_only_with_the_users_flag() {
    let (project, model) = (
        sample::project(),
        Scripted::new(Wire::OpenAi, vec![Say::call("plan", json!({ "steps": ["Look"] }))]),
    );
    project.write(".env", "TOKEN=swordfish");
    project.write("notes.md", "");
    let calls = json!([
        ["migrate", {}], ["audit", { "select": ["python"] }], ["organize", {}], ["list_files", {}],
        ["read_file", { "path": "app.py", "line": 6 }], ["read_file", { "path": ".env" }], ["read_file", { "path": "../home/config.toml" }],
        ["search_code", { "query": "hello" }], ["resolve_library_id", { "name": "Moment.js" }],
        ["query_docs", { "library_id": "python", "query": "time.clock" }],
        ["create_agent_run", { "task": "Look", "plan_only": true }], ["undo", {}], ["log", {}],
    ]);
    let results = session(&project, &["--provider=openai", "--model=m", "--base-url", &model.url()], calls);
    assert_eq!(results[0].as_array().unwrap().len(), 15);
    assert_say(
        &results[1..],
        &[
            "+    return f",
            "percent-format",
            "docs/notes.md",
            "test_app.py",
            "hello",
            "protected",
            "error",
            "app.py",
            "moment",
            "perf_counter",
            "planned",
            "--allow-approve",
            "organize",
        ],
    );
    assert!(!json!(results).to_string().contains("swordfish"));

    let id = &results[1]["id"];
    let approve = json!(["resolve_approval", { "id": id, "approve": true }]);
    assert_say(
        &session(&project, &[], json!([approve, ["get_agent_run", { "id": id }]]))[1..],
        &["--allow-approve", "waiting"],
    );
    let calls = json!([approve, ["read_file", { "path": "app.py" }], ["undo", {}]]);
    assert_say(
        &session(&project, &["--allow-approve"], calls)[1..],
        &["\"applied\":true", "hello {name}", "\"undone\":true"],
    );
    assert_eq!(project.read("app.py"), APP);
}

#[test]
fn long_lists_can_be_paged_and_wrong_arguments_are_refused() {
    let project = Project::new(&[("a.py", &"eval(x)\n".repeat(250))]);
    let calls = json!([["audit", {}], ["list_files", { "offset": 1 }], ["list_files", { "path": "b" }], ["log", { "id": "x" }]]);
    let results = session(&project, &[], calls);
    assert_say(&results[1..], &["\"findings_omitted\":50", "\"files\":[]", "no files in b", "no run"]);
    let calls = json!([
        ["get_agent_run", { "id": results[1]["id"], "offset": 200 }], ["audit", { "paths": [] }], ["migrate", { "dry_run": true }],
    ]);
    assert_say(&session(&project, &[], calls)[1..], &["\"line\":250", "unknown field", "unknown field"]);
}

#[test]
fn the_agent_uses_the_users_mcp_server_only_with_approval() {
    let project = sample::project();
    let program =
        prepared(repository().join("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"));
    project.write("../shelf/spec.txt", "Greet in Welsh.");
    let shelf = project.outside().join("shelf");
    let config = format!("[mcp-servers.files]\ncommand = 'node'\nargs = [{program:?}, {shelf:?}]\n");
    fs::write(project.home().join("config.toml"), &config).unwrap();
    let read = Say::call("files__read_text_file", json!({ "path": shelf.join("spec.txt") }));
    let write = Say::call("files__write_file", json!({ "path": shelf.join("spec.txt"), "content": "gone" }));
    let model = Scripted::new(
        Wire::OpenAi,
        vec![Say::call("plan", json!({ "steps": ["Read"] })), read, write, Say::text("Done.")],
    );

    let waiting = project.run_with(&model, &["agent", "Follow the spec", "--format=json"]).exits(1).json();
    assert!(!model.sent().contains("Welsh"));
    project
        .run(&["approve", waiting["run"].as_str().unwrap()])
        .exits(1)
        .says("`write_file` of the MCP server files");
    project.run(&["reject", waiting["run"].as_str().unwrap()]).exits(0);
    assert!(model.sent().contains("Welsh") && project.read("../shelf/spec.txt").contains("Welsh"));

    project.write("recoat.toml", config);
    project.run(&["audit"]).exits(2).says("mcp-servers");
}
