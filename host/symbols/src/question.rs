//! What can be asked of the index, and the form of its answers. docs/host-facts.md describes both to plugin authors.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::evaluate::{Evaluator, UNKNOWN_BASE, Value};
use crate::hints::Role;
use crate::index::{Family, Index, Kind, Place, is_within};
use crate::paths::folder;
use crate::summary::Expr;

/// It names no node, so it can be asked again of another state of the project without a parse of its file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Question {
    /// The full names that an expression may reach, with an empty one for a value that has none.
    Origin {
        path: String,
        expr: Expr,
    },
    /// The class of which an expression is an instance.
    Type {
        path: String,
        expr: Expr,
    },
    /// The class that an expression is.
    ClassOf {
        path: String,
        expr: Expr,
    },
    /// The module of the project that an import in a file reaches.
    Locate {
        path: String,
        import: Expr,
    },
    Resolve(String),
    Own(String),
    Class(String),
    Ancestors(String),
    Subclasses(String),
    Definers(String),
    /// The files that raise or throw a class.
    Raisers(String),
    /// The files that import a module, which is given by its full name or its path.
    Importers(String),
}

/// Paths, each with a value. A path is empty where the project does not define what is meant.
pub type Answer = Vec<(String, String)>;

impl Index {
    pub fn answer(&self, question: &Question) -> Answer {
        let mut evaluator = Evaluator::new(self);
        let unplaced = |name: String| (String::new(), name);
        match question {
            Question::Origin { path, expr } => {
                let names =
                    evaluator.values(path, expr).into_iter().map(|value| value.name.unwrap_or_default());
                BTreeSet::from_iter(names).into_iter().map(unplaced).collect()
            }
            Question::Type { path, expr } => {
                evaluator.consults_packages_for = Some(path);
                let values = evaluator.values(path, expr);
                let classes = values.iter().map(|value| class_of_instance(&mut evaluator, value));
                only(classes).flatten().map(unplaced).into_iter().collect()
            }
            Question::ClassOf { path, expr } => self.records(own_class(evaluator.values(path, expr))),
            Question::Locate { path, import } => match evaluator.imported_module(path, import) {
                Some(Kind::Module(found)) => vec![(found.clone(), self.module_name(&found))],
                _ => Vec::new(),
            },
            Question::Resolve(name) => {
                self.resolved(name).filter(|other| other != name).map(unplaced).into_iter().collect()
            }
            Question::Own(name) => {
                let is_own = |value: &Value| value.name.is_some() && !matches!(value.kind, Kind::Foreign(_));
                Vec::from_iter(evaluator.named(name).iter().all(is_own).then(|| unplaced(name.clone())))
            }
            Question::Class(name) => self.records(own_class(evaluator.named(name))),
            Question::Ancestors(name) => {
                let lineage = own_class(evaluator.named(name)).map(|class| evaluator.lineage(class));
                let mut ancestors: Vec<Kind> = lineage.iter().flat_map(|all| &all[1..]).cloned().collect();
                ancestors.sort_by_key(|ancestor| matches!(ancestor, Kind::Foreign(_)));
                ancestors.iter().filter_map(|ancestor| evaluator.class_name(ancestor)).map(unplaced).collect()
            }
            Question::Subclasses(name) => {
                let (name, home) = self.with_home(name);
                self.records(self.subclasses(&name, home.as_deref()))
            }
            Question::Definers(member) => self.records(self.definers(member)),
            Question::Raisers(name) => {
                let (name, home) = self.with_home(name);
                listed(self.raisers(&name, home.as_deref()))
            }
            Question::Importers(module) => listed(self.importers_of(module)),
        }
    }

    fn resolved(&self, name: &str) -> Option<String> {
        only(Evaluator::new(self).named(name).into_iter().map(|value| value.name)).flatten()
    }

    /// The full name under which a class is defined, and its file if the project defines it.
    fn with_home(&self, class: &str) -> (String, Option<String>) {
        let home = own_class(Evaluator::new(self).named(class)).map(|place| place.path);
        (self.resolved(class).unwrap_or_else(|| class.into()), home)
    }

    /// A class is five lines: its name, its bases, its members, its instances' attributes, and the members that
    /// its body does not bind. Tabs part a line's items.
    fn records(&self, classes: impl IntoIterator<Item = Place>) -> Answer {
        let record = |place: Place| {
            let (summary, mut evaluator) = (self.sources.summary(&place.path)?, Evaluator::new(self));
            let class = summary.classes.get(&place.local)?;
            let mut members = self.patched_members(&place);
            let added =
                members.iter().filter(|member| !class.members.contains_key(*member)).cloned().collect();
            members.extend(class.members.keys().cloned());
            let lines: [Vec<String>; 5] = [
                vec![self.full_name(&place)],
                evaluator.bases(&place).iter().filter_map(|base| evaluator.class_name(base)).collect(),
                members.into_iter().collect(),
                class.attributes.keys().cloned().collect(),
                added,
            ];
            Some((place.path, lines.map(|items| items.join("\t")).join("\n")))
        };
        classes.into_iter().filter_map(record).collect()
    }

    fn importers_of(&self, module: &str) -> Vec<&str> {
        let own = Some(module.to_owned()).filter(|path| path.contains('.') && self.has_file(path));
        let own = own.or_else(|| self.module_path(module));
        let name = own.as_ref().map_or_else(|| module.to_owned(), |path| self.module_name(path));
        let (candidates, separator) = match self.family {
            Family::JavaScript => (self.files_with_specifier(&name), '/'),
            Family::Python => {
                let mut files: BTreeSet<&str> =
                    self.files_with(Role::Import, name.rsplit('.').next().unwrap_or(&name)).collect();
                // A package's own modules can import it without naming it.
                if let Some(package) = own.as_deref().filter(|path| path.ends_with("__init__.py")).map(folder)
                {
                    let inside = self.sources.paths().iter().filter(|path| is_within(path, package, '/'));
                    files.extend(inside.map(String::as_str));
                }
                (files, '.')
            }
        };
        let evaluator = Evaluator::new(self);
        let is_meant = |path: &str, import: &Expr| match evaluator.imported_module(path, import) {
            Some(Kind::Module(found)) => Some(found) == own,
            Some(Kind::Foreign(found)) => own.is_none() && is_within(&found, &name, separator),
            _ => false,
        };
        let imports_it = |path: &&str| {
            self.sources
                .summary(path)
                .is_some_and(|summary| summary.imports.iter().any(|import| is_meant(path, import)))
        };
        candidates.into_iter().filter(imports_it).collect()
    }
}

fn listed(paths: impl IntoIterator<Item = impl Into<String>>) -> Answer {
    paths.into_iter().map(|path| (path.into(), String::new())).collect()
}

/// The item that all are equal to.
fn only<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}

fn own_class(values: Vec<Value>) -> Option<Place> {
    match only(values.into_iter().map(|value| value.kind))? {
        Kind::Class(place) => Some(place),
        _ => None,
    }
}

fn class_of_instance(evaluator: &mut Evaluator, value: &Value) -> Option<String> {
    match &value.kind {
        Kind::Instance(class) => evaluator.class_name(class),
        // With several bases, only the class itself has them all among its ancestors.
        Kind::Super(class) => match &evaluator.bases(class)[..] {
            [base] => evaluator.class_name(base).filter(|name| !name.starts_with(UNKNOWN_BASE)),
            _ => Some(evaluator.index.full_name(class)),
        },
        _ => None,
    }
}
