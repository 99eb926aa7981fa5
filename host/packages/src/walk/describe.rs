//! Turns the value at the end of a walk into an [`Offer`].

use std::collections::BTreeSet;

use recoat_symbols::{Family, Parameter, ParameterKind};

use super::{Binding, Definition, Library, Value, Walk};
use crate::offer::{Offer, OfferKind};

impl<L: Library> Walk<'_, L> {
    pub(super) fn describe(&mut self, value: Value<L::Place>) -> Option<Offer> {
        let Binding { name, deprecation } = std::mem::take(&mut self.binding);
        let plain = Offer {
            kind: OfferKind::Unknown,
            defined: value.name().unwrap_or(name),
            parameters: None,
            bases: Vec::new(),
            returns: None,
            deprecation: deprecation.or_else(|| self.own_deprecation(&value)),
            members: Vec::new(),
        };
        Some(match value {
            Value::Lacking | Value::Unknown => return None,
            Value::Foreign(_) => plain,
            Value::Object(class) => {
                Offer { kind: OfferKind::Variable, returns: class.and_then(|class| class.name()), ..plain }
            }
            Value::Function(function) => {
                let returns = match self.result(&function) {
                    Value::Object(Some(class)) => class.name(),
                    _ => None,
                };
                Offer { kind: OfferKind::Function, parameters: self.parameters(&function), returns, ..plain }
            }
            Value::Module(module) => {
                let mut members = BTreeSet::from_iter(self.library.submodule_names(&module));
                members.extend(self.library.source(&module).summary.names.keys().cloned());
                // A module and its default export go by one name, so calling the one calls the other.
                let whole = (L::FAMILY == Family::JavaScript).then(|| self.exported(&module, "default"));
                let whole = whole.filter(|whole| matches!(whole, Value::Class(_) | Value::Function(_)));
                let whole = whole.and_then(|whole| self.describe(whole));
                whole.unwrap_or(Offer { kind: OfferKind::Module, members: Vec::from_iter(members), ..plain })
            }
            Value::Class(class) => {
                let source = self.library.source(&class.module);
                let own = source.summary.classes.get(&class.local)?;
                let members = own.members.keys().chain(own.attributes.keys());
                Offer {
                    kind: source.notes.kinds.get(&class.local).copied().unwrap_or(OfferKind::Class),
                    bases: self.bases(&class).iter().filter_map(Value::name).collect(),
                    members: Vec::from_iter(BTreeSet::from_iter(members.cloned())),
                    parameters: self.constructor(class),
                    ..plain
                }
            }
        })
    }

    fn own_deprecation(&self, value: &Value<L::Place>) -> Option<String> {
        let (module, local) = match value {
            Value::Module(module) => (module, ""),
            Value::Class(found) | Value::Function(found) => (&found.module, found.local.as_str()),
            _ => return None,
        };
        self.library.source(module).notes.deprecations.get(local).cloned()
    }

    fn parameters(&self, function: &Definition<L::Place>) -> Option<Vec<Parameter>> {
        let source = self.library.source(&function.module);
        if source.notes.unsure_calls.contains(&function.local) {
            return None;
        }
        let all = &source.summary.functions.get(&function.local)?.parameters;
        let is_receiver = |first: &Parameter| match L::FAMILY {
            Family::Python => source.notes.bound.contains(&function.local),
            Family::JavaScript => first.name == "this",
        };
        let skips_first = all
            .first()
            .is_some_and(|first| first.kind != ParameterKind::MorePositional && is_receiver(first));
        Some(all[usize::from(skips_first)..].to_vec())
    }

    fn constructor(&mut self, class: Definition<L::Place>) -> Option<Vec<Parameter>> {
        let names: &[&str] =
            if L::FAMILY == Family::Python { &["__init__", "__new__"] } else { &["constructor"] };
        for ancestor in self.lineage(class) {
            let Value::Class(ancestor) = ancestor else { return None };
            match names.iter().find_map(|name| self.own_member(&ancestor, name)) {
                Some(Value::Function(function)) => return self.parameters(&function),
                None if !self
                    .library
                    .source(&ancestor.module)
                    .notes
                    .unsure_calls
                    .contains(&ancestor.local) => {}
                _ => return None,
            }
        }
        Some(Vec::new())
    }
}
