//! `recoat docs`, and where guides come from.

use std::fs;

use recoat_tests::server::{Answer, Server};
use recoat_tests::{Project, repository, test_plugin};
use serde_json::Value;

use super::{json, offline};

fn texts(answer: &Value) -> Vec<&str> {
    answer["sections"].as_array().unwrap().iter().map(|it| it["text"].as_str().unwrap()).collect()
}

#[test]
fn a_library_may_be_spelled_loosely() {
    let project = Project::new(&[]);
    for (spelled, library) in [
        ("Moment.js", "moment"),
        ("datefns", "moment"),
        ("react rotuer", "react-router"),
        ("Python 2.7", "python2"),
        ("py3", "python3"),
    ] {
        assert_eq!(json(&project, &["docs", spelled, "change"])["library"], library, "{spelled}");
    }
    offline(&project, &["docs", "python", "print"]).exits(0).says("There is also one to python2");
    offline(&project, &["docs", "celery", "tasks"]).exits(2).says("no guide to `celery`; there are ");
}

#[test]
fn an_answer_keeps_to_its_limits() {
    let (project, ask) = (Project::new(&[]), ["docs", "react-router", "what replaces useHistory in a route"]);
    let answer = json(&project, &ask);
    assert_eq!(texts(&answer).len(), 3);
    assert!(texts(&answer)[0].contains("useNavigate") && texts(&answer).concat().chars().count() <= 4000);
    assert!(!texts(&answer).concat().contains("<!--"));
    let short = json(&project, &[&ask[..], &["--max-chars", "50"]].concat());
    assert_eq!(
        (texts(&short).concat().chars().count(), &short["sections"][0]["truncated"]),
        (50, &true.into())
    );
}

#[test]
fn guides_come_from_folders_urls_and_plugins() {
    let files = [
        ("recoat.toml", "[search]\nguides = ['guides']\n"),
        ("guides/inhouse.md", "# Logging\r\n\r\nUse the journal.\r\n"),
    ];
    let project = Project::new(&files);
    let first = |arguments: &[&str]| texts(&json(&project, &[&["docs"], arguments].concat()))[0].to_owned();
    assert_eq!(first(&["in-house", "journal"]), "# Logging\n\nUse the journal.");

    let page = "<nav>Menu</nav><h1>Widgets</h1><h2>Knobs</h2><p>Knobs are dials now.</p>";
    let server = Server::http(move |_| Answer::new(200, page).header("Content-Type", "text/html"));
    json(&project, &["docs", "widgets", "--add", &server.url]);
    drop(server);
    assert_eq!(first(&["widget", "dial"]), "## Knobs\n\nKnobs are dials now.");
    json(&project, &["docs", "widgets", "--add", "guides"]);
    assert!(first(&["widgets", "journal"]).starts_with("# Logging"));
    json(&project, &["docs", "widgets", "--remove"]);
    offline(&project, &["docs", "widgets", "dial"]).exits(2);
    offline(&project, &["docs", "../up", "--add", "guides"]).exits(2).says("cannot name a guide");

    assert!(
        first(&["contract", "banned", "--plugins", &test_plugin("contract")]).starts_with("## Banned words")
    );
    project.write("recoat.toml", "[search]\nguides = ['..']\n");
    offline(&project, &["docs", "moment", "format"]).exits(2).says("outside the project");
}

#[test]
fn the_guides_name_only_rules_that_exist() {
    let rules = json(&Project::new(&[]), &["rules"]);
    let ids: Vec<&str> =
        rules["rules"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap()).collect();
    let files = fs::read_dir(repository().join("knowledge")).unwrap();
    let text: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let lists = text.lines().filter_map(|line| line.strip_prefix("<!-- rules:")?.strip_suffix("-->"));
    let named: Vec<&str> =
        lists.flat_map(|list| list.split(',')).map(str::trim).filter(|id| !id.is_empty()).collect();
    let unknown: Vec<_> = named.iter().filter(|id| !ids.contains(id)).collect();
    assert!(!named.is_empty() && unknown.is_empty(), "{unknown:?}");
}

#[test]
fn an_empty_guide_does_not_replace_the_last() {
    let project = Project::new(&[("full.md", "# Knobs\n\nTurn them.\n"), ("empty.md", "\n")]);
    json(&project, &["docs", "widgets", "--add", "full.md"]);
    offline(&project, &["docs", "widgets", "--add", "empty.md"]).exits(2).says("no text in empty.md");
    offline(&project, &["docs", "widgets", "knobs"]).exits(0).says("Turn them.");
}

#[test]
fn plain_questions_have_their_own_sections() {
    let project = Project::new(&[]);
    for (library, question, heading) in [
        ("moment", "how do I add days to a date", "## Adding"),
        ("moment", "how do I compare two dates", "## Comparing"),
        ("moment", "how do I parse a string", "## Parsing"),
        ("python2", "how do I print", "## print"),
    ] {
        assert!(texts(&json(&project, &["docs", library, question]))[0].starts_with(heading), "{question}");
    }
}
