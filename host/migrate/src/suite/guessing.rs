//! Decides when a suite's guesses go to a pool of copies.

use std::sync::Arc;

use recoat_gate::{Halt, Trial};
use recoat_model::{FileResult, SuiteOutcome};
use recoat_plugin::parallel;
use recoat_runner::{Allow, Language, Settings};

use crate::error::{Error, halt};
use crate::suite::pool::{Guess, Pool};
use crate::suite::{Suite, opened_paths};

/// A shorter search is over before a pool has repaid its start.
const GUESSES_BEFORE_POOL: u32 = 8;
const MOST_DEFAULT_JOBS: usize = 4;
const MOST_JOBS: usize = 64;
/// Unless the user names a number of jobs, a larger project is not copied again.
const MOST_COPIED_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub(super) struct Guessing {
    pub pool: Option<Pool>,
    so_far: u32,
    foreseen: Vec<Guess>,
}

impl Suite<'_> {
    /// How many guesses may run at once.
    pub fn width(&self) -> usize {
        let [part] = &self.parts[..] else { return 1 };
        // Tests that reach a service of the host would meet each other there.
        let is_apart = part.runner.has_namespaces()
            && self.settings.allow.iter().all(|allow| matches!(allow, Allow::Read(_)));
        let is_python = part.runner.can_select() && part.runner.language() == Some(Language::Python);
        match self.workspace.options.jobs {
            _ if !is_apart || !is_python || self.guessing.so_far < GUESSES_BEFORE_POOL => 1,
            Some(jobs) => (jobs.get() as usize).min(MOST_JOBS),
            None if self.copied_bytes > MOST_COPIED_BYTES => 1,
            None => parallel::threads().min(MOST_DEFAULT_JOBS),
        }
    }

    pub fn foresee(&mut self, guesses: Vec<Guess>) {
        self.guessing.foreseen = guesses;
    }

    /// Runs tests on the project with these results.
    pub fn run_on(
        &mut self,
        mut results: Vec<FileResult>,
        trial: Trial,
        coverage: bool,
    ) -> Result<SuiteOutcome, Halt<Error>> {
        self.guessing.so_far += u32::from(matches!(trial, Trial::Guess(_)));
        if let (Trial::Guess(tests), true) =
            (trial, coverage && self.width() > 1 && !self.scratch.shares_any(&results))
        {
            let guess = Arc::new((results, tests.to_vec()));
            if let Some(outcome) = self.run_in_pool(&guess)? {
                return Ok(outcome);
            }
            results = Arc::unwrap_or_clone(guess).0;
        }
        self.show(&results)?;
        self.run(trial, coverage)
    }

    /// `None` leaves it to the suite's own runner, which can say what went wrong.
    fn run_in_pool(&mut self, guess: &Arc<Guess>) -> Result<Option<SuiteOutcome>, Halt<Error>> {
        let _phase = tracing::info_span!("tests").entered();
        let pool = self.guessing.pool.take().map_or_else(|| self.start_pool(), Ok).map_err(halt)?;
        let (workspace, observer, started) = (self.workspace, self.observer, self.started);
        let next = std::mem::take(&mut self.guessing.foreseen);
        let outcome =
            self.guessing.pool.insert(pool).run(guess, next, &|| workspace.must_stop(observer, started));
        self.runs += outcome.as_ref().map_or(0, |outcome| outcome.starts);
        Ok(outcome)
    }

    fn start_pool(&self) -> Result<Pool, Error> {
        let (opened, shared) = (opened_paths(self.workspace, &self.settings.allow), self.scratch.shared());
        let copy = |_| {
            let is_shared = |path: &std::path::Path| shared.iter().any(|folder| path.starts_with(folder));
            let scratch = self.workspace.project.scratch_sharing(&opened, &is_shared)?;
            let settings = Settings {
                copy: scratch.path().into(),
                shared: scratch.shared().into(),
                ..self.settings.clone()
            };
            Ok((scratch, settings))
        };
        Ok(Pool::new((0..self.width()).map(copy).collect::<Result<_, Error>>()?, &self.parts[0].pace))
    }
}
