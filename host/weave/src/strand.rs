//! One file's text with every proposed edit woven in, so that any compatible set of changes can be
//! read out of it, whichever round each was made in.

use std::sync::Arc;

use recoat_gate::{ChangeId, ChangeSet, Entry};
use recoat_model::{Edit, Span};

use crate::gap_list::GapList;

/// Where new text goes among other new text in the same gap.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// It ends something of this width. Inner ends come first.
    Closing(u32),
    /// Future imports, plain ones, then `from` imports, each sorted.
    Import(u8, String),
    Line,
    /// It begins something of this width. Outer beginnings come first.
    Opening(std::cmp::Reverse<u32>),
    /// It stands for the text that follows.
    Replacement,
}

/// A character, by the piece that holds it. It stays the same whatever is edited around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Anchor {
    piece: usize,
    offset: u32,
}

impl Anchor {
    pub fn is_original(self) -> bool {
        self.piece == 0
    }
}

/// The original text, which is the first, or one edit's new text.
struct Piece {
    text: String,
    by: Option<ChangeId>,
    order: Order,
}

/// A stretch of one piece. It is never empty.
#[derive(Clone)]
struct Segment {
    piece: usize,
    span: Span,
    deleted_by: Vec<ChangeId>,
}

pub struct Strand {
    pieces: Vec<Piece>,
    segments: GapList<Segment>,
    cursor: Cursor,
}

/// Where the last edit was. Edits mostly come in order, so the search for the next starts here.
#[derive(Default)]
struct Cursor {
    state: ChangeSet,
    index: usize,
    /// How much text the segments before it show in that state.
    offset: u32,
}

/// The text in one state.
pub struct View {
    pub text: Arc<str>,
    runs: Vec<Run>,
    /// Where each change in force took text out.
    deletions: Vec<(u32, ChangeId)>,
    original_length: u32,
}

#[derive(Clone, Copy)]
struct Run {
    span: Span,
    anchor: Anchor,
    by: Option<ChangeId>,
    /// Its offset in the original text, or for new text the offset at which it went in.
    origin: u32,
    /// Whether it is new text that stands for some old text, and not merely beside it.
    replaces: bool,
}

impl Strand {
    pub fn new(text: &str) -> Self {
        let whole = Segment { piece: 0, span: Span::new(0, text.len() as u32), deleted_by: Vec::new() };
        let segments = if text.is_empty() { Vec::new() } else { vec![whole] };
        let pieces = vec![Piece { text: text.to_owned(), by: None, order: Order::Replacement }];
        Self { pieces, segments: GapList::new(segments), cursor: Cursor::default() }
    }

    fn writer(&self, segment: &Segment) -> Option<ChangeId> {
        self.pieces[segment.piece].by
    }

    fn is_written(&self, segment: &Segment, state: &ChangeSet) -> bool {
        self.writer(segment).is_none_or(|id| state.contains(id))
    }

    fn is_visible(&self, segment: &Segment, state: &ChangeSet) -> bool {
        self.is_written(segment, state) && !segment.deleted_by.iter().any(|id| state.contains(*id))
    }

    pub fn view(&self, state: &ChangeSet) -> View {
        let (mut text, mut runs, mut passed) = (String::new(), Vec::new(), 0);
        let mut deletions = Vec::new();
        for segment in self.segments.starting_at(0) {
            let deleters = segment.deleted_by.iter().filter(|id| state.contains(**id));
            deletions.extend(deleters.map(|id| (text.len() as u32, *id)));
            if self.is_visible(segment, state) {
                let span = Span::new(text.len() as u32, text.len() as u32 + segment.span.len());
                let anchor = Anchor { piece: segment.piece, offset: segment.span.start };
                let replaces = segment.piece > 0 && self.pieces[segment.piece].order == Order::Replacement;
                runs.push(Run { span, anchor, by: self.writer(segment), origin: passed, replaces });
                text += &self.pieces[segment.piece].text[segment.span.range()];
            }
            if segment.piece == 0 {
                passed = segment.span.end;
            }
        }
        View { text: text.into(), runs, deletions, original_length: passed }
    }

