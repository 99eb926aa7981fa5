//! Reads a state out of the weave: as texts for plugins, and as the bytes that belong on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use recoat_analysis::Overlay;
use recoat_gate::{ChangeId, ChangeSet};
use recoat_model::{FileOperation, FileResult, Import, LineIndex, Span};
use recoat_plugin::parallel;
use recoat_syntax::EncodeError;

use crate::{Weave, Woven};

/// One edited file, with its unused imports dropped.
pub struct Rendered {
    pub text: Arc<str>,
    /// Fails if the file's encoding lacks a character.
    pub bytes: Result<Vec<u8>, EncodeError>,
    /// For each line, the original line that it comes from.
    pub origins: Vec<u32>,
    /// For each line that was edited, the changes that did it.
    pub editors: BTreeMap<u32, Vec<ChangeId>>,
    /// The lines that only an added import made or changed. Their running says nothing of the line they stand at.
    pub import_lines: BTreeSet<u32>,
    /// The spans of the view that were dropped, and the length of what stands for each.
    dropped: Vec<(Span, u32)>,
}

impl Rendered {
    /// Where a span of the view is now, unless it went with an import.
    pub fn follow(&self, span: Span) -> Option<Span> {
        let shift = |offset: u32| {
            let earlier = self.dropped.iter().filter(|(gone, _)| gone.start < offset);
            earlier.fold(offset, |now, (gone, length)| now + length - (gone.end.min(offset) - gone.start))
        };
        let is_gone = self.dropped.iter().any(|(gone, _)| gone.contains(span));
        (!is_gone).then(|| Span::new(shift(span.start), shift(span.end)))
    }

    /// The first line that comes from an original line or a later one.
    pub fn line_from(&self, original: u32) -> u32 {
        self.origins.partition_point(|origin| *origin < original) as u32 + 1
    }
}

impl Weave {
    /// The edited files, of those for which `wanted` holds.
    pub fn render(
        &mut self,
        state: &ChangeSet,
        wanted: impl Fn(&str) -> bool,
    ) -> BTreeMap<String, Arc<Rendered>> {
        let edited = self
            .woven
            .iter()
            .filter(|(path, _)| wanted(path))
            .map(|(path, woven)| (path, woven, woven.in_force(state)));
        let edited: Vec<_> = edited.filter(|(.., ids)| !ids.is_empty()).collect();
        let rendered = parallel::map(&edited, |(path, woven, ids)| {
            let latest = woven.rendered.clone().filter(|(known, _)| known == ids);
            ((*path).clone(), latest.unwrap_or_else(|| (ids.clone(), Arc::new(woven.render(state)))))
        });
        let remember = |(path, (ids, rendered)): (String, (_, Arc<Rendered>))| {
            self.woven
                .entry(path.clone())
                .and_modify(|woven| woven.rendered = Some((ids, Arc::clone(&rendered))));
            (path, rendered)
        };
        rendered.into_iter().map(remember).collect()
    }

    pub fn operations<'a>(&'a self, state: &'a ChangeSet) -> impl Iterator<Item = &'a FileOperation> {
        self.operations.iter().filter(|(id, _)| state.contains(*id)).map(|(_, operation)| operation)
    }

    /// The project as plugins see it.
    pub fn overlay(&mut self, state: &ChangeSet) -> Overlay {
        let edited = self.woven.iter_mut().filter(|(_, woven)| !woven.in_force(state).is_empty());
        let edited =
            edited.map(|(path, woven)| (path.clone(), Arc::clone(&woven.view(state).text))).collect();
        self.overlay_of(state, edited)
    }

    /// The project as it would be on disk.
    pub fn rendered_overlay(&mut self, state: &ChangeSet) -> Overlay {
        let texts =
            self.render(state, |_| true).into_iter().map(|(path, file)| (path, Arc::clone(&file.text)));
        self.overlay_of(state, texts.collect())
    }

    pub fn overlay_of(&self, state: &ChangeSet, edited: BTreeMap<String, Arc<str>>) -> Overlay {
        let mut overlay = Overlay::new(&self.files);
        for operation in self.operations(state) {
            match operation {
                FileOperation::Create { path, text } => {
                    overlay.replaced.insert(path.clone(), Some(text.as_str().into()))
                }
                FileOperation::Delete { path } => overlay.replaced.insert(path.clone(), None),
                FileOperation::Move { from, to } => {
                    let unedited = || {
                        self.files
                            .read_any(from)
                            .map_or_else(|_| "".into(), |source| source.text.as_str().into())
                    };
                    overlay
                        .replaced
                        .insert(to.clone(), Some(edited.get(from).cloned().unwrap_or_else(unedited)));
                    overlay.replaced.insert(from.clone(), None)
                }
            };
        }
        overlay.edited = edited;
        overlay
    }

