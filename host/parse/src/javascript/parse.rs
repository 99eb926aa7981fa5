//! Parses with the grammar that suits the file, and masks what that grammar misreads.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::LazyLock;

use super::masks::{self, Cure, Mask};
use crate::language::Language;
use crate::tree::{Draft, Tree, Vocabulary};

static GRAMMARS: LazyLock<[tree_sitter::Language; 3]> = LazyLock::new(|| {
    use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};
    [tree_sitter_javascript::LANGUAGE, LANGUAGE_TYPESCRIPT, LANGUAGE_TSX].map(Into::into)
});

fn index(language: Language) -> usize {
    match language {
        Language::TypeScript => 1,
        Language::Tsx => 2,
        _ => 0,
    }
}

pub(crate) fn vocabulary(language: Language) -> &'static Vocabulary {
    static VOCABULARIES: [LazyLock<Vocabulary>; 3] = [
        LazyLock::new(|| Vocabulary::new(&GRAMMARS[0], &[])),
        LazyLock::new(|| Vocabulary::new(&GRAMMARS[1], &[])),
        LazyLock::new(|| Vocabulary::new(&GRAMMARS[2], &[])),
    ];
    &VOCABULARIES[index(language)]
}

pub fn parse(text: &str, language: Language) -> Tree {
    if let Some(tree) = in_pieces(text, language) {
        return tree;
    }
    let (tree, _) = with_masks_if_broken(text, language);
    // Most of Flow's annotations are also TypeScript's. Only its marker lets them pass, or the guard
    // would let a fix put types in plain JavaScript.
    let head = &text[..text.floor_char_boundary(2000)];
    if language == Language::JavaScript && head.contains("@flow") && tree.damage() > 0 {
        return with_masks_if_broken(text, Language::Tsx).0;
    }
    tree
}

/// The grammar's own tree takes fifty times the room of its text, so a large script is parsed in pieces. `None` if it
/// is small, or if some piece cannot stand alone.
fn in_pieces(text: &str, language: Language) -> Option<Tree> {
    const PIECE_BYTES: usize = 256 << 10;
    const DECLARATIONS: [&str; 6] = ["export ", "function ", "class ", "const ", "interface ", "var "];
    let is_between_statements = |at: &usize| {
        DECLARATIONS.iter().any(|word| text[at + 1..].starts_with(word))
            && text[..*at].trim_end().ends_with([';', '}'])
    };
    let next_cut = |start: usize| {
        let from = start + PIECE_BYTES;
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes().get(from..)?);
        breaks.map(|at| from + at).find(is_between_statements).map(|at| at + 1)
    };
    let piece = |start: usize, end: usize| {
        Some(by_grammar(&text[start..end], language, &[])).filter(|tree| tree.damage() == 0)
    };
    let mut done = next_cut(0)?;
    let mut tree = piece(0, done)?;
    while done < text.len() {
        let end = next_cut(done).unwrap_or(text.len());
        tree.append(&piece(done, end)?, done as u32);
        done = end;
    }
    Some(tree)
}

/// The script with masks over what its grammar misreads, for those who parse it themselves.
pub fn masked_script(text: &str, language: Language) -> String {
    // Nobody will restore the nodes, so `import("a")` stays unless the name of a type follows it.
    let is_call = |mask: &Mask| {
        let member = text[mask.range.end..].strip_prefix('.');
        matches!(mask.cure, Cure::Import) && !member.is_some_and(|name| name.starts_with(char::is_uppercase))
    };
    let (_, masks) = with_masks_if_broken(text, language);
    let mut masked = text.as_bytes().to_vec();
    masks.iter().filter(|mask| !is_call(mask)).for_each(|mask| mask.apply(&mut masked));
    String::from_utf8(masked).unwrap_or_else(|_| text.into())
}

