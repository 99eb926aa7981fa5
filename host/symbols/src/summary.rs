//! What one file defines and imports. It holds no positions, and nothing that depends on another file.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// In Python, the module's variables. In JavaScript its exports, with `default` for `module.exports` too.
    pub names: BTreeMap<String, Expr>,
    /// The modules of `from module import *` or `export * from`, in order.
    pub stars: Vec<Expr>,
    /// Python's `__all__`, if the text spells all of it out.
    pub listed: Option<BTreeSet<String>>,
    /// All that it imports, at any depth.
    pub imports: BTreeSet<Expr>,
    /// By local name, such as `Outer.Inner`. Definitions that share one, as in the arms of an `if`, are merged.
    pub classes: BTreeMap<String, Class>,
    /// By local name, such as `Client.fetch`.
    pub functions: BTreeMap<String, Function>,
    pub patches: Vec<Patch>,
    /// The classes that it raises or throws.
    pub raised: BTreeSet<Expr>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Class {
    pub bases: Vec<Base>,
    /// What its body binds. A metaclass is the member `__metaclass__`, however it is given.
    pub members: BTreeMap<String, Expr>,
    /// What its methods assign to `self` or `this`.
    pub attributes: BTreeMap<String, Expr>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Base {
    pub value: Expr,
    /// The last word of the name that it starts with, such as `namedtuple`.
    pub word: String,
}

impl Base {
    pub(crate) fn new(value: Expr, written: &str) -> Self {
        let dotted =
            written.split(|c: char| !c.is_alphanumeric() && !"._$".contains(c)).next().unwrap_or_default();
        Self { value, word: dotted.rsplit('.').next().unwrap_or_default().into() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// With `self`.
    pub parameters: Vec<Parameter>,
    /// What its annotation declares, or else what its `return` statements give.
    pub returns: Expr,
    /// Whether a call must be awaited to give that.
    pub is_async: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
    pub has_default: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParameterKind {
    Positional,
    PositionalOrKeyword,
    Keyword,
    /// `*args` or `...rest`.
    MorePositional,
    /// `**kwargs`.
    MoreKeywords,
}

/// A member that is bound outside the body of what may be a class, as by `C.__div__ = f`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    pub owner: Expr,
    pub member: String,
}

/// How to find a value, with the file's local variables already followed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Expr {
    /// In Python a dotted name as an import writes it, which may go on into the module. In JavaScript a specifier.
    Import {
        name: String,
        /// Whether the importer's own package is searched first, as in Python 2.
        is_implicit: bool,
    },
    /// A variable at the top of this Python module, or else of those that it imports with `*`.
    Global {
        name: String,
        is_builtin: bool,
    },
    /// The full name of something that the language provides.
    Builtin(String),
    /// A class of this file, by its local name.
    Class(String),
    /// A function of this file, by its local name.
    Function(String),
    Member(Box<Expr>, String),
    Call {
        callee: Box<Expr>,
        is_awaited: bool,
    },
    /// An instance of a class.
    Instance(Box<Expr>),
    /// `super` in a class of this file.
    Super(String),
    /// Any one of several.
    Either(Vec<Expr>),
    /// `None`, `null` or `undefined`.
    Nothing,
    Unknown,
}

impl Expr {
    /// Past this many alternatives, a value is seldom of one type.
    pub(crate) const MOST_ALTERNATIVES: usize = 8;

    pub(crate) fn either(alternatives: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Vec::new();
        for alternative in alternatives {
            match alternative {
                Self::Either(inner) => all.extend(inner),
                single => all.push(single),
            }
        }
        all.sort();
        all.dedup();
        match all.len() {
            1 => all.remove(0),
            2..=Self::MOST_ALTERNATIVES => Self::Either(all),
            _ => Self::Unknown,
        }
    }

    pub(crate) fn member(self, name: &str) -> Self {
        self.wrapped(|owner| Self::Member(owner, name.into()))
    }

    pub(crate) fn call(self) -> Self {
        self.wrapped(|callee| Self::Call { callee, is_awaited: false })
    }

    pub(crate) fn instance(self) -> Self {
        self.wrapped(Self::Instance)
    }

    pub(crate) fn instance_of(builtin: &str) -> Self {
        Self::Builtin(builtin.into()).instance()
    }

    pub(crate) fn awaited(self) -> Self {
        match self {
            Self::Call { callee, .. } => Self::Call { callee, is_awaited: true },
            _ => Self::Unknown,
        }
    }

    fn wrapped(self, wrap: impl FnOnce(Box<Self>) -> Self) -> Self {
        if self == Self::Unknown { self } else { wrap(Box::new(self)) }
    }

    /// Whether it may be a class, going by its form alone.
    pub(crate) fn may_be_class(&self) -> bool {
        match self {
            Self::Import { .. } | Self::Global { .. } | Self::Class(_) => true,
            Self::Member(owner, _) => owner.may_be_class(),
            Self::Either(alternatives) => alternatives.iter().any(Self::may_be_class),
            _ => false,
        }
    }
}

/// Records one more value that a name may have.
pub(crate) fn add_value(values: &mut BTreeMap<String, Expr>, name: &str, value: Expr) {
    let earlier = values.remove(name);
    values.insert(name.into(), Expr::either(earlier.into_iter().chain([value])));
}

impl Summary {
    /// Leaves out what no [`crate::Question`] needs, which is most of a summary's size.
    #[must_use]
    pub fn without_signatures(mut self) -> Self {
        self.functions.retain(|_, function| function.returns != Expr::Unknown);
        self.functions.values_mut().for_each(|function| function.parameters = Vec::new());
        self
    }

    pub(crate) fn add_function(&mut self, name: String, mut function: Function) {
        if let Some(earlier) = self.functions.remove(&name) {
            function.returns = Expr::either([earlier.returns, function.returns]);
        }
        self.functions.insert(name, function);
    }

    pub(crate) fn add_raised(&mut self, value: Expr) {
        let class = match value {
            Expr::Call { callee: class, .. } | Expr::Instance(class) => *class,
            class => class,
        };
        self.raised.extend(Some(class).filter(Expr::may_be_class));
    }

    pub(crate) fn add_patch(&mut self, owner: Expr, member: &str) {
        if owner.may_be_class() {
            self.patches.push(Patch { owner, member: member.into() });
        }
    }
}
