//! A suite that is any command: its exit code, and the reports it writes.

#[cfg(test)]
mod fuzz;
mod junit;
mod lcov;
mod reports;
mod traceback;

use std::path::{Component, Path};
use std::time::Instant;

use recoat_model::{Coverage, Failure, Stage, Status, SuiteOutcome, TestId, TestOutcome};
use recoat_sandbox::{Exit, describe_exit};

use self::reports::Reports;
use crate::journal::{self, JOURNAL};
use crate::node::RECORDED_LINES;
use crate::runner::{Context, Host};
use crate::{Error, Request};

const MESSAGE_CHARACTERS: usize = 2000;

pub struct CommandSuite {
    argv: Vec<String>,
    /// Also the id of the exit code's entry.
    pub name: String,
}

impl CommandSuite {
    pub fn new(command: &[String], args: &[String]) -> Result<CommandSuite, Error> {
        if command.is_empty() {
            return Err(Error::BadCommand { line: String::new(), reason: "it is empty" });
        }
        let words = [command, args].concat();
        let quoted = |word: &String| {
            let has_space = word.contains(char::is_whitespace);
            shlex::try_quote(word).ok().filter(|_| has_space).map_or_else(|| word.clone(), Into::into)
        };
        let name = words.iter().map(quoted).collect::<Vec<_>>().join(" ");
        Ok(CommandSuite { argv: words, name })
    }

    pub fn run(
        &self,
        context: &Context,
        request: &Request,
        on_test: &mut dyn FnMut(&TestId, &TestOutcome),
    ) -> Result<SuiteOutcome, Error> {
        let settings = &context.settings;
        let junit = Reports::before_run(&settings.copy, settings.junit.as_deref(), &["xml"]);
        let lcov = Reports::before_run(&settings.copy, settings.lcov.as_deref(), &["info", "lcov"]);
        let mut outcome = SuiteOutcome { starts: 1, ..SuiteOutcome::default() };
        let mut process = context.start(&self.argv)?;
        let started = Instant::now();
        let exit = loop {
            let exit = process.poll()?.exit;
            if exit.is_some() || started.elapsed() > request.test_timeout {
                break exit;
            } else if (request.stop)() {
                return Ok(SuiteOutcome { output: process.finish(), ..outcome });
            }
        };
        let seconds = started.elapsed().as_secs_f64();
        outcome.output = process.finish();
        outcome.complete = true;

        let files = ProjectFiles { seen_at: context.project(), copy: &settings.copy };
        junit.written().for_each(|xml| junit::read(&xml, &files, &mut outcome.tests));
        lcov.written().for_each(|text| lcov::read(&text, &files, &mut outcome.shared_lines));
        // A report counts `const f = () => g()` once it is defined. The lines that Recoat records wait for the call.
        outcome.shared_lines.retain(|path, _| !is_script(path));
        if let Host::Native(native) = &context.host {
            let mut recorded = Coverage::new();
            let reports = Reports::all(&native.scratch.temp, RECORDED_LINES);
            reports.written().for_each(|text| lcov::read(&text, &files, &mut recorded));
            outcome.shared_lines.extend(recorded);
            let journals = Reports::all(&native.scratch.temp, JOURNAL);
            journals.written().for_each(|text| journal::read(&text, &mut outcome.shared_observed));
        }
        outcome.has_coverage = !outcome.shared_lines.is_empty();

        let failure = match &exit {
            Some(Exit::Code(0)) => None,
            Some(Exit::Fault(kind, message)) => Some(plain_failure(kind, message)),
            &Some(Exit::Code(code)) => Some(traceback::read(&outcome.output, &files).unwrap_or_else(|| {
                let kind = if code > 128 { Failure::CRASH } else { "Exit" };
                plain_failure(kind, &format!("the command {}", describe_exit(code)))
            })),
            None => {
                let message = format!("still running after {:?}, and killed", request.test_timeout);
                Some(plain_failure(Failure::TIMEOUT, &message))
            }
        };
        // A failing test already accounts for a failing exit code.
        let is_explained =
            matches!(exit, Some(Exit::Code(1..=128))) && outcome.with_status(Status::Failed).next().is_some();
        if !is_explained {
            let entry = TestOutcome { seconds, ..TestOutcome::bare(failure) };
            outcome.tests.insert(self.name.clone(), entry);
        }
        outcome.tests.iter().for_each(|(id, test)| on_test(id, test));
        Ok(outcome)
    }
}

fn is_script(path: &str) -> bool {
    let extension = path.rsplit('.').next();
    matches!(extension, Some("js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts"))
}

fn plain_failure(kind: &str, message: &str) -> Failure {
    let message = message.chars().take(MESSAGE_CHARACTERS).collect();
    Failure {
        stage: Stage::Call,
        kind: kind.to_owned(),
        message,
        frames: Vec::new(),
        causes: Vec::new(),
        surroundings: Default::default(),
    }
}

/// Tells the project's own files from the other paths in a report.
struct ProjectFiles<'a> {
    seen_at: &'a Path,
    copy: &'a Path,
}

impl ProjectFiles<'_> {
    fn relative(&self, path: &str) -> Option<String> {
        let path = Path::new(path);
        let inside = path.strip_prefix(self.seen_at).or(path.strip_prefix(self.copy)).unwrap_or(path);
        let parts = inside.components().filter(|part| *part != Component::CurDir).map(|part| match part {
            Component::Normal(name) => name.to_str(),
            _ => None,
        });
        let relative = parts.collect::<Option<Vec<_>>>()?.join("/");
        self.copy.join(&relative).is_file().then_some(relative)
    }
}
