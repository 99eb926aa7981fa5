//! Makes a manifest allow a package's new version.

use std::collections::HashSet;
use std::ops::Bound;

use pep440_rs::Version;

use crate::Python;
use crate::contents::Entry;
use crate::declared::{Declared, Group};
use crate::error::Error;
use crate::formats::{self, Format};
use crate::range::{Floor, VersionRange};
use crate::requirement::normalised;
use crate::source::{Edit, Source};
use crate::split::split;

/// Words that mark a list as that of the lowest versions which a project supports.
const OLDEST_WORDS: [&str; 7] = ["oldest", "lowest", "earliest", "min", "minimum", "mindeps", "minversions"];

/// Whether a path or a group's name, such as `oldest-requirements.txt`, is that of a list which tests the floors.
/// Such a list moves only when a floor does.
pub fn pins_oldest(name: &str) -> bool {
    name.to_lowercase().split(['/', '-', '_', '.']).any(|word| OLDEST_WORDS.contains(&word))
}

/// The text in which each declaration of the package allows `version`, or `None` if nothing needs to change.
///
/// The style is kept: a pin stays a pin, and a caret a caret. A declaration whose marker rules out `python` is left alone.
pub fn move_to(
    path: &str,
    text: &str,
    name: &str,
    version: &str,
    floor: Floor,
    python: Python,
) -> Result<Option<String>, Error> {
    let (source, target) = (Source::new(path, text), parse(version)?);
    let entries = entries_of(&source, name, python, floor)?;
    let has_runtime = entries.iter().any(|entry| entry.declared.group == Group::Runtime);
    let edit = |entry: &Entry| {
        // What the project needs to run already holds for its extras and groups, and a constraint asks for nothing.
        let is_covered = match entry.declared.group {
            Group::Runtime => false,
            Group::Constraint => true,
            Group::Extra(_) | Group::Dev(_) => has_runtime,
        };
        moved(&source, entry, &target, if is_covered { Floor::Keep } else { floor }).transpose()
    };
    Ok(source.edited(entries.iter().filter_map(edit).collect::<Result<_, _>>()?))
}

/// As [`move_to`] with [`Floor::Keep`], for a version that older Pythons cannot run. Where the move would take versions
/// from them, as it does from a pin, the declaration is split in two: one for them, and one from `python` on.
pub fn move_for_python(
    path: &str,
    text: &str,
    name: &str,
    version: &str,
    python: Python,
) -> Result<Option<String>, Error> {
    let (source, target, mut edits) = (Source::new(path, text), parse(version)?, Vec::new());
    for entry in entries_of(&source, name, python, Floor::Keep)? {
        let Some(edit) = moved(&source, &entry, &target, Floor::Keep)? else { continue };
        let is_widened = VersionRange::parse(&edit.1)
            .is_some_and(|range| entry.declared.versions.subset_of(&range.versions()));
        // A Pipfile is for one interpreter.
        let serves_older = entry.declared.applies_to((python.0, python.1.saturating_sub(1)))
            && Format::of(path) != Format::Pipfile;
        if is_widened || !serves_older {
            edits.push(edit);
        } else {
            let Declared { line, name, .. } = entry.declared.clone();
            edits.extend(split(&source, &entry, &edit, python).ok_or(Error::NotPlain {
                path: path.into(),
                line,
                name,
            })?);
        }
    }
    Ok(source.edited(edits))
}

fn parse(version: &str) -> Result<Version, Error> {
    version.parse().map_err(|_| Error::Version(version.into()))
}

/// The declarations of a package that hold on that Python, and that have to move.
fn entries_of(source: &Source, name: &str, python: Python, floor: Floor) -> Result<Vec<Entry>, Error> {
    let (mut entries, name) = (formats::editable(source, Some(name))?.entries, normalised(name));
    entries.retain(|entry| entry.declared.name == name && entry.declared.applies_to(python));
    let is_for_floors = |entry: &Entry| match &entry.declared.group {
        Group::Extra(group) | Group::Dev(group) => pins_oldest(group),
        Group::Constraint => pins_oldest(source.path),
        Group::Runtime => false,
    };
    entries.retain(|entry| floor == Floor::Raise || !is_for_floors(entry));
    // A script may use one list in several groups.
    let mut places = HashSet::new();
    entries.retain(|entry| entry.range.clone().is_none_or(|range| places.insert(range)));
    // A script that chooses among several declarations keeps the low ones for old systems.
    let highest = entries.iter().map(|entry| reach(&entry.declared)).max();
    entries.retain(|entry| !entry.declared.is_conditional || Some(reach(&entry.declared)) == highest);
    Ok(entries)
}

/// Orders declarations by the highest version that they allow.
fn reach(declared: &Declared) -> (bool, Option<Version>) {
    match declared.versions.bounding_range().map(|(_, highest)| highest) {
        Some(Bound::Unbounded) => (true, None),
        Some(Bound::Included(version) | Bound::Excluded(version)) => (false, Some(version.clone())),
        None => (false, None),
    }
}

fn moved(source: &Source, entry: &Entry, target: &Version, floor: Floor) -> Result<Option<Edit>, Error> {
    let (path, line, name) = (source.path.to_owned(), entry.declared.line, entry.declared.name.clone());
    if !entry.declared.is_from_index {
        return Err(Error::NotFromIndex { path, line, name });
    }
    let written =
        entry.range.clone().and_then(|span| Some((VersionRange::parse(&source.text[span.clone()])?, span)));
    let Some((range, span)) = written else {
        let is_allowed = entry.declared.allows(&target.to_string());
        return if is_allowed && floor == Floor::Keep {
            Ok(None)
        } else {
            Err(Error::NotPlain { path, line, name })
        };
    };
    let moved = range.moved(target, floor);
    if moved == range {
        return Ok(None);
    }
    if entry.is_hashed {
        return Err(Error::Hashed { path, line, name });
    }
    Ok(Some((span, moved.to_string())))
}
