//! Finds the triggers of all plugins in one pass over a file, so that an idle plugin costs nothing.

use std::collections::HashMap;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use recoat_config::{Rules, Selection};
use recoat_model::Span;
use recoat_plugin::Rule;
use recoat_syntax::{Document, Language};

/// Past this many bytes of triggers, the fastest automaton would take tens of megabytes.
const MOST_DFA_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Triggers {
    pub are_for_many: bool,
    /// By language.
    searches: [OnceLock<Search>; Language::ALL.len()],
}

struct Search {
    automaton: AhoCorasick,
    /// By trigger, whether it counts only as a whole word.
    is_word: Vec<bool>,
    /// By plugin and rule, the numbers of its triggers.
    patterns: Vec<Vec<Vec<usize>>>,
    /// By plugin, the numbers of its libraries' modules. They stand in for the triggers of an idle one.
    modules: Vec<Vec<usize>>,
}

pub(super) struct Found<'a> {
    search: &'a Search,
    /// By trigger.
    places: Vec<Vec<Span>>,
}

impl Triggers {
    pub fn find(&self, rules: &Rules, idle: &[bool], document: &Document) -> Found<'_> {
        let (language, bytes) = (document.language(), document.text().as_bytes());
        let search = self.searches[language as usize].get_or_init(|| self.build(rules, idle, language));
        let is_in_word =
            |at: usize| bytes.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
        let mut places = vec![Vec::new(); search.automaton.patterns_len()];
        for it in search.automaton.find_overlapping_iter(if places.is_empty() { "" } else { document.text() })
        {
            if !(search.is_word[it.pattern()]
                && (is_in_word(it.start().wrapping_sub(1)) || is_in_word(it.end())))
            {
                places[it.pattern()].push(Span::new(it.start() as u32, it.end() as u32));
            }
        }
        Found { search, places }
    }

    fn build(&self, rules: &Rules, idle: &[bool], language: Language) -> Search {
        let (mut texts, mut numbers) = (Vec::new(), HashMap::new());
        let mut number = |text| {
            *numbers.entry(text).or_insert_with(|| {
                texts.push(text);
                texts.len() - 1
            })
        };
        let (mut patterns, mut modules) = (Vec::new(), Vec::new());
        for (loaded, is_idle) in rules.plugins.iter().zip(idle) {
            // A YAML rule goes by grammar, which the project may choose for any file.
            let is_read = loaded.plugin.is_patterns() || loaded.plugin.reads(language);
            let own = loaded.plugin.manifest.rules.iter().zip(&loaded.selected).map(|(rule, selection)| {
                let is_used = is_read && !is_idle && *selection != Selection::Off;
                rule.all_triggers().filter(|_| is_used).map(&mut number).collect()
            });
            patterns.push(own.collect());
            let names = loaded.plugin.manifest.libraries.values().filter(|_| is_read && *is_idle);
            modules.push(names.map(|module| number((module.as_str(), true))).collect());
        }
        let (texts, is_word): (Vec<&str>, _) = texts.into_iter().unzip();
        let is_fast =
            self.are_for_many && texts.iter().map(|text| text.len()).sum::<usize>() <= MOST_DFA_BYTES;
        let kind = if is_fast { AhoCorasickKind::DFA } else { AhoCorasickKind::NoncontiguousNFA };
        let automaton = AhoCorasick::builder().kind(Some(kind)).build(texts);
        Search {
            automaton: automaton.expect("a manifest's triggers are limited in size"),
            is_word,
            patterns,
            modules,
        }
    }
}

impl Found<'_> {
    /// The places that hold one of a rule's triggers, and could matter to it.
    pub fn of<'a>(
        &'a self,
        plugin: usize,
        number: usize,
        rule: &'a Rule,
        document: &'a Document,
    ) -> impl Iterator<Item = Span> + 'a {
        let places =
            self.search.patterns[plugin][number].iter().flat_map(|pattern| &self.places[*pattern]).copied();
        places.filter(|span| !rule.local || document.may_touch(&rule.kinds, *span))
    }

    pub fn names_library(&self, plugin: usize) -> bool {
        self.search.modules[plugin].iter().any(|pattern| !self.places[*pattern].is_empty())
    }

    pub fn has(&self, plugin: usize, number: usize, rule: &Rule, document: &Document) -> bool {
        self.of(plugin, number, rule, document).next().is_some()
    }
}
