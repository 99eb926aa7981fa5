//! Holds every proposed change, and turns any state into the files that it stands for.
//!
//! Each change was made against the text of some round, yet the gate must be able to try any set of them. So a file
//! is kept as segments, each marked with the change that wrote it and those that delete it. Take
//! `print "%s" % xrange(2)`. In the first round, change 1 makes `print` a call and change 2 renames `xrange`. In the
//! second, change 3 makes an f-string of their result:
//!
//! ```text
//! segment      print | ␣  | ( | f"{range(2)}" | "%s" % | range | xrange | (2) | )
//! written by         |    | 1 | 3             |        | 2     |        |     | 1
//! deleted by         | 1  |   |               | 3      | 3     | 2      | 3   |
//! ```
//!
//! A set of changes is read out in one pass, which keeps each segment whose writer is in the set and none of whose
//! deleters is. `{1}` gives `print("%s" % xrange(2))`, and `{2, 3}` gives `print f"{range(2)}"`. Change 3 deleted
//! text that 2 wrote, so it requires 2. Another change that deleted `(2)` would conflict with 3.

mod gap_list;
mod render;
mod strand;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use recoat_analysis::{Files, Original, Unreadable};
use recoat_gate::{Candidate, Catalog, ChangeId, ChangeSet, Entry, Lines, Place};
use recoat_model::{Change, Edit, FileEdits, FileOperation, Import, ImportUse, LineIndex, Span};
use recoat_syntax::Evidence;

pub use crate::render::Rendered;
pub use crate::strand::{Anchor, View};
use crate::strand::{Order, Strand};

pub struct Weave {
    pub files: Arc<Files>,
    pub catalog: Catalog,
    woven: BTreeMap<String, Woven>,
    operations: Vec<(ChangeId, FileOperation)>,
}

struct Woven {
    original: Arc<Original>,
    lines: LineIndex,
    strand: Strand,
    /// The changes that touch this file.
    changes: Vec<ChangeId>,
    drops: Vec<(ChangeId, Import)>,
    /// The changes that add imports, by their text.
    imports: HashMap<String, Vec<ChangeId>>,
    /// The latest of each, with those of `changes` that were in force.
    view: Option<(Vec<ChangeId>, Arc<View>)>,
    rendered: Option<(Vec<ChangeId>, Arc<Rendered>)>,
}

/// One fix of a candidate: its change, and its finding's path and span.
pub type Part<'a> = (&'a Change, &'a str, Span);

impl Weave {
    pub fn new(files: Arc<Files>) -> Self {
        Self { files, catalog: Catalog::default(), woven: BTreeMap::new(), operations: Vec::new() }
    }

    /// Whether a change in the state already drops the import.
    pub fn is_dropping(&self, state: &ChangeSet, path: &str, import: &Import) -> bool {
        self.woven
            .get(path)
            .is_some_and(|woven| woven.drops.iter().any(|(id, old)| old == import && state.contains(*id)))
    }

    /// Makes a file ready for edits. Fails for one that the project does not have, such as a new one.
    pub fn open(&mut self, path: &str) -> Result<(), Unreadable> {
        if !self.woven.contains_key(path) {
            let original = self.files.read_any(path)?;
            let (lines, strand) = (LineIndex::new(&original.text), Strand::new(&original.text));
            self.woven.insert(
                path.into(),
                Woven {
                    original,
                    lines,
                    strand,
                    changes: Vec::new(),
                    drops: Vec::new(),
                    imports: HashMap::new(),
                    view: None,
                    rendered: None,
                },
            );
        }
        Ok(())
    }

    /// An opened file's text, before unused imports are dropped. This is what plugins see.
    pub fn view(&mut self, path: &str, state: &ChangeSet) -> Arc<View> {
        self.woven.get_mut(path).expect("a file is opened before it is viewed").view(state)
    }

    pub fn is_open(&self, path: &str) -> bool {
        self.woven.contains_key(path)
    }

    pub fn original(&self, path: &str) -> &Arc<Original> {
        &self.woven[path].original
    }

    /// The original lines that a span of an opened file's view comes from.
    pub fn lines(&self, path: &str, view: &View, span: Span) -> Lines {
        let line = |offset| self.original_lines(path).line(view.origin(offset));
        let first = line(span.start);
        first..=line(span.end.saturating_sub(1)).max(first)
    }

    pub fn place(&self, path: &str, view: &View, evidence: Evidence) -> Place {
        let [statement, proof, function] =
            [evidence.statement, evidence.proof, evidence.function].map(|span| self.lines(path, view, span));
        let Evidence { is_conclusive, is_in_class_body, .. } = evidence;
        Place { path: path.to_owned(), statement, proof, is_conclusive, function, is_in_class_body }
    }

    pub fn original_lines(&self, path: &str) -> &LineIndex {
        &self.woven[path].lines
    }

