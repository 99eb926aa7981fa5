//! One row of a table.

use serde::{Deserialize, Serialize};

use crate::{Language, names, template};

/// The fields are the row's keys, with the table's defaults filled in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    pub id: String,
    /// With braces expanded.
    pub names: Vec<String>,
    pub kind: Kind,
    /// The successor cannot be assigned, nor can its items.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_read_only: bool,
    /// Set where the other kind of use is right for the new version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only: Option<Only>,
    /// Alternatives, best first, as written. See [`Self::successors`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub to: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keeps: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub call: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub value: Vec<String>,
    /// A function that takes the old name's place, and is written into each file that uses it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub define: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub order: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drop: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub add: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub defaults: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deprecated: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restored: Option<String>,
    pub grade: Grade,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requires: Option<String>,
    #[serde(skip)]
    pub risk: String,
    #[serde(skip)]
    pub example: Option<Example>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Something in a module.
    #[default]
    Name,
    /// A method or an attribute of a class and of its instances.
    Member,
    Module,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Safe,
    #[default]
    Risky,
    Speculative,
}

/// The uses that a row is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Only {
    Calls,
    /// Those that are not calls.
    Reads,
}

#[derive(Clone, Debug)]
pub struct Example {
    pub before: String,
    pub after: Option<String>,
}

impl Change {
    /// The full names that `to` gives for one old name. A colon in one marks where its module ends.
    pub fn successors(&self, name: &str) -> Vec<String> {
        let full = |to: &String| match to.strip_suffix('*') {
            Some(home) => format!("{home}{}", names::last(name)),
            None if self.kind != Kind::Module && !to.contains(['.', ':', '/']) => {
                format!("{}.{to}", names::parent(name))
            }
            None => to.clone(),
        };
        self.to.iter().map(full).collect()
    }

    /// For a module whose names moved one by one, where they went.
    pub fn split_into(&self) -> Option<&str> {
        self.to.first().filter(|_| self.kind == Kind::Module)?.strip_suffix(".*")
    }

    pub fn changes_arguments(&self) -> bool {
        !self.keywords.is_empty() || self.reshapes_arguments()
    }

    /// Whether it does more to arguments than rename them.
    pub fn reshapes_arguments(&self) -> bool {
        !(self.order.is_empty() && self.drop.is_empty() && self.add.is_empty() && self.defaults.is_empty())
    }

    /// Whether it may give an argument another position.
    pub fn moves_arguments(&self) -> bool {
        let drops_position = self.drop.iter().any(|dropped| self.parameters.contains(dropped));
        drops_position || !self.order.is_empty() || !self.call.is_empty()
    }

    /// Whether the old name stays, and only its calls change.
    pub fn keeps_name(&self) -> bool {
        let calls_itself = |call: &String| {
            let code = template::describe(call);
            let callee = code.split_once('(').map_or("", |(callee, _)| callee);
            self.names.iter().any(|name| match self.kind {
                Kind::Member => callee.strip_prefix("x.") == Some(names::last(name)),
                _ => callee == name,
            })
        };
        self.to.is_empty()
            && self.value.is_empty()
            && self.define.is_none()
            && match self.call.is_empty() {
                true => self.changes_arguments(),
                false => self.call.iter().all(calls_itself),
            }
    }

    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a row is made of strings")
    }

    /// The keywords that it renames or drops.
    pub fn old_keywords(&self) -> impl Iterator<Item = &str> {
        self.keywords.iter().map(|(old, _)| old).chain(&self.drop).map(String::as_str)
    }

    /// Whether a call may need a change though it spells neither the old name nor an old keyword. That is a
    /// call under an alias that another file exports.
    pub fn follows_aliases(&self) -> bool {
        self.kind == Kind::Name
            && (self.moves_arguments() || !self.add.is_empty() || !self.defaults.is_empty())
    }

    /// The modules within a package that its names leave for another. They may be gone as well.
    pub fn vacated_modules(&self) -> impl Iterator<Item = &str> {
        let leaves = |name: &&String| {
            let is_elsewhere = |to: &String| names::parent(to) != names::parent(name);
            self.kind == Kind::Name && self.successors(name).iter().any(is_elsewhere)
        };
        self.names.iter().filter(leaves).map(|name| names::parent(name)).filter(|module| module.contains('.'))
    }

    /// What the engine looks it up by: each full name, `.word` for a member, and `=word` for an old keyword.
    pub fn keys(&self) -> Vec<String> {
        let members = self.names.iter().filter(|_| self.kind == Kind::Member);
        let members = members.map(|name| format!(".{}", names::last(name)));
        let keywords = self.old_keywords().map(|keyword| format!("={keyword}"));
        let mut keys: Vec<String> = self.names.iter().cloned().chain(members).chain(keywords).collect();
        keys.sort();
        keys.dedup();
        keys
    }

    /// A file that needs this change holds one of these words.
    pub fn words(&self, language: Language) -> Vec<&str> {
        let is_path = self.kind == Kind::Module && language == Language::JavaScript;
        let own = self.names.iter().map(|name| match names::last(name) {
            _ if is_path => name,
            // An import takes a default export without naming it.
            "default" if language == Language::JavaScript => names::parent(name),
            word => word,
        });
        // A member is spelled out wherever it is used, so only other rows need their keywords.
        let keywords = self.old_keywords().filter(|_| self.kind == Kind::Name);
        let mut words: Vec<&str> = own.chain(keywords).collect();
        words.sort_unstable();
        words.dedup();
        words
    }
}
