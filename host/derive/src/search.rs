//! The search for what fills one gap, and the guesses that it has gathered.

use recoat_packages::OfferKind;
use recoat_packages::python::{Definition, Form, Term};
use recoat_table::{Change, Kind, Only, names};

use crate::comparison::{Comparison, Located, Presence, alias_of, definition, is_private, offer, trail};

/// A successor that cannot be seen in the source is less likely than one that can.
const UNSEEN_PENALTY: u32 = 12;
/// A library may drop a private name at any time, so a public one that is as good comes first.
const PRIVATE_PENALTY: u32 = 18;
/// A successor that is deprecated itself only puts the work off.
const DEPRECATED_PENALTY: u32 = 10;
/// For a use that must take another form to reach the successor, where nothing says which.
const RESHAPED_PENALTY: u32 = 15;

pub(crate) struct Search<'a> {
    pub versions: Comparison<'a>,
    /// The full name that old code uses.
    pub name: String,
    pub kind: Kind,
    /// What the old version binds it to, alias by alias.
    pub trail: Vec<Located>,
    pub guesses: Vec<Guess>,
}

pub(crate) struct Guess {
    pub change: Change,
    pub score: u32,
    pub reason: String,
}

impl<'a> Search<'a> {
    pub fn new(versions: Comparison<'a>, name: String, kind: Kind) -> Self {
        let trail = versions.old.map(|old| trail(old, &versions.former_name(&name))).unwrap_or_default();
        Self { versions, name, kind, trail, guesses: Vec::new() }
    }

    pub fn word(&self) -> &str {
        names::last(&self.name)
    }

    pub fn owner(&self) -> &str {
        names::parent(&self.name)
    }

    /// The old version's own definition, past any aliases.
    pub fn old_definition(&self) -> Option<&Located> {
        self.trail.iter().find(|place| alias_of(&place.definition).is_none())
    }

    pub fn best_score(&self) -> u32 {
        self.guesses.iter().map(|guess| guess.score).max().unwrap_or(0)
    }

    pub fn guess(&mut self, change: Change, score: u32, reason: &str) {
        let change = Change { names: vec![self.name.clone()], kind: self.kind, ..change };
        self.guesses.push(Guess { change, score, reason: reason.to_owned() });
    }

    /// Guesses that something of the new version takes the name's place. False if the new version lacks that too.
    pub fn succeed(&mut self, target: &str, score: u32, reason: &str) -> bool {
        self.succeed_with(target, Change::default(), score, reason)
    }

    /// The same, with changes to the arguments.
    pub fn succeed_with(&mut self, target: &str, change: Change, score: u32, reason: &str) -> bool {
        let (versions, presence) = (self.versions, self.versions.presence(target));
        let target = versions.public_name(target, self.owner());
        let new = definition(versions.new, &target).map(|place| place.definition);
        let is_stub = new.as_ref().is_some_and(|new| new.only_complains);
        if presence == Presence::Absent || target == self.name || is_stub || self.is_in_old_copy(&target) {
            return false;
        }
        let is_deprecated = offer(versions.new, &target).is_some_and(|found| found.deprecation.is_some());
        let penalties = [
            (presence == Presence::Possible, UNSEEN_PENALTY),
            (is_private(&target) && !is_private(&self.name), PRIVATE_PENALTY),
            (is_deprecated, DEPRECATED_PENALTY),
        ];
        if is_private(&target)
            && !is_private(&self.name)
            && names::last(&target) != names::last(self.name.as_ref())
        {
            // Another word in a private module is more often a chance likeness than a successor.
            return false;
        }
        let penalty: u32 = penalties.iter().filter(|(applies, _)| *applies).map(|(_, cost)| cost).sum();
        let score = score.saturating_sub(penalty);
        if self.kind == Kind::Member && self.is_of_same_class(&target) {
            self.succeed_on_object(names::last(&target), new.as_ref(), change, score, reason);
        } else {
            self.succeed_elsewhere(&target, new.as_ref(), change, score, reason);
        }
        true
    }

    /// A library may carry its last major version along, as `pydantic.v1` does. To move there is no upgrade.
    fn is_in_old_copy(&self, target: &str) -> bool {
        let is_version =
            |word: &str| word.strip_prefix('v').is_some_and(|major| major.parse::<u32>().is_ok());
        let words: Vec<&str> = target.split(['.', ':']).collect();
        let is_newly_versioned =
            words.get(1).is_some_and(|word| is_version(word)) && !self.name.split('.').any(is_version);
        is_newly_versioned && words[0] == names::root(self.name.as_ref())
    }

