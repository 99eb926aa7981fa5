//! What enters an index, and how it follows the files.

use std::fs;

use recoat_tests::Project;

use super::{SHOP, found, json, offline};

fn indexed() -> Project {
    let project = Project::new(&SHOP);
    offline(&project, &["index"]).exits(0).says("Only keywords can be searched");
    project
}

/// All that the indexes' files hold.
fn stored(project: &Project) -> String {
    let files = fs::read_dir(project.home().join("indexes")).unwrap();
    let bytes: Vec<u8> = files.flat_map(|file| fs::read(file.unwrap().path()).unwrap()).collect();
    String::from_utf8_lossy(&bytes).into()
}

#[test]
fn keywords_work_with_no_model_and_say_so() {
    let project = indexed();
    for query in ["add item", "add_item", "addItem", "adding items"] {
        assert_eq!(found(&project, &[query, "--limit", "1"]), ["shop/cart.py:1-2"], "{query}");
    }
    assert_eq!(found(&project, &["how is it installed"]), ["README.md:3-5"]);
    assert_eq!(json(&project, &["search", "password"])["mode"], "keyword");
    offline(&project, &["search", "password"])
        .exits(0)
        .says("shop/login.js:1-4")
        .says("Only keywords were searched");
    offline(&project, &["search", "password", "--mode", "vector"]).exits(2).says("cannot search by vector");
}

#[test]
fn any_query_is_only_text() {
    let project = indexed();
    for query in [
        "\"password",
        "text: password",
        "NEAR(password x",
        "-password*",
        "password AND",
        "'; DROP TABLE chunks; -- password",
    ] {
        assert_eq!(found(&project, &["--", query]), ["shop/login.js:1-4"], "{query}");
    }
    assert!(found(&project, &["^ ( \" *"]).is_empty());
    offline(&project, &["search", " "]).exits(2).says("the query is empty");
}

#[test]
fn a_search_can_be_narrowed_to_a_folder() {
    let project = indexed();
    project.write("shop2/cart.py", "price = 1\n");
    json(&project, &["index"]);
    assert_eq!(found(&project, &["price", "--path", "shop"]), ["shop/cart.py:5-7"]);
    assert_eq!(found(&project, &["price", "--path", "shop2/cart.py"]), ["shop2/cart.py:1-1"]);
}

#[test]
fn a_second_run_takes_only_what_changed() {
    let project = indexed();
    let changes = || {
        let report = json(&project, &["index"]);
        ["added", "changed", "removed"].map(|key| report[key].as_u64().unwrap())
    };
    assert_eq!(changes(), [0, 0, 0]);
    project.write("README.md", "# Shop\n\nA market.\n");
    project.write("notes.txt", "a market\n");
    fs::remove_file(project.root().join("shop/login.js")).unwrap();
    assert_eq!(changes(), [1, 1, 1]);
    assert_eq!(found(&project, &["password setup market"]).len(), 2);
}

#[test]
fn a_result_cites_the_file_as_it_is_now() {
    let project = indexed();
    project.write("shop/cart.py", format!("import os\n\n\n{}", SHOP[0].1));
    assert_eq!(found(&project, &["goods"]), ["shop/cart.py:8-10"]);
    fs::remove_file(project.root().join("shop/login.js")).unwrap();
    project.write("recoat.toml", "protect = ['README.md']\n");
    assert!(found(&project, &["password setup"]).is_empty());
}

#[test]
fn protected_and_ignored_files_never_enter() {
    let hidden = [".env", "keys/id_rsa", "ignored.txt", "private/a.py", "vendor/a.py", "node_modules/a/a.js"];
    let project = Project::new(&hidden.map(|path| (path, "hunter2\n")));
    project.write(".gitignore", "ignored.txt\n");
    project.write("recoat.toml", "protect = ['private/']\nexclude = ['vendor/']\n");
    fs::write(project.outside().join("outside.txt"), "hunter2\n").unwrap();
    std::os::unix::fs::symlink("../outside.txt", project.root().join("link.txt")).unwrap();
    project.write("open.txt", "visible\n");
    json(&project, &["index"]);
    for path in hidden.into_iter().chain(["vendor"]) {
        offline(&project, &["index", path, "--rebuild"]).exits(2).says("protected, ignored or excluded");
    }
    assert!(stored(&project).contains("visible") && !stored(&project).contains("hunter2"));
}

#[test]
fn a_file_that_is_left_out_later_leaves_no_trace() {
    for (file, rule) in [
        (".gitignore", "private/\n"),
        ("recoat.toml", "exclude = ['private/']\n"),
        ("recoat.toml", "protect = ['private/']\n"),
    ] {
        for (scope, next) in [(".", ["search", "xyzzyq"]), ("private", ["index", "shop"])] {
            let project = Project::new(&SHOP);
            project.write("private/a.txt", "xyzzyq\n");
            json(&project, &["index", scope]);
            assert!(stored(&project).contains("yzzyq"));
            project.write(file, rule);
            assert!(!json(&project, &next).to_string().contains("a.txt"), "{rule} {next:?}");
            assert!(!stored(&project).contains("yzzyq"), "{rule} {next:?}");
        }
    }
}

#[test]
fn naming_a_folder_does_not_remove_the_rest() {
    let project = indexed();
    offline(&project, &["index", "--remove", "shop"]).exits(2).says("only a part");
    offline(&project, &["index", "--remove", "shpo"]).exits(2).says("neither a path nor");
    json(&project, &["index", "shop", "--rebuild"]);
    json(&project, &["index", "--remove", "shop"]);
    offline(&project, &["index", "--list"]).exits(0).says("no index yet");
}

#[test]
fn several_rebuilds_at_once_take_turns() {
    let project = Project::new(&SHOP);
    let start = || project.command(&["index", "--rebuild", "--no-embed"]).spawn().unwrap();
    for mut child in [start(), start(), start(), start()] {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(found(&project, &["password"]), ["shop/login.js:1-4"]);
}

#[test]
fn lines_count_alike_however_a_file_was_saved() {
    let project = Project::new(&[]);
    project.write("crlf.py", format!("\u{feff}{}", SHOP[0].1.replace('\n', "\r\n")));
    project.write("latin.py", b"# coding: latin-1\n\n\n\ndef goods():\n    '\xe9'\n    pass");
    project.write("broken.py", b"goods = '\xe9'\n");
    offline(&project, &["index"]).exits(0).says("skipped: broken.py");
    let mut places = found(&project, &["goods"]);
    places.sort();
    assert_eq!(places, ["crlf.py:5-7", "latin.py:5-7"]);
}

#[test]
fn a_missing_or_damaged_index_names_its_remedy() {
    offline(&Project::new(&SHOP), &["search", "cart"]).exits(2).says("run `recoat index .`");
    let project = indexed();
    for file in fs::read_dir(project.home().join("indexes")).unwrap() {
        fs::write(file.unwrap().path(), "damaged, and long enough to be read as a header").unwrap();
    }
    offline(&project, &["search", "cart"]).exits(2).says("recoat index --rebuild");
    json(&project, &["index", "--rebuild"]);
    assert_eq!(found(&project, &["password"]), ["shop/login.js:1-4"]);
}
