//! The `recoat` binary: flags in, rendering out.

mod args;
mod built_in;
mod commands;
mod delivery;
mod error;
mod findings;
mod model;
mod output;
mod progress;
mod save_table;
mod timings;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use recoat_config::{Home, Settings};
use recoat_plugin::Metered;
use recoat_runs::Runs;

use self::args::{Cli, Command};

/// Parsing is most of an audit, and allocation is much of parsing.
#[global_allocator]
static ALLOCATOR: Metered<mimalloc::MiMalloc> = Metered(mimalloc::MiMalloc);

#[derive(Clone, Copy)]
enum Exit {
    Clean = 0,
    /// Findings, or tests that still fail.
    Unfinished = 1,
    Error = 2,
}

fn main() -> ExitCode {
    // Embedding runs a batch on each core, where candle's own pool would only spin.
    // SAFETY: there is no other thread yet.
    unsafe { std::env::set_var("CANDLE_NUM_THREADS", "1") };
    // SAFETY: the file is what `recoat plugin precompile` wrote for this build.
    #[cfg(feature = "precompiled")]
    unsafe {
        recoat_plugin::use_precompiled(include_bytes!(env!("RECOAT_PRECOMPILED")));
    }
    let Cli { command, verbose, quiet, yes, policy } = Cli::parse();
    policy.impose();
    let progress = progress::Progress::new(verbose, quiet, yes);
    let timings = verbose.then(timings::Timings::start);
    recover();
    let result = match command {
        Command::Audit(args) => commands::audit::run(*args, &progress),
        Command::Migrate(args) => commands::migrate::run(*args, &progress),
        Command::Upgrade(args) => commands::upgrade::run(*args, &progress),
        Command::Serve(args) => commands::serve::run(*args),
        Command::Mcp(args) => commands::serve::mcp(*args),
        Command::Key(args) => commands::serve::key(args),
        Command::Report(command) => commands::report::run(command),
        Command::Schema => output::json(&Settings::schema()).map(|()| Exit::Clean),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "recoat", &mut script);
            output::document(&String::from_utf8_lossy(&script)).map(|()| Exit::Clean)
        }
        Command::Rules(args) => commands::rules::run(args),
        Command::Examples(args) => commands::examples::run(args),
        Command::Review(args) => commands::review::run(*args, &progress),
        Command::Agent(args) => commands::agent::run(*args, &progress),
        Command::Organize(args) => commands::organize::run(*args, &progress),
        Command::Approve(args) => commands::runs::answer(args, true, &progress),
        Command::Reject(args) => commands::runs::answer(args, false, &progress),
        Command::Runs(args) => commands::runs::list(args),
        Command::Log(args) => commands::runs::log(args),
        Command::Undo(args) => commands::runs::undo(args, &progress),
        Command::Ask(args) => commands::ask::run(*args, &progress),
        Command::Index(args) => commands::index::run(*args, &progress),
        Command::Search(args) => commands::search::run(args, &progress),
        Command::Docs(args) => commands::docs::run(args, &progress),
        Command::Eval(args) => commands::eval::run(*args, &progress),
        Command::Plugin(command) => commands::plugin::run(command, &progress, yes),
    };
    progress.clear();
    timings.iter().for_each(timings::Timings::print);
    let exit = result.unwrap_or_else(|error| {
        output::error(&error.to_string());
        Exit::Error
    });
    ExitCode::from(exit as u8)
}

/// No command should see a project that a dead process left half written.
fn recover() {
    let Ok(home) = Home::find() else { return };
    output::troubles(&[], &Runs::recover(&home.data), &[]);
}
