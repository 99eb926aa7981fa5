//! Answers rules' questions about what the tests saw, by way of the place in the untouched project that is meant.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use recoat_analysis::{Files, Question, Topic};
use recoat_model::{LineIndex, Span, SuiteOutcome, Warning};
use recoat_probe::TypeQuestions;
use recoat_weave::View;

/// Rules ask from many threads.
#[derive(Clone, Default)]
pub struct SharedObservations(Arc<Mutex<Observations>>);

#[derive(Default)]
pub struct Observations {
    pub types: TypeQuestions,
    /// Those of the edited files, in the state that is being checked.
    pub views: BTreeMap<String, Arc<View>>,
    /// By path, the baseline's warnings, each with the span of its line.
    warnings: BTreeMap<String, Vec<(Span, Warning)>>,
    /// The files whose checks have asked anything.
    askers: BTreeSet<String>,
    /// Those of them that would now get other answers.
    pub outdated: BTreeSet<String>,
}

impl SharedObservations {
    pub fn lock(&self) -> MutexGuard<'_, Observations> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observations {
    pub fn answer(&mut self, question: &Question) -> Vec<String> {
        let Question { topic, path, span, is_edited, asker } = *question;
        if !self.askers.contains(asker) {
            self.askers.insert(asker.into());
        }
        let view = self.views.get(path).filter(|_| is_edited);
        match topic {
            Topic::Types => match view.map_or(Some(span), |view| view.original_of(span)) {
                Some(original) => self.types.ask(path, original),
                None => Vec::new(),
            },
            Topic::Warnings => {
                let origin = |offset| view.map_or(offset, |view| view.origin(offset));
                let last = origin(span.end.saturating_sub(1).max(span.start));
                let stretch = Span::new(origin(span.start), last.saturating_add(1));
                let here =
                    self.warnings.get(path).into_iter().flatten().filter(|(line, _)| line.overlaps(stretch));
                here.map(|(_, warning)| format!("{} {}", warning.category, warning.message)).collect()
            }
        }
    }

    pub fn learn_warnings(&mut self, baseline: &SuiteOutcome, files: &Files) {
        let mut by_path = BTreeMap::<&String, BTreeSet<&Warning>>::new();
        for warning in baseline.observed().flat_map(|observed| &observed.warnings) {
            by_path.entry(&warning.path).or_default().insert(warning);
        }
        // The project's code can name any path.
        for (path, warnings) in
            by_path.into_iter().filter(|(path, _)| files.paths().binary_search(path).is_ok())
        {
            let Ok(original) = files.read_any(path) else { continue };
            let lines = LineIndex::new(&original.text);
            let placed = warnings.into_iter().map(|warning| (lines.span(warning.line), warning.clone()));
            self.warnings.insert(path.clone(), placed.collect());
        }
        self.outdated.clone_from(&self.askers);
    }

    /// Says whether a run with probes showed anything new.
    pub fn learn_types(&mut self, outcome: &SuiteOutcome) -> bool {
        let news = outcome.observed().filter(|observed| self.types.learn(observed)).count();
        if news > 0 {
            self.outdated.clone_from(&self.askers);
        }
        news > 0
    }
}
