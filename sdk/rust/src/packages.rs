//! The packages that the project has, before and after a migration, and what they offer.
//!
//! A name is looked up as the file under check would get it. No grant is needed.

use crate::{Node, project};

/// A package's version in the environment that the project comes from, and in the one that it moves to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Versions {
    pub before: Option<&'static str>,
    pub after: Option<&'static str>,
}

/// What an installed package has under a full name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    /// `module`, `class`, `function`, `variable`, `type` for an interface, or `unknown` if it is compiled.
    pub kind: &'static str,
    /// The full name under which it is defined, which differs for what is re-exported or inherited.
    pub defined: &'static str,
    /// What a call takes, without `self`. `None` if that is unknown, or differs between overloads.
    pub parameters: Option<Vec<Parameter>>,
    /// The full names of a class's bases.
    pub bases: Vec<&'static str>,
    /// The full name of the class that a function returns, or that a variable holds.
    pub returns: Option<&'static str>,
    /// What the package says of its being deprecated, which may be empty.
    pub deprecation: Option<&'static str>,
    /// The names that a module or a class itself defines.
    pub members: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: &'static str,
    /// `positional`, `keyword` or `either`, or else `rest` for `*args` and `keywords` for `**kwargs`.
    pub kind: &'static str,
    pub is_required: bool,
}

/// The versions of a package, by the name under which it is installed. `python` is the interpreter.
pub fn versions(package: &str) -> Versions {
    let answer = Answer::to("versions", package);
    Versions { before: answer.first("before"), after: answer.first("after") }
}

/// Whether the user has named the environment that the project comes from. Otherwise `before` is only presumed.
pub fn has_reference() -> bool {
    Answer::to("versions", "python").first("reference").is_some()
}

/// What the environment that the project moves to has under a full name, such as `acme.Client.list`.
/// `None` does not mean that the name is gone: [`lacks`] tells that.
pub fn offer(name: &str) -> Option<&'static Offer> {
    Answer::to("offer", name).offer()
}

/// The same for the environment that the project comes from.
pub fn offer_before(name: &str) -> Option<&'static Offer> {
    Answer::to("offer-before", name).offer()
}

/// Whether the package is installed and surely has no such name. It is false where the host cannot tell, as for
/// a compiled module or one with `__getattr__`.
pub fn lacks(name: &str) -> bool {
    Answer::to("offer", name).first("lacking").is_some()
}

/// The same for the environment that the project comes from.
pub fn lacked_before(name: &str) -> bool {
    Answer::to("offer-before", name).first("lacking").is_some()
}

/// The conditions that decide whether a node runs, with the decorators that skip a test.
pub fn conditions(node: Node) -> impl Iterator<Item = Node> {
    let condition = |outer: Node| match outer.kind() {
        "conditional_expression" => outer.parts().nth(1),
        "if_statement" | "elif_clause" | "ternary_expression" => outer.field("condition"),
        "decorated_definition" => {
            outer.parts().find(|part| part.is("decorator") && part.text().contains("skip"))
        }
        _ => None,
    };
    node.ancestors().filter_map(condition).filter(move |condition| !condition.holds(node))
}

/// Whether a node runs only after a check such as `acme.VERSION < (2,)`, `IS_ACME_2` or `ACME_V2`.
pub fn is_behind_version_check(node: Node, module: &str) -> bool {
    let module = module.to_lowercase();
    conditions(node).any(|condition| {
        let text = condition.text().to_lowercase();
        let is_flag = |word: Node| {
            let name = word.text().to_lowercase();
            let rest = name.split_once(&module).map(|(before, after)| format!("{before}{after}"));
            word.is("identifier")
                && rest.is_some_and(|rest| rest.contains(|letter: char| letter.is_ascii_digit()))
        };
        let is_its_version = |read: Node| {
            read.field("attribute").is_some_and(|name| name.text() == "__version__")
                && read.qualified().is_some_and(|name| name.starts_with(&module))
        };
        (text.contains("version") && text.contains(&module))
            || condition.subtree().any(|part| is_flag(part) || is_its_version(part))
    })
}

/// Each fact's value is the name of a field, a space and its text.
struct Answer(&'static [project::Fact]);

impl Answer {
    fn to(question: &str, name: &str) -> Self {
        Self(project::facts(&format!("host:{question} {name}")))
    }

    fn all(&self, field: &'static str) -> impl Iterator<Item = &'static str> + use<> {
        self.0.iter().filter_map(move |fact| fact.value.strip_prefix(field)?.strip_prefix(' '))
    }

    fn first(&self, field: &'static str) -> Option<&'static str> {
        self.all(field).next()
    }

    fn offer(&self) -> Option<&'static Offer> {
        let parameter = |text: &'static str| {
            let mut words = text.splitn(3, ' ');
            let (kind, need, name) = (words.next()?, words.next()?, words.next()?);
            Some(Parameter { name, kind, is_required: need == "required" })
        };
        Some(Box::leak(Box::new(Offer {
            kind: self.first("kind")?,
            defined: self.first("defined")?,
            parameters: self
                .first("parameters")
                .map(|_| self.all("parameter").filter_map(parameter).collect()),
            bases: self.all("base").collect(),
            returns: self.first("returns"),
            deprecation: self.first("deprecation"),
            members: self.all("member").collect(),
        })))
    }
}
