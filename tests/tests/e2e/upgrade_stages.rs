//! `recoat upgrade` on Python's packages: its stages, and what each way of ending delivers.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Command, Stdio};

use recoat_tests::model::{Say, Scripted, Wire};
use recoat_tests::wheels::{Index, Installer, Wheel};
use recoat_tests::{Project, Ran, places, python311, python313};
use serde_json::{Value, json};

/// `total` has its successor `sum_up` already, and `fetch` gets its own only with 2.0.
const ACME_1: &str = "def fetch():\n    return 'rows'\n\n\ndef sum_up(numbers):\n    return sum(numbers)\n\n\n\
    total = sum_up\n\n\ndef scale(number):\n    return number * 2\n";
const ACME_2: &str = "def load():\n    return 'rows'\n\n\ndef sum_up(numbers):\n    return sum(numbers)\n\n\n\
    def scale(number, factor):\n    '''Leaving out the factor was deprecated, and is now an error.'''\n    return number * factor\n";
const TABLE: &str = "schema = 1\nname = 'acme'\npackage = 'acme'\nremoved = '2.0'\n\
    change = [{ name = 'acme.fetch', to = 'load' }, { name = 'acme.total', to = 'sum_up' }]\n";

/// Each is a use of acme, and the value that its test expects.
const FETCH: (&str, &str) = ("acme.fetch()", "'rows'");
const TOTAL: (&str, &str) = ("acme.total([1, 2])", "3");
const SCALE: (&str, &str) = ("acme.scale(5)", "10");
const SUM_UP: (&str, &str) = ("acme.sum_up([4])", "4");

struct App {
    project: Project,
    index: Index,
}

impl App {
    /// `app.py` has one function for each use, at lines 3, 5 and so on.
    fn new(requirements: &str, uses: &[(&str, &str)]) -> Self {
        let mut app = String::from("import acme\n");
        let mut tests = String::from("import unittest\nimport app\nclass Test(unittest.TestCase):\n");
        for (number, (call, value)) in uses.iter().enumerate() {
            app += &format!("def f{number}():\n    return {call}\n");
            tests += &format!(
                "    def test_{number}(self):\n        self.assertEqual(app.f{number}(), {value})\n"
            );
        }
        let manifest = format!("[project]\nname = 'app'\nversion = '1'\ndependencies = [{requirements}]\n");
        let project =
            Project::new(&[("pyproject.toml", &manifest), ("app.py", &app), ("test_app.py", &tests)]);
        project.write("../acme.toml", TABLE);
        let wheels = [
            ("acme", "1.0", ACME_1),
            ("acme", "2.0", ACME_2),
            ("calm", "1.0", ""),
            ("calm", "1.1", ""),
            ("zest", "1.0", ""),
            ("zest", "3.0", ""),
        ];
        let index = Index::new(&wheels.map(|(name, version, source)| Wheel::new(name, version, source)));
        Self { project, index }
    }

    fn command(&self, line: &str) -> Command {
        let words: Vec<&str> = ["upgrade", "--install"].into_iter().chain(line.split_whitespace()).collect();
        self.index.recoat(&self.project, Installer::Uv, &words)
    }

    fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    /// Runs it with the table, and gives the report.
    #[track_caller]
    fn upgrade(&self, line: &str, code: i32) -> Value {
        self.run(&format!("{line} --plugins=../acme.toml --format=json")).exits(code).json()
    }

    #[track_caller]
    fn move_to_python313(&self, flags: &str, code: i32) -> Value {
        let programs = self.project.outside().join("bin");
        fs::create_dir_all(&programs).unwrap();
        _ = std::os::unix::fs::symlink(python313(), programs.join("python3.13"));
        self.upgrade(&format!("python3.13 --apply --python={} {flags}", python311()), code)
    }

    fn requirements(&self) -> String {
        self.project.read("pyproject.toml").split_once("dependencies = ").unwrap().1.trim().into()
    }
}

fn step(report: &Value) -> &Value {
    &report["upgrade"]["steps"][0]
}

