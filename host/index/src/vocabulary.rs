//! The words that a project uses, so that a question's own words can be matched to them by meaning.

use std::collections::{HashMap, HashSet};

use recoat_syntax::Language;
use rusqlite::params;

use crate::chunk::MOST_VIEWS;
use crate::embedding::quantized;
use crate::{Error, Index, words};

/// The fact that is set while the words lag behind the chunks.
pub(crate) const STALE: &str = "words-are-stale";
const MOST_WORDS: usize = 20_000;
const NEIGHBOURS: u32 = 8;
const LEAST_LIKENESS: f32 = 0.45;

impl Index {
    /// Keeps the commonest words outside the tests.
    pub(crate) fn gather_words(&self) -> Result<(), Error> {
        if self.fact(STALE)?.is_none() {
            return Ok(());
        }
        let (transaction, mut counts) = (self.begin()?, HashMap::<String, u32>::new());
        let mut chunks = self.db.prepare("SELECT path, text FROM chunks")?;
        for chunk in chunks.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?)))? {
            let (path, text) = chunk?;
            if !Language::of(&path).is_test_path(&path) {
                words::plain(&text).for_each(|word| *counts.entry(word).or_default() += 1);
            }
        }
        let mut counts: Vec<(String, u32)> = counts.into_iter().collect();
        counts.sort_unstable_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
        let mut wanted: HashSet<String> = counts.into_iter().take(MOST_WORDS).map(|it| it.0).collect();

        let mut known = self.db.prepare("SELECT id, vectors, word FROM words")?;
        let known = known.query_map([], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?;
        for (id, has_vector, word) in known.collect::<Result<Vec<(i64, bool, String)>, _>>()? {
            if !wanted.remove(&word) {
                self.db.execute("DELETE FROM words WHERE id = ?", [id])?;
                if has_vector {
                    self.db.execute("DELETE FROM words_vectors WHERE rowid = ?", [id * MOST_VIEWS])?;
                }
            }
        }
        for word in wanted {
            self.db.prepare_cached("INSERT INTO words (word) VALUES (?)")?.execute([word])?;
        }
        self.set_fact(STALE, None)?;
        Ok(transaction.commit()?)
    }

    /// The project's words that are most like the one with this vector, and how like it each is.
    pub(crate) fn neighbours(&self, vector: &[f32]) -> Result<Vec<(String, f32)>, Error> {
        let mut query = self.db.prepare_cached(
            "WITH near AS MATERIALIZED (
                 SELECT rowid / ?3 AS id, 1 - distance AS likeness FROM words_vectors
                 WHERE vector MATCH vec_int8(?1) AND k = ?2
             )
             SELECT word, likeness FROM near JOIN words USING (id) WHERE likeness > ?4",
        )?;
        let values = params![quantized(vector), NEIGHBOURS, MOST_VIEWS, LEAST_LIKENESS];
        Ok(query.query_map(values, |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_, _>>()?)
    }
}
