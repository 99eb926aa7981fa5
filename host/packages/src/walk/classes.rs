//! Looks for a member in a class and its ancestors.

use recoat_symbols::{Expr, Family};

use super::{Definition, Library, Value, Walk};
use crate::source::joined;

/// Bases that give a class no member of an ordinary name, though their source, if it is at hand, would not show that.
const EMPTY_BASES: [&str; 5] =
    ["abc.ABC", "builtins.object", "typing.Generic", "typing.Protocol", "typing_extensions.Protocol"];

/// What a class gets from `type` and `ABCMeta`.
const GIVEN_BY_PYTHON: [&str; 2] = ["mro", "register"];

/// Real hierarchies are far smaller.
const MOST_ANCESTORS: usize = 200;

impl<L: Library> Walk<'_, L> {
    pub(super) fn class_member(&mut self, class: Definition<L::Place>, word: &str) -> Value<L::Place> {
        if L::FAMILY == Family::JavaScript && word == "prototype" {
            return Value::Class(class);
        }
        // Most members are the class's own, and for those no base need be read.
        if let Some(found) = self.own_member(&class, word) {
            return found;
        }
        // Declarations leave out the members that a package considers internal, though its users can call them.
        let mut is_open = L::FAMILY == Family::JavaScript || GIVEN_BY_PYTHON.contains(&word);
        for ancestor in self.lineage(class) {
            let Value::Class(ancestor) = ancestor else {
                is_open = true;
                continue;
            };
            if let Some(found) = self.own_member(&ancestor, word) {
                return found;
            }
            is_open |= self.library.source(&ancestor.module).notes.open.contains(&ancestor.local);
        }
        if is_open { Value::Unknown } else { Value::Lacking }
    }

    pub(super) fn own_member(&mut self, owner: &Definition<L::Place>, word: &str) -> Option<Value<L::Place>> {
        let source = self.library.source(&owner.module);
        let (class, local) = (source.summary.classes.get(&owner.local)?, joined(&owner.local, word));
        let is_patched = || {
            let is_owner = |expr: &Expr| matches!(expr, Expr::Global { name, .. } if *name == owner.local);
            source.summary.patches.iter().any(|patch| patch.member == word && is_owner(&patch.owner))
        };
        let written = class.members.get(word).or(class.attributes.get(word));
        let expr = written.or_else(|| is_patched().then_some(&Expr::Unknown))?;
        let name = joined(&owner.module.name, &local);
        Some(self.bound(&owner.module, expr, name, source.notes.deprecations.get(&local)))
    }

    pub(super) fn bases(&mut self, class: &Definition<L::Place>) -> Vec<Value<L::Place>> {
        let source = self.library.source(&class.module);
        let written = source.summary.classes.get(&class.local).into_iter().flat_map(|found| &found.bases);
        let mut base = |expr| match self.evaluate(&class.module, expr) {
            Value::Module(module) => self.exported(&module, "default"),
            other => other,
        };
        written.map(|written| base(&written.value)).collect()
    }

    /// The class and its ancestors, in the order in which members are looked for. An ancestor that is reached
    /// along several paths comes after all of its heirs.
    pub(super) fn lineage(&mut self, class: Definition<L::Place>) -> Vec<Value<L::Place>> {
        let (mut lineage, mut waiting) = (Vec::<Value<L::Place>>::new(), vec![Value::Class(class)]);
        for _ in 0..MOST_ANCESTORS {
            let Some(next) = waiting.pop() else { return lineage };
            let name = next.name();
            if name.as_deref().is_some_and(|name| EMPTY_BASES.contains(&name)) {
                continue;
            }
            if let Value::Class(class) = &next {
                waiting.extend(self.bases(class).into_iter().rev());
            }
            lineage.retain(|earlier| earlier.name() != name);
            lineage.push(next);
        }
        lineage.push(Value::Unknown);
        lineage
    }
}