#[test]
fn an_upgrade_that_needs_no_fix_runs_the_suite_once_on_each_side() {
    let app = App::new("'acme==1.0'", &[SUM_UP]);
    // An upgrade is no occasion for style.
    app.project.write("styled.py", "class Old(object):\n    pass\n");
    let report = app.upgrade("acme --apply", 0);
    assert_eq!((&report["changed"], &report["tests"]["runs"]), (&json!(["pyproject.toml"]), &json!(2)));
    assert_eq!(
        step(&report)["moved"],
        json!([{ "name": "acme", "from": "1.0", "to": "2.0", "asked": true }])
    );
    assert_eq!(app.requirements(), "['acme==2.0']");
    app.run("acme").exits(0).says("Nothing to upgrade for acme.");
}

#[test]
fn a_broken_use_that_no_test_runs_keeps_an_upgrade_from_being_green() {
    let app = App::new("'acme==1.0'", &[SUM_UP]);
    app.project.write("tool.py", "from acme import fetch\n");
    let report = app.run("acme --apply --format=json").exits(1).json();
    assert_eq!(places(&step(&report)["broken_uses"]), ["recoat/missing-name tool.py:1"]);
    assert_eq!(app.requirements(), "['acme==1.0']");

    app.upgrade("acme --apply", 0);
    assert_eq!(app.requirements(), "['acme==2.0']");
}

#[test]
fn a_successor_in_another_package_is_installed_and_required() {
    // With the grant, the table adds the requirement itself. Without it, the import fails first.
    for grant in ["--grant=acme", ""] {
        let app = App::new("'acme==1.0'", &[SCALE]);
        app.index.publish(&Wheel::new("acme-store", "1.0", "def double(number):\n    return number * 2\n"));
        let table = TABLE
            .replace("fetch', to = 'load'", "scale', to = 'acme_store.double', requires = 'acme-store>=1.0'");
        app.project.write("../acme.toml", table);
        app.upgrade(&format!("acme --apply {grant}"), 0);
        assert_eq!(app.requirements(), "['acme==2.0', 'acme-store>=1.0']");
        assert!(app.project.read("app.py").contains("acme_store.double(5)"));
    }
}

#[test]
fn the_floor_rises_only_if_the_patched_code_needs_the_new_version() {
    let app = App::new("'acme>=1.0,<2'", &[TOTAL]);
    let report = app.upgrade("acme --apply", 0);
    assert_eq!(
        (&step(&report)["floor_raised"], app.requirements()),
        (&json!(false), "['acme>=1.0,<3']".into())
    );
    assert!(app.project.read("app.py").contains("acme.sum_up("));

    let app = App::new("'acme>=1.0,<2'", &[TOTAL, FETCH]);
    let report = app.upgrade("acme --apply", 0);
    assert_eq!(
        (&step(&report)["floor_raised"], app.requirements()),
        (&json!(true), "['acme>=2.0,<3']".into())
    );
    assert_eq!(report["tests"]["full_runs"], 4);
}

#[test]
fn a_failed_upgrade_delivers_what_works_on_both_and_saves_the_attempt() {
    let app = App::new("'acme==1.0'", &[TOTAL, FETCH, SCALE]);
    let original = app.project.read("app.py");
    app.project.write("unused.py", "import acme\ndef untested():\n    return acme.fetch()\n");
    app.project.commit();
    let text =
        app.run("acme --plugins=../acme.toml").exits(1).says("only the fixes that work on both").stdout;
    assert!(
        text.trim_start().starts_with("Still failing with acme from 1.0 to 2.0\n     1  app.py:7  TypeError"),
        "{text}"
    );

    let report = app.upgrade("acme --apply", 1);
    assert_eq!(
        (&report["changed"], places(&report["kept"])),
        (&json!(["app.py"]), vec!["acme/total app.py:3".into()])
    );
    assert_eq!(app.project.read("app.py"), original.replace("total", "sum_up"));
    assert_eq!(
        (&step(&report)["outcome"], &step(&report)["tests"]),
        (&json!("failing"), &json!({ "passed": 3, "restored": 2 }))
    );

    let attempt = report["delivery"]["attempts"][0].as_str().unwrap();
    assert!(fs::read_to_string(attempt).unwrap().starts_with("# NOT GREEN"));
    app.project.git(&format!("apply {attempt}"));
    assert_eq!(app.requirements(), "['acme==2.0']");
    assert!(
        app.project.read("app.py").contains("acme.load()")
            && app.project.read("unused.py").contains("acme.load()")
    );
}

