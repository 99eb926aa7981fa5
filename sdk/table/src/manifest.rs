//! Presents a table to the host as a plugin.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{Change, Excerpt, Language, Table};

/// The option that carries an [`Excerpt`].
pub const OPTION: &str = "table";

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

    /// The options, each with its value as JSON, that make the table component apply these rows.
    pub fn options_for(&self, rule_ids: &[&str]) -> Vec<(String, String)> {
        let wanted: BTreeSet<&str> = rule_ids.iter().copied().collect();
        let changes = self.changes.iter().filter(|change| wanted.contains(change.id.as_str())).collect();
        let excerpt = Excerpt { package: self.package.clone(), language: self.language, changes };
        vec![(OPTION.to_owned(), serde_json::to_string(&excerpt).expect("a row is made of strings"))]
    }

    pub(crate) fn triggers<'a>(&self, change: &'a Change) -> Vec<&'a str> {
        let mut words = change.words(self.language);
        // An alias that another file exports can be any word, so any file that imports may use one.
        match self.language {
            _ if !change.follows_aliases() => {}
            Language::Python => words.push("import"),
            Language::JavaScript => words.extend(["import", "require"]),
        }
        words
    }
}
