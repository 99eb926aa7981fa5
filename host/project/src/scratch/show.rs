//! Brings the scratch copy to "the project as copied, plus these results", touching only what differs.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use cap_std::fs::{Dir, Metadata};
use recoat_model::FileResult;
use recoat_temp::OWNER_ACCESS;

use super::files::{self, Digest, Stamp, Written};
use super::{Copied, Scratch};
use crate::error::{Doing, Error};
use crate::project::{check_results, folders_above, mode_of, open_regular};

const RESTORE: &str = "restore the scratch copy of";

/// What belongs at one path. A file without `bytes` is to be as it was copied.
#[derive(Clone, Copy)]
enum Wanted<'a> {
    Folder { mode: u32 },
    File { mode: u32, digest: Digest, bytes: Option<&'a [u8]> },
    Link { target: &'a Path },
}

type Plan<'a> = BTreeMap<&'a Path, Wanted<'a>>;

impl Scratch {
    /// Undoes earlier results and whatever the tests did, and writes these results.
    ///
    /// `__pycache__` folders stay, so unchanged modules need not be compiled again. Python trusts
    /// them if a source's size and mtime in whole seconds match, so every rewritten file gets an
    /// mtime at least a second later than any it has had.
    pub fn show(&mut self, files: &[FileResult]) -> Result<(), Error> {
        self.show_around(files, &[])
    }

    /// The same, but it leaves the empty files and folders on which a sandbox has mounted something.
    pub fn show_around(&mut self, files: &[FileResult], mount_points: &[&Path]) -> Result<(), Error> {
        check_results(files)?;
        let places: Vec<PathBuf> = files.iter().map(|file| self.name.join(&file.path)).collect();
        let plan = plan(&self.copied, &self.name, files, &places)?;

        let mut restorer = Restorer {
            holder: &self.holder.dir,
            original: &self.original,
            name: &self.name,
            copied: &self.copied,
            written: &mut self.written,
            replaced: &mut self.replaced,
            mount_points,
        };
        for (file, place) in files.iter().zip(&places) {
            restorer.remember(place, file);
        }
        let present = restorer.sweep(&plan)?;
        restorer.fill(&plan, &present)
    }

    /// Writes these results, and takes the copy to have been made that way.
    pub(super) fn adopt(&mut self, files: &[FileResult]) -> Result<(), Error> {
        self.show(files)?;
        for file in files {
            let place = self.name.join(&file.path);
            let (Some(bytes), Some(written)) = (&file.after, self.written.get(&place)) else {
                self.copied.remove(&place);
                continue;
            };
            for folder in folders_above(&file.path) {
                self.copied.entry(self.name.join(folder)).or_insert(Copied::Folder { mode: 0o755 });
            }
            self.copied
                .insert(place.clone(), Copied::File { mode: written.stamp.mode, digest: written.digest });
            self.replaced.insert(place, bytes.clone());
        }
        Ok(())
    }
}

fn plan<'a>(
    copied: &'a BTreeMap<PathBuf, Copied>,
    name: &Path,
    files: &'a [FileResult],
    places: &'a [PathBuf],
) -> Result<Plan<'a>, Error> {
    let as_copied = |entry: &'a Copied| match entry {
        Copied::Folder { mode } => Wanted::Folder { mode: *mode },
        Copied::File { mode, digest } => Wanted::File { mode: *mode, digest: *digest, bytes: None },
        Copied::Link { target } => Wanted::Link { target },
    };
    let mut plan: Plan = copied.iter().map(|(path, entry)| (path.as_path(), as_copied(entry))).collect();

    for (file, place) in files.iter().zip(places) {
        if matches!(plan.remove(place.as_path()), Some(Wanted::Folder { .. } | Wanted::Link { .. })) {
            return Err(Error::NotRegular { path: file.path.clone() });
        }
        let Some(bytes) = file.after.as_deref() else { continue };
        for folder in place.ancestors().skip(1).take(folders_above(&file.path).count()) {
            if !matches!(plan.entry(folder).or_insert(Wanted::Folder { mode: 0o755 }), Wanted::Folder { .. })
            {
                return Err(io::Error::from(io::ErrorKind::NotADirectory)).doing("write", &file.path);
            }
        }
        let mode = match copied.get(&name.join(file.moved_from.as_ref().unwrap_or(&file.path))) {
            Some(Copied::File { mode, .. }) => *mode,
            _ => 0o644,
        };
        plan.insert(place, Wanted::File { mode, digest: files::digest(bytes), bytes: Some(bytes) });
    }
    Ok(plan)
}

