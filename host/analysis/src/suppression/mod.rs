//! Silences findings by a `recoat: ignore[RULE]` comment, by a comment for another linter or by
//! `per-path-ignores`, as far as policy allows.

pub(crate) mod linters;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use recoat_config::{Rules, Selection, Workspace};
use recoat_model::{Finding, Severity, Span, UNUSED};
use recoat_plugin::{Source, nearest};
use recoat_report::By;
use recoat_syntax::{Document, Language};
use regex::Regex;

use crate::suppression::linters::LinterComments;

pub static DIRECTIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"recoat:[ ]?ignore[ ]?\[([^\]\n]*)\]").expect("the pattern is valid"));

/// One name in a comment.
struct Directive<'a> {
    word: &'a str,
    span: Span,
    /// From the comment's own line to the line of code that it is about.
    lines: RangeInclusive<u32>,
    is_used: bool,
}

fn names(word: &str, rule: &str) -> bool {
    word == "all" || word == rule || rule.split('/').next() == Some(word)
}

/// Takes the silenced findings out of a file's, and may add one for each comment that silences none.
pub(crate) fn silence(
    workspace: &Workspace,
    source: &Source,
    findings: &mut Vec<Finding>,
    reports_unused: bool,
) -> Vec<(Finding, By)> {
    let (document, rules) = (&source.document, &workspace.rules);
    let (mut directives, mut silenced) = (directives(document), Vec::new());
    let is_suppressible = |finding: &Finding| {
        finding.path == source.path && rules.may_suppress_in(&finding.rule, &finding.path)
    };
    if !directives.is_empty() {
        let is_named = |finding: &mut Finding| {
            let ends = [finding.span.start, finding.span.end.saturating_sub(1).max(finding.span.start)]
                .map(|at| document.lines().line(at));
            let about = directives.iter_mut().filter(|own| {
                names(own.word, &finding.rule) && ends.iter().any(|line| own.lines.contains(line))
            });
            is_suppressible(finding) && about.map(|own| own.is_used = true).count() > 0
        };
        silenced.extend(findings.extract_if(.., is_named).map(|finding| (finding, By::Comment)));
        let unused = directives.iter().filter(|directive| reports_unused && !directive.is_used);
        findings.extend(unused.filter_map(|directive| directive.complaint(rules, source)));
    }
    let codes = |finding: &Finding| {
        let (_, rule) = rules.find(&finding.rule)?;
        // The comments were written while the code ran on Python 2, so they cannot excuse what breaks on 3.
        let is_for_port = rule.dialects == ["python2"] || finding.fixes.iter().any(|fix| fix.required);
        Some(&rule.known_as).filter(|codes| !(codes.is_empty() || workspace.options.is_port && is_for_port))
    };
    if findings.iter().any(|finding| codes(finding).is_some())
        && let Some(comments) = LinterComments::of(document)
    {
        let is_covered = |finding: &mut Finding| {
            is_suppressible(finding)
                && codes(finding).is_some_and(|codes| comments.cover(finding.span, codes))
        };
        silenced.extend(findings.extract_if(.., is_covered).map(|finding| (finding, By::Comment)));
    }
    for (_, words) in workspace.ignores_by_path.iter().filter(|(pattern, _)| pattern.covers(&source.path)) {
        let is_named = |finding: &mut Finding| {
            words.iter().any(|word| names(word, &finding.rule)) && is_suppressible(finding)
        };
        silenced.extend(findings.extract_if(.., is_named).map(|finding| (finding, By::Path)));
    }
    silenced
}

fn directives(document: &Document) -> Vec<Directive<'_>> {
    let text = document.text();
    if !text.contains("recoat:") {
        return Vec::new();
    }
    let (lines, comments) = (document.lines(), document.comment_spans());
    let mut all = Vec::new();
    for list in DIRECTIVE.captures_iter(text).filter_map(|found| found.get(1)) {
        let span = Span::new(list.start() as u32, list.end() as u32);
        let first = lines.line(span.start);
        // Plain text has no known comments, so a directive's line stands for one.
        let of_text = (document.language() == Language::Text).then(|| lines.span(first));
        let Some(comment) = of_text.or(comments.iter().copied().find(|found| found.contains(span))) else {
            continue;
        };
        let before = &text[lines.span(lines.line(comment.start)).start as usize
            ..of_text.map_or(comment.start, |_| span.start) as usize];
        let is_alone = match of_text {
            Some(_) => !before.split("recoat:").next().unwrap_or_default().contains(char::is_alphanumeric),
            None => matches!(before.trim(), "" | "{"),
        };
        let last = if is_alone { lines.line(next_code(document, &comments, comment.end)) } else { first };
        all.extend(list.as_str().split(',').map(|word| Directive {
            word: word.trim(),
            span,
            lines: first..=last,
            is_used: false,
        }));
    }
    all
}

/// The next place that is no space, comment or decorator, nor the brace that closes a comment in JSX.
fn next_code(document: &Document, comments: &[Span], mut at: u32) -> u32 {
    let text = document.text();
    at += u32::from(text[at as usize..].starts_with('}'));
    loop {
        at = (text.len() - text[at as usize..].trim_start().len()) as u32;
        let decorator = || {
            document
                .tree()
                .node_at(at)
                .lineage()
                .find(|node| node.kind() == "decorator")
                .map(|node| node.span())
        };
        let skipped = comments
            .iter()
            .copied()
            .find(|node| node.start == at)
            .or_else(|| text[at as usize..].starts_with('@').then(decorator)?);
        match skipped.filter(|span| span.end > at) {
            Some(span) => at = span.end,
            None => return at,
        }
    }
}

impl Directive<'_> {
    /// `None` if this run cannot tell, because the rule did not run on the file or its plugin is not loaded.
    fn complaint(&self, rules: &Rules, Source { path, document, .. }: &Source) -> Option<Finding> {
        let (word, ids): (_, Vec<String>) = (self.word, rules.all().map(|entry| entry.0).collect());
        let named: Vec<_> = rules.all().filter(|(id, ..)| names(word, id)).collect();
        let message = if named.is_empty() {
            let is_misspelled = |(plugin, id): (&str, &str)| {
                rules.all().any(|(_, own, rule)| {
                    own.name() == plugin || (rule.id == id && !nearest(plugin, [own.name()]).is_empty())
                })
            };
            let is_foreign = word.split_once('/').is_some_and(|parts| !is_misspelled(parts));
            (!is_foreign).then(|| {
                format!(
                    "there is no rule or plugin `{word}`{}",
                    nearest(word, ids.iter().map(String::as_str))
                )
            })?
        } else if named.iter().all(|(id, ..)| !rules.may_suppress(id)) {
            format!("a policy requires `{word}`, so this comment has no effect")
        } else {
            let due = named.iter().filter(|(id, plugin, rule)| {
                (rule.default || id == word) && plugin.covers(rule, path, document.language())
            });
            let has_run = due.clone().all(|(.., rule)| !rules.is(rule, Selection::Off) && !rule.finish);
            has_run.then(|| format!("this comment ignores `{word}`, which finds nothing here"))?
        };
        let (rule, path, advice) = (UNUSED.into(), path.into(), Some("remove or correct it".into()));
        Some(Finding {
            rule,
            path,
            span: self.span,
            severity: Severity::Warning,
            message,
            advice,
            fixes: Vec::new(),
            blocks: None,
            on_failure: false,
        })
    }
}
