//! Rules written in YAML: ast-grep's, and regular expressions over text.

mod memory;

use std::fs;

use recoat_tests::{Project, Ran, places, repository};
use serde_json::Value;

const RENAME: &str = "id: rename\nlanguage: python\nrule: {pattern: old($A)}\nfix: new($A)\n";
const APPLY: [&str; 4] = ["migrate", "--apply", "--no-tests", "--allow-untested"];

/// Writes files under a folder beside the project, and returns the path of `name` there.
fn beside(project: &Project, name: &str, files: &[(&str, &str)]) -> String {
    for (path, text) in files {
        let path = project.outside().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    project.outside().join(name).display().to_string()
}

fn run_plugin(project: &Project, command: &[&str], plugin: &str) -> Ran {
    project.run(&[command, &["--plugins", plugin, "--select", "team", "--format", "json"]].concat())
}

/// Runs a command with the rules of `yaml` as the plugin `team`.
fn run(project: &Project, command: &[&str], yaml: &str) -> Ran {
    run_plugin(project, command, &beside(project, "team.yml", &[("team.yml", yaml)]))
}

fn findings(project: &Project, yaml: &str) -> Value {
    run(project, &["audit"], yaml).exits(1).json()["findings"].take()
}

fn text_rule(rest: &str) -> String {
    format!("id: words\nlanguage: text\n{rest}\n")
}

#[test]
fn the_example_passes_its_fixtures_and_has_pages() {
    let (project, folder) = (Project::new(&[]), repository().join("examples/plugins/patterns"));
    let folder = folder.to_str().unwrap();
    project.run(&["plugin", "test", folder]).exits(0).says("7 cases, 0 failed");
    let page = |id| project.run(&["rules", id, "--plugins", folder]).exits(0);
    page("patterns/no-utcnow")
        .says("deprecated since")
        .says("fixes are risky")
        .says("started = ")
        .says("Risk: ");
    page("patterns/no-print").says("except `scripts/**`").says("print($$$)");
}

#[test]
fn a_rule_needs_a_true_example_or_a_fixture() {
    let project = Project::new(&[]);
    let test =
        |yaml: &str| project.run(&["plugin", "test", &beside(&project, "team", &[("team/a.yml", yaml)])]);
    test(RENAME).exits(1).says("nothing tests it");
    let example = |after| {
        format!(
            "{RENAME}note: \"```\\nnot the example\\n```\"\nmetadata: {{recoat: {{example: {{before: old(1), after: {after}}}}}}}"
        )
    };
    test(&example("new(1)")).exits(0);
    test(&example("new(2)")).exits(1).says("+new(1)");
}

#[test]
fn a_finding_carries_what_its_rule_says() {
    let project = Project::new(&[
        ("a.py", "getUser(1)\nGetUser(2)\ngetUser(3)  # ast-grep-ignore: Snake_Case\n"),
        ("vendor/b.py", "getUser(1)\n"),
        ("tool", "#!/usr/bin/env python3\ngetUser(1)\n"),
    ]);
    let yaml = "\u{feff}id: Snake_Case\r\nlanguage: Python\r\nignores: [./vendor/**]\r\nrule: {pattern: $F($$$)}\r\n\
        constraints: {F: {regex: '^[a-z]+[A-Z]'}}\r\ntransform: {NEW: 'convert($F, toCase=snakeCase)'}\r\n\
        message: $F should be $NEW\r\nnote: House style.\r\nurl: https://example.com/style\r\n\
        metadata: {owner: platform, 1: .inf}\r\n---\r\n\
        id: unused\r\nlanguage: py\r\nseverity: off\r\nrule: {kind: integer}\r\n";
    let found = findings(&project, yaml);
    assert_eq!(places(&found), ["team/Snake_Case a.py:1", "team/Snake_Case tool:2"]);
    assert_eq!([&found[0]["message"], &found[0]["severity"]], ["getUser should be get_user", "info"]);
    assert_eq!(found[0]["advice"], "House style. See https://example.com/style");
    let plugin = beside(&project, "team.yml", &[]);
    project.run(&["audit", "--plugins", &plugin, "--select", "team/unused"]).exits(1).says("team/unused");
}

#[test]
fn each_grammar_reads_its_own_files() {
    let files = ["a.js", "b.jsx", "c.ts", "d.tsx", "e.py", "f.md"].map(|path| (path, "old(1)\n"));
    let rule = |name| format!("---\nid: {name}\nlanguage: {name}\nrule: {{pattern: old($A)}}\n");
    let report =
        run(&Project::new(&files), &["audit"], &["js", "ts", "tsx"].map(rule).concat()).exits(1).json();
    let expected = ["team/js a.js:1", "team/js b.jsx:1", "team/ts c.ts:1", "team/tsx d.tsx:1"];
    assert_eq!(places(&report["findings"]), expected);
    assert_eq!(report["files"], 4);
}

#[test]
fn fixes_come_as_strings_objects_lists_and_rewriters() {
    let project =
        Project::new(&[("a.py", "old(old(1))\r\nf(debug=1, x=2)\r\nd = dict(a=1, b=2)\r\nget(u)\r\n")]);
    let yaml = RENAME.to_owned()
        + "---
id: drop
language: python
rule: {kind: keyword_argument, regex: ^debug=}
fix: {template: '', expandEnd: {regex: ','}}
---
id: literal
language: python
rule: {pattern: dict($$$ARGS)}
rewriters: [{id: pair, rule: {pattern: {context: f($K=$V), selector: keyword_argument}}, fix: '\"$K\": $V'}]
transform: {PAIRS: {rewrite: {source: $$$ARGS, rewriters: [pair], joinBy: ', '}}}
fix: '{$PAIRS}'
---
id: timeout
language: python
rule: {pattern: get($$$ARGS)}
fix: [{title: Soon, template: 'get($$$ARGS, 1)'}, {title: Late, template: 'get($$$ARGS, 9)'}]
";
    run(&project, &APPLY, &yaml).exits(0);
    assert_eq!(project.read("a.py"), "new(new(1))\r\nf( x=2)\r\nd = {\"a\": 1, \"b\": 2}\r\nget(u, 1)\r\n");
}

#[test]
fn a_fix_is_risky_unless_its_rule_says_otherwise() {
    let project = Project::new(&[("a.py", "old(1)\n")]);
    assert_eq!(findings(&project, RENAME)[0]["fix"], "risky");
    run(&project, &APPLY[..3], RENAME).exits(0);
    assert_eq!(project.read("a.py"), "old(1)\n");
    run(&project, &APPLY[..3], &format!("{RENAME}metadata: {{recoat: {{grade: safe}}}}")).exits(0);
    assert_eq!(project.read("a.py"), "new(1)\n");
}

#[test]
fn fixes_pass_the_guard() {
    let code = "old(\n    1  # why\n)\nrun(x)\nbad(x)\n";
    let project = Project::new(&[("a.py", code)]);
    let rule =
        |id, fix| format!("---\nid: {id}\nlanguage: python\nrule: {{pattern: {id}($A)}}\nfix: {fix}\n");
    let yaml = [rule("old", "new($A)"), rule("run", "eval($A)"), rule("bad", "bad($A")].concat();
    run(&project, &APPLY, &yaml).says("loses the comment").says("adds a finding").says("syntax error");
    assert_eq!(project.read("a.py"), code);
}

#[test]
fn fixes_pass_the_gate() {
    let code = "def old(x): return x\ndef new(x): return abs(x)\ndef a():\n    return old(1)\n\
        def b():\n    return old(-1)\ndef untested():\n    return old(2)\n";
    let test = "import unittest, lib\nclass Test(unittest.TestCase):\n    def test_it(self):\n        \
        self.assertEqual([lib.a(), lib.b()], [1, -1])\n";
    let project = Project::new(&[("lib.py", code), ("test_lib.py", test)]);
    run(&project, &["migrate", "--apply", "--runner", "unittest"], RENAME).exits(0);
    assert_eq!(project.read("lib.py"), code.replace("old(1)", "new(1)"));
}

#[test]
fn a_text_rule_fixes_any_file_but_the_settings_and_itself() {
    let yaml = text_rule(
        "ignores: [{glob: '*.LOG', caseInsensitive: true}]\nrule: {regex: '^# v(\\d+) (?<rest>.*)$'}\n\
         message: Version $1\nfix: '# $$${1}x $rest'\n# v0 itself",
    );
    let files =
        ["Dockerfile", "a.py", "b.log", "docs/c.md", "recoat.toml"].map(|path| (path, "\r\n# v1 é\r\n"));
    let project = Project::new(&files);
    project.write("team.yml", &yaml);
    let found = run_plugin(&project, &["audit"], "team.yml").exits(1).json()["findings"].take();
    let expected =
        ["Dockerfile", "a.py", "docs/c.md", "recoat.toml"].map(|path| format!("team/words {path}:2"));
    assert_eq!(places(&found), expected);
    assert_eq!([&found[0]["message"], &found[0]["fix"]], ["Version 1", "risky"]);
    assert!(found[3]["fix"].is_null());
    run_plugin(&project, &APPLY, "team.yml").exits(0).says("loses the comment");
    assert_eq!(["Dockerfile", "docs/c.md"].map(|path| project.read(path)), ["\r\n# $1x é\r\n"; 2]);
    assert_eq!(["a.py", "recoat.toml"].map(|path| project.read(path)), [files[0].1; 2]);
}

#[test]
fn a_folder_is_one_plugin_and_only_its_rules_count() {
    let project = Project::new(&[
        ("a.py", "old(1)\n"),
        ("recoat.toml", "plugins = ['Team']\nselect = ['team']\n"),
        ("Team/deep/er/a.yaml", RENAME),
        ("Team/no id.yml", r#"{"language": "python", "rule": {"kind": "integer"}}"#),
        ("Team/rule-tests/a-test.yml", "id: rename\nvalid: [new(1)]\ninvalid: [old(1)]\n"),
        ("Team/.github/workflows/ci.yml", "on: push\njobs: {}\n"),
        ("Team/travis.yml", "language: python\n"),
        ("Team/chart.yml", "{{ not: yaml\n"),
        ("Team/fixtures/rename/case.yml", "rule: only data\n"),
    ]);
    let report = project.run(&["audit", "--format", "json"]).exits(1).json();
    assert_eq!(places(&report["findings"]), ["team/rename a.py:1", "team/no-id a.py:1"]);
    project.write("Team/deep/broken.yml", "id: broken\nrule: [\n");
    project.run(&["audit"]).exits(2).says("Team/deep/broken.yml: ");
}

#[test]
fn sgconfig_names_the_folders_and_the_grammars() {
    let project = Project::new(&[("a.ts", "old(1)\n")]);
    let config = "ruleDirs: [on]\nutilDirs: [shared]\nlanguageGlobs: {tsx: ['*.ts']}\n";
    let files = [
        ("team/sgconfig.yml", config),
        ("team/on/a.yml", "id: a\nlanguage: tsx\nrule: {matches: is-old}\n"),
        ("team/shared/b.yml", "id: is-old\nlanguage: tsx\nrule: {pattern: old($A)}\n"),
        ("team/drafts/c.yml", "id: c\nlanguage: go\nrule: {kind: call}\n"),
    ];
    for name in ["team", "team/sgconfig.yml"] {
        let report = run_plugin(&project, &["audit"], &beside(&project, name, &files)).exits(1).json();
        assert_eq!(places(&report["findings"]), ["team/a a.ts:1"]);
    }
    let escaping = beside(&project, "team", &[("team/sgconfig.yml", "ruleDirs: [../project]\n")]);
    run_plugin(&project, &["audit"], &escaping).exits(2).says("no folder ../project inside");
}

#[test]
fn a_file_can_name_itself_but_not_replace_a_built_in_plugin() {
    let project = Project::new(&[("a.py", "old(1)\n")]);
    let named = format!("{RENAME}metadata: {{recoat: {{plugin: {{name: team, version: 1.2.0}}}}}}");
    let plugin = beside(&project, "other.yml", &[("other.yml", &named), ("security.yml", RENAME)]);
    run_plugin(&project, &["audit"], &plugin).exits(1).says("team/rename");
    project.run(&["audit", "--plugins", "../security.yml"]).exits(2).says("built-in plugin `security`");
}

#[test]
fn a_bad_file_names_itself_the_rule_and_the_cause() {
    let project = Project::new(&[("a.py", "old(1)\n")]);
    let good = beside(&project, "good.yml", &[("good.yml", RENAME)]);
    let python = |rest: &str| format!("id: words\nlanguage: python\n{rest}\n");
    let bomb: String =
        (1..12).map(|n| format!("  k{n}: &k{n} [{}]\n", format!("*k{},", n - 1).repeat(9))).collect();
    let cases = [
        (
            "id: words\nlanguage: rust\nrule: {pattern: a}".into(),
            "rule `words`: Recoat has no grammar for `rust`",
        ),
        (python("rule: {patern: a}"), "rule `words`: unknown field `patern`"),
        (python("rule: {kind: call}\nfix: [a]"), "`fix` takes a string"),
        (python("rule: {kind: cal}"), "`cal`"),
        (python("rule: {pattern: old($A)}\nfix: $B"), "Undefined meta var `B`"),
        (python("rule: {kind: call}\nfiles: ['[']"), "rule `words`: error parsing glob"),
        (python("rule: {kind: call}\nmetadata: {recoat: {grade: sure}}"), "unknown variant `sure`"),
        (python("rule: {kind: call}\nmetadata: {recoat: {schema: 2, new: 1}}"), "upgrade Recoat"),
        (
            python("rule: {kind: call}\ntransform: {A: {substring: {source: $_}}}"),
            "rule `words`: ast-grep cannot",
        ),
        (python("rule: {matches: a}\nutils: {a: {nthChild: {position: 1, ofRule: {matches: a}}}}"), "cycle"),
        (python(&format!("rule: {{kind: '{}call'}}", "call ".repeat(9000))), "longer than 16 KiB"),
        (python(&format!("rule: {{kind: call}}\nmetadata:\n  k0: &k0 a\n{bomb}")), "budget"),
        (text_rule("rule: {regex: '(a'}"), "rule `words`: its regex is invalid: unclosed group"),
        (text_rule("rule: {regex: '(a{1000}){1000}'}"), "exceeds size limit"),
        (text_rule("rule: {regex: a}\nfix: $HOME"), "no group for `$HOME`"),
        (text_rule("rule: {pattern: a}"), "a text rule takes `rule: {regex: ...}`"),
        (format!("{RENAME}---\n{RENAME}"), "its id is taken"),
        ("id: a\n  rule: [\n".into(), "line 2"),
        ("# nothing\n".into(), "holds no rules"),
    ];
    for (yaml, cause) in cases {
        let bad = beside(&project, "bad.yml", &[("bad.yml", &yaml)]);
        let ran = project.run(&["audit", "--plugins", &bad, "--plugins", &good, "--select", "good"]);
        let ran = ran.exits(2).says("loaded: bad.yml").says(cause).says("good/rename");
        assert!(!ran.stderr.contains("panicked"), "{}", ran.stderr);
    }
}

#[test]
fn a_runaway_rule_costs_only_that_file() {
    let project = Project::new(&[("a.py", "old(1)\n"), ("big.txt", &"x".repeat(50_001))]);
    let python = |rest: &str| format!("id: words\nlanguage: python\n{rest}\n");
    let doubling: String = (1..40)
        .map(|n| format!("  T{n}: {{replace: {{source: $T{}, replace: .+, by: $0$0}}}}\n", n - 1))
        .collect();
    let cases = [
        (
            python("rule: {kind: call, matches: a}\nutils: {a: {inside: {has: {matches: a}}}}"),
            "overflowed its stack",
        ),
        (
            python(
                "rule: {pattern: old($A)}\ntransform: {B: {rewrite: {source: $A, rewriters: [r]}}}\n\
                 rewriters: [{id: r, rule: {pattern: $A}, fix: $C, transform: {C: 'rewrite($A, rewriters=[r])'}}]",
            ),
            "overflowed its stack",
        ),
        (python(&format!("rule: {{pattern: old($T0)}}\ntransform:\n{doubling}")), "KiB in a transform"),
        (text_rule("rule: {regex: x}"), "more than 50000 findings"),
        (text_rule(&format!("rule: {{regex: x}}\nfix: {}", "y".repeat(9000))), "more than 64 MiB"),
    ];
    let good = beside(&project, "good.yml", &[("good.yml", RENAME)]);
    for (yaml, cause) in cases {
        let ran = run(&project, &["audit", "--plugins", &good, "--select", "good"], &yaml);
        ran.exits(2).says("in `words`").says(cause).says("good/rename");
    }
}

#[test]
fn fixes_that_share_a_group_are_kept_or_left_together() {
    let rules = |group: &str| {
        let rule = |name: &str, grade: &str| {
            format!(
                "id: {name}\nlanguage: python\nrule: {{pattern: {name}()}}\nfix: new_{name}()\n\
                 metadata: {{recoat: {{grade: {grade}, {group}}}}}\n"
            )
        };
        [rule("start", "safe"), rule("stop", "risky")].join("---\n")
    };
    for (group, flags, expected) in [
        ("", &APPLY[..3], "new_start()\nstop()\n"),
        ("group: pair", &APPLY[..3], "start()\nstop()\n"),
        ("group: pair", &APPLY[..], "new_start()\nnew_stop()\n"),
    ] {
        let project = Project::new(&[("a.py", "start()\nstop()\n")]);
        run(&project, flags, &rules(group));
        assert_eq!(project.read("a.py"), expected, "{group} {flags:?}");
    }
}
