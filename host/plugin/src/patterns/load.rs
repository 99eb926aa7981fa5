//! Turns a YAML stream into a manifest and compiled rules.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use ast_grep_config::GlobalRules;
use ast_grep_language::SupportLang;
use serde_json::Value;

use super::about::{About, Identity, language_name};
use super::bounds::{Bounds, FILE_BYTES, RULES};
use super::bundle::{self, Config, Part, Role};
use super::scope::{Grammars, Scope};
use super::structural::{self, TreeRule};
use super::text::TextRule;
use super::watch::Place;
use super::{Matcher, Pattern, Patterns, triggers, watch};
use crate::accept::clipped;
use crate::{Error, Fault, Manifest, Rule, limits, manifest};

/// One YAML document: a rule or a shared util.
struct Entry {
    /// Names it in errors.
    place: String,
    id: String,
    document: Value,
    /// `None` for a text rule.
    grammar: Option<SupportLang>,
}

#[derive(Default)]
struct Loader {
    /// What is being worked on, for an error to name even if ast-grep panics or never returns.
    place: Place,
    bounds: Bounds,
    grammars: Grammars,
    identity: Option<Identity>,
    trigger_bytes: usize,
}

impl Patterns {
    pub fn load(file_name: &str, bytes: &[u8]) -> Result<(Manifest, Self), Error> {
        let mut loader = Loader::default();
        let place = loader.place.clone();
        place.set(file_name);
        // One byte over the limit is enough to have the file refused.
        let (file_name, bytes) = (file_name.to_owned(), bytes[..bytes.len().min(FILE_BYTES + 1)].to_vec());
        let loaded = watch::run(limits::time(bytes.len()), move || loader.load(&file_name, &bytes));
        let loaded = loaded.unwrap_or_else(|fault| match fault {
            Fault::Time(_) | Fault::Memory(_) => Err(format!("while it was loaded, {fault}")),
            _ => Err(format!("ast-grep cannot compile it; {fault}")),
        });
        loaded.map_err(|cause| Error::Patterns(clipped(format!("{}: {cause}", place.get()))))
    }
}

impl Loader {
    fn load(&mut self, file_name: &str, bytes: &[u8]) -> Result<(Manifest, Patterns), String> {
        if bytes.len() > FILE_BYTES {
            return Err(format!("a plugin's rule files may come to {} MiB", FILE_BYTES >> 20));
        }
        let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let parts = bundle::split(file_name, text);
        if let Some(last) = parts.last().filter(|_| text.len() < bytes.len()) {
            self.place.set(last.file);
            return Err("it is not UTF-8; save it as that".into());
        }
        let (mut utils, mut entries) = (Vec::new(), Vec::new());
        for part in &parts {
            self.place.set(part.file);
            match part.role {
                Role::Config => {
                    let config: Config = bundle::documents(&part.text)?.pop().unwrap_or_default();
                    self.grammars = Grammars::new(&config.language_globs.unwrap_or_default())?;
                }
                Role::Utils => utils.extend(self.entries(part)?),
                Role::Rules => entries.extend(self.entries(part)?),
            }
            watch::look_at_limits();
            if utils.len() + entries.len() > RULES {
                return Err(format!("a plugin may have {RULES} rules"));
            }
        }

        self.place.set(file_name);
        let shared = structural::shared_utils(&utils.iter().map(|util| &util.document).collect::<Vec<_>>());
        let shared = shared.map_err(|(index, cause)| {
            self.place.set(&index.map_or(format!("{file_name}, shared utils"), |it| utils[it].place.clone()));
            cause
        })?;
        let (mut rules, mut patterns) = (Vec::new(), HashMap::new());
        for entry in &entries {
            self.place.set(&entry.place);
            if let Some(first) = entries.iter().find(|it| it.id == entry.id && patterns.contains_key(&it.id))
            {
                return Err(format!("its id is taken by {}", first.place));
            }
            let (rule, pattern) = self.compile(entry, &shared)?;
            patterns.insert(rule.id.clone(), Arc::new(pattern));
            watch::look_at_limits();
            rules.push(rule);
        }

        self.place.set(file_name);
        if rules.is_empty() {
            return Err("it holds no rules".into());
        }
        let Identity { name, version, description, guide } = self.identity.take().unwrap_or_default();
        let folder = parts.get(1).filter(|_| parts[0].text.is_empty()).and_then(|it| it.file.split_once('/'));
        let languages: BTreeSet<String> = entries.iter().map(|entry| language_name(entry.grammar)).collect();
        let manifest = Manifest {
            schema: manifest::SCHEMA,
            name: name.unwrap_or_else(|| plugin_name(folder.map_or(stem(file_name), |(folder, _)| folder))),
            version: version.unwrap_or_else(|| "0.0.0".into()),
            description,
            guide,
            languages: languages.into_iter().collect(),
            libraries: Default::default(),
            capabilities: Default::default(),
            options: Default::default(),
            rules,
        };
        manifest.check_own_name().map_err(|cause| format!("{cause}; set `metadata.recoat.plugin.name`"))?;
        let own_texts = parts.iter().map(|part| part.text.as_str()).chain([text]).map(str::trim);
        let own_texts = own_texts.filter(|text| !text.is_empty()).map(Into::into).collect();
        let grammars = std::mem::take(&mut self.grammars);
        Ok((manifest, Patterns { rules: patterns, grammars, own_texts, ..Patterns::default() }))
    }

