//! Turns identifiers into the words that people search for.

use std::collections::BTreeSet;

/// A query's words that say nothing about its subject.
const FILLER: &str = "a about an and any are as at be been by can code did do does done for from get gets happen happens \
    has have how i if in into is it its me my of on or so that the their them then there these they this to used was \
    we what when where which who why will with would you your";
/// The words of code that say nothing about what it is for.
const SYNTAX: &str = "cls const def elif else function let none null return self this undefined var";
const MOST_QUERY_TERMS: usize = 64;

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty())
}

/// `parseHTTPDate_v2` is `parse`, `http`, `date` and `v2`.
fn parts(identifier: &str) -> Vec<String> {
    let (mut parts, mut before) = (vec![String::new()], '_');
    let mut letters = identifier.chars().peekable();
    while let Some(letter) = letters.next() {
        // The `s` of `URLs` begins no word.
        let mut ahead = letters.clone();
        let begins_word = ahead.next().is_some_and(|next| {
            next.is_lowercase() && (next != 's' || ahead.next().is_some_and(char::is_lowercase))
        });
        if letter == '_' || (letter.is_uppercase() && (!before.is_uppercase() || begins_word)) {
            parts.push(String::new());
        }
        if let Some(part) = parts.last_mut().filter(|_| letter != '_') {
            part.extend(letter.to_lowercase());
        }
        before = letter;
    }
    parts.retain(|part| !part.is_empty());
    parts
}

/// Each identifier's words, and the words run together, which is how any spelling of it matches exactly.
fn terms(text: &str) -> impl Iterator<Item = String> {
    identifiers(text).flat_map(|identifier| {
        let mut parts = parts(identifier);
        parts.extend((parts.len() > 1).then(|| parts.concat()));
        parts
    })
}

/// What the keyword index holds for a text.
pub fn keywords(text: &str) -> String {
    terms(text).collect::<Vec<_>>().join(" ")
}

/// Code as near to prose as it gets, for a model that was trained on prose.
pub fn prose(code: &str) -> String {
    let mut words: Vec<String> =
        identifiers(code).flat_map(parts).filter(|it| !is_listed(SYNTAX, it)).collect();
    words.dedup();
    words.join(" ")
}

/// The plain words of a text, which are worth comparing by meaning.
pub fn plain(text: &str) -> impl Iterator<Item = String> {
    let is_plain = |word: &String| (2..=24).contains(&word.len()) && word.chars().all(char::is_alphabetic);
    identifiers(text).flat_map(parts).filter(is_plain)
}

/// The words that tell what a question is about.
pub fn subject(question: &str) -> BTreeSet<String> {
    let all: BTreeSet<String> = terms(question).take(MOST_QUERY_TERMS).collect();
    let telling: BTreeSet<String> = all.iter().filter(|it| !is_listed(FILLER, it)).cloned().collect();
    if telling.is_empty() { all } else { telling }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_in_every_style() {
        assert_eq!(keywords("parseHTTPDate_v2"), "parse http date v2 parsehttpdatev2");
        assert_eq!(keywords("__init__ MAX_SIZE"), "init max size maxsize");
        assert_eq!(keywords("joinURLs Größe"), "join urls joinurls größe");
    }

    #[test]
    fn a_subject_has_no_filler_unless_that_is_all() {
        let words = |question| Vec::from_iter(subject(question));
        assert_eq!(words("how is \"x\" NEAR(y) -z* body:"), ["body", "near", "x", "y", "z"]);
        assert_eq!(words("the"), ["the"]);
    }
}
