//! Results reach the project whole or not at all.

use recoat_project::Error;

use crate::tree::{Tree, chmod, create, edit, moved, snapshot};

#[test]
fn edits_and_moves_keep_modes_and_leave_nothing_behind() {
    let tree = Tree::new(&["a.py", "run.py"]);
    chmod(tree.root.join("a.py"), 0o440);
    chmod(tree.root.join("run.py"), 0o750);
    let [from, to] = moved("run.py", "bin/run.py", "moved");
    tree.open().apply(&[from, edit("a.py", "edited"), to, create("new.py", "new")]).unwrap();
    let after = snapshot(&tree.root);
    assert_eq!(Vec::from_iter(after.keys()), ["a.py", "bin", "bin/run.py", "new.py"]);
    assert_eq!(after["a.py"], (0o440, b"edited".to_vec()));
    assert_eq!(after["bin/run.py"], (0o750, b"moved".to_vec()));
}

#[test]
fn any_file_that_changed_stops_everything() {
    let tree = Tree::new(&["a.py", "b.py", "taken.py"]);
    tree.write("b.py", "the user's edit");
    let before = snapshot(&tree.root);
    let results = [edit("a.py", "x"), edit("b.py", "x"), edit("gone.py", "x"), create("taken.py", "x")];
    let Err(Error::Changed { paths }) = tree.open().apply(&results) else { panic!("it was not refused") };
    assert_eq!(paths, ["b.py", "gone.py", "taken.py"]);
    assert!(matches!(
        tree.open().apply(&[edit("a.py", "x"), create(".env", "x")]),
        Err(Error::Protected { .. })
    ));
    assert!(matches!(
        tree.open().apply(&[edit("a.py", "x"), edit("a.py", "y")]),
        Err(Error::Duplicate { .. })
    ));
    assert_eq!(snapshot(&tree.root), before);
}

#[test]
fn a_failure_after_staging_leaves_nothing_behind() {
    let tree = Tree::new(&["a.py", "b.py"]);
    let before = snapshot(&tree.root);
    let [from, to] = moved("b.py", "new/b.py", "x");
    // `new` cannot be both a folder and a file, which shows only once the folder is made.
    let error = tree.open().apply(&[edit("a.py", "x"), from, to, create("new", "x")]).unwrap_err();
    assert!(matches!(error, Error::Changed { .. }), "{error}");
    assert_eq!(snapshot(&tree.root), before);
}
