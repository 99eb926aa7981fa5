//! Full names, such as `acme.db.connect` in Python and `acme/db.connect` in JavaScript.

use crate::Language;

/// How many names the braces of one row may stand for.
const MOST_NAMES: usize = 256;

/// What follows the last dot.
pub fn last(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

/// What precedes the last dot. It is empty if there is none.
pub fn parent(name: &str) -> &str {
    name.rsplit_once(['.', ':']).map_or("", |(parent, _)| parent)
}

/// What precedes the first dot.
pub fn root(name: &str) -> &str {
    name.split(['.', ':']).next().unwrap_or(name)
}

/// Whether `name` is `outer` or something in it.
pub fn is_within(name: &str, outer: &str) -> bool {
    name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether a word is spelled as classes are.
pub fn is_capitalized(word: &str) -> bool {
    word.trim_start_matches('_').starts_with(char::is_uppercase)
}

/// Whether a row takes a name for a member unless it says otherwise.
/// `acme.Client.fetch` looks like one, and `acme.db.connect`, `Cookie.load` and `acme.ElementTree.Element` do not.
pub fn looks_like_member(name: &str) -> bool {
    let owner = parent(name);
    owner.contains('.') && is_capitalized(last(owner)) && !is_capitalized(last(name))
}

pub(crate) fn is_identifier(word: &str, language: Language) -> bool {
    let is_letter = |letter: char| {
        letter.is_alphanumeric() || letter == '_' || (letter == '$' && language == Language::JavaScript)
    };
    word.starts_with(|first: char| !first.is_numeric()) && word.chars().all(is_letter)
}

pub(crate) fn is_module(name: &str, language: Language) -> bool {
    match language {
        Language::Python => name.split('.').all(|word| is_identifier(word, language)),
        Language::JavaScript => {
            name.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '@')
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "@/._-~".contains(letter))
        }
    }
}

/// Whether this is a module and one word or more. A colon may stand in place of the dot after the module.
pub(crate) fn is_full_name(name: &str, language: Language) -> bool {
    name.split_once(':').or_else(|| name.rsplit_once('.')).is_some_and(|(module, path)| {
        is_module(module, language) && path.split('.').all(|word| is_identifier(word, language))
    })
}

/// The names that `a.{b, c}.d` stands for.
pub(crate) fn expand(pattern: &str) -> Result<Vec<String>, String> {
    let (mut names, mut rest) = (vec![String::new()], pattern);
    while let Some((before, after)) = rest.split_once('{') {
        let (choices, after) = after.split_once('}').ok_or("a `{` has no `}`")?;
        let choices: Vec<&str> = choices.split(',').map(str::trim).collect();
        if names.len() * choices.len() > MOST_NAMES {
            return Err(format!("the braces stand for more than {MOST_NAMES} names"));
        }
        let extended = |name: &String| {
            choices.iter().map(|choice| format!("{name}{before}{choice}")).collect::<Vec<_>>()
        };
        (names, rest) = (names.iter().flat_map(extended).collect(), after);
    }
    Ok(names.into_iter().map(|name| name + rest).collect())
}

/// The id of a row that has none: in the package `acme`, `acme.Client.fetch_all` gives `client-fetch-all`.
pub fn id_for(name: &str, package: &str) -> String {
    let within = name.strip_prefix(package).and_then(|rest| rest.strip_prefix(['.', '/'])).unwrap_or(name);
    let (mut id, mut previous) = (String::new(), ' ');
    for letter in within.chars() {
        if letter.is_ascii_alphanumeric() {
            let starts_word =
                !previous.is_ascii_alphanumeric() || (letter.is_uppercase() && previous.is_lowercase());
            id.extend((starts_word && !id.is_empty()).then_some('-'));
            id.push(letter.to_ascii_lowercase());
        }
        previous = letter;
    }
    id
}

/// Whether this can name a plugin or a rule.
pub(crate) fn is_id(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}
