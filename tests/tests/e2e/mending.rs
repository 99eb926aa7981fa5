//! Libraries that have no table. Each test makes two real environments, with two versions of a made-up library.

use std::fs;
use std::path::Path;
use std::process::Command;

use recoat_tests::{Project, Ran, places, python_with_pytest};
use serde_json::{Value, json};

type Files<'a> = &'a [(&'a str, &'a str)];

const BOTH: [&str; 2] = ["--python=../new/bin/python", "--reference-python=../old/bin/python"];

fn upgraded(old: Files, new: Files, code: Files) -> Project {
    let project = Project::new(code);
    for (folder, version, files) in [("old", "1.0", old), ("new", "2.0", new)] {
        let home = project.outside().join(folder);
        let made =
            Command::new(python_with_pytest()).args(["-m", "venv", "--without-pip"]).arg(&home).output();
        Ran::from(made.unwrap()).exits(0);
        let library = fs::read_dir(home.join("lib")).unwrap().next().unwrap().unwrap().file_name();
        let site = format!("../{folder}/lib/{}/site-packages", library.display());
        for (path, text) in files {
            project.write(&format!("{site}/{path}"), text);
            let package = path.split(['/', '.']).next().unwrap();
            let own = files.iter().filter(|(other, _)| other.starts_with(package));
            let record: String = own.map(|(path, _)| format!("{path},,\n")).collect();
            let about = format!("{site}/{package}-{version}.dist-info");
            project.write(&format!("{about}/METADATA"), format!("Name: {package}\nVersion: {version}\n"));
            project.write(&format!("{about}/RECORD"), record);
        }
    }
    project
}

/// A module with one test for each body. It imports `app`.
fn tests(bodies: &[&str]) -> String {
    let test = |(number, body)| format!("    def test_{number}(self):\n        {body}\n");
    let all: String = bodies.iter().enumerate().map(test).collect();
    format!("import unittest\n\nimport app\n\n\nclass Tests(unittest.TestCase):\n{all}")
}

fn migrate(project: &Project, flags: &[&str]) -> Ran {
    project.run(&[&["migrate", "--apply", "--runner=unittest"], flags].concat())
}

fn report(project: &Project, flags: &[&str], code: i32) -> Value {
    migrate(project, &[flags, &["--format=json"]].concat()).exits(code).json()
}

const OLD_ALIASES: &str = "def connect(url):\n    return url\n\n\ndef close(url):\n    return 0\n\n\ndial = connect\nhang_up = close\n";
const NEW_ALIASES: &str = "def connect(url):\n    return url\n\n\ndef close(url):\n    return 0\n";
const DIALS: &str =
    "import acme\n\n\ndef one():\n    return acme.dial('a')\n\n\ndef two():\n    return acme.dial('b')\n";

fn dialling() -> Project {
    let suite = tests(&["self.assertEqual(app.one(), 'a')"]);
    upgraded(
        &[("acme/__init__.py", OLD_ALIASES)],
        &[("acme/__init__.py", NEW_ALIASES)],
        &[("app.py", DIALS), ("test_app.py", &suite)],
    )
}

#[test]
fn a_row_that_one_site_confirms_is_made_at_all_and_can_be_saved() {
    let project = dialling();
    let report = report(&project, &[&BOTH[..], &["--save-table=../acme.toml"]].concat(), 0);
    assert_eq!(project.read("app.py"), DIALS.replace("dial", "connect"));
    let sites =
        json!([{"path": "app.py", "line": 5, "ran": true}, {"path": "app.py", "line": 9, "ran": false}]);
    assert_eq!((&report["derived"][0]["package"], &report["derived"][0]["sites"]), (&json!("acme"), &sites));
    assert_eq!(report["tests"]["full_runs"], 3);

    project.write("app.py", DIALS);
    migrate(&project, &[BOTH[0], "--plugins=../acme.toml", "--ignore=derived"]).exits(0);
    assert_eq!(project.read("app.py"), DIALS.replace("dial", "connect"));
    migrate(&project, &[BOTH[0], "--save-table=../acme.toml"]).exits(2).says("already exists");
}

