//! Probes tell rules the types that tests saw, and tell the gate what lines cannot.

use recoat_tests::{Project, node, places, python_with_pytest, python2, test_plugin};
use serde_json::{Value, json};

use crate::sample::migrate;

/// Each remaining finding, as `line: message`.
pub fn said(report: &Value) -> Vec<String> {
    let line = |finding: &Value| format!("{}: {}", finding["line"], finding["message"].as_str().unwrap());
    report["remaining"].as_array().unwrap().iter().map(line).collect()
}

pub fn witness(project: &Project, select: &str, flags: &[&str], code: i32) -> Value {
    migrate(project, &[&["--plugins", &test_plugin("witness"), "--select", select], flags].concat(), code)
}

fn unittest(body: &str) -> String {
    format!(
        "import subprocess, sys, unittest, app\nclass T(unittest.TestCase):\n    def test(self):\n        {body}\n"
    )
}

const APP: &str = "\
def look(*values): return values
class Box(object):
    def __init__(self):
        self.__secret = 1.5
        look(self.__secret, self)
def mixed(x):
    return look(x)
def never(x):
    return look(x)
def halve(n):
    n /= 2
    return n
if __name__ == '__main__':
    look([])
";

#[test]
fn a_rule_learns_the_types_that_tests_saw_in_any_process() {
    let body = "app.Box(), app.mixed(1), app.mixed(None), app.halve(4)
        subprocess.check_call([sys.executable, 'app.py'], env={})";
    let project = Project::new(&[("app.py", APP), ("test_app.py", &unittest(body))]);
    let (python, command) = (python_with_pytest(), "--test-cmd=python3 -m unittest");
    for runner in ["--runner=unittest", "--runner=pytest", command] {
        let report = witness(&project, "witness/types", &[runner, "--python", &python], 0);
        let expected = [
            "5: builtins.float, app.Box",
            "7: builtins.NoneType|builtins.int",
            "9: unseen",
            "11: builtins.int",
            "14: builtins.list",
        ];
        assert_eq!(said(&report), expected, "{runner}");
        assert_eq!(report["changed"], json!([]));
    }
}

#[test]
fn an_answer_follows_its_expression_through_edits_but_not_into_another_expression() {
    let app = "\
def look(value): return value
def afterwards(): return 1
before = afterwards
def f(bare):
    return before(), look(before() + 0.5), look(bare)
";
    let project = Project::new(&[("app.py", app), ("test_app.py", &unittest("app.f(1)"))]);
    let report = witness(&project, "witness/types,witness/rename", &["--apply"], 0);
    assert_eq!(said(&report), ["5: builtins.float", "5: unseen"]);
    assert_eq!(
        project.read("app.py"),
        app.replace("before", "afterwards").replace("k(bare)", "k(str(bare))")
    );
}

#[test]
fn python_2_is_probed_where_it_is_the_reference() {
    let app = "\
'''Old.'''
def look(value): return value
class Old:
    def method(self): pass
def f():
    print look(3 / 2), look(1L)
    look('caf\\xc3\\xa9\\t\\x1b'), look('\\0'), look('\\xe9'), look(u'text')
    look(Old()), look(Old.method), look(KeyError())
";
    let project = Project::new(&[("app.py", app), ("test_app.py", &unittest("app.f()"))]);
    let report = witness(&project, "witness/types", &["--reference-python", &python2()], 1);
    let expected = [
        "6: builtins.int",
        "6: builtins.long",
        "7: builtins.str",
        "7: builtins.bytes",
        "7: builtins.bytes",
        "7: builtins.unicode",
        "8: app.Old",
        "8: builtins.unboundmethod",
        "8: builtins.KeyError",
    ];
    assert_eq!(said(&report), expected);
}

#[test]
fn a_test_that_probes_would_break_still_counts_as_passing() {
    let app = "def look(value): return value\ndef f():\n    return look(1)\n";
    let tests = unittest(&format!("app.f(); self.assertEqual(len(open('app.py').read()), {})", app.len()));
    let project = Project::new(&[("app.py", app), ("test_app.py", &tests)]);
    let report = witness(&project, "witness/types", &["--reference-python", &python2()], 0);
    assert_eq!(report["tests"]["reference"], json!({ "passed": 1, "restored": 1 }));
    assert_eq!(said(&report), ["3: builtins.int"]);
    assert!(
        report["notes"][0]
            .as_str()
            .unwrap()
            .starts_with("1 test, such as test_app.py::T::test, did not pass")
    );
}

#[test]
fn a_question_that_no_test_comes_near_costs_no_run_and_an_audit_has_no_answers() {
    let app = "def never(x):\n    return look(x)\n";
    let project = Project::new(&[("app.py", app), ("test_app.py", &unittest("pass"))]);
    let report = witness(&project, "witness/types", &[], 0);
    assert_eq!((said(&report), &report["tests"]["runs"]), (vec!["2: unseen".into()], &json!(1)));
    project.run(&["audit", "--plugins", &test_plugin("witness"), "--select=witness/types"]).says("unseen");
}

/// The last line shows that all before it did what it does without probes.
#[test]
fn a_probe_on_every_node_changes_nothing() {
    let project = Project::new(&[
        ("app.py", include_str!("probes/everything.py.txt")),
        ("test_app.py", &unittest("pass")),
    ]);
    for flags in [&[][..], &["--reference-python", &python2()]] {
        let report = witness(&project, "witness/types,witness/everything", flags, 0);
        assert!(said(&report).iter().any(|line| line.ends_with(": builtins.complex")), "{:?}", said(&report));
    }
}

const ARMS: &str = r#"def arms(ok, n):
    return "%d s" % n if ok else "%d ms" % n
