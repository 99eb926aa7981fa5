//! Says whether a run may work out fixes from the libraries themselves, and loads the tables that it makes of them.

use std::sync::Arc;

use recoat_model::DERIVED;
use recoat_plugin::{Origin, Plugin};

use crate::error::Error;
use crate::rules::{Loaded, Rules, Selection};
use crate::workspace::Workspace;

impl Workspace {
    /// Whether the settings ask for derived fixes. A port has rules of its own.
    pub fn selects_derived(&self) -> bool {
        let names = |words: &[String]| words.iter().any(|word| word == DERIVED || word == "all");
        let options = &self.options;
        !options.is_port && (options.select.is_empty() || names(&options.select)) && !names(&options.ignore)
    }

    /// The name of a policy that forbids them.
    pub fn policy_against_derived(&self) -> Option<String> {
        self.rules.policies.against_derived().map(ToString::to_string)
    }

    /// The same project with one derived table as its only plugin. The table may edit tests, and has no grants.
    pub fn with_derived_table(&self, text: &str) -> Result<Self, Error> {
        let file = format!("{DERIVED}.toml");
        let mut plugin = Plugin::read(&file, text.into(), Origin::User(file.as_str().into()))?;
        let policies = self.rules.policies.clone();
        policies.cap_grades(&mut plugin);
        let count = plugin.manifest.rules.len();
        let table = Loaded {
            plugin,
            selected: vec![Selection::On; count],
            named: vec![true; count],
            asked_for: true,
        };
        Ok(Self {
            project: self.project.clone(),
            options: self.options.clone(),
            rules: Rules {
                plugins: vec![table],
                failed: Vec::new(),
                policies,
                pins: Vec::new(),
                notes: Vec::new(),
            },
            home: self.home.clone(),
            runtime: Arc::clone(&self.runtime),
            paths: self.paths.clone(),
            only: self.only.clone(),
            shard: self.shard,
            ignores_by_path: self.ignores_by_path.clone(),
            guide_paths: Default::default(),
            is_about_javascript: self.is_about_javascript,
            flags: self.flags.clone(),
            built_in: self.built_in.clone(),
        })
    }
}
