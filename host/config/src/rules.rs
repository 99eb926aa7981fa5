//! Loads the plugins and works out which of their rules run.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use recoat_model::{DERIVED, HOST_RULES, InForce, PluginError, PluginInForce, UNPARSED, UNREADABLE};
use recoat_packages::ShippedTable;
use recoat_plugin::{Origin, Plugin, Rule, nearest};
use recoat_project::find_root;
use recoat_syntax::Language;

use crate::disk::signature_beside;
use crate::error::Error;
use crate::home::Home;
use crate::pin::Pin;
use crate::plugin_files::{self, PluginFile};
use crate::policy::{Policies, gives_way};
use crate::scope::{Candidate, Scope};
use crate::settings::options::Options;
use crate::settings::shared::SharedSettings;
use crate::shipped;

pub struct Rules {
    pub plugins: Vec<Loaded>,
    /// The files that could not be loaded. The other plugins run, and the command then fails.
    pub failed: Vec<PluginError>,
    pub(crate) policies: Policies,
    pub(crate) pins: Vec<Pin>,
    /// What the reports should say about how the plugins were set up.
    pub notes: Vec<String>,
}

pub struct Loaded {
    pub plugin: Plugin,
    /// For each rule of the manifest.
    pub selected: Vec<Selection>,
    /// For each rule, whether `select` or a policy names it, its plugin or `all`.
    pub named: Vec<bool>,
    /// Whether the user selected it or one of its rules by name.
    pub asked_for: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    Off,
    On,
    /// An upgrade that nobody selected, which only `audit` runs.
    Offered,
    /// The same, but a policy requires it, so `migrate` reports it too.
    Watched,
}

