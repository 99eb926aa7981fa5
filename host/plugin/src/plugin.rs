//! A loaded plugin, and its three calls.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use recoat_model::{Finding, Grade};
use recoat_syntax::Language;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::component::Component;
use crate::grants::{Access, Grants};
use crate::manifest::WASM_MAGIC;
use crate::patterns::{Patterns, is_yaml};
use crate::{
    Capabilities, Error, Facts, Fault, Manifest, PluginOption, Rule, Runtime, Snapshot, Source, nearest,
    table,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    BuiltIn,
    /// Named by a flag or the user's own settings.
    User(PathBuf),
    /// Named by the project, which is not trusted.
    Project(PathBuf),
}

pub struct Plugin {
    pub manifest: Manifest,
    pub origin: Origin,
    bytes: Cow<'static, [u8]>,
    digest: OnceLock<String>,
    pub(crate) grants: Arc<Grants>,
    pub(crate) options: BTreeMap<String, Value>,
    ceiling: Grade,
    body: Body,
}

enum Body {
    Component(Component),
    Patterns(Patterns),
}

/// What one call is told.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub runtime: &'a Runtime,
    pub rules: &'a [&'a Rule],
    /// For some of the anchored rules, the ids of the only nodes that they need to check.
    pub visits: &'a [(&'a Rule, Vec<u32>)],
    pub target: &'a str,
    /// The major and minor version of the oldest Python that the project declares for the file.
    pub oldest_python: Option<(u32, u32)>,
    pub snapshot: &'a Arc<dyn Snapshot>,
    pub facts: &'a Arc<Facts>,
    /// Whether fixes need their changes. They are checked either way, but placing imports takes time.
    pub with_changes: bool,
    /// Whether the user selected the plugin or one of its rules by name.
    pub asked_for: bool,
}

pub struct Reply<T> {
    pub result: Result<T, Fault>,
    pub log: Vec<String>,
}

impl<T> Reply<T> {
    pub fn unlogged(result: Result<T, Fault>) -> Self {
        Self { result, log: Vec::new() }
    }
}

impl Plugin {
    /// Loads a component.
    pub fn load(bytes: Cow<'static, [u8]>, origin: Origin) -> Result<Self, Error> {
        Self::new(Manifest::read(&bytes)?, Body::Component(Component::default()), bytes, origin)
    }

    /// Loads a component, a table named .toml, or the rules of a file named .yml or .yaml. Unless those name
    /// their plugin, it is named after the file.
    pub fn read(file_name: &str, bytes: Vec<u8>, origin: Origin) -> Result<Self, Error> {
        let is_text = !bytes.starts_with(WASM_MAGIC);
        let (manifest, body) = if is_text && is_yaml(file_name) {
            let (manifest, patterns) = Patterns::load(file_name, &bytes)?;
            (manifest, Body::Patterns(patterns))
        } else if is_text && file_name.ends_with(".toml") {
            let (manifest, table) = table::load(file_name, &bytes)?;
            (manifest, Body::Component(Component::for_table(table)))
        } else {
            return Self::load(bytes.into(), origin);
        };
        Self::new(manifest, body, bytes.into(), origin)
    }

    /// A built-in plugin is granted what it asks for, and any other nothing.
    fn new(manifest: Manifest, body: Body, bytes: Cow<'static, [u8]>, origin: Origin) -> Result<Self, Error> {
        let granted =
            if origin == Origin::BuiltIn { &manifest.capabilities } else { &Capabilities::default() };
        let grants = Arc::new(Grants::new(&manifest.name, &manifest.capabilities, granted, None)?);
        let options =
            manifest.options.iter().map(|(name, option)| (name.clone(), option.default.clone())).collect();
        let digest = OnceLock::new();
        Ok(Self { manifest, origin, bytes, digest, grants, options, ceiling: Grade::Safe, body })
    }

    /// Whether it is made of YAML rules, and so is not a component.
    pub fn is_patterns(&self) -> bool {
        matches!(self.body, Body::Patterns(_))
    }

    /// If it is a table, the package whose version decides.
    pub fn table_package(&self) -> Option<&str> {
        match &self.body {
            Body::Component(component) => Some(&component.table.as_ref()?.package),
            Body::Patterns(_) => None,
        }
    }

