//! Reads a plugin's description of itself, without compiling or running anything.

use std::collections::{BTreeMap, HashSet};

use recoat_model::Severity;
use recoat_project::Globs;
use recoat_syntax::Language;
use serde::{Deserialize, Serialize};
use wasmparser::{Encoding, Parser, Payload};

use crate::{Capabilities, Error, nearest};

const SECTION: &str = "recoat-manifest";
pub(crate) const SCHEMA: u32 = 1;
pub(crate) const TRIGGER_BYTES: usize = 64 << 10;
pub(crate) const WASM_MAGIC: &[u8] = b"\0asm";
const WIT_VERSION: &str = "1.0.0";

/// Keys that this version does not know are ignored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub schema: u32,
    pub name: String,
    pub version: String,
    #[serde(default)]
    pub description: String,
    /// A migration guide, in Markdown.
    #[serde(default)]
    pub guide: String,
    pub languages: Vec<String>,
    /// The packages that it is about, each with the module that code imports. It is idle where none is used.
    #[serde(default)]
    pub libraries: BTreeMap<String, String>,
    #[serde(default)]
    pub capabilities: Capabilities,
    #[serde(default)]
    pub options: BTreeMap<String, PluginOption>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PluginOption {
    pub default: serde_json::Value,
    #[serde(default)]
    pub description: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Rule {
    pub id: String,
    pub docs: String,
    pub risk: String,
    pub severity: Severity,
    #[serde(default = "yes")]
    pub default: bool,
    /// Though it is off by default, selecting its plugin turns it on.
    pub on_request: bool,
    pub languages: Vec<String>,
    pub files: Vec<String>,
    /// `files`, compiled.
    #[serde(skip)]
    pub(crate) globs: Globs,
    pub kinds: Vec<String>,
    pub triggers: Vec<String>,
    pub words: Vec<String>,
    pub local: bool,
    pub anchored: bool,
    pub broken_files: bool,
    pub dialects: Vec<String>,
    pub tags: Vec<String>,
    /// Its codes in ruff, flake8 and Bandit, whose comments then suppress it.
    pub known_as: Vec<String>,
    pub once: bool,
    pub on_failure: bool,
    pub upgrade: bool,
    pub survey: bool,
    pub finish: bool,
}

fn yes() -> bool {
    true
}

impl Rule {
    /// The first paragraph of its docs, on one line.
    pub fn summary(&self) -> String {
        self.docs.trim().split("\n\n").next().unwrap_or_default().replace('\n', " ")
    }

    /// Whether its own `languages` and `files` allow a file.
    pub(crate) fn admits(&self, path: &str, language: Language) -> bool {
        (self.languages.is_empty() || self.languages.iter().any(|name| name == language.name()))
            && (self.files.is_empty() || self.globs.matches(path))
    }

    /// Each of its triggers, and whether that counts only as a whole word.
    pub fn all_triggers(&self) -> impl Iterator<Item = (&str, bool)> {
        let words = self.words.iter().map(|word| (word.as_str(), true));
        self.triggers.iter().map(|text| (text.as_str(), false)).chain(words)
    }

    pub fn has_triggers(&self) -> bool {
        self.all_triggers().next().is_some()
    }

    pub fn is_guard(&self) -> bool {
        self.tags.iter().any(|tag| tag == "guard")
    }
}

impl Manifest {
    pub fn read(component: &[u8]) -> Result<Self, Error> {
        Self::from_json(serde_json::from_slice(section(component)?).map_err(invalid)?)
    }

    pub(crate) fn from_json(value: serde_json::Value) -> Result<Self, Error> {
        if let Some(schema) = value["schema"].as_u64().filter(|schema| *schema > u64::from(SCHEMA)) {
            return Err(Error::Newer(format!("manifest schema {schema}")));
        }
        let mut manifest: Self = serde_json::from_value(value).map_err(invalid)?;
        manifest.validate().map_err(Error::Manifest)?;
        for rule in &mut manifest.rules {
            let invalid = |error| Error::Manifest(format!("in the `files` of `{}`, {error}", rule.id));
            rule.globs = Globs::new(&rule.files).map_err(invalid)?;
        }
        Ok(manifest)
    }

    pub(crate) fn check_own_name(&self) -> Result<(), String> {
        check_name(&self.name)?;
        if self.name == "all" {
            return Err("`all` cannot name a plugin, because it selects every rule".into());
        }
        Ok(())
    }

    fn validate(&self) -> Result<(), String> {
        self.check_own_name()?;
        let language = |name: &String| {
            let known = Language::ALL.map(Language::name);
            Some(Language::named(name))
                .filter(|named| !named.is_empty())
                .ok_or_else(|| format!("Recoat has no language `{name}`{}", nearest(name, known)))
        };
        let languages = self.languages.iter().map(language).collect::<Result<Vec<_>, _>>()?.concat();
        let kinds = languages.iter().flat_map(|language| &language.vocabulary().kinds).map(|kind| kind.0);
        let dialects = languages.iter().flat_map(|language| language.dialects());
        if let Some((package, _)) = self.libraries.iter().find(|(_, module)| module.is_empty()) {
            return Err(format!("its `libraries` give no module for {package:?}"));
        }
        let triggers = self.rules.iter().flat_map(Rule::all_triggers).map(|(text, _)| text);
        if triggers.chain(self.libraries.values().map(String::as_str)).map(str::len).sum::<usize>()
            > TRIGGER_BYTES
        {
            return Err(format!("its triggers come to more than {TRIGGER_BYTES} bytes"));
        }
        let mut ids = HashSet::new();
        for rule in &self.rules {
            check_name(&rule.id)?;
            if !ids.insert(&rule.id) {
                return Err(format!("there are two rules named `{}`", rule.id));
            }
            if let Some(name) = rule.languages.iter().find(|name| !self.languages.contains(name)) {
                return Err(format!(
                    "`{}` names the language `{name}`, which the plugin does not list",
                    rule.id
                ));
            }
            if let Some(kind) = rule.kinds.iter().find(|kind| kinds.clone().all(|known| known != *kind)) {
                let hint = nearest(kind, kinds);
                return Err(format!(
                    "`{}` relies on the node kind `{kind}`, which the grammar lacks{hint}",
                    rule.id
                ));
            }
            if let Some(name) = rule.dialects.iter().find(|name| dialects.clone().all(|known| known != *name))
            {
                return Err(format!(
                    "`{}` names the unknown dialect `{name}`{}",
                    rule.id,
                    nearest(name, dialects)
                ));
            }
        }
        Ok(())
    }
}

fn invalid(error: serde_json::Error) -> Error {
    Error::Manifest(error.to_string())
}

fn check_name(name: &str) -> Result<(), String> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    if is_plain {
        Ok(())
    } else {
        Err(format!("the name {name:?} must be lower-case letters, digits and hyphens"))
    }
}

