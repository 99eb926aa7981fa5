//! One policy file, and what it alone says of a plugin.

use std::collections::BTreeMap;
use std::path::Path;

use recoat_model::{DERIVED, Grade};
use recoat_plugin::{Capabilities, Origin, Plugin, Rule};
use recoat_project::Globs;
use serde::Deserialize;
use serde_json::Value;

use crate::error::Error;
use crate::pin::{Digest, Key};
use crate::settings::file::{bad_plugin_name, is_plugin_name};
use crate::toml_file::parse_toml;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Policy {
    /// Required, so that an empty file is no policy.
    #[serde(rename = "schema")]
    _schema: u32,
    #[serde(default)]
    allow_unlisted: bool,
    #[serde(default)]
    publishers: Vec<Key>,
    #[serde(default)]
    pub(super) revoked: Vec<Digest>,
    #[serde(default)]
    pub(super) require: Vec<String>,
    #[serde(default)]
    pub(super) allow_exclude: Vec<String>,
    /// Whether a comment, `per-path-ignores` or a baseline may silence a required rule.
    #[serde(default)]
    pub(super) allow_suppression: bool,
    /// For every plugin that is not built in, unless its own table says otherwise.
    max_grade: Option<Grade>,
    #[serde(default)]
    pub(super) plugins: BTreeMap<String, Terms>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Terms {
    sha256: Option<Vec<Digest>>,
    publishers: Option<Vec<Key>>,
    pub grants: Option<Capabilities>,
    max_grade: Option<Grade>,
    pub options: BTreeMap<String, Value>,
}

impl Policy {
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let policy: Self = parse_toml(path, bytes)?;
        let invalid = |reason: String| Error::InvalidFile { path: path.to_owned(), reason };
        for (name, terms) in &policy.plugins {
            if !is_plugin_name(name) {
                return Err(bad_plugin_name(path, name));
            }
            for globs in terms.grants.iter().flat_map(|grants| [&grants.read, &grants.edit]) {
                Globs::new(globs).map_err(|error| invalid(error.to_string()))?;
            }
        }
        Ok(policy)
    }

    pub(super) fn keep_only_limits(&mut self) {
        self.require.clear();
        self.max_grade = None;
        for terms in self.plugins.values_mut() {
            terms.max_grade = None;
            terms.options.clear();
        }
    }

    /// The plugin's own table, if that says which bytes may have the name. Then nothing else does.
    fn own_list(&self, name: &str) -> Option<&Terms> {
        self.plugins.get(name).filter(|terms| terms.sha256.is_some() || terms.publishers.is_some())
    }

    pub(super) fn keys(&self, name: &str) -> &[Key] {
        self.own_list(name).map_or(&self.publishers, |terms| terms.publishers.as_deref().unwrap_or_default())
    }

    /// Whether it names the plugin's digest or publisher. With `by_name`, only the plugin's own table counts.
    pub(super) fn vets(&self, plugin: &Plugin, signature: Option<&str>, by_name: bool) -> bool {
        let own = self.own_list(plugin.name());
        let mut digests = own.iter().flat_map(|terms| &terms.sha256).flatten();
        let is_signed = || self.is_signed(plugin, signature) && !self.may_be_renamed(plugin);
        (own.is_some() || !by_name)
            && (digests.any(|digest| digest.as_str() == plugin.digest()) || is_signed())
    }

    fn is_signed(&self, plugin: &Plugin, signature: Option<&str>) -> bool {
        self.keys(plugin.name()).iter().any(|key| key.signed(plugin.bytes(), signature))
    }

    /// Whether its name matters here but comes from its file's, which a signature does not cover.
    fn may_be_renamed(&self, plugin: &Plugin) -> bool {
        let name = plugin.name();
        let renamed =
            || Plugin::read(&format!("not-{name}.yml"), plugin.bytes().into(), plugin.origin.clone());
        plugin.is_patterns()
            && (self.requires(name) || self.plugins.contains_key(name))
            && !renamed().is_ok_and(|other| other.name() == name)
    }

    /// Fails with the rest of a sentence about the policy.
    pub(super) fn objection(
        &self,
        plugin: &Plugin,
        signature: Option<&str>,
        replaces: bool,
    ) -> Option<&'static str> {
        let name = plugin.name();
        if self.vets(plugin, signature, replaces) {
            None
        } else if !replaces && self.is_signed(plugin, signature) {
            Some("takes that name only from signed rules that set `metadata.recoat.plugin.name`")
        } else if self.own_list(name).is_some() {
            Some("allows that name only for other digests or publishers")
        } else if replaces {
            Some("does not let it replace the built-in plugin")
        } else if self.requires(name) {
            // Anyone can write a plugin with the right name and rule ids that finds nothing.
            Some("requires its rules, but lists neither its digest nor its publisher")
        } else {
            (!self.allow_unlisted).then_some("lists neither its digest nor its publisher")
        }
    }

    pub(super) fn allows_derived(&self) -> bool {
        (self.allow_unlisted || self.plugins.contains_key(DERIVED)) && self.own_list(DERIVED).is_none()
    }

    pub(super) fn requires(&self, name: &str) -> bool {
        self.require.iter().any(|word| word.split('/').next() == Some(name))
    }

    pub(super) fn requires_rule(&self, plugin: &Plugin, rule: &Rule) -> bool {
        self.require.iter().any(|word| match word.split_once('/') {
            Some((name, id)) => name == plugin.name() && id == rule.id,
            None => word == plugin.name() && rule.default,
        })
    }

    /// A policy that lists the plugins that may run also lists all that they may reach.
    pub(super) fn ceiling(&self, plugin: &Plugin) -> Option<Capabilities> {
        let is_open = self.allow_unlisted || plugin.origin == Origin::BuiltIn;
        let own = self.plugins.get(plugin.name()).and_then(|terms| terms.grants.clone());
        own.or_else(|| (!is_open).then(Capabilities::default))
    }

    pub(super) fn max_grade(&self, plugin: &Plugin) -> Option<Grade> {
        let own = self.plugins.get(plugin.name()).and_then(|terms| terms.max_grade);
        own.or(self.max_grade.filter(|_| plugin.origin != Origin::BuiltIn))
    }
}
