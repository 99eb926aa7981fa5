//! Which files a walk lists.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use crate::tree::{Tree, strings};

fn python_files(tree: &Tree, under: &[&str], exclude: &[&str]) -> Vec<String> {
    let mut files = tree.open().walk(&strings(under), &strings(exclude)).unwrap().files;
    files.retain(|path| path.ends_with(".py"));
    files
}

#[test]
fn gitignore_files_nest_and_need_no_git() {
    let tree =
        Tree::new(&["a_gen.py", "build/b.py", "src/c_gen.py", "src/d.py", "src/e/d.py", "z.py", ".h/i.py"]);
    tree.write(".gitignore", "build/\r\n*_gen.py\r\n");
    tree.write("src/.gitignore", "!c_gen.py\n/d.py\n");
    tree.write("../.gitignore", "*");
    assert_eq!(python_files(&tree, &[], &[]), [".h/i.py", "src/c_gen.py", "src/e/d.py", "z.py"]);
    assert_eq!(python_files(&tree, &[""], &["e/", "./z.py"]), [".h/i.py", "src/c_gen.py"]);
}

#[test]
fn a_named_path_is_walked_even_if_ignored() {
    let tree = Tree::new(&["build/a.py", "out/b.py", "src/c.py", "src/d_gen.py", "e_gen.py"]);
    tree.write(".gitignore", "build/\nout/*\n*_gen.py\n");
    let named = ["build", "out", "src", "src/c.py", "e_gen.py"];
    assert_eq!(python_files(&tree, &named, &["build"]), ["build/a.py", "e_gen.py", "out/b.py", "src/c.py"]);
    assert!(tree.open().walk(&strings(&["missing"]), &[]).unwrap_err().is_not_found());
}

#[test]
fn environments_are_known_by_their_contents() {
    let tree = Tree::new(&[
        "a/pyvenv.cfg",
        "b/conda-meta/history",
        "c/bin/activate",
        "lib/site-packages/x.py",
        "node_modules/x.py",
        ".tox/x.py",
        ".git/x.py",
        ".env",
        "venv/__init__.py",
        "env/settings.py",
    ]);
    assert_eq!(tree.open().walk(&[], &[]).unwrap().files, ["env/settings.py", "venv/__init__.py"]);
}

#[test]
fn what_cannot_be_read_is_reported() {
    let tree = Tree::new(&["src/a.py"]);
    tree.link("alias", "src");
    tree.link("src/loop", "..");
    tree.link("absolute.py", tree.root.join("src/a.py"));
    tree.link("dangling.py", "nowhere");
    tree.link("out", "../outside");
    tree.fifo("pipe.py");
    fs::write(tree.root.join(OsStr::from_bytes(b"caf\xe9.py")), "").unwrap();
    let walk = tree.open().walk(&[], &[]).unwrap();
    assert_eq!(walk.files, ["src/a.py"]);
    let skipped: Vec<_> = walk.skipped.iter().map(|skip| format!("{}: {}", skip.path, skip.reason)).collect();
    let expected = [
        "caf\u{fffd}.py: its name is not UTF-8",
        "dangling.py: a symlink that leads nowhere",
        "out: a symlink that leads out of the project",
        "pipe.py: not a regular file",
    ];
    assert_eq!(skipped, expected);
}
