//! Rules files out of a search of the whole project, without a parse.
//!
//! A hint says that a word stands where it could play some role. Comments and strings are not told from code, so a
//! file may have too many. An answer rests on the summaries of the files that are left, never on a hint.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use recoat_syntax::{Document, Language};
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Hash, PartialEq, Eq)]
pub(crate) enum Role {
    /// In the header of a class.
    Base,
    /// Given another name.
    Alias,
    /// Has a member assigned.
    Patched,
    /// Defined or assigned.
    Member,
    Raised,
    /// In a Python import.
    Import,
}

/// JavaScript can import a class under any name, so there a role is noted once for the file, under this word.
pub(crate) const ANY_WORD: &str = "";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Hints {
    pub(crate) keys: Vec<u32>,
    /// What JavaScript may import.
    pub(crate) specifiers: Vec<String>,
}

pub(crate) fn key(role: Role, word: &str) -> u32 {
    FxBuildHasher.hash_one((role, word)) as u32
}

/// A word of a text, and what lies around it. Neither side has the spaces that touch the word.
#[derive(Clone, Copy, Default)]
struct Word<'a> {
    text: &'a str,
    /// All since the last word.
    before: &'a str,
    /// The rest of the file.
    after: &'a str,
}

impl Word<'_> {
    fn is_member(self) -> bool {
        self.before.ends_with('.')
    }

    fn is_assigned(self) -> bool {
        self.after.starts_with('=') && !self.after.starts_with("==")
    }
}

fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    static INSIDE: LazyLock<[bool; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| {
            (byte as u8).is_ascii_alphanumeric() || matches!(byte as u8, b'_' | b'$' | 0x80..)
        })
    });
    let (table, mut rest) = (&*INSIDE, text);
    let is_inside = move |byte: u8| table[usize::from(byte)];
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t');
    std::iter::from_fn(move || {
        let (before, from_word) = rest.split_at(rest.bytes().position(is_inside)?);
        let length = from_word.bytes().position(|byte| !is_inside(byte)).unwrap_or(from_word.len());
        rest = &from_word[length..];
        let before = &before[..before.len() - before.bytes().rev().take_while(is_blank).count()];
        let after = &rest[rest.bytes().take_while(is_blank).count()..];
        Some(Word { text: &from_word[..length], before, after })
    })
}

impl Hints {
    pub fn of(document: &Document) -> Self {
        let mut hints = Self::default();
        match document.language() {
            Language::Python => hints.scan_python(document.text()),
            Language::Text => {}
            _ => hints.scan_javascript(document.text()),
        }
        hints.keys.sort_unstable();
        hints.keys.dedup();
        hints.keys.shrink_to_fit();
        hints
    }

    fn note(&mut self, role: Role, word: &str) {
        self.keys.push(key(role, word));
    }

    fn scan_python(&mut self, text: &str) {
        // The role of every word in the current logical line, and how many brackets are open in it.
        let (mut line_role, mut depth) = (None, 0);
        let (mut previous, mut follows_equals, mut setattr_left) = (Word::default(), false, 0);
        let (mut uses, mut imported, mut own_classes) = (Vec::new(), Vec::new(), FxHashSet::default());
        for word in words(text) {
            if line_role.is_some() && ends_line(word.before, &mut depth) {
                line_role = None;
            }
            let starts_statement =
                previous.text.is_empty() || word.before.ends_with(['\n', ':', ';', '\x0c']);
            match (word.text, line_role) {
                ("class", _) if starts_statement => (line_role, depth) = (Some(Role::Base), 0),
                ("from" | "import", _) if starts_statement => (line_role, depth) = (Some(Role::Import), 0),
                ("raise", _) if starts_statement => (line_role, depth) = (Some(Role::Raised), 0),
                ("as", Some(Role::Import)) => uses.push((Role::Alias, previous)),
                (_, Some(Role::Import)) => imported.push(word.text),
                (_, Some(Role::Base)) if previous.text == "class" => _ = own_classes.insert(word.text),
                (_, Some(role)) => uses.push((role, word)),
                _ => {}
            }
            follows_equals = word.before.ends_with('=') || (follows_equals && word.is_member());
            if follows_equals && (word.after.is_empty() || word.after.starts_with(['\n', '#', ';'])) {
                uses.push((Role::Alias, word));
            }
            let may_be_target = word.is_assigned()
                || (word.after.starts_with([',', ':'])
                    && (word.is_member() || starts_statement || previous.after.starts_with(',')));
            if may_be_target || matches!(previous.text, "def" | "class") || setattr_left > 0 {
                self.note(Role::Member, word.text);
            }
            if setattr_left > 0 || (may_be_target && word.is_member() && previous.text != "self") {
                uses.push((Role::Patched, previous));
            }
            // Its first arguments are an owner, which may be dotted, and a name.
            setattr_left = if word.text == "setattr" { 5 } else { (setattr_left - 1).max(0) };
            previous = word;
        }
        // A class's own file is always searched. Noting it would have every file with a namesake parsed too.
        for name in imported {
            self.note(Role::Import, name);
            own_classes.remove(name);
        }
        let has_star = text.contains("import *") || text.contains("import*");
        for (role, word) in uses {
            if has_star || word.is_member() || !own_classes.contains(word.text) {
                self.note(role, word.text);
            }
        }
    }

    fn scan_javascript(&mut self, text: &str) {
        let has_classes = text.contains("class") || text.contains("prototype");
        for word in words(text) {
            match word.text {
                "extends" => self.note(Role::Base, ANY_WORD),
                "throw" => self.note(Role::Raised, ANY_WORD),
                "prototype" => self.note(Role::Patched, ANY_WORD),
                "from" | "import" | "require" => {
                    self.specifiers.extend(specifier(word.after).map(Into::into))
                }
                _ => {}
            }
            let is_used = word.is_member() && !word.is_assigned();
            if has_classes && !is_used {
                self.note(Role::Member, word.text);
            }
        }
    }
}

/// Whether a logical line of Python ends in the text between two words. `depth` counts the open brackets.
fn ends_line(between: &str, depth: &mut i32) -> bool {
    let mut last = 0;
    for byte in between.bytes() {
        match byte {
            b'(' | b'[' => *depth += 1,
            b')' | b']' => *depth -= 1,
            b'\n' if *depth <= 0 && last != b'\\' => return true,
            _ => {}
        }
        last = byte;
    }
    false
}

/// The string that a text starts with, past any parenthesis and comment.
fn specifier(text: &str) -> Option<&str> {
    /// No path is longer, and a search for the end of a comment must not run on through the file.
    const REACH: usize = 1024;
    let mut rest = text[..text.floor_char_boundary(REACH)].trim_start().trim_start_matches('(').trim_start();
    while let Some(comment) = rest.strip_prefix("/*") {
        rest = comment.split_once("*/")?.1.trim_start();
    }
    rest.strip_prefix(['"', '\'', '`'])?.split(['"', '\'', '`', '\n']).next()
}
