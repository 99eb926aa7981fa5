//! `recoat examples`.

use std::fs;
use std::path::{Path, PathBuf};

use recoat_engine::Error;
use recoat_plugin::nearest;
use tempfile::TempDir;

use crate::Exit;
use crate::args::ExamplesArgs;
use crate::built_in::EXAMPLES;
use crate::output::{BOLD, DIM, PLAIN, Screen};

pub fn run(args: ExamplesArgs) -> Result<Exit, Error> {
    let mut screen = Screen::default();
    if let Some(name) = args.name {
        let folder = args.folder.unwrap_or_else(|| name.clone().into());
        unpack(&name, &folder)?;
        screen.line(PLAIN, format!("Copied {name} to {}.", folder.display()));
    } else {
        for (name, files) in &EXAMPLES {
            let readme =
                files.get_file("README.md").and_then(|file| file.contents_utf8()).unwrap_or_default();
            screen
                .line(BOLD, name)
                .line(PLAIN, format!("  {}", readme.split("\n\n").nth(1).unwrap_or_default()));
        }
        screen.line(
            DIM,
            "\n`recoat migrate --example NAME` migrates one, and `recoat examples NAME` copies it here.",
        );
    }
    screen.print().map(|()| Exit::Clean)
}

fn unpack(name: &str, folder: &Path) -> Result<(), Error> {
    let Some((_, files)) = EXAMPLES.iter().find(|(known, _)| *known == name) else {
        let hint = nearest(name, EXAMPLES.iter().map(|(known, _)| *known));
        return Err(Error::Setting(format!("`recoat examples` lists no `{name}`{hint}")));
    };
    fs::create_dir(folder)
        .and_then(|()| files.extract(folder))
        .map_err(Error::io("copy the example to", folder))
}

/// The example's path, which lasts as long as the folder returned with it.
pub fn unpack_to_temp(name: &str) -> Result<(TempDir, PathBuf), Error> {
    let temp = tempfile::tempdir().map_err(Error::io("make a folder in", &std::env::temp_dir()))?;
    let path = temp.path().join(name);
    unpack(name, &path).map(|()| (temp, path))
}
