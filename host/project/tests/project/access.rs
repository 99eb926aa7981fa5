//! Which paths may be read and written.

use std::fs::File;

use recoat_project::{Error, Globs, MAX_FILE_BYTES, Project, find_root};

use crate::tree::{Tree, strings};

#[test]
fn no_path_reads_outside_the_project() {
    let tree = Tree::new(&["a.py"]);
    tree.link("out", "../outside");
    tree.link("absolute", tree.root.join("../outside/file"));
    tree.link("inside", tree.root.join("a.py"));
    let project = tree.open();
    assert_eq!(project.read("inside").unwrap(), b"a.py");
    for path in ["out/file", "absolute"] {
        assert!(matches!(project.read(path), Err(Error::LeavesProject { .. })), "{path}");
    }
    for path in ["../outside/file", tree.root.join("a.py").to_str().unwrap(), "", "./a.py"] {
        assert!(matches!(project.read(path), Err(Error::NotNormal { .. })), "{path}");
    }
    assert!(project.exists("a.py") && !project.exists("out/file") && !project.exists("../outside"));
    assert!(project.read("missing.py").unwrap_err().is_not_found());
}

#[test]
fn secrets_fifos_and_huge_files_are_not_read() {
    let tree = Tree::new(&[".env", ".git/config"]);
    tree.link("settings.py", ".env");
    tree.link("history", ".git");
    tree.fifo("pipe.py");
    File::create(tree.root.join("huge.py")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    let project = tree.open();
    for path in [".env", "settings.py", "history/config"] {
        assert!(matches!(project.read(path), Err(Error::Protected { .. })), "{path}");
    }
    assert_eq!(project.read("pipe.py").unwrap_err().to_string(), "pipe.py is not a regular file");
    assert!(matches!(project.read("huge.py"), Err(Error::TooLarge { .. })));
}

#[test]
fn secrets_are_protected_and_source_files_are_not() {
    let tree = Tree::new(&[]);
    let project = Project::open(&tree.root, &strings(&["vendor/", "*.lic", "./gen/**"])).unwrap();
    let secrets = [".GIT/x", "a/.env.local", "tls/a.pem", "id_rsa.pub", ".aws/config", "credentials.json"];
    for path in secrets.into_iter().chain(["vendor/a/b.py", "a/b.lic", "gen/a.py"]) {
        assert!(project.is_protected(path), "{path}");
    }
    for path in
        ["", "credentials.py", "keys.py", "secrets/a.py", "id_rsa_loader.py", ".gitignore", "a/gen/b.py"]
    {
        assert!(!project.is_protected(path), "{path}");
    }
}

#[test]
fn only_plain_unprotected_paths_are_writable() {
    let tree = Tree::new(&["src/a.py"]);
    tree.link("alias", "src");
    tree.link("b.py", "src/a.py");
    let project = tree.open();
    for path in ["src/a.py", "new/deep/b.py"] {
        project.check_writable(path).unwrap();
    }
    for path in [
        "../x",
        "/x",
        "a//b",
        ".git/hooks/x",
        "recoat.toml",
        "recoat.lock",
        "alias/a.py",
        "b.py",
        "src",
        "src/a.py/x",
    ] {
        assert!(project.check_writable(path).is_err(), "{path}");
    }
}

#[test]
fn a_users_path_becomes_a_project_path() {
    let tree = Tree::new(&["setup.py", "src/a.py"]);
    let project = tree.open();
    assert_eq!(find_root(&tree.root.join("src/a.py")).unwrap(), tree.root);
    assert_eq!(project.relative(&tree.root.join("src/../src/a.py")).unwrap(), "src/a.py");
    assert_eq!(project.relative(&tree.root).unwrap(), "");
    assert!(matches!(project.relative(&tree.root.join("../outside")), Err(Error::Outside { .. })));
}

#[test]
fn one_star_stays_within_a_folder() {
    let globs = Globs::new(&strings(&["*.toml", "src/**/*.py"])).unwrap();
    assert!(globs.matches("a.toml") && globs.matches("src/a.py") && globs.matches("src/a/b.py"));
    assert!(!globs.matches("a/b.toml") && !Globs::default().matches("a"));
    assert!(Globs::new(&strings(&["a["])).unwrap_err().to_string().contains("`a[`"));
}
