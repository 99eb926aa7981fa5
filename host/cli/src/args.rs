//! The command line.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use recoat_config::{Digest, Grant, Seconds, Settings, SharedSettings, UserSettings};

use crate::commands::{
    agent, ask, audit, docs, eval, examples, index, migrate, organize, plugin, report, review, rules, runs,
    search, serve, upgrade,
};
use crate::error::Error;
use crate::model::ModelFlags;

/// Finds outdated and unsafe code, and migrates it. Your tests decide which changes stay.
#[derive(Parser)]
#[command(
    name = "recoat",
    version,
    after_help = "Exit codes: 0 clean or done, 1 findings or failing tests, 2 an error."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Show plugins' logs, each step of the search, and the time of each phase
    #[arg(long, short, global = true)]
    pub verbose: bool,
    /// Show no progress
    #[arg(long, short, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Answer any prompt with yes
    #[arg(long, short, global = true)]
    pub yes: bool,
    #[command(flatten)]
    pub policy: PolicyFlags,
}

#[derive(Args)]
pub struct PolicyFlags {
    /// Impose a policy, as well as any that RECOAT_POLICY names or the project extends
    #[arg(long, value_name = "FILE", global = true)]
    policy: Option<PathBuf>,
    /// Refuse that policy unless it has this SHA-256
    #[arg(long, value_name = "HEX", global = true, requires = "policy")]
    policy_sha256: Option<Digest>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Report what the rules find, and change nothing
    Audit(Box<audit::Args>),
    /// Try the rules' fixes in a copy of the project, and keep those that its tests allow
    Migrate(Box<migrate::Args>),
    /// Move to a new Python or to new versions of libraries, and mend the code until its tests pass again
    Upgrade(Box<upgrade::Args>),
    /// Have a model look for what the rules and scanners miss
    Review(Box<review::Args>),
    /// Have a model carry out a task, under your approval and your tests
    Agent(Box<agent::Args>),
    /// Move stray files into docs, src, tests, data and archive
    Organize(Box<organize::Args>),
    /// Let a waiting run go on
    Approve(runs::AnswerArgs),
    /// Refuse what a waiting run asks for
    Reject(runs::AnswerArgs),
    /// List the runs, or show one
    Runs(runs::ListArgs),
    /// Show every action that runs have taken
    Log(runs::LogArgs),
    /// Take back the last change that was applied
    Undo(runs::UndoArgs),
    /// List the rules, or explain one
    Rules(rules::Args),
    /// List the example projects, or copy one
    Examples(examples::Args),
    /// Make a project or a git repository searchable
    Index(Box<index::Args>),
    /// Find code by asking in plain English
    Search(search::Args),
    /// Look something up in the migration guides
    Docs(docs::Args),
    /// Have a model answer a question from the indexed code, with citations
    Ask(Box<ask::Args>),
    /// Score search and citations on a set of questions, or the agent on a set of tasks
    Eval(Box<eval::Args>),
    /// Serve the dashboard and the REST API
    Serve(Box<serve::Args>),
    /// Serve one project to an MCP client, on stdin and stdout
    Mcp(Box<serve::McpArgs>),
    /// Manage the API keys of `recoat serve`
    Key(serve::KeyArgs),
    /// Work with plugins
    #[command(subcommand)]
    Plugin(plugin::Command),
    /// Work with saved reports
    #[command(subcommand)]
    Report(report::Command),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of recoat.toml
    Schema,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    /// SARIF 2.1.0
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// For the commands that have no report.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum PlainFormat {
    #[default]
    Text,
    Json,
}

