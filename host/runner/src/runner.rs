//! Puts a sandbox, an interpreter and a way of running tests together.

use std::path::PathBuf;

use recoat_model::{SuiteOutcome, TestId, TestOutcome};
use serde::Serialize;

use crate::command::CommandSuite;
use crate::environment::Environment;
use crate::python::{Installation, PythonSuite, find_interpreter};
use crate::sandbox::{Access, Sandbox};
use crate::scratch::Scratch;
use crate::{Error, Kind, Protection, Request, Settings};

/// What runs the tests, and under which protections.
#[derive(Clone, Debug, Serialize)]
pub struct About {
    /// `pytest`, `unittest` or the command.
    pub runner: String,
    pub interpreter: Option<PathBuf>,
    pub version: Option<(u32, u32)>,
    pub protections: Vec<Protection>,
    pub notes: Vec<String>,
}

pub struct Runner {
    /// Before the context, so that a waiting driver ends before its folders go.
    suite: Suite,
    context: Context,
    interpreter: Option<PathBuf>,
}

enum Suite {
    Python(PythonSuite),
    Command(CommandSuite),
}

/// What every start of a suite needs.
pub(crate) struct Context {
    pub settings: Settings,
    pub scratch: Scratch,
    pub sandbox: Sandbox,
    pub environment: Environment,
}

impl Runner {
    pub fn new(settings: Settings) -> Result<Runner, Error> {
        Runner::build(settings, true)
    }

    /// A runner as it would be on a system that forbids namespaces, so that the fallback can be tested.
    #[doc(hidden)]
    pub fn without_namespaces(settings: Settings) -> Result<Runner, Error> {
        Runner::build(settings, false)
    }

    fn build(mut settings: Settings, namespaces: bool) -> Result<Runner, Error> {
        let scratch = Scratch::new().map_err(Error::io("make a temporary folder (set TMPDIR)"))?;
        let spelled = std::path::absolute(&settings.original).map_err(Error::io("open the project"))?;
        settings.original = spelled.canonicalize().map_err(Error::io("open the project"))?;
        settings.copy = settings.copy.canonicalize().map_err(Error::io("open the scratch copy"))?;

        let interpreter = match find_interpreter(settings.python.as_deref(), &settings.original) {
            Err(_) if matches!(settings.kind, Kind::Command(_)) && settings.python.is_none() => None,
            found => Some(found?),
        };
        let mut environment = Environment::scrubbed(&settings, &scratch);
        let mut access = Access::new(&settings, &scratch)?;
        access.follow(&spelled);
        let installation = interpreter
            .as_deref()
            .map(|interpreter| Installation::open(interpreter, &environment, &mut access))
            .unwrap_or_default();
        let sandbox = Sandbox::new(access, scratch.stage.clone(), namespaces);
        environment.redirect(&settings.original, sandbox.project());
        installation.activate(&mut environment, &scratch);
        let import_first = installation.import_first(&settings, sandbox.project());

        let suite = match &settings.kind {
            Kind::Command(argv) => {
                environment.prepend("PYTHONPATH", &import_first);
                Suite::Command(CommandSuite::new(argv, &settings.args)?)
            }
            _ => Suite::Python(PythonSuite::new(installation.interpreter, import_first, &scratch)?),
        };
        Ok(Runner { context: Context { settings, scratch, sandbox, environment }, suite, interpreter })
    }

    /// Runs the suite in the copy, calling `on_test` as each result arrives.
    pub fn run(
        &mut self,
        request: &Request,
        on_test: &mut dyn FnMut(&TestId, &TestOutcome),
    ) -> Result<SuiteOutcome, Error> {
        match &mut self.suite {
            Suite::Python(suite) => suite.run(&self.context, request, on_test),
            Suite::Command(suite) => suite.run(&self.context, request, on_test),
        }
    }

    /// Whether [`Request::only`] has any effect. Every run of a command is the whole suite.
    pub fn can_select(&self) -> bool {
        matches!(self.suite, Suite::Python(_))
    }

    /// The runner's name and version are known after the first run.
    pub fn about(&self) -> About {
        let mut notes = self.context.sandbox.notes();
        let (runner, version) = match &self.suite {
            Suite::Python(suite) => {
                notes.extend(suite.notes.iter().cloned());
                (suite.name.clone(), suite.version)
            }
            Suite::Command(suite) => (suite.name.clone(), None),
        };
        let protections = self.context.sandbox.protections();
        About { runner, interpreter: self.interpreter.clone(), version, protections, notes }
    }
}