    /// The packages whose changes it follows.
    pub fn packages(&self) -> impl Iterator<Item = &str> {
        self.table_package().into_iter().chain(self.manifest.libraries.keys().map(String::as_str))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// The SHA-256 of its bytes, in hex.
    pub fn digest(&self) -> &str {
        self.digest.get_or_init(|| format!("{:x}", Sha256::digest(&self.bytes)))
    }

    pub fn reads(&self, language: Language) -> bool {
        self.manifest.languages.iter().any(|name| name == language.name())
    }

    /// Whether one of its rules applies to a file.
    pub fn covers(&self, rule: &Rule, path: &str, language: Language) -> bool {
        match &self.body {
            Body::Component(_) => self.reads(language) && rule.admits(path, language),
            Body::Patterns(patterns) => patterns.covers(rule, path, language),
        }
    }

    /// Markdown whose code blocks are the rule's example. Only a YAML rule or a table's row may lack it.
    pub fn example<'a>(&'a self, rule: &'a Rule) -> Option<&'a str> {
        match &self.body {
            Body::Component(component) if component.table.is_some() && !rule.docs.contains("```") => None,
            Body::Component(_) => Some(&rule.docs),
            Body::Patterns(patterns) => patterns.example(rule),
        }
    }

    pub fn granted(&self) -> &Capabilities {
        &self.grants.written
    }

    /// A test of whether it may read a path.
    pub fn read_grant(&self) -> impl Fn(&str) -> bool + Send + Sync + use<> {
        let grants = Arc::clone(&self.grants);
        move |path| grants.allow(Access::Read, path)
    }

    /// `ceiling` is the most that policy lets it be granted, and only words a refusal.
    pub fn grant(&mut self, granted: &Capabilities, ceiling: Option<&Capabilities>) -> Result<(), Error> {
        self.grants = Arc::new(Grants::new(self.name(), &self.manifest.capabilities, granted, ceiling)?);
        Ok(())
    }

    /// Makes these rules report what an `ast-grep-ignore` comment would silence.
    pub fn forbid_suppression(&mut self, rules: HashSet<String>) {
        if let Body::Patterns(patterns) = &mut self.body {
            patterns.unsuppressed = rules;
        }
    }

    pub fn set_option(&mut self, name: &str, value: Value) -> Result<(), Error> {
        let Some(PluginOption { default, .. }) = self.manifest.options.get(name) else {
            let hint = nearest(name, self.options.keys().map(String::as_str));
            return Err(Error::Setting(format!("it has no option `{name}`{hint}")));
        };
        if !default.is_null() && std::mem::discriminant(default) != std::mem::discriminant(&value) {
            return Err(Error::Setting(format!(
                "its option `{name}` takes a value like {default}, not {value}"
            )));
        }
        self.options.insert(name.to_owned(), value);
        Ok(())
    }

    /// All that decides its answers, beside what a call is told.
    pub fn identity(&self) -> String {
        let unsuppressed = match &self.body {
            Body::Patterns(patterns) => patterns.unsuppressed.iter().collect(),
            Body::Component(_) => BTreeSet::new(),
        };
        // A result is kept only for one build of Recoat, which settles what is built in.
        let digest = (self.origin != Origin::BuiltIn).then(|| self.digest());
        format!("{:?}", (self.name(), digest, self.granted(), &self.options, self.ceiling, unsuppressed))
    }

    /// Makes each of its fixes need at least the evidence of this grade. A required fix needs none,
    /// so below `safe` none is required.
    pub fn cap_grades(&mut self, ceiling: Grade) {
        self.ceiling = self.ceiling.max(ceiling);
    }

    pub fn survey(&self, call: &Call, source: &Arc<Source>) -> Reply<Vec<(String, String)>> {
        match &self.body {
            Body::Component(component) => component.survey(self, call, source),
            Body::Patterns(_) => Reply::unlogged(Ok(Vec::new())),
        }
    }

    pub fn check(&self, call: &Call, source: &Arc<Source>) -> Reply<Vec<Finding>> {
        self.capped(match &self.body {
            Body::Component(component) => component.check(self, call, source),
            Body::Patterns(patterns) => Reply::unlogged(patterns.check(self.name(), call, source)),
        })
    }

    pub fn finish(&self, call: &Call) -> Reply<Vec<Finding>> {
        self.capped(match &self.body {
            Body::Component(component) => component.finish(self, call),
            Body::Patterns(_) => Reply::unlogged(Ok(Vec::new())),
        })
    }

    fn capped(&self, mut reply: Reply<Vec<Finding>>) -> Reply<Vec<Finding>> {
        for fix in reply.result.iter_mut().flatten().flat_map(|finding| &mut finding.fixes) {
            fix.grade = fix.grade.max(self.ceiling);
            fix.required &= self.ceiling == Grade::Safe;
        }
        reply
    }
}
