//! Narrows a Python file to the parts that hold a rule's triggers. A place that holds one is a mark.

use std::collections::BTreeSet;

use memchr::memmem;
use recoat_model::Span;
use recoat_parse::python::Scan;

use crate::{Document, Node};

/// Each name costs a search of the file.
const MOST_FOLLOWED_NAMES: usize = 64;

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn is_import(kind: &str) -> bool {
    matches!(kind, "import_statement" | "import_from_statement")
}

impl Document {
    fn sound_scan(&self) -> Option<&Scan> {
        self.scan().filter(|scan| scan.errors.is_empty())
    }

    /// Whether a node of one of these kinds may touch a span, as far as that is known without a parse.
    /// What an import brings may be used anywhere.
    pub fn may_touch(&self, kinds: &[String], span: Span) -> bool {
        let in_signatures = !kinds.is_empty() && kinds.iter().all(|kind| kind.ends_with("default_parameter"));
        let scan = in_signatures.then(|| self.sound_scan()).flatten();
        scan.is_none_or(|scan| scan.is_in_signature(span) || scan.import_at(span).is_some())
    }

    /// Whether a module's name at this span may be what loads the module. In Python it is in an import or starts a
    /// string, as in `importorskip("numpy")`, whereas a comment or a sentence only mentions it.
    pub fn may_import(&self, span: Span) -> bool {
        let (before, after) = (&self.text()[..span.start as usize], &self.text()[span.end as usize..]);
        let is_quoted = before.ends_with(['"', '\'']) && after.starts_with(['"', '\'', '.']);
        is_quoted || self.sound_scan().is_none_or(|scan| scan.import_at(span).is_some())
    }

    /// The marks, with every use of the names that a marked `from` import brings. `None` if any place may matter,
    /// as after `as` or `*`, and in a file that is not well-formed Python.
    pub fn follow_imports(&self, mut marks: Vec<Span>) -> Option<Vec<Span>> {
        let (scan, text) = (self.sound_scan()?, self.text());
        let mut lists = BTreeSet::new();
        for line in marks.iter().filter_map(|mark| scan.import_at(*mark)) {
            if line.hides_names {
                return None;
            }
            lists.extend(line.taken);
        }
        let words = lists.iter().flat_map(|list| text[list.range()].split(|letter| !is_in_word(letter)));
        let names: BTreeSet<&str> = words.filter(|word| !word.is_empty()).collect();
        if names.len() > MOST_FOLLOWED_NAMES {
            return None;
        }
        for name in names {
            let is_whole = |at: &usize| {
                !text[..*at].ends_with(is_in_word) && !text[at + name.len()..].starts_with(is_in_word)
            };
            let places = memmem::find_iter(text.as_bytes(), name).filter(is_whole);
            marks.extend(places.map(|at| Span::new(at as u32, (at + name.len()) as u32)));
        }
        Some(marks)
    }

    /// Whether a mark touches a node of one of these kinds. With imports among them, any name counts too, since a
    /// rule may follow an import to its uses.
    pub fn is_hit(&self, kinds: &[String], mark: Span) -> bool {
        let follows_imports = kinds.iter().any(|kind| is_import(kind));
        let counts = |node: Node| is_among(node, kinds) || (follows_imports && node.kind() == "identifier");
        self.tree().nodes_touching(mark).any(counts)
    }

    /// The ids of the nodes of these kinds that touch a mark or are imports, in order. There are none without a hit.
    pub fn hits(&self, kinds: &[String], marks: &[Span]) -> Vec<u32> {
        let tree = self.tree();
        let touched = marks.iter().flat_map(|mark| tree.nodes_touching(*mark));
        let mut ids: Vec<u32> = touched.filter(|node| is_among(*node, kinds)).map(Node::id).collect();
        let imports = kinds.iter().filter(|kind| is_import(kind));
        let known = &tree.vocabulary().kinds;
        let imports: Vec<usize> =
            imports.filter_map(|kind| known.iter().position(|(name, _)| name == kind)).collect();
        if !imports.is_empty() && marks.iter().any(|mark| self.is_hit(kinds, *mark)) {
            ids.extend(
                tree.root().subtree().filter(|node| imports.contains(&node.kind_index())).map(Node::id),
            );
        }
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// The file without the bodies of the functions that touch no mark, if there are any.
    pub fn abridged(&self, mut marks: Vec<Span>) -> Option<Self> {
        marks.sort_unstable();
        // How far the marks up to each one reach.
        let reach = marks.iter().scan(0, |reach, mark| {
            *reach = mark.end.max(*reach);
            Some(*reach)
        });
        let reach: Vec<u32> = reach.collect();
        let is_marked = |start: u32, end: u32| {
            marks.get(reach.partition_point(|reach| *reach <= start)).is_some_and(|mark| mark.start <= end)
        };
        let functions = self.sound_scan()?.functions.iter();
        let idle = functions
            .filter(|function| !function.has_global && !is_marked(function.start, function.body.end));
        let omitted: Vec<Span> = idle.map(|function| function.body).filter(|body| !body.is_empty()).collect();
        (!omitted.is_empty()).then(|| self.without(omitted))
    }
}

fn is_among(node: Node, kinds: &[String]) -> bool {
    node.is_named() && kinds.iter().any(|kind| kind == node.kind())
}
