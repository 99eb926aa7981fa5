//! Which variables other files read by name. The index knows who imports a module, but not what they take from it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use memchr::memmem;
use recoat_sdk::prelude::*;
use recoat_table::{Kind, Language, names};

use crate::Engine;
use crate::syntax::{self, Call};

/// The value of a fact about a name that a file imports and never uses.
const IDLE: &str = "idle";

const ALIASED: &str = "aliased";

/// The old words to which some file gives another name, of those rows whose every call may need a change.
pub fn aliased_words() -> &'static BTreeSet<&'static str> {
    static WORDS: OnceLock<BTreeSet<&str>> = OnceLock::new();
    WORDS.get_or_init(|| project::facts(ALIASED).iter().map(|fact| fact.value.as_str()).collect())
}

/// The facts that the checks of several engines ask for, from one pass over the file.
pub fn survey(engines: &[&'static Engine], file: &'static File) -> Vec<(String, String)> {
    let mut facts = BTreeSet::new();
    if engines.iter().any(|engine| engine.language == Language::Python) {
        find_reads(engines, file, &mut facts);
    }
    let following = engines.iter().filter(|engine| engine.hooks.follows_exports);
    let aliased = following.flat_map(|engine| engine.followed).filter(|word| gives_other_name(file, word));
    facts.extend(aliased.map(|word| (ALIASED.to_owned(), *word)));
    facts.into_iter().map(|(key, value)| (key, value.to_owned())).collect()
}

impl Engine {
    /// The facts that this engine's checks ask for.
    pub fn survey(&'static self, file: &'static File) -> Vec<(String, String)> {
        survey(&[self], file)
    }

    /// Whether code outside the file, or outside a class, may read this variable by its name.
    pub fn is_exported(&self, variable: &Binding) -> bool {
        self.has_reader(variable, |_| true)
    }

    /// The same, less the files that import it and have no use for it. A fix drops such an import only at the end.
    pub(crate) fn is_used_elsewhere(&self, variable: &Binding) -> bool {
        self.has_reader(variable, |fact| fact.value != IDLE)
    }

    fn has_reader(&self, variable: &Binding, counts: fn(&project::Fact) -> bool) -> bool {
        if self.language == Language::JavaScript {
            return variable.uses.iter().any(|usage| usage.enclosing("export_specifier").is_some());
        }
        let (file, name) = (variable.scope.file(), variable.name.as_str());
        let listed = variable.scope.lookup("__all__").into_iter().flat_map(|all| &all.definitions);
        let mut lists = listed.filter_map(|definition| definition.node.statement()).map(Node::text);
        let is_read = |name: &str| {
            let readers = project::facts(&format!("read {} {name}", names::last(file.module())));
            readers.iter().any(|fact| fact.path != file.path() && counts(fact))
        };
        // What a package imports and never uses is there for others, who may be outside the project.
        // In Python 2 code it is more often a stray, which a port need not keep.
        let is_offered =
            variable.uses.is_empty() && file.path().ends_with("__init__.py") && !file.is_python2();
        variable.scope.is("class_definition")
            || (variable.scope.is("module")
                && (lists.any(|list| words(list).any(|word| word == name))
                    || is_offered
                    || is_read(name)
                    || (!self.words().contains(name) && is_read("*"))))
    }

    /// Whether a row may bear on this file. It costs no parse.
    pub fn concerns(&'static self, file: &File) -> bool {
        let is_spelled = |change: &'static recoat_table::Change| {
            change.words(self.language).iter().any(|word| file.text().contains(word))
        };
        let imports_vacated = |module: &str| {
            let is_named =
                [names::root(module), names::last(module)].iter().all(|word| file.text().contains(word));
            self.language == Language::Python && is_named && self.vacated(module).is_some()
        };
        self.changes().any(|change| is_spelled(change) || change.vacated_modules().any(imports_vacated))
            || self.has_aliases()
    }

    /// Whether some file gives another name to something whose every call may need a change.
    pub(crate) fn has_aliases(&'static self) -> bool {
        *self
            .has_aliases
            .get_or_init(|| self.followed.iter().copied().any(|word| aliased_words().contains(word)))
    }

    /// Whether a row takes this word out of a module whose name ends in that one.
    fn moves_out_of(&'static self, module: &str, word: &str) -> bool {
        self.named(word).any(|(name, change)| {
            change.kind == Kind::Name && !change.to.is_empty() && names::last(names::parent(name)) == module
        })
    }
}

