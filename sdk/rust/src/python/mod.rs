//! Typed views of Python's syntax, and the reasoning that most Python rules share.

mod calls;
pub mod classes;
mod guards;
mod layout;
mod lists;
mod names;
mod precedence;
mod strings;
mod types;
mod versions;

pub use calls::{Call, Method};
pub use guards::{disregarding_guards, is_anticipated, is_guarded};
pub use layout::{body_statements, docstring, indent_unit, insert_first, remove_statement};
pub use lists::{remove_in_place, remove_items};
pub use precedence::{Precedence, operand};
pub use strings::Str;
pub use types::Type;

use crate::{File, index, project};

/// The version of Python that the project is moving to, such as `(3, 11)`.
pub fn target() -> (u32, u32) {
    let version = project::target().strip_prefix("python").and_then(|version| version.split_once('.'));
    version.and_then(|(major, minor)| Some((major.parse().ok()?, minor.parse().ok()?))).unwrap_or((3, 13))
}

impl File {
    pub fn is_python2(&self) -> bool {
        self.dialect() == "python2"
    }

    /// Whether the text, as it stands, has syntax that only Python 2 accepts.
    pub fn is_plainly_python2(&self) -> bool {
        self.attribute("syntax") == Some("python2")
    }

    /// Whether an import of `module` here finds the project's own, and not the standard library's or a package's.
    pub fn imports_own(&self, module: &str) -> bool {
        index::locate(self, module.split('.').next().unwrap_or(module)).is_some()
    }

    /// Whether the file has `from __future__ import feature`.
    pub fn has_future(&'static self, feature: &str) -> bool {
        let statements = self
            .root()
            .parts()
            .take_while(|node| matches!(node.kind(), "future_import_statement" | "expression_statement"));
        let mut names =
            statements.filter(|node| node.is("future_import_statement")).flat_map(|node| node.parts());
        names.any(|name| name.field("name").unwrap_or(name).text() == feature)
    }
}
