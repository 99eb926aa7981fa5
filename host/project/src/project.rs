//! The handle to a project, and the rules for which of its paths may be read or written.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, File, Metadata, MetadataExt, OpenOptions, OpenOptionsExt};
use ignore::gitignore::Gitignore;
use recoat_model::FileResult;

use crate::error::{Doing, Error};
use crate::globs::gitignore_style;
use crate::protect::secret;
use crate::twins::Identity;

/// Larger files are data or generated, and a parse would take many times their size in memory.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

const SETTINGS: &[&str] = &["recoat.toml", "recoat.lock"];

#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
    pub(crate) dir: Arc<Dir>,
    protect: Gitignore,
    /// The protected files that have more than one name.
    pub(crate) protected_twins: Arc<OnceLock<HashSet<Identity>>>,
    /// Changes that are not on disk, but that readers and scratch copies see.
    pub(crate) pending: Arc<[FileResult]>,
}

impl Project {
    /// `protect` adds to the protected paths. Its globs are read as in a .gitignore, so one without a
    /// slash matches at any depth and a folder covers what it holds.
    pub fn open(root: &Path, protect: &[String]) -> Result<Project, Error> {
        let root = fs::canonicalize(root).doing("find", root)?;
        let dir = Dir::open_ambient_dir(&root, ambient_authority()).doing("open", &root)?;
        Ok(Project {
            root,
            dir: Arc::new(dir),
            protect: gitignore_style(protect)?,
            protected_twins: Arc::default(),
            pending: Arc::default(),
        })
    }

    /// The project as these results would leave it, for work that builds on a change which is not yet delivered.
    /// They show in `read`, `exists` and `scratch`. A walk still lists the files on disk.
    #[must_use]
    pub fn with_pending(&self, results: &[FileResult]) -> Project {
        Project { pending: FileResult::chain(&self.pending, results).into(), ..self.clone() }
    }

    fn pending_at(&self, path: &str) -> Option<&FileResult> {
        self.pending.iter().find(|file| file.path == path)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Turns a path as the user typed it into a project path. The root is `""`.
    pub fn relative(&self, path: &Path) -> Result<String, Error> {
        let real = fs::canonicalize(path).doing("find", path)?;
        let inside = real
            .strip_prefix(&self.root)
            .map_err(|_| Error::Outside { path: path.to_owned(), root: self.root.clone() })?;
        inside.to_str().map(str::to_owned).ok_or_else(|| Error::NotUtf8 { path: path.to_owned() })
    }

    /// Reads a regular file that is not protected and is at most [`MAX_FILE_BYTES`] long.
    pub fn read(&self, path: &str) -> Result<Vec<u8>, Error> {
        if let Some(file) = self.pending_at(path).filter(|_| !self.is_protected(path)) {
            return file.after.clone().ok_or(io::Error::from(io::ErrorKind::NotFound)).doing("read", path);
        }
        let real = self.resolve_unprotected(path)?;
        let Some((file, metadata)) = open_regular(&self.dir, Path::new(&real)).doing("read", path)? else {
            return Err(Error::NotRegular { path: path.to_owned() });
        };
        if self.has_protected_name(&metadata) {
            return Err(Error::Protected { path: path.to_owned() });
        }
        if metadata.len() <= MAX_FILE_BYTES {
            let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
            // The file may grow while it is read.
            file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).doing("read", path)?;
            if bytes.len() as u64 <= MAX_FILE_BYTES {
                return Ok(bytes);
            }
        }
        Err(Error::TooLarge { path: path.to_owned() })
    }

    /// Whether anything has this name, even a dangling symlink.
    pub fn exists(&self, path: &str) -> bool {
        if let Some(file) = self.pending_at(path) {
            return file.after.is_some();
        }
        path.is_empty() || (check_normal(path).is_ok() && self.dir.symlink_metadata(path).is_ok())
    }

    pub fn is_protected(&self, path: &str) -> bool {
        let path = path.trim_start_matches('/');
        path.split('/').any(|name| secret(name).is_some()) || self.protect_covers(path)
    }

    /// Whether the `protect` setting covers the path. As in git, no `!` pattern reaches into a covered folder.
    pub fn protect_covers(&self, path: &str) -> bool {
        self.has_protect()
            && folders_above(path).chain([path]).any(|step| self.protect.matched(step, true).is_ignore())
    }

