//! Gives the driver its job and starts it, as a process or as a WASI guest.

use std::fs;
use std::path::{Path, PathBuf};

use recoat_model::TestId;
use recoat_sandbox::{Link, Process, Program};
use recoat_wasi::{Guest, Mailbox};

use super::protocol::Job;
use crate::runner::{Context, Host};
use crate::{Error, Kind, Request};

macro_rules! driver_files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../driver/", $name)))),*] };
}

const DRIVER: [(&str, &str); 15] = driver_files![
    "recoat_main.py",
    "recoat_failure.py",
    "recoat_limits.py",
    "recoat_lines.py",
    "recoat_preload.py",
    "recoat_probes.py",
    "recoat_project.py",
    "recoat_pytest.py",
    "recoat_report.py",
    "recoat_selection.py",
    "recoat_server.py",
    "recoat_surroundings.py",
    "recoat_unittest.py",
    "recoat_warnings.py",
    "recoat_wasi.py"
];
const MAIN: &str = DRIVER[0].0;
const JOB: &str = "job.json";

pub struct Launcher {
    /// The program or the WASI module.
    pub interpreter: PathBuf,
    import_first: Vec<PathBuf>,
    /// A driver that waits for its next job. Importing pytest takes longer than running a few tests.
    pub idle: Option<Box<dyn Program>>,
}

impl Launcher {
    pub fn new(host: &Host, interpreter: PathBuf, import_first: Vec<PathBuf>) -> Result<Launcher, Error> {
        if let Host::Native(native) = host {
            install(&native.scratch.cache)?;
        }
        Ok(Launcher { interpreter, import_first, idle: None })
    }

    pub fn start(
        &mut self,
        context: &Context,
        request: &Request,
        settled: Vec<&TestId>,
        serve: bool,
    ) -> Result<Box<dyn Program>, Error> {
        let settings = &context.settings;
        let job = Job {
            runner: match settings.kind {
                Kind::Pytest => "pytest",
                Kind::Unittest | Kind::Wasi { .. } => "unittest",
                Kind::Auto | Kind::Command(_) | Kind::JavaScript(_) => "auto",
            },
            root: context.project(),
            original: &settings.original,
            dependencies: Vec::new(),
            import_first: &self.import_first,
            cache: Path::new(""),
            temp: Path::new(""),
            args: &settings.args,
            only: request.only,
            settled,
            coverage: request.coverage,
            serve,
            private_folders: &[],
            timeout: request.test_timeout.as_secs_f64(),
            timeouts: request
                .shorter_timeouts
                .iter()
                .map(|(id, limits)| (id, limits.map(|limit| limit.as_secs_f64())))
                .collect(),
            mebibytes: settings.mebibytes()?,
        };
        match &context.host {
            Host::Native(native) => {
                let (scratch, dependencies) =
                    (&native.scratch, native.sandbox.access.dependencies().collect());
                let (cache, temp, private_folders) =
                    (&scratch.cache, &scratch.temp, &[&*scratch.home, &scratch.temp]);
                write(&Job { dependencies, cache, temp, private_folders, ..job }, &scratch.input)?;
                if let Some(idle) = self.idle.take().filter(|idle| serve && idle.nudge()) {
                    return Ok(idle);
                }
                let argv = [self.interpreter.clone(), cache.join(MAIN), scratch.input.join(JOB)];
                let link = if serve { Link::Both } else { Link::Results };
                let process = Process::start(native, &argv.map(Into::into), link)?;
                process.nudge();
                Ok(Box::new(process))
            }
            Host::Wasi(module) => {
                let mailbox = Mailbox::new(&settings.copy).map_err(Error::io("write in the scratch copy"))?;
                let name = Path::new(mailbox.path().file_name().unwrap_or_default());
                let cache = &context.project().join(name);
                let temp = &cache.join(Mailbox::TEMP);
                install(mailbox.path())?;
                write(&Job { dependencies: vec![name], cache, temp, ..job }, mailbox.path())?;
                let [main, job, results] =
                    [MAIN, JOB, Mailbox::RESULTS].map(|file| cache.join(file).to_string_lossy().into_owned());
                let argv = [module.name(), main, job, results];
                Ok(Box::new(Guest::start(module, &context.invocation(&argv)?, Some(mailbox))?))
            }
        }
    }
}

fn install(folder: &Path) -> Result<(), Error> {
    let written = DRIVER.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text));
    written.map_err(Error::io("write the test driver"))
}

fn write(job: &Job, folder: &Path) -> Result<(), Error> {
    let written =
        serde_json::to_vec(job).map_err(Into::into).and_then(|json| fs::write(folder.join(JOB), json));
    written.map_err(Error::io("write the test driver's job"))
}
