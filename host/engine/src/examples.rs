//! The example projects that the binary carries.

use std::fs;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use recoat_plugin::nearest;
use serde::Serialize;
use tempfile::TempDir;

use crate::error::Error;

static EXAMPLES: [(&str, Dir); 6] = [
    ("moment-billing", include_dir!("$CARGO_MANIFEST_DIR/../../examples/moment-billing")),
    ("new-release", include_dir!("$CARGO_MANIFEST_DIR/../../examples/new-release")),
    ("py2-inventory", include_dir!("$CARGO_MANIFEST_DIR/../../examples/py2-inventory")),
    ("removed-apis", include_dir!("$CARGO_MANIFEST_DIR/../../examples/removed-apis")),
    ("router-shop", include_dir!("$CARGO_MANIFEST_DIR/../../examples/router-shop")),
    ("unsafe-settings", include_dir!("$CARGO_MANIFEST_DIR/../../examples/unsafe-settings")),
];

#[derive(Serialize)]
pub struct Example {
    pub name: &'static str,
    pub summary: &'static str,
    /// Whether its tests need packages to be installed.
    pub needs_install: bool,
    /// Whether it shows `upgrade`, rather than `migrate`.
    pub is_upgrade: bool,
}

pub fn all() -> Vec<Example> {
    let describe = |(name, files): &'static (&str, Dir)| {
        let readme = files.get_file("README.md").and_then(|file| file.contents_utf8()).unwrap_or_default();
        let is_upgrade = files.contains("requirements.txt");
        Example {
            name,
            summary: readme.split("\n\n").nth(1).unwrap_or_default(),
            needs_install: is_upgrade || files.contains("package.json"),
            is_upgrade,
        }
    };
    EXAMPLES.iter().map(describe).collect()
}

fn find(name: &str) -> Result<&'static Dir<'static>, Error> {
    EXAMPLES.iter().find(|(known, _)| *known == name).map(|(_, files)| files).ok_or_else(|| {
        let hint = nearest(name, EXAMPLES.iter().map(|(known, _)| *known));
        Error::UnknownExample { name: name.into(), hint }
    })
}

pub fn check(name: &str) -> Result<(), Error> {
    find(name).map(drop)
}

/// Copies an example to a folder, which must be new.
pub fn unpack(name: &str, folder: &Path) -> Result<(), Error> {
    let files = find(name)?;
    let copy = || {
        folder.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::create_dir(folder)?;
        files.extract(folder)
    };
    copy().map_err(Error::io("copy the example to", folder))
}

/// The example's path, which lasts as long as the folder returned with it.
pub fn unpack_to_temp(name: &str) -> Result<(TempDir, PathBuf), Error> {
    let temp = tempfile::tempdir().map_err(Error::io("make a folder in", &std::env::temp_dir()))?;
    let path = temp.path().join(name);
    unpack(name, &path).map(|()| (temp, path))
}