/// The manifest may sit in the component or in any module inside it.
fn section(component: &[u8]) -> Result<&[u8], Error> {
    if !component.starts_with(WASM_MAGIC) {
        return Err(Error::NotWasm);
    }
    let damaged = |error: wasmparser::BinaryReaderError| Error::Damaged(error.message().to_owned());
    let mut found = Vec::new();
    for (index, payload) in Parser::new(0).parse_all(component).enumerate() {
        match payload.map_err(damaged)? {
            Payload::Version { encoding: Encoding::Module, .. } if index == 0 => {
                return Err(Error::CoreModule);
            }
            Payload::CustomSection(section) if section.name() == SECTION => found.push(section.data()),
            Payload::ComponentImportSection(imports) => {
                for import in imports {
                    let name = import.map_err(damaged)?.name.name;
                    let version = name.strip_prefix("recoat:plugin/").and_then(|rest| rest.split_once('@'));
                    if let Some((_, version)) = version.filter(|(_, version)| *version != WIT_VERSION) {
                        return Err(Error::Newer(format!("recoat:plugin@{version}")));
                    }
                }
            }
            _ => {}
        }
    }
    match found[..] {
        [] => Err(Error::NoManifest),
        [only] => Ok(only),
        _ => Err(Error::Manifest("there are several".into())),
    }
}
