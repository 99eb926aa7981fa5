//! Gives a vector to each chunk that lacks one.

use rusqlite::params;

use crate::{Embedder, Error, Index, Model, Progress, chunk};

const CHUNKS_AT_ONCE: u32 = 64;

/// Bytes take a quarter of the room of floats, and a cosine does not mind their scale.
pub(crate) fn quantized(vector: &[f32]) -> Vec<u8> {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |most, it| most.max(it.abs()));
    vector.iter().map(|it| (it / largest * 127.0).round() as i8 as u8).collect()
}

impl Index {
    /// The model that the vectors come from.
    pub fn model(&self) -> Result<Option<Model>, Error> {
        Ok(self.fact("model")?.and_then(|json| serde_json::from_str(&json).ok()))
    }

    /// Returns how many chunks it embedded. `load` is called only if there are any.
    pub fn embed(
        &self,
        model: &Model,
        load: impl FnOnce() -> Result<Embedder, Error>,
        progress: Progress,
    ) -> Result<u32, Error> {
        let _alone = self.lock("embedding")?;
        let (counts, mut is_current) = (self.counts()?, self.model()?.as_ref() == Some(model));
        let due = counts.chunks - if is_current { counts.embedded } else { 0 };
        if due == 0 {
            return Ok(0);
        }
        let (embedder, mut done) = (load()?, 0);
        loop {
            let mut query = self.db.prepare_cached(match is_current {
                true => "SELECT id, path, title, docs, text FROM chunks WHERE embedded = 0 LIMIT ?",
                false => "SELECT id, path, title, docs, text FROM chunks LIMIT ?",
            })?;
            let views = |row: &rusqlite::Row| {
                let [path, title, text] = [1, 2, 4].map(|column| row.get::<_, String>(column));
                Ok((
                    row.get(0)?,
                    chunk::views(&path?, &title?, row.get::<_, Option<String>>(3)?.as_deref(), &text?),
                ))
            };
            let batch: Vec<(i64, Vec<String>)> =
                query.query_map([CHUNKS_AT_ONCE], views)?.collect::<Result<_, _>>()?;
            if batch.is_empty() {
                return Ok(done);
            }
            progress(format!("Embedding: {done} of {due} chunks"));
            let vectors =
                embedder.embed(&batch.iter().flat_map(|it| &it.1).map(String::as_str).collect::<Vec<_>>())?;
            let (width, mut vectors) = (vectors[0].len(), vectors.into_iter());

            let transaction = self.begin()?;
            // The old model's vectors go only once the new one has shown that it works.
            if !std::mem::replace(&mut is_current, true) {
                self.db.execute_batch(&format!(
                    "DROP TABLE IF EXISTS vectors;
                     CREATE VIRTUAL TABLE vectors USING vec0 (vector int8[{width}] distance_metric=cosine);
                     UPDATE chunks SET embedded = 0 WHERE embedded = 1"
                ))?;
                self.set_fact("model", serde_json::to_string(model).ok().as_deref())?;
            }
            for (id, views) in batch {
                let mut sum = vec![0.0; width];
                for vector in vectors.by_ref().take(views.len()) {
                    sum.iter_mut().zip(vector).for_each(|(total, value)| *total += value);
                }
                // A search may have replaced the chunk meanwhile.
                if self.db.prepare_cached("UPDATE chunks SET embedded = 1 WHERE id = ?")?.execute([id])? == 1
                {
                    let mut insert = self
                        .db
                        .prepare_cached("INSERT INTO vectors (rowid, vector) VALUES (?, vec_int8(?))")?;
                    insert.execute(params![id, quantized(&sum)])?;
                    done += 1;
                }
            }
            transaction.commit()?;
        }
    }
}
