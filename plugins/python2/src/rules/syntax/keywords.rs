//! The project's use of the names that Python 3 reserves, and what each is renamed to.

use recoat_sdk::prelude::*;

pub const WORDS: [&str; 3] = ["async", "await", "nonlocal"];

pub fn facts(file: &'static File) -> Vec<(String, String)> {
    let modules = file.module().split('.').filter(|part| WORDS.contains(part));
    let mut facts: Vec<_> =
        modules.map(|word| (format!("syntax:file:{word}"), file.path().to_owned())).collect();
    for word in WORDS.into_iter().filter(|word| may_name(file, word)) {
        let spelled = |it: &Node| it.is("identifier") && it.text().trim_end_matches('_') == word;
        let names: Vec<Node> = file.root().subtree().filter(spelled).collect();
        let has = |suffix: &str| names.iter().any(|name| &name.text()[word.len()..] == suffix);
        let is_parameter = |name: &Node| {
            name.binding().is_some_and(|it| it.definitions.iter().any(|it| it.kind == "parameter"))
        };
        let found = [
            ("unported", has("")),
            ("clash", (has("") && has("_")) || has("__")),
            ("parameter", names.iter().any(is_parameter)),
        ];
        let keys = found.into_iter().filter(|(_, holds)| *holds);
        facts.extend(keys.map(|(kind, _)| (format!("syntax:{kind}:{word}"), String::new())));
    }
    facts
}

/// Rules out, without a parse, the files in which the word is only a keyword or part of a longer one.
fn may_name(file: &File, word: &str) -> bool {
    let may_be_name = |(before, after): (&str, &str)| {
        !before.ends_with(char::is_alphanumeric)
            && !after.trim_start_matches('_').starts_with(char::is_alphanumeric)
    };
    crate::words::around(file.text(), word).any(may_be_name) && file.attribute("syntax") != Some("python3")
}

fn holds(kind: &str, word: &str) -> bool {
    !project::facts(&format!("syntax:{kind}:{word}")).is_empty()
}

/// The same in every file, so that definitions and uses still meet.
pub fn renamed(word: &str) -> String {
    format!("{word}{}", if holds("clash", word) { "__" } else { "_" })
}

/// Whether some file still has the word as a name.
pub fn is_unported(word: &str) -> bool {
    holds("unported", word)
}

/// Whether some function has a parameter of this name, before or after its renaming.
pub fn is_parameter(word: &str) -> bool {
    holds("parameter", word)
}

/// A file that has the word in its module's name.
pub fn file_named(word: &str) -> Option<&'static str> {
    project::facts(&format!("syntax:file:{word}")).first().map(|fact| fact.value.as_str())
}
