//! Applies the rows of a change table that the host has loaded.
//!
//! It has no rules of its own. The host calls it under the table's manifest, with the triggered rows in an option.

mod dependencies;
mod python_manifests;

use std::sync::LazyLock;

use recoat_sdk::prelude::*;
use recoat_sdk::{Interpreter, RuleFinding};
use recoat_table_engine::Engine;

recoat_sdk::plugin! {
    name: "table",
    groups: [&[]],
    languages: &["python", "javascript", "typescript"],
    interpreter: Some(Interpreter { check, finish: || dependencies::finish(&ENGINE) }),
    survey: Some(|file| [ENGINE.survey(file), dependencies::survey(&ENGINE, file)].concat()),
}

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let rows = project::option(recoat_table::OPTION).expect("the host passes a table's rows");
    Engine::loaded(serde_json::from_str(rows).expect("the host and this component share a format"))
});

fn check(file: &'static File) -> Vec<RuleFinding> {
    if !ENGINE.concerns(file) {
        return Vec::new();
    }
    let sites = file.root().subtree().filter(|node| node.is_named()).flat_map(|node| ENGINE.check(node));
    sites.map(|site| RuleFinding { rule: &site.row.change.id, finding: site.finding }).collect()
}
