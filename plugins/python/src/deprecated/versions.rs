//! The version classes of distutils. `packaging` takes their place where a file only compares versions with each other.

use recoat_table_engine::{Row, python_manifests};
use recoat_upgrades::prelude::*;

const VERSION: &str = "packaging.version.Version";

/// The comparison that a use of the class makes a version for.
fn comparison(usage: Node) -> Option<Node> {
    Call::of_callee(usage)?.node.wrapped().parent()?.of_kind("comparison_operator")
}

fn is_only_compared(variable: &Binding) -> bool {
    let is_version =
        |side: Node| Type::of(side) == Some(Type::Str) || side.text().starts_with(&variable.name);
    let is_compared = |usage: &Node| comparison(*usage).is_some_and(|whole| whole.parts().all(is_version));
    !variable.uses.is_empty() && variable.uses.iter().all(is_compared)
}

pub fn import_instead(row: Row, variable: &Binding) -> Option<&'static str> {
    (row.word() == "LooseVersion" && is_only_compared(variable)).then_some(VERSION)
}

/// `Version` is not compared with text.
pub fn adapt(fix: Fix, row: Row, usage: Node) -> Fix {
    let variable = usage.binding().filter(|variable| import_instead(row, variable).is_some());
    if row.word() == "LooseVersion" && variable.is_none() {
        return fix;
    }
    let texts =
        comparison(usage).into_iter().flat_map(Node::parts).filter(|side| Type::of(*side) == Some(Type::Str));
    let fix =
        texts.fold(fix, |fix, text| arguments::wrap(fix, text, import("packaging.version").name("Version")));
    let file = usage.file();
    let declares = variable.is_some_and(|variable| variable.uses[0] == usage)
        && !file.is_test()
        && file.path() != "setup.py";
    if declares { python_manifests::declare(fix, "packaging") } else { fix }
}
