//! Makes the scratch copy, deciding what is copied, withheld or left out.

use std::fs;
use std::path::{Component, Path, PathBuf};

use cap_std::fs::Metadata;
use recoat_temp::{OWNER_ACCESS, set_mode};

use super::files;
use super::{Copied, Scratch};
use crate::error::{Doing, Error};
use crate::folders::{is_test_data, is_tool_made, is_under_tests};
use crate::project::{Project, mode_of, open_regular, or_dot};
use crate::protect::{Secret, VERSION_CONTROL, secret};

/// A smaller folder is copied in a moment.
const LEAST_SHARED_BYTES: u64 = 64 << 20;

pub(super) fn fill(
    scratch: &mut Scratch,
    project: &Project,
    allowed: &[String],
    is_data: &dyn Fn(&Path) -> bool,
) -> Result<(), Error> {
    let allowed = allowed.iter().map(|path| Path::new(path.trim_start_matches("./")));
    let allowed = allowed.filter(|path| path.file_name().is_some()).collect();
    let root = project.dir.dir_metadata().doing("read", project.root())?;
    Copier { scratch, project, allowed, is_data }.folder(Path::new(""), &root, Verdict::Copy)?;
    scratch.withheld.sort_unstable();
    Ok(())
}

pub(super) fn fill_shared(scratch: &mut Scratch, project: &Project) -> Result<(), Error> {
    // Whatever the tests have put in the way of these folders must go first.
    if !scratch.shared.is_empty() {
        scratch.show(&[])?;
    }
    for path in std::mem::take(&mut scratch.shared) {
        let found = project.dir.symlink_metadata(&path).doing("read", &path)?;
        recoat_temp::remove(&scratch.holder.dir, &scratch.name.join(&path))
            .doing("make a scratch copy of", &path)?;
        Copier { scratch, project, allowed: Vec::new(), is_data: &|_| false }.folder(
            &path,
            &found,
            Verdict::Copy,
        )?;
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Copy,
    /// Not copied, and the report says so, since a test may miss it.
    Withhold,
    /// Not copied, and not worth a mention.
    LeaveOut,
}

struct Copier<'a> {
    scratch: &'a mut Scratch,
    project: &'a Project,
    allowed: Vec<&'a Path>,
    is_data: &'a dyn Fn(&Path) -> bool,
}

