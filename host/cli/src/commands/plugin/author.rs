//! The commands for writing a plugin.

use std::path::PathBuf;

use recoat_engine::Error;
use recoat_engine::fixtures::Tester;
use recoat_engine::report::counted;

use crate::output::{GREEN, PLAIN, RED, Screen};
use crate::progress::Progress;
use crate::{Exit, built_in};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a plugin's rules against their fixtures and the examples in their docs
    Test {
        /// The plugin's folder
        #[arg(default_value = ".")]
        folder: PathBuf,
        /// Only these rules
        rules: Vec<String>,
        /// Write the snapshots instead of comparing with them
        #[arg(long)]
        update: bool,
    },
}

pub fn run(command: Command, progress: &Progress) -> Result<Exit, Error> {
    let Command::Test { folder, rules, update } = command;
    let verdicts = Tester::new(&folder, update, built_in::PLUGINS, progress.observer())?.run(&rules)?;
    let (mut screen, mut failed) = (Screen::default(), 0);
    for (case, faults) in verdicts.iter().filter(|(_, faults)| !faults.is_empty()) {
        failed += 1;
        screen.line(RED, format!("FAILED {case}"));
        faults.iter().for_each(|fault| {
            _ = screen.line(PLAIN, format!("  {}", fault.trim_end().replace('\n', "\n    ")))
        });
    }
    screen.line(
        if failed == 0 { GREEN } else { RED },
        format!("{}, {failed} failed", counted(verdicts.len(), "case")),
    );
    screen.print().map(|()| if failed == 0 { Exit::Clean } else { Exit::Unfinished })
}
