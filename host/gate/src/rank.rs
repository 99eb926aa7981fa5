//! Orders the fixes that might cure a failure, by where it was raised and what its test ran.
//!
//! A fix's chance is its nearness to the failure times its fit to the failure's words, and times the
//! likelihood that its rule gave it. For a `TypeError` raised at
//! line 12, a first alternative on that line that names `TypeError` as its symptom gets 1.0 x 0.4. The same fix
//! elsewhere in that function gets 0.3 x 0.4, and in another function that the test ran 0.06 x 0.4.

use std::collections::{BTreeMap, HashMap};

use recoat_model::{Coverage, Failure, Frame, Grade, TestOutcome};

use crate::catalog::{Candidate, Catalog, ChangeId, Place};
use crate::evidence::{Executed, ran, reaches};

/// Fixes to try together, and a rough chance that they help.
#[derive(Clone, Debug)]
pub struct Move {
    pub changes: Vec<ChangeId>,
    pub chance: f64,
    /// How many moves it chains.
    pub depth: usize,
    /// It was tried once, and only took a test further.
    pub is_second_chance: bool,
}

impl Move {
    pub fn new(changes: Vec<ChangeId>, chance: f64) -> Self {
        Self { changes, chance, depth: 1, is_second_chance: false }
    }
}

/// Below this a move is not worth a run.
const LEAST_CHANCE: f64 = 0.002;

// Nearness by the traceback. The statement that raised has 1.
const IN_THE_CALLER: f64 = 0.45;
const FOR_EACH_FURTHER_CALLER: f64 = 0.8;
const ELSEWHERE_IN_THE_FUNCTION: f64 = 0.3;

// Nearness by the lines that ran.
const RUN_BY_THE_TEST: f64 = 0.06;
const IMPORTED_WITH_A_FRAME: f64 = 0.03;
const IMPORTED_AND_USED: f64 = 0.015;
const ONLY_IMPORTED: f64 = 0.004;
/// The power of the number of passing tests by which that is divided.
const TRUST_IN_PASSING_TESTS: f64 = 0.35;

// Fit.
const QUOTES_THE_MESSAGE: f64 = 1.0;
const NAMES_THE_CLASS: f64 = 0.4;
const HAS_OTHER_SYMPTOMS: f64 = 0.05;
const IS_MEANT_TO_MEND: f64 = 0.3;
const IS_STYLE: f64 = 0.04;
const FOR_EACH_LATER_ALTERNATIVE: f64 = 0.85;

/// The cure is likely among the fixes that quote the message. Where those are few and far, their chances are raised
/// towards this sum, by a factor of no more than the next.
const AMONG_THOSE_THAT_QUOTE: f64 = 0.5;
const MOST_RARITY: f64 = 8.0;

/// For a family's fixes in one statement, in one function, in one file and everywhere.
const FAMILY_DISCOUNTS: [f64; 4] = [0.45, 0.4, 0.3, 0.25];

pub struct Scene<'a> {
    pub catalog: &'a Catalog,
    /// The changes that could be put in force.
    pub offered: &'a [ChangeId],
    pub executed: &'a Executed,
    pub shared_lines: &'a Coverage,
}

