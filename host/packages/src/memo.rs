//! Keeps what has been worked out, for all threads.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

/// A plugin chooses what it asks, so the answers that are kept need a limit.
const MOST_ENTRIES: usize = 5_000;

pub(crate) struct Memo<T>(Mutex<HashMap<String, T>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    /// No lock is held during `work`, which may therefore ask for other keys.
    pub fn get(&self, key: &str, work: impl FnOnce() -> T) -> T {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = entries().get(key) {
            return known.clone();
        }
        let value = work();
        let mut entries = entries();
        if entries.len() < MOST_ENTRIES {
            entries.insert(key.to_owned(), value.clone());
        }
        value
    }
}
