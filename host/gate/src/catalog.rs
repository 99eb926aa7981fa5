//! Every change on offer, and how they depend on each other. This is all that the gate knows of code.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use recoat_model::Grade;

pub type ChangeId = usize;
pub type SiteId = usize;

/// The changes that are in force.
pub type ChangeSet = bit_set::BitSet;

/// Lines are always those of the original file, so that they mean the same in every state.
pub type Lines = RangeInclusive<u32>;

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub path: String,
    pub statement: Lines,
    /// What must run before a test has run this place.
    pub proof: Lines,
    /// False if those lines can run while the place itself is not evaluated.
    pub is_conclusive: bool,
    pub function: Lines,
    /// Whether it runs merely because its class is defined on import.
    pub is_in_class_body: bool,
}

/// How far the user has asked for a rule's optional fixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The rule or its plugin was named, loaded or pinned.
    Named,
    /// Its fixes end deprecation warnings.
    Deprecation,
    /// It is on by default, and its fixes are matters of style.
    Style,
    /// The same in a port or an upgrade, whose patch is about something else.
    OffTopic,
    /// In an upgrade of named packages, its fixes are about style or about another package.
    NotUpgraded,
    /// Whatever the rule, the file is vendored or generated.
    Borrowed,
}

/// One finding, followed through the rounds.
#[derive(Clone, Debug)]
pub struct Site {
    pub id: SiteId,
    pub rule: String,
    pub line: u32,
    pub place: Place,
    /// Its rule only offers guesses for failing tests.
    pub is_guess: bool,
    pub standing: Standing,
    /// As last found, best first.
    pub alternatives: Vec<ChangeId>,
    /// Every change that was ever offered for it. At most one is in force.
    pub offered: Vec<ChangeId>,
}

/// How a candidate hangs together with the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Free,
    /// A fix of `finish` that follows from the rest of a state. The gate never chooses it.
    Derived,
    /// A required fix in an upgrade's group. Each is a candidate of its own, so that it can wait for
    /// another or give way to its alternative, and the gate keeps the group together.
    Forced,
    /// The one among those that comes from `finish`, and so changes the version.
    Forcing,
}

/// A fix, or the fixes of one group.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub sites: Vec<SiteId>,
    /// Its position among its first site's alternatives.
    pub rank: usize,
    pub title: String,
    pub grade: Grade,
    pub required: bool,
    pub group: Option<String>,
    pub role: Role,
    pub family: String,
    pub symptoms: Vec<String>,
    /// How much likelier to help than a usual fix its rule takes it to be.
    pub likelihood: f64,
    /// It is only for a failure that its own statement raised.
    pub only_where_raised: bool,
    /// Its findings and its edits.
    pub places: Vec<Place>,
    /// Every path that it touches.
    pub paths: Vec<String>,
    /// How much text it replaces. Of two that overlap, the narrower goes first.
    pub width: u32,
    /// Whether it only adds or drops imports.
    pub only_imports: bool,
    /// Why no evidence could keep it.
    pub barred: Option<&'static str>,
}

#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// `None` for an import, which is in force for as long as a candidate requires it.
    pub candidate: Option<Candidate>,
    /// All have lower ids.
    pub requires: Vec<ChangeId>,
    pub conflicts: Vec<ChangeId>,
}

#[derive(Debug, Default)]
pub struct Catalog {
    pub entries: Vec<Entry>,
    pub sites: Vec<Site>,
    /// The sites found in the state that was last analysed.
    pub open: Vec<SiteId>,
    /// For each upgrade that a finding in that state forbids, by its group, what that finding says.
    pub blocked: BTreeMap<String, String>,
}

/// Names a fix across the rounds, in which its change may be made anew.
pub type Key = (SiteId, usize, String);

impl Candidate {
    /// The group of the upgrade that it is part of.
    pub fn upgrade(&self) -> Option<&String> {
        self.group.as_ref().filter(|_| matches!(self.role, Role::Forced | Role::Forcing))
    }