    /// The hidden segments at an offset of the state's text, after splitting a segment that spans it.
    fn gap(&mut self, state: &ChangeSet, offset: u32) -> std::ops::Range<usize> {
        if self.cursor.state.get_ref().storage() != state.get_ref().storage() {
            self.cursor = Cursor { state: state.clone(), ..Cursor::default() };
        }
        let (mut start, mut passed) = (self.cursor.index, self.cursor.offset);
        while start > 0 && passed >= offset {
            start -= 1;
            let segment = &self.segments[start];
            passed -= if self.is_visible(segment, state) { segment.span.len() } else { 0 };
        }
        let mut left = offset - passed;
        while left > 0 {
            let segment = &self.segments[start];
            start += 1;
            if !self.is_visible(segment, state) {
                continue;
            }
            if left < segment.span.len() {
                let (middle, mut rest) = (segment.span.start + left, segment.clone());
                (self.segments[start - 1].span.end, rest.span.start) = (middle, middle);
                self.segments.insert(start, rest);
            }
            left -= self.segments[start - 1].span.len();
        }
        (self.cursor.index, self.cursor.offset) = (start, offset);
        let hidden = self.segments.starting_at(start).take_while(|segment| !self.is_visible(segment, state));
        start..start + hidden.count()
    }

    /// Weaves in an edit of the state's text for the new change `id`, and notes in `entry` what
    /// that change then requires and conflicts with.
    pub fn weave(&mut self, state: &ChangeSet, id: ChangeId, edit: &Edit, order: Order, entry: &mut Entry) {
        let piece = Piece { text: edit.text.clone(), by: Some(id), order };
        let at = if edit.span.is_empty() {
            self.place_insertion(state, edit.span.start, &piece, entry)
        } else {
            self.delete(state, id, edit.span, entry)
        };
        if !piece.text.is_empty() {
            let span = Span::new(0, piece.text.len() as u32);
            self.segments.insert(at, Segment { piece: self.pieces.len(), span, deleted_by: Vec::new() });
            self.pieces.push(piece);
            self.cursor.index += usize::from(at < self.cursor.index);
        }
    }

    fn delete(&mut self, state: &ChangeSet, id: ChangeId, span: Span, entry: &mut Entry) -> usize {
        let first = self.gap(state, span.start).end;
        for index in first..self.gap(state, span.end).start {
            let segment = &self.segments[index];
            if self.is_visible(segment, state) {
                entry.requires.extend(self.writer(segment));
                entry.conflicts.extend(&segment.deleted_by);
                entry.requires.extend(self.trimmers(state, index));
                self.segments[index].deleted_by.push(id);
            } else if self.is_written(segment, state) {
                entry.requires.extend(segment.deleted_by.iter().filter(|other| state.contains(**other)));
            } else {
                entry.conflicts.extend(self.writer(segment));
            }
        }
        first
    }

    /// The changes that cut the text right beside a segment out of the same new piece. A change that replaces what they
    /// left has seen only that, so the rest must not come back.
    fn trimmers<'a>(&'a self, state: &'a ChangeSet, index: usize) -> impl Iterator<Item = ChangeId> + 'a {
        let piece = self.segments[index].piece;
        let is_hidden = move |segment: &&Segment| piece > 0 && !self.is_visible(segment, state);
        let before = self.segments.range(0..index).rev().take_while(is_hidden);
        let beside = before.chain(self.segments.starting_at(index + 1).take_while(is_hidden));
        let cut = beside.filter(move |segment| segment.piece == piece);
        cut.flat_map(|segment| segment.deleted_by.iter().copied()).filter(|id| state.contains(*id))
    }

