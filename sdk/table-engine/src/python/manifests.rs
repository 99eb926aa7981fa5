//! Adds a requirement to each list of run-time dependencies at a Python project's root.

use recoat_sdk::prelude::*;
use recoat_table::PYTHON_MANIFESTS;
use toml::de::{DeTable, DeValue};

/// An edit to a manifest: where, and what to insert.
type Insertion = (usize, String);

/// Each manifest that lacks the requirement, with `fix` and the edit to it.
pub fn add(fix: &Fix, requirement: &str) -> Vec<(&'static File, Fix)> {
    insertions(requirement).map(|(place, text)| (place.0, fix.clone().insert_after(place, text))).collect()
}

/// Adds the edits to all of them to one fix.
pub fn declare(fix: Fix, requirement: &str) -> Fix {
    insertions(requirement).fold(fix, |fix, (place, text)| fix.insert_after(place, text))
}

fn insertions(requirement: &str) -> impl Iterator<Item = ((&'static File, Span), String)> {
    let edit = |file: &'static File| {
        let (at, text) = match file.path() {
            "pyproject.toml" => in_pyproject(file.text(), requirement),
            "setup.py" => in_setup_script(file, requirement),
            "setup.cfg" => in_setup_cfg(file.text(), requirement),
            _ => in_requirements(file.text(), requirement),
        }?;
        Some(((file, Span::at(at as u32)), text))
    };
    let paths = project::list(PYTHON_MANIFESTS).unwrap_or_default();
    paths.into_iter().filter_map(|path| project::open(&path).ok()).filter_map(edit)
}

/// A requirement's package, and the rest of it.
fn split(requirement: &str) -> (&str, &str) {
    let requirement = requirement.trim_start_matches([' ', '\t', '"', '\'']);
    let end = requirement.find(|letter: char| !letter.is_ascii_alphanumeric() && !"._-".contains(letter));
    requirement.split_at(end.unwrap_or(requirement.len()))
}

fn is_among<'a>(requirement: &str, mut listed: impl Iterator<Item = &'a str>) -> bool {
    let normal = |text: &str| split(text).0.to_lowercase().replace(['_', '.'], "-");
    listed.any(|other| normal(other) == normal(requirement))
}

/// Appends to a list in brackets, in the quotes and the layout of its last item.
fn in_list(
    text: &str,
    opening: usize,
    items: &[std::ops::Range<usize>],
    requirement: &str,
) -> Option<Insertion> {
    if is_among(requirement, items.iter().map(|item| &text[item.clone()])) {
        return None;
    }
    let Some(last) = items.last() else { return Some((opening + 1, format!("\"{requirement}\""))) };
    let quote = if text[last.clone()].ends_with('\'') { '\'' } else { '"' };
    let before = text[..last.start].rsplit('\n').next().unwrap_or_default();
    let after = text[last.end..].split('\n').next().unwrap_or_default();
    let has_own_line = before.trim().is_empty();
    Some(match after.strip_prefix(',').map(str::trim) {
        Some(rest) if has_own_line && (rest.is_empty() || rest.starts_with('#')) => {
            (last.end + after.len(), format!("\n{before}{quote}{requirement}{quote},"))
        }
        _ if has_own_line => (last.end, format!(",\n{before}{quote}{requirement}{quote}")),
        _ => (last.end, format!(", {quote}{requirement}{quote}")),
    })
}

fn in_pyproject(text: &str, requirement: &str) -> Option<Insertion> {
    let document = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    if let Some(list) = document.get("project").and_then(|project| project.get_ref().get("dependencies")) {
        let items: Vec<_> = list.get_ref().as_array()?.iter().map(|item| item.span()).collect();
        return in_list(text, list.span().start, &items, requirement);
    }
    let poetry = document.get("tool")?.get_ref().get("poetry")?.get_ref().get("dependencies")?;
    let listed = poetry.get_ref().as_table().filter(|_| text[poetry.span()].starts_with('['))?;
    let (name, range) = split(requirement);
    if range.starts_with('[') || is_among(requirement, listed.keys().map(|key| key.get_ref().as_ref())) {
        return None;
    }
    let last =
        listed.values().filter(|value| value.get_ref().is_str()).map(|value| value.span().end).max()?;
    let range = if range.trim().is_empty() { "*" } else { range.trim() };
    let key = if name.contains('.') { format!("\"{name}\"") } else { name.to_owned() };
    Some((last + text[last..].find('\n').unwrap_or(text.len() - last), format!("\n{key} = \"{range}\"")))
}

fn in_setup_script(file: &'static File, requirement: &str) -> Option<Insertion> {
    let is_it = |node: &Node| {
        node.is("keyword_argument")
            && node.field("name").is_some_and(|name| name.text() == "install_requires")
    };
    let value = file.root().subtree().find(is_it)?.field("value")?;
    let list = value.binding().and_then(Binding::value).unwrap_or(value).of_kind("list")?;
    let items: Vec<_> = list.parts().map(|item| item.start() as usize..item.end() as usize).collect();
    in_list(file.text(), list.start() as usize, &items, requirement)
}

fn in_setup_cfg(text: &str, requirement: &str) -> Option<Insertion> {
    let start = text.find("\ninstall_requires")? + 1;
    let mut lines = text[start..].split('\n');
    let header = lines.next().filter(|line| line.trim_end().ends_with('='))?;
    let items: Vec<&str> = lines.take_while(|line| line.starts_with([' ', '\t'])).collect();
    let indent = items.first().map_or("    ", |item| &item[..item.len() - item.trim_start().len()]);
    let end = start + header.len() + items.iter().map(|item| item.len() + 1).sum::<usize>();
    (!is_among(requirement, items.into_iter())).then(|| (end, format!("\n{indent}{requirement}")))
}

fn in_requirements(text: &str, requirement: &str) -> Option<Insertion> {
    // pip refuses a file in which only some lines have hashes. Such a file is generated anyway.
    if text.contains("--hash") || is_among(requirement, text.lines()) {
        return None;
    }
    let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    Some((text.len(), format!("{line_break}{requirement}\n")))
}
