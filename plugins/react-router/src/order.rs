//! Makes version 6's best match the route that was version 5's first match.

use recoat_sdk::prelude::*;

use crate::jsx::{Tag, operand};
use crate::pattern::{Pattern, is_parameter};
use crate::plan::{Outcome, blocked};

pub struct Choice {
    pub tag: Tag,
    /// Relative to the parent route.
    pub patterns: Vec<Pattern>,
    /// The attributes of each `Route`, where the patterns do not give them.
    pub spelled: Vec<String>,
    /// What must hold for no earlier route to take its URLs.
    pub guards: Vec<String>,
    /// Why no URL ever reached it.
    pub dead: Option<String>,
}

impl Choice {
    pub fn new(tag: Tag) -> Self {
        Self { tag, patterns: Vec::new(), spelled: Vec::new(), guards: Vec::new(), dead: None }
    }
}

/// The tests that decide whether an element is there, each with the result that it needs.
fn conditions(tag: Tag) -> Vec<(Node, bool)> {
    let lineage =
        std::iter::once(tag.node).chain(tag.node.ancestors().take_while(|it| !it.is("jsx_element")));
    let test = |node: Node| match (node.parent()?.kind(), node.field_name()) {
        ("binary_expression", "right") => Some((node.parent()?.field("left")?, true)),
        ("ternary_expression" | "if_statement", side @ ("consequence" | "alternative")) => {
            Some((node.parent()?.field("condition")?, side == "consequence"))
        }
        _ => None,
    };
    lineage.filter_map(test).collect()
}

/// A test without its `!`, and the result needed of that.
fn positive((test, holds): (Node, bool)) -> (Node, bool) {
    test.child("!").and(test.field("argument")).map_or((test, holds), |it| (it, !holds))
}

pub fn settle(choices: &mut [Choice]) -> Outcome {
    for later in 1..choices.len() {
        let (before, after) = choices.split_at_mut(later);
        for first in before.iter_mut().filter(|it| it.dead.is_none()) {
            if after[0].dead.is_none() {
                give_way(first, &mut after[0])?;
            }
        }
    }
    Ok(())
}

fn give_way(first: &mut Choice, later: &mut Choice) -> Outcome {
    let tests = |it: &Choice| conditions(it.tag).into_iter().map(positive).collect::<Vec<_>>();
    let (mut needs, others) = (tests(first), tests(later));
    let among = |test: Node, holds: bool| others.iter().any(|it| it.0.text() == test.text() && it.1 == holds);
    if needs.iter().any(|it| among(it.0, !it.1)) {
        return Ok(());
    }
    needs.retain(|it| !among(it.0, it.1));
    let variants = |it: &Choice| it.patterns.iter().flat_map(Pattern::variants).collect::<Vec<_>>();
    let (ours, theirs) = (variants(first), variants(later));
    let mut stolen = Vec::new();
    for (own, other) in ours.iter().flat_map(|own| theirs.iter().map(move |other| (own, other))) {
        let Some(shared) = own.shared(other) else { continue };
        if !ours.iter().any(|it| it.covers(&shared) && it.rank() >= other.rank()) {
            stolen.push((own, other, shared));
        }
    }
    let Some((own, other, _)) = stolen.first() else { return Ok(()) };
    let is_covered = |other: &Pattern| ours.iter().any(|own| own.covers(other));
    let is_sensitive = first.tag.has(&["sensitive"]);
    if theirs.iter().all(is_covered) && !is_sensitive {
        let unless =
            |(test, holds): &(Node, bool)| format!("{}{}", if *holds { "!" } else { "" }, operand(*test));
        match &needs.iter().map(unless).collect::<Vec<_>>()[..] {
            [] => {
                later.dead =
                    Some(format!("an earlier route always took \"/{}\"", other.text().trim_end_matches("/*")))
            }
            [only] => later.guards.push(only.clone()),
            several => later.guards.push(format!("({})", several.join(" || "))),
        }
        return Ok(());
    }
    // The first route can claim the shared URLs by a path of their own, if that keeps its parameters.
    let keeps = |(own, _, shared): &(&Pattern, &Pattern, Pattern)| {
        own.segments.iter().zip(&shared.segments).all(|(a, b)| !is_parameter(a) || a == b)
    };
    if !first.spelled.is_empty() || !stolen.iter().all(keeps) {
        return blocked(
            format!(
                "version 6 would pick `/{}` for some URLs that the earlier `/{}` takes",
                other.text(),
                own.text()
            ),
            "Make the two paths distinct, or put the one that should win first, and migrate again.",
        );
    }
    first.patterns.extend(stolen.into_iter().map(|it| it.2));
    Ok(())
}
