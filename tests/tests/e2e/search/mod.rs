//! `index`, `search`, `docs` and `eval`.

mod guides;
mod indexing;
mod models;
mod repositories;

use recoat_tests::{Project, Ran, places};
use serde_json::Value;

const SHOP: [(&str, &str); 3] = [
    (
        "shop/cart.py",
        "def addItem(cart, item):\n    cart.append(item)\n\n\ndef total_price(cart):\n    \"\"\"Sums what the goods cost.\"\"\"\n    return sum(cart)\n",
    ),
    (
        "shop/login.js",
        "/** Checks a user's password. */\nexport function verify(hash, given) {\n  return digest(given) === hash;\n}\n",
    ),
    ("README.md", "# Shop\n\n## Installing\n\nRun the setup script.\n"),
];

/// Runs a command that cannot download a model.
fn offline(project: &Project, arguments: &[&str]) -> Ran {
    project.command(arguments).env("HF_HUB_OFFLINE", "1").output().unwrap().into()
}

fn json(project: &Project, arguments: &[&str]) -> Value {
    offline(project, &[&arguments[..1], &["--format", "json"], &arguments[1..]].concat()).exits(0).json()
}

/// Each result of a search, as `path:line-end_line`.
fn found(project: &Project, arguments: &[&str]) -> Vec<String> {
    let place = |it: &Value| format!("{}:{}-{}", it["path"].as_str().unwrap(), it["line"], it["end_line"]);
    json(project, &[&["search"], arguments].concat())["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(place)
        .collect()
}

#[test]
fn eval_scores_the_rank_of_the_first_answer() {
    let project = Project::new(&SHOP);
    let questions = project.outside().join("questions.jsonl");
    let line = |question: &str, line: u32| {
        format!(r#"{{"question": "{question}", "answers": [{{"path": "shop/cart.py", "line": {line}}}]}}"#)
            + "\r\n"
    };
    let all =
        [line("total price", 6), line("total price of a cart", 2), line("password", 1), line("add item", 1)];
    std::fs::write(&questions, format!("\u{feff}{}\n", all.concat())).unwrap();
    let file = questions.to_str().unwrap();
    let score = &json(&project, &["eval", file, "--mode", "keyword"])["search"][0];
    assert_eq!((&score["recall_at_5"], &score["mrr"]), (&0.75.into(), &0.625.into()));
    assert_eq!(score["missed"], serde_json::json!(["password"]));

    offline(&project, &["eval", file, "--mode", "fused"]).exits(2).says("--mode keyword");
    std::fs::write(&questions, all[0].clone() + "{\"question\": 1}\n").unwrap();
    offline(&project, &["eval", file]).exits(2).says("line 2");
}

#[test]
fn a_finding_without_a_fix_points_to_a_section_that_docs_shows() {
    let project =
        Project::new(&[("a.py", "import pickle\npickle.loads(data)\nclass A(object):\n    pass\n")]);
    let report = offline(&project, &["audit", "--format", "json"]).exits(1).json();
    assert_eq!(places(&report["findings"]), ["security/deserialization a.py:2", "python/object-base a.py:3"]);
    assert!(report["findings"][1]["guide"].is_null());
    let [library, section] =
        ["library", "section"].map(|key| report["findings"][0]["guide"][key].as_str().unwrap());
    offline(&project, &["audit"]).exits(1).says(&format!("recoat docs {library} "));
    let text = json(&project, &["docs", library, section])["sections"][0]["text"].clone();
    assert!(
        text.as_str().unwrap().starts_with(&format!("## {section}")) && text.to_string().contains("pickle")
    );
}
