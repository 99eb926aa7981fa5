//! Works out strings, one of which a file must hold for a rule to match there.

use std::collections::HashMap;

use ast_grep_core::Pattern;
use ast_grep_core::matcher::PatternNode;
use ast_grep_language::SupportLang;
use regex_syntax::hir::literal::Extractor;
use serde_json::Value;

/// The start of a trigger is a trigger too, and tells nearly as much.
const LONGEST: usize = 32;
const MOST_PER_REGEX: usize = 32;

/// `None` if nothing is known, so that the rule must see every file.
type Triggers = Option<Vec<String>>;

/// Constraints are left out, since one whose variable is not bound is not applied.
pub fn of(document: &Value, grammar: SupportLang) -> Vec<String> {
    // Utils may be recursive, so one that another uses counts as unknown.
    let utils = document["utils"].as_object().into_iter().flatten();
    let utils = utils.map(|(id, util)| (id.as_str(), of_rule(util, grammar, &HashMap::new()))).collect();
    of_rule(&document["rule"], grammar, &utils).unwrap_or_default()
}

fn of_rule(rule: &Value, grammar: SupportLang, utils: &HashMap<&str, Triggers>) -> Triggers {
    let inner = |rule| of_rule(rule, grammar, utils);
    let conditions = rule.as_object()?.iter().filter_map(|(key, value)| match key.as_str() {
        "pattern" => of_pattern(value, grammar),
        "regex" => of_regex(value.as_str()?),
        "has" | "inside" | "precedes" | "follows" => inner(value),
        "all" => tightest(value.as_array()?.iter().filter_map(inner)),
        "any" => Some(value.as_array()?.iter().map(inner).collect::<Option<Vec<_>>>()?.concat()),
        "matches" => utils.get(value.as_str()?)?.clone(),
        _ => None,
    });
    let mut triggers = tightest(conditions)?;
    triggers.iter_mut().for_each(|trigger| trigger.truncate(trigger.floor_char_boundary(LONGEST)));
    triggers.sort();
    triggers.dedup();
    Some(triggers)
}

/// Of conditions that must all hold, the one whose shortest trigger is longest.
fn tightest(conditions: impl Iterator<Item = Vec<String>>) -> Triggers {
    let shortest = |triggers: &Vec<String>| triggers.iter().map(String::len).min().unwrap_or(0);
    conditions.max_by_key(shortest).filter(|triggers| shortest(triggers) > 1)
}

fn of_pattern(written: &Value, grammar: SupportLang) -> Triggers {
    let code = written.as_str().or(written["context"].as_str())?;
    let pattern = match written["selector"].as_str() {
        _ if written["strictness"] == "signature" => return None,
        Some(selector) => Pattern::contextual(code, selector, grammar),
        None => Pattern::try_new(code, grammar),
    };
    of_node(&pattern.ok()?.node)
}

/// Keywords and punctuation do not count: they are compared by kind, and some are skipped.
fn of_node(node: &PatternNode) -> Triggers {
    match node {
        PatternNode::Terminal { text, is_named: true, .. } => Some(vec![text.clone()]),
        PatternNode::Internal { children, .. } => tightest(children.iter().filter_map(of_node)),
        _ => None,
    }
}

fn of_regex(regex: &str) -> Triggers {
    let starts = Extractor::new().limit_total(MOST_PER_REGEX).extract(&regex_syntax::parse(regex).ok()?);
    starts.literals()?.iter().map(|start| String::from_utf8(start.as_bytes().into()).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_every_match_needs_is_a_trigger() {
        let cases: [(&str, &[&str]); 10] = [
            ("rule: {pattern: os.system($A)}", &["system"]),
            ("rule: {pattern: $A is not $B}", &[]),
            ("rule: {pattern: {context: eval($A), strictness: signature}}", &[]),
            ("rule: {pattern: {context: 'outermost(key=$A)', selector: keyword_argument}}", &["key"]),
            ("rule: {any: [pattern: eval($A), pattern: run($A)]}", &["eval", "run"]),
            ("rule: {any: [pattern: eval($A), kind: call]}", &[]),
            ("rule: {kind: call, not: {pattern: eval($A)}}", &[]),
            (
                "rule: {kind: call, has: {regex: '^(get|post)$', stopBy: {pattern: boundary}}}",
                &["get", "post"],
            ),
            ("rule: {kind: call, regex: 'get|'}", &[]),
            ("{rule: {matches: it}, utils: {it: {pattern: eval($A)}}}", &["eval"]),
        ];
        for (yaml, triggers) in cases {
            assert_eq!(
                of(&ast_grep_config::from_str(yaml).unwrap(), SupportLang::Python),
                triggers,
                "{yaml}"
            );
        }
    }
}
