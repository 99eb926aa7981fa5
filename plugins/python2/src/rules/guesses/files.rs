//! Calls that open a file, and what is done with it.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str};

use super::strings::quoted;

#[derive(Clone, Copy)]
pub struct Opening {
    pub call: Call,
    /// The literal that gives the mode, if the call has one.
    literal: Option<Str>,
    pub mode: &'static str,
}

impl Opening {
    /// `None` also if the mode is computed.
    pub fn cast(node: Node) -> Option<Self> {
        let call = Call::cast(node).filter(|it| !it.has_splat())?;
        let (index, default) = match call.callee.qualified()?.as_str() {
            "builtins.open" | "os.fdopen" if !call.arguments().is_empty() => (1, "r"),
            "tempfile.TemporaryFile" | "tempfile.NamedTemporaryFile" => (0, "w+b"),
            _ => return None,
        };
        let literal = match call.argument(index, "mode") {
            Some(mode) => Some(Str::cast(mode)?),
            None => None,
        };
        Some(Self { call, literal, mode: literal.map_or(default, Str::body) })
    }

    pub fn is_binary(self) -> bool {
        self.mode.contains('b')
    }

    /// Whether someone has already chosen how it treats text.
    pub fn is_ported(self) -> bool {
        ["encoding", "newline", "errors"].iter().any(|name| self.call.keyword(name).is_some())
    }

    pub fn to_binary(self, fix: Fix) -> Fix {
        let mode = self.mode.replace(['t', 'U'], "");
        self.with(fix, &format!("{}b", if mode.is_empty() { "r" } else { &mode }), &[])
    }

    pub fn to_text(self, fix: Fix, keywords: &[(&str, &str)]) -> Fix {
        self.with(fix, &self.mode.replace('b', ""), keywords)
    }

    fn with(self, mut fix: Fix, mode: &str, keywords: &[(&str, &str)]) -> Fix {
        let (near, last) = (self.call.node, self.call.arguments().pop());
        let mut added = Vec::new();
        match self.literal {
            _ if mode == self.mode => {}
            Some(literal) => fix = fix.replace(literal.body_span(), mode),
            None if last.is_some_and(|it| it.is("keyword_argument")) => {
                added.push(format!("mode={}", quoted(near, mode)));
            }
            None => added.push(quoted(near, mode)),
        }
        added.extend(keywords.iter().map(|(name, value)| format!("{name}={}", quoted(near, value))));
        match last {
            _ if added.is_empty() => fix,
            Some(last) => fix.insert_after(last, format!(", {}", added.join(", "))),
            None => fix.insert_after(Span::at(self.call.list.start() + 1), added.join(", ")),
        }
    }

    /// The expressions that stand for this file: the call, or the uses of its variable up to the next value.
    pub fn uses(self) -> Vec<Node> {
        let node = self.call.node;
        let alias =
            || node.parent()?.of_kind("as_pattern")?.field("alias")?.subtree().find(|it| it.is("identifier"));
        let name = node.fills("assignment", "right").and_then(|it| it.field("left")).or_else(alias);
        let Some(binding) = name.and_then(|it| it.of_kind("identifier")?.binding()) else {
            return vec![node];
        };
        let others = binding.definitions.iter().filter(|it| Some(it.node) != name);
        let next = others.map(|it| it.node.start()).filter(|at| *at > node.end()).min();
        let is_this = |it: &Node| it.start() > node.end() && next.is_none_or(|next| it.start() < next);
        binding.uses.iter().copied().filter(is_this).collect()
    }
}

/// `BytesIO`, spelled as a call of `StringIO` spells that.
pub fn bytes_io(call: Call) -> Code {
    if call.callee.is("attribute") {
        code![import("io"), ".BytesIO"]
    } else {
        code![import("io").name("BytesIO")]
    }
}

pub fn use_bytes_io(fix: Fix, call: Call) -> Fix {
    match call.callee.field("attribute") {
        Some(name) => fix.replace(name, "BytesIO"),
        None => fix.replace(call.callee, bytes_io(call)).drop_import(import("io").name("StringIO")),
    }
}