#[test]
fn several_fixes_land_before_any_test_passes() {
    let code = "from acme import dial, hang_up\n\n\ndef call():\n    return hang_up(dial('a'))\n";
    let suite = tests(&["self.assertEqual(app.call(), 0)"]);
    let project = upgraded(
        &[("acme/__init__.py", OLD_ALIASES)],
        &[("acme/__init__.py", NEW_ALIASES)],
        &[("app.py", code), ("test_app.py", &suite)],
    );
    migrate(&project, &BOTH).exits(0);
    assert!(project.read("app.py").ends_with("return close(connect('a'))\n"), "{}", project.read("app.py"));
}

#[test]
fn an_alias_is_followed_though_it_only_uncovers_the_next_error() {
    let library = |keyword: &str| format!("def connect(url, {keyword}=5):\n    return url\n");
    let (old, new) = (
        library("wait_s") + "dial = connect\n",
        library("wait") + "def dials(url, **rest):\n    return url\n",
    );
    let code = "import acme\n\n\ndef one():\n    return acme.dial('a', wait_s=1)\n";
    let suite = tests(&["self.assertEqual(app.one(), 'a')"]);
    let project = upgraded(
        &[("acme/__init__.py", &old)],
        &[("acme/__init__.py", &new)],
        &[("app.py", code), ("test_app.py", &suite)],
    );
    migrate(&project, &BOTH).exits(0);
    assert_eq!(project.read("app.py"), code.replace("dial('a', wait_s", "connect('a', wait"));
}

#[test]
fn a_swallowed_error_is_found_on_the_lines_that_its_test_ran() {
    let code = "import acme\n\n\ndef one():\n    try:\n        return acme.dial('a')\n    except Exception:\n        return None\n";
    let suite = tests(&["self.assertEqual(app.one(), 'a')"]);
    let project = upgraded(
        &[("acme/__init__.py", OLD_ALIASES)],
        &[("acme/__init__.py", NEW_ALIASES)],
        &[("app.py", code), ("test_app.py", &suite)],
    );
    migrate(&project, &BOTH).exits(0);
    assert_eq!(project.read("app.py"), code.replace("dial", "connect"));
}

#[test]
fn with_only_the_new_version_a_moved_name_is_followed_in_the_tests_too() {
    let new = [("acme/__init__.py", ""), ("acme/net.py", "def dial(url):\n    return url\n")];
    let suite = tests(&["from acme import dial\n        self.assertEqual(dial('a'), 'a')"]);
    let project = upgraded(&[], &new, &[("app.py", ""), ("test_app.py", &suite)]);
    migrate(&project, &BOTH[..1]).exits(0);
    assert_eq!(project.read("test_app.py"), suite.replace("from acme ", "from acme.net "));
}

#[test]
fn a_like_name_that_only_lets_an_import_succeed_is_not_kept() {
    let code = "from acme import parse_legacy\n\n\ndef unused():\n    return parse_legacy('a')\n";
    let (old, new) = (
        "def parse_legacy(text):\n    words = text.split()\n    return words\n",
        "def parse_lazily(text, when):\n    raise SystemExit(text)\n",
    );
    let project = upgraded(
        &[("acme/__init__.py", old)],
        &[("acme/__init__.py", new)],
        &[("app.py", code), ("test_app.py", &tests(&["pass"]))],
    );
    let report = report(&project, &[&BOTH[..], &["--verbose"]].concat(), 1);
    assert!(report["tests"]["runs"].as_u64() > Some(2), "the guess was never tried");
    assert_eq!((project.read("app.py").as_str(), &report["derived"]), (code, &json!([])));
}

#[test]
fn a_class_with_no_successor_leaves_the_tests_of_class() {
    let code = "from acme import Ancient, Version\n\n\ndef is_version(value):\n    return isinstance(value, (Ancient, Version))\n";
    let (old, new) = ("class Ancient: ...\nclass Version: ...\n", "class Version: ...\n");
    let suite = tests(&["self.assertFalse(app.is_version(1))"]);
    let project = upgraded(
        &[("acme/__init__.py", old)],
        &[("acme/__init__.py", new)],
        &[("app.py", code), ("test_app.py", &suite)],
    );
    migrate(&project, &BOTH).exits(0);
    assert_eq!(
        project.read("app.py"),
        code.replace("(Ancient, Version)", "Version").replace("Ancient, ", "")
    );
}

