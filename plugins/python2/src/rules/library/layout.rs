//! Which standard names the project hides with modules of its own, and which it passes between its modules.

use std::collections::BTreeSet;

use recoat_sdk::prelude::*;

use super::modules::{self, MODULES};
use super::names::{self, NAMES};

pub fn facts(file: &'static File) -> Vec<(String, String)> {
    let is_standard = |name: &str| modules::find(name).is_some() || names::has_removals(name);
    let mut keys = BTreeSet::new();
    let old: BTreeSet<&str> = MODULES
        .iter()
        .map(|it| it.old)
        .chain(["_ast"])
        .chain(NAMES.iter().flat_map(|it| it.1.split_whitespace()))
        .collect();
    let text = file.text();
    let mut want = |module: &str, name: &str| {
        if old.contains(name) {
            keys.insert(format!("library:wanted:{}:{name}", last(module)));
        }
    };
    for (at, keyword) in text.match_indices("from ") {
        let Some((module, rest)) = text[at + keyword.len()..].trim_start().split_once(' ') else { continue };
        let Some(list) = rest.trim_start().strip_prefix("import").map(str::trim_start) else { continue };
        // `from . import name` reads the file's own package.
        let module = if last(module).is_empty() {
            folder(file.path()).rsplit('/').next().unwrap_or("")
        } else {
            module
        };
        if list.starts_with('*') {
            let is_borrowed = |word: &&str| old.contains(word) && !text.contains(&format!("import {word}"));
            words(text).filter(is_borrowed).for_each(|name| want(module, name));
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
    for path in text.split(|c: char| !is_word(c) && c != '.').filter(|it| it.contains('.')) {
        let pairs = path.split('.').zip(path.split('.').skip(1));
        pairs.filter(|(owner, _)| *owner != "self").for_each(|(module, name)| want(module, name));
    }
    let mut facts: Vec<_> = keys.into_iter().map(|key| (key, String::new())).collect();
    let name = last(file.module());
    if is_standard(name) || matches!(name, "email" | "test") {
        facts.push((format!("library:module:{name}"), file.module().to_owned()));
    }
    facts
}

/// Whether an import of `module` in this file finds a module of the project, not the standard one.
pub fn is_own_module(file: &'static File, module: &str) -> bool {
    let name = modules::root(module);
    project::facts(&format!("library:module:{name}")).iter().any(|fact| {
        let home = folder(fact.path.trim_end_matches("/__init__.py"));
        let is_sibling = home == folder(file.path());
        if fact.value == name {
            is_sibling || matches!(home, "" | "src" | "lib")
        } else {
            is_sibling && file.is_python2() && !file.has_future("absolute_import")
        }
    })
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
