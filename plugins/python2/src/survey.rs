//! Finds the classes that have one of the old mapping methods and cannot serve callers of its successor.

use recoat_sdk::prelude::*;

use crate::classes;
use crate::mappings::{self, Successor};
use crate::words::around;

pub fn facts(file: &'static File) -> Vec<(String, String)> {
    // Most files that name such a method only call it, and are not worth a parse.
    let may_define = |old: &str| {
        around(file.text(), old).any(|(before, after)| !before.ends_with('.') || !after.starts_with('('))
    };
    let mut facts = Vec::new();
    for (old, new) in mappings::METHODS.into_iter().filter(|(old, _)| may_define(old)) {
        let all = file.root().subtree().filter(|node| node.is("class_definition"));
        for class in all.filter(|class| classes::defines(*class, old)) {
            let lacks_successor = match Successor::of(class, old, new) {
                Successor::Present => false,
                Successor::Missing(_) => !file.is_python2(),
                Successor::Doubtful => true,
            };
            if lacks_successor {
                facts.push((
                    format!("only-method:{old}"),
                    if file.is_test() { "test" } else { "" }.to_owned(),
                ));
            }
        }
    }
    facts
}

/// Whether `file` could meet an object that has this old mapping method and not its successor.
pub fn some_class_needs(method: &str, file: &File) -> bool {
    project::facts(&format!("only-method:{method}")).iter().any(|fact| fact.value != "test" || file.is_test())
}
