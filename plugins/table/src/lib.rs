//! Applies the rows of a change table that the host has loaded.
//!
//! It has no rules of its own. The host calls it under the table's manifest, with the triggered rows in its options.

mod dependencies;

use std::collections::HashSet;

use recoat_sdk::prelude::*;
use recoat_sdk::{Interpreter, RuleFinding};
use recoat_table::{Excerpt, HEADER_OPTION, Line, ROWS_OPTION};
use recoat_table_engine::{Engine, aliased_words};

recoat_sdk::plugin! {
    name: "table",
    groups: [&[]],
    languages: &["python", "javascript", "typescript"],
    interpreter: Some(Interpreter { check, finish: || dependencies::finish(engine(|line| line.adds_dependency())) }),
    survey: Some(survey),
}

/// An engine with those of the call's rows that are wanted.
fn engine(is_wanted: impl Fn(&Line) -> bool) -> &'static Engine {
    const MISMATCH: &str = "the host and this component share a format";
    let options = project::option(HEADER_OPTION).zip(project::option(ROWS_OPTION));
    let excerpt = options.and_then(|(header, rows)| Excerpt::read(header, rows)).expect(MISMATCH);
    let changes = excerpt.lines().filter(is_wanted).map(|line| line.decode().expect(MISMATCH)).collect();
    Box::leak(Box::new(Engine::loaded(excerpt.package, excerpt.language, changes)))
}

/// Tells whether a file holds any of a row's words, at a cost that does not grow with the file for each row.
fn spelled_in(file: &'static File) -> impl Fn(&Line) -> bool {
    let is_between = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let words: HashSet<&str> = file.text().split(is_between).collect();
    move |line| line.words().any(|word| word.split(is_between).all(|part| words.contains(part)))
}

fn survey(file: &'static File) -> Vec<(String, String)> {
    let is_spelled = spelled_in(file);
    let engine = engine(|line| line.adds_dependency() || is_spelled(line));
    [engine.survey(file), dependencies::survey(engine, file)].concat()
}

fn check(file: &'static File) -> Vec<RuleFinding> {
    let is_spelled = spelled_in(file);
    let is_aliased = |word: &str| aliased_words().contains(word);
    let engine = engine(|line| is_spelled(line) || (line.follows_aliases() && line.words().any(is_aliased)));
    if !engine.concerns(file) {
        return Vec::new();
    }
    let sites = file.root().subtree().filter(|node| node.is_named()).flat_map(|node| engine.check(node));
    sites.map(|site| RuleFinding { rule: &site.row.change.id, finding: site.finding }).collect()
}
