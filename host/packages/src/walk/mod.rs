//! Follows a full name from one module to the next, and reads only the modules on its way.
//!
//! The project index walks the same summaries, but may take what it cannot find for foreign. Here the difference
//! between "lacks" and "cannot tell" is the point, so whatever could hide a name makes the answer unknown.

mod classes;
mod describe;

use std::sync::Arc;

use recoat_symbols::{Expr, Family};

use crate::offer::Lookup;
use crate::source::{Source, joined};

/// How many steps one question may take, and how deep they may nest. Past either, its answer is unknown.
const MOST_STEPS: u32 = 20_000;
const DEEPEST: u32 = 120;
/// A longer name is no real one.
pub(crate) const LONGEST_NAME: usize = 512;

/// The modules that one ecosystem has installed.
pub(crate) trait Library {
    /// What it needs to know of a module to find others from there.
    type Place;

    const FAMILY: Family;

    /// The module that an import begins with, and the members that it goes on to. With no importer, `name` is a
    /// full name.
    fn import<'n>(
        &self,
        importer: Option<&Module<Self::Place>>,
        name: &'n str,
    ) -> Option<Imported<'n, Self::Place>>;

    fn submodule(&self, parent: &Module<Self::Place>, name: &str) -> Option<Arc<Module<Self::Place>>>;

    fn submodule_names(&self, parent: &Module<Self::Place>) -> Vec<String>;

    /// It is parsed on first use, since most modules on the way to another need not be.
    fn source(&self, module: &Module<Self::Place>) -> Arc<Source>;
}

pub(crate) struct Module<P> {
    pub name: String,
    pub place: P,
    /// False for declarations that come from another package, and so may describe another version.
    pub is_genuine: bool,
}

pub(crate) struct Imported<'n, P> {
    pub module: Arc<Module<P>>,
    pub members: Vec<&'n str>,
}

/// A class or function, by its local name.
struct Definition<P> {
    module: Arc<Module<P>>,
    local: String,
}

enum Value<P> {
    Module(Arc<Module<P>>),
    Class(Definition<P>),
    Function(Definition<P>),
    /// Any other value, with its class if that is known.
    Object(Option<Box<Value<P>>>),
    /// It exists under this full name, but its definition is out of sight.
    Foreign(String),
    Lacking,
    Unknown,
}

/// The last name through which a walk has reached a value.
#[derive(Default)]
struct Binding {
    name: String,
    deprecation: Option<String>,
}

struct Walk<'a, L: Library> {
    library: &'a L,
    steps: u32,
    depth: u32,
    /// The full names that are being looked for, so that a circle of imports ends.
    pending: Vec<String>,
    /// Set once the walk has made a choice or passed through an instance. It can then no longer show a lack.
    has_doubt: bool,
    binding: Binding,
}

pub(crate) fn look_up<L: Library>(library: &L, name: &str) -> Lookup {
    let mut walk = Walk {
        library,
        steps: 0,
        depth: 0,
        pending: Vec::new(),
        has_doubt: false,
        binding: Binding::default(),
    };
    let imported = library.import(None, name);
    match imported
        .map_or(Value::Unknown, |Imported { module, members }| walk.follow(Value::Module(module), &members))
    {
        _ if walk.is_spent() => Lookup::Unknown,
        Value::Lacking if !walk.has_doubt => Lookup::Lacking,
        value => walk.describe(value).map_or(Lookup::Unknown, Lookup::Offered),
    }
}

impl<P> Definition<P> {
    fn new(module: &Arc<Module<P>>, local: &str) -> Self {
        Self { module: Arc::clone(module), local: local.to_owned() }
    }

    fn full_name(&self) -> String {
        joined(&self.module.name, &self.local)
    }
}

impl<P> Value<P> {
    fn name(&self) -> Option<String> {
        match self {
            Self::Module(module) => Some(module.name.clone()),
            Self::Class(definition) | Self::Function(definition) => Some(definition.full_name()),
            Self::Foreign(name) => Some(name.clone()),
            _ => None,
        }
    }

    fn is_found(&self) -> bool {
        !matches!(self, Self::Lacking | Self::Unknown)
    }

    fn is_defined(&self) -> bool {
        matches!(self, Self::Module(_) | Self::Class(_) | Self::Function(_))
    }

    fn instance(self) -> Self {
        Self::Object(matches!(self, Self::Class(_) | Self::Foreign(_)).then(|| Box::new(self)))
    }
}

