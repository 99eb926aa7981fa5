//! Applies the rows of a change table, inside a plugin. docs/tables.md describes what it does.
//!
//! [`Engine::check`] finds the [`Site`]s that start at one node:
//!
//! | Node | Sites | Module |
//! |---|---|---|
//! | An import | The import, and the uses of what it binds | `python`, `javascript` |
//! | An attribute | A member of an instance or a class | `members` |
//! | A definition in a class | An override | `members` |
//! | A call or an attribute | What an alias or another file's export leads to | `indirect` |
//! | A call or a string | A name in a string | `strings` |
//!
//! All of them leave the edits for one use to `usage`, and the judging of versions to `row`.

mod arguments;
mod exports;
mod guards;
mod hooks;
mod indirect;
mod javascript;
mod members;
mod python;
mod row;
mod rows;
mod strings;
mod syntax;
mod target;
pub mod template;
mod usage;

use recoat_sdk::prelude::*;
use recoat_table::Language;

pub use exports::{aliased_words, survey};
pub use hooks::{Hooks, Rewriter, assignments_to};
pub use members::Confidence;
pub use python::{definition, imported_names, manifests as python_manifests};
pub use recoat_table::{PYTHON_MANIFESTS, Version, names};
pub use row::Row;
pub use rows::Engine;

/// The kinds of Python's nodes at which a site may start.
pub const KINDS: &[&str] = &[
    "import_statement",
    "import_from_statement",
    "attribute",
    "call",
    "string",
    "function_definition",
    "assignment",
];

/// Includes what a plugin's build script made of a table, and declares its engine as `TABLE`.
#[macro_export]
macro_rules! compiled {
    ($table:literal, $hooks:expr) => {
        include!(concat!(env!("OUT_DIR"), "/", $table, ".rs"));
        pub static TABLE: std::sync::LazyLock<$crate::Engine> = std::sync::LazyLock::new(|| {
            $crate::Engine::compiled(PACKAGE, KEYS, ROWS, OLD_WORDS, FOLLOWED, $hooks)
        });
    };
}

/// A place that a row is about.
pub struct Site {
    pub row: Row,
    pub node: Node,
    pub finding: Finding,
}

impl Site {
    /// Leaves it to a failing test to ask for its fixes.
    fn into_guess(self) -> Self {
        let defer = |fix: Fix| Some(fix.required_if(false).at_best(Grade::Speculative));
        Self { finding: self.finding.revise_fixes(defer), ..self }
    }

    /// What only the tests or the build need is no reason for a dependency.
    fn declaring_needs(self) -> Self {
        let file = self.node.file();
        let needs =
            self.row.change.requires.as_deref().filter(|_| !file.is_test() && file.path() != "setup.py");
        let Some((declare, requirement)) = self.row.engine.hooks.declare.zip(needs) else { return self };
        Self {
            finding: self.finding.revise_fixes(|fix| {
                // To drop an import needs nothing.
                Some(if fix.has_edits() { declare(fix, requirement) } else { fix })
            }),
            ..self
        }
    }
}

impl Engine {
    pub fn check(&'static self, node: Node) -> Vec<Site> {
        let mut sites = match (self.language, node.kind()) {
            (Language::Python, "import_statement") => python::plain_import(self, node),
            (Language::Python, "import_from_statement") => python::from_import(self, node),
            (Language::Python, _) => Vec::new(),
            (Language::JavaScript, _) => javascript::check(self, node),
        };
        sites.extend(members::check(self, node));
        sites.extend(strings::check(self, node));
        if self.hooks.follows_exports {
            sites.extend(indirect::check(self, node));
        }
        // A project that is the library, or holds a copy of it, does not move to another release.
        sites.retain(|site| !(self.is_built_in_library() && node.file().imports_own(site.row.name)));
        // A site is found from its own function, but its fix depends on the rest of the file.
        if !sites.is_empty() {
            node.file().require_whole();
        }
        sites.into_iter().map(guards::doubt_behind_version_check).map(Site::declaring_needs).collect()
    }

    /// The same, for a plugin whose one rule stands for all the rows.
    pub fn findings(&'static self, node: Node) -> Vec<Finding> {
        self.check(node).into_iter().map(|site| site.finding).collect()
    }
}
