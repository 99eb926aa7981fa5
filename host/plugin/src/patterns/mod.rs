//! Rules written in YAML, which need no compiler: ast-grep's, and regular expressions over plain text.
//!
//! They are data that the host interprets, so no sandbox surrounds them. `bounds` limits what a file
//! may hold, and `watch` and `meter` what loading it or one call may use.

mod about;
mod bounds;
mod bundle;
mod load;
mod meter;
mod scope;
mod structural;
mod text;
mod triggers;
mod watch;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, Ordering};

use ast_grep_language::SupportLang;
use recoat_model::{Change, Edit, FileEdits, Finding, Fix, Grade, Severity, Span};
use recoat_syntax::Language;

pub use self::bundle::{bundle_rules, check_bundled, is_yaml};
pub use self::meter::Metered;
use self::scope::{Grammars, Scope};
use self::structural::{Parsed, TreeRule};
use self::text::TextRule;
use self::watch::{HALTED_MEBIBYTES, Place};
use crate::accept::clipped;
use crate::{Call, Fault, Rule, Source, limits};

#[derive(Default)]
pub(crate) struct Patterns {
    rules: HashMap<String, Arc<Pattern>>,
    grammars: Grammars,
    /// The rule files themselves, trimmed. A text rule would otherwise find and fix its own words.
    own_texts: HashSet<String>,
    /// The rules that no comment silences.
    pub unsuppressed: HashSet<String>,
    timeouts: AtomicU32,
    /// What calls have left allocated: the caches of regexes, and all that a halted thread holds.
    kept_bytes: AtomicI64,
}

struct Pattern {
    matcher: Matcher,
    scope: Scope,
    advice: Option<String>,
    grade: Grade,
    required: bool,
    group: Option<String>,
    /// Code blocks, as in the docs of a component's rule.
    example: Option<String>,
}

enum Matcher {
    Tree(Box<TreeRule>),
    Text(TextRule),
}

/// A rule as one call needs it. The call owns all that it uses, since its thread may outlive the caller.
struct Chosen {
    id: String,
    severity: Severity,
    may_be_suppressed: bool,
    pattern: Arc<Pattern>,
}

/// One match.
struct Hit {
    range: Range<usize>,
    message: String,
    rewrites: Vec<Rewrite>,
}

struct Rewrite {
    title: Option<String>,
    range: Range<usize>,
    text: String,
}

impl Patterns {
    /// Files are picked by their paths, so it does not matter which languages the host has.
    pub fn covers(&self, rule: &Rule, path: &str, language: Language) -> bool {
        self.rules.get(&rule.id).is_some_and(|pattern| {
            let grammar = pattern.matcher.grammar();
            (grammar.is_none() || grammar == self.grammars.of(path, language)) && pattern.scope.holds(path)
        })
    }

    pub fn example(&self, rule: &Rule) -> Option<&str> {
        self.rules.get(&rule.id)?.example.as_deref()
    }

    pub fn check(&self, plugin: &str, call: &Call, source: &Source) -> Result<Vec<Finding>, Fault> {
        if self.timeouts.load(Ordering::Relaxed) >= limits::TIMEOUTS {
            return Err(Fault::GivenUp(limits::TIMEOUTS));
        }
        if self.kept_bytes.load(Ordering::Relaxed) >= limits::MEMORY_BYTES as i64 {
            let limit = limits::MEMORY_BYTES >> 20;
            return Err(Fault::Unusable(format!("it has used up its {limit} MiB of memory")));
        }
        let (path, text) = (&source.path, source.document.text());
        if self.own_texts.contains(text.trim()) {
            return Ok(Vec::new());
        }
        let rules = call.rules.iter().filter(|rule| self.covers(rule, path, source.document.language()));
        let choose = |rule: &&Rule| Chosen {
            id: rule.id.clone(),
            severity: rule.severity,
            may_be_suppressed: !self.unsuppressed.contains(&rule.id),
            pattern: Arc::clone(&self.rules[&rule.id]),
        };
        let rules: Vec<Chosen> = rules.map(choose).collect();
        let Some(first) = rules.first() else { return Ok(Vec::new()) };
        let is_broken = Arc::new(AtomicBool::new(false));
        let report = Report {
            is_broken: Arc::clone(&is_broken),
            plugin: plugin.to_owned(),
            path: path.clone(),
            text: text.into(),
            is_writable: call.snapshot.check_writable(path).is_ok(),
            with_changes: call.with_changes,
            findings: Vec::new(),
            bytes: 0,
        };
        let running = Place::default();
        running.set(&first.id);
        let place = running.clone();
        let (result, kept_bytes) =
            match watch::run(limits::time(text.len()), move || report.fill(&rules, &place)) {
                Ok(ended) => ended,
                Err(fault @ Fault::Memory(HALTED_MEBIBYTES)) => (Err(fault), limits::MEMORY_BYTES as i64),
                Err(fault) => (Err(fault), 0),
            };
        if result.is_ok() && is_broken.load(Ordering::Relaxed) {
            // The host reports the errors of a tree that has been asked for, and ast-grep's is not its own.
            source.document.tree();
        }
        self.kept_bytes.fetch_add(kept_bytes, Ordering::Relaxed);
        result.map_err(|fault| {
            self.timeouts.fetch_add(matches!(fault, Fault::Time(_)).into(), Ordering::Relaxed);
            Fault::InRule(running.get(), Box::new(fault))
        })
    }
}