#[test]
fn a_failed_upgrade_says_nothing_of_its_environment_or_of_files_that_it_does_not_deliver() {
    let app = App::new("'acme==1.0', 'calm==1.0'", &[SUM_UP]);
    app.index.publish(&Wheel::new("calm", "2.0", "from acme import absent"));
    app.project.write("app.py", format!("import calm\n{}", app.project.read("app.py")));
    app.project.write("Pipfile.lock", "{}");
    let report = app.upgrade("calm", 1);
    assert_eq!(
        step(&report)["still_failing"][0]["error"],
        "ImportError: cannot import name 'absent' from 'acme' (acme/__init__.py)"
    );
    assert!(!report["notes"].to_string().contains("Pipfile.lock"), "{}", report["notes"]);
    assert!(app.upgrade("acme", 0)["notes"].to_string().contains("Pipfile.lock is out of date"));
}

#[test]
fn allow_failing_delivers_the_attempt_and_still_fails() {
    let app = App::new("'acme==1.0'", &[FETCH, SCALE]);
    let report = app.upgrade("acme --allow-failing --apply", 1);
    assert_eq!((&step(&report)["delivered"], &step(&report)["attempt"]), (&json!(true), &Value::Null));
    assert_eq!(app.requirements(), "['acme==2.0']");
    assert!(app.project.read("app.py").contains("acme.load()"));
}

#[test]
fn with_no_name_it_counts_the_uses_that_each_upgrade_would_break() {
    let app = App::new("'acme==1.0', 'calm==1.0', 'zest==3.0'", &[FETCH, SUM_UP, TOTAL]);
    let before = app.project.files();
    let expected = "Package  Now  Latest  Would break\n\
        acme     1.0  2.0     2 uses, such as `acme.fetch` at app.py:3\n\
        calm     1.0  1.1     no use that is in sight\n";
    let listed = app.run("").exits(0);
    assert_eq!(listed.stdout, expected);
    assert!(!listed.stderr.contains("calm==1.1"), "a package that no file imports was fetched");
    app.run("--apply").exits(2).says("--apply needs something to upgrade");
    app.run("--save-table=t.toml").exits(2).says("--save-table needs something to upgrade");
    assert_eq!(app.project.files(), before);
}

#[test]
fn all_keeps_each_green_upgrade_in_a_commit_of_its_own() {
    let app = App::new("'acme==1.0', 'calm==1.0', 'zest==1.0'", &[FETCH]);
    app.index.publish(&Wheel::new("calm", "2.0", "raise ImportError('calm is broken')"));
    app.project.write(
        "test_calm.py",
        "import unittest\nclass Test(unittest.TestCase):\n    def test(self):\n        import calm\n",
    );
    app.project.commit();
    let report = app.upgrade("--all --branch=upgrades", 1);
    let outcomes =
        Vec::from_iter(report["upgrade"]["steps"].as_array().unwrap().iter().map(|step| &step["outcome"]));
    assert_eq!(outcomes, ["green", "green", "failing"]);
    assert_eq!(report["upgrade"]["steps"][2]["still_failing"][0]["error"], "ImportError: calm is broken");
    let log = app.project.git("log --format=%s --name-only main..upgrades").replace("\n\n", "\n");
    assert_eq!(
        log,
        "Upgrade zest from 1.0 to 3.0\npyproject.toml\nUpgrade acme from 1.0 to 2.0\napp.py\npyproject.toml"
    );
    assert!(
        app.project.git("show upgrades:pyproject.toml").ends_with("['acme==2.0', 'calm==1.0', 'zest==3.0']")
    );
    assert_eq!(app.project.git("status --short"), "");
}

