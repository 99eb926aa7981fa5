//! What a rule reports.

use crate::wit::types;
use crate::{Fix, Place, Severity};

#[must_use]
pub struct Finding(types::Finding);

impl Finding {
    pub fn new(place: impl Place, message: impl Into<String>) -> Self {
        Self(types::Finding {
            rule: String::new(),
            path: place.path(),
            span: place.span(),
            message: message.into(),
            advice: None,
            severity: None,
            fixes: Vec::new(),
            attributes: Vec::new(),
        })
    }

    /// The offset at which its place begins.
    pub fn start(&self) -> u32 {
        self.0.span.start
    }

    pub fn has_fix(&self) -> bool {
        !self.0.fixes.is_empty()
    }

    /// Adds a condition to the end of its message.
    pub fn qualify(mut self, words: &str) -> Self {
        self.0.message += words;
        self
    }

    /// Says what a person could do about it.
    pub fn advice(mut self, advice: impl Into<String>) -> Self {
        self.0.advice = Some(advice.into());
        self
    }

    /// Overrides the rule's severity.
    pub fn severity(mut self, severity: Severity) -> Self {
        self.0.severity = Some(severity);
        self
    }

    /// Offers a fix. Further ones are alternatives, best first.
    pub fn fix(self, fix: Fix) -> Self {
        self.fixes([fix])
    }

    /// Offers each fix of an `Option` or a list.
    pub fn fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.0.fixes.extend(fixes.into_iter().map(|fix| fix.0));
        self
    }

    /// Says that this code cannot work after the upgrade whose fixes are in `group`. While the finding
    /// stands, that upgrade is not made, unless the project already has the new version.
    pub fn blocks(mut self, group: impl Into<String>) -> Self {
        self.0.attributes.push(("blocks".into(), group.into()));
        self
    }

    /// Keeps it out of reports. Its fixes are then only guesses for `migrate` to try where a test fails.
    pub fn on_failure(mut self) -> Self {
        self.0.attributes.push(("on-failure".into(), String::new()));
        self
    }

    /// For a place behind a check of a library's version. Only a failing test can then ask for its fixes.
    pub fn if_branch_runs(self) -> Self {
        const CONDITION: &str = ", if this branch runs on that version";
        if self.0.message.contains(CONDITION) {
            return self;
        }
        let defer = |fix: Fix| Some(fix.required_if(false).at_best(crate::Grade::Speculative));
        self.severity(Severity::Info).qualify(CONDITION).revise_fixes(defer)
    }

    /// Changes each fix that has been offered, or withdraws it by returning `None`.
    pub fn revise_fixes(mut self, revise: impl FnMut(Fix) -> Option<Fix>) -> Self {
        let offered = std::mem::take(&mut self.0.fixes);
        self.fixes(offered.into_iter().map(Fix).filter_map(revise))
    }

    pub(crate) fn into_wit(self, rule: &str) -> types::Finding {
        types::Finding { rule: rule.to_owned(), ..self.0 }
    }
}
