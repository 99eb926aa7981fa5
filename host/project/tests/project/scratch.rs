//! What the scratch copy holds, and how it recovers from tests.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;
use std::time::{Duration, SystemTime};

use recoat_project::{Error, Project};

use crate::tree::{Tree, chmod, create, edit, moved, snapshot, strings};

fn modified(path: impl AsRef<Path>) -> SystemTime {
    fs::metadata(path).unwrap().modified().unwrap()
}

fn set_modified(path: impl AsRef<Path>, time: SystemTime) {
    File::open(path).unwrap().set_modified(time).unwrap();
}

#[test]
fn the_copy_has_what_tests_need_and_no_secrets() {
    let copied = [".aws/config", "a.py", "build/ext.so", "tests/data/old.pyc", "tests/tls.key"];
    let withheld = [".aws/credentials", ".env", "deploy.pem", "tests/.env", "vendor"];
    let left_out =
        [".git/HEAD", "a.pyc", "tests/b.pyc", "__pycache__/a.pyc", "v/pyvenv.cfg", "node_modules/m"];
    let tree = Tree::new(&[&copied[..], &withheld, &left_out].concat());
    tree.write(".gitignore", "build");
    tree.fifo("pipe");
    chmod(tree.root.join("a.py"), 0o751);
    set_modified(tree.root.join("a.py"), SystemTime::UNIX_EPOCH + Duration::from_secs(1000));

    let project = Project::open(&tree.root, &strings(&["vendor"])).unwrap();
    let scratch = project.scratch(&strings(&[".aws/config"])).unwrap();
    let mut copy = snapshot(scratch.path());
    copy.retain(|path, (_, bytes)| bytes == path.as_bytes());
    assert_eq!(Vec::from_iter(copy.keys()), copied);
    assert_eq!(scratch.withheld(), withheld);
    assert!(scratch.path().ends_with("shop"));
    assert_eq!(copy["a.py"].0, 0o751);
    assert_eq!(modified(scratch.path().join("a.py")), modified(tree.root.join("a.py")));
}

#[test]
fn symlinks_point_into_the_copy_or_are_withheld() {
    let tree = Tree::new(&["src/a.py"]);
    tree.link("relative", "src/a.py");
    tree.link("src/absolute", tree.root.join("src/a.py"));
    tree.link("roundabout", "../shop/src/a.py");
    tree.link("src/unbuilt", tree.root.join("built"));
    tree.link("out", "../outside");
    tree.link("out-dangling", "missing/../../outside/new");
    tree.link("opened", "../outside/file");
    let scratch = tree.open().scratch(&strings(&["opened"])).unwrap();
    let real = |link: &str| scratch.path().join(link).canonicalize().unwrap();
    for link in ["relative", "src/absolute", "roundabout"] {
        assert_eq!(real(link), scratch.path().join("src/a.py"));
    }
    fs::write(scratch.path().join("built"), "").unwrap();
    assert_eq!(real("src/unbuilt"), scratch.path().join("built"));
    assert_eq!(fs::read(real("opened")).unwrap(), b"../outside/file");
    assert_eq!(scratch.withheld(), ["out", "out-dangling"]);
}

#[test]
fn show_undoes_whatever_the_tests_did() {
    let tree = Tree::new(&["a", "b", "c", "d", "e", "f", "pkg/file", "deep/x/y", "fixed/z"]);
    tree.link("link", "a");
    chmod(tree.root.join("fixed"), 0o555);
    let outside = tree.root.join("../outside");
    let mut scratch = tree.open().scratch(&[]).unwrap();
    chmod(tree.root.join("fixed"), 0o755);
    let copy = scratch.path().to_owned();
    let (clean, world) = (snapshot(&copy), snapshot(&outside));
    let at = |path: &str| copy.join(path);

    fs::write(at("a"), "A").unwrap();
    fs::remove_file(at("b")).unwrap();
    chmod(at("c"), 0);
    for (path, target) in [("d", outside.join("file")), ("link", "c".into())] {
        fs::remove_file(at(path)).unwrap();
        symlink(target, at(path)).unwrap();
    }
    fs::remove_file(at("e")).unwrap();
    fs::create_dir_all(at("e/junk/more")).unwrap();
    chmod(at("e/junk"), 0);
    fs::remove_file(at("f")).unwrap();
    fs::hard_link(outside.join("file"), at("f")).unwrap();
    fs::remove_dir_all(at("pkg")).unwrap();
    symlink(&outside, at("pkg")).unwrap();
    fs::write(at("deep/x/log"), "").unwrap();
    chmod(at("deep"), 0);
    scratch.show(&[]).unwrap();
    assert_eq!(snapshot(&copy), clean);

    fs::rename(&copy, copy.with_file_name("elsewhere")).unwrap();
    symlink(&outside, &copy).unwrap();
    scratch.show(&[edit("fixed/z", "Z")]).unwrap();
    scratch.show(&[]).unwrap();
    assert_eq!(snapshot(&copy), clean);
    assert_eq!(snapshot(&outside), world);

    drop(scratch);
    assert!(!copy.parent().unwrap().exists());
}

