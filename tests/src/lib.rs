//! Drives the real `recoat` binary on throwaway projects.

mod environment;
pub mod model;
pub mod node;
pub mod registry;
pub mod server;
pub mod serving;
mod terminal;
pub mod wheels;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub use self::terminal::on_terminal;

/// The root of this repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are inside the repository")
}

/// Something that `cargo xtask test` makes before it runs the tests.
pub fn prepared(path: PathBuf) -> PathBuf {
    assert!(path.exists(), "{} is missing; run the tests with `cargo xtask test`", path.display());
    path
}

/// The binary beside the test's own folder, unless RECOAT_BINARY names another.
pub fn binary() -> PathBuf {
    let built = || Some(env::current_exe().ok()?.parent()?.parent()?.join("recoat"));
    prepared(env::var_os("RECOAT_BINARY").map(PathBuf::from).or_else(built).unwrap_or_default())
}

/// An interpreter that has pytest, pytest-cov and pytest-xdist.
pub fn python_with_pytest() -> String {
    prepared(repository().join("target/test-env/bin/python")).display().to_string()
}

/// Python 2.7, which is installed from conda-forge on first use unless RECOAT_TEST_PYTHON2 names one.
pub fn python2() -> String {
    conda_python("2.7", "test-python2", "RECOAT_TEST_PYTHON2")
}

/// The same for Python 3.13 and RECOAT_TEST_PYTHON313.
pub fn python313() -> String {
    conda_python("3.13", "test-python313", "RECOAT_TEST_PYTHON313")
}

/// An older Python to upgrade from, which RECOAT_TEST_PYTHON311 may name.
pub fn python311() -> String {
    conda_python("3.11", "test-python311", "RECOAT_TEST_PYTHON311")
}

fn conda_python(version: &str, folder: &str, variable: &str) -> String {
    if let Ok(named) = env::var(variable) {
        return named;
    }
    let folder = repository().join("target").join(folder);
    let lock = fs::File::create(folder.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    if !folder.join("bin/python").exists() {
        let mut install = Command::new("micromamba");
        install.args(["create", "--yes", "--quiet", "--channel=conda-forge", &format!("python={version}")]);
        let output = install.arg("--prefix").arg(&folder).output();
        let remedy = |_| panic!("install micromamba, or name a Python {version} in {variable}");
        Ran::from(output.unwrap_or_else(remedy)).exits(0);
    }
    folder.join("bin/python").display().to_string()
}

/// The component built from tests/plugins/NAME.
pub fn test_plugin(name: &str) -> String {
    prepared(repository().join(format!("target/test-plugins/{name}.wasm"))).display().to_string()
}

/// A project in a temp folder, with a RECOAT_HOME of its own.
pub struct Project {
    temp: TempDir,
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { temp: tempfile::tempdir().unwrap() };
        for folder in [project.root(), project.home().join("cache")] {
            fs::create_dir_all(folder).unwrap();
        }
        // Compiled plugins and installed tools are shared, or every test would make them again.
        for name in ["compiled", "tools"] {
            let shared = repository().join(format!("target/test-{name}"));
            fs::create_dir_all(&shared).unwrap();
            std::os::unix::fs::symlink(shared, project.home().join("cache").join(name)).unwrap();
        }
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn root(&self) -> PathBuf {
        self.outside().join("project")
    }

    pub fn home(&self) -> PathBuf {
        self.outside().join("home")
    }

    /// A folder for things that are not part of the project.
    pub fn outside(&self) -> &Path {
        self.temp.path()
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path))
            .unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
    }

    /// Runs git in the project, and returns what it printed.
    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=tests", "-c", "user.email=tests@example.invalid"]);
        git.args(arguments.split(' ')).current_dir(self.root()).env("GIT_CONFIG_GLOBAL", "/dev/null");
        Ran::from(git.output().expect("git is missing; install it")).exits(0).stdout.trim().to_owned()
    }

    /// Commits everything, on main if the repository is new, and returns the commit's id.
    pub fn commit(&self) -> String {
        for step in ["init -q -b main", "add -A", "commit -q -m work"] {
            self.git(step);
        }
        self.git("rev-parse HEAD")
    }

    /// Every file's bytes, by path.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn under(path: PathBuf) -> Vec<(PathBuf, Vec<u8>)> {
            match fs::read_dir(&path) {
                Ok(entries) => entries.flat_map(|entry| under(entry.unwrap().path())).collect(),
                Err(_) => vec![(path.clone(), fs::read(path).unwrap())],
            }
        }
        under(self.root()).into_iter().collect()
    }

    /// Any program that is to start `recoat` in this project.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        environment::withhold_ambient(&mut command);
        command.current_dir(self.root()).env("RECOAT_HOME", self.home());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(binary());
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).expect("recoat prints UTF-8");
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stdout or stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(found, "nothing says {text:?}\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }
}

/// Each entry of a JSON list of findings or fixes, as `rule path:line`.
pub fn places(list: &Value) -> Vec<String> {
    let text = |entry: &Value, key: &str| entry[key].as_str().unwrap().to_owned();
    let place = |entry: &Value| format!("{} {}:{}", text(entry, "rule"), text(entry, "path"), entry["line"]);
    list.as_array().unwrap().iter().map(place).collect()
}
