//! Lists all that a library's new version took from its users.

use std::collections::BTreeSet;

use recoat_packages::python::{Definition, Form, Installation, normalised};
use recoat_packages::{Packages, ParameterKind};
use recoat_table::names;

use crate::comparison::{Comparison, Presence, alias_of, definition, is_private, offer};
use crate::gap::{Gap, Hints};
use crate::signatures::Signature;

/// The gaps in a distribution's public modules, names, members and signatures. It needs both environments.
pub fn gaps_of(distribution: &str, packages: &Packages) -> Vec<Gap> {
    let hints = Hints::default();
    let Some((versions, old)) = Comparison::new(packages, &hints).and_then(|both| Some((both, both.old?)))
    else {
        return Vec::new();
    };
    let mut gaps = Vec::new();
    let tops = old.tops_of(distribution);
    for module in
        tops.iter().flat_map(|top| old.modules_in(top).to_vec()).filter(|module| !is_private(module))
    {
        let is_owned =
            old.distribution_of(&module).is_none_or(|owner| same_distribution(&owner, distribution));
        if !is_owned {
            continue;
        }
        let parent = names::parent(&module);
        if !versions.new.has_module(&module) && (parent.is_empty() || versions.new.has_module(parent)) {
            gaps.push(Gap::Module(module.clone()));
        }
        for word in offered_words(old, &module) {
            versions.compare(old, &format!("{module}.{word}"), &mut gaps);
        }
    }
    gaps
}

fn same_distribution(one: &str, other: &str) -> bool {
    normalised(one) == normalised(other)
}

/// What a module defines, and what it imports for its users: in a package, anything of the library's own.
fn offered_words(old: Installation, module: &str) -> BTreeSet<String> {
    let outline = old.outline(module);
    let is_package = !old.submodules(module).is_empty();
    let is_offered = |word: &str, found: &Definition| match (outline.listed.as_ref(), alias_of(found)) {
        (Some(listed), _) if listed.contains(word) => true,
        (_, Some(target)) if found.form == Form::Import => {
            module.contains("compat") || (is_package && names::root(target) == names::root(module))
        }
        (listed, _) => listed.is_none() || found.form != Form::Variable,
    };
    let own = outline.members("").filter(|(word, found)| !is_private(word) && is_offered(word, found));
    own.map(|(word, _)| word.to_owned()).filter(|word| !old.has_module(&format!("{module}.{word}"))).collect()
}

impl Comparison<'_> {
    fn compare(&self, old: Installation, name: &str, gaps: &mut Vec<Gap>) {
        if self.has_lost(name) {
            gaps.push(Gap::Name(name.to_owned()));
            return;
        }
        gaps.extend(self.takes_less(old, name).then(|| Gap::Arguments { callee: name.to_owned() }));
        let Some(class) = offer(old, name).filter(|found| found.defined == name) else { return };
        for word in class.members.iter().filter(|word| !is_private(word)) {
            let member = format!("{name}.{word}");
            if self.has_lost(&member) || self.stale_uses(&member).is_some() {
                gaps.push(Gap::Member { class: name.to_owned(), word: word.clone() });
            } else if self.takes_less(old, &member) {
                gaps.push(Gap::Arguments { callee: member });
            }
        }
    }

    /// Whether the old version had a name, and the new one lacks it or only raises an error for it.
    pub fn has_lost(&self, name: &str) -> bool {
        let raises = |installed| {
            definition(installed, name)
                .is_some_and(|place| place.definition.only_raises && !place.definition.remarks.is_empty())
        };
        self.was_there(name)
            && (self.presence(name) == Presence::Absent
                || (raises(self.new) && !self.old.is_some_and(raises)))
    }

    /// Whether some call that fitted the old signature does not fit the new one.
    fn takes_less(&self, old: Installation, callee: &str) -> bool {
        let Some((old, new)) = Signature::of(old, callee).zip(Signature::of(self.new, callee)) else {
            return false;
        };
        let was_required = |name: &str| old.named().any(|other| other.name == name && !other.has_default);
        let loses_keyword =
            !new.has_kind(ParameterKind::MoreKeywords) && old.named().any(|kept| !new.has(&kept.name));
        let moves =
            !new.has_kind(ParameterKind::MorePositional) && !new.positional().starts_with(&old.positional());
        let is_open =
            old.has_kind(ParameterKind::MorePositional) || old.has_kind(ParameterKind::MoreKeywords);
        loses_keyword
            || moves
            || (!is_open && new.named().any(|asked| !asked.has_default && !was_required(&asked.name)))
    }
}
