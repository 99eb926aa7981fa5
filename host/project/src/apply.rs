//! Writes results into the project: all of them, or none.

use std::io::{self, Write};
use std::os::unix::fs::fchown;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use cap_std::fs::{Dir, MetadataExt, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt};
use recoat_model::FileResult;

use crate::error::{Doing, Error};
use crate::project::{Project, check_results, folders_above, mode_of};

impl Project {
    /// Refuses everything if any file differs from its `before`. A failure part-way is rolled back.
    pub fn apply(&self, files: &[FileResult]) -> Result<(), Error> {
        check_results(files)?;
        let files: Vec<&FileResult> = files.iter().filter(|file| file.before != file.after).collect();
        for file in &files {
            self.check_writable(&file.path)?;
        }
        self.check_unchanged(&files)?;

        let mut staging = Staging { dir: &self.dir, temporary: Vec::new(), folders: Vec::new() };
        let staged = files.iter().map(|file| staging.stage(file).doing("write", &file.path));
        let staged = staged.collect::<Result<Vec<_>, _>>()?;
        // Staging waits for the disk, which is long enough for an editor to save.
        self.check_unchanged(&files)?;
        staging.commit(&staged)
    }

    fn check_unchanged(&self, files: &[&FileResult]) -> Result<(), Error> {
        let mut paths = Vec::new();
        for file in files {
            let unchanged = match (&file.before, self.exists(&file.path)) {
                (Some(before), true) => match self.read(&file.path) {
                    Err(Error::TooLarge { .. }) => false,
                    now => now? == *before,
                },
                (None, false) => true,
                _ => false,
            };
            if !unchanged {
                paths.push(file.path.clone());
            }
        }
        if paths.is_empty() { Ok(()) } else { Err(Error::Changed { paths }) }
    }
}

/// One path, with what it will hold and what it held waiting beside it under temporary names.
struct Staged<'a> {
    path: &'a str,
    new: Option<PathBuf>,
    old: Option<PathBuf>,
}

impl Staged<'_> {
    fn commit(&self, dir: &Dir) -> io::Result<()> {
        self.replace_with(dir, self.new.as_deref())
    }

    fn undo(&self, dir: &Dir) -> io::Result<()> {
        self.replace_with(dir, self.old.as_deref())
    }

    fn replace_with(&self, dir: &Dir, source: Option<&Path>) -> io::Result<()> {
        match source {
            Some(source) => dir.rename(source, dir, self.path),
            None => dir.remove_file(self.path),
        }
    }
}

/// Owns the temporary files and new folders, and removes those left unused.
struct Staging<'a> {
    dir: &'a Dir,
    temporary: Vec<PathBuf>,
    folders: Vec<String>,
}

impl Staging<'_> {
    fn stage<'f>(&mut self, file: &'f FileResult) -> io::Result<Staged<'f>> {
        let path = file.path.as_str();
        for folder in folders_above(path) {
            if !self.dir.is_dir(folder) {
                self.dir.create_dir(folder)?;
                self.folders.push(folder.to_owned());
            }
        }
        let like = file.moved_from.as_deref().unwrap_or(path);
        let new = file.after.as_ref().map(|bytes| self.write_beside(path, bytes, like)).transpose()?;
        let old = file.before.as_ref().map(|bytes| self.back_up(path, bytes)).transpose()?;
        Ok(Staged { path, new, old })
    }

    /// A hard link brings back the very same file, times and all, but not every file system has them.
    fn back_up(&mut self, path: &str, bytes: &[u8]) -> io::Result<PathBuf> {
        let name = temporary_name(path);
        if self.dir.hard_link(path, self.dir, &name).is_err() {
            return self.write_beside(path, bytes, path);
        }
        self.temporary.push(name.clone());
        Ok(name)
    }

    /// Writes a temporary file with the mode and owner of `like`, if that exists.
    fn write_beside(&mut self, path: &str, bytes: &[u8], like: &str) -> io::Result<PathBuf> {
        let like = self.dir.symlink_metadata(like).ok().filter(|found| found.is_file());
        let name = temporary_name(path);
        let mode = if like.is_some() { 0o600 } else { 0o666 };
        let mut file =
            self.dir.open_with(&name, OpenOptions::new().write(true).create_new(true).mode(mode))?;
        self.temporary.push(name.clone());
        file.write_all(bytes)?;
        if let Some(like) = like {
            // Only root may give a file away. Anyone else becomes its owner, as with any editor.
            let _ = fchown(&file, Some(like.uid()), Some(like.gid()));
            file.set_permissions(Permissions::from_mode(mode_of(&like)))?;
        }
        file.sync_all()?;
        Ok(name)
    }

    fn commit(&mut self, staged: &[Staged]) -> Result<(), Error> {
        for (done, step) in staged.iter().enumerate() {
            if let Err(cause) = step.commit(self.dir).doing("write", step.path) {
                return Err(self.roll_back(&staged[..done], cause));
            }
        }
        Ok(())
    }

    fn roll_back(&mut self, done: &[Staged], cause: Error) -> Error {
        let mut paths = Vec::new();
        for step in done.iter().rev().filter(|step| step.undo(self.dir).is_err()) {
            // The backup may now be the only copy, so it stays.
            self.temporary.retain(|name| Some(name) != step.old.as_ref());
            paths.push(match &step.old {
                Some(old) => format!("{} (saved as {})", step.path, old.display()),
                None => step.path.to_owned(),
            });
        }
        if paths.is_empty() { cause } else { Error::PartlyApplied { cause: Box::new(cause), paths } }
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // Both fail harmlessly for what was used: the name is gone, or the folder is not empty.
        for name in &self.temporary {
            let _ = self.dir.remove_file(name);
        }
        for folder in self.folders.iter().rev() {
            let _ = self.dir.remove_dir(folder);
        }
    }
}

/// In the same folder as `path`, because a rename is atomic only within one file system.
fn temporary_name(path: &str) -> PathBuf {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    let number = NEXT.fetch_add(1, Ordering::Relaxed);
    Path::new(path).with_file_name(format!(".recoat-{}-{number}.tmp", std::process::id()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_rename_undoes_the_earlier_ones() {
        let root = tempfile::tempdir().unwrap();
        let dir = &Dir::open_ambient_dir(root.path(), cap_std::ambient_authority()).unwrap();
        let (old, new) = (Some("old"), Some("new"));
        let steps =
            [("edited", old, new), ("deleted", old, None), ("a/created", None, new), ("last", old, new)];
        let files = steps.map(|(path, before, after)| {
            before.inspect(|bytes| dir.write(path, bytes).unwrap());
            FileResult {
                path: path.into(),
                before: before.map(Vec::from),
                after: after.map(Vec::from),
                moved_from: None,
            }
        });

        let mut staging = Staging { dir, temporary: Vec::new(), folders: Vec::new() };
        let staged = files.each_ref().map(|file| staging.stage(file).unwrap());
        dir.remove_file(staged[3].new.as_ref().unwrap()).unwrap();
        assert!(staging.commit(&staged).unwrap_err().to_string().starts_with("cannot write last:"));
        drop(staging);

        assert_eq!(dir.entries().unwrap().count(), 3);
        for path in ["edited", "deleted", "last"] {
            assert_eq!(dir.read(path).unwrap(), b"old");
        }
    }
}