// For the commands that may ask a model and test its changes.
#[derive(Args)]
pub struct RunFlags {
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    tests: TestFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub struct RuleFlags {
    /// Load a component, a table or a YAML rule file, or those in a folder
    #[arg(long, value_name = "DIR|FILE")]
    plugins: Vec<PathBuf>,
    /// Let a plugin read and edit the other files that it asks for
    #[arg(long, value_name = "PLUGIN")]
    grant: Vec<String>,
    /// Fail if a plugin is not pinned, or the pins and grants differ from recoat.lock
    #[arg(long)]
    locked: bool,
    /// Run only these: rule ids, plugin names or `all`, with commas between
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    select: Vec<String>,
    /// Do not run these
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Leave out paths, written as in .gitignore
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Never read, copy or change these paths
    #[arg(long, value_name = "GLOB")]
    protect: Vec<String>,
    /// Read every file as Python 2, unless it is known to be ported
    #[arg(long, value_parser = ["python2"])]
    from: Option<String>,
    /// The version to move to [default: that of the tests' interpreter, or else python3.13]
    #[arg(long, value_name = "python3.N")]
    target: Option<String>,
    /// Reuse no findings from earlier runs
    #[arg(long)]
    no_cache: bool,
    /// Parse and check everything in full, to show that the findings are the same
    #[arg(long)]
    no_shortcuts: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Tests")]
pub struct TestFlags {
    /// Run no tests, and keep only safe and required fixes
    #[arg(long, conflicts_with_all = ["runner", "test_cmd", "reference_python"])]
    no_tests: bool,
    /// Also keep risky fixes that no test ran
    #[arg(long)]
    allow_untested: bool,
    /// Run the project's package manager, over the network, when its dependencies change
    #[arg(long)]
    install: bool,
    /// Refuse to run tests where a protection of the sandbox is unavailable
    #[arg(long)]
    require_isolation: bool,
    /// pytest, unittest, jest, vitest, node or wasi [default: what the project uses]
    #[arg(long, value_name = "NAME")]
    runner: Option<String>,
    /// The WASI command that `--runner wasi` runs
    #[arg(long, value_name = "FILE")]
    wasi_module: Option<PathBuf>,
    /// Run this command instead, without a shell
    #[arg(long, value_name = "CMD", conflicts_with = "runner")]
    test_cmd: Option<String>,
    /// Where the command writes JUnit XML [default: found among the files it writes]
    #[arg(long, value_name = "PATH")]
    junit: Option<String>,
    /// Where the command writes LCOV [default: found among the files it writes]
    #[arg(long, value_name = "PATH")]
    lcov: Option<String>,
    /// Set a variable for the tests
    #[arg(long, value_name = "K=V", value_parser = variable)]
    test_env: Vec<(String, String)>,
    /// Open one thing to the tests: tcp:PORT, unix:PATH, read:PATH, or where the system has no namespaces,
    /// unconfined:network or unconfined:files
    #[arg(long, value_name = "WHAT")]
    test_allow: Vec<String>,
    /// The limit for one test, or for all of --test-cmd [default: 5m, or 1h; less once their pace is known]
    #[arg(long, value_name = "TIME")]
    test_timeout: Option<Seconds>,
    /// The interpreter for the tests [default: the project's virtualenv, or else python3]
    #[arg(long, value_name = "EXE")]
    python: Option<PathBuf>,
    /// The old interpreter, whose results name the tests that ought to pass
    #[arg(long, value_name = "EXE")]
    reference_python: Option<PathBuf>,
    /// Stop after this long, with the best verified patch
    #[arg(long, value_name = "TIME")]
    max_time: Option<Seconds>,
    /// How long to look for fixes that help failing tests [default: 6m]
    #[arg(long, value_name = "TIME")]
    search_time: Option<Seconds>,
    /// How many test runs that search may use [default: 3000]
    #[arg(long, value_name = "N")]
    search_runs: Option<u32>,
    /// How many of those runs may go on at once [default: the number of cores, up to 4]
    #[arg(long, value_name = "N")]
    jobs: Option<std::num::NonZeroU32>,
    /// Further arguments for the runner
    #[arg(last = true, value_name = "RUNNER ARGS")]
    test_args: Vec<String>,
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write it as NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

impl PolicyFlags {
    pub fn impose(self) {
        // Clap lets a global flag after the command replace one before it, which would lift a policy.
        for flag in ["--policy", "--policy-sha256"] {
            let words = std::env::args_os().take_while(|word| word != "--");
            if words.filter(|word| word.to_string_lossy().split('=').next() == Some(flag)).count() > 1 {
                let message = format!("{flag} can be given only once");
                Cli::command().error(ErrorKind::ArgumentConflict, message).exit();
            }
        }
        if let Some(path) = self.policy {
            recoat_config::impose(path, self.policy_sha256);
        }
    }
}

impl RunFlags {
    pub fn split(self) -> Result<(Settings, ModelFlags), Error> {
        Ok((self.tests.settings(self.rules)?, self.model))
    }
}

impl RuleFlags {
    pub fn settings(self) -> Settings {
        let Self {
            plugins,
            grant,
            locked,
            select,
            ignore,
            exclude,
            protect,
            from,
            target,
            no_cache,
            no_shortcuts,
        } = self;
        let grants = grant.into_iter().map(|plugin| (plugin, Grant::Requested)).collect();
        let words = |list: Vec<String>| {
            list.iter().map(|word| word.trim().to_owned()).filter(|word| !word.is_empty()).collect()
        };
        let (select, ignore) = (words(select), words(ignore));
        let shared = SharedSettings {
            plugins,
            grants,
            select,
            ignore,
            exclude,
            protect,
            from,
            target,
            ..Default::default()
        };
        Settings { shared, locked, no_cache, no_shortcuts, ..Settings::default() }
    }
}

impl TestFlags {
    pub fn settings(mut self, rules: RuleFlags) -> Result<Settings, Error> {
        // Whoever names a module on the command line must not get a native run, whatever the project says.
        if self.wasi_module.is_some()
            && (self.test_cmd.is_some() || *self.runner.get_or_insert_with(|| "wasi".into()) != "wasi")
        {
            return Err(Error::WasiModuleAlone);
        }
        let flags = rules.settings();
        let user = UserSettings { install: self.install, test_allow: self.test_allow, ..flags.user };
        let shared = SharedSettings {
            no_tests: self.no_tests,
            allow_untested: self.allow_untested,
            require_isolation: self.require_isolation,
            runner: self.runner,
            test_cmd: self.test_cmd,
            wasi_module: self.wasi_module,
            junit: self.junit,
            lcov: self.lcov,
            test_env: self.test_env.into_iter().collect(),
            test_timeout: self.test_timeout,
            python: self.python,
            reference_python: self.reference_python,
            max_time: self.max_time,
            search_time: self.search_time,
            search_runs: self.search_runs,
            jobs: self.jobs,
            test_args: self.test_args,
            ..flags.shared
        };
        Ok(Settings { shared, user, ..flags })
    }
}
