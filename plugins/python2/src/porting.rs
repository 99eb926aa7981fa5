//! What holds for every rule: dead code is left alone, and a project that declares Python 2 gets no fixes.

use recoat_sdk::Rule;
use recoat_sdk::prelude::*;
use recoat_sdk::python::is_guarded;

use crate::rules::library::follows_dead_import;

/// Lists the rules of some modules, each with its findings passed through [`check`].
macro_rules! porting_rules {
    ($($module:ident),+ $(,)?) => {
        &[$(recoat_sdk::Rule {
            check: |node, findings| crate::porting::check(&$module::RULE, node, findings),
            ..$module::RULE
        }),+]
    };
}
pub(crate) use porting_rules;

pub fn check(rule: &Rule, node: Node, findings: &mut Vec<Finding>) {
    (rule.check)(node, findings);
    if findings.is_empty() {
        return;
    }
    // A local rule finds its place from one function, but its fix may depend on the others.
    node.file().require_whole();
    if follows_dead_import(node) {
        findings.clear();
    }
    // The fixes are for Python 3 alone. Under `--from python2` the host disregards a declared Python 2.
    if findings.is_empty() || project::oldest_python() >= (3, 0) {
        return;
    }
    // No check of the version saves syntax that Python 3 cannot read.
    if is_guarded(node) && !node.file().is_plainly_python2() {
        return findings.clear();
    }
    let advice = "The project declares Python 2, so add a version check, or port it with `--from python2`.";
    let report_only = |finding: Finding| finding.revise_fixes(|_| None).advice(advice);
    *findings = std::mem::take(findings).into_iter().map(report_only).collect();
}
