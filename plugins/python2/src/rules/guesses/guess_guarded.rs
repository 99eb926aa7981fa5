use recoat_sdk::prelude::*;
use recoat_sdk::{Rule, python};

use crate::rules::{builtins, library};

rule! {
    /// Guesses that a fallback or a version check was meant for an older Python, and does not help on Python 3.
    ///
    /// The other rules leave a guarded name alone. This one offers their fixes for it, where a test fails.
    ///
    /// ```python2
    /// import types
    ///
    /// try:
    ///     TEXT = types.UnicodeType
    /// except AttributeError:
    ///     TEXT = None
    /// ```
    ///
    /// ```python
    /// try:
    ///     TEXT = str
    /// except AttributeError:
    ///     TEXT = None
    /// ```
    id: "guess-guarded",
    risk: "The code may have been meant to stay dead on Python 3.",
    kinds: &["module"],
    triggers: &["except", "hasattr", "version"],
    dialects: &["python2"],
    on_failure: true,
    survey: true,
}

fn check(module: Node) -> Vec<Finding> {
    let is_about_names = |rule: &&Rule| {
        !rule.on_failure && rule.kinds.iter().any(|kind| matches!(*kind, "identifier" | "import_statement"))
    };
    let rules: Vec<&Rule> = builtins::RULES.iter().chain(library::RULES).filter(is_about_names).collect();
    let mut guesses = Vec::new();
    for node in module.subtree().filter(|node| node.is_named()) {
        for rule in rules.iter().filter(|rule| rule.kinds.contains(&node.kind())) {
            let (mut all, mut unguarded) = (Vec::new(), Vec::new());
            python::disregarding_guards(|| (rule.check)(node, &mut all));
            if !all.is_empty() {
                (rule.check)(node, &mut unguarded);
            }
            all.retain(|finding| unguarded.iter().all(|other| other.start() != finding.start()));
            guesses.extend(all.into_iter().map(as_guess));
        }
    }
    guesses
}

fn as_guess(finding: Finding) -> Finding {
    finding
        .revise_fixes(|fix| Some(fix.required_if(false).at_best(Grade::Speculative).family("guarded names")))
}