/// Searches the text, since a survey sees every file and must not parse them all. A module is known by its
/// last word, so a variable may be taken for exported though it is not. It then merely keeps its name.
fn find_reads(engines: &[&'static Engine], file: &'static File, facts: &mut BTreeSet<(String, &str)>) {
    let text = file.text();
    let is_old = |word: &str| engines.iter().any(|engine| engine.words().contains(word));
    // An alias can be any word, but only a table that follows exports asks about one.
    let follows = engines.iter().any(|engine| engine.hooks.follows_exports);
    let mut note = |module: &str, name: &str, value| {
        facts.insert((format!("read {} {name}", names::last(module)), value));
    };
    let is_spelled_once = |name: &str| {
        let is_whole =
            |(before, after): &(&str, &str)| !before.ends_with(is_in_word) && !after.starts_with(is_in_word);
        around(text, name).filter(is_whole).nth(1).is_none()
    };
    let (mut imported, mut starred) = (BTreeMap::new(), Vec::new());
    for (before, after) in around(text, "import") {
        let line = before.rsplit(['\n', ';', ':']).next().unwrap_or_default().trim();
        let list = import_list(after.trim_start_matches(' '));
        let entries = list.split(',').filter_map(|entry| {
            let (name, alias) = entry.split_once(" as ").unwrap_or((entry, entry));
            Some((words(alias).last()?, words(name).last()?))
        });
        imported.extend(entries);
        let Some(module) = line.strip_prefix("from ").map(str::trim) else { continue };
        // `from . import name` reads the file's own package.
        let folder = file.path().rsplit('/').nth(1).unwrap_or_default();
        let module = if module.ends_with('.') { folder } else { module };
        starred.extend(list.starts_with('*').then_some(module));
        // An import from `django.conf.urls` reads nothing of the project's own `urls`.
        let is_rows = |name: &str| {
            module.contains('.')
                && engines
                    .iter()
                    .all(|engine| engine.named(name).any(|(full, _)| names::parent(full) == module))
        };
        for name in words(list).filter(|name| (follows || is_old(name)) && !is_rows(name)) {
            let is_idle = follows && !list.contains(" as ") && is_spelled_once(name);
            note(module, name, if is_idle { IDLE } else { "" });
        }
    }
    if !starred.is_empty() {
        let used: BTreeSet<&str> =
            words(text).filter(|word| is_old(word) && !imported.contains_key(word)).collect();
        for module in starred {
            used.iter().copied().chain(follows.then_some("*")).for_each(|name| note(module, name, ""));
        }
    }
    // `patch.object(module, "name")` reads a name as `module.name` does.
    for (before, after) in [".", ", \"", ", '"].into_iter().flat_map(|joint| around(text, joint)) {
        let name = &after[..after.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(after.len())];
        if !follows && !is_old(name) {
            continue;
        }
        let owner = &before[before.bytes().rposition(|byte| !is_word_byte(byte)).map_or(0, |at| at + 1)..];
        if matches!(owner, "" | "self") {
            continue;
        }
        let is_asked_about = is_old(name) || (follows && imported.contains_key(owner));
        // In `service.db.connect`, the fix leaves `service.db` out of it.
        let inner = after[name.len()..].strip_prefix('.').and_then(|rest| words(rest).next());
        let is_on_the_way = || {
            follows
                && inner.is_some_and(|inner| engines.iter().all(|engine| engine.moves_out_of(name, inner)))
        };
        if is_asked_about && !is_on_the_way() {
            note(imported.get(owner).unwrap_or(&owner), name, "");
        }
    }
}

/// The names of an import statement, from the text that follows its keyword.
fn import_list(text: &str) -> &str {
    let mut breaks = text.match_indices('\n').map(|(at, _)| at);
    let end =
        if text.starts_with('(') { text.find(')') } else { breaks.find(|at| !text[..*at].ends_with('\\')) };
    &text[..end.unwrap_or(text.len())]
}

/// Whether the file does anything with a word but import it as it is and call it.
fn gives_other_name(file: &'static File, word: &str) -> bool {
    let is_plain = |node: Node| {
        let read =
            node.parent().filter(|outer| syntax::member(*outer).is_some_and(|member| member.word == node));
        let is_imported = node.parent().is_some_and(|outer| match outer.kind() {
            "dotted_name" => outer.parent().is_some_and(|entry| !entry.is("aliased_import")),
            kind => kind == "import_specifier" && outer.field("alias").is_none(),
        });
        // A parameter, or an attribute of one, only shares the word.
        let is_namesake = || {
            let variable = syntax::head(read.unwrap_or(node)).binding();
            let is_keyword = node.fills("keyword_argument", "name").is_some();
            is_keyword
                || variable.is_some_and(|variable| {
                    variable.definitions.iter().any(|given| given.kind == "parameter")
                })
        };
        is_imported || Call::of_callee(read.unwrap_or(node)).is_some() || is_namesake()
    };
    let spells = |node: &Node| node.kind().contains("identifier") && node.text() == word;
    around(file.text(), word).next().is_some() && !file.root().subtree().filter(spells).all(is_plain)
}

/// The text before and after each occurrence of `part`.
fn around<'a>(text: &'a str, part: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
    memmem::find_iter(text.as_bytes(), part).map(move |at| (&text[..at], &text[at + part.len()..]))
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}
