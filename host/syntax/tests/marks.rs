//! A file is narrowed to the parts that hold a rule's triggers.

use recoat_model::Span;
use recoat_syntax::{Document, Language};

fn python(text: &str) -> Document {
    Document::new(text.into(), Language::Python, None)
}

fn marks(document: &Document, word: &str) -> Vec<Span> {
    document
        .text()
        .match_indices(word)
        .map(|(at, _)| Span::new(at as u32, (at + word.len()) as u32))
        .collect()
}

fn hits(text: &str, word: &str, kinds: &[&str]) -> Option<Vec<String>> {
    let (document, kinds) = (python(text), Vec::from_iter(kinds.iter().map(ToString::to_string)));
    let ids = document.hits(&kinds, &document.follow_imports(marks(&document, word))?);
    Some(ids.iter().map(|id| document.tree().node(*id).unwrap().text(text).to_owned()).collect())
}

#[test]
fn a_hit_is_a_node_that_touches_a_mark_or_a_name_that_a_marked_import_brings() {
    assert_eq!(hits("f(re.sub(a))\ng()  # re\n", "re", &["call"]).unwrap(), ["f(re.sub(a))", "re.sub(a)"]);
    assert_eq!(hits("from re import sub\nsub(a)\nsubmit(a)\n", "re", &["call"]).unwrap(), ["sub(a)"]);
    assert_eq!(hits("import re as r\nr.sub(a)\n", "re", &["call"]), None);
    assert_eq!(hits("from re import *\nsub(a)\n", "re", &["call"]), None);
}

#[test]
fn imports_are_hits_once_code_has_a_mark() {
    assert_eq!(hits("import time\ntime.clock\n", "clock", &["import_statement"]).unwrap(), ["import time"]);
    assert_eq!(hits("import time\n'a clock'  # clock\n", "clock", &["import_statement"]).unwrap(), [""; 0]);
}

#[test]
fn an_abridged_tree_is_the_same_whether_it_is_parsed_or_cut_from_the_whole() {
    let text = "class A:\n    def a(self):\n        if b:\n            c()\n    def d(self):\n        eval(e)\ndef f():\n    g()\n";
    let [unparsed, parsed] = [python(text), python(text)];
    let whole = parsed.tree().words().len();
    let [one, other] =
        [&unparsed, &parsed].map(|document| document.abridged(marks(document, "eval")).unwrap());
    assert_eq!(one.tree().words(), other.tree().words());
    assert!(one.tree().words().len() < whole);
    assert_eq!(one.tree().root().subtree().filter(|node| node.kind() == "call").count(), 1);
}

#[test]
fn a_mention_of_a_module_is_no_import() {
    let document = python("import numpy\nskip('numpy.linalg')\n# numpy\n'as numpy does'\n");
    assert_eq!(
        Vec::from_iter(marks(&document, "numpy").into_iter().map(|mark| document.may_import(mark))),
        [true, true, false, false]
    );
}
