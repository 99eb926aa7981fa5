//! Names, imports and tests of JavaScript and TypeScript, through the public interface.

use recoat_model::{Edit, Import, ImportUse, Span};
use recoat_syntax::{BindingKind, Document, Language};

fn tsx(text: &str) -> Document {
    Document::new(text.to_owned(), Language::Tsx, None)
}

fn js(text: &str) -> Document {
    Document::new(text.to_owned(), Language::JavaScript, None)
}

/// What the name after `/*?*/` is: its qualified name, how it was first defined, or its kind.
fn meaning(document: &Document) -> String {
    let node = document.tree().node_at(document.text().find("/*?*/").unwrap() as u32 + 5);
    let Some(binding) = document.names().resolve(node.id()).and_then(|it| document.names().binding(it))
    else {
        return "nothing".into();
    };
    match binding.kind {
        BindingKind::Import => binding.qualified().unwrap().into(),
        BindingKind::Local => binding.definitions[0].kind.into(),
        kind => format!("{kind:?}"),
    }
}

#[test]
fn names_resolve_alike_in_both_languages() {
    for (text, expected) in [
        ("import m from 'a'; /*?*/m()", "a"),
        ("/*?*/m(); import * as m from 'a'", "a"),
        ("import { default as m } from 'a'; /*?*/m()", "a"),
        ("import { b as m } from 'node:a'; ({ /*?*/m })", "a.b"),
        ("const m = require('a'); /*?*/m()", "a"),
        ("var x = 1, m = require('a').b; /*?*/m()", "a.b"),
        ("const { b: m, c } = require(`a`); /*?*/m()", "a.b"),
        ("let m = require('a'); m = other; /*?*/m()", "import"),
        ("import m from 'a'; function f({ x: [m = 1] }) { /*?*/m() }", "parameter"),
        ("import m from 'a'; const f = m => /*?*/m", "parameter"),
        ("import m from 'a'; function f() { /*?*/m(); if (x) { var m } }", "var"),
        ("import m from 'a'; function f() { { let m } /*?*/m() }", "a"),
        ("import m from 'a'; function f() { /*?*/m(); function m() {} }", "function"),
        ("import m from 'a'; (function m() {}); /*?*/m()", "a"),
        ("import m from 'a'; for (const m of x) /*?*/m()", "const"),
        ("import m from 'a'; for (const m of x) {} /*?*/m()", "a"),
        ("import m from 'a'; try {} catch ({ m }) { /*?*/m() }", "catch"),
        ("import m from 'a'; const { x = /*?*/m } = y", "a"),
        ("import m from 'a'; x./*?*/m", "nothing"),
        ("import m from 'a'; export { /*?*/m }", "a"),
        ("import m from 'a'; export { /*?*/m } from 'b'", "nothing"),
        ("import { M } from 'a'; <M>x</ /*?*/M>", "a.M"),
        ("import m from 'a'; < /*?*/m />", "nothing"),
        ("import * as m from 'a'; < /*?*/m.B />", "a"),
        ("/*?*/eval(x)", "Builtin"),
        ("/*?*/moment()", "Unknown"),
    ] {
        assert_eq!([meaning(&js(text)), meaning(&tsx(text))], [expected; 2], "{text}");
    }
    for (text, expected) in [
        ("import type { T } from 'a'; let x: /*?*/T", "a.T"),
        ("import m = require('a'); let x: /*?*/m.T", "a"),
        ("import { T } from 'a'; function f<T>(x: /*?*/T) {}", "type"),
        ("import m from 'a'; type F = (m: string) => void; /*?*/m()", "a"),
    ] {
        assert_eq!(meaning(&tsx(text)), expected, "{text}");
    }
}

fn import(spec: &str) -> Import {
    let (module, name) =
        spec.split_once('#').map_or((spec, None), |(module, name)| (module, Some(name.into())));
    Import { module: module.into(), name, ..Import::default() }
}

fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.span));
    edits.iter().fold(text.to_owned(), |mut text, edit| {
        text.replace_range(edit.span.range(), &edit.text);
        text
    })
}

/// Replaces `HERE` with uses of the imports in `wanted`, and drops those in `drops`.
fn rewritten(text: &str, wanted: &[&str], drops: &[&str]) -> String {
    let (document, at) = (js(text), text.find("HERE").unwrap() as u32);
    let (mut edits, mut names) = (Vec::new(), Vec::new());
    for spec in wanted {
        let placed = document.place_import(&import(spec), at, true).unwrap();
        names.push(placed.name);
        if let Some(ImportUse::Added(edit)) = placed.source {
            edits.push(edit);
        }
    }
    let added: Vec<String> = edits.iter().map(|edit| edit.text.trim().to_owned()).collect();
    edits.push(Edit { span: Span::new(at, at + 4), text: format!("[{}]", names.join(", ")) });
    let text = apply(text, edits);
    let drops: Vec<Import> = drops.iter().map(|spec| import(spec)).collect();
    let added: Vec<&str> = added.iter().map(String::as_str).collect();
    let result = apply(&text, js(&text).tidy_imports(&drops.iter().collect::<Vec<_>>(), &added));
    assert_eq!(js(&result).syntax_errors(), [], "{result}");
    result
}

