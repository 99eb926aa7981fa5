//! Starting, building and inspecting a plugin.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use recoat_tests::{Project, Ran, places, repository};
use serde_json::json;

/// Plugins in Rust share this, so that the SDK's dependencies are compiled once. Each needs its own name.
pub fn shared_target() -> PathBuf {
    repository().join("target/test-authoring")
}

fn build(project: &Project, arguments: &[&str]) -> Ran {
    let mut command = project.command(&[&["plugin", "build"], arguments].concat());
    command.env("CARGO_TARGET_DIR", shared_target()).output().unwrap().into()
}

#[track_caller]
fn edit(project: &Project, path: &str, old: &str, new: &str) {
    let text = project.read(path);
    assert!(text.contains(old), "{path} has no {old:?}");
    project.write(path, text.replace(old, new));
}

#[test]
fn a_new_plugin_builds_and_passes_inside_another_workspace() {
    let project = Project::new(&[("Cargo.toml", "[workspace]\nmembers = []\n")]);
    project.run(&["plugin", "new", "my-rules"]).exits(0).says("cd my-rules");
    assert!(project.read("my-rules/.gitignore").contains("/target"));
    project.run(&["plugin", "test", "my-rules"]).exits(2).says("run `recoat plugin build` first");
    build(&project, &["my-rules"]).exits(0).says("Built my-rules/dist/my-rules.wasm (1 rule, ");
    let tested = project.run(&["plugin", "test", "my-rules"]).exits(0).says("3 cases, 0 failed");
    assert_eq!(tested.stderr, "");
    project.run(&["plugin", "test", "my-rules/dist/my-rules.wasm"]).exits(0).says("3 cases, 0 failed");

    let path = project.root().join("my-rules/dist/my-rules.wasm");
    let component = fs::read(&path).unwrap();
    let text = String::from_utf8_lossy(&component);
    for local in [project.outside().to_str().unwrap(), repository().to_str().unwrap(), "/registry/src/"] {
        assert!(!text.contains(local), "the component holds {local}");
    }
    let about = project.run(&["plugin", "inspect", "my-rules", "--format", "json"]).exits(0).json();
    let hasher = "import hashlib, sys; print(hashlib.sha256(sys.stdin.buffer.read()).hexdigest())";
    let digest = Command::new("python3").args(["-c", hasher]).stdin(fs::File::open(path).unwrap()).output();
    assert_eq!(about["sha256"], Ran::from(digest.unwrap()).stdout.trim());
    assert_eq!((&about["size"], &about["manifest"]["name"]), (&json!(component.len()), &json!("my-rules")));
    assert!(about["imports"].as_array().unwrap().contains(&json!("recoat:plugin/host@1.0.0")));
}

