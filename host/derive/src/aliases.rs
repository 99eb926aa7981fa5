//! Successors that the old version names in code: what a name was an alias of, and what was an alias of it.

use recoat_packages::Side;
use recoat_packages::python::{Definition, Form, Term};
use recoat_table::{Change, Kind, names};

use crate::comparison::{Located, Presence, alias_of, offer};
use crate::prose::NOT_PATCHABLE;
use crate::search::Search;

const ALIAS: u32 = 94;
/// Another name for the same thing.
const TWIN: u32 = 88;
/// An alias whose own target has moved.
const MOVED_ALIAS: u32 = 80;
/// A subclass that adds only a warning.
const DEPRECATED_SUBCLASS: u32 = 88;
/// An empty subclass, as of an exception, may have been told apart from its base.
const EMPTY_SUBCLASS: u32 = 36;
/// A function that only called it.
const WRAPPER: u32 = 66;
const NAMESAKE_BASE: u32 = 58;
const SEEN_CONSTANT: u32 = 34;

impl Search<'_> {
    pub fn by_aliases(&mut self) {
        for place in self.trail.clone() {
            self.by_binding(&place);
            self.by_twins(&place);
        }
        self.by_outer_packages();
        self.by_base();
        let Some(seen) = self.versions.hints.seen(Side::Before, &self.name) else { return };
        if let Some(defined) = &seen.defined {
            self.succeed(defined, TWIN, &format!("In the old version it was `{defined}`."));
        }
        if let Some(literal) = seen.literal.as_ref().filter(|_| !self.is_about_version()) {
            let change = Change { value: vec![literal.replace('$', "$$")], ..Change::default() };
            self.guess(change, SEEN_CONSTANT, "That was its value in the old version.");
        }
    }

    /// True if a test patches something that the module imported from another package. That works only on the module's
    /// own name for it, which may have changed.
    pub fn by_patched_import(&mut self) -> bool {
        let is_patched = self.versions.hints.errors.iter().any(|error| error.contains(NOT_PATCHABLE));
        let import = self.trail.first().filter(|place| is_patched && place.definition.form == Form::Import);
        let target = import.and_then(|place| alias_of(&place.definition)).map(str::to_owned);
        let Some(target) = target.filter(|target| names::root(target) != names::root(&self.name)) else {
            return false;
        };
        let outline = self.versions.new.outline(self.owner());
        for (word, _) in outline.members("").filter(|(_, found)| alias_of(found) == Some(target.as_str())) {
            let change = Change { to: vec![word.to_owned()], ..Change::default() };
            self.guess(change, ALIAS, &format!("The module now imports `{target}` under this name."));
        }
        true
    }

    /// A class that extended another library's class of the same name.
    fn by_base(&mut self) {
        let bases = self.versions.old.and_then(|old| offer(old, &self.name)).map(|class| class.bases);
        for base in
            bases.into_iter().flatten().filter(|base| names::last(base) == self.word()).collect::<Vec<_>>()
        {
            self.succeed(&base, NAMESAKE_BASE, &format!("In the old version it extended `{base}`."));
        }
    }

    /// The packages around its module that offered the same thing, and may do so still.
    fn by_outer_packages(&mut self) {
        let Some(old) = self.versions.old.filter(|_| self.kind == Kind::Name) else { return };
        let (owner, defined) =
            (self.owner().to_owned(), |name: &str| offer(old, name).map(|found| found.defined));
        for (at, _) in owner.match_indices('.') {
            let other = format!("{}.{}", &owner[..at], self.word());
            if defined(&other).is_some_and(|found| Some(found) == defined(&self.name)) {
                self.succeed(&other, TWIN, &format!("In the old version `{other}` was the same thing."));
            }
        }
    }

    fn by_binding(&mut self, place: &Located) {
        let Located { name, definition } = place;
        if *name != self.name && alias_of(definition).is_none() {
            self.succeed(name, ALIAS, &format!("The old version took it from `{}`.", names::parent(name)));
        }
        if let Some(target) = alias_of(definition) {
            let reason = format!("In the old version it was another name for `{target}`.");
            // One that only passes the name on is no better a home than the module that has just lost it.
            let is_passed_on =
                self.trail.iter().any(|next| next.name == target && next.definition.form == Form::Import);
            let score = if is_passed_on { TWIN } else { ALIAS };
            match self.versions.carried_over(target) {
                Some(carried) => _ = self.succeed(&carried, score, &reason),
                None if names::last(target) != self.word() => {
                    self.by_namesakes_of(target, MOVED_ALIAS, &reason)
                }
                None => {}
            }
        } else if definition.form == Form::Class
            && let Some([Term::Global(base)]) = definition.value.as_deref()
            && base != "builtins.object"
            && let Some(base) = self.versions.carried_over(base)
        {
            let score = if definition.remarks.is_empty() { EMPTY_SUBCLASS } else { DEPRECATED_SUBCLASS };
            self.succeed(&base, score, &format!("In the old version it added nothing to `{base}`."));
        }
    }

    /// The names beside it that were bound to it, or along with it as in `a = b = 1`.
    fn by_twins(&mut self, place: &Located) {
        let owner = names::parent(&place.name);
        let Some((old, module)) = self.versions.old.and_then(|old| Some((old, old.module_of(owner)?))) else {
            return;
        };
        let outline = old.outline(module);
        for (word, other) in outline.members(owner[module.len()..].trim_start_matches('.')) {
            let is_chained =
                other.value_offset.is_some() && other.value_offset == place.definition.value_offset;
            let twin = format!("{owner}.{word}");
            if twin != place.name && wraps(other, &place.name) {
                self.succeed(&twin, WRAPPER, &format!("In the old version `{word}` only handed on to it."));
            }
            if twin != place.name && (is_chained || alias_of(other) == Some(place.name.as_str())) {
                let reason = format!("In the old version `{word}` was the same thing.");
                self.succeed(&twin, TWIN, &reason);
                if self.versions.presence(&twin) < Presence::Present {
                    self.by_namesakes_of(&twin, MOVED_ALIAS, &reason);
                }
            }
        }
    }
}

/// Whether a function does no more than call another with its own arguments.
fn wraps(function: &Definition, callee: &str) -> bool {
    let Some([Term::Global(first), rest @ ..]) = function.value.as_deref() else { return false };
    let is_plain = |term: &Term| match term {
        Term::Text(text) => {
            text.split([',', '(', ')']).all(|item| item.trim().is_empty() || item.ends_with('='))
        }
        other => !matches!(other, Term::Global(_)),
    };
    function.form == Form::Function && first == callee && rest.iter().all(is_plain)
}
