//! Times Recoat beside other tools, and on ten times the input.

mod audits;
mod cost;
mod growth;
mod migration;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use self::cost::{Cost, cost, median, report};
use crate::workspace::{self, cargo, run};
use crate::{dist, python};

const TOOLS: &[&str] = &[
    "ast-grep-cli==0.51.3",
    "bandit==1.9.4",
    "pytest==9.2.0",
    "pyupgrade==3.22.0",
    "pyyaml==6.0.3",
    "ruff==0.17.8",
];

struct Bench {
    /// Outside the checkout, so that no tool finds its settings or its .gitignore.
    work: TempDir,
    python: PathBuf,
    recoat: PathBuf,
}

/// A folder of the bench, and a command to run there. `{n}` in it stands for the number of the round.
type Job<'a> = (&'a str, &'a str);

/// `--quick` leaves out the tools that take minutes.
pub fn command(is_quick: bool) -> Result<()> {
    let python = python::environment("bench-env", TOOLS)?;
    let recoat = env::var_os("RECOAT_BINARY").map(PathBuf::from);
    if recoat.is_none() {
        run(dist::with_native_code(cargo().args(["build", "--release", "--bin", "recoat"]))?)?;
    }
    let recoat = recoat.unwrap_or(workspace::target().join("release/recoat"));
    let bench = Bench { work: tempfile::tempdir()?, python, recoat };
    audits::python(&bench)?;
    audits::javascript(&bench)?;
    migration::markdown(&bench)?;
    growth::all(&bench)?;
    if is_quick { Ok(()) } else { audits::slow_tools(&bench) }
}

impl Bench {
    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.work.path().join(name)
    }

    /// Words are parted by spaces. The program is `recoat`, one of [`TOOLS`], or else one on `PATH`.
    fn command(&self, (folder, line): Job) -> Command {
        let (program, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let own = if program == "recoat" { self.recoat.clone() } else { self.python.with_file_name(program) };
        let mut command = Command::new(if own.exists() { own } else { program.into() });
        command.args(arguments.split_whitespace()).current_dir(self.path(folder));
        command.env("RECOAT_HOME", self.path("home")).env_remove("PYTHONDONTWRITEBYTECODE");
        command
    }

    fn measure(&self, (folder, line): Job, round: usize) -> Result<Cost> {
        cost(&mut self.command((folder, &line.replace("{n}", &round.to_string()))))
    }

    /// The two run in turns, so that both meet the same load. A round before the others fills the caches.
    fn compare(&self, name: &str, rounds: usize, own: Job, other: Job) -> Result<()> {
        let all = (0..=rounds).map(|round| Ok((self.measure(own, round)?, self.measure(other, round)?)));
        let (own, other): (Vec<Cost>, Vec<Cost>) =
            all.collect::<Result<Vec<_>>>()?.into_iter().skip(1).unzip();
        report(name, median(&own), median(&other));
        Ok(())
    }
}
