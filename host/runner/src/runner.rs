//! Puts a sandbox, an interpreter and a way of running tests together.

use std::path::{Path, PathBuf};

use recoat_interpreter::{Installation, find_interpreter};
use recoat_model::{RunnerInfo, SuiteOutcome, TestId, TestOutcome};
use recoat_sandbox::{Access, Environment, Link, Native, Process, Program, Sandbox, Scratch};
use recoat_wasi::{Guest, Invocation, Module};

use crate::command::CommandSuite;
use crate::node::{self, Choice, NodeSuite};
use crate::python::{Launcher, PythonSuite};
use crate::{Error, Kind, Language, Request, Settings, advice, journal};

pub struct Runner {
    /// Before the context, so that a waiting driver ends before its folders go.
    suite: Suite,
    context: Context,
    interpreter: Option<PathBuf>,
    /// Whether the command is package.json's test script.
    is_test_script: bool,
    notes: Vec<String>,
}

enum Suite {
    Python(PythonSuite),
    Node(NodeSuite),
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
        Runner::build(settings, true, &[])
    }

    /// For a project whose packages, the test framework among them, are installed elsewhere.
    pub fn with_modules(settings: Settings, replacements: &[(String, PathBuf)]) -> Result<Runner, Error> {
        let mut runner = Runner::build(settings, true, replacements)?;
        runner.use_modules(replacements);
        Ok(runner)
    }

    /// A runner as it would be on a system that forbids namespaces, so that the fallback can be tested.
    #[doc(hidden)]
    pub fn without_namespaces(settings: Settings) -> Result<Runner, Error> {
        Runner::build(settings, false, &[])
    }

    fn build(
        mut settings: Settings,
        namespaces: bool,
        modules: &[(String, PathBuf)],
    ) -> Result<Runner, Error> {
        let spelled = std::path::absolute(&settings.original).map_err(Error::io("open the project"))?;
        settings.original = spelled.canonicalize().map_err(Error::io("open the project"))?;
        settings.copy = settings.copy.canonicalize().map_err(Error::io("open the scratch copy"))?;
        if let Kind::Wasi { module, cache } = &settings.kind {
            let module = Module::open(module, cache)?;
            return Runner::in_wasmtime(settings, module);
        }

        let scratch = Scratch::new()?;
        journal::prepare(&scratch)?;
        let mut notes = Vec::new();
        let installed =
            modules.iter().find(|(place, _)| place == "node_modules").and_then(|it| it.1.parent());
        let original = installed.unwrap_or(&settings.original).to_owned();
        let choice = node::choose(&Settings { original, ..settings.clone() }, &mut notes)?;
        if let Choice::Script(argv) = &choice {
            settings.kind = Kind::Command(argv.clone());
        }
        let is_test_script = matches!(choice, Choice::Script(_));
        let is_javascript = !matches!(choice, Choice::Other);
        let interpreter = match find_interpreter(settings.python.as_deref(), &settings.original) {
            _ if is_javascript => None,
            Err(_) if matches!(settings.kind, Kind::Command(_)) && settings.python.is_none() => None,
            found => Some(found?),
        };
        let mut environment = Environment::scrubbed(&settings.sandbox(), &scratch);
        let mut access = Access::new(&settings.sandbox(), &scratch)?;
        access.follow(&spelled);
        access.layered = settings.shared.iter().map(|folder| settings.original.join(folder)).collect();
        access.share_modules(&scratch.cache);
        let node = match choice {
            Choice::Parts(parts) => Some(NodeSuite::new(parts, &mut access)?),
            _ => None,
        };
        let installation = interpreter
            .as_deref()
            .map(|interpreter| Installation::open(interpreter, &environment, &mut access))
            .unwrap_or_default();
        let sandbox = Sandbox::new(access, scratch.stage.clone(), namespaces);
        sandbox.check_essentials()?;
        environment.redirect(&settings.original, sandbox.project());
        installation.activate(&mut environment, &scratch);
        let import_first = installation.import_first(&settings.sandbox(), sandbox.project());
        if let Kind::Command(_) = settings.kind {
            environment.prepend("PYTHONPATH", &import_first);
        }
        if is_javascript {
            environment.set_default("CI", "true");
            environment.prepend("PATH", &[sandbox.project().join("node_modules/.bin")]);
        }
        if is_javascript || matches!(settings.kind, Kind::Command(_)) {
            node::prepare(&scratch, &mut environment, sandbox.project(), node.is_none())?;
        }
        let interpreter = node.as_ref().map(|suite| suite.node.clone()).or(interpreter);

        let host = Host::Native(Box::new(Native { scratch, sandbox, environment }));
        let suite = match (node, &settings.kind) {
            (Some(suite), _) => Suite::Node(suite),
            (None, Kind::Command(argv)) => Suite::Command(CommandSuite::new(argv, &settings.args)?),
            _ => {
                Suite::Python(PythonSuite::new(Launcher::new(&host, installation.interpreter, import_first)?))
            }
        };
        Ok(Runner { context: Context { settings, host }, suite, interpreter, is_test_script, notes })
    }

    fn in_wasmtime(settings: Settings, module: Module) -> Result<Runner, Error> {
        let (name, interpreter) = (module.name(), module.is_python.then(|| module.file.path.clone()));
        let host = Host::Wasi(Box::new(module));
        let suite = match interpreter.clone() {
            Some(path) => Suite::Python(PythonSuite::new(Launcher::new(&host, path, Vec::new())?)),
            None => Suite::Command(CommandSuite::new(&[name], &settings.args)?),
        };
        Ok(Runner {
            context: Context { settings, host },
            suite,
            interpreter,
            is_test_script: false,
            notes: Vec::new(),
        })
    }

    /// Runs the suite in the copy, calling `on_test` as each result arrives.
    pub fn run(
        &mut self,
        request: &Request,
        on_test: &mut dyn FnMut(&TestId, &TestOutcome),
    ) -> Result<SuiteOutcome, Error> {
        match &mut self.suite {
            Suite::Python(suite) => suite.run(&self.context, request, on_test),
            Suite::Node(suite) => suite.run(&self.context, request, on_test),
            Suite::Command(suite) => suite.run(&self.context, request, on_test),
        }
    }

    /// Shows the tests other folders at these places in the project. An empty list goes back to its own.
    ///
    /// Each folder must itself be named node_modules, or without namespaces its packages miss each other.
    pub fn use_modules(&mut self, replacements: &[(String, PathBuf)]) {
        if let Host::Native(native) = &mut self.context.host {
            native.sandbox.access.modules.replace(replacements);
        }
    }

    /// Whether the tests have a file system and a network of their own.
    pub fn has_namespaces(&self) -> bool {
        matches!(&self.context.host, Host::Native(native) if native.sandbox.has_namespaces())
    }

    /// For when the copy has been given the folders of [`Settings::shared`].
    pub fn stop_sharing(&mut self) {
        if let Host::Native(native) = &mut self.context.host {
            native.sandbox.access.layered.clear();
        }
        if let Suite::Python(suite) = &mut self.suite {
            suite.end_server();
        }
    }

    /// Whether [`Request::only`] has any effect. Every run of a command is the whole suite.
    pub fn can_select(&self) -> bool {
        !matches!(self.suite, Suite::Command(_))
    }

    /// Whose tests it runs. That is not known of the user's own command, nor of a WASI module that is no Python.
    pub fn language(&self) -> Option<Language> {
        match &self.suite {
            Suite::Python(_) => Some(Language::Python),
            Suite::Node(_) => Some(Language::JavaScript),
            Suite::Command(_) => self.is_test_script.then_some(Language::JavaScript),
        }
    }

    /// The places in the copy where the sandbox mounts what was not copied. To remove one would unmount it
    /// for a driver that waits for its next job.
    pub fn mount_points(&self) -> Vec<&Path> {
        match &self.context.host {
            Host::Native(native) if native.sandbox.has_namespaces() => {
                native.sandbox.access.dependencies().collect()
            }
            _ => Vec::new(),
        }
    }

    /// The folder from which a Python process can import `recoat_probes`. A WASI guest has only the one process,
    /// whose driver has imported it already.
    pub fn probe_runtime(&self) -> &Path {
        match &self.context.host {
            Host::Native(native) => &native.scratch.cache,
            Host::Wasi(_) => Path::new(""),
        }
    }

    /// The runner's name and version are known after the first run.
    pub fn about(&self) -> RunnerInfo {
        let mut about = RunnerInfo { interpreter: self.interpreter.clone(), ..RunnerInfo::default() };
        match &self.suite {
            Suite::Python(suite) => {
                (about.runner, about.version, about.notes) =
                    (suite.name.clone(), suite.version, suite.notes.clone());
                (about.implementation, about.release) = (suite.implementation.clone(), suite.release.clone());
            }
            Suite::Node(suite) => (about.runner, about.notes) = (suite.name(), suite.notes.clone()),
            Suite::Command(suite) => about.runner.clone_from(&suite.name),
        }
        match &self.context.host {
            Host::Native(native) => {
                let notes = [native.sandbox.notes(), self.notes.clone(), about.notes].concat();
                RunnerInfo { notes, protections: native.sandbox.protections(), ..about }
            }
            Host::Wasi(module) => {
                let module = Some(module.file.clone());
                RunnerInfo { runner: "wasi".into(), module, protections: recoat_wasi::protections(), ..about }
            }
        }
    }

    /// Sentences for the user on failures that look like the sandbox's or the interpreter's doing.
    pub fn advice(&self, outcome: &SuiteOutcome) -> Vec<String> {
        match &self.context.host {
            Host::Native(native) => advice::for_native(outcome, &native.sandbox),
            Host::Wasi(_) => advice::for_wasi(outcome),
        }
    }
}
