//! One file of a package, reduced to what it defines.

use std::collections::{BTreeMap, BTreeSet};

use recoat_cache::CacheFolder;
use recoat_symbols::Summary;
use recoat_syntax::{Document, Language, decode};
use serde::{Deserialize, Serialize};

use crate::offer::OfferKind;

/// A note is cut off here, so that no package can hand a plugin much of its text.
const NOTE_BYTES: usize = 500;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Source {
    pub summary: Summary,
    pub notes: Notes,
}

/// What an offer needs beyond the [`Summary`]. Definitions go by their local names, such as `Client.fetch`, and
/// the module by the empty one.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Notes {
    pub deprecations: BTreeMap<String, String>,
    /// The module and the classes that may have names which the text does not show.
    pub open: BTreeSet<String>,
    /// The names that may be gone by the time that the module is loaded.
    pub deleted: BTreeSet<String>,
    /// The functions and classes whose calls do not follow one list of parameters.
    pub unsure_calls: BTreeSet<String>,
    /// The methods whose first parameter is `self` or `cls`.
    pub bound: BTreeSet<String>,
    /// For the summary's classes that are something else, such as interfaces.
    pub kinds: BTreeMap<String, OfferKind>,
}

impl Source {
    /// A module that may have any name, as a compiled one may.
    pub fn opaque() -> Self {
        let mut source = Self::default();
        source.notes.open.insert(String::new());
        source
    }

    /// The cache goes by the file's text, which a version's number would not vouch for.
    pub fn of(
        bytes: Option<Vec<u8>>,
        language: Language,
        annotate: fn(&Document) -> Notes,
        cache: Option<&CacheFolder>,
    ) -> Self {
        let Some((text, _)) = bytes.and_then(|bytes| decode(&bytes, language).ok()) else {
            return Self::opaque();
        };
        let slot = cache.and_then(|cache| cache.slot(&(language as u8, &text)));
        slot.as_ref().and_then(|slot| slot.load()).unwrap_or_else(|| {
            let source = Self::parse(text, language, annotate);
            slot.inspect(|slot| slot.store(&source));
            source
        })
    }

    fn parse(text: String, language: Language, annotate: fn(&Document) -> Notes) -> Self {
        let document = Document::new(text, language, None);
        if language == Language::Text || document.excess().is_some() {
            return Self::opaque();
        }
        let (summary, mut notes) = (Summary::with_types(&document), annotate(&document));
        if document.tree().damage() > 0 {
            notes.open.extend(summary.classes.keys().cloned().chain([String::new()]));
        }
        Self { summary, notes }
    }
}

/// A deprecation note on one line.
pub(crate) fn note(text: &str) -> String {
    let mut line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.truncate(line.floor_char_boundary(NOTE_BYTES));
    line
}

/// The name of a member of something, which may be the module that has the empty name.
pub(crate) fn joined(owner: &str, member: &str) -> String {
    if owner.is_empty() { member.to_owned() } else { format!("{owner}.{member}") }
}
