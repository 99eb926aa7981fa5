//! Members that keep their name and change their form.

use recoat_packages::python::{Form, Term};
use recoat_packages::{OfferKind, ParameterKind};
use recoat_table::{Change, Only};

use crate::comparison::{Comparison, definition, offer};
use crate::search::Search;

const OTHER_FORM: u32 = 80;
/// A new property that wraps the new method is there for the old property's users.
const STAND_IN: u32 = 82;

impl Comparison<'_> {
    /// Which uses no longer work, if a member has turned from a method into an attribute or back.
    pub fn stale_uses(&self, name: &str) -> Option<Only> {
        let (old, new) = (offer(self.old?, name)?, offer(self.new, name)?);
        let form = |installed| definition(installed, name).map(|place| place.definition.form);
        let is_plain = |form: Option<Form>| form.is_none_or(|form| form == Form::Property);
        match (old.kind, new.kind) {
            (OfferKind::Function, OfferKind::Variable) if form(self.new) == Some(Form::Property) => {
                Some(Only::Calls)
            }
            (OfferKind::Variable, OfferKind::Function)
                if is_plain(form(self.old?)) && form(self.new) == Some(Form::Function) =>
            {
                Some(Only::Reads)
            }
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
        if own.as_ref().is_some_and(|own| own.only_raises) {
            return false;
        }
        let takes_nothing = found.parameters.iter().flatten().all(|parameter| {
            parameter.has_default
                || matches!(parameter.kind, ParameterKind::MorePositional | ParameterKind::MoreKeywords)
        });
        let stale = match (self.versions.was_there(&self.name), found.kind) {
            (true, _) => self.versions.stale_uses(&self.name),
            (false, OfferKind::Function) => Some(Only::Reads),
            (false, _) => own.filter(|own| own.form == Form::Property).map(|_| Only::Calls),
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
