//! Chooses a file's format by its name, and reads it.

mod keyed;
pub(crate) mod locks;
pub(crate) mod pipfile;
mod pyproject;
mod requirements;
mod setup_cfg;
mod setup_script;
mod toml_tree;

use crate::contents::Contents;
use crate::declared::{Declared, Manifest};
use crate::error::Error;
use crate::requirement::normalised;
use crate::source::Source;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Pyproject,
    Pipfile,
    SetupCfg,
    SetupScript,
    Tox,
    Requirements,
}

impl Format {
    pub fn of(path: &str) -> Self {
        match file_name(path) {
            "pyproject.toml" => Self::Pyproject,
            "Pipfile" => Self::Pipfile,
            "setup.cfg" => Self::SetupCfg,
            "setup.py" => Self::SetupScript,
            "tox.ini" => Self::Tox,
            _ => Self::Requirements,
        }
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether the name is that of a file in which dependencies are declared. A lockfile is none, and nor is tox.ini, though [`read`] takes it.
pub fn is_manifest(path: &str) -> bool {
    match Format::of(path) {
        Format::Requirements => requirements::is_named_so(path),
        format => format != Format::Tox,
    }
}

pub fn read(path: &str, text: &str) -> Result<Manifest, Error> {
    let Contents { entries, manifest, .. } = strictly(&Source::new(path, text), |_| true)?;
    Ok(Manifest { declared: entries.into_iter().map(|entry| entry.declared).collect(), ..manifest })
}

/// The dependencies that a file declares, in the order of its lines. What it needs only to be built is not among them.
pub fn declared(path: &str, text: &str) -> Result<Vec<Declared>, Error> {
    Ok(read(path, text)?.declared)
}

/// For an edit. An invalid requirement stands in its way only if it is of the package that the edit is about.
pub(crate) fn editable(source: &Source, package: Option<&str>) -> Result<Contents, Error> {
    strictly(source, |fault| match fault {
        Error::Declaration { text, .. } => {
            let name = text.split(|letter: char| !letter.is_alphanumeric() && !"._-".contains(letter)).next();
            name.map(normalised) == package.map(normalised)
        }
        _ => true,
    })
}

fn strictly(source: &Source, matters: impl Fn(&Error) -> bool) -> Result<Contents, Error> {
    let mut contents = readable(source)?;
    std::mem::take(&mut contents.faults).into_iter().find(matters).map_or(Ok(contents), Err)
}

/// As much as can be read. Only broken TOML is an error.
pub(crate) fn readable(source: &Source) -> Result<Contents, Error> {
    let mut contents = match Format::of(source.path) {
        Format::Pyproject => pyproject::read(source)?,
        Format::Pipfile => pipfile::read(source)?,
        Format::SetupCfg | Format::Tox => setup_cfg::read(source),
        Format::SetupScript => setup_script::read(source),
        Format::Requirements => requirements::read(source),
    };
    contents.entries.sort_by_key(|entry| entry.declared.line);
    Ok(contents)
}
