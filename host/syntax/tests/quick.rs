//! The quick parser gives tree-sitter's tree, and no text makes a parser panic. PROPTEST_CASES fuzzes for longer.

use std::fs;
use std::process::Command;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use recoat_syntax::{Document, Language, decode};

fn is_same_either_way(text: &str) -> bool {
    let [quick, mut thorough] = [(); 2].map(|()| Document::new(text.into(), Language::Python, None));
    thorough.forgo_quick_parse();
    quick.tree().words() == thorough.tree().words()
}

#[test]
fn the_standard_library_parses_the_same() {
    let script =
        "import glob, sysconfig; print(*glob.glob(sysconfig.get_path('stdlib') + '/[a-s]*/*.py'), sep='\\n')";
    let listed =
        Command::new("python3").args(["-Ic", script]).output().expect("python3 is missing; install it");
    let paths = String::from_utf8(listed.stdout).unwrap();
    assert!(paths.lines().count() > 200);
    for path in paths.lines() {
        let (text, _) = decode(&fs::read(path).unwrap(), Language::Python).unwrap();
        assert!(is_same_either_way(&text), "{path}");
    }
}

#[test]
fn what_once_differed_parses_the_same() {
    let cases = [
        "x = '\\('",
        "x = r'\\\\'",
        "print(a, *b.c())",
        "def f():\n    return a, *b[1:]",
        "a,\nb = 1",
        "a = f(b)x\nif a: pass",
        "\\# c",
        "class A:\n    def f(x):  # a\n        match x:\n            case 1: pass\n        # b\n    # c\n    def g(): pass",
        "@d\ndef f():\n    g(),\n# a\nb = 1",
        "f'{a:#x} {b!r:>{c}} {d=}'",
    ];
    cases.iter().for_each(|text| assert!(is_same_either_way(&format!("{text}\n")), "{text}"));
}

fn soup(words: &'static str) -> impl Strategy<Value = String> {
    let parts: Vec<&str> = words.split(' ').chain([" ", " ", "\n", "\n    "]).collect();
    prop::collection::vec(select(parts), 0..14).prop_map(|parts| parts.concat())
}

const PYTHON: &str = "a b a 1 1. 0x ( ) [ ] { } , : ; . = ** - not in is if else for lambda await yield async print exec \
    lazy case except type as from import def class with return @ \\\n \t #c ' \" f' r' \"\"\" \\ ! := -> | ` é ... == += and";
const SCRIPT: &str = "a b 1 ( ) [ ] { } , : ; . = => < > / ' ` ${ ... ? import('a') in out type & \\ import export from as const let function class require /* */ // é";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_python_parses_the_same(text in soup(PYTHON)) {
        let (text, document) = (format!("{text}\n"), Document::new(text, Language::Python, None));
        document.names();
        document.syntax_errors();
        prop_assert!(is_same_either_way(&text));
    }

    #[test]
    fn any_script_has_names_within_its_tree(text in soup(SCRIPT), language in select(vec![Language::JavaScript, Language::Tsx])) {
        let document = Document::new(text, language, None);
        for node in document.tree().root().subtree() {
            prop_assert!(document.names().resolve(node.id()).is_none_or(|it| document.names().binding(it).is_some()));
        }
    }

    #[test]
    fn bytes_that_decode_encode_to_themselves(head in select(vec!["", "\u{feff}", "# coding: latin-1\n", "#coding=cp932\r"]), tail in prop::collection::vec(select(b"a\r\n\xe9\x93\xc3\xa9".to_vec()), 0..12)) {
        let bytes = [head.as_bytes(), &tail].concat();
        if let Ok((text, encoding)) = decode(&bytes, Language::Python) {
            prop_assert_eq!(encoding.encode([(text.as_str(), Some(0))]).unwrap(), bytes);
        }
    }
}