struct Restorer<'a> {
    holder: &'a Dir,
    original: &'a Dir,
    name: &'a Path,
    copied: &'a BTreeMap<PathBuf, Copied>,
    written: &'a mut HashMap<PathBuf, Written>,
    replaced: &'a mut HashMap<PathBuf, Vec<u8>>,
    mount_points: &'a [&'a Path],
}

/// What a sweep left in place.
#[derive(Default)]
struct Present<'p> {
    paths: HashSet<&'p Path>,
    /// The folders that are not yet in their wanted mode.
    unlocked: HashSet<&'p Path>,
}

impl Restorer<'_> {
    /// Keeps the copied bytes of a file that is about to be replaced.
    fn remember(&mut self, place: &Path, file: &FileResult) {
        let Some(Copied::File { digest, .. }) = self.copied.get(place) else { return };
        if self.replaced.contains_key(place) {
            return;
        }
        let from_copy = || {
            let (source, _) = open_regular(self.holder, place).ok()??;
            let mut bytes = Vec::new();
            (files::pour(source, &mut bytes).ok()? == *digest).then_some(bytes)
        };
        let bytes = file.before.clone().filter(|before| files::digest(before) == *digest).or_else(from_copy);
        self.replaced.extend(bytes.map(|bytes| (place.to_owned(), bytes)));
    }

    /// Removes everything that is not as the plan wants it, and leaves every folder writable.
    fn sweep<'p>(&mut self, plan: &Plan<'p>) -> Result<Present<'p>, Error> {
        let mut present = Present::default();
        let mut pending = Vec::new();
        if let Ok(found) = self.holder.symlink_metadata(self.name) {
            pending.push((self.name.to_owned(), found));
        }
        while let Some((place, found)) = pending.pop() {
            let kept =
                self.sweep_one(plan, &place, &found, &mut present).doing(RESTORE, self.shown(&place))?;
            if kept && found.is_dir() {
                let mut list = || {
                    for entry in self.holder.read_dir(&place)? {
                        let entry = entry?;
                        pending.push((place.join(entry.file_name()), entry.metadata()?));
                    }
                    Ok(())
                };
                list().doing(RESTORE, self.shown(&place))?;
            }
        }
        Ok(present)
    }

    /// Returns whether the entry stays, and what it holds must be swept too.
    fn sweep_one<'p>(
        &mut self,
        plan: &Plan<'p>,
        place: &Path,
        found: &Metadata,
        present: &mut Present<'p>,
    ) -> io::Result<bool> {
        let Some((&place, &wanted)) = plan.get_key_value(place) else {
            let holds_mount = self.mount_points.iter().any(|point| point.starts_with(self.shown(place)));
            let is_usable_folder = found.is_dir() && mode_of(found) & OWNER_ACCESS == OWNER_ACCESS;
            if holds_mount && (is_usable_folder || (found.is_file() && found.len() == 0)) {
                return Ok(true);
            }
            if !(found.is_dir() && place.ends_with("__pycache__")) {
                self.discard(place, found)?;
            }
            return Ok(false);
        };
        let keep = match wanted {
            Wanted::Folder { mode } if found.is_dir() => {
                if mode_of(found) != mode || mode & OWNER_ACCESS != OWNER_ACCESS {
                    recoat_temp::set_mode(self.holder, place, OWNER_ACCESS)?;
                    present.unlocked.insert(place);
                }
                true
            }
            Wanted::File { mode, digest, .. } if found.is_file() => self.mend(place, found, mode, digest)?,
            Wanted::Link { target } if found.is_symlink() => self.holder.read_link_contents(place)? == target,
            _ => false,
        };
        if keep {
            present.paths.insert(place);
        } else {
            self.discard(place, found)?;
        }
        Ok(keep)
    }

    /// Returns whether the file holds the wanted bytes, and if so puts its mode and mtime right.
    fn mend(&mut self, place: &Path, found: &Metadata, mode: u32, digest: Digest) -> io::Result<bool> {
        let stamp = Stamp::of(found)?;
        let Some(last) = self.written.get_mut(place).filter(|last| last.digest == digest) else {
            return Ok(false);
        };
        if stamp == last.stamp && stamp.mode == mode {
            return Ok(true);
        }
        // A file with a second name may be shared with something outside, so it is not touched.
        if stamp.links != 1 || stamp.inode != last.stamp.inode || stamp.size != last.stamp.size {
            return Ok(false);
        }
        let Ok(Some((file, _))) = open_regular(self.holder, place) else { return Ok(false) };
        if files::pour(&file, io::sink())? != digest {
            return Ok(false);
        }
        recoat_temp::set_mode(self.holder, place, mode)?;
        let file = file.into_std();
        if stamp.modified != last.stamp.modified {
            // It may have held other bytes for a while, and been compiled then.
            last.latest = later_than(last.latest.max(stamp.modified));
            file.set_modified(last.latest)?;
        }
        last.stamp = Stamp::of(&Metadata::from_file(&file)?)?;
        Ok(true)
    }

    fn discard(&mut self, place: &Path, found: &Metadata) -> io::Result<()> {
        if let Some(last) = self.written.get_mut(place) {
            last.latest = last.latest.max(found.modified()?.into_std());
        }
        recoat_temp::remove(self.holder, place)
    }

    /// Creates what the sweep did not leave, then gives folders their modes.
    fn fill(&mut self, plan: &Plan, present: &Present) -> Result<(), Error> {
        for (&place, &wanted) in plan.iter().filter(|(place, _)| !present.paths.contains(*place)) {
            let shown = self.shown(place);
            match wanted {
                Wanted::Folder { .. } => self.holder.create_dir(place).doing(RESTORE, shown)?,
                Wanted::Link { target } => {
                    self.holder.symlink_contents(target, place).doing(RESTORE, shown)?
                }
                Wanted::File { mode, digest, bytes } => self.write(place, mode, digest, bytes)?,
            }
        }
        for (&place, &wanted) in plan.iter().rev() {
            if let Wanted::Folder { mode } = wanted
                && (present.unlocked.contains(place) || !present.paths.contains(place))
            {
                recoat_temp::set_mode(self.holder, place, mode).doing(RESTORE, self.shown(place))?;
            }
        }
        Ok(())
    }

    fn write(&mut self, place: &Path, mode: u32, digest: Digest, bytes: Option<&[u8]>) -> Result<(), Error> {
        let path = self.shown(place);
        let changed = || Error::OriginalChanged { path: path.to_owned() };
        let modified = later_than(self.written.get(place).map_or(SystemTime::UNIX_EPOCH, |last| last.latest));
        let written = match bytes.or(self.replaced.get(place).map(Vec::as_slice)) {
            Some(bytes) => files::create(self.holder, place, bytes, mode, modified),
            None => {
                let (source, _) = open_regular(self.original, path).ok().flatten().ok_or_else(changed)?;
                files::create(self.holder, place, source, mode, modified)
            }
        };
        let written = written.doing(RESTORE, path)?;
        self.written.insert(place.to_owned(), written);
        if written.digest == digest { Ok(()) } else { Err(changed()) }
    }

    /// The project path of a place in the holder.
    fn shown<'p>(&self, place: &'p Path) -> &'p Path {
        place.strip_prefix(self.name).unwrap_or(place)
    }
}

/// Also later than now, which covers the mtimes that the tests gave a file and no sweep saw.
fn later_than(latest: SystemTime) -> SystemTime {
    let latest = latest.max(SystemTime::now());
    latest.checked_add(Duration::from_secs(1)).unwrap_or(latest)
}
