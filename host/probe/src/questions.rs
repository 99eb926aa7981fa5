//! The expressions whose types rules have asked for, and what probes have shown of them.

use std::collections::{BTreeMap, BTreeSet};

use recoat_model::{Observed, ProbeId, Span};

use crate::wrap::Probe;

/// A plugin chooses its questions, so those that are kept need a limit. Any further one has no answer.
const MOST_QUESTIONS: usize = 200_000;

/// Spans are those of the untouched project.
#[derive(Default)]
pub struct TypeQuestions {
    ids: BTreeMap<String, BTreeMap<Span, ProbeId>>,
    /// The names of the classes that each probe has seen, by its id.
    seen: Vec<BTreeSet<String>>,
    /// By path, the questions that no run has been told of.
    waiting: BTreeMap<String, Vec<Probe>>,
}

impl TypeQuestions {
    /// What is known so far. A new question is noted for the next run.
    pub fn ask(&mut self, path: &str, span: Span) -> Vec<String> {
        if let Some(id) = self.ids.get(path).and_then(|ids| ids.get(&span)) {
            return self.seen[*id as usize].iter().cloned().collect();
        }
        if self.seen.len() < MOST_QUESTIONS {
            let id = self.seen.len() as ProbeId;
            self.seen.push(BTreeSet::new());
            self.ids.entry(path.into()).or_default().insert(span, id);
            self.waiting.entry(path.into()).or_default().push(Probe { id, span });
        }
        Vec::new()
    }

    /// The probes that would answer the new questions, by path. Each is given out once.
    pub fn take_waiting(&mut self) -> BTreeMap<String, Vec<Probe>> {
        std::mem::take(&mut self.waiting)
    }

    /// Takes in what a test showed, and says whether any of it was new.
    pub fn learn(&mut self, observed: &Observed) -> bool {
        let mut is_news = false;
        for (class, ids) in &observed.probes {
            for id in ids {
                // The project's code can write any id.
                if let Some(seen) = self.seen.get_mut(*id as usize).filter(|seen| !seen.contains(class)) {
                    is_news |= seen.insert(class.clone());
                }
            }
        }
        is_news
    }
}
