//! Records where the project gives Python 2's names a meaning of its own, and answers questions about that.

use recoat_sdk::prelude::*;

use crate::mappings::{self, Successor};
use crate::{builtins, classes};

pub fn facts(file: &'static File) -> Vec<(String, String)> {
    let mut facts = Vec::new();
    for name in builtins::REMOVED {
        if may_define(file, name) && may_export(file, name) && !file.root().is_free(name) {
            facts.push((format!("global:{name}"), file.module().to_owned()));
        }
    }
    for (old, new) in mappings::METHODS.into_iter().filter(|(old, _)| may_define(file, old)) {
        let all = file.root().subtree().filter(|node| node.is("class_definition"));
        for class in all.filter(|class| classes::defines(*class, old)) {
            let name = class.field("name").map_or("", Node::text);
            facts.push((format!("method:{old}"), name.to_owned()));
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

/// The survey sees every file, so the text must rule most of them out before any is parsed.
fn may_define(file: &File, name: &str) -> bool {
    let text = file.text();
    text.contains(name)
        && text.match_indices(name).any(|(at, _)| {
            let (before, after) = (&text[..at], &text[at + name.len()..]);
            let is_word = |c: char| c.is_alphanumeric() || c == '_';
            let is_assigned =
                after.trim_start_matches(' ').strip_prefix('=').is_some_and(|it| !it.starts_with('='));
            !before.ends_with(is_word)
                && !after.starts_with(is_word)
                && (is_assigned
                    || ["def", "class", " as"].iter().any(|word| before.trim_end().ends_with(word)))
        })
}

/// Whether `import *` would bring the name along.
fn may_export(file: &File, name: &str) -> bool {
    let is_listed = |quote: char| file.text().contains(&format!("{quote}{name}{quote}"));
    !file.text().contains("\n__all__") || is_listed('"') || is_listed('\'')
}

/// Whether a module of the project defines `name` at its top level. `module` is as an import
/// writes it, which may be relative, with or without dots.
pub fn module_defines(module: &str, name: &str) -> bool {
    let suffix = format!(".{}", module.trim_start_matches('.'));
    project::facts(&format!("global:{name}")).iter().any(|fact| format!(".{}", fact.value).ends_with(&suffix))
}

/// Whether a class of this name, anywhere in the project, defines one of the old mapping methods.
pub fn class_defines(class: &str, method: &str) -> bool {
    project::facts(&format!("method:{method}")).iter().any(|fact| fact.value == class)
}

/// Whether `file` could meet an object that has this old mapping method and not its successor.
pub fn some_class_needs(method: &str, file: &File) -> bool {
    project::facts(&format!("only-method:{method}")).iter().any(|fact| fact.value != "test" || file.is_test())
}
