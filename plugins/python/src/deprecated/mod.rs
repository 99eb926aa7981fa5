//! What `deprecated-api` knows beyond the rows of its table.

mod adapters;
pub mod arguments;
pub mod coroutines;
mod rewrites;
mod versions;

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, classes, is_anticipated, is_guarded};
use recoat_table_engine::{Confidence, Hooks, Row, assignments_to, names, python_manifests};

pub const HOOKS: Hooks = Hooks {
    spares_import: |name, row| is_anticipated(name) && !has_older_fallback(name, row),
    spares_use: |node, _| node.is_target() || is_anticipated(node) || assignments_to(node).next().is_some(),
    adapt: adapters::adapt,
    rewriter: rewrites::for_row,
    declare: Some(python_manifests::declare),
    import_instead: versions::import_instead,
    guess,
    renames_overrides: false,
    follows_exports: false,
    ..Hooks::DEFAULT
};

/// Whether the `try` around an import falls back on what came before the name, where its successor is needed.
fn has_older_fallback(name: Node, row: Row) -> bool {
    let attempt = name.statement().and_then(|statement| statement.parent()?.fills("try_statement", "body"));
    let is_vain = |attempt: Node| {
        !attempt.text().contains("abc") && !attempt.text().contains("typing") && !is_guarded(attempt)
    };
    row.owner() == "collections" && row.is_removed() && attempt.is_some_and(is_vain)
}

/// For a method of an object whose class is unknown.
fn guess(row: Row, attribute: Node) -> Option<Confidence> {
    let receiver = attribute.field("object")?;
    let is_super = Call::cast(receiver).is_some_and(|call| call.callee.is_builtin("super"));
    let class =
        classes::of_self(receiver).or_else(|| receiver.enclosing("class_definition").filter(|_| is_super));
    let is_defined = !index::definers(row.word()).is_empty();
    // In a file that holds this text, the object is likely to be of the row's class.
    let hint = match names::root(row.name) {
        // Hardly any other class has methods with the names of unittest's.
        "unittest" if class.is_some() => {
            let ancestors = class.and_then(index::class_of).map(|class| index::ancestors(class.name));
            let is_test_case = ancestors.unwrap_or_default().iter().any(|base| base.ends_with("TestCase"));
            return match (is_test_case, is_defined) {
                (true, false) => Some(Confidence::Certain),
                (true, true) | (false, false) => Some(Confidence::Likely),
                (false, true) => None,
            };
        }
        "unittest" => "",
        "array" => "import array",
        "configparser" => "ConfigParser",
        "threading" if row.owner() == "threading.Thread" => "hread",
        "threading" => "threading",
        "xml" => "xml.etree",
        _ => return None,
    };
    let is_plausible =
        Call::of_callee(attribute).is_some() && !is_defined && attribute.file().text().contains(hint);
    is_plausible.then_some(Confidence::Plausible)
}