impl Copier<'_> {
    /// `verdict` is not `Copy` when the folder is entered only to reach an allowed path.
    fn folder(&mut self, path: &Path, found: &Metadata, verdict: Verdict) -> Result<(), Error> {
        let entries = match self.project.dir.read_dir(or_dot(path)) {
            Ok(entries) => entries,
            Err(_) if path.file_name().is_some() => return self.withhold(path),
            Err(error) => return Err(error).doing("list", self.project.root()),
        };
        let place: PathBuf = self.scratch.name.iter().chain(path).collect();
        self.scratch.holder.dir.create_dir(&place).doing("make a scratch copy of", path)?;
        let is_shared = verdict == Verdict::Copy && self.is_shareable(path);
        self.scratch.shared.extend(is_shared.then(|| path.to_owned()));
        for entry in entries.take_while(|_| !is_shared) {
            let entry = entry.doing("list", path)?;
            let path = path.join(entry.file_name());
            match entry.metadata() {
                Ok(found) => self.entry(&path, &found, verdict)?,
                Err(_) => self.withhold(&path)?,
            }
        }
        // Whoever made the copy owns it, and may have reached the original as one of its group.
        let mode = mode_of(found) | (OWNER_ACCESS & !0o200);
        set_mode(&self.scratch.holder.dir, &place, mode).doing("make a scratch copy of", path)?;
        self.scratch.copied.insert(place, Copied::Folder { mode });
        Ok(())
    }

    fn is_shareable(&self, folder: &Path) -> bool {
        let is_named =
            self.allowed.iter().any(|allowed| allowed.starts_with(folder) || folder.starts_with(allowed));
        // A mount's options cannot hold these.
        let is_plain = !self.project.root().join(folder).to_string_lossy().contains([',', ':', '\\']);
        folder.file_name().is_some()
            && is_plain
            && !is_named
            && self.bytes_of_data(folder) >= Some(LEAST_SHARED_BYTES)
    }

    /// `None` if the folder holds anything that is not data, or that a copy would not have as it is.
    fn bytes_of_data(&self, folder: &Path) -> Option<u64> {
        let bytes = |entry: std::io::Result<cap_std::fs::DirEntry>| {
            let entry = entry.ok()?;
            let (path, found) = (folder.join(entry.file_name()), entry.metadata().ok()?);
            let is_copied = || self.judge(&path, &found, Verdict::Copy) == Verdict::Copy;
            if found.is_dir() {
                is_copied().then(|| self.bytes_of_data(&path))?
            } else {
                (found.is_file() && (self.is_data)(&path) && is_copied()).then_some(found.len())
            }
        };
        let entries =
            self.project.dir.read_dir(folder).ok().filter(|_| !self.project.is_repository(folder))?;
        entries.map(bytes).sum()
    }

    fn entry(&mut self, path: &Path, found: &Metadata, inherited: Verdict) -> Result<(), Error> {
        let mut verdict = self.judge(path, found, inherited);
        if verdict == Verdict::Copy && found.is_dir() && !self.admit_history(path)? {
            verdict = Verdict::Withhold;
        }
        let on_the_way = self.allowed.iter().any(|allowed| allowed.starts_with(path));
        match verdict {
            _ if found.is_dir() && on_the_way => self.folder(path, found, verdict),
            Verdict::LeaveOut => Ok(()),
            Verdict::Withhold => self.withhold(path),
            Verdict::Copy if found.is_dir() => self.folder(path, found, verdict),
            Verdict::Copy if found.is_symlink() => self.link(path, on_the_way),
            Verdict::Copy if found.is_file() => self.file(path),
            Verdict::Copy => Ok(()),
        }
    }

    fn judge(&self, path: &Path, found: &Metadata, inherited: Verdict) -> Verdict {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // The temp folder can be inside the project, and a copy must not copy itself.
        if found.is_dir() && self.scratch.path.parent() == Some(&self.project.root().join(path)) {
            return Verdict::LeaveOut;
        }
        if self.allowed.contains(&path) {
            return Verdict::Copy;
        }
        if inherited != Verdict::Copy {
            return inherited;
        }
        let stale_bytecode = (name.ends_with(".pyc") || name.ends_with(".pyo")) && !is_test_data(path);
        // In a worktree or submodule, `.git` is a file.
        if stale_bytecode
            || VERSION_CONTROL.contains(&&*name)
            || (found.is_dir() && is_tool_made(&self.project.dir, path))
        {
            return Verdict::LeaveOut;
        }
        match secret(&name) {
            _ if self.is_opened(path) => Verdict::Copy,
            _ if self.is_kept_out(path) => Verdict::Withhold,
            None if self.is_twin_of_protected(path, found) => Verdict::Withhold,
            None => Verdict::Copy,
            Some(Secret::Key) if is_under_tests(path) => Verdict::Copy,
            Some(_) => Verdict::Withhold,
        }
    }

    fn is_opened(&self, path: &Path) -> bool {
        self.allowed.iter().any(|allowed| path.starts_with(allowed))
    }

    /// Whether `protect` covers the path, and the user has not opened it.
    fn is_kept_out(&self, path: &Path) -> bool {
        self.project.protect_covers(&path.to_string_lossy()) && !self.is_opened(path)
    }

    fn is_twin_of_protected(&self, path: &Path, found: &Metadata) -> bool {
        self.project.has_protected_name(found) && !self.project.is_protected(&path.to_string_lossy())
    }

    /// False for a repository that has a file in its history which is kept out of the copy.
    fn admit_history(&self, folder: &Path) -> Result<bool, Error> {
        if !self.project.has_protect() || !self.project.is_repository(folder) {
            return Ok(true);
        }
        let reason = match self.project.find_in_repository(folder, |path| self.is_kept_out(path)) {
            Ok(None) => return Ok(true),
            Ok(Some(path)) => format!("its history holds {path}, which is protected"),
            Err(error) => {
                format!("it may hold protected files, and cannot be searched ({})", error.message())
            }
        };
        if self.allowed.contains(&folder) {
            return Err(Error::ProtectedHistory { repository: folder.to_owned(), reason });
        }
        Ok(false)
    }

    fn file(&mut self, path: &Path) -> Result<(), Error> {
        let Ok(Some((source, found))) = open_regular(&self.project.dir, path) else {
            return self.withhold(path);
        };
        let place = self.scratch.name.join(path);
        let mode = mode_of(&found) & 0o777;
        let modified = found.modified().doing("read", path)?.into_std();
        let written = files::create(&self.scratch.holder.dir, &place, source, mode, modified);
        let written = written.doing("make a scratch copy of", path)?;
        self.scratch.copied.insert(place.clone(), Copied::File { mode, digest: written.digest });
        self.scratch.written.insert(place, written);
        Ok(())
    }

    fn link(&mut self, path: &Path, allowed: bool) -> Result<(), Error> {
        let outside = || fs::canonicalize(self.project.root().join(path)).ok().filter(|_| allowed);
        let Some(target) = self.target_inside(path).or_else(outside) else {
            return self.withhold(path);
        };
        let place = self.scratch.name.join(path);
        self.scratch.holder.dir.symlink_contents(&target, &place).doing("make a scratch copy of", path)?;
        self.scratch.copied.insert(place, Copied::Link { target });
        Ok(())
    }

    /// A target that means in the copy what the link's own means in the project, if it stays inside.
    fn target_inside(&self, link: &Path) -> Option<PathBuf> {
        let target = self.project.dir.read_link_contents(link).ok()?;
        let folder = link.parent()?;
        if self.project.dir.canonicalize(link).is_ok() {
            return Some(target);
        }
        let inside = match self.project.resolve(link) {
            Ok(inside) => inside?,
            // It dangles, perhaps until the tests build what it points to.
            Err(_) => {
                let root = self.project.root();
                without_dots(&root.join(folder).join(target)).strip_prefix(root).ok()?.to_owned()
            }
        };
        let up: PathBuf = folder.iter().map(|_| Component::ParentDir).collect();
        Some(up.join(or_dot(&inside)))
    }

    fn withhold(&mut self, path: &Path) -> Result<(), Error> {
        self.scratch.withheld.push(path.to_string_lossy().into_owned());
        Ok(())
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}
