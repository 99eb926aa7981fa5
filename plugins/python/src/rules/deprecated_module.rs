use std::sync::LazyLock;

use recoat_sdk::prelude::*;
use recoat_sdk::python::is_guarded;
use recoat_table_engine::{Engine, Hooks};

include!(concat!(env!("OUT_DIR"), "/deprecated-module.rs"));
static TABLE: LazyLock<Engine> = LazyLock::new(|| Engine::compiled(KEYS, ROWS, HOOKS));

const HOOKS: Hooks = Hooks {
    spares_import: |name, _| is_guarded(name),
    spares_use: |node, _| is_guarded(node),
    follows_exports: false,
    ..Hooks::DEFAULT
};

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
    ///
    #[doc = docs!()]
    id: "deprecated-module",
    tags: &["deprecation"],
    known_as: &["UP023"],
    kinds: &["import_statement", "import_from_statement"],
    words: WORDS,
}

fn check(statement: Node) -> Vec<Finding> {
    TABLE.findings(statement)
}
