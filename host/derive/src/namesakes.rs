//! The same name somewhere else: in the library, in a package that was split from it, or in the standard library.

use recoat_packages::python::{Definition, Form, Installation, STANDARD_LIBRARY};
use recoat_table::{Kind, names};

use crate::comparison::{Comparison, Located, definition, is_private, offer};
use crate::likeness::body_likeness;
use crate::search::Search;

const IN_LIBRARY: u32 = 76;
const RESPELLED_STANDARD: u32 = 38;
/// These are taken from the score of a namesake in the library.
const IN_CLASS_PENALTY: u32 = 12;
const OTHER_PACKAGE_PENALTY: u32 = 14;
const STANDARD_PENALTY: u32 = 30;
const OTHER_FORM_PENALTY: u32 = 30;
/// A namesake that the old version had as well is as a rule something else.
const NOT_NEW_PENALTY: u32 = 22;
/// The most that a like body adds, and that an unlike one takes away.
const BODY_BONUS: f64 = 24.0;
const BODY_PENALTY: u32 = 8;
/// A common word has too many namesakes to read them all.
const MOST_MODULES: usize = 25;

/// The modules among these that seem to define a word, going by their text alone.
fn definers(installed: Installation, modules: &[String], word: &str) -> Vec<String> {
    let spellings = [format!("def {word}"), format!("class {word}"), format!("{word} ="), format!("{word}:")];
    let defines = |module: &&String| {
        installed.spells(module, word) && spellings.iter().any(|spelling| installed.spells(module, spelling))
    };
    modules.iter().filter(defines).take(MOST_MODULES).cloned().collect()
}

/// The definitions of a word in some modules and in their classes.
pub(crate) fn namesakes(installed: Installation, modules: &[String], word: &str) -> Vec<Located> {
    let mut found = Vec::new();
    for module in definers(installed, modules, word) {
        let outline = installed.outline(&module);
        for (local, all) in outline.definitions.iter().filter(|(local, _)| names::last(local) == word) {
            let own = all.iter().find(|definition| definition.form != Form::Import).cloned();
            found.extend(own.map(|definition| Located { name: format!("{module}.{local}"), definition }));
        }
    }
    found
}

impl Comparison<'_> {
    /// The name under which the old version had a class or its member. A run names a class by the module that defines
    /// it, and that may be new.
    pub fn former_name(&self, name: &str) -> String {
        let class = if self.new.has_module(names::parent(name)) { name } else { names::parent(name) };
        let is_moved = |_: &Installation| !self.was_there(class) && offer(self.new, class).is_some();
        let Some(old) = self.old.filter(is_moved) else { return name.to_owned() };
        let all = namesakes(old, &old.modules_in(names::root(name)), names::last(class));
        let classes = all.into_iter().filter(|place| place.definition.form == Form::Class);
        let mut former = classes.map(|place| place.name + &name[class.len()..]);
        former.find(|former| self.was_there(former)).unwrap_or_else(|| name.to_owned())
    }

    /// The modules of the new version of the library that has or had a name.
    pub fn library_modules(&self, name: &str) -> Vec<String> {
        let mut tops = vec![names::root(name).to_owned()];
        let others = self.package_of(name).map(|package| self.new.tops_of(&package)).unwrap_or_default();
        tops.extend(others.into_iter().filter(|top| top != names::root(name)));
        self.modules_of(&tops)
    }

    /// The packages that may have been split from a library: those named after it, and those that came with the upgrade.
    pub fn offshoots(&self, name: &str) -> Vec<String> {
        let root = names::root(name);
        let is_offshoot = |top: &String| {
            let is_new = self.old.is_some_and(|old| !old.has_module(top));
            top != root && (is_new || top.to_lowercase().contains(&root.to_lowercase()))
        };
        self.new.tops().into_iter().filter(is_offshoot).collect()
    }

    pub fn modules_of(&self, tops: &[String]) -> Vec<String> {
        tops.iter().flat_map(|top| self.new.modules_in(top).to_vec()).collect()
    }
}