#[test]
fn all_tries_again_a_package_that_only_needed_a_later_one() {
    let app = App::new("'acme==2.0', 'calm==1.0', 'zest==1.0'", &[SUM_UP]);
    app.index.publish(&Wheel::new("calm", "2.0", "import zest\nassert hasattr(zest, 'NEW')"));
    app.index.publish(&Wheel::new("zest", "4.0", "NEW = True"));
    app.project.write("app.py", format!("import calm\n{}", app.project.read("app.py")));
    app.upgrade("--all --apply", 0);
    assert_eq!(app.requirements(), "['acme==2.0', 'calm==2.0', 'zest==4.0']");
}

#[test]
fn since_mends_a_branch_whose_manifest_a_bot_has_changed() {
    let app = App::new("'acme>=1.0,<2'", &[FETCH]);
    app.project.commit();
    app.run("--since=main").exits(0).says("No dependency has changed since main.");
    app.run("--since=absent").exits(2).says("`absent` names no commit");
    app.project.git("switch -q -c bot");
    app.project.write("pyproject.toml", app.project.read("pyproject.toml").replace("<2", "<3"));
    app.project.commit();
    let report = app.upgrade("--since=main --apply", 0);
    assert_eq!(
        (&step(&report)["title"], app.requirements()),
        (&json!("acme from 1.0 to 2.0"), "['acme>=2.0,<3']".into())
    );
    assert!(app.project.read("app.py").contains("acme.load()"));
}

#[test]
fn a_package_that_only_the_old_release_brought_along_is_added() {
    let app = App::new("'acme==1.0', 'bundle==1.0'", &[("calm.__name__", "'calm'")]);
    app.index.publish(&Wheel::new("bundle", "1.0", "").requires("calm"));
    app.index.publish(&Wheel::new("bundle", "2.0", ""));
    app.project.write("app.py", format!("import calm\n{}", app.project.read("app.py")));
    assert_eq!(step(&app.upgrade("bundle --apply", 0))["added"], json!(["calm"]));
    assert_eq!(app.requirements(), "['acme==1.0', 'bundle==2.0', 'calm']");
}

#[test]
fn a_saved_table_teaches_the_next_project() {
    let first = App::new("'acme==1.0'", &[TOTAL]);
    first.run("acme --save-table=../learned.toml").exits(0);
    let (next, table) = (App::new("'acme==1.0'", &[TOTAL]), first.project.outside().join("learned.toml"));
    next.run(&format!("acme --no-tests --apply --plugins={}", table.display()))
        .exits(0)
        .says("and ran no tests");
    assert!(next.project.read("app.py").contains("acme.sum_up("));
}

#[test]
fn a_model_is_told_both_signatures_and_its_edit_makes_the_upgrade() {
    let app = App::new("'acme>=1.0,<2'", &[FETCH, SCALE]);
    let edit = json!({ "title": "Pass the factor", "edits": [{ "path": "app.py", "old": "scale(5)", "new": "scale(5, 2)" }] });
    let model = Scripted::new(Wire::OpenAi, vec![Say::json(edit)]);
    let flags = format!("--model-edits --provider=openai --model=scripted --base-url={}", model.url());
    let report = app.upgrade(&format!("acme --apply {flags}"), 0);
    assert_eq!(places(&report["kept"]), ["acme/fetch app.py:3", "model/edit app.py:5"]);
    assert_eq!((app.requirements(), model.asked().len()), ("['acme>=2.0,<3']".into(), 1));
    let question = model.requests()[0].to_string();
    for told in ["scale(number)", "scale(number, factor)", "Leaving out the factor was deprecated"] {
        assert!(question.contains(told), "{told}: {question}");
    }
}

