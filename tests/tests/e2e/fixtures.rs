//! The built-in rules against their fixtures and the examples in their docs.

use recoat_tests::{Project, repository};

fn passes(plugin: &str) {
    let folder = repository().join("plugins").join(plugin);
    Project::new(&[]).run(&["plugin", "test", folder.to_str().unwrap()]).exits(0).says(", 0 failed");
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
fn security() {
    passes("security");
}