def right(n):
    return n and "%d" % n
double = lambda n: "%d" % n
idle = lambda n: "%d" % n
def failing(n):
    return n and "%d" % n
"#;

#[test]
fn a_probe_vouches_for_what_a_passing_test_evaluated() {
    let tests = unittest("app.arms(True, 1), app.right(1), app.double(1)")
        + "    def test_fails(self):\n        self.fail(app.failing(1))\n";
    let project = Project::new(&[("app.py", ARMS), ("test_app.py", &tests)]);
    let ran =
        project.run(&["migrate", "--format=json", "--select=python/percent-format", "--apply"]).exits(1);
    let report = ran.json();
    let fixed = ARMS.replacen(r#""%d s" % n"#, r#"f"{n:d} s""#, 1).replacen(r#""%d" % n"#, r#"f"{n:d}""#, 2);
    assert_eq!(project.read("app.py"), fixed);
    assert_eq!(report["kept"][0]["evidence"], "run by test_app.py::T::test");
    assert_eq!(report["tested_lines"], json!({ "app.py": [2, 4, 5] }));
    assert_eq!(ran.stderr.matches("Running tests with probes").count(), 1);
}

#[test]
fn a_probe_vouches_for_what_only_a_subprocess_runs() {
    let tool = "n = max(1, 0)\nprint('%d' % n)\nif not n:\n    print('%d!' % n)\n";
    let tests = unittest("subprocess.check_call([sys.executable, 'tool.py'])");
    let project = Project::new(&[("app.py", ""), ("tool.py", tool), ("test_app.py", &tests)]);
    let report = migrate(&project, &["--select=python/percent-format"], 0);
    assert_eq!(places(&report["kept"]), ["python/percent-format tool.py:2"]);
}

#[test]
fn a_class_body_that_ran_on_import_is_called_weak_evidence() {
    let app = "N = 1\nclass A:\n    label = '%d' % N\n    def f(self):\n        return '%d' % N\n";
    let project = Project::new(&[("app.py", app), ("test_app.py", &unittest("app.A().f()"))]);
    let report = migrate(&project, &["--select=python/percent-format"], 0);
    assert_eq!(report["kept"][0]["evidence"], "weak: its class body merely ran on import");
    assert_eq!([&report["kept"][0]["weak"], &report["kept"][1]["weak"]], [true, false]);
    project.run(&["migrate", "--select=python/percent-format"]).says("(1 only as a class body on import)");
}

/// A project for each runner of JavaScript, whose one test runs `body` with the module `app`.
pub fn node_projects(source: &str, body: &str) -> [Project; 3] {
    let commonjs = source.replace("export const ", "exports.").replace(": any", "");
    let test = format!("test('it', async () => {{ {body} }});\n");
    let project = |script: &str, files: &[(&str, &str)]| {
        let project = Project::new(files);
        project.write("package.json", json!({ "scripts": { "test": script } }).to_string());
        project
    };
    let required = format!("const app = require('./app');\n{test}");
    let own = format!("const test = require('node:test');\n{required}");
    let imported = format!("import {{ test }} from 'vitest';\nimport * as app from './app';\n{test}");
    let all = [
        project("node --test", &[("app.js", &commonjs), ("app.test.js", &own)]),
        project("jest", &[("app.js", &commonjs), ("app.test.js", &required)]),
        project("vitest", &[("app.ts", source), ("app.test.ts", &imported)]),
    ];
    all[1].link_modules(node::modules(&["jest@29.7.0"]));
    all[2].link_modules(node::modules(&["vitest@3.2.4"]));
    all
}

#[test]
fn javascript_and_typescript_have_type_probes_that_change_nothing() {
    let source = "\
const look = (...values) => values
class Box { size = 1; grow() { return ++this.size } get trap() { throw 1 } }
const shelf = { Box, box: new Box() }
export const run = async (nothing: any) => {
  const { box = 1, ...rest } = shelf
  box.grow()
  delete rest.Box
  const named = () => {}
  if (typeof missing !== 'undefined' || nothing?.a.b || named.name !== 'named' || rest.Box) throw 1
  for (let i = 0; i < 1; i++) [rest.a] = [new shelf.Box().grow(), await `${i}`]
  look(box, rest.a)
  look(nothing)
}
";
    for project in node_projects(source, "await app.run(null); await app.run();") {
        let report = witness(&project, "witness/types,witness/everything", &[], 0);
        let mut types = said(&report);
        types.retain(|line| !line.ends_with("answered"));
        assert_eq!(types, ["11: Box, number", "12: null|undefined"]);
    }
}

#[test]
fn javascript_has_probes_for_what_its_lines_cannot_show() {
    let source = "\
export const arms = (x: any) => x ? String(x) :
  'none';
export const one = (x: any) => { return x ? String(x) : String(!x); };
export const given = (x: any, y = String(x)) => y;
export const defaulted = (x: any, y = String(x)) => y;
";
    let rule = |language| {
        format!("{{id: {language}, language: {language}, rule: {{pattern: String($A)}}, fix: '`${{$A}}`'}}")
    };
    for project in node_projects(source, "app.arms(1); app.one(1); app.given(1, 2); app.defaulted(1);") {
        std::fs::write(
            project.outside().join("team.yml"),
            ["javascript", "typescript"].map(rule).join("\n---\n"),
        )
        .unwrap();
        let report = migrate(&project, &["--plugins=../team.yml", "--select=team"], 0);
        let lines =
            |list| places(list).iter().map(|place| place[place.len() - 1..].to_owned()).collect::<Vec<_>>();
        assert_eq!(lines(&report["kept"]), ["1", "3", "5"]);
        assert_eq!(lines(&report["remaining"]), ["3", "4"]);
    }
}
