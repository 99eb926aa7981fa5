//! A project with its scratch copy, and short ways to run it and read the outcome.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use recoat_model::{Failure, Status, SuiteOutcome, TestId};
use recoat_runner::{Error, Kind, Request, Runner, Settings};
use tempfile::TempDir;

/// Long enough that only a real hang reaches it.
pub const PATIENT: Duration = Duration::from_secs(120);
pub const PYTHON_RUNNERS: [Kind; 2] = [Kind::Pytest, Kind::Unittest];

pub struct Fixture {
    folder: TempDir,
    pub settings: Settings,
}

impl Fixture {
    pub fn new(files: &[(&str, &str)]) -> Fixture {
        let folder = tempfile::tempdir().unwrap();
        let [original, copy] =
            ["project", "copy"].map(|name| folder.path().canonicalize().unwrap().join(name));
        for root in [&original, &copy] {
            fs::create_dir(root).unwrap();
            files.iter().for_each(|(path, text)| write(&root.join(path), text));
        }
        let settings = Settings {
            kind: Kind::Auto,
            language: None,
            python: Some(test_python()),
            original,
            copy,
            args: Vec::new(),
            env: Vec::new(),
            allow: Vec::new(),
            junit: None,
            lcov: None,
            shared: Vec::new(),
        };
        Fixture { folder, settings }
    }

    pub fn kind(mut self, kind: Kind) -> Fixture {
        self.settings.kind = kind;
        self
    }

    pub fn command(self, line: &str) -> Fixture {
        self.kind(Kind::command(line).unwrap())
    }

    pub fn args(mut self, args: &[&str]) -> Fixture {
        self.settings.args = args.iter().map(|&arg| arg.into()).collect();
        self
    }

    pub fn env(mut self, name: &str, value: impl ToString) -> Fixture {
        self.settings.env.push((name.into(), value.to_string()));
        self
    }

    pub fn allow(mut self, allow: &str) -> Fixture {
        self.settings.allow.push(allow.parse().unwrap());
        self
    }

    /// A path that belongs neither to the project nor to its copy.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    /// Makes a virtualenv without pytest, and returns its `site-packages`.
    pub fn virtualenv(&self, at: &Path) -> PathBuf {
        let made = Command::new(test_python()).args(["-m", "venv", "--without-pip"]).arg(at).status();
        assert!(made.unwrap().success(), "cannot make a virtualenv; on Debian, install python3-venv");
        fs::read_dir(at.join("lib")).unwrap().next().unwrap().unwrap().path().join("site-packages")
    }

    /// A runner that has namespaces.
    pub fn runner(&self) -> Runner {
        let runner = Runner::new(self.settings.clone()).unwrap();
        let about = runner.about();
        assert!(
            about.protections.iter().any(|one| one.name == "process isolation" && one.in_force),
            "these tests need Linux with user namespaces; see docs/sandbox.md for how to allow them: {:?}",
            about.notes
        );
        runner
    }

    pub fn run(&self) -> SuiteOutcome {
        run(&mut self.runner())
    }

    pub fn advice(&self, outcome: &SuiteOutcome) -> Vec<String> {
        self.runner().advice(outcome)
    }

    pub fn run_only(&self, ids: &[&str]) -> SuiteOutcome {
        let only: Vec<TestId> = ids.iter().map(|&id| id.into()).collect();
        self.runner().run(&Request { only: Some(&only), ..request() }, &mut |_, _| {}).unwrap()
    }

    pub fn run_within(&self, test_timeout: Duration) -> SuiteOutcome {
        self.runner().run(&Request { test_timeout, ..request() }, &mut |_, _| {}).unwrap()
    }

    pub fn error(&self) -> Error {
        let ran = Runner::new(self.settings.clone()).and_then(|mut one| one.run(&request(), &mut |_, _| {}));
        ran.expect_err("the suite ran")
    }
}

pub fn request() -> Request<'static> {
    Request { only: None, coverage: true, test_timeout: PATIENT, shorter_timeouts: &[], stop: &|| false }
}

pub fn run(runner: &mut Runner) -> SuiteOutcome {
    runner.run(&request(), &mut |_, _| {}).unwrap()
}

pub fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// `RECOAT_TEST_PYTHON` tries the driver on another version.
pub fn test_python() -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let python = env::var_os("RECOAT_TEST_PYTHON").map_or(target.join("test-env/bin/python"), PathBuf::from);
    assert!(python.exists(), "{} is missing; `cargo xtask test` makes it", python.display());
    python
}

/// A module that both runners accept, with one method of class `T` for each name and body.
pub fn module(imports: &str, tests: &[(&str, &str)]) -> String {
    let method = |(name, body): &(&str, &str)| {
        format!("    def test_{name}(self):\n        {}\n", body.replace('\n', "\n        "))
    };
    let methods: String = tests.iter().map(method).collect();
    format!("import unittest, {imports}\nclass T(unittest.TestCase):\n{methods}")
}

/// Checks every entry: `passed`, `skipped`, or the kind of its failure.
#[track_caller]
pub fn assert_results(outcome: &SuiteOutcome, expected: &[(&str, &str)]) {
    let results = outcome.tests.iter().map(|(id, test)| match (&test.failure, test.status) {
        (Some(failure), _) => (id.as_str(), failure.kind.as_str()),
        (None, Status::Skipped) => (id.as_str(), "skipped"),
        (None, _) => (id.as_str(), "passed"),
    });
    assert_eq!(results.collect::<Vec<_>>(), expected, "{outcome:#?}");
    assert!(outcome.complete, "{outcome:#?}");
}

#[track_caller]
pub fn assert_green(outcome: &SuiteOutcome, count: usize) {
    let passed = outcome.with_status(Status::Passed).count();
    assert!(outcome.complete && passed == count && outcome.tests.len() == count, "{outcome:#?}");
}

pub fn failure<'a>(outcome: &'a SuiteOutcome, id: &str) -> &'a Failure {
    let failure = outcome.tests.get(id).and_then(|test| test.failure.as_ref());
    failure.unwrap_or_else(|| panic!("{id} did not fail: {outcome:#?}"))
}

pub fn places(failure: &Failure) -> Vec<(&str, u32)> {
    failure.frames.iter().map(|frame| (frame.path.as_str(), frame.line)).collect()
}
