//! Searches the project for a class's heirs, for where it is raised or given members, and for the classes that have a member.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::evaluate::{Evaluator, Kind};
use crate::hints::{ANY_WORD, Role};
use crate::index::{Family, Index, Pairs, Place};
use crate::summary::Expr;

impl Index {
    /// The classes that inherit from one, at any depth, nearest first.
    pub(crate) fn subclasses(&self, name: &str) -> Vec<Place> {
        let mut seen = BTreeSet::from([name.to_owned()]);
        let (mut found, mut next, mut searched) = (Vec::new(), Some(name.to_owned()), 0);
        while let Some(base) = next {
            let heirs = self.direct_heirs(&base);
            found.extend(heirs.iter().filter(|heir| seen.insert(self.full_name(heir))).cloned());
            next = found.get(searched).map(|heir| self.full_name(heir));
            searched += 1;
        }
        found
    }

    fn direct_heirs(&self, name: &str) -> Vec<Place> {
        let heirs_in = |path: &str| {
            let by_base = self.heirs.get(path, || {
                let mut evaluator = Evaluator::new(self);
                let mut by_base = Vec::new();
                for local in self.sources.summary(path).iter().flat_map(|summary| summary.classes.keys()) {
                    let bases = evaluator.bases(&Place { path: path.into(), local: local.clone() });
                    by_base.extend(
                        bases.iter().filter_map(|base| Some((evaluator.class_name(base)?, local.clone()))),
                    );
                }
                by_base
            });
            paired_with(&by_base, name).map(|local| Place { path: path.into(), local }).collect::<Vec<_>>()
        };
        self.files_using(name, Role::Base).into_iter().flat_map(heirs_in).collect()
    }

    /// The members that any file binds on a class from outside its body.
    pub(crate) fn patched_members(&self, class: &Place) -> BTreeSet<String> {
        let name = self.full_name(class);
        let mut files = self.files_using(&name, Role::Patched);
        files.insert(&class.path);
        files
            .into_iter()
            .flat_map(|path| paired_with(&self.patches_in(path), &name).collect::<Vec<_>>())
            .collect()
    }

    fn patches_in(&self, path: &str) -> Arc<Pairs> {
        self.patches.get(path, || {
            let mut by_class = Vec::new();
            for patch in self.sources.summary(path).iter().flat_map(|summary| &summary.patches) {
                let owners = self.own_classes(path, &patch.owner);
                by_class.extend(owners.iter().map(|owner| (self.full_name(owner), patch.member.clone())));
            }
            by_class
        })
    }

    /// The project's classes that an expression may stand for.
    pub(crate) fn own_classes(&self, path: &str, expr: &Expr) -> Vec<Place> {
        let values = Evaluator::new(self).values(path, expr).into_iter();
        values
            .filter_map(|value| if let Kind::Class(place) = value.kind { Some(place) } else { None })
            .collect()
    }

    pub(crate) fn definers(&self, member: &str) -> BTreeSet<Place> {
        let mut found = BTreeSet::new();
        for path in self.files_with(Role::Member, member) {
            let Some(summary) = self.sources.summary(path) else { continue };
            for (local, class) in &summary.classes {
                if class.members.contains_key(member) || class.attributes.contains_key(member) {
                    found.insert(Place { path: path.into(), local: local.clone() });
                }
            }
            let patches = summary.patches.iter().filter(|patch| patch.member == member);
            found.extend(patches.flat_map(|patch| self.own_classes(path, &patch.owner)));
        }
        found
    }

    pub(crate) fn raisers(&self, class: &str) -> Vec<&str> {
        let raises_it = |path: &&str| {
            let by_class = self.raises.get(path, || {
                let summary = self.sources.summary(path);
                let raised = summary.iter().flat_map(|summary| &summary.raised);
                let values = raised.flat_map(|expr| Evaluator::new(self).values(path, expr));
                values.filter_map(|value| Some((value.name?, String::new()))).collect()
            });
            paired_with(&by_class, class).next().is_some()
        };
        self.files_using(class, Role::Raised).into_iter().filter(raises_it).collect()
    }

    /// The files in which a class may play a role, under its own name or any that the project gives it.
    fn files_using(&self, name: &str, role: Role) -> BTreeSet<&str> {
        if self.family == Family::JavaScript {
            return self.files_with(role, ANY_WORD).collect();
        }
        let last = name.rsplit('.').next().unwrap_or(name).to_owned();
        let (mut pending, mut words, mut files) =
            (vec![last.clone()], BTreeSet::from([last]), BTreeSet::new());
        while let Some(word) = pending.pop() {
            files.extend(self.files_with(role, &word));
            for path in self.files_with(Role::Alias, &word) {
                files.insert(path);
                pending.extend(
                    paired_with(&self.aliases_in(path), name).filter(|alias| words.insert(alias.clone())),
                );
            }
        }
        files
    }

    fn aliases_in(&self, path: &str) -> Arc<Pairs> {
        self.aliases.get(path, || {
            let mut by_target = Vec::new();
            for (alias, expr) in self.sources.summary(path).iter().flat_map(|summary| &summary.names) {
                // An import that keeps its name adds no word, and following it would cost a parse.
                let is_plain =
                    matches!(expr, Expr::Import { name, .. } if name.rsplit('.').next() == Some(alias));
                if expr.may_be_class() && !is_plain {
                    let targets =
                        Evaluator::new(self).values(path, expr).into_iter().filter_map(|value| value.name);
                    by_target.extend(targets.map(|target| (target, alias.clone())));
                }
            }
            by_target
        })
    }
}

/// The second of each of some sorted pairs whose first is `key`.
fn paired_with<'a>(pairs: &'a [(String, String)], key: &'a str) -> impl Iterator<Item = String> + 'a {
    let from_first = &pairs[pairs.partition_point(|(first, _)| first.as_str() < key)..];
    from_first.iter().take_while(move |(first, _)| first == key).map(|(_, second)| second.clone())
}