    pub(crate) fn has_protect(&self) -> bool {
        !self.protect.is_empty()
    }

    /// Whether a change may create, edit or delete this path.
    pub fn check_writable(&self, path: &str) -> Result<(), Error> {
        check_normal(path)?;
        if self.is_protected(path) {
            return Err(Error::Protected { path: path.to_owned() });
        }
        // At any depth, since a new recoat.toml would make its folder the root of later runs.
        if path.split('/').any(|name| SETTINGS.iter().any(|own| name.eq_ignore_ascii_case(own))) {
            return Err(Error::Settings { path: path.to_owned() });
        }
        for step in folders_above(path).chain([path]) {
            match self.dir.symlink_metadata(step) {
                Ok(found) if found.is_symlink() => {
                    return Err(Error::ThroughSymlink { path: path.to_owned(), link: step.to_owned() });
                }
                Ok(found) if step == path && !found.is_file() => {
                    return Err(Error::NotRegular { path: path.to_owned() });
                }
                Ok(found) if self.has_protected_name(&found) => {
                    return Err(Error::Protected { path: path.to_owned() });
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => break,
                other => other.doing("write", path)?,
            };
        }
        Ok(())
    }

    /// Where `path` really is, provided that neither it nor that place is protected.
    pub(crate) fn resolve_unprotected(&self, path: &str) -> Result<String, Error> {
        check_normal(path)?;
        let protected = || Error::Protected { path: path.to_owned() };
        if self.is_protected(path) {
            return Err(protected());
        }
        let Some(real) = self.resolve(Path::new(path)).doing("read", path)? else {
            return Err(Error::LeavesProject { path: path.to_owned() });
        };
        let real =
            real.into_os_string().into_string().map_err(|real| Error::NotUtf8 { path: real.into() })?;
        if real != path && self.is_protected(&real) {
            return Err(protected());
        }
        Ok(real)
    }

    /// Follows symlinks to a path relative to the root (`.` for the root), or `None` if they lead out.
    pub(crate) fn resolve(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        match self.dir.canonicalize(path) {
            // The handle refuses every absolute link, even one that comes back inside. Resolving
            // such a link opens nothing, and the result is again used only through the handle.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                let real = fs::canonicalize(self.root.join(path))?;
                Ok(real.strip_prefix(&self.root).ok().map(|inside| or_dot(inside).to_owned()))
            }
            other => other.map(Some),
        }
    }

    /// A file's length and the time of its last change, for which it is not opened.
    pub fn stamp(&self, path: &str) -> Option<(u64, i64, i64)> {
        self.dir.symlink_metadata(path).ok().map(|found| (found.len(), found.mtime(), found.mtime_nsec()))
    }

    pub(crate) fn mode(&self, path: &str) -> Option<u32> {
        self.dir.symlink_metadata(path).ok().filter(Metadata::is_file).map(|found| mode_of(&found))
    }

    pub(crate) fn identity_if_linked(&self, path: &str) -> Option<Identity> {
        Identity::if_linked(&self.dir.symlink_metadata(path).ok()?)
    }
}

/// Opens a file for reading, or gives `None` for a folder, FIFO, socket or device.
pub(crate) fn open_regular(dir: &Dir, path: &Path) -> io::Result<Option<(File, Metadata)>> {
    if !dir.symlink_metadata(path)?.is_file() {
        return Ok(None);
    }
    // Should a FIFO take the file's place just now, a plain open would wait for a writer.
    let file = dir.open_with(path, OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK))?;
    let metadata = file.metadata()?;
    Ok(metadata.is_file().then_some((file, metadata)))
}

pub(crate) fn mode_of(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

/// A directory handle knows its own folder as `.`, not as the empty path.
pub(crate) fn or_dot(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

/// `a` and `a/b` for `a/b/c`.
pub(crate) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

fn check_normal(path: &str) -> Result<(), Error> {
    if path.contains('\0') || path.split('/').any(|name| matches!(name, "" | "." | "..")) {
        return Err(Error::NotNormal { path: path.to_owned() });
    }
    Ok(())
}

/// Checks that every path is normal and has only one result.
pub(crate) fn check_results(files: &[FileResult]) -> Result<(), Error> {
    let mut seen = HashSet::new();
    for file in files {
        check_normal(&file.path)?;
        if !seen.insert(&file.path) {
            return Err(Error::Duplicate { path: file.path.clone() });
        }
    }
    Ok(())
}
