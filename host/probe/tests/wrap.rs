//! Where probes go, and where they must not.

use std::path::Path;

use recoat_model::Span;
use recoat_probe::{Probe, can_tell_type, expression_around, wrap};
use recoat_syntax::{Document, Language};

/// The text without its marks, and the span between `«` and `»`.
fn marked(text: &str, language: Language) -> (Document, Span) {
    let (start, end) = (text.find('«').unwrap(), text.find('»').unwrap() - '«'.len_utf8());
    let document = Document::new(text.replace(['«', '»'], ""), language, None);
    assert_eq!(document.syntax_errors().len(), 0, "{text}");
    (document, Span::new(start as u32, end as u32))
}

fn assert_takes_probe(language: Language, expected: bool, texts: &[&str]) {
    let is_wrong = |text: &&&str| {
        let (document, span) = marked(text, language);
        let is_wrapped = wrap(&document, &[Probe { id: 0, span }], Path::new("/r")).is_some();
        [can_tell_type(&document, span), is_wrapped] != [expected; 2]
    };
    assert_eq!(texts.iter().filter(is_wrong).collect::<Vec<_>>(), Vec::<&&str>::new());
}

/// With `IMPORT` for the long expression that imports the runtime.
fn wrapped(text: &str) -> String {
    let (document, span) = marked(text, Language::Python);
    let import = "(__import__('sys').modules.get('recoat_probes') or __import__('sys').path.append(u'/a\\U00000027b') \
                  or __import__('recoat_probes'))";
    wrap(&document, &[Probe { id: 7, span }], Path::new("/a'b")).unwrap().replace(import, "IMPORT")
}

#[test]
fn python_s_values_take_probes() {
    let texts = [
        "«a».b = 1",
        "a[«i»] += 1",
        "«n» /= 2",
        "x = «1, 2»",
        "f(k=«a.b»)",
        "«a.b»()",
        "«super()».f()",
        "print >>«out», a",
        "print «a», b",
        "x = f'{«a»!r}'",
        "@d(«a»)\ndef f(): pass",
        "with «a» as b: pass",
        "x = [a for a in b if «c»]",
    ];
    assert_takes_probe(Language::Python, true, &texts);
}

#[test]
fn python_s_other_nodes_do_not() {
    let texts = [
        "«a.b» = 1",
        "«a.b» /= 2",
        "del («a», b)",
        "for «a» in b: pass",
        "with a as («b», c): pass",
        "try: pass\nexcept A, «b»: pass",
        "a.«b»",
        "f(«k»=1)",
        "f«(a for a in b)»",
        "«'doc'»",
        "def f():\n    («'doc'»)",
        "«super»().f()",
        "«locals»()",
        "«print(a)»",
        "exec «(a, b)»",
        "def f():\n    exec a\n    return lambda b: «b»",
        "raise «A, b»",
        "x: List[«a.b»] = 1",
        "def f(a: «int»): pass",
        "match a:\n    case «b.c»: pass",
        "@«a».b\ndef f(): pass",
        "x = f'{«a»=}'",
        "x = «'a'» 'b'",
        "x = f'{x:=«9»}'",
        "async def f(): «await» a",
        "import «a»",
        "x = «a +» b",
    ];
    assert_takes_probe(Language::Python, false, &texts);
}

#[test]
fn the_import_takes_no_line_of_its_own() {
    let cases = [
        ("x = «a»", "IMPORT.install();x = __recoat__(7,(a))"),
        ("'Doc'  # c\nif a: «b»", "'Doc';IMPORT.install()  # c\nif a: __recoat__(7,(b))"),
        (
            "from __future__ import division\nn /= «2»",
            "from __future__ import division;IMPORT.install()\nn /= __recoat__(7,(2))",
        ),
        ("# Licence\ndef f(): return«'a'»", "IMPORT.install()# Licence\ndef f(): return __recoat__(7,('a'))"),
        ("# coding: utf-8\ndef f(): «a»", "# coding: utf-8\ndef f(): IMPORT.probe(7,(a))"),
        ("def f(n): «n» /= 2", "def f(n): n /= (IMPORT.probe(7,n),(2))[1]"),
    ];
    cases.iter().for_each(|(text, expected)| assert_eq!(wrapped(text), *expected));
}

#[test]
fn javascript_s_values_take_probes() {
    let texts = [
        "«a».b();",
        "«a».b = 1;",
        "«f»(1);",
        "if («a») b;",
        "x = «a»?.b;",
        "x = «a?.b»;",
        "f = (a = «b») => a;",
        "x = <a b={«c»} />;",
        "new A(«b»);",
    ];
    assert_takes_probe(Language::JavaScript, true, &texts);
    assert_takes_probe(
        Language::TypeScript,
        true,
        &["x = «a» as B;", "function f(a: A = «b») {}", "«a»!.b();"],
    );
}

#[test]
fn javascript_s_other_nodes_do_not() {
    let texts = [
        "«a.b»();",
        "(«a.b»)();",
        "«a.b» = 1;",
        "«a»++;",
        "delete «a.b»;",
        "typeof «a»;",
        "x = «a?.b».c;",
        "new «a».B();",
        "x = «() => 1»;",
        "x = { «a» };",
        "if «(a)» b;",
        "«'use strict'»;",
        "require(«'a'»);",
        "«jest.mock('a')»;",
        "«exports».a = 1;",
        "«eval»('a');",
        "x = <«a».b />;",
    ];
    assert_takes_probe(Language::JavaScript, false, &texts);
    let texts = ["let x: typeof «a».b;", "x = «[1]» as const;", "enum E { A = «1» }", "«a.b»!();"];
    assert_takes_probe(Language::TypeScript, false, &texts);
}

#[test]
fn a_place_is_watched_through_an_expression_that_cannot_run_without_it() {
    let cases = [
        (Language::Python, "x = a and b.«c»(d)", Some("b.c")),
        (Language::Python, "x = a and f(«k»=1)", Some("f(k=1)")),
        (Language::Python, "x = [a for «a» in b]", None),
        (Language::Python, "def f(a=«[]»): pass", None),
        (Language::Python, "if a: «del b»", None),
        (Language::JavaScript, "x = a && b.«c»(d);", Some("b.c(d)")),
        (Language::JavaScript, "x = a?.«b»(c);", None),
    ];
    for (language, text, expected) in cases {
        let (document, span) = marked(text, language);
        assert_eq!(
            expression_around(&document, span).map(|span| &document.text()[span.range()]),
            expected,
            "{text}"
        );
    }
}
