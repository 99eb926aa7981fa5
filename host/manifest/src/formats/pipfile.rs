//! Reads Pipenv's Pipfile.

use super::keyed;
use super::toml_tree::{self, at};
use crate::Python;
use crate::contents::{Contents, Place};
use crate::declared::Group;
use crate::error::Error;
use crate::source::{Edit, Source};

/// Every other table is a category of packages.
const SETTINGS: [&str; 5] = ["source", "requires", "scripts", "pipenv", "pipfile"];

pub fn read(source: &Source) -> Result<Contents, Error> {
    let root = toml_tree::parse(source)?;
    let runtime =
        at(&root, "packages").and_then(|table| toml_tree::end_of_section(source, table)).map(Place::Pipfile);
    let mut contents = Contents { runtime, ..Contents::default() };
    for (category, table) in root.get_ref().as_table().into_iter().flatten() {
        let group = match category.get_ref().as_ref() {
            "packages" => Group::Runtime,
            category if SETTINGS.contains(&category) => continue,
            category => Group::Dev(category.trim_end_matches("-packages").into()),
        };
        for (name, value) in table.get_ref().as_table().into_iter().flatten() {
            contents.push(keyed::read(source, name.get_ref(), value, &group));
        }
    }
    Ok(contents)
}

/// A Pipfile names one interpreter. Which patch release the new one has is unknown, so only its series is named.
pub fn pin_python(source: &Source, (major, minor): Python) -> Result<Vec<Edit>, Error> {
    let (root, wanted) = (toml_tree::parse(source)?, format!("{major}.{minor}"));
    let has_series = at(&root, "requires.python_version").is_some();
    let mut edits = Vec::new();
    for (key, value) in
        at(&root, "requires").and_then(|table| table.get_ref().as_table()).into_iter().flatten()
    {
        let Some(span) = toml_tree::content(source, value) else { continue };
        let pinned = format!("{}.", &source.text[span.clone()]);
        if pinned.starts_with(&format!("{wanted}.")) || pinned == format!("{major}.") {
            continue;
        }
        match key.get_ref().as_ref() {
            "python_version" => edits.push((span, wanted.clone())),
            "python_full_version" if has_series => {
                edits.push((key.span().start..value.span().end, String::new()))
            }
            "python_full_version" => {
                edits.extend([(key.span(), "python_version".into()), (span, wanted.clone())])
            }
            _ => {}
        }
    }
    Ok(edits)
}
