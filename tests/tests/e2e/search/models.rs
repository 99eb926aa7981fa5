//! Vectors, from the real local models and from an endpoint.

use std::fs;
use std::process::Stdio;
use std::sync::mpsc;

use recoat_tests::server::{Answer, Asked, Server};
use recoat_tests::{Project, Ran, repository};
use serde_json::{Value, json};

use super::{SHOP, found, json, offline};

#[test]
fn the_real_models_find_code_that_shares_no_word_with_the_question() {
    let (project, models) = (Project::new(&SHOP), repository().join("target/test-models"));
    fs::create_dir_all(&models).unwrap();
    std::os::unix::fs::symlink(&models, project.home().join("cache/models")).unwrap();
    let report = project.run(&["index", "--format", "json"]).exits(0).json();
    assert_eq!(report["embedded"], 4, "this test downloads a model once: {}", report["notes"]);

    let question = "authenticate somebody signing on";
    assert!(found(&project, &[question, "--mode", "keyword"]).is_empty());
    assert_eq!(found(&project, &[question])[0], "shop/login.js:1-4");
    assert_eq!(found(&project, &[question, "--path", "README.md"]), ["README.md:3-5"]);
    let reranked =
        project.run(&["search", "how is a user checked", "--rerank", "--format", "json"]).exits(0).json();
    assert_eq!(
        (&reranked["mode"], &reranked["results"][0]["path"]),
        (&"reranked".into(), &"shop/login.js".into())
    );

    project.write("shop/cart.py", format!("import os\n\n\n{}", SHOP[0].1));
    assert_eq!(json(&project, &["index"])["newly_embedded"], 1);
    let folder = models.join("sentence-transformers--all-MiniLM-L6-v2");
    assert_eq!(
        json(&project, &["index", "--embedding-model", folder.to_str().unwrap()])["newly_embedded"],
        5
    );
    assert_eq!(json(&project, &["index"])["newly_embedded"], 0);
    offline(&project, &["index", "--embedding-model", "./shop"]).exits(2).says("has no config.json");
    assert_eq!(json(&project, &["search", question])["mode"], "fused");
}

/// Puts a text on one axis if it is about passwords or secrets, and gives the vectors last to first.
fn embeddings(asked: &Asked) -> Answer {
    let body: Value = serde_json::from_slice(&asked.body).unwrap();
    let entry = |(index, text): (usize, &Value)| {
        let is_secret = ["password", "secret"].iter().any(|word| text.to_string().contains(word));
        json!({ "index": index, "embedding": if is_secret { [1, 0, 0] } else { [0, 1, 0] } })
    };
    let data: Vec<Value> = body["input"].as_array().unwrap().iter().enumerate().map(entry).rev().collect();
    Answer::new(200, json!({ "data": data }).to_string())
}

fn index<'a>(url: &'a str, model: &'a str) -> [&'a str; 5] {
    ["index", "--embedding-url", url, "--embedding-model", model]
}

#[test]
fn an_endpoint_takes_the_place_of_the_local_model() {
    let (project, server) = (Project::new(&SHOP), Server::http(embeddings));
    let url = format!("{}/v1", server.url);
    Ran::from(project.command(&index(&url, "one")).env("RECOAT_EMBEDDING_KEY", "k3y").output().unwrap())
        .exits(0);
    let first = &server.asked()[0];
    assert_eq!((&*first.path, first.header("authorization")), ("/v1/embeddings", Some("Bearer k3y")));
    assert_eq!(found(&project, &["secret"])[0], "shop/login.js:1-4");
    assert_eq!(json(&project, &index(&url, "two"))["newly_embedded"], 4);
    drop(server);
    offline(&project, &["search", "cart"]).exits(0).says("shop/cart.py").says("Only keywords were searched");
}

#[test]
fn a_bad_answer_is_named_and_shows_no_key() {
    for (status, body, reason) in [
        (401, r#"{"error": {"message": "k3y is wrong"}}"#, "[key] is wrong"),
        (200, "<html>", "no list of embeddings"),
        (200, r#"{"data": [{"embedding": [1]}, {"embedding": [1, 2]}]}"#, "vectors of one width"),
    ] {
        let (project, server) = (Project::new(&SHOP), Server::http(move |_| Answer::new(status, body)));
        let ran =
            project.command(&index(&server.url, "m")).env("RECOAT_EMBEDDING_KEY", "k3y").output().unwrap();
        assert!(!Ran::from(ran).exits(2).says(reason).stderr.contains("k3y"));
        assert_eq!(found(&project, &["password"]), ["shop/login.js:1-4"]);
    }
}

#[test]
fn a_project_cannot_name_a_model() {
    let (project, server) = (Project::new(&SHOP), Server::http(embeddings));
    project
        .write("recoat.toml", format!("[search]\nembedding-model = 'm'\nembedding-url = '{}'\n", server.url));
    offline(&project, &["index"]).exits(2).says("a project cannot name a model");
    assert!(server.asked().is_empty());
}

#[test]
fn keywords_work_while_it_embeds_and_a_killed_run_resumes() {
    let project = Project::new(&SHOP);
    project.write("many.py", (0..100).map(|number| format!("def f{number}(): pass\n")).collect::<String>());
    let ((arrived, has_arrived), (release, released), mut requests) = (mpsc::channel(), mpsc::channel(), 0);
    let server = Server::http(move |asked| {
        requests += 1;
        // The first asks for the width, and the second for a batch.
        if requests == 3 {
            arrived.send(()).unwrap();
            released.recv().unwrap()
        }
        embeddings(asked)
    });
    let mut first = project.command(&index(&server.url, "m")).stderr(Stdio::null()).spawn().unwrap();
    has_arrived.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
    offline(&project, &["search", "password"])
        .exits(0)
        .says("shop/login.js")
        .says("64 of 104 chunks have vectors");
    first.kill().unwrap();
    first.wait().unwrap();
    release.send(()).unwrap();

    let report = json(&project, &["index"]);
    assert_eq!((&report["newly_embedded"], &report["embedded"]), (&40.into(), &104.into()));
    assert_eq!(found(&project, &["secret"])[0], "shop/login.js:1-4");
}