impl Search<'_> {
    pub fn by_namesakes(&mut self) {
        let (name, word) = (self.name.clone(), self.word().to_owned());
        self.by_namesakes_of(&name, IN_LIBRARY, "");
        if self.kind == Kind::Member || self.best_score() >= IN_LIBRARY {
            return;
        }
        let new = self.versions.new;
        // A module inside the old one may import the name with `*`, and then does not spell it.
        for inner in new.submodules(self.owner()).iter().filter(|inner| !is_private(inner)).take(MOST_MODULES)
        {
            let module = format!("{}.{inner}", self.owner());
            if new.spells(&module, "import *") && offer(new, &format!("{module}.{word}")).is_some() {
                self.succeed(
                    &format!("{module}.{word}"),
                    IN_LIBRARY - BODY_PENALTY,
                    &format!("The new version has this name in `{module}`."),
                );
            }
        }
        // A library often re-exported something of one that it depends on.
        for top in new.tops().iter().filter(|top| !is_private(top) && new.spells(top, &word)) {
            let place = definition(new, &format!("{top}.{word}"));
            if let Some(place) = place.filter(|_| top != names::root(&name)) {
                self.weigh_namesake(&place, IN_LIBRARY - OTHER_PACKAGE_PENALTY, "");
            }
        }
        // A module that bridged Python 2 and 3 held little but the standard library's names.
        let is_bridge = name.contains("compat") || name.contains("six");
        let score = if is_bridge { IN_LIBRARY } else { IN_LIBRARY - STANDARD_PENALTY };
        if is_bridge || self.trail.is_empty() {
            self.by_standard_name(&word, "", score - OTHER_PACKAGE_PENALTY);
        }
        // `url_encode` may have given way to `urlencode`, and `url_quote` to the `quote` of a module about URLs.
        if let Some((topic, rest)) =
            word.split_once('_').filter(|(topic, _)| topic.len() > 2 && self.best_score() < score)
        {
            self.by_standard_name(&format!("{topic}{rest}"), "", RESPELLED_STANDARD);
            self.by_standard_name(rest, topic, RESPELLED_STANDARD);
        }
    }

    /// Looks in the standard modules whose names begin with `prefix`.
    fn by_standard_name(&mut self, word: &str, prefix: &str, score: u32) {
        let new = self.versions.new;
        let mut tops = new.tops_of(STANDARD_LIBRARY);
        tops.retain(|top| top.starts_with(prefix));
        for place in namesakes(new, &self.versions.modules_of(&tops), word) {
            if new.has_module(names::parent(&place.name)) {
                self.succeed(&place.name, score, "The standard library has such a name.");
            }
        }
    }

    /// Looks for the last word of a name in the whole library. An empty reason stands for the usual one.
    pub fn by_namesakes_of(&mut self, name: &str, score: u32, reason: &str) {
        let (versions, word) = (self.versions, names::last(name));
        for place in namesakes(versions.new, &versions.library_modules(&self.name), word) {
            self.weigh_namesake(&place, score, reason);
        }
        for place in namesakes(versions.new, &versions.modules_of(&versions.offshoots(&self.name)), word) {
            self.weigh_namesake(&place, score.saturating_sub(OTHER_PACKAGE_PENALTY), reason);
        }
    }

    fn weigh_namesake(&mut self, place: &Located, score: u32, reason: &str) {
        let is_in_class = !self.versions.new.has_module(names::parent(&place.name));
        let is_same_word = names::last(&place.name) == self.word();
        let old: Option<&Definition> =
            self.old_definition().map(|old| &old.definition).filter(|_| is_same_word);
        let likeness = old.and_then(|old| body_likeness(old, &place.definition));
        // Another class's method of the same name is no use on this object, nor is its attribute to a module.
        let is_constant =
            place.definition.form == Form::Variable && !self.word().contains(char::is_lowercase);
        let is_callable = place.definition.form == Form::Function && self.kind == Kind::Name;
        if is_in_class && is_same_word && !is_constant && !is_callable {
            return;
        }
        let penalties = [
            (is_in_class, IN_CLASS_PENALTY),
            (
                old.is_some_and(|old| old.form != place.definition.form && old.form != Form::Variable),
                OTHER_FORM_PENALTY,
            ),
            (!self.trail.is_empty() && self.versions.was_there(&place.name), NOT_NEW_PENALTY),
            (likeness.is_some(), BODY_PENALTY),
        ];
        let penalty: u32 = penalties.iter().filter(|(applies, _)| *applies).map(|(_, cost)| cost).sum();
        let bonus = (likeness.unwrap_or(0.0) * BODY_BONUS) as u32;
        let usual = format!("The new version has this name in `{}`.", names::parent(&place.name));
        self.succeed(
            &place.name,
            (score + bonus).saturating_sub(penalty),
            if reason.is_empty() { &usual } else { reason },
        );
    }
}
