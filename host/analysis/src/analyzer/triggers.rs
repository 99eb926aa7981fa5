//! Finds the triggers of all plugins in one pass over a file, so that an idle plugin costs nothing.

use std::collections::HashMap;
use std::sync::OnceLock;

use recoat_config::{Rules, Selection};
use recoat_model::Span;
use recoat_plugin::Rule;
use recoat_syntax::{Document, Language};

use crate::analyzer::search::Search;

#[derive(Default)]
pub(super) struct Triggers {
    pub are_for_many: bool,
    /// By language.
    tables: [OnceLock<Table>; Language::ALL.len()],
}

struct Table {
    search: Search,
    /// By the number that the search gives.
    triggers: Vec<Trigger>,
    /// By plugin, the number of the list for its libraries' modules. Those for its rules follow.
    first_lists: Vec<usize>,
    lists: usize,
}

struct Trigger {
    length: usize,
    /// Whether no letter may touch its start, and its end.
    is_bounded: [bool; 2],
    /// Those that get its places.
    lists: Vec<usize>,
}

pub(super) struct Found<'a> {
    first_lists: &'a [usize],
    lists: Vec<Vec<Span>>,
}

fn is_in_word(byte: Option<&u8>) -> bool {
    byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
}

impl Triggers {
    pub fn find(&self, rules: &Rules, idle: &[bool], document: &Document) -> Found<'_> {
        let (language, bytes) = (document.language(), document.text().as_bytes());
        let table = self.tables[language as usize].get_or_init(|| self.build(rules, idle, language));
        let mut lists = vec![Vec::new(); table.lists];
        table.search.find(bytes, |number, end| {
            let Trigger { length, is_bounded: [at_start, at_end], lists: wanting } = &table.triggers[number];
            let start = end - length;
            if !(*at_start & is_in_word(bytes.get(start.wrapping_sub(1)))
                | *at_end & is_in_word(bytes.get(end)))
            {
                wanting.iter().for_each(|list| lists[*list].push(Span::new(start as u32, end as u32)));
            }
        });
        Found { first_lists: &table.first_lists, lists }
    }

    fn build(&self, rules: &Rules, idle: &[bool], language: Language) -> Table {
        let (mut texts, mut triggers, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
        let mut add = |text, is_word: bool, list: usize| {
            let number = *numbers.entry((text, is_word)).or_insert_with(|| {
                let bytes = str::as_bytes(text);
                let is_bounded = [bytes.first(), bytes.last()].map(|edge| is_word && is_in_word(edge));
                texts.push(text);
                triggers.push(Trigger { length: bytes.len(), is_bounded, lists: Vec::new() });
                texts.len() - 1
            });
            triggers[number].lists.push(list);
        };
        let (mut first_lists, mut lists) = (Vec::new(), 0);
        for (loaded, is_idle) in rules.plugins.iter().zip(idle) {
            let (manifest, first) = (&loaded.plugin.manifest, lists);
            first_lists.push(first);
            lists += 1 + manifest.rules.len();
            // A YAML rule goes by grammar, which the project may choose for any file.
            let is_read = loaded.plugin.is_patterns() || loaded.plugin.reads(language);
            let all = manifest.rules.iter().zip(&loaded.selected).enumerate();
            let used =
                Vec::from_iter(all.filter(|(_, (_, selection))| is_read && **selection != Selection::Off));
            if !is_idle {
                for (number, (rule, _)) in used {
                    rule.all_triggers().for_each(|(text, is_word)| add(text, is_word, first + 1 + number));
                }
            } else if !used.is_empty() {
                manifest.libraries.values().for_each(|module| add(module, true, first));
            }
        }
        let search =
            Search::new(&texts, self.are_for_many).expect("a manifest's triggers are limited in size");
        Table { search, triggers, first_lists, lists }
    }
}

impl Found<'_> {
    /// The places that hold one of a rule's triggers, and could matter to it.
    pub fn of(&self, plugin: usize, number: usize, rule: &Rule, document: &Document) -> Vec<Span> {
        let places = self.lists[self.first_lists[plugin] + 1 + number].iter().copied();
        places.filter(|span| !rule.local || document.may_touch(&rule.kinds, *span)).collect()
    }

    /// Whether the file may import one of an idle plugin's modules.
    pub fn names_library(&self, plugin: usize, document: &Document) -> bool {
        self.lists[self.first_lists[plugin]].iter().any(|span| document.may_import(*span))
    }
}
