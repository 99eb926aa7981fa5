//! Finds the report files that one run wrote, as opposed to those that were already there.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

const LARGEST_REPORT: u64 = 256 << 20;

/// The inode and the time of its last change. Unlike the modification time, a program cannot set that.
type Stamp = (u64, i64, i64);

pub struct Reports<'a> {
    copy: &'a Path,
    /// A file or a folder.
    named: Option<&'a str>,
    extensions: &'a [&'a str],
    before: BTreeMap<PathBuf, Stamp>,
}

impl<'a> Reports<'a> {
    pub fn before_run(copy: &'a Path, named: Option<&'a str>, extensions: &'a [&'a str]) -> Reports<'a> {
        let reports = Reports { copy, named, extensions, before: BTreeMap::new() };
        Reports { before: reports.stamps(), ..reports }
    }

    /// For a folder that each run starts empty.
    pub fn all(folder: &'a Path, named: &'a str) -> Reports<'a> {
        Reports { copy: folder, named: Some(named), extensions: &[], before: BTreeMap::new() }
    }

    /// The text of each candidate that has changed since.
    pub fn written(&self) -> impl Iterator<Item = String> {
        let fresh = self.stamps().into_iter().filter(|(path, stamp)| self.before.get(path) != Some(stamp));
        fresh.filter_map(|(path, _)| fs::read(path).ok()).map(|bytes| String::from_utf8_lossy(&bytes).into())
    }

    /// These files are read outside the sandbox, so no link is followed out of the copy.
    fn stamps(&self) -> BTreeMap<PathBuf, Stamp> {
        let start = self.copy.join(self.named.unwrap_or_default()).canonicalize().ok();
        let start = start.filter(|start| start.starts_with(self.copy));
        let mut pending: Vec<_> = start.iter().cloned().collect();
        let mut stamps = BTreeMap::new();
        while let Some(path) = pending.pop() {
            let Ok(metadata) = path.symlink_metadata() else { continue };
            if metadata.is_file() && metadata.len() <= LARGEST_REPORT {
                stamps.insert(path, (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()));
            } else if metadata.is_dir() {
                for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                    let child = entry.path();
                    let is_report =
                        child.extension().is_some_and(|e| self.extensions.iter().any(|x| e == *x));
                    if is_report || entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                        pending.push(child);
                    }
                }
            }
        }
        stamps
    }
}
