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

pub use exports::aliased_words;
pub use hooks::{Hooks, Rewriter, assignments_to};
pub use members::Confidence;
pub use python::imported_names;
pub use recoat_table::names;
pub use row::Row;
pub use rows::Engine;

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
        sites.into_iter().map(guards::doubt_behind_version_check).collect()
    }

    /// The same, for a plugin whose one rule stands for all the rows.
    pub fn findings(&'static self, node: Node) -> Vec<Finding> {
        self.check(node).into_iter().map(|site| site.finding).collect()
    }
}