    fn place_insertion(&mut self, state: &ChangeSet, offset: u32, new: &Piece, entry: &mut Entry) -> usize {
        let gap = self.gap(state, offset);
        let left = gap.start.checked_sub(1).map(|index| &self.segments[index]);
        if let (Some(left), Some(right)) = (left, self.segments.get(gap.end)) {
            entry.conflicts.extend(left.deleted_by.iter().filter(|id| right.deleted_by.contains(id)));
            entry.requires.extend(self.writer(left).filter(|_| left.piece == right.piece));
        }
        let is_lines = matches!(new.order, Order::Import(..) | Order::Line);
        let mut at = gap.start;
        for index in gap.clone() {
            let (segment, piece) = (&self.segments[index], &self.pieces[self.segments[index].piece]);
            if self.is_written(segment, state) {
                // Deleted text may come back, and there is no telling on which side it would belong,
                // unless what stands for it is just to the left.
                let deleters = segment.deleted_by.iter().filter(|id| state.contains(**id) && !is_lines);
                entry
                    .requires
                    .extend(deleters.filter(|id| left.and_then(|left| self.writer(left)) != Some(**id)));
                at = index + 1;
            } else if piece.order == new.order && (!is_lines || piece.text == new.text) {
                // Two fixes that wrap the same text or add the same line must each see the other's result.
                entry.conflicts.extend(piece.by);
            }
        }
        at + self
            .segments
            .range(at..gap.end)
            .take_while(|segment| self.pieces[segment.piece].order <= new.order)
            .count()
    }
}

impl View {
    fn runs(&self, span: Span) -> impl DoubleEndedIterator<Item = &Run> {
        let first = self.runs.partition_point(|run| run.span.end <= span.start);
        let count = self.runs[first..].partition_point(|run| run.span.start < span.end.max(span.start + 1));
        self.runs[first..first + count].iter()
    }

    pub fn anchor(&self, offset: u32) -> Option<Anchor> {
        self.runs(Span::empty(offset)).next().map(|run| run.anchor_at(offset))
    }

    /// A span's first and last original characters, or failing that its first character.
    pub fn identity(&self, span: Span) -> [Option<Anchor>; 2] {
        let original = || self.runs(span).filter(|run| run.anchor.is_original());
        let first = original().next().map(|run| run.anchor_at(span.start));
        let last = original().next_back().map(|run| run.anchor_at(span.end.saturating_sub(1)));
        [first.or_else(|| self.anchor(span.start)), last]
    }

    /// The changes that wrote some of a span.
    pub fn writers(&self, span: Span) -> impl Iterator<Item = ChangeId> {
        self.runs(span).filter_map(|run| run.by)
    }

    /// What each change in force wrote, and as an empty span each place where it took text out.
    pub fn edits(&self) -> impl Iterator<Item = (Span, ChangeId)> {
        let written = self.runs.iter().filter_map(|run| Some((run.span, run.by?)));
        written.chain(self.deletions.iter().map(|(offset, id)| (Span::empty(*offset), *id)))
    }

    /// The offset in the original text that an offset comes from.
    pub fn origin(&self, offset: u32) -> u32 {
        let run = self.runs(Span::empty(offset)).next().or(self.runs.last());
        run.map_or(0, |run| if run.by.is_none() { run.anchor_at(offset).offset } else { run.origin })
    }

    /// The span of the original text that a span stands for. What a fix has added around or after an expression makes
    /// another expression of it, which has none.
    pub fn original_of(&self, span: Span) -> Option<Span> {
        let (first, last) = (self.runs(span).next()?, self.runs(span).next_back()?);
        let start = match first.by {
            None => first.anchor_at(span.start).offset,
            Some(_) if first.replaces && first.span.start == span.start => first.origin,
            Some(_) => return None,
        };
        let end = match last.by {
            None => last.anchor_at(span.end.checked_sub(1)?).offset + 1,
            Some(_) if last.replaces && last.span.end == span.end => {
                self.runs(Span::empty(span.end)).next().map_or(self.original_length, |next| next.origin)
            }
            Some(_) => return None,
        };
        (start < end).then(|| Span::new(start, end))
    }

    /// A span's text in pieces, each with its offset in the original if it comes from there.
    pub fn pieces(&self, span: Span) -> impl Iterator<Item = (&str, Option<u32>)> {
        self.runs(span).map(move |run| {
            let part = Span::new(run.span.start.max(span.start), run.span.end.min(span.end));
            (&self.text[part.range()], run.by.is_none().then(|| run.anchor_at(part.start).offset))
        })
    }
}

impl Run {
    fn anchor_at(&self, offset: u32) -> Anchor {
        let inside = offset.clamp(self.span.start, self.span.end - 1) - self.span.start;
        Anchor { offset: self.anchor.offset + inside, ..self.anchor }
    }
}