    /// What belongs on disk, for a state that the guard has passed.
    pub fn results(&mut self, state: &ChangeSet) -> Result<Vec<FileResult>, recoat_project::Error> {
        let result =
            |path: &String, before, after| FileResult { path: path.clone(), before, after, moved_from: None };
        let mut results = BTreeMap::new();
        for (path, rendered) in self.render(state, |_| true) {
            let before = &self.original(&path).bytes;
            let after = rendered.bytes.as_ref().unwrap_or(before);
            results.insert(path.clone(), result(&path, Some(before.clone()), Some(after.clone())));
        }
        for operation in self.operations(state) {
            let (from, to) = match operation {
                FileOperation::Create { path, text } => {
                    results.insert(path.clone(), result(path, None, Some(text.clone().into_bytes())));
                    continue;
                }
                FileOperation::Move { from, to } => (from, Some(to)),
                FileOperation::Delete { path } => (path, None),
            };
            let old = match results.remove(from) {
                Some(edited) => edited,
                None => {
                    let read = self.files.read_any(from).map(|original| original.bytes.clone());
                    let bytes = read.or_else(|_| self.files.project.read(from))?;
                    result(from, Some(bytes.clone()), Some(bytes))
                }
            };
            results.insert(from.clone(), result(from, old.before, None));
            if let Some(to) = to {
                results.insert(
                    to.clone(),
                    FileResult { moved_from: Some(from.clone()), ..result(to, None, old.after) },
                );
            }
        }
        Ok(results.into_values().filter(|result| result.before != result.after).collect())
    }
}

impl Woven {
    fn render(&self, state: &ChangeSet) -> Rendered {
        let view = self.strand.view(state);
        let drops: Vec<&Import> =
            self.drops.iter().filter(|(id, _)| state.contains(*id)).map(|drop| &drop.1).collect();
        let mut edits = Vec::new();
        let added = self.imports.iter().filter(|(_, ids)| ids.iter().any(|id| state.contains(*id)));
        let mut added: Vec<&str> = added.map(|(text, _)| text.trim()).collect();
        // A fix may also have moved an import to a module that the file imports from already.
        let line_at = |offset: u32| {
            let (before, after) = view.text.split_at(offset as usize);
            &view.text[before.rfind('\n').map_or(0, |at| at + 1)
                ..before.len() + after.find('\n').unwrap_or(after.len())]
        };
        let moved = view
            .edits()
            .filter(|(span, _)| view.text[..span.start as usize].ends_with("from "))
            .map(|(span, _)| line_at(span.start));
        added.extend(moved.filter(|line| line.starts_with("from ")));
        if !drops.is_empty() || !added.is_empty() {
            edits = self.original.source(Some(&view.text)).document.tidy_imports(&drops, &added);
            edits.retain(|edit| !edit.span.is_empty());
            edits.sort_by_key(|edit| edit.span);
        }
        // Each piece, with its offset in the original if it has one, and the offset that it stands at there.
        let mut pieces: Vec<(&str, Option<u32>, u32)> = Vec::new();
        let mut done = 0;
        let end = (Span::empty(view.text.len() as u32), "");
        for (span, text) in edits.iter().map(|edit| (edit.span, edit.text.as_str())).chain([end]) {
            for (piece, offset) in view.pieces(Span::new(done, span.start.max(done))) {
                pieces.push((piece, offset, view.origin(done)));
                done += piece.len() as u32;
            }
            pieces.push((text, None, view.origin(span.start)));
            done = span.end;
        }

        let (mut origins, mut at_line_start) = (Vec::new(), true);
        for &(piece, offset, origin) in &pieces {
            let mut start = origin;
            for line in piece.split_inclusive('\n') {
                origins.extend(at_line_start.then(|| self.lines.line(start)));
                at_line_start = line.ends_with('\n');
                start += offset.map_or(0, |_| line.len() as u32);
            }
        }
        let text: String = pieces.iter().map(|piece| piece.0).collect();
        let lines = LineIndex::new(&text);
        debug_assert!(lines.count() as usize - origins.len() <= 1);
        let bytes = self.original.encoding.encode(pieces.iter().map(|piece| (piece.0, piece.1)));
        let dropped = edits.iter().map(|edit| (edit.span, edit.text.len() as u32)).collect();
        let mut rendered = Rendered {
            text: text.into(),
            bytes,
            origins,
            editors: BTreeMap::new(),
            import_lines: BTreeSet::new(),
            dropped,
        };
        for (span, id) in view.edits() {
            let Some(span) = rendered.follow(span) else { continue };
            // Text that begins with a line break adds lines, and leaves alone the one that it follows.
            let follows =
                !span.is_empty() && rendered.text.as_bytes().get(span.start as usize) == Some(&b'\n');
            let first = lines.line(span.start + u32::from(follows));
            for line in first..=lines.line(span.end.saturating_sub(1)).max(first) {
                rendered.editors.entry(line).or_default().push(id);
            }
        }
        let is_import = |id: &ChangeId| self.imports.values().any(|ids| ids.contains(id));
        let by_imports = rendered.editors.iter().filter(|(_, ids)| ids.iter().all(is_import));
        rendered.import_lines = by_imports.map(|(line, _)| *line).collect();
        rendered
    }
}
