//! Turns what the old version's thin wrappers and plain values did into templates.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use recoat_packages::python::{Definition, Form, STANDARD_LIBRARY, Term};
use recoat_table::{Change, Kind, names};
use regex::Regex;

use crate::comparison::{Comparison, Presence, alias_of, is_private};
use crate::search::Search;

/// A wrapper that passes all of its arguments on unchanged.
const FORWARDER: u32 = 92;
/// Its body does what it did, which a successor that prose names may not.
const WRAPPER: u32 = 86;
/// Copying the body of what has merely moved would be a poor fix.
const UNANNOUNCED_PENALTY: u32 = 24;
const PRIVATE_PENALTY: u32 = 35;
/// A copy of an object is not that object.
const NEW_OBJECT: u32 = 22;
/// A value such as `(str,)`. A namesake comes first.
const VALUE: u32 = 48;
/// The same where it needs nothing but Python, and so means just what it did.
const STANDARD_VALUE: u32 = 60;
const CONSTANT: u32 = 33;
const METADATA: u32 = 85;
/// With more optional parameters, only the calls that give the first few get a template.
const MOST_COMBINED: usize = 3;

/// The word that follows `self`.
static MEMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\.(\w+)").expect("the pattern is valid"));
static METHOD_CALLER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\$\{operator\}\.methodcaller\(['"](\w+)['"]\)$"#).expect("the pattern is valid")
});

impl Search<'_> {
    pub fn by_wrappers(&mut self) {
        for place in self.trail.clone() {
            // What an alias stood for is to be called, and not copied.
            if place.name != self.name
                && self.versions.presence(&place.name) == Presence::Present
                && !self.versions.has_lost(&place.name)
            {
                continue;
            }
            let definition = &place.definition;
            let Some(code) = definition.value.as_deref().filter(|_| alias_of(definition).is_none()) else {
                continue;
            };
            match definition.form {
                Form::Function | Form::Property => self.by_wrapper(definition, code),
                // A name that is bound twice has the value that some condition chose.
                Form::Variable
                    if definition.remarks.is_empty()
                        && self.trail.iter().filter(|other| other.name == place.name).count() == 1 =>
                {
                    self.by_value(code)
                }
                _ => {}
            }
        }
    }

    /// True for a package's `__version__`, which its installer records too.
    pub fn by_metadata(&mut self) -> bool {
        let is_version = self.word() == "__version__" && self.versions.new.has_module("importlib.metadata");
        let Some(package) = self.versions.new.distribution_of(&self.name).filter(|_| is_version) else {
            return false;
        };
        let change = Change {
            value: vec![format!("${{importlib.metadata}}.version({package:?})")],
            ..Change::default()
        };
        self.guess(change, METADATA, "The package's metadata has its version.");
        true
    }

    /// Whether its old value may be the number of the old version, which would be a lie now.
    pub fn is_about_version(&self) -> bool {
        self.word().to_lowercase().contains("version")
    }

    fn by_value(&mut self, code: &[Term]) {
        let is_literal = matches!(code, [Term::Text(_)]);
        // A class's variable in lower case is as a rule only where the state of its instances starts.
        let is_constant = self.kind != Kind::Member || !self.word().contains(char::is_lowercase);
        let is_usable =
            if is_literal { is_constant && !self.is_about_version() } else { self.kind != Kind::Member };
        let is_standard = |term: &Term| match term {
            Term::Global(name) => {
                self.versions.package_of(name).is_some_and(|package| package == STANDARD_LIBRARY)
            }
            Term::Text(text) => !text.starts_with(['[', '{']),
            _ => false,
        };
        let Some(value) = render(self.versions, code, &BTreeMap::new()).filter(|_| is_usable) else { return };
        let call = METHOD_CALLER.captures(&value).map(|found| format!("$0.{}()", &found[1]));
        let score = match (&call, code) {
            (Some(_), _) => WRAPPER,
            (_, [Term::Text(_)]) => CONSTANT,
            _ if uses_private(code) => VALUE.saturating_sub(PRIVATE_PENALTY),
            (_, [Term::Global(_), Term::Text(rest), ..]) if rest.starts_with('(') => NEW_OBJECT,
            _ if code.iter().all(is_standard) => STANDARD_VALUE,
            _ => VALUE,
        };
        let change = Change { call: Vec::from_iter(call), value: vec![value], ..Change::default() };
        self.guess(change, score, "That was its value in the old version.");
    }

    fn by_wrapper(&mut self, wrapper: &Definition, code: &[Term]) {
        let receiver = wrapper.parameters.first().filter(|_| wrapper.is_bound);
        let parameters = &wrapper.parameters[usize::from(receiver.is_some())..];
        let members = members_read(code, receiver);
        let is_gone = |word: &&str| {
            *word == self.word()
                || self.versions.presence(&format!("{}.{word}", self.owner())) == Presence::Absent
        };
        if (receiver.is_some() && self.kind != Kind::Member) || members.iter().any(is_gone) {
            return;
        }
        let is_private = uses_private(code) || members.iter().any(|word| word.starts_with('_'));
        let penalty = if is_private { PRIVATE_PENALTY } else { 0 }
            + if wrapper.remarks.is_empty() { UNANNOUNCED_PENALTY } else { 0 };
        let reason = "In the old version it only handed on to this.";
        if let Some(target) = self.forwarded_to(code, receiver, parameters, wrapper.form) {
            self.succeed(&target, FORWARDER - penalty / 2, reason);
            return;
        }
        let bound: BTreeMap<&str, String> =
            receiver.iter().map(|name| (name.as_str(), "$self".to_owned())).collect();
        let change = if wrapper.form == Form::Property {
            Change {
                value: Vec::from_iter(render(self.versions, code, &bound)),
                is_read_only: true,
                ..Change::default()
            }
        } else {
            call_templates(self.versions, wrapper, parameters, code, &bound)
        };
        if !change.call.is_empty() || !change.value.is_empty() {
            self.guess(change, WRAPPER - penalty, reason);
        }
    }

    /// What a wrapper calls with just its own arguments, or what a property only reads.
    fn forwarded_to(
        &self,
        code: &[Term],
        receiver: Option<&String>,
        parameters: &[String],
        form: Form,
    ) -> Option<String> {
        let plain = |term: &Term| match term {
            Term::Text(text) | Term::Parameter(text) => text.clone(),
            Term::Rest => "*".to_owned(),
            Term::Global(_) => "?".to_owned(),
        };
        let (first, rest) = code.split_first()?;
        let rest: String = rest.iter().map(plain).collect();
        let (target, list) = match first {
            Term::Global(name) => {
                (self.versions.carried_over(name).filter(|_| receiver.is_none())?, rest.as_str())
            }
            Term::Parameter(name) if Some(name) == receiver => {
                let word = MEMBER.captures(&rest)?.get(1)?;
                (format!("{}.{}", self.owner(), word.as_str()), &rest[word.end()..])
            }
            _ => return None,
        };
        if form == Form::Property {
            return list.is_empty().then_some(target);
        }
        let passed = list.strip_prefix('(')?.strip_suffix(')')?.split(", ").filter(|item| !item.is_empty());
        let passed: Vec<&str> = passed
            .map(|item| {
                item.split_once('=')
                    .filter(|(keyword, value)| keyword == value)
                    .map_or(item, |(word, _)| word)
            })
            .collect();
        let named = parameters.iter().filter(|name| *name != "*");
        let mut own: Vec<&str> =
            named.map(|name| if name.starts_with('*') { "*" } else { name.as_str() }).collect();
        own.dedup();
        (passed == own).then_some(target)
    }
}