#[test]
fn each_show_replaces_the_last_and_touches_nothing_else() {
    let tree = Tree::new(&["a.py", "b.py", "run.py"]);
    chmod(tree.root.join("run.py"), 0o755);
    let mut scratch = tree.open().scratch(&[]).unwrap();
    let copy = scratch.path().to_owned();
    fs::create_dir(copy.join("__pycache__")).unwrap();
    fs::write(copy.join("__pycache__/b.pyc"), "").unwrap();
    let clean = snapshot(&copy);
    let identity =
        |path: &str| fs::metadata(copy.join(path)).map(|m| (m.ino(), m.modified().unwrap())).unwrap();
    let untouched = identity("b.py");

    let [from, to] = moved("run.py", "bin/new/run.py", "moved");
    let results = [edit("a.py", "edited"), from, to];
    scratch.show(&results).unwrap();
    let shown = snapshot(&copy);
    assert_eq!(shown["a.py"].1, b"edited");
    assert_eq!(shown["bin/new/run.py"], (0o755, b"moved".to_vec()));
    assert!(!shown.contains_key("run.py"));

    let edited = identity("a.py");
    scratch.show(&results).unwrap();
    assert_eq!(identity("a.py"), edited);
    scratch.show(&[]).unwrap();
    assert_eq!(snapshot(&copy), clean);
    assert_eq!(identity("b.py"), untouched);
    assert!(scratch.show(&[create("../escape", "")]).is_err());
    assert!(scratch.show(&[create("a.py/x", "")]).is_err());
}

#[test]
fn every_rewrite_is_a_second_later_than_any_before() {
    let tree = Tree::new(&["a.py"]);
    let mut scratch = tree.open().scratch(&[]).unwrap();
    let file = scratch.path().join("a.py");
    for round in 0..6 {
        if round == 3 {
            set_modified(&file, SystemTime::now() + Duration::from_secs(500));
        }
        let last = modified(&file);
        if round == 4 {
            fs::remove_file(&file).unwrap();
        }
        scratch.show(&[edit("a.py", &round.to_string())]).unwrap();
        assert!(modified(&file) >= last + Duration::from_secs(1), "round {round}");
    }
}

#[test]
fn the_users_edits_meanwhile_never_reach_the_copy() {
    let tree = Tree::new(&["a.py", "data"]);
    let mut scratch = tree.open().scratch(&[]).unwrap();
    let clean = snapshot(scratch.path());
    tree.write("a.py", "the user's edit");
    tree.write("data", "the user's edit");
    scratch.show(&[edit("a.py", "fixed")]).unwrap();
    scratch.show(&[]).unwrap();
    assert_eq!(snapshot(scratch.path()), clean);

    fs::write(scratch.path().join("data"), "the test's edit").unwrap();
    for _ in 0..2 {
        assert!(
            matches!(scratch.show(&[]), Err(Error::OriginalChanged { path }) if path == Path::new("data"))
        );
    }
}

#[test]
fn a_shared_folder_is_copied_once_a_result_lies_in_it() {
    let tree = Tree::new(&["a.py", "data/pages/a.html", "small/b.txt"]);
    File::create(tree.root.join("data/large.bin")).unwrap().set_len(64 << 20).unwrap();
    let project = recoat_project::Project::open(&tree.root, &[]).unwrap();
    let mut scratch = project.scratch_sharing(&[], &|path| !path.ends_with("a.py")).unwrap();
    assert_eq!(scratch.shared(), [Path::new("data")]);
    assert!(!scratch.path().join("data/pages").exists() && scratch.path().join("small/b.txt").exists());

    let (path, after) = ("data/pages/new.html".into(), Some(b"new".to_vec()));
    let results = [recoat_model::FileResult { path, before: None, after, moved_from: None }];
    assert!(scratch.shares_any(&results));
    scratch.unshare(&project).unwrap();
    scratch.show(&results).unwrap();
    assert!(scratch.shared().is_empty());
    assert!(["a.html", "new.html"].iter().all(|name| scratch.path().join("data/pages").join(name).exists()));
}