impl Scene<'_> {
    /// Best first.
    pub fn moves(&self, test: &TestOutcome) -> Vec<Move> {
        let Some(failure) = &test.failure else { return Vec::new() };
        let failures: Vec<&Failure> = std::iter::once(failure).chain(&failure.causes).collect();
        let told: Vec<String> =
            failures.iter().map(|failure| format!("{}: {}", failure.kind, failure.message)).collect();
        let mut moves = Vec::new();
        // The fixes of one family: in one statement, one function, one file, and all of them.
        let mut families = BTreeMap::<(&str, u8, &str, u32), Vec<(f64, ChangeId)>>::new();
        let mut nearby = HashMap::<&str, Vec<(usize, &Frame)>>::new();
        for failure in &failures {
            failure
                .frames
                .iter()
                .rev()
                .enumerate()
                .for_each(|placed| nearby.entry(&placed.1.path).or_default().push(placed));
        }
        let near = |&id: &ChangeId| {
            let candidate = self.catalog.candidate(id);
            let frames = |place: &Place| nearby.get(place.path.as_str()).map_or(&[][..], Vec::as_slice);
            let nearness = candidate.places.iter().map(|place| self.nearness(place, frames(place), test));
            let nearness = nearness.fold(0.0, f64::max);
            let is_in_reach = if candidate.only_where_raised { nearness >= 1.0 } else { nearness > 0.0 };
            is_in_reach.then(|| (id, nearness * candidate.likelihood, fit(candidate, &told)))
        };
        let reached: Vec<(ChangeId, f64, f64)> = self.offered.iter().filter_map(near).collect();
        let quoting: f64 =
            reached.iter().filter(|(.., fit)| *fit == QUOTES_THE_MESSAGE).map(|(_, prior, _)| prior).sum();
        let rarity = (AMONG_THOSE_THAT_QUOTE / quoting).clamp(1.0, MOST_RARITY);
        for (id, prior, fit) in reached {
            let candidate = self.catalog.candidate(id);
            let fit = if fit == QUOTES_THE_MESSAGE { rarity } else { fit };
            let chance = prior * fit * FOR_EACH_LATER_ALTERNATIVE.powi(candidate.rank as i32);
            moves.push(Move::new(vec![id], chance));
            let (family, place) = (candidate.family.as_str(), &candidate.places[0]);
            let extents = [
                (0, &*place.path, *place.statement.start()),
                (1, &place.path, *place.function.start()),
                (2, &place.path, 0),
                (3, "", 0),
            ];
            for (level, path, line) in extents {
                families.entry((family, level, path, line)).or_default().push((chance, id));
            }
        }
        let mut seen = std::collections::HashSet::new();
        for ((_, level, ..), mut members) in families {
            members.sort_by(|a, b| b.0.total_cmp(&a.0));
            let mut sites = std::collections::HashSet::new();
            members.retain(|(_, id)| sites.insert(self.catalog.candidate(*id).sites[0]));
            let changes: Vec<ChangeId> = members.iter().map(|(_, id)| *id).collect();
            if members.len() > 1 && seen.insert(changes.clone()) {
                // One wrong member spoils the move, so a larger one is not simply likelier.
                let sum: f64 = members.iter().map(|(chance, _)| chance).sum();
                let discount = FAMILY_DISCOUNTS[usize::from(level)];
                moves.push(Move::new(changes, sum.min(members[0].0 * 2.0) * discount));
            }
        }
        moves.retain(|step| step.chance >= LEAST_CHANCE);
        moves.sort_by(|a, b| b.chance.total_cmp(&a.chance));
        moves
    }

    /// `frames` are those in the place's file, each with its distance from where the failure was raised.
    fn nearness(&self, place: &Place, frames: &[(usize, &Frame)], test: &TestOutcome) -> f64 {
        let by_test = reaches(&test.lines, place);
        let on_import = !by_test && ran(self.shared_lines, &place.path, &place.statement);
        let is_unknown = test.lines.is_empty() && self.shared_lines.is_empty();
        let by_frame = frames.iter().map(|(distance, frame)| {
            let callers = FOR_EACH_FURTHER_CALLER.powi(*distance as i32 - 1);
            let weight = if *distance == 0 { 1.0 } else { IN_THE_CALLER * callers };
            if place.statement.contains(&frame.line) {
                weight
            } else if place.function.contains(&frame.line) && (by_test || on_import || is_unknown) {
                weight * ELSEWHERE_IN_THE_FUNCTION
            } else {
                0.0
            }
        });
        let by_lines = if by_test {
            RUN_BY_THE_TEST
        } else if on_import && (!frames.is_empty() || test.lines.is_empty()) {
            IMPORTED_WITH_A_FRAME
        } else if (on_import && test.lines.contains_key(&place.path)) || is_unknown {
            IMPORTED_AND_USED
        } else if on_import {
            ONLY_IMPORTED
        } else {
            0.0
        };
        // What passing tests run as it stands is less likely to be at fault.
        let vouched = self.executed.at(&place.path, &place.proof).map_or(0, |witness| witness.tests);
        by_frame.fold(0.0, f64::max).max(by_lines / (1.0 + vouched as f64).powf(TRUST_IN_PASSING_TESTS))
    }
}

/// How well a fix matches what the failure says.
fn fit(candidate: &Candidate, told: &[String]) -> f64 {
    let holds = |text: &String, symptom: &str| symptom.split('\t').all(|part| text.contains(part));
    let shown = candidate.symptoms.iter().filter(|symptom| told.iter().any(|text| holds(text, symptom)));
    // A bare class says much less than words of the message.
    match shown.map(|symptom| symptom.ends_with("Error")).min() {
        Some(false) => QUOTES_THE_MESSAGE,
        Some(true) => NAMES_THE_CLASS,
        None if !candidate.symptoms.is_empty() => HAS_OTHER_SYMPTOMS,
        None if candidate.grade == Grade::Speculative || candidate.required => IS_MEANT_TO_MEND,
        None => IS_STYLE,
    }
}
