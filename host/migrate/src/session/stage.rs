//! Weaves a proposal in beside the plugins' fixes, and puts it to the guard and then the gate.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use recoat_analysis::Unreadable;
use recoat_gate::{Candidate, ChangeId, ChangeSet, Moves, Place, Refusal, Role, Site, Standing, renamed};
use recoat_model::{Change, Edit, Event, FileEdits, FileOperation, Grade, Span};
use recoat_report::Rejected;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::decision::Decision;
use crate::error::Error;
use crate::session::proposal::{Author, Proposal, Replacement, Verdict};
use crate::session::work::{Staged, Work};

/// Why a proposal cannot be staged.
#[derive(Debug, thiserror::Error)]
pub enum Unstageable {
    #[error(transparent)]
    Unwritable(#[from] recoat_project::Error),
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error("{0} is not among the files that this run may change")]
    OutOfScope(String),
    #[error("{0} is part of the tests, which a model never edits")]
    EditsTests(String),
    #[error("a model may not create, move or delete files")]
    MovesFiles,
    #[error("{paths} is missing, or would be overwritten")]
    NoPlace { paths: String },
    #[error("the old and the new text are the same")]
    SameText,
    #[error("{0} does not hold the old text exactly")]
    OldTextMissing(String),
    #[error("{0} holds the old text more than once; include more of its lines")]
    OldTextRepeats(String),
    #[error("it clashes with another change")]
    Clashes,
    #[error("in {path}, {reason}")]
    Guarded { path: String, reason: String },
    #[error("it changes nothing")]
    ChangesNothing,
}