impl Rules {
    /// Loads plugins to describe them. It applies no policy, so they must not be run.
    pub fn load(built_in: &[&'static [u8]], settings: &Options) -> Result<Self, Error> {
        Self::assemble(built_in, settings, &[], Vec::new(), Policies::default())
    }

    /// Loads plugins for their own tests, under the policies of the current project and of theirs.
    pub(crate) fn for_fixtures(built_in: &[&'static [u8]], settings: &Options) -> Result<Self, Error> {
        let home = Home::find()?;
        let mut scopes = vec![Scope::of_user(&home)?];
        for path in settings.plugins.iter().map(PathBuf::as_path).chain([Path::new(".")]) {
            scopes.extend(find_root(path).ok().map(|root| Scope::of_project(&root, &home)).transpose()?);
        }
        Self::assemble(built_in, settings, &[], Vec::new(), Policies::load(&scopes)?.for_fixtures())
    }

    pub(crate) fn built_in(components: &[&'static [u8]]) -> Result<Vec<Plugin>, Error> {
        components.iter().map(|bytes| Ok(Plugin::load(Cow::Borrowed(bytes), Origin::BuiltIn)?)).collect()
    }

    /// Loads what the settings name and the scopes pin. A refusal by a pin or a policy ends the command.
    pub(crate) fn assemble(
        built_in: &[&'static [u8]],
        settings: &Options,
        scopes: &[Scope],
        shipped: Vec<ShippedTable>,
        policies: Policies,
    ) -> Result<Self, Error> {
        let (mut candidates, mut failed) = (Vec::new(), Vec::new());
        for scope in scopes {
            for (name, pin) in &scope.settings.shared.pins {
                candidates.push(scope.load(name, pin)?);
            }
        }
        let named: [(_, fn(_) -> _); 2] =
            [(&settings.project_plugins, Origin::Project), (&settings.plugins, Origin::User)];
        for (paths, origin) in named {
            for PluginFile { path, name, bytes } in plugin_files::read(paths)? {
                let origin = origin(path.clone());
                let is_projects = matches!(origin, Origin::Project(_));
                for project in scopes.iter().flat_map(|scope| &scope.project).filter(|_| is_projects) {
                    project.relative(&path)?;
                }
                match Plugin::read(&name, bytes, origin) {
                    Ok(plugin) => candidates.push(Candidate {
                        signature: signature_beside(&path, is_projects),
                        path,
                        plugin,
                    }),
                    Err(cause) => failed.push(PluginError {
                        plugin: path.display().to_string(),
                        path: None,
                        reason: format!("it cannot be loaded: {cause}"),
                    }),
                }
            }
        }

        let (mut plugins, mut vouched) = (Self::built_in(built_in)?, Vec::new());
        for Candidate { plugin, signature, .. } in &candidates {
            policies.admit(plugin, signature.as_deref(), &plugins)?;
            vouched
                .extend(policies.vouch_for(plugin, signature.as_deref()).then(|| plugin.digest().to_owned()));
        }
        candidates.retain(|candidate| !policies.would_demote(&candidate.plugin, &plugins));
        candidates.sort_by_key(|candidate| matches!(candidate.plugin.origin, Origin::User(_)));
        for Candidate { path, plugin, .. } in candidates {
            add(&mut plugins, &path, plugin)?;
        }
        let mut notes = Vec::new();
        for table in shipped {
            match shipped::admit(&table, settings, &policies, &plugins) {
                Ok(Some(plugin)) => {
                    let is_vouched = policies.vouch_for(&plugin, table.signature.as_deref());
                    vouched.extend(is_vouched.then(|| plugin.digest().to_owned()));
                    plugins.push(plugin);
                }
                Ok(None) => {}
                Err(why) => notes.push(format!("The table that {} ships is not used: {why}.", table.library)),
            }
        }
        for plugin in &mut plugins {
            match &plugin.origin {
                Origin::BuiltIn => policies.admit(plugin, None, &[])?,
                // Only now, so that it cannot take another plugin's place.
                Origin::Project(path) if vouched.iter().any(|trusted| trusted == plugin.digest()) => {
                    plugin.origin = Origin::User(path.clone());
                }
                _ => {}
            }
            notes.extend(policies.configure(plugin, settings)?);
        }
        let loaded = |plugin: Plugin| Loaded {
            selected: vec![Selection::Off; plugin.manifest.rules.len()],
            named: Vec::new(),
            asked_for: false,
            plugin,
        };
        let pins = scopes.iter().flat_map(|scope| scope.settings.shared.pins.values().cloned()).collect();
        let mut rules =
            Self { plugins: plugins.into_iter().map(loaded).collect(), failed, policies, pins, notes };
        rules.select(settings)?;
        Ok(rules)
    }

    pub fn select(&mut self, settings: &Options) -> Result<(), Error> {
        let ids: Vec<String> = self.all().map(|(id, ..)| id).collect();
        let known = || ids.iter().map(String::as_str).chain(self.plugins().map(Plugin::name));
        self.check_known(
            settings
                .select
                .iter()
                .chain(settings.ignore.iter().filter(|word| !HOST_RULES.contains(&word.as_str()))),
        )?;
        self.policies.check_loaded(known())?;
        for Loaded { plugin, selected, named, asked_for } in &mut self.plugins {
            named.clear();
            *asked_for = settings.select.iter().any(|word| word.split('/').next() == Some(plugin.name()));
            for (rule, selected) in plugin.manifest.rules.iter().zip(selected) {
                let id = format!("{}/{}", plugin.name(), rule.id);
                let has = |list: &[String], word: &str| list.iter().any(|entry| entry == word);
                let by_plugin = (rule.default && settings.select.is_empty())
                    || ((rule.default || rule.on_request) && has(&settings.select, plugin.name()));
                let ignored =
                    [id.as_str(), plugin.name(), "all"].iter().any(|word| has(&settings.ignore, word));
                let is_chosen = by_plugin || has(&settings.select, &id) || has(&settings.select, "all");
                let is_on = is_chosen && !ignored;
                let is_required = self.policies.require(plugin, rule);
                named.push(is_required || (is_chosen && !settings.select.is_empty()));
                *selected = match (is_on, is_required) {
                    (false, false) => Selection::Off,
                    _ if !rule.upgrade || (is_on && !settings.select.is_empty()) => Selection::On,
                    (_, true) => Selection::Watched,
                    (_, false) => Selection::Offered,
                };
            }
        }
        Ok(())
    }

    /// Refuses a word that names no rule or plugin. If a plugin failed to load, that is the error to report.
    pub(crate) fn check_known<'a>(&self, words: impl Iterator<Item = &'a String>) -> Result<(), Error> {
        let is_known = |word: &str| {
            ["all", DERIVED].contains(&word)
                || self.find(word).is_some()
                || self.plugins().any(|plugin| plugin.name() == word)
        };
        let Some(word) = words.filter(|_| self.failed.is_empty()).find(|word| !is_known(word)) else {
            return Ok(());
        };
        let ids: Vec<String> = self.all().map(|(id, ..)| id).collect();
        let known = ids.iter().map(String::as_str).chain(self.plugins().map(Plugin::name)).chain(["all"]);
        Err(Error::UnknownRule { word: word.clone(), hint: nearest(word, known) })
    }

    pub fn selected_ids(&self) -> Vec<String> {
        let selected = self
            .all()
            .zip(self.plugins.iter().flat_map(|loaded| &loaded.selected))
            .filter(|(_, selection)| **selection != Selection::Off);
        selected.map(|((id, ..), _)| id).collect()
    }

    pub fn may_suppress(&self, id: &str) -> bool {
        !self.policies.require_any()
            || self.find(id).is_none_or(|(plugin, rule)| !self.policies.forbid_suppressing(plugin, rule))
    }

    /// Refuses settings for a plugin that is not loaded, which are most likely misspelled.
    pub(crate) fn check_names(&self, settings: &SharedSettings) -> Result<(), Error> {
        let known = || self.plugins().map(Plugin::name);
        let mut named =
            settings.grants.keys().chain(settings.options.keys()).filter(|_| self.failed.is_empty());
        named.find(|name| known().all(|id| id != *name)).map_or(Ok(()), |name| {
            Err(Error::SettingsForNoPlugin { name: name.clone(), hint: nearest(name, known()) })
        })
    }

    pub fn plugins(&self) -> impl Iterator<Item = &Plugin> + Clone {
        self.plugins.iter().map(|loaded| &loaded.plugin)
    }

    pub fn in_force(&self) -> InForce {
        let describe = |plugin: &Plugin| PluginInForce {
            name: plugin.name().into(),
            version: plugin.manifest.version.clone(),
            sha256: plugin.digest().into(),
            origin: match plugin.origin {
                Origin::BuiltIn => "built-in",
                Origin::User(_) => "user",
                Origin::Project(_) => "project",
            }
            .into(),
        };
        InForce {
            version: env!("CARGO_PKG_VERSION").into(),
            commit: None,
            plugins: self.plugins().map(describe).collect(),
            policies: self.policies.in_force(),
        }
    }

    /// Every rule with its full id, selected or not.
    pub fn all(&self) -> impl Iterator<Item = (String, &Plugin, &Rule)> {
        self.plugins().flat_map(|plugin| {
            plugin
                .manifest
                .rules
                .iter()
                .map(move |rule| (format!("{}/{}", plugin.name(), rule.id), plugin, rule))
        })
    }

    pub fn find(&self, id: &str) -> Option<(&Plugin, &Rule)> {
        let (name, id) = id.split_once('/')?;
        let plugin = self.plugins().find(|plugin| plugin.name() == name)?;
        Some((plugin, plugin.manifest.rules.iter().find(|rule| rule.id == id)?))
    }

    /// Whether a rule finds what a version of Python or of a library has changed. So do those of the host that are
    /// about code at all.
    pub fn is_about_versions(&self, id: &str) -> bool {
        match self.find(id) {
            Some((_, rule)) => rule.upgrade || rule.tags.iter().any(|tag| tag == "deprecation"),
            None => ![UNREADABLE, UNPARSED].contains(&id),
        }
    }

    /// Whether the user, or a policy, has asked for this rule in so many words.
    pub fn is_named(&self, rule: &Rule) -> bool {
        let mut all =
            self.plugins.iter().flat_map(|loaded| loaded.plugin.manifest.rules.iter().zip(&loaded.named));
        all.any(|(other, is_named)| *is_named && std::ptr::eq(other, rule))
    }

    /// Fails if a plugin could not be loaded, for the commands that have no report in which to say so.
    pub fn check_all_loaded(&self) -> Result<(), Error> {
        self.failed.first().map_or(Ok(()), |failure| Err(Error::PluginFailed(failure.clone())))
    }

    /// Like [`Rules::may_suppress`], but a file that a required rule could not check cannot be waved through.
    pub fn may_suppress_in(&self, id: &str, path: &str) -> bool {
        if ![UNREADABLE, UNPARSED].contains(&id) {
            return self.may_suppress(id);
        }
        !self.all().any(|(_, plugin, rule)| {
            self.policies.forbid_suppressing(plugin, rule)
                && (plugin.covers(rule, path, Language::of(path)) || Language::may_be_script(path))
        })
    }

    /// Whether every rule that a port would normally use is selected.
    pub fn port_is_whole(&self) -> bool {
        !self.having(Selection::Off).any(|(_, rule)| rule.default && is_porting(rule))
    }

    pub fn having(&self, selection: Selection) -> impl Iterator<Item = (&Plugin, &Rule)> {
        self.plugins.iter().flat_map(move |Loaded { plugin, selected, .. }| {
            let rules = plugin.manifest.rules.iter().zip(selected);
            rules.filter(move |(_, chosen)| **chosen == selection).map(move |(rule, _)| (plugin, rule))
        })
    }

    pub fn is(&self, rule: &Rule, selection: Selection) -> bool {
        self.having(selection).any(|(_, other)| std::ptr::eq(other, rule))
    }

    /// Whether the rules that `migrate` runs read the language.
    pub(crate) fn read(&self, language: Language) -> bool {
        self.having(Selection::On).any(|(plugin, _)| plugin.reads(language))
    }
}

/// Whether the rule is about files that are read as Python 2.
pub fn is_porting(rule: &Rule) -> bool {
    rule.dialects.iter().any(|dialect| dialect == "python2")
}

/// The user's plugin may take the place of a built-in one or a project's. A project's takes only that of a library's.
fn add(plugins: &mut Vec<Plugin>, path: &Path, plugin: Plugin) -> Result<(), Error> {
    let Some(other) = plugins.iter_mut().find(|other| other.name() == plugin.name()) else {
        plugins.push(plugin);
        return Ok(());
    };
    match (&other.origin, &plugin.origin) {
        (Origin::BuiltIn | Origin::Project(_), Origin::User(_)) => *other = plugin,
        _ if other.digest() == plugin.digest() => {}
        (Origin::BuiltIn, _) if gives_way(other) => *other = plugin,
        _ => {
            return Err(Error::SecondPlugin { path: path.into(), name: plugin.name().into() });
        }
    }
    Ok(())
}