impl Matcher {
    fn grammar(&self) -> Option<SupportLang> {
        match self {
            Self::Tree(rule) => Some(rule.grammar()),
            Self::Text(_) => None,
        }
    }
}

/// One call's findings, within the limits on a component's result.
struct Report {
    plugin: String,
    path: String,
    text: Arc<str>,
    /// Set if part of the text could not be parsed.
    is_broken: Arc<AtomicBool>,
    is_writable: bool,
    with_changes: bool,
    findings: Vec<Finding>,
    bytes: usize,
}

impl Report {
    /// Returns the findings, and how many bytes the rules have left allocated.
    fn fill(mut self, rules: &[Chosen], running: &Place) -> (Result<Vec<Finding>, Fault>, i64) {
        let result = self.search(rules, running);
        // Once the findings are copied and freed, all that still counts is what the rules keep.
        let findings = result.map(|()| meter::exempt(|| self.findings.clone()));
        self.findings = Vec::new();
        (findings, meter::held_bytes())
    }

    fn search(&mut self, rules: &[Chosen], running: &Place) -> Result<(), Fault> {
        let text = Arc::clone(&self.text);
        let grammar = rules.iter().find_map(|rule| rule.pattern.matcher.grammar());
        // The tree is the host's, as it is for a component.
        let parsed = meter::exempt(|| grammar.map(|grammar| Parsed::new(&text, grammar)).transpose())?;
        self.is_broken.store(parsed.as_ref().is_some_and(|parsed| parsed.is_broken), Ordering::Relaxed);
        let nodes = meter::exempt(|| parsed.as_ref().map(Parsed::nodes));
        let result = rules.iter().try_for_each(|rule| {
            running.set(&rule.id);
            let mut add = |hit| self.add(rule, hit);
            match (&rule.pattern.matcher, &nodes) {
                (Matcher::Text(matcher), _) => matcher.search(&text, &mut add),
                (Matcher::Tree(matcher), Some(nodes)) => {
                    matcher.search(nodes, rule.may_be_suppressed, &mut add)
                }
                (Matcher::Tree(_), None) => Ok(()),
            }
        });
        meter::exempt(|| drop(nodes));
        meter::exempt(|| drop(parsed));
        result
    }

    fn add(&mut self, rule: &Chosen, hit: Hit) -> Result<(), Fault> {
        let (path, text, pattern) = (&self.path, &self.text, &rule.pattern);
        let message = clipped(hit.message.trim().to_owned());
        let message = if message.is_empty() { format!("This matches `{}`", rule.id) } else { message };
        self.bytes += message.len() + pattern.advice.as_ref().map_or(0, String::len);
        let mut fixes = Vec::new();
        for Rewrite { title, range, text: new } in hit.rewrites {
            let old = text
                .get(range.clone())
                .ok_or_else(|| Fault::Invalid("an edit does not fit the file".into()))?;
            self.bytes += new.len() + title.as_ref().map_or(0, String::len) + size_of::<Fix>();
            self.bytes += pattern.group.as_ref().map_or(0, String::len);
            if !self.is_writable || old == new {
                continue;
            }
            let title = clipped(title.unwrap_or_else(|| describe(&new)));
            let edits = vec![Edit { span: span(range), text: new }];
            let edits =
                self.with_changes.then(|| FileEdits { path: path.clone(), edits, ..Default::default() });
            fixes.push(Fix {
                title,
                grade: pattern.grade,
                required: pattern.required,
                group: pattern.group.as_ref().map(|group| format!("{}/{group}", self.plugin)),
                change: Change { files: edits.into_iter().collect(), operations: Vec::new() },
                attributes: Default::default(),
            });
        }
        self.findings.push(Finding {
            rule: format!("{}/{}", self.plugin, rule.id),
            path: path.clone(),
            span: span(hit.range),
            severity: rule.severity,
            message,
            advice: pattern.advice.clone(),
            fixes,
            blocks: None,
            on_failure: false,
        });
        if self.findings.len() > limits::FINDINGS {
            Err(Fault::Output(format!("more than {} findings", limits::FINDINGS)))
        } else if self.bytes > limits::OUTPUT_BYTES {
            Err(Fault::Output(format!("more than {} MiB of messages and fixes", limits::OUTPUT_BYTES >> 20)))
        } else {
            Ok(())
        }
    }
}

fn span(range: Range<usize>) -> Span {
    Span::new(range.start as u32, range.end as u32)
}

/// A title for a fix that has none.
fn describe(replacement: &str) -> String {
    match replacement.trim() {
        "" => "Remove it".into(),
        short if short.len() <= 60 && !short.contains('\n') => format!("Write `{short}`"),
        _ => "Rewrite it".into(),
    }
}
