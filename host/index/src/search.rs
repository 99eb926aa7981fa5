//! Ranks chunks by their words and by their vectors, and joins the two rankings.

use recoat_syntax::Language;
use rusqlite::params;

use crate::embedding::quantized;
use crate::{Error, Index, chunk, words};

/// How far down each ranking is read.
const DEPTH: usize = 100;
/// The smaller it is, the more the first few of each ranking count in their fusion.
const RANK_OFFSET: f32 = 10.0;
/// Tests and changelogs repeat the words of the code that a question is about, so they count for less.
const ASIDE_WEIGHT: f32 = 0.7;

#[derive(Clone, Debug)]
pub struct Hit {
    /// Which of the query's indexes it is from.
    pub index: usize,
    pub path: String,
    pub line: u32,
    pub end_line: u32,
    pub title: String,
    pub text: String,
    pub score: f32,
    docs: Option<String>,
}

pub struct Query<'a> {
    pub text: &'a str,
    /// Each index, and the file or folder that the search is narrowed to there, or an empty string.
    pub indexes: Vec<(&'a Index, &'a str)>,
    pub limit: usize,
}

const COLUMNS: &str = "chunks.path, line, end_line, chunks.title, docs, chunks.text";
const IS_UNDER: &str = "(?2 = '' OR path = ?2 OR (path > ?2 || '/' AND path < ?2 || '0'))";

impl Query<'_> {
    pub fn by_keyword(&self) -> Result<Vec<Hit>, Error> {
        let Some(terms) = words::any_of(self.text) else { return Ok(Vec::new()) };
        self.ranked(&terms, |filter| {
            // The plus keeps FTS5 from running the query once for each id.
            let filter = filter.replace("rowid", "+rowid");
            format!(
                "SELECT rowid AS id, -bm25(keywords, 3, 1, 1) AS score FROM keywords
                 WHERE keywords MATCH ?1 {filter} ORDER BY score DESC LIMIT ?3"
            )
        })
    }

    /// `vector` is the query's, from the model that all the indexes have.
    pub fn by_vector(&self, vector: &[f32]) -> Result<Vec<Hit>, Error> {
        self.ranked(&quantized(vector), |filter| {
            format!(
                "SELECT rowid AS id, coalesce(1 - distance, 0) AS score FROM vectors
                 WHERE vector MATCH vec_int8(?1) AND k = ?3 {filter}"
            )
        })
    }

    /// `scores` makes a query for ids and scores, given a condition on `rowid`.
    fn ranked(
        &self,
        wanted: &dyn rusqlite::ToSql,
        scores: impl Fn(&str) -> String,
    ) -> Result<Vec<Hit>, Error> {
        let (mut hits, depth) = (Vec::new(), DEPTH.max(self.limit));
        for (number, (index, under)) in self.indexes.iter().enumerate() {
            let narrowed = format!("AND rowid IN (SELECT id FROM chunks WHERE {IS_UNDER})");
            let scores = scores(if under.is_empty() { "" } else { &narrowed });
            let sql = format!(
                "WITH best AS MATERIALIZED ({scores}) SELECT {COLUMNS}, score FROM best JOIN chunks USING (id)"
            );
            let hit = |row: &rusqlite::Row| {
                Ok(Hit {
                    index: number,
                    path: row.get(0)?,
                    line: row.get(1)?,
                    end_line: row.get(2)?,
                    title: row.get(3)?,
                    docs: row.get(4)?,
                    text: row.get(5)?,
                    score: row.get(6)?,
                })
            };
            for hit in index.db.prepare(&sql)?.query_map(params![wanted, under, depth as u32], hit)? {
                hits.push(hit?);
            }
        }
        for hit in hits.iter_mut().filter(|hit| self.is_aside(&hit.path) && hit.score > 0.0) {
            hit.score *= ASIDE_WEIGHT;
        }
        Ok(sorted(hits))
    }

    pub(crate) fn is_aside(&self, path: &str) -> bool {
        let (name, text) = (path.rsplit('/').next().unwrap_or(path).to_lowercase(), self.text.to_lowercase());
        let logs = ["changelog", "changes", "history", "news", "release"];
        let is_log = Language::of(path) == Language::Text && logs.iter().any(|it| name.starts_with(it));
        (Language::of(path).is_test_path(path) && !text.split(' ').any(|word| word.starts_with("test")))
            || (is_log && !text.contains("changelog") && !text.contains("release"))
    }
}

impl Hit {
    /// What a cross-encoder reads.
    pub(crate) fn passage(&self) -> String {
        chunk::views(&self.path, &self.title, self.docs.as_deref(), &self.text).join(" ")
    }

    fn place(&self) -> (usize, &str, u32) {
        (self.index, &self.path, self.line)
    }
}

pub(crate) fn sorted(mut hits: Vec<Hit>) -> Vec<Hit> {
    hits.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.place().cmp(&b.place())));
    hits
}

/// Reciprocal rank fusion. A chunk that is first in every ranking scores 1.
pub fn fuse(rankings: Vec<Vec<Hit>>) -> Vec<Hit> {
    let (mut fused, best) = (Vec::<Hit>::new(), rankings.len() as f32 / (RANK_OFFSET + 1.0));
    for (rank, hit) in rankings.into_iter().flat_map(|ranking| ranking.into_iter().enumerate()) {
        let score = 1.0 / (RANK_OFFSET + 1.0 + rank as f32) / best;
        match fused.iter_mut().find(|known| known.place() == hit.place()) {
            Some(known) => known.score += score,
            None => fused.push(Hit { score, ..hit }),
        }
    }
    sorted(fused)
}
