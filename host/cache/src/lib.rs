//! Keeps values between runs. Only the build of Recoat that wrote a file reads it, so no format needs a version.
//!
//! A file is only ever replaced whole, so two runs cannot damage it. One that is damaged or cannot be written
//! costs nothing but time.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A file that no run has written for this long is removed.
const LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);

#[derive(Clone)]
pub struct CacheFolder {
    path: PathBuf,
    /// The program's length and the time of its last change.
    build: (u64, SystemTime),
    swept: Arc<Once>,
}

/// The place of one value.
pub struct Slot {
    folder: CacheFolder,
    file: PathBuf,
}

impl CacheFolder {
    /// `None` if this build of Recoat cannot be told from another.
    pub fn open(path: PathBuf) -> Option<Self> {
        let program = fs::metadata(env::current_exe().ok()?).ok()?;
        Some(Self { path, build: (program.len(), program.modified().ok()?), swept: Arc::new(Once::new()) })
    }

    pub fn slot(&self, key: &impl Serialize) -> Option<Slot> {
        let name = blake3::hash(&postcard::to_stdvec(&(self.build, key)).ok()?).to_hex();
        Some(Slot { folder: self.clone(), file: self.path.join(&name[..32]) })
    }
}

impl Slot {
    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = fs::read(&self.file).ok()?;
        let (body, _) =
            bytes.split_last_chunk::<32>().filter(|(body, checksum)| blake3::hash(body) == **checksum)?;
        postcard::from_bytes(body).ok()
    }

    pub fn store(&self, value: &impl Serialize) {
        let CacheFolder { path, swept, .. } = &self.folder;
        swept.call_once(|| remove_stale(path));
        let write = || {
            let bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
            fs::create_dir_all(path)?;
            let mut partial = tempfile::NamedTempFile::new_in(path)?;
            partial.write_all(&bytes)?;
            partial.write_all(blake3::hash(&bytes).as_bytes())?;
            partial.persist(&self.file).map_err(io::Error::from)
        };
        let _ = write();
    }
}

fn remove_stale(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let written = entry.metadata().and_then(|metadata| metadata.modified());
        if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
