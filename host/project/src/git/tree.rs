//! Lays results over a commit's tree, leaving out whatever the user has not committed.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::path::Path;

use git2::{AttrCheckFlags, AttrValue, Index, IndexEntry, IndexTime, MergeFileInput, Oid, Tree};
use recoat_model::FileResult;

use super::Git;
use crate::error::{Doing, Error};
use crate::project::check_results;

const PLAIN: u32 = 0o100_644;
const EXECUTABLE: u32 = 0o100_755;

/// A file as a tree or the index holds it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stored {
    pub id: Oid,
    pub mode: u32,
}

impl Stored {
    pub fn in_tree(tree: &Tree, path: &Path) -> Option<Self> {
        tree.get_path(path).ok().map(|entry| Self { id: entry.id(), mode: entry.filemode() as u32 })
    }
}

/// Puts a file into an index, or takes it out. With no times, git compares contents when it next looks.
pub(super) fn set(index: &mut Index, path: &Path, file: Option<Stored>) -> Result<(), git2::Error> {
    let Some(Stored { id, mode }) = file else { return index.remove_path(path) };
    let (ctime, mtime) = (IndexTime::new(0, 0), IndexTime::new(0, 0));
    let path = path.as_os_str().as_encoded_bytes().to_vec();
    let (dev, ino, uid, gid, file_size, flags, flags_extended) = Default::default();
    index.add(&IndexEntry {
        ctime,
        mtime,
        dev,
        ino,
        mode,
        uid,
        gid,
        file_size,
        id,
        flags,
        flags_extended,
        path,
    })
}

pub(super) struct Overlay<'a> {
    git: &'a Git,
    base: Tree<'a>,
    /// The same, since a search of the tree reads a large folder anew each time.
    files: Index,
    pub untracked: BTreeSet<String>,
    pub dirty: BTreeSet<String>,
}

impl<'a> Overlay<'a> {
    pub fn new(git: &'a Git, base: Tree<'a>) -> Result<Self, Error> {
        let mut files = Index::new()?;
        files.read_tree(&base)?;
        Ok(Self { git, base, files, untracked: BTreeSet::new(), dirty: BTreeSet::new() })
    }

