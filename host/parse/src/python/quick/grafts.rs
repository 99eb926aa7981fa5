//! Has tree-sitter parse the part on which the quick parser gave up, and takes its nodes.

use super::{Mark, Parsed, Parser, require};
use crate::python::parse::by_grammar;
use crate::python::scan::Mask;
use crate::python::tokens::Token;
use crate::python::word::Word;
use crate::tree::{Node, Tree};

/// Stands above an indented definition, so that the grammar reads it as part of a block.
const HEADER: &str = "if 1:\n";

impl Parser<'_> {
    /// Has tree-sitter parse the rest of the line.
    pub(super) fn graft(&mut self, Mark(_, start): Mark) -> Parsed {
        let (first, last) = (self.word, *self.line.tokens.last()?);
        let (end, is_header) =
            (last.span().end, matches!(first, Word::Elif | Word::Else | Word::Except | Word::Finally));
        // How the grammar reads a star in a bare list, or a line that ends in a comma, depends on the lines around it.
        let is_bare_star = |pair: &[Token]| {
            pair[1].word == Word::Star
                && pair[1].depth == 0
                && matches!(pair[0].word, Word::Comma | Word::Return | Word::Assign | Word::Yield)
        };
        let is_alone = first != Word::Star
            && !self.line.tokens.windows(2).any(is_bare_star)
            && !matches!(last.word, Word::Colon | Word::Comma | Word::Other);
        require(self.masks_in(start, end).is_empty() && !is_header && is_alone)?;
        let tree = by_grammar(&self.text[start as usize..end as usize], Vec::new(), &[]);
        require(tree.root().children().count() == 1)?;
        require(
            tree.root().subtree().all(|node| !matches!(node.kind(), "ERROR" | "block") && !node.is_missing()),
        )?;
        self.adopt(&tree, tree.root().children().next()?, start);
        self.extras.retain(|span| span.start >= end);
        self.end = end;
        self.go_to(self.line.tokens.len());
        Some(())
    }

    /// For the function or class whose line starts at this offset. It leaves the parser at the line after it.
    pub(super) fn graft_definition(&mut self, start: u32, indent: u32) -> Parsed {
        // What has a syntax error is not tried again with each definition around it.
        require(!std::mem::replace(&mut self.has_failed_graft, true))?;
        self.lexer.at = start as usize;
        self.next_line();
        let keyword = self.token()?.start;
        self.next_line();
        while self.indent().is_some_and(|inner| inner > indent) {
            self.next_line();
        }
        let end = if self.word == Word::End { self.text.len() as u32 } else { self.line.indent.start };
        let header = if indent > 0 { HEADER } else { "" };
        let shift = start.wrapping_sub(header.len() as u32);
        let moved =
            |mask: &&Mask| Mask { at: mask.at.wrapping_sub(shift), text: mask.text.clone(), ..**mask };
        let masks = Vec::from_iter(self.masks_in(start, end).iter().map(moved));
        let tree = by_grammar(
            &[header, &self.text[start as usize..end as usize]].concat(),
            masks.iter().collect(),
            &[],
        );
        let is_it = |node: &Node| {
            node.kind().ends_with("_definition") && node.span().start.wrapping_add(shift) == keyword
        };
        let definition = tree.root().subtree().find(is_it).filter(|_| tree.damage() == 0)?;
        self.end = definition.span().end.wrapping_add(shift);
        let rest = self.text.get(self.end as usize..end as usize)?;
        require(rest.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')))?;
        self.adopt(&tree, definition, shift);
        self.extras.retain(|span| span.start >= self.end);
        self.omitted = &self.omitted[self.omitted.partition_point(|span| span.start < end)..];
        self.has_failed_graft = false;
        Some(())
    }

    fn masks_in(&self, start: u32, end: u32) -> &[&Mask] {
        let [first, after] = [start, end].map(|offset| self.masks.partition_point(|mask| mask.at < offset));
        &self.masks[first..after]
    }

    /// Takes a node with all that is in it. `shift` turns its offsets into the file's.
    fn adopt(&mut self, tree: &Tree, top: Node, shift: u32) {
        let (nodes, _) = tree.words().as_chunks::<5>();
        // Each node that is still open, with the index of its first descendant.
        let mut open: Vec<(&[u32; 5], u32)> = Vec::new();
        for index in top.subtree().map(Node::id) {
            open.push((&nodes[index as usize], self.nodes.len() as u32));
            while let Some((done, first)) = open.pop_if(|(node, _)| node[4] == index + 1) {
                self.nodes.push([done[0], done[1].wrapping_add(shift), done[2].wrapping_add(shift), first]);
            }
        }
    }
}
