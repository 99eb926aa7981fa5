//! Something that holds tests back, and the gaps that may be behind it.

use std::collections::BTreeSet;

use recoat_derive::Gap;
use recoat_model::{Span, TestId};

use crate::repair::Repair;

/// A path, and a line of the original file.
pub type Line = (String, u32);

#[derive(Default)]
pub struct Trouble {
    /// The same from one round to the next.
    pub key: String,
    /// The tests that end in it. There are none if it is only suspected.
    pub tests: Vec<TestId>,
    pub leads: Vec<Lead>,
    /// The messages of the error and of those in its chain.
    pub errors: Vec<String>,
    /// The imports that failed, each with the name that it lacks. With no name, the whole module is gone.
    pub imports: Vec<(Line, Option<String>)>,
    pub repairs: Vec<Repair>,
}

#[derive(Clone)]
pub struct Lead {
    /// They are filled together, as the names of one import from a module that is gone must be.
    pub gaps: Vec<Gap>,
    /// Where it showed. A fix that is a mere guess elsewhere is tried there.
    pub lines: BTreeSet<Line>,
    /// For a member, the expressions that are known to be of its class.
    pub receivers: Vec<(String, Span)>,
}

impl Lead {
    pub fn at(gap: Gap, line: Option<Line>) -> Self {
        Self { gaps: vec![gap], lines: line.into_iter().collect(), receivers: Vec::new() }
    }
}

/// Adds a lead to a list, where it joins any for the same gaps.
pub fn add_lead(leads: &mut Vec<Lead>, lead: Lead) {
    match leads.iter_mut().find(|known| known.gaps == lead.gaps) {
        Some(known) => {
            known.lines.extend(lead.lines);
            known.receivers.extend(lead.receivers);
        }
        None => leads.push(lead),
    }
}
