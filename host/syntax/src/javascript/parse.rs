//! Parses with the grammar that suits the file.

use std::cell::RefCell;
use std::sync::LazyLock;

use crate::{Language, Tree, Vocabulary};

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

pub(crate) fn parse(text: &str, language: Language) -> Tree {
    thread_local! {
        static PARSER: RefCell<tree_sitter::Parser> = RefCell::default();
    }
    let attempt = |language| {
        let parsed = PARSER.with_borrow_mut(|parser| {
            parser
                .set_language(&GRAMMARS[index(language)])
                .expect("the grammar is built for this tree-sitter");
            parser.parse(text, None)
        });
        match parsed {
            Some(it) => (Tree::flatten(&it, vocabulary(language), |_, _| {}), it.root_node().has_error()),
            None => (Tree::leaf(vocabulary(language), text.len() as u32), true),
        }
    };
    let (tree, has_error) = attempt(language);
    // Most of Flow's annotations are also TypeScript's. Only its marker lets them pass, or the guard
    // would let a fix put types in plain JavaScript.
    let head = || &text[..text.floor_char_boundary(2000)];
    if has_error && language == Language::JavaScript && head().contains("@flow") {
        return attempt(Language::Tsx).0;
    }
    tree
}