impl<L: Library> Walk<'_, L> {
    fn is_spent(&self) -> bool {
        self.steps > MOST_STEPS
    }

    /// Takes one step down, unless a limit has been reached.
    fn step(&mut self, body: impl FnOnce(&mut Self) -> Value<L::Place>) -> Value<L::Place> {
        self.steps += 1;
        if self.is_spent() || self.depth >= DEEPEST {
            return Value::Unknown;
        }
        self.depth += 1;
        let value = body(self);
        self.depth -= 1;
        value
    }

    fn follow(&mut self, start: Value<L::Place>, words: &[&str]) -> Value<L::Place> {
        let Some((word, rest)) = words.split_first().filter(|_| start.is_found()) else { return start };
        // In `package.main.helper`, `main` is the module even if the package binds that name to a function.
        if let Value::Module(parent) = &start
            && !rest.is_empty()
            && let Some(module) = self.library.submodule(parent, word)
        {
            let inside = self.step(|walk| walk.follow(Value::Module(module), rest));
            if inside.is_found() || !self.library.source(parent).summary.names.contains_key(*word) {
                return inside;
            }
            self.has_doubt |= matches!(inside, Value::Unknown);
        }
        let member = self.member(start, word);
        self.step(|walk| walk.follow(member, rest))
    }

    fn member(&mut self, owner: Value<L::Place>, word: &str) -> Value<L::Place> {
        let found = self.step(|walk| match owner {
            Value::Module(module) => walk.module_member(&module, word),
            Value::Class(class) => walk.class_member(class, word),
            // TypeScript merges a function with the namespace of its name.
            Value::Function(function) if L::FAMILY == Family::JavaScript => walk.class_member(function, word),
            Value::Object(Some(class)) => {
                walk.has_doubt = true;
                walk.member(*class, word)
            }
            _ => Value::Unknown,
        });
        // The language itself provides such names, and mangles others into them.
        if word.contains("__") && matches!(found, Value::Lacking) { Value::Unknown } else { found }
    }

    fn module_member(&mut self, module: &Arc<Module<L::Place>>, word: &str) -> Value<L::Place> {
        let exported = self.exported(module, word);
        if exported.is_found() {
            return exported;
        }
        if let Some(inner) = self.library.submodule(module, word) {
            self.binding = Binding::default();
            return Value::Module(inner);
        }
        if L::FAMILY == Family::Python && self.is_set_by_package(module, word) {
            return Value::Unknown;
        }
        // `a.b` is also how a member of the default export is spelled.
        if L::FAMILY == Family::JavaScript && word != "default" {
            let whole = self.exported(module, "default");
            if whole.is_found() {
                match self.member(whole, word) {
                    Value::Lacking => {}
                    other => return other,
                }
            }
        }
        exported
    }

    /// Whether the `__init__.py` beside a module assigns an attribute of this name, as in `base.dialect = ...`.
    fn is_set_by_package(&self, module: &Module<L::Place>, word: &str) -> bool {
        self.library.import(Some(module), ".").is_some_and(|package| {
            self.library.source(&package.module).summary.patches.iter().any(|patch| patch.member == word)
        })
    }

    /// A name that the module binds, or takes from another with `*`.
    fn exported(&mut self, module: &Arc<Module<L::Place>>, word: &str) -> Value<L::Place> {
        let (name, source) = (joined(&module.name, word), self.library.source(module));
        if source.notes.deleted.contains(word) {
            return Value::Unknown;
        } else if self.pending.contains(&name) {
            return Value::Lacking;
        }
        self.has_doubt |= !module.is_genuine;
        self.pending.push(name.clone());
        let value = match source.summary.names.get(word) {
            Some(expr) => self.bound(module, expr, name, source.notes.deprecations.get(word)),
            None => self.step(|walk| walk.starred(module, &source, word)),
        };
        self.pending.pop();
        value
    }

    /// The value of a name that is known to be bound.
    fn bound(
        &mut self,
        module: &Arc<Module<L::Place>>,
        expr: &Expr,
        name: String,
        deprecation: Option<&String>,
    ) -> Value<L::Place> {
        self.binding = Binding::default();
        let value = self.evaluate(module, expr);
        let is_alias = matches!(expr, Expr::Import { .. } | Expr::Global { .. } | Expr::Member(..));
        let inner = std::mem::take(&mut self.binding);
        self.binding = match is_alias && !inner.name.is_empty() && value.is_found() {
            true => Binding { name: inner.name, deprecation: deprecation.cloned().or(inner.deprecation) },
            false => Binding { name: name.clone(), deprecation: deprecation.cloned() },
        };
        if value.is_found() { value } else { Value::Foreign(name) }
    }

    fn starred(&mut self, module: &Arc<Module<L::Place>>, source: &Source, word: &str) -> Value<L::Place> {
        let is_listed = |source: &Source| source.summary.listed.as_ref().map(|listed| listed.contains(word));
        let mut is_open = source.notes.open.contains("") || is_listed(source) == Some(true);
        for star in source.summary.stars.iter().rev() {
            let Some(other) = self.star_module(module, star) else {
                is_open = true;
                continue;
            };
            let theirs = self.library.source(&other);
            let is_left_out = match L::FAMILY {
                Family::JavaScript => word == "default",
                Family::Python if theirs.summary.names.contains_key("__all__") => {
                    is_listed(&theirs) == Some(false)
                }
                Family::Python => word.starts_with('_') && !theirs.notes.open.contains(""),
            };
            let found = match L::FAMILY {
                _ if is_left_out => continue,
                Family::Python => self.module_member(&other, word),
                Family::JavaScript => self.exported(&other, word),
            };
            if found.is_found() {
                return found;
            }
            is_open |= matches!(found, Value::Unknown);
        }
        if is_open { Value::Unknown } else { Value::Lacking }
    }

    /// Python imports the submodule of that name, whatever else its package binds the name to.
    fn star_module(&self, importer: &Arc<Module<L::Place>>, star: &Expr) -> Option<Arc<Module<L::Place>>> {
        let Expr::Import { name, is_implicit } = star else { return None };
        let locate = |name: &str| {
            let Imported { module, members } = self.library.import(Some(importer), name)?;
            members.iter().try_fold(module, |parent, word| self.library.submodule(&parent, word))
        };
        is_implicit.then(|| locate(&format!(".{name}"))).flatten().or_else(|| locate(name))
    }

    fn evaluate(&mut self, module: &Arc<Module<L::Place>>, expr: &Expr) -> Value<L::Place> {
        self.step(|walk| match expr {
            Expr::Import { name, is_implicit } => walk.import(module, name, *is_implicit),
            Expr::Global { name, is_builtin } => match walk.exported(module, name) {
                found if found.is_found() => found,
                _ if *is_builtin => Value::Foreign(format!("builtins.{name}")),
                _ => Value::Unknown,
            },
            Expr::Builtin(name) => Value::Foreign(name.clone()),
            Expr::Class(local) => Value::Class(Definition::new(module, local)),
            Expr::Function(local) => Value::Function(Definition::new(module, local)),
            Expr::Member(owner, word) => match walk.evaluate(module, owner) {
                Value::Foreign(name) => Value::Foreign(joined(&name, word)),
                owner => walk.member(owner, word),
            },
            Expr::Instance(class) => walk.evaluate(module, class).instance(),
            Expr::Call { callee, .. } => match walk.evaluate(module, callee) {
                class @ Value::Class(_) => class.instance(),
                Value::Function(function) => match walk.result(&function) {
                    object @ Value::Object(_) => object,
                    _ => Value::Object(None),
                },
                _ => Value::Object(None),
            },
            Expr::Either(alternatives) => walk.choose(module, alternatives),
            _ => Value::Object(None),
        })
    }

    fn result(&mut self, function: &Definition<L::Place>) -> Value<L::Place> {
        match self.library.source(&function.module).summary.functions.get(&function.local) {
            Some(found) => self.evaluate(&function.module, &found.returns),
            None => Value::Unknown,
        }
    }

    fn import(&mut self, importer: &Arc<Module<L::Place>>, name: &str, is_implicit: bool) -> Value<L::Place> {
        // Python 2 looks in the importer's own package first.
        if is_implicit
            && let found = self.import(importer, &format!(".{name}"), false)
            && found.is_defined()
        {
            return found;
        }
        let value = match self.library.import(Some(importer), name) {
            Some(Imported { module, members }) => self.follow(Value::Module(module), &members),
            None => Value::Unknown,
        };
        // Only what is spelled like a name may reach a plugin, and never a path.
        let is_name = name.starts_with(|first: char| first.is_alphabetic() || first == '_' || first == '@');
        match value {
            Value::Unknown if is_name => {
                Value::Foreign(name.strip_prefix("node:").unwrap_or(name).to_owned())
            }
            other => other,
        }
    }

    /// One of the values of a name that is bound several times. A definition with a compiled twin, or with a
    /// fallback such as `None`, stands for them all.
    fn choose(&mut self, module: &Arc<Module<L::Place>>, alternatives: &[Expr]) -> Value<L::Place> {
        // A property's setter is a function of the same name.
        let is_setter = |expr: &Expr| {
            alternatives.iter().any(|other| matches!(other, Expr::Call { callee, .. } if **callee == *expr))
        };
        let kept = alternatives.iter().filter(|expr| **expr != Expr::Nothing && !is_setter(expr));
        let mut values: Vec<_> = kept.map(|expr| self.evaluate(module, expr)).collect();
        values.retain(|value| !matches!(value, Value::Lacking));
        self.has_doubt |= values.len() > 1;
        if values.iter().any(Value::is_defined) {
            values.retain(Value::is_defined);
        }
        let identity = |value: &Value<L::Place>| match value {
            Value::Object(class) => class.as_ref().and_then(|class| class.name()),
            named => named.name(),
        };
        match values.pop() {
            Some(last) if values.iter().all(|other| identity(other) == identity(&last)) => last,
            Some(Value::Object(_)) => Value::Object(None),
            _ => Value::Unknown,
        }
    }
}
