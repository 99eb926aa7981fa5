//! What a caller says about a suite, and about one run of it.

use std::path::PathBuf;
use std::time::Duration;

use recoat_model::TestId;
use recoat_sandbox::Allow;

use crate::Error;

const DEFAULT_MEBIBYTES: u32 = 512;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// What package.json's test script runs, or else pytest if the interpreter has it, or else unittest.
    Auto,
    Pytest,
    Unittest,
    JavaScript(Framework),
    /// A program and its arguments.
    Command(Vec<String>),
    /// A WASI command: a Python interpreter for unittest, or else the suite itself.
    Wasi {
        module: PathBuf,
        /// A folder of the user's own for compiled code.
        cache: PathBuf,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    Jest,
    Vitest,
    /// node:test.
    Node,
}

impl Framework {
    pub fn name(self) -> &'static str {
        match self {
            Framework::Jest => "jest",
            Framework::Vitest => "vitest",
            Framework::Node => "node",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    /// TypeScript too.
    JavaScript,
}

impl Kind {
    /// Splits a command line as a shell would, but refuses what only a shell could carry out.
    pub fn command(line: &str) -> Result<Kind, Error> {
        let bad = |reason| Error::BadCommand { line: line.to_owned(), reason };
        let words = shlex::split(line).ok_or_else(|| bad("a quote or an escape is not closed"))?;
        if let Some((_, operator)) = unquoted_operator(line) {
            return Err(Error::ShellOperator { operator });
        }
        match words.first() {
            None => Err(bad("it is empty")),
            Some(first) if first.contains('=') && !first.starts_with(['.', '/']) => {
                Err(bad("it starts with a variable, which belongs in --test-env"))
            }
            Some(_) => Ok(Kind::Command(words)),
        }
    }
}

pub(crate) fn unquoted_operator(line: &str) -> Option<(usize, char)> {
    let mut quote = None;
    let mut characters = line.char_indices();
    while let Some((index, character)) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => _ = characters.next(),
            (None, '\'' | '"') => quote = Some(character),
            (None, '&' | '|' | ';' | '<' | '>' | '`') => return Some((index, character)),
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
    }
    None
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub kind: Kind,
    /// Whose tests [`Kind::Auto`] takes where a project has both kinds. The default is Python's.
    pub language: Option<Language>,
    /// `None` finds the project's interpreter. A bare name is looked up on `PATH`.
    pub python: Option<PathBuf>,
    /// The root of the user's project.
    pub original: PathBuf,
    /// The scratch copy, in which the tests run. They see it at the original's path where possible.
    pub copy: PathBuf,
    /// The folders, from the root, that the copy has left empty for the sandbox to fill.
    pub shared: Vec<PathBuf>,
    /// Further arguments for the runner.
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub allow: Vec<Allow>,
    /// Where in the copy a command writes JUnit XML. `None` looks among the files it wrote.
    pub junit: Option<String>,
    /// The same for LCOV.
    pub lcov: Option<String>,
}

impl Settings {
    pub(crate) fn sandbox(&self) -> recoat_sandbox::Settings<'_> {
        recoat_sandbox::Settings {
            original: &self.original,
            copy: &self.copy,
            env: &self.env,
            allow: &self.allow,
        }
    }

    /// The memory that one test may add, or that a WASI guest may have.
    pub(crate) fn mebibytes(&self) -> Result<u32, Error> {
        match self.env.iter().rfind(|(name, _)| name == "RECOAT_TEST_MEMORY") {
            Some((_, value)) => value.parse().map_err(|_| Error::BadMemory(value.clone())),
            None => Ok(DEFAULT_MEBIBYTES),
        }
    }
}

pub struct Request<'a> {
    /// Ids of tests, or of broken modules, each of which selects all its tests.
    pub only: Option<&'a [TestId]>,
    pub coverage: bool,
    /// The limit for one test or one module's collection, or for the whole of a command.
    pub test_timeout: Duration,
    /// For the tests whose pace is known. The second of each holds once several tests of the run have hung.
    pub shorter_timeouts: &'a [(TestId, [Duration; 2])],
    /// Polled during the run. Once it is true the tests are killed and the outcome is incomplete.
    pub stop: &'a dyn Fn() -> bool,
}
