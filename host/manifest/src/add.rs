//! Adds a run-time dependency.

use crate::contents::{Contents, Entry, Place};
use crate::declared::Group;
use crate::error::Error;
use crate::formats;
use crate::list::{after_item, quote_in, quoted};
use crate::requirement::{Requirement, normalised};
use crate::source::{Edit, Source, insertion};

/// The text with the requirement at the end of its run-time dependencies, or `None` if they have the package already.
pub fn add(path: &str, text: &str, requirement: &str) -> Result<Option<String>, Error> {
    add_at(&Source::new(path, text), requirement, |contents| contents.runtime)
}

/// As [`add`], but it also begins `install_requires` in setup.py or setup.cfg. One there overrides the other's, so this is
/// for a project in which no manifest has a list.
pub fn start_list(path: &str, text: &str, requirement: &str) -> Result<Option<String>, Error> {
    add_at(&Source::new(path, text), requirement, |contents| contents.runtime.or(contents.opening))
}

fn add_at(
    source: &Source,
    text: &str,
    choose: fn(Contents) -> Option<Place>,
) -> Result<Option<String>, Error> {
    let requirement: Requirement = text.parse()?;
    let (path, name) = (source.path.to_owned(), normalised(&requirement.name));
    let contents = formats::editable(source, Some(&name))?;
    let is_one_list = matches!(contents.runtime, Some(Place::End));
    let is_it = |entry: &Entry| {
        entry.declared.name == name && (is_one_list || entry.declared.group == Group::Runtime)
    };
    if contents.entries.iter().any(is_it) {
        return Ok(None);
    }
    // pip refuses a file in which only some requirements have hashes.
    if let Some(hashed) = contents.entries.iter().find(|entry| entry.is_hashed) {
        return Err(Error::Hashed { path, line: hashed.declared.line, name });
    }
    let place = choose(contents).ok_or(Error::NoList { path, name })?;
    Ok(source.edited(vec![insert(source, place, &requirement)]))
}

fn insert(source: &Source, place: Place, requirement: &Requirement) -> Edit {
    let (text, item) = (&source.text, requirement.to_string());
    match place {
        Place::List(list) => list.append(source, &item),
        Place::End if text.is_empty() || text.ends_with('\n') => insertion(text.len(), format!("{item}\n")),
        Place::End => insertion(text.len(), format!("\n{item}\n")),
        Place::Poetry(at) => insertion(source.line_end(at), keyed(requirement, "url")),
        Place::Pipfile(at) => insertion(source.line_end(at), keyed(requirement, "file")),
        Place::Between { at, before, after } => {
            insertion(at, format!("{before}{}{after}", item.replace('"', "'")))
        }
        Place::Keyword(last) => {
            let quote = quote_in(&text[source.line_start(last.start)..]);
            after_item(source, &last, &format!("install_requires=[{}]", quoted(&item, quote)))
        }
    }
}

/// A new line for a table that has a key for each package.
fn keyed(requirement: &Requirement, url_key: &str) -> String {
    let Requirement { name, extras, specifiers, url, marker } = requirement;
    let string = |text: &str| quoted(text, '"');
    let key = if name.contains('.') { string(name) } else { name.clone() };
    let version = string(if specifiers.is_empty() { "*" } else { specifiers });
    if extras.is_empty() && url.is_none() && marker.is_none() {
        return format!("\n{key} = {version}");
    }
    let mut fields = vec![
        url.as_ref().map_or(format!("version = {version}"), |url| format!("{url_key} = {}", string(url))),
    ];
    if !extras.is_empty() {
        fields.push(format!(
            "extras = [{}]",
            Vec::from_iter(extras.iter().map(|extra| string(extra))).join(", ")
        ));
    }
    fields.extend(marker.as_ref().map(|marker| format!("markers = {}", string(marker))));
    format!("\n{key} = {{ {} }}", fields.join(", "))
}
