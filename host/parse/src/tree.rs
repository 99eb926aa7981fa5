//! A syntax tree as one array, in the layout that plugins receive.

use std::sync::LazyLock;

use recoat_model::Span;

const WORDS: usize = 5;
const MISSING: u32 = 1 << 31;
/// It follows the root and its own statement.
const FIRST_EXPRESSION: u32 = 2;

/// The names that a tree's numbers stand for.
#[derive(Debug)]
pub struct Vocabulary {
    /// Each kind's name, and whether it is named rather than a keyword or punctuation.
    pub kinds: Vec<(&'static str, bool)>,
    /// Field 0 is no field.
    pub fields: Vec<&'static str>,
    /// The kind of each of the grammar's symbols.
    symbols: Vec<u16>,
}

impl Vocabulary {
    const ERROR: u16 = 0;

    /// `extra` names the kinds that a language adds to its grammar's own.
    pub(crate) fn new(grammar: &'static tree_sitter::Language, extra: &[(&'static str, bool)]) -> Self {
        let mut kinds = vec![("ERROR", true)];
        let symbols = (0..grammar.node_kind_count() as u16).map(|symbol| {
            let Some(name) =
                grammar.node_kind_for_id(symbol).filter(|_| grammar.node_kind_is_visible(symbol))
            else {
                return Self::ERROR;
            };
            let kind = (name, grammar.node_kind_is_named(symbol));
            kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
                kinds.push(kind);
                kinds.len() - 1
            }) as u16
        });
        let symbols = symbols.collect();
        kinds.extend(extra);
        let fields = (0..=grammar.field_count() as u16).map(|id| grammar.field_name_for_id(id).unwrap_or(""));
        Self { kinds, fields: fields.collect(), symbols }
    }

    pub(crate) fn plain() -> &'static Self {
        static PLAIN: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary {
            kinds: vec![("text", true)],
            fields: vec![""],
            symbols: Vec::new(),
        });
        &PLAIN
    }

    pub(crate) fn kind(&self, name: &str, named: bool) -> u16 {
        self.kinds.iter().position(|kind| *kind == (name, named)).map_or(Self::ERROR, |index| index as u16)
    }

    pub(crate) fn field(&self, name: &str) -> u16 {
        self.fields.iter().position(|field| *field == name).unwrap_or(0) as u16
    }
}

#[derive(Debug)]
pub struct Tree {
    words: Vec<u32>,
    vocabulary: &'static Vocabulary,
    /// False spares a search for errors.
    may_be_damaged: bool,
}

/// A node while the tree is being built, when a language may still relabel it.
pub(crate) struct Draft {
    pub kind: u16,
    pub field: u16,
    pub span: Span,
    /// Leave this node out and give its children to its parent.
    pub splice: bool,
    /// The tree of this leaf's text alone, whose one expression takes its place.
    pub graft: Option<Tree>,
}

impl Tree {
    /// The tree of a text that has no syntax.
    pub fn plain(text: &str) -> Self {
        Self::leaf(Vocabulary::plain(), text.len() as u32)
    }

    pub(crate) fn leaf(vocabulary: &'static Vocabulary, len: u32) -> Self {
        Self { words: vec![0, 0, len, 0, 1], vocabulary, may_be_damaged: true }
    }

    /// From nodes that each follow their descendants: a head, a start, an end and the index of the first of those.
    pub(crate) fn of_postorder(nodes: &[[u32; 4]], vocabulary: &'static Vocabulary) -> Self {
        let mut words = vec![0; nodes.len() * WORDS];
        // Each ancestor's first descendant, and its own place in the result.
        let mut above: Vec<(u32, u32)> = Vec::new();
        for (index, &[head, start, end, first]) in nodes.iter().enumerate().rev() {
            while above.pop_if(|ancestor| ancestor.0 > index as u32).is_some() {}
            let (place, parent) = (first + above.len() as u32, above.last().map_or(0, |it| it.1));
            let after = place + index as u32 - first + 1;
            words[place as usize * WORDS..][..WORDS].copy_from_slice(&[head, start, end, parent, after]);
            above.push((first, place));
        }
        Self { words, vocabulary, may_be_damaged: false }
    }

