//! Makes a project's files say that it runs on a new Python.

use std::sync::LazyLock;

use regex::Regex;

use crate::Python;
use crate::error::Error;
use crate::formats::{self, Format};
use crate::list::{List, insert_after, remove};
use crate::range::{Floor, VersionRange};
use crate::source::{Edit, Source, insertion};

static CLASSIFIER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\w?["']?Programming Language :: Python :: (\d+)(?:\.(\d+))?(?: :: Only)?["']?$"#)
        .expect("the pattern is valid")
});

/// A version as pyenv and uv name it, such as `3.11.4` or `cpython@3.12`. Any other word is an environment's name.
static PINNED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:c?python[-@]?)?(?<number>(\d+)\.(\d+)(?:\.\d+)?(?:(?:a|b|rc)\d+|-dev)?)t?$")
        .expect("the pattern is valid")
});

/// The text that declares that Python, or `None` if nothing needs to change. `path` may also be a `.python-version`.
///
/// The range of Pythons that the project requires is widened, a classifier is added where there are some for other minor
/// versions, and a pinned interpreter is replaced. Older versions stay unless `drop_older` is set.
pub fn adopt_python(
    path: &str,
    text: &str,
    version: Python,
    drop_older: bool,
) -> Result<Option<String>, Error> {
    let source = Source::new(path, text);
    if formats::file_name(path) == ".python-version" {
        return Ok(source.edited(in_version_file(&source, version, drop_older)));
    }
    if Format::of(path) == Format::Pipfile {
        return Ok(source.edited(formats::pipfile::pin_python(&source, version)?));
    }
    let contents = formats::editable(&source, None)?;
    let floor = if drop_older { Floor::Raise } else { Floor::Keep };
    let ranges = contents.pythons.into_iter().filter_map(|span| {
        let range = VersionRange::parse(&source.text[span.clone()])?;
        let changed = range.with_python(version, floor);
        (changed != range).then(|| (span, changed.to_string()))
    });
    let classifiers =
        contents.classifiers.iter().flat_map(|list| in_classifiers(&source, list, version, drop_older));
    Ok(source.edited(ranges.chain(classifiers).collect()))
}

fn in_classifiers(source: &Source, list: &List, version: Python, drop_older: bool) -> Vec<Edit> {
    let (mut minors, mut dropped) = (Vec::new(), Vec::new());
    for item in &list.items {
        let Some(found) = CLASSIFIER.captures(&source.text[item.clone()]) else { continue };
        let number = |index: usize| found.get(index)?.as_str().parse::<u32>().ok();
        let Some(major) = number(1) else { continue };
        minors.extend(number(2).map(|minor| ((major, minor), item)));
        if drop_older && (major, number(2).unwrap_or(u32::MAX)) < version {
            dropped.push(item);
        }
    }
    let mut edits = Vec::new();
    let nearest = minors.iter().filter(|(listed, _)| *listed <= version).max_by_key(|(listed, _)| *listed);
    if let Some((listed, item)) = nearest.filter(|(listed, _)| *listed != version) {
        let number = |(major, minor): Python| format!("{major}.{minor}");
        edits.push(if drop_older {
            dropped.retain(|other| other != item);
            ((*item).clone(), source.text[(*item).clone()].replace(&number(*listed), &number(version)))
        } else {
            insert_after(
                source,
                list.layout,
                item,
                &format!("Programming Language :: Python :: {}", number(version)),
            )
        });
    }
    edits.extend(dropped.into_iter().map(|item| remove(source, item)));
    edits
}

/// The first version is the one in use. A file that lists several keeps the others for tools such as tox.
fn in_version_file(source: &Source, version: Python, drop_older: bool) -> Vec<Edit> {
    let pinned = source.lines().filter_map(|(start, line)| {
        let found = PINNED.captures(line.trim())?;
        let listed: Python = (found[2].parse().ok()?, found[3].parse().ok()?);
        Some((listed, source.span_of(found.name("number")?.as_str()), start..start + line.len()))
    });
    let pinned = Vec::from_iter(pinned);
    let wanted = format!("{}.{}", version.0, version.1);
    let mut edits = match pinned.as_slice() {
        [(listed, number, _)] if *listed != version => return vec![(number.clone(), wanted)],
        [(_, _, first), ..] if pinned.iter().all(|(listed, ..)| *listed != version) => {
            vec![insertion(first.start, format!("{wanted}\n"))]
        }
        _ => Vec::new(),
    };
    let older = pinned.iter().filter(|(listed, ..)| drop_older && *listed < version);
    edits
        .extend(older.map(|(_, _, line)| (line.start..(line.end + 1).min(source.text.len()), String::new())));
    edits
}
