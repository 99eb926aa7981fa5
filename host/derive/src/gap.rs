//! What an upgrade took away, and what a run has shown of it.

use std::fmt;

use recoat_packages::Side;
use recoat_table::names;

/// Something that old code relies on and the new version lacks. Names are full, as the project imports them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gap {
    /// A module, such as `acme.net`.
    Module(String),
    /// Something in a module, such as `acme.db.connect`.
    Name(String),
    /// A method or an attribute of a class or of its instances. It may still exist in another form, as a method
    /// does that became a property.
    Member { class: String, word: String },
    /// A keyword that a function, a method or a class no longer takes.
    Keyword { callee: String, keyword: String },
    /// Any other way in which calls, or overrides, no longer fit.
    Arguments { callee: String },
}

/// What runs of the project's code have shown. Any of it may be empty.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// The messages of the errors that the gap caused on the new version.
    pub errors: Vec<String>,
    /// The messages of deprecation warnings, from either version. Those that do not name the gap are ignored.
    pub warnings: Vec<String>,
    pub seen: Vec<Seen>,
}

/// What introspection found under one name. It fills in for modules that are compiled or make names at run time.
#[derive(Clone, Debug)]
pub struct Seen {
    pub side: Side,
    /// The gap's own name, or that of its module or class.
    pub name: String,
    /// Its `dir()`.
    pub members: Vec<String>,
    /// Its `__module__` and `__qualname__`, joined by a dot. For a member of an enum, its class and its name.
    pub defined: Option<String>,
    /// Its `repr`, if it is a number, a string, a boolean or `None`.
    pub literal: Option<String>,
    /// Its `__doc__`.
    pub doc: Option<String>,
}

impl Gap {
    /// The full name that it is about.
    pub fn name(&self) -> String {
        match self {
            Self::Module(name) | Self::Name(name) => name.clone(),
            Self::Member { class, word } => format!("{class}.{word}"),
            Self::Keyword { callee, .. } | Self::Arguments { callee } => callee.clone(),
        }
    }

    /// The word that old code spells.
    pub fn word(&self) -> &str {
        match self {
            Self::Module(name) | Self::Name(name) | Self::Arguments { callee: name } => names::last(name),
            Self::Member { word, .. } | Self::Keyword { keyword: word, .. } => word,
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Module(name) => write!(out, "the module `{name}`"),
            Self::Name(_) | Self::Member { .. } => write!(out, "`{}`", self.name()),
            Self::Keyword { callee, keyword } => write!(out, "the keyword `{keyword}` of `{callee}`"),
            Self::Arguments { callee } => write!(out, "the arguments of `{callee}`"),
        }
    }
}

impl Hints {
    pub(crate) fn seen(&self, side: Side, name: &str) -> Option<&Seen> {
        self.seen.iter().find(|seen| seen.side == side && seen.name == name)
    }
}
