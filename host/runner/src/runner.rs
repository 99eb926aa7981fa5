//! Puts a sandbox, an interpreter and a way of running tests together.

use std::path::{Path, PathBuf};

use recoat_model::{SuiteOutcome, TestId, TestOutcome};
use serde::Serialize;

use crate::command::CommandSuite;
use crate::environment::Environment;
use crate::process::{Link, Process};
use crate::program::Program;
use crate::python::{Installation, Launcher, PythonSuite, find_interpreter};
use crate::sandbox::{Access, Sandbox};
use crate::scratch::Scratch;
use crate::wasi::{self, Guest, Invocation, Module, ModuleFile};
use crate::{Error, Kind, Protection, Request, Settings, advice};

/// What runs the tests, and under which protections.
#[derive(Clone, Debug, Default, Serialize)]
pub struct About {
    /// `pytest`, `unittest`, `wasi` or the command.
    pub runner: String,
    pub interpreter: Option<PathBuf>,
    pub version: Option<(u32, u32)>,
    /// Such as `CPython`.
    pub implementation: Option<String>,
    /// The version in full, such as `3.14.0`.
    pub release: Option<String>,
    pub module: Option<ModuleFile>,
    pub protections: Vec<Protection>,
    pub notes: Vec<String>,
}

impl About {
    /// What the tests ran on, as far as that is known: `CPython 3.14.0 in the WASI module /python.wasm`.
    pub fn origin(&self) -> Option<String> {
        let python = self.implementation.as_ref().zip(self.release.as_ref());
        let python = python.map(|(name, release)| format!("{name} {release}"));
        let module = self.module.as_ref().map(|module| format!("the WASI module {}", module.path.display()));
        python.into_iter().chain(module).reduce(|python, module| format!("{python} in {module}"))
    }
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
    pub host: Host,
}

pub(crate) enum Host {
    Native(Box<Native>),
    Wasi(Box<Module>),
}

pub(crate) struct Native {
    pub scratch: Scratch,
    pub sandbox: Sandbox,
    pub environment: Environment,
}

impl Context {
    /// Where the tests see the copy.
    pub fn project(&self) -> &Path {
        match &self.host {
            Host::Native(native) => native.sandbox.project(),
            Host::Wasi(module) if module.is_python => &self.settings.original,
            // Most guests start in `/`, wherever they are told to.
            Host::Wasi(_) => Path::new("/"),
        }
    }

    /// Starts a command that has no result channel.
    pub fn start(&self, argv: &[String]) -> Result<Box<dyn Program>, Error> {
        Ok(match &self.host {
            Host::Native(native) => {
                let argv: Vec<_> = argv.iter().map(Into::into).collect();
                Box::new(Process::start(native, &argv, Link::None)?)
            }
            Host::Wasi(module) => Box::new(Guest::start(module, &self.invocation(argv)?, None)?),
        })
    }

    pub fn invocation<'a>(&'a self, argv: &'a [String]) -> Result<Invocation<'a>, Error> {
        let Settings { env, copy, .. } = &self.settings;
        Ok(Invocation {
            argv,
            env,
            folder: Some((copy, self.project())),
            mebibytes: self.settings.mebibytes()?,
        })
    }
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
        let spelled = std::path::absolute(&settings.original).map_err(Error::io("open the project"))?;
        settings.original = spelled.canonicalize().map_err(Error::io("open the project"))?;
        settings.copy = settings.copy.canonicalize().map_err(Error::io("open the scratch copy"))?;
        if let Kind::Wasi { module, cache } = &settings.kind {
            let module = Module::open(module, cache)?;
            return Runner::in_wasmtime(settings, module);
        }

        let scratch = Scratch::new().map_err(Error::io("make a temporary folder (set TMPDIR)"))?;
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
        if let Kind::Command(_) = settings.kind {
            environment.prepend("PYTHONPATH", &import_first);
        }

        let host = Host::Native(Box::new(Native { scratch, sandbox, environment }));
        let suite = match &settings.kind {
            Kind::Command(argv) => Suite::Command(CommandSuite::new(argv, &settings.args)?),
            _ => {
                Suite::Python(PythonSuite::new(Launcher::new(&host, installation.interpreter, import_first)?))
            }
        };
        Ok(Runner { context: Context { settings, host }, suite, interpreter })
    }

    fn in_wasmtime(settings: Settings, module: Module) -> Result<Runner, Error> {
        let (name, interpreter) = (module.name(), module.is_python.then(|| module.file.path.clone()));
        let host = Host::Wasi(Box::new(module));
        let suite = match interpreter.clone() {
            Some(path) => Suite::Python(PythonSuite::new(Launcher::new(&host, path, Vec::new())?)),
            None => Suite::Command(CommandSuite::new(&[name], &settings.args)?),
        };
        Ok(Runner { context: Context { settings, host }, suite, interpreter })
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
        let mut about = About { interpreter: self.interpreter.clone(), ..About::default() };
        match &self.suite {
            Suite::Python(suite) => {
                (about.runner, about.version, about.notes) =
                    (suite.name.clone(), suite.version, suite.notes.clone());
                (about.implementation, about.release) = (suite.implementation.clone(), suite.release.clone());
            }
            Suite::Command(suite) => about.runner.clone_from(&suite.name),
        }
        match &self.context.host {
            Host::Native(native) => {
                let notes = [native.sandbox.notes(), about.notes].concat();
                About { notes, protections: native.sandbox.protections(), ..about }
            }
            Host::Wasi(module) => {
                let module = Some(module.file.clone());
                About { runner: "wasi".into(), module, protections: wasi::protections(), ..about }
            }
        }
    }

    /// Sentences for the user on failures that look like the sandbox's or the interpreter's doing.
    pub fn advice(&self, outcome: &SuiteOutcome) -> Vec<String> {
        match self.context.host {
            Host::Native(_) => advice::advice(outcome),
            Host::Wasi(_) => advice::for_wasi(outcome),
        }
    }
}
