//! `recoat plugin test`: the built-in rules pass it, and faulty ones do not.

use recoat_tests::{Project, repository};

fn passes(plugin: &str) {
    let folder = repository().join("plugins").join(plugin);
    Project::new(&[]).run(&["plugin", "test", folder.to_str().unwrap()]).exits(0).says(", 0 failed");
}

#[test]
fn dependencies() {
    passes("dependencies");
}

#[test]
fn python() {
    passes("python");
}

#[test]
fn python2() {
    passes("python2");
}

#[test]
fn libraries() {
    let all =
        ["django", "flask", "marshmallow", "numpy", "pandas", "pydantic", "scipy", "sqlalchemy", "yaml"];
    all.into_iter().for_each(passes);
}

#[test]
fn react_router() {
    passes("react-router");
}

#[test]
fn security() {
    passes("security");
}

/// A rule file whose one rule rewrites `old(...)`, beside some fixtures.
fn rewriting(fix: &str, cases: &[(&str, &str)]) -> Project {
    let rule = format!(
        "id: old\nlanguage: python\nmessage: It is old\nrule:\n  pattern: old($$$A)\nfix: {fix}\nmetadata:\n  recoat:\n    once: false\n"
    );
    let project = Project::new(&[("team.yml", &rule)]);
    cases.iter().for_each(|(path, text)| project.write(&format!("fixtures/old/{path}"), text));
    project
}

#[test]
fn snapshots_are_written_and_compared() {
    let cases = [
        ("one.py", "def f(fixture: int = 0):\n    old(1)\n"),
        ("many/a.py", "old(2)\n"),
        ("many/b/c.py", "old(3)\n"),
    ];
    let project = rewriting("new($$$A)", &cases);
    project.run(&["plugin", "test"]).exits(1).says("it has no snapshot");
    project.run(&["plugin", "test", "team.yml", "--update"]).exits(0);
    let snapshot = project.read("fixtures/old/many.snap");
    assert!(snapshot.ends_with("=== a.py becomes\nnew(2)\n\n=== b/c.py becomes\nnew(3)\n"), "{snapshot}");

    project.write("fixtures/old/many.snap", snapshot.replace('\n', "\r\n"));
    project.run(&["plugin", "test", ".", "old"]).exits(0).says("2 cases, 0 failed");
    project.write("fixtures/old/many/a.py", "old(4)\n");
    project.run(&["plugin", "test"]).exits(1).says("FAILED old/many").says("+new(4)").says("1 failed");
    project.run(&["plugin", "test", ".", "odl"]).exits(2).says("did you mean `old`?");
    project.write("fixtures/old/many.py", "old(5)\n");
    project.run(&["plugin", "test", "--update"]).exits(1).says("share a snapshot with many.py");
}

#[test]
fn no_snapshot_excuses_a_faulty_fix() {
    for (fix, fault) in [("new(", "syntax error"), ("new()", "comment"), ("old(1, $$$A)", "do not settle")] {
        let project = rewriting(fix, &[("case.py", "old(\n    2,  # why\n    3\n)\n")]);
        project.run(&["plugin", "test", "--update"]).exits(1).says(fault);
    }
}

#[test]
fn a_rule_that_nothing_tests_fails() {
    rewriting("new()", &[]).run(&["plugin", "test"]).exits(1).says("nothing tests it");
}
