//! What a YAML rule says about itself, and the page that `recoat rules` makes of it.

use ast_grep_language::SupportLang;
use recoat_model::{Grade, Severity};
use serde::Deserialize;
use serde_json::Value;

use super::scope::Glob;
use crate::Rule;
use crate::accept::clipped;

const SCHEMA: u64 = 1;

/// The keys that tree rules and text rules share.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct About {
    message: String,
    note: Option<String>,
    url: Option<String>,
    severity: ast_grep_config::Severity,
    pub files: Option<Vec<Glob>>,
    pub ignores: Option<Vec<Glob>>,
    #[serde(skip)]
    pub own: Own,
}

/// `metadata.recoat`, which ast-grep ignores.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Own {
    schema: u64,
    pub plugin: Option<Identity>,
    grade: Option<Grade>,
    pub required: bool,
    /// Fixes that share one are kept or rejected together.
    pub group: Option<String>,
    risk: String,
    once: Option<bool>,
    example: Option<Example>,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Identity {
    pub name: Option<String>,
    pub version: Option<String>,
    pub description: String,
    pub guide: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Example {
    file: Option<String>,
    before: String,
    after: Option<String>,
}

impl About {
    pub fn new(document: &Value) -> Result<Self, String> {
        let own = &document["metadata"]["recoat"];
        if let Some(schema) = own["schema"].as_u64().filter(|schema| *schema > SCHEMA) {
            return Err(format!("it has schema {schema}, which this Recoat does not know; upgrade Recoat"));
        }
        let own = Option::deserialize(own).map_err(|error| format!("in `metadata.recoat`, {error}"))?;
        let about = Self::deserialize(document).map_err(|error| error.to_string())?;
        Ok(Self { own: own.unwrap_or_default(), ..about })
    }

    pub fn grade(&self) -> Grade {
        self.own.grade.unwrap_or(Grade::Risky)
    }

    pub fn advice(&self) -> Option<String> {
        let link = self.url.iter().map(|url| format!("See {url}"));
        let parts: Vec<String> = self.note.iter().map(|note| note.trim().to_owned()).chain(link).collect();
        Some(clipped(parts.join(" "))).filter(|advice| !advice.is_empty())
    }

    /// Only an example in a file named example.py needs no line that names its file.
    pub fn example(&self, grammar: Option<SupportLang>) -> Option<String> {
        let Example { file, before, after } = self.own.example.as_ref()?;
        let usual = match grammar {
            Some(SupportLang::Python) => None,
            Some(SupportLang::JavaScript) => Some("example.js"),
            Some(SupportLang::TypeScript) => Some("example.ts"),
            Some(_) => Some("example.tsx"),
            None => Some("example.txt"),
        };
        let mark = file.as_deref().or(usual).map(|file| format!("# file: {file}\n")).unwrap_or_default();
        let blocks = [before].into_iter().chain(after).map(|code| block(grammar, &format!("{mark}{code}")));
        Some(blocks.collect::<Vec<_>>().join("\n\n"))
    }

    pub fn rule(&self, id: String, document: &Value, grammar: Option<SupportLang>) -> Rule {
        use ast_grep_config::Severity as Level;
        Rule {
            docs: self.docs(&id, document, grammar),
            id,
            risk: self.own.risk.clone(),
            severity: match self.severity {
                Level::Off | Level::Hint | Level::Info => Severity::Info,
                Level::Warning => Severity::Warning,
                Level::Error => Severity::Error,
            },
            default: self.severity != Level::Off,
            // ast-grep makes one pass, so many of its rules match their own output.
            once: self.own.once.unwrap_or(true),
            ..Rule::default()
        }
    }

    fn docs(&self, id: &str, document: &Value, grammar: Option<SupportLang>) -> String {
        let summary = if self.message.trim().is_empty() { id } else { self.message.trim() };
        let globs = |word: &str, globs: &Option<Vec<Glob>>| {
            let quoted: Vec<String> = globs.iter().flatten().map(|it| format!("`{}`", it.text())).collect();
            if quoted.is_empty() { String::new() } else { format!("{word} {}", quoted.join(", ")) }
        };
        let scope = format!(
            "It checks {} files{}{}.",
            grammar.map_or("text".into(), |grammar| grammar.to_string()),
            globs(" that match", &self.files),
            globs(", except", &self.ignores)
        );
        let required = if self.own.required { " and required" } else { "" };
        let fixes = match document["fix"] {
            Value::Null => "It has no fix.".into(),
            _ => format!("Its fixes are {}{required}.", self.grade()),
        };
        let shown =
            |label: &str, code: &Value| Some(format!("{label}\n\n{}", block(grammar, code.as_str()?)));
        let definition = || {
            let (rule, fix) = (&document["rule"], shown("It writes:", &document["fix"]));
            let sought = shown("It looks for:", rule.get("pattern").unwrap_or(&rule["regex"]))?;
            Some(fix.into_iter().fold(sought, |sought, fix| format!("{sought}\n\n{fix}")))
        };
        let paragraphs = [
            Some(summary.to_owned()),
            self.note.as_ref().map(|note| note.trim().to_owned()),
            Some(format!("{scope} {fixes}")),
            self.example(grammar).or_else(definition),
            self.url.as_ref().map(|url| format!("See <{url}>.")),
        ];
        paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }
}

/// As a manifest names it, for which TSX is a dialect of TypeScript.
pub fn language_name(grammar: Option<SupportLang>) -> String {
    code_tag(grammar.map(|it| if it == SupportLang::Tsx { SupportLang::TypeScript } else { it }))
}

fn code_tag(grammar: Option<SupportLang>) -> String {
    grammar.map_or("text".into(), |grammar| grammar.to_string().to_lowercase())
}

fn block(grammar: Option<SupportLang>, code: &str) -> String {
    format!("```{}\n{}\n```", code_tag(grammar), code.strip_suffix('\n').unwrap_or(code))
}