#[test]
fn an_authors_mistakes_are_named() {
    let project = Project::new(&[]);
    project.run(&["plugin", "new", "flawed"]).exits(0);
    let (rule, snapshot) = ("flawed/src/debugger.rs", "flawed/fixtures/debugger/calls.snap");
    let (original, expected) = (project.read(rule), project.read(snapshot));

    edit(&project, rule, r#"triggers: &["set_trace"]"#, r#"triggers: &["pdb.set_trace"]"#);
    let check = "fn check(node: Node) -> Option<Finding> {";
    let panics = r#"project::log(node.text()); assert!(node.text() != "tracer.set_trace", "a tracer");"#;
    edit(&project, rule, check, &format!("{check} {panics}"));
    build(&project, &["flawed"]).exits(0);
    project
        .run(&["plugin", "test", "flawed", "--update"])
        .exits(1)
        .says("its triggers, or `local`, lose or change the finding at views.py:5")
        .says("it crashed: panicked at src/debugger.rs:")
        .says("a tracer")
        .says("log: calls.py: pdb.set_trace");
    assert_eq!(project.read(snapshot), expected, "a crash replaced the snapshot");

    let built = fs::read(project.root().join("flawed/dist/flawed.wasm")).unwrap();
    for (old, new, complaint) in [
        (r#"["attribute"]"#, r#"["atribute"]"#, "did you mean `attribute`?"),
        (r#""Use `breakpoint`""#, r#"concat!(env!("CARGO_MANIFEST_DIR"), "/x")"#, "embeds the path"),
        ("node.means", "node.meens", "no method named `meens`"),
    ] {
        project.write(rule, original.replace(old, new));
        build(&project, &["flawed"]).exits(2).says(complaint);
    }
    assert!(fs::read(project.root().join("flawed/dist/flawed.wasm")).unwrap() == built);
    project.run(&["plugin", "test", "flawed"]).says("src/debugger.rs changed after the last build");
}

#[test]
fn the_example_plugin_builds_passes_and_runs() {
    let project = Project::new(&[("app.py", "import requests\n\nrequests.get('/')\n")]);
    // A copy, so that the checkout stays clean.
    let example = repository().join("examples/plugins/timeouts");
    let folder = project.outside().join("timeouts");
    fs::create_dir(&folder).unwrap();
    let parts = ["src", "fixtures"].map(|part| example.join(part));
    assert!(Command::new("cp").arg("-R").args(parts).arg(&folder).status().unwrap().success());
    let manifest = fs::read_to_string(example.join("Cargo.toml")).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest.replace("../../..", repository().to_str().unwrap()))
        .unwrap();

    build(&project, &["../timeouts"]).exits(0);
    project.run(&["plugin", "test", "../timeouts"]).exits(0).says("2 cases, 0 failed");
    project
        .run(&["plugin", "inspect", "../timeouts"])
        .exits(0)
        .says("seconds = 30")
        .says("timeouts/requests");
    let audit = project.run(&["audit", "--plugins=../timeouts", "--select=timeouts", "--format=json"]);
    assert_eq!(places(&audit.exits(1).json()["findings"]), ["timeouts/requests app.py:3"]);
}

#[test]
fn new_refuses_a_bad_name_and_an_existing_folder() {
    let project = Project::new(&[("mine/notes.txt", "kept")]);
    for name in ["", "Team", "a_b", "../up", "a/b", "2to3", "a-", "all", "security"] {
        project.run(&["plugin", "new", name]).exits(2).says("cannot name a plugin");
    }
    project.run(&["plugin", "new", "mine"]).exits(2).says("mine already exists");
    project.run(&["plugin", "new", "team", "--lang", "cobol"]).exits(2).says("possible values: rust");
    assert_eq!(fs::read_dir(project.root()).unwrap().count(), 1);
    assert_eq!(fs::read_dir(project.root().join("mine")).unwrap().count(), 1);
}

#[test]
fn build_says_what_is_missing_and_updates_the_sdk() {
    let project = Project::new(&[]);
    build(&project, &[]).exits(2).says("recoat plugin new NAME");
    project.run(&["plugin", "new", "team"]).exits(0);
    let without_rust = |flags: &[&str]| -> Ran {
        let mut command = project.command(&["plugin", "build", "team"]);
        command.args(flags).env_remove("RECOAT_WASM_TOOLCHAIN").env("PATH", project.outside());
        command.output().unwrap().into()
    };
    let (file, warning) = ("team/recoat-sdk/src/lib.rs", "--update-sdk overwrites it");
    let current = project.read(file);
    project.write(file, "// an older SDK\n");
    without_rust(&[]).exits(2).says(warning).says("rustup target add wasm32-unknown-unknown");
    assert_eq!(project.read(file), "// an older SDK\n");
    without_rust(&["--update-sdk"]).exits(2);
    assert_eq!(project.read(file), current);
    assert!(!without_rust(&[]).stderr.contains(warning));
}

#[test]
fn inspect_refuses_what_is_no_plugin() {
    let project = Project::new(&[("notes.wasm", "text")]);
    project.run(&["plugin", "inspect", "notes.wasm"]).exits(2).says("it is not a WebAssembly file");
    project.run(&["plugin", "inspect", "absent.wasm"]).exits(2).says("absent.wasm");
}

#[test]
fn tree_shows_kinds_fields_and_what_names_mean() {
    let project = Project::new(&[("a.py", "\u{feff}import os.path as p\r\né = 1\r\nlen(p.join(é, q))\r\n")]);
    let shown = project.run(&["plugin", "tree", "a.py", "--line", "3"]).exits(0);
    let shown = shown
        .says("function: identifier \"len\"  -> builtin")
        .says("object: identifier \"p\"  -> import os.path")
        .says("identifier \"é\"  -> local (assignment, line 2)")
        .says("identifier \"q\"  -> unknown");
    assert!(!shown.stdout.contains("import_statement"));

    let tree = project.run(&["plugin", "tree", "a.py", "--format", "json"]).exits(0).json();
    let nodes = tree["nodes"].as_array().unwrap();
    let name = nodes.iter().find(|node| node["text"] == "q").unwrap();
    assert_eq!([&name["line"], &name["column"], &name["end_column"]], [3, 15, 16]);
    assert_eq!(nodes[name["parent"].as_u64().unwrap() as usize]["kind"], "argument_list");
    assert_eq!(tree["dialect"], "python3");

    project.run(&["plugin", "tree", "a.py", "--from", "python2"]).exits(0).says("read as python2");
    project.run(&["plugin", "tree", "a.py", "--line", "4"]).exits(2).says("has 3 lines");
    project.run(&["plugin", "tree", "b.py"]).exits(2).says("cannot find b.py");
    project.write("broken.py", "x = ('\x1b[2J'\ndef\n");
    assert!(!project.run(&["plugin", "tree", "broken.py"]).exits(0).says("ERROR").stdout.contains('\x1b'));
}
