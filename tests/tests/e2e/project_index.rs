//! The project index, as real components see it. host/symbols has the tests of what it works out.

use std::fs;

use recoat_tests::{Project, Ran, places, test_plugin};

fn run(project: &Project, rules: &str, arguments: &[&str]) -> Ran {
    project.run(&[arguments, &["--plugins", &test_plugin("asking"), "--select", rules]].concat())
}

fn messages(ran: Ran) -> Vec<String> {
    let findings = ran.json()["findings"].as_array().unwrap().clone();
    findings.iter().map(|finding| finding["message"].as_str().unwrap().to_owned()).collect()
}

/// The origins that are reported, which must be the same with and without the cache and the shortcuts.
#[track_caller]
fn origins(project: &Project, flags: &[&str]) -> Vec<String> {
    let audit = |more: &[&str]| {
        messages(run(project, "asking/origin", &[&["audit", "--format=json"], flags, more].concat()))
    };
    let cached = audit(&[]);
    assert_eq!(cached, audit(&["--no-shortcuts"]));
    cached
}

/// `audit` is given the arguments of an audit, and runs an SDK's rule `index` with them.
pub fn answers_like_every_sdk(project: &Project, audit: impl Fn(&[&str]) -> Ran) {
    let base = "from acme import Client as Parent\nclass Store(Parent):\n    def fetch(self):\n        self.rows = []\n";
    project.write("indexed/base.py", base);
    project.write("indexed/other.py", "class Store:\n    def fetch(self): pass\n");
    project.write(
        "indexed/use.py",
        "from base import Store as S\nclass Heir(S): pass\nS.extra = 1\nask(S())\nraise S\n",
    );
    let said = "indexed.base.Store indexed/base.py base.Parent indexed/base.py | indexed.base.Store \
        | extra fetch rows extra | acme.Client | indexed.base.Store indexed.use.Heir | indexed.base.Store \
        | indexed.base.Store indexed.other.Store | indexed/use.py indexed/use.py | indexed.base.Store | acme.Client";
    assert_eq!(messages(audit(&["audit", "indexed", "--format=json"])), [said]);
    project.write("base.py", "from acme import Client as Parent\n");
    let said = said.replace("base.Parent", "acme.Client");
    assert_eq!(messages(audit(&["audit", "indexed", "--format=json"])), [said]);
    fs::remove_dir_all(project.root().join("indexed")).unwrap();
    fs::remove_file(project.root().join("base.py")).unwrap();
}

#[test]
fn a_rust_plugin_can_ask_every_question() {
    let project = Project::new(&[("pyproject.toml", "")]);
    answers_like_every_sdk(&project, |arguments| run(&project, "asking/index", arguments));
}

#[test]
fn a_cached_result_follows_the_files_on_its_way() {
    let user = "from shim import x\ndef idle():\n    return [1, 2]\ndef f():\n    whence(x)\n";
    let project = Project::new(&[("use.py", user)]);
    assert_eq!(origins(&project, &[]), ["shim.x"]);
    project.write("shim.py", "from deep import *\n");
    project.write("deep.py", "from acme import y as x\n");
    assert_eq!(origins(&project, &[]), ["acme.y"]);
    assert_eq!(origins(&project, &[]), ["acme.y"]);
    project.write("deep.py", "from acme import z as x\n");
    assert_eq!(origins(&project, &[]), ["acme.z"]);
}

#[test]
fn it_knows_no_file_that_a_survey_would_not_see() {
    let project = Project::new(&[
        ("use.py", "from shim import x\nwhence(x)\n"),
        ("shim.py", "from acme import secret as x\n"),
        ("web.js", "import { x } from './typed';\nwhence(x);\n"),
        ("typed.ts", "export { secret as x } from 'acme';\n"),
    ]);
    assert_eq!(origins(&project, &[]), ["acme.secret", "./typed.x"]);
    for setting in ["exclude", "protect"] {
        project.write("recoat.toml", format!("{setting} = [\"shim.py\"]\n"));
        assert_eq!(origins(&project, &[]), ["shim.x", "./typed.x"], "{setting}");
    }
}

#[test]
fn tsconfig_counts_only_for_a_plugin_that_may_read_it() {
    let aliases =
        |target: &str| format!(r#"{{ "compilerOptions": {{ "paths": {{ "db": ["./{target}"] }} }} }}"#);
    let project = Project::new(&[
        ("use.js", "import { x } from 'db';\nwhence(x);\n"),
        ("one.js", "export const x = 1;\n"),
        ("two.js", "export const x = 2;\n"),
        ("tsconfig.json", &aliases("one.js")),
    ]);
    assert_eq!(origins(&project, &[]), ["db.x"]);
    assert_eq!(origins(&project, &["--grant=asking"]), ["./one.x"]);
    project.write("tsconfig.json", aliases("two.js"));
    assert_eq!(origins(&project, &["--grant=asking"]), ["./two.x"]);
}

#[test]
fn a_file_is_checked_again_when_a_change_elsewhere_alters_what_it_was_told() {
    let project = Project::new(&[
        ("base.py", "import acme\nclass Store(acme.Old): pass\n"),
        ("use.py", "from base import Store\nhandle(Store())\n"),
    ]);
    run(&project, "asking/rebase,asking/follow", &["migrate", "--no-tests", "--apply"]).exits(0);
    assert_eq!(project.read("use.py"), "from base import Store\nhandle_new(Store())\n");
}

#[test]
fn a_type_follows_what_an_installed_package_declares() {
    let declarations = |class: &str| {
        format!("export declare class {class} {{}}\nexport declare function connect(): {class};\n")
    };
    let project = Project::new(&[
        ("package.json", r#"{ "dependencies": { "acme": "1" } }"#),
        (
            "node_modules/acme/package.json",
            r#"{ "name": "acme", "version": "1.0.0", "types": "index.d.ts" }"#,
        ),
        ("node_modules/acme/index.d.ts", &declarations("Client")),
        ("store.js", "import { connect } from 'acme';\nexport const open = () => connect();\n"),
        ("use.js", "import { open } from './store';\nwhence(open());\n"),
    ]);
    assert_eq!(origins(&project, &[]), ["acme.Client"]);
    project.write("node_modules/acme/index.d.ts", declarations("Session"));
    assert_eq!(origins(&project, &[]), ["acme.Session"]);
}

#[test]
fn a_table_follows_tsconfig_without_a_grant() {
    let table = "schema = 1\nname = \"acme\"\npackage = \"acme\"\nlanguage = \"javascript\"\n\n\
        [[change]]\nid = \"fetch-all\"\nname = \"acme.Client.fetchAll\"\nto = \"acme.Client.list\"\n";
    let project = Project::new(&[
        ("tsconfig.json", r##"{ "compilerOptions": { "paths": { "#db": ["./server/db.ts"] } } }"##),
        ("server/db.ts", "import { Client } from 'acme';\nexport const client = new Client();\n"),
        ("use.ts", "import { client } from '#db';\nclient.fetchAll();\n"),
    ]);
    project.write("../acme.toml", table);
    let audit = || project.run(&["audit", "--plugins=../acme.toml", "--select=acme", "--format=json"]).json();
    assert_eq!(places(&audit()["findings"]), ["acme/fetch-all use.ts:2"]);
    project.write("tsconfig.json", "{}");
    assert_eq!(places(&audit()["findings"]), [""; 0]);
}