    fn is_of_same_class(&self, target: &str) -> bool {
        let beside = format!("{}.{}", self.owner(), names::last(target));
        let defined = |name: &str| offer(self.versions.new, name).map(|found| found.defined);
        let is_renamed_class = self.versions.presence(self.owner()) == Presence::Absent
            && names::is_capitalized(names::last(names::parent(target)));
        beside == target
            || is_renamed_class
            || defined(&beside).is_some_and(|own| Some(own) == defined(target))
    }

    fn succeed_on_object(
        &mut self,
        word: &str,
        new: Option<&Definition>,
        change: Change,
        score: u32,
        reason: &str,
    ) {
        let was = self.old_definition().map(|old| old.definition.form);
        let is_getter = self.old_definition().map_or(self.word().starts_with("get"), |old| {
            old.definition.form == Form::Function && old.definition.parameters.len() == 1
        });
        let is_attribute = match new {
            Some(new) => {
                new.form == Form::Property
                    || matches!(new.value.as_deref(), Some([Term::Text(_)]) if new.form == Form::Variable)
            }
            None => offer(self.versions.new, &format!("{}.{word}", self.owner()))
                .is_some_and(|found| found.kind == OfferKind::Variable),
        };
        let change = if is_attribute && is_getter {
            Change { call: vec![format!("$self.{word}")], only: Some(Only::Calls), ..Change::default() }
        } else if was == Some(Form::Property) && new.is_some_and(|new| new.form == Form::Function) {
            Change { value: vec![format!("$self.{word}()")], only: Some(Only::Reads), ..Change::default() }
        } else if word != self.word() && !(is_attribute && was == Some(Form::Function)) {
            Change { to: vec![word.to_owned()], ..change }
        } else {
            return;
        };
        self.guess(change, score, reason);
    }

    fn succeed_elsewhere(
        &mut self,
        target: &str,
        new: Option<&Definition>,
        change: Change,
        score: u32,
        reason: &str,
    ) {
        let takes_self = |found: &Definition| {
            found.is_bound && found.parameters.first().is_some_and(|first| first == "self")
        };
        let is_class =
            |name: &str| offer(self.versions.new, name).is_some_and(|found| found.kind == OfferKind::Class);
        let call = |template: String| Change { call: vec![template], ..Change::default() };
        let (word, class) = (names::last(target), names::parent(target));
        if new.is_some_and(takes_self) && is_class(class) {
            // A function has become a method, of its first argument or of a new object.
            if self.kind == Kind::Name
                && let Some(class) = self.versions.placeholder(class)
            {
                let score = score.saturating_sub(2 * RESHAPED_PENALTY);
                self.guess(call(format!("$0.{word}($*)")), score, reason);
                self.guess(call(format!("{class}().{word}($*)")), score.saturating_sub(1), reason);
            }
        } else if self.kind == Kind::Member
            && self.old_definition().is_none_or(|old| takes_self(&old.definition))
        {
            if new.is_some_and(|new| new.form == Form::Function)
                && let Some(function) = self.versions.placeholder(target)
            {
                let count = |found: &Definition| found.parameters.len();
                let takes_object = self
                    .old_definition()
                    .zip(new)
                    .is_none_or(|(old, new)| count(new) >= count(&old.definition));
                let object = if takes_object { "$self, " } else { "" };
                self.guess(
                    call(format!("{function}({object}$*)")),
                    score.saturating_sub(RESHAPED_PENALTY),
                    reason,
                );
            }
        } else if let Some(to) = self.spelled(target) {
            self.guess(Change { to: vec![to], ..change }, score, reason);
        } else if let Some(value) = self.versions.placeholder(target) {
            // A row's `to` cannot be a module at the top.
            self.guess(Change { value: vec![value], ..Change::default() }, score, reason);
        }
    }

    /// A successor as a row's `to` spells it.
    fn spelled(&self, target: &str) -> Option<String> {
        let module = self.versions.new.module_of(names::parent(target))?;
        let path = &target[module.len() + 1..];
        let is_ambiguous = path.contains('.') || module.split('.').skip(1).any(names::is_capitalized);
        Some(if is_ambiguous { format!("{module}:{path}") } else { target.to_owned() })
    }
}
