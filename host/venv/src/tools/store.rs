//! The environments that have been built, each in a folder that is named for what went into it.
//!
//! An environment cannot be moved, so it is built in place. Its mark, a file that no sandbox can reach, is emptied
//! before that and filled after it. So what a kill leaves has no mark, and is built anew.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use recoat_machine::{children, read_text};

use crate::error::Error;
use crate::installed::PythonEnvironment;

/// A new way to build environments gets a new folder.
const FOLDER: &str = "environments/1";
/// What no run has used for this long is removed.
const LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);
const PATIENCE: Duration = Duration::from_millis(100);

/// Each project has its own, so that one's build scripts cannot touch what another installs.
#[derive(Clone)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    pub fn open(cache: &Path, project: Option<&Path>) -> Result<Self, Error> {
        let name = project.map_or("shared".into(), |root| digest(&root.to_string_lossy()));
        Ok(Self {
            root: std::path::absolute(cache.join(FOLDER).join(name)).map_err(Error::io("find", cache))?,
        })
    }

    /// A folder of the store, which is made if need be. It has no symlink in it.
    pub fn folder(&self, name: &str) -> Result<PathBuf, Error> {
        let path = self.root.join(name);
        fs::create_dir_all(&path).and_then(|()| path.canonicalize()).map_err(Error::io("make", &path))
    }

    /// It holds the environments and the wheels. A sandbox must see it whole, or uv could not link one to the other.
    pub fn shelf(&self) -> Result<PathBuf, Error> {
        self.folder("shelf")
    }

    /// The environment for a key, if it is whole.
    pub fn find(&self, key: &str) -> Option<PythonEnvironment> {
        let mark = self.root.join("marks").join(digest(key));
        let recorded = Some(read_text(&mark)).filter(|text| !text.is_empty())?;
        let python = self.shelf().ok()?.join(digest(key)).join("bin/python");
        let environment = PythonEnvironment::of(&python)
            .ok()
            .filter(|found| python.exists() && summary(found) == recorded)?;
        _ = File::options().append(true).open(mark).and_then(|mark| mark.set_modified(SystemTime::now()));
        Some(environment)
    }

    /// The same, after `build` has made it in an empty folder if need be. Another run that builds it is waited for.
    pub fn provide(
        &self,
        key: &str,
        must_stop: &dyn Fn() -> bool,
        build: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<PythonEnvironment, Error> {
        let path = self.folder("marks")?.join(digest(key));
        let mut mark =
            File::options().create(true).append(true).open(&path).map_err(Error::io("write", &path))?;
        while let Err(fs::TryLockError::WouldBlock) = mark.try_lock() {
            if must_stop() {
                return Err(Error::Stopped);
            }
            std::thread::sleep(PATIENCE);
        }
        if let Some(found) = self.find(key) {
            return Ok(found);
        }
        mark.set_len(0)
            .and_then(|()| mark.set_modified(SystemTime::now()))
            .map_err(Error::io("write", &path))?;
        self.remove_unused();
        let folder = self.shelf()?.join(digest(key));
        _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).map_err(Error::io("make", &folder))?;
        let built = build(&folder).and_then(|()| PythonEnvironment::of(&folder.join("bin/python")));
        match &built {
            Ok(environment) => {
                mark.write_all(summary(environment).as_bytes()).map_err(Error::io("write", &path))?
            }
            Err(_) => _ = fs::remove_dir_all(&folder),
        }
        built
    }

    fn remove_unused(&self) {
        let is_unused = |path: &Path| {
            path.metadata()
                .and_then(|found| found.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME))
        };
        for store in self.root.parent().map(children).unwrap_or_default() {
            let marks = children(&store.join("marks"));
            let unused = Vec::from_iter(marks.iter().filter(|mark| is_unused(mark)));
            for mark in &unused {
                _ = fs::remove_file(mark);
                _ = mark.file_name().map(|name| fs::remove_dir_all(store.join("shelf").join(name)));
            }
            if !marks.is_empty() && unused.len() == marks.len() {
                _ = fs::remove_dir_all(&store);
            }
        }
    }
}

/// What a mark holds, so that an environment which has lost or gained a package is not trusted either.
fn summary(environment: &PythonEnvironment) -> String {
    digest(&format!("{:?}", environment.packages))
}

pub fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..24].to_owned()
}