    /// A copy of a Python tree with `pass` for the block that starts at each of these spans, which are in order.
    pub fn with_pass_for(&self, omitted: &[Span]) -> Self {
        let [block, statement, keyword] = [("block", true), ("pass_statement", true), ("pass", false)]
            .map(|(name, named)| self.vocabulary.kind(name, named));
        let (nodes, mut omitted) = (self.words.as_chunks::<WORDS>().0, omitted.iter().peekable());
        let mut copy: Vec<[u32; WORDS]> = Vec::with_capacity(nodes.len() / 4);
        // Each open node's place in the copy, and where its descendants end in the original.
        let (mut open, mut index) = (Vec::<(usize, u32)>::new(), 0);
        while let Some(&[head, start, end, _, after]) = nodes.get(index as usize) {
            let place = copy.len() as u32;
            copy.push([head, start, end, open.last().map_or(0, |parent| parent.0 as u32), place + 1]);
            index += 1;
            if after > index {
                open.push((place as usize, after));
            }
            if head as u16 == block {
                while omitted.next_if(|span| span.start < start).is_some() {}
                if let Some(span) = omitted.next_if(|span| span.start == start) {
                    copy.push([statement.into(), start, span.end, place, place + 3]);
                    copy.push([keyword.into(), start, span.end, place + 1, place + 3]);
                    index = after;
                }
            }
            while let Some((done, _)) = open.pop_if(|(_, after)| *after == index) {
                copy[done][4] = copy.len() as u32;
            }
        }
        Self { words: copy.into_flattened(), ..*self }
    }

    /// `mend` sees each node with its parent's kind.
    pub(crate) fn flatten(
        parsed: &tree_sitter::Tree,
        vocabulary: &'static Vocabulary,
        mut mend: impl FnMut(&mut Draft, u16),
    ) -> Self {
        let mut words: Vec<u32> = Vec::with_capacity(parsed.root_node().descendant_count() * WORDS);
        let has_error = parsed.root_node().has_error();
        let mut cursor = parsed.walk();
        // For each node that the cursor is inside: the flat node that takes its children, and
        // whether that is the node itself.
        let mut open: Vec<(usize, bool)> = Vec::new();
        loop {
            let node = cursor.node();
            let parent = open.last().map_or(0, |(index, _)| *index);
            let mut draft = Draft {
                kind: vocabulary
                    .symbols
                    .get(usize::from(node.kind_id()))
                    .copied()
                    .unwrap_or(Vocabulary::ERROR),
                field: cursor.field_id().map_or(0, u16::from),
                span: Span::new(node.start_byte() as u32, node.end_byte() as u32),
                splice: false,
                graft: None,
            };
            mend(&mut draft, words.get(parent * WORDS).map_or(0, |word| *word as u16));
            let index = words.len() / WORDS;
            if let Some(expression) = draft.graft.as_ref().and_then(|graft| graft.node(FIRST_EXPRESSION)) {
                expression.copy_to(&mut words, &draft, parent as u32);
            } else if !draft.splice {
                let missing = if has_error && node.is_missing() { MISSING } else { 0 };
                let head = u32::from(draft.kind) | u32::from(draft.field) << 16 | missing;
                words.extend([head, draft.span.start, draft.span.end, parent as u32, index as u32 + 1]);
            }
            if cursor.goto_first_child() {
                open.push(if draft.splice { (parent, false) } else { (index, true) });
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some((index, own)) = open.pop() else {
                    return Self { words, vocabulary, may_be_damaged: true };
                };
                if own {
                    words[index * WORDS + 4] = (words.len() / WORDS) as u32;
                }
                cursor.goto_parent();
            }
        }
    }

    /// How much of the text the parser could not read, in bytes. It is 0 only for a tree with no error.
    pub fn damage(&self) -> u32 {
        if !self.may_be_damaged {
            return 0;
        }
        let (mut damage, mut counted) = (0, 0);
        for &[head, start, end, ..] in self.words.as_chunks::<WORDS>().0 {
            if (head as u16 == Vocabulary::ERROR || head & MISSING != 0) && start >= counted {
                damage += (end - start).max(1);
                counted = end;
            }
        }
        damage
    }

    /// Gives the root the children of another tree's, whose text starts at `offset` of this one's.
    pub(crate) fn append(&mut self, other: &Self, offset: u32) {
        let shift = (self.words.len() / WORDS) as u32 - 1;
        for &[head, start, end, parent, after] in &other.words.as_chunks::<WORDS>().0[1..] {
            let parent = if parent == 0 { 0 } else { parent + shift };
            self.words.extend([head, start + offset, end + offset, parent, after + shift]);
        }
        self.words[2] = other.words[2] + offset;
        self.words[4] = (self.words.len() / WORDS) as u32;
    }

    /// This tree, or another of the same text if that has less damage.
    pub(crate) fn or_if_sounder(self, other: Self) -> Self {
        if other.damage() < self.damage() { other } else { self }
    }

