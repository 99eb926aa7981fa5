//! A successor, and how new code names it.

use recoat_sdk::prelude::*;
use recoat_table::template::{self, Piece};
use recoat_table::{Change, Kind, Language, names};

use crate::{Engine, Row, syntax};

#[derive(Clone, PartialEq)]
pub struct Target {
    /// What must be imported.
    pub module: String,
    /// What follows it, which has dots for something in a class.
    pub path: String,
    language: Language,
}

impl Engine {
    /// The modules that a row's fixes import.
    pub fn new_modules(&self, change: &Change) -> Vec<String> {
        let module =
            |name: String| if change.kind == Kind::Module { name } else { Target::new(self, &name).module };
        let successors = change
            .split_into()
            .map_or_else(|| change.successors(&change.names[0]), |home| vec![home.to_owned()]);
        let pieces = change
            .call
            .iter()
            .chain(&change.value)
            .flat_map(|code| template::parse(code).unwrap_or_default());
        let imported = pieces.filter_map(|piece| match piece {
            Piece::Import { module, .. } if !module.is_empty() => Some(module.to_owned()),
            _ => None,
        });
        successors.into_iter().map(module).chain(imported).collect()
    }
}

impl Target {
    pub fn new(engine: &Engine, name: &str) -> Self {
        let dots = || name.match_indices('.').map(|(at, _)| at);
        let end = name.find(':').or_else(|| match engine.language {
            Language::Python => {
                let opens_class = |at: &usize| {
                    let (word, rest) = name[at + 1..].split_once('.').unwrap_or_default();
                    names::is_capitalized(word) && !names::is_capitalized(rest)
                };
                dots().find(opens_class).or(dots().next_back())
            }
            // The name of a package may have a dot, as `chart.js` has.
            Language::JavaScript => {
                let known = if name.starts_with(engine.package) { engine.package.len() } else { 0 };
                dots().find(|at| *at >= known.max(name.rfind('/').unwrap_or(0)))
            }
        });
        let (module, path) = end.map_or(("", name), |end| (&name[..end], &name[end + 1..]));
        Self { module: module.to_owned(), path: path.to_owned(), language: engine.language }
    }

    pub fn full_name(&self) -> String {
        format!("{}.{}", self.module, self.path)
    }

    pub fn word(&self) -> &str {
        names::last(&self.path)
    }

    pub fn is_builtin(&self) -> bool {
        matches!(self.module.as_str(), "builtins" | "globalThis")
    }

    /// Whether an import can name it.
    pub fn is_importable(&self) -> bool {
        !self.path.contains('.')
    }

    /// Whether only the last word differs from the old name.
    pub fn is_beside(&self, row: Row) -> bool {
        names::parent(&self.full_name()) == row.owner()
    }

    /// As a fix's title shows it.
    pub fn title(&self, row: Row) -> String {
        let is_short = self.is_builtin() || self.is_beside(row);
        format!("Use `{}`", if is_short { self.word().to_owned() } else { self.full_name() })
    }

    /// Code that names it, in the style of the expression that it replaces.
    pub fn code(&self, old: Node) -> Code {
        let (first, rest) = self.path.split_at(self.path.find('.').unwrap_or(self.path.len()));
        match self.module.as_str() {
            "builtins" => code![builtin(first), rest],
            "globalThis" => self.path.as_str().into(),
            module if self.is_module_hidden(old) => code![import(module).name(first), rest],
            module => match syntax::member(old).and_then(|member| self.module_code(member.receiver)) {
                Some(module) => code![module, ".", self.path.as_str()],
                None => code![import(module).name(first), rest],
            },
        }
    }

    /// Whether a Python file means something else by the last word of its module.
    fn is_module_hidden(&self, place: Node) -> bool {
        let variable = place.lookup(names::last(&self.module)).filter(|_| self.module.contains('.'));
        let is_from_import = syntax::head(place).binding().is_some_and(|head| {
            head.definitions
                .iter()
                .any(|definition| definition.node.enclosing("import_from_statement").is_some())
        });
        is_from_import && variable.is_some_and(|variable| variable.qualified.as_deref() != Some(&self.module))
    }

    /// Code that names its module, in the style of the expression that names the old one. `None` if that is a
    /// default import, which the new module may not have.
    pub fn module_code(&self, old: Node) -> Option<Code> {
        let definition = syntax::head(old).binding().and_then(|variable| variable.definitions.first());
        let within = |kind| definition.is_some_and(|definition| definition.node.enclosing(kind).is_some());
        let whole = import(&self.module);
        if self.language == Language::Python {
            let parts = self.module.rsplit_once('.').filter(|_| within("import_from_statement"));
            return Some(parts.map_or(whole, |(package, name)| import(package).name(name)).into());
        }
        let short =
            self.module.rsplit(['/', '-', '.']).next().filter(|word| word.starts_with(char::is_alphabetic));
        let whole = short.into_iter().fold(whole, |whole, alias| whole.attribute("alias", alias));
        if within("namespace_import") {
            Some(whole.attribute("namespace", "true").into())
        } else {
            (!within("import_statement")).then(|| whole.into())
        }
    }
}
