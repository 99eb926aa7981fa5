//! Where packages come from, read from the settings of pip, uv, Poetry and Pipenv, and written for pip and uv.

use std::path::Path;

use recoat_environment::login_in;
use toml::{Table, Value};
use url::Url;

use crate::files::{items, string};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Indexes {
    /// It takes the place of the public index.
    pub default: Option<Index>,
    pub extra: Vec<Index>,
    /// Addresses and folders. A relative folder starts at the project's root.
    pub find_links: Vec<String>,
    pub no_index: bool,
    pub trusted_hosts: Vec<String>,
    /// uv's word for how it chooses among several indexes.
    pub strategy: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Index {
    pub name: Option<String>,
    pub url: String,
}

/// pip takes the best version that any index has. uv, left alone, takes the first index that has the package.
const AS_PIP_CHOOSES: &str = "unsafe-best-match";

impl Index {
    fn at(url: &str) -> Self {
        Self { name: None, url: url.into() }
    }

    fn of_table(table: &Value) -> Option<Self> {
        Some(Self { name: string(table, "name").map(Into::into), url: string(table, "url")?.into() })
    }

    /// uv's variables take `NAME=URL` too.
    pub fn of_word(word: &str) -> Self {
        match word.split_once('=') {
            Some((name, url)) if !name.contains([':', '/']) => {
                Self { name: Some(name.into()), url: url.into() }
            }
            _ => Self::at(word),
        }
    }

    pub fn host(&self) -> Option<String> {
        Url::parse(&self.url).ok()?.host_str().map(Into::into)
    }
}

impl Indexes {
    /// Takes one of pip's options, named with no dashes before it. Any other is passed over.
    pub fn set_pip_option(&mut self, option: &str, value: &str) {
        let words = value.split_whitespace();
        match option {
            "i" | "index-url" => self.default = words.map(Index::at).next(),
            "extra-index-url" => words.for_each(|url| self.add_as_pip(Index::at(url))),
            "f" | "find-links" => self.find_links.extend(words.map(Into::into)),
            "trusted-host" => self.trusted_hosts.extend(words.map(Into::into)),
            "no-index" => self.no_index = is_true(value),
            _ => {}
        }
    }

    fn add_as_pip(&mut self, index: Index) {
        self.extra.push(index);
        self.strategy = Some(AS_PIP_CHOOSES.into());
    }

    /// From a uv.toml, or from `tool.uv`.
    pub fn of_uv(settings: &Value) -> Self {
        let strings = |key| items(settings.get(key)).iter().filter_map(Value::as_str);
        let mut indexes = Self {
            default: string(settings, "index-url").map(Index::at),
            extra: strings("extra-index-url").map(Index::at).collect(),
            find_links: strings("find-links").map(Into::into).collect(),
            no_index: settings.get("no-index").and_then(Value::as_bool) == Some(true),
            trusted_hosts: strings("allow-insecure-host").map(Into::into).collect(),
            strategy: string(settings, "index-strategy").map(Into::into),
        };
        for table in items(settings.get("index")) {
            let Some(index) = Index::of_table(table) else { continue };
            let is = |key| table.get(key).and_then(Value::as_bool) == Some(true);
            if string(table, "format") == Some("flat") {
                indexes.find_links.push(index.url);
            } else if is("explicit") {
                // It serves a few packages, and must not hide the others' newer releases.
                indexes.add_as_pip(index);
            } else if is("default") {
                indexes.default = Some(index);
            } else {
                indexes.extra.push(index);
            }
        }
        settings.get("pip").map(Self::of_uv).unwrap_or_default().over(indexes)
    }

    /// From the sources of Poetry or of a Pipfile. One named `pypi` stands for whatever the user has in its place.
    pub fn of_sources(sources: &[Value], uses_public: bool) -> Self {
        let is_public =
            |source: &Value| string(source, "name").is_some_and(|name| name.eq_ignore_ascii_case("pypi"));
        let uses_public = uses_public || sources.iter().any(is_public);
        let mut indexes = Self::default();
        for source in sources.iter().filter(|source| !is_public(source)) {
            let Some(index) = Index::of_table(source) else { continue };
            let is_primary =
                string(source, "priority").is_none_or(|word| word == "primary" || word == "default");
            if is_primary && !uses_public && indexes.default.is_none() {
                indexes.default = Some(index);
            } else {
                indexes.add_as_pip(index);
            }
        }
        indexes
    }

    /// These settings, with `other` for what they leave open.
    pub fn over(self, other: Self) -> Self {
        fn both<T: PartialEq>(mut first: Vec<T>, mut second: Vec<T>) -> Vec<T> {
            second.retain(|item| !first.contains(item));
            first.append(&mut second);
            first
        }
        Self {
            default: self.default.or(other.default),
            extra: both(self.extra, other.extra),
            find_links: both(self.find_links, other.find_links),
            no_index: self.no_index || other.no_index,
            trusted_hosts: both(self.trusted_hosts, other.trusted_hosts),
            strategy: self.strategy.or(other.strategy),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Index> {
        self.default.iter().chain(&self.extra)
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Index> {
        self.default.iter_mut().chain(&mut self.extra)
    }

    pub fn addresses(&self) -> impl Iterator<Item = &String> {
        self.all().map(|index| &index.url).chain(&self.find_links)
    }

    /// Changes each address that `change` has another for.
    pub fn mapped(mut self, change: impl Fn(&str) -> Option<String>) -> Self {
        let indexes = self.default.iter_mut().chain(&mut self.extra).map(|index| &mut index.url);
        for address in indexes.chain(&mut self.find_links) {
            if let Some(changed) = change(address) {
                *address = changed;
            }
        }
        self
    }

    pub fn without_logins(self) -> Self {
        self.mapped(|address| Some(address.replacen(login_in(address)?, "", 1)))
    }

    /// With relative folders starting at `root`. uv fails on a folder of links that is not there, so that is left out.
    pub fn anchored(self, root: &Path) -> Self {
        let is_path = |address: &str| !address.contains("://");
        let mut anchored =
            self.mapped(|address| is_path(address).then(|| root.join(address).display().to_string()));
        anchored.find_links.retain(|address| !is_path(address) || Path::new(address).exists());
        anchored
    }

    /// The lines of a pip.conf's section.
    pub fn for_pip(&self) -> String {
        let lists: [(&str, Vec<&String>); 4] = [
            ("index-url", self.default.iter().map(|index| &index.url).collect()),
            ("extra-index-url", self.extra.iter().map(|index| &index.url).collect()),
            ("find-links", self.find_links.iter().collect()),
            ("trusted-host", self.trusted_hosts.iter().collect()),
        ];
        // pip splits a value at white space, so a folder goes as an address.
        let word = |value: &&String| match Url::from_file_path(value) {
            Ok(url) => url.to_string(),
            Err(()) => value.split_whitespace().collect(),
        };
        let given = lists.iter().filter(|(_, values)| !values.is_empty());
        let lines = given
            .map(|(key, values)| format!("{key} = {}\n", Vec::from_iter(values.iter().map(word)).join(" ")));
        lines.chain([format!("no-index = {}\n", self.no_index)]).collect()
    }

    /// The text of a uv.toml.
    pub fn for_uv(&self) -> String {
        let table = |index: &Index, is_default: bool| {
            let mut table = Table::from_iter([("url".to_owned(), Value::from(index.url.as_str()))]);
            table.extend(is_default.then(|| ("default".to_owned(), Value::from(true))));
            Value::Table(table)
        };
        let indexes = self.extra.iter().map(|index| table(index, false));
        let indexes = indexes.chain(self.default.iter().map(|index| table(index, true)));
        let mut settings = Table::new();
        settings.insert("index".into(), Value::Array(indexes.collect()));
        settings.insert("find-links".into(), self.find_links.clone().into());
        settings.insert("allow-insecure-host".into(), self.trusted_hosts.clone().into());
        settings.extend(self.no_index.then(|| ("no-index".to_owned(), Value::from(true))));
        settings
            .extend(self.strategy.as_deref().map(|word| ("index-strategy".to_owned(), Value::from(word))));
        settings.to_string()
    }
}

fn is_true(word: &str) -> bool {
    ["1", "true", "yes", "on", "y", "t"].contains(&word.trim().to_lowercase().as_str())
}