    /// Its group, if that must be kept whole or not at all.
    pub fn required_group(&self) -> Option<&String> {
        self.group.as_ref().filter(|_| self.required || self.role != Role::Free)
    }

    pub fn key(&self) -> Key {
        (self.sites[0], self.rank, self.title.clone())
    }
}

impl Catalog {
    pub fn push(&mut self, mut entry: Entry) -> ChangeId {
        let id = self.entries.len();
        for &site in entry.candidate.iter().flat_map(|candidate| &candidate.sites) {
            entry.conflicts.extend(&self.sites[site].offered);
            self.sites[site].offered.push(id);
        }
        for list in [&mut entry.requires, &mut entry.conflicts] {
            list.sort_unstable();
            list.dedup();
            list.retain(|other| *other != id);
        }
        entry.conflicts.iter().for_each(|other| self.entries[*other].conflicts.push(id));
        self.entries.push(entry);
        id
    }

    pub fn candidate(&self, id: ChangeId) -> &Candidate {
        self.entries[id].candidate.as_ref().expect("sites and the gate hold only the ids of candidates")
    }

    pub fn candidates(&self) -> impl Iterator<Item = (ChangeId, &Candidate)> {
        self.entries.iter().enumerate().filter_map(|(id, entry)| Some((id, entry.candidate.as_ref()?)))
    }

    /// The candidates in force, each after those that it requires.
    pub fn in_force<'a>(&'a self, state: &'a ChangeSet) -> impl Iterator<Item = ChangeId> + 'a {
        state.iter().filter(|id| self.entries[*id].candidate.is_some())
    }

    pub fn chosen(&self, state: &ChangeSet, site: SiteId) -> Option<ChangeId> {
        self.sites[site].offered.iter().copied().find(|id| state.contains(*id))
    }

    pub fn fits(&self, state: &ChangeSet, id: ChangeId) -> bool {
        let entry = &self.entries[id];
        let is_at_hand = |other: &ChangeId| {
            state.contains(*other) || (self.entries[*other].candidate.is_none() && self.fits(state, *other))
        };
        entry.requires.iter().all(is_at_hand) && !entry.conflicts.iter().any(|other| state.contains(*other))
    }

    /// Puts a change in force, with its imports, if it fits.
    pub fn add(&self, state: &mut ChangeSet, id: ChangeId) -> bool {
        let fits = self.fits(state, id);
        if fits {
            state.extend(self.entries[id].requires.iter().copied().chain([id]));
        }
        fits
    }

    /// `state` with as many of `ids` as fit.
    pub fn with(&self, state: &ChangeSet, ids: &[ChangeId]) -> ChangeSet {
        let (mut state, mut ids) = (state.clone(), ids.to_vec());
        ids.sort_unstable();
        ids.into_iter().for_each(|id| _ = self.add(&mut state, id));
        state
    }

    /// `state` without `ids`, the changes that build on them, and the imports that only they needed.
    pub fn without(&self, state: &ChangeSet, ids: &[ChangeId]) -> ChangeSet {
        let gone = ChangeSet::from_iter(ids.iter().copied());
        let rest: Vec<ChangeId> = self.in_force(state).filter(|id| !gone.contains(*id)).collect();
        self.with(&ChangeSet::new(), &rest)
    }

    /// `state` with each of `ids` in the place of its sites' present choice. `None` if the first does not fit.
    pub fn swapped(&self, state: &ChangeSet, ids: &[ChangeId]) -> Option<ChangeSet> {
        let mut state = state.clone();
        for (index, &id) in ids.iter().enumerate() {
            let sites = self.candidate(id).sites.iter();
            let rivals: Vec<ChangeId> = sites.filter_map(|site| self.chosen(&state, *site)).collect();
            let mut next = if rivals.is_empty() { state.clone() } else { self.without(&state, &rivals) };
            if self.add(&mut next, id) {
                state = next;
            } else if index == 0 {
                return None;
            }
        }
        Some(state)
    }
}
