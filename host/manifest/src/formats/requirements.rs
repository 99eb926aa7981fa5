//! Reads pip's requirements and constraints files.

use std::sync::LazyLock;

use regex::Regex;

use crate::contents::{Contents, Entry, Place, Text};
use crate::declared::{Group, Include};
use crate::list::Layout;
use crate::source::Source;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:^|\s)#").expect("the pattern is valid"));
static OPTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\s--?[A-Za-z]").expect("the pattern is valid"));
static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:--(requirement|constraint)[=\s]|-(r|c))\s*(.+)").expect("the pattern is valid")
});
/// A URL, a path, an archive or a variable, any of which pip takes in place of a name.
static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[.$~]|[^\s@;]*[/\\:]\S|[^\s@;]*\.(?:whl|zip|tgz|tar\.\w+)(?:$|[\s;\[]))")
        .expect("the pattern is valid")
});

/// The words in a file's name that say only that it lists what the project needs to run.
const PLAIN_WORDS: [&str; 16] = [
    "requirements",
    "requirement",
    "reqs",
    "requires",
    "base",
    "common",
    "core",
    "default",
    "install",
    "main",
    "prod",
    "production",
    "runtime",
    "lock",
    "frozen",
    "pinned",
];

/// The file's name without its extension, and the name of its folder.
fn stem_and_folder(path: &str) -> (&str, &str) {
    let mut parts = path.rsplit('/');
    let name = parts.next().unwrap_or_default();
    (name.rsplit_once('.').map_or(name, |(stem, _)| stem), parts.next().unwrap_or_default())
}

pub fn is_named_so(path: &str) -> bool {
    let (stem, folder) = stem_and_folder(path);
    let says_so =
        |name: &str| ["requirements", "constraints"].iter().any(|word| name.to_lowercase().contains(word));
    let is_prose = ["README", "LICENSE", "MANIFEST"].contains(&stem);
    [".txt", ".in", ".pip"].iter().any(|ending| path.ends_with(ending))
        && !is_prose
        && (says_so(stem) || says_so(folder))
}

fn group_of(path: &str) -> Group {
    let path = path.to_lowercase();
    let (stem, folder) = stem_and_folder(&path);
    if stem.contains("constraints") || folder == "constraints" {
        return Group::Constraint;
    }
    let words = Vec::from_iter(
        stem.split(['-', '_', '.']).filter(|word| !word.is_empty() && !PLAIN_WORDS.contains(word)),
    );
    match folder {
        _ if !words.is_empty() => Group::Dev(words.join("-")),
        "test" | "tests" | "testing" | "doc" | "docs" => Group::Dev(folder.into()),
        _ => Group::Runtime,
    }
}

pub fn read(source: &Source) -> Contents {
    let group = group_of(source.path);
    let runtime = (group != Group::Constraint).then_some(Place::End);
    let mut contents = Contents { runtime, ..Contents::default() };
    for (start, line) in joined_lines(source) {
        let line = without_comment(&line).trim_end();
        let text = Text { value: line.trim_start(), start: start + line.len() - line.trim_start().len() };
        if let Some((_, [option, path])) = INCLUDE.captures(text.value).map(|found| found.extract()) {
            let group = if option.starts_with('c') { Group::Constraint } else { group.clone() };
            contents.manifest.includes.push(Include { path: path.trim_matches(['"', '\'']).into(), group });
        } else if text.value.starts_with('-') {
            contents
                .manifest
                .arguments
                .push(shlex::split(text.value).unwrap_or_else(|| vec![text.value.into()]));
        } else if !text.value.is_empty() {
            let (value, options) =
                text.value.split_at(OPTION.find(text.value).map_or(text.value.len(), |found| found.start()));
            if LOCATION.is_match(value) {
                contents.manifest.arguments.push(vec![value.trim_end().into()]);
                continue;
            }
            let entry = Entry::read(source, Text { value, ..text }, &group, None);
            let (item, is_hashed) =
                (text.start..text.start + value.trim_end().len(), options.contains("--hash"));
            contents.push(entry.map(|entry| Entry { is_hashed, ..entry.listed(Layout::Lines, item) }));
        }
    }
    contents
}

pub fn without_comment(line: &str) -> &str {
    &line[..COMMENT.find(line).map_or(line.len(), |found| found.start())]
}

/// Spaces stand for a continuation, so that offsets hold.
fn joined_lines(source: &Source) -> Vec<(usize, String)> {
    let (mut all, mut is_continued) = (Vec::<(usize, String)>::new(), false);
    for (start, line) in source.lines() {
        let head = line.strip_suffix('\\').filter(|_| !line.trim_start().starts_with('#'));
        let text = head.map_or(line.to_owned(), |head| format!("{head}  "));
        match all.last_mut().filter(|_| is_continued) {
            Some((_, joined)) => joined.push_str(&text),
            None => all.push((start, text)),
        }
        is_continued = head.is_some();
    }
    all
}
