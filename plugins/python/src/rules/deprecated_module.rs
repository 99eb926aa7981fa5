use recoat_sdk::prelude::*;
use recoat_sdk::python::{is_guarded, target};

use crate::tables::modules::{MODULES, WORDS};

rule! {
    /// Finds imports of standard modules that the target has deprecated or removed.
    ///
    /// Python 3.12 removed `imp`, `distutils` and `asyncore`, and 3.13 some twenty more. Their successors
    /// have other interfaces, so there is no fix. Each finding names the successor or a backport.
    ///
    /// ```python
    /// import imp
    /// from distutils.version import LooseVersion
    /// ```
    ///
    /// A module that the target lacks is an error, and one that it only deprecates is a warning. An import
    /// behind a version check or a fallback is not reported, nor is a module of the project's own.
    id: "deprecated-module",
    known_as: &["UP023"],
    kinds: &["import_statement", "import_from_statement"],
    words: &WORDS,
}

fn check(statement: Node) -> Vec<Finding> {
    let from = statement.field("module_name");
    if let Some(finding) = from.and_then(|module| report(module, module.text())) {
        return vec![finding];
    }
    let entry = |entry: Node| {
        let name = entry.field("name").unwrap_or(entry);
        match from {
            Some(package) => report(name, &format!("{}.{}", package.text(), name.text())),
            None => report(name, name.text()),
        }
    };
    statement.fields("name").filter_map(entry).collect()
}

fn report(node: Node, path: &str) -> Option<Finding> {
    let holds =
        |name: &str| path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let module = MODULES.iter().find(|module| holds(module.name) && module.life.is_deprecated())?;
    // Python 3.13 withdrew this deprecation.
    let is_restored = module.name == "optparse" && target() >= (3, 13);
    if is_restored || is_guarded(node) || node.file().imports_own(module.name) {
        return None;
    }
    Some(module.life.finding(node, &format!("the module `{}`", module.name)).advice(module.advice))
}
