//! Joins rankings into one.

use std::collections::HashSet;

use crate::Hit;

/// The smaller it is, the more the first few of each ranking count in their fusion.
const RANK_OFFSET: f32 = 10.0;
/// The share of its score that a chunk lends to one that it names, or that names it.
const REFERENCE_WEIGHT: f32 = 0.5;

fn place(hit: &Hit) -> (usize, &str, u32) {
    (hit.index, &hit.path, hit.line)
}

pub fn sorted(mut hits: Vec<Hit>) -> Vec<Hit> {
    hits.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| place(a).cmp(&place(b))));
    hits
}

/// Reciprocal rank fusion. A chunk that is first in every ranking scores 1.
pub fn fuse(rankings: Vec<Vec<Hit>>) -> Vec<Hit> {
    let (mut fused, best) = (Vec::<Hit>::new(), rankings.len() as f32 / (RANK_OFFSET + 1.0));
    for (rank, hit) in rankings.into_iter().flat_map(|ranking| ranking.into_iter().enumerate()) {
        let score = 1.0 / (RANK_OFFSET + 1.0 + rank as f32) / best;
        match fused.iter_mut().find(|known| place(known) == place(&hit)) {
            Some(known) => known.score += score,
            None => fused.push(Hit { score, ..hit }),
        }
    }
    sorted(fused)
}

/// Lifts code that is tied to a good hit, such as the function that a test calls or that raises an
/// error. A name that many hits share ties them less. Each symbol then keeps only its best chunk.
pub fn follow_references(mut hits: Vec<Hit>) -> Vec<Hit> {
    let (identifiers, mut lent) =
        (hits.iter().map(Hit::identifiers).collect::<Vec<_>>(), vec![0.0_f32; hits.len()]);
    for (defined, hit) in hits.iter().enumerate().filter(|(_, hit)| hit.is_code && !hit.is_aside) {
        let name = hit.title.rsplit('.').next().unwrap_or_default();
        let names_it = |user: &usize| {
            let other = &hits[*user];
            other.index == hit.index && other.title != hit.title && identifiers[*user].contains(name)
        };
        let users: Vec<usize> = (0..hits.len()).filter(names_it).collect();
        let strength = REFERENCE_WEIGHT / (users.len() as f32).sqrt();
        for user in users {
            lent[defined] = lent[defined].max(strength * hits[user].score);
            lent[user] = lent[user].max(strength * hit.score);
        }
    }
    hits.iter_mut().zip(lent).filter(|(hit, _)| !hit.is_aside).for_each(|(hit, lent)| hit.score += lent);
    let (mut hits, mut seen) = (sorted(hits), HashSet::new());
    hits.retain(|hit| {
        !hit.is_code || hit.title.is_empty() || seen.insert((hit.index, hit.path.clone(), hit.title.clone()))
    });
    hits
}
