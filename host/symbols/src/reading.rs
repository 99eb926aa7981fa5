//! Hands a document to the reader of its language.

use recoat_syntax::{Document, Language, Node};

use crate::summary::{Expr, Summary};
use crate::{javascript, python};

impl Summary {
    /// It parses the document, which must not be abridged.
    pub fn of(document: &Document) -> Self {
        Self::read(document, false)
    }

    /// The same, with TypeScript's interfaces, enums and namespaces among the classes.
    pub fn with_types(document: &Document) -> Self {
        Self::read(document, true)
    }

    fn read(document: &Document, reads_types: bool) -> Self {
        match document.language() {
            Language::Python => python::summarize(document),
            Language::Text => Self::default(),
            _ => javascript::summarize(document, reads_types),
        }
    }
}

impl Expr {
    /// What one of a document's nodes stands for. A definition stands for its class or function.
    pub fn of(document: &Document, node: Node) -> Self {
        match document.language() {
            Language::Python => python::Describer::new(document).describe(node),
            Language::Text => Self::Unknown,
            _ => javascript::Describer::new(document).describe(node),
        }
    }

    /// What it would mean for a document to import a module under this name or specifier.
    pub fn import_in(document: &Document, module: &str) -> Self {
        match document.language() {
            Language::Python => python::Describer::new(document).import(module),
            _ => Self::Import { name: module.into(), is_implicit: false },
        }
    }
}
