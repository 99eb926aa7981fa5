//! Reads a dependency whose name is a key, as in Poetry's tables and a Pipfile.

use super::toml_tree::{self, Value, at, string_at};
use crate::contents::{Entry, all_of};
use crate::declared::Group;
use crate::error::Error;
use crate::range::VersionRange;
use crate::requirement::Requirement;
use crate::source::Source;

/// A Pipfile may give any variable of a marker as a key, as in `os_name = "== 'nt'"`.
const MARKER_KEYS: [&str; 6] = [
    "os_name",
    "sys_platform",
    "platform_system",
    "platform_machine",
    "python_version",
    "python_full_version",
];

/// `value` is a range of versions, or a table that may have one.
pub fn read(source: &Source, name: &str, value: &Value, group: &Group) -> Result<Entry, Error> {
    let line = source.line(value.span().start);
    let version = if value.get_ref().is_str() { Some(value) } else { at(value, "version") };
    let written = version.and_then(|version| version.get_ref().as_str()).unwrap_or_default();
    let invalid =
        || Error::Declaration { path: source.path.into(), line, text: format!("{name} = \"{written}\"") };
    let range = VersionRange::parse(written).ok_or_else(invalid)?;
    let requirement = Requirement {
        name: name.parse::<Requirement>().ok().filter(|parsed| parsed.name == name).ok_or_else(invalid)?.name,
        extras: toml_tree::strings(at(value, "extras")).into_iter().map(str::to_owned).collect(),
        specifiers: range.standard(),
        url: location(value),
        marker: marker(value),
    };
    let mut entry = Entry::new(
        &requirement,
        group,
        line,
        version.and_then(|version| toml_tree::content(source, version)),
    );
    entry.declared.versions = range.versions();
    Ok(entry)
}

fn location(value: &Value) -> Option<String> {
    let first_of = |keys: &[&str]| keys.iter().find_map(|key| string_at(value, key));
    let Some(repository) = string_at(value, "git") else {
        return first_of(&["url", "file", "path"]).map(str::to_owned);
    };
    let url = match repository.strip_prefix("git+").unwrap_or(repository) {
        url if url.contains("://") => url.to_owned(),
        // git's short form, `user@host:path`, is no URL.
        short => format!("ssh://{}", short.replacen(':', "/", 1)),
    };
    let revision = first_of(&["rev", "tag", "branch", "ref"]).map(|revision| format!("@{revision}"));
    let folder = string_at(value, "subdirectory").map(|folder| format!("#subdirectory={folder}"));
    Some(format!("git+{url}{}{}", revision.unwrap_or_default(), folder.unwrap_or_default()))
}

fn marker(value: &Value) -> Option<String> {
    let mut markers = Vec::from_iter(string_at(value, "python").and_then(python_marker));
    markers.extend(string_at(value, "platform").map(|platform| format!("sys_platform == \"{platform}\"")));
    markers.extend(MARKER_KEYS.iter().filter_map(|key| Some(format!("{key} {}", string_at(value, key)?))));
    markers.extend(string_at(value, "markers").map(str::to_owned));
    all_of(markers)
}

/// The marker for a range of Pythons, such as `^3.8`.
fn python_marker(range: &str) -> Option<String> {
    let comparison = |clause: &String| {
        let (operator, version) =
            clause.split_at(clause.find(|sign: char| !"<>=!~".contains(sign)).unwrap_or(0));
        let has_patch = version.trim_end_matches(".*").matches('.').count() > 1;
        format!(
            "{} {operator} \"{version}\"",
            if has_patch { "python_full_version" } else { "python_version" }
        )
    };
    let alternatives = VersionRange::parse(range)?.standard_alternatives();
    let markers = alternatives.iter().map(|clauses| all_of(clauses.iter().map(comparison).collect()));
    Some(markers.collect::<Option<Vec<_>>>()?.join(" or "))
}
