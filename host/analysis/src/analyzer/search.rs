//! Finds every occurrence of many short texts in one pass.

use aho_corasick::automaton::{Automaton, StateID};
use aho_corasick::dfa::DFA;
use aho_corasick::nfa::noncontiguous::NFA;
use aho_corasick::{Anchored, BuildError};

/// Past this many bytes of patterns, the fastest automaton would take tens of megabytes.
const MOST_DFA_BYTES: usize = 64 << 10;
/// Each step of an automaton waits for the one before it, so this many parts of a text are searched side by side.
const LANES: usize = 4;

pub(super) enum Search {
    Fast(DFA),
    /// It is quicker to build.
    Small(NFA),
}

impl Search {
    /// `is_for_much` says whether enough text will be searched to repay a slower start.
    pub fn new(patterns: &[&str], is_for_much: bool) -> Result<Self, BuildError> {
        Ok(if is_for_much && patterns.iter().map(|text| text.len()).sum::<usize>() <= MOST_DFA_BYTES {
            Self::Fast(DFA::builder().prefilter(false).build(patterns)?)
        } else {
            Self::Small(NFA::builder().prefilter(false).build(patterns)?)
        })
    }

    /// Gives the number of each pattern that occurs and the offset of its end, in no order. Occurrences may overlap.
    pub fn find(&self, text: &[u8], found: impl FnMut(usize, usize)) {
        match self {
            Self::Fast(automaton) => run(automaton, text, found),
            Self::Small(automaton) => run(automaton, text, found),
        }
    }
}

fn run(automaton: &impl Automaton, text: &[u8], mut found: impl FnMut(usize, usize)) {
    let Some(start) = automaton.start_state(Anchored::No).ok().filter(|_| automaton.patterns_len() > 0)
    else {
        return;
    };
    let step = |state, byte| automaton.next_state(Anchored::No, state, byte);
    let mut report = |state: StateID, end: usize| {
        (0..automaton.match_len(state))
            .for_each(|index| found(automaton.match_pattern(state, index).as_usize(), end));
    };
    let length = text.len() / LANES;
    let lanes: [&[u8]; LANES] = std::array::from_fn(|lane| &text[lane * length..][..length]);
    // A lane starts in the state that the text before it leaves.
    let mut states: [StateID; LANES] = std::array::from_fn(|lane| {
        let before = &text[(lane * length).saturating_sub(automaton.max_pattern_len())..lane * length];
        before.iter().copied().fold(start, step)
    });
    for (at, bytes) in (0..length).map(|at| (at, lanes.map(|lane| lane[at]))) {
        states = std::array::from_fn(|lane| step(states[lane], bytes[lane]));
        if states.iter().fold(false, |any, state| any | automaton.is_special(*state)) {
            let matched = states.into_iter().enumerate().filter(|(_, state)| automaton.is_match(*state));
            matched.for_each(|(lane, state)| report(state, lane * length + at + 1));
        }
    }
    let mut state = states[LANES - 1];
    for (at, byte) in text.iter().enumerate().skip(LANES * length) {
        state = step(state, *byte);
        if automaton.is_match(state) {
            report(state, at + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_occurrence_is_found_once_wherever_the_lanes_part() {
        let (patterns, whole) = (["ab", "abab", "b", "cabc"], "ababcabcab".repeat(4));
        for (length, is_for_much) in (0..whole.len()).flat_map(|length| [(length, true), (length, false)]) {
            let (text, mut found) = (&whole[..length], Vec::new());
            Search::new(&patterns, is_for_much)
                .unwrap()
                .find(text.as_bytes(), |number, end| found.push((number, end)));
            found.sort_unstable();
            let all = (0..patterns.len()).flat_map(|number| (0..=length).map(move |end| (number, end)));
            let wanted: Vec<_> =
                all.filter(|(number, end)| text[..*end].ends_with(patterns[*number])).collect();
            assert_eq!(found, wanted, "in {text}");
        }
    }
}
