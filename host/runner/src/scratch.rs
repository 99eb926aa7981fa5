//! The runner's private folder, which lasts as long as the runner.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Tests can plant links wherever they can write, so once they have run, the host writes only in `input`.
pub struct Scratch {
    root: PathBuf,
    pub home: PathBuf,
    pub temp: PathBuf,
    /// The driver and bytecode, kept between runs.
    pub cache: PathBuf,
    /// Read-only to the tests.
    pub input: PathBuf,
    /// Where the sandbox's root is put together.
    pub stage: PathBuf,
}

impl Scratch {
    pub fn new() -> io::Result<Scratch> {
        let private = Permissions::from_mode(0o700);
        let root = tempfile::Builder::new().prefix("recoat-").permissions(private).tempdir()?;
        let root = root.keep().canonicalize()?;
        let folders = ["home", "tmp", "cache", "input", "stage"].map(|name| root.join(name));
        let [home, temp, cache, input, stage] = folders.clone();
        let scratch = Scratch { root, home, temp, cache, input, stage };
        folders.iter().try_for_each(fs::create_dir)?;
        Ok(scratch)
    }

    /// Keeps what one run left behind from deciding the next.
    pub fn reset(&self) -> io::Result<()> {
        [&self.home, &self.temp].into_iter().try_for_each(|folder| {
            remove(folder);
            fs::create_dir_all(folder)
        })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.root);
    }
}

fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_err() {
        unlock(folder);
        _ = fs::remove_dir_all(folder);
    }
}

/// Tests of error handling like to leave folders that nobody may write.
fn unlock(folder: &Path) {
    if folder.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        _ = fs::set_permissions(folder, Permissions::from_mode(0o700));
        fs::read_dir(folder).into_iter().flatten().flatten().for_each(|entry| unlock(&entry.path()));
    }
}
