//! JavaScript's imports, exports and `require`, and the uses of what they bind.

mod default_export;
mod lists;

use recoat_sdk::javascript::meaning;
use recoat_sdk::prelude::*;

use crate::syntax::{self, Call};
use crate::usage::{Reach, Usage};
use crate::{Engine, Site};

/// Functions whose first argument names a module. Most are of `jest` and `vi`.
const LOADERS: [&str; 10] = [
    "import",
    "require",
    "resolve",
    "mock",
    "doMock",
    "unmock",
    "requireActual",
    "requireMock",
    "importActual",
    "unstable_mockModule",
];

pub fn check(engine: &'static Engine, node: Node) -> Vec<Site> {
    match node.kind() {
        "named_imports" | "export_clause" | "object_pattern" => lists::check(engine, node),
        "string" => Vec::from_iter(specifier(engine, node)),
        _ => read(engine, node),
    }
}

/// A member of a module, or a global.
fn read(engine: &'static Engine, node: Node) -> Vec<Site> {
    let word = syntax::member(node).map(|member| member.word).or(node.of_kind("identifier"));
    let is_candidate = word.is_some_and(|word| engine.words().contains(word.text()))
        && (!node.is("identifier")
            || node.binding().is_some_and(|variable| variable.kind == BindingKind::Builtin));
    let rows =
        is_candidate.then(|| meaning(node)).flatten().map(|name| engine.name(&name)).unwrap_or_default();
    let open = rows.into_iter().filter(|row| !(engine.hooks.spares_use)(node, *row));
    open.filter_map(|row| Usage { row, node, reach: Reach::Named }.site()).collect()
}

/// The name of a module that has moved, wherever it is loaded.
fn specifier(engine: &'static Engine, string: Node) -> Option<Site> {
    let (span, path) = syntax::string_body(string)?;
    let bare = path.strip_prefix("node:").unwrap_or(path);
    let Some(row) = engine.module(bare) else { return default_export::check(engine, string, span, bare) };
    let is_loader = |call: Call| {
        let is_of_tool = syntax::member(call.callee)
            .is_none_or(|member| matches!(member.receiver.text(), "jest" | "vi" | "require"));
        LOADERS.contains(&call.name())
            && (is_of_tool && call.callee.text() != "resolve")
            && call.arguments().first() == Some(&string)
    };
    let call = string.parent().and_then(|list| Call::cast(list.parent()?));
    if (string.field_name() != "source" && !call.is_some_and(is_loader))
        || (engine.hooks.spares_import)(string, row)
    {
        return None;
    }
    let new = row.new_module(bare).filter(|_| !row.is_successor_too_new());
    Some(row.site(string, new.map(|new| row.fix(format!("Use `{new}`")).replace(span, new))))
}
