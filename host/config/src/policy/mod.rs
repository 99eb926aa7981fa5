//! The policies in force, all of which hold at once: which plugins may run, and with what.

pub(crate) mod file;
pub(crate) mod grants;
pub(crate) mod imposed;
pub(crate) mod required;

use std::path::Path;

use recoat_model::PolicyInForce;
use recoat_plugin::{Capabilities, Origin, Plugin};

use crate::error::{Error, PolicyError};
use crate::pin::{Digest, Key, Subject};
use crate::policy::file::Policy;
use crate::scope::Scope;
use crate::settings::options::Options;
use crate::settings::shared::Grant;
use crate::settings::user::Trust;

#[derive(Clone, Default)]
pub(crate) struct Policies {
    all: Vec<(PolicyInForce, Policy)>,
    trust: Trust,
}

impl Policies {
    /// Those that the flag and the environment impose, and those that the scopes extend.
    pub fn load(scopes: &[Scope]) -> Result<Self, Error> {
        let mut this = Self::default();
        for (path, bytes) in imposed::read()? {
            this.add(path.display().to_string(), &bytes, true)?;
        }
        for scope in scopes {
            if let Some(pin) = &scope.settings.shared.policy {
                let (_, bytes) = scope.read(Subject::Policy, pin)?;
                this.add(pin.source.to_string(), &bytes, scope.project.is_none())?;
            }
        }
        this.trust = scopes.iter().find_map(|scope| scope.settings.user.trust.clone()).unwrap_or_default();
        let is_revoked = |digest: &str| {
            this.all
                .iter()
                .find(|(_, policy)| policy.revoked.iter().any(|revoked| revoked.as_str() == digest))
        };
        if let Some((about, by)) =
            this.all.iter().find_map(|(about, _)| Some((about, is_revoked(&about.sha256)?)))
        {
            return Err(PolicyError::Revoked {
                policy: about.to_string(),
                by: by.0.to_string(),
                digest: about.sha256.clone(),
            }
            .into());
        }
        Ok(this)
    }

    fn add(&mut self, source: String, bytes: &[u8], imposed: bool) -> Result<(), Error> {
        let (sha256, policy) = (Digest::of(bytes).to_string(), Policy::parse(Path::new(&source), bytes)?);
        match self.all.iter_mut().find(|(about, _)| about.sha256 == sha256) {
            Some((about, _)) => about.imposed |= imposed,
            None => self.all.push((PolicyInForce { source, sha256, imposed }, policy)),
        }
        Ok(())
    }

    /// Only which plugins may run and what they may reach. The rest would falsify a plugin's own tests.
    pub fn for_fixtures(mut self) -> Self {
        self.all.iter_mut().for_each(|(_, policy)| policy.keep_only_limits());
        self
    }

    pub fn in_force(&self) -> Vec<PolicyInForce> {
        self.all.iter().map(|(about, _)| about.clone()).collect()
    }

    /// Refuses a plugin unless every policy allows it, and it may have its name.
    pub fn admit(&self, plugin: &Plugin, signature: Option<&str>, built_in: &[Plugin]) -> Result<(), Error> {
        let name = plugin.name();
        let replaced = built_in.iter().find(|own| own.name() == name);
        let is_built_in =
            plugin.origin == Origin::BuiltIn || replaced.is_some_and(|own| own.digest() == plugin.digest());
        match &plugin.origin {
            _ if is_built_in || replaced.is_none_or(gives_way) => {}
            // A file that happens to be called security.yml must not switch the guard rules off.
            Origin::Project(path) | Origin::User(path) if plugin.is_patterns() => {
                return Err(Error::RuleFileReplacesBuiltIn { path: path.clone(), name: name.into() });
            }
            Origin::Project(path) | Origin::User(path) if plugin.table_package().is_some() => {
                return Err(Error::TableReplacesBuiltIn { path: path.clone(), name: name.into() });
            }
            Origin::Project(path) => {
                return Err(Error::ProjectReplacesBuiltIn { path: path.clone(), name: name.into() });
            }
            _ => {}
        }
        for (about, policy) in &self.all {
            let digest = plugin.digest();
            if policy.revoked.iter().any(|revoked| revoked.as_str() == digest) {
                return Err(PolicyError::RevokesPlugin {
                    name: name.into(),
                    policy: about.to_string(),
                    digest: digest.into(),
                }
                .into());
            }
            if !is_built_in && let Some(why) = policy.objection(plugin, signature, replaced.is_some()) {
                return Err(PolicyError::ForbidsPlugin {
                    name: name.into(),
                    policy: about.to_string(),
                    why,
                    digest: digest.into(),
                }
                .into());
            }
        }
        Ok(())
    }