    fn entries(&mut self, part: &Part) -> Result<Vec<Entry>, String> {
        let documents: Vec<Value> = bundle::documents(&part.text)?;
        let is_alone = documents.len() == 1;
        let entry = |(index, mut document): (usize, Value)| {
            self.place.set(&format!("{}, document {}", part.file, index + 1));
            let keys =
                document.as_object_mut().ok_or("it is not a mapping with `id`, `language` and `rule`")?;
            // The text of a key that takes only text may look like a number.
            for (key, value) in keys.iter_mut().filter(|(_, value)| value.is_number()) {
                if matches!(key.as_str(), "id" | "message" | "note") {
                    *value = value.to_string().into();
                }
            }
            let unnamed = stem(part.file).to_owned()
                + &if is_alone { String::new() } else { format!("-{}", index + 1) };
            let written =
                keys.entry("id").or_insert(unnamed.into()).as_str().ok_or("its `id` is not a string")?;
            let id = rule_id(written).ok_or("its `id` needs a letter or a digit")?;
            self.place.set(&format!("{}, rule `{written}`", part.file));
            let language = document["language"].as_str().ok_or("it has no `language`")?;
            let is_text = language.eq_ignore_ascii_case("text") && part.role == Role::Rules;
            let grammar = (!is_text).then(|| structural::grammar(language)).transpose()?;
            self.bounds.admit(&document)?;
            Ok(Entry { place: self.place.get(), id, document, grammar })
        };
        documents.into_iter().enumerate().map(entry).collect()
    }

    fn compile(&mut self, entry: &Entry, shared: &GlobalRules) -> Result<(Rule, Pattern), String> {
        let Entry { id, document, grammar, .. } = entry;
        let about = About::new(document)?;
        if about
            .own
            .plugin
            .as_ref()
            .is_some_and(|own| self.identity.get_or_insert_with(|| own.clone()) != own)
        {
            return Err(
                "its `metadata.recoat.plugin` differs from an earlier rule's; a file or folder is one \
                        plugin, so name it once or pass the files one by one"
                    .into(),
            );
        }
        let pattern = Pattern {
            matcher: match grammar {
                Some(_) => Matcher::Tree(Box::new(TreeRule::new(document, shared)?)),
                None => Matcher::Text(TextRule::new(document)?),
            },
            scope: Scope::new(about.files.as_deref(), about.ignores.as_deref().unwrap_or_default())?,
            advice: about.advice(),
            grade: about.grade(),
            required: about.own.required,
            group: about.own.group.clone(),
            example: about.example(*grammar),
        };
        let mut rule = about.rule(id.clone(), document, *grammar);
        // A text rule parses nothing, and its regex searches as fast as a trigger would.
        let triggers = grammar.map(|grammar| triggers::of(document, grammar)).unwrap_or_default();
        self.trigger_bytes += triggers.iter().map(String::len).sum::<usize>();
        if self.trigger_bytes <= manifest::TRIGGER_BYTES {
            rule.triggers = triggers;
        }
        Ok((rule, pattern))
    }
}

fn stem(file: &str) -> &str {
    Path::new(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or(file)
}

/// The id as written, unless it would not survive as a folder's name or in a list after `--select`.
fn rule_id(written: &str) -> Option<String> {
    let id = written.replace(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.'), "-");
    id.contains(char::is_alphanumeric).then(|| id.trim_matches(['-', '.']).to_owned())
}

fn plugin_name(written: &str) -> String {
    let mut words: Vec<&str> = written.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    words.retain(|word| !word.is_empty());
    if words == ["all"] || words.first().is_none_or(|word| word.starts_with(|c: char| c.is_ascii_digit())) {
        words.insert(0, "rules");
    }
    words.join("-").to_ascii_lowercase()
}
