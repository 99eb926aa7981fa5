//! One command in the sandbox, with the user's index settings and as much as it is trusted with.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use recoat_environment::login_in;
use recoat_interpreter::Installation;
use recoat_machine::read_text;
use recoat_project::Project;
use recoat_sandbox::{
    Access, Environment, Exit, Link, Native, Process, Program, Sandbox, Scratch, Settings, describe_exit,
};

use crate::error::{Error, Refusal};
use crate::indexes::Indexes;
use crate::tools::{Installer, complaint};
use crate::user::{SYSTEM_FILES, shouted};

const TIME_LIMIT: Duration = Duration::from_secs(1800);
const VARIABLES: [(&str, &str); 13] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("NO_COLOR", "1"),
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
    ("PIP_NO_INPUT", "1"),
    ("PIP_PROGRESS_BAR", "off"),
    ("PIP_ROOT_USER_ACTION", "ignore"),
    ("POETRY_KEYRING_ENABLED", "false"),
    ("POETRY_VIRTUALENVS_CREATE", "false"),
    ("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring"),
    ("PYTHONNOUSERSITE", "1"),
    ("UV_NO_PROGRESS", "1"),
    ("UV_NO_WRAP", "1"),
    ("UV_PYTHON_DOWNLOADS", "never"),
];

/// Each has a cache of its own, so that code which ran in one cannot plant anything for a command that has logins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// No code of any package runs. It gets the user's logins.
    Wheels,
    /// The tool of a lockfile, where the project gives it no code to run. It gets the logins too.
    Locking,
    /// Build scripts may run, so it gets no logins.
    Builds,
    /// It gets no network either.
    Offline,
}

pub struct Call<'a> {
    installer: &'a Installer<'a>,
    tool: String,
    trust: Trust,
    scratch: Scratch,
    pub argv: Vec<OsString>,
    variables: Vec<(String, OsString)>,
    programs: Vec<PathBuf>,
    interpreters: Vec<PathBuf>,
    writable: Vec<PathBuf>,
    /// Where it starts, relative to the project.
    pub folder: String,
    pub indexes: Indexes,
}

pub struct Finished {
    scratch: Scratch,
    /// The end of what it printed.
    pub output: String,
}

impl Finished {
    /// What it wrote at [`Call::result_file`]. No link is followed out of the sandbox.
    pub fn result(&self) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&Project::open(&self.scratch.cache, &[])?.read("result.txt")?)
            .into_owned())
    }
}

impl<'a> Call<'a> {
    pub fn new(
        installer: &'a Installer<'a>,
        tool: &str,
        program: &Path,
        trust: Trust,
    ) -> Result<Self, Error> {
        Ok(Self {
            installer,
            tool: tool.into(),
            trust,
            scratch: Scratch::new()?,
            argv: vec![program.into()],
            variables: Vec::new(),
            programs: vec![program.into()],
            interpreters: Vec::from_iter(interpreter_of(program)),
            writable: Vec::new(),
            folder: String::new(),
            indexes: installer.indexes(),
        })
    }