    pub fn tree_with(&mut self, results: &[FileResult]) -> Result<Tree<'a>, Error> {
        check_results(results)?;
        let mut index = Index::new()?;
        index.read_tree(&self.base)?;
        let by_path = HashMap::from_iter(results.iter().map(|result| (result.path.as_str(), result)));
        for result in results.iter().filter(|result| result.before != result.after) {
            let path = self.git.path(&result.path);
            match &result.after {
                None if self.committed(&result.path).is_some() => set(&mut index, &path, None)?,
                None => {}
                Some(after) => match self.store(result, after, &by_path)? {
                    Some(file) => set(&mut index, &path, Some(file))?,
                    None => drop(self.untracked.insert(result.path.clone())),
                },
            }
        }
        let repository = &self.git.repository;
        Ok(repository.find_tree(index.write_tree_to(repository)?)?)
    }

    fn committed(&self, path: &str) -> Option<Stored> {
        self.files.get_path(&self.git.path(path), 0).map(|entry| Stored { id: entry.id, mode: entry.mode })
    }

    fn is_committed_folder(&self, path: &str) -> bool {
        self.files.find_prefix(self.git.path(path).join("")).is_ok()
    }

    /// What to commit for one result, or `None` if it is a file that git does not track.
    fn store(
        &mut self,
        result: &FileResult,
        after: &[u8],
        all: &HashMap<&str, &FileResult>,
    ) -> Result<Option<Stored>, Error> {
        let path = result.path.as_str();
        let source = result.moved_from.as_deref().unwrap_or(path);
        let before = all.get(source).and_then(|other| other.before.as_deref());
        let was_deleted =
            result.before.is_none() && (self.committed(path).is_some() || self.is_committed_folder(path));
        if was_deleted {
            return Err(entangled(path));
        }
        if self.is_in_submodule(path) {
            return Ok(None);
        }
        let Some(before) = before else {
            if self.git.repository.is_path_ignored(self.git.path(path))? {
                return Ok(None);
            }
            self.check_unfiltered(path)?;
            return Ok(Some(Stored { id: self.cleaned(path, after)?, mode: PLAIN }));
        };
        let Some(old) = self.committed(source) else { return Ok(None) };
        if ![PLAIN, EXECUTABLE].contains(&old.mode) {
            return Err(entangled(source));
        }
        let repository = &self.git.repository;
        let committed = repository.find_blob(old.id)?;
        if before == after && self.filter(source)? == self.filter(path)? {
            let is_clean = committed.content() == before || self.filter(path)?.is_some();
            if !is_clean && self.cleaned(source, before)? != old.id {
                self.dirty.insert(path.to_owned());
            }
            return Ok(Some(old));
        }
        self.check_unfiltered(source)?;
        self.check_unfiltered(path)?;
        // A file that was committed with its CRLFs keeps them, whatever autocrlf says now.
        if committed.content() == before && before.contains(&b'\r') {
            return Ok(Some(Stored { id: repository.blob(after)?, ..old }));
        }
        let (before, after) = (self.cleaned(source, before)?, self.cleaned(path, after)?);
        if before == old.id {
            return Ok(Some(Stored { id: after, ..old }));
        }
        let id = self.merged([before, old.id, after])?.ok_or_else(|| entangled(source))?;
        self.dirty.insert(path.to_owned());
        Ok(Some(Stored { id, ..old }))
    }

    /// Carries the change from the first blob to the third over to the second, if it fits there.
    fn merged(&self, ids: [Oid; 3]) -> Result<Option<Oid>, Error> {
        let repository = &self.git.repository;
        let blobs = ids.iter().map(|id| repository.find_blob(*id)).collect::<Result<Vec<_>, _>>()?;
        if blobs.iter().any(|blob| blob.is_binary()) {
            return Ok(None);
        }
        let mut inputs = [(); 3].map(|()| MergeFileInput::new());
        for (input, blob) in inputs.iter_mut().zip(&blobs) {
            input.content(blob.content());
        }
        let merge = git2::merge_file(&inputs[0], &inputs[1], &inputs[2], None)?;
        Ok(merge.is_automergeable().then(|| repository.blob(merge.content())).transpose()?)
    }

    /// Stores a file as `git add` would, with its line ends converted.
    fn cleaned(&self, path: &str, bytes: &[u8]) -> Result<Oid, Error> {
        let mut writer = self.git.repository.blob_writer(Some(&self.git.path(path)))?;
        writer.write_all(bytes).doing("commit", path)?;
        Ok(writer.commit()?)
    }

    fn is_in_submodule(&self, path: &str) -> bool {
        let path = self.git.path(path);
        let mut above = path.ancestors().skip(1).filter(|folder| folder.file_name().is_some());
        above.any(|folder| self.files.get_path(folder, 0).is_some())
    }

    /// The conversion that git would make and libgit2 cannot, such as that of LFS or git-crypt.
    fn filter(&self, path: &str) -> Result<Option<String>, Error> {
        for name in ["filter", "working-tree-encoding"] {
            let value =
                self.git.repository.get_attr(&self.git.path(path), name, AttrCheckFlags::default())?;
            if let AttrValue::String(value) = AttrValue::from_string(value) {
                return Ok(Some(format!("{name}={value}")));
            }
        }
        Ok(None)
    }

    fn check_unfiltered(&self, path: &str) -> Result<(), Error> {
        let Some(filter) = self.filter(path)? else { return Ok(()) };
        Err(Error::Git(format!(
            "nothing was committed, because {path} has the attribute `{filter}`, which only git itself can \
             follow; apply the change, and commit it yourself"
        )))
    }
}

fn entangled(path: &str) -> Error {
    Error::Git(format!(
        "nothing was committed, because the change to {path} cannot be parted from your uncommitted edits \
         there; commit or stash them, and run the command again"
    ))
}
