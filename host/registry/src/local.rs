//! Fetches from a file or folder on this machine.

use std::fs;
use std::path::{Component, Path};

use crate::file::{self, Kind, LARGEST, LARGEST_SIGNATURE, SIGNATURE_SUFFIX};
use crate::{Error, Fetched, Source};

pub(crate) fn fetch(path: &Path, base: &Path) -> Result<Fetched, Error> {
    let named = base.join(path);
    let path = if fs::metadata(&named).map_err(Error::io("find", &named))?.is_dir() {
        let list = |prefix: &str| files_in(&named.join(prefix));
        path.join(file::only_plugin(named.display(), list, |name| {
            read(&path.join(name), base, LARGEST).ok()
        })?)
    } else {
        path.to_owned()
    };
    let file_name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default().to_owned();
    Kind::require(&file_name, path.display())?;
    let bytes = read(&path, base, LARGEST)?;
    let beside = path.with_file_name(format!("{file_name}{SIGNATURE_SUFFIX}"));
    let signature = base.join(&beside).exists().then(|| read(&beside, base, LARGEST_SIGNATURE));
    let signature = signature.transpose()?.map(file::text);
    Ok(Fetched { file_name, bytes, signature, resolved: Source::Path(path) })
}

fn files_in(folder: &Path) -> Result<Vec<String>, Error> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let listed = fs::read_dir(folder).and_then(Iterator::collect);
    let entries: Vec<fs::DirEntry> = listed.map_err(Error::io("list", folder))?;
    let files = entries.iter().filter(|entry| entry.path().is_file());
    Ok(files.filter_map(|entry| entry.file_name().into_string().ok()).collect())
}

/// A path that is spelled as inside `base` must really be there.
fn read(path: &Path, base: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let real = |path: &Path| fs::canonicalize(path).map_err(Error::io("find", path));
    let target = real(&base.join(path))?;
    let seems_inside = path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    if seems_inside && !target.starts_with(real(&base.join("."))?) {
        return Err(Error::at(path.display(), "a symlink leads out of the project; name the real file"));
    }
    let metadata = fs::metadata(&target).map_err(Error::io("read", path))?;
    if !metadata.is_file() {
        return Err(Error::at(path.display(), "it is not a regular file"));
    }
    file::check_size(metadata.len(), limit, path.display())?;
    fs::read(&target).map_err(Error::io("read", path))
}
