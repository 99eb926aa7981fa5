//! Successors that a deprecation note, a warning or an error names in prose.

use std::sync::LazyLock;

use recoat_packages::python::Installation;
use recoat_packages::{OfferKind, Side};
use recoat_table::{Change, Kind, names};
use regex::Regex;

use crate::comparison::{Presence, offer, trail};
use crate::search::Search;

/// A name that follows words such as "use" or "renamed to".
const RECOMMENDED: u32 = 84;
/// A name that a call such as `deprecated("old", "new")` is given with no prose around it.
const ARGUMENT: u32 = 74;
/// A name that is only set in quotes or spelled like code.
const MENTIONED: u32 = 46;
/// Prose that spells the new call out.
const SPELLED_OUT: u32 = 87;
/// Python's own "Did you mean" goes by spelling alone.
const SUGGESTED: u32 = 30;
/// Each further name in one text is less likely than the one before.
const LATER_PENALTY: u32 = 3;
const PART_PENALTY: u32 = 30;

/// How `mock.patch` says that a name is missing.
pub(crate) const NOT_PATCHABLE: &str = "does not have the attribute";

/// The builtins that prose may recommend. Other bare words are taken for English.
const BUILTINS: [&str; 13] = [
    "bool", "bytes", "complex", "dict", "float", "int", "len", "list", "object", "range", "set", "str",
    "tuple",
];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*"));
/// What comes just before a successor.
static CUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?ix) \b(use|using|call|try|see|prefer|import|to|by|with|of|for|from|now|as|or|instead,?)
           (\s+(the|a|an|new|its|builtin|built-in|function|method|class|property|attribute|module|keyword|argument|parameter))*
           [\s:=]* (:\w+:)* [`'"~.*]* $"#,
    )
});
/// Literal arguments, as in `(typ='safe', pure=True)`.
const LITERALS: &str = r#"\(((?:\s*(?:\w+\s*=\s*)?(?:'[^'$]*'|"[^"$]*"|True|False|None|-?\d+)\s*,?)*)\s*\)"#;
/// `Reader(strict=True).load(`, or `reader = Reader(strict=True)` and then `reader.load(`.
static NEW_OBJECT: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?:(\w+)\s*=\s*)?([\w.]+){LITERALS}[\s;]*(\w*)\.(\w+)\(")));
static KEYWORDS: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^{LITERALS}")));
static IMPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r"from ([\w.]+) import (\w+)"));

/// A name that a text holds.
pub(crate) struct Mention<'t> {
    pub name: &'t str,
    pub score: u32,
    /// Whether it is set in quotes or spelled as no English word is.
    pub is_code: bool,
    /// The text after it.
    rest: &'t str,
}

/// The names in a text that may be successors, in order.
pub(crate) fn mentions(text: &str) -> Vec<Mention<'_>> {
    let is_bare = text.split('`').step_by(2).all(|between| between.trim().is_empty());
    let mention = |found: regex::Match<'_>| {
        let (before, name, rest) = (&text[..found.start()], &text[found.range()], &text[found.end()..]);
        let is_code = before.ends_with(['`', '\'', '"', '~', '.'])
            || rest.starts_with('(')
            || name.contains(['.', '_'])
            || name.chars().skip(1).any(char::is_uppercase);
        let is_cued = CUE.is_match(&before[before.ceil_char_boundary(before.len().saturating_sub(60))..]);
        let score = match (is_cued, is_code) {
            _ if before.to_lowercase().contains("did you mean") => SUGGESTED,
            (true, true) => RECOMMENDED,
            _ if is_bare => ARGUMENT,
            (true, false) if rest.trim_start().starts_with("instead") || rest.len() <= 1 => RECOMMENDED,
            (false, true) | (true, false) => MENTIONED,
            (false, false) => return None,
        };
        Some(Mention { name, score, is_code, rest })
    };
    NAME.find_iter(text).filter_map(mention).collect()
}

/// Whether a text holds a word by itself.
pub(crate) fn spells(text: &str, word: &str) -> bool {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|other| other == word)
}