    pub fn args(&mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> &mut Self {
        self.argv.extend(arguments.into_iter().map(|argument| argument.as_ref().to_owned()));
        self
    }

    pub fn variable(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.variables.push((name.into(), value.as_ref().into()));
        self
    }

    /// Lets it run an interpreter.
    pub fn open(&mut self, interpreter: &Path) -> &mut Self {
        self.interpreters.push(interpreter.into());
        self
    }

    /// Lets it start the program of another call.
    pub fn may_run(&mut self, other: &Call) {
        self.interpreters.extend(other.interpreters.iter().cloned());
        self.programs.extend(other.programs.iter().cloned());
    }

    /// Lets it write an environment.
    pub fn build_in(&mut self, environment: &Path) -> &mut Self {
        self.writable.push(environment.into());
        self
    }

    /// Writes a file that it can read, and returns the path.
    pub fn input(&self, name: &str, text: &str) -> Result<PathBuf, Error> {
        let path = self.scratch.input.join(name);
        fs::write(&path, text).map_err(Error::io("write", &path))?;
        Ok(path)
    }

    /// Adds a flag and a file of requirements, unless there are none.
    pub fn list(&mut self, flag: &str, name: &str, lines: &[String]) -> Result<&mut Self, Error> {
        if lines.is_empty() {
            return Ok(self);
        }
        let path = self.input(name, &(lines.join("\n") + "\n"))?;
        Ok(self.args([OsStr::new(flag), path.as_os_str()]))
    }

    pub fn result_file(&self) -> PathBuf {
        self.scratch.cache.join("result.txt")
    }

    /// Makes uv pass over the project's own settings, of which the indexes have been read already.
    pub fn with_own_uv_settings(&mut self) -> &mut Self {
        let file = self.scratch.cache.join(".config/uv/uv.toml");
        self.variable("UV_CONFIG_FILE", file)
    }

    /// `goal` completes the words "cannot …" if it fails.
    pub fn run(self, goal: &str) -> Result<Finished, Error> {
        let installer = self.installer;
        // With the copy in the project's place, the user's own environment is out of sight.
        let settings = Settings {
            original: &installer.folder,
            copy: &installer.folder,
            env: &[],
            allow: &installer.allow,
        };
        let mut environment = Environment::scrubbed(&settings, &self.scratch);
        environment.0.remove(OsStr::new("PYTHONPATH"));
        let mut access = Access::new(&settings, &self.scratch)?;
        access.network = self.trust != Trust::Offline;
        let program = PathBuf::from(&self.argv[0]);
        self.interpreters
            .iter()
            .for_each(|interpreter| _ = Installation::open(interpreter, &environment, &mut access));
        let needed = installer
            .user
            .paths()
            .into_iter()
            .chain(self.programs.clone())
            .chain(["/etc/resolv.conf".into()]);
        needed.for_each(|path| access.read(&path));
        access.hidden.extend(SYSTEM_FILES.iter().flat_map(fs::canonicalize));
        if installer.root() != installer.folder {
            access.hide(installer.root(), &program);
        }
        let cache = match self.trust {
            Trust::Wheels => installer.store.shelf()?,
            Trust::Locking => installer.store.folder("locking")?,
            Trust::Builds | Trust::Offline => installer.store.folder("builds")?,
        };
        access.writable.extend(self.writable.iter().filter(|folder| !folder.starts_with(&cache)).cloned());
        access.writable.push(cache.clone());
        let writable = access.writable.clone();
        access.readable.retain(|path| !writable.iter().any(|folder| path.starts_with(folder)));

        let home = &self.scratch.cache;
        let mut variables = self.write_settings(home)?;
        let caches = ["UV_CACHE_DIR", "PIP_CACHE_DIR", "POETRY_CACHE_DIR", "PIP_TOOLS_CACHE_DIR"];
        variables.extend(caches.map(|name| (name.to_owned(), cache.join(name.to_lowercase()).into())));
        variables.extend(VARIABLES.map(|(name, value)| (name.to_owned(), value.into())));
        variables.extend([
            ("HOME".to_owned(), home.into()),
            ("PROJECT_ROOT".to_owned(), (&installer.folder).into()),
        ]);
        environment
            .0
            .extend(variables.into_iter().chain(self.variables).map(|(name, value)| (name.into(), value)));

        let mut argv: Vec<OsString> =
            ["/bin/sh", "-c", r#"cd "./$0" && exec "$@""#, &self.folder].map(Into::into).into();
        argv.extend(self.argv);
        let sandbox = Sandbox::new(access, self.scratch.stage.clone(), true);
        sandbox.check_essentials()?;
        let native = Native { scratch: self.scratch, sandbox, environment };
        let (code, output) = wait(Box::new(Process::start(&native, &argv, Link::None)?), installer)?;
        let secrets = self.indexes.addresses().filter_map(|address| login_in(address));
        let output = secrets.fold(output, |text, secret| text.replace(secret, ""));
        if code == Some(0) {
            return Ok(Finished { scratch: native.scratch, output });
        }
        let places = [&installer.folder, &native.scratch.input];
        let output =
            places.iter().fold(output, |text, place| text.replace(&format!("{}/", place.display()), ""));
        let reason = match code {
            None => "it did not finish in time".into(),
            Some(code) => Some(complaint::reason(&output))
                .filter(|text| !text.is_empty())
                .unwrap_or_else(|| format!("it {}", describe_exit(code))),
        };
        let advice = match self.trust == Trust::Builds && installer.has_logins() {
            true => " Your logins were withheld, since build scripts could have read them.".into(),
            false => String::new(),
        };
        Err(Refusal {
            goal: goal.into(),
            tool: self.tool,
            reason,
            advice,
            words: complaint::words(&output),
            unbuilt: complaint::unbuilt(&output),
        }
        .into())
    }

    /// Writes the user's settings into the tools' home folder, and returns the variables that go with them.
    fn write_settings(&self, home: &Path) -> Result<Vec<(String, OsString)>, Error> {
        let (user, has_logins) = (&self.installer.user, matches!(self.trust, Trust::Wheels | Trust::Locking));
        let indexes = self.indexes.clone().anchored(&self.installer.folder);
        let indexes = if has_logins { indexes } else { indexes.without_logins() };
        let mut files = vec![
            (".config/pip/pip.conf", format!("[global]\n{}", indexes.for_pip())),
            (".config/uv/uv.toml", indexes.for_uv()),
        ];
        let mut variables =
            Vec::from_iter(user.variables.iter().map(|(name, value)| (name.clone(), value.into())));
        variables.push(("PIP_CONFIG_FILE".into(), home.join(files[0].0).into()));
        variables.push(("POETRY_CONFIG_DIR".into(), home.join(".config/pypoetry").into()));
        if has_logins {
            files.push((".netrc", user.netrc.clone()));
        }
        if self.trust == Trust::Locking {
            for index in self.installer.project_indexes.all() {
                let Some((name, (login, password))) = index.name.as_ref().zip(user.named_login(index)) else {
                    continue;
                };
                for start in ["UV_INDEX", "POETRY_HTTP_BASIC"] {
                    let parts = [("USERNAME", &login), ("PASSWORD", &password)];
                    variables
                        .extend(parts.map(|(part, value)| {
                            (format!("{start}_{}_{part}", shouted(name)), value.into())
                        }));
                }
            }
        }
        for (name, text) in files {
            let path = home.join(name);
            let written =
                fs::create_dir_all(path.parent().unwrap_or(home)).and_then(|()| fs::write(&path, text));
            written.map_err(Error::io("write", &path))?;
        }
        Ok(variables)
    }
}

impl Installer<'_> {
    /// Whether the user has a login for one of the indexes.
    pub(super) fn has_logins(&self) -> bool {
        let indexes = self.indexes();
        let is_in_netrc = |host: String| self.user.netrc.split_whitespace().any(|word| word == host);
        indexes.addresses().any(|address| login_in(address).is_some())
            || indexes.all().filter_map(|index| index.host()).any(is_in_netrc)
    }
}

/// The exit code, which is `None` after the time limit, and the output.
fn wait(mut process: Box<dyn Program>, installer: &Installer) -> Result<(Option<i32>, String), Error> {
    let started = Instant::now();
    loop {
        match process.poll()?.exit {
            Some(Exit::Code(code)) => return Ok((Some(code), process.finish())),
            _ if installer.must_stop() => return Err(Error::Stopped),
            _ if started.elapsed() > TIME_LIMIT => return Ok((None, process.finish())),
            _ => {}
        }
    }
}

/// The Python that a program is, or that its script starts.
pub fn interpreter_of(program: &Path) -> Option<PathBuf> {
    let is_python =
        |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("py"));
    if is_python(program) {
        return Some(program.into());
    }
    let script = read_text(program);
    // Where the path is long, the first line starts a shell and the second names it.
    let mut words = script
        .strip_prefix("#!")?
        .lines()
        .take(2)
        .flat_map(|line| line.split([' ', '"', '\'']))
        .map(Path::new);
    let named = words.find(|path| path.is_absolute() && is_python(path)).map(Path::to_owned);
    named.or_else(|| Some(program.canonicalize().ok()?.with_file_name("python")).filter(|path| path.exists()))
}