/// One template for each choice of the optional arguments, since a template fits only the calls that match it exactly.
fn call_templates(
    versions: Comparison,
    wrapper: &Definition,
    parameters: &[String],
    code: &[Term],
    bound: &BTreeMap<&str, String>,
) -> Change {
    let listed: Vec<String> = parameters
        .iter()
        .filter(|name| !name.starts_with("**"))
        .map(|name| if name.starts_with('*') { "*".to_owned() } else { name.clone() })
        .collect();
    let named = || listed.iter().filter(|name| *name != "*");
    let is_used = |name: &&String| code.contains(&Term::Parameter((*name).clone()));
    let optional: Vec<&String> =
        named().filter(is_used).filter(|name| wrapper.defaults.contains_key(*name)).collect();
    let count = optional.len().min(u32::BITS as usize - 1);
    let choices: Vec<u32> = match count <= MOST_COMBINED {
        true => (0..1 << count).collect(),
        false => (0..=count).map(|given| (1 << given) - 1).collect(),
    };
    let template = |choice: u32| {
        let mut values = bound.clone();
        values.extend(named().map(|name| (name.as_str(), format!("${name}"))));
        for (_, name) in
            optional.iter().take(count).enumerate().filter(|(index, _)| choice & (1 << index) == 0)
        {
            values.insert(name.as_str(), render(versions, &wrapper.defaults[*name], &BTreeMap::new())?);
        }
        render(versions, code, &values)
    };
    Change {
        call: choices.into_iter().filter_map(template).collect(),
        drop: named().filter(|name| !is_used(name)).cloned().collect(),
        parameters: listed.clone(),
        ..Change::default()
    }
}

/// The old version's code as a template. `None` if it needs something that the new version lacks.
pub(crate) fn render(
    versions: Comparison,
    code: &[Term],
    parameters: &BTreeMap<&str, String>,
) -> Option<String> {
    let spell = |term: &Term| match term {
        Term::Text(text) => Some(text.replace('$', "$$")),
        Term::Parameter(name) => parameters.get(name.as_str()).cloned(),
        Term::Rest => Some("$*".to_owned()),
        Term::Global(name) => versions.placeholder(&versions.carried_over(name)?),
    };
    code.iter().map(spell).collect()
}

/// The words that code reads from `self`.
fn members_read<'c>(code: &'c [Term], receiver: Option<&String>) -> Vec<&'c str> {
    let read = |pair: &'c [Term]| match pair {
        [Term::Parameter(name), Term::Text(text)] if Some(name) == receiver => {
            Some(MEMBER.captures(text)?.get(1)?.as_str())
        }
        _ => None,
    };
    code.windows(2).filter_map(read).collect()
}

fn uses_private(code: &[Term]) -> bool {
    code.iter().any(|term| matches!(term, Term::Global(name) if is_private(names::last(name))))
}
