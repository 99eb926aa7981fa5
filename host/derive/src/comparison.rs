//! The old and the new version side by side: what each has, and how new code should spell it.

use std::collections::BTreeSet;

use recoat_packages::python::{Definition, Form, Installation, Term};
use recoat_packages::{Lookup, Offer, OfferKind, Packages, Side};
use recoat_table::names;

use crate::gap::Hints;

/// The builtins that only Python 2 has.
const LOST_BUILTINS: [&str; 15] = [
    "StandardError",
    "apply",
    "basestring",
    "buffer",
    "cmp",
    "execfile",
    "file",
    "intern",
    "long",
    "raw_input",
    "reduce",
    "reload",
    "unichr",
    "unicode",
    "xrange",
];
/// How many aliases are followed from one name.
const MOST_ALIASES: usize = 8;
/// How many modules or classes may contribute members to one.
const MOST_CONTRIBUTORS: usize = 400;

#[derive(Clone, Copy)]
pub(crate) struct Comparison<'a> {
    pub old: Option<Installation<'a>>,
    pub new: Installation<'a>,
    pub hints: &'a Hints,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Presence {
    Absent,
    /// It may be made at run time, or be compiled.
    Possible,
    Present,
}

/// A definition, with the full name that it binds.
#[derive(Clone)]
pub(crate) struct Located {
    pub name: String,
    pub definition: Definition,
}

impl<'a> Comparison<'a> {
    /// `None` if there is no new environment.
    pub fn new(packages: &'a Packages, hints: &'a Hints) -> Option<Self> {
        Some(Self {
            old: packages.installation(Side::Before),
            new: packages.installation(Side::After)?,
            hints,
        })
    }

    /// Whether the new version has a name.
    pub fn presence(&self, name: &str) -> Presence {
        match self.hints.seen(Side::After, names::parent(name)).filter(|seen| !seen.members.is_empty()) {
            Some(seen) if seen.members.iter().any(|member| member == names::last(name)) => Presence::Present,
            _ => presence(self.new, name),
        }
    }

    /// Whether the old version is known to have had a name.
    pub fn was_there(&self, name: &str) -> bool {
        self.old.is_some_and(|old| offer(old, name).is_some())
    }

    /// The words that the new version's module or class offers.
    pub fn new_members(&self, owner: &str) -> BTreeSet<String> {
        let seen = self.hints.seen(Side::After, owner).into_iter().flat_map(|seen| seen.members.clone());
        members(self.new, owner).into_iter().chain(seen).collect()
    }

    /// The distribution that has or had a name's module.
    pub fn package_of(&self, name: &str) -> Option<String> {
        self.old.and_then(|old| old.distribution_of(name)).or_else(|| self.new.distribution_of(name))
    }

    /// The name under which users should import something: in `home` if it is there too, or else in the outermost
    /// package that offers it.
    pub fn public_name(&self, name: &str, home: &str) -> String {
        let Some((module, defined)) = self.new.module_of(names::parent(name)).zip(offer(self.new, name))
        else {
            return name.to_owned();
        };
        if defined.kind == OfferKind::Module {
            return name.to_owned();
        }
        let path = &name[module.len()..];
        let outer = module.match_indices('.').map(|(at, _)| &module[..at]);
        let is_same =
            |other: &String| offer(self.new, other).is_some_and(|found| found.defined == defined.defined);
        // A module that merely imports something from another library does not offer it.
        let home = Some(home).filter(|home| names::root(home) == names::root(name));
        let mut homes = home.into_iter().chain(outer).map(|home| format!("{home}{path}"));
        homes.find(is_same).unwrap_or_else(|| name.to_owned())
    }

    /// A full name as a template spells it.
    pub fn placeholder(&self, name: &str) -> Option<String> {
        let module = self.new.module_of(name).filter(|module| *module == name);
        let module = module.or_else(|| self.new.module_of(names::parent(name)))?;
        let path = &name[module.len()..];
        let (first, rest) =
            path.split_at(path.get(1..).and_then(|tail| tail.find('.')).map_or(path.len(), |at| at + 1));
        Some(match (module, first.trim_start_matches('.')) {
            ("builtins", word) => format!("${{:{word}}}{rest}"),
            (_, word) if word.is_empty() || !module.contains('.') => format!("${{{module}}}{path}"),
            (_, word) => format!("${{{module}:{word}}}{rest}"),
        })
    }

    /// The new version's name for something that the old one's code refers to.
    pub fn carried_over(&self, name: &str) -> Option<String> {
        if self.presence(name) > Presence::Absent {
            return (!only_complains(self.new, name)).then(|| self.public_name(name, ""));
        }
        let old = self.old?;
        // In `compat.json.loads`, it is `compat.json` that is an alias.
        let end = name[old.module_of(names::parent(name))?.len() + 1..].find('.');
        let head =
            end.map_or(name, |end| &name[..old.module_of(names::parent(name)).map_or(0, str::len) + 1 + end]);
        let mut others =
            trail(old, head).into_iter().filter_map(|found| alias_of(&found.definition).map(str::to_owned));
        others.find_map(|other| {
            let full = format!("{other}{}", &name[head.len()..]);
            (self.presence(&full) > Presence::Absent).then(|| self.public_name(&full, ""))
        })
    }
}

