//! Presents a table to the host as a plugin.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{Change, Language, Table, names};

/// The files to which a row's `requires` may add a dependency.
pub const PYTHON_MANIFESTS: &str = "{pyproject.toml,setup.cfg,setup.py,requirements.txt}";
pub const JAVASCRIPT_MANIFESTS: &str = "**/package.json";

impl Table {
    /// A plugin manifest with one rule for each row.
    pub fn manifest(&self) -> Value {
        let (languages, manifests) = match self.language {
            Language::Python => (&["python"][..], PYTHON_MANIFESTS),
            Language::JavaScript => (&["javascript", "typescript"][..], JAVASCRIPT_MANIFESTS),
        };
        let adds_dependency = self.changes.iter().any(|change| change.requires.is_some());
        let files = Vec::from_iter(adds_dependency.then_some(manifests));
        let rule = |change: &Change| {
            json!({
                "id": change.id,
                "docs": self.docs(change),
                "risk": change.risk,
                "words": self.triggers(change),
                "tags": ["deprecation"],
                // A call that keeps its name and has its arguments moved looks just as it did before.
                "once": change.keeps_name() && change.moves_arguments(),
                "survey": true,
                "finish": change.requires.is_some(),
            })
        };
        json!({
            "schema": 1,
            "name": self.name,
            "version": self.version,
            "description": self.description,
            "guide": self.guide,
            "languages": languages,
            "capabilities": { "read": files, "edit": files },
            "rules": self.changes.iter().map(rule).collect::<Vec<_>>(),
        })
    }

    pub(crate) fn triggers<'a>(&self, change: &'a Change) -> Vec<&'a str> {
        let mut words = change.words(self.language);
        if self.language == Language::Python {
            words.extend(change.vacated_modules().map(names::last).collect::<BTreeSet<_>>());
        }
        // An alias that another file exports can be any word, so any file that imports may use one.
        match self.language {
            _ if !change.follows_aliases() => {}
            Language::Python => words.push("import"),
            Language::JavaScript => words.extend(["import", "require"]),
        }
        words
    }
}
