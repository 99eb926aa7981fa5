//! An attempt that was woven in, and what the tests have made of it.

use recoat_derive::Gap;
use recoat_gate::{ChangeId, Checkpoint, Place, Progress, SiteId, reaches};
use recoat_model::{Frame, Status, SuiteOutcome, TestId};
use recoat_weave::Weave;

use crate::attempts::Attempt;

pub struct Step {
    pub attempt: Attempt,
    /// All that it found, whether or not they got a fix.
    pub sites: Vec<SiteId>,
    pub changes: Vec<ChangeId>,
    /// Where the code uses the names that it is about. If only an import was edited, no change lies there.
    pub uses: Vec<Place>,
    /// The tests whose error led to it.
    pub tests: Vec<TestId>,
    pub before: Checkpoint,
}

impl Step {
    /// A test that passes now and did not before, and that ran a place. What ran on import served them all.
    pub fn witness<'a>(&self, place: &Place, now: &'a SuiteOutcome) -> Option<&'a TestId> {
        let on_import = reaches(&now.shared_lines, place) || !now.has_coverage;
        let mut restored = now.with_status(Status::Passed).filter(|id| !self.before.outcome.passed(id));
        restored.find(|id| on_import || reaches(&now.tests[*id].lines, place))
    }

    pub fn further_test(&self, now: &SuiteOutcome) -> Option<&TestId> {
        self.tests.iter().find(|id| self.before.progress(id, now) >= Progress::Further)
    }

    /// Whether a library now trips over the type of what one of the sites gives it.
    fn is_refuted(&self, weave: &Weave, now: &SuiteOutcome) -> bool {
        let is_at_site = |frame: &Frame| {
            let mut places = self.sites.iter().map(|site| &weave.catalog.sites[*site].place);
            places.any(|place| place.path == frame.path && place.statement.contains(&frame.line))
        };
        now.tests.iter().any(|(id, test)| {
            let Some(failure) = &test.failure else { return false };
            let before = self.before.outcome.tests.get(id).and_then(|test| test.failure.as_ref());
            matches!(failure.kind.as_str(), "AttributeError" | "TypeError")
                && failure.surroundings.raised_in.is_some()
                && failure.frames.last().is_some_and(is_at_site)
                && before.is_some_and(|before| before.message != failure.message)
        })
    }

    /// Any name at all lets an import succeed. So a row that rests on a likeness needs a passing test to have run
    /// a use of the successor.
    pub fn is_confirmed(&self, weave: &Weave, now: &Checkpoint) -> bool {
        let kept = self.changes.iter().filter(|id| now.state.contains(**id));
        let mut places = kept.flat_map(|id| &weave.catalog.candidate(*id).places);
        let is_run = |place: &Place| self.witness(place, &now.outcome).is_some();
        match &self.attempt {
            attempt if attempt.is_trusted() => {
                places.any(is_run) || self.further_test(&now.outcome).is_some()
            }
            _ if self.is_refuted(weave, &now.outcome) => false,
            // The names that are imported from a module put it to the test.
            Attempt::Rows { lead, .. } if matches!(lead.gaps[..], [Gap::Module(_)]) => places.any(is_run),
            _ if places.clone().next().is_none() => false,
            _ => places.chain(&self.uses).any(|place| !is_import(weave, place) && is_run(place)),
        }
    }
}

fn is_import(weave: &Weave, place: &Place) -> bool {
    let line = weave.original_lines(&place.path).span(*place.statement.start());
    let first_word = weave.original(&place.path).text[line.range()].split_whitespace().next();
    matches!(first_word, Some("import" | "from"))
}