impl Work<'_> {
    pub fn stage(&mut self, proposal: Proposal) -> Verdict {
        let mut state = self.present.clone();
        match self.weave_in(&proposal, &mut state) {
            Ok(changes) => {
                self.staged.push(Staged { proposal, changes });
                self.show(state);
                Verdict::Staged
            }
            Err(why) => Verdict::Refused { reason: why.to_string() },
        }
    }

    pub fn judge_staged(&mut self, decision: &mut Decision) -> Result<Verdict, Error> {
        self.note_findings_before(decision);
        let staged = std::mem::take(&mut self.staged);
        let ids: Vec<ChangeId> = staged.iter().flat_map(|staged| staged.changes.clone()).collect();
        let operations = staged.iter().flat_map(|staged| &staged.proposal.operations);
        let moves: Moves = operations
            .filter_map(|operation| {
                if let FileOperation::Move { from, to } = operation {
                    Some((from.clone(), to.clone()))
                } else {
                    None
                }
            })
            .collect();
        let has_tests = self.trials.suite.is_some();
        let judged = match decision.spoiled.take() {
            Some(reason) => Err(Refusal::new(reason)),
            None => self
                .with_gate(decision, |gate| gate.judge(&ids, &moves, has_tests))?
                .unwrap_or(Err(Refusal::new("the run ended early"))),
        };
        self.show(decision.gate.result());
        let Refusal { reason, broke } = match judged {
            Ok(evidence) => {
                decision.before = Rc::new(renamed(&decision.before, &moves));
                return Ok(Verdict::Kept { evidence });
            }
            Err(refusal) => refusal,
        };
        let catalog = &self.trials.live.weave.catalog;
        for Staged { proposal: Proposal { rule, title, .. }, changes } in staged {
            let site = &catalog.sites[catalog.candidate(changes[0]).sites[0]];
            let entry = Rejected {
                rule,
                path: site.place.path.clone(),
                line: site.line,
                title,
                reason: reason.clone(),
                broke: broke.clone(),
            };
            let Rejected { rule, path, line, title, reason, broke } = entry.clone();
            self.observer.tell(Event::Rejected { rule, path, line, title, reason, broke });
            decision.turned_down.push(entry);
        }
        Ok(Verdict::Rejected { reason, broke })
    }

    fn weave_in(&mut self, proposal: &Proposal, state: &mut ChangeSet) -> Result<Vec<ChangeId>, Unstageable> {
        let paths: BTreeSet<&str> = proposal.paths().collect();
        paths.iter().try_for_each(|path| self.check_allowed(proposal, path))?;
        let mut changes = Vec::new();
        for replacement in &proposal.edits {
            let (file, places) = self.locate(replacement, state)?;
            changes.push(self.add(
                proposal,
                state,
                Change { files: vec![file], operations: Vec::new() },
                places,
                &changes,
            )?);
        }
        for operation in &proposal.operations {
            let paths = operation.paths();
            let is_new = |path: &&str| !self.workspace.project.exists(path);
            let fits = match operation {
                FileOperation::Create { .. } => is_new(&paths[0]),
                _ => !is_new(&paths[0]) && paths[1..].iter().all(is_new),
            };
            if !fits {
                return Err(Unstageable::NoPlace { paths: paths.join(" or ") });
            }
            let place = Place {
                path: paths[0].into(),
                statement: 1..=1,
                proof: 1..=1,
                is_conclusive: false,
                function: 1..=1,
                is_in_class_body: false,
            };
            changes.push(self.add(
                proposal,
                state,
                Change { files: Vec::new(), operations: vec![operation.clone()] },
                vec![place],
                &changes,
            )?);
        }
        match self.trials.live.guard(state, &Vec::from_iter(paths)).pop_first() {
            Some((path, reason)) => Err(Unstageable::Guarded { path, reason }),
            None if changes.is_empty() => Err(Unstageable::ChangesNothing),
            None => Ok(changes),
        }
    }

    fn check_allowed(&self, proposal: &Proposal, path: &str) -> Result<(), Unstageable> {
        self.workspace.project.check_writable(path)?;
        match proposal.author {
            Author::Layout => Ok(()),
            Author::Model if !proposal.operations.is_empty() => Err(Unstageable::MovesFiles),
            Author::Model => self.check_open_to_model(path),
        }
    }

    pub fn check_open_to_model(&self, path: &str) -> Result<(), Unstageable> {
        let is_inside = self.workspace.paths.iter().any(|scope| Path::new(path).starts_with(scope));
        if !is_inside || self.walk.files.binary_search_by(|file| file.as_str().cmp(path)).is_err() {
            return Err(Unstageable::OutOfScope(path.into()));
        }
        if self.trials.live.weave.files.is_test(path) {
            return Err(Unstageable::EditsTests(path.into()));
        }
        Ok(())
    }

    /// The smallest edits that make a replacement, and the place of each.
    fn locate(
        &mut self,
        Replacement { path, old, new }: &Replacement,
        state: &ChangeSet,
    ) -> Result<(FileEdits, Vec<Place>), Unstageable> {
        let weave = &mut self.trials.live.weave;
        weave.open(path)?;
        let (view, [old, new]) = (weave.view(path, state), [old, new].map(|text| text.replace("\r\n", "\n")));
        let start = match (view.text.find(&old), view.text.rfind(&old)) {
            _ if old == new => return Err(Unstageable::SameText),
            (Some(first), Some(last)) if first == last => first,
            (None, _) => return Err(Unstageable::OldTextMissing(path.clone())),
            _ => return Err(Unstageable::OldTextRepeats(path.clone())),
        };
        let edits = differences(&old, &new, start);
        let document = weave.original(path).source(Some(&view.text)).document;
        let place = |edit: &Edit| {
            let text = &view.text[edit.span.start as usize..];
            // An edit to an indent, or a line put in above, is about the statement that follows.
            let code = edit.span.start + (text.len() - text.trim_start_matches([' ', '\t']).len()) as u32;
            let start = if text.starts_with('\n') { code.saturating_sub(1) } else { code };
            weave.place(
                path,
                &view,
                document.evidence(Span::empty(view.text.floor_char_boundary(start as usize) as u32)),
            )
        };
        let places = edits.iter().map(place).collect();
        Ok((FileEdits { path: path.clone(), edits, ..FileEdits::default() }, places))
    }

    /// Each part requires those before it, so that none can stay without them.
    fn add(
        &mut self,
        proposal: &Proposal,
        state: &mut ChangeSet,
        change: Change,
        places: Vec<Place>,
        earlier: &[ChangeId],
    ) -> Result<ChangeId, Unstageable> {
        let weave = &mut self.trials.live.weave;
        let first = weave.catalog.sites.len();
        weave.catalog.sites.extend(places.iter().zip(first..).map(|(place, id)| Site {
            id,
            rule: proposal.rule.clone(),
            line: *place.statement.start(),
            place: place.clone(),
            is_guess: false,
            standing: Standing::Named,
            alternatives: Vec::new(),
            offered: Vec::new(),
        }));
        let moved = change.operations.iter().flat_map(FileOperation::paths);
        let candidate = Candidate {
            sites: (first..weave.catalog.sites.len()).collect(),
            rank: 0,
            title: proposal.title.clone(),
            grade: if proposal.author == Author::Model {
                proposal.grade.max(Grade::Risky)
            } else {
                Grade::Safe
            },
            required: false,
            group: None,
            role: Role::Free,
            family: proposal.rule.clone(),
            symptoms: Vec::new(),
            likelihood: 1.0,
            only_where_raised: false,
            places,
            paths: change.files.iter().map(|file| file.path.as_str()).chain(moved).map(Into::into).collect(),
            width: 0,
            only_imports: false,
            barred: None,
        };
        let id = weave.add(state, candidate, &[(&change, "", Span::default())], earlier.into());
        weave.catalog.add(state, id).then_some(id).ok_or(Unstageable::Clashes)
    }
}

/// One edit for each run of lines that differ, trimmed to the characters that do. `old` begins at `start`.
fn differences(old: &str, new: &str, start: usize) -> Vec<Edit> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let shared = |a: &mut dyn Iterator<Item = char>, b: &mut dyn Iterator<Item = char>| -> usize {
        a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    };
    let mut edits = Vec::new();
    for run in
        capture_diff_slices(Algorithm::Myers, &old, &new).iter().filter(|op| op.tag() != DiffTag::Equal)
    {
        let (gone, come) = (old[run.old_range()].concat(), new[run.new_range()].concat());
        let head = shared(&mut gone.chars(), &mut come.chars());
        let tail = shared(&mut gone[head..].chars().rev(), &mut come[head..].chars().rev());
        let at = start + old[..run.old_range().start].concat().len();
        edits.push(Edit {
            span: Span::new((at + head) as u32, (at + gone.len() - tail) as u32),
            text: come[head..come.len() - tail].into(),
        });
    }
    edits
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_differences_turn_the_old_text_into_the_new(old in "[aé \n]{0,20}", new in "[aé \n]{0,20}") {
            let mut text = old.clone();
            differences(&old, &new, 0).iter().rev().for_each(|edit| text.replace_range(edit.span.range(), &edit.text));
            prop_assert_eq!(text, new);
        }
    }
}
