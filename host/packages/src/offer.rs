//! What a package has under a full name.

pub use recoat_symbols::{Parameter, ParameterKind};

#[derive(Clone, Debug, PartialEq)]
pub enum Lookup {
    Offered(Offer),
    /// The package is installed, and its source shows that it has no such name.
    Lacking,
    /// It is not installed, or it may make the name where no source shows it.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub kind: OfferKind,
    /// The full name under which it is defined.
    pub defined: String,
    /// What a call takes, without `self`. `None` if that is unknown or differs between overloads.
    pub parameters: Option<Vec<Parameter>>,
    pub bases: Vec<String>,
    /// The class that a function returns, or that a variable holds.
    pub returns: Option<String>,
    pub deprecation: Option<String>,
    /// The names that a module or a class itself defines.
    pub members: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum OfferKind {
    Module,
    Class,
    Function,
    Variable,
    /// An interface of TypeScript.
    Type,
    /// The name exists, but its definition is out of sight.
    Unknown,
}

impl OfferKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Module => "module",
            Self::Class => "class",
            Self::Function => "function",
            Self::Variable => "variable",
            Self::Type => "type",
            Self::Unknown => "unknown",
        }
    }
}

impl Lookup {
    /// Adds what stubs say to what the sources do. Stubs are often incomplete or out of date, so they cannot show
    /// that a name is lacking, and one that only they have may be made at run time or be gone.
    pub(crate) fn with_stubs(self, stubs: impl FnOnce() -> Self) -> Self {
        let Self::Offered(stub) = stubs() else { return self };
        Self::Offered(match self {
            Self::Lacking => return Self::Unknown,
            Self::Offered(own) if own.kind != OfferKind::Unknown => Offer {
                parameters: own.parameters.or(stub.parameters),
                returns: stub.returns.or(own.returns),
                deprecation: own.deprecation.or(stub.deprecation),
                ..own
            },
            _ => stub,
        })
    }
}
