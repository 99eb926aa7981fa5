//! `recoat plugin derive`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use recoat_config::Home;
use recoat_derive::{Proposed, draft, is_installed_in, table};
use recoat_model::counted;
use recoat_packages::python::normalised;
use recoat_packages::{Packages, Side};
use recoat_venv::Releases;

use crate::Exit;
use crate::error::Error;
use crate::output::{self, PLAIN};
use crate::progress::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// The Python library, as it is installed, or `python` for the standard library
    name: String,
    /// The old release: a version, an interpreter, a virtualenv, or a folder that holds the library's package
    old: String,
    /// The new release, in any of the same ways
    new: String,
    /// Allow installing the releases that are given as versions, in the sandbox
    #[arg(long)]
    install: bool,
    /// The interpreter to install them for
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// Write the table to this new file, and not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args, progress: &Progress) -> Result<Exit, Error> {
    let (old, new) = (locate(&args.old, args, progress)?, locate(&args.new, args, progress)?);
    let packages =
        Packages::of_releases(&old, &new).map_err(|path| Error::NoRelease(path.display().to_string()))?;
    for (side, release) in [(Side::Before, &args.old), (Side::After, &args.new)] {
        if !is_installed_in(&args.name, &packages, side) {
            return Err(Error::NotInRelease { name: args.name.clone(), release: release.clone() });
        }
    }
    let rows = draft(&args.name, &packages);
    progress.clear();
    let text = table(&plugin_name(&args.name), &args.name, &rows);
    match &args.output {
        // A draft is edited by hand, so an earlier one is never overwritten.
        Some(path) => File::create_new(path)
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(Error::io("create", path))?,
        None => output::document(&text)?,
    }
    output::aside(PLAIN, "", &summary(&rows));
    Ok(Exit::Clean)
}

fn locate(release: &str, args: &Args, progress: &Progress) -> Result<PathBuf, Error> {
    if Path::new(release).exists() {
        return Ok(release.into());
    }
    if !release.starts_with(|first: char| first.is_ascii_digit()) || release.contains('/') {
        return Err(Error::NoRelease(release.to_owned()));
    }
    if !args.install {
        return Err(Error::NeedsInstall(format!("{} {release}", args.name)));
    }
    let releases = Releases::open(&Home::find()?, progress.observer(), args.python.as_deref())?;
    Ok(releases.install(&args.name, release)?.python)
}

/// It must differ from the names of the built-in plugins, and begin with a letter.
fn plugin_name(library: &str) -> String {
    let name = normalised(library);
    if name.starts_with(|first: char| first.is_ascii_lowercase()) {
        format!("{name}-changes")
    } else {
        format!("changes-{name}")
    }
}

fn summary(rows: &[Proposed]) -> String {
    let guesses = rows.iter().filter(|row| row.score > 0).count();
    match rows.len() {
        0 => "The new release lacks nothing public that the old one's source shows.".to_owned(),
        all => format!(
            "Drafted {}: {guesses} with a fix and {} with none. Each is a guess, so check it.",
            counted(all, "row"),
            all - guesses
        ),
    }
}
