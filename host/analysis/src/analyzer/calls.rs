//! Decides which plugins are called for a file, with which rules, and how much of its tree each one sees.

use recoat_model::Span;
use recoat_plugin::Rule;
use recoat_syntax::Document;

/// A rule whose triggers, languages and dialects allow the file.
pub(super) struct Woken<'a> {
    pub rule: &'a Rule,
    /// The places that matter to it. `None` stands for all.
    pub marks: Option<Vec<Span>>,
}

pub(super) struct PluginCall<'a> {
    pub plugin: usize,
    pub rules: Vec<Woken<'a>>,
}

impl<'a> PluginCall<'a> {
    /// Drops the rules that the whole tree shows to have nothing to find.
    pub fn narrow(calls: &mut Vec<Self>, document: &Document) {
        for call in &mut *calls {
            call.rules.retain(|woken| !woken.rule.broken_files || !document.syntax_errors().is_empty());
        }
        // A parse of the whole file would cost more than it saves, unless it has been made.
        if document.tree_so_far().is_some() {
            for Woken { rule, marks } in calls.iter_mut().flat_map(|call| &mut call.rules) {
                if let Some(marks) = marks.as_mut().filter(|_| rule.anchored) {
                    marks.retain(|mark| document.is_hit(&rule.kinds, *mark));
                }
            }
        }
        for call in &mut *calls {
            call.rules.retain(|woken| woken.marks.as_ref().is_none_or(|marks| !marks.is_empty()));
        }
        calls.retain(|call| !call.rules.is_empty());
    }

    /// Whether it can do without the functions that hold none of its marks.
    pub fn is_local(&self) -> bool {
        self.rules.iter().all(|woken| woken.rule.local && woken.marks.is_some())
    }

    pub fn marks(&self) -> impl Iterator<Item = Span> {
        self.rules.iter().flat_map(|woken| woken.marks.iter().flatten().copied())
    }

    /// The nodes at which each anchored rule has a hit in this tree.
    pub fn visits(&self, document: &Document) -> Vec<(&'a Rule, Vec<u32>)> {
        let hits = |Woken { rule, marks }: &Woken<'a>| {
            Some((*rule, document.hits(&rule.kinds, marks.as_ref().filter(|_| rule.anchored)?)))
        };
        self.rules.iter().filter_map(hits).collect()
    }
}
