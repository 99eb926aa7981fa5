//! Methods and attributes, which count only on the class that had them and on its subclasses.

mod kinship;
mod overrides;

use recoat_sdk::prelude::*;
use recoat_table::{Only, names};

pub use kinship::{Confidence, is_same_class, of_class, of_receiver};

use crate::syntax;
use crate::usage::{Reach, Usage, new_member};
use crate::{Engine, Row, Site};

pub fn check(engine: &'static Engine, node: Node) -> Vec<Site> {
    let Some(member) = syntax::member(node) else { return overrides::check(engine, node) };
    let site = |row: Row| {
        // Another method may show the receiver's class.
        node.file().require_whole();
        let usage = if syntax::Call::of_callee(node).is_some() { Only::Calls } else { Only::Reads };
        if row.change.only.is_some_and(|only| only != usage) || (engine.hooks.spares_use)(node, row) {
            return None;
        }
        let kinship = of_receiver(row, member.receiver, node)?;
        let reach = if kinship.is_class { Reach::Named } else { Reach::Instance };
        let site = Usage { row, node, reach }.site()?;
        // A method of the new name that calls the old one would call itself.
        let function = node
            .ancestors()
            .find(|outer| matches!(outer.kind(), "function_definition" | "method_definition"));
        let caller = function.and_then(|function| function.field("name")).map(|name| name.text().to_owned());
        let recurses = matches!(member.receiver.text(), "self" | "this")
            && caller.is_some()
            && caller == new_member(row);
        let finding = if recurses { site.finding.revise_fixes(|_| None) } else { site.finding };
        Some(weigh(Site { finding, ..site }, kinship.confidence))
    };
    engine.member(member.word.text()).into_iter().filter_map(site).collect()
}

/// Lowers a site's fixes to what is known of the class, and ties them to the overrides that change too.
pub fn weigh(site: Site, confidence: Confidence) -> Site {
    let row = site.row;
    let revise = |fix: Fix| {
        let tied = |fix: Fix| if overrides::are_renamed(row) { fix.group(row.group()) } else { fix };
        match confidence {
            Confidence::Certain => Some(tied(fix)),
            Confidence::Likely => Some(tied(fix).at_best(Grade::Risky)),
            Confidence::Plausible => Some(fix.required_if(false).at_best(Grade::Risky)),
            Confidence::Guess => Some(fix.required_if(false).at_best(Grade::Speculative)),
            Confidence::Mixed => None,
        }
    };
    let finding = site.finding.revise_fixes(revise);
    let advice = |doubt: &str| format!("{} {doubt}", row.advice()).trim().to_owned();
    let finding = match confidence {
        Confidence::Certain | Confidence::Likely => finding,
        Confidence::Plausible => finding.severity(Severity::Warning),
        Confidence::Guess if !row.engine.hooks.reports_plain_words && !is_telling(row) => {
            finding.on_failure()
        }
        Confidence::Guess => finding
            .severity(Severity::Info)
            .qualify(&format!(", if this is a `{}`", names::last(row.owner())))
            .advice(advice("The object's class is unknown.")),
        Confidence::Mixed => finding.advice(advice("The tests also saw objects of other classes here.")),
    };
    Site { finding, ..site }
}

/// Whether a row's word is unlikely to be that of any other class, or to be right for the new version.
fn is_telling(row: Row) -> bool {
    !syntax::is_everyday(row.word()) && !row.change.keeps_name() && index::definers(row.word()).is_empty()
}