    #[inline]
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    #[inline]
    pub fn vocabulary(&self) -> &'static Vocabulary {
        self.vocabulary
    }

    #[inline]
    pub fn root(&self) -> Node<'_> {
        Node { tree: self, id: 0 }
    }

    #[inline]
    pub fn node(&self, id: u32) -> Option<Node<'_>> {
        ((id as usize) < self.words.len() / WORDS).then_some(Node { tree: self, id })
    }

    /// The nodes that overlap a span or border on it, from the last to the first.
    pub fn nodes_touching(&self, span: Span) -> impl Iterator<Item = Node<'_>> {
        let (nodes, _) = self.words.as_chunks::<WORDS>();
        let [first, after] =
            [span.start, span.end + 1].map(|at| nodes.partition_point(|node| node[1] < at) as u32);
        let starting_inside = (first..after).rev().map(|id| Node { tree: self, id });
        let starting_before =
            first.checked_sub(1).into_iter().flat_map(|id| Node { tree: self, id }.lineage());
        starting_inside.chain(starting_before.filter(move |node| node.span().end >= span.start))
    }

    /// The smallest node that holds the byte at `offset`.
    pub fn node_at(&self, offset: u32) -> Node<'_> {
        let (nodes, _) = self.words.as_chunks::<WORDS>();
        let last = nodes.partition_point(|node| node[1] <= offset).saturating_sub(1);
        let node = Node { tree: self, id: last as u32 };
        node.lineage().find(|node| offset < node.span().end).unwrap_or(self.root())
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    id: u32,
}

impl PartialEq for Node<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'a> Node<'a> {
    #[inline]
    fn word(self, index: usize) -> u32 {
        self.tree.words[self.id as usize * WORDS + index]
    }

    #[inline]
    fn at(self, id: u32) -> Self {
        Self { tree: self.tree, id }
    }

    /// Appends this subtree to another tree's words, at the place and in the field of `draft`.
    fn copy_to(self, words: &mut Vec<u32>, draft: &Draft, parent: u32) {
        let first = words.len();
        let moved = |id: u32| id + (first / WORDS) as u32 - self.id;
        for node in self.subtree() {
            let Span { start, end } = node.span();
            let (start, end) = (draft.span.start + start, draft.span.start + end);
            let parent = if node == self { parent } else { moved(node.word(3)) };
            words.extend([node.word(0), start, end, parent, moved(node.word(4))]);
        }
        words[first] |= u32::from(draft.field) << 16;
    }

    #[inline]
    pub fn id(self) -> u32 {
        self.id
    }

    /// The place of its kind in [`Vocabulary::kinds`].
    #[inline]
    pub fn kind_index(self) -> usize {
        usize::from(self.word(0) as u16)
    }

    #[inline]
    pub fn kind(self) -> &'static str {
        self.tree.vocabulary.kinds[self.kind_index()].0
    }

    #[inline]
    pub fn is_named(self) -> bool {
        self.tree.vocabulary.kinds[self.kind_index()].1
    }

    #[inline]
    pub fn is_missing(self) -> bool {
        self.word(0) & MISSING != 0
    }

    /// The field that this node fills in its parent, or an empty string.
    #[inline]
    pub fn field_name(self) -> &'static str {
        self.tree.vocabulary.fields[((self.word(0) & !MISSING) >> 16) as usize]
    }

    #[inline]
    pub fn span(self) -> Span {
        Span::new(self.word(1), self.word(2))
    }

    #[inline]
    pub fn text(self, source: &str) -> &str {
        source.get(self.span().range()).unwrap_or_default()
    }

    #[inline]
    pub fn parent(self) -> Option<Self> {
        (self.id != 0).then(|| self.at(self.word(3)))
    }

    /// This node, then its ancestors.
    #[inline]
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> {
        let within = move |id: u32| (id < self.word(4)).then(|| self.at(id));
        std::iter::successors(within(self.id + 1), move |child| within(child.word(4)))
    }

    /// The children that are neither punctuation, keywords nor comments.
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = Self> {
        self.children()
            .filter(|child| child.is_named() && !matches!(child.kind(), "comment" | "line_continuation"))
    }

    #[inline]
    pub fn field(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.field_name() == name)
    }

    /// This node and everything in it, in document order.
    #[inline]
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.id..self.word(4)).map(move |id| self.at(id))
    }

    #[inline]
    pub fn holds(self, other: Self) -> bool {
        (self.id..self.word(4)).contains(&other.id)
    }
}
