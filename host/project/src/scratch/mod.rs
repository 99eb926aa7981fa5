//! The copy of a project in which its tests run.

mod copy;
mod files;
mod show;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::fs::Dir;
use recoat_model::FileResult;
use recoat_temp::TempFolder;

use self::files::{Digest, Written};
use crate::error::{Doing, Error};
use crate::project::Project;

/// Removed on drop.
#[derive(Debug)]
pub struct Scratch {
    /// The temp folder. Everything goes through this handle, so that nothing the tests leave
    /// behind, even in place of the copy's own folder, can turn a write elsewhere.
    holder: TempFolder,
    /// The copy's folder inside the holder. The keys of the maps below start with it.
    name: PathBuf,
    path: PathBuf,
    original: Arc<Dir>,
    withheld: Vec<String>,
    /// Large folders of data, which are empty in the copy. A sandbox shows the originals there.
    shared: Vec<PathBuf>,
    /// The project as copied. A folder sorts before what it holds.
    copied: BTreeMap<PathBuf, Copied>,
    /// Every file that was ever put in the copy, as it was last left.
    written: HashMap<PathBuf, Written>,
    /// The copied bytes of files that results replaced, so that the user may edit the originals.
    replaced: HashMap<PathBuf, Vec<u8>>,
}

#[derive(Debug)]
enum Copied {
    Folder { mode: u32 },
    File { mode: u32, digest: Digest },
    Link { target: PathBuf },
}

impl Project {
    /// Copies what the tests may need. `allowed` names paths to copy that would be withheld.
    pub fn scratch(&self, allowed: &[String]) -> Result<Scratch, Error> {
        self.scratch_sharing(allowed, &|_| false)
    }

    /// The same, but it leaves empty the large folders in which `is_data` holds for every file.
    pub fn scratch_sharing(
        &self,
        allowed: &[String],
        is_data: &dyn Fn(&Path) -> bool,
    ) -> Result<Scratch, Error> {
        // The project may be private by way of a folder above it, which is not copied.
        let holder = TempFolder::new().doing("make a scratch folder in", std::env::temp_dir())?;

        // Tests may import the project by its folder's name.
        let name = PathBuf::from(self.root().file_name().unwrap_or("project".as_ref()));
        let mut scratch = Scratch {
            path: holder.path().join(&name),
            holder,
            name,
            original: Arc::clone(&self.dir),
            withheld: Vec::new(),
            shared: Vec::new(),
            copied: BTreeMap::new(),
            written: HashMap::new(),
            replaced: HashMap::new(),
        };
        copy::fill(&mut scratch, self, allowed, is_data)?;
        if scratch.shares_any(&self.pending) {
            scratch.unshare(self)?;
        }
        if !self.pending.is_empty() {
            scratch.adopt(&self.pending)?;
        }
        Ok(scratch)
    }
}

impl Scratch {
    /// The root of the copy, as a canonical path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn shared(&self) -> &[PathBuf] {
        &self.shared
    }

    /// Whether one of the results is in a shared folder, and so cannot be shown before [`Scratch::unshare`].
    pub fn shares_any(&self, results: &[FileResult]) -> bool {
        self.shared.iter().any(|folder| results.iter().any(|file| Path::new(&file.path).starts_with(folder)))
    }

    /// Copies the shared folders after all.
    pub fn unshare(&mut self, project: &Project) -> Result<(), Error> {
        copy::fill_shared(self, project)
    }

    /// The size of the files in the copy.
    pub fn bytes(&self) -> u64 {
        self.written.values().map(|file| file.stamp.size).sum()
    }

    /// Project paths that were not copied because they are protected, lead out of the project or
    /// cannot be read. Sorted.
    pub fn withheld(&self) -> &[String] {
        &self.withheld
    }
}
