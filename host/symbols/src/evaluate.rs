//! Follows an [`Expr`] through the project's summaries, to the values that it may have.

use std::collections::BTreeSet;

use crate::index::{Family, Index, Installed, Kind, Lineage, Place};
use crate::python::Candidate;
use crate::summary::{Base, Expr};

/// How many expressions one search may pass through, and how deep they may nest. Past either, a value is unknown.
const FUEL: u32 = 2000;
const DEEPEST: usize = 100;

/// Starts the name of a base that cannot be followed, such as the result of a call.
pub(crate) const UNKNOWN_BASE: &str = "?.";

/// The classes among Python's builtins whose names do not show it.
const BUILTIN_CLASSES: [&str; 13] = [
    "bool",
    "bytearray",
    "bytes",
    "complex",
    "dict",
    "float",
    "frozenset",
    "int",
    "list",
    "object",
    "set",
    "str",
    "tuple",
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Value {
    /// Its full name, if it was reached by names alone.
    pub name: Option<String>,
    pub kind: Kind,
}

impl From<Kind> for Value {
    fn from(kind: Kind) -> Self {
        Self { name: None, kind }
    }
}

fn unknown() -> Vec<Value> {
    vec![Kind::Unknown.into()]
}

fn foreign(name: String) -> Value {
    Value { name: Some(name.clone()), kind: Kind::Foreign(name) }
}

/// Each value once. `None` has no members and is called by nothing, so it is left out where there are others.
fn distinct(values: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let mut kept = Vec::new();
    for value in values.into_iter().filter(|value| value.kind != Kind::Nothing) {
        if kept.len() > Expr::MOST_ALTERNATIVES {
            return unknown();
        } else if !kept.contains(&value) {
            kept.push(value);
        }
    }
    if kept.is_empty() { vec![Kind::Nothing.into()] } else { kept }
}

pub(crate) struct Evaluator<'a> {
    pub index: &'a Index,
    /// The file whose installed packages may be read. Only a type is worth what that costs.
    pub consults_packages_for: Option<&'a str>,
    fuel: u32,
    depth: usize,
    /// The variables whose values are being looked for, so that a circle of imports ends.
    pending: Vec<Place>,
    is_in_lineage: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(index: &'a Index) -> Self {
        Self {
            index,
            consults_packages_for: None,
            fuel: FUEL,
            depth: 0,
            pending: Vec::new(),
            is_in_lineage: false,
        }
    }

    /// The values that an expression in a file may have. There is at least one.
    pub fn values(&mut self, path: &str, expr: &Expr) -> Vec<Value> {
        let values = self.evaluate(path, expr);
        self.each(values, Self::default_export)
    }

    /// The values that a full name may stand for.
    pub fn named(&mut self, name: &str) -> Vec<Value> {
        let ends: Vec<usize> =
            name.match_indices('.').map(|(dot, _)| dot).take(DEEPEST).chain([name.len()]).collect();
        let module =
            ends.into_iter().rev().find_map(|end| Some((self.index.module_path(&name[..end])?, end)));
        let Some((path, end)) = module else { return vec![foreign(name.into())] };
        let local = name[end..].trim_start_matches('.');
        if self.index.sources.summary(&path).is_some_and(|summary| summary.classes.contains_key(local)) {
            return vec![self.defined(&path, local, Kind::Class)];
        }
        let words: Vec<&str> = local.split('.').filter(|word| !word.is_empty()).take(DEEPEST).collect();
        let values = self.within_module(path, &words);
        self.each(values, Self::default_export)
    }

    fn each(
        &mut self,
        values: Vec<Value>,
        mut step: impl FnMut(&mut Self, Value) -> Vec<Value>,
    ) -> Vec<Value> {
        distinct(values.into_iter().flat_map(|value| step(self, value)).collect::<Vec<_>>())
    }

    fn evaluate(&mut self, path: &str, expr: &Expr) -> Vec<Value> {
        if self.depth == 0 {
            self.fuel = FUEL;
        } else if self.fuel == 0 || self.depth >= DEEPEST {
            return unknown();
        }
        (self.fuel, self.depth) = (self.fuel - 1, self.depth + 1);
        let values = match expr {
            Expr::Import { name, is_implicit } => self.import(path, name, *is_implicit),
            Expr::Global { name, is_builtin } => {
                self.variable(path, name, *is_builtin).unwrap_or_else(unknown)
            }
            Expr::Builtin(name) => vec![foreign(name.clone())],
            Expr::Class(local) => vec![self.defined(path, local, Kind::Class)],
            Expr::Function(local) => vec![self.defined(path, local, Kind::Function)],
            Expr::Member(owner, name) => {
                let owners = self.evaluate(path, owner);
                self.each(owners, |this, owner| this.member(owner, name))
            }
            Expr::Call { callee, is_awaited } => {
                let callees = self.values(path, callee);
                self.each(callees, |this, callee| this.call(callee, *is_awaited))
            }
            Expr::Instance(class) => distinct(self.values(path, class).into_iter().map(instance)),
            Expr::Super(local) => vec![Kind::Super(Place { path: path.into(), local: local.clone() }).into()],
            Expr::Either(all) => {
                distinct(all.iter().flat_map(|one| self.evaluate(path, one)).collect::<Vec<_>>())
            }
            Expr::Nothing => vec![Kind::Nothing.into()],
            Expr::Unknown => unknown(),
        };
        self.depth -= 1;
        values.into_iter().map(|value| self.held_by(value)).collect()
    }

    fn installed(&self, kind: &Kind) -> Option<Installed> {
        let Kind::Foreign(name) = kind else { return None };
        self.index.sources.installed(name, self.consults_packages_for?)
    }

    /// For a package's variable or property, its value.
    fn held_by(&self, value: Value) -> Value {
        match self.installed(&value.kind) {
            Some(Installed::Variable { holds: Some(class) }) => instance(foreign(class)),
            _ => value,
        }
    }

    fn defined(&self, path: &str, local: &str, kind: fn(Place) -> Kind) -> Value {
        let place = Place { path: path.into(), local: local.into() };
        Value { name: Some(self.index.full_name(&place)), kind: kind(place) }
    }

    fn module(&self, path: String) -> Value {
        Value { name: Some(self.index.module_name(&path)), kind: Kind::Module(path) }
    }

    fn import(&mut self, importer: &str, name: &str, is_implicit: bool) -> Vec<Value> {
        if self.index.family == Family::JavaScript {
            return vec![match self.index.javascript().resolve(importer, name) {
                Some(path) => self.module(path),
                None => foreign(self.index.specified(importer, name)),
            }];
        }
        match self.locate(importer, name, is_implicit) {
            Some(Candidate { path, rest, .. }) => self.within_module(path, &rest),
            None if name.starts_with('.') => unknown(),
            None => vec![foreign(name.into())],
        }
    }

    /// The module of the project that the start of a Python import means.
    fn locate<'n>(&self, importer: &str, name: &'n str, is_implicit: bool) -> Option<Candidate<'n>> {
        let mut candidates = self.index.python().candidates(importer, name, is_implicit).into_iter();
        candidates.find(|candidate| candidate.is_certain || self.offers(&candidate.path, &candidate.rest))
    }

    /// Whether a Python module has the first of some words.
    fn offers(&self, path: &str, words: &[&str]) -> bool {
        let is_bound = |word: &&str| {
            let is_named =
                self.index.sources.summary(path).is_some_and(|summary| summary.names.contains_key(*word));
            is_named || self.starred(path, word).0.is_some()
        };
        self.index.python().submodule(path, words).is_some() || words.first().is_some_and(is_bound)
    }

    fn within_module(&mut self, mut path: String, words: &[&str]) -> Vec<Value> {
        let mut words = words.to_vec();
        // A package may give a module's name to something from that module. The next word tells which is meant.
        while self.index.family == Family::Python
            && let Some((inner, rest)) = self.index.python().submodule(&path, &words)
            && (rest.len() + 1 < words.len() || (!rest.is_empty() && self.offers(&inner, &rest)))
        {
            (path, words) = (inner, rest);
        }
        let start = vec![self.module(path)];
        words
            .into_iter()
            .fold(start, |owners, word| self.each(owners, |this, owner| this.member(owner, word)))
    }

    /// A variable or export of a module, whether its own or by way of `*`.
    fn variable(&mut self, path: &str, name: &str, is_builtin: bool) -> Option<Vec<Value>> {
        if let Some(values) = self.own_variable(path, name) {
            return Some(values);
        }
        match self.starred(path, name) {
            (Some(module), _) => self.own_variable(&module, name),
            _ if is_builtin => Some(vec![foreign(format!("builtins.{name}"))]),
            (None, modules) if modules.is_empty() => None,
            (None, modules) => {
                Some(distinct(modules.iter().map(|module| foreign(format!("{module}.{name}")))))
            }
        }
    }

    fn own_variable(&mut self, path: &str, name: &str) -> Option<Vec<Value>> {
        let place = Place { path: path.into(), local: name.into() };
        let summary = self.index.sources.summary(path).filter(|_| !self.pending.contains(&place))?;
        let expr = summary.names.get(name)?;
        let own_name = if name == "default" && self.index.family == Family::JavaScript {
            self.index.module_name(path)
        } else {
            self.index.full_name(&place)
        };
        self.pending.push(place);
        let values = self.evaluate(path, expr);
        self.pending.pop();
        Some(
            values
                .into_iter()
                .map(|value| Value { name: value.name.or(Some(own_name.clone())), ..value })
                .collect(),
        )
    }

    /// Of the modules whose names a file takes with `*`: the project's own that has a name, and the foreign ones that may.
    fn starred(&self, path: &str, name: &str) -> (Option<String>, BTreeSet<String>) {
        let (mut pending, mut seen) = (vec![path.to_owned()], BTreeSet::new());
        let mut foreign_modules = BTreeSet::new();
        while let Some(module) = pending.pop() {
            let Some(summary) = self.index.sources.summary(&module).filter(|_| seen.insert(module.clone()))
            else {
                continue;
            };
            let is_passed_on = match (self.index.family, &summary.listed) {
                (Family::JavaScript, _) => name != "default",
                (_, Some(listed)) => listed.contains(name),
                (_, None) => !name.starts_with('_'),
            };
            if module != path && !is_passed_on {
                continue;
            } else if module != path && summary.names.contains_key(name) {
                return (Some(module), foreign_modules);
            }
            for star in &summary.stars {
                match self.imported_module(&module, star) {
                    Some(Kind::Module(own)) => pending.push(own),
                    Some(Kind::Foreign(other)) => _ = foreign_modules.insert(other),
                    _ => {}
                }
            }
        }
        (None, foreign_modules)
    }

    /// The innermost module that an import names, going by paths alone.
    pub fn imported_module(&self, importer: &str, import: &Expr) -> Option<Kind> {
        let Expr::Import { name, is_implicit } = import else { return None };
        if self.index.family == Family::JavaScript {
            let own = self.index.javascript().resolve(importer, name).map(Kind::Module);
            return own.or_else(|| Some(Kind::Foreign(self.index.specified(importer, name))));
        }
        let modules = self.index.python();
        let is_likely = |candidate: &Candidate| {
            candidate.is_certain || modules.submodule(&candidate.path, &candidate.rest).is_some()
        };
        match modules.candidates(importer, name, *is_implicit).into_iter().find(is_likely) {
            Some(Candidate { mut path, mut rest, .. }) => {
                while let Some(inner) = modules.submodule(&path, &rest) {
                    (path, rest) = inner;
                }
                Some(Kind::Module(path))
            }
            None => (!name.starts_with('.')).then(|| Kind::Foreign(name.clone())),
        }
    }

    /// In JavaScript, a module that is used as a value stands for its default export.
    fn default_export(&mut self, value: Value) -> Vec<Value> {
        let Kind::Module(path) = &value.kind else { return vec![value] };
        let is_script = self.index.family == Family::JavaScript;
        let Some(exported) = is_script.then(|| self.own_variable(path, "default")).flatten() else {
            return vec![value];
        };
        self.behind_default(path, exported, Self::default_export)
    }

    /// Takes a further step from a module's default export, which must not lead back to it.
    fn behind_default(
        &mut self,
        path: &str,
        exported: Vec<Value>,
        step: impl FnMut(&mut Self, Value) -> Vec<Value>,
    ) -> Vec<Value> {
        if self.pending.len() >= DEEPEST {
            return unknown();
        }
        self.pending.push(Place { path: path.into(), local: "default".into() });
        self.depth += 1;
        let values = self.each(exported, step);
        self.depth -= 1;
        self.pending.pop();
        values
    }

    fn member(&mut self, owner: Value, name: &str) -> Vec<Value> {
        let unnamed = |values: Vec<Value>| values.into_iter().map(|value| value.kind.into()).collect();
        match owner.kind {
            Kind::Module(path) => self.module_member(&path, name),
            Kind::Foreign(outer) => {
                let inner = format!("{outer}.{name}");
                vec![Value { name: owner.name.map(|_| inner.clone()), kind: Kind::Foreign(inner) }]
            }
            Kind::Class(class) => self.class_member(class, name, 0),
            Kind::Super(class) => unnamed(self.class_member(class, name, 1)),
            Kind::Instance(class) if name == "__class__" => vec![(*class).into()],
            Kind::Instance(class) => unnamed(self.member((*class).into(), name)),
            Kind::Nothing => vec![owner],
            Kind::Function(_) | Kind::Unknown => unknown(),
        }
    }

    fn module_member(&mut self, path: &str, name: &str) -> Vec<Value> {
        if let Some(values) = self.own_variable(path, name) {
            return values;
        }
        let found = match self.index.family {
            Family::Python => {
                self.index.python().submodule(path, &[name]).map(|(inner, _)| vec![self.module(inner)])
            }
            Family::JavaScript if name == "default" => Some(vec![self.module(path.into())]),
            Family::JavaScript => None,
        };
        if let Some(values) = found.or_else(|| self.variable(path, name, false)) {
            return values;
        }
        let is_script = self.index.family == Family::JavaScript;
        match is_script.then(|| self.own_variable(path, "default")).flatten() {
            Some(exported) => self.behind_default(path, exported, |this, owner| this.member(owner, name)),
            // It may be compiled, excluded or made at run time.
            None => vec![foreign(format!("{}.{name}", self.index.module_name(path)))],
        }
    }

    /// A member of a class or of its instances, past the first `skipped` classes of its lineage.
    fn class_member(&mut self, class: Place, name: &str, skipped: usize) -> Vec<Value> {
        if name == "prototype" && self.index.family == Family::JavaScript {
            return vec![self.defined(&class.path, &class.local, Kind::Class)];
        }
        let mut outside = Vec::new();
        for ancestor in self.lineage(class).iter().skip(skipped) {
            let place = match ancestor {
                Kind::Class(place) => place,
                Kind::Foreign(base) if base == "builtins.object" => continue,
                Kind::Foreign(base) if !base.starts_with(UNKNOWN_BASE) => {
                    outside.push(foreign(format!("{base}.{name}")));
                    continue;
                }
                _ => {
                    outside.extend(unknown());
                    continue;
                }
            };
            let Some(summary) = self.index.sources.summary(&place.path) else { continue };
            let Some(class) = summary.classes.get(&place.local) else { continue };
            let given: Vec<Expr> = [&class.members, &class.attributes]
                .into_iter()
                .filter_map(|values| values.get(name).cloned())
                .collect();
            if !given.is_empty() {
                let own_name = format!("{}.{name}", self.index.full_name(place));
                let values = self.evaluate(&place.path, &Expr::either(given)).into_iter();
                // A member that the class leaves as `None` is set by someone else.
                let kind = |kind| if kind == Kind::Nothing { Kind::Unknown } else { kind };
                return values
                    .map(|value| Value {
                        name: value.name.or(Some(own_name.clone())),
                        kind: kind(value.kind),
                    })
                    .collect();
            }
        }
        let inherited = outside.iter().find(|member| self.installed(&member.kind).is_some());
        match inherited {
            Some(member) => vec![member.clone()],
            None if outside.is_empty() => unknown(),
            None => distinct(outside),
        }
    }

    fn call(&mut self, callee: Value, is_awaited: bool) -> Vec<Value> {
        match self.installed(&callee.kind) {
            Some(Installed::Class) => return vec![instance(callee)],
            Some(Installed::Function { returns }) => {
                return returns.map_or_else(unknown, |class| vec![instance(foreign(class))]);
            }
            Some(Installed::Variable { .. }) | None => {}
        }
        match &callee.kind {
            Kind::Function(place) => {
                let summary = self.index.sources.summary(&place.path);
                match summary.as_ref().and_then(|summary| summary.functions.get(&place.local)) {
                    Some(function) if function.is_async == is_awaited => self
                        .evaluate(&place.path, &function.returns)
                        .into_iter()
                        .map(|value| value.kind.into())
                        .collect(),
                    _ => unknown(),
                }
            }
            Kind::Nothing => vec![callee],
            // JavaScript needs `new`.
            _ if is_awaited || self.index.family == Family::JavaScript => unknown(),
            Kind::Class(_) => vec![instance(callee)],
            Kind::Foreign(_) if callee.name.as_deref().is_some_and(is_named_as_class) => {
                vec![instance(callee)]
            }
            _ => unknown(),
        }
    }

    /// The direct bases of a class, each a `Class` or a `Foreign`.
    pub fn bases(&mut self, class: &Place) -> Vec<Kind> {
        let Some(summary) = self.index.sources.summary(&class.path) else { return Vec::new() };
        let written = summary.classes.get(&class.local).into_iter().flat_map(|class| &class.bases);
        let mut bases = Vec::new();
        for Base { value, word } in written {
            bases.extend(self.values(&class.path, value).into_iter().filter_map(|value| match value.kind {
                // In `class A(A)`, the base is an earlier value of the name.
                Kind::Class(base) if base == *class => None,
                known @ (Kind::Class(_) | Kind::Foreign(_)) => Some(known),
                _ => Some(Kind::Foreign(format!("{UNKNOWN_BASE}{word}"))),
            }));
        }
        bases
    }

    /// A class and then its ancestors, each before its own bases and otherwise from left to right.
    pub fn lineage(&mut self, class: Place) -> Lineage {
        if self.is_in_lineage {
            return self.trace_lineage(class).into();
        }
        // Traced afresh, it is the same whichever search came to it first.
        let (index, consults_packages_for) = (self.index, self.consults_packages_for);
        index.lineages.get((class.clone(), consults_packages_for.map(Into::into)), || {
            Self { consults_packages_for, is_in_lineage: true, ..Self::new(index) }
                .trace_lineage(class)
                .into()
        })
    }

    fn trace_lineage(&mut self, class: Place) -> Vec<Kind> {
        let mut seen = BTreeSet::from([self.index.full_name(&class)]);
        let mut open = vec![(self.bases(&class), Kind::Class(class))];
        let mut finished = Vec::new();
        while let Some((bases, _)) = open.last_mut() {
            match bases.pop() {
                Some(base) if !self.class_name(&base).is_some_and(|name| seen.insert(name)) => {}
                Some(Kind::Class(base)) => open.push((self.bases(&base), Kind::Class(base))),
                Some(base) => finished.push(base),
                None => finished.extend(open.pop().map(|(_, class)| class)),
            }
        }
        finished.reverse();
        finished
    }

    pub fn class_name(&self, class: &Kind) -> Option<String> {
        match class {
            Kind::Class(place) => Some(self.index.full_name(place)),
            Kind::Foreign(name) => Some(name.clone()),
            _ => None,
        }
    }
}

fn instance(class: Value) -> Value {
    let kind = match class.kind {
        Kind::Foreign(name) => match name.strip_prefix("typing.").or(name.strip_prefix("typing_extensions."))
        {
            Some(alias @ ("Dict" | "FrozenSet" | "List" | "Set" | "Tuple")) => {
                Kind::Foreign(format!("builtins.{}", alias.to_lowercase()))
            }
            Some(_) => return Kind::Unknown.into(),
            None => Kind::Foreign(name),
        },
        own @ Kind::Class(_) => own,
        Kind::Nothing => return Kind::Nothing.into(),
        _ => return Kind::Unknown.into(),
    };
    Kind::Instance(Box::new(kind)).into()
}

/// Python's convention is all that there is to go by for a name whose definition is out of sight.
fn is_named_as_class(name: &str) -> bool {
    let last = name.rsplit('.').next().unwrap_or(name);
    last.starts_with(char::is_uppercase) || (name.starts_with("builtins.") && BUILTIN_CLASSES.contains(&last))
}
