//! Runs a project's package manager in a copy of the project: sandboxed like its tests, but with the network open.

mod config;
mod manager;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use recoat_sandbox::{
    Access, Allow, Environment, Error, Exit, Link, Native, Process, Program, Sandbox, Scratch, Settings,
    describe_exit,
};

use self::config::UserConfig;
pub use self::config::login_in;
pub use self::manager::Manager;

const TIME_LIMIT: Duration = Duration::from_secs(1800);
const REASON_LINES: usize = 8;

pub struct Install<'a> {
    /// The root of the user's project.
    pub original: &'a Path,
    /// The copy that is written to.
    pub copy: &'a Path,
    /// What the user has opened to the tests. Only leave to go without a protection counts.
    pub allow: Vec<Allow>,
    /// The package or workspace root, relative to the copy.
    pub folder: &'a Path,
    pub manager: Manager,
    /// Only the lockfile is wanted.
    pub lock_only: bool,
    /// Whether a dependency comes from a repository, whose own scripts would build it.
    pub has_repositories: bool,
    pub stop: &'a dyn Fn() -> bool,
}

pub struct Installed {
    /// The manager's reason, if it failed.
    pub failure: Option<String>,
    /// The user's own registry, if the manager used it in place of the public one.
    pub mirror: Option<String>,
}

impl Install<'_> {
    pub fn run(self) -> Result<Installed, Error> {
        let arguments = self.manager.arguments(self.lock_only);
        self.start(&arguments, "")
    }

    /// Runs the manager with other arguments, and has what it prints written to a file of the copy's folder.
    pub fn ask(self, arguments: &[&str], file: &'static str) -> Result<Installed, Error> {
        self.start(arguments, &format!(" >{file}"))
    }

    fn start(mut self, arguments: &[&str], redirection: &str) -> Result<Installed, Error> {
        let copy = self.copy;
        self.allow.retain(|allow| matches!(allow, Allow::Unconfined(_)));
        // With the copy in the project's place, the user's own node_modules is out of sight.
        let settings = Settings { original: copy, copy, env: &[], allow: &self.allow };
        let folder = copy.join(self.folder);
        let Some(program) = self.manager.program(&folder) else {
            let failure = Some(format!("neither {} nor corepack is on PATH", self.manager.name()));
            return Ok(Installed { failure, mirror: None });
        };

        let scratch = Scratch::new()?;
        let mut config = UserConfig::read(&program[0]);
        let withheld =
            (self.has_repositories || !config.is_safe_in(copy, &folder)) && config.drop_credentials();
        let mut environment = Environment::scrubbed(&settings, &scratch);
        let mut access = Access::new(&settings, &scratch)?;
        access.network = true;
        // The manager's own package, where PATH has only a link to its script.
        let package =
            fs::canonicalize(&program[0]).ok().and_then(|real| Some(real.parent()?.parent()?.to_owned()));
        let needed = package
            .filter(|folder| folder.join("package.json").is_file())
            .into_iter()
            .chain(config.certificates());
        needed.chain([PathBuf::from("/etc/resolv.conf")]).for_each(|path| access.read(&path));
        // The project itself has the protected files that its copy lacks.
        access.hide(self.original, &program[0]);
        config.write(&scratch.cache).map_err(Error::io("write the package manager's settings"))?;
        environment.0.insert("HOME".into(), scratch.cache.clone().into());
        environment.0.extend(config.variables().map(|(name, value)| (name.into(), value.into())));
        environment
            .0
            .extend(self.manager.variables(&folder).map(|(name, value)| (name.into(), value.into())));

        // The sandbox starts every program at the root, and corepack goes by the folder that it starts in.
        let script = format!(r#"cd "./$0" && exec "$@"{redirection}"#);
        let mut argv: Vec<OsString> = ["/bin/sh", "-c", &script].map(Into::into).into();
        argv.extend([self.folder.to_owned()].into_iter().chain(program).map(Into::into));
        argv.extend(arguments.iter().map(Into::into));
        let sandbox = Sandbox::new(access, scratch.stage.clone(), true);
        sandbox.check_essentials()?;
        let native = Native { scratch, sandbox, environment };
        let mut failure = self.watch(Box::new(Process::start(&native, &argv, Link::None)?))?;
        if let Some(reason) = &mut failure {
            *reason = config.redact(reason).replace(&format!("{}/", copy.display()), "");
            if withheld {
                *reason += " (your registry logins were withheld, since the project configures its package manager or \
                            depends on a repository)";
            }
        }
        Ok(Installed { failure, mirror: config.registry().map(Into::into) })
    }

    fn watch(&self, mut process: Box<dyn Program>) -> Result<Option<String>, Error> {
        let started = Instant::now();
        loop {
            match process.poll()?.exit {
                Some(Exit::Code(0)) => return Ok(None),
                Some(Exit::Code(code)) => {
                    return Ok(Some(
                        reason(&process.finish()).unwrap_or_else(|| format!("it {}", describe_exit(code))),
                    ));
                }
                _ if (self.stop)() || started.elapsed() > TIME_LIMIT => {
                    return Ok(Some("it did not finish in time".into()));
                }
                _ => {}
            }
        }
    }
}

/// The lines of a manager's output that say what went wrong, as one.
fn reason(output: &str) -> Option<String> {
    let is_error = |line: &&str| {
        line.to_lowercase().contains("err") || line.contains("YN0035") || line.contains("YN0082")
    };
    let lines =
        output.lines().skip_while(|line| output.lines().any(|other| is_error(&other)) && !is_error(line));
    let said = lines.map(|line| line.trim_start_matches("npm error").trim_start_matches("npm ERR!").trim());
    let said = said.filter(|line| !line.is_empty() && !line.starts_with("A complete log"));
    Some(said.take(REASON_LINES).collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}
