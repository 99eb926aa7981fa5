//! What the builds of interpreted languages share: their pinned tools, and a scratch folder.

use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::embedded::{self, Files};
use crate::{Error, component};

/// Where a plugin keeps its copy of the SDK.
pub(crate) const SDK_FOLDER: &str = "recoat-sdk";

/// The folder in `tools` where `install` has run on `pins`, the files that say what to install. An
/// installation that was interrupted, or whose `program` has gone, is made again.
pub(crate) fn installed(
    tools: &Path,
    name: &str,
    pins: &Files,
    program: &str,
    install: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<PathBuf, Error> {
    let mut hasher = DefaultHasher::new();
    pins.hash(&mut hasher);
    let folder = tools.join(format!("{name}-{:016x}", hasher.finish()));

    // A virtualenv cannot be moved into place, so builds take turns instead.
    let path = folder.with_extension("lock");
    let lock = File::create(&path).map_err(Error::io("write", &path))?;
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        eprintln!("Waiting for another build to install {name}");
        lock.lock().map_err(Error::io("lock", &path))?;
    }
    let done = folder.join("installed");
    if !(done.exists() && folder.join(program).exists()) {
        eprintln!("Installing {name}, once");
        if folder.exists() {
            fs::remove_dir_all(&folder).map_err(Error::io("remove", &folder))?;
        }
        embedded::write(&folder, pins)?;
        install(&folder)?;
        fs::write(&done, "").map_err(Error::io("write", &done))?;
    }
    Ok(folder)
}

/// One build's scratch folder, in which the tools leave `plugin.wasm` and `manifest.json`.
pub(crate) struct Stage {
    _temp: TempDir,
    pub scratch: PathBuf,
    /// The plugin's own copy of the SDK, or this Recoat's if it has none.
    pub sdk: PathBuf,
}

impl Stage {
    /// `entry` is the file that declares the plugin.
    pub fn new(folder: &Path, entry: &str, sdk: &Files) -> Result<Self, Error> {
        if !folder.join(entry).is_file() {
            return Err(Error::Invalid(format!(
                "{} has no {entry} to declare a plugin; `recoat plugin new NAME` starts one",
                folder.display()
            )));
        }
        let temp = tempfile::tempdir().map_err(Error::io("make a folder in", &std::env::temp_dir()))?;
        let scratch = temp.path().canonicalize().map_err(Error::io("find", temp.path()))?;
        let mut vendored = folder.join(SDK_FOLDER);
        if !vendored.is_dir() {
            embedded::write(&scratch, sdk)?;
            vendored = scratch.join(SDK_FOLDER);
        }
        let sdk = vendored.canonicalize().map_err(Error::io("find", &vendored))?;
        Ok(Self { _temp: temp, scratch, sdk })
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>, Error> {
        let path = self.scratch.join(name);
        fs::read(&path).map_err(Error::io("read", &path))
    }

    pub fn component(&self) -> Result<Vec<u8>, Error> {
        Ok(component::with_manifest(self.read("plugin.wasm")?, &self.read("manifest.json")?))
    }
}
