//! Searches the project for a class's heirs, for where it is raised or given members, and for the classes that have a member.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::evaluate::Evaluator;
use crate::hints::{ANY_WORD, Role};
use crate::index::{Family, Index, Kind, Place, Use};
use crate::summary::{Expr, Summary};

impl Index {
    /// The classes that inherit from one, at any depth, nearest first. `home` is its file, if it is the project's.
    pub(crate) fn subclasses(&self, name: &str, home: Option<&str>) -> Vec<Place> {
        let (mut seen, mut found) = (BTreeSet::from([name.to_owned()]), Vec::<Place>::new());
        let mut heirs = self.uses(name, home, Role::Base);
        for searched in 0.. {
            let places = heirs.into_iter().map(|Use { path, word, .. }| Place { path, local: word });
            found.extend(places.filter(|heir| seen.insert(self.full_name(heir))));
            let Some(next) = found.get(searched) else { break };
            heirs = self.uses(&self.full_name(next), Some(&next.path), Role::Base);
        }
        found
    }

    /// The members that any file binds on a class from outside its body.
    pub(crate) fn patched_members(&self, class: &Place) -> BTreeSet<String> {
        self.uses(&self.full_name(class), Some(&class.path), Role::Patched)
            .into_iter()
            .map(|patch| patch.word)
            .collect()
    }

    pub(crate) fn raisers(&self, class: &str, home: Option<&str>) -> BTreeSet<String> {
        self.uses(class, home, Role::Raised).into_iter().map(|raise| raise.path).collect()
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
            for owner in patches.flat_map(|patch| Evaluator::new(self).values(path, &patch.owner)) {
                if let Kind::Class(place) = owner.kind {
                    found.insert(place);
                }
            }
        }
        found
    }

    /// Where a class plays a role, under its own name or any that the project gives it.
    fn uses(&self, class: &str, home: Option<&str>, role: Role) -> BTreeSet<Use> {
        if self.family == Family::JavaScript {
            return uses_of(&self.uses_near(role, ANY_WORD), class).cloned().collect();
        }
        let mut pending = vec![class.rsplit('.').next().unwrap_or(class).to_owned()];
        let (mut searched, mut found) = (BTreeSet::new(), BTreeSet::new());
        if let Some(home) = home {
            found.extend(uses_of(&self.uses_in_file(role, home), class).cloned());
            pending.extend(
                uses_of(&self.uses_in_file(Role::Alias, home), class).map(|alias| alias.word.clone()),
            );
        }
        while let Some(word) = pending.pop() {
            if searched.insert(word.clone()) {
                found.extend(uses_of(&self.uses_near(role, &word), class).cloned());
                pending.extend(
                    uses_of(&self.uses_near(Role::Alias, &word), class).map(|alias| alias.word.clone()),
                );
            }
        }
        found
    }

    /// The uses of classes in one role, in the files where a word may have that role or be given another name.
    fn uses_near(&self, role: Role, word: &str) -> Arc<Vec<Use>> {
        let files = || self.files_with(role, word).chain(self.files_with(Role::Alias, word));
        if files().next().is_none() {
            return Arc::default();
        }
        self.uses_by_word.get(role, word, || {
            BTreeSet::from_iter(files())
                .into_iter()
                .flat_map(|path| self.uses_in_file(role, path).to_vec())
                .collect()
        })
    }

    fn uses_in_file(&self, role: Role, path: &str) -> Arc<Vec<Use>> {
        self.uses_by_file.get(role, path, || {
            self.sources
                .summary(path)
                .map(|summary| self.resolve_uses(role, path, &summary))
                .unwrap_or_default()
        })
    }

    fn resolve_uses(&self, role: Role, path: &str, summary: &Summary) -> Vec<Use> {
        // An import that keeps its name adds no word, and following it would cost a parse.
        let is_alias = |(alias, expr): &(&String, &Expr)| {
            expr.may_be_class()
                && !matches!(expr, Expr::Import { name, .. } if name.rsplit('.').next() == Some(alias))
        };
        let written: Vec<(&str, &Expr)> = match role {
            Role::Base => {
                let classes = summary.classes.iter();
                classes
                    .flat_map(|(local, class)| class.bases.iter().map(|base| (local.as_str(), &base.value)))
                    .collect()
            }
            Role::Alias => {
                summary.names.iter().filter(is_alias).map(|(alias, expr)| (alias.as_str(), expr)).collect()
            }
            Role::Patched => {
                summary.patches.iter().map(|patch| (patch.member.as_str(), &patch.owner)).collect()
            }
            Role::Raised => summary.raised.iter().map(|class| ("", class)).collect(),
            Role::Member | Role::Import => Vec::new(),
        };
        let (mut evaluator, mut uses) = (Evaluator::new(self), Vec::new());
        for (word, expr) in written {
            let classes = evaluator
                .values(path, expr)
                .into_iter()
                .filter_map(|value| evaluator.class_name(&value.kind));
            uses.extend(classes.map(|class| Use { class, path: path.into(), word: word.into() }));
        }
        uses
    }
}

fn uses_of<'a>(sorted: &'a [Use], class: &'a str) -> impl Iterator<Item = &'a Use> {
    let from_first = &sorted[sorted.partition_point(|other| other.class.as_str() < class)..];
    from_first.iter().take_while(move |found| found.class == class)
}