    /// The policy that forbids derived fixes, if one does. No list can hold the digest of rows that a run works out,
    /// so a policy that admits only listed plugins must name `derived` to allow them.
    pub fn against_derived(&self) -> Option<&PolicyInForce> {
        self.all.iter().find(|(_, policy)| !policy.allows_derived()).map(|(about, _)| about)
    }

    /// Whether a word that counts for more than the project's stands for these bytes.
    pub fn vouch_for(&self, plugin: &Plugin, signature: Option<&str>) -> bool {
        self.trust.sha256.iter().any(|trusted| trusted.as_str() == plugin.digest())
            || self.trust.publishers.iter().any(|key| key.signed(plugin.bytes(), signature))
            || self.all.iter().any(|(about, policy)| about.imposed && policy.vets(plugin, signature, false))
    }

    /// The known key that signed the plugin.
    pub fn publisher(&self, plugin: &Plugin, signature: Option<&str>) -> Option<Key> {
        let listed = self.all.iter().flat_map(|(_, policy)| policy.keys(plugin.name()));
        self.trust.publishers.iter().chain(listed).find(|key| key.signed(plugin.bytes(), signature)).cloned()
    }

    /// The most that the plugin may be granted, which it also gets if no setting says otherwise.
    pub fn ceiling(&self, plugin: &Plugin) -> Option<Capabilities> {
        self.all.iter().filter_map(|(_, policy)| policy.ceiling(plugin)).reduce(|a, b| grants::meet(&a, &b))
    }

    pub fn cap_grades(&self, plugin: &mut Plugin) {
        if let Some(grade) = self.all.iter().filter_map(|(_, policy)| policy.max_grade(plugin)).max() {
            plugin.cap_grades(grade);
        }
    }

    /// Gives the plugin its grants, options and ceiling on grades. Says so if a policy cut a grant.
    pub fn configure(&self, plugin: &mut Plugin, settings: &Options) -> Result<Option<String>, Error> {
        let (name, asks) = (plugin.name().to_owned(), plugin.manifest.capabilities.clone());
        let invalid = |cause| Error::Plugin { name: name.clone(), cause };
        let ceiling = self.ceiling(plugin);
        let setting = settings.grants.get(&name);
        let granted = match setting.filter(|_| !self.fix_grants(plugin)) {
            Some(Grant::Paths(paths)) => {
                Some(ceiling.as_ref().map_or_else(|| paths.clone(), |most| grants::meet(paths, most)))
            }
            Some(Grant::Requested) => ceiling.clone().or_else(|| Some(asks.clone())),
            None => ceiling.clone().or_else(|| (plugin.origin == Origin::BuiltIn).then(|| asks.clone())),
        };
        let granted = granted.unwrap_or_default();
        self.check_sight(plugin, &granted)?;
        plugin.grant(&granted, ceiling.as_ref()).map_err(invalid)?;
        let required = plugin.manifest.rules.iter().filter(|rule| self.forbid_suppressing(plugin, rule));
        let required = required.map(|rule| rule.id.clone()).collect();
        plugin.forbid_suppression(required);
        for (option, value) in self.options(plugin, settings)? {
            plugin.set_option(option, value.clone()).map_err(invalid)?;
        }
        self.cap_grades(plugin);
        let wanted = match setting {
            Some(Grant::Paths(paths)) => grants::meet(paths, &asks),
            Some(Grant::Requested) => asks,
            None => return Ok(None),
        };
        let cut = grants::beyond(&wanted, &granted);
        Ok((!cut.is_empty()).then(|| format!("Policy does not let `{name}` {}.", grants::describe(&cut))))
    }
}

/// Whether a built-in plugin leaves its name to any other. One for a library does, since a team's own rules for that
/// library have the same natural name, and it guards nothing.
pub(crate) fn gives_way(built_in: &Plugin) -> bool {
    !built_in.manifest.libraries.is_empty()
}
