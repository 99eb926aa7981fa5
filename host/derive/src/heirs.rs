//! Successors that the new version's docstrings name, when they look back on an old name.

use recoat_packages::python::Definition;
use recoat_table::{Kind, names};

use crate::comparison::definition;
use crate::prose::spells;
use crate::search::Search;

const HEIR: u32 = 78;
const MOST_MODULES: usize = 25;
/// Before an old name, each of these says that the thing with the docstring has taken its place.
const LOOKING_BACK: [&str; 7] =
    ["renamed from", "formerly", "previously", "replaces", "replacement for", "supersedes", "used to be"];
/// How many words may stand between one of those and the name, as in "previously known as".
const MOST_BETWEEN: usize = 3;

/// The sentences of a docstring that hold a word.
fn sentences(found: &Definition, word: &str) -> Vec<String> {
    let paragraphs = found.docstring.split("\n\n").filter(|paragraph| spells(paragraph, word));
    let joined = paragraphs.map(|paragraph| Vec::from_iter(paragraph.split_whitespace()).join(" "));
    let all = joined.flat_map(|paragraph| Vec::from_iter(paragraph.split(". ").map(str::to_owned)));
    all.filter(|sentence| spells(sentence, word)).collect()
}

/// What a docstring says of a word that was renamed or replaced, from that word on.
pub(crate) fn news_of(found: &Definition, word: &str) -> Vec<String> {
    let is_news = |sentence: &String| {
        ["renamed", "replaced", "instead", "favor", "favour"]
            .iter()
            .any(|cue| spells(&sentence.to_lowercase(), cue))
    };
    let from_word = |sentence: String| Some(sentence[sentence.find(word)?..].to_owned());
    sentences(found, word).into_iter().filter(is_news).filter_map(from_word).collect()
}

fn looks_back(sentence: &str, word: &str) -> bool {
    let before = sentence[..sentence.rfind(word).unwrap_or(0)].to_lowercase();
    let between = |cue: &&str| Some(before.rsplit_once(*cue)?.1.split_whitespace().count());
    LOOKING_BACK.iter().filter_map(between).any(|count| count <= MOST_BETWEEN)
}

impl Search<'_> {
    pub fn by_heirs(&mut self) {
        let (new, word) = (self.versions.new, self.word().to_owned());
        let mut candidates = Vec::new();
        if self.kind == Kind::Member {
            for text in
                definition(new, self.owner()).iter().flat_map(|class| news_of(&class.definition, &word))
            {
                self.by_text("The new version", &text);
            }
            let members = self.versions.new_members(self.owner());
            candidates.extend(members.iter().map(|member| format!("{}.{member}", self.owner())));
        } else {
            let modules = self.versions.library_modules(&self.name);
            for module in modules.iter().filter(|module| new.spells(module, &word)).take(MOST_MODULES) {
                let outline = new.outline(module);
                let speakers = outline.members("").filter(|(_, found)| spells(&found.docstring, &word));
                candidates.extend(speakers.map(|(other, _)| format!("{module}.{other}")));
            }
        }
        for name in candidates {
            let said = definition(new, &name).map(|place| sentences(&place.definition, &word));
            if said.iter().flatten().any(|sentence| looks_back(sentence, &word)) {
                let reason =
                    format!("The docstring of `{}` says that it took this one's place.", names::last(&name));
                self.succeed(&name, HEIR, &reason);
            }
        }
    }
}
