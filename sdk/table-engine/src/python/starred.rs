//! `from module import *`.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{is_guarded, remove_statement};
use recoat_table::Kind;

use super::is_own_module;
use crate::usage::{Reach, Usage};
use crate::{Engine, Row, Site, syntax};

/// The import of a module that was split goes on to its new home once each listed name has an import of its own.
pub fn check(engine: &'static Engine, statement: Node, path: Node) -> Vec<Site> {
    let (file, module) = (statement.file(), path.text());
    let moved = engine.module(module);
    if moved.is_some_and(|row| (engine.hooks.spares_import)(path, row)) {
        return Vec::new();
    }
    let is_candidate = |node: &Node| node.is("identifier") && engine.words().contains(node.text());
    let usages = |node: Node| {
        let rows = engine.name(&format!("{module}.{}", node.text())).into_iter();
        rows.filter(|row| row.change.kind == Kind::Name).map(move |row| Usage {
            row,
            node,
            reach: Reach::Named,
        })
    };
    let mut sites: Vec<Site> =
        file.root().subtree().filter(is_candidate).flat_map(usages).filter_map(site).collect();
    let is_ready = |row: &Row| row.change.split_into().is_none() || sites.is_empty();
    if let Some(row) = moved.filter(is_ready) {
        let fix =
            row.new_module(module).filter(|_| !row.is_successor_too_new()).map(|new| match new.as_str() {
                "builtins" if row.change.split_into().is_some() => {
                    remove_statement(row.weigh(Fix::safe("Remove the import")), statement)
                }
                new => row.fix(format!("Import from `{new}`")).at_best(Grade::Risky).replace(path, new),
            });
        sites.push(row.site(path, fix));
    }
    if !sites.is_empty() && is_own_module(engine, file, module) { Vec::new() } else { sites }
}

fn site(usage: Usage) -> Option<Site> {
    let node = usage.node;
    let variable =
        node.binding().filter(|variable| variable.kind == BindingKind::Unknown && !is_guarded(node))?;
    let site = usage.site()?;
    // Another `*` import may be where the name comes from.
    let grade = match variable.star_imports.len() {
        1 => return Some(site),
        _ if syntax::is_everyday(node.text()) => Grade::Speculative,
        _ if node.file().is_python2() => return Some(site),
        _ => Grade::Risky,
    };
    Some(Site {
        finding: site.finding.revise_fixes(|fix| Some(fix.at_best(grade).required_if(false))),
        ..site
    })
}