#[test]
fn a_name_that_is_made_at_run_time_is_found_by_introspection() {
    let module = |name: &str| format!("globals().update({{'_'.join(['MODE', {name:?}]): 3}})\n");
    let code = "import acme\n\n\ndef mode():\n    return acme.MODE_SMOOTH\n";
    let suite = tests(&["self.assertEqual(app.mode(), 3)"]);
    let project = upgraded(
        &[("acme/__init__.py", &module("SMOOTH"))],
        &[("acme/__init__.py", &module("SMOOTHED"))],
        &[("app.py", code), ("test_app.py", &suite)],
    );
    migrate(&project, &BOTH).exits(0);
    assert_eq!(project.read("app.py"), code.replace("SMOOTH", "SMOOTHED"));
}

#[test]
fn breaks_that_name_no_missing_thing_are_mended_too() {
    let base = |method: &str| {
        format!(
            "class Job:\n    def run(self):\n        return self.{method}()\n\n    def {method}(self): ...\n"
        )
    };
    let old =
        format!("from . import io\n{}def get(raw=False, max_tries=1):\n    return raw\n", base("onStart"));
    let new = format!("{}def get(raw=True, tries=1):\n    return raw\n", base("on_start"));
    let code = "import acme\n\n\nclass Own(acme.Job):\n    def onStart(self):\n        return 1\n\n\n\
                def get():\n    return acme.get()\n\n\ndef retry():\n    options = {'max_tries': 2, 'raw': 1}\n    \
                return acme.get(**options)\n\n\ndef first():\n    return acme.io.rows()[0]\n";
    let suite = tests(&[
        "self.assertEqual(app.Own().run(), 1)",
        "self.assertFalse(app.get())",
        "self.assertTrue(app.retry())",
        "self.assertEqual(app.first(), 1)",
    ]);
    let project = upgraded(
        &[("acme/__init__.py", &old), ("acme/io.py", "def rows():\n    return [1]\n")],
        &[("acme/__init__.py", &new), ("acme/io.py", "def rows():\n    yield 1\n")],
        &[("app.py", code), ("test_app.py", &suite)],
    );
    migrate(&project, &BOTH).exits(0);
    let changes = [
        ("import acme\n", "import acme\nimport acme.io\n"),
        ("onStart", "on_start"),
        ("acme.get()", "acme.get(raw=False)"),
        ("max_tries", "tries"),
        ("acme.io.rows()", "list(acme.io.rows())"),
    ];
    assert_eq!(
        project.read("app.py"),
        changes.iter().fold(code.to_owned(), |text, (old, new)| text.replace(old, new))
    );
}

#[test]
fn a_check_that_fails_is_not_swapped_for_one_that_passes() {
    let library = |limit: u32| {
        format!(
            "def check(value):\n    if value > {limit}:\n        raise ValueError(value)\n\n\ndef checker(value): ...\n"
        )
    };
    let suite = tests(&["import acme\n        acme.check(5)", "self.assertEqual(app.one(), 1)"]);
    let code = "import acme\n\n\ndef one():\n    return acme.ONE\n";
    let project = upgraded(
        &[("acme/__init__.py", &(library(9) + "ONE = 1\n"))],
        &[("acme/__init__.py", &(library(3) + "ONE = 2\n"))],
        &[("app.py", code), ("test_app.py", &suite)],
    );
    migrate(&project, &BOTH).exits(1);
    assert_eq!((project.read("test_app.py"), project.read("app.py")), (suite, code.to_owned()));
}

#[test]
fn what_still_fails_comes_first_with_its_chain_and_the_package_that_it_misses() {
    let code = "try:\n    import helper\nexcept ImportError:\n    raise RuntimeError('no backend')\n";
    let project =
        upgraded(&[("helper.py", "")], &[], &[("app.py", code), ("test_app.py", &tests(&["pass"]))]);
    let expected = "Still failing: 1 place blocks 1 test\n     1  app.py:4  RuntimeError: no backend\n          \
                    after app.py:2  ModuleNotFoundError: No module named 'helper'\n\nMissing packages\n  helper  for helper\n";
    let shown = migrate(&project, &BOTH).exits(1).stdout;
    assert!(shown.trim_start().starts_with(expected), "{shown}");
    assert_eq!(project.read("app.py"), code);
}

