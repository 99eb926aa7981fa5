//! What the rows of a change table do to a project.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use recoat_tests::{Project, Ran, places, python_with_pytest, repository};

fn fixture(name: &str) -> PathBuf {
    repository().join("tests/fixtures/tables").join(name)
}

/// The Python files in a folder and in its package `shop`, by their paths from there.
fn sources(folder: &Path) -> BTreeMap<String, String> {
    let entries = ["", "shop"].iter().flat_map(|inner| fs::read_dir(folder.join(inner))).flatten();
    let paths =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("py".as_ref()));
    let name = |path: &Path| path.strip_prefix(folder).unwrap().to_str().unwrap().to_owned();
    paths.map(|path| (name(&path), fs::read_to_string(path).unwrap())).collect()
}

/// The project `before`, with an environment that has the library of one version under the number of another.
fn shop(library: &str, version: &str) -> Project {
    let project = Project::new(&[]);
    sources(&fixture("acme/before")).iter().for_each(|(path, text)| project.write(path, text));
    let venv = project.program(python_with_pytest()).args(["-m", "venv", "--without-pip", ".venv"]).output();
    Ran::from(venv.unwrap()).exits(0);
    let python = fs::read_dir(project.root().join(".venv/lib")).unwrap().next().unwrap().unwrap().file_name();
    let site = format!(".venv/lib/{}/site-packages", python.display());
    for (path, text) in sources(&fixture("acme").join(library)) {
        project.write(&format!("{site}/acme/{path}"), text);
    }
    let metadata = format!("Metadata-Version: 2.1\nName: acme\nVersion: {version}\n");
    project.write(&format!("{site}/acme-{version}.dist-info/METADATA"), metadata);
    project
}

fn run(project: &Project, arguments: &[&str]) -> Ran {
    let table = fixture("acme/acme.toml");
    project.run(&[arguments, &["--select=acme", "--plugins", table.to_str().unwrap()]].concat())
}

fn passes_its_tests(project: &Project) {
    let python = project.root().join(".venv/bin/python");
    Ran::from(project.program(python).args(["-m", "unittest"]).output().unwrap()).exits(0);
}

#[test]
fn a_table_follows_aliases_subclasses_and_overrides_and_spares_a_namesake() {
    let project = shop("2.0", "2.0");
    run(&project, &["migrate", "--apply"]).exits(0);
    let mut expected = sources(&fixture("acme/before"));
    expected.extend(sources(&fixture("acme/after")));
    assert_eq!(sources(&project.root()), expected);
    passes_its_tests(&project);
}

#[test]
fn a_row_covers_a_name_that_the_package_also_offered_elsewhere() {
    let project = shop("2.0", "2.0");
    project.write("short.py", "import acme\n\nlink = acme.connect('orders', timeout_s=5)\n");
    run(&project, &["migrate", "--apply", "short.py", "--no-tests"]).exits(0);
    assert_eq!(
        project.read("short.py"),
        "import acme.store\n\nlink = acme.store.open('orders', timeout=5)\n"
    );
}

/// This version still calls `fetch_all` itself, so to rename the override would lose a test.
#[test]
fn an_override_that_must_stay_keeps_its_callers() {
    let project = shop("1.4", "1.4");
    let found = run(&project, &["audit", "--format=json"]).json();
    assert!(places(&found["findings"]).iter().all(|place| place.contains("fetch-all")), "{found}");
    assert!(!places(&found["findings"]).is_empty());
    run(&project, &["migrate", "--apply"]).exits(0);
    assert_eq!(sources(&project.root()), sources(&fixture("acme/before")));
    passes_its_tests(&project);
}

#[test]
fn a_version_before_the_change_has_no_findings() {
    let found = run(&shop("1.4", "1.3"), &["audit", "--format=json"]).exits(0).json();
    assert_eq!(places(&found["findings"]), [""; 0]);
}

#[test]
fn a_table_of_the_first_schema_still_loads() {
    let table = repository().join("tests/compat/2/table.toml");
    let project = Project::new(&[("app.py", "import acme\n\nacme.glue(words)\n")]);
    project
        .run(&["migrate", "--no-tests", "--allow-untested", "--apply", "--plugins", table.to_str().unwrap()])
        .exits(0);
    assert_eq!(project.read("app.py"), "\"\".join(words)\n");
}

#[test]
fn every_kind_of_row_matches_its_snapshots() {
    for language in ["python", "javascript"] {
        let folder = fixture(language);
        Project::new(&[]).run(&["plugin", "test", folder.to_str().unwrap()]).exits(0).says(", 0 failed");
    }
}