/// A file that the grammar reads well is parsed once, and never searched for places to mask.
fn with_masks_if_broken(text: &str, language: Language) -> (Tree, Vec<Mask>) {
    let mut best = by_grammar(text, language, &[]);
    if best.damage() == 0 {
        return (best, Vec::new());
    }
    let mut masks = masks::in_code(text, language, &best);
    if !masks.is_empty() {
        best = best.or_if_sounder(by_grammar(text, language, &masks));
    }
    let guesses = if best.damage() > 0 { masks::in_text(text) } else { Vec::new() };
    if guesses.is_empty() {
        return (best, masks);
    }
    let trial = by_grammar(text, language, &[&masks[..], &guesses].concat());
    let is_right = |guess: &Mask| matches!(guess.cure, Cure::Text(_, is_text) if is_text(trial.node_at(guess.range.start as u32)));
    masks.extend(guesses.into_iter().filter(is_right));
    (best.or_if_sounder(by_grammar(text, language, &masks)), masks)
}

fn by_grammar(text: &str, language: Language, masks: &[Mask]) -> Tree {
    thread_local! {
        static PARSER: RefCell<tree_sitter::Parser> = RefCell::default();
    }
    let mut masked = Cow::Borrowed(text.as_bytes());
    masks.iter().for_each(|mask| mask.apply(masked.to_mut()));
    let parsed = PARSER.with_borrow_mut(|parser| {
        parser.set_language(&GRAMMARS[index(language)]).expect("the grammar is built for this tree-sitter");
        parser.parse(&masked, None)
    });
    let Some(parsed) = parsed else { return Tree::leaf(vocabulary(language), text.len() as u32) };
    let changes_nodes = |mask: &&Mask| matches!(mask.cure, Cure::Tokens(_) | Cure::Import);
    let restorer = Restorer { text, language, masks: masks.iter().filter(changes_nodes).collect() };
    let is_plain = restorer.masks.is_empty() && !parsed.root_node().has_error();
    Tree::flatten(&parsed, vocabulary(language), |node, parent| {
        if !is_plain {
            restorer.restore(node, parent);
        }
    })
}

/// Gives the nodes of a masked text the labels that the real text calls for.
struct Restorer<'a> {
    text: &'a str,
    language: Language,
    /// In order.
    masks: Vec<&'a Mask>,
}

impl Restorer<'_> {
    fn restore(&self, node: &mut Draft, parent: u16) {
        let words = vocabulary(self.language);
        let ((kind, named), range) = (words.kinds[usize::from(node.kind)], node.span.range());
        let (parent, field) = (words.kinds[usize::from(parent)].0, words.fields[usize::from(node.field)]);
        let before = &self.masks[..self.masks.partition_point(|mask| mask.range.start <= range.start)];
        match before.last().filter(|mask| mask.range.contains(&range.start)) {
            Some(Mask { cure: Cure::Import, .. }) if kind.starts_with("nested_") => {
                node.kind = words.kind("member_expression", true);
            }
            Some(Mask { cure: Cure::Import, range: call })
                if *call == range && kind.ends_with("identifier") =>
            {
                node.graft = Some(by_grammar(&self.text[range.clone()], self.language, &[]));
            }
            Some(Mask { cure: Cure::Tokens(_), range: masked }) if range.end <= masked.end => {
                let word =
                    self.text[range.start..masked.end].split_ascii_whitespace().next().unwrap_or_default();
                node.kind = words.kind(word, false);
                node.span.end = node.span.start + word.len() as u32;
                node.splice = named || range.start != masked.start || word.is_empty();
            }
            _ => {}
        }
        // The grammar reads a tag with type arguments only by making up a `!` before its template.
        let is_before_template = || self.text.as_bytes()[range.end..].trim_ascii_start().starts_with(b"`");
        match (parent, field, kind) {
            (_, _, "!") if range.is_empty() && is_before_template() => node.splice = true,
            (_, _, "non_null_expression")
                if self.text.as_bytes()[..range.end].trim_ascii_end().ends_with(b">") =>
            {
                node.splice = is_before_template();
            }
            ("call_expression", "", "instantiation_expression") => node.field = words.field("function"),
            ("member_expression", "module", _) => node.field = words.field("object"),
            ("member_expression", "name", _) => {
                (node.kind, node.field) = (words.kind("property_identifier", true), words.field("property"));
            }
            _ => {}
        }
    }
}