/// All that one version says of a name.
pub(crate) fn remarks_on(installed: Installation, name: &str) -> Vec<String> {
    let places = trail(installed, name);
    let mut said: Vec<String> = places.iter().flat_map(|place| place.definition.remarks.clone()).collect();
    if installed.has_module(name) {
        said.extend(installed.outline(name).remarks.iter().cloned());
    }
    if let Some(module) = installed.module_of(names::parent(name)) {
        said.extend(installed.outline(module).mentions.get(names::last(name)).into_iter().flatten().cloned());
    }
    said.retain(|text| !text.trim().is_empty());
    said.dedup();
    said
}

impl Search<'_> {
    pub fn by_prose(&mut self) {
        let (versions, hints) = (self.versions, self.versions.hints);
        let mut texts: Vec<(&str, String)> = Vec::new();
        texts.extend(
            hints.errors.iter().filter(|text| !is_from_python(text)).map(|text| ("The error", text.clone())),
        );
        texts.extend(
            hints
                .errors
                .iter()
                .filter_map(|text| Some(("Python", text[text.find("Did you mean")?..].to_owned()))),
        );
        texts.extend(
            hints
                .warnings
                .iter()
                .filter(|text| spells(text, self.word()))
                .map(|text| ("A warning", text.clone())),
        );
        texts.extend(remarks_on(versions.new, &self.name).into_iter().map(|text| ("The new version", text)));
        if let Some(old) = versions.old {
            texts.extend(
                remarks_on(old, &versions.former_name(&self.name))
                    .into_iter()
                    .map(|text| ("The old version", text)),
            );
            for text in &old.outline(self.owner()).remarks {
                self.by_new_home(text);
            }
        }
        let doc = hints.seen(Side::Before, &self.name).and_then(|seen| seen.doc.as_ref());
        texts.extend(doc.and_then(|doc| Some(("The old version", doc[doc.find("eprecated")?..].to_owned()))));
        for (speaker, text) in texts {
            self.by_text(speaker, &text);
        }
    }

    /// A note on a whole module may say where its names went, but names no successor of any one.
    fn by_new_home(&mut self, text: &str) {
        for mention in mentions(text) {
            for home in self.meanings(&mention) {
                let inside = format!("{home}.{}", self.word());
                if self.versions.presence(&inside) == Presence::Present {
                    self.succeed(
                        &inside,
                        RECOMMENDED,
                        &format!("The old module's note names `{}`.", mention.name),
                    );
                }
            }
        }
    }

    pub fn by_text(&mut self, speaker: &str, text: &str) {
        if self.kind == Kind::Name && self.by_new_object(speaker, text) {
            return;
        }
        let earlier = self.guesses.len();
        self.by_snippets(speaker, text);
        // A name is only a part of an expression that the text recommends.
        let mut penalty = if self.guesses.len() > earlier { PART_PENALTY } else { 0 };
        let reason = |name: &str| format!("{speaker} names `{name}`.");
        for import in
            IMPORT.captures_iter(text).filter(|import| import[1] != *self.owner()).collect::<Vec<_>>()
        {
            let name = format!("{}.{}", &import[1], &import[2]);
            self.settle_on(&name, Change::default(), SPELLED_OUT, &reason(&name));
        }
        for mention in mentions(text) {
            // The text names the old name too, and that name's own module or class.
            let is_subject = |name: &str| format!(".{name}").ends_with(&format!(".{}", mention.name));
            if is_subject(&self.name) || is_subject(self.owner()) {
                continue;
            }
            let score = mention.score.saturating_sub(penalty);
            let change = Change { add: keywords(mention.rest), ..Change::default() };
            let meanings = self.meanings(&mention);
            if meanings.iter().any(|name| self.settle_on(name, change.clone(), score, &reason(mention.name)))
            {
                penalty += LATER_PENALTY;
            } else if mention.is_code && mention.score >= ARGUMENT && self.kind != Kind::Module {
                let name = format!("{}.{}", self.owner(), names::last(mention.name));
                self.by_namesakes_of(&name, score.saturating_sub(LATER_PENALTY), &reason(mention.name));
            }
        }
    }

    /// Takes a name for the successor or, if it is a module or a class that has the old word, for the new home.
    fn settle_on(&mut self, name: &str, change: Change, score: u32, reason: &str) -> bool {
        let new = self.versions.new;
        if self.kind == Kind::Module {
            return score > MENTIONED && self.move_module(name, score, reason);
        }
        let inside = format!("{name}.{}", self.word());
        if self.versions.presence(&inside) == Presence::Present && names::last(name) != self.word() {
            return self.succeed(&inside, score, reason);
        }
        let is_module =
            offer(new, name).map_or_else(|| new.has_module(name), |found| found.kind == OfferKind::Module);
        let is_seen = self.versions.presence(name) == Presence::Present;
        // Whatever is compiled may have any name, and so would match every English word.
        let is_credible = is_seen || (score > MENTIONED && reason.contains(name));
        (!is_module || names::last(name).eq_ignore_ascii_case(self.word()))
            && is_credible
            && self.succeed_with(name, change, score, reason)
    }

    /// The full names that a mention may stand for, likeliest first.
    fn meanings(&self, mention: &Mention) -> Vec<String> {
        let written = mention.name.strip_prefix("self.").unwrap_or(mention.name);
        let homes =
            [self.name.as_str()].into_iter().chain(self.trail.iter().map(|place| place.name.as_str()));
        let scopes = homes.flat_map(|name| name.rmatch_indices('.').map(move |(at, _)| &name[..at]));
        let mut meanings: Vec<String> = scopes.map(|scope| format!("{scope}.{written}")).collect();
        if mention.is_code || mention.score == RECOMMENDED {
            meanings.insert(if written.contains('.') { 0 } else { meanings.len() }, written.to_owned());
            meanings.extend(BUILTINS.contains(&written).then(|| format!("builtins.{written}")));
        }
        // In `np.prod` or `frame.items`, the first word is the writer's name for the library or for an object.
        if let Some((_, path)) =
            written.split_once('.').filter(|(first, _)| !self.versions.new.has_module(first))
        {
            meanings.extend([self.owner(), names::root(&self.name)].map(|home| format!("{home}.{path}")));
        }
        meanings
    }

    /// The same for a name that is known to be code.
    pub fn code_meanings(&self, name: &str) -> Vec<String> {
        self.meanings(&Mention { name, score: RECOMMENDED, is_code: true, rest: "" })
    }

    /// False if the text shows no such call.
    fn by_new_object(&mut self, speaker: &str, text: &str) -> bool {
        let earlier = self.guesses.len();
        for found in NEW_OBJECT.captures_iter(text) {
            let variable = found.get(1).map_or("", |variable| variable.as_str());
            let has_method = |class: &String| {
                self.versions.presence(&format!("{class}.{}", &found[5])) == Presence::Present
            };
            let class = self.code_meanings(&found[2]).into_iter().find(has_method);
            let class = class.filter(|_| found[4].is_empty() || &found[4] == variable);
            if let Some(class) = class.and_then(|class| self.versions.placeholder(&class)) {
                let method = format!("{class}({}).{}", found[3].trim(), &found[5]);
                let change =
                    Change { call: vec![format!("{method}($*)")], value: vec![method], ..Change::default() };
                let reason = format!("{speaker} spells the new call out.");
                self.guess(change, SPELLED_OUT, &reason);
            }
        }
        self.guesses.len() > earlier
    }
}

/// The keywords of a call that has only literal ones, as in "use `load(strict=True)`".
fn keywords(after_name: &str) -> Vec<(String, String)> {
    let list = KEYWORDS.captures(after_name).map(|found| found[1].to_owned()).unwrap_or_default();
    let pair = |item: &str| {
        item.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
    };
    list.split(',').map(pair).collect::<Option<_>>().unwrap_or_default()
}

/// Whether a message is no more than what Python itself says of a missing name.
fn is_from_python(error: &str) -> bool {
    tells_of_lack(error) && !tells_of_removal(error)
}

pub(crate) fn tells_of_lack(error: &str) -> bool {
    let wordings =
        ["has no attribute", NOT_PATCHABLE, "cannot import name", "No module named", "is not defined"];
    wordings.iter().any(|words| error.contains(words))
}

pub(crate) fn tells_of_removal(error: &str) -> bool {
    ["instead", "removed", "deprecated", "renamed", "moved"].iter().any(|word| spells(error, word))
}
