//! A project on disk for one test, with a folder around it that stands for the rest of the world.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use recoat_model::FileResult;
use recoat_project::Project;
use tempfile::TempDir;

pub struct Tree {
    pub root: PathBuf,
    _around: TempDir,
}

impl Tree {
    /// Each file holds its own path. `../outside/file` exists too.
    pub fn new(files: &[&str]) -> Tree {
        let around = tempfile::tempdir().unwrap();
        let tree = Tree { root: around.path().canonicalize().unwrap().join("shop"), _around: around };
        fs::create_dir(&tree.root).unwrap();
        for path in files.iter().chain(&["../outside/file"]) {
            tree.write(path, path);
        }
        tree
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) {
        symlink(target, self.root.join(path)).unwrap();
    }

    pub fn fifo(&self, path: &str) {
        assert!(Command::new("mkfifo").arg(self.root.join(path)).status().unwrap().success());
    }

    pub fn open(&self) -> Project {
        Project::open(&self.root, &[]).unwrap()
    }
}

pub fn chmod(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// The mode and the bytes or link target of everything under a folder.
pub fn snapshot(root: &Path) -> BTreeMap<String, (u32, Vec<u8>)> {
    let mut all = BTreeMap::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let found = path.symlink_metadata().unwrap();
            let bytes = if found.is_dir() {
                folders.push(path.clone());
                b"folder".to_vec()
            } else if found.is_symlink() {
                format!("-> {}", path.read_link().unwrap().display()).into_bytes()
            } else {
                fs::read(&path).unwrap()
            };
            let name = path.strip_prefix(root).unwrap().to_string_lossy().into_owned();
            all.insert(name, (found.permissions().mode() & 0o777, bytes));
        }
    }
    all
}

pub fn result(path: &str, before: Option<&[u8]>, after: Option<&[u8]>) -> FileResult {
    let (before, after) = (before.map(<[u8]>::to_vec), after.map(<[u8]>::to_vec));
    FileResult { path: path.into(), before, after, moved_from: None }
}

/// An edit of a file that still holds its own path.
pub fn edit(path: &str, after: &str) -> FileResult {
    result(path, Some(path.as_bytes()), Some(after.as_bytes()))
}

pub fn create(path: &str, after: &str) -> FileResult {
    result(path, None, Some(after.as_bytes()))
}

/// A move of a file that still holds its own path.
pub fn moved(from: &str, to: &str, after: &str) -> [FileResult; 2] {
    [
        result(from, Some(from.as_bytes()), None),
        FileResult { moved_from: Some(from.into()), ..create(to, after) },
    ]
}

pub fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|item| item.to_string()).collect()
}
