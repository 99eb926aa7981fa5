//! Findings beside a session's own, such as those of a table that it has just derived. They share its weave.

use std::sync::Arc;

use recoat_analysis::{Analyzer, Question, Topic};
use recoat_config::Workspace;
use recoat_gate::ChangeSet;
use recoat_mend::Receivers;
use recoat_model::Finding;

use super::{Found, LiveFindings, prepare};

impl<'a> LiveFindings<'a> {
    /// The same files under another workspace's rules. They are of use only inside [`Self::lend_weave`].
    pub fn beside<'b>(&self, workspace: &'b Workspace, receivers: Receivers) -> LiveFindings<'b>
    where
        'a: 'b,
    {
        let mut analyzer = Analyzer::new(workspace, self.analyzer.target.clone(), self.analyzer.observer);
        analyzer.reports_syntax_errors = false;
        let mut aside = LiveFindings::new(analyzer, Arc::clone(&self.weave.files), self.scope.clone());
        let shared = self.observations.clone();
        aside.observations = shared.clone();
        aside.analyzer.answerer = Some(Arc::new(move |question: &Question| {
            let is_known =
                receivers.places.iter().any(|(path, span)| path == question.path && *span == question.span);
            match question.topic {
                Topic::Types if is_known => vec![receivers.class.clone()],
                _ => shared.lock().answer(question),
            }
        }));
        aside
    }

    /// Lets `aside` add to the catalog. Which sites are open, and which files are due for a check here, stay as they are.
    pub fn lend_weave<'b, T>(
        &mut self,
        aside: &mut LiveFindings<'b>,
        work: impl FnOnce(&mut LiveFindings<'b>) -> T,
    ) -> T {
        let catalog = &mut self.weave.catalog;
        let (open, blocked) = (std::mem::take(&mut catalog.open), std::mem::take(&mut catalog.blocked));
        let outdated = self.observations.lock().outdated.clone();
        std::mem::swap(&mut self.weave, &mut aside.weave);
        let result = work(aside);
        std::mem::swap(&mut self.weave, &mut aside.weave);
        (self.weave.catalog.open, self.weave.catalog.blocked) = (open, blocked);
        self.observations.lock().outdated.extend(outdated);
        result
    }

    /// Takes one finding, about a file as `state` leaves it, in the place of a check.
    pub fn offer_only(&mut self, state: &ChangeSet, finding: Finding) {
        let (overlay, path) = (self.weave.overlay(state), finding.path.clone());
        let found = prepare(vec![finding], None, &overlay).into_iter();
        self.found.insert(path, found.map(|found| Found { from_finish: false, ..found }).collect());
        self.offer(state);
    }
}