#[test]
fn a_new_python_gets_rewrites_and_a_backport_and_keeps_the_old_one() {
    let app =
        App::new("'acme==1.0'", &[("imghdr.what(None, b'GIF89a')", "'gif'"), ("pipes.quote('a')", "'a'")]);
    app.index.publish(
        &Wheel::new("standard-imghdr", "1.0", "")
            .file("imghdr.py", "def what(file, head):\n    return 'gif'\n"),
    );
    app.project.write("app.py", format!("import imghdr\nimport pipes\n{}", app.project.read("app.py")));
    app.project.write("test_app.py", app.project.read("test_app.py").replace("assertEqual", "assertEquals"));
    let classifiers =
        "requires-python = '>=3.11'\nclassifiers = ['Programming Language :: Python :: 3.11']\ndependencies";
    app.project
        .write("pyproject.toml", app.project.read("pyproject.toml").replace("dependencies", classifiers));
    app.project.write(".python-version", "3.11\n");
    let report = app.move_to_python313("", 0);
    assert_eq!(step(&report)["title"], "python from 3.11 to 3.13");
    assert_eq!(report["changed"], json!([".python-version", "app.py", "pyproject.toml", "test_app.py"]));
    assert_eq!(step(&report)["added"], json!(["standard-imghdr; python_version >= '3.13'"]));
    assert_eq!(step(&report)["broken_uses"], json!([]));
    let manifest = app.project.read("pyproject.toml");
    for line in ["'>=3.11'", "Python :: 3.11", "Python :: 3.13", "standard-imghdr", "python_version >= "] {
        assert!(manifest.contains(line), "{line}: {manifest}");
    }
    assert_eq!(
        (app.project.read(".python-version"), &report["tests"]["full_runs"]),
        ("3.13\n".into(), &json!(4))
    );
}

#[test]
fn a_dependency_that_fails_on_the_new_python_only_when_it_is_called_is_raised() {
    let app = App::new("'acme==1.0', 'rusty==1.0'", &[("rusty.load()", "None")]);
    app.index.publish(&Wheel::new("rusty", "1.0", "def load():\n    import imp\n"));
    app.index.publish(&Wheel::new("rusty", "1.5", "def load():\n    import importlib\n"));
    app.project.write("app.py", format!("import rusty\n{}", app.project.read("app.py")));
    let report = app.move_to_python313("", 0);
    assert_eq!(
        step(&report)["moved"][1],
        json!({ "name": "rusty", "from": "1.0", "to": "1.5", "asked": false })
    );
    assert_eq!(app.requirements(), "['acme==1.0', 'rusty==1.5']");
}

#[test]
fn code_that_only_the_new_python_runs_needs_leave_to_drop_the_old_one() {
    let app = App::new("'acme==1.0'", &[("len(list(sys.version_info[:2] < (3, 12) and [(1, 2)]))", "1")]);
    app.project.write("app.py", format!("import itertools, sys\n{}", app.project.read("app.py")));
    app.project.write(
        "pyproject.toml",
        app.project
            .read("pyproject.toml")
            .replace("dependencies", "requires-python = '>=3.11'\ndependencies"),
    );
    let old = "sys.version_info[:2] < (3, 12) and [(1, 2)]";
    let edit = json!({ "edits": [{ "path": "app.py", "old": old, "new": "itertools.batched([1, 2], 2)" }] });
    let model = Scripted::new(Wire::OpenAi, vec![Say::json(edit.clone()), Say::json(edit)]);
    let flags = format!("--model-edits --provider=openai --model=scripted --base-url={}", model.url());
    let report = app.move_to_python313(&flags, 1);
    assert!(
        step(&report)["reason"].as_str().unwrap().contains("--drop-older") && report["changed"] == json!([]),
        "{report}"
    );
    app.move_to_python313(&format!("{flags} --drop-older"), 0);
    assert!(app.project.read("pyproject.toml").contains("'>=3.13'"));
}

#[test]
fn drop_older_gives_up_the_pythons_that_a_new_release_cannot_run_on() {
    let app = App::new("'acme==1.0', 'calm==1.0'", &[SUM_UP]);
    app.index.publish(&Wheel::new("calm", "2.0", "").requires_python(">=3.9"));
    let manifest = app.project.read("pyproject.toml");
    app.project
        .write("pyproject.toml", manifest.replace("dependencies", "requires-python = '>=3.8'\ndependencies"));
    app.upgrade("calm --drop-older --apply", 0);
    assert!(app.project.read("pyproject.toml").contains("'>=3.9'"));
    assert_eq!(app.requirements(), "['acme==1.0', 'calm==2.0']");
}