#[test]
fn a_policy_that_lists_its_plugins_must_name_derived_fixes() {
    let project = dialling();
    let flags = [&BOTH[..], &["--policy=../policy.toml"]].concat();
    project.write("../policy.toml", "schema = 1\n");
    migrate(&project, &flags).exits(1).says("A `[plugins.derived]` table there allows them");
    migrate(&project, &[&BOTH[..], &["--ignore=derived"]].concat()).exits(1);
    assert_eq!(project.read("app.py"), DIALS);

    project.write("../policy.toml", "schema = 1\n[plugins.derived]\nmax-grade = 'speculative'\n");
    migrate(&project, &flags).exits(0).says("Left alone: app.py:9");
    assert_eq!(project.read("app.py"), DIALS.replacen("dial", "connect", 1));
}

#[test]
fn a_use_that_no_test_runs_and_the_new_version_lacks_is_reported() {
    let project = dialling();
    project.write("app.py", format!("{DIALS}\n\ndef end():\n    return acme.hang_up('a')\n"));
    let report = report(&project, &BOTH, 0);
    assert_eq!(places(&report["remaining"]), ["recoat/missing-name app.py:13"]);
}

#[test]
fn tests_that_a_swallowed_import_turns_into_skips_are_restored_or_named() {
    let code = "try:\n    from acme import dial\nexcept ImportError:\n    dial = None\n";
    let skips = "app.dial or self.skipTest('no acme'); self.assertEqual(app.dial('a'), 'a')";
    let suite = tests(&["pass", skips]);
    let files = [("app.py", code), ("test_app.py", &suite)];
    let project =
        upgraded(&[("acme/__init__.py", OLD_ALIASES)], &[("acme/__init__.py", NEW_ALIASES)], &files);

    let cause = &report(&project, &[&BOTH[..], &["--ignore=derived"]].concat(), 1)["causes"][0];
    assert_eq!((&cause["kind"], &cause["tests"]), (&json!("NotRun"), &json!(["test_app.py::Tests::test_1"])));
    assert_eq!(report(&project, &BOTH, 0)["tests"]["reference"], json!({"passed": 2, "restored": 2}));
}

#[test]
fn a_keyword_that_only_took_the_place_of_another_is_given_up_if_its_value_does_not_fit() {
    let old = "def clean(text, styles=()):\n    return text and text + str(len(styles))\n";
    let new = "def clean(text, policy=None):\n    return text and policy.apply(text)\n";
    for call in ["acme.clean(text, styles=['a'])", "acme.clean(text, **options)"] {
        let code = format!(
            "import acme\n\n\ndef clean(text):\n    options = {{'styles': ['a']}}\n    return {call}\n"
        );
        let suite = tests(&["self.assertEqual(app.clean(''), '')", "self.assertEqual(app.clean('x'), 'x1')"]);
        let files = [("app.py", code.as_str()), ("test_app.py", &suite)];
        let project = upgraded(&[("acme/__init__.py", old)], &[("acme/__init__.py", new)], &files);
        migrate(&project, &BOTH).exits(1);
        assert_eq!(project.read("app.py"), code);
    }
}

/// Lets both environments import the pytest that these tests use.
fn lend_pytest(project: &Project) {
    let site = |python: &Path| {
        let asked = Command::new(python)
            .args(["-c", "import site; print(site.getsitepackages()[0], end='')"])
            .output();
        String::from_utf8(asked.unwrap().stdout).unwrap()
    };
    for folder in ["old", "new"] {
        let own = site(&project.outside().join(folder).join("bin/python"));
        fs::write(Path::new(&own).join("pytest.pth"), site(Path::new(&python_with_pytest()))).unwrap();
    }
}

#[test]
fn the_cases_of_a_test_may_get_other_ids_but_none_may_go() {
    let suite = "import pytest\nfrom acme import NAMES, dial\n\n\n@pytest.mark.parametrize('name', NAMES)\n\
                 def test_dial(name):\n    assert dial(name) == name\n";
    let old = format!("NAMES = ['a', 'b']\n{OLD_ALIASES}");
    for (names, restored) in [("['A', 'B']", 2), ("['a']", 1), ("['A']", 0)] {
        let new = format!("NAMES = {names}\n{NEW_ALIASES}");
        let project =
            upgraded(&[("acme/__init__.py", &old)], &[("acme/__init__.py", &new)], &[("test_app.py", suite)]);
        lend_pytest(&project);
        let ran = project.run(&[&["migrate", "--runner=pytest", "--format=json"], &BOTH[..]].concat());
        let report = ran.exits(i32::from(restored < 2)).json();
        assert_eq!(report["tests"]["reference"], json!({"passed": 2, "restored": restored}));
    }
}