pub(crate) fn presence(installed: Installation, name: &str) -> Presence {
    if let Some(word) = name.strip_prefix("builtins.") {
        return if LOST_BUILTINS.contains(&names::root(word)) { Presence::Absent } else { Presence::Present };
    }
    if installed.has_module(name) {
        return Presence::Present;
    }
    match installed.look_up(name) {
        Lookup::Offered(_) => Presence::Present,
        Lookup::Lacking => Presence::Absent,
        Lookup::Unknown if may_be_made(installed, name) => Presence::Possible,
        Lookup::Unknown => Presence::Absent,
    }
}

/// Code that makes a name at run time as a rule spells it somewhere. What is compiled may have any name.
fn may_be_made(installed: Installation, name: &str) -> bool {
    let (owner, word) = (names::parent(name), names::last(name));
    if installed.has_module(owner) {
        let outline = installed.outline(owner);
        let is_compiled = |module: &str| installed.has_module(module) && !installed.has_source(module);
        return installed.spells(owner, word)
            || (is_compiled(owner) && installed.submodules(owner).is_empty())
            || outline.stars.iter().any(|star| is_compiled(star) || !installed.has_module(star));
    }
    match offer(installed, owner) {
        Some(class) if class.kind == OfferKind::Class => {
            installed.module_of(&class.defined).is_some_and(|module| installed.spells(module, word))
        }
        Some(_) => true,
        None => !owner.is_empty() && may_be_made(installed, owner),
    }
}

pub(crate) fn offer(installed: Installation, name: &str) -> Option<Offer> {
    if let Lookup::Offered(offer) = installed.look_up(name) { Some(offer) } else { None }
}

/// The words of a module with those that it imports by `*`, or of a class with those that it inherits.
pub(crate) fn members(installed: Installation, owner: &str) -> BTreeSet<String> {
    let (mut words, mut owners, mut next) = (BTreeSet::new(), vec![owner.to_owned()], 0);
    while let Some(current) = owners.get(next).filter(|_| next < MOST_CONTRIBUTORS).cloned() {
        next += 1;
        let Some(found) = offer(installed, &current) else { continue };
        let mut others = found.bases;
        if found.kind == OfferKind::Module && installed.spells(&found.defined, "import *") {
            others.extend(installed.outline(&found.defined).stars.iter().cloned());
        }
        words.extend(found.members);
        others.retain(|other| !owners.contains(other));
        owners.extend(others);
    }
    words
}

/// The places that bind exactly this name.
pub(crate) fn bindings(installed: Installation, name: &str) -> Vec<Located> {
    let Some(module) = installed.module_of(names::parent(name)) else { return Vec::new() };
    let outline = installed.outline(module);
    let all = outline.definitions.get(&name[module.len() + 1..]).into_iter().flatten();
    all.map(|definition| Located { name: name.to_owned(), definition: definition.clone() }).collect()
}

/// The places that bind a name, and then those of whatever it is an alias of within the same library.
pub(crate) fn trail(installed: Installation, name: &str) -> Vec<Located> {
    let (mut found, mut waiting, mut next) = (Vec::new(), vec![name.to_owned()], 0);
    while let Some(current) = waiting.get(next).filter(|_| next < MOST_ALIASES).cloned() {
        next += 1;
        let own = bindings(installed, &current);
        let mut others: Vec<String> =
            own.iter().filter_map(|place| alias_of(&place.definition)).map(str::to_owned).collect();
        if own.is_empty() {
            others.extend(offer(installed, &current).map(|offer| offer.defined));
        }
        others.retain(|other| names::root(other) == names::root(name) && !waiting.contains(other));
        waiting.extend(others);
        found.extend(own);
    }
    found
}

/// The definition at the end of a name's [`trail`].
pub(crate) fn definition(installed: Installation, name: &str) -> Option<Located> {
    trail(installed, name).into_iter().find(|place| alias_of(&place.definition).is_none())
}

/// The full name that an import or an assignment merely repeats.
pub(crate) fn alias_of(definition: &Definition) -> Option<&str> {
    match (definition.form, definition.value.as_deref()?) {
        (Form::Import | Form::Variable, [Term::Global(name)]) => Some(name),
        _ => None,
    }
}

pub(crate) fn is_private(name: &str) -> bool {
    name.split('.').any(|word| word.starts_with('_'))
}

/// Whether a name is kept only to tell its users that it is gone.
pub(crate) fn only_complains(installed: Installation, name: &str) -> bool {
    definition(installed, name).is_some_and(|place| place.definition.only_complains)
}