#[test]
fn a_test_that_the_new_version_skips_is_not_taken_for_green() {
    let app = App::new("'acme==1.0'", &[SUM_UP, FETCH]);
    let skip = "    @unittest.skipUnless(hasattr(app.acme, 'fetch'), '')\n    def test_1";
    app.project.write("test_app.py", app.project.read("test_app.py").replace("    def test_1", skip));
    app.run("acme").exits(1).says("test_1 passed on the reference, and is now skipped or gone");
}

#[test]
fn a_request_that_cannot_work_is_refused_before_anything_is_fetched() {
    let app = App::new("'acme==1.0'", &[FETCH]);
    for (line, error) in [
        ("acme --all", "give only one of them"),
        ("acme acme==2.0", "`acme` is named twice"),
        ("../acme", "names nothing to upgrade"),
        ("acme@2 --drop-older", "needs a Python to move to"),
        ("--all --allow-failing", "keeps only the upgrades that end green"),
        ("acme --reference-python=python3", "leave out --reference-python"),
        ("acme --model-edits", "this needs a model"),
    ] {
        app.run(line).exits(2).says(error);
    }
    Ran::from(app.index.recoat(&app.project, Installer::Uv, &["upgrade", "acme"]).output().unwrap())
        .exits(2)
        .says("pass --install");
    assert!(app.index.server.asked().is_empty());
}

#[test]
fn a_kill_at_any_step_leaves_the_project_whole_and_the_next_run_finishes() {
    let app = App::new("'acme>=1.0,<2'", &[FETCH]);
    let (before, mut kills) = (app.project.files(), 0);
    // Each run is killed one step later than the last, and starts from whatever that left in the caches.
    loop {
        let mut command = app.command("acme --apply --plugins=../acme.toml");
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut steps = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        if steps.by_ref().filter(|line| line.starts_with('[')).nth(kills).is_none() {
            assert!(child.wait().unwrap().success());
            break;
        }
        child.kill().unwrap();
        child.wait().unwrap();
        // Any command first settles a write that was cut short.
        app.project.run(&["runs"]).exits(0);
        if app.project.files() != before {
            break;
        }
        kills += 1;
    }
    assert!(kills >= 4, "only {kills} steps were seen");
    assert_eq!(app.requirements(), "['acme>=2.0,<3']");
    assert!(app.project.read("app.py").contains("acme.load()"));
    app.project.run(&["undo"]).exits(0);
    assert_eq!(app.project.files(), before);
}

#[test]
fn an_interrupt_delivers_the_upgrades_that_were_green_by_then() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let app = App::new("'acme==1.0', 'calm==1.0', 'zest==1.0'", &[FETCH]);
    let stalls =
        format!("import socket, time\nsocket.create_connection(('127.0.0.1', {port}))\ntime.sleep(3600)\n");
    app.index.publish(&Wheel::new("calm", "2.0", &stalls));
    app.project.write(
        "test_calm.py",
        "import unittest\nclass Test(unittest.TestCase):\n    def test(self):\n        import calm\n",
    );
    let mut command =
        app.command(&format!("--all --apply --plugins=../acme.toml --format=json --test-allow=tcp:{port}"));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let id = child.id().to_string();
    std::thread::spawn(move || {
        listener.accept().unwrap();
        Command::new("sh").args(["-c", &format!("kill -INT {id}")]).status().unwrap();
    });
    let report = Ran::from(child.wait_with_output().unwrap()).exits(1).json();
    let outcomes =
        Vec::from_iter(report["upgrade"]["steps"].as_array().unwrap().iter().map(|step| &step["outcome"]));
    assert_eq!(outcomes, ["green", "stopped", "stopped"]);
    assert_eq!(app.requirements(), "['acme==2.0', 'calm==1.0', 'zest==1.0']");
}
