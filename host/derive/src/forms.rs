//! Members that keep their name and change their form or their place.

use recoat_packages::python::{Form, Installation, Term};
use recoat_packages::{OfferKind, Packages, ParameterKind, Side};
use recoat_table::{Change, Only, names};

use crate::comparison::{Comparison, definition, offer, only_complains};
use crate::search::Search;

const OTHER_FORM: u32 = 80;
/// A new property that wraps the new method is there for the old property's users.
const STAND_IN: u32 = 82;
/// The member has moved to an object that this one holds.
const IN_PART: u32 = 56;

/// `None` for a member that may be a method or an attribute, as under a decorator that is not known.
fn is_method(installed: Installation, name: &str) -> Option<bool> {
    let kind = offer(installed, name)?.kind;
    match definition(installed, name).map(|place| place.definition) {
        Some(own) if own.form == Form::Property => Some(false),
        Some(own) => (own.form == Form::Function && !own.is_decorated).then_some(true),
        None => (kind == OfferKind::Variable).then_some(false),
    }
}

/// Whether the new version has a member as a property with no setter.
pub fn is_read_only(member: &str, packages: &Packages) -> bool {
    let Some(new) = packages.installation(Side::After) else { return false };
    let property = definition(new, member).filter(|place| place.definition.form == Form::Property);
    let setter = format!("{}.setter", names::last(member));
    property
        .is_some_and(|place| new.module_of(&place.name).is_some_and(|module| !new.spells(module, &setter)))
}

impl Comparison<'_> {
    /// Which uses no longer work, if a member has turned from a method into an attribute or back.
    pub fn stale_uses(&self, name: &str) -> Option<Only> {
        match (is_method(self.old?, name)?, is_method(self.new, name)?) {
            (true, false) => Some(Only::Calls),
            (false, true) => Some(Only::Reads),
            _ => None,
        }
    }
}

impl Search<'_> {
    /// True if the member is still there, so that no other name need be looked for.
    pub fn by_form(&mut self) -> bool {
        let (word, new) = (self.word().to_owned(), self.versions.new);
        let Some(found) = offer(new, &self.name).filter(|found| found.deprecation.is_none()) else {
            return false;
        };
        let own = definition(new, &self.name).map(|place| place.definition);
        if own.as_ref().is_some_and(|own| own.only_complains) {
            return false;
        }
        let takes_nothing = found.parameters.iter().flatten().all(|parameter| {
            parameter.has_default
                || matches!(parameter.kind, ParameterKind::MorePositional | ParameterKind::MoreKeywords)
        });
        let stale = match self.versions.was_there(&self.name) {
            true => self.versions.stale_uses(&self.name),
            false => {
                is_method(new, &self.name).map(|is_method| if is_method { Only::Reads } else { Only::Calls })
            }
        };
        match stale {
            Some(Only::Calls) => {
                let change = Change { call: vec![format!("$self.{word}")], only: stale, ..Change::default() };
                self.guess(change, OTHER_FORM, "The method has become a property.");
            }
            Some(Only::Reads) if takes_nothing => {
                let change =
                    Change { value: vec![format!("$self.{word}()")], only: stale, ..Change::default() };
                self.guess(change, OTHER_FORM, "The property has become a method.");
                self.by_stand_ins(&word);
            }
            _ => return false,
        }
        true
    }

    /// Looks for the member on the objects that the class's attributes hold.
    pub fn by_parts(&mut self) {
        let (new, word) = (self.versions.new, self.word().to_owned());
        for part in self.versions.new_members(self.owner()).iter().filter(|part| !part.starts_with('_')) {
            let held = offer(new, &format!("{}.{part}", self.owner()))
                .filter(|found| found.kind == OfferKind::Variable);
            if held
                .and_then(|held| held.returns)
                .map(|class| format!("{class}.{word}"))
                .is_some_and(|name| offer(new, &name).is_some() && !only_complains(new, &name))
            {
                let change = Change { value: vec![format!("$self.{part}.{word}")], ..Change::default() };
                self.guess(change, IN_PART, &format!("Its `{part}` has a member of this name."));
            }
        }
    }

    fn by_stand_ins(&mut self, word: &str) {
        for other in self.versions.new_members(self.owner()).iter().filter(|other| other.contains(word)) {
            let name = format!("{}.{other}", self.owner());
            let Some(new) = definition(self.versions.new, &name).map(|place| place.definition) else {
                continue;
            };
            let calls_it =
                |term: &Term| matches!(term, Term::Text(text) if text.starts_with(&format!(".{word}()")));
            if new.form == Form::Property && new.value.iter().flatten().any(calls_it) {
                // One that the old version had beside the old property meant something else.
                let score = if self.versions.was_there(&name) { OTHER_FORM / 2 } else { STAND_IN };
                let change = Change { to: vec![other.clone()], only: Some(Only::Reads), ..Change::default() };
                self.guess(change, score, "This property wraps the method that took the old one's name.");
            }
        }
    }
}
