//! Answers the facts that only the host can know, whose keys begin with `host:`.
//!
//! They describe the project as it was when the command began, and only the files that the plugin may read.
//! Nothing is worked out until a plugin asks.

pub(crate) mod npm;
pub(crate) mod packages;
pub(crate) mod unchecked;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use recoat_config::{Selection, Workspace};
use recoat_model::PluginError;
use recoat_plugin::{Plugin, Rule};
use recoat_syntax::Language;

use crate::files::Files;
use crate::reserved::npm::Manifests;
use crate::reserved::unchecked::Unchecked;

/// A plugin chooses its keys, so the answers that are kept need a limit.
const MOST_ANSWERS: usize = 64;

/// Paths, each with a value.
type Answer = Vec<(String, String)>;

/// What one plugin can be told.
pub(crate) struct ReservedFacts {
    may_read: Box<dyn Fn(&str) -> bool + Send + Sync>,
    languages: Vec<Language>,
    /// Whether the settings protect more than Recoat always does.
    protects_more: bool,
    unchecked: OnceLock<Unchecked>,
    manifests: OnceLock<Manifests>,
    answers: Mutex<HashMap<String, Answer>>,
}

impl ReservedFacts {
    /// One for each of the workspace's plugins, in their order.
    pub fn for_plugins(workspace: &Workspace) -> Vec<Arc<Self>> {
        let of = |plugin: &Plugin| Self {
            may_read: Box::new(plugin.read_grant()),
            languages: Language::ALL.into_iter().filter(|language| plugin.reads(*language)).collect(),
            protects_more: !workspace.options.protect.is_empty(),
            unchecked: OnceLock::new(),
            manifests: OnceLock::new(),
            answers: Mutex::default(),
        };
        workspace.rules.plugins.iter().map(|loaded| Arc::new(of(&loaded.plugin))).collect()
    }

    /// `None` for a key that is not reserved. A reserved one that this version does not know has no facts.
    pub fn answer(&self, files: &Files, key: &str) -> Option<Answer> {
        let question = key.strip_prefix("host:")?;
        if let Some(answer) = packages::answer(files, question) {
            return Some(answer);
        }
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = answers.get(question) {
            return Some(known.clone());
        }
        let answer = match question.split_once(' ') {
            Some(("unchecked", word)) => {
                self.unchecked.get_or_init(|| Unchecked::list(self, files)).holding(&files.project, word)
            }
            Some(("declared", name)) => self.manifests(files).declared(name),
            Some(("installed", name)) => self.manifests(files).installed(&files.project, name),
            Some(("peer", name)) => self.manifests(files).needing_peer(&files.project, name),
            _ => Vec::new(),
        };
        if answers.len() < MOST_ANSWERS {
            answers.insert(question.to_owned(), answer.clone());
        }
        Some(answer)
    }

    /// Why the plugin must not be called with these rules. A selected upgrade that cannot read a package.json
    /// would rewrite the code and leave its dependencies behind.
    pub fn refusal(
        &self,
        workspace: &Workspace,
        files: &Files,
        plugin: &Plugin,
        rules: &[&Rule],
    ) -> Option<PluginError> {
        if !rules.iter().any(|rule| rule.upgrade && workspace.rules.is(rule, Selection::On)) {
            return None;
        }
        let reason = self.manifests(files).invalid.clone()?;
        Some(PluginError { plugin: plugin.name().into(), path: None, reason })
    }

    fn manifests(&self, files: &Files) -> &Manifests {
        self.manifests.get_or_init(|| Manifests::read(files, &self.may_read))
    }
}
