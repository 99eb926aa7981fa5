//! Tries guesses side by side, each worker in a copy and a sandbox of its own.
//!
//! The gate still asks for one trial at a time, and names those that it expects to ask for next. Idle workers run
//! those ahead. An outcome is used only for the very same files and tests, so the gate decides alike at any width.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use recoat_gate::{Pace, Trial};
use recoat_model::{FileResult, SuiteOutcome, TestId};
use recoat_project::Scratch;
use recoat_runner::{Request, Runner, Settings};

/// How many outcomes that nobody has asked for are kept, for each worker.
const SPARE_OUTCOMES: usize = 4;
const PATIENCE: Duration = Duration::from_millis(20);

/// The project as some results leave it, and the tests to run on that.
pub type Guess = (Vec<FileResult>, Vec<TestId>);

pub struct Pool {
    board: Arc<Board>,
    workers: Vec<JoinHandle<()>>,
}

struct Board {
    work: Mutex<Work>,
    changed: Condvar,
    is_closed: AtomicBool,
}

struct Work {
    pace: Arc<Pace>,
    waiting: VecDeque<Arc<Guess>>,
    running: Vec<Arc<Guess>>,
    /// Oldest first. There is no outcome where the worker itself failed.
    done: VecDeque<(Arc<Guess>, Option<SuiteOutcome>)>,
}

impl Pool {
    pub fn new(copies: Vec<(Scratch, Settings)>, pace: &Pace) -> Self {
        let work = Work {
            pace: Arc::new(pace.clone()),
            waiting: VecDeque::new(),
            running: Vec::new(),
            done: VecDeque::new(),
        };
        let board = Arc::new(Board {
            work: Mutex::new(work),
            changed: Condvar::new(),
            is_closed: AtomicBool::new(false),
        });
        let start = |(scratch, settings)| {
            let board = Arc::clone(&board);
            thread::Builder::new().name("trials".into()).spawn(move || board.serve(scratch, settings)).ok()
        };
        Self { workers: copies.into_iter().filter_map(start).collect(), board }
    }

    /// Takes new time limits, under which no outcome so far was reached.
    pub fn set_pace(&self, pace: &Pace) {
        let mut work = self.board.lock();
        work.pace = Arc::new(pace.clone());
        work.waiting.clear();
        work.running.clear();
        work.done.clear();
    }

    /// `None` if the pool could not run it, or `stop` came first.
    pub fn run(
        &self,
        wanted: &Arc<Guess>,
        next: Vec<Guess>,
        stop: &dyn Fn() -> bool,
    ) -> Option<SuiteOutcome> {
        let mut work = self.board.lock();
        work.waiting.clear();
        for guess in [Arc::clone(wanted)].into_iter().chain(next.into_iter().map(Arc::new)) {
            let finished = work.done.iter().map(|(guess, _)| guess);
            if !finished.chain(&work.running).chain(&work.waiting).any(|known| *known == guess) {
                work.waiting.push_back(guess);
            }
        }
        self.board.changed.notify_all();
        while !stop() && self.workers.iter().all(|worker| !worker.is_finished()) && !self.workers.is_empty() {
            if let Some(index) = work.done.iter().position(|(guess, _)| guess == wanted) {
                let (_, outcome) = work.done.remove(index)?;
                let excess = work.done.len().saturating_sub(SPARE_OUTCOMES * self.workers.len());
                work.done.drain(..excess);
                return outcome;
            }
            work = self.board.changed.wait_timeout(work, PATIENCE).unwrap_or_else(PoisonError::into_inner).0;
        }
        None
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let work = self.board.lock();
        self.board.is_closed.store(true, Ordering::Relaxed);
        drop(work);
        self.board.changed.notify_all();
        self.workers.drain(..).for_each(|worker| _ = worker.join());
    }
}

impl Board {
    fn lock(&self) -> MutexGuard<'_, Work> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    /// The runner is made here, since a sandbox ends with the thread that started it.
    fn serve(&self, mut scratch: Scratch, settings: Settings) {
        let Some(mut runner) = Runner::new(settings).ok().filter(Runner::has_namespaces) else { return };
        while let Some((guess, pace)) = self.take() {
            let outcome = self.try_out(&mut scratch, &mut runner, &guess, &pace);
            let mut work = self.lock();
            if let Some(index) = work.running.iter().position(|known| Arc::ptr_eq(known, &guess)) {
                work.running.swap_remove(index);
                work.done.push_back((guess, outcome));
            }
            self.changed.notify_all();
        }
    }

    fn take(&self) -> Option<(Arc<Guess>, Arc<Pace>)> {
        let work = self.changed.wait_while(self.lock(), |work| work.waiting.is_empty() && !self.is_closed());
        let mut work = work.unwrap_or_else(PoisonError::into_inner);
        let guess = work.waiting.pop_front().filter(|_| !self.is_closed())?;
        work.running.push(Arc::clone(&guess));
        Some((guess, Arc::clone(&work.pace)))
    }

    fn try_out(
        &self,
        scratch: &mut Scratch,
        runner: &mut Runner,
        (results, tests): &Guess,
        pace: &Pace,
    ) -> Option<SuiteOutcome> {
        scratch.show_around(results, &runner.mount_points()).ok()?;
        let (trial, hung) = (Trial::Guess(tests), Cell::new(false));
        let request = Request {
            only: Some(tests),
            coverage: true,
            test_timeout: pace.limit(trial),
            shorter_timeouts: &pace.own_limits(trial),
            stop: &|| hung.get() || self.is_closed(),
        };
        runner.run(&request, &mut |id, test| hung.set(hung.get() || pace.is_new_hang(id, test))).ok()
    }
}
