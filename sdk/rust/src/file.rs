//! A source file. Its text, tree and names cross from the host on first use.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use crate::wit::{host, types};
use crate::{Binding, Node, Span, project};

pub struct File {
    pub(crate) handle: host::File,
    under_check: bool,
    info: OnceCell<types::FileInfo>,
    text: OnceCell<String>,
    tree: OnceCell<types::Tree>,
    bindings: RefCell<BTreeMap<u32, Option<&'static Binding>>>,
}

impl File {
    pub(crate) fn new(handle: host::File, under_check: bool) -> &'static Self {
        let (info, text, tree, bindings) = Default::default();
        Box::leak(Box::new(Self { handle, under_check, info, text, tree, bindings }))
    }

    fn info(&self) -> &types::FileInfo {
        self.info.get_or_init(|| self.handle.info())
    }

    /// What the call itself says of the file under check. To ask for `info` costs a pass over the text.
    fn told(&self, key: &str) -> Option<&'static str> {
        project::attribute(key).filter(|_| self.under_check)
    }

    /// How a finding or an edit names this file.
    pub(crate) fn address(&self) -> Option<String> {
        (!self.under_check).then(|| self.path().to_owned())
    }

    pub fn path(&self) -> &str {
        self.told("path").unwrap_or_else(|| &self.info().path)
    }

    pub fn language(&self) -> &str {
        &self.info().language
    }

    pub fn dialect(&self) -> &str {
        &self.info().dialect
    }

    /// The name by which other files import this one.
    pub fn module(&self) -> &str {
        self.told("module").unwrap_or_else(|| &self.info().module)
    }

    pub fn is_test(&self) -> bool {
        self.told("is-test").map_or_else(|| self.info().is_test, |value| value == "true")
    }

    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.info().attributes.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// Every line break in it is `\n`. Reading it costs no parse.
    #[inline]
    pub fn text(&self) -> &str {
        self.text.get_or_init(|| self.handle.text())
    }

    #[inline]
    pub fn slice(&self, span: Span) -> &str {
        self.text().get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// The line that holds an offset, without its line break.
    pub fn line_at(&self, offset: u32) -> Span {
        let (before, after) = self.text().split_at_checked(offset as usize).unwrap_or((self.text(), ""));
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        Span { start: start as u32, end: (before.len() + after.find('\n').unwrap_or(after.len())) as u32 }
    }

    pub(crate) fn tree(&self) -> &types::Tree {
        self.tree.get_or_init(|| self.handle.tree())
    }

    pub fn root(&'static self) -> Node {
        Node::new(self, 0)
    }

    /// For a `local` rule that must see the whole tree after all. The call may start again.
    pub fn require_whole(&self) {
        self.handle.require_whole();
    }

    /// Where the file has syntax that no dialect accepts, and what is wrong there.
    pub fn syntax_errors(&self) -> Vec<(Span, String)> {
        self.handle.syntax_errors().into_iter().map(|error| (error.span, error.message)).collect()
    }

    pub(crate) fn binding(&'static self, number: u32) -> Option<&'static Binding> {
        let fetch =
            || self.handle.binding(number).map(|binding| &*Box::leak(Box::new(Binding::new(self, binding))));
        *self.bindings.borrow_mut().entry(number).or_insert_with(fetch)
    }
}