#[test]
fn new_imports_follow_the_files_style() {
    for (before, after) in [
        ("import o from 'old'\nx = HERE\n", "import { a, b } from 'n'\nx = [b, a]\n"),
        ("import {c} from \"n\";\nx = HERE;\n", "import {a, b, c} from \"n\";\nx = [b, a];\n"),
        (
            "import {\n  z,\n  y,\n} from 'n';\nx = HERE;",
            "import {\n  z,\n  y,\n  a,\n  b,\n} from 'n';\nx = [b, a];",
        ),
        ("import * as n from 'n';\nx = HERE;", "import * as n from 'n';\nx = [n.b, n.a];"),
        ("import { a as q } from 'n';\nx = HERE;", "import { a as q, b } from 'n';\nx = [b, q];"),
        ("const o = require('old');\nf(a => HERE);", "const { a: aN, b } = require('n');\nf(a => [b, aN]);"),
        ("'use strict';\nx = HERE;\n", "'use strict';\nconst { a, b } = require('n');\nx = [b, a];\n"),
        ("export const x = HERE;\n", "import { a, b } from \"n\";\n\nexport const x = [b, a];\n"),
        (
            "x = HERE;\nconst { a } = require('n');\n",
            "const { a: aN, b } = require('n');\n\nx = [b, aN];\nconst { a } = require('n');\n",
        ),
        (
            "var p = require('p'),\n    o = require('old');\nx = HERE;",
            "var p = require('p');\nvar { a, b } = require('n');\nx = [b, a];",
        ),
    ] {
        // Each added import brings a blank line where there is none, which the engine adds only once.
        assert_eq!(rewritten(before, &["n#b", "n#a"], &["old"]).replace("\n\n\n", "\n\n"), after);
    }
}

#[test]
fn only_unused_imports_go_and_comments_stay() {
    for (before, after) in [
        ("import o, { a } from 'old';\nx = o + HERE", "import o from 'old';\nx = o + []"),
        ("import o, { a } from 'old';\nx = a + HERE", "import { a } from 'old';\nx = a + []"),
        ("import { a, b } from 'old';\nx = HERE", "import { b } from 'old';\nx = []"),
        ("import o from 'old'; // why\nx = HERE", "// why\nx = []"),
        ("import o from 'old';\n\nx = HERE", "x = []"),
        (
            "import {\n  b, // one\n  a,\n} from 'old';\nx = HERE",
            "import {\n  b, // one\n  \n} from 'old';\nx = []",
        ),
        ("export const o = require('old');\nx = HERE", "export const o = require('old');\nx = []"),
        ("import o from 'old';\nexport { o };\nx = HERE", "import o from 'old';\nexport { o };\nx = []"),
    ] {
        assert_eq!(rewritten(before, &[], &["old", "old#a"]), after);
    }
    let replaced = rewritten("import { a } from 'old';\nx = HERE", &["old#c", "old#b"], &["old#a"]);
    assert_eq!(replaced, "import { b, c } from 'old';\nx = [c, b]");
}

#[test]
fn a_name_declared_twice_is_a_syntax_error() {
    for text in ["import { a } from 'x'; import { a } from 'y';", "function f(a) { const a = 1; }"] {
        assert_eq!(js(text).syntax_errors()[0].message, "`a` is declared twice");
    }
    let legal = "var a = require('a'); var a; const T = 1; type T = 1; (function g() { const g = 1; });";
    assert_eq!(tsx(legal).syntax_errors(), []);
}

#[test]
fn types_pass_only_where_flow_is_declared() {
    assert_eq!(js("// @flow\nconst a: string = <b />;").syntax_errors(), []);
    assert_ne!(js("const a: string = <b />;").syntax_errors(), []);
}

#[test]
fn assertions_and_what_they_expect_are_known() {
    let text = "it('a', () => { expect(f(x1)).not.toBe(y1); assert.equal(g(x2), y2); }); it.skip('b', f);";
    let document = js(text);
    assert_eq!(document.count_tests(), (1, 2));
    let touches = |word| document.touches_expected_value(Span::empty(text.find(word).unwrap() as u32 + 1));
    assert_eq!(["x1", "y1", "x2", "y2"].map(touches), [false, true, false, true]);
}

#[test]
fn generated_code_with_long_lists_and_chains_is_read() {
    let names: Vec<String> = (0..20_000).map(|index| format!("a{index}")).collect();
    let text =
        format!("var {};\nq{};\nit('a', () => expect(a1).toBe(1));", names.join(","), ".b()".repeat(20_000));
    let document = Document::new(text, Language::JavaScript, None);
    assert_eq!((document.syntax_errors(), document.count_tests()), (Vec::new(), (1, 1)));
}

#[test]
fn a_large_script_has_one_tree_and_one_set_of_names() {
    let function = |number| format!("export function f{number}(a) {{\n  return first + `${{a}}`;\n}}\n");
    let functions = String::from_iter((0..7000).map(function));
    // A piece cannot end inside the template, though a line of it looks like the place for that.
    for (text, count) in
        [(functions.clone(), 7000), (format!("`{}`;\n", functions.replace(['`', '$'], "")), 0)]
    {
        let document = recoat_syntax::Document::new(
            format!("const first = 1;\n{text}"),
            recoat_syntax::Language::TypeScript,
            None,
        );
        let root = document.tree().root();
        assert_eq!((root.span().end as usize, document.syntax_errors().len()), (document.text().len(), 0));
        assert!(root.children().all(|child| child.parent() == Some(root)));
        let first = document.names().lookup("first", 0).and_then(|number| document.names().binding(number));
        assert_eq!(first.unwrap().uses.len(), count);
    }
}
