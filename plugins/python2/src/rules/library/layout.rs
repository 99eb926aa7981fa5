//! Which standard names the project passes between its modules.

use std::collections::{BTreeSet, HashSet};

use recoat_sdk::prelude::*;

use crate::words::{around, holds, leading, trailing};

use super::modules::MODULES;
use super::names::NAMES;

pub fn facts(file: &'static File) -> Vec<(String, String)> {
    let mut keys = BTreeSet::new();
    let old: HashSet<&str> = MODULES
        .iter()
        .map(|it| it.old)
        .chain(["_ast"])
        .chain(NAMES.iter().flat_map(|it| it.1.split_ascii_whitespace()))
        .collect();
    let text = file.text();
    let mut want = |module: &str, name: &str| {
        if old.contains(name) {
            keys.insert(format!("library:wanted:{}:{name}", last(module)));
        }
    };
    // The old names that an `import *` may have brought.
    let find_borrowed = || {
        let mut used: HashSet<&str> = words(text).filter(|word| old.contains(word)).collect();
        used.retain(|word| !holds(text, &format!("import {word}")));
        used
    };
    let mut borrowed = None;
    for (_, after) in around(text, "from ") {
        let Some((module, rest)) = after.trim_start().split_once(' ') else { continue };
        let Some(list) = rest.trim_start().strip_prefix("import").map(str::trim_start) else { continue };
        // `from . import name` reads the file's own package.
        let module = if last(module).is_empty() {
            folder(file.path()).rsplit('/').next().unwrap_or("")
        } else {
            module
        };
        if list.starts_with('*') {
            borrowed.get_or_insert_with(find_borrowed).iter().for_each(|name| want(module, name));
            continue;
        }
        let mut breaks = list.match_indices('\n').map(|(at, _)| at);
        let end = if list.starts_with('(') {
            list.find(')')
        } else {
            breaks.find(|at| !list[..*at].ends_with('\\'))
        };
        words(&list[..end.unwrap_or(list.len())]).for_each(|name| want(module, name));
    }
    for (before, after) in around(text, ".").filter(|(before, _)| !before.ends_with("self")) {
        if let (owner, word) = (trailing(before), leading(after))
            && !owner.is_empty()
        {
            want(owner, word);
        }
    }
    keys.into_iter().map(|key| (key, String::new())).collect()
}

/// Whether code outside the file, or outside a class, may read this variable by its name.
pub fn is_exported(variable: &Binding) -> bool {
    let (file, name) = (variable.scope.file(), &variable.name);
    let listed = variable.scope.lookup("__all__").into_iter().flat_map(|it| &it.definitions);
    let mut lists = listed.filter_map(|it| it.node.statement()).map(Node::text);
    let wanted = || project::facts(&format!("library:wanted:{}:{name}", last(file.module())));
    variable.scope.is("class_definition")
        || (variable.scope.is("module")
            && (lists.any(|list| words(list).any(|word| word == name))
                || wanted().iter().any(|fact| fact.path != file.path())))
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_word(letter)).filter(|word| !word.is_empty())
}

fn last(module: &str) -> &str {
    module.rsplit('.').next().unwrap_or(module)
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
