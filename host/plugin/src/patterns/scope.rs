//! Which files a rule applies to, and which grammar reads a file.

use std::collections::BTreeMap;

use ast_grep_core::Language as _;
use ast_grep_language::SupportLang;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use recoat_syntax::Language;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(untagged, expecting = "`files` and `ignores` take lists of globs")]
pub enum Glob {
    Plain(String),
    #[serde(rename_all = "camelCase")]
    Full {
        glob: String,
        #[serde(default)]
        case_insensitive: bool,
    },
}

impl Glob {
    pub fn text(&self) -> &str {
        let (Self::Plain(glob) | Self::Full { glob, .. }) = self;
        glob
    }
}

pub struct Scope {
    files: Option<GlobSet>,
    ignores: GlobSet,
}

impl Scope {
    pub fn new(files: Option<&[Glob]>, ignores: &[Glob]) -> Result<Self, String> {
        Ok(Self { files: files.map(compile).transpose()?, ignores: compile(ignores)? })
    }

    pub fn holds(&self, path: &str) -> bool {
        self.files.as_ref().is_none_or(|files| files.is_match(path)) && !self.ignores.is_match(path)
    }
}

/// The `languageGlobs` of sgconfig.yml, which match file names and outrank extensions.
#[derive(Default)]
pub struct Grammars(Vec<(Option<SupportLang>, GlobSet)>);

impl Grammars {
    pub fn new(globs: &BTreeMap<String, Vec<Glob>>) -> Result<Self, String> {
        let entries = globs.iter().map(|(name, globs)| Ok((name.parse().ok(), compile(globs)?)));
        entries.collect::<Result<_, _>>().map(Self)
    }

    pub fn of(&self, path: &str, language: Language) -> Option<SupportLang> {
        let name = path.rsplit('/').next().unwrap_or(path);
        match self.0.iter().find(|(_, globs)| globs.is_match(name)) {
            Some((grammar, _)) => *grammar,
            None if language == Language::Python => Some(SupportLang::Python),
            None => SupportLang::from_path(name),
        }
    }
}

/// As in ast-grep, and unlike in a grant, `*` also matches `/`.
fn compile(globs: &[Glob]) -> Result<GlobSet, String> {
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        let mut builder = GlobBuilder::new(glob.text().trim_start_matches("./"));
        builder.case_insensitive(matches!(glob, Glob::Full { case_insensitive: true, .. }));
        set.add(builder.build().map_err(|error| error.to_string())?);
    }
    set.build().map_err(|error| error.to_string())
}
