//! Code that already copes with a library's old and new versions, or may do so.

use recoat_sdk::packages::{conditions, is_behind_version_check};
use recoat_sdk::prelude::*;
use recoat_sdk::python::is_anticipated;
use recoat_table::{Language, names};

use crate::{Row, Site, syntax};

/// Whether the code here falls back on the successor, or first asks for the old name or the new one.
pub fn is_checked_for(node: Node, row: Row) -> bool {
    let new_word =
        row.targets().first().map(|target| target.word().to_owned()).filter(|new| new != row.word());
    let names_successor = |part: Node| {
        let is_tested = syntax::member(part).is_some() && syntax::Call::of_callee(part).is_none();
        let word = syntax::member(part).filter(|_| is_tested).map(|member| member.word.text());
        new_word.is_some() && word.or(syntax::string_body(part).map(|(_, body)| body)) == new_word.as_deref()
    };
    let is_python = row.engine.language == Language::Python;
    conditions(node).any(|condition| condition.subtree().any(names_successor))
        || (is_python && is_anticipated(node) && !is_only_caught(node, row))
}

/// Whether all that guards a node is a `try` which knows nothing of the successor. Such a `try` is there for
/// something else, as for a library that may not be installed, and would only hide the failure.
fn is_only_caught(node: Node, row: Row) -> bool {
    let Some(part) = std::iter::once(node)
        .chain(node.ancestors())
        .find(|outer| outer.parent().is_some_and(|parent| parent.is("try_statement")))
    else {
        return false;
    };
    let signs: Vec<String> = match row.new_module(row.name).filter(|_| row.is_about_module()) {
        Some(module) => vec![names::last(&module).to_owned()],
        None => {
            row.targets().iter().map(|target| new_part(&target.full_name(), row.name).to_owned()).collect()
        }
    };
    let mut others = part.parent().into_iter().flat_map(Node::parts).filter(|other| *other != part);
    let knows_successor =
        others.any(|other| other.subtree().any(|word| signs.iter().any(|sign| sign == word.text())));
    let is_for_old_versions = part.field("value").is_some_and(|caught| {
        row.targets().is_empty()
            && ["AttributeError", "ImportError"].iter().any(|error| caught.text().contains(error))
    });
    let is_asked_for = conditions(node).any(|condition| condition.text().contains(row.word()));
    !(knows_successor || is_for_old_versions || is_asked_for)
}

/// The last word of a new name that the old one lacks.
fn new_part<'a>(new: &'a str, old: &str) -> &'a str {
    new.rsplit('.').find(|word| !old.split('.').any(|known| known == *word)).unwrap_or(new)
}

/// Makes a guess of a site whose branch may be for the old version alone.
pub fn doubt_behind_version_check(site: Site) -> Site {
    if site.row.engine.is_standard_library()
        || !is_behind_version_check(site.node, names::root(site.row.name))
    {
        return site;
    }
    Site { finding: site.finding.if_branch_runs(), ..site }
}