    /// For each path that the state touches, the changes that do.
    pub fn touched(&self, state: &ChangeSet) -> BTreeMap<String, Vec<ChangeId>> {
        let edited = self.woven.iter().map(|(path, woven)| (path, woven.in_force(state)));
        let mut touched: BTreeMap<String, Vec<ChangeId>> =
            edited.filter(|(_, ids)| !ids.is_empty()).map(|(path, ids)| (path.clone(), ids)).collect();
        for (id, operation) in self.operations.iter().filter(|(id, _)| state.contains(*id)) {
            operation.paths().into_iter().for_each(|path| touched.entry(path.into()).or_default().push(*id));
        }
        touched
    }

    /// Adds a candidate whose parts edit the opened files as `state` leaves them.
    pub fn add(
        &mut self,
        state: &ChangeSet,
        candidate: Candidate,
        parts: &[Part],
        requires: Vec<ChangeId>,
    ) -> ChangeId {
        let mut entry = Entry { candidate: Some(candidate), requires, conflicts: Vec::new() };
        let files = || parts.iter().flat_map(|part| part.0.files.iter().map(move |file| (file, part)));
        for (file, source) in files().flat_map(|(file, _)| file.uses.iter().map(move |source| (file, source)))
        {
            match source {
                ImportUse::Present(span) => {
                    entry.requires.extend(self.view(&file.path, state).writers(*span))
                }
                ImportUse::Added(edit) => entry.requires.extend(self.import(state, &file.path, edit)),
            }
        }
        let id = self.catalog.entries.len();
        for (file, &(_, home, span)) in files() {
            let woven = self.woven.get_mut(&file.path).expect("a file is opened before it is edited");
            for edit in &file.edits {
                let order = order(edit, file, (home == file.path).then_some(span));
                woven.strand.weave(state, id, edit, order, &mut entry);
            }
            woven.drops.extend(file.drops.iter().map(|import| (id, import.clone())));
            if woven.changes.last() != Some(&id) {
                woven.changes.push(id);
            }
        }
        for operation in parts.iter().flat_map(|part| &part.0.operations) {
            let meets =
                |other: &FileOperation| other.paths().iter().any(|path| operation.paths().contains(path));
            entry
                .conflicts
                .extend(self.operations.iter().filter(|(_, other)| meets(other)).map(|(other, _)| other));
            self.operations.push((id, operation.clone()));
        }
        self.catalog.push(entry)
    }

    /// The shared changes that add an import, and the blank line below it.
    fn import(&mut self, state: &ChangeSet, path: &str, edit: &Edit) -> Vec<ChangeId> {
        let woven = self.woven.get_mut(path).expect("a file is opened before it is edited");
        let (line, blank) = edit.text.split_at(edit.text.len() - usize::from(edit.text.ends_with("\n\n")));
        let mut ids = Vec::new();
        for text in [line, blank].into_iter().filter(|text| !text.is_empty()) {
            let known = woven.imports.entry(text.to_owned()).or_default();
            if let Some(id) = known.iter().find(|id| state.contains(**id) || self.catalog.fits(state, **id)) {
                ids.push(*id);
                continue;
            }
            let statement = text.trim_start_matches(['\n', ';', ' ']);
            let rank = ["from __future__", "import", "from", ""]
                .iter()
                .position(|start| statement.starts_with(start));
            let order = Order::Import(rank.unwrap_or(0) as u8, statement.to_lowercase());
            let (id, mut entry) = (self.catalog.entries.len(), Entry::default());
            woven.strand.weave(
                state,
                id,
                &Edit { span: edit.span, text: text.to_owned() },
                order,
                &mut entry,
            );
            woven.changes.push(id);
            known.push(id);
            ids.push(self.catalog.push(entry));
        }
        ids
    }
}

impl Woven {
    fn in_force(&self, state: &ChangeSet) -> Vec<ChangeId> {
        self.changes.iter().copied().filter(|id| state.contains(*id)).collect()
    }

    fn view(&mut self, state: &ChangeSet) -> Arc<View> {
        let ids = self.in_force(state);
        let latest = self.view.take().filter(|(known, _)| *known == ids);
        Arc::clone(&self.view.insert(latest.unwrap_or_else(|| (ids, Arc::new(self.strand.view(state))))).1)
    }
}

/// An insertion opens its fix if nothing of the fix comes before it, and otherwise closes something.
fn order(edit: &Edit, file: &FileEdits, finding: Option<Span>) -> Order {
    let edits = file.edits.iter().fold(edit.span, |extent, other| extent.cover(other.span));
    let extent = finding.filter(|_| edits.is_empty()).map_or(edits, |finding| finding.cover(edits));
    if !edit.span.is_empty() {
        Order::Replacement
    } else if edit.text.starts_with('\n') || edit.text.trim_end_matches([' ', '\t']).ends_with('\n') {
        Order::Line
    } else if edit.span.start == extent.start {
        Order::Opening(Reverse(extent.len()))
    } else {
        Order::Closing(edit.span.start - extent.start)
    }
}
